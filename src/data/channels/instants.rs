//! The records of one clock in the order of time, with one sample for each instant.
//!
//! Of several records at one instant the last value counts. The first is kept too, since it is what
//! a solver's variable approached before its event:
//!
//! ```text
//! ticks     0  5  5  9  7        ticks     0  5  7  9
//! values    1  2  8  6  7   ->   values    1  8  7  6     and a jump from 2 at sample 1
//! ```

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::data::layout::repeats::{self, Loss};
use crate::data::samples::Jump;
use crate::data::time::restart::{self, Origin};

pub struct Instants {
    /// Strictly rising.
    pub ticks: Arc<[i64]>,
    /// The sample that each record became, unless each is its own.
    samples: Option<Vec<usize>>,
}

/// A channel's values, with one for each instant.
pub struct Placed {
    pub values: Vec<f64>,
    pub jumps: Vec<Jump>,
    /// Whether so many values gave way that the clock must be coarser than the records.
    pub loses_much: bool,
}

impl Instants {
    pub fn new(records: Arc<[i64]>) -> Self {
        if records.is_sorted_by(|earlier, later| earlier < later) {
            return Self {
                ticks: records,
                samples: None,
            };
        }

        let mut ticks = Vec::new();
        let mut samples = vec![0; records.len()];
        for record in time_order(&records) {
            if ticks.last() != Some(&records[record]) {
                ticks.push(records[record]);
            }
            samples[record] = ticks.len() - 1;
        }
        Self {
            ticks: ticks.into(),
            samples: Some(samples),
        }
    }

    pub fn records(&self) -> usize {
        self.samples.as_ref().map_or(self.ticks.len(), Vec::len)
    }

    /// The ticks on both sides of the step at which the clock starts again, if it does.
    pub fn restart(&self) -> Option<[i64; 2]> {
        let samples = self.samples.as_ref().filter(|it| !it.is_sorted())?;
        let records: Vec<i128> = samples.iter().map(|it| self.ticks[*it].into()).collect();
        let record = restart::find(&records, Origin::Arbitrary)?;
        Some([record - 1, record].map(|record| self.ticks[samples[record]]))
    }

    /// Takes a value for each record.
    pub fn place(&self, records: Vec<f64>) -> Placed {
        let Some(samples) = &self.samples else {
            return Placed {
                values: records,
                jumps: Vec::new(),
                loses_much: false,
            };
        };

        let mut values = vec![f64::NAN; self.ticks.len()];
        let mut firsts = BTreeMap::new();
        let mut loss = Loss::default();
        for (&sample, &value) in samples.iter().zip(&records) {
            if value.is_nan() {
                continue;
            }
            let earlier = std::mem::replace(&mut values[sample], value);
            if !earlier.is_nan() && earlier != value {
                firsts.entry(sample).or_insert(earlier);
                loss.rows += 1;
            }
        }
        loss.instants = firsts.len();

        let jumps = firsts
            .into_iter()
            .map(|(sample, from)| Jump { sample, from });
        Placed {
            jumps: jumps.filter(|it| it.from != values[it.sample]).collect(),
            loses_much: loss.is_large(values.len(), records.len()),
            values,
        }
    }
}

/// Spaces the records of each instant evenly up to the next.
pub fn spread(records: &mut [i64]) {
    let mut wide: Vec<i128> = records.iter().map(|tick| (*tick).into()).collect();
    if repeats::spread(&mut wide, &time_order(records)).is_some() {
        for (tick, spread) in records.iter_mut().zip(wide) {
            *tick = spread as i64;
        }
    }
}

/// Records at one time keep the order that they have.
fn time_order(ticks: &[i64]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..ticks.len());
    order.sort_by_key(|record| ticks[*record]);
    order
}
