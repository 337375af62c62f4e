//! Kernels that turn two signals into one number.

use std::hint::select_unpredictable;

use super::extreme::Extreme;
use super::pieces::{Piece, Span, level, start, walk, walk_backward};
use super::terms::{CHUNK, Inputs, Reader};
use crate::engine::plan::{Gap, GapWidth};
use crate::logic::{Direction, FARTHEST};

/// The best, over time, of the worse of a signal and a demand.
pub fn of_pieces<E: Extreme>(signals: [&[Piece]; 2]) -> f64 {
    let mut best = E::BOTTOM;
    walk(signals, |span| {
        best = E::best(best, E::worst(span.levels[0], span.levels[1]));
    });
    best
}

/// The same for a demand of few pieces, which leaves a short loop over the many.
pub fn under_few_pieces<E: Extreme>([input, demand]: [&[Piece]; 2]) -> f64 {
    let mut best = E::BOTTOM;
    let mut at = 0;

    for [wanted, next] in demand.array_windows() {
        let mut found = level(input[at]);
        while start(input[at + 1]) < start(*next) {
            at += 1;
            found = E::best(found, level(input[at]));
        }
        // A piece that goes on past this one of the demand counts under the next one too.
        at += usize::from(start(input[at + 1]) == start(*next));
        best = E::best(best, E::worst(found, level(*wanted)));
    }
    best
}

/// The same for a term, which is read only where the demand could beat the best so far.
pub fn of_term<E: Extreme>(mut term: Reader<impl Inputs>, demand: &[Piece]) -> f64 {
    let mut cursor = Cursor {
        ticks: term.inputs.ticks(),
        row: 0,
    };
    let mut best = E::BOTTOM;

    for [wanted, next] in demand.array_windows() {
        let cap = level(*wanted);
        if !E::beats(cap, best) {
            continue;
        }

        let mut from = cursor.advance_to(start(*wanted));
        let end = cursor.advance_to(start(*next) - 1) + 1;
        while from < end && best != cap {
            let to = end.min(from + CHUNK);
            best = E::best(best, E::worst(term.best::<E>(from..to), cap));
            from = to;
        }
    }
    best
}

/// Finds the rows that hold at rising positions.
struct Cursor<'t> {
    ticks: &'t [i64],
    row: usize,
}

impl Cursor<'_> {
    #[inline(always)]
    fn advance_to(&mut self, position: i64) -> usize {
        let tick = position >> 1;
        // Under a demand of many pieces, the row is nearly always one of the next few.
        match self.ticks[self.row + 1..] {
            [a, b, c, beyond, ..] if beyond > tick => {
                self.row +=
                    usize::from(a <= tick) + usize::from(b <= tick) + usize::from(c <= tick);
            }
            _ => self.row += search(&self.ticks[self.row..], tick),
        }
        self.row
    }
}

/// The last row at or before a tick, as the first is. As `kernels::locate` does, it guesses, gallops
/// and then bisects.
fn search(ticks: &[i64], tick: i64) -> usize {
    let last = ticks.len() - 1;
    if ticks[last] <= tick {
        return last;
    }

    // The small sum keeps rounding from giving the row before, on an even trace.
    let share = (tick - ticks[0]) as f64 / (ticks[last] - ticks[0]) as f64;
    let guess = last.min((share * last as f64 + 1e-6) as usize);

    // A guess is often just too late, where rows are a little uneven.
    let mut low = guess.saturating_sub(usize::from(ticks[guess] > tick));
    if ticks[low] > tick {
        low = 0;
    }

    let mut step = 1;
    while ticks[last.min(low + step)] <= tick {
        low += step;
        step *= 2;
    }
    low + ticks[low + 1..last.min(low + step)].partition_point(|each| *each <= tick)
}

/// The width of a gap, as the bits of a count of ticks. It is past `FARTHEST` if no window will do.
///
/// It walks against the window's direction, so the source that a moment would see first is the one
/// that was passed last.
pub fn gap<E: Extreme>(gap: Gap, source_and_target: [&[Piece]; 2], end: i64) -> f64 {
    let is_widest = gap.width != GapWidth::Narrowest;
    let mut walked = Walked {
        is_widest,
        positions: if is_widest { -1 } else { 4 * FARTHEST },
        last_source: match gap.width {
            GapWidth::WidestOrCut => -end,
            GapWidth::Widest | GapWidth::Narrowest => -4 * FARTHEST,
        },
    };

    // Positions are negated on a backward walk, so that they always rise.
    match gap.direction {
        Direction::Past => walk(source_and_target, |span| {
            walked.take::<E>(&span, span.start, span.end - 1);
        }),
        Direction::Future => walk_backward(source_and_target, |span| {
            walked.take::<E>(&span, 1 - span.end, -span.start);
        }),
    }

    let ticks = match walked.positions {
        // With nothing demanded, even a backwards window will do.
        ..0 if is_widest => -FARTHEST,
        // There are two positions to a tick, and half a tick of gap needs a whole one of window.
        positions => (positions.max(0) + 1) >> 1,
    };
    f64::from_bits(ticks as u64)
}

struct Walked {
    is_widest: bool,
    /// The widest or the narrowest gap so far.
    positions: i64,
    last_source: i64,
}

impl Walked {
    #[inline(always)]
    fn take<E: Extreme>(&mut self, span: &Span, first: i64, last: i64) {
        // Both signals are `±inf`, so the sign tells which.
        let source = E::beats(span.levels[0], 0.0);
        let target = E::beats(span.levels[1], 0.0);
        self.last_source = select_unpredictable(source != self.is_widest, last, self.last_source);

        let with_this_span = if self.is_widest {
            self.positions.max(last - self.last_source)
        } else {
            self.positions.min(first - self.last_source)
        };
        self.positions = select_unpredictable(target, with_this_span, self.positions);
    }
}
