//! `reward`: the expected value of one of a PRISM model's rewards.

use std::sync::Arc;

use super::caller::{Argument, Caller};
use super::expected::{Expectations, ExpectedOptions, expected};
use crate::base::diagnostic::Result;
use crate::engine::job::Runner;
use crate::logic::{CoreFormula, CoreFormulaKind, CoreTerm, Formula, Term};
use crate::stochastic::expectation::{Observable, Source, When};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::{Instance, Model, Reward, indicator};

/// Runs that must reach a goal are lengthened by this factor, up to this many times.
const GROWTH: f64 = 32.0;
const MAX_GROWTHS: usize = 10;
const PILOT_RUNS: u64 = 16;

#[derive(Clone, Copy)]
pub enum Earning<'a> {
    /// PRISM's `I=T`.
    At(f64),
    /// `C<=T`
    Through(f64),
    /// `F goal`
    Until(&'a Formula),
}

pub fn reward(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    name: &str,
    earning: Earning,
    options: &ExpectedOptions,
) -> Result<Expectations> {
    let when = match earning {
        Earning::At(time) => When::At(time),
        Earning::Through(time) => When::Total([0.0, time]),
        Earning::Until(goal) => return until(runner, caller, instance, name, goal, options),
    };

    let earned = earned(caller, &instance.model, name, when)?;
    expected(runner, caller, instance, &[earned], when, options)
}

/// The reward of a state at an instant, and otherwise the rate at which one is earned.
pub(super) fn earned(
    caller: &dyn Caller,
    model: &Model,
    name: &str,
    when: When,
) -> Result<Observable> {
    let reward = find(caller, model, name)?;
    let term = match when {
        When::At(_) => &reward.in_state,
        When::Total(_) | When::Average(_) => &reward.over_time,
    };
    Ok(observable(&reward.name, term.clone()?))
}

/// By its name, or by its place from 1.
fn find<'a>(caller: &dyn Caller, model: &'a Model, name: &str) -> Result<&'a Reward> {
    let rewards = &model.rewards;
    let by_place = name
        .parse()
        .ok()
        .and_then(|place: usize| rewards.get(place.checked_sub(1)?));
    if let Some(found) = rewards.iter().find(|it| it.name == name).or(by_place) {
        return Ok(found);
    }

    if !model.local().rewards.is_empty() && model.places.is_some() {
        let error = caller.error(Argument::Name, "rewards are not repeated over a graph");
        return Err(error.hint("`expected` takes any term"));
    }

    let message = format!("`{}` has no reward `{name}`", model.name);
    let error = caller.error(Argument::Name, message);
    if rewards.is_empty() {
        return Err(error.hint("rewards come from a PRISM file; `expected` takes any term"));
    }
    let names = rewards.iter().map(|it| it.name.as_str());
    Err(error.choices(name, "its rewards are", names))
}

fn observable(name: &str, term: CoreTerm) -> Observable {
    Observable {
        name: name.into(),
        span: term.span(),
        source: Source::State(term),
    }
}

/// The model stops at the goal and earns no more, so any runs that all reach it will do.
fn until(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    name: &str,
    goal: &Formula,
    options: &ExpectedOptions,
) -> Result<Expectations> {
    let reward = find(caller, &instance.model, name)?;
    let is_under_way = state_condition(caller, &instance.model, goal)?.not();
    let stopping = stopped(instance, &is_under_way);

    let zero = CoreTerm::number(0.0, goal.span());
    let earned = CoreTerm::choice(&is_under_way, &reward.over_time.clone()?, &zero);
    let unfinished = Observable {
        name: String::new(),
        source: Source::Last(indicator(&is_under_way)),
        span: goal.span(),
    };
    let observables = [observable(&reward.name, earned), unfinished];

    let pilot = ExpectedOptions {
        runs: PILOT_RUNS,
        ..*options
    };
    let mut checked = &pilot;
    let mut duration = first_wait(instance)?;
    for _ in 0..MAX_GROWTHS {
        duration *= GROWTH;
        let when = When::Total([0.0, duration]);
        let mut found = expected(runner, caller, &stopping, &observables, when, checked)?;
        if found.means.pop().is_some_and(|share| share.mean > 0.0) {
            continue;
        }
        if checked.runs == options.runs {
            return Ok(found);
        }
        checked = options;
    }

    let message = "some runs never reach this goal, so the expected reward is infinite";
    let error = caller.error(Argument::Goal, message);
    Err(error.hint("`duration:` gives the reward up to a time"))
}

fn state_condition(caller: &dyn Caller, model: &Model, goal: &Formula) -> Result<CoreFormula> {
    model.check_slow(goal)?;

    let span = goal.span();
    let [zero, one] = [0.0, 1.0].map(|value| Term::number(value, span));
    let indicator = Observable {
        name: String::new(),
        source: Source::Term(Term::choice(goal, &one, &zero)),
        span,
    };
    match indicator.state_term(model)? {
        Some(term) if !goal.is_temporal() => {
            Ok(CoreFormula::new(CoreFormulaKind::Flag(term), span))
        }
        _ => Err(caller.error(Argument::Goal, "a goal reads only the present state")),
    }
}

fn stopped(instance: &Instance, is_under_way: &CoreFormula) -> Instance {
    let mut model = Model::clone(&instance.model);
    for reaction in &mut model.reactions {
        reaction.guard = is_under_way.and(&reaction.guard);
    }
    Instance {
        model: Arc::new(model),
        ..instance.clone()
    }
}

fn first_wait(instance: &Instance) -> Result<f64> {
    let values = instance.values(&[])?;
    let start = Valuation {
        parameters: &values.parameters,
        counts: &values.initial,
    };

    Ok(instance.model.first_wait(start))
}
