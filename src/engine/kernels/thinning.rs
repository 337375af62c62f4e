//! Turns a chunk of a term's values, which are in scratch memory, into pieces.
//!
//! A window that meets a chunk no longer than itself holds the chunk's first row or its last. So
//! only a *record*, a value that beats all before it or all after it, can show. On noise that
//! leaves a few pieces a chunk.
//!
//! ```text
//! values          2  1  5  3  9  4  7  0  6
//! from the left   2     5     9
//! from the right              9     7     6
//! as pieces       2  .  5  .  9  7  .  6  .     a maximum cannot tell these from the values
//! ```

use super::buffer::{Piece, piece_if};
use super::frame::{CHUNK, FrameRef, PIECE};
use crate::engine::operators::Order;
use crate::ir::{Bool, Float, Int, Sense, Var, WORD};

/// The vectors in a *group*, which is passed over in one look if it has no record.
const GROUP_VECTORS: usize = 4;
/// With fewer rows than this in a window, finding the records costs more than it saves.
const MIN_ROWS: i64 = 40;
/// The rows that are taken as they are, before thinning is tried again.
const UNTHINNED_ROWS: i64 = 128;

pub fn group_rows(frame: FrameRef) -> i64 {
    (GROUP_VECTORS * frame.code.lanes()) as i64
}

/// Whether any of the group of values at an address beats a value.
pub fn group_beats<'a>(address: Int<'a>, value: Float<'a>, sense: Sense) -> Bool<'a> {
    let vector_bytes = WORD * address.code().lanes() as i32;
    let [a, b, c, d]: [Float; GROUP_VECTORS] =
        std::array::from_fn(|vector| address.load_vector(vector_bytes * vector as i32));

    let best = a.best(b, sense).best(c.best(d, sense), sense);
    best.beats(value.splat(), sense).any()
}

/// Cuts a trace for the frame's window.
pub struct Chunks<'a> {
    frame: FrameRef<'a>,
    /// The positions that the window is sure to span.
    width: Int<'a>,
    /// The rows of a window, were they evenly spaced.
    usual_rows: Int<'a>,
    min_rows: i64,
}

pub struct Chunk<'a> {
    /// The row after its last.
    pub end: Int<'a>,
    pub can_be_thinned: Bool<'a>,
}

impl<'a> Chunks<'a> {
    pub fn new(frame: FrameRef<'a>) -> Self {
        Self::of_at_least(frame, MIN_ROWS)
    }

    /// A chunk of fewer rows is not thinned.
    pub fn of_at_least(frame: FrameRef<'a>, min_rows: i64) -> Self {
        let view = frame.view();
        // Each open end may take one position off.
        let width = view.end_offset - view.start_offset - 2;
        let share = width.to_float() / (frame.end() - frame.begin()).to_float();
        Self {
            frame,
            width,
            usual_rows: (share * frame.count().to_float()).to_int().min(CHUNK),
            min_rows,
        }
    }

    pub fn starting(&self, from: Int<'a>) -> Chunk<'a> {
        let frame = self.frame;
        let code = frame.code;
        // A group, and the row that a climb starts from, must fit in the chunk.
        let min_rows = self.min_rows.max(group_rows(frame) + 1);

        // Where rows are sparser than usual, fewer of them fit in a window.
        let rows = code.var(self.usual_rows.min(frame.count() - from));
        code.while_(
            || rows.get().ge(min_rows) & self.length(from, rows.get()).gt(self.width),
            || rows.set((rows.get() * 3) >> 2),
        );

        let can_be_thinned = rows.get().ge(min_rows);
        let taken = can_be_thinned.choose(rows.get(), code.int(UNTHINNED_ROWS));
        Chunk {
            end: (from + taken).min(frame.count()),
            can_be_thinned,
        }
    }

    /// The positions from the first of some rows to the last.
    fn length(&self, from: Int<'a>, rows: Int<'a>) -> Int<'a> {
        self.frame.position(from + rows.max(1) - 1) - self.frame.position(from)
    }
}

