//! Some samples of a stored file, as a file in memory. A column is read when it is asked for.

use std::ops::Range;
use std::sync::Arc;

use super::file::StoredFile;
use super::settling::Settled;
use crate::data::error::Result;
use crate::data::options::{ColumnRef, Reading};
use crate::data::samples::{Block, FileColumns, Jump, LoadedFile, Trace};
use crate::data::table::names;
use crate::data::table::words::Words;
use crate::data::time::clock::Clock;

struct View {
    file: Arc<StoredFile>,
    /// Among all of the file, rising.
    samples: Vec<Range<usize>>,
}

/// Gives their rows back to some traces that have only their ends. Each has its rising number in the
/// file.
pub fn read_traces(
    file: &Arc<StoredFile>,
    mut traces: Vec<Trace>,
    numbers: &[usize],
) -> Result<LoadedFile> {
    // One read serves all the uneven clocks, of which neighbours may share one.
    let all = traces.iter().zip(numbers);
    let uneven = all.filter(|(trace, _)| trace.timeline.clock.step.is_none());
    let mut ranges = Vec::from_iter(uneven.map(|(_, number)| file.tick_range(*number)));
    ranges.dedup();
    let stored = file.ticks.select(&joined(ranges)).read()?;
    let mut unread = &stored[..];

    let mut previous: Option<&Clock> = None;
    let mut last_uneven: (Range<usize>, Arc<[i64]>) = Default::default();
    for (trace, number) in traces.iter_mut().zip(numbers) {
        let rows = file.samples(*number).len();
        let clock = &mut trace.timeline.clock;

        clock.ticks = match (clock.step, previous) {
            (Some(_), Some(it)) if it.step == clock.step && it.ticks.len() == rows => {
                it.ticks.clone()
            }
            (Some(step), _) => (0..rows as i64).map(|row| row * step).collect(),
            (None, _) => {
                if last_uneven.0 != file.tick_range(*number) {
                    let ticks = unread.split_off(..rows).unwrap_or_default();
                    last_uneven = (file.tick_range(*number), ticks.into());
                }
                last_uneven.1.clone()
            }
        };
        previous = Some(clock);
    }

    let view = View {
        file: file.clone(),
        samples: joined(numbers.iter().map(|number| file.samples(*number))),
    };
    let columns = Box::new(view);
    Ok(LoadedFile { traces, columns })
}

/// The trace that has a number in the file, with only some of its rows. They start with row 0.
pub fn read_rows(
    file: &Arc<StoredFile>,
    whole: &Trace,
    number: usize,
    rows: &[Range<usize>],
) -> Result<LoadedFile> {
    let mut ticks = Vec::with_capacity(rows.iter().map(Range::len).sum());
    for rows in rows {
        ticks.extend(file.ticks(number, &whole.timeline.clock, rows.clone())?);
    }
    let trace = Trace {
        timeline: whole.timeline.with_ticks(ticks.into()),
        ..whole.clone()
    };

    let start = file.samples(number).start;
    let view = View {
        file: file.clone(),
        samples: joined(rows.iter().map(|it| start + it.start..start + it.end)),
    };
    Ok(LoadedFile {
        traces: vec![trace],
        columns: Box::new(view),
    })
}

/// Makes one range of any that follow each other.
fn joined(ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match joined.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => joined.push(range),
        }
    }
    joined
}

impl View {
    /// Takes the column of the whole file.
    fn jumps(&self, whole: &Settled) -> Result<Vec<Jump>> {
        let mut jumps = Vec::new();
        let mut earlier = 0;
        for samples in &self.samples {
            jumps.extend(whole.jumps_at(samples)?.into_iter().map(|jump| Jump {
                sample: earlier + jump.sample - samples.start,
                ..jump
            }));
            earlier += samples.len();
        }
        Ok(jumps)
    }
}

impl FileColumns for View {
    fn file(&self) -> &str {
        self.file.raw().file()
    }

    fn names(&self) -> &[String] {
        self.file.raw().names()
    }

    fn block(&self, column: &ColumnRef, reading: &Reading) -> Result<Arc<Block>> {
        let whole = self.file.column(column, reading)?;
        let values = whole.numbers.values.select(&self.samples).read()?;
        let jumps = self.jumps(&whole)?;
        Ok(Block::part_of(whole.numbers.summary, values, jumps))
    }

    fn is_signal(&self, index: usize) -> bool {
        let cells = &self.file.table.cells;
        // A separator at the end of each line makes a column of nothing.
        let is_stray = self.names()[index].is_empty()
            && cells
                .parsed(index)
                .is_some_and(|it| it.summary.range.0 > it.summary.range.1);
        !is_stray && !cells.table.roles().has(index)
    }

    fn unit(&self, column: &ColumnRef) -> Option<String> {
        let index = self.file.index(column).ok()?;
        let unit = self.file.raw().unit(index);
        unit.or(names::unit_in(&self.names()[index]))
            .map(String::from)
    }

    fn words(&self, column: &ColumnRef) -> Result<Option<Arc<Words>>> {
        self.file.words(column).map(Some)
    }
}
