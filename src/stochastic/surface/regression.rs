//! Gaussian processes of a number such as robustness, whose mean over some runs has nearly normal noise.

use super::fit::{self, Start};
use super::normal::Z95;
use super::process::{FitError, Process, Site};
use super::ranges::Place;
use super::sampling::Moments;
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::vector::squared_distance;

/// Which way is up for a process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Greatest,
    Least,
}

/// The process of the mean less `offset`, over `scale`.
pub struct Regression {
    pub process: Process,
    pub offset: f64,
    pub scale: f64,
}

impl Regression {
    /// Each point has at least two runs.
    pub fn fit(
        context: &Context,
        places: &[Place],
        moments: &[Moments],
        direction: Direction,
        start: Start,
    ) -> Result<Self> {
        let offset = average(moments, |it| it.mean);
        if !offset.is_finite() {
            let message = "some runs have infinite robustness, so it has no mean";
            return Err(Diagnostic::unplaced(message).hint(
                "a `bool` signal or an empty window gives that; use `goal: \"probability\"`",
            ));
        }

        let pooled_variance = average(moments, |it| it.scatter / (it.runs - 1) as f64);
        let noises: Vec<f64> = (0..moments.len())
            .map(|index| noise(index, places, moments, pooled_variance))
            .collect();
        let mean_noise = noises.iter().sum::<f64>() / noises.len() as f64;
        let variance = average(moments, |it| (it.mean - offset).powi(2)) + mean_noise;
        if !variance.is_finite() {
            let message = "the values of the runs are too large to average";
            return Err(Diagnostic::unplaced(message));
        }

        // The kernel's prior expects values of about 1. The floors are for a constant value.
        let size = variance.sqrt().max(offset.abs() * 1e-12).max(1e-150);
        let scale = match direction {
            Direction::Greatest => size,
            Direction::Least => -size,
        };
        let mut sites = Vec::with_capacity(moments.len());
        for (point, noise) in moments.iter().zip(noises) {
            sites.push(Site {
                mean: (point.mean - offset) / scale,
                precision: (noise / (scale * scale) + 1e-6).recip(),
            });
        }

        Ok(Self {
            process: fit::to_sites(context, places, &sites, start)?,
            offset,
            scale,
        })
    }

    /// Half of the width of the band, at whichever of some places it is widest.
    pub fn max_half_width(
        context: &Context,
        process: &Process,
        scale: f64,
        places: &[Place],
    ) -> Result<f64, Cancelled> {
        let marginals = process.predict(context, places)?;
        let variance = marginals.iter().map(|it| it.variance).fold(0.0, f64::max);
        Ok(Z95 * variance.sqrt() * scale.abs())
    }
}

fn average(moments: &[Moments], of: impl Fn(&Moments) -> f64) -> f64 {
    moments.iter().map(of).sum::<f64>() / moments.len() as f64
}

/// The variance of one point's mean.
fn noise(index: usize, places: &[Place], moments: &[Moments], pooled_variance: f64) -> f64 {
    const NEIGHBOURS: usize = 6;
    // What the neighbours' variance counts as, in runs of the point's own.
    const BORROWED_RUNS: f64 = 30.0;

    // A few runs that are low by chance also tend to vary little, and would get too much weight.
    let distances: Vec<f64> = places
        .iter()
        .map(|it| squared_distance(it, &places[index]))
        .collect();
    let mut nearest: Vec<usize> = (0..places.len()).collect();
    nearest.sort_by(|a, b| distances[*a].total_cmp(&distances[*b]));
    let nearby: Vec<Moments> = nearest
        .iter()
        .take(1 + NEIGHBOURS)
        .map(|it| moments[*it])
        .collect();
    let nearby_variance = average(&nearby, |it| it.scatter / (it.runs - 1) as f64);

    let point = moments[index];
    let runs = point.runs as f64;
    let variance = (point.scatter + BORROWED_RUNS * nearby_variance) / (runs - 1.0 + BORROWED_RUNS);

    // Runs that all agree may still have missed a rare outcome, so each point also borrows one run's
    // worth of the variance of all.
    (variance + pooled_variance / runs) / runs
}

/// The process of how near the runs come to holding: their mean robustness, in its own deviations.
/// Were the robustness normal, that would be the probit of the probability, however small that is.
///
/// `None` if the robustness tells no two places apart, as with a `bool` signal.
pub fn nearness(
    context: &Context,
    places: &[Place],
    moments: &[Moments],
    start: Start,
) -> Result<Option<Process>, Cancelled> {
    let finite: Vec<&Moments> = moments
        .iter()
        .filter(|it| (it.mean + it.scatter).is_finite())
        .collect();
    if finite.iter().all(|it| it.mean == finite[0].mean) {
        return Ok(None);
    }

    // Runs that all agree still differ in how far they are from holding.
    let sizes = finite.iter().map(|it| it.mean.abs().max(it.deviation()));
    let positive_sizes = sizes.filter(|size| *size > 0.0);
    let min_deviation = positive_sizes.fold(f64::INFINITY, f64::min) / 10.0;

    let scores: Vec<f64> = finite.iter().map(|it| score(it, min_deviation)).collect();
    let worst = scores.iter().copied().fold(f64::INFINITY, f64::min);
    let offset = scores.iter().sum::<f64>() / scores.len() as f64;

    let mut sites = Vec::with_capacity(moments.len());
    for point in moments {
        let score = score(point, min_deviation);
        let score = if score.is_finite() { score } else { worst };
        sites.push(Site {
            mean: score - offset,
            // The score is only a guide, so no number of runs makes it exact.
            precision: point.runs.min(100) as f64,
        });
    }
    FitError::optional(fit::to_sites(context, places, &sites, start))
}

fn score(point: &Moments, min_deviation: f64) -> f64 {
    let deviation = point.deviation().hypot(min_deviation);
    // The far tail would otherwise dwarf the differences that matter.
    (point.mean / deviation).asinh()
}
