//! A stream that has started: the states of its program, and what they have found.

use std::sync::Arc;

use super::fault::Fault;
use super::findings::{Decision, Findings, Known};
use super::lane::{Lane, MAX_SPARE_ROWS, Setup, Timing};
use super::probing::Probing;
use super::program::{Program, Purpose};
use super::sample::{Answer, Sample};
use super::silence::Pauses;
use super::start::tick_of;
use crate::engine::campaign::{Outcome, Verdict};
use crate::engine::export::Status;
use crate::logic::Tick;

/// A term may wait for several samples of a signal, each after some empty cells.
const WAITS: usize = 4;

#[derive(Clone)]
pub struct Running {
    setup: Setup,
    pub tick: Tick,
    /// The times of the first sample and of the latest.
    origin: f64,
    now: f64,

    own: Lane,
    /// One for each of the program's.
    probes: Vec<Probing>,
    signals: Vec<Progress>,
}

#[derive(Clone, Default)]
struct Progress {
    has_value: bool,
    /// The samples since its last value.
    empty_cells: usize,
    /// `None` if it may be silent.
    pauses: Option<Box<Pauses>>,
}

/// What `test` would say of all the samples.
#[derive(Clone)]
pub struct Conclusion {
    pub answer: Answer,
    pub outcome: Outcome,
    /// Why it is neither a pass nor a failure.
    pub message: Option<Arc<str>>,
}

impl Running {
    pub fn new(program: &Program, setup: Setup, origin: f64) -> Result<Self, Status> {
        let expires = program.options.max_gap.is_some_and(f64::is_finite);
        let probes = program.probes.iter();
        let probes = probes.map(|probe| Probing::new(probe, &setup, expires));

        let minds_silence = program.options.max_gap.is_none() && program.rows.is_none();
        let signals = program.columns.iter().map(|column| Progress {
            pauses: (minds_silence && column.needs_value).then(Box::default),
            ..Progress::default()
        });

        Ok(Self {
            tick: tick_of(setup.tick),
            origin,
            now: origin,
            own: program.own.start(&setup)?,
            probes: probes.collect::<Result<_, _>>()?,
            signals: signals.collect(),
            setup,
        })
    }

    /// Whether it has rounded the sample's time by more than half a tick, to keep it after the last.
    #[inline]
    pub fn feed(
        &mut self,
        program: &Program,
        mut sample: Sample,
        findings: &mut Findings,
    ) -> Result<bool, Fault> {
        self.check_cells(program, sample)?;

        let written = sample.time;
        loop {
            match self.push_own(program, sample, findings) {
                Ok(()) => break,
                // Rows that are in order may still share a tick.
                Err(Status::TimeOrder) if program.rows.is_some() => {
                    let latest = sample.time.max(self.now);
                    sample.time = (latest + self.setup.tick).max(latest.next_up());
                }
                Err(status) => return Err(own_fault(status)),
            }
        }
        let step = sample.time - std::mem::replace(&mut self.now, sample.time);

        let may_open_gap = program.options.max_gap.is_some_and(|gap| {
            gap.is_finite()
                && (step + self.setup.tick >= gap
                    || sample.values.iter().any(|value| value.is_nan()))
        });
        let decided = findings.decision.map(|decision| decision.holds);

        for (probe, probing) in program.probes.iter().zip(&mut self.probes) {
            if decided.is_some_and(|holds| !probe.bears_on(holds)) {
                *probing = Probing::Closed(false);
            } else if may_open_gap {
                probing.resume(probe, &self.setup)?;
            }
            probing.take(probe, &self.setup, sample)?;
        }
        Ok(sample.time != written)
    }

    #[inline]
    fn push_own(
        &mut self,
        program: &Program,
        sample: Sample,
        findings: &mut Findings,
    ) -> Result<(), Status> {
        let timing = program.own.timing;
        self.own.push(&program.own, &self.setup, sample, |update| {
            findings.add(update, timing, self.origin, sample.time);
        })?;
        self.add_early(program, sample.time, findings)
    }

