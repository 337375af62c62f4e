//! The likelihood of observed verdicts, from a process for each of its factors.
//!
//! Averaging it over the processes' uncertainty widens an answer and draws runs to what is
//! unexplored. But the average leans on the far tail of a normal distribution, which is false where
//! all runs agree: there it puts any misfit at a few tens of nats. So the likelihood at the expected
//! probabilities picks the estimate, and that at the median ones bounds the average. The expected
//! ones would not do there: they too lean on that tail, and with few observations would leave some
//! of the posterior all over a plateau where no run ever gave them.
//!
//! ```text
//! observed 2 of 2, with the probit ~ N(0, 1)
//! expected   Φ(0)²     = 1/4
//! averaged   E[Φ(f)²]  = 1/3
//! ```

use rayon::prelude::*;

use super::normal::Normal;
use super::probit::Trials;
use super::process::Process;
use super::ranges::Place;
use crate::base::context::{Cancelled, Context};

/// In nats below the peak: 400 times less likely.
const UNLIKELY: f64 = 6.0;

/// The observations of one factor, and the process of its probit.
pub struct FittedFactor {
    pub observed: Trials,
    pub process: Process,
}

pub struct Likelihood<'a> {
    pub context: &'a Context,
    pub factors: Vec<FittedFactor>,
}

/// The likelihood at an estimate, which that of every other place is held against.
pub struct Peak {
    pub log_likelihood: f64,
    /// Whether chance and uncertainty can account for the gap between the model and the observations.
    pub fits: bool,
    averaged: f64,
    median: f64,
    /// How many times the uncertainty multiplies the posterior's variance.
    widening: f64,
}

/// One way to score a factor's observations, given the distribution of its probit.
type Score = fn(Trials, Normal) -> f64;

fn expected(observed: Trials, probit: Normal) -> f64 {
    observed.log_likelihood(probit.predictive_probit())
}

fn median(observed: Trials, probit: Normal) -> f64 {
    observed.log_likelihood(probit.mean)
}

/// 1 if some observed verdict is too rare here for the runs to have shown it, and otherwise 0.
fn unseen(observed: Trials, probit: Normal) -> f64 {
    // A chance of 1 in 1,000.
    const MAX_PROBIT: f64 = 3.1;

    let is_unseen = (observed.failed() > 0 && probit.mean > MAX_PROBIT)
        || (observed.satisfied > 0 && probit.mean < -MAX_PROBIT);
    f64::from(is_unseen)
}

fn averaged(observed: Trials, probit: Normal) -> f64 {
    observed.tilted(probit).log_mass
}

/// The process's variance, over that of the observations' noise.
fn variance_ratio(observed: Trials, probit: Normal) -> f64 {
    observed.runs as f64 * probit.information() * probit.variance
}

/// Twice what the observations' own shares would gain in log likelihood, less for uncertainty.
fn deviance(observed: Trials, probit: Normal) -> f64 {
    let [of_satisfied, of_failed] = [observed.satisfied, observed.failed()].map(|count| {
        // A count of 0 adds nothing, and must not add 0 times infinity.
        let count = count as f64;
        count * (count.max(1.0) / observed.runs as f64).ln()
    });
    let gain = of_satisfied + of_failed - expected(observed, probit);
    2.0 * gain / (1.0 + variance_ratio(observed, probit))
}

impl Likelihood<'_> {
    /// The log likelihoods at the expected probabilities.
    pub fn expected(&self, places: &[Place]) -> Result<Vec<f64>, Cancelled> {
        Ok(self.sums(places, [expected])?.into_flattened())
    }

    /// The logs of the likelihoods averaged over the processes' uncertainty.
    pub fn averaged(&self, places: &[Place]) -> Result<Vec<f64>, Cancelled> {
        Ok(self.sums(places, [averaged])?.into_flattened())
    }

    /// Whether, at some places, the processes' uncertainty is small beside the observations' noise.
    pub fn is_settled(&self, places: &[Place]) -> Result<bool, Cancelled> {
        let ratios = self.sums(places, [variance_ratio])?.into_flattened();
        let total: f64 = ratios.iter().sum();
        Ok(total < 0.25 * (self.factors.len() * places.len()) as f64)
    }

    pub fn peak(&self, place: Place) -> Result<Peak, Cancelled> {
        let factors = self.factors.len() as f64;
        let [log_likelihood, averaged, median, variance_ratio, deviance] = self.sums(
            &[place],
            [expected, averaged, median, variance_ratio, deviance],
        )?[0];

        // A factor's mean deviance is at most 2 ln 2. The limit is Laurent and Massart's on the
        // chi-squared distribution, which chance passes less than once in 1,000 times.
        let mean_deviance = 1.4 * factors;
        Ok(Peak {
            log_likelihood,
            fits: deviance < mean_deviance + 4.0 * mean_deviance.sqrt() + 8.0,
            averaged,
            median,
            widening: 1.0 + variance_ratio / factors,
        })
    }

    /// The log likelihoods that a posterior is made from, less that of the peak.
    pub fn bounded(&self, peak: &Peak, places: &[Place]) -> Result<Vec<f64>, Cancelled> {
        let mut bounded = Vec::with_capacity(places.len());
        let scores = [expected, averaged, median, unseen];
        for [expected, averaged, median, unseen] in self.sums(places, scores)? {
            let mut bound =
                (expected - peak.log_likelihood).min(median - peak.median) / peak.widening;

            // Runs cannot tell a tiny chance from none, and over a wide range it adds up.
            if unseen > 0.0 && bound < -UNLIKELY {
                bound -= 3.0 * UNLIKELY;
            }

            // With misfit, the average favours uncertainty itself. Otherwise it is left a nat of room.
            bounded.push(if peak.fits {
                (averaged - peak.averaged).min(bound + 1.0)
            } else {
                bound
            });
        }
        Ok(bounded)
    }

    /// At each place, the sum of each score over the factors.
    fn sums<const N: usize>(
        &self,
        places: &[Place],
        scores: [Score; N],
    ) -> Result<Vec<[f64; N]>, Cancelled> {
        const BLOCK: usize = 128;

        let mut all = vec![[0.0; N]; places.len()];
        let blocks = all.par_chunks_mut(BLOCK).zip(places.par_chunks(BLOCK));
        blocks.try_for_each(|(block, places)| {
            for factor in &self.factors {
                let probits = factor.process.predict(self.context, places)?;
                for (sums, probit) in block.iter_mut().zip(probits) {
                    for (sum, score) in sums.iter_mut().zip(scores) {
                        *sum += score(factor.observed, probit);
                    }
                }
            }
            Ok(())
        })?;
        Ok(all)
    }
}
