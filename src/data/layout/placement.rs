//! Where the rows of a file go, once they are sorted by trace and then by time.
//!
//! ```text
//! row  run  t      sample
//!  0    a   1        1
//!  1    b   0        2
//!  2    a   0        0
//!  3    a   1        1      shares its instant with row 0
//! ```

use std::ops::Range;

use crate::base::buffer::{Buffer, moved};
use crate::data::samples::Jump;

/// The rows of one trace, in the order of the file.
pub struct TraceRows<'a> {
    pub runs: &'a [Range<usize>],
}

impl TraceRows<'_> {
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().cloned().flatten()
    }

    pub fn count(&self) -> usize {
        self.runs.iter().map(Range::len).sum()
    }

    /// The rows, if no other trace has one between them.
    pub fn contiguous(&self) -> Option<Range<usize>> {
        match self.runs {
            [only] => Some(only.clone()),
            _ => None,
        }
    }
}

/// Which sample of a block each row of a file becomes.
pub struct Placement {
    rows: usize,
    /// Of the traces that have been placed.
    samples: usize,
    /// Empty as long as every row keeps its place.
    slots: Buffer<usize>,
    /// Whether each row is known to be a sample of its own.
    is_one_to_one: bool,
}

impl Placement {
    pub fn new(rows: usize) -> Self {
        Self {
            rows,
            samples: 0,
            slots: Vec::new().into(),
            is_one_to_one: false,
        }
    }

    /// Takes the sample that each of so many rows becomes, or none if they all keep their places.
    pub fn one_to_one(slots: Buffer<usize>, rows: usize) -> Self {
        Self {
            rows,
            samples: rows,
            slots,
            is_one_to_one: true,
        }
    }

    /// Takes the sample that each row becomes, among so many.
    pub fn of_slots(slots: Vec<usize>, samples: usize) -> Self {
        Self {
            rows: slots.len(),
            samples,
            slots: slots.into(),
            is_one_to_one: false,
        }
    }

    pub fn sample_of(&self, row: usize) -> usize {
        self.slots.get(row).copied().unwrap_or(row)
    }

    /// Places the next trace, whose rows each become a sample in the order that they have.
    pub fn push_in_order(&mut self, rows: &TraceRows) {
        let count = rows.count();
        // In most files nothing moves, and the rows need not even be visited.
        if rows
            .contiguous()
            .is_some_and(|rows| rows.start == self.samples)
        {
            self.samples += count;
        } else {
            self.push(rows, 0..count, count);
        }
    }

    /// Places the next trace, which has so many samples, given the one that each row becomes.
    pub fn push(
        &mut self,
        rows: &TraceRows,
        samples: impl IntoIterator<Item = usize>,
        count: usize,
    ) {
        for (row, sample) in rows.iter().zip(samples) {
            self.set(row, self.samples + sample);
        }
        self.samples += count;
    }

    fn set(&mut self, row: usize, slot: usize) {
        if row == slot {
            return;
        }
        if self.slots.is_empty() {
            self.slots = Vec::from_iter(0..self.rows).into();
        }
        self.slots[row] = slot;
    }

    pub fn moves_nothing(&self) -> bool {
        self.slots.is_empty()
    }

    /// Whether the samples are just the values of the rows, in some order.
    pub fn keeps_values(&self) -> bool {
        self.is_one_to_one || self.moves_nothing()
    }

    /// The first value of each sample that several rows give different ones, in the order of the samples.
    pub fn jumps(&self, values: &[f64]) -> Vec<Jump> {
        if self.samples == self.rows {
            return Vec::new();
        }

        let mut firsts = vec![f64::NAN; self.samples];
        let mut jumps = Vec::new();
        for (&sample, &value) in self.slots.iter().zip(values) {
            let from = firsts[sample];
            if from.is_nan() {
                firsts[sample] = value;
            } else if !value.is_nan() && value != from {
                jumps.push(Jump { sample, from });
            }
        }

        jumps.sort_by_key(|jump| jump.sample);
        jumps.dedup();
        jumps
    }

    /// Where rows share a sample, the last that has a value wins.
    pub fn apply(&self, values: impl Into<Buffer<f64>>) -> Buffer<f64> {
        let values = values.into();
        if self.moves_nothing() {
            return values;
        }

        let mut buffer = Buffer::zeroed(self.samples);
        if self.is_one_to_one {
            return moved(&values, &self.slots, buffer);
        }

        let samples = &mut buffer[..];
        samples.fill(f64::NAN);
        for (&slot, &value) in self.slots.iter().zip(values.iter()) {
            if !value.is_nan() {
                samples[slot] = value;
            }
        }
        buffer
    }
}
