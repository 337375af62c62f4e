//! Built-ins for the expected values of terms on a model's runs.

use super::declare::builtins;
use super::models::{ScriptCaller, run_options};
use super::parameters::{
    Chance, Count, Measurable, Model, Name, NonNegative, Positive, RunCount, Seed, Several,
};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::Table;
use crate::language::host::Runtime;
use crate::language::value::Spanned;
use crate::logic::{Formula, Term, one_line};
use crate::stochastic::{
    self, Earning, ExpectedOptions, Observable, Quantity, RunOptions, Source, SteadyOptions, When,
};

builtins! {
    /// The `mean` of each of some terms over a model's runs, with its interval. It is of the value `at` a time, or of
    /// the `average` or the `total` (the integral) over a stretch such as `[5, 20]`. A condition counts as 1 or 0.
    "expected"(
        model: Model, terms: Several<Spanned<Measurable>>;
        at: NonNegative,
        average: Several<NonNegative>,
        total: Several<NonNegative>,
        runs: RunCount = 1000,
        confidence: Chance = 0.95,
        leap: Chance,
        max_events: Count = 2e7,
        seed: Seed = 0,
    ) -> Table = expected;

    /// The same with no model: a goal for `smooth` or `optimize`.
    "expected"(
        term: Spanned<Measurable>;
        at: NonNegative, average: Several<NonNegative>, total: Several<NonNegative>
    ) -> Quantity = expected_goal;

    /// The `mean` of each of some terms in the long run, with its interval, and whether the model has `settled`.
    /// Runs grow until it has or until they reach `max_events`, unless a `duration` is given. The first quarter
    /// of each is dropped.
    "steady_state"(
        model: Model, terms: Several<Spanned<Measurable>>;
        runs: RunCount = 100,
        confidence: Chance = 0.95,
        duration: Positive,
        leap: Chance,
        max_events: Count = 1e6,
        seed: Seed = 0,
    ) -> Table = steady_state;

    /// The same with no model: a goal for `smooth` or `optimize`.
    "steady_state"(term: Spanned<Measurable>) -> Quantity = steady_goal;

    /// The `mean` of a reward of a PRISM model, with its interval: added up over a `duration` or until the
    /// condition `goal` first holds, or the reward of the state `at` a time.
    "reward"(
        model: Model, name: Name;
        duration: Positive,
        at: NonNegative,
        goal: Formula,
        runs: RunCount = 1000,
        confidence: Chance = 0.95,
        leap: Chance,
        max_events: Count = 2e7,
        seed: Seed = 0,
    ) -> Table = reward;

    /// The same with no model: a goal for `smooth` or `optimize`.
    "reward"(name: Name; duration: Positive, at: NonNegative) -> Quantity = reward_goal;
}

/// The one of `at`, `average` and `total` that a call gives.
macro_rules! when {
    ($call:ident) => {
        match ($call.at, &$call.average, &$call.total) {
            (Some(time), None, None) => Ok(When::At(time)),
            (None, Some(ends), None) => stretch(ends, $call.spans.average).map(When::Average),
            (None, None, Some(ends)) => stretch(ends, $call.spans.total).map(When::Total),
            _ => Err(no_time($call.span)),
        }
    };
}

fn stretch(ends: &[f64], span: Span) -> Result<[f64; 2]> {
    match *ends {
        [end] if end > 0.0 => Ok([0.0, end]),
        [start, end] if start < end => Ok([start, end]),
        _ => {
            let message = "a stretch of time is its end, or its start and a later end";
            Err(Diagnostic::error(span, message).hint("write `20` or `[5, 20]`"))
        }
    }
}

fn no_time(span: Span) -> Diagnostic {
    let message = "`expected` needs exactly one of `at:`, `average:` and `total:`";
    Diagnostic::error(span, message).hint("`steady_state` gives the mean in the long run")
}

fn observable(runtime: &Runtime, term: &Spanned<Term>) -> Observable {
    Observable {
        name: one_line(&runtime.text(term.span)).trim_matches('`').into(),
        source: Source::Term(term.value.clone()),
        span: term.span,
    }
}

fn observables(runtime: &Runtime, terms: &[Spanned<Term>]) -> Vec<Observable> {
    terms.iter().map(|term| observable(runtime, term)).collect()
}

/// The options that `expected` and `reward` have in common.
macro_rules! expected_options {
    ($call:ident) => {
        ExpectedOptions {
            runs: $call.runs,
            confidence: $call.confidence,
            run: RunOptions {
                max_events: $call.given.max_events.then_some($call.max_events),
                leap: $call.leap,
                seed: $call.seed,
                ..RunOptions::default()
            },
        }
    };
}

fn expected(runtime: &mut Runtime, call: expected::Call) -> Result<Table> {
    let options = expected_options!(call);

    let found = stochastic::expected(
        runtime.runner(),
        &ScriptCaller::new(runtime, &call.site),
        &call.model,
        &observables(runtime, &call.terms),
        when!(call)?,
        &options,
    )?;
    Ok(found.table())
}

fn steady_state(runtime: &mut Runtime, call: steady_state::Call) -> Result<Table> {
    let options = SteadyOptions {
        runs: call.runs,
        confidence: call.confidence,
        run: RunOptions {
            // With no duration, the limit is what ends the search for one.
            max_events: (call.given.max_events || !call.given.duration).then_some(call.max_events),
            ..run_options!(call)
        },
    };

    let found = stochastic::steady_state(
        runtime.runner(),
        &ScriptCaller::new(runtime, &call.site),
        &call.model,
        &observables(runtime, &call.terms),
        &options,
    )?;
    Ok(found.table())
}

fn reward(runtime: &mut Runtime, call: reward::Call) -> Result<Table> {
    let earning = match (call.duration, call.at, &call.goal) {
        (Some(duration), None, None) => Earning::Through(duration),
        (None, Some(time), None) => Earning::At(time),
        (None, None, Some(goal)) => Earning::Until(goal),
        _ => {
            let message = "`reward` needs exactly one of `duration:`, `at:` and `goal:`";
            return Err(Diagnostic::error(call.span, message));
        }
    };
    let options = expected_options!(call);

    let caller = ScriptCaller::new(runtime, &call.site);
    let runner = runtime.runner();
    let found = stochastic::reward(runner, &caller, &call.model, &call.name, earning, &options)?;
    Ok(found.table())
}

fn expected_goal(runtime: &mut Runtime, call: expected_goal::Call) -> Result<Quantity> {
    Ok(Quantity::Expected(
        observable(runtime, &call.term),
        when!(call)?,
    ))
}

fn steady_goal(runtime: &mut Runtime, call: steady_goal::Call) -> Result<Quantity> {
    Ok(Quantity::Steady(observable(runtime, &call.term)))
}

fn reward_goal(_: &mut Runtime, call: reward_goal::Call) -> Result<Quantity> {
    let when = match (call.duration, call.at) {
        (Some(duration), None) => When::Total([0.0, duration]),
        (None, Some(time)) => When::At(time),
        _ => {
            let message = "`reward` needs exactly one of `duration:` and `at:`";
            return Err(Diagnostic::error(call.span, message));
        }
    };
    Ok(Quantity::Reward(call.name, when))
}
