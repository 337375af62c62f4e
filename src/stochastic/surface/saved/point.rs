//! The runs at each point of a saved surface, and the processes that were fitted to them.

use serde::{Deserialize, Serialize};

use crate::stochastic::surface::fitted::{MAX_POINTS, MAX_RUNS};
use crate::stochastic::surface::kernel::{Family, Kernel};
use crate::stochastic::surface::normal::Normal;
use crate::stochastic::surface::probit::Trials;
use crate::stochastic::surface::process::{Process, Site};
use crate::stochastic::surface::ranges::{self, Place, Range};
use crate::stochastic::surface::reduced::with_guides;
use crate::stochastic::surface::sampling::Moments;

pub const NO_PROCESS: &str = "its kernel and its sites make no Gaussian process";

#[derive(Serialize, Deserialize)]
pub struct Point {
    values: Vec<f64>,
    runs: u64,
    /// For a probability.
    #[serde(skip_serializing_if = "Option::is_none")]
    satisfied: Option<u64>,
    /// For a mean.
    #[serde(skip_serializing_if = "Option::is_none")]
    mean: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scatter: Option<f64>,
    site_mean: f64,
    site_precision: f64,
}

impl Point {
    /// It has nothing yet of what its runs gave.
    fn new(values: &[f64], runs: u64, site: Site) -> Self {
        Self {
            values: values.to_vec(),
            runs,
            satisfied: None,
            mean: None,
            scatter: None,
            site_mean: site.mean,
            site_precision: site.precision,
        }
    }

    pub fn of_trials(points: &[Vec<f64>], trials: &[Trials], process: &Process) -> Vec<Self> {
        let all = points.iter().zip(trials).zip(&process.sites);
        all.map(|((values, trials), site)| Self {
            satisfied: Some(trials.satisfied),
            ..Self::new(values, trials.runs, *site)
        })
        .collect()
    }

    pub fn of_moments(points: &[Vec<f64>], moments: &[Moments], process: &Process) -> Vec<Self> {
        let all = points.iter().zip(moments).zip(&process.sites);
        all.map(|((values, moments), site)| Self {
            mean: Some(moments.mean),
            scatter: Some(moments.scatter),
            ..Self::new(values, moments.runs, *site)
        })
        .collect()
    }

    fn is_valid(&self, ranges: &[Range]) -> bool {
        let mut pairs = ranges.iter().zip(&self.values);
        self.values.len() == ranges.len()
            && pairs.all(|(range, value)| (range.low..=range.high).contains(value))
            && (self.satisfied.unwrap_or(0).max(1)..=MAX_RUNS).contains(&self.runs)
            && self.site_precision > 0.0
    }

    pub fn trials(&self) -> Result<Trials, &'static str> {
        Ok(Trials {
            runs: self.runs,
            satisfied: self.satisfied.ok_or("missing field `satisfied`")?,
        })
    }

    pub fn moments(&self) -> Result<Moments, &'static str> {
        Ok(Moments {
            runs: self.runs,
            mean: self.mean.ok_or("missing field `mean`")?,
            scatter: self.scatter.ok_or("missing field `scatter`")?,
        })
    }
}

pub fn values_of(points: &[Point]) -> Vec<Vec<f64>> {
    points.iter().map(|it| it.values.clone()).collect()
}

/// Fails unless there may be such points in some ranges.
pub fn places_of(ranges: &[Range], points: &[Point]) -> Result<Vec<Place>, String> {
    // A fit takes time as the cube of their number.
    if !(1..=MAX_POINTS).contains(&points.len()) {
        return Err(format!("a surface has from 1 to {MAX_POINTS} points"));
    }
    if let Some(index) = points.iter().position(|it| !it.is_valid(ranges)) {
        return Err(format!("point {index} has impossible values or counts"));
    }
    Ok(ranges::places(ranges, &values_of(points)))
}

/// A process on some points.
#[derive(Serialize, Deserialize)]
pub struct Fit {
    kernel: Kernel,
    /// One of each for each point.
    site_means: Vec<f64>,
    site_precisions: Vec<f64>,
}

impl Fit {
    pub fn of(process: &Process) -> Self {
        Self {
            kernel: process.kernel.clone(),
            site_means: process.sites.iter().map(|it| it.mean).collect(),
            site_precisions: process.sites.iter().map(|it| it.precision).collect(),
        }
    }

    /// The one whose sites the points themselves hold.
    pub fn of_points(kernel: Kernel, points: &[Point]) -> Self {
        Self {
            kernel,
            site_means: points.iter().map(|it| it.site_mean).collect(),
            site_precisions: points.iter().map(|it| it.site_precision).collect(),
        }
    }

    pub fn plain(self, places: &[Place]) -> Result<Process, &'static str> {
        self.restored(places[0].len(), places)
    }

    pub fn guided(
        mut self,
        family: Family,
        places: &[Place],
        guides: &[Normal],
    ) -> Result<Process, &'static str> {
        self.kernel.family = family;
        self.restored(places[0].len(), &with_guides(places, guides))
    }

    fn restored(self, dimensions: usize, places: &[Place]) -> Result<Process, &'static str> {
        // The numerics index by these sizes.
        if !self.kernel.is_valid(dimensions) {
            return Err("its kernel does not suit its parameters");
        }
        if self.site_means.len() != places.len()
            || self.site_precisions.len() != places.len()
            || self.site_precisions.iter().any(|it| *it <= 0.0)
        {
            return Err("its sites do not suit its points");
        }

        // The saved sites already match the runs, so one factorisation restores the fit.
        let pairs = self.site_means.into_iter().zip(self.site_precisions);
        let sites = pairs.map(|(mean, precision)| Site { mean, precision });
        Process::new(self.kernel, places, sites.collect()).map_err(|_| NO_PROCESS)
    }
}
