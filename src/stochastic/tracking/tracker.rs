//! What one run has shown of a formula's conditions so far.

use super::formula::TrackedFormula;
use super::stretches::Stretches;
use crate::stochastic::model::Paths;
use crate::stochastic::model::plain::Valuation;

/// A copy of a run takes a copy of this.
#[derive(Clone, Debug)]
pub struct Tracker {
    /// Every tick before this one is known.
    pub(super) now: i64,
    /// The recorded columns, as they are now.
    row: Vec<f64>,
    memories: Vec<f64>,
    /// How many of its scales are added to each margin, to make an easier formula.
    slack: f64,
    /// One for each atom.
    pub(super) margins: Vec<f64>,
    /// Where each condition has held. If it holds now, its last stretch has no end.
    pub(super) held: Vec<Stretches>,
    /// One for each node, of which only the outermost untils use theirs.
    pub(super) settled: Vec<Settled>,
}

/// What need not be worked out again of an until that is asked for at one fixed tick.
#[derive(Clone, Copy, Debug)]
pub enum Settled {
    /// Before this tick its left side has held, and its right side has not.
    Before(i64),
    Verdict(bool),
}

impl Tracker {
    /// `paths` has the first row of a run.
    pub fn new(formula: &TrackedFormula, paths: &Paths, slack: f64) -> Self {
        let row: Vec<f64> = paths.columns.iter().map(|it| it[0]).collect();
        let mut memories = Vec::new();
        for memory in &formula.memories {
            memories.push(memory.at_start(Valuation {
                parameters: &memories,
                counts: &row,
            }));
        }

        let mut tracker = Self {
            now: 0,
            row,
            memories,
            slack,
            margins: vec![0.0; formula.atoms.len()],
            held: vec![Stretches::default(); formula.conditions.len()],
            settled: vec![Settled::Before(i64::MIN); formula.nodes.len()],
        };
        tracker.update(formula);
        tracker
    }

    /// Reads some more rows of the run, and then waits until a tick. `on_change` hears of each row
    /// at which a condition changes.
    pub fn read(
        &mut self,
        formula: &TrackedFormula,
        paths: &Paths,
        until: i64,
        mut on_change: impl FnMut(usize),
    ) {
        for row in 0..paths.rows {
            self.wait_until(formula, paths.ticks[row]);
            for (value, column) in self.row.iter_mut().zip(&paths.columns) {
                *value = column[row];
            }
            if self.update(formula) {
                on_change(row);
            }
        }

        self.wait_until(formula, until);
        if formula.has_memory() {
            self.update(formula);
        }
    }

    pub fn margins(&self) -> &[f64] {
        &self.margins
    }

    pub fn slack(&self) -> f64 {
        self.slack
    }

    fn valuation(&self) -> Valuation<'_> {
        Valuation {
            parameters: &self.memories,
            counts: &self.row,
        }
    }

    fn wait_until(&mut self, formula: &TrackedFormula, tick: i64) {
        if tick <= self.now {
            return;
        }

        // A memory reads only those before it, and must find them as they were.
        for (index, memory) in formula.memories.iter().enumerate().rev() {
            let time = (tick - self.now) as f64 / formula.clock.ticks_per_unit;
            self.memories[index] = memory.after(self.memories[index], self.valuation(), time);
        }
        self.now = tick;
    }

    /// Brings the margins and the conditions up to the present. Says whether a condition changed.
    fn update(&mut self, formula: &TrackedFormula) -> bool {
        for (index, atom) in formula.atoms.iter().enumerate() {
            self.margins[index] = self.valuation().value(&atom.margin) + self.slack * atom.scale;
        }

        let mut has_changed = false;
        for (condition, held) in formula.conditions.iter().zip(&mut self.held) {
            match (
                held.is_endless(),
                condition.holds(&formula.atoms, &self.margins),
            ) {
                (false, true) => held.push(self.now..i64::MAX),
                (true, false) => held.end_at(self.now),
                _ => continue,
            }
            has_changed = true;
        }
        has_changed
    }
}
