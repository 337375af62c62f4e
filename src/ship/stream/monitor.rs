//! Feeds samples to a formula's code, once the first of them have shown how to start it.

use std::ops::Range;
use std::vec::Drain;

use super::fault::{Fault, MAX_HELD, StreamError};
use super::program::{Program, Running, StreamOptions};
use super::silence::Pauses;
use crate::base::context::Context;
use crate::base::decimal::nearest_f64;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::batch::lengths;
use crate::data::batch::sampling::{Silence, median_step, starts_late};
use crate::data::traces::EpochUnit;
use crate::engine::export::{Status, Update, Verdict};
use crate::logic::{Formula, Signal, Tick};
use crate::ship::cells::{dense_operator, reads_value};
use crate::ship::export::{Export, Exportable};
use crate::ship::units::Unit;

/// How many steps a usual one is judged from.
const STEPS_SEEN: usize = 8;
/// How far below the first step the default tick is.
const TICK_DIGITS: i32 = 8;
const MIN_TICK_EXPONENT: i32 = -30;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sample<'a> {
    pub time: f64,
    /// One for each of `Stream::signals`, and NaN where a signal has none.
    pub values: &'a [f64],
    /// What an error calls this sample, such as its line.
    pub number: usize,
    /// The decimal place of the last digit of a time that was written, and not computed.
    pub last_place: Option<i32>,
}

/// A verdict that no later sample can change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settled {
    pub verdict: Verdict,
    /// The time of the sample that settled it.
    pub certain_at: f64,
}

/// What `monitor` would say of all the samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    pub holds: bool,
    pub robustness: f64,
    pub pending: bool,
}

/// An error ends a stream: every later call gives it again.
pub struct Stream {
    export: Export,
    program: Program,
    options: StreamOptions,
    epoch: Option<EpochUnit>,
    columns: Vec<Column>,

    /// The first samples, until the program has started for good.
    held: Option<Vec<Held>>,
    running: Option<Running>,
    clock: Clock,
    /// The number of the sample that is being checked.
    sample: usize,

    findings: Findings,
    first_rounded: Option<usize>,
    error: Option<StreamError>,
}

struct Held {
    time: f64,
    values: Vec<f64>,
    number: usize,
    last_place: Option<i32>,
}

#[derive(Clone, Copy, Default)]
struct Clock {
    tick: Tick,
    /// The times of the first sample and of the latest.
    origin: f64,
    now: f64,
}

/// What is known of one signal.
struct Column {
    /// As the script reads.
    name: String,
    /// The operator that needs a value in every sample, if one does.
    operator: Option<&'static str>,
    may_be_silent: bool,
    pauses: Pauses,
}

#[derive(Default)]
struct Findings {
    /// Those that the caller has not taken yet.
    settled: Vec<Settled>,
    decision: Option<Settled>,
}

impl Stream {
    pub fn new(
        context: &Context,
        formula: &Formula,
        options: StreamOptions,
        unit: Unit,
    ) -> Result<Self> {
        if options
            .max_gap
            .is_some_and(|gap| gap.is_nan() || gap <= 0.0)
        {
            return Err(Diagnostic::unplaced(
                "`max_gap` must be a number above 0, or `inf`",
            ));
        }

        let value = Exportable::Formula(formula.clone());
        // No script exports it, so there is no such place to point at.
        let export = Export::new(
            "stream",
            "formula",
            Span::default(),
            &value,
            options.cells(),
            unit,
        )?;
        Self::of_export(context, export, options)
    }

