//! The samples of one id, from its first row until its clock starts again, under every check.

use super::checks::{Check, Checks};
use super::event::{Answer, Event};
use super::gaps::Freshness;
use super::watcher::Watcher;
use crate::base::decimal::Decimal;
use crate::data::traces::stream::Instant;
use crate::engine::campaign::Outcome;
use crate::engine::export::Status;
use crate::logic::SPAN_DIGITS;
use crate::ship::json::Extended;
use crate::ship::stream::{Conclusion, Fault, Pauses, Sample, StreamError};

#[derive(Clone)]
pub struct Run {
    /// The time of its first row, as it was written.
    pub origin: Decimal,
    /// The time since then of its latest, and the line of that.
    pub now: f64,
    line: usize,
    /// One for each check.
    posts: Vec<Post>,
    /// One for each column, of which only one kind is kept.
    freshness: Vec<Freshness>,
    pauses: Vec<Pauses>,
}

#[derive(Clone)]
struct Post {
    /// `None` once an error has ended it.
    watcher: Option<Watcher>,
    /// The first, which takes the place of an answer.
    error: Option<String>,
}

/// What some samples have brought.
#[derive(Default)]
pub struct News {
    pub items: Vec<Item>,
    /// The line of a time that was rounded to a tick.
    pub rounded: Option<usize>,
    /// These are kept only for their memory.
    events: Vec<Event>,
    values: Vec<f64>,
    approached: Vec<f64>,
}

/// Each number is that of a check.
pub enum Item {
    Event(Option<usize>, Event),
    Fault(usize, StreamError),
    Outcome(usize, Outcome),
}

impl Run {
    pub fn new(checks: &Checks, origin: Decimal) -> Self {
        let posts = checks.all.iter().map(|check| Post {
            watcher: Some(Watcher::new(check)),
            error: None,
        });

        let columns = checks.columns.len();
        let (freshness, pauses) = match checks.max_gap {
            None => (0, columns),
            Some(f64::INFINITY) => (0, 0),
            Some(_) => (columns, 0),
        };
        Self {
            origin,
            now: 0.0,
            line: 0,
            posts: posts.collect(),
            freshness: vec![Freshness::default(); freshness],
            pauses: vec![Pauses::default(); pauses],
        }
    }

    /// Takes the rows of an instant, which is some time after the origin.
    #[inline]
    pub fn take(&mut self, checks: &Checks, instant: &Instant, elapsed: Decimal, news: &mut News) {
        let time = elapsed.to_f64();
        self.line = instant.line;
        self.note_silences(checks, instant, time, news);
        self.now = time;

        let last_place = last_place(elapsed).filter(|_| !instant.is_spread);
        for (index, (check, post)) in checks.all.iter().zip(&mut self.posts).enumerate() {
            let Some(watcher) = &mut post.watcher else {
                continue;
            };

            gather(&mut news.values, &instant.values, &check.cells);
            news.approached.clear();
            if check.has_linear_signal && !instant.first_values.is_empty() {
                gather(&mut news.approached, &instant.first_values, &check.cells);
            }

            let outcome = watcher.stream.push(Sample {
                time,
                values: &news.values,
                approached: &news.approached,
                number: instant.line,
                last_place,
            });
            news.rounded = news.rounded.or(watcher.stream.first_rounded());

            // What was settled before an error still stands, so it comes first.
            news.collect(index, check, watcher);
            if let Err(error) = outcome {
                post.watcher = goes_on_afresh(check, &error).then(|| Watcher::new(check));
                post.note(checks, self.origin, &error.fault);
                news.items.push(Item::Fault(index, error));
            }
        }
    }

    #[inline]
    fn note_silences(&mut self, checks: &Checks, instant: &Instant, time: f64, news: &mut News) {
        let max_gap = checks.max_gap.unwrap_or(f64::INFINITY);
        let cells = checks.columns.iter().zip(&instant.values);
        for ((column, cell), freshness) in cells.zip(&mut self.freshness) {
            if !column.name.is_empty() {
                freshness.take(&column.name, time, *cell, max_gap, &mut news.events);
            }
        }
        if !news.events.is_empty() {
            news.move_events(None);
        }

        for (pauses, cell) in self.pauses.iter_mut().zip(&instant.values) {
            pauses.take(self.now..time, *cell);
        }
        self.check_pauses(checks, news);
    }

    /// A sensor that has died must not pass on its last reading. The others are still worth watching.
    #[inline]
    fn check_pauses(&mut self, checks: &Checks, news: &mut News) {
        for (column, pauses) in checks.columns.iter().zip(&mut self.pauses) {
            if let Some(fault) = pauses.silence(&column.name)
                && let Some(first) = column.readers.first()
            {
                for reader in &column.readers {
                    self.posts[*reader].note(checks, self.origin, &fault);
                }
                let sample = self.line;
                let error = StreamError { sample, fault };
                news.items.push(Item::Fault(*first, error));
            }
        }
    }

