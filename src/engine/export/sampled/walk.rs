//! Reads several terms together, at each tick where any of them has a row.
//!
//! ```text
//! x, linear      0 at tick 0, 4 at tick 4
//! y, held        7 at tick 0, 9 at tick 1
//!
//! the rows       0: (0, 7)      1: (1, 9)      4: (4, 9)
//! ```

use super::sample::{Sample, Stretch};
use crate::engine::plan::Shape;
use crate::ir::{Bool, Float, Int, Var};

/// Later than any tick, even when it is doubled into a position.
const NO_TICK: i64 = 1 << 61;

/// Where a term's rows lie. They are counted in bytes.
pub trait Track<'a> {
    fn shape(&self) -> Shape;

    /// The bytes from one row to the next.
    fn stride(&self) -> i64;

    fn first(&self) -> i64;

    /// One stride before the first if there are no rows yet.
    fn last(&self) -> Int<'a>;

    fn sample(&self, row: Int<'a>) -> Sample<'a>;

    fn tick(&self, row: Int<'a>) -> Int<'a>;
}

/// One operand at the tick of a row.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub before: Float<'a>,
    pub value: Float<'a>,
    /// Whether it has a row of its own there.
    pub is_own: Bool<'a>,
}

pub struct Row<'a> {
    pub tick: Int<'a>,
    pub operands: Vec<Reading<'a>>,
}

impl<'a> Row<'a> {
    pub fn sample(&self, operand: usize) -> Sample<'a> {
        let Reading { before, value, .. } = self.operands[operand];
        Sample {
            tick: self.tick,
            before,
            value,
        }
    }
}

pub struct Cursor<'a, T> {
    track: T,
    /// The last row that has been passed.
    pub row: Var<'a, i64>,
    next_tick: Var<'a, i64>,
}

impl<'a, T: Track<'a>> Cursor<'a, T> {
    pub fn new(track: T, row: Int<'a>) -> Self {
        let code = row.code();
        Self {
            row: code.var(row),
            next_tick: code.var(tick_after(&track, row)),
            track,
        }
    }

    /// Moves to a tick that is no later than its next row.
    pub fn move_to(&self, tick: Int<'a>) -> Reading<'a> {
        self.read(tick, self.next_tick.get().eq(tick))
    }

    fn read(&self, tick: Int<'a>, is_own: Bool<'a>) -> Reading<'a> {
        let code = tick.code();
        let track = &self.track;
        let passed = self.row.get();
        let row = passed + is_own.bits() * track.stride();
        self.row.set(row);
        self.next_tick.set(tick_after(track, row));

        // Before its first row a term has its first value.
        let earlier = track.sample(passed.max(track.first()));
        if track.shape() == Shape::Held {
            return Reading {
                before: earlier.value,
                value: track.sample(row.max(track.first())).value,
                is_own,
            };
        }

        let later = track.sample((passed + track.stride()).min(track.last()));
        let stretch = Stretch::between(earlier, later);
        let before = code.var(stretch.to);
        let value = code.var(later.value);
        code.when(is_own.negated(), || {
            let is_past_the_last = passed.eq(track.last());
            before.set(is_past_the_last.choose(earlier.value, stretch.at(tick)));
            value.set(before.get());
        });

        Reading {
            before: before.get(),
            value: value.get(),
            is_own,
        }
    }
}

fn tick_after<'a>(track: &impl Track<'a>, row: Int<'a>) -> Int<'a> {
    // Memory past the last row may never have been written, so it is not read.
    let last = track.last();
    let tick = track.tick((row + track.stride()).min(last));
    row.lt(last).choose(tick, row.code().int(NO_TICK))
}

/// There is at least one cursor.
pub struct Walk<'a, T> {
    pub cursors: Vec<Cursor<'a, T>>,
    /// Whether they are known to have the same ticks.
    pub are_in_step: bool,
}

impl<'a, T: Track<'a>> Walk<'a, T> {
    /// Visits each row whose tick is below `until`.
    pub fn each_row(&self, until: Int<'a>, visit: impl FnOnce(&Row<'a>)) {
        until.code().while_(
            || self.next_tick().lt(until),
            || {
                let tick = self.next_tick();
                if !self.are_in_step {
                    return visit(&self.row_at(tick));
                }

                let always = tick.code().int(0).eq(0);
                let operands = self.cursors.iter().map(|it| it.read(tick, always));
                visit(&Row {
                    tick,
                    operands: operands.collect(),
                });
            },
        );
    }

    /// The tick must be no later than the next row.
    pub fn row_at(&self, tick: Int<'a>) -> Row<'a> {
        let operands = self.cursors.iter().map(|cursor| cursor.move_to(tick));
        Row {
            tick,
            operands: operands.collect(),
        }
    }

    pub fn next_tick(&self) -> Int<'a> {
        let count = if self.are_in_step { 1 } else { usize::MAX };
        let ticks = self.cursors.iter().take(count);
        let earliest = ticks.map(|cursor| cursor.next_tick.get()).reduce(Int::min);
        earliest.expect("some term is read")
    }
}