    /// The export must be of a formula, and have been made with the options' cells.
    pub(in crate::ship) fn of_export(
        context: &Context,
        export: Export,
        options: StreamOptions,
    ) -> Result<Self> {
        if let Some(cause) = export.unstreamed {
            return Err(cause);
        }

        let core = &export.routine.formulas[0];
        let columns = export.routine.signals.iter().map(|signal| Column {
            name: signal.reading(),
            operator: dense_operator(core, signal, options.cells()),
            // `age` is the way to ask about silences.
            may_be_silent: options.max_gap.is_some() || !reads_value(core, signal),
            pauses: Pauses::default(),
        });

        Ok(Self {
            program: Program::new(context, &export)?,
            columns: columns.collect(),
            export,
            options,
            epoch: None,
            held: Some(Vec::new()),
            running: None,
            clock: Clock::default(),
            sample: 0,
            findings: Findings::default(),
            first_rounded: None,
            error: None,
        })
    }

    pub(in crate::ship) fn export(&self) -> &Export {
        &self.export
    }

    /// Says, before the first sample, that the times count from 1970 in some unit.
    pub(in crate::ship) fn set_epoch(&mut self, unit: EpochUnit) {
        self.epoch = Some(unit);
    }

    /// In the order of a sample's values, which is that of their names.
    pub fn signals(&self) -> impl Iterator<Item = &Signal> {
        self.export.signals()
    }

    /// Takes a sample that is later than the last.
    pub fn push(&mut self, sample: Sample) -> Result<(), StreamError> {
        self.attempt(|stream| stream.take(sample))
    }

    /// Ends the stream, which settles all that was waiting for later samples.
    pub fn finish(&mut self) -> Result<Answer, StreamError> {
        self.attempt(Self::conclude)
    }

