//! The mean and the variance of recorded columns over a stretch of time, taken as a run goes on.
//!
//! A value counts for as long as it is held within the window:
//!
//! ```text
//! tick     0   3   7        window [2, 8]
//! value    6   0   12       mean (6 × 1 + 0 × 4 + 12 × 1) / 6 = 3
//! ```

use std::ops::Range;

use crate::stochastic::model::Paths;

pub struct Window {
    ticks: Range<i64>,
    /// One for each column, from the first row that is held within the window.
    sums: Vec<Sums>,
}

/// Of the distances from the first value, which do not cancel as the values themselves would.
struct Sums {
    first: f64,
    distances: f64,
    squares: f64,
}

impl Window {
    /// It is at least one tick long.
    pub fn new(ticks: Range<i64>) -> Self {
        Self {
            ticks: ticks.start.min(ticks.end - 1)..ticks.end,
            sums: Vec::new(),
        }
    }

    /// Takes in some rows, the last of which is held `until` a tick.
    pub fn add(&mut self, paths: &Paths, until: i64) {
        let ticks = &paths.ticks[..paths.rows];
        for (row, start) in ticks.iter().enumerate() {
            let end = ticks.get(row + 1).copied().unwrap_or(until);
            let length = end.min(self.ticks.end) - self.ticks.start.max(*start);
            if length <= 0 {
                continue;
            }

            if self.sums.is_empty() {
                let firsts = paths.columns.iter().map(|column| column[row]);
                self.sums.extend(firsts.map(Sums::starting_at));
            }
            for (sums, column) in self.sums.iter_mut().zip(&paths.columns) {
                let distance = column[row] - sums.first;
                sums.distances += distance * length as f64;
                sums.squares += distance * distance * length as f64;
            }
        }
    }

    /// NaN if no row was held within the window.
    pub fn mean(&self, column: usize) -> f64 {
        let sums = self.sums.get(column);
        sums.map_or(f64::NAN, |it| it.first + it.distances / self.length())
    }

    pub fn variance(&self, column: usize) -> f64 {
        self.sums.get(column).map_or(f64::NAN, |sums| {
            let distance = sums.distances / self.length();
            (sums.squares / self.length() - distance * distance).max(0.0)
        })
    }

    fn length(&self) -> f64 {
        (self.ticks.end - self.ticks.start) as f64
    }
}

impl Sums {
    fn starting_at(first: f64) -> Self {
        Self {
            first,
            distances: 0.0,
            squares: 0.0,
        }
    }
}
