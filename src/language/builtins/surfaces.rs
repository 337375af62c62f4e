//! Built-ins that explore ranges of a model's parameters, by Gaussian processes.

use std::sync::Arc;

use super::declare::builtins;
use super::models::{ScriptCaller, run_options};
use super::parameters::{
    AnyTable, Chance, Condition, Count, Number, PartialModel, Positive, Properties, Property,
    RangedModel, Seed, Several, Text, choice, one_of,
};
use crate::base::diagnostic::{Result, Span};
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::language::host::Runtime;
use crate::language::signature::Expected;
use crate::language::value::{Origin, Spanned, Tabulated, Value};
use crate::logic::Template;
use crate::stochastic::Surface;
use crate::stochastic::{
    self, CorrectOptions, Direction, Distribution, Goal, InferOptions, Models, NamedPrior,
    Observed, OptimizeOptions, Quantity, Recording, RunOptions, Scales, SmoothOptions,
};

choice!(Goal { "robustness" => Goal::Robustness, "probability" => Goal::Probability });
choice!(Recording { "events" => Recording::Events, "samples" => Recording::Samples });
choice!(Distribution {
    "normal" => Distribution::Normal,
    "lognormal" => Distribution::LogNormal,
    "gamma" => Distribution::Gamma,
});

one_of! {
    enum Observations {
        Table(Tabulated),
        Traces(Arc<Traces>),
    }
}

pub enum Objective {
    Formula(Spanned<Arc<Template>>),
    Mean(Arc<Quantity>),
}

impl ParameterType for Objective {
    const EXPECTED: Expected = Expected::Objective;
    type Value = Self;

    fn from_value(value: Value, span: Span) -> Option<Self> {
        match value {
            Value::Template(template) => Some(Self::Formula(Spanned::new(template, span))),
            Value::Quantity(quantity) => Some(Self::Mean(quantity)),
            _ => None,
        }
    }
}

builtins! {
    /// The probability of a formula over ranges of the model's or the formula's parameters, from some `runs`
    /// (10) at each of some `points` (64 for one range, else 256). With a `budget` of runs in all, or a `tolerance`
    /// for half of the band's width, further runs go where the band is widest. A range that spans decades is
    /// explored on a log scale; `log` and `linear` name the ranges that have that scale whatever their ends.
    /// In place of a formula it takes a mean, such as `expected(X, at: 10)` or `steady_state(X)`.
    "smooth"(
        model: RangedModel, formula: Objective;
        points: Count,
        runs: Count,
        budget: Count,
        tolerance: Positive,
        log: Several<Text>,
        linear: Several<Text>,
        duration: Positive,
        leap: Chance,
        max_events: Count = 2e7,
        seed: Seed = 0,
    ) -> Surface = smooth;

    /// The surface of a formula's probability in a `full` model, from a `budget` of its runs and many of a cheaper,
    /// `reduced` one (200 for each). Parameters match by name, and a value or a range may be given to either model.
    "correct"(
        reduced: PartialModel, full: PartialModel, formula: Spanned<Property>;
        budget: Count = 1000,
        reduced_runs: Count,
        log: Several<Text>,
        linear: Several<Text>,
        duration: Positive,
        leap: Chance,
        max_events: Count = 2e7,
        seed: Seed = 0,
    ) -> Surface = correct;

    /// A surface's `probability` (or `mean`) and its 95% band at each row of a table, which has a column for each parameter.
    "predict"(surface: Surface, table: AnyTable) -> Table = predict_rows;

    /// The same `at` one value of each parameter, or on an even grid of at most some `points`.
    "predict"(surface: Surface; at: Several<Number>, points: Count = 100) -> Table = predict;

    /// The values in some ranges with the greatest mean robustness, or with another `goal` the greatest probability,
    /// by GP-UCB. It makes some `evaluations` (30 for each range) of some `runs` each. In place of a formula it
    /// takes a mean, such as `expected(X, at: 10)`, which is to be greatest unless `minimize` is true.
    "optimize"(
        model: RangedModel, formula: Objective;
        goal: Goal = "robustness",
        minimize: Condition,
        evaluations: Count,
        runs: Count = 100,
        log: Several<Text>,
        linear: Several<Text>,
        duration: Positive,
        leap: Chance,
        max_events: Count = 2e7,
        seed: Seed = 0,
    ) -> Tabulated = optimize;

    /// The values in some ranges that best explain the observed verdicts of some formulas, with 95% intervals.
    /// `observed` is a table with a column of true and false for each formula, or traces to monitor. Runs are observed
    /// as the traces were `recorded`, which is told from their rows unless it is given. It makes some
    /// `runs` at each of some `points` (60 for each range, and more if the likelihood needs them).
    "infer"(
        model: RangedModel, formulas: Properties, observed: Observations;
        priors: Several<Spanned<NamedPrior>>,
        recorded: Recording,
        points: Count,
        runs: Count = 200,
        log: Several<Text>,
        linear: Several<Text>,
        duration: Positive,
        leap: Chance,
        max_events: Count = 2e7,
        seed: Seed = 0,
    ) -> Tabulated = infer;

    /// What is believed of a parameter before `infer` sees the data.
    "prior"(
        parameter: Text, mean: Number, deviation: Positive;
        distribution: Distribution = "normal"
    ) -> NamedPrior = prior;
}

