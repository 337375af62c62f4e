//! Tells a counter that starts again from rows that are merely late, with no list of the times so far.
//!
//! ```text
//! 0 1 2 3 | 0.5 1.5 2.5        a restart: these overlap an even stretch near the start
//! 0 1 2 3 7 8 | 4 5 6          late rows, which fill a hole
//! 0 1 2 3 4 5 6 7 | 5 6 7      rows that were sent again
//! ```
//!
//! A restart drops the deadlines that are open, so in doubt the rows are late.

use crate::base::decimal::Decimal;
use crate::data::time::restart::MIN_RUN_ROWS;

/// A step that is so many times another has room for a row that has not come.
const HOLE_RATIO: f64 = 1.5;

/// The samples from a run's first up to its first hole.
pub struct EvenStart {
    first: Decimal,
    last: Decimal,
    step: Option<f64>,
    has_ended: bool,
}

impl EvenStart {
    pub fn new(first: Decimal) -> Self {
        Self {
            first,
            last: first,
            step: None,
            has_ended: false,
        }
    }

    #[inline]
    pub fn extend(&mut self, time: Decimal) {
        if self.has_ended {
            return;
        }
        let step = distance(self.last, time);
        let usual = *self.step.get_or_insert(step);

        self.has_ended = step > usual * HOLE_RATIO || usual > step * HOLE_RATIO;
        if !self.has_ended {
            self.last = time;
        } else if step < usual {
            // The steps so far were the holes.
            self.last = self.first;
        }
    }

    /// Whether some rising and distinct `times` start a run, if the clock had reached `latest`.
    pub fn is_restarted_by(&self, times: &[Decimal], latest: Decimal) -> bool {
        let &[from, .., to] = times else {
            return false;
        };
        // A clock that is back where it started needs less proof.
        if from.compare(self.first).is_le() {
            return true;
        }

        times.len() >= MIN_RUN_ROWS
            && from.compare(self.last).is_le()
            && distance(self.first, from) < distance(from, latest)
            && self.step.is_some_and(|step| distance(from, to) >= step)
    }
}

fn distance(from: Decimal, to: Decimal) -> f64 {
    to.minus(from).map_or(f64::INFINITY, Decimal::to_f64)
}
