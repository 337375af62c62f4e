//! A window's bounds, as the way that it moves each piece. `operators::View` explains it.

use super::terms::{Inputs, Scalar};
use crate::engine::operators::Reach;
use crate::logic::{CoreTerm, Direction, FARTHEST, Interval, ticks};

/// A `Reach` whose bounds are quick to read.
pub struct Bounds {
    interval: Option<Interval<Scalar>>,
    direction: Direction,
}

#[derive(Clone, Copy)]
pub struct View {
    start_mask: i64,
    start_offset: i64,
    end_mask: i64,
    end_offset: i64,
}

impl Bounds {
    pub fn of(reach: &Reach) -> Self {
        let interval = reach.interval().map(|interval| Interval {
            low: scalar(&interval.low),
            high: scalar(&interval.high),
            open: interval.open,
        });
        Self {
            interval,
            direction: reach.direction(),
        }
    }

    #[inline]
    pub fn view(&self, inputs: &impl Inputs) -> View {
        let Some(Interval { low, high, open }) = self.interval else {
            let offset = i64::from(self.direction == Direction::Past);
            return View::new([!1, offset], [!1, offset]);
        };

        let low = ticks(low.value(inputs), inputs.frame().ticks_per_unit);
        let high = ticks(high.value(inputs), inputs.frame().ticks_per_unit);
        // A bound below zero acts as a closed zero.
        let low_open = i64::from(open.low && low >= 0);
        let high_open = i64::from(open.high);
        let low = low.max(0);

        match self.direction {
            // An empty window moves every piece beyond the end of any trace.
            _ if high - low < (low_open | high_open) => {
                View::new([!0, 4 * FARTHEST], [!0, 4 * FARTHEST])
            }
            Direction::Future => {
                View::new([!high_open, high_open - 2 * high], [!low_open, -2 * low])
            }
            Direction::Past => View::new([!low_open, 2 * low + low_open], [!high_open, 2 * high]),
        }
    }
}

fn scalar(bound: &CoreTerm) -> Scalar {
    Scalar::of(bound).unwrap_or_else(|| Scalar::Number(bound.value(&[])))
}

impl View {
    #[inline]
    fn new([start_mask, start_offset]: [i64; 2], [end_mask, end_offset]: [i64; 2]) -> Self {
        Self {
            start_mask,
            start_offset,
            end_mask,
            end_offset,
        }
    }

    /// The first position that sees a piece with this start. It may lie outside the trace.
    #[inline(always)]
    pub fn seen_from(self, start: i64) -> i64 {
        (start & self.start_mask) + self.start_offset
    }

    /// The first position that no longer sees a piece with this end.
    #[inline(always)]
    pub fn seen_until(self, end: i64) -> i64 {
        (end & self.end_mask) + self.end_offset
    }

    /// Whether it sees one piece at a time, as `F[1, 1]` does.
    #[inline]
    pub fn is_shift(self) -> bool {
        self.start_mask == self.end_mask && self.start_offset == self.end_offset
    }

    /// The positions that the window is sure to span. Each open end may take one off.
    #[inline]
    pub fn width(self) -> i64 {
        self.end_offset - self.start_offset - 2
    }
}
