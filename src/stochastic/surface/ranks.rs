//! What the robustness of a full model's runs adds to their verdicts.
//!
//! A verdict says on which side of 0 a run fell. Its rank among the reduced model's runs at the same
//! point says how far, and says it even where every verdict is the same. Ranks are turned into normal
//! scores, so the scale and the shape of the robustness do not matter.
//!
//! ```text
//! reduced   holds in 84% of its runs, so its probit is 1
//! a run     is more robust than 7% of those, so its score is -1.5
//! latent    1 - 1.5 = -0.5, which is below 0: the run fails, but only just
//! ```
//!
//! If the latent values are normal, the full model's probit is their mean over their deviation. Ties
//! and extreme ranks give only an interval for a value, so the process of the mean is fitted by
//! Newton's method, in turn with the deviation.

use super::fit::{self, Start};
use super::kernel::{Family, Kernel};
use super::normal::{Normal, cdf, log_pdf, quantile};
use super::process::{FitError, Process, Site};
use super::ranges::Place;
use crate::base::context::Context;

/// The interval in which one run's normal score lies.
#[derive(Clone, Copy, Debug)]
pub struct Rank {
    low: f64,
    high: f64,
}

/// The latent values of a full model's runs.
pub struct Latent {
    /// Of their mean, at places that have the reduced model's probit as a last coordinate.
    pub process: Process,
    pub deviation: f64,
}

impl Rank {
    /// Of each of some values, among some others that are sorted.
    pub fn of_each(values: &[f64], others: &[f64]) -> Vec<Self> {
        let gaps = (others.len() + 1) as f64;
        let ranks = values.iter().map(|value| {
            let below = others.partition_point(|other| other < value);
            let not_above = others.partition_point(|other| other <= value);
            Self {
                low: quantile(below as f64 / gaps),
                high: quantile((not_above + 1) as f64 / gaps),
            }
        });
        ranks.collect()
    }

    /// The moments of a score, in deviations from its mean, given that it lies in this interval.
    fn truncated(self, mean: f64, deviation: f64) -> Normal {
        // Past this the arithmetic fails, and one wild run should not decide the fit anyway.
        const FAR: f64 = 6.0;

        let low = ((self.low - mean) / deviation).clamp(-2.0 * FAR, FAR);
        let high = ((self.high - mean) / deviation).clamp(-FAR, 2.0 * FAR);
        if high - low < 0.01 {
            return Normal {
                mean: low.midpoint(high),
                variance: 0.0,
            };
        }

        let mass = cdf(high) - cdf(low);
        let [at_low, at_high] = [low, high].map(|end| log_pdf(end).exp() / mass);
        let mean = at_low - at_high;
        Normal {
            mean,
            variance: (1.0 + low * at_low - high * at_high - mean * mean).clamp(0.0, 1.0),
        }
    }
}

impl Latent {
    /// There are some ranks at each place, and the reduced model's probit. `None` if they say little more than verdicts do, as with
    /// a `bool` signal, or with models so far apart that most ranks are extreme.
    pub fn fit(
        context: &Context,
        guided: &[Place],
        probits: &[Normal],
        ranks: &[Vec<Rank>],
    ) -> Result<Option<Self>, FitError> {
        const STEPS: usize = 8;
        // A verdict has at most 2/π of the information of the latent value itself.
        const MIN_INFORMATION: f64 = 0.7;

        let kernel = Kernel::of_family(Family::Correction, guided[0].len() - 1);
        let mut scores = vec![
            Normal {
                mean: 0.0,
                variance: 0.0
            };
            guided.len()
        ];
        let mut deviation = 1.0;
        let mut information = 0.0;
        let mut process: Option<Process> = None;
        for _ in 0..STEPS {
            let mut sites = Vec::with_capacity(guided.len());
            information = 0.0;
            for ((probit, ranks), score) in probits.iter().zip(ranks).zip(&scores) {
                let site = site(ranks, score.mean, deviation);
                information += site.precision * deviation * deviation;
                sites.push(Site {
                    mean: site.mean + probit.mean,
                    precision: (site.precision.recip() + probit.variance).recip(),
                });
            }

            let start = process.as_ref().map_or(Start::At(&kernel), Start::Near);
            let fitted = process.insert(fit::to_sites(context, guided, &sites, start)?);
            scores = fitted.predict(context, guided)?;
            for (score, probit) in scores.iter_mut().zip(probits) {
                score.mean -= probit.mean;
            }
            deviation = next_deviation(ranks, &scores, deviation);
        }

        let latent = process.map(|process| Self { process, deviation });
        let runs: usize = ranks.iter().map(Vec::len).sum();
        Ok(latent.filter(|_| information >= MIN_INFORMATION * runs as f64))
    }

    /// How many exact latent values the ranks are worth.
    fn information(&self) -> f64 {
        let precisions = self.process.sites.iter().map(|site| site.precision);
        precisions.sum::<f64>() * self.deviation.powi(2)
    }

    /// The full model's probit, given the distribution of the latent mean.
    pub fn probit(&self, mean: Normal) -> Normal {
        let probit = mean.mean / self.deviation;
        let by_deviation = probit * probit / (2.0 * self.information());
        Normal {
            mean: probit,
            variance: mean.variance / self.deviation.powi(2) + by_deviation,
        }
    }
}

/// The normal observation of the mean score that has the slope and the curvature of some ranks.
fn site(ranks: &[Rank], mean: f64, deviation: f64) -> Site {
    // Where the ranks say next to nothing, this keeps Newton's step short.
    let mut information = 0.01;
    let mut pull = 0.0;
    for rank in ranks {
        let truncated = rank.truncated(mean, deviation);
        pull += truncated.mean;
        information += 1.0 - truncated.variance;
    }
    Site {
        mean: mean + deviation * pull / information,
        precision: information / (deviation * deviation),
    }
}

/// A step of expectation maximisation, given the distribution of the mean score at each place.
fn next_deviation(ranks: &[Vec<Rank>], scores: &[Normal], deviation: f64) -> f64 {
    let mut squares = 0.0;
    let mut runs = 0.0;
    for (ranks, score) in ranks.iter().zip(scores) {
        for rank in ranks {
            let truncated = rank.truncated(score.mean, deviation);
            let square = truncated.mean.powi(2) + truncated.variance;
            squares += square * deviation * deviation + score.variance;
            runs += 1.0;
        }
    }
    (squares / runs).sqrt().clamp(0.1, 10.0)
}