    #[inline]
    fn add_early(
        &mut self,
        program: &Program,
        certain_at: f64,
        findings: &mut Findings,
    ) -> Result<(), Status> {
        if program.own.timing == Timing::InOrder {
            return Ok(());
        }

        let early = self.own.state.early()?;
        findings
            .early
            .extend(early.stretches().map(|stretch| Known {
                stretch,
                certain_at,
            }));
        if early.decided && findings.decision.is_none() {
            findings.decision = Some(Decision {
                holds: early.holds,
                robustness: None,
                time: self.origin,
                certain_at,
            });
        }
        Ok(())
    }

    #[inline]
    fn check_cells(&mut self, program: &Program, sample: Sample) -> Result<(), Fault> {
        let mut longest_wait = 0;
        let signals = program.columns.iter().zip(&mut self.signals);

        for ((column, signal), value) in signals.zip(sample.values) {
            signal.has_value |= !value.is_nan();
            signal.empty_cells = (signal.empty_cells + 1) * usize::from(value.is_nan());
            longest_wait = longest_wait.max(signal.empty_cells);

            if let Some(operator) = column.operator
                && (value.is_nan() || is_late(program, self.tick, sample.time - self.now))
            {
                let signal = column.name.clone();
                return Err(Fault::Missing { signal, operator });
            }
            if let Some(pauses) = &mut signal.pauses {
                pauses.take(self.now..sample.time, *value);
                pauses.silence(&column.name).map_or(Ok(()), Err)?;
            }
        }

        let spare_rows = self.setup.spare_rows;
        if longest_wait * WAITS > spare_rows && spare_rows < MAX_SPARE_ROWS {
            self.make_room_to_wait()?;
        }
        Ok(())
    }

    #[cold]
    fn make_room_to_wait(&mut self) -> Result<(), Status> {
        self.setup.spare_rows *= 2;
        for probing in &mut self.probes {
            probing.grow(&self.setup)?;
        }
        self.own.grow(&self.setup)
    }

    pub fn finish(
        &mut self,
        program: &Program,
        findings: &mut Findings,
    ) -> Result<Conclusion, Fault> {
        for (column, signal) in program.columns.iter().zip(&mut self.signals) {
            if !signal.has_value {
                let signal = column.name.clone();
                return Err(Fault::NoValue { signal });
            }
            if let Some(pauses) = &mut signal.pauses {
                pauses.finish(self.now);
                pauses.silence(&column.name).map_or(Ok(()), Err)?;
            }
        }

        let last = self.own.state.finish().map_err(own_fault)?;
        let holds = last.holds;
        let robustness = last.robustness;
        findings.add(last, program.own.timing, self.origin, self.now);
        self.add_early(program, self.now, findings)?;
        self.conclude(program, holds, robustness)
    }

    fn conclude(
        &mut self,
        program: &Program,
        holds: bool,
        robustness: f64,
    ) -> Result<Conclusion, Fault> {
        let duration = self.tick.count(self.now - self.origin);
        let mut pending = false;
        let mut vacuity = None;

        let probes = program.probes.iter().zip(&mut self.probes);
        for (probe, probing) in probes.filter(|(probe, _)| probe.bears_on(holds)) {
            let verdict = probing.finish(probe, &self.setup)?;
            match &probe.purpose {
                Purpose::Showing { min_duration, .. } => {
                    pending = !verdict || duration < self.tick.count(*min_duration);
                }
                Purpose::Trigger(message) if !verdict => vacuity = vacuity.or(Some(message)),
                Purpose::Trigger(_) => {}
            }
        }

        let source = program.core().source();
        let reach = source.bounded_reach(&|bound| bound.decimal_value(&[]));
        let verdict = Verdict {
            holds,
            robustness,
            pending,
            is_too_short: pending && duration < self.tick.count(reach),
        };
        let (outcome, message) = verdict.outcome(vacuity);

        let answer = Answer {
            holds,
            robustness,
            pending,
        };
        Ok(Conclusion {
            answer,
            outcome,
            message,
        })
    }
}

/// Whether a step is so long that the samples before it are too old.
fn is_late(program: &Program, tick: Tick, step: f64) -> bool {
    // A gap of less than a tick would leave no time at which a sample counts.
    let max_gap = program.options.max_gap;
    max_gap.is_some_and(|gap| tick.count(step) > tick.count(gap).max(1))
}

/// The code takes NaN for an empty cell, so the only NaN that it refuses is a missing `initial`.
fn own_fault(status: Status) -> Fault {
    match status {
        Status::Nan => Fault::NoInitialValue,
        _ => Fault::Refused(status),
    }
}
