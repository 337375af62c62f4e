//! Decides what of a signal is computed, and what is held in memory.
//!
//! Only time 0 is asked for, so the outer operators are never computed. A *demand* is pushed
//! down through them instead: in `F (p and F[0, 2] q)` the greatest `q` is wanted wherever `p`
//! held within the last 2. What is left is a vector reduction over the samples in demand.

use super::passes::Pass;
use super::plan::{Id, Node, Plan, Reach, Sense};
use crate::logic::{Direction, Openness};

fn is_instant(reach: &Reach) -> bool {
    matches!(reach, Reach::Interval { low, high, open, .. } if low == high && *open == Openness::default())
}

impl Plan {
    /// The same signal, held in memory as steps.
    pub(super) fn steps(&mut self, id: Id) -> Id {
        if let Some(stepped) = self.stepped.get(&id) {
            return *stepped;
        }
        let node = match self.nodes[id].clone() {
            Node::Term(term) => Node::Sample(term, None),
            Node::Window(sense, reach, input) => {
                let input = match self.term(input).cloned().filter(|_| Pass::Thinning.is_on()) {
                    Some(term) => self.add(Node::Sample(term, Some((sense, reach.clone())))),
                    None => self.steps(input),
                };
                Node::Window(sense, reach, input)
            }
            Node::Merge(sense, a, b) => Node::Merge(sense, self.steps(a), self.steps(b)),
            Node::Until(sense, direction, p, q) if self.term(p).and(self.term(q)).is_none() => {
                Node::Until(sense, direction, self.steps(p), self.steps(q))
            }
            other => other,
        };
        let stepped = self.add(node);
        self.stepped.insert(id, stepped);
        stepped
    }

    /// Whether a signal is a window over a constant, which only says where the trace ends.
    fn is_cut(&self, id: Id) -> bool {
        matches!(self.nodes[id], Node::Window(.., input) if matches!(self.nodes[input], Node::Constant(_)))
    }

    pub(super) fn at_time_zero(&mut self, id: Id) -> Id {
        let (sense, reach, input) = match self.nodes[id].clone() {
            Node::Merge(sense, a, b) => {
                let node = Node::Combine(sense, self.at_time_zero(a), self.at_time_zero(b));
                return self.add(node);
            }
            Node::Window(sense, reach @ Reach::Interval { .. }, input) => (sense, reach, input),
            _ => (Sense::Max, Reach::now(), id),
        };
        let ahead = matches!(
            reach,
            Reach::Interval {
                direction: Direction::Future,
                ..
            }
        );
        let demand = match reach.reversed() {
            Some(seen) if !(ahead && reach.starts_now(f64::INFINITY).is_some()) => {
                Node::Pulse(sense, seen)
            }
            _ => Node::Constant(sense),
        };
        let demand = self.add(demand);
        self.reduce(sense, input, demand)
    }

    fn reduce(&mut self, sense: Sense, id: Id, demand: Id) -> Id {
        let node = match self.nodes[id].clone() {
            _ if !Pass::Demand.is_on() => Node::Reduce {
                sense,
                input: self.steps(id),
                demand: self.steps(demand),
            },
            Node::Merge(inner, a, b) if inner == sense => Node::Combine(
                sense,
                self.reduce(sense, a, demand),
                self.reduce(sense, b, demand),
            ),
            Node::Merge(inner, a, b) => {
                // The side with fewer steps joins the demand. A window whose width is searched for
                // stays, so that the demand passes through it.
                let is_searched = |id: Id| matches!(&self.nodes[id], Node::Window(own, Reach::Interval { high, .. }, _) if *own == sense && high.has_parameter());
                let density = |id: Id| {
                    (
                        self.term(id).is_some(),
                        !self.boolean[id],
                        is_searched(id),
                        !self.is_cut(id),
                    )
                };
                let (sparse, dense) = if density(a) <= density(b) {
                    (a, b)
                } else {
                    (b, a)
                };
                let demand = self.merge(inner, demand, sparse);
                return self.reduce(sense, dense, demand);
            }
            Node::Window(inner, reach, input)
                if inner == sense
                    && let Some(seen) = reach.reversed() =>
            {
                let demand = self.window(sense, seen, demand);
                return self.reduce(sense, input, demand);
            }
            // A window of one instant is its own dual, but for where it falls off the trace.
            Node::Window(inner, reach, input) if !self.boolean[input] && is_instant(&reach) => {
                let top = self.add(Node::Constant(inner));
                let (moved, inside) = (
                    self.window(sense, reach.clone(), input),
                    self.window(inner, reach, top),
                );
                Node::Combine(
                    sense,
                    self.reduce(sense, moved, demand),
                    self.reduce(sense, inside, demand),
                )
            }
            Node::Term(_) => Node::Reduce {
                sense,
                input: id,
                demand: self.steps(demand),
            },
            _ => Node::Reduce {
                sense,
                input: self.steps(id),
                demand: self.steps(demand),
            },
        };
        self.add(node)
    }
}
