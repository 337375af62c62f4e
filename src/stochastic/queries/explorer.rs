//! What `smooth`, `correct`, `optimize` and `infer` share: some ranges, and runs at any point of them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::caller::{Argument, Caller};
use super::options::{Property, RunOptions, Scales};
use super::pending;
use super::ranges::{Measure, ranges};
use super::runs::{MAX_AT_ONCE, commission};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::job::Runner;
use crate::logic::{Template, one_line};
use crate::stochastic::model::Instance;
use crate::stochastic::outcome::Outcome;
use crate::stochastic::sampling::{Asked, Point, Sampler};
use crate::stochastic::simulation::{Commission, Order, in_blocks};
use crate::stochastic::surface::{Range, Summary, Visit};

pub const MAX_RUNS_AT_A_POINT: usize = 100_000;

/// What is to be explored.
#[derive(Clone, Copy)]
pub struct Exploration<'a> {
    pub instance: &'a Instance,
    pub properties: &'a [Property<'a>],
    /// The argument that holds the properties.
    pub argument: Argument,
    pub measure: Measure,
    pub scales: &'a Scales,
    pub run: RunOptions,
}

pub struct Explorer<'a> {
    context: &'a Context,
    caller: &'a dyn Caller,
    exploration: Exploration<'a>,
    /// It has the properties, and then the claims that tell where an answer is pending.
    pub sampler: Sampler<'a>,
    claims: usize,
    pub ranges: Vec<Range>,
}

/// The part of an explorer that threads share.
struct Visitor<'a, T> {
    sampler: &'a Sampler<'a>,
    properties: usize,
    claims: usize,
    measure: Measure,
    seed: u64,
    summarize: fn(&[Outcome]) -> T,
    has_pending: AtomicBool,
}

impl<'a> Explorer<'a> {
    pub fn new(
        runner: Runner<'a>,
        caller: &'a dyn Caller,
        exploration: Exploration<'a>,
    ) -> Result<Self> {
        let mut explorer = Self::without_ranges(runner, caller, exploration)?;

        // The claims only repeat the formulas' comparisons, so they are left out here.
        let Exploration {
            properties,
            measure,
            scales,
            ..
        } = exploration;
        let formulas: Vec<&Template> = properties.iter().map(|it| it.template).collect();
        explorer.ranges = ranges(caller, &explorer.sampler, &formulas, scales, measure)?;
        Ok(explorer)
    }

    /// For a model that is run at the points of another's ranges.
    pub fn without_ranges(
        runner: Runner<'a>,
        caller: &'a dyn Caller,
        exploration: Exploration<'a>,
    ) -> Result<Self> {
        let Exploration {
            instance,
            properties,
            measure,
            run,
            ..
        } = exploration;
        let formulas: Vec<&Template> = properties.iter().map(|it| it.template).collect();
        let claims: Vec<Template> = formulas
            .iter()
            .flat_map(|formula| pending::claims(formula, run.duration))
            .collect();

        // All are checked on the same runs, so a claim costs no further simulation.
        let monitored: Vec<&Template> = formulas.iter().copied().chain(&claims).collect();
        let asked = match measure {
            Measure::Verdicts => Asked::Verdict,
            Measure::GuidedVerdicts | Measure::Robustness => Asked::VerdictAndRobustness,
        };
        let limits = run.limits(caller.span());
        let sampler = Sampler::new(runner, instance, &monitored, limits, asked)?;

        Ok(Self {
            context: runner.context,
            caller,
            exploration,
            ranges: Vec::new(),
            sampler,
            claims: claims.len(),
        })
    }

    /// Of the runs at each point.
    pub fn check_runs(&self, runs: impl Into<Option<usize>>) -> Result<()> {
        self.caller
            .check_count(Argument::Runs, runs, 1..=MAX_RUNS_AT_A_POINT)
    }

    /// `dies_out in sir`
    pub fn title(&self) -> String {
        let formula = one_line(self.exploration.properties[0].text);
        format!("{formula} in {}", self.exploration.instance.model.name)
    }

