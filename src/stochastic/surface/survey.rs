//! The first runs of a search, spread thin so that a narrow peak cannot lie between them.
//!
//! A process that has seen only gentle slopes is sure of them, and takes one high point for noise. So
//! a point that stands well above what all the others say of it is followed up, with more runs there
//! and between it and its neighbours. If the peak is real, those force a shorter kernel.
//!
//! ```text
//! place       0.50   0.51   0.52   0.53   0.54
//! held of 8   1      2      7      1      2        the others say 0.2 of 0.52
//! next                   *  *  *
//! ```

use super::design::design;
use super::process::Process;
use super::ranges::Place;
use super::sampling::{Allocation, Samples, Summary, portions};
use crate::base::diagnostic::Result;
use crate::base::vector::first_argmax;

/// Every fit of the search takes time as the cube of this.
const MAX_POINTS: usize = 200;
/// At each point.
const MIN_RUNS: u64 = 8;
/// In deviations. Chance takes one point in 160 so far.
const MIN_SURPRISE: f64 = 2.5;

pub struct Survey {
    /// Between neighbouring points, along a range.
    gap: f64,
    /// The points that have been followed up.
    followed: Vec<usize>,
}

impl Survey {
    /// Spends the runs of some evaluations, at as many points as can each have a few.
    pub fn new<T: Summary>(
        samples: &mut Samples<T>,
        evaluations: usize,
        runs: u64,
    ) -> Result<Self> {
        let dimensions = samples.ranges.len();
        let total = evaluations as u64 * runs;
        let points = ((total / MIN_RUNS) as usize)
            .min(MAX_POINTS)
            .max(evaluations);

        let pairs = design(dimensions, points)
            .into_iter()
            .zip(portions(total, points as u64));
        samples.visit(pairs.map(|(place, runs)| Allocation { place, runs }))?;
        Ok(Self {
            gap: (points as f64).powf(-1.0 / dimensions as f64),
            followed: Vec::new(),
        })
    }

    /// Some runs around the point that stands highest above a process, if any stands out.
    pub fn follow_up(
        &mut self,
        process: &Process,
        places: &[Place],
        runs: u64,
    ) -> Option<Vec<Allocation>> {
        let mut surprises: Vec<f64> = (0..places.len()).map(|it| surprise(process, it)).collect();
        for index in &self.followed {
            surprises[*index] = 0.0;
        }
        let index = first_argmax(&surprises);
        if surprises[index] < MIN_SURPRISE {
            return None;
        }
        self.followed.push(index);

        let centre = &places[index];
        let mut around = vec![centre.clone()];
        for axis in 0..centre.len() {
            for offset in [-self.gap / 2.0, self.gap / 2.0] {
                let mut place = centre.clone();
                place[axis] = (place[axis] + offset).clamp(0.0, 1.0);
                around.push(place);
            }
        }

        // A point needs two runs to have a variance.
        let sizes = portions(runs, (around.len() as u64).min(runs / 2).max(1));
        let pairs = around.into_iter().zip(sizes);
        Some(
            pairs
                .map(|(place, runs)| Allocation { place, runs })
                .collect(),
        )
    }
}

/// By how many deviations a point's own runs lie above what all the others say of it.
fn surprise(process: &Process, index: usize) -> f64 {
    let site = process.sites[index];
    let others = process.cavity(index);
    (site.mean - others.mean) / (others.variance + site.precision.recip()).sqrt()
}
