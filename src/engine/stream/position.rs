//! Positions in a stream, which are those of `engine::operators`.

use crate::engine::export::clock::StreamClock;
use crate::ir::{Float, Int};

/// Beyond every position of a stream.
pub const NEVER: i64 = 1 << 60;

pub fn earliest<'a>(positions: impl Iterator<Item = Int<'a>>) -> Int<'a> {
    positions.reduce(Int::min).expect("some signal is read")
}

/// Where one stretch ends and the next starts, as a caller sees it.
#[derive(Clone, Copy)]
pub struct Border<'a> {
    pub time: Float<'a>,
    /// 1 if the instant belongs to the earlier stretch, and else 0.
    pub is_after_instant: Int<'a>,
}

impl<'a> Border<'a> {
    /// The one just before a position.
    pub fn new(clock: StreamClock, state: Int<'a>, position: Int<'a>) -> Self {
        Self {
            time: clock.time(state, position >> 1),
            is_after_instant: position & 1,
        }
    }
}
