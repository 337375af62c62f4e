//! Decides what of a signal is computed, and what is held in memory.
//!
//! Only time 0 is asked for, so the outer operators need not be computed. A *demand*, a signal that
//! says where a value is wanted, is pushed down through them instead. What is left is a vector
//! reduction over the samples in demand.
//!
//! ```text
//! F[0, 9] (p and F[0, 2] q)  at time 0
//!
//!     the best of    p and F[0, 2] q    on [0, 9]
//!     the best of    F[0, 2] q          where p holds on [0, 9]
//!     the best of    q                  up to 2 after that
//! ```
//!
//! A demand stops at any operator that it has no rule for, which is then computed in full.

use super::graph::{Graph, MAX_LINES, Merge, Window};
use super::node::{Application, Id, Node, Shape, Thinning};
use super::passes::Pass;
use crate::engine::operators::{Operator, Reach};
use crate::ir::Sense;

/// Orders signals by how costly they are as part of a demand. The first field counts most.
#[derive(PartialEq, PartialOrd)]
struct Density {
    is_term: bool,
    is_real: bool,
    /// A window whose width is searched for stays out of the demand, which then passes through it.
    is_searched_window: bool,
    /// A cut has two pieces at most.
    is_more_than_cut: bool,
}

impl Graph {
    /// The same signal, held in memory as pieces.
    pub(super) fn in_pieces(&mut self, id: Id) -> Id {
        if let Some(known) = self.in_pieces.get(&id) {
            return *known;
        }

        let node = match self[id].clone() {
            Node::Term(term) => Node::Sample(term, None),
            Node::Apply(application) => Node::Apply(Application {
                inputs: self.inputs_for_kernel(&application),
                ..application
            }),
            other => other,
        };
        let held = self.add(node);
        self.in_pieces.insert(id, held);
        held
    }

    fn inputs_for_kernel(&mut self, application: &Application) -> Vec<Id> {
        let inputs = &application.inputs;

        // The kernels for lines read a few terms directly, and thin them as they go.
        if inputs.iter().any(|it| self.shape(*it) == Shape::Linear) {
            return match self.count_lines(inputs) {
                Some(..=MAX_LINES) => inputs.clone(),
                _ => inputs.iter().map(|input| self.in_pieces(*input)).collect(),
            };
        }

        // Most samples cannot show through a wide window, and need never become pieces.
        if let (Operator::Window(sense), Some(reach)) = (application.operator, &application.reach)
            && let Some(term) = self.as_term(inputs[0]).cloned()
            && Pass::Thinning.is_on()
        {
            let reach = reach.clone();
            return vec![self.add(Node::Sample(term, Some(Thinning { sense, reach })))];
        }

        // Terms all change at the same rows, so such an operator can read the samples directly.
        let are_all_terms = inputs.iter().all(|input| self.as_term(*input).is_some());
        if are_all_terms && application.reach.is_none() {
            return inputs.clone();
        }
        inputs.iter().map(|input| self.in_pieces(*input)).collect()
    }

    /// A signal's value at time 0, as a number.
    pub(super) fn at_time_zero(&mut self, id: Id) -> Id {
        if let Some(Merge { sense, left, right }) = self.as_merge(id) {
            let left = self.at_time_zero(left);
            let right = self.at_time_zero(right);
            return self.add(Node::Combine(sense, left, right));
        }

        // Any other signal is its own window of no length.
        let window = self.as_window(id);
        let window = window.filter(|window| window.reach.interval().is_some());
        let Window {
            sense,
            reach,
            input,
        } = window.unwrap_or(Window {
            sense: Sense::Max,
            reach: Reach::now(),
            input: id,
        });

        // Time 0 sees the moments that see it when they look the other way.
        let demand = match reach.reversed() {
            Some(reversed) if !reach.is_all_ahead() => self.add(Node::Pulse(sense, reversed)),
            _ => self.constant(sense),
        };
        self.reduce(sense, input, demand)
    }

    /// The best, over time, of the worse of a signal and a demand.
    fn reduce(&mut self, sense: Sense, id: Id, demand: Id) -> Id {
        let is_on = Pass::Demand.is_on();
        if is_on && let Some(merge) = self.as_merge(id) {
            return self.reduce_merge(sense, merge, demand);
        }
        if is_on
            && let Some(window) = self.as_window(id)
            && let Some(reduced) = self.reduce_window(sense, window, demand)
        {
            return reduced;
        }

        // A term is computed only at the samples in demand.
        let input = if is_on && self.as_term(id).is_some() {
            id
        } else {
            self.in_pieces(id)
        };
        let demand = self.in_pieces(demand);
        self.add(Node::Reduce {
            sense,
            input,
            demand,
        })
    }

    /// The better of what two signals give under one demand.
    fn reduce_both(&mut self, sense: Sense, signals: [Id; 2], demand: Id) -> Id {
        let [left, right] = signals.map(|signal| self.reduce(sense, signal, demand));
        self.add(Node::Combine(sense, left, right))
    }

    fn reduce_merge(&mut self, sense: Sense, merge: Merge, demand: Id) -> Id {
        let Merge { left, right, .. } = merge;
        // The best of a maximum is the greater of two bests, and likewise for a minimum.
        if merge.sense == sense {
            return self.reduce_both(sense, [left, right], demand);
        }

        // The side with fewer pieces joins the demand.
        let (sparse, dense) = if self.density(left, sense) <= self.density(right, sense) {
            (left, right)
        } else {
            (right, left)
        };
        let demand = self.merge(merge.sense, demand, sparse);
        self.reduce(sense, dense, demand)
    }

    fn reduce_window(&mut self, sense: Sense, window: Window, demand: Id) -> Option<Id> {
        let Window { reach, input, .. } = window;
        if window.sense == sense {
            // The input is wanted wherever a moment in demand can see it.
            let demand = self.window(sense, reach.reversed()?, demand);
            return Some(self.reduce(sense, input, demand));
        }
        // A window of the other sense stops a demand. Over few pieces it is cheap anyway.
        if self.is_boolean(input) || !reach.is_instant() {
            return None;
        }

        // A window of one instant is its own dual, but for where it falls off the trace.
        let top = self.constant(window.sense);
        let dual = self.window(sense, reach.clone(), input);
        let off_the_trace = self.window(window.sense, reach, top);
        Some(self.reduce_both(sense, [dual, off_the_trace], demand))
    }

    fn density(&self, id: Id, sense: Sense) -> Density {
        let window = self.as_window(id);
        let is_searched_window = window.as_ref().is_some_and(|window| {
            let interval = window.reach.interval();
            window.sense == sense && interval.is_some_and(|it| it.high.has_parameter())
        });
        let is_cut = window.is_some_and(|window| matches!(self[window.input], Node::Constant(_)));

        Density {
            is_term: self.as_term(id).is_some(),
            is_real: !self.is_boolean(id),
            is_searched_window,
            is_more_than_cut: !is_cut,
        }
    }
}
