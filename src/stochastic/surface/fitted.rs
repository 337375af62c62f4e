//! A fitted surface, and the estimates that it gives.

use serde::{Deserialize, Serialize};

use super::band::{self, Band, Basis};
use super::correction::{Belief, Correction, beliefs};
use super::design::probes;
use super::normal::Z95;
use super::probit::Trials;
use super::process::Process;
use super::ranges::{self, Place, Range};
use super::regression::Regression;
use super::sampling::Moments;
use crate::base::context::{Cancelled, Context};

/// A fit takes time as the cube of this.
pub const MAX_POINTS: usize = 2048;
/// In one analysis.
pub const MAX_RUNS: u64 = 1_000_000_000;

pub struct Surface {
    /// What was measured, in the user's words.
    pub title: String,
    pub ranges: Vec<Range>,
    /// Where runs were made: a value for each range.
    pub points: Vec<Vec<f64>>,
    pub(super) measured: Measured,
    pub(super) process: Process,
    /// A second fit to a probability, which leans on a reduced model.
    pub(super) correction: Option<Correction>,
}

/// What a surface that is not of a probability is the mean of. A saved surface holds this.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Averaged {
    Robustness,
    Term,
}

/// What the reduced model gave to a corrected surface.
#[derive(Clone, Copy, Debug)]
pub struct Guidance {
    /// Of the fit that leans on it, from 0 to 1.
    pub weight: f64,
    /// Whether that fit uses the ranks of the runs' robustness.
    pub has_ranks: bool,
}

/// What the runs at each point gave.
pub enum Measured {
    /// The process is of its probit.
    Probability { trials: Vec<Trials>, basis: Basis },
    /// The process is of its mean less `offset`, over `scale`.
    Mean {
        of: Averaged,
        moments: Vec<Moments>,
        offset: f64,
        scale: f64,
    },
}

/// The runs at one point.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub runs: u64,
    /// Their share of successes, or their mean.
    pub mean: f64,
}

/// An expected value, and its 95% band.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Surface {
    pub(super) fn of_trials(
        ranges: &[Range],
        points: Vec<Vec<f64>>,
        trials: Vec<Trials>,
        process: Process,
    ) -> Self {
        Self {
            title: String::new(),
            ranges: ranges.to_vec(),
            points,
            measured: Measured::Probability {
                trials,
                basis: Basis::Runs,
            },
            process,
            correction: None,
        }
    }

    pub(super) fn of_means(
        ranges: &[Range],
        points: Vec<Vec<f64>>,
        of: Averaged,
        moments: Vec<Moments>,
        regression: Regression,
    ) -> Self {
        Self {
            title: String::new(),
            ranges: ranges.to_vec(),
            points,
            measured: Measured::Mean {
                of,
                moments,
                offset: regression.offset,
                scale: regression.scale,
            },
            process: regression.process,
            correction: None,
        }
    }

    /// `probability`, `mean_robustness` or `mean`
    pub fn quantity(&self) -> &'static str {
        match self.measured {
            Measured::Probability { .. } => "probability",
            Measured::Mean {
                of: Averaged::Robustness,
                ..
            } => "mean_robustness",
            Measured::Mean {
                of: Averaged::Term, ..
            } => "mean",
        }
    }

    /// `None` unless it is a corrected surface.
    pub fn guidance(&self) -> Option<Guidance> {
        self.correction.as_ref().map(|correction| Guidance {
            weight: correction.weight,
            has_ranks: correction.latent.is_some(),
        })
    }

    pub fn is_probability(&self) -> bool {
        matches!(self.measured, Measured::Probability { .. })
    }

    /// One for each point.
    pub fn observations(&self) -> Vec<Observation> {
        match &self.measured {
            Measured::Probability { trials, .. } => trials
                .iter()
                .map(|it| Observation {
                    runs: it.runs,
                    mean: it.share(),
                })
                .collect(),
            Measured::Mean { moments, .. } => moments
                .iter()
                .map(|it| Observation {
                    runs: it.runs,
                    mean: it.mean,
                })
                .collect(),
        }
    }

    pub fn runs(&self) -> u64 {
        self.observations().iter().map(|it| it.runs).sum()
    }

    /// Half of the width of the band, where it is widest.
    pub fn max_half_width(&self, context: &Context) -> Result<f64, Cancelled> {
        // The widest place is often between the points, so those alone would not do.
        let visited = ranges::places(&self.ranges, &self.points);
        let probes = probes(&self.ranges, &visited);
        if let Measured::Mean { scale, .. } = self.measured {
            return Regression::max_half_width(context, &self.process, scale, &probes);
        }

        let beliefs = beliefs(context, &self.process, self.correction.as_ref(), &probes)?;
        let bands = self.bands(context, &probes, &beliefs)?;
        Ok(band::max_half_width(&bands))
    }

    /// The estimate at each of some points, which have a value for each range.
    pub fn predict(
        &self,
        context: &Context,
        points: &[Vec<f64>],
    ) -> Result<Vec<Estimate>, Cancelled> {
        let places = ranges::places(&self.ranges, points);
        if let Measured::Mean { offset, scale, .. } = self.measured {
            // The scale of a mean that was to be least is below 0.
            let deviations = Z95.copysign(scale);
            let marginals = self.process.predict(context, &places)?;
            let estimates = marginals.iter().map(|marginal| Estimate {
                value: offset + scale * marginal.mean,
                low: offset + scale * marginal.at(-deviations),
                high: offset + scale * marginal.at(deviations),
            });
            return Ok(estimates.collect());
        }

        // A probit never reaches 0 or 1, but a probability may, and the runs cannot tell it from this.
        let resolution = 0.5 / self.runs() as f64;
        let beliefs = beliefs(context, &self.process, self.correction.as_ref(), &places)?;
        let bands = self.bands(context, &places, &beliefs)?;
        let pairs = beliefs.iter().zip(bands);
        Ok(pairs
            .map(|(belief, band)| Estimate::of_probability(belief.probability(), band, resolution))
            .collect())
    }

    /// The reduced model's probability at each of some points. `None` unless it is a corrected surface.
    pub fn predict_reduced(
        &self,
        context: &Context,
        points: &[Vec<f64>],
    ) -> Result<Option<Vec<f64>>, Cancelled> {
        let Some(correction) = &self.correction else {
            return Ok(None);
        };
        let places = ranges::places(&self.ranges, points);
        let probits = correction.reduced.probits(context, &places)?;
        Ok(Some(probits.iter().map(|it| it.probability()).collect()))
    }

    /// A probability's band at some places, given the distribution of its probit at each.
    fn bands(
        &self,
        context: &Context,
        places: &[Place],
        beliefs: &[Belief],
    ) -> Result<Vec<Band>, Cancelled> {
        let bands = beliefs.iter().map(|belief| belief.band());
        match &self.measured {
            Measured::Probability {
                trials,
                basis: Basis::Runs,
            } => band::of_runs(context, &self.process, trials, places, bands),
            _ => Ok(bands.collect()),
        }
    }
}

impl Estimate {
    /// An end of the band that is within `resolution` of 0 or 1 is moved there.
    fn of_probability(value: f64, band: Band, resolution: f64) -> Self {
        // The mean of a skewed distribution can lie outside its central 95%.
        let low = if band.low < resolution {
            0.0
        } else {
            band.low.min(value)
        };
        let high = if band.high > 1.0 - resolution {
            1.0
        } else {
            band.high.max(value)
        };
        Self { value, low, high }
    }
}
