//! How far a run is from satisfying a formula, as a cost that ranks the runs of one instant.
//!
//! Robustness says nothing until a window has closed. The cost follows the oldest attempt that is
//! still open instead, from the outermost operator down to the margins of the present state:
//!
//! ```text
//! F[0, 10] G[0, 15] X >= 500, at time 9          cost
//! X = 320                                        a wide margin to close, and all 15 to hold out
//! X = 510, and above 500 since time 8            a narrow margin to keep, and 14 to hold out
//! X = 510, and above 500 since time 3            the same, and 9 to hold out
//! ```
//!
//! A goal weighs more as its time runs out, and a condition less while its window is yet to open.

use super::formula::{Node, TrackedFormula, Until};
use super::tracker::Tracker;
use super::verdicts::{Evaluation, Verdicts};
use crate::logic::Direction;

/// The cost of holding out for a whole window, in the scales of margins.
const HOLDING_OUT: f64 = 10.0;

/// Room to assess one run after another.
pub struct Outlook<'a> {
    formula: &'a TrackedFormula,
    /// One for each node.
    verdicts: Vec<Verdicts>,
    attempts: Vec<Attempt>,
}

/// How the oldest open attempt stands with one until.
#[derive(Clone, Copy, Default)]
struct Attempt {
    /// 1 or -1 once it is settled.
    verdict: f32,
    /// The share of its window that is still to come.
    time_left: f32,
}

impl<'a> Outlook<'a> {
    pub fn new(formula: &'a TrackedFormula) -> Self {
        Self {
            formula,
            verdicts: vec![Verdicts::default(); formula.nodes.len()],
            attempts: vec![Attempt::default(); formula.nodes.len()],
        }
    }

    /// The verdict, if the run so far settles it. The other methods then speak of this run.
    pub fn assess(&mut self, tracker: &mut Tracker) -> Option<bool> {
        let mut evaluation = Evaluation {
            formula: self.formula,
            tracker,
            verdicts: &mut self.verdicts,
        };
        evaluation.run();
        self.verdicts[self.formula.root()].at(0)
    }

    /// 0 once the formula is satisfied, and infinite once it is refuted.
    pub fn cost(&mut self, tracker: &Tracker) -> f64 {
        self.cost_at(tracker, self.formula.root(), 0, true)
    }

    /// Adds some numbers of about unit size, which say all that the cost is made from.
    pub fn describe(&mut self, tracker: &Tracker, features: &mut Vec<f32>) {
        const MAX_DESCRIBED: usize = 16;
        const MAX_SCALES: f64 = 20.0;

        self.attempts.fill(Attempt::default());
        self.cost(tracker);
        let nodes = self.formula.nodes.iter().zip(&self.attempts);
        let untils = nodes.filter(|(node, _)| matches!(node, Node::Until(_)));
        for (_, attempt) in untils.take(MAX_DESCRIBED) {
            features.extend([attempt.verdict, attempt.time_left]);
        }

        let atoms = self.formula.atoms.iter().zip(tracker.margins());
        for (atom, margin) in atoms.take(MAX_DESCRIBED) {
            let margin = if margin.is_finite() { *margin } else { 0.0 };
            // The logarithm tells apart the last few counts before a threshold.
            let near = margin.abs().ln_1p().copysign(margin);
            let far = (margin / atom.scale).clamp(-MAX_SCALES, MAX_SCALES);
            features.extend([near as f32, far as f32]);
        }
    }

    /// The cost of a node having some verdict at a tick.
    fn cost_at(&mut self, tracker: &Tracker, node: usize, tick: i64, wanted: bool) -> f64 {
        if let Some(verdict) = self.verdicts[node].at(tick) {
            self.note_verdict(node, verdict);
            return if verdict == wanted {
                0.0
            } else {
                f64::INFINITY
            };
        }

        let formula = self.formula;
        match formula.nodes[node] {
            Node::True => 0.0,
            // Lowering has turned each condition so that it is wanted to hold.
            Node::Condition(condition) => {
                let wait = (tick - tracker.now) as f64 / (formula.clock.end + 1) as f64;
                let cost = formula.conditions[condition].cost(&formula.atoms, tracker.margins());
                cost / (1.0 + 4.0 * wait).powi(2)
            }
            Node::Not(operand) => self.cost_at(tracker, operand, tick, !wanted),
            Node::Shift { operand, by } => self.cost_at(tracker, operand, tick + by, wanted),
            Node::And(left, right) => {
                let left = self.cost_at(tracker, left, tick, wanted);
                let right = self.cost_at(tracker, right, tick, wanted);
                if wanted {
                    left + right
                } else {
                    left.min(right)
                }
            }
            Node::Until(until) => self.cost_of_until(tracker, node, until, tick, wanted),
        }
    }

    fn note_verdict(&mut self, node: usize, verdict: bool) {
        match self.formula.nodes[node] {
            Node::Not(operand) => self.note_verdict(operand, !verdict),
            Node::Shift { operand, .. } => self.note_verdict(operand, verdict),
            Node::And(left, right) if verdict => {
                self.note_verdict(left, verdict);
                self.note_verdict(right, verdict);
            }
            _ => self.attempts[node].verdict = if verdict { 1.0 } else { -1.0 },
        }
    }

    fn cost_of_until(
        &mut self,
        tracker: &Tracker,
        node: usize,
        until: Until,
        tick: i64,
        wanted: bool,
    ) -> f64 {
        let [first, last] = match until.direction {
            Direction::Future => [tick, tick + until.width],
            Direction::Past => [tick - until.width, tick],
        };
        let time_left = (last - tracker.now) as f64 / (until.width + 1) as f64;
        let time_left = time_left.clamp(0.0, 1.0);
        self.attempts[node].time_left = time_left as f32;

        let [left, right] = [until.left, until.right].map(|operand| {
            let open = self.verdicts[operand].first_open(first);
            let open = open.filter(|open| *open <= last)?;
            Some(self.cost_at(tracker, operand, open, wanted))
        });
        if wanted {
            return left.unwrap_or(0.0) + right.unwrap_or(0.0) / (time_left + 0.25);
        }

        // Either the left side fails, or the right one never comes.
        let never = right.map_or(f64::INFINITY, |cost| cost + HOLDING_OUT * time_left);
        left.map_or(never, |cost| cost.min(never))
    }
}
