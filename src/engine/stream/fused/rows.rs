//! The ring of rows. A row is known by its offset in the state.
//!
//! A row has the position at which it ends, and then a key in each column. A guard stands for the time
//! before the first row. It lies just before the ring, so that it is never overwritten, and a tap
//! that never moves may stay on it.

use crate::engine::export::layout::{Layout, record};
use crate::engine::stream::position::NEVER;
use crate::ir::{Int, WORD};

/// The offset in a row of its end.
pub const END: i32 = 0;

/// The rows that the ring holds besides those of one window: the one before, and the one that arrives.
pub const EXTRA_ROWS: i64 = 2;

record!(RowFields {
    /// The offset after the ring.
    limit,
    /// The latest row, and the place for the next.
    last,
    free,
});

#[derive(Clone, Copy)]
pub struct Rows {
    pub fields: RowFields,
    pub guard: i64,
    pub bytes: i64,
}

impl Rows {
    /// The offset in a row of a column.
    pub fn column(index: usize) -> i32 {
        WORD * (1 + index as i32)
    }

    /// The ring must come right after this layout.
    pub fn new(layout: &mut Layout, columns: usize) -> Self {
        Self {
            fields: RowFields::new(layout),
            guard: layout.take(1 + columns).into(),
            bytes: Self::column(columns).into(),
        }
    }

    pub fn first(self) -> i64 {
        self.guard + self.bytes
    }

    pub fn start(self, state: Int) {
        let code = state.code();
        state.store(self.fields.last, code.int(self.guard));
        state.store(self.fields.free, code.int(self.first()));

        // `oldest_tick` finds the start of the first row here.
        let before_first = self.previous(state, code.int(self.first()));
        (state + before_first).store(END, code.int(0));
    }

    pub fn next<'a>(self, state: Int<'a>, row: Int<'a>) -> Int<'a> {
        let row = row + self.bytes;
        let is_inside = row.lt(state.load_fixed(self.fields.limit));
        is_inside.choose(row, state.code().int(self.first()))
    }

    pub fn previous<'a>(self, state: Int<'a>, row: Int<'a>) -> Int<'a> {
        let limit = state.load_fixed(self.fields.limit);
        row.eq(self.first()).choose(limit, row) - self.bytes
    }

    /// The tick of the row that is `max_samples` before the next one, which must exist.
    pub fn oldest_tick(self, state: Int) -> Int {
        // The row before that one ends there, and is the oldest that the next row leaves in the ring.
        let oldest = self.next(state, state.load(self.fields.free));
        (state + oldest).load(END).signed_shift(1)
    }

    /// Adds a row with a key for each column. It lasts until the next is added.
    pub fn push<'a>(self, state: Int<'a>, start: Int<'a>, keys: &[Int<'a>]) {
        let last = state.load(self.fields.last);
        let row = state.load(self.fields.free);
        state.store(self.fields.free, self.next(state, row));
        state.store(self.fields.last, row);

        (state + last).store(END, start);
        Self::fill(state + row, keys);
    }

    pub fn fill<'a>(address: Int<'a>, keys: &[Int<'a>]) {
        address.store(END, address.code().int(NEVER));
        for (index, key) in keys.iter().enumerate() {
            address.store(Self::column(index), *key);
        }
    }
}
