//! One id: its rows in order, its runs, and what is said of a row while it is held back.
//!
//! A row is checked only when the next has come, since that may share its time. If the input pauses
//! first, a copy of the run is shown the row, and what it finds is announced. The run itself then
//! finds the same, which is not said again, or else the announcement is withdrawn. So the answers
//! never depend on when the rows came.

use super::event::{Event, Gap};
use super::gaps;
use super::report::{Heading, Report};
use super::run::{Item, News, Run};
use crate::base::decimal::Decimal;
use crate::data::traces::Repeats;
use crate::data::traces::stream::{Instant, Row, RowClock, Sequence, Step};

pub struct Track {
    sequence: Sequence,
    /// How many rows it has had, good or bad.
    rows: i128,
    runs: Runs,
    /// Whether it has been reported to have no rows.
    is_silent: bool,
}

struct Runs {
    id: String,
    /// That of the current one, from 1.
    number: usize,
    current: Option<Run>,
    announced: Vec<Announcement>,
}

struct Announcement {
    check: Option<usize>,
    event: Event,
    /// The time of the row that it rests on, and of its run's first.
    time: Decimal,
    origin: Decimal,
}

impl Track {
    pub fn new(id: &str, repeats: Option<Repeats>, clock: RowClock) -> Self {
        Self {
            sequence: Sequence::new(repeats, clock),
            rows: 0,
            runs: Runs {
                id: id.into(),
                number: 1,
                current: None,
                announced: Vec::new(),
            },
            is_silent: false,
        }
    }

    pub fn id(&self) -> &str {
        &self.runs.id
    }

    /// Gives the row's time.
    #[inline]
    pub fn take(&mut self, row: &Row, report: &mut Report) -> Decimal {
        let time = row.time.unwrap_or_else(|| Decimal::new(self.rows, 0));
        self.rows += 1;
        if std::mem::take(&mut self.is_silent) {
            self.report_return(time, report);
        }

        let runs = &mut self.runs;
        self.sequence
            .take(time, row, &mut |step| runs.take(step, report));
        time
    }

    /// Where rows are evenly spaced, a bad one takes up its time too.
    pub fn skip_row(&mut self) {
        self.rows += 1;
    }

    /// Announces what the row that is held back will bring, unless the next one changes it.
    pub fn anticipate(&mut self, report: &mut Report) {
        let Some(held) = self.sequence.held() else {
            return;
        };
        let checks = report.checks;
        let current = self.runs.current.clone();
        let mut copy = current.unwrap_or_else(|| Run::new(checks, held.time));
        let Some(elapsed) = checks.clock.elapsed(copy.origin, held.time) else {
            return;
        };

        let mut news = News::default();
        copy.take(checks, held, elapsed, &mut news);
        copy.hurry(checks, &mut news);

        for item in news.items {
            if let Item::Event(check, event) = item
                && self.runs.find_announced(check, &event).is_none()
            {
                report.event(self.runs.heading(copy.origin), check, event.clone());
                self.runs.announced.push(Announcement {
                    check,
                    event,
                    time: held.time,
                    origin: copy.origin,
                });
            }
        }
    }

    pub fn report_silence(&mut self, max_gap: f64, report: &mut Report) {
        if let Some((origin, last)) = self.last_row(report) {
            self.is_silent = true;
            let event = gaps::silence(None, Some(last), max_gap);
            report.event(self.runs.heading(origin), None, event);
        }
    }

    fn report_return(&self, time: Decimal, report: &mut Report) {
        if let Some((origin, last)) = self.last_row(report)
            && let Some(elapsed) = report.checks.clock.elapsed(origin, time)
        {
            let event = Event::Resumption(Gap {
                signal: None,
                time: elapsed.to_f64(),
                last_sample: Some(last),
            });
            report.event(self.runs.heading(origin), None, event);
        }
    }

    /// The origin of its run, and the time from then to its last row.
    fn last_row(&self, report: &Report) -> Option<(Decimal, f64)> {
        let time = self.sequence.held()?.time;
        let origin = self.runs.current.as_ref().map_or(time, |run| run.origin);
        Some((origin, report.checks.clock.elapsed(origin, time)?.to_f64()))
    }

    /// Checks the rows that are held back.
    pub fn flush(&mut self, report: &mut Report) {
        let runs = &mut self.runs;
        self.sequence.finish(&mut |step| runs.take(step, report));
    }

    /// The same, and gives the answers.
    pub fn finish(&mut self, report: &mut Report) {
        self.flush(report);
        self.runs.finish(report);
    }
}

impl Runs {
    fn heading(&self, origin: Decimal) -> Heading<'_> {
        Heading {
            id: &self.id,
            run: self.number,
            origin,
        }
    }

    #[inline]
    fn take(&mut self, step: Step, report: &mut Report) {
        match step {
            Step::Sample(instant) => self.take_sample(instant, report),
            Step::Dropped { line, error } => report.bad_row(line, error),
            Step::Restart { line } => {
                self.finish(report);
                self.number += 1;
                let heading = self.heading(Decimal::new(0, 0));
                report.event(heading, None, Event::Restart { line });
            }
        }
    }

    #[inline]
    fn take_sample(&mut self, instant: &Instant, report: &mut Report) {
        let checks = report.checks;
        let run = (self.current).get_or_insert_with(|| Run::new(checks, instant.time));
        let Some(elapsed) = checks.clock.elapsed(run.origin, instant.time) else {
            return report.dropped_row(instant.line, "this time has too many digits");
        };

        report.count(instant);
        run.take(checks, instant, elapsed, &mut report.news);
        if !report.news.items.is_empty() || !self.announced.is_empty() {
            let origin = run.origin;
            self.pass_on(origin, Some(instant.time), report);
        }
    }

    fn finish(&mut self, report: &mut Report) {
        if let Some(mut run) = self.current.take() {
            run.finish(report.checks, &mut report.news);
            self.pass_on(run.origin, None, report);
        }
    }

    /// Reports the news of the run up to some time, or of its end, but for what has been announced.
    fn pass_on(&mut self, origin: Decimal, now: Option<Decimal>, report: &mut Report) {
        let mut items = std::mem::take(&mut report.news.items);
        items.retain(|item| {
            let Item::Event(check, event) = item else {
                return true;
            };
            let found = self.find_announced(*check, event);
            found.map(|index| self.announced.remove(index)).is_none()
        });

        for announcement in std::mem::take(&mut self.announced) {
            if now.is_some_and(|now| self.may_yet_follow(&announcement, now)) {
                self.announced.push(announcement);
                continue;
            }
            let of = Box::new(announcement.event);
            let heading = self.heading(announcement.origin);
            report.event(heading, announcement.check, Event::Withdrawal { of });
        }

        for item in items.drain(..) {
            report.item(self.heading(origin), item);
        }
        report.news.items = items;
    }

    fn may_yet_follow(&self, announcement: &Announcement, now: Decimal) -> bool {
        let waiting = self.current.as_ref().zip(announcement.check);
        now.compare(announcement.time).is_lt()
            || waiting.is_some_and(|(run, check)| run.is_holding_back(check))
    }

    fn find_announced(&self, check: Option<usize>, event: &Event) -> Option<usize> {
        let mut announced = self.announced.iter();
        announced.position(|each| each.check == check && each.event.is_same(event))
    }
}
