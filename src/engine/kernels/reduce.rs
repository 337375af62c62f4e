//! Kernels that turn two signals into one number.

use super::buffer::{Piece, piece_if, walk};
use super::frame::{FrameRef, PIECE, SlotRef};
use crate::engine::operators::Order;
use crate::engine::plan::{Gap, GapWidth};
use crate::ir::{Float, Sense};
use crate::logic::{Direction, FARTHEST};

/// The best, over time, of the worse of a signal and a demand.
pub fn reduce<'a>(frame: FrameRef<'a>, sense: Sense, signals: [SlotRef<'a>; 2]) -> Float<'a> {
    let best = frame.code.var(frame.code.float(sense.bottom()));
    walk(frame, &signals, Order::Forward, |span| {
        let worse = span.values[0].best(span.values[1], sense.dual());
        best.set(best.get().best(worse, sense));
    });
    best.get()
}

/// `reduce` for a demand of few pieces, which leaves a short loop over the many.
pub fn reduce_where<'a>(
    frame: FrameRef<'a>,
    sense: Sense,
    [input, demand]: [SlotRef<'a>; 2],
) -> Float<'a> {
    let code = frame.code;
    let best = code.var(code.float(sense.bottom()));
    let piece = code.var(input.first());
    let wanted = code.var(demand.first());

    code.repeat(|| {
        // The demand is the same throughout its piece, so it is applied once, after the loop.
        let found = code.var(piece.get().level());
        let end = wanted.get().end();
        code.while_(
            || piece.get().end().lt(end),
            || {
                piece.advance(PIECE);
                found.set(found.get().best(piece.get().level(), sense));
            },
        );
        // A piece that goes on past this one of the demand counts under the next one too.
        piece.advance(piece_if(piece.get().end().eq(end)));

        let worse = found.get().best(wanted.get().level(), sense.dual());
        best.set(best.get().best(worse, sense));
        wanted.advance(PIECE);
        end.lt(frame.end())
    });
    best.get()
}

/// The width of a gap, as the bits of a count of ticks. It is past `FARTHEST` if no window will do.
///
/// It walks against the window's direction, so the source that a moment would see first is the one
/// that was passed last.
pub fn gap<'a>(frame: FrameRef<'a>, gap: Gap, source_and_target: [SlotRef<'a>; 2]) -> Float<'a> {
    let code = frame.code;
    let is_widest = gap.width != GapWidth::Narrowest;
    let order = match gap.direction {
        Direction::Future => Order::Backward,
        Direction::Past => Order::Forward,
    };

    // Positions are negated on a backward walk, so that they always rise.
    let positions = code.var(code.int(if is_widest { -1 } else { 4 * FARTHEST }));
    let last_source = code.var(match gap.width {
        GapWidth::WidestOrCut => frame.end() * -1,
        GapWidth::Widest | GapWidth::Narrowest => code.int(-4 * FARTHEST),
    });

    walk(frame, &source_and_target, order, |span| {
        // Both signals are `±inf`, so the sign tells which.
        let zero = code.float(0.0);
        let is_source = span.values[0].beats(zero, gap.sense.flipped_if(is_widest));
        let is_target = span.values[1].beats(zero, gap.sense);
        let (first, last) = match order {
            Order::Forward => (span.start, span.end - 1),
            Order::Backward => (code.int(1) - span.end, span.start * -1),
        };

        last_source.set(is_source.choose(last, last_source.get()));
        let with_this_span = if is_widest {
            positions.get().max(last - last_source.get())
        } else {
            positions.get().min(first - last_source.get())
        };
        positions.set(is_target.choose(with_this_span, positions.get()));
    });

    // There are two positions to a tick, and half a tick of gap needs a whole one of window.
    let mut ticks = (positions.get().max(0) + 1) >> 1;
    if is_widest {
        // With nothing demanded, even a backwards window will do.
        ticks = positions.get().lt(0).choose(code.int(-FARTHEST), ticks);
    }
    ticks.bits_as_float()
}
