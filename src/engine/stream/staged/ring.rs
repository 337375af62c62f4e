//! Reading and writing signals of which only the latest pieces are kept.

use crate::engine::export::layout::{Layout, record};
use crate::engine::kernels::PIECE;
use crate::engine::operators::Sink;
use crate::engine::plan::Shape;
use crate::engine::stream::failure::Failure;
use crate::engine::stream::key;
use crate::engine::stream::position::{NEVER, earliest};
use crate::ir::{Int, Var, WORD};

record!(
    /// Where some memory lies in the state, and its length, a power of two, less one.
    Region { offset, mask }
);

impl Region {
    /// The address of a byte, counted without end.
    pub fn at<'a>(self, state: Int<'a>, byte: Int<'a>) -> Int<'a> {
        state + state.load_fixed(self.offset) + (byte & state.load_fixed(self.mask))
    }
}

/// Pieces, each a start and a key or the bits of a double. They are counted in bytes, after a guard
/// at 0. Those of a linear signal have two more words.
#[derive(Clone, Copy)]
pub struct Ring {
    pub region: Region,
    pub shape: Shape,
    /// The field that holds the last piece.
    pub top: i32,
    /// The field that holds the position before which nothing will change.
    pub settled: i32,
}

impl Ring {
    pub fn new(layout: &mut Layout, shape: Shape) -> Self {
        Self {
            region: Region::new(layout),
            shape,
            top: layout.take(1),
            settled: layout.take(1),
        }
    }

    pub fn piece_bytes(self) -> i64 {
        match self.shape {
            Shape::Held => PIECE,
            Shape::Linear => 2 * PIECE,
        }
    }

    /// Puts the guard into a ring whose fields are clear. It ends where time starts, and its
    /// values are like no others.
    pub fn start(self, state: Int) {
        let code = state.code();
        self.put(state, code.int(0), code.int(-1), code.int(i64::MAX));
        if self.shape == Shape::Linear {
            let guard = self.region.at(state, code.int(0));
            guard.store(2 * WORD, code.int(i64::MAX));
            guard.store(3 * WORD, code.int(0));
        }
    }

    /// Lends the ring to `write`, with its top in a variable meanwhile.
    pub fn writing<'a, R>(
        self,
        state: Int<'a>,
        check: Option<RoomCheck<'a>>,
        write: impl FnOnce(&Writer<'a>) -> R,
    ) -> R {
        let writer = Writer {
            ring: self,
            state,
            top: state.code().var(state.load(self.top)),
            check,
        };
        let result = write(&writer);
        state.store(self.top, writer.top.get());
        result
    }

    pub fn start_of<'a>(self, state: Int<'a>, piece: Int<'a>) -> Int<'a> {
        self.region.at(state, piece).load(0)
    }

    fn value_of<'a>(self, state: Int<'a>, piece: Int<'a>) -> Int<'a> {
        self.region.at(state, piece).load(WORD)
    }

    fn put<'a>(self, state: Int<'a>, piece: Int<'a>, start: Int<'a>, value: Int<'a>) {
        let address = self.region.at(state, piece);
        address.store(0, start);
        address.store(WORD, value);
    }
}

/// For a region whose size the rate alone does not make safe.
#[derive(Clone, Copy)]
pub struct RoomCheck<'a> {
    /// The first byte that is still needed.
    pub oldest: Int<'a>,
    pub failure: Failure,
}

impl<'a> RoomCheck<'a> {
    pub fn before_writing(self, state: Int<'a>, region: Region, byte: Int<'a>) {
        let is_full = (byte - self.oldest).gt(state.load_fixed(region.mask));
        self.failure.end_if(state, is_full);
    }
}

pub struct Writer<'a> {
    pub ring: Ring,
    pub state: Int<'a>,
    pub top: Var<'a, i64>,
    check: Option<RoomCheck<'a>>,
}

impl<'a> Writer<'a> {
    pub fn last_address(&self) -> Int<'a> {
        self.ring.region.at(self.state, self.top.get())
    }

    /// That of the piece after the last, which is free to be written.
    pub fn next_address(&self) -> Int<'a> {
        let next = self.top.get() + self.ring.piece_bytes();
        if let Some(check) = self.check {
            check.before_writing(self.state, self.ring.region, next);
        }
        self.ring.region.at(self.state, next)
    }

    pub fn advance(&self, pieces: Int<'a>) {
        self.top.advance(pieces * self.ring.piece_bytes());
    }
}

