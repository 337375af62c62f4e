//! What every step does: it follows the rows of its operands, and writes its own.
//!
//! What a term does across a stretch may be known only when that has ended. So each row first closes
//! the stretch before it, which may add rows, and `finish` closes the last.

use super::sample::Sink;
use super::walk::Row;
use crate::engine::export::decimal::Wide;
use crate::ir::{Float, Int};

/// Where a step works, and where its rows go.
#[derive(Clone, Copy)]
pub struct Site<'s, 'a> {
    /// The address that the step's own fields are counted from.
    pub base: Int<'a>,
    pub arguments: &'s [Float<'a>],
    /// The ticks of its `Step::length`.
    pub length: Int<'a>,
    pub tick_length: Wide<'a>,
    /// The address of the `KEPT_WORDS` that a mean keeps for its nth row.
    pub kept: &'s dyn Fn(Int<'a>) -> Int<'a>,
    pub sink: &'s dyn Sink<'a>,
}

impl<'a> Site<'_, 'a> {
    /// A window of no width would have no time to divide by.
    pub fn width(self) -> Int<'a> {
        self.length.max(1)
    }
}

/// A step, with the offsets of what it remembers.
pub trait Follower {
    fn start(&self, _base: Int) {}

    fn push<'a>(&self, site: Site<'_, 'a>, row: &Row<'a>);

    /// `end` is the last tick of the trace.
    fn finish<'a>(&self, _site: Site<'_, 'a>, _end: Int<'a>) {}

    /// For a stream: gives the position before which no later row can change the result, given that of
    /// the operands. There are two positions to a tick.
    fn settle<'a>(&self, _site: Site<'_, 'a>, operands: Int<'a>) -> Int<'a> {
        operands
    }
}

/// `width × count / parts`, though that product could overflow.
pub fn share_of<'a>(width: Int<'a>, count: Int<'a>, parts: i64) -> Int<'a> {
    let whole = width / parts;
    let rest = width - whole * parts;
    whole * count + rest * count / parts
}
