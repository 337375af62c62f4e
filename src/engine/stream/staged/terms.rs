//! The rows of terms in rings. A piece has its tick as a position, its value, and for a line the value
//! that it approached.

use super::ring::{Reader, Ring, Writer, all_settled};
use crate::engine::export::sampled::{Cursor, Row, Sample, Sink, Track, Walk, is_unknown};
use crate::engine::plan::Shape;
use crate::ir::{Bool, Int, WORD};

fn load_sample(address: Int, shape: Shape) -> Sample {
    let value = address.load_float(WORD);
    Sample {
        tick: address.load(0).signed_shift(1),
        before: match shape {
            Shape::Held => value,
            Shape::Linear => address.load_float(2 * WORD),
        },
        value,
    }
}

impl<'a> Sink<'a> for Writer<'a> {
    fn shape(&self) -> Shape {
        self.ring.shape
    }

    /// A row counts even if it is like the last, as `deriv` can tell.
    fn push(&self, sample: Sample<'a>) {
        let next = self.next_address();
        next.store(0, sample.tick * 2);
        next.store(WORD, sample.value);
        if self.shape() == Shape::Linear {
            next.store(2 * WORD, sample.before);
        }
        self.top.advance(self.ring.piece_bytes());
    }

    fn is_empty(&self) -> Bool<'a> {
        self.top.get().eq(0)
    }

    fn last(&self) -> Sample<'a> {
        load_sample(self.last_address(), self.shape())
    }

    fn retract(&self, count: Int<'a>) {
        self.advance(count * -1);
    }
}

/// How far a term is settled, if no row is still to come before some position.
pub fn settled_rows<'a>(sink: &Writer<'a>, position: Int<'a>) -> Int<'a> {
    if sink.shape() == Shape::Held {
        return position;
    }

    // A line is not known past its last row, unless that starts a gap.
    let last = sink.last();
    is_unknown(last.value).choose(position, position.min(last.tick * 2 + 1))
}

pub struct Rows<'a> {
    ring: Ring,
    state: Int<'a>,
    top: Int<'a>,
}

impl<'a> Track<'a> for Rows<'a> {
    fn shape(&self) -> Shape {
        self.ring.shape
    }

    fn stride(&self) -> i64 {
        self.ring.piece_bytes()
    }

    fn first(&self) -> i64 {
        self.stride()
    }

    fn last(&self) -> Int<'a> {
        self.top
    }

    fn sample(&self, row: Int<'a>) -> Sample<'a> {
        load_sample(self.ring.region.at(self.state, row), self.shape())
    }

    fn tick(&self, row: Int<'a>) -> Int<'a> {
        self.ring.start_of(self.state, row) >> 1
    }
}

/// Calls `visit` at each newly settled row of some terms, and gives the position up to which they are
/// all settled. With the tick of the `latest` row that it was given, it also gets one at the last
/// instant that is settled.
pub fn read_rows<'a>(
    state: Int<'a>,
    readers: &[Reader],
    latest: Option<&dyn Fn() -> Int<'a>>,
    visit: impl FnOnce(&Row<'a>),
) -> Int<'a> {
    let code = state.code();
    let settled = all_settled(state, readers);
    let cursors = readers.iter().map(|reader| {
        let rows = Rows {
            ring: reader.ring,
            state,
            top: state.load(reader.ring.top),
        };
        Cursor::new(rows, state.load(reader.cursor))
    });
    let walk = Walk {
        cursors: cursors.collect(),
        are_in_step: readers.len() == 1 && latest.is_none(),
    };

    let until = (settled + 1) >> 1;
    match latest {
        None => walk.each_row(until, visit),
        Some(latest) => {
            let ends_at_instant = (settled & 1).ne(0);
            code.while_(
                || walk.next_tick().lt(until) | (ends_at_instant & latest().lt(until - 1)),
                || visit(&walk.row_at(walk.next_tick().min(until - 1))),
            );
        }
    }

    for (reader, cursor) in readers.iter().zip(&walk.cursors) {
        state.store(reader.cursor, cursor.row.get());
    }
    settled
}
