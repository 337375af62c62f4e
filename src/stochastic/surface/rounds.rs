//! Where the evaluations of a search for the best parameters go, by GP-UCB.
//!
//! After a survey of the ranges, each evaluation goes where the process's upper confidence bound
//! is highest: a place that is either good or little known (Srinivas, Krause, Kakade and Seeger,
//! Information-Theoretic Regret Bounds for Gaussian Process Optimization in the Bandit Setting, 2012).
//!
//! ```text
//! place   mean   deviation   mean + 2 deviations   mean - deviation / 2
//! a       0.6    0.05        0.7                   0.575    the answer, if the search ended now
//! b       0.4    0.3         1.0    tried next     0.25
//! ```

use std::f64::consts::PI;

use super::design::design;
use super::fit::Start;
use super::process::Process;
use super::ranges::{self, Place, Range};
use super::sampling::{Allocation, Samples, Summary};
use super::search::argmax;
use super::survey::Survey;
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Result;

/// In deviations. It keeps the best place from being one where no run was made.
const LOWER_BOUND: f64 = -0.5;

/// The evaluations that follow the survey, one in each round.
pub struct Search<'a> {
    context: &'a Context,
    survey: Survey,
    runs: u64,
    rounds: usize,
    /// The evaluations that are kept for the answer itself.
    reserved: usize,
    /// From 1.
    round: usize,
    /// Whether the last runs may have shown a finer feature than the kernel allows for.
    is_kernel_stale: bool,
}

impl<'a> Search<'a> {
    pub fn new<T: Summary>(
        context: &'a Context,
        evaluations: usize,
        runs: u64,
        samples: &mut Samples<T>,
    ) -> Result<Self> {
        // A third go to the survey, and if possible enough to show a slope along each range.
        let surveyed = (evaluations / 3).max(evaluations.min(samples.ranges.len() + 2));
        let reserved = evaluations / 7;
        Ok(Self {
            context,
            survey: Survey::new(samples, surveyed, runs)?,
            runs,
            rounds: evaluations.saturating_sub(surveyed + reserved),
            reserved: reserved.min(evaluations - surveyed),
            round: 1,
            is_kernel_stale: false,
        })
    }

    pub fn has_rounds(&self) -> bool {
        self.round <= self.rounds
    }

    /// One more evaluation seldom moves the kernel, and to fit that is most of the work.
    pub fn start<'p>(&self, earlier: Option<&'p Process>) -> Start<'p> {
        match earlier {
            None => Start::Scratch,
            Some(earlier) if self.is_kernel_stale || self.round.is_multiple_of(4) => {
                Start::Near(earlier)
            }
            Some(earlier) => Start::Fixed(earlier),
        }
    }

    pub fn take_round<T: Summary>(
        &mut self,
        process: &Process,
        samples: &mut Samples<T>,
    ) -> Result<()> {
        // The last quarter only sharpens the answer.
        let is_closing = 4 * self.round > 3 * self.rounds;
        let follow_up = if is_closing {
            None
        } else {
            self.survey.follow_up(process, &samples.places, self.runs)
        };
        self.is_kernel_stale = follow_up.is_some();

        let allocations = match follow_up {
            Some(allocations) => allocations,
            None => {
                let place = if is_closing {
                    highest_bound(self.context, process, samples, 1.0)?
                } else {
                    next_place(self.context, process, samples, self.round)?
                };
                vec![Allocation {
                    place,
                    runs: self.runs,
                }]
            }
        };
        self.round += 1;
        samples.visit(allocations)
    }

    /// The best values. The runs that chose them are likely to have been lucky, and a fit rounds off
    /// a sharp peak, so the last runs are made there.
    pub fn finish<T: Summary + Clone>(
        self,
        process: &Process,
        samples: &mut Samples<T>,
    ) -> Result<(Vec<f64>, Option<T>)> {
        let best = highest_bound(self.context, process, samples, LOWER_BOUND)?;
        let runs = self.reserved as u64 * self.runs;
        let check = (runs > 0).then(|| samples.visit_one(&best, runs));
        Ok((ranges::values(samples.ranges, &best), check.transpose()?))
    }
}

/// Where to make a round's runs: at the highest upper bound or, at most every other time, beside
/// the best place so far.
fn next_place<T>(
    context: &Context,
    process: &Process,
    samples: &Samples<T>,
    round: usize,
) -> Result<Place, Cancelled> {
    if round % 2 == 1 {
        let best = highest_bound(context, process, samples, LOWER_BOUND)?;
        if let Some(neighbour) = unvisited_neighbour(&best, samples.ranges, &samples.places) {
            return Ok(neighbour);
        }
    }

    // The slow growth that bounds the regret, scaled down as Srinivas et al. did.
    let dimensions = samples.ranges.len() as f64;
    let beta = 2.0 * (dimensions * (round as f64 * PI).powi(2) / 0.6).ln();
    highest_bound(context, process, samples, (beta / 2.0).sqrt())
}

/// Where the mean plus some deviations is greatest, among the places that may be simulated.
fn highest_bound<T>(
    context: &Context,
    process: &Process,
    samples: &Samples<T>,
    deviations: f64,
) -> Result<Place, Cancelled> {
    let dimensions = samples.ranges.len();
    let mut starts = samples.places.clone();
    starts.extend(design(dimensions, 256 * dimensions));

    argmax(starts, |places| {
        let marginals = process.predict(context, &ranges::all_snapped(samples.ranges, places))?;
        Ok(marginals.iter().map(|it| it.at(deviations)).collect())
    })
}

/// The farthest place beside `best`, along one range, near which no run has been made.
///
/// A process that has seen only a gentle slope is sure of it, and so never asks for the runs that
/// would show a peak narrower than its gaps.
fn unvisited_neighbour(best: &Place, ranges: &[Range], visited: &[Place]) -> Option<Place> {
    for halvings in 4..=10 {
        let stride = 0.5_f64.powi(halvings);
        for axis in 0..best.len() {
            // The search is closer near an end, since a wide range of a rate squeezes all that
            // happens against it.
            let to_end = best[axis].min(1.0 - best[axis]);
            if stride < (to_end / 4.0).min(1.0 / 32.0) {
                continue;
            }

            for offset in [-stride, stride] {
                let mut place = best.clone();
                place[axis] += offset;
                if !(0.0..=1.0).contains(&place[axis]) {
                    continue;
                }
                // On a coarse grid the neighbour may be `best` itself, which has been visited.
                let place = ranges::snapped(ranges, &place);
                if !visited.iter().any(|it| is_near(it, &place, axis, stride)) {
                    return Some(place);
                }
            }
        }
    }
    None
}

/// Whether a run at one place would show what happens at another, on the scale of a `stride` along
/// one axis, and roughly along the rest.
fn is_near(a: &[f64], b: &[f64], axis: usize, stride: f64) -> bool {
    (0..a.len()).all(|i| {
        let reach = if i == axis { stride / 2.5 } else { 1.0 / 8.0 };
        (a[i] - b[i]).abs() < reach
    })
}
