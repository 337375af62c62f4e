//! Formulas on the runs of a model that has places.

use std::ops::Range;

use super::formula::{Asked, depends_on_rows};
use crate::base::diagnostic::Result;
use crate::data::batch::Traces;
use crate::engine::job::{Programs, Runner};
use crate::logic::{Direction, Formula, FormulaKind, TermKind};
use crate::stochastic::model::{Model, Places, Setup};
use crate::stochastic::outcome::Outcome;
use crate::stochastic::simulation::{RunId, RunTraces, Snapshots};

/// Runs are checked together until they have this many rows.
const ROWS_AT_ONCE: usize = 100_000;

/// Some formulas, at one value of each of their parameters.
pub struct Fields<'a> {
    pub runner: Runner<'a>,
    pub snapshots: &'a Snapshots<'a>,
    pub places: &'a Places,
    pub formulas: Vec<Formula>,
    pub asked: Asked,
    pub programs: Programs,
}

impl Fields<'_> {
    /// Whether some formulas need more of a model than the signals of one place at every event.
    pub fn are_needed<'f>(model: &Model, mut formulas: impl Iterator<Item = &'f Formula>) -> bool {
        model.places.as_ref().is_some_and(|places| {
            places.focus.is_none() || places.every.is_some() || formulas.any(Formula::is_spatial)
        })
    }

    /// Each formula's outcome on the first of some runs, then on the second, and so on.
    pub fn outcomes(&self, setup: &Setup, seed: u64, runs: Range<u64>) -> Result<Vec<Outcome>> {
        let first_read = self
            .formulas
            .iter()
            .map(first_read)
            .fold(f64::INFINITY, f64::min);
        // Bounds are rounded one by one, so their sum may come a few ticks sooner.
        let from = (setup.clock.ticks(first_read) - 1000).max(0);

        let mut outcomes = Vec::new();
        let mut traces = self.no_traces(setup);
        let mut rows = 0;
        for index in runs.clone() {
            let field = self.snapshots.run(setup, RunId { seed, index }, from)?;
            for (place, paths) in self.places.graph.names().iter().zip(field) {
                traces.add_trace(
                    format!("{index}/{place}"),
                    &paths,
                    0..paths.rows,
                    setup.clock.end,
                );
                rows += paths.rows;
            }

            if rows >= ROWS_AT_ONCE || index + 1 == runs.end {
                let full = std::mem::replace(&mut traces, self.no_traces(setup));
                let fields = full.finish_runs(
                    self.runner.context,
                    "",
                    Some(self.places),
                    self.places.every,
                );
                outcomes.extend(self.check(&fields)?);
                rows = 0;
            }
        }
        Ok(outcomes)
    }

    fn no_traces(&self, setup: &Setup) -> RunTraces {
        let signals = self.places.local.signals();
        let names = signals.iter().map(|it| it.name.into());
        RunTraces::new(names.collect(), setup.clock, f64::INFINITY)
    }

    /// A formula holds on a run if it does at each place that is asked about.
    fn check(&self, traces: &Traces) -> Result<Vec<Outcome>> {
        let runner = self.runner.with_programs(&self.programs);
        let asked_places = self.places.focus.map_or(self.places.graph.len(), |_| 1);
        let formulas = self.formulas.len();

        let mut outcomes = vec![Outcome::default(); traces.len() / asked_places * formulas];
        for (index, formula) in self.formulas.iter().enumerate() {
            let (holds, robustness) = match self.asked {
                Asked::Verdict => (
                    runner.verdicts(traces, formula)?,
                    vec![f64::NAN; traces.len()],
                ),
                Asked::VerdictAndRobustness => {
                    let monitored = runner.monitor(traces, formula)?;
                    (monitored.holds, monitored.robustness)
                }
            };

            let runs = holds
                .chunks(asked_places)
                .zip(robustness.chunks(asked_places));
            for (run, (holds, robustness)) in runs.enumerate() {
                outcomes[run * formulas + index] = Outcome {
                    holds: !holds.contains(&false),
                    robustness: robustness.iter().copied().fold(f64::NAN, f64::min),
                };
            }
        }
        Ok(outcomes)
    }
}

/// A time before which a formula reads nothing but the initial state.
fn first_read(formula: &Formula) -> f64 {
    let looks_back = formula.find_formulas(|it| match it.kind() {
        FormulaKind::Window(window) => window.direction == Direction::Past,
        FormulaKind::Until(until) => until.direction == Direction::Past,
        kind => matches!(kind, FormulaKind::Rise(_)),
    });
    let remembers =
        formula.find_terms(|it| depends_on_rows(it) || matches!(it.kind(), TermKind::Shift { .. }));

    if looks_back.is_empty() && remembers.is_empty() {
        delay(formula)
    } else {
        0.0
    }
}

fn delay(formula: &Formula) -> f64 {
    let inner = formula.formulas().into_iter().map(delay).reduce(f64::min);
    let own = match formula.kind() {
        FormulaKind::Window(window) => window.interval.low.decimal_value(&[]).max(0.0),
        _ => 0.0,
    };
    own + inner.unwrap_or(0.0)
}
