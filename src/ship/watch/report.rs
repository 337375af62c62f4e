//! Prints events and errors, and keeps what the exit status rests on.

use super::checks::Checks;
use super::event::{Event, Line, Style};
use super::hints::{hint, with_flags};
use super::options::WatchOptions;
use super::output::{Output, Throttle};
use super::run::{Item, News};
use crate::base::decimal::Decimal;
use crate::base::diagnostic::{Diagnostic, Result, Severity, counted, listed};
use crate::data::traces::DataError;
use crate::data::traces::stream::{Instant, Repetitions};
use crate::engine::campaign::Outcome;
use crate::engine::export::Status;
use crate::ship::stream::{Fault, StreamError};

/// How many samples may lack a signal before that gets a warning.
const PATIENCE: usize = 100;

/// Which run an event is about.
#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub id: &'a str,
    pub run: usize,
    /// The time of its first row, as it was written.
    pub origin: Decimal,
}

/// What has been said once, and is not said again.
#[derive(Default)]
struct Said {
    rounding: bool,
    eviction: bool,
    repeats: bool,
}

#[derive(Clone, Copy, Default)]
struct Record {
    has_violation_line: bool,
    has_failed: bool,
    has_error: bool,
    is_untested: bool,
}

pub struct Report<'a> {
    pub checks: &'a Checks,
    options: &'a WatchOptions,
    pub output: Output<'a>,
    /// What the latest sample has brought.
    pub news: News,
    /// Whether an announcement has had to be taken back.
    pub has_withdrawn: bool,
    /// An error that every later row would meet too.
    pub fatal: Option<Diagnostic>,

    /// One for each check.
    records: Vec<Record>,
    bad_rows: Throttle,
    faults: Throttle,
    repetitions: Repetitions,
    /// The columns that have had no value in so many samples.
    unseen: Vec<usize>,
    samples: usize,
    said: Said,
}

impl<'a> Report<'a> {
    pub fn new(checks: &'a Checks, options: &'a WatchOptions, output: Output<'a>) -> Self {
        let columns = 0..checks.columns.len();
        let named = columns.filter(|it| !checks.columns[*it].name.is_empty());
        Self {
            unseen: named.collect(),
            samples: 0,
            checks,
            options,
            output,
            news: News::default(),
            has_withdrawn: false,
            fatal: None,
            records: vec![Record::default(); checks.all.len()],
            bad_rows: Throttle::default(),
            faults: Throttle::default(),
            repetitions: Repetitions::default(),
            said: Said::default(),
        }
    }

    pub fn item(&mut self, heading: Heading, item: Item) {
        match item {
            _ if self.fatal.is_some() => {}
            Item::Event(check, event) => self.event(heading, check, event),
            Item::Fault(check, error) => self.fault(heading, check, &error),
            Item::Outcome(check, outcome) => {
                let record = &mut self.records[check];
                record.has_failed |= outcome == Outcome::Fail;
                record.has_error |= outcome == Outcome::Error;
                record.is_untested |= matches!(outcome, Outcome::Vacuous | Outcome::Inconclusive);
            }
        }
    }

    pub fn event(&mut self, heading: Heading, check: Option<usize>, mut event: Event) {
        self.has_withdrawn |= matches!(event, Event::Withdrawal { .. });
        if let (Some(check), Event::Violation(_)) = (check, &event) {
            self.records[check].has_violation_line = true;
        }

        let clock = self.checks.clock;
        let timestamp = (event.time()).and_then(|time| clock.timestamp(heading.origin, time));
        event.move_to(&|time| clock.shown(heading.origin, time));

        let check = check.map(|index| &self.checks.all[index]);
        self.output.print(&Line {
            formula: check.map(|check| check.name.as_str()),
            id: heading.id,
            run: Some(heading.run).filter(|run| *run > 1),
            event,
            timestamp,
            text: check.and_then(|check| check.text.as_deref()).unwrap_or(""),
        });
    }

    fn fault(&mut self, heading: Heading, check: usize, error: &StreamError) {
        self.records[check].has_error = true;
        let is_fatal = matches!(
            error.fault,
            Fault::Epoch { .. } | Fault::Refused(Status::BadRate)
        );
        if !self.faults.admits_one() && !is_fatal {
            return;
        }

        let clock = self.checks.clock;
        let problem = (error.fault).problem(|time| clock.shown(heading.origin, time));
        let problem = problem + &self.faults.remark("such error");
        let span = self.checks.all[check].program.export.span;
        let diagnostic = Diagnostic {
            hint: hint(&error.fault),
            ..Diagnostic::error(span, self.placed(error.sample, problem).message)
        };

        match is_fatal {
            true => self.fatal = Some(diagnostic),
            false => self.output.tell(&diagnostic),
        }
    }

    fn placed(&self, line: usize, problem: impl std::fmt::Display) -> DataError {
        DataError::new(&format!("{}:{line}", self.options.input_name()), problem)
    }