    /// The verdicts that have been settled since this was last called, in order of time. A call that
    /// failed may still have settled some.
    pub fn settled(&mut self) -> Drain<'_, Settled> {
        self.findings.settled.drain(..)
    }

    /// The verdict of the whole formula, at the first sample's time, once no sample can change it.
    /// Its robustness is that of the samples until then.
    pub fn decision(&self) -> Option<Settled> {
        self.findings.decision
    }

    /// The number of the first sample whose time lies between two ticks.
    pub fn first_rounded(&self) -> Option<usize> {
        self.first_rounded
    }

    fn attempt<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, StreamError> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }

        // The code and the pauses may each have taken half of a sample, so nothing later can be
        // trusted.
        work(self).map_err(|fault| {
            let sample = self.sample;
            self.error.insert(StreamError { sample, fault }).clone()
        })
    }

    fn take(&mut self, sample: Sample) -> Result<(), Fault> {
        self.check_shape(sample)?;
        let Some(mut held) = self.held.take() else {
            return self.feed(sample);
        };

        held.push(Held::new(sample));
        let can_start = self.can_start(&held);
        if can_start {
            self.start(&held)?;
        }

        // A first sample is answered at once, and fed again when the second shows what tick will do.
        if !can_start || held.len() == 1 {
            self.held = Some(held);
        }
        Ok(())
    }

    fn check_shape(&mut self, sample: Sample) -> Result<(), Fault> {
        let expected = self.columns.len();
        let found = sample.values.len();
        let fault = if found != expected {
            Fault::Width { expected, found }
        } else if sample.time.is_nan() {
            Fault::NanTime
        } else {
            return Ok(());
        };

        self.sample = sample.number;
        Err(fault)
    }

    fn can_start(&self, held: &[Held]) -> bool {
        // The step matters only for refusing lengths on a clock that counts from 1970.
        let knows_step = self.epoch.is_none() || held.len() > STEPS_SEEN;

        // Whether a signal that the first sample lacks starts late depends on its own step.
        let knows_starts = self.columns.iter().enumerate().all(|(index, column)| {
            column.operator.is_some()
                || !held[0].values[index].is_nan()
                || with_value(held, index).count() > STEPS_SEEN
        });

        held.len() >= MAX_HELD || (knows_step && knows_starts)
    }

    /// Starts the program afresh, and feeds it the samples so far. There must be one.
    fn start(&mut self, held: &[Held]) -> Result<(), Fault> {
        let tick = self.options.tick.unwrap_or_else(|| default_tick(held));
        self.clock = Clock::new(tick, held[0].time);
        // Until one is fed, a fault is put down to the sample that led to the start.
        self.sample = held[held.len() - 1].number;
        self.check_lengths(held)?;

        let has_answered_first = self.running.is_some();
        let running = self
            .program
            .start(&self.starts(held), self.options.rate, tick)?;
        self.running = Some(running);
        self.findings.decision = None;
        for column in &mut self.columns {
            column.pauses = Pauses::default();
        }

        // No verdict is given twice.
        let waiting = self.findings.settled.len();
        self.feed(held[0].sample())?;
        if has_answered_first {
            self.findings.settled.truncate(waiting);
        }

        held[1..]
            .iter()
            .try_for_each(|later| self.feed(later.sample()))
    }

    /// For each signal, its first value and whether it starts late.
    fn starts(&self, held: &[Held]) -> Vec<f64> {
        let mut starts = Vec::new();
        for index in 0..self.columns.len() {
            let first = with_value(held, index).next();
            let ticks: Vec<i64> = with_value(held, index)
                .map(|sample| self.clock.ticks(sample.time))
                .collect();

            starts.push(first.map_or(f64::NAN, |first| first.values[index]));
            starts.push(f64::from(ticks.is_empty() || starts_late(&ticks)));
        }
        starts
    }

    /// Refuses a length that was surely meant in seconds, as `Traces::check_lengths` does.
    fn check_lengths(&self, held: &[Held]) -> Result<(), Fault> {
        let ticks: Vec<i64> = held
            .iter()
            .map(|sample| self.clock.ticks(sample.time))
            .collect();
        let (Some(unit), Some(step)) = (self.epoch, median_step(&ticks)) else {
            return Ok(());
        };
        let step = self.clock.tick.time(step);

        let core = &self.export.routine.formulas[0];
        for length in lengths(core) {
            let length = length.extent(&core.parameters).high;
            if length != 0.0 && length.abs() < step {
                return Err(Fault::Epoch { unit, length, step });
            }
        }
        Ok(())
    }

    fn feed(&mut self, sample: Sample) -> Result<(), Fault> {
        let step = self.clock.advance(sample.time);
        self.sample = sample.number;
        if sample
            .last_place
            .is_some_and(|place| place < self.clock.tick.exponent)
        {
            self.first_rounded.get_or_insert(sample.number);
        }

        // A gap of less than a tick would leave no time at which a sample counts.
        let max_gap = self.options.max_gap;
        let is_late =
            max_gap.is_some_and(|gap| step.end - step.start > self.clock.tick.count(gap).max(1));
        for (column, value) in self.columns.iter_mut().zip(sample.values) {
            if is_late || value.is_nan() {
                column.check_missing()?;
            }
            column.pauses.take(step.clone(), *value);
            column.check_silence(self.clock)?;
        }

        let running = self.running.as_mut().ok_or(Status::NoSamples)?;
        let update = running
            .own
            .push(sample.time, sample.values)
            .map_err(own_fault)?;
        self.findings.add(update, self.clock);
        for showing in &mut running.showings {
            showing.push(sample.time, sample.values)?;
        }
        Ok(())
    }

    fn conclude(&mut self) -> Result<Answer, Fault> {
        // No more samples will come, so the few that there are must do.
        if let Some(held) = self.held.take().filter(|held| !held.is_empty()) {
            self.start(&held)?;
        }

        let duration = self.clock.ticks(self.clock.now);
        for column in &mut self.columns {
            if !column.pauses.has_samples() {
                let signal = column.name.clone();
                return Err(Fault::NoValue { signal });
            }
            column.pauses.finish(duration);
            column.check_silence(self.clock)?;
        }

        let running = self.running.as_mut().ok_or(Status::NoSamples)?;
        let last = running.own.finish().map_err(own_fault)?;
        self.findings.add(last, self.clock);

        // The verdict is pending unless the samples show it.
        let mut pending = false;
        for (showing, state) in self.program.showings.iter().zip(&mut running.showings) {
            let is_long_enough = duration >= self.clock.tick.count(showing.min_duration);
            let is_shown = state.finish()?.holds && is_long_enough;
            pending |= showing.verdict == last.holds && !is_shown;
        }

        Ok(Answer {
            holds: last.holds,
            robustness: last.robustness,
            pending,
        })
    }
}

