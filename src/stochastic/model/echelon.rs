//! Some changes in echelon form: each row is 0 at the pivots of the rows before it.
//!
//! ```text
//! E + S -> C    E -1, S -1, C +1    pivot C
//! C -> E + P    E +1, C -1, P +1    plus the first row: S -1, P +1, with pivot P
//!
//! Each species that is no pivot has a law: E + C, and S + C + P.
//! ```

pub struct Echelon {
    width: usize,
    rows: Vec<Row>,
}

struct Row {
    pivot: usize,
    entries: Vec<f64>,
}

impl Echelon {
    /// Each change has `width` whole numbers.
    pub fn new(width: usize, changes: impl IntoIterator<Item = Vec<f64>>) -> Self {
        let mut rows: Vec<Row> = Vec::new();
        for mut entries in changes {
            for row in &rows {
                let own = entries[row.pivot];
                if own == 0.0 {
                    continue;
                }
                // With no division, each row stays a sum of whole reactions.
                for (entry, other) in entries.iter_mut().zip(&row.entries) {
                    *entry = *entry * row.entries[row.pivot] - own * other;
                }
            }
            rows.extend(pivot(&entries).map(|pivot| Row { pivot, entries }));
        }
        Self { width, rows }
    }

    /// Moves a state by whole reactions, forwards or backwards, until its pivots are least.
    pub fn reduce(&self, state: &mut [f64]) {
        for Row { pivot, entries } in &self.rows {
            let times = state[*pivot].div_euclid(entries[*pivot]);
            for (count, entry) in state.iter_mut().zip(entries) {
                // Adding 0 turns -0 into 0.
                *count = *count - times * entry + 0.0;
            }
        }
    }

    /// The weights of sums that no change alters, of two species or more.
    pub fn laws(&self) -> Vec<Vec<f64>> {
        let mut laws = Vec::new();
        for free in 0..self.width {
            let is_pivot = self.rows.iter().any(|row| row.pivot == free);
            let is_changed = self.rows.iter().any(|row| row.entries[free] != 0.0);
            if is_pivot || !is_changed {
                continue;
            }

            let mut weights = vec![0.0; self.width];
            weights[free] = 1.0;
            for Row { pivot, entries } in self.rows.iter().rev() {
                let sum: f64 = weights.iter().zip(entries).map(|(a, b)| a * b).sum();
                weights[*pivot] = -sum / entries[*pivot];
            }
            laws.push(weights);
        }
        laws
    }
}

/// A complex stands alone on its side of a reaction. As a pivot it leaves laws with no minus sign.
fn pivot(entries: &[f64]) -> Option<usize> {
    let changed = (0..entries.len()).rev().filter(|it| entries[*it] != 0.0);
    changed.min_by_key(|species| {
        let own = entries[*species];
        let on_its_side = entries.iter().filter(|entry| *entry * own > 0.0).count();
        (own.abs() != 1.0, on_its_side)
    })
}
