//! Turns a chunk of a term's values, which are in scratch memory, into pieces.
//!
//! A window that meets a chunk no longer than itself holds the chunk's first row or its last. So
//! only a *record*, a value that beats all before it or all after it, can show. On noise that
//! leaves a few pieces a chunk.

use super::builder::{Bool, Float, Int};
use super::frame::{CHUNK, FrameRef, PIECE, Piece, field, piece_if};
use super::plan::Sense;

/// The rows that one look at vectors covers.
const GROUP: i64 = 8;
/// With fewer rows than this in a window, finding the records costs more than it saves.
const FEWEST: i64 = 40;

/// Cuts a trace for the frame's window.
pub struct Chunks<'a> {
    frame: FrameRef<'a>,
    width: Int<'a>,
    /// The rows of a window, were they evenly spaced.
    usual: Int<'a>,
}

impl<'a> Chunks<'a> {
    pub fn new(frame: FrameRef<'a>) -> Self {
        let width = frame.get(field!(Frame.end_offset)) - frame.get(field!(Frame.start_offset)) - 2;
        let share = width.to_float() / (frame.end() - frame.begin()).to_float();
        Self {
            frame,
            width,
            usual: (share * frame.count().to_float()).to_int().min(CHUNK),
        }
    }

    /// Whether the chunk that starts at a row can be thinned, and where it ends.
    pub fn starting(&self, from: Int<'a>) -> (Bool<'a>, Int<'a>) {
        let (frame, code) = (self.frame, self.frame.code);
        let rows = code.var(self.usual.min(frame.count() - from));
        let length = || frame.position(from + rows.get().max(1) - 1) - frame.position(from);
        code.while_(
            || rows.get().ge(FEWEST) & length().gt(self.width),
            || rows.set((rows.get() * 3) >> 2),
        );
        let thinned = rows.get().ge(FEWEST);
        (
            thinned,
            (from + thinned.choose(rows.get(), code.int(128))).min(frame.count()),
        )
    }
}

/// Writes a piece for each of the rows `from..to` at `cursor`, and gives the cursor after them.
pub fn pieces<'a>(frame: FrameRef<'a>, [cursor, from, to]: [Int<'a>; 3]) -> Int<'a> {
    let (cursor, values) = (
        frame.code.var(cursor),
        frame.get(field!(Frame.scratch)) - (from << 3),
    );
    frame.code.each(from, to, |row| {
        cursor
            .get()
            .put(frame.position(row), values.at(row).load_float(0));
        cursor.advance(PIECE);
    });
    cursor.get()
}

/// The same for the records alone. `peak` is the best of the values.
pub fn records<'a>(
    frame: FrameRef<'a>,
    sense: Sense,
    [cursor, from, to]: [Int<'a>; 3],
    peak: Float<'a>,
) -> Int<'a> {
    let (code, scratch) = (frame.code, frame.get(field!(Frame.scratch)));
    let address = |row: Int<'a>| scratch.at(row - from);
    let value = |row: Int<'a>| address(row).load_float(0);
    let (cursor, row, best) = (code.var(cursor), code.var(from), code.var(value(from)));
    let record = |value: Float<'a>| {
        let step = piece_if(value.beats(best.get(), sense));
        best.set(best.get().best(value, sense));
        step
    };
    // Moves toward a row until the peak is met. Groups with no record are passed over whole.
    let climb = |step: i64, end: Int<'a>, visit: &dyn Fn()| {
        let left = || (end - row.get()) * step;
        code.while_(
            || peak.beats(best.get(), sense) & left().gt(0),
            || {
                // A short group overlaps rows that are already seen, to stay in the chunk.
                let stop = row.get() + left().min(GROUP) * step;
                let nearest = address(if step > 0 { stop - (GROUP - 1) } else { stop });
                let [a, b, c, d] = [0, 16, 32, 48].map(|offset| nearest.load_vector(offset));
                let most = a.best(b, sense).best(c.best(d, sense), sense);
                code.when(most.beats(best.get().splat(), sense).bits().ne(0), || {
                    code.repeat(|| {
                        visit();
                        row.get().ne(stop)
                    })
                });
                row.set(stop);
            },
        );
    };
    cursor.get().put(frame.position(from), best.get());
    cursor.advance(PIECE);
    climb(1, to - 1, &|| {
        row.advance(1);
        cursor
            .get()
            .put(frame.position(row.get()), value(row.get()));
        cursor.advance(record(value(row.get())));
    });
    // Walking back from the end, a record holds from just after the next one found.
    let stack = scratch + CHUNK * 8;
    let top = code.var(stack);
    row.set(to - 1);
    best.set(value(row.get()));
    climb(-1, from, &|| {
        top.get().put(frame.position(row.get()), best.get());
        row.advance(-1);
        top.advance(record(value(row.get())));
    });
    code.while_(
        || top.get().gt(stack),
        || {
            top.advance(-PIECE);
            cursor.get().store(0, top.get().load_vector(0));
            cursor.advance(PIECE);
        },
    );
    cursor.get()
}
