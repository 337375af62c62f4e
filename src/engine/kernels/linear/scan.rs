//! A comparison of lines, as pieces of `±inf`.
//!
//! As for held signals, verdicts are packed 64 to a word, but there is a word for the starts of the
//! rows and one for their ends. Only a row that differs from its own end, or from the end of the row
//! before it, is visited.

use super::stretches::Stretches;
use crate::engine::kernels::buffer::{Piece, piece_if};
use crate::engine::kernels::frame::{FrameRef, PIECE, SlotRef};
use crate::engine::kernels::scan::{ROWS_PER_WORD, verdicts};
use crate::engine::operators::linear::turn;
use crate::ir::{Bool, Float, Int, Var, WORD};
use crate::logic::{CoreTerm, Relation};

/// The verdict of `margin > 0`, or of `margin >= 0`.
pub fn scan<'a>(frame: FrameRef<'a>, out: SlotRef<'a>, margin: &CoreTerm, relation: Relation) {
    let code = frame.code;
    let stretches = Stretches::new(frame, &[margin]);
    let zero = CoreTerm::number(0.0, margin.span());
    let at_start = margin.at_start().compare(relation, &zero);
    let at_end = margin.at_end().compare(relation, &zero);

    // A row may jump at its instant, and then cross zero.
    let region = frame.reserve(out, frame.count() * (2 * PIECE));
    let verdict = Verdict::new(frame, region);
    let from = code.var(code.int(0));
    let previous_end = code.var(code.int(0));
    // The first row may be cut short, which the words know nothing of, and so may the last.
    let forced = code.var(code.int(0b11));

    code.repeat(|| {
        let to = (from.get() + ROWS_PER_WORD).min(frame.count());
        let inner = to.min(frame.count() - 1);
        let starts = verdicts(&stretches.columns, &at_start, from.get(), inner);
        let ends = verdicts(&stretches.columns, &at_end, from.get(), inner);

        // A shift counts modulo 64, so this has a bit for each row, in a full word too.
        let rows = code.int(-1) >> (from.get() - to);
        let last_row = inner.lt(to).bits() << inner;
        let jumps = starts ^ ((ends << 1) | previous_end.get());
        let changes = code.var(((starts ^ ends) | jumps | forced.get() | last_row) & rows);

        code.while_(
            || changes.get().ne(0),
            || {
                let row = from.get() + changes.get().trailing_zeros();
                let margin = stretches.lines_at(row)[0];
                verdict.set(margin.start, holds(margin.from, relation));
                verdict.set(turn(margin, relation), holds(margin.to, relation));
                // This clears the lowest bit that is set.
                changes.set(changes.get() & (changes.get() - 1));
            },
        );

        previous_end.set(ends >> (ROWS_PER_WORD - 1));
        forced.set(code.int(0));
        from.set(to);
        to.lt(frame.count())
    });

    // If the first row holds, the false piece before it is empty, and is left out.
    let last = verdict.top.get() + PIECE;
    last.store(0, frame.end());
    let first = region + piece_if(region.end().le(frame.begin()));
    out.publish(frame, first, last);
}

fn holds(margin: Float<'_>, relation: Relation) -> Bool<'_> {
    let zero = margin.code().float(0.0);
    match relation {
        Relation::Greater => zero.lt(margin),
        Relation::AtLeast | Relation::Equal => zero.le(margin),
    }
}

/// A Boolean signal that is being written.
struct Verdict<'a> {
    /// The last piece, and its start and its truth as a bit, which it would stall to read back.
    top: Var<'a, i64>,
    last_start: Var<'a, i64>,
    last_truth: Var<'a, i64>,
}

impl<'a> Verdict<'a> {
    /// It starts with a false piece, which is empty if the first row holds.
    fn new(frame: FrameRef<'a>, region: Int<'a>) -> Self {
        let code = frame.code;
        let before_begin = frame.begin() - 1;
        region.put(before_begin, code.float(f64::NEG_INFINITY));
        Self {
            top: code.var(region),
            last_start: code.var(before_begin),
            last_truth: code.var(code.int(0)),
        }
    }

    /// Gives it a truth from a position on. If that is its last truth, the position does not count.
    fn set(&self, position: Int<'a>, holds: Bool<'a>) {
        let code = position.code();
        let truth = holds.bits();
        let is_new = truth.ne(self.last_truth.get());
        self.last_truth.set(truth);

        // The piece is stored in any case, so that no branch depends on a verdict.
        let next = self.top.get() + PIECE;
        let infinity = code.int(f64::NEG_INFINITY.to_bits() as i64) ^ (truth << 63);
        next.store(0, position);
        next.store(WORD, infinity);
        self.top.advance(piece_if(is_new));

        // A row that ends at zero turns at the instant of the next, which may turn back.
        let is_undone = is_new & position.eq(self.last_start.get());
        self.last_start
            .set(is_new.choose(position, self.last_start.get()));
        code.rarely(is_undone, || {
            self.top.advance(-2 * PIECE);
            self.last_start.set(self.top.get().start());
        });
    }
}
