//! The points that have been simulated, and what their runs gave.

use super::ranges::{self, Place, Range};
use crate::base::diagnostic::{Diagnostic, Result};

/// Some runs to make at one value of each parameter.
pub struct Visit {
    pub values: Vec<f64>,
    /// No two runs of one analysis share a number, so a number can name a random stream.
    pub runs: std::ops::Range<u64>,
}

/// Makes the runs of some visits, and gives what each visit saw.
pub type Sampler<'a, T> = dyn FnMut(&[Visit]) -> Result<Vec<T>> + 'a;

/// What is kept of some runs.
pub trait Seen: Default {
    fn add(&mut self, more: Self);
}

pub struct Samples<'a, 's, T> {
    pub ranges: &'a [Range],
    /// All different, in the order of their first visits.
    pub points: Vec<Vec<f64>>,
    pub places: Vec<Place>,
    pub seen: Vec<T>,
    pub runs: u64,
    sampler: &'a mut Sampler<'s, T>,
}

impl<'a, 's, T: Seen> Samples<'a, 's, T> {
    pub fn new(ranges: &'a [Range], sampler: &'a mut Sampler<'s, T>) -> Self {
        Self {
            ranges,
            points: Vec::new(),
            places: Vec::new(),
            seen: Vec::new(),
            runs: 0,
            sampler,
        }
    }

    /// Makes some runs as near to each place as the ranges' steps allow.
    pub fn visit(&mut self, wanted: impl IntoIterator<Item = (Place, u64)>) -> Result<()> {
        let visit = |(place, runs): (Place, u64)| {
            self.runs += runs;
            Visit {
                values: ranges::values(self.ranges, &place),
                runs: self.runs - runs..self.runs,
            }
        };
        let visits: Vec<Visit> = wanted.into_iter().map(visit).collect();
        for (visit, seen) in visits.iter().zip((self.sampler)(&visits)?) {
            let place = ranges::place(self.ranges, &visit.values);
            match self.places.iter().position(|known| *known == place) {
                Some(index) => self.seen[index].add(seen),
                None => {
                    self.points.push(visit.values.clone());
                    self.places.push(place);
                    self.seen.push(seen);
                }
            }
        }
        Ok(())
    }
}

pub fn unfitted() -> Diagnostic {
    Diagnostic::unplaced("no Gaussian process could be fitted to these runs")
        .hint("its points are too close for so many runs at each: use fewer of either")
}
