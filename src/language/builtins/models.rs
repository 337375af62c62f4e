//! Built-ins that run stochastic models.

use super::declare::{Site, builtins};
use super::parameters::{
    AnyTable, Chance, Count, Model, NonNegative, Positive, RunCount, Seed, Terms, Time,
};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::language::host::Runtime;
use crate::language::value::{Origin, Tabulated, Value};
use crate::logic::{Formula, Term};
use crate::mining::{self, NamedTerm};
use crate::stochastic::simulation::Crew;
use crate::stochastic::{
    self, Argument, BayesOptions, Caller, ProbabilityOptions, RunOptions, SimulateOptions,
    WaldOptions,
};

builtins! {
    /// Runs of a model as traces, with a sample at each event or else one `every` so long.
    "simulate"(
        model: Model, duration: Positive;
        runs: RunCount = 100, every: Positive, leap: Chance, max_events: Count = 2e7, seed: Seed = 0
    ) -> Traces = simulate;

    /// The mean and standard deviation of some signals across any traces, at times `every` apart.
    "moments"(traces: Traces, signals: Terms; every: Time<Positive>) -> Tabulated = moments;

    /// The share of a model's runs that satisfy a formula, with an interval and their mean robustness.
    /// It takes some `runs`, or as many as bring both ends of the interval within `tolerance` of the
    /// share. A run lasts as long as the formula looks ahead, or for `duration`.
    "probability"(
        model: Model, formula: Formula;
        runs: RunCount = 1000,
        tolerance: Chance,
        confidence: Chance = 0.95,
        duration: Positive,
        leap: Chance,
        max_events: Count = 2e7,
        seed: Seed = 0,
    ) -> Tabulated = probability;

    /// A probability too small for `probability`, by splitting the runs that come nearest to satisfying the
    /// formula. It goes on until both ends of the interval are within the share `relative_error` of the
    /// estimate, or until it has made `budget` runs.
    "rare_probability"(
        model: Model, formula: Formula;
        relative_error: Positive = 0.2,
        confidence: Chance = 0.95,
        budget: RunCount = 5e5,
        duration: Positive,
        max_events: Count,
        seed: Seed = 0,
    ) -> Table = rare_probability;

    /// The runs of a result of `probability` by their robustness, in at most some `bins` of a round width.
    "histogram"(result: AnyTable; bins: Count = 30) -> Tabulated = histogram;

    /// The runs of a model, or any traces, by the value of a signal `at` some time or else at their end.
    "histogram"(
        traces: Traces, signal: Term; at: Time<NonNegative>, bins: Count = 30
    ) -> Tabulated = frequencies;

    /// Wald's sequential test of whether a formula's probability exceeds `threshold`. Where they are at
    /// least `margin` apart, it wrongly says true with a chance of at most `alpha`, and false of at
    /// most `beta`. It gives up after `max_runs`.
    "wald_test"(
        model: Model, formula: Formula, threshold: Chance;
        margin: Chance = 0.01,
        alpha: Chance = 0.01,
        beta: Chance = 0.01,
        max_runs: RunCount = 1e6,
        duration: Positive,
        leap: Chance,
        max_events: Count = 2e7,
        seed: Seed = 0,
    ) -> Table = wald_test;

    /// Takes runs until the Bayes factor for or against "the probability exceeds `threshold`" reaches
    /// `factor`. The prior is Beta(`prior_true`, `prior_false`). It gives up after `max_runs`.
    "bayes_test"(
        model: Model, formula: Formula, threshold: Chance;
        factor: Positive = 100,
        prior_true: Positive = 1,
        prior_false: Positive = 1,
        max_runs: RunCount = 1e6,
        duration: Positive,
        leap: Chance,
        max_events: Count = 2e7,
        seed: Seed = 0,
    ) -> Table = bayes_test;
}

/// Tells a query on a model where its arguments are written, and passes on what it has to say.
pub struct ScriptCaller<'a, 'r> {
    runtime: &'a Runtime<'r>,
    site: &'a Site,
}

impl<'a, 'r> ScriptCaller<'a, 'r> {
    pub fn new(runtime: &'a Runtime<'r>, site: &'a Site) -> Self {
        Self { runtime, site }
    }
}

impl Caller for ScriptCaller<'_, '_> {
    fn span(&self) -> Span {
        self.site.span
    }

    fn span_of(&self, argument: Argument) -> Span {
        self.site.span_of(argument.name())
    }

    fn warn(&self, warning: Diagnostic) {
        self.runtime.warn(&warning);
    }

    fn progress(&self, done: usize, total: usize) {
        self.runtime.progress(done, total);
    }

