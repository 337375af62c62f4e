//! Correction maps: a full model's probability, as a reduced model's plus what a few runs say of the gap.
//!
//! The reduced model is cheap, so its probit g is known well. The full model's is taken to be
//! a + b g + d, where the remainder d is a small and slow Gaussian process. A few runs then have only
//! the gap to learn, and not the shape (Kennedy and O'Hagan, Predicting the Output from a Complex
//! Computer Code when Fast Approximations Are Available, 2000).
//!
//! ```text
//! reduced   0.17   0.54   0.85      g           -0.96    0.10    1.04
//! full      0.03   0.19   0.49      0.9 g - 1   -1.87   -0.91   -0.06      which leaves d below 0.04
//! ```
//!
//! The reduced model may be no help. So the same runs are also fitted without it, and the two fits
//! are averaged by how well each explains them.

use std::f64::consts::GOLDEN_RATIO;
use std::sync::Arc;

use super::band::Band;
use super::design::probes;
use super::fit::{self, Start};
use super::kernel::{Family, Kernel};
use super::normal::{Normal, Z95, cdf};
use super::probit::Trials;
use super::process::{FitError, Process};
use super::ranges::{Place, Range};
use super::ranks::{Latent, Rank};
use super::reduced::{Reduced, following, with_guides};
use super::sampling::{Allocation, portions};
use crate::base::context::{Cancelled, Context};

/// Ranks are of the same runs as the verdicts, so a fit to them starts with an advantage of about
/// so many nats.
const HANDICAP: f64 = 2.0;

pub struct Correction {
    pub reduced: Arc<Reduced>,
    /// With this, the guide is the probit that ranks give, and not the reduced model's own.
    pub latent: Option<Latent>,
    /// Of the full model's probit, at places that have a guide as a last coordinate.
    pub process: Process,
    /// The chance that this fit is the right one, and not that which ignores the reduced model.
    pub weight: f64,
}

/// The distribution of a probit at one place: a mixture of the two fits'.
#[derive(Clone, Copy)]
pub struct Belief {
    plain: Normal,
    corrected: Normal,
    weight: f64,
}

impl Correction {
    /// `plain` has been fitted to the same trials without the reduced model.
    pub fn fit(
        context: &Context,
        reduced: &Arc<Reduced>,
        places: &[Place],
        trials: &[Trials],
        plain: &Process,
        start: Start,
    ) -> Result<Self, FitError> {
        let guided = reduced.guided(context, places)?;
        let kernel = Kernel::of_family(Family::Correction, places[0].len());
        let start = match start {
            Start::Scratch => Start::At(&kernel),
            _ => start,
        };
        let process = fit::to_trials(context, &guided, trials, start)?;

        // Before the runs, the two fits are as likely.
        let with = fit::log_posterior(context, &process, &guided, trials)?;
        let without = fit::log_posterior(context, plain, places, trials)?;
        Ok(Self {
            reduced: reduced.clone(),
            latent: None,
            process,
            weight: (1.0 + (without - with).exp()).recip(),
        })
    }

    /// Spreads some runs where the probability is far from 0 and 1. The narrowest band would come
    /// from runs at a few places, but those would not show where the reduced model's shape is wrong.
    pub fn next_round(
        &self,
        context: &Context,
        ranges: &[Range],
        runs: u64,
    ) -> Result<Vec<Allocation>, Cancelled> {
        const MAX_PORTIONS: u64 = 32;

        let candidates = probes(ranges, &[]);
        let mut sums = Vec::with_capacity(candidates.len());
        let mut total = 0.0;
        for probit in self.predict(context, &candidates)? {
            let probability = probit.probability();
            total += probability * (1.0 - probability);
            sums.push(total);
        }

        // Multiples of the golden ratio fall evenly, and each round has its own.
        let first = self.process.sites.len() as u64 + runs;
        let allocations = (first..)
            .zip(portions(runs, MAX_PORTIONS))
            .map(|(index, runs)| {
                let share = (index as f64 * GOLDEN_RATIO).fract();
                let chosen = sums.partition_point(|sum| *sum < share * total);
                Allocation {
                    place: candidates[chosen].clone(),
                    runs,
                }
            });
        Ok(allocations.collect())
    }

