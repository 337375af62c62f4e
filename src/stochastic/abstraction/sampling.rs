//! An equilibrium from one long run of the fast reactions, where the states are too many to list.
//!
//! The run is cut into batches. The spread of their means gives both the error of the whole mean and
//! the length of its memory, and the run doubles until both are small.

use super::equilibrium::{Equilibrium, Visits};
use super::walk::{Unlearned, Walk};

const BATCHES: usize = 32;
const MIN_EVENTS: usize = 1 << 14;
const MAX_EVENTS: usize = 1 << 22;
/// A batch must last this many memories, for batches to be nearly independent.
const MIN_MEMORIES: f64 = 10.0;

/// `precision` is the greatest standard error of a mean, as a share of it.
pub fn estimate(walk: &mut Walk, precision: f64) -> Result<Equilibrium, Unlearned> {
    let mut visits = Visits::new(walk);
    let mut events = MIN_EVENTS;
    while events <= MAX_EVENTS {
        while visits.weights.len() < events {
            visits.add(walk);
            let stay = walk.step()?;
            visits.weights.push(stay);
            visits.total_rates.push(1.0 / stay);
        }

        let memories = visits
            .values
            .iter()
            .map(|it| memory(&visits, it, precision));
        if let Some(memories) = memories.collect() {
            return Ok(Equilibrium::new(&visits, memories));
        }
        events *= 2;
    }
    Err(Unlearned::Unsettled)
}

/// `None` if the run is too short for this factor.
fn memory(visits: &Visits, values: &[f64], precision: f64) -> Option<f64> {
    let variance = visits.variance(values);
    if variance == 0.0 {
        return Some(0.0);
    }

    let mean = visits.mean(values.iter().copied());
    let length = values.len() / BATCHES;
    let mut squares = 0.0;
    for (values, weights) in values.chunks(length).zip(visits.weights.chunks(length)) {
        let departures = values.iter().zip(weights).map(|(a, b)| (a - mean) * b);
        squares += departures.sum::<f64>().powi(2);
    }

    // The variance of a mean over a long time T is 2 × variance × memory / T.
    let duration: f64 = visits.weights.iter().sum();
    let error = squares.sqrt() / duration;
    let memory = error * error * duration / (2.0 * variance);

    let is_long = MIN_MEMORIES * memory <= duration / BATCHES as f64;
    (is_long && error <= precision * mean).then_some(memory)
}
