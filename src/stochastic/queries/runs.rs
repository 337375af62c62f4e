//! What `probability` and the tests share: one formula, on more and more runs of one model.

use std::ops::{ControlFlow, Range};

use super::caller::{Argument, Caller};
use super::options::RunOptions;
use super::pending;
use crate::base::diagnostic::{Result, counted};
use crate::engine::job::Runner;
use crate::logic::{Formula, Template};
use crate::stochastic::model::Instance;
use crate::stochastic::outcome::Outcome;
use crate::stochastic::sampling::{Asked, Point, Sampler};
use crate::stochastic::simulation::{Commission, MAX_ORDERED, Order};
use crate::stochastic::statistics::Tally;

/// The runs whose outcomes are held at once.
pub const MAX_AT_ONCE: u64 = 1 << 16;

/// A sampler of a formula and, if its verdict can be pending, of the claims that tell where.
pub fn sampler<'a>(
    runner: Runner<'a>,
    caller: &dyn Caller,
    instance: &'a Instance,
    formula: &Formula,
    options: RunOptions,
    asked: Asked,
) -> Result<Sampler<'a>> {
    let template = Template::of_formula(formula);
    let claims = pending::claims(&template, options.duration);
    let templates: Vec<&Template> = [&template].into_iter().chain(&claims).collect();

    let limits = options.limits(caller.span());
    Sampler::new(runner, instance, &templates, limits, asked)
}

/// Offers the caller's crew, if it has one, the outcomes of a sampler's formulas.
pub fn commission<'a>(caller: &'a dyn Caller, sampler: &Sampler) -> Result<Option<Commission<'a>>> {
    Commission::offer(caller.crew(), &|order| {
        let point = Point::new(sampler, &order.values)?;
        let outcomes = point.outcomes(order.seed, order.runs.clone())?;
        Ok(Outcome::to_numbers(&outcomes))
    })
}

/// How many of some runs are made at once.
pub fn step(runs: u64, commission: Option<Commission>) -> u64 {
    match commission {
        Some(_) => MAX_ORDERED,
        // Some 50 steps show progress, and each is long enough to keep the threads busy.
        None => (runs / 50).clamp(256, MAX_AT_ONCE),
    }
}

/// The runs of one query so far.
pub struct Runs<'a> {
    point: Point<'a>,
    pub commission: Option<Commission<'a>>,
    seed: u64,
    pub tally: Tally,
    /// How many have a pending verdict.
    pending: usize,
}

impl<'a> Runs<'a> {
    pub fn new(sampler: &'a Sampler, seed: u64) -> Result<Self> {
        Ok(Self {
            point: Point::new(sampler, &[])?,
            commission: None,
            seed,
            tally: Tally::default(),
            pending: 0,
        })
    }

    /// Runs that the caller's crew makes, if it has one.
    pub fn shared(caller: &'a dyn Caller, sampler: &'a Sampler, seed: u64) -> Result<Self> {
        let runs = Self::new(sampler, seed)?;
        let commission = commission(caller, sampler)?;
        Ok(Self { commission, ..runs })
    }

    /// Makes the runs up to `end` together, and counts them one by one until `visit` breaks. So a
    /// result does not depend on how many were made at once.
    pub fn extend_to(
        &mut self,
        end: u64,
        mut visit: impl FnMut(Outcome, &Tally) -> ControlFlow<()>,
    ) -> Result<()> {
        let start = self.tally.runs();
        let outcomes = self.outcomes(start..end)?;
        let formulas = outcomes.len() / (end - start) as usize;

        for run in outcomes.chunks(formulas) {
            self.tally.add(run[0]);
            self.pending += usize::from(pending::is_verdict_pending(&run[1..]));
            if visit(run[0], &self.tally).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn outcomes(&self, runs: Range<u64>) -> Result<Vec<Outcome>> {
        let Some(commission) = self.commission else {
            return self.point.outcomes(self.seed, runs);
        };
        let numbers = commission.make(Order::new(&[], self.seed, runs))?;
        Ok(Outcome::of_numbers(&numbers).collect())
    }

    pub fn finish(self, caller: &dyn Caller) -> Tally {
        if self.pending > 0 {
            let span = caller.span_of(Argument::Formula);
            caller.warn(pending::warning(span, &counted(self.pending, "run")));
        }
        self.tally
    }
}
