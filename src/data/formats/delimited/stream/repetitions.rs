//! Counts the values that are lost where rows share their instants.

use super::order::Instant;
use crate::data::layout::repeats::Loss;

/// What joining the rows of each instant has cost so far.
#[derive(Default)]
pub struct Repetitions {
    instants: usize,
    rows: usize,
    loss: Loss,
}

impl Repetitions {
    #[inline]
    pub fn count(&mut self, instant: &Instant) {
        self.instants += 1;
        self.rows += instant.rows;
        if !instant.has_lost_values {
            return;
        }

        if self.loss.instants == 0 {
            self.loss.first_row = instant.line;
        }
        self.loss.instants += 1;
        self.loss.rows += instant.rows - 1;
    }

    /// The first line with a value that was lost, if `load` would refuse a file of these rows.
    pub fn refused_line(&self) -> Option<usize> {
        let is_large = self.loss.is_large(self.instants, self.rows);
        is_large.then_some(self.loss.first_row)
    }

    /// Whether it would, whatever rows follow.
    pub fn is_surely_refused(&self) -> bool {
        self.loss.is_large(usize::MAX, usize::MAX)
    }
}
