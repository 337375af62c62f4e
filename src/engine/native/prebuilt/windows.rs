//! The best value in a sliding window, in the way that suits each kind of input.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::extreme::Extreme;
use super::pieces::{Piece, Pieces, Writer, level, piece, start};
use super::view::View;

fn positions(signal: &[Piece]) -> Range<i64> {
    start(signal[0])..start(signal[signal.len() - 1])
}

/// For values of `±inf`, which take turns. Each piece at the top grows, and may join the one before.
pub fn widen<E: Extreme>(input: &[Piece], view: View, out: &mut Pieces) -> Range<usize> {
    let Range { start: begin, end } = positions(input);
    let out = out.room(input.len());
    out[0] = piece(begin, E::BOTTOM);
    let mut last = 0;
    let mut reached = i64::MIN;

    let first_at_top = usize::from(level(input[0]) != E::TOP);
    for [at_top, next] in input[first_at_top..].as_chunks().0 {
        debug_assert_eq!(level(*at_top), E::TOP);
        let from = view.seen_from(start(*at_top)).max(begin);
        let until = view.seen_until(start(*next)).min(end);
        if from < until {
            out[last + 1] = piece(from, E::TOP);
            last = select_unpredictable(from <= reached, last, last + 2);
            out[last] = piece(until, E::BOTTOM);
            reached = until;
        }
    }

    // The pieces at the bottom on either side may be empty.
    let first = usize::from(last > 0 && start(out[1]) == begin);
    first..last + usize::from(reached < end)
}

/// For a view that `is_shift`.
pub fn shift<E: Extreme>(input: &[Piece], view: View, out: &mut Pieces) -> Range<usize> {
    let Range { start: begin, end } = positions(input);
    let mut out = Writer::new(out, input.len());
    if view.seen_from(begin) > begin {
        out.write(begin, E::BOTTOM);
    }

    let mut from = view.seen_from(begin).max(begin);
    for [piece, next] in input.array_windows() {
        let until = view.seen_until(start(*next)).min(end);
        if from < until {
            out.write(from, level(*piece));
            from = until;
        }
    }

    if from < end {
        out.write(from, E::BOTTOM);
    }
    out.finish()
}

/// For any signal: the monotone queue of `operators::window`, which is the tail of the output.
pub fn queue<E: Extreme>(input: &[Piece], view: View, out: &mut Pieces) -> Range<usize> {
    let Range { start: begin, end } = positions(input);
    let mut out = Writer::new(out, input.len());
    out.write(begin, E::BOTTOM);

    for &next in &input[..input.len() - 1] {
        let earliest = view.seen_from(start(next)).max(begin);
        let mut from = end_last_piece(&mut out, view.seen_until(start(next)), begin..end);

        while from > earliest && !E::beats(out.last_level, level(next)) {
            // A beaten piece keeps the part of itself from which the new one cannot be seen.
            let beaten = out.last_start();
            from = beaten.max(earliest);
            out.retract_if(beaten >= earliest);
        }
        if from < end {
            out.write(from, level(next));
        }
    }

    let from = end_last_piece(&mut out, view.seen_until(end), begin..end);
    if from < end {
        out.write(from, E::BOTTOM);
    }
    out.finish()
}

/// The last piece may turn out never to show.
#[inline(always)]
fn end_last_piece(out: &mut Writer, until: i64, trace: Range<i64>) -> i64 {
    let until = until.max(trace.start).min(trace.end);
    if out.last_start() >= until {
        std::hint::cold_path();
        out.retract_if(true);
    }
    until
}

/// For samples, on whose values no branch should depend: the two stacks of `kernels::slide`. It
/// overwrites the values of its input.
pub fn slide<E: Extreme>(input: &mut [Piece], view: View, out: &mut Pieces) -> Range<usize> {
    let Range { start: begin, end } = positions(input);
    let count = input.len() - 1;
    let mut out = Writer::new(out, input.len());

    // The pieces in view are `oldest..next`, and those before `front_end` are the front.
    let mut oldest = 0;
    let mut front_end = 0;
    let mut next = 0;
    let mut back = E::BOTTOM;
    let mut arrival = view.seen_from(begin);
    let mut departure = view.seen_until(start(input[1]));

    let mut now = begin;
    while now < end {
        while arrival <= now {
            back = E::best(back, level(input[next]));
            next += 1;
            let arriving = input[..count].get(next);
            arrival = arriving.map_or(end, |piece| view.seen_from(start(*piece)));
        }
        while departure <= now && oldest < next {
            oldest += 1;
            let after = input.get(oldest + 1);
            departure = after.map_or(end, |piece| view.seen_until(start(*piece)));
        }

        if oldest >= front_end {
            // With nothing in view, nothing can leave.
            if oldest == next {
                out.write(now, E::BOTTOM);
                now = arrival;
                continue;
            }
            turn_over::<E>(&mut input[oldest..next]);
            front_end = next;
            back = E::BOTTOM;
        }

        out.write(now, E::best(level(input[oldest]), back));
        now = arrival.min(departure);
    }
    out.finish()
}

/// Gives each piece the best value from itself to the last.
#[inline(always)]
fn turn_over<E: Extreme>(in_view: &mut [Piece]) {
    let mut best = E::BOTTOM;
    for each in in_view.iter_mut().rev() {
        best = E::best(best, level(*each));
        *each = piece(start(*each), best);
    }
}

/// The top where a window sees the first position of a trace, and the bottom elsewhere.
pub fn pulse<E: Extreme>(trace: Range<i64>, view: View, out: &mut Pieces) -> Range<usize> {
    let from = view.seen_from(trace.start).max(trace.start);
    let until = view.seen_until(trace.start + 1).min(trace.end);

    let out = out.room(3);
    out[0] = piece(trace.start, E::BOTTOM);
    if from >= until {
        return 0..1;
    }

    // The pieces before and after the pulse are kept only if they are not empty.
    out[1] = piece(from, E::TOP);
    out[2] = piece(until, E::BOTTOM);
    usize::from(from == trace.start)..2 + usize::from(until < trace.end)
}
