//! Joins an engine's two answers over time into the fewest pieces.
//!
//! Engines may part a line anywhere, and round a crossing in their own ways. So pieces that are one
//! line but for rounding are joined, and both engines give the same pieces.

use super::piece::{Piece, Truth};
use crate::engine::monitor::{Step, on_side_of, value_in};

/// Values that differ by this share of a signal's size are the same but for rounding.
const NOISE: f64 = 1e-11;
/// A robustness at a change of verdict is 0, if it is within this share of the signal's size.
const NEAR_ZERO: f64 = 1e-6;
/// Each operator may move a crossing by half a tick.
const SLACK_TICKS: f64 = 4.0;

/// The pieces of a trace whose positions stop at `end`.
pub fn joined(verdicts: &[Step], margins: &[Step], end: i64) -> Vec<Piece> {
    let size = sloping_size(margins);
    let mut pieces = parted(verdicts, margins, end);
    if size > 0.0 {
        settle_zeros(&mut pieces, size);
    }

    // From the back, an instant goes with the stretch after it if it can, as a sample does.
    pieces.reverse();
    pieces.dedup_by(|earlier, later| match one_line(earlier, later, size) {
        Some(both) => {
            *later = both;
            true
        }
        None => false,
    });
    pieces.reverse();
    pieces
}

/// The greatest magnitude at which a signal slopes. It is 0 for a held one.
fn sloping_size(margins: &[Step]) -> f64 {
    let sloping = margins.iter().filter(|step| step.value != step.end_value);
    let sizes = sloping.map(|step| step.value.abs().max(step.end_value.abs()));
    sizes.fold(0.0, f64::max)
}

/// A piece wherever either answer changes, with the instant that ends a closed one by itself.
fn parted(verdicts: &[Step], margins: &[Step], end: i64) -> Vec<Piece> {
    // Either may change without the other, since a margin of zero goes with both verdicts.
    let steps = verdicts.iter().chain(margins);
    let mut starts: Vec<i64> = steps.flat_map(|it| [it.start & !1, it.start]).collect();
    starts.push(end);
    starts.sort();
    starts.dedup();

    let pieces = starts.windows(2).map(|pair| {
        let margin = index_at(margins, pair[0]);
        Piece {
            positions: pair[0]..pair[1],
            // Adding 0 turns -0 into 0, which is what a table should show.
            truth: Truth {
                robustness: value_in(margins, margin, pair[0]) + 0.0,
                holds: verdicts[index_at(verdicts, pair[0])].value > 0.0,
            },
            end_robustness: value_in(margins, margin, pair[1]) + 0.0,
        }
    });
    pieces.collect()
}

fn index_at(steps: &[Step], position: i64) -> usize {
    steps.partition_point(|step| step.start <= position) - 1
}

/// A line is zero where its verdict turns, though the tick that the turn is rounded to may be off it.
fn settle_zeros(pieces: &mut [Piece], size: f64) {
    for later in 1..pieces.len() {
        let [earlier, later] = &mut pieces[later - 1..=later] else {
            continue;
        };
        let meeting = earlier
            .end_robustness
            .abs()
            .max(later.truth.robustness.abs());
        if earlier.truth.holds != later.truth.holds && meeting <= NEAR_ZERO * size {
            earlier.end_robustness = 0.0;
            later.truth.robustness = 0.0;
        }
    }

    for piece in pieces {
        let holds = piece.truth.holds;
        piece.truth.robustness = on_side_of(holds, piece.truth.robustness);
        piece.end_robustness = on_side_of(holds, piece.end_robustness);
        if piece.ticks() == 0 && piece.slopes() {
            piece.truth.robustness = 0.0;
            piece.end_robustness = 0.0;
        }
    }
}

/// Two neighbours that were found apart, as one piece if they would have been one.
pub fn rejoined(earlier: &Piece, later: &Piece) -> Option<Piece> {
    let sloping = [earlier, later].into_iter().filter(|piece| piece.slopes());
    let sizes = sloping.map(|it| it.truth.robustness.abs().max(it.end_robustness.abs()));
    one_line(earlier, later, sizes.fold(0.0, f64::max))
}

/// Two neighbours as one piece, if they have one verdict and lie on one line.
fn one_line(earlier: &Piece, later: &Piece, size: f64) -> Option<Piece> {
    // An instant has no say in the line.
    let first = if earlier.ticks() == 0 { later } else { earlier };
    let last = if later.ticks() == 0 { first } else { later };
    let both = Piece {
        positions: earlier.positions.start..later.positions.end,
        truth: first.truth,
        end_robustness: last.end_robustness,
    };

    let mut tolerance = NOISE * size;
    if earlier.slopes() || later.slopes() {
        let rise = (both.end_robustness - both.truth.robustness).abs();
        let ticks = (both.ticks() as f64).max(SLACK_TICKS / NEAR_ZERO);
        tolerance += SLACK_TICKS * rise / ticks;
    }

    let ends = [earlier, later].map(|piece| {
        [
            (piece.positions.start, piece.truth.robustness),
            (piece.positions.end, piece.end_robustness),
        ]
    });
    let is_straight = ends.into_iter().flatten().all(|(position, own)| {
        let on_line = both.robustness_at(position);
        own == on_line || ((own - on_line).abs() <= tolerance && tolerance.is_finite())
    });
    (earlier.truth.holds == later.truth.holds && is_straight).then_some(both)
}
