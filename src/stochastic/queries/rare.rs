//! `rare_probability`: a probability that is too small for plain runs to show.

use super::caller::{Argument, Caller};
use super::followed::{self, SCOUTING_RUNS, Use};
use super::options::RunOptions;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::engine::job::Runner;
use crate::logic::Formula;
use crate::stochastic::model::Instance;
use crate::stochastic::model::random::Stream;
use crate::stochastic::sampling::Point;
use crate::stochastic::splitting::{Demand, Ending, Estimate, Splitting};
use crate::stochastic::surface::MAX_RUNS;
use crate::stochastic::tracking::Tangle;

/// The most routes to an event that are followed one by one.
const MAX_ROUTES: usize = 25;

#[derive(Clone, Copy, Debug)]
pub struct RareOptions {
    /// Both ends of the interval are to be within this share of the estimate.
    pub relative_error: f64,
    pub confidence: f64,
    /// The most runs.
    pub budget: u64,
    pub run: RunOptions,
}

impl Default for RareOptions {
    fn default() -> Self {
        Self {
            relative_error: 0.2,
            confidence: 0.95,
            budget: 500_000,
            run: RunOptions::default(),
        }
    }
}

pub fn rare_probability(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    formula: &Formula,
    options: &RareOptions,
) -> Result<Table> {
    let limits = Demand::MIN_BUDGET as usize..=MAX_RUNS as usize;
    caller.check_count(Argument::Budget, options.budget as usize, limits)?;

    let run = options.run;
    let sampler = followed::sampler(runner, caller, instance, formula, run, "rare_probability")?;
    let mut subject = followed::subject(runner, caller, &sampler, formula, run)?;
    if let Some(span) = subject.formula.approximated {
        return Err(unfollowed(span));
    }
    warn_if_cut(caller, formula, run);

    let point = Point::new(&sampler, &[])?;
    let scouted = subject.measure_scales(Use::Scouting.seed(run), SCOUTING_RUNS, |_| {})?;
    let max_routes = MAX_ROUTES.min((options.budget / Demand::MIN_BUDGET) as usize);
    let routes = subject.formula.routes(max_routes);
    let tangle = routes.as_ref().err().copied();
    let routes = routes.unwrap_or_else(|_| vec![subject.formula.clone()]);

    let count = routes.len();
    let mut seed = Use::Splitting.seed(run);
    let mut parts: Vec<Estimate> = Vec::new();
    for route in routes {
        subject.formula = route;
        let splitting = Splitting {
            subject: &subject,
            judge: &|paths| point.holds_on(paths),
            seed,
            span: caller.span(),
        };
        let spent: u64 = parts.iter().map(|it| it.runs).sum();
        let left = options.budget.saturating_sub(SCOUTING_RUNS + spent);
        let demand = Demand {
            relative_error: options.relative_error,
            confidence: options.confidence,
            budget: left / (count - parts.len()) as u64,
        };
        parts.push(splitting.estimate(demand, |done, total| {
            caller.progress((spent + done) as usize, (spent + total) as usize);
        })?);

        // No ensemble has this index.
        seed = Stream::new(seed, u64::MAX).0;
    }

    let mut estimate = parts[1..].iter().copied().fold(parts[0], Estimate::plus);
    if let Some(tangle) = tangle {
        estimate = estimate.tangled(tangle);
    }
    // The sum may be precise enough though a small part of it is not.
    let widest = estimate.interval[0] * (1.0 + options.relative_error);
    if estimate.ending == Ending::Wide && estimate.probability <= widest {
        estimate.ending = Ending::Precise;
    }
    estimate.runs += SCOUTING_RUNS;
    estimate.events += scouted as u64;
    if let Some(warning) = warning(caller.span_of(Argument::Formula), estimate.ending) {
        caller.warn(warning);
    }
    Ok(table(estimate))
}

fn unfollowed(span: Span) -> Diagnostic {
    let message = "splitting cannot tell how near a run is to satisfying a formula with this term";
    Diagnostic::error(span, message).hint(
        "it follows the present state, `time`, `initial`, `integral` and `duration`; \
         `F[10, 10] x > 5` speaks of one later time",
    )
}

fn warn_if_cut(caller: &dyn Caller, formula: &Formula, run: RunOptions) {
    let reach = formula.bounded_reach(&|bound| bound.decimal_value(&[]));
    if run.duration.is_some_and(|duration| duration < reach) {
        let message =
            "a run is shorter than the formula's windows reach, so its verdict may be pending";
        let warning = Diagnostic::warning(caller.span_of(Argument::Formula), message);
        caller.warn(warning.hint("raise `duration:`"));
    }
}

fn warning(formula: Span, ending: Ending) -> Option<Diagnostic> {
    const MORE: &str = "raise `budget:`";

    let (message, hint) = match ending {
        Ending::Precise => return None,
        Ending::Wide => (
            "the budget ran out before the interval was as narrow as `relative_error` asks".into(),
            MORE,
        ),
        Ending::Erratic => (
            "splitting has too little grip on this formula for an interval, and the estimate may be far too low".into(),
            "raise `budget:`, or add conditions on the species that lead to the event",
        ),
        Ending::Unreached(weight) => (
            format!("no run satisfied this formula, though splitting followed paths as unlikely as {weight:.0e}"),
            "it may be impossible; if not, raise `budget:`",
        ),
        Ending::Partial => (
            "splitting has too little grip on one of the routes to this event, so there is no interval, and the estimate may be too low".into(),
            "ask for each side of an `or` by itself, and leave out any that is impossible",
        ),
        Ending::Tangled(Tangle::Lasting) => (
            "this formula leaves a choice open all through a window, and splitting may starve one side, so there is no interval, and the estimate may be too low".into(),
            "that is an `or` under `G` or left of `U`, or a negated `U`; ask for each way by itself",
        ),
        Ending::Tangled(Tangle::TooMany(count)) => (
            format!("the {count} routes to this event are too many to follow one by one, so there is no interval, and the estimate may be too low"),
            "each takes 20000 of `budget:`, and the limit is 25",
        ),
        Ending::Flat => (
            "no run satisfied this formula, and splitting gets no grip on it: its margins do not tell which runs come nearer".into(),
            "compare a count that climbs toward the event, in place of one that only marks it",
        ),
    };
    Some(Diagnostic::warning(formula, message).hint(hint))
}

fn table(estimate: Estimate) -> Table {
    let [low, high] = estimate.interval;
    let mut table = Table::default();
    for (name, value) in [
        ("probability", estimate.probability),
        ("low", low),
        ("high", high),
    ] {
        // A fixed number of decimals would suit no more than one order of magnitude.
        let rounded = format!("{value:.3e}").parse().unwrap_or(value);
        table = table.with(name, Column::Numbers(vec![rounded]));
    }
    table
        .with("runs", Column::counts([estimate.runs as usize]))
        .with("events", Column::counts([estimate.events as usize]))
}
