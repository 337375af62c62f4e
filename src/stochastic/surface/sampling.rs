//! The points that have been simulated, and what their runs gave.

use super::probit::Trials;
use super::ranges::{self, Place, Range};
use crate::base::diagnostic::Result;

/// Some runs to make at one value of each parameter.
pub struct Visit {
    pub values: Vec<f64>,
    /// No two runs of one analysis share a number, so a number can name a random stream.
    pub runs: std::ops::Range<u64>,
}

/// Makes the runs of some visits, and gives a summary of each visit.
pub type Sampler<'a, T> = dyn FnMut(&[Visit]) -> Result<Vec<T>> + 'a;

/// What is kept of some runs.
pub trait Summary: Default {
    fn merge(&mut self, more: Self);
}

impl Summary for Trials {
    fn merge(&mut self, more: Self) {
        self.runs += more.runs;
        self.satisfied += more.satisfied;
    }
}

/// The robustness or some other number of the runs at one point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub runs: u64,
    pub mean: f64,
    /// The sum of the squared distances from the mean.
    pub scatter: f64,
}

impl Moments {
    /// One run.
    pub fn of(value: f64) -> Self {
        Self {
            runs: 1,
            mean: value,
            scatter: 0.0,
        }
    }

    pub fn deviation(self) -> f64 {
        (self.scatter / self.runs as f64).sqrt()
    }
}

impl Summary for Moments {
    fn merge(&mut self, more: Self) {
        let earlier_runs = self.runs;
        self.runs += more.runs;

        // A sum of squares would cancel where the mean is large, so the gap between the means is used.
        let gap = more.mean - self.mean;
        let share = more.runs as f64 / self.runs as f64;
        self.scatter += more.scatter + gap * gap * share * earlier_runs as f64;
        self.mean += gap * share;
    }
}

/// The verdicts and the robustness of the runs at one point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcomes {
    pub verdicts: Trials,
    pub robustness: Moments,
}

impl Summary for Outcomes {
    fn merge(&mut self, more: Self) {
        self.verdicts.merge(more.verdicts);
        self.robustness.merge(more.robustness);
    }
}

/// Some runs to make near a place.
pub struct Allocation {
    pub place: Place,
    pub runs: u64,
}

/// Splits some runs into at most so many portions, whose sizes differ by at most 1.
pub fn portions(runs: u64, max_count: u64) -> impl Iterator<Item = u64> {
    let count = runs.min(max_count);
    (0..count).map(move |index| runs * (index + 1) / count - runs * index / count)
}

pub struct Samples<'a, 's, T> {
    pub ranges: &'a [Range],
    /// All different, in the order of their first visits.
    pub points: Vec<Vec<f64>>,
    pub places: Vec<Place>,
    pub summaries: Vec<T>,
    pub runs: u64,
    sampler: &'a mut Sampler<'s, T>,
}

impl<'a, 's, T: Summary> Samples<'a, 's, T> {
    pub fn new(ranges: &'a [Range], sampler: &'a mut Sampler<'s, T>) -> Self {
        Self {
            ranges,
            points: Vec::new(),
            places: Vec::new(),
            summaries: Vec::new(),
            runs: 0,
            sampler,
        }
    }

    /// Makes the same number of runs at each of some places.
    pub fn visit_each(&mut self, places: Vec<Place>, runs: u64) -> Result<()> {
        self.visit(places.into_iter().map(|place| Allocation { place, runs }))
    }

    /// Makes some runs at one place, and gives what they alone came to.
    pub fn visit_one(&mut self, place: &[f64], runs: u64) -> Result<T>
    where
        T: Clone,
    {
        let visits = [self.plan(place, runs)];
        let summary = (self.sampler)(&visits)?.remove(0);
        let [visit] = visits;
        self.add(visit, summary.clone());
        Ok(summary)
    }

    /// Makes some runs as near to each place as the ranges' steps allow.
    pub fn visit(&mut self, allocations: impl IntoIterator<Item = Allocation>) -> Result<()> {
        let allocations = allocations.into_iter();
        let visits: Vec<Visit> = allocations
            .map(|it| self.plan(&it.place, it.runs))
            .collect();

        let summaries = (self.sampler)(&visits)?;
        for (visit, summary) in visits.into_iter().zip(summaries) {
            self.add(visit, summary);
        }
        Ok(())
    }

    fn plan(&mut self, place: &[f64], runs: u64) -> Visit {
        self.runs += runs;
        Visit {
            values: ranges::values(self.ranges, place),
            runs: self.runs - runs..self.runs,
        }
    }

    fn add(&mut self, visit: Visit, summary: T) {
        // Steps bring different places to one point, and a fit wants each point once.
        let place = ranges::place(self.ranges, &visit.values);
        match self.places.iter().position(|known| *known == place) {
            Some(index) => self.summaries[index].merge(summary),
            None => {
                self.points.push(visit.values);
                self.places.push(place);
                self.summaries.push(summary);
            }
        }
    }
}
