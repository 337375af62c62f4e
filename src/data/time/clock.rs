//! When the samples of a trace were taken.

use std::sync::Arc;

use crate::logic::Tick;

#[derive(Clone, Debug)]
pub struct Clock {
    /// One for each row, strictly increasing from 0.
    pub ticks: Arc<[i64]>,
    pub tick: Tick,
    /// The ticks between rows, if there are two or more and they are evenly spaced.
    pub step: Option<i64>,
}

impl Clock {
    pub(super) fn new(ticks: Arc<[i64]>, tick: Tick) -> Self {
        // The first tick is 0, so the second is the first step.
        let first_step = ticks.get(1).copied();
        let step =
            first_step.filter(|&step| ticks.windows(2).all(|pair| pair[1] - pair[0] == step));
        Self { ticks, tick, step }
    }

    /// Uses the other's ticks if they are the same, so that monitors find them in cache. True if the
    /// clocks are then one.
    pub(in crate::data) fn share_with(&mut self, other: &Self) -> bool {
        if !Arc::ptr_eq(&self.ticks, &other.ticks) && self.ticks == other.ticks {
            self.ticks = other.ticks.clone();
        }
        Arc::ptr_eq(&self.ticks, &other.ticks) && self.tick == other.tick
    }
}
