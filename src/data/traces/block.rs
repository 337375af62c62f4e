//! The samples of one column of one file, in the order of its traces.

use std::ops::Deref;
use std::sync::Arc;

use super::ColumnKind;

/// Numbers that belong to another program.
pub type Lent = Box<dyn AsRef<[f64]> + Send + Sync>;

pub enum Values {
    Owned(Vec<f64>),
    Lent(Lent),
}

impl Deref for Values {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Owned(values) => values,
            Self::Lent(values) => (**values).as_ref(),
        }
    }
}

/// One column of one file, with its traces end to end.
pub struct Block {
    pub values: Values,
    pub has_gaps: bool,
    pub range: (f64, f64),
    is_real: bool,
    pub is_bool: bool,
}

impl Block {
    pub fn new(values: Vec<f64>, has_truth_words: bool) -> Arc<Self> {
        Self::of(Values::Owned(values), has_truth_words)
    }

    pub fn lent(values: Lent) -> Arc<Self> {
        Self::of(Values::Lent(values), false)
    }

    fn of(values: Values, has_truth_words: bool) -> Arc<Self> {
        let (range, has_gaps) = range_and_gaps(&values);
        let is_bool = values
            .iter()
            .all(|&value| (value == 0.0) | (value == 1.0) | value.is_nan());
        Arc::new(Self {
            values,
            has_gaps,
            range,
            is_real: !has_truth_words,
            is_bool,
        })
    }

    pub fn is(&self, kind: ColumnKind) -> bool {
        match kind {
            ColumnKind::Real => self.is_real,
            ColumnKind::Bool => self.is_bool,
        }
    }
}

/// The least and the greatest number, and whether any value is NaN.
pub fn range_and_gaps(values: &[f64]) -> ((f64, f64), bool) {
    // Lanes of their own let the comparisons run side by side. They all pass over NaN.
    const LANES: usize = 8;
    let (mut least, mut greatest) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let mut has_gaps = false;
    let mut observe = |chunk: &[f64]| {
        for ((&value, least), greatest) in chunk.iter().zip(&mut least).zip(&mut greatest) {
            *least = if value < *least { value } else { *least };
            *greatest = if value > *greatest { value } else { *greatest };
            has_gaps |= value.is_nan();
        }
    };
    let (chunks, rest) = values.as_chunks::<LANES>();
    chunks.iter().for_each(|chunk| observe(chunk));
    observe(rest);
    (hull(least.into_iter().zip(greatest)), has_gaps)
}

pub fn hull(ranges: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    ranges.fold((f64::INFINITY, f64::NEG_INFINITY), |a, b| {
        (a.0.min(b.0), a.1.max(b.1))
    })
}

/// Which sample of a block each row of a file becomes.
pub struct Placement {
    rows: usize,
    pub samples: usize,
    /// Empty as long as every row keeps its place.
    slots: Vec<usize>,
}

impl Placement {
    pub fn in_order(rows: usize) -> Self {
        Self {
            rows,
            samples: rows,
            slots: Vec::new(),
        }
    }

    pub fn set(&mut self, row: usize, slot: usize) {
        if row != slot {
            if self.slots.is_empty() {
                self.slots.extend(0..self.rows);
            }
            self.slots[row] = slot;
        }
    }

    pub fn moves_nothing(&self) -> bool {
        self.slots.is_empty()
    }

    /// Where rows share a sample, the last that has a value wins.
    pub fn apply(&self, values: Vec<f64>) -> Vec<f64> {
        if self.moves_nothing() {
            return values;
        }
        let mut samples = vec![f64::NAN; self.samples];
        for (&slot, value) in self
            .slots
            .iter()
            .zip(values)
            .filter(|(_, value)| !value.is_nan())
        {
            samples[slot] = value;
        }
        samples
    }
}
