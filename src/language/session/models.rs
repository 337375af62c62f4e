//! Built-ins that run stochastic models.

use std::sync::Arc;

use super::builtins::returns::{TABLE, TRACES};
use super::builtins::{Builtin, Runtime, builtins};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted};
use crate::base::table::{Column, Table};
use crate::language::check::Type::{Chance, Count, Formula, Index, Model, Positive, Terms};
use crate::language::check::{Call, Given, Value};
use crate::logic::{Core, Template, one_line};
use crate::mining::study;
use crate::stochastic::{self, Bin, Histogram, Limits, Outcome, Point, Sampler, Tally, Test};

builtins! {
    /// Runs of a model as traces, with a sample at each event or else one `every` so long.
    "simulate"(model: Model, duration: Positive; runs: Count => 100, every: Positive, max_events: Count => 2e7, seed: Index => 0) -> TRACES = simulate;
    /// The mean and standard deviation of some signals across any traces, at times `every` apart.
    "moments"(traces: TRACES, signals: Terms; every: Positive) -> TABLE = moments;
    /// The share of a model's runs that satisfy a formula, with an interval and their mean robustness.
    /// It takes some `runs`, or as many as bring both ends of the interval within `tolerance` of the
    /// share. A run lasts as long as the formula looks ahead, or for `duration`.
    "probability"(model: Model, formula: Formula;
        runs: Count => 1000, tolerance: Chance, confidence: Chance => 0.95, duration: Positive, max_events: Count => 2e7, seed: Index => 0) -> TABLE = probability;
    /// The runs of a result of `probability` by their robustness, in at most some `bins` of a round width.
    "histogram"(result: TABLE; bins: Count => 30) -> TABLE = histogram;
    /// Wald's sequential test of whether a formula's probability exceeds `threshold`. Where they are at
    /// least `margin` apart, it wrongly says true with a chance of at most `alpha`, and false of at
    /// most `beta`. It gives up after `max_runs`.
    "wald_test"(model: Model, formula: Formula, threshold: Chance;
        margin: Chance => 0.01, alpha: Chance => 0.01, beta: Chance => 0.01, max_runs: Count => 1e6, duration: Positive, max_events: Count => 2e7, seed: Index => 0) -> TABLE = wald_test;
    /// Takes runs until the Bayes factor for or against "the probability exceeds `threshold`" reaches
    /// `factor`. The prior is Beta(`prior_true`, `prior_false`). It gives up after `max_runs`.
    "bayes_test"(model: Model, formula: Formula, threshold: Chance;
        factor: Positive => 100, prior_true: Positive => 1, prior_false: Positive => 1, max_runs: Count => 1e6, duration: Positive, max_events: Count => 2e7, seed: Index => 0) -> TABLE = bayes_test;
}

const MOST_RUNS: u64 = 1_000_000_000;
/// The runs whose outcomes are held at once.
const MOST_AT_ONCE: u64 = 1 << 16;

/// What a call's `duration` and `max_events` say.
pub fn limits(call: &Call) -> Limits {
    let events = call.count("max_events");
    Limits {
        duration: call.number("duration"),
        events,
        span: call.span,
    }
}

fn runs(call: &Call, name: &str) -> Result<u64> {
    match call.settled(name) as u64 {
        runs @ ..=MOST_RUNS => Ok(runs),
        _ => Err(Diagnostic::error(
            call.place(name),
            format!("this is past the limit of {MOST_RUNS} runs"),
        )),
    }
}

fn simulate(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (runs, every) = ((call.seed(), runs(call, "runs")?), call.number("every"));
    Ok(stochastic::simulate(
        runtime.engine,
        &call.object("model"),
        limits(call),
        runs,
        every,
    )?
    .into())
}

fn moments(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let signals = call.all("signals").filter_map(|(given, span)| match given {
        Given::Expr(term) => Some((
            one_line(runtime.sources.text(span))
                .trim_matches('`')
                .into(),
            term.at(span),
        )),
        _ => None,
    });
    let (traces, every) = (call.object("traces"), call.number("every"));
    Ok(study::moments(
        runtime.context(),
        &traces,
        signals.unzip(),
        every,
        call.place("every"),
    )?
    .into())
}

/// `whole(p)` and `whole(not p)`, if a call's runs are shorter than p's bounded windows reach. Its
/// verdict is pending on a run where neither holds. Otherwise there are none.
pub fn claims_if_short(formula: &Template, call: &Call) -> Vec<Template> {
    let Some(duration) = call.number("duration") else {
        return Vec::new();
    };
    let core = Core::new(&formula.body, formula.extents());
    let is_short = duration < formula.body.bounded_reach(&|bound| core.greatest(bound));
    if !is_short || !(core.may_be_pending(true) || core.may_be_pending(false)) {
        return Vec::new();
    }

    let claims = [true, false].map(|verdict| core.showing(verdict).source);
    claims
        .map(|body| Template {
            body,
            ..formula.clone()
        })
        .into()
}

