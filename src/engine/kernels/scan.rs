//! A condition on the samples, as pieces of `±inf`.
//!
//! Verdicts are packed 64 to a word by vector comparisons, and only the changes are visited.
//!
//! ```text
//! row          7 6 5 4 3 2 1 0
//! word         0 0 1 1 1 1 0 0
//! word << 1    0 1 1 1 1 0 0 0     the word before gives the lowest bit
//! changes      0 1 0 0 0 1 0 0     so pieces start at rows 2 and 6
//! ```

use super::buffer::{Piece, piece_if};
use super::columns::Columns;
use super::frame::{FrameRef, PIECE, SlotRef};
use crate::ir::{Int, WORD};
use crate::logic::CoreFormula;

pub const ROWS_PER_WORD: i64 = 64;

pub fn scan<'a>(frame: FrameRef<'a>, out: SlotRef<'a>, condition: &CoreFormula) {
    let code = frame.code;
    let columns = Columns::new(frame, [condition.as_part()]);
    let region = frame.reserve(out, frame.count() * PIECE);

    // The signal starts false. Its value is kept as bits, so that a change flips just the sign.
    let value = code.var(code.int(f64::NEG_INFINITY.to_bits() as i64));
    region.store(WORD, value.get());
    let top = code.var(region);
    let from = code.var(code.int(0));
    let previous_verdict = code.var(code.int(0));

    code.repeat(|| {
        let to = (from.get() + ROWS_PER_WORD).min(frame.count());
        let word = verdicts(&columns, condition, from.get(), to);

        // A shift counts modulo 64, so this has a bit for each row, in a full word too.
        let rows = code.int(-1) >> (from.get() - to);
        let changes = code.var((word ^ ((word << 1) | previous_verdict.get())) & rows);
        code.while_(
            || changes.get().ne(0),
            || {
                let row = from.get() + changes.get().trailing_zeros();
                top.advance(PIECE);
                value.set(value.get() ^ i64::MIN);
                top.get().store(0, frame.position(row));
                top.get().store(WORD, value.get());
                // This clears the lowest bit that is set.
                changes.set(changes.get() & (changes.get() - 1));
            },
        );

        previous_verdict.set(word >> (ROWS_PER_WORD - 1));
        from.set(to);
        to.lt(frame.count())
    });

    // If the first row holds, the false piece before it is empty, and is left out.
    let last = top.get() + PIECE;
    last.store(0, frame.end());
    let first = region + piece_if(region.end().le(frame.begin()));
    out.publish(frame, first, last);
}

/// A bit for each of the rows `from..to`, where `from` is a multiple of 64.
pub fn verdicts<'a>(
    columns: &Columns<'a>,
    condition: &CoreFormula,
    from: Int<'a>,
    to: Int<'a>,
) -> Int<'a> {
    let code = from.code();
    let word = code.var(code.int(0));

    // A shift counts modulo 64, so shifting by a row puts it at its place in this word.
    code.unrolled(
        from,
        to,
        |row, aheads: [i32; 4]| {
            let [a, b, c, d] = aheads.map(|ahead| {
                columns.vector_at(row, ahead).condition(condition).bits() << i64::from(ahead)
            });
            word.set(word.get() | (((a | b) | (c | d)) << row));
        },
        |row| {
            let bit = columns.at(row).condition(condition).bits();
            word.set(word.get() | (bit << row));
        },
    );
    word.get()
}
