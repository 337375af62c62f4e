//! How the ensembles of one batch spend their runs. A pilot learns it, and no choice can bias them.

use super::lead::Lead;
use super::resampling::Allocation;

/// The parts into which the length of a run is divided.
const PERIODS: usize = 20;

#[derive(Clone)]
pub struct Design {
    pub allocation: Allocation,
    /// The slots that a lead reads.
    pub species: Vec<usize>,
    pub lead: Option<Lead>,
    pub timing: Timing,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It also gathers the evidence for a lead.
    Pilot,
    Estimate,
}

/// The weight of the successes that were settled in each period.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing([f64; PERIODS]);

impl Design {
    /// That at some share of a run's length. Once the time for success is all but past, as it is
    /// after the peak of an epidemic, a few runs will do.
    pub fn allocation_at(&self, share: f64) -> Allocation {
        const ALL_BUT_PAST: f64 = 0.05;
        const LEAST_SHARE: f64 = 0.15;

        let Timing(weights) = self.timing;
        let total: f64 = weights.iter().sum();
        if total == 0.0 {
            return self.allocation;
        }

        let to_come: f64 = weights[period(share).saturating_sub(1)..].iter().sum();
        let effort = (to_come / total / ALL_BUT_PAST)
            .sqrt()
            .clamp(LEAST_SHARE, 1.0);
        Allocation {
            runs: (effort * self.allocation.runs as f64) as usize,
            ..self.allocation
        }
    }
}

impl Timing {
    /// Adds a success that was settled at some share of a run's length.
    pub fn note(&mut self, share: f64, weight: f64) {
        self.0[period(share)] += weight;
    }

    pub fn add(&mut self, other: Self) {
        for (weight, more) in self.0.iter_mut().zip(other.0) {
            *weight += more;
        }
    }
}

fn period(share: f64) -> usize {
    ((share * PERIODS as f64) as usize).min(PERIODS - 1)
}
