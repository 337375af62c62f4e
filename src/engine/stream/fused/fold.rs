//! A window or an until over the rows between two taps.
//!
//! The rows up to `split` are the front stack: each has been overwritten by what it and the later
//! rows of that stack come to. The rest are summed up in the state as they enter. Once the front stack
//! has run out, all the rows become the new one.
//!
//! ```text
//! the greatest of     5   1   4 | 2   3
//! is kept as          5   4   4 | 2   3       and 3 for those after the split
//! ```
//!
//! An until is the same with a second column: rows come to the best witness among them, and the worst
//! of the left side. A row that is counted twice changes neither, which saves asking if a tap has moved.

use super::rows::Rows;
use crate::engine::operators::Level;
use crate::ir::{Int, Sense};

/// A column, and the field that holds what its rows after the split come to.
#[derive(Clone, Copy)]
pub struct Side {
    pub column: usize,
    pub back: i32,
}

#[derive(Clone, Copy)]
pub struct Fold {
    pub sense: Sense,
    /// The taps on its first row and on its last.
    pub head: usize,
    pub tail: usize,
    /// The field that holds the last row of the front stack.
    pub split: i32,
    pub witness: Side,
    /// Only an until has one.
    pub left: Option<Side>,
}

/// What some rows come to.
#[derive(Clone, Copy)]
struct Summary<'a> {
    witness: Int<'a>,
    left: Option<Int<'a>>,
}

impl Fold {
    pub fn start(self, state: Int, rows: Rows) {
        state.store(self.split, state.code().int(rows.guard));
        self.empty_back(state);
    }

    /// Its key, once its head has gone from `old_head` to `head`. Each tap moves one row at most.
    pub fn key<'a>(
        self,
        state: Int<'a>,
        rows: Rows,
        old_head: Int<'a>,
        [head, tail]: [Int<'a>; 2],
    ) -> Int<'a> {
        let code = state.code();
        let back = self.then(self.load(state, in_state), self.load(state + tail, in_row));
        self.store(state, in_state, back);

        // Each row is turned over once, which keeps the cost constant on average.
        code.rarely(old_head.eq(state.load(self.split)), || {
            code.when(head.ne(old_head), || {
                self.turn_over(state, rows, head, tail)
            });
        });

        let front = self.load(state + head, in_row);
        self.then(front, self.load(state, in_state)).witness
    }

    /// Makes all the rows the front stack.
    fn turn_over<'a>(self, state: Int<'a>, rows: Rows, head: Int<'a>, tail: Int<'a>) {
        let code = state.code();
        let last = self.load(state + tail, in_row);
        let witness = code.var(last.witness);
        let left = last.left.map(|key| code.var(key));

        let row = code.var(tail);
        code.while_(
            || row.get().ne(head),
            || {
                row.set(rows.previous(state, row.get()));
                let later = Summary {
                    witness: witness.get(),
                    left: left.as_ref().map(|key| key.get()),
                };
                let all = self.then(self.load(state + row.get(), in_row), later);
                self.store(state + row.get(), in_row, all);

                witness.set(all.witness);
                if let (Some(left), Some(key)) = (&left, all.left) {
                    left.set(key);
                }
            },
        );

        state.store(self.split, tail);
        self.empty_back(state);
    }

    fn empty_back(self, state: Int) {
        let code = state.code();
        let nothing = Summary {
            witness: i64::bottom(code, self.sense),
            left: Some(i64::top(code, self.sense)),
        };
        self.store(state, in_state, nothing);
    }

    /// Some rows followed by later ones.
    fn then<'a>(self, earlier: Summary<'a>, later: Summary<'a>) -> Summary<'a> {
        let and = self.sense.dual();
        let reached = earlier
            .left
            .map_or(later.witness, |left| left.best(later.witness, and));
        Summary {
            witness: earlier.witness.best(reached, self.sense),
            left: earlier
                .left
                .zip(later.left)
                .map(|(first, second)| first.best(second, and)),
        }
    }

    fn load(self, base: Int, offset: fn(Side) -> i32) -> Summary {
        Summary {
            witness: base.load(offset(self.witness)),
            left: self.left.map(|side| base.load(offset(side))),
        }
    }

    fn store<'a>(self, base: Int<'a>, offset: fn(Side) -> i32, summary: Summary<'a>) {
        base.store(offset(self.witness), summary.witness);
        if let Some((side, key)) = self.left.zip(summary.left) {
            base.store(offset(side), key);
        }
    }
}

fn in_state(side: Side) -> i32 {
    side.back
}

fn in_row(side: Side) -> i32 {
    Rows::column(side.column)
}
