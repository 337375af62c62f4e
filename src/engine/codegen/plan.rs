//! A formula as a graph of operators on step signals.
//!
//! Every question is one computation over (min, max), with negation pushed down to the atoms.
//! Only the atoms differ: `±inf` for a verdict, margins for robustness, and for a limit the
//! threshold at which each atom turns.

use std::collections::{BTreeSet, HashMap};

use super::lowering::lower;
use super::passes::Pass;
use crate::engine::monitor::Question;
use crate::logic::{Core, Direction, Expr, Function, Op, Openness};

pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sense {
    Max,
    Min,
}

impl Sense {
    pub fn dual(self) -> Self {
        if self == Self::Max {
            Self::Min
        } else {
            Self::Max
        }
    }

    /// The value that beats every other.
    pub fn top(self) -> f64 {
        if self == Self::Max {
            f64::INFINITY
        } else {
            f64::NEG_INFINITY
        }
    }

    pub fn flipped_if(self, negated: bool) -> Self {
        if negated { self.dual() } else { self }
    }
}

/// What a window sees from each moment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Each bound is a number or a bare argument.
    Interval {
        low: Expr,
        high: Expr,
        open: Openness,
        direction: Direction,
    },
    /// The stretch of time right beside now.
    Adjacent(Direction),
}

impl Reach {
    pub fn now() -> Self {
        let zero = Expr::number(0.0, Default::default());
        Self::Interval {
            low: zero.clone(),
            high: zero,
            open: Openness::default(),
            direction: Direction::Past,
        }
    }

    /// The moments that can see now.
    pub fn reversed(&self) -> Option<Self> {
        let Self::Interval {
            low,
            high,
            open,
            direction,
        } = self.clone()
        else {
            return None;
        };
        let direction = if direction == Direction::Future {
            Direction::Past
        } else {
            Direction::Future
        };
        Some(Self::Interval {
            low,
            high,
            open,
            direction,
        })
    }

