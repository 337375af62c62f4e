//! A straight piece of a signal, and where such pieces are written.

use crate::engine::operators::order::Order;
use crate::ir::{Float, Int, Sense};
use crate::logic::TICK_SCALE;

/// The positions `start..end`. If a value is infinite, the other is the same.
#[derive(Clone, Copy)]
pub struct Segment<'a> {
    pub start: Int<'a>,
    pub end: Int<'a>,
    /// The value at the tick of `start`, or just after it.
    pub from: Float<'a>,
    /// The value at the tick of `end`, or just before it.
    pub to: Float<'a>,
}

/// A signal that is being written.
pub trait SegmentSink<'a> {
    /// The first position of the signal.
    fn begin(&self) -> Int<'a>;

    /// A window writes no segment that starts at this position or later.
    fn limit(&self) -> Int<'a>;

    /// Adds a segment, which is not empty and meets the last. It may join two that are level.
    fn write(&self, segment: Segment<'a>);

    // Only a window needs the rest.
    fn last(&self) -> Segment<'a>;

    fn retract(&self);

    /// Gives the last segment an earlier end.
    fn cut(&self, end: Int<'a>, to: Float<'a>);
}

/// The generated twin of `logic::interpolate`, for a tick strictly inside a finite line.
pub fn interpolate<'a>(
    from: Float<'a>,
    to: Float<'a>,
    elapsed: Int<'a>,
    length: Int<'a>,
) -> Float<'a> {
    from + (to - from) * (elapsed.to_float() * TICK_SCALE) / (length.to_float() * TICK_SCALE)
}

/// The tick of a position. A window's positions may be negative.
pub fn tick(position: Int) -> Int {
    position.signed_shift(1)
}

impl<'a> Segment<'a> {
    pub fn level(start: Int<'a>, end: Int<'a>, value: Float<'a>) -> Self {
        Self {
            start,
            end,
            from: value,
            to: value,
        }
    }

    pub fn ticks(self) -> Int<'a> {
        tick(self.end) - tick(self.start)
    }

    /// Its value at the tick of a position, or at the end that is nearer to that.
    pub fn at(self, position: Int<'a>) -> Float<'a> {
        let code = position.code();
        let elapsed = tick(position) - tick(self.start);
        let value = code.var(self.from);

        // Most often the position is an end, which needs no division.
        code.when(elapsed.gt(0), || {
            value.set(self.to);
            code.when(elapsed.lt(self.ticks()), || {
                code.when(self.from.ne(self.to), || {
                    value.set(interpolate(self.from, self.to, elapsed, self.ticks()));
                });
            });
        });
        value.get()
    }

    /// The same line on some of its positions.
    pub fn within(self, start: Int<'a>, end: Int<'a>) -> Self {
        Self {
            start,
            end,
            from: self.at(start),
            to: self.at(end),
        }
    }

    /// Its two values, as a walk meets them.
    pub fn ends(self, order: Order) -> [Float<'a>; 2] {
        match order {
            Order::Forward => [self.from, self.to],
            Order::Backward => [self.to, self.from],
        }
    }

    pub fn best(self, sense: Sense) -> Float<'a> {
        self.from.best(self.to, sense)
    }

    /// The better of two that span the same positions, and do not cross.
    pub fn merged(self, other: Self, sense: Sense) -> Self {
        Self {
            from: self.from.best(other.from, sense),
            to: self.to.best(other.to, sense),
            ..self
        }
    }
}
