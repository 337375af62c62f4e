//! The parameters that explain observed verdicts of several formulas.
//!
//! The chance of a row of verdicts is a product: that of the first, that of the second given the
//! first, and so on. Each factor is smoothed like any probability, so the formulas may depend on each
//! other, and a row that no run at some point gave still has a likelihood there.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::fit::{self, Start};
use super::importance::{Cloud, moments};
use super::likelihood::{self, Fitted, Peak};
use super::probit::Tally;
use super::ranges::{self, Place, Range, Scale};
use super::sampling::{Sampler, Samples, Seen, unfitted};
use crate::base::diagnostic::Result;

/// How often each row of verdicts came up. Bit i is the verdict of formula i.
#[derive(Clone, Debug, Default)]
pub struct Rows(pub BTreeMap<u32, u64>);

impl Rows {
    /// One row.
    pub fn of(verdicts: impl DoubleEndedIterator<Item = bool>) -> Self {
        Self(
            [(
                verdicts
                    .rev()
                    .fold(0, |row, holds| row << 1 | u32::from(holds)),
                1,
            )]
            .into(),
        )
    }
}

impl Seen for Rows {
    fn add(&mut self, more: Self) {
        more.0
            .into_iter()
            .for_each(|(row, count)| *self.0.entry(row).or_default() += count);
    }
}

/// One formula, given the verdicts of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Factor {
    formula: usize,
    given: u32,
}

impl Factor {
    fn of(row: u32, formula: usize) -> Self {
        Self {
            formula,
            given: row & ((1 << formula) - 1),
        }
    }

    fn tally(self, rows: &Rows) -> Tally {
        let mut tally = Tally::default();
        for (row, runs) in rows
            .0
            .iter()
            .filter(|(row, _)| Self::of(**row, self.formula) == self)
        {
            tally.add(Tally {
                runs: *runs,
                satisfied: runs * u64::from(row >> self.formula & 1),
            });
        }
        tally
    }
}

/// What is believed of a parameter beforehand, by its mean and its deviation.
#[derive(Clone, Copy, Debug)]
pub enum Prior {
    Normal(f64, f64),
    LogNormal(f64, f64),
    Gamma(f64, f64),
}

impl Prior {
    /// But for a constant.
    pub fn log_density(self, value: f64) -> f64 {
        let log = value.ln();
        match self {
            Self::Normal(mean, deviation) => -((value - mean) / deviation).powi(2) / 2.0,
            Self::LogNormal(mean, deviation) => {
                let variance = (deviation / mean).powi(2).ln_1p();
                -(log - mean.ln() + variance / 2.0).powi(2) / (2.0 * variance) - log
            }
            Self::Gamma(mean, deviation) => {
                (mean / deviation).powi(2) * (log - mean.ln() - value / mean + 1.0) - log
            }
        }
    }
}

pub struct Inference {
    pub formulas: usize,
    pub observed: Rows,
    /// One for each range. With none, all of the range is as likely, on its scale.
    pub priors: Vec<Option<Prior>>,
    pub points: usize,
    /// More points are added, up to this many, until the likelihood is settled.
    pub most_points: usize,
    /// At each point.
    pub runs: u64,
}

pub struct Belief {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
    pub deviation: f64,
}

pub struct Inferred {
    /// One for each range.
    pub beliefs: Vec<Belief>,
    pub correlations: Vec<Vec<f64>>,
    pub log_likelihood: f64,
    /// Whether the model, at the estimate, could have given the observations.
    pub fits: bool,
    /// The observed rows that no run gave.
    pub unseen: Vec<u32>,
    /// Whether the runs say enough of the likelihood for the intervals to be those of the data.
    pub is_settled: bool,
    pub runs: u64,
}

/// What the runs so far say.
struct Posterior {
    top: Place,
    peak: Peak,
    cloud: Cloud,
    /// By the likelihood averaged over doubt, unbounded: where a better fit may yet be found.
    hopes: Cloud,
}

fn is_settled(fitted: &[Fitted], cloud: &Cloud) -> bool {
    likelihood::is_settled(fitted, &cloud.drawn(1.0, 64))
}

impl Inference {
    pub const MOST_FORMULAS: usize = 12;

    fn factors(&self) -> BTreeSet<Factor> {
        let factors = |row: &u32| Vec::from_iter((0..self.formulas).map(|at| Factor::of(*row, at)));
        self.observed.0.keys().flat_map(factors).collect()
    }

    /// Each factor keeps a square matrix, and together they stay within half a gigabyte.
    pub fn affordable_points(&self) -> usize {
        ((1 << 26) / self.factors().len().max(1))
            .isqrt()
            .min(super::MOST_POINTS)
    }

    fn fitted(&self, samples: &Samples<Rows>, earlier: &[Fitted]) -> Result<Vec<Fitted>> {
        let (factors, places, seen) = (self.factors(), &samples.places, &samples.seen);
        let fit = |(index, factor): (usize, Factor)| {
            let tallies: Vec<Tally> = seen.iter().map(|rows| factor.tally(rows)).collect();
            let start = earlier
                .get(index)
                .map_or(Start::Scratch, |(_, process)| Start::Near(process));
            Some((
                factor.tally(&self.observed),
                fit::to_tallies(places, &tallies, start)?,
            ))
        };
        let fitted: Option<_> = Vec::from_iter(factors)
            .into_par_iter()
            .enumerate()
            .map(fit)
            .collect();
        fitted.ok_or_else(unfitted)
    }

