//! What loading a file of any format gives.

use std::sync::Arc;

use rayon::prelude::*;

use super::block::Block;
use crate::data::error::{DataError, Result};
use crate::data::options::{ColumnKind, ColumnRef, Reading};
use crate::data::table::names;
use crate::data::table::units::RawColumn;
use crate::data::table::words::Words;
use crate::data::time::timeline::Timeline;
use crate::logic::Timescale;

/// A light pass over fewer than this is not worth handing to another thread.
pub const MIN_TRACES_PER_TASK: usize = 4096;

#[derive(Clone)]
pub struct Trace {
    /// Empty for a trace that is a whole file, until the load names it for that file.
    pub name: String,
    pub label: Option<String>,
    pub timeline: Timeline,
}

pub struct LoadedFile {
    pub traces: Vec<Trace>,
    pub columns: Box<dyn FileColumns>,
}

impl LoadedFile {
    pub fn counting_in(mut self, timescale: Option<Timescale>) -> Self {
        let traces = self.traces.par_iter_mut().with_min_len(MIN_TRACES_PER_TASK);
        traces.for_each(|trace| trace.timeline.timescale = timescale);
        self
    }

    /// About what it takes in memory, once a query has read a few of its columns.
    pub fn bytes(&self) -> usize {
        let samples = self.traces.iter().map(|trace| trace.timeline.len()).sum();
        self.columns.bytes(samples)
    }
}

/// A column whose cells could carry a unit.
pub struct WrittenColumn<'a> {
    pub cells: RawColumn<'a>,
    /// Whether they are known to be bare numbers.
    pub is_plain: bool,
}

/// What a log says of a channel without decoding it.
pub struct ChannelOutline<'a> {
    /// `None` if it holds words.
    pub kind: Option<ColumnKind>,
    /// Empty if it has none.
    pub unit: &'a str,
    pub samples: usize,
}

/// The columns of one file. Each may be decoded only when it is first asked for.
pub trait FileColumns: Send + Sync {
    /// What messages call the file.
    fn file(&self) -> &str;

    /// One for each column, empty where it has no name.
    fn names(&self) -> &[String];

    /// A column's index among the names.
    fn find(&self, column: &ColumnRef) -> Result<usize> {
        names::find(self.file(), self.names(), column)
    }

    /// A value for each sample of each trace, with NaN where the column has none at that time, or
    /// else values at ticks of its own. The dataset keeps the result.
    fn block(&self, column: &ColumnRef, reading: &Reading) -> Result<Arc<Block>>;

    /// About what it takes in memory, if its traces have so many samples in all.
    fn bytes(&self, samples: usize) -> usize {
        // One more column stands for the ticks.
        samples * (self.names().len() + 1) * size_of::<f64>()
    }

    /// Whether a column holds samples, and not the id, the time or the label.
    fn is_signal(&self, _index: usize) -> bool {
        true
    }

    /// Whether there is a single channel, which has no name of its own.
    fn answers_to_any_name(&self) -> bool {
        false
    }

    /// Whether a column's number means what its name does. It need not if several files lie behind.
    fn has_fixed_order(&self) -> bool {
        true
    }

    /// How long a sample of a column stays known, if that differs among columns.
    fn max_gap(&self, _column: &ColumnRef) -> Option<f64> {
        None
    }

    /// `None` unless the column is a channel of a log.
    fn outline(&self, _index: usize) -> Option<ChannelOutline<'_>> {
        None
    }

    /// The unit that the file gives a column.
    fn unit(&self, column: &ColumnRef) -> Option<String> {
        let index = self.find(column).ok()?;
        match self.outline(index) {
            Some(channel) => (!channel.unit.is_empty()).then(|| channel.unit.into()),
            None => names::unit_in(&self.names()[index]).map(String::from),
        }
    }

    /// Whether its columns are channels.
    fn is_log(&self) -> bool {
        !self.names().is_empty() && self.outline(0).is_some()
    }

    /// Whether a column is a continuous variable of a solver.
    fn is_continuous(&self, _column: &ColumnRef) -> bool {
        false
    }

    /// The ticks at which any column has a sample, if those are more than the rows of its one trace.
    fn all_ticks(&self) -> Result<Option<Arc<[i64]>>> {
        Ok(None)
    }

    /// What was amiss in the file, but did not keep it from loading.
    fn warnings(&self) -> &[DataError] {
        &[]
    }

    /// A column's cells as words, if the format has words.
    fn words(&self, _column: &ColumnRef) -> Result<Option<Arc<Words>>> {
        Ok(None)
    }

    /// A column's cells as they are written, if they are still at hand.
    fn as_written(&self, _column: &ColumnRef) -> Result<Option<WrittenColumn<'_>>> {
        Ok(None)
    }

    /// Refuses a column, or else any column, that is shared with a program which has changed it.
    fn check_unchanged(&self, _column: Option<&ColumnRef>) -> Result<()> {
        Ok(())
    }

    fn holds_word(&self, column: &ColumnRef, word: &str) -> Result<bool> {
        let words = self.words(column)?;
        Ok(words.is_some_and(|words| words.texts.iter().any(|text| text == word)))
    }
}
