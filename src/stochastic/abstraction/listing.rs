//! An equilibrium from its balance equations, on the states around a typical one.
//!
//! States are listed breadth first, and a jump out of the list is taken to lead back to the typical
//! state. The list doubles until next to no jumps do, so a group with endless states can be solved too.

use rustc_hash::FxBuildHasher;
use std::collections::HashMap;

use super::banded::{Banded, Factored};
use super::equilibrium::{Equilibrium, Visits};
use super::split::apply;
use super::walk::{Unlearned, Walk};

const MAX_STATES: usize = 1 << 15;
/// In multiplications. Past this, sampling is quicker.
const MAX_ELIMINATION: usize = 50_000_000;
/// The greatest share of the jumps that may leave the list.
const MAX_LEAK: f64 = 1e-12;

struct List {
    /// The typical state is the first.
    found: Vec<Vec<f64>>,
    numbers: HashMap<Vec<u64>, usize, FxBuildHasher>,
    /// The first of those that are found. The rest are outside the list.
    visits: Visits,
    jumps: Vec<Jump>,
}

struct Jump {
    from: usize,
    to: usize,
    rate: f64,
}

/// The balance equations, with the states in an order that keeps neighbours near.
struct Equations {
    factored: Factored,
    /// The equation of each state.
    rows: Vec<usize>,
}

/// `None` if there are too many states. The walk stands in a typical one.
pub fn solve(walk: &mut Walk) -> Result<Option<Equilibrium>, Unlearned> {
    let mut list = List {
        found: Vec::new(),
        numbers: HashMap::default(),
        visits: Visits::new(walk),
        jumps: Vec::new(),
    };
    list.number(walk.state());

    let mut size = 64;
    while size <= MAX_STATES {
        list.grow(walk, size)?;
        let Some(equations) = list.equations()? else {
            break;
        };

        list.visits.weights = list.weights(&equations);
        if list.leak() <= MAX_LEAK {
            let memories = list.memories(&equations);
            return Ok(Some(Equilibrium::new(&list.visits, memories)));
        }
        size *= 2;
    }
    Ok(None)
}

impl List {
    fn len(&self) -> usize {
        self.visits.total_rates.len()
    }

    fn number(&mut self, state: Vec<f64>) -> usize {
        let key = state.iter().map(|count| count.to_bits()).collect();
        *self.numbers.entry(key).or_insert_with(|| {
            self.found.push(state);
            self.found.len() - 1
        })
    }

    fn grow(&mut self, walk: &mut Walk, size: usize) -> Result<(), Unlearned> {
        let group = walk.group;
        while self.len() < size.min(self.found.len()) {
            let from = self.len();
            group.set_state(&mut walk.counts, &self.found[from]);
            self.visits.add(walk);
            self.visits.total_rates.push(walk.total_rate()?);

            for (index, fast) in group.reactions.iter().enumerate() {
                let rate = walk.rates[index];
                if rate > 0.0 {
                    apply(&fast.change, &mut walk.counts);
                    let to = self.number(walk.state());
                    self.jumps.push(Jump { from, to, rate });
                    group.set_state(&mut walk.counts, &self.found[from]);
                }
            }
        }
        Ok(())
    }

    /// The jumps between listed states other than the typical one.
    fn inner_jumps(&self) -> impl Iterator<Item = &Jump> {
        let inner = 1..self.len();
        let jumps = self.jumps.iter();
        jumps.filter(move |jump| inner.contains(&jump.from) && inner.contains(&jump.to))
    }

    fn equations(&self) -> Result<Option<Equations>, Unlearned> {
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by(|a, b| {
            self.found[*a]
                .partial_cmp(&self.found[*b])
                .expect("counts are finite")
        });
        let mut rows = vec![0; order.len()];
        for (row, state) in order.into_iter().enumerate() {
            rows[state] = row;
        }

        let distances = self
            .inner_jumps()
            .map(|it| rows[it.from].abs_diff(rows[it.to]));
        let reach = distances.max().unwrap_or(0);
        if self.len() * reach * reach > MAX_ELIMINATION {
            return Ok(None);
        }

        // The typical state's equation only fixes the scale.
        let mut matrix = Banded::zero(self.len(), reach);
        matrix.add(rows[0], rows[0], 1.0);
        for (row, total) in rows.iter().zip(&self.visits.total_rates).skip(1) {
            matrix.add(*row, *row, *total);
        }
        for jump in self.inner_jumps() {
            matrix.add(rows[jump.from], rows[jump.to], -jump.rate);
        }

        let factored = matrix.factor().ok_or(Unlearned::NoReturn)?;
        Ok(Some(Equations { factored, rows }))
    }

    /// The time in each state, for each unit of time in the typical one.
    fn weights(&self, equations: &Equations) -> Vec<f64> {
        let rows = &equations.rows;
        let mut inflows = vec![0.0; self.len()];
        for jump in self.jumps.iter().take_while(|jump| jump.from == 0) {
            if jump.to < self.len() {
                inflows[rows[jump.to]] += jump.rate;
            }
        }
        inflows[rows[0]] = 1.0;

        equations.factored.solve_transposed(&mut inflows);
        rows.iter().map(|row| inflows[*row]).collect()
    }

    fn leak(&self) -> f64 {
        let mut all = f64::MIN_POSITIVE;
        let mut leaving = 0.0;
        for jump in &self.jumps {
            let flow = self.visits.weights[jump.from] * jump.rate;
            all += flow;
            if jump.to >= self.len() {
                leaving += flow;
            }
        }
        leaving / all
    }

    fn memories(&self, equations: &Equations) -> Vec<f64> {
        let visits = &self.visits;
        let rows = &equations.rows;
        let mut memories = Vec::new();
        for values in &visits.values {
            let mean = visits.mean(values.iter().copied());

            // From each state, the departure from the mean that adds up until the typical state.
            let mut excess = vec![0.0; self.len()];
            for (row, value) in rows.iter().zip(values).skip(1) {
                excess[*row] = value - mean;
            }
            equations.factored.solve(&mut excess);

            let pairs = rows.iter().zip(values);
            let covariance = visits.mean(pairs.map(|(row, value)| excess[*row] * (value - mean)));
            let variance = visits.variance(values);
            memories.push(if variance > 0.0 {
                covariance / variance
            } else {
                0.0
            });
        }
        memories
    }
}
