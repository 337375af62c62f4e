//! Robust design: the parameters with the greatest expected robustness or probability, by GP-UCB.

use std::f64::consts::PI;

use super::fit::{self, Start};
use super::probit::Tally;
use super::process::{Process, Site};
use super::ranges::{self, Place, Range};
use super::sampling::{Sampler, Samples, Seen, unfitted};
use super::{Measured, Surface};
use crate::base::diagnostic::{Diagnostic, Result};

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
        Self {
            runs: 1,
            mean: robustness,
            scatter: 0.0,
        }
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

/// The verdicts and the robustness of the runs at one point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcomes {
    pub verdicts: Tally,
    pub robustness: Moments,
}

impl Seen for Outcomes {
    fn add(&mut self, more: Self) {
        self.verdicts.add(more.verdicts);
        self.robustness.add(more.robustness);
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
    /// Whether no run held, and these are the values whose runs came nearest.
    pub is_by_nearness: bool,
    pub surface: Surface,
}

/// Where the mean plus some deviations is greatest, among the places that may be simulated.
fn highest(process: &Process, ranges: &[Range], visited: &[Place], deviations: f64) -> Place {
    let starts = ranges::design(ranges.len(), 256 * ranges.len());
    let heights = |places: &[Place]| {
        let places: Vec<Place> = places
            .iter()
            .map(|at| ranges::snapped(ranges, at))
            .collect();
        process
            .predict(&places)
            .into_iter()
            .map(|law| law.at(deviations))
            .collect()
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
        let reach = |each: usize| {
            if each == along {
                stride / 2.5
            } else {
                1.0 / 8.0
            }
        };
        let is_near = |seen: &Place| (0..seen.len()).all(|i| (seen[i] - place[i]).abs() < reach(i));
        (is_wanted && is_inside && !visited.iter().any(is_near)).then_some(place)
    };
    (4..=10)
        .map(|halvings| 0.5_f64.powi(halvings))
        .find_map(|stride| {
            (0..best.len()).find_map(|along| look(stride, along, -1.0).or(look(stride, along, 1.0)))
        })
}

/// Where to make a round's runs: at the top of the band or, at most every other time, beside the
/// best place so far.
fn promising<T>(process: &Process, samples: &Samples<T>, round: usize) -> Place {
    let Samples { ranges, places, .. } = samples;
    if round % 2 == 1 {
        let best = highest(process, ranges, places, CAUTION);
        if let Some(beside) = unseen_beside(&best, ranges, places) {
            return beside;
        }
    }
    // The slow growth that bounds the regret (Srinivas et al. 2012), scaled down as they did.
    let beta = 2.0 * (ranges.len() as f64 * (round as f64 * PI).powi(2) / 0.6).ln();
    highest(process, ranges, places, (beta / 2.0).sqrt())
}

/// The process of the mean robustness less an offset, over a scale; and those two.
fn regression(places: &[Place], seen: &[Moments]) -> Result<(Process, f64, f64)> {
    let average =
        |of: &dyn Fn(&Moments) -> f64| seen.iter().map(of).sum::<f64>() / seen.len() as f64;
    let offset = average(&|each| each.mean);
    if !offset.is_finite() {
        return Err(
            Diagnostic::unplaced("some runs have infinite robustness, so it has no mean")
                .hint("a `bool` signal or an empty window gives that; use `goal: \"probability\"`"),
        );
    }
    let pooled = average(&|each| each.scatter / (each.runs - 1) as f64);
    // Runs that all agree may still have missed a rare outcome, so each point borrows one run's
    // worth of the others' variance.
    let noise = |each: &Moments| (each.scatter + pooled) / (each.runs as f64).powi(2);
    let power = average(&|each| (each.mean - offset).powi(2) + noise(each));
    if !power.is_finite() {
        return Err(Diagnostic::unplaced(
            "the robustness is too large to average",
        ));
    }
    let scale = power.sqrt().max(offset.abs() * 1e-12).max(1e-150);
    let site = |each: &Moments| Site {
        mean: (each.mean - offset) / scale,
        precision: (noise(each) / (scale * scale) + 1e-6).recip(),
    };
    let process = fit::to_sites(places, seen.iter().map(site).collect()).ok_or_else(unfitted)?;
    Ok((process, offset, scale))
}

/// The process of how near the runs come to holding: their mean robustness, in its own deviations.
/// Were the robustness normal, that would be the probit of the probability, however small that is.
///
/// `None` if the robustness tells no two places apart, as with a `bool` signal.
fn nearness(places: &[Place], seen: &[Outcomes]) -> Option<Process> {
    let all = Vec::from_iter(seen.iter().map(|outcomes| outcomes.robustness));
    let finite = Vec::from_iter(all.iter().filter(|it| (it.mean + it.scatter).is_finite()));
    if finite.iter().all(|it| it.mean == finite[0].mean) {
        return None;
    }

    // Runs that all agree still differ in how far they are from holding.
    let sizes = finite
        .iter()
        .map(|it| it.mean.abs().max((it.scatter / it.runs as f64).sqrt()));
    let least_deviation = sizes
        .filter(|size| *size > 0.0)
        .fold(f64::INFINITY, f64::min)
        / 10.0;
    let score = |it: &Moments| {
        let deviation = (it.scatter / it.runs as f64).sqrt().hypot(least_deviation);
        // The far tail would otherwise dwarf the differences that matter.
        (it.mean / deviation).asinh()
    };
    let scores = Vec::from_iter(finite.iter().map(|it| score(it)));
    let worst = scores.iter().copied().fold(f64::INFINITY, f64::min);
    let offset = scores.iter().sum::<f64>() / scores.len() as f64;

    let site = |it: &Moments| Site {
        mean: Some(score(it))
            .filter(|score| score.is_finite())
            .unwrap_or(worst)
            - offset,
        precision: it.runs.min(100) as f64,
    };
    fit::to_sites(places, all.iter().map(site).collect())
}

fn verdicts(samples: &Samples<Outcomes>) -> Vec<Tally> {
    samples
        .seen
        .iter()
        .map(|outcomes| outcomes.verdicts)
        .collect()
}

/// The greatest share of satisfied runs at any point.
fn best_share(samples: &Samples<Outcomes>) -> f64 {
    let shares = verdicts(samples)
        .into_iter()
        .map(|it| it.satisfied as f64 / it.runs as f64);
    shares.fold(0.0, f64::max)
}

impl Optimization {
    /// Spends the evaluations: some spread out, and the rest where `next` says for each round.
    fn explore<T: Seen>(
        &self,
        samples: &mut Samples<T>,
        mut next: impl FnMut(&Samples<T>, usize) -> Result<Place>,
    ) -> Result<()> {
        let dimensions = samples.ranges.len();
        let spread = (self.evaluations / 3).max(self.evaluations.min(dimensions + 2));
        samples.visit(
            ranges::design(dimensions, spread)
                .into_iter()
                .map(|at| (at, self.runs)),
        )?;
        for round in 1..=self.evaluations - spread {
            let place = next(samples, round)?;
            samples.visit([(place, self.runs)])?;
        }
        Ok(())
    }