/// The code takes NaN for an empty cell, so the only NaN that it refuses is a missing `initial`.
fn own_fault(status: Status) -> Fault {
    match status {
        Status::Nan => Fault::NoInitialValue,
        _ => Fault::Refused(status),
    }
}

fn default_tick(held: &[Held]) -> f64 {
    let step = held.get(1).map(|second| second.time - held[0].time);
    // With one sample, or a second that is about to be refused, any tick will do.
    let step = step.filter(|step| *step > 0.0).unwrap_or(1.0);

    // A step of 0.1 must not fall into the decade below by rounding.
    let decade = (step * 1.000001).log10().floor() as i32;
    nearest_f64(1, (decade - TICK_DIGITS).clamp(MIN_TICK_EXPONENT, 0))
}

/// The samples in which a signal has a value.
fn with_value(held: &[Held], signal: usize) -> impl Iterator<Item = &Held> {
    held.iter()
        .filter(move |sample| !sample.values[signal].is_nan())
}

impl Held {
    fn new(sample: Sample) -> Self {
        Self {
            time: sample.time,
            values: sample.values.to_vec(),
            number: sample.number,
            last_place: sample.last_place,
        }
    }

    fn sample(&self) -> Sample<'_> {
        Sample {
            time: self.time,
            values: &self.values,
            number: self.number,
            last_place: self.last_place,
        }
    }
}

impl Clock {
    fn new(tick: f64, origin: f64) -> Self {
        let exponent = (tick.log10().round() as i32).clamp(MIN_TICK_EXPONENT, 0);
        Self {
            tick: Tick::decimal(exponent),
            origin,
            now: origin,
        }
    }

    /// The ticks since the first sample.
    fn ticks(self, time: f64) -> i64 {
        self.tick.count(time - self.origin)
    }

    fn time(self, ticks: i64) -> f64 {
        self.origin + self.tick.time(ticks)
    }

    /// Gives the step to a new time, in ticks.
    fn advance(&mut self, time: f64) -> Range<i64> {
        let previous = std::mem::replace(&mut self.now, time);
        self.ticks(previous)..self.ticks(time)
    }
}

impl Column {
    /// For a sample in which the signal has no value, or before which it was unknown.
    fn check_missing(&self) -> Result<(), Fault> {
        match self.operator {
            Some(operator) => Err(Fault::Missing {
                signal: self.name.clone(),
                operator,
            }),
            None => Ok(()),
        }
    }

    fn check_silence(&self, clock: Clock) -> Result<(), Fault> {
        match self.pauses.silence() {
            Some(Silence { step, ticks }) if !self.may_be_silent => Err(Fault::Silent {
                signal: self.name.clone(),
                step: clock.tick.time(step),
                times: clock.time(ticks.start)..clock.time(ticks.end),
            }),
            _ => Ok(()),
        }
    }
}

impl Findings {
    fn add(&mut self, update: Update, clock: Clock) {
        let certain_at = clock.now;
        let verdicts = update.verdicts();
        self.settled.extend(verdicts.map(|verdict| Settled {
            verdict,
            certain_at,
        }));

        if update.decided && self.decision.is_none() {
            let verdict = Verdict {
                from: clock.origin,
                to: clock.origin,
                robustness: update.robustness,
                holds: update.holds,
                from_open: false,
                to_open: false,
            };
            self.decision = Some(Settled {
                verdict,
                certain_at,
            });
        }
    }
}