    pub fn dropped_row(&mut self, line: usize, problem: &str) {
        self.bad_row(line, DataError::unplaced(problem));
    }

    pub fn bad_row(&mut self, line: usize, error: DataError) {
        if !self.bad_rows.admits_one() {
            return;
        }

        let problem = format!("{}{}", error.message, self.bad_rows.remark("bad row"));
        self.output.tell(&Diagnostic::from(with_flags(DataError {
            hint: error.hint,
            ..self.placed(line, problem)
        })));

        if self.options.style == Style::Json {
            self.output.print(&Line::of(Event::BadRow {
                line,
                message: error.message,
                count: self.bad_rows.count,
            }));
        }
    }

    #[inline]
    pub fn count(&mut self, instant: &Instant) {
        if self.options.rows.repeats.is_none() {
            self.repetitions.count(instant);
        }
        if !self.unseen.is_empty() {
            self.look_for_values(instant);
        }
    }

    /// A member of JSON whose name is misspelt looks like a signal that has yet to start.
    fn look_for_values(&mut self, instant: &Instant) {
        self.unseen
            .retain(|column| instant.values[*column].is_nan());
        self.samples += 1;
        if self.samples < PATIENCE {
            return;
        }

        for column in std::mem::take(&mut self.unseen) {
            let name = &self.checks.columns[column].name;
            let message = format!("`{name}` has had no value in the first {PATIENCE} samples");
            let warning = Diagnostic::unplaced(message).hint("check that the rows spell it so");
            self.output.tell_warning(warning);
        }
    }

    pub fn warn_of_eviction(&mut self) {
        if !std::mem::replace(&mut self.said.eviction, true) {
            let limit = counted(self.options.max_ids, "id");
            let message = format!("there are over {limit}, so the longest silent are ended");
            let warning = Diagnostic::unplaced(message).hint("raise `--max-ids`");
            self.output.tell_warning(warning);
        }
    }

    /// Says what the rows so far have shown as a whole.
    pub fn review(&mut self) {
        if let Some(line) = self.news.rounded
            && !std::mem::replace(&mut self.said.rounding, true)
        {
            let problem = "this time lies between two ticks, and is rounded to one";
            let warning = self
                .placed(line, problem)
                .with_hint("give a finer `--tick`");
            self.output.tell_warning(warning.into());
        }
        if self.repetitions.is_surely_refused() {
            self.review_repeats();
        }
    }

    fn review_repeats(&mut self) {
        if let Some(line) = self.repetitions.refused_line()
            && !std::mem::replace(&mut self.said.repeats, true)
        {
            let problem =
                "many rows share their time with the one before, and only the last is checked";
            let hint =
                "give `--repeats spread` or `--repeats last`, or tell streams apart with `--id`";
            let error = self.placed(line, problem).with_hint(hint);
            self.output.tell(&error.into());
        }
    }

    /// Ends the output. `left_out` are the requirements that could not be watched.
    pub fn conclude(mut self, left_out: &[String]) -> Result<()> {
        self.review();
        self.review_repeats();
        let count = self.bad_rows.count;
        if count > 0 && self.options.style == Style::Json {
            self.output.print(&Line::of(Event::BadRows { count }));
        }
        let is_read = self.output.flush()?;
        if let Some(error) = self.fatal {
            return Err(error);
        }

        let mut troubles = Vec::new();
        if count > 0 {
            troubles.push(format!("skipped {}", counted(count, "bad row")));
        }
        if self.said.repeats {
            troubles.push("lost the values of rows that share a time".into());
        }
        let mut unanswered = self.names(|record| record.has_error);
        unanswered.extend(left_out.iter().map(String::as_str));
        troubles.extend(sentence("has no answer for", unanswered));

        // With no reader there have been no answers, and an error takes the place of one.
        let violated = self.names(|record| {
            record.has_failed || (record.has_violation_line && (record.has_error || !is_read))
        });
        let untested = self.names(|record| record.is_untested && self.options.is_strict);
        let failures = sentence("the rows violate", violated).into_iter();
        let failures = failures.chain(sentence("the rows do not put to the test", untested));

        let trouble =
            (!troubles.is_empty()).then(|| format!("the watch {}", troubles.join(", and ")));
        let severity = match trouble {
            Some(_) => Severity::Error,
            None => Severity::Failure,
        };
        match failures.chain(trouble).collect::<Vec<_>>().join("; ") {
            message if message.is_empty() => Ok(()),
            message => Err(Diagnostic {
                severity,
                ..Diagnostic::unplaced(message)
            }),
        }
    }

    fn names(&self, is_wanted: impl Fn(&Record) -> bool) -> Vec<&str> {
        let checks = self.checks.all.iter().zip(&self.records);
        let wanted = checks.filter(|(_, record)| is_wanted(record));
        wanted.map(|(check, _)| check.name.as_str()).collect()
    }
}

fn sentence(start: &str, names: Vec<&str>) -> Option<String> {
    (!names.is_empty()).then(|| format!("{start} {}", listed(names, "and")))
}