    pub fn probability(
        &self,
        ranges: &[Range],
        sampler: &mut Sampler<Outcomes>,
    ) -> Result<Optimum> {
        let mut samples = Samples::new(ranges, sampler);
        let mut earlier = None;
        self.explore(&mut samples, |samples, round| {
            // Verdicts that are nearly all false point nowhere.
            let is_guided = best_share(samples) < 0.05;
            if is_guided && let Some(guide) = nearness(&samples.places, &samples.seen) {
                return Ok(promising(&guide, samples, round));
            }

            let start = earlier.as_ref().map_or(Start::Scratch, Start::Near);
            let process = fit::to_tallies(&samples.places, &verdicts(samples), start);
            Ok(promising(
                earlier.insert(process.ok_or_else(unfitted)?),
                samples,
                round,
            ))
        })?;

        let tallies = verdicts(&samples);
        let process =
            fit::to_tallies(&samples.places, &tallies, Start::Scratch).ok_or_else(unfitted)?;
        let has_held = best_share(&samples) > 0.0;
        let guide = if has_held {
            None
        } else {
            nearness(&samples.places, &samples.seen)
        };
        let top = highest(
            guide.as_ref().unwrap_or(&process),
            ranges,
            &samples.places,
            CAUTION,
        );
        Ok(Optimum {
            values: ranges::values(ranges, &top),
            is_by_nearness: guide.is_some(),
            surface: Surface::of_tallies(ranges, samples.points, tallies, process),
        })
    }

    pub fn robustness(&self, ranges: &[Range], sampler: &mut Sampler<Moments>) -> Result<Optimum> {
        if self.runs < 2 {
            return Err(Diagnostic::unplaced(
                "the noise of robustness takes 2 or more `runs` to measure",
            ));
        }
        let mut samples = Samples::new(ranges, sampler);
        self.explore(&mut samples, |samples, round| {
            Ok(promising(
                &regression(&samples.places, &samples.seen)?.0,
                samples,
                round,
            ))
        })?;

        let Samples {
            points,
            places,
            seen,
            ..
        } = samples;
        let (process, offset, scale) = regression(&places, &seen)?;
        let values = ranges::values(ranges, &highest(&process, ranges, &places, CAUTION));
        let measured = Measured::Robustness {
            seen,
            offset,
            scale,
        };
        let surface = Surface {
            ranges: ranges.to_vec(),
            points,
            measured,
            process,
            title: String::new(),
        };
        Ok(Optimum {
            values,
            is_by_nearness: false,
            surface,
        })
    }
}
