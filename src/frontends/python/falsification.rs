//! The search that `stlc/_falsify.py` drives. Python runs the simulator between its steps.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

use super::call::{Call, Reported};
use super::options::Arguments;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::traces::frame::Frame;
use crate::mining::falsification::{Attempt, Falsifier, Input};

/// `Range` of `stlc/_falsify.py`.
#[derive(FromPyObject)]
pub struct Range {
    name: String,
    low: f64,
    high: f64,
    step: Option<f64>,
    pieces: usize,
}

/// What a simulator gave, or why it gave nothing.
#[derive(FromPyObject)]
pub enum Simulated {
    Failure(String),
    Trace(Vec<Frame>, Arguments),
}

#[derive(IntoPyObject)]
pub struct Judged {
    outcome: &'static str,
    robustness: Option<f64>,
    error: Option<String>,
    requirement: Option<String>,
}

#[pyclass(frozen, module = "stlc._native")]
pub struct Falsification(Mutex<State>);

struct State {
    falsifier: Falsifier,
    attempt: Option<Attempt>,
}

#[pymethods]
impl Falsification {
    /// The next values to simulate, and the seconds that they may take.
    fn attempt(&self) -> Option<(Vec<f64>, f64)> {
        let mut state = self.state();
        state.attempt = state.falsifier.attempt();

        let values = state.attempt.as_ref()?.values.clone();
        Some((values, state.falsifier.time_limit().as_secs_f64()))
    }
}

impl Falsification {
    pub fn new(
        call: &mut Call,
        formula: Option<&str>,
        ranges: Vec<Range>,
        budget: usize,
        seed: u64,
    ) -> Reported<Self> {
        let requirements = (call.session).formula_or_requirements(formula, &mut call.listener)?;
        let inputs: Vec<Input> = ranges.into_iter().map(Input::from).collect();
        let falsifier = call.report(Falsifier::new(requirements, &inputs, budget, seed))?;

        let attempt = None;
        Ok(Self(Mutex::new(State { falsifier, attempt })))
    }

    pub fn record(&self, call: &mut Call, simulated: Simulated) -> Reported<Judged> {
        let trace = match simulated {
            Simulated::Failure(reason) => Err(Diagnostic::unplaced(reason)),
            Simulated::Trace(frames, options) => {
                let load = call.report(options.read())?;
                call.frames_as_traces("the simulator's trace", &frames, &load)
            }
        };

        let mut state = self.state();
        let attempt = state.attempt.take();
        let attempt =
            call.report(attempt.ok_or(Diagnostic::unplaced("no point is being tried")))?;
        let finding = state
            .falsifier
            .record(call.runner(), attempt, trace)
            .cloned();
        let finding = call.report(finding)?;

        Ok(Judged {
            outcome: finding.outcome.word(),
            robustness: finding.robustness(),
            error: finding.error,
            requirement: finding.margin.map(|margin| margin.requirement),
        })
    }

    /// The index of the best trial. What went untested becomes warnings.
    pub fn conclude(&self, call: &mut Call) -> Reported<usize> {
        let state = self.state();
        let best: Result<usize> = state.falsifier.best();
        let best = call.report(best)?;

        call.warn(
            state
                .falsifier
                .shortfalls()
                .into_iter()
                .map(Diagnostic::unplaced),
        );
        Ok(best)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl From<Range> for Input {
    fn from(range: Range) -> Self {
        Self {
            name: range.name,
            low: range.low,
            high: range.high,
            step: range.step,
            pieces: range.pieces,
        }
    }
}
