//! A set of positions, as a sorted list of intervals that do not touch.
//!
//! A list changes mostly at its two ends, but a window's far edge also changes it further in. So it is
//! kept in a ring as a *rotation*, and is turned until the place to change is at the ring's ends. This
//! is a gap buffer whose gap can also pass from the last interval to the first in one step.
//!
//! ```text
//! A B C D E in a ring      C D E A B _ _      `turn` is 2, and B or C can be changed at once
//! ```
//!
//! A list is never empty: it starts with an interval that lies before all time.

use crate::engine::export::layout::{Layout, record};
use crate::engine::stream::position::NEVER;
use crate::ir::{Code, Int, WORD};

/// The offsets in an interval of its first position, and of the one after its last.
pub const FROM: i32 = 0;
pub const TO: i32 = WORD;
pub const INTERVAL_BYTES: i64 = 2 * WORD as i64;

record!(Fields {
    /// Where the ring lies, and how many intervals it has room for.
    offset,
    capacity,
    /// The slot at which the ring's contents start, and the index in the list of what it has.
    head,
    turn,
    count,
    /// The offset of the list's last interval.
    last,
});

pub const FIELDS: Fields = Fields::new(&mut Layout(0));
pub const FIELD_WORDS: usize = size_of::<Fields>() / size_of::<i32>();

/// One list, at run time.
#[derive(Clone, Copy)]
pub struct Intervals<'a> {
    /// The address that offsets count from.
    pub base: Int<'a>,
    /// The address of its `Fields`.
    pub fields: Int<'a>,
}

impl<'a> Intervals<'a> {
    /// For a function that takes the base and the fields first.
    pub fn from_parameters(code: &'a Code) -> Self {
        Self {
            base: code.parameter(0).named("base"),
            fields: code.parameter(1).named("list"),
        }
    }

    /// Leaves only the interval before all time.
    pub fn clear(self) {
        let code = self.base.code();
        self.straighten(code.int(1));
        self.last().store(FROM, code.int(-NEVER));
        self.last().store(TO, code.int(-NEVER));
    }

    /// Says that the ring has so many intervals, in order from its first slot.
    pub fn straighten(self, count: Int<'a>) {
        let zero = self.base.code().int(0);
        self.fields.store(FIELDS.head, zero);
        self.fields.store(FIELDS.turn, zero);
        self.fields.store(FIELDS.count, count);

        let last = self.fields.load(FIELDS.offset) + (count - 1) * INTERVAL_BYTES;
        self.fields.store(FIELDS.last, last);
    }

    pub fn count(self) -> Int<'a> {
        self.fields.load(FIELDS.count)
    }

    /// The address of the last interval.
    pub fn last(self) -> Int<'a> {
        self.base + self.fields.load(FIELDS.last)
    }

    /// The address of an interval, by its index in the list.
    pub fn at(self, index: Int<'a>) -> Int<'a> {
        let turned = index - self.fields.load(FIELDS.turn);
        let along = turned.lt(0).choose(turned + self.count(), turned);
        self.slot(self.wrapped(self.fields.load(FIELDS.head) + along))
    }

    /// The address of a slot of the ring.
    pub fn slot(self, slot: Int<'a>) -> Int<'a> {
        self.base + self.fields.load(FIELDS.offset) + slot * INTERVAL_BYTES
    }

    /// The slot of a number that is below twice the capacity.
    pub fn wrapped(self, number: Int<'a>) -> Int<'a> {
        let capacity = self.fields.load(FIELDS.capacity);
        number.lt(capacity).choose(number, number - capacity)
    }

    /// Gives the index of the first interval that ends after a position, or else their count.
    pub fn find(self, position: Int<'a>) -> Int<'a> {
        let code = position.code();
        let count = self.count();
        let low = code.var(count - self.last().load(TO).gt(position).bits());

        code.when(position.lt(self.last().load(FROM)), || {
            let high = code.var(count - 1);
            low.set(code.int(0));
            code.while_(
                || low.get().lt(high.get()),
                || {
                    let middle = (low.get() + high.get()) >> 1;
                    let is_over = self.at(middle).load(TO).le(position);
                    low.set(is_over.choose(middle + 1, low.get()));
                    high.set(is_over.choose(high.get(), middle));
                },
            );
        });
        low.get()
    }
}

/// Copies an interval.
pub fn copy<'a>(from: Int<'a>, to: Int<'a>) {
    to.store(FROM, from.load(FROM));
    to.store(TO, from.load(TO));
}
