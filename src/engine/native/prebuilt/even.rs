//! A short window over evenly spaced samples, with vectors.
//!
//! Such a window always holds some count of rows, or one more. The best of each run of that many rows
//! comes from doubling: the best of two runs, side by side or overlapping, is that of a longer one.
//!
//! ```text
//! values       2  1  5  3  9  4  7
//! runs of 2    2  5  5  9  9  7
//! runs of 4    5  9  9  9
//! runs of 5    9  9  9
//! ```

use std::ops::Range;

use super::extreme::Extreme;
use super::pieces::{Pieces, Writer};
use super::terms::{CHUNK, Inputs, Reader};
use super::view::View;
use super::wide;

/// Thinning is quicker for a longer window, on all but smooth signals.
const MAX_ROWS: i64 = 256;

/// How a window moves over even rows. Each row comes into view one `period` after the one before it.
/// For `overlap` positions from then, it sees `rows` + 1 rows, and after that `rows`.
pub struct Cadence {
    period: i64,
    rows: usize,
    overlap: i64,
}

impl Cadence {
    /// `None` if the rows are not even from end to end, or the window has too few or too many.
    #[inline]
    pub fn of(inputs: &impl Inputs, view: View) -> Option<Self> {
        let ticks = inputs.ticks();
        let [first, second, .., last] = *ticks else {
            return None;
        };
        let frame = inputs.frame();
        let period = 2 * (second - first);
        if frame.begin != 2 * first || frame.end > 2 * last + period {
            return None;
        }

        let seen_for = view.seen_until(period) - view.seen_from(0);
        let rows = seen_for / period;
        let is_short = (1..=MAX_ROWS.min(ticks.len() as i64)).contains(&rows);
        (is_short && wide::are_even(inputs.arch(), ticks)).then_some(Self {
            period,
            rows: rows as usize,
            overlap: seen_for % period,
        })
    }
}

/// `runs` is where the doubling is done.
pub fn window<E: Extreme>(
    mut term: Reader<impl Inputs>,
    view: View,
    cadence: Cadence,
    runs: &mut [Vec<f64>; 2],
    out: &mut Pieces,
) -> Range<usize> {
    let Cadence {
        period,
        rows,
        overlap,
    } = cadence;
    let frame = term.inputs.frame();
    let mut out = Writer::new(out, 2 * term.inputs.ticks().len() + 4);

    // The window sees something from the first row's arrival until the last one's departure.
    let first_arrival = view.seen_from(frame.begin);
    let seen_from = first_arrival.max(frame.begin);
    let seen_until = view.seen_until(frame.end).min(frame.end);
    if seen_from > frame.begin || seen_from >= seen_until {
        out.write(frame.begin, E::BOTTOM);
    }
    if seen_from >= seen_until {
        return out.finish();
    }

    // Rows go on arriving after the last, with the bottom as their value.
    let mut row = ((seen_from - first_arrival) / period) as usize;
    let end_row = ((seen_until - 1 - first_arrival) / period) as usize + 1;
    let mut arrival = first_arrival + row as i64 * period;
    while row < end_row {
        let arriving = row..end_row.min(row + CHUNK - rows);
        row = arriving.end;

        for [before, after] in best_of_runs::<E>(&mut term, arriving, rows, runs).array_windows() {
            if overlap > 0 {
                out.write(arrival, E::best(*before, *after));
            }
            out.write(arrival + overlap, *after);
            arrival += period;
        }
    }

    // The first row's turn may begin before the trace, and the last one's may be cut short.
    out.retract_if(out.last_start() >= seen_until);
    if seen_until < frame.end {
        out.write(seen_until, E::BOTTOM);
    }
    out.finish_from(frame.begin)
}

/// The best of the run of some length that ends at each of some rows, and at the row before them.
#[inline]
fn best_of_runs<'r, E: Extreme>(
    term: &mut Reader<impl Inputs>,
    ends: Range<usize>,
    length: usize,
    [runs, longer]: &'r mut [Vec<f64>; 2],
) -> &'r [f64] {
    let arch = term.inputs.arch();
    let count = term.inputs.ticks().len();
    let last_step = term.last_step;

    let rows = ends.start.saturating_sub(length).min(count)..ends.end.min(count);
    runs.clear();
    runs.resize(length.saturating_sub(ends.start), E::BOTTOM);
    runs.extend(term.source(rows).iter().map(|it| last_step.apply(*it)));
    runs.resize(length + ends.len(), E::BOTTOM);
    longer.resize(runs.len(), E::BOTTOM);

    let mut runs = &mut runs[..];
    let mut longer = &mut longer[..];
    let mut covered = 1;
    while covered < length {
        let shift = covered.min(length - covered);
        longer = &mut longer[..runs.len() - shift];
        wide::combine(arch, runs, &runs[shift..], longer, E::best);
        std::mem::swap(&mut runs, &mut longer);
        covered += shift;
    }
    runs
}