pub fn cut_short(formula: Span, runs: &str) -> Diagnostic {
    let message = format!(
        "the answer is pending for {runs}: a run is shorter than the formula's windows reach"
    );
    Diagnostic::warning(formula, message).hint("raise `duration:`")
}

/// A call's formula and, if its verdict can be pending, the two that tell where.
fn sampler<'a>(runtime: &'a Runtime, call: &Call, with_robustness: bool) -> Result<Sampler<'a>> {
    let formula = Template::of_formula(call.expr("formula"));
    let claims = claims_if_short(&formula, call);
    let formulas = Vec::from_iter([&formula].into_iter().chain(&claims));
    Sampler::new(
        runtime.context(),
        &call.object("model"),
        &formulas,
        limits(call),
        with_robustness,
    )
}

/// The runs of one query so far.
struct Runs<'a> {
    point: Point<'a>,
    seed: u64,
    tally: Tally,
    /// Those whose verdict is pending.
    cut_short: usize,
}

impl<'a> Runs<'a> {
    fn new(sampler: &'a Sampler, call: &Call) -> Result<Self> {
        Ok(Self {
            point: sampler.at(&[])?,
            seed: call.seed(),
            tally: Tally::default(),
            cut_short: 0,
        })
    }

    /// Makes the runs up to `end` together, and counts them one by one until `visit` gives something.
    fn until<T>(
        &mut self,
        end: u64,
        mut visit: impl FnMut(Outcome, &Tally) -> Option<T>,
    ) -> Result<Option<T>> {
        let start = self.tally.runs();
        let outcomes = self.point.outcomes(self.seed, start..end)?;
        Ok(outcomes
            .chunks(outcomes.len() / (end - start) as usize)
            .find_map(|run| {
                self.tally.add(run[0]);
                self.cut_short += usize::from(run.len() > 1 && !run[1].holds && !run[2].holds);
                visit(run[0], &self.tally)
            }))
    }

    fn finish(self, runtime: &Runtime, call: &Call) -> Tally {
        if self.cut_short > 0 {
            runtime.warn(&cut_short(
                call.place("formula"),
                &counted(self.cut_short, "run"),
            ));
        }
        self.tally
    }
}

/// The decimals that show some `digits` of a number.
fn decimals(number: f64, digits: i32) -> usize {
    if number.is_normal() {
        (digits - 1 - number.abs().log10().floor() as i32).max(0) as usize
    } else {
        0
    }
}

/// Three decimals, or more to show two digits of each of some `gaps`.
fn share_decimals(gaps: &[f64]) -> usize {
    gaps.iter().map(|gap| decimals(*gap, 2)).fold(3, usize::max)
}

fn estimate(number: f64) -> Column {
    Column::Rounded(vec![number], decimals(number, 5))
}

fn probability(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (tolerance, confidence) = (call.number("tolerance"), call.settled("confidence"));
    if tolerance.is_some() && call.number("runs").is_some() {
        let error = Diagnostic::error(
            call.place("tolerance"),
            "`tolerance` decides the number of runs",
        );
        return Err(error.hint("give `runs:` or `tolerance:`, not both"));
    }
    let mut wanted = if tolerance.is_some() {
        100
    } else {
        runs(call, "runs")?
    };
    let sampler = sampler(runtime, call, true)?;
    let (mut runs, mut histogram) = (Runs::new(&sampler, call)?, Histogram::default());
    while runs.tally.runs() < wanted {
        let end = wanted.min(runs.tally.runs() + (wanted / 50).clamp(256, MOST_AT_ONCE));
        runs.until::<()>(end, |outcome, _| {
            histogram.add(outcome);
            None
        })?;
        match tolerance
            .filter(|_| end == wanted)
            .and_then(|it| runs.tally.runs_needed(it, confidence))
        {
            Some([least, _]) if least > MOST_RUNS as f64 || wanted == MOST_RUNS => {
                let message =
                    format!("this tolerance needs more than the limit of {MOST_RUNS} runs");
                return Err(Diagnostic::error(call.place("tolerance"), message));
            }
            Some([_, likely]) => {
                wanted = (likely as u64)
                    .clamp(end + end / 32, 4 * end)
                    .min(MOST_RUNS)
            }
            None if tolerance.is_none() => runtime.progress(end as usize, wanted as usize),
            None => {}
        }
    }
    let tally = runs.finish(runtime, call);
    let [low, high] = tally.interval(confidence);
    let share = tally.probability();
    let shown = share_decimals(&[low, share, high - low, 1.0 - share, 1.0 - high]);
    let table = Table {
        origin: Some(Arc::new(histogram)),
        ..Table::default()
    }
    .with("probability", Column::Rounded(vec![share], shown))
    .with("low", Column::Rounded(vec![low], shown))
    .with("high", Column::Rounded(vec![high], shown))
    .with("runs", Column::counts([tally.runs() as usize]))
    .with("mean_robustness", estimate(tally.mean_robustness()))
    .with("mean_if_true", estimate(tally.mean_robustness_given(true)))
    .with(
        "mean_if_false",
        estimate(tally.mean_robustness_given(false)),
    );
    Ok(table.into())
}

