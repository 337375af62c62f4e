//! The parameters that explain observed verdicts of several formulas.
//!
//! Runs at some points give a smoothed likelihood of the observations, and so a posterior. Only its
//! neighbourhood matters, so after the first third the points are drawn from the posterior so far,
//! flattened by a power below 1. They close in on the answer as the power grows.
//!
//! ```text
//! 60 points, and up to 420
//! round     0      1     2     3     4     5 ...
//! points    20     10    10    10    10    a sixth more, until the likelihood is settled
//! power     even   0.1   0.2   0.3   0.4   0.4
//! ```

use rayon::prelude::*;

use super::density::Draws;
use super::design::design;
use super::fit::{self, Start};
use super::fitted::MAX_POINTS;
use super::importance::Particles;
use super::likelihood::{FittedFactor, Likelihood};
use super::posterior::{Marginal, Posterior, Priors};
use super::prior::Prior;
use super::probit::Trials;
use super::process::FitError;
use super::ranges::Range;
use super::rows::{Row, Rows};
use super::sampling::{Sampler, Samples};
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Result;

pub struct Estimation<'a> {
    pub formulas: usize,
    pub observed: &'a Rows,
    /// One for each range. With none, all of the range is as likely, on its scale.
    pub priors: Vec<Option<Prior>>,
    pub points: usize,
    /// More points are added, up to this many, until the likelihood is settled.
    pub max_points: usize,
    /// At each point.
    pub runs: u64,
}

pub struct Estimated {
    /// One for each range.
    pub marginals: Vec<Marginal>,
    pub correlations: Vec<Vec<f64>>,
    /// Of the posterior, in the ranges as a plot shows them.
    pub draws: Draws,
    pub log_likelihood: f64,
    /// Whether the model, at the estimate, could have given the observations.
    pub fits: bool,
    /// The observed rows that no run gave.
    pub unseen: Vec<Row>,
    /// Whether the runs say enough of the likelihood for the intervals to be those of the data.
    pub is_settled: bool,
    pub runs: u64,
}

impl Estimation<'_> {
    pub const MAX_FORMULAS: usize = 12;

    /// Each factor keeps a square matrix, and together they stay within half a gigabyte.
    pub fn affordable_points(observed: &Rows, formulas: usize) -> usize {
        const MAX_CELLS: usize = 1 << 26;

        let factors = observed.factors(formulas).len().max(1);
        (MAX_CELLS / factors).isqrt().min(MAX_POINTS)
    }

    pub fn run(
        &self,
        context: &Context,
        ranges: &[Range],
        sampler: &mut Sampler<Rows>,
    ) -> Result<Estimated> {
        let priors = Priors {
            ranges,
            priors: &self.priors,
        };
        let mut samples = Samples::new(ranges, sampler);
        let likelihood = self.explore(context, priors, &mut samples)?;
        let posterior = Posterior::new(priors, &likelihood, 1024)?;

        // Where nothing fits, the optimistic places are only the least known, and never settle.
        let is_settled = is_settled(&likelihood, &posterior.particles)?
            && (!posterior.peak.fits || is_settled(&likelihood, &posterior.optimistic)?);
        let mut unseen: Vec<Row> = self.observed.distinct().collect();
        unseen.retain(|row| !samples.summaries.iter().any(|rows| rows.contains(*row)));

        let marginals = posterior.marginals(ranges);
        Ok(Estimated {
            marginals: marginals.parameters,
            correlations: marginals.correlations,
            draws: posterior.draws(ranges),
            log_likelihood: posterior.peak.log_likelihood,
            fits: posterior.peak.fits,
            unseen,
            is_settled,
            runs: samples.runs,
        })
    }

    /// Makes all of the runs, and gives the likelihood that is fitted to them.
    fn explore<'c>(
        &self,
        context: &'c Context,
        priors: Priors,
        samples: &mut Samples<Rows>,
    ) -> Result<Likelihood<'c>> {
        let min_round_size = (self.points / 6).max(1);
        let mut spent = self.points.saturating_sub(4 * min_round_size).max(2);
        samples.visit_each(design(priors.ranges.len(), spent), self.runs)?;
        let mut likelihood = self.fit(context, samples, &[])?;

        for round in 1.. {
            let left = self.points.max(self.max_points) - spent;
            // Each round refits every factor, so rounds grow with the points so far.
            let size = min_round_size.max(spent / 6).min(left);
            if size == 0 {
                break;
            }

            let posterior = Posterior::new(priors, &likelihood, 256)?;
            if spent >= self.points
                && is_settled(&likelihood, &posterior.particles)?
                && is_settled(&likelihood, &posterior.optimistic)?
            {
                break;
            }

            // Half of the points sharpen the answer, and half look for a better one.
            let power = (0.1 * f64::from(round)).min(0.4);
            let mut places = posterior.particles.resampled(power, size / 2);
            places.extend(posterior.optimistic.resampled(power, size - size / 2));
            samples.visit_each(places, self.runs)?;

            likelihood = self.fit(context, samples, &likelihood.factors)?;
            spent += size;
        }
        Ok(likelihood)
    }

    fn fit<'c>(
        &self,
        context: &'c Context,
        samples: &Samples<Rows>,
        earlier: &[FittedFactor],
    ) -> Result<Likelihood<'c>, FitError> {
        // The samples hold the sampler, which other threads may not see.
        let places = &samples.places;
        let summaries = &samples.summaries;

        let factors = self.observed.factors(self.formulas).into_par_iter();
        let fitted = factors.enumerate().map(|(index, factor)| {
            let trials: Vec<Trials> = summaries.iter().map(|rows| rows.trials(factor)).collect();
            let start = match earlier.get(index) {
                Some(earlier) => Start::Near(&earlier.process),
                None => Start::Scratch,
            };
            Ok(FittedFactor {
                observed: self.observed.trials(factor),
                process: fit::to_trials(context, places, &trials, start)?,
            })
        });

        Ok(Likelihood {
            context,
            factors: fitted.collect::<Result<_, FitError>>()?,
        })
    }
}

fn is_settled(likelihood: &Likelihood, particles: &Particles) -> Result<bool, Cancelled> {
    likelihood.is_settled(&particles.resampled(1.0, 64))
}
