//! The samples of one column of one file, with its traces end to end.

use std::ops::Deref;
use std::sync::Arc;

use crate::base::buffer::Buffer;
use crate::data::options::ColumnKind;
use crate::data::table::raw::BorrowedValues;
use crate::data::table::summary::ColumnSummary;

pub enum Values {
    Owned(Buffer<f64>),
    Borrowed(BorrowedValues),
}

impl Deref for Values {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Owned(values) => values,
            Self::Borrowed(values) => (**values).as_ref(),
        }
    }
}

/// When a channel of a log was sampled in one trace.
pub struct OwnSamples {
    /// Where its values start in the block.
    pub start: usize,
    /// One for each value, strictly rising.
    pub ticks: Arc<[i64]>,
    pub jumps: Vec<Jump>,
}

impl OwnSamples {
    /// For a file with one trace.
    pub fn at(ticks: Arc<[i64]>, jumps: Vec<Jump>) -> Self {
        Self {
            start: 0,
            ticks,
            jumps,
        }
    }
}

/// An instant with two values, as at a solver's event. The sample has the later one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Jump {
    /// Among those of its trace, or of its block if the block lists it.
    pub sample: usize,
    pub from: f64,
}

pub struct Block {
    pub values: Values,
    /// One for each trace, or none if the column is a table's.
    pub own_samples: Vec<OwnSamples>,
    /// Those of a table's column, in order.
    pub jumps: Vec<Jump>,
    /// Whether its samples may be at other times than the rows of their traces.
    pub is_apart: bool,
    pub has_gaps: bool,
    /// The least and the greatest value.
    pub range: (f64, f64),
    is_real: bool,
    is_bool: bool,
}

impl Block {
    /// Some values of a column, for which it then speaks, or else all of them.
    pub fn part_of(
        whole: ColumnSummary,
        values: impl Into<Buffer<f64>>,
        jumps: Vec<Jump>,
    ) -> Arc<Self> {
        Arc::new(Self {
            jumps,
            ..Self::summarised(whole, Values::Owned(values.into()))
        })
    }

    pub fn new(values: impl Into<Buffer<f64>>) -> Arc<Self> {
        Arc::new(Self::of(Values::Owned(values.into())))
    }

    pub fn with_jumps(values: impl Into<Buffer<f64>>, jumps: Vec<Jump>) -> Arc<Self> {
        Arc::new(Self {
            jumps,
            ..Self::of(Values::Owned(values.into()))
        })
    }

    pub fn borrowed(values: BorrowedValues) -> Arc<Self> {
        Arc::new(Self::of(Values::Borrowed(values)))
    }

    /// Values of which some were written as `true` or `false`, and so are no real signal's.
    pub fn with_truth_words(values: impl Into<Buffer<f64>>) -> Arc<Self> {
        Arc::new(Self {
            is_real: false,
            ..Self::of(Values::Owned(values.into()))
        })
    }

    /// A channel on the one clock of its log.
    pub fn in_every_row(values: Vec<f64>, own_samples: Vec<OwnSamples>) -> Arc<Self> {
        Arc::new(Self {
            own_samples,
            ..Self::of(Values::Owned(values.into()))
        })
    }

    /// A channel on one of several clocks.
    pub fn apart(values: Vec<f64>, own_samples: Vec<OwnSamples>) -> Arc<Self> {
        Arc::new(Self {
            own_samples,
            is_apart: true,
            has_gaps: true,
            ..Self::of(Values::Owned(values.into()))
        })
    }

    fn of(values: Values) -> Self {
        Self::summarised(ColumnSummary::of(&values), values)
    }

    fn summarised(summary: ColumnSummary, values: Values) -> Self {
        let ColumnSummary {
            range,
            has_gaps,
            is_real,
            is_bool,
        } = summary;
        Self {
            values,
            own_samples: Vec::new(),
            jumps: Vec::new(),
            is_apart: false,
            has_gaps,
            range,
            is_real,
            is_bool,
        }
    }

    pub fn is(&self, kind: ColumnKind) -> bool {
        match kind {
            ColumnKind::Real => self.is_real,
            ColumnKind::Bool => self.is_bool,
        }
    }

    pub fn has_values(&self) -> bool {
        let (min, max) = self.range;
        min <= max
    }
}