fn histogram(_: &mut Runtime, call: &Call) -> Result<Value> {
    let table = call.maybe::<Table>("result");
    let Some(runs) = table
        .as_ref()
        .and_then(|table| table.origin.as_ref()?.downcast_ref::<Histogram>())
    else {
        return Err(Diagnostic::error(
            call.place("result"),
            "`histogram` needs a result of `probability`",
        ));
    };
    let most = call.count("bins");
    if !(2..=Histogram::MOST_BINS).contains(&most) {
        let message = format!("`bins` must be from 2 to {}", Histogram::MOST_BINS);
        return Err(Diagnostic::error(call.place("bins"), message));
    }
    let bins = runs.bins(most);
    let column = |cell: fn(&Bin) -> f64| Column::Numbers(bins.iter().map(cell).collect());
    let count = |cell: fn(&Bin) -> u64| Column::counts(bins.iter().map(|bin| cell(bin) as usize));
    let table = Table::default()
        .with("low", column(|bin| bin.low))
        .with("high", column(|bin| bin.high))
        .with("runs", count(|bin| bin.runs[0] + bin.runs[1]))
        .with("satisfied", count(|bin| bin.runs[1]));
    Ok(Table {
        origin: Some(Arc::new(bins)),
        ..table
    }
    .into())
}

fn wald_test(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let threshold = call.settled("threshold");
    let [margin, alpha, beta] = ["margin", "alpha", "beta"].map(|name| call.settled(name));
    if threshold - margin <= 0.0 || threshold + margin >= 1.0 {
        let [threshold, margin] = [threshold, margin].map(shortest);
        let message =
            format!("a margin of {margin} around {threshold} does not lie between 0 and 1");
        return Err(
            Diagnostic::error(call.place("margin"), message).hint("give a smaller `margin:`")
        );
    }
    test(
        runtime,
        call,
        Test::Wald {
            threshold,
            margin,
            alpha,
            beta,
        },
        "likelihood_ratio",
    )
}

fn bayes_test(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (threshold, factor) = (call.settled("threshold"), call.settled("factor"));
    let prior = ["prior_false", "prior_true"].map(|name| call.settled(name));
    let bayes = Test::Bayes {
        threshold,
        prior,
        factor,
    };
    if factor <= 1.0 {
        return Err(Diagnostic::error(
            call.place("factor"),
            "`factor` must be above 1",
        ));
    } else if prior
        .iter()
        .any(|runs| !(1e-6..=MOST_RUNS as f64).contains(runs))
    {
        let message = format!("`prior_true` and `prior_false` must be from 1e-6 to {MOST_RUNS}");
        return Err(Diagnostic::error(call.span, message));
    } else if bayes.ratio(&Tally::default()).is_nan() {
        return Err(Diagnostic::error(
            call.span,
            "this prior gives one side of the threshold no chance",
        )
        .hint("make `prior_true` and `prior_false` smaller"));
    }
    test(runtime, call, bayes, "bayes_factor")
}

fn test(runtime: &Runtime, call: &Call, test: Test, ratio: &str) -> Result<Value> {
    let (most, sampler) = (runs(call, "max_runs")?, sampler(runtime, call, false)?);
    let (mut runs, mut verdict) = (Runs::new(&sampler, call)?, None);
    while verdict.is_none() && runs.tally.runs() < most {
        let done = runs.tally.runs();
        let end = most.min(done + (done / 4).clamp(16, MOST_AT_ONCE));
        verdict = runs.until(end, |_, tally| test.verdict(tally))?;
    }
    let tally = runs.finish(runtime, call);
    if verdict.is_none() {
        let warning =
            Diagnostic::warning(call.span, format!("{most} runs did not decide this test"));
        runtime.warn(&warning.hint("the probability may be near the threshold; raise `max_runs:`"));
    }
    let exceeds = verdict.map_or(Column::Numbers(vec![f64::NAN]), |it| {
        Column::Truths(vec![it])
    });
    let share = tally.probability();
    let table = Table::default()
        .with("exceeds", exceeds)
        .with(
            "probability",
            Column::Rounded(vec![share], share_decimals(&[share, 1.0 - share])),
        )
        .with("runs", Column::counts([tally.runs() as usize]))
        .with(ratio, estimate(test.ratio(&tally)));
    Ok(table.into())
}
