//! Built-ins that run stochastic models.

use super::builtins::{Builtin, Runtime, builtins};
use crate::check::Type::{Count, Formula, Index, Model, Positive};
use crate::check::{Call, Value};
use crate::diagnostic::Result;
use crate::logic::Template;
use crate::stochastic::{Limits, Sampler, Tally};
use crate::table::{Column, Table};

builtins! {
    /// The share of a model's runs that satisfy a formula, with a 95% interval and their mean robustness.
    "probability"(model: Model, formula: Formula; runs: Count, duration: Positive, max_events: Count, seed: Index) -> TABLE = probability;
}

/// What a call's `duration` and `max_events` say.
pub fn limits(call: &Call) -> Limits {
    let events = call.whole("max_events").unwrap_or(Limits::EVENTS);
    Limits { duration: call.number("duration"), events, span: call.span }
}

fn probability(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let formula = Template::of_formula(call.expr("formula"));
    let sampler =
        Sampler::new(runtime.context(), &call.object("model"), &[&formula], limits(call), true)?;
    let (seed, runs) =
        (call.whole("seed").unwrap_or(0) as u64, call.whole("runs").unwrap_or(1000) as u64);
    let mut tally = Tally::default();
    sampler.at(&[])?.outcomes(seed, 0..runs)?.into_iter().for_each(|outcome| tally.add(outcome));
    let [low, high] = tally.interval(0.95);
    let columns = [
        ("probability", tally.probability()),
        ("low", low),
        ("high", high),
        ("runs", tally.runs() as f64),
        ("mean_robustness", tally.mean_robustness()),
        ("mean_if_true", tally.mean_robustness_given(true)),
        ("mean_if_false", tally.mean_robustness_given(false)),
    ];
    Ok(Table::default()
        .with_all(columns.map(|(name, cell)| (name.into(), Column::Numbers(vec![cell]))))
        .into())
}
