//! The samples of one column of one file, with its traces end to end.

use std::ops::Deref;
use std::sync::Arc;

use crate::data::options::ColumnKind;
use crate::data::table::raw::BorrowedValues;

pub enum Values {
    Owned(Vec<f64>),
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

/// What a column holds.
#[derive(Clone, Copy)]
pub struct ColumnSummary {
    /// The least and the greatest value.
    pub range: (f64, f64),
    pub has_gaps: bool,
    /// False if some values were written as `true` or `false`.
    pub is_real: bool,
    is_bool: bool,
}

impl Default for ColumnSummary {
    fn default() -> Self {
        Self::of(&[])
    }
}

impl ColumnSummary {
    pub fn of(values: &[f64]) -> Self {
        let (range, has_gaps) = range_and_gaps(values);
        Self {
            range,
            has_gaps,
            is_real: true,
            is_bool: is_bool(values),
        }
    }

    /// That of two columns end to end.
    pub fn with(self, other: Self) -> Self {
        Self {
            range: hull([self.range, other.range].into_iter()),
            has_gaps: self.has_gaps || other.has_gaps,
            is_real: self.is_real && other.is_real,
            is_bool: self.is_bool && other.is_bool,
        }
    }

    pub fn is(self, kind: ColumnKind) -> bool {
        match kind {
            ColumnKind::Real => self.is_real,
            ColumnKind::Bool => self.is_bool,
        }
    }
}

impl Block {
    /// Some values of a larger column, for which it then speaks.
    pub fn part_of(whole: ColumnSummary, values: Vec<f64>, jumps: Vec<Jump>) -> Arc<Self> {
        Arc::new(Self {
            values: Values::Owned(values),
            own_samples: Vec::new(),
            jumps,
            is_apart: false,
            has_gaps: whole.has_gaps,
            range: whole.range,
            is_real: whole.is_real,
            is_bool: whole.is_bool,
        })
    }

    pub fn new(values: Vec<f64>) -> Arc<Self> {
        Arc::new(Self::of(Values::Owned(values)))
    }

    pub fn with_jumps(values: Vec<f64>, jumps: Vec<Jump>) -> Arc<Self> {
        Arc::new(Self {
            jumps,
            ..Self::of(Values::Owned(values))
        })
    }

    pub fn borrowed(values: BorrowedValues) -> Arc<Self> {
        Arc::new(Self::of(Values::Borrowed(values)))
    }

    /// Values of which some were written as `true` or `false`, and so are no real signal's.
    pub fn with_truth_words(values: Vec<f64>) -> Arc<Self> {
        Arc::new(Self {
            is_real: false,
            ..Self::of(Values::Owned(values))
        })
    }

    /// A channel on the one clock of its log.
    pub fn in_every_row(values: Vec<f64>, own_samples: Vec<OwnSamples>) -> Arc<Self> {
        Arc::new(Self {
            own_samples,
            ..Self::of(Values::Owned(values))
        })
    }

    /// A channel on one of several clocks.
    pub fn apart(values: Vec<f64>, own_samples: Vec<OwnSamples>) -> Arc<Self> {
        Arc::new(Self {
            own_samples,
            is_apart: true,
            has_gaps: true,
            ..Self::of(Values::Owned(values))
        })
    }

    fn of(values: Values) -> Self {
        let (range, has_gaps) = range_and_gaps(&values);
        let is_bool = is_bool(&values);
        Self {
            values,
            own_samples: Vec::new(),
            jumps: Vec::new(),
            is_apart: false,
            has_gaps,
            range,
            is_real: true,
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

/// Whether every value is 0, 1 or NaN.
pub fn is_bool(values: &[f64]) -> bool {
    // `||` would be a branch on each value of a Boolean signal, which is hard to predict.
    values
        .iter()
        .all(|&value| (value == 0.0) | (value == 1.0) | value.is_nan())
}

/// The least and the greatest number, and whether any value is NaN.
pub fn range_and_gaps(values: &[f64]) -> ((f64, f64), bool) {
    let mut lanes = Lanes {
        min: [f64::INFINITY; LANES],
        max: [f64::NEG_INFINITY; LANES],
        has_gaps: false,
    };

    let (chunks, rest) = values.as_chunks::<LANES>();
    for chunk in chunks {
        lanes.observe(chunk);
    }
    lanes.observe(rest);
    (hull(lanes.min.into_iter().zip(lanes.max)), lanes.has_gaps)
}

const LANES: usize = 8;

/// Bounds of their own let the comparisons run side by side.
struct Lanes {
    min: [f64; LANES],
    max: [f64; LANES],
    has_gaps: bool,
}

impl Lanes {
    #[inline(always)]
    fn observe(&mut self, chunk: &[f64]) {
        for ((&value, min), max) in chunk.iter().zip(&mut self.min).zip(&mut self.max) {
            // These pass over NaN as `f64::min` does, but are one instruction each.
            *min = if value < *min { value } else { *min };
            *max = if value > *max { value } else { *max };
            self.has_gaps |= value.is_nan();
        }
    }
}

/// The smallest range that holds them all, or `(inf, -inf)` if there are none.
pub fn hull(ranges: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    ranges.fold(
        (f64::INFINITY, f64::NEG_INFINITY),
        |(min, max), (low, high)| (min.min(low), max.max(high)),
    )
}