/// Writes a piece for each of the rows `from..to` at `cursor`, and gives the cursor after them.
pub fn all_rows<'a>(frame: FrameRef<'a>, cursor: Int<'a>, from: Int<'a>, to: Int<'a>) -> Int<'a> {
    let cursor = frame.code.var(cursor);
    // Where row 0 would lie, so that the loop needs no subtraction.
    let values = frame.scratch() - from * i64::from(WORD);

    frame.code.each(from, to, |row| {
        let value = values.at(row).load_float(0);
        cursor.get().put(frame.position(row), value);
        cursor.advance(PIECE);
    });
    cursor.get()
}

/// The same for the records alone. `peak` is the best of the values.
pub fn records<'a>(
    frame: FrameRef<'a>,
    sense: Sense,
    cursor: Int<'a>,
    [from, to]: [Int<'a>; 2],
    peak: Float<'a>,
) -> Int<'a> {
    let code = frame.code;
    let cursor = code.var(cursor);

    let left = Climb::new(frame, sense, from, from);
    cursor.get().put(frame.position(from), left.best.get());
    cursor.advance(PIECE);
    left.toward(peak, Order::Forward, to - 1, || {
        left.row.advance(1);
        // Each row is stored, and kept only if it is a record, so no branch depends on it.
        let position = frame.position(left.row.get());
        cursor.get().put(position, left.value());
        cursor.advance(piece_if(left.note_record()));
    });

    // Walking back from the end, a record holds from just after the next one found.
    let stack = frame.scratch() + CHUNK * i64::from(WORD);
    let top = code.var(stack);
    let right = Climb::new(frame, sense, from, to - 1);
    right.toward(peak, Order::Backward, from, || {
        let position = frame.position(right.row.get());
        top.get().put(position, right.best.get());
        right.row.advance(-1);
        top.advance(piece_if(right.note_record()));
    });

    // Those were found from the last to the first, so popping puts them in order.
    code.while_(
        || top.get().gt(stack),
        || {
            top.advance(-PIECE);
            cursor.get().put(top.get().start(), top.get().level());
            cursor.advance(PIECE);
        },
    );
    cursor.get()
}

/// A walk from one end of a chunk to its peak.
struct Climb<'a> {
    frame: FrameRef<'a>,
    sense: Sense,
    first_row: Int<'a>,
    row: Var<'a, i64>,
    /// The best value from the starting row to `row`.
    best: Var<'a, f64>,
}

impl<'a> Climb<'a> {
    fn new(frame: FrameRef<'a>, sense: Sense, first_row: Int<'a>, start: Int<'a>) -> Self {
        let value = frame.scratch().at(start - first_row).load_float(0);
        Self {
            frame,
            sense,
            first_row,
            row: frame.code.var(start),
            best: frame.code.var(value),
        }
    }

    fn address(&self, row: Int<'a>) -> Int<'a> {
        self.frame.scratch().at(row - self.first_row)
    }

    fn value(&self) -> Float<'a> {
        self.address(self.row.get()).load_float(0)
    }

    /// Takes in the value at the current row, and gives whether it is a record.
    fn note_record(&self) -> Bool<'a> {
        let value = self.value();
        let is_record = value.beats(self.best.get(), self.sense);
        self.best.set(self.best.get().best(value, self.sense));
        is_record
    }

    /// Moves toward the row `end` until the peak is met. `step` moves on by one row.
    fn toward(&self, peak: Float<'a>, order: Order, end: Int<'a>, step: impl FnOnce()) {
        let code = self.frame.code;
        let group = group_rows(self.frame);
        let sign: i64 = if order == Order::Forward { 1 } else { -1 };

        code.while_(
            || peak.beats(self.best.get(), self.sense) & ((end - self.row.get()) * sign).gt(0),
            || {
                let rows_left = (end - self.row.get()) * sign;
                let stop = self.row.get() + rows_left.min(group) * sign;

                // A short group overlaps rows that are already seen, to stay in the chunk.
                let group_start = match order {
                    Order::Forward => stop - (group - 1),
                    Order::Backward => stop,
                };
                let values = self.address(group_start);
                code.when(group_beats(values, self.best.get(), self.sense), || {
                    code.repeat(|| {
                        step();
                        self.row.get().ne(stop)
                    });
                });
                self.row.set(stop);
            },
        );
    }
}
