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

/// For samples, on whose values no branch should depend: the two stacks of `kernels::slide`. `front`
/// has the best from each piece of the front to the end of it, with the oldest piece last.
pub fn slide<E: Extreme>(
    input: &[Piece],
    view: View,
    front: &mut Vec<f64>,
    out: &mut Pieces,
) -> Range<usize> {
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
            let seen_from = view.seen_from(start(input[next]));
            arrival = if next < count { seen_from } else { end };
        }
        while departure <= now && oldest < next {
            oldest += 1;
            departure = view.seen_until(start(input[count.min(oldest + 1)]));
        }

        if oldest >= front_end {
            // With nothing in view, nothing can leave.
            if oldest == next {
                out.write(now, E::BOTTOM);
                now = arrival;
                continue;
            }
            turn_over::<E>(&input[oldest..next], front);
            front_end = next;
            back = E::BOTTOM;
        }

        out.write(now, E::best(front[front_end - 1 - oldest], back));
        now = arrival.min(departure);
    }
    out.finish()
}

#[inline(always)]
fn turn_over<E: Extreme>(in_view: &[Piece], front: &mut Vec<f64>) {
    if front.len() < in_view.len() {
        std::hint::cold_path();
        front.resize(in_view.len(), 0.0);
    }

    let mut best = E::BOTTOM;
    for (best_from_here, piece) in front.iter_mut().zip(in_view.iter().rev()) {
        best = E::best(best, level(*piece));
        *best_from_here = best;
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
