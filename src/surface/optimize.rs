//! Robust design: the parameters with the greatest expected robustness or probability, by GP-UCB.

use std::f64::consts::PI;

use super::fit::{self, Start};
use super::probit::Tally;
use super::process::{Process, Site};
use super::ranges::{self, Place, Range};
use super::sampling::{Sampler, Samples, Seen, unfitted};
use super::{Measured, Surface};
use crate::diagnostic::{Diagnostic, Result};

/// In deviations. It keeps the best place from being one where no run was made.
const CAUTION: f64 = -0.5;

/// The robustness of the runs at one point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub runs: u64,
    pub mean: f64,
    /// The sum of the squared distances from the mean.
    pub scatter: f64,
}

impl Moments {
    pub fn of(robustness: f64) -> Self {
        Self { runs: 1, mean: robustness, scatter: 0.0 }
    }
}

impl Seen for Moments {
    fn add(&mut self, more: Self) {
        self.runs += more.runs;
        let (gap, share) = (more.mean - self.mean, more.runs as f64 / self.runs as f64);
        self.scatter += more.scatter + gap * gap * share * (self.runs - more.runs) as f64;
        self.mean += gap * share;
    }
}

pub struct Optimization {
    pub evaluations: usize,
    /// In each evaluation.
    pub runs: u64,
}

/// The best values, and the surface that they are the top of.
pub struct Optimum {
    pub values: Vec<f64>,
    pub surface: Surface,
}

/// Where the mean plus some deviations is greatest, among the places that may be simulated.
fn highest(process: &Process, ranges: &[Range], visited: &[Place], deviations: f64) -> Place {
    let starts = ranges::design(ranges.len(), 256 * ranges.len());
    let heights = |places: &[Place]| {
        let places: Vec<Place> = places.iter().map(|at| ranges::snapped(ranges, at)).collect();
        process.predict(&places).into_iter().map(|law| law.at(deviations)).collect()
    };
    ranges::summit([visited, &starts].concat(), heights)
}

/// The farthest place beside `best`, along one range, near which no run has been made.
///
/// A process that has seen only a gentle slope is sure of it, and so never asks for the runs that
/// would show a peak narrower than its gaps. The search is closer near an end, since a wide range
/// of a rate squeezes all that happens against it.
fn unseen_beside(best: &Place, ranges: &[Range], visited: &[Place]) -> Option<Place> {
    let look = |stride: f64, along: usize, sign: f64| {
        let mut place = best.clone();
        place[along] += sign * stride;
        let to_end = best[along].min(1.0 - best[along]);
        let is_wanted = stride >= (to_end / 4.0).min(1.0 / 32.0);
        let is_inside = (0.0..=1.0).contains(&place[along]);
        let place = ranges::snapped(ranges, &place);
        let reach = |each: usize| if each == along { stride / 2.5 } else { 1.0 / 8.0 };
        let is_near = |seen: &Place| (0..seen.len()).all(|i| (seen[i] - place[i]).abs() < reach(i));
        (is_wanted && is_inside && !visited.iter().any(is_near)).then_some(place)
    };
    (4..=10).map(|halvings| 0.5_f64.powi(halvings)).find_map(|stride| {
        (0..best.len()).find_map(|along| look(stride, along, -1.0).or(look(stride, along, 1.0)))
    })
}

