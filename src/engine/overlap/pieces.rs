//! Where a run of windows is cut into pieces.

use std::ops::Range;

use crate::logic::{Samples, rows_through};

/// Some ticks of a run. Its last is the first of the next piece.
#[derive(Clone, Copy)]
pub struct Piece {
    pub from: i64,
    pub to: i64,
    /// `None` if it is too near an end of its window to be shared.
    pub node: Option<Node>,
}

/// Some rows of a run: a power of two of them, from a multiple of that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    first: usize,
    rows: usize,
}

/// How many ticks beyond its ends a piece can depend on.
#[derive(Clone, Copy)]
pub struct Margins {
    pub back: i64,
    pub ahead: i64,
}

/// A run, in blocks of a power of two of rows.
#[derive(Clone, Copy)]
pub struct Blocks<'a> {
    pub run: &'a Samples<'a>,
    pub size: usize,
}

impl Node {
    /// The fewest that make up some rows, in order.
    pub fn all_in(mut rows: Range<usize>) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let level = rows.len().checked_ilog2()?.min(rows.start.trailing_zeros());
            let first = rows.start;
            rows.start += 1 << level;
            Some(Self {
                first,
                rows: 1 << level,
            })
        })
    }

    pub fn halves(self) -> Option<[Self; 2]> {
        let rows = self.rows / 2;
        (rows > 0).then(|| [self.first, self.first + rows].map(|first| Self { first, rows }))
    }

    pub fn piece(self, run: &Samples) -> Piece {
        Piece {
            from: tick_of(run, self.first),
            to: tick_of(run, self.first + self.rows),
            node: Some(self),
        }
    }
}

impl Piece {
    pub fn unshared(from: i64, to: i64) -> Self {
        Self {
            from,
            to,
            node: None,
        }
    }
}

/// Rows after the last are just after the end.
pub fn tick_of(run: &Samples, row: usize) -> i64 {
    let tick = run.ticks.get(row).copied().unwrap_or(run.end + 1);
    tick.max(run.origin)
}

impl Blocks<'_> {
    /// The rows of the blocks within some ticks of a window that read nothing outside it.
    pub fn inside(self, ticks: Piece, window: &Samples, margins: Margins) -> Range<usize> {
        // A window that starts or ends between two rows cuts the line between them.
        let first_row = window.ticks.iter().find(|tick| **tick >= window.origin);
        let earliest = first_row.unwrap_or(&window.end) + margins.back;
        let latest = window.ticks[window.ticks.len() - 1] - margins.ahead;

        let from = ticks.from.max(earliest);
        let to = ticks.to.min(latest);
        if from >= to {
            return 0..0;
        }
        self.ceiling(from)..self.floor(to)
    }

    /// The last row at or before a tick that starts a block.
    pub fn floor(self, tick: i64) -> usize {
        (rows_through(self.run.ticks, tick) - 1) & !(self.size - 1)
    }

    /// The first at or after it, which may lie past the run.
    pub fn ceiling(self, tick: i64) -> usize {
        (rows_through(self.run.ticks, tick - 1) + self.size - 1) & !(self.size - 1)
    }

    /// Adds the pieces of some ticks of a window to a list.
    pub fn cut(self, ticks: Piece, window: &Samples, margins: Margins, pieces: &mut Vec<Piece>) {
        let rows = self.inside(ticks, window, margins);
        if rows.is_empty() {
            return pieces.push(ticks);
        }

        pieces.push(Piece::unshared(ticks.from, tick_of(self.run, rows.start)));
        pieces.extend(Node::all_in(rows.clone()).map(|node| node.piece(self.run)));
        pieces.push(Piece::unshared(tick_of(self.run, rows.end), ticks.to));
    }
}
