//! Linear equations whose entries lie near the diagonal, by Gaussian elimination with no pivoting.
//!
//! That is stable for the rates of a Markov chain, where each diagonal entry outweighs its row.

use std::ops::Range;

pub struct Banded {
    size: usize,
    /// The farthest that an entry is from the diagonal.
    reach: usize,
    entries: Vec<f64>,
}

/// The factors L, whose diagonal is 1, and U, in the place of their product.
pub struct Factored(Banded);

impl Banded {
    pub fn zero(size: usize, reach: usize) -> Self {
        Self {
            size,
            reach,
            entries: vec![0.0; size * (2 * reach + 1)],
        }
    }

    fn place(&self, row: usize, column: usize) -> usize {
        row * 2 * self.reach + self.reach + column
    }

    fn get(&self, row: usize, column: usize) -> f64 {
        self.entries[self.place(row, column)]
    }

    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        let place = self.place(row, column);
        self.entries[place] += value;
    }

    fn before(&self, index: usize) -> Range<usize> {
        index.saturating_sub(self.reach)..index
    }

    fn after(&self, index: usize) -> Range<usize> {
        index + 1..self.size.min(index + 1 + self.reach)
    }

    /// `None` if the equations are singular, or as near as rounding can tell.
    pub fn factor(mut self) -> Option<Factored> {
        let diagonal: Vec<f64> = (0..self.size).map(|it| self.get(it, it)).collect();
        for (index, original) in diagonal.into_iter().enumerate() {
            let pivot = self.get(index, index);
            if pivot <= 1e-12 * original {
                return None;
            }

            let source = self.place(index, index + 1);
            let length = self.after(index).len();
            for row in self.after(index) {
                let start = self.place(row, index);
                let (above, own) = self.entries.split_at_mut(start);
                let multiple = own[0] / pivot;
                own[0] = multiple;
                for (entry, other) in own[1..].iter_mut().zip(&above[source..][..length]) {
                    *entry -= multiple * other;
                }
            }
        }
        Some(Factored(self))
    }
}

impl Factored {
    /// Turns b into the x with A x = b.
    pub fn solve(&self, x: &mut [f64]) {
        let matrix = &self.0;
        for row in 0..matrix.size {
            let known: f64 = matrix
                .before(row)
                .map(|it| matrix.get(row, it) * x[it])
                .sum();
            x[row] -= known;
        }

        for row in (0..matrix.size).rev() {
            let known: f64 = matrix
                .after(row)
                .map(|it| matrix.get(row, it) * x[it])
                .sum();
            x[row] = (x[row] - known) / matrix.get(row, row);
        }
    }

    /// Turns b into the x with x A = b.
    pub fn solve_transposed(&self, x: &mut [f64]) {
        let matrix = &self.0;
        for column in 0..matrix.size {
            let rows = matrix.before(column);
            let known: f64 = rows.map(|it| matrix.get(it, column) * x[it]).sum();
            x[column] = (x[column] - known) / matrix.get(column, column);
        }

        for column in (0..matrix.size).rev() {
            let rows = matrix.after(column);
            let known: f64 = rows.map(|it| matrix.get(it, column) * x[it]).sum();
            x[column] -= known;
        }
    }
}
