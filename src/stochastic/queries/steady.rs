//! `steady_state`: the means of some terms in the long run.

use super::caller::Caller;
use super::columns::{Mean, means_table};
use super::expected::check_runs;
use super::options::RunOptions;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::engine::job::Runner;
use crate::stochastic::expectation::{Doubt, Observable, Settler, Symptom, WARM_UP};
use crate::stochastic::model::Instance;

#[derive(Clone, Copy, Debug)]
pub struct SteadyOptions {
    pub runs: u64,
    pub confidence: f64,
    /// With no duration, runs grow until they settle or reach `max_events`.
    pub run: RunOptions,
}

impl SteadyOptions {
    /// A model that never settles takes runs up to this, so it is lower than elsewhere.
    pub const MAX_EVENTS: usize = 1_000_000;
}

impl Default for SteadyOptions {
    fn default() -> Self {
        Self {
            runs: 100,
            confidence: 0.95,
            run: RunOptions {
                max_events: Some(Self::MAX_EVENTS),
                ..RunOptions::default()
            },
        }
    }
}

pub struct SteadyState {
    /// One for each observable.
    pub means: Vec<Mean>,
    pub runs: u64,
    pub duration: f64,
    /// If not, the means are only those of these runs.
    pub is_settled: bool,
}

pub fn steady_state(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    observables: &[Observable],
    options: &SteadyOptions,
) -> Result<SteadyState> {
    check_runs(caller, options.runs)?;
    let limits = options.run.limits(caller.span());
    let settler = Settler::new(runner, instance, observables, limits)?;
    let steady = settler.steady(&[], options.run.seed, 0..options.runs)?;
    if let Some(doubt) = &steady.doubt {
        caller.warn(unsettled(caller.span(), doubt, steady.duration, ""));
    }

    let mut means = Vec::new();
    for (observable, spread) in observables.iter().zip(&steady.spreads) {
        let [low, high] = spread.averages.interval(options.confidence);
        let [min, max] = observable.extent();
        means.push(Mean {
            name: observable.name.clone(),
            mean: spread.averages.mean,
            low: low.max(min),
            high: high.min(max),
            deviation: spread.variance().sqrt(),
        });
    }
    Ok(SteadyState {
        means,
        runs: options.runs,
        duration: steady.duration,
        is_settled: steady.doubt.is_none(),
    })
}

/// The warning for runs of some duration. `description` gives the parameters' values, if any vary.
pub(super) fn unsettled(span: Span, doubt: &Doubt, duration: f64, description: &str) -> Diagnostic {
    const LONGER: &str = "the means are no steady state, and there may be none; \
        for longer runs raise `duration:`, or with none `max_events:`";

    let name = &doubt.name;
    let (cause, hint) = match doubt.symptom {
        Symptom::Rises => (format!("`{name}` still rises"), LONGER),
        Symptom::Falls => (format!("`{name}` still falls"), LONGER),
        Symptom::Lingers => (format!("`{name}` lingers at different levels"), LONGER),
        Symptom::Waits => (format!("`{name}` can change but has not"), LONGER),
        Symptom::Absorbed => (
            format!("runs stop for good at different values of `{name}`"),
            "the means are those of the last states; no one run need come near them",
        ),
    };

    let duration = shortest(duration);
    let message = format!("the model has not settled by time {duration}{description}: {cause}");
    Diagnostic::warning(span, message).hint(hint)
}

impl SteadyState {
    pub fn table(&self) -> Table {
        let rows = self.means.len();
        let mut table = means_table(&self.means)
            .with("runs", Column::counts(vec![self.runs as usize; rows]))
            .with("settled", Column::Truths(vec![self.is_settled; rows]));

        let warm_up = WARM_UP * self.duration;
        let [start, end] = [warm_up, self.duration].map(shortest);
        let note = format!("averaged from time {start} to {end}");
        table.notes.insert(0, note);
        table.extras.insert("warm_up".into(), warm_up.into());
        table.extras.insert("duration".into(), self.duration.into());
        table
    }
}