impl<'a> Sink<'a> for Writer<'a> {
    type Level = i64;

    fn begin(&self) -> Int<'a> {
        self.state.code().int(0)
    }

    fn limit(&self) -> Int<'a> {
        self.state.code().int(NEVER)
    }

    fn write(&self, start: Int<'a>, key: Int<'a>) {
        // It is stored either way, so that no branch depends on a value.
        let is_new = self.last_value().ne(key);
        let next = self.next_address();
        next.store(0, start);
        next.store(WORD, key);
        self.advance(is_new.bits());
    }

    fn last_start(&self) -> Int<'a> {
        self.ring.start_of(self.state, self.top.get())
    }

    fn last_value(&self) -> Int<'a> {
        self.ring.value_of(self.state, self.top.get())
    }

    fn retract(&self, count: Int<'a>) {
        self.top.set(self.top.get() - count * PIECE);
    }
}

/// One stage's place in another's ring.
#[derive(Clone, Copy)]
pub struct Reader {
    /// The index of the stage that it reads.
    pub source: usize,
    pub ring: Ring,
    pub is_negated: bool,
    /// The field that holds the last piece that has been read.
    pub cursor: i32,
}

impl Reader {
    pub fn negated_if(self, is_negated: bool) -> Self {
        Self {
            is_negated: self.is_negated != is_negated,
            ..self
        }
    }

    pub fn value<'a>(self, state: Int<'a>, piece: Int<'a>) -> Int<'a> {
        key::negated_if(self.ring.value_of(state, piece), self.is_negated)
    }

    /// The start of the piece after one, or `NEVER` if there is none yet.
    pub fn next_start<'a>(self, state: Int<'a>, piece: Int<'a>) -> Int<'a> {
        let top = state.load(self.ring.top);
        // Memory past the top may never have been written, so it is not read.
        let start = self
            .ring
            .start_of(state, (piece + self.ring.piece_bytes()).min(top));
        piece.lt(top).choose(start, state.code().int(NEVER))
    }
}

/// A reader while it is in use.
struct Cursor<'a> {
    reader: Reader,
    piece: Var<'a, i64>,
    next_start: Var<'a, i64>,
}

/// Calls `visit(start, values)` at each newly settled change of some signals, and gives the position
/// up to which they are all settled.
pub fn read<'a>(
    state: Int<'a>,
    readers: &[Reader],
    visit: impl FnOnce(Int<'a>, &[Int<'a>]),
) -> Int<'a> {
    let code = state.code();
    // A change counts only once every signal is known there.
    let settled = all_settled(state, readers);

    let mut cursors = Vec::new();
    for &reader in readers {
        let piece = state.load(reader.cursor);
        cursors.push(Cursor {
            reader,
            piece: code.var(piece),
            next_start: code.var(reader.next_start(state, piece)),
        });
    }

    code.while_(
        || next_change(&cursors).lt(settled),
        || {
            let start = next_change(&cursors);
            let mut values = Vec::new();
            for cursor in &cursors {
                values.push(cursor.move_to(state, start));
            }
            visit(start, &values);
        },
    );
    settled
}

pub fn all_settled<'a>(state: Int<'a>, readers: &[Reader]) -> Int<'a> {
    earliest(readers.iter().map(|reader| state.load(reader.ring.settled)))
}

impl<'a> Cursor<'a> {
    /// Moves on if this signal changes at `start`, and gives its value there.
    fn move_to(&self, state: Int<'a>, start: Int<'a>) -> Int<'a> {
        let changes = self.next_start.get().eq(start);
        let piece = self.piece.get() + changes.bits() * self.reader.ring.piece_bytes();

        self.piece.set(piece);
        self.next_start.set(self.reader.next_start(state, piece));
        state.store(self.reader.cursor, piece);
        self.reader.value(state, piece)
    }
}

fn next_change<'a>(cursors: &[Cursor<'a>]) -> Int<'a> {
    earliest(cursors.iter().map(|cursor| cursor.next_start.get()))
}
