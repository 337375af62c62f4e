//! The separate ways in which a formula can come true.
//!
//! One ranking of runs favours the side of an `or` that looks nearer, and starves the other, which
//! may be the likelier. So splitting follows each route by itself. A run that takes n routes counts
//! 1/n toward each, so that their probabilities add up to the formula's.
//!
//! ```text
//! F (p or q)          F p, and F q
//! not G (p and q)     F not p, and F not q
//! G (p or q)          no list of routes, since a run may go back and forth between p and q
//! ```

use super::condition::Condition;
use super::formula::{Node, TrackedFormula, Until};
use super::tracker::Tracker;
use super::verdicts::{Evaluation, Verdicts};

/// Why a formula's routes cannot be followed one by one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tangle {
    /// A choice is open all through a window.
    Lasting,
    /// There are this many, at least.
    TooMany(usize),
}

/// Copies routes from one formula into another.
struct Copier<'a> {
    from: &'a TrackedFormula,
    to: TrackedFormula,
}

impl TrackedFormula {
    /// A formula for each route. Each also tracks the others, to tell a run's share.
    pub fn routes(&self, max_routes: usize) -> Result<Vec<Self>, Tangle> {
        if self.has_lasting_choice(self.root(), true) {
            return Err(Tangle::Lasting);
        }
        match self.count_routes(self.root(), true) {
            0 | 1 => Ok(vec![self.clone()]),
            count if count > max_routes => Err(Tangle::TooMany(count)),
            count => Ok((0..count).map(|own| self.route(own, count)).collect()),
        }
    }

    fn route(&self, own: usize, count: usize) -> Self {
        let mut copier = Copier {
            from: self,
            to: Self {
                nodes: Vec::new(),
                conditions: Vec::new(),
                ..self.clone()
            },
        };
        for other in (0..count).filter(|it| *it != own) {
            let root = copier.copy(self.root(), true, other);
            copier.to.other_routes.push(root);
        }
        copier.copy(self.root(), true, own);
        copier.to
    }

    /// The ways for a node to have the `wanted` verdict.
    fn count_routes(&self, node: usize, wanted: bool) -> usize {
        match self.nodes[node] {
            Node::True => 1,
            // Lowering has turned each condition so that it is wanted to hold.
            Node::Condition(condition) => self.conditions[condition].count_routes(),
            Node::Not(operand) => self.count_routes(operand, !wanted),
            Node::Shift { operand, .. } => self.count_routes(operand, wanted),
            Node::And(left, right) => {
                let [left, right] = [left, right].map(|it| self.count_routes(it, wanted));
                match wanted {
                    true => left.saturating_mul(right),
                    false => left.saturating_add(right),
                }
            }
            Node::Until(until) => self.count_routes(until.right, wanted),
        }
    }

    fn has_lasting_choice(&self, node: usize, wanted: bool) -> bool {
        match self.nodes[node] {
            Node::True | Node::Condition(_) => false,
            Node::Not(operand) => self.has_lasting_choice(operand, !wanted),
            Node::Shift { operand, .. } => self.has_lasting_choice(operand, wanted),
            Node::And(left, right) => {
                self.has_lasting_choice(left, wanted) || self.has_lasting_choice(right, wanted)
            }
            Node::Until(Until { left, right, .. }) if wanted => {
                self.has_choice(left, true) || self.has_lasting_choice(right, true)
            }
            // An until fails if its left side does, or if its right side never comes.
            Node::Until(Until { left, right, .. }) => {
                !matches!(self.nodes[left], Node::True) || self.has_choice(right, false)
            }
        }
    }

    fn has_choice(&self, node: usize, wanted: bool) -> bool {
        self.count_routes(node, wanted) > 1 || self.has_lasting_choice(node, wanted)
    }
}

impl Condition {
    fn count_routes(&self) -> usize {
        match self {
            Self::Truth(_) | Self::Atom(_) => 1,
            Self::Both(pair) => pair[0]
                .count_routes()
                .saturating_mul(pair[1].count_routes()),
            Self::Either(pair) => pair[0]
                .count_routes()
                .saturating_add(pair[1].count_routes()),
        }
    }

    fn route(&self, index: usize) -> Self {
        match self {
            Self::Truth(_) | Self::Atom(_) => self.clone(),
            Self::Both(pair) => {
                let first = pair[0].count_routes();
                let routes = [pair[0].route(index % first), pair[1].route(index / first)];
                Self::Both(Box::new(routes))
            }
            Self::Either(pair) => match index.checked_sub(pair[0].count_routes()) {
                None => pair[0].route(index),
                Some(index) => pair[1].route(index),
            },
        }
    }
}

impl Copier<'_> {
    /// Adds one of the routes that `count_routes` counts, and gives its root.
    fn copy(&mut self, node: usize, wanted: bool, index: usize) -> usize {
        let from = self.from;
        let copy = match from.nodes[node] {
            Node::True => Node::True,
            Node::Condition(condition) => {
                let route = from.conditions[condition].route(index);
                self.to.conditions.push(route);
                Node::Condition(self.to.conditions.len() - 1)
            }
            Node::Not(operand) => Node::Not(self.copy(operand, !wanted, index)),
            Node::Shift { operand, by } => Node::Shift {
                operand: self.copy(operand, wanted, index),
                by,
            },
            Node::And(left, right) if wanted => {
                let first = from.count_routes(left, true);
                let left = self.copy(left, true, index % first);
                Node::And(left, self.copy(right, true, index / first))
            }
            Node::And(left, right) => {
                return match index.checked_sub(from.count_routes(left, false)) {
                    None => self.copy(left, false, index),
                    Some(index) => self.copy(right, false, index),
                };
            }
            Node::Until(until) => Node::Until(Until {
                left: self.copy(until.left, wanted, 0),
                right: self.copy(until.right, wanted, index),
                ..until
            }),
        };
        self.to.nodes.push(copy);
        self.to.root()
    }
}

impl Tracker {
    /// How much of a finished run that satisfies the whole formula counts toward this route.
    pub fn share(&self, route: &TrackedFormula) -> f64 {
        if route.other_routes.is_empty() {
            return 1.0;
        }

        let mut tracker = self.clone();
        tracker.now = route.clock.end + 1;
        let mut evaluation = Evaluation {
            formula: route,
            tracker: &mut tracker,
            verdicts: &mut vec![Verdicts::default(); route.nodes.len()],
        };
        let others = route.other_routes.iter();
        let others = others.filter(|root| evaluation.holds(**root)).count();

        match (evaluation.holds(route.root()), others) {
            (true, _) => 1.0 / (1 + others) as f64,
            // A tracker may miss by a little the moment at which a memory passes a threshold.
            (false, 0) => 1.0 / (1 + route.other_routes.len()) as f64,
            (false, _) => 0.0,
        }
    }
}