    /// The numerics know no spans, so their errors stand at the call.
    pub fn at_call(&self, error: Diagnostic) -> Diagnostic {
        // A cancellation is no fault of the call.
        if error.labels.is_empty() && !self.context.is_cancelled() {
            error.label(self.caller.span(), "")
        } else {
            error
        }
    }

    /// Makes the runs of some visits, of `total` in all. `summarize` gives what is kept of one run.
    pub fn visits<T: Summary + Send>(
        &self,
        total: u64,
        summarize: fn(&[Outcome]) -> T,
    ) -> Result<impl FnMut(&[Visit]) -> Result<Vec<T>>> {
        let commission = commission(self.caller, &self.sampler)?;

        let visitor = Visitor {
            sampler: &self.sampler,
            properties: self.exploration.properties.len(),
            claims: self.claims,
            measure: self.exploration.measure,
            seed: self.exploration.run.seed,
            summarize,
            has_pending: AtomicBool::new(false),
        };
        Ok(move |visits: &[Visit]| {
            let has_warned = visitor.has_pending.load(Relaxed);
            let summaries = match commission {
                Some(commission) => visitor.order_all(commission, visits)?,
                None => visitor.visit_in_groups(self.caller, visits, total)?,
            };

            // One warning serves the whole query, however many rounds it has.
            if visitor.has_pending.load(Relaxed) && !has_warned {
                let span = self.caller.span_of(self.exploration.argument);
                self.caller.warn(pending::warning(span, "some runs"));
            }
            Ok(summaries)
        })
    }
}

pub fn orders(visits: &[Visit], seed: u64) -> impl Iterator<Item = Order> {
    let visits = visits.iter();
    visits.map(move |visit| Order::new(&visit.values, seed, visit.runs.clone()))
}

impl<T: Summary + Send> Visitor<'_, T> {
    fn order_all(&self, commission: Commission, visits: &[Visit]) -> Result<Vec<T>> {
        let mut summaries: Vec<T> = visits.iter().map(|_| T::default()).collect();
        let mut run = Vec::new();
        commission.for_each_run(orders(visits, self.seed), |visit, numbers| {
            run.clear();
            run.extend(Outcome::of_numbers(numbers));
            self.count(&run, &mut summaries[visit]);
        })?;
        Ok(summaries)
    }

    fn visit_in_groups(&self, caller: &dyn Caller, visits: &[Visit], total: u64) -> Result<Vec<T>> {
        const VISITS_BETWEEN_REPORTS: usize = 64;

        let mut summaries = Vec::new();
        for group in visits.chunks(VISITS_BETWEEN_REPORTS) {
            caller.progress(group[0].runs.start as usize, total as usize);
            summaries.extend(self.visit_all(group)?);
        }
        Ok(summaries)
    }

    fn visit_all(&self, visits: &[Visit]) -> Result<Vec<T>> {
        // A visit may have few runs, so the threads share the visits as well as each one's runs.
        let blocks: Vec<Vec<T>> = in_blocks(
            0..visits.len() as u64,
            || (),
            |(), indices| indices.map(|it| self.visit(&visits[it as usize])).collect(),
        )?;
        Ok(blocks.into_iter().flatten().collect())
    }

    fn visit(&self, Visit { values, runs }: &Visit) -> Result<T> {
        let point = Point::new(self.sampler, values)?;
        let mut summary = T::default();
        // Adaptive rounds can give one point more runs than their outcomes should be held for.
        for start in runs.clone().step_by(MAX_AT_ONCE as usize) {
            let outcomes = point.outcomes(self.seed, start..runs.end.min(start + MAX_AT_ONCE))?;
            for run in outcomes.chunks(self.properties + self.claims) {
                self.count(run, &mut summary);
            }
        }
        Ok(summary)
    }

    fn count(&self, run: &[Outcome], summary: &mut T) {
        let (properties, claims) = run.split_at(self.properties);
        summary.merge((self.summarize)(properties));
        if self.is_pending(claims) {
            self.has_pending.store(true, Relaxed);
        }
    }

    fn is_pending(&self, claims: &[Outcome]) -> bool {
        pending::is_verdict_pending(claims)
            || (self.measure == Measure::Robustness && pending::is_robustness_pending(claims))
    }
}
