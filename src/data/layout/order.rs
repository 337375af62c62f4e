//! Which rows of a table each trace has.
//!
//! ```text
//! row      0  1  2  3  4
//! id       a  b  a  b  a
//! slot     0  3  1  4  2      with the traces end to end
//! ```

use std::cell::OnceCell;
use std::ops::Range;

use super::placement::TraceRows;
use crate::base::buffer::Buffer;
use crate::data::table::words::Words;

/// The traces are in the order in which their ids first appear. Without ids, all rows are one.
pub struct TraceOrder<'a> {
    ids: Option<&'a Words>,
    /// The first slot of each trace, and then the number of rows.
    pub starts: Vec<usize>,
    /// For each row. It is empty if each trace's rows lie together, since they are then in place.
    pub slots: Buffer<usize>,
    /// Few loads need these.
    runs: OnceCell<RunsByTrace>,
}

struct RunsByTrace {
    runs: Vec<Range<usize>>,
    /// Where those of each trace start, and then their number.
    starts: Vec<usize>,
}

impl<'a> TraceOrder<'a> {
    pub fn new(ids: Option<&'a Words>, rows: usize) -> Self {
        let starts = ids.map_or(vec![0, rows], |ids| starts(ids, Range::len));
        let slots = match ids {
            Some(ids) if ids.runs().len() > ids.texts.len() => slots(ids, starts.clone(), rows),
            _ => Vec::new().into(),
        };
        Self {
            ids,
            starts,
            slots,
            runs: OnceCell::new(),
        }
    }

    pub fn rows(&self, trace: usize) -> TraceRows<'_> {
        let RunsByTrace { runs, starts } = self.runs.get_or_init(|| self.runs_by_trace());
        TraceRows {
            runs: &runs[starts[trace]..starts[trace + 1]],
        }
    }

    fn runs_by_trace(&self) -> RunsByTrace {
        let Some(ids) = self.ids else {
            return RunsByTrace {
                runs: std::iter::once(0..self.starts[1]).collect(),
                starts: vec![0, 1],
            };
        };

        let starts = starts(ids, |_| 1);
        let mut next = starts.clone();
        let mut runs = vec![0..0; ids.runs().len()];
        for run in ids.runs() {
            runs[next[run.word]] = run.rows;
            next[run.word] += 1;
        }
        RunsByTrace { runs, starts }
    }
}

/// The first step of a counting sort, in which each run takes up some `size`.
fn starts(ids: &Words, size: impl Fn(&Range<usize>) -> usize) -> Vec<usize> {
    let mut starts = vec![0; ids.texts.len() + 1];
    for run in ids.runs() {
        starts[run.word] += size(&run.rows);
    }

    let mut total = 0;
    for start in &mut starts {
        total += std::mem::replace(start, total);
    }
    starts
}

/// `next` has the first slot of each trace.
fn slots(ids: &Words, mut next: Vec<usize>, rows: usize) -> Buffer<usize> {
    let mut buffer = Buffer::zeroed(rows);
    let slots = &mut buffer[..];
    for run in ids.runs() {
        for slot in &mut slots[run.rows] {
            *slot = next[run.word];
            next[run.word] += 1;
        }
    }
    buffer
}