    /// Takes the guide from the ranks of the runs at each place, unless their verdicts speak against it.
    pub fn sharpen(
        &mut self,
        context: &Context,
        places: &[Place],
        trials: &[Trials],
        ranks: &[Vec<Rank>],
    ) -> Result<(), Cancelled> {
        // The fit to the verdicts alone will do, if this one cannot be made.
        let sharpened = FitError::optional(self.sharpened(context, places, trials, ranks))?;
        if let Some(sharpened) = sharpened.flatten() {
            *self = sharpened;
        }
        Ok(())
    }

    fn sharpened(
        &self,
        context: &Context,
        places: &[Place],
        trials: &[Trials],
        ranks: &[Vec<Rank>],
    ) -> Result<Option<Self>, FitError> {
        let probits = self.reduced.probits(context, places)?;
        let guided = with_guides(places, &probits);
        let Some(latent) = Latent::fit(context, &guided, &probits, ranks)? else {
            return Ok(None);
        };

        let ranked = with_guides(
            places,
            &guides(context, &self.reduced, Some(&latent), places)?,
        );
        let kernel = Kernel::of_family(Family::Touch, places[0].len());
        let process = fit::to_trials(context, &ranked, trials, Start::At(&kernel))?;

        let with = fit::log_posterior(context, &process, &ranked, trials)?;
        let without = fit::log_posterior(context, &self.process, &guided, trials)?;
        Ok((with > without + HANDICAP).then(|| Self {
            reduced: self.reduced.clone(),
            latent: Some(latent),
            process,
            weight: self.weight,
        }))
    }

    fn predict(&self, context: &Context, places: &[Place]) -> Result<Vec<Normal>, Cancelled> {
        let guides = guides(context, &self.reduced, self.latent.as_ref(), places)?;
        following(context, &self.process, places, &guides)
    }
}

/// The distribution of a correction's guide at each of some places.
pub fn guides(
    context: &Context,
    reduced: &Reduced,
    latent: Option<&Latent>,
    places: &[Place],
) -> Result<Vec<Normal>, Cancelled> {
    let probits = reduced.probits(context, places)?;
    let Some(latent) = latent else {
        return Ok(probits);
    };
    let means = following(context, &latent.process, places, &probits)?;
    Ok(means.into_iter().map(|mean| latent.probit(mean)).collect())
}

/// At each of some places.
pub fn beliefs(
    context: &Context,
    plain: &Process,
    correction: Option<&Correction>,
    places: &[Place],
) -> Result<Vec<Belief>, Cancelled> {
    let plain = plain.predict(context, places)?;
    let corrected = match correction {
        Some(correction) => correction.predict(context, places)?,
        None => plain.clone(),
    };

    let weight = correction.map_or(0.0, |it| it.weight);
    let pairs = plain.into_iter().zip(corrected);
    Ok(pairs
        .map(|(plain, corrected)| Belief {
            plain,
            corrected,
            weight,
        })
        .collect())
}

impl Belief {
    pub fn probability(self) -> f64 {
        self.mean_of(Normal::probability)
    }

    pub fn band(self) -> Band {
        Band {
            low: cdf(self.quantile(-Z95)),
            high: cdf(self.quantile(Z95)),
        }
    }

    fn mean_of(self, value: impl Fn(Normal) -> f64) -> f64 {
        (1.0 - self.weight) * value(self.plain) + self.weight * value(self.corrected)
    }

    /// The probit that has as much below it as a normal has below some deviations.
    fn quantile(self, deviations: f64) -> f64 {
        // It lies between those of the two fits, and with no correction they are the same.
        let ends = [self.plain, self.corrected].map(|it| it.at(deviations));
        let mut low = ends[0].min(ends[1]);
        let mut high = ends[0].max(ends[1]);
        for _ in 0..24 {
            if low == high {
                break;
            }
            let middle = low.midpoint(high);
            let below = self.mean_of(|it| cdf((middle - it.mean) / it.variance.sqrt()));
            if below < cdf(deviations) {
                low = middle;
            } else {
                high = middle;
            }
        }
        low
    }
}
