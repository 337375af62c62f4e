//! `p U q` and `p since q` with no interval. `operators::until` explains the step.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::extreme::Extreme;
use super::pieces::{BackwardWriter, Piece, Pieces, Writer, walk, walk_backward};
use super::scan::last_word_mask;
use super::terms::{Inputs, Reader, chunks};
use crate::ir::Sense;
use crate::logic::Direction;

/// What an until came to on the piece that was walked last.
struct Carry {
    /// Its value there, which is the carry if that piece is entered at an instant.
    value: f64,
    /// The carry if it is entered in a stretch.
    through: f64,
}

impl Carry {
    fn new<E: Extreme>() -> Self {
        Self {
            value: E::BOTTOM,
            through: E::BOTTOM,
        }
    }

    #[inline(always)]
    fn step<E: Extreme>(&mut self, [p, q]: [f64; 2], is_in_stretch: bool) -> f64 {
        let carry = select_unpredictable(is_in_stretch, self.through, self.value);
        self.value = E::best(q, E::worst(p, carry));
        self.through = E::worst(p, self.value);
        self.value
    }
}

pub fn on_pieces<E: Extreme>(
    direction: Direction,
    sides: [&[Piece]; 2],
    out: &mut Pieces,
) -> Range<usize> {
    let count = sides[0].len() + sides[1].len();
    let mut carry = Carry::new::<E>();

    if direction == Direction::Past {
        let mut out = Writer::new(out, count);
        walk(sides, |span| {
            let value = carry.step::<E>(span.levels, span.start & 1 == 0);
            out.write(span.start, value);
        });
        return out.finish();
    }

    let mut out = BackwardWriter::new(out, count);
    walk_backward(sides, |span| {
        let value = carry.step::<E>(span.levels, span.end & 1 == 1);
        out.write(span.start, value);
    });
    out.finish()
}

/// A sample starts at an instant and ends in a stretch. An until stops its walk at `first_row`.
pub fn on_terms<E: Extreme, I: Inputs>(
    direction: Direction,
    [mut p, mut q]: [Reader<I>; 2],
    first_row: usize,
    out: &mut Pieces,
) -> Range<usize> {
    let ticks = p.inputs.ticks();
    let mut carry = Carry::new::<E>();

    if direction == Direction::Past {
        let mut out = Writer::new(out, ticks.len());
        for rows in chunks(0..ticks.len()) {
            for (tick, sides) in samples(&mut p, &mut q, rows) {
                out.write(2 * tick, carry.step::<E>(sides, true));
            }
        }
        return out.finish();
    }

    let mut out = BackwardWriter::new(out, ticks.len());
    for rows in chunks(first_row..ticks.len()).rev() {
        for (tick, sides) in samples(&mut p, &mut q, rows).rev() {
            out.write(2 * tick, carry.step::<E>(sides, false));
        }
    }
    out.finish()
}

#[inline(always)]
fn samples<I: Inputs>(
    p: &mut Reader<I>,
    q: &mut Reader<I>,
    rows: Range<usize>,
) -> impl DoubleEndedIterator<Item = (i64, [f64; 2])> {
    let ticks = &p.inputs.ticks()[rows.clone()];
    let p_step = p.last_step;
    let q_step = q.last_step;

    let sides = p.source(rows.clone()).iter().zip(q.source(rows));
    let rows = ticks.iter().zip(sides);
    rows.map(move |(tick, (p, q))| (*tick, [p_step.apply(*p), q_step.apply(*q)]))
}

/// The same for verdicts, 64 rows at a step. It leaves in `q` the rows at which the until is at the top
/// of its sense.
pub fn on_words(sense: Sense, direction: Direction, [p, q]: [&mut [u64]; 2], rows: usize) {
    if sense == Sense::Min {
        for word in p.iter_mut().chain(q.iter_mut()) {
            *word = !*word;
        }
    }
    q[q.len() - 1] &= last_word_mask(rows);

    let words = p.iter().zip(q);
    let mut carry = 0;
    match direction {
        Direction::Future => {
            for (p, q) in words.rev() {
                *q = spread(q.reverse_bits(), p.reverse_bits(), &mut carry).reverse_bits();
            }
        }
        // A witness in the past needs p on the rest of its own stretch.
        Direction::Past => {
            for (p, q) in words {
                *q |= spread(*q & p, *p, &mut carry);
            }
        }
    }
}

/// Each bit of `seeds` spreads upward for as long as `through` is set, as a carry does in a sum.
#[inline]
fn spread(seeds: u64, through: u64, carry: &mut u64) -> u64 {
    let left = u128::from(seeds | through);
    let right = u128::from(seeds);
    let carries = (left + right + u128::from(*carry)) ^ left ^ right;

    *carry = (carries >> u64::BITS) as u64;
    (carries >> 1) as u64
}
