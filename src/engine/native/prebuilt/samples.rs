//! A term as pieces. `kernels::thinning` explains which of them a window can do without.

use std::ops::Range;

use super::extreme::Extreme;
use super::pieces::{Piece, Pieces, Writer, piece};
use super::terms::{CHUNK, Inputs, LastStep, Reader, chunks};
use super::view::View;
use super::wide;

/// A *group* of this many rows is passed over in one look if it has no record.
const GROUP: usize = 8;
/// With fewer rows than this in a window, finding the records costs more than it saves.
const MIN_ROWS: usize = 40;
/// The rows that are taken as they are, before thinning is tried again.
const UNTHINNED_ROWS: usize = 128;

pub fn all(mut term: Reader<impl Inputs>, out: &mut Pieces) -> Range<usize> {
    let ticks = term.inputs.ticks();
    let last_step = term.last_step;
    let mut out = Writer::new(out, ticks.len());

    for rows in chunks(0..ticks.len()) {
        for (tick, value) in ticks[rows.clone()].iter().zip(term.source(rows)) {
            out.write(2 * tick, last_step.apply(*value));
        }
    }
    out.finish()
}

pub fn thinned<E: Extreme>(
    mut term: Reader<impl Inputs>,
    view: View,
    out: &mut Pieces,
) -> Range<usize> {
    let inputs = term.inputs;
    let ticks = inputs.ticks();
    let last_step = term.last_step;
    let out = out.room(ticks.len());

    let share = view.width() as f64 / (inputs.frame().end - inputs.frame().begin) as f64;
    let usual_rows = ((share * ticks.len() as f64) as usize).min(CHUNK);

    let mut count = 0;
    let mut from = 0;
    while from < ticks.len() {
        let within_window = rows_within(&ticks[from..], usual_rows, view.width());
        let to = ticks
            .len()
            .min(from + within_window.unwrap_or(UNTHINNED_ROWS));
        let chunk = Chunk {
            ticks: &ticks[from..to],
            values: term.source(from..to),
            last_step,
        };

        let out = &mut out[count..];
        count += match within_window {
            None => chunk.write_all(out),
            Some(_) if last_step.keeps_order() => {
                chunk.write_records::<E>(wide::best::<E>(inputs.arch(), chunk.values), out)
            }
            Some(_) => {
                let peak = wide::best::<E::Dual>(inputs.arch(), chunk.values);
                chunk.write_records::<E::Dual>(peak, out)
            }
        };
        from = to;
    }
    0..count
}

/// A count of the first rows that span no more than some positions, if it is enough to thin.
#[inline]
fn rows_within(ticks: &[i64], usual_rows: usize, width: i64) -> Option<usize> {
    // Where rows are sparser than usual, fewer of them fit in a window.
    let mut rows = usual_rows.min(ticks.len());
    while rows >= MIN_ROWS && 2 * (ticks[rows - 1] - ticks[0]) > width {
        rows = rows * 3 / 4;
    }
    (rows >= MIN_ROWS).then_some(rows)
}

struct Chunk<'c> {
    ticks: &'c [i64],
    /// Those of the term's source.
    values: &'c [f64],
    last_step: LastStep,
}

impl Chunk<'_> {
    #[inline(always)]
    fn piece(&self, tick: i64, value: f64) -> Piece {
        piece(2 * tick, self.last_step.apply(value))
    }

    #[inline]
    fn write_all(&self, out: &mut [Piece]) -> usize {
        for (piece, (tick, value)) in out.iter_mut().zip(self.ticks.iter().zip(self.values)) {
            *piece = self.piece(*tick, *value);
        }
        self.ticks.len()
    }

    /// Writes the values that beat all before them or all after them, and gives their count.
    #[inline]
    fn write_records<E: Extreme>(&self, peak: f64, out: &mut [Piece]) -> usize {
        let from_left = self.climb_from_left::<E>(peak, out);
        let from_right = self.climb_from_right::<E>(peak, &mut out[from_left..]);
        out[from_left..from_left + from_right].reverse();
        from_left + from_right
    }

    #[inline(always)]
    fn climb_from_left<E: Extreme>(&self, peak: f64, out: &mut [Piece]) -> usize {
        let mut best = self.values[0];
        out[0] = self.piece(self.ticks[0], best);
        let mut count = 1;

        let groups = self.values[1..].chunks(GROUP);
        for (values, ticks) in groups.zip(self.ticks[1..].chunks(GROUP)) {
            if !E::beats(peak, best) {
                break;
            }
            if may_beat::<E>(values, best) {
                // Each row is stored, and kept only if it is a record, so no branch depends on it.
                for (value, tick) in values.iter().zip(ticks) {
                    out[count] = self.piece(*tick, *value);
                    count += usize::from(E::beats(*value, best));
                    best = E::best(best, *value);
                }
            }
        }
        count
    }

    /// Walking back from the end, a record holds from just after the next one found.
    #[inline(always)]
    fn climb_from_right<E: Extreme>(&self, peak: f64, out: &mut [Piece]) -> usize {
        let last = self.values.len() - 1;
        let mut best = self.values[last];
        let mut count = 0;

        let groups = self.values[..last].rchunks(GROUP);
        for (values, next_ticks) in groups.zip(self.ticks[1..].rchunks(GROUP)) {
            if !E::beats(peak, best) {
                break;
            }
            if may_beat::<E>(values, best) {
                for (value, next_tick) in values.iter().zip(next_ticks).rev() {
                    out[count] = self.piece(*next_tick, best);
                    count += usize::from(E::beats(*value, best));
                    best = E::best(best, *value);
                }
            }
        }
        count
    }
}

/// A short group is not worth a look.
#[inline(always)]
fn may_beat<E: Extreme>(group: &[f64], best: f64) -> bool {
    group.as_array::<GROUP>().is_none_or(|values| {
        let verdicts = values.iter().map(|value| E::beats(*value, best));
        verdicts.fold(false, |any, beats| any | beats)
    })
}