    fn crew(&self) -> Option<&dyn Crew> {
        self.runtime.crew
    }
}

/// The options of a call that say how each run is made.
macro_rules! run_options {
    ($call:ident) => {
        RunOptions {
            duration: $call.duration,
            max_events: $call.given.max_events.then_some($call.max_events),
            leap: $call.leap,
            seed: $call.seed,
        }
    };
}
pub(super) use run_options;

fn simulate(runtime: &mut Runtime, call: simulate::Call) -> Result<Traces> {
    let options = SimulateOptions {
        runs: call.runs,
        every: call.every,
        max_events: call.given.max_events.then_some(call.max_events),
        leap: call.leap,
        seed: call.seed,
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    stochastic::simulate(
        runtime.runner(),
        &caller,
        &call.model,
        call.duration,
        &options,
    )
}

fn moments(runtime: &mut Runtime, call: moments::Call) -> Result<Tabulated> {
    let mut terms = Vec::new();
    for signal in &call.signals {
        // The name is that of a column, which needs no backticks.
        terms.push(NamedTerm {
            name: runtime.text(signal.span).trim_matches('`').into(),
            term: signal.value.at(signal.span),
        });
    }

    let runner = runtime.runner();
    let moments = mining::moments(runner, &call.traces, &terms, call.every, call.spans.every)?;
    Ok(Tabulated::with_origin(
        moments.table(),
        Origin::Moments(moments),
    ))
}

fn probability(runtime: &mut Runtime, call: probability::Call) -> Result<Tabulated> {
    let options = ProbabilityOptions {
        // With a tolerance, the default number of runs does not apply.
        runs: (call.given.runs || !call.given.tolerance).then_some(call.runs),
        tolerance: call.tolerance,
        confidence: call.confidence,
        run: run_options!(call),
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    let found = stochastic::probability(
        runtime.runner(),
        &caller,
        &call.model,
        &call.formula,
        &options,
    )?;
    Ok(Tabulated::with_origin(
        found.table(),
        Origin::Probability(found.histogram),
    ))
}

fn rare_probability(runtime: &mut Runtime, call: rare_probability::Call) -> Result<Table> {
    let options = stochastic::RareOptions {
        relative_error: call.relative_error,
        confidence: call.confidence,
        budget: call.budget,
        run: RunOptions {
            duration: call.duration,
            max_events: call.max_events,
            seed: call.seed,
            ..RunOptions::default()
        },
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    stochastic::rare_probability(
        runtime.runner(),
        &caller,
        &call.model,
        &call.formula,
        &options,
    )
}

fn histogram(runtime: &mut Runtime, call: histogram::Call) -> Result<Tabulated> {
    let origin = match &call.result.0 {
        Value::Table(tabulated) => tabulated.origin.as_deref(),
        _ => None,
    };
    let Some(Origin::Probability(runs)) = origin else {
        let message = "`histogram` needs a result of `probability`, or traces and a signal";
        return Err(Diagnostic::error(call.spans.result, message));
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    let bins = stochastic::histogram(&caller, runs, call.bins)?;
    Ok(Tabulated::with_origin(
        stochastic::table_of_bins(&bins),
        Origin::Bins(bins),
    ))
}

fn frequencies(runtime: &mut Runtime, call: frequencies::Call) -> Result<Tabulated> {
    let term = NamedTerm {
        name: runtime.text(call.spans.signal).trim_matches('`').into(),
        term: call.signal.at(call.spans.signal),
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    let runner = runtime.runner();
    let found = stochastic::frequencies(runner, &caller, &call.traces, &term, call.at, call.bins)?;
    Ok(Tabulated::with_origin(
        found.table(),
        Origin::Frequencies(found),
    ))
}

fn wald_test(runtime: &mut Runtime, call: wald_test::Call) -> Result<Table> {
    let options = WaldOptions {
        margin: call.margin,
        alpha: call.alpha,
        beta: call.beta,
        max_runs: call.max_runs,
        run: run_options!(call),
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    let decision = stochastic::wald_test(
        runtime.runner(),
        &caller,
        &call.model,
        &call.formula,
        call.threshold,
        &options,
    )?;
    Ok(decision.table())
}

fn bayes_test(runtime: &mut Runtime, call: bayes_test::Call) -> Result<Table> {
    let options = BayesOptions {
        factor: call.factor,
        prior_true: call.prior_true,
        prior_false: call.prior_false,
        max_runs: call.max_runs,
        run: run_options!(call),
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    let decision = stochastic::bayes_test(
        runtime.runner(),
        &caller,
        &call.model,
        &call.formula,
        call.threshold,
        &options,
    )?;
    Ok(decision.table())
}