/// The process of the mean robustness less an offset, over a scale; and those two.
fn regression(places: &[Place], seen: &[Moments]) -> Result<(Process, f64, f64)> {
    let average =
        |of: &dyn Fn(&Moments) -> f64| seen.iter().map(of).sum::<f64>() / seen.len() as f64;
    let offset = average(&|each| each.mean);
    if !offset.is_finite() {
        return Err(Diagnostic::unplaced("some runs have infinite robustness, so it has no mean")
            .hint("a `bool` signal or an empty window gives that; use `goal: \"probability\"`"));
    }
    let pooled = average(&|each| each.scatter / (each.runs - 1) as f64);
    // Runs that all agree may still have missed a rare outcome, so each point borrows one run's
    // worth of the others' variance.
    let noise = |each: &Moments| (each.scatter + pooled) / (each.runs as f64).powi(2);
    let power = average(&|each| (each.mean - offset).powi(2) + noise(each));
    if !power.is_finite() {
        return Err(Diagnostic::unplaced("the robustness is too large to average"));
    }
    let scale = power.sqrt().max(offset.abs() * 1e-12).max(1e-150);
    let site = |each: &Moments| Site {
        mean: (each.mean - offset) / scale,
        precision: (noise(each) / (scale * scale) + 1e-6).recip(),
    };
    let process = fit::to_sites(places, seen.iter().map(site).collect()).ok_or_else(unfitted)?;
    Ok((process, offset, scale))
}

impl Optimization {
    /// Spends the evaluations: some spread out, and the rest at the top of the band or, at most
    /// every other time, beside the best place so far.
    fn explore<T: Seen>(
        &self,
        samples: &mut Samples<T>,
        fitted: impl Fn(&Samples<T>, Option<&Process>) -> Result<Process>,
    ) -> Result<()> {
        let dimensions = samples.ranges.len();
        let spread = (self.evaluations / 3).max(self.evaluations.min(dimensions + 2));
        samples.visit(ranges::design(dimensions, spread).into_iter().map(|at| (at, self.runs)))?;
        let mut earlier = None;
        for round in 1..=self.evaluations - spread {
            let process = fitted(samples, earlier.as_ref())?;
            // The slow growth that bounds the regret (Srinivas et al. 2012), scaled down as they did.
            let beta = 2.0 * (dimensions as f64 * (round as f64 * PI).powi(2) / 0.6).ln();
            let deviations = (beta / 2.0).sqrt();
            let top = |deviations| highest(&process, samples.ranges, &samples.places, deviations);
            let beside = || unseen_beside(&top(CAUTION), samples.ranges, &samples.places);
            let next = (round % 2 == 1).then(beside).flatten().unwrap_or_else(|| top(deviations));
            samples.visit([(next, self.runs)])?;
            earlier = Some(process);
        }
        Ok(())
    }

    pub fn probability(&self, ranges: &[Range], sampler: &mut Sampler<Tally>) -> Result<Optimum> {
        let fitted = |samples: &Samples<Tally>, earlier: Option<&Process>| {
            let start = earlier.map_or(Start::Scratch, Start::Near);
            fit::to_tallies(&samples.places, &samples.seen, start).ok_or_else(unfitted)
        };
        let mut samples = Samples::new(ranges, sampler);
        self.explore(&mut samples, fitted)?;
        let process = fitted(&samples, None)?;
        Ok(Optimum::of(Surface::of_tallies(ranges, samples.points, samples.seen, process)))
    }

    pub fn robustness(&self, ranges: &[Range], sampler: &mut Sampler<Moments>) -> Result<Optimum> {
        if self.runs < 2 {
            return Err(Diagnostic::unplaced(
                "the noise of robustness takes 2 or more `runs` to measure",
            ));
        }
        let mut samples = Samples::new(ranges, sampler);
        self.explore(&mut samples, |samples, _| Ok(regression(&samples.places, &samples.seen)?.0))?;
        let Samples { points, places, seen, .. } = samples;
        let (process, offset, scale) = regression(&places, &seen)?;
        let measured = Measured::Robustness { seen, offset, scale };
        Ok(Optimum::of(Surface {
            ranges: ranges.to_vec(),
            points,
            measured,
            process,
            title: String::new(),
        }))
    }
}

impl Optimum {
    fn of(surface: Surface) -> Self {
        let top = highest(&surface.process, &surface.ranges, &surface.places(), CAUTION);
        Self { values: ranges::values(&surface.ranges, &top), surface }
    }
}
