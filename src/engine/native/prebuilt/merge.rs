//! The better of two signals.

use std::ops::Range;

use super::extreme::Extreme;
use super::pieces::{Piece, Pieces, Writer, level, start, walk};

/// A signal with this many times the pieces of another has long runs under each of the other's.
const MIN_RATIO: usize = 8;

pub fn merge<E: Extreme>([left, right]: [&[Piece]; 2], out: &mut Pieces) -> Range<usize> {
    let mut out = Writer::new(out, left.len() + right.len());
    if left.len() >= MIN_RATIO * right.len() {
        with_few_pieces::<E>(left, right, &mut out);
    } else if right.len() >= MIN_RATIO * left.len() {
        with_few_pieces::<E>(right, left, &mut out);
    } else {
        walk([left, right], |span| {
            out.write(span.start, E::best(span.levels[0], span.levels[1]));
        });
    }
    out.finish()
}

/// In a walk each step waits for the one before it, and in this inner loop none does.
#[inline(always)]
fn with_few_pieces<E: Extreme>(many: &[Piece], few: &[Piece], out: &mut Writer) {
    let mut at = 0;
    for [other, next] in few.array_windows() {
        out.write(start(*other), E::best(level(many[at]), level(*other)));
        while start(many[at + 1]) < start(*next) {
            at += 1;
            out.write(start(many[at]), E::best(level(many[at]), level(*other)));
        }
        at += usize::from(start(many[at + 1]) == start(*next));
    }
}
