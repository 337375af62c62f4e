//! Finds the faults in the times of a long trace that no one stretch of it can judge.
//!
//! The errors are still those of `layout`, which is shown a few rows that have the fault in them. For a
//! time that comes again, these are its two rows and the one above the second:
//!
//! ```text
//! trace     0 1 2 3 . . . 98 99 2 3 4
//! shown         2            99 2
//! ```

use std::collections::HashMap;
use std::ops::Range;

use super::excerpt::{Comparing, NARROW_MARGIN, ROW_BYTES, Timing};
use super::settling::Patch;
use crate::base::decimal::Decimal;
use crate::data::error::{DataError, Result};
use crate::data::layout::ClockBuilder;
use crate::data::layout::repeats::{Loss, RowComparer};

/// In a shuffled trace all stretches overlap. The search gives up after so many reads for each.
const MAX_READS_PER_STRETCH: usize = 8;

/// A row whose time differs from that of the row above.
#[derive(Clone, Copy)]
struct Arrival {
    time: Decimal,
    row: usize,
}

/// Some rows, with their least and their greatest time.
struct Span {
    rows: Range<usize>,
    earliest: Decimal,
    latest: Decimal,
}

/// Refuses to drop many rows because they share their instants. The patches make the whole trace.
pub fn check_repeats(timing: &Timing, trace: &Range<usize>, patches: &[Patch]) -> Result<()> {
    let instants: usize = patches.iter().map(|patch| patch.samples).sum();
    let worst_case = Loss {
        instants: trace.len() - instants,
        rows: trace.len() - instants,
        first_row: 0,
    };
    if timing.request.options.repeats.is_some() || !worst_case.is_large(instants, trace.len()) {
        return Ok(());
    }

    // The first patch goes alone, so that no two threads set about decoding the same column.
    let mut loss = loss_in(timing, &patches[0])?;
    let memory = timing.request.context.memory();
    let bytes = patches[0].rows.len() * ROW_BYTES;
    for later in memory.side_by_side(&patches[1..], bytes, |patch| loss_in(timing, patch))? {
        loss.append(later);
    }
    if !loss.is_large(instants, trace.len()) {
        return Ok(());
    }

    let row = std::mem::take(&mut loss.first_row);
    let shown = row..row + 1;
    let excerpt = timing.excerpt(&[shown], Comparing::Nothing)?;
    let clocks = ClockBuilder::new(&excerpt, &timing.request);
    clocks.map_or(Ok(()), |clocks| Err(clocks.refuse_loss(&loss, instants)))
}

fn loss_in(timing: &Timing, patch: &Patch) -> Result<Loss> {
    timing.request.context.checkpoint()?;
    let excerpt = timing.excerpt(std::slice::from_ref(&patch.rows), Comparing::Signals)?;

    let mut loss = RowComparer::new(&excerpt).loss(&patch.repeated_rows()?);
    loss.first_row += patch.rows.start;
    Ok(loss)
}

/// The error that the whole trace would give, for one that is known to be faulty.
pub fn first_fault(
    timing: &Timing,
    trace: &Range<usize>,
    stretch_rows: usize,
) -> Option<DataError> {
    let head = trace.start..trace.end.min(trace.start + NARROW_MARGIN);
    let mut surroundings = stretches(trace, stretch_rows).map(|own| {
        let start = own.start.saturating_sub(NARROW_MARGIN).max(trace.start);
        vec![head.clone(), start..trace.end.min(own.end + NARROW_MARGIN)]
    });
    let faulty = surroundings.find(|rows| error_in(timing, rows.clone()).is_some());

    // Given both kinds of fault, `layout` names the one that it would name in the whole.
    let mut shown = faulty.unwrap_or_default();
    shown.extend(revisiting_rows(timing, trace, stretch_rows).ok()?);
    error_in(timing, shown)
}

/// The error for the first row that comes back to an instant after others, if one is found.
pub fn first_revisit(
    timing: &Timing,
    trace: &Range<usize>,
    stretch_rows: usize,
) -> Option<DataError> {
    error_in(timing, revisiting_rows(timing, trace, stretch_rows).ok()?)
}

/// The rows may overlap, and be in any order.
fn error_in(timing: &Timing, mut rows: Vec<Range<usize>>) -> Option<DataError> {
    rows.sort_by_key(|rows| rows.start);
    let mut end = rows.first()?.start;
    for rows in &mut rows {
        *rows = rows.start.max(end)..rows.end.max(end);
        end = rows.end;
    }

    rows.retain(|rows| !rows.is_empty());
    timing.of_rows(&rows).err()
}

/// The rows that show the first revisit, or none.
fn revisiting_rows(
    timing: &Timing,
    trace: &Range<usize>,
    stretch_rows: usize,
) -> Result<Vec<Range<usize>>> {
    let mut reads_left = MAX_READS_PER_STRETCH * trace.len().div_ceil(stretch_rows);
    let mut earlier: Vec<Span> = Vec::new();

    for rows in stretches(trace, stretch_rows) {
        let own = arrivals(timing, trace, &rows)?;
        let Some(span) = Span::of(rows, &own) else {
            continue;
        };

        let mut first_rows: HashMap<Decimal, usize> = HashMap::new();
        for arrival in &own {
            first_rows.entry(arrival.time).or_insert(arrival.row);
        }
        for other in earlier.iter().filter(|other| other.meets(&span)) {
            if reads_left == 0 {
                return Ok(Vec::new());
            }
            reads_left -= 1;

            for Arrival { time, row } in arrivals(timing, trace, &other.rows)? {
                first_rows.entry(time).and_modify(|first| *first = row);
            }
        }

        if let Some(Arrival { time, row }) = own.iter().find(|it| first_rows[&it.time] < it.row) {
            let first = first_rows[time];
            return Ok(vec![first..first + 1, row - 1..row + 1]);
        }
        earlier.push(span);
    }
    Ok(Vec::new())
}

fn arrivals(timing: &Timing, trace: &Range<usize>, rows: &Range<usize>) -> Result<Vec<Arrival>> {
    timing.request.context.checkpoint()?;
    let Some(column) = &timing.table.cells.times else {
        return Ok(Vec::new());
    };

    let with_row_above = rows.start.saturating_sub(1).max(trace.start)..rows.end;
    let times = column.times.read(std::slice::from_ref(&with_row_above))?;
    let all = with_row_above.zip(times.iter());
    let mut arrivals = Vec::from_iter(all.map(|(row, time)| Arrival { time, row }));

    arrivals.dedup_by_key(|arrival| arrival.time);
    arrivals.retain(|arrival| arrival.row >= rows.start);
    Ok(arrivals)
}

fn stretches(trace: &Range<usize>, rows: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = trace.clone().step_by(rows);
    starts.map(move |start| start..trace.end.min(start + rows))
}

impl Span {
    fn of(rows: Range<usize>, arrivals: &[Arrival]) -> Option<Self> {
        let times = arrivals.iter().map(|arrival| arrival.time);
        Some(Self {
            rows,
            earliest: times.clone().min_by(|a, b| a.compare(*b))?,
            latest: times.max_by(|a, b| a.compare(*b))?,
        })
    }

    fn meets(&self, other: &Self) -> bool {
        self.earliest.compare(other.latest).is_le() && other.earliest.compare(self.latest).is_le()
    }
}
