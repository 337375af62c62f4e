//! Feeds samples to a formula's code, once the first of them have shown how to start it.

use std::sync::Arc;
use std::vec::Drain;

use super::fault::{Fault, StreamError};
use super::findings::{Decision, Findings, Known};
use super::program::{Program, StreamOptions};
use super::running::{Conclusion, Running};
use super::sample::{Answer, Held, Sample, Settled};
use super::start::{can_start, setup};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::engine::export::Status;
use crate::logic::{Formula, Signal};
use crate::ship::export::{Export, Exportable};
use crate::ship::units::Unit;

/// An error ends a stream: every later call gives it again.
#[derive(Clone)]
pub struct Stream {
    program: Arc<Program>,
    /// The first samples, until the program has started for good.
    held: Option<Vec<Held>>,
    running: Option<Running>,
    /// The number of the sample that is being checked.
    sample: usize,

    findings: Findings,
    first_rounded: Option<usize>,
    error: Option<Box<StreamError>>,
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
        let program = Program::new(context, export, options, None)?;
        Ok(Self::of_program(program.into()))
    }

    pub(in crate::ship) fn of_program(program: Arc<Program>) -> Self {
        Self {
            program,
            held: Some(Vec::new()),
            running: None,
            sample: 0,
            findings: Findings::default(),
            first_rounded: None,
            error: None,
        }
    }

    /// In the order of a sample's values, which is that of their names.
    pub fn signals(&self) -> impl Iterator<Item = &Signal> {
        self.program.export.signals()
    }

    /// Takes a sample that is later than the last.
    #[inline]
    pub fn push(&mut self, sample: Sample) -> Result<(), StreamError> {
        self.attempt(|stream| stream.take(sample))
    }

    /// Ends the stream, which settles all that was waiting for later samples.
    pub fn finish(&mut self) -> Result<Answer, StreamError> {
        Ok(self.conclude()?.answer)
    }

    /// The same, with the outcome that `test` would give.
    pub(in crate::ship) fn conclude(&mut self) -> Result<Conclusion, StreamError> {
        self.start_now()?;
        self.attempt(|stream| match &mut stream.running {
            Some(running) => running.finish(&stream.program, &mut stream.findings),
            None => Err(match stream.program.columns.first() {
                Some(column) => Fault::NoValue {
                    signal: column.name.clone(),
                },
                None => Status::NoSamples.into(),
            }),
        })
    }

    /// Makes do with the samples that have been held back, however few they are.
    pub(in crate::ship) fn start_now(&mut self) -> Result<(), StreamError> {
        self.attempt(|stream| match stream.held.take() {
            Some(held) if !held.is_empty() => stream.start(&held),
            _ => Ok(()),
        })
    }

    /// Whether some samples have yet to be checked.
    pub(in crate::ship) fn is_holding_back(&self) -> bool {
        self.held.is_some() && self.running.is_none()
    }

    /// The verdicts that have been settled since this was last called, in order of time. A call that
    /// failed may still have settled some.
    #[inline]
    pub fn settled(&mut self) -> Drain<'_, Settled> {
        self.findings.settled.drain(..)
    }

    /// The stretches whose truth has been settled since this was last called. Each comes no later than
    /// its verdicts do, but they need not be in order.
    #[inline]
    pub fn early(&mut self) -> Drain<'_, Known> {
        self.findings.early.drain(..)
    }

    /// The verdict of the whole formula, once no sample can change it.
    pub fn decision(&self) -> Option<Decision> {
        self.findings.decision
    }

    /// The number of the first sample whose time lies between two ticks.
    pub fn first_rounded(&self) -> Option<usize> {
        self.first_rounded
    }

    #[inline]
    fn attempt<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, StreamError> {
        if let Some(error) = &self.error {
            return Err(StreamError::clone(error));
        }

        // The code and the pauses may each have taken half of a sample, so nothing later can be
        // trusted.
        work(self).map_err(|fault| {
            let sample = self.sample;
            let error = StreamError { sample, fault };
            self.error = Some(error.clone().into());
            error
        })
    }

    #[inline]
    fn take(&mut self, sample: Sample) -> Result<(), Fault> {
        self.sample = sample.number;
        let expected = self.program.columns.len();
        let found = sample.values.len();

        if found != expected {
            Err(Fault::Width { expected, found })
        } else if sample.time.is_nan() {
            Err(Fault::NanTime)
        } else if self.held.is_some() {
            self.hold(sample)
        } else {
            self.feed(sample)
        }
    }

    fn hold(&mut self, sample: Sample) -> Result<(), Fault> {
        let mut held = self.held.take().unwrap_or_default();
        held.push(Held::new(sample));
        let can_start = can_start(&self.program, &held);
        if can_start {
            self.start(&held)?;
        }

        // A first sample is answered at once, and fed again when the second shows what tick will do.
        if !can_start || held.len() == 1 {
            self.held = Some(held);
        }
        Ok(())
    }

    /// Starts the program afresh, and feeds it the samples so far. There must be one.
    fn start(&mut self, held: &[Held]) -> Result<(), Fault> {
        // Until one is fed, a fault is put down to the sample that led to the start.
        self.sample = held[held.len() - 1].number;
        let setup = setup(&self.program, held)?;
        let running = Running::new(&self.program, setup, held[0].time)?;
        let has_answered_first = self.running.replace(running).is_some();

        // No verdict is given twice.
        let waiting = self.findings.clone();
        self.feed(held[0].sample())?;
        if has_answered_first {
            self.findings = waiting;
        }

        held[1..]
            .iter()
            .try_for_each(|later| self.feed(later.sample()))
    }

    #[inline]
    fn feed(&mut self, sample: Sample) -> Result<(), Fault> {
        self.sample = sample.number;
        let running = self.running.as_mut().ok_or(Status::NoSamples)?;
        let is_moved = running.feed(&self.program, sample, &mut self.findings)?;

        let finest_place = running.tick.exponent;
        if is_moved || sample.last_place.is_some_and(|place| place < finest_place) {
            self.first_rounded.get_or_insert(sample.number);
        }
        Ok(())
    }
}