    /// The log of the posterior density, but for a constant: by `place`, or else by value.
    fn heights(
        &self,
        ranges: &[Range],
        places: &[Place],
        by_place: bool,
        log_likelihoods: impl Fn(&[Place]) -> Vec<f64>,
    ) -> Vec<f64> {
        let prior = |((range, prior), place): ((&Range, &Option<Prior>), &f64)| {
            let value = range.between(*place);
            // Equal stretches of place hold unequal stretches of value.
            let stretch = range
                .scale
                .offset()
                .filter(|_| by_place)
                .map_or(0.0, |it| (value + it).ln());
            match prior {
                Some(prior) => prior.log_density(value) + stretch,
                None if range.scale == Scale::Log => 0.0,
                None => stretch,
            }
        };
        let prior = |place: &Place| {
            ranges
                .iter()
                .zip(&self.priors)
                .zip(place)
                .map(prior)
                .sum::<f64>()
        };
        let stepped: Vec<Place> = places
            .iter()
            .map(|at| ranges::snapped(ranges, at))
            .collect();
        let likelihoods = log_likelihoods(&stepped).into_iter();
        likelihoods
            .zip(&stepped)
            .map(|(likelihood, place)| likelihood + prior(place))
            .collect()
    }

    /// `each` is the size of a stage of importance sampling.
    fn posterior(&self, ranges: &[Range], fitted: &[Fitted], each: usize) -> Posterior {
        let cloud = |each: usize, of: &dyn Fn(&[Place]) -> Vec<f64>| {
            Cloud::of(ranges.len(), each, |places| {
                self.heights(ranges, places, true, of)
            })
        };
        let expected = |places: &[Place]| likelihood::at_expectation(fitted, places);
        let hopes = cloud(256, &|places| likelihood::over_doubt(fitted, places));
        let starts = [cloud(each, &expected).highest(each / 4), hopes.highest(64)].concat();
        let top = ranges::summit(starts, |places| {
            self.heights(ranges, places, false, expected)
        });
        let peak = Peak::at(fitted, ranges::snapped(ranges, &top));
        Posterior {
            cloud: cloud(each, &|places| peak.bounded(fitted, places)),
            top,
            peak,
            hopes,
        }
    }

    pub fn run(&self, ranges: &[Range], sampler: &mut Sampler<Rows>) -> Result<Inferred> {
        let mut samples = Samples::new(ranges, sampler);
        // The points after the first third close in on the answer, drawn from a flattened posterior.
        let each = (self.points / 6).max(1);
        let mut spent = self.points.saturating_sub(4 * each).max(2);
        let first = ranges::design(ranges.len(), spent);
        samples.visit(first.into_iter().map(|place| (place, self.runs)))?;
        let mut fitted = self.fitted(&samples, &[])?;
        for round in 1.. {
            let each = each
                .max(spent / 6)
                .min(self.points.max(self.most_points) - spent);
            if each == 0 {
                break;
            }
            let Posterior { cloud, hopes, .. } = self.posterior(ranges, &fitted, 256);
            if spent >= self.points && is_settled(&fitted, &cloud) && is_settled(&fitted, &hopes) {
                break;
            }
            let power = (0.1 * f64::from(round)).min(0.4);
            let next = [
                cloud.drawn(power, each / 2),
                hopes.drawn(power, each - each / 2),
            ]
            .concat();
            samples.visit(next.into_iter().map(|place| (place, self.runs)))?;
            (fitted, spent) = (self.fitted(&samples, &fitted)?, spent + each);
        }
        let Posterior {
            top,
            peak,
            cloud,
            hopes,
        } = self.posterior(ranges, &fitted, 1024);
        let weights = cloud.weights(1.0);
        let mut order = Vec::from_iter(0..weights.len());
        let values: Vec<_> = cloud
            .places
            .iter()
            .map(|at| ranges::values(ranges, at))
            .collect();
        let (_, covariance) = moments(&values, &weights);
        let deviation = |at: usize| covariance[at][at].sqrt();
        let belief = |(at, range): (usize, &Range)| {
            order.sort_by(|a, b| cloud.places[*a][at].total_cmp(&cloud.places[*b][at]));
            let ends = cloud.passing(&weights, &order, &[0.025, 0.975]);
            let [estimate, low, high] = [&top, &ends[0], &ends[1]].map(|end| range.value(end[at]));
            let (low, high) = (low.min(estimate), high.max(estimate));
            Belief {
                estimate,
                low,
                high,
                deviation: deviation(at),
            }
        };
        let sides = || 0..ranges.len();
        let correlation = |i: usize, j: usize| covariance[i][j] / (deviation(i) * deviation(j));
        let is_unseen = |row: &u32| samples.seen.iter().all(|rows| !rows.0.contains_key(row));
        Ok(Inferred {
            beliefs: ranges.iter().enumerate().map(belief).collect(),
            correlations: sides()
                .map(|i| sides().map(|j| correlation(i, j)).collect())
                .collect(),
            log_likelihood: peak.log_likelihood,
            fits: peak.fits,
            unseen: self.observed.0.keys().copied().filter(is_unseen).collect(),
            is_settled: is_settled(&fitted, &cloud) && (!peak.fits || is_settled(&fitted, &hopes)),
            runs: samples.runs,
        })
    }
}