    /// Whether this is `[0, high]` or `[0, high)`, and which.
    pub fn starts_now(&self, end: f64) -> Option<bool> {
        match self {
            Self::Interval {
                low, high, open, ..
            } if !open.low && low.literal() == Some(0.0) => {
                (high.literal() == Some(end)).then_some(open.high)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A term at each sample. It is computed inside the loop of whichever node reads it.
    Term(Expr),
    /// The sense's top at all times.
    Constant(Sense),
    /// The sense's top at the moments that see time 0, and its bottom elsewhere.
    Pulse(Sense, Reach),
    /// `±inf` by a condition on the samples.
    Scan(Expr),
    /// A term as steps. Given a window, samples that cannot show through it may be left out.
    Sample(Expr, Option<(Sense, Reach)>),
    Window(Sense, Reach, Id),
    Merge(Sense, Id, Id),
    /// With no interval. Both sides are terms or neither is. `Min` is the dual, release.
    Until(Sense, Direction, Id, Id),
    /// A number: the best, over time, of the worse of a signal and a demand.
    Reduce {
        sense: Sense,
        input: Id,
        demand: Id,
    },
    /// A number: the fewest ticks that a window in this direction needs, to see the source at
    /// the sense's top from a moment where the target is; if `widest`, at its bottom from every such moment.
    Gap {
        sense: Sense,
        direction: Direction,
        widest: bool,
        /// Whether passing the end of the trace does as well as seeing the source.
        or_cut: bool,
        source: Id,
        target: Id,
    },
    /// The better of two numbers.
    Combine(Sense, Id, Id),
}

impl Node {
    pub fn operands(&self) -> Vec<Id> {
        match *self {
            Self::Window(_, _, input) => vec![input],
            Self::Merge(_, a, b) | Self::Until(_, _, a, b) | Self::Combine(_, a, b) => vec![a, b],
            Self::Reduce { input, demand, .. } => vec![input, demand],
            Self::Gap { source, target, .. } => vec![source, target],
            _ => Vec::new(),
        }
    }

    fn expressions(&self) -> Vec<&Expr> {
        let (term, reach) = match self {
            Self::Term(term) | Self::Scan(term) => (Some(term), None),
            Self::Sample(term, window) => (Some(term), window.as_ref().map(|(_, reach)| reach)),
            Self::Pulse(_, reach) | Self::Window(_, reach, _) => (None, Some(reach)),
            _ => (None, None),
        };
        let bounds = match reach {
            Some(Reach::Interval { low, high, .. }) => vec![low, high],
            _ => Vec::new(),
        };
        term.into_iter().chain(bounds).collect()
    }
}

/// What the answer to `Question::Limit` is.
#[derive(Clone, Copy, Debug)]
pub enum Solved {
    /// Times `factor`, a threshold.
    Threshold {
        factor: f64,
        inclusive: bool,
        exact: bool,
    },
    /// A number of ticks.
    Reach { exact: bool },
}

/// Nodes come after their operands, and no two are equal.
#[derive(Default)]
pub struct Plan {
    pub nodes: Vec<Node>,
    /// The arguments that each node depends on. It is computed again only when one changes.
    pub arguments: Vec<BTreeSet<usize>>,
    /// The node that answers each question. A limit that cannot be solved for is left out.
    pub answers: Vec<(Question, Id, Option<Solved>)>,
    pub(super) boolean: Vec<bool>,
    ids: HashMap<Node, Id>,
    pub(super) stepped: HashMap<Id, Id>,
}

impl Plan {
    pub fn new(core: &Core, questions: &[Question]) -> Self {
        let mut plan = Self::default();
        for &question in questions {
            let answer = match question {
                Question::Limit(_) if !Pass::Solving.is_on() => None,
                Question::Limit(parameter) => plan
                    .limit(core, parameter)
                    .map(|(id, solved)| (id, Some(solved))),
                Question::VerdictOverTime | Question::RobustnessOverTime => {
                    lower(&mut plan, core, question).map(|(signal, _)| (plan.steps(signal), None))
                }
                _ => lower(&mut plan, core, question)
                    .map(|(signal, _)| (plan.at_time_zero(signal), None)),
            };
            plan.answers
                .extend(answer.map(|(id, solved)| (question, id, solved)));
        }
        plan
    }

    /// The nodes that `id` needs, itself included, in an order in which they can be computed.
    pub fn schedule(&self, id: Id) -> Vec<Id> {
        let mut needed = BTreeSet::from([id]);
        for node in (0..=id).rev() {
            if needed.contains(&node) {
                needed.extend(self.nodes[node].operands());
            }
        }
        needed
            .into_iter()
            .filter(|id| self.term(*id).is_none())
            .collect()
    }

    pub fn term(&self, id: Id) -> Option<&Expr> {
        if let Node::Term(term) = &self.nodes[id] {
            Some(term)
        } else {
            None
        }
    }

    pub fn add(&mut self, node: Node) -> Id {
        if let Some(id) = self.ids.get(&node) {
            return *id;
        }
        let mut arguments: BTreeSet<usize> = node
            .operands()
            .iter()
            .flat_map(|id| &self.arguments[*id])
            .copied()
            .collect();
        for expr in node.expressions().into_iter().filter(|e| e.has_parameter()) {
            expr.walk(&mut |e| {
                if let Op::Parameter(argument, _) = e.op() {
                    arguments.insert(*argument);
                }
            });
        }
        let real = matches!(node, Node::Term(_) | Node::Sample(..));
        self.boolean
            .push(!real && node.operands().iter().all(|id| self.boolean[*id]));
        self.arguments.push(arguments);
        self.nodes.push(node.clone());
        self.ids.insert(node, self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    pub fn merge(&mut self, sense: Sense, a: Id, b: Id) -> Id {
        let (function, connective) = if sense == Sense::Max {
            (Function::Max, Op::Or)
        } else {
            (Function::Min, Op::And)
        };
        let node = match (&self.nodes[a], &self.nodes[b]) {
            (Node::Constant(top), _) => return if *top == sense { a } else { b },
            (_, Node::Constant(top)) => return if *top == sense { b } else { a },
            (Node::Term(a), Node::Term(b)) => Node::Term(a.join(Op::Function(function), b)),
            (Node::Scan(a), Node::Scan(b)) => Node::Scan(a.join(connective, b)),
            _ => Node::Merge(sense, a, b),
        };
        self.add(node)
    }

    pub fn window(&mut self, sense: Sense, reach: Reach, input: Id) -> Id {
        match reach.starts_now(0.0) {
            Some(false) => input,
            Some(true) => self.add(Node::Constant(sense.dual())),
            None if self.nodes[input] == Node::Constant(sense.dual()) => input,
            None => self.add(Node::Window(sense, reach, input)),
        }
    }

    /// The sense's top where a window of some length passes the end, and its bottom elsewhere.
    pub fn cut(&mut self, sense: Sense, length: &Expr) -> Id {
        let beyond = Reach::Interval {
            low: length.clone(),
            high: Expr::number(f64::INFINITY, length.span()),
            open: Openness::default(),
            direction: Direction::Future,
        };
        let bottom = self.add(Node::Constant(sense.dual()));
        self.window(sense.dual(), beyond, bottom)
    }

    /// A condition as a term, if the other signal is one, so that one loop can read both.
    fn like(&mut self, id: Id, other: Id) -> Id {
        let (Node::Scan(condition), Some(_)) = (&self.nodes[id], self.term(other)) else {
            return id;
        };
        let [top, bottom] =
            [Sense::Max, Sense::Min].map(|sense| Expr::number(sense.top(), condition.span()));
        self.add(Node::Term(Expr::new(
            Op::If,
            vec![condition.clone(), top, bottom],
            condition.span(),
        )))
    }

    /// `p U[a, b] q` is `F[a, b] q and G[0, a) p and F[a, a] (p U q)`, so every part is linear
    /// (after Donzé, Ferrère and Maler, 2013). If `a` is open, p must hold there and just after.
    pub fn until(&mut self, sense: Sense, reach: Reach, p: Id, q: Id) -> Id {
        let Reach::Interval {
            low,
            high,
            open,
            direction,
        } = reach.clone()
        else {
            return q;
        };
        let (both, zero) = (sense.dual(), Expr::number(0.0, low.span()));
        let from = |start: &Expr, end: &Expr, high: bool| Reach::Interval {
            low: start.clone(),
            high: end.clone(),
            open: Openness { low: false, high },
            direction,
        };
        let [left, right] = [self.like(p, q), self.like(q, p)];
        let unbounded = self.add(Node::Until(sense, direction, left, right));
        let mut onward = unbounded;
        if open.low {
            let kept = self.merge(both, p, unbounded);
            onward = self.window(sense, Reach::Adjacent(direction), kept);
        }
        let leading = self.window(both, from(&zero, &low, !open.low), p);
        let trailing = self.window(sense, from(&low, &low, false), onward);
        let mut result = self.merge(both, leading, trailing);
        if low.literal().is_none_or(|low| low < 0.0) {
            // A bound below zero acts as a closed zero. `G[0, a] false` holds just in that case.
            let bottom = self.add(Node::Constant(both));
            let negative = self.window(both, from(&zero, &low, false), bottom);
            let from_now = self.merge(both, negative, unbounded);
            result = self.merge(sense, result, from_now);
        }
        if high.literal() == Some(f64::INFINITY) {
            return result;
        }
        let reached = self.window(sense, reach, q);
        self.merge(both, reached, result)
    }
}