    /// Has every stream check the samples that it is holding back.
    pub fn hurry(&mut self, checks: &Checks, news: &mut News) {
        for (index, (check, post)) in checks.all.iter().zip(&mut self.posts).enumerate() {
            if let Some(watcher) = &mut post.watcher
                && watcher.stream.is_holding_back()
                && watcher.stream.start_now().is_ok()
            {
                news.collect(index, check, watcher);
            }
        }
    }

    pub fn is_holding_back(&self, check: usize) -> bool {
        let watcher = self.posts[check].watcher.as_ref();
        watcher.is_some_and(|watcher| watcher.stream.is_holding_back())
    }

    pub fn finish(&mut self, checks: &Checks, news: &mut News) {
        for pauses in &mut self.pauses {
            pauses.finish(self.now);
        }
        self.check_pauses(checks, news);

        for (index, (check, post)) in checks.all.iter().zip(&mut self.posts).enumerate() {
            let mut answer = None;
            if let Some(mut watcher) = post.watcher.take() {
                match conclude(&mut watcher, index, check, news) {
                    Ok(conclusion) => answer = Some(self::answer(check, conclusion, &watcher)),
                    // The stream that followed an error may have had no samples.
                    Err(_) if post.error.is_some() => {}
                    Err(error) => {
                        post.note(checks, self.origin, &error.fault);
                        news.items.push(Item::Fault(index, error));
                    }
                }
            }

            let error = post.error.take();
            let error = error.map(|message| (Outcome::Error, Event::Error { message }));
            if let Some((outcome, event)) = error.or(answer) {
                news.items.push(Item::Event(Some(index), event));
                news.items.push(Item::Outcome(index, outcome));
            }
        }
    }
}

impl Post {
    fn note(&mut self, checks: &Checks, origin: Decimal, fault: &Fault) {
        if self.error.is_none() {
            let problem = fault.problem(|time| checks.clock.shown(origin, time));
            self.error = Some(problem);
        }
    }
}

impl News {
    #[inline]
    fn collect(&mut self, index: usize, check: &Check, watcher: &mut Watcher) {
        watcher.add_events(check, &mut self.events);
        if !self.events.is_empty() {
            self.move_events(Some(index));
        }
    }

    fn move_events(&mut self, check: Option<usize>) {
        let events = self.events.drain(..);
        self.items.extend(events.map(|it| Item::Event(check, it)));
    }
}

#[inline]
fn gather(own: &mut Vec<f64>, row: &[f64], cells: &[usize]) {
    own.clear();
    own.extend(cells.iter().map(|cell| row[*cell]));
}

/// The place of a time's last digit. One with many digits was computed, and a script rounds those too.
#[inline]
fn last_place(time: Decimal) -> Option<i32> {
    const LIMIT: i128 = 10i128.pow(SPAN_DIGITS as u32);
    let is_written = (1..LIMIT).contains(&time.mantissa().abs());
    is_written.then(|| time.exponent())
}

/// Only a formula that is asked about every time means the same from a later start.
fn goes_on_afresh(check: &Check, error: &StreamError) -> bool {
    let is_lasting = check.has_outer_always && check.program.core().horizon().is_infinite();
    is_lasting && error.fault != Fault::Refused(Status::BadRate)
}

fn conclude(
    watcher: &mut Watcher,
    index: usize,
    check: &Check,
    news: &mut News,
) -> Result<Conclusion, StreamError> {
    let conclusion = watcher.stream.conclude();
    let is_inconclusive = matches!(&conclusion, Ok(it) if it.outcome == Outcome::Inconclusive);

    // A requirement that is false only for want of time has not been violated.
    if check.has_outer_always || check.text.is_none() || !is_inconclusive {
        news.collect(index, check, watcher);
    }
    conclusion
}

fn answer(check: &Check, conclusion: Conclusion, watcher: &Watcher) -> (Outcome, Event) {
    let is_requirement = check.text.is_some();
    let outcome = match conclusion.answer.holds {
        _ if is_requirement => conclusion.outcome,
        true => Outcome::Pass,
        false => Outcome::Fail,
    };

    let message = conclusion.message.filter(|_| is_requirement);
    let answer = Answer {
        holds: conclusion.answer.holds,
        robustness: Extended(conclusion.answer.robustness),
        pending: conclusion.answer.pending,
        outcome: is_requirement.then_some(outcome.word()),
        violations: (is_requirement && check.has_outer_always).then_some(watcher.violations),
        message: message.map(|it| it.to_string()),
    };
    (outcome, Event::Answer(answer))
}