fn property<'a>(
    runtime: &'a Runtime,
    formula: &'a Spanned<Arc<Template>>,
) -> stochastic::Property<'a> {
    stochastic::Property {
        template: &formula.value,
        text: runtime.sources.text(formula.span),
        span: formula.span,
    }
}

fn objective<'a>(runtime: &'a Runtime, objective: &'a Objective) -> stochastic::Objective<'a> {
    match objective {
        Objective::Formula(formula) => stochastic::Objective::Formula(property(runtime, formula)),
        Objective::Mean(quantity) => stochastic::Objective::Mean(quantity),
    }
}

fn scales(log: Option<Vec<String>>, linear: Option<Vec<String>>) -> Scales {
    Scales {
        log: log.unwrap_or_default(),
        linear: linear.unwrap_or_default(),
    }
}

fn smooth(runtime: &mut Runtime, call: smooth::Call) -> Result<Surface> {
    let options = SmoothOptions {
        points: call.points,
        runs: call.runs,
        budget: call.budget,
        tolerance: call.tolerance,
        scales: scales(call.log, call.linear),
        run: run_options!(call),
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    let objective = objective(runtime, &call.formula);
    stochastic::smooth(runtime.runner(), &caller, &call.model, objective, &options)
}

fn correct(runtime: &mut Runtime, call: correct::Call) -> Result<Surface> {
    let options = CorrectOptions {
        budget: call.budget,
        reduced_runs: call.reduced_runs,
        scales: scales(call.log, call.linear),
        run: run_options!(call),
    };
    let models = Models {
        reduced: Arc::unwrap_or_clone(call.reduced),
        full: Arc::unwrap_or_clone(call.full),
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    let property = property(runtime, &call.formula);
    stochastic::correct(runtime.runner(), &caller, &models, property, &options)
}

fn predict_rows(runtime: &mut Runtime, call: predict_rows::Call) -> Result<Table> {
    let caller = ScriptCaller::new(runtime, &call.site);
    let rows = call.table.rows(runtime.context)?;
    stochastic::predict_rows(runtime.context, &caller, &call.surface, &rows)
}

fn predict(runtime: &mut Runtime, call: predict::Call) -> Result<Table> {
    let caller = ScriptCaller::new(runtime, &call.site);
    let at = call.at.unwrap_or_default();

    // `points` is an error beside `at`, but only if it is written.
    let points = call.given.points.then_some(call.points);
    stochastic::predict(runtime.context, &caller, &call.surface, &at, points)
}

fn optimize(runtime: &mut Runtime, call: optimize::Call) -> Result<Tabulated> {
    let options = OptimizeOptions {
        goal: call.goal,
        direction: match call.minimize {
            Some(minimize) if minimize.value(&[]) == 1.0 => Direction::Least,
            _ => Direction::Greatest,
        },
        evaluations: call.evaluations,
        runs: call.runs,
        scales: scales(call.log, call.linear),
        run: run_options!(call),
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    let objective = objective(runtime, &call.formula);
    let optimum =
        stochastic::optimize(runtime.runner(), &caller, &call.model, objective, &options)?;

    let table = optimum.table(runtime.context)?;
    Ok(Tabulated::with_origin(
        table,
        Origin::Optimum(Box::new(optimum)),
    ))
}

fn infer(runtime: &mut Runtime, call: infer::Call) -> Result<Tabulated> {
    // Each keeps its place, since a prior may not fit the range of its parameter.
    let priors = call.priors.into_iter().flatten();
    let options = InferOptions {
        priors: priors
            .map(|prior| (Arc::unwrap_or_clone(prior.value), prior.span))
            .collect(),
        recorded: call.recorded,
        points: call.points,
        runs: call.runs,
        scales: scales(call.log, call.linear),
        run: run_options!(call),
    };

    let formulas = call.formulas.iter();
    let properties: Vec<_> = formulas.map(|formula| property(runtime, formula)).collect();
    let observed = match &call.observed {
        Observations::Table(rows) => Observed::Table(&rows.table),
        Observations::Traces(traces) => Observed::Traces(traces),
    };

    let caller = ScriptCaller::new(runtime, &call.site);
    let inferred = stochastic::infer(
        runtime.runner(),
        &caller,
        &call.model,
        &properties,
        observed,
        &options,
    )?;
    Ok(Tabulated::with_origin(
        inferred.table(),
        Origin::Inference(Box::new(inferred)),
    ))
}

fn prior(runtime: &mut Runtime, call: prior::Call) -> Result<NamedPrior> {
    let caller = ScriptCaller::new(runtime, &call.site);
    stochastic::prior(
        &caller,
        &call.parameter,
        call.mean,
        call.deviation,
        call.distribution,
    )
}
