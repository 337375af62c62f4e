//! What each core operator is made of.
//!
//! Negation is pushed down to the atoms, by turning each operator into its dual. What is left is one
//! computation over min and max, whatever the question. Only the atoms differ:
//!
//! ```text
//! not F[0, 2] x > a    is    the window Min [0, 2] ahead of ...
//!
//!     for its verdict        -inf where x > a, and inf elsewhere
//!     for its robustness     a - x
//!     for the limit of a     -x, so that the result is minus the threshold at which it turns
//! ```

use std::collections::HashMap;

use super::graph::Graph;
use super::node::{Id, Node, Shape, Solved, Trailing};
use crate::engine::monitor::Precision;
use crate::engine::operators::{Operator, Reach};
use crate::ir::Sense;
use crate::logic::{
    CoreFormula, CoreFormulaKind, CoreTerm, Direction, Function, Interval, Openness, Quantifier,
    Relation,
};

/// What a signal is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Verdict,
    Robustness,
    /// The value of a parameter at which the verdict turns.
    Threshold(usize),
    /// The verdict, looking no further ahead than the bounds say. A part that does not slope has its
    /// robustness too.
    Stream,
    /// The same for the robustness of a formula that slopes.
    StreamRobustness,
    /// A stream's atoms, under the operators of whole traces.
    EarlyVerdict,
}

impl Goal {
    fn is_stream(self) -> bool {
        matches!(
            self,
            Self::Stream | Self::StreamRobustness | Self::EarlyVerdict
        )
    }
}

pub struct Lowered {
    pub signal: Id,
    /// For a threshold that the formula mentions, how to read the signal.
    pub solved: Option<Solved>,
}

/// Gives up only on `Goal::Threshold` of a parameter that is no threshold.
pub fn lower(graph: &mut Graph, formula: &CoreFormula, goal: Goal) -> Option<Lowered> {
    let mut lowering = Lowering {
        graph,
        goal,
        solved: None,
        known: HashMap::new(),
    };
    let signal = lowering.formula(formula, Sense::Max)?;
    Some(Lowered {
        signal,
        solved: lowering.solved,
    })
}

/// Fills a graph for a stream, and gives the formula's node. Each operator that looks ahead must
/// have a bound.
pub fn lower_for_stream(graph: &mut Graph, formula: &CoreFormula, goal: Goal) -> Id {
    let lowered = lower(graph, formula, goal);
    lowered.expect("only a threshold is given up on").signal
}

/// The sense's top where a window of some length passes the end of the trace, and its bottom elsewhere.
pub fn cut(graph: &mut Graph, sense: Sense, length: &CoreTerm, goal: Goal) -> Id {
    // The window is cut if nothing lies at its far end or beyond.
    let reach = if goal.is_stream() {
        Reach::to_cut(length)
    } else {
        let beyond = CoreTerm::number(f64::INFINITY, length.span());
        Reach::closed(length, &beyond, Direction::Future)
    };

    let bottom = graph.constant(sense.dual());
    graph.window(sense.dual(), reach, bottom)
}

struct Lowering<'g> {
    graph: &'g mut Graph,
    goal: Goal,
    solved: Option<Solved>,
    known: HashMap<(CoreFormula, Sense), Id>,
}

/// `p U[a, b] q` or `p since[a, b] q`, with its sides lowered. `Sense::Min` is its dual.
struct BoundedUntil<'f> {
    sense: Sense,
    direction: Direction,
    interval: &'f Interval<CoreTerm>,
    p: Id,
    q: Id,
}

impl Lowering<'_> {
    /// `or` is `Sense::Max` for the formula itself. `Sense::Min` asks for its negation.
    fn formula(&mut self, formula: &CoreFormula, or: Sense) -> Option<Id> {
        // A formula shares its named parts, and lowering each use anew could take exponential time.
        let key = (formula.clone(), or);
        if let Some(id) = self.known.get(&key) {
            return Some(*id);
        }

        let is_stream = self.goal.is_stream();
        let id = match self.known.get(&(formula.clone(), or.dual())) {
            // A stream computes all of this at once as each sample comes, with no ring between.
            _ if is_stream && !formula.is_temporal() && !formula.slopes() => {
                self.atom(formula, or)?
            }
            // `rise` wants its operand both ways, and one set of rings serves both.
            Some(dual) if is_stream => self.graph.add(Node::Negation(*dual)),
            _ if let Some(unfolded) = formula.unfolded() => self.formula(&unfolded, or)?,
            _ => self.operator(formula, or)?,
        };
        self.known.insert(key, id);
        Some(id)
    }

    fn operator(&mut self, formula: &CoreFormula, or: Sense) -> Option<Id> {
        let and = or.dual();

        Some(match formula.kind() {
            CoreFormulaKind::Truth(true) => self.graph.constant(or),
            CoreFormulaKind::Truth(false) => self.graph.constant(and),
            CoreFormulaKind::Flag(_) | CoreFormulaKind::Compare(..) => self.atom(formula, or)?,
            CoreFormulaKind::Not(operand) => self.formula(operand, and)?,
            CoreFormulaKind::And(left, right) => {
                let left = self.formula(left, or)?;
                let right = self.formula(right, or)?;
                self.graph.merge(and, left, right)
            }
            CoreFormulaKind::Or(left, right) => {
                let left = self.formula(left, or)?;
                let right = self.formula(right, or)?;
                self.graph.merge(or, left, right)
            }

            CoreFormulaKind::Window(window) => {
                let sense = match window.quantifier {
                    Quantifier::Exists => or,
                    Quantifier::ForAll => and,
                };
                let interval = self.interval(&window.interval)?.clone();
                let input = self.formula(&window.operand, or)?;
                let reach = Reach::Interval(interval, window.direction);
                self.graph.window(sense, reach, input)
            }
            CoreFormulaKind::Until(until) => {
                let until = BoundedUntil {
                    sense: or,
                    direction: until.direction,
                    p: self.formula(&until.left, or)?,
                    q: self.formula(&until.right, or)?,
                    interval: self.interval(&until.interval)?,
                };
                self.until(&until)
            }
            CoreFormulaKind::Before(operand) => {
                let input = self.formula(operand, or)?;
                self.graph
                    .window(or, Reach::Adjacent(Direction::Past), input)
            }
            CoreFormulaKind::After(operand) => {
                let input = self.formula(operand, or)?;
                self.graph
                    .window(or, Reach::Adjacent(Direction::Future), input)
            }
            CoreFormulaKind::Spatial(_) => unreachable!("`engine::space` takes these out"),
            CoreFormulaKind::Cut(length) => {
                let length = self.bound(length)?;
                cut(self.graph, or, length, self.goal)
            }
        })
    }

    /// A parameter that bounds a window is no threshold.
    fn bound<'f>(&self, bound: &'f CoreTerm) -> Option<&'f CoreTerm> {
        match self.goal {
            Goal::Threshold(parameter) if bound.mentions(parameter) => None,
            _ => Some(bound),
        }
    }

    fn interval<'f>(&self, interval: &'f Interval<CoreTerm>) -> Option<&'f Interval<CoreTerm>> {
        self.bound(&interval.low)?;
        self.bound(&interval.high)?;
        Some(interval)
    }

    /// `p U[a, b] q` is `F[a, b] q and G[0, a) p and F[a, a] (p U q)`, so every part is linear
    /// (after Donzé, Ferrère and Maler, 2013).
    fn until(&mut self, until: &BoundedUntil) -> Id {
        let BoundedUntil {
            sense,
            direction,
            interval,
            ..
        } = *until;

        let starts_now = !interval.open.low && interval.low.literal() == Some(0.0);
        let slopes = [until.p, until.q].map(|side| self.graph.shape(side) == Shape::Linear);
        let is_plain_since = direction == Direction::Past && (starts_now || slopes.contains(&true));
        let has_stages = matches!(self.goal, Goal::Stream | Goal::StreamRobustness);
        let from_near_end = if has_stages && !is_plain_since {
            self.until_in_one_stage(until)
        } else {
            self.until_from_near_end(until)
        };
        // With no far end, any witness that the until finds is soon enough.
        if interval.high.literal() == Some(f64::INFINITY) {
            return from_near_end;
        }

        let reach = Reach::Interval(interval.clone(), direction);
        let is_reached = self.graph.window(sense, reach, until.q);
        self.graph.merge(sense.dual(), is_reached, from_near_end)
    }

    /// `G[0, a) p`, or `G[0, a] p` if the interval leaves `a` out.
    fn lasts_to_near_end(&mut self, until: &BoundedUntil) -> Id {
        let Interval { low, open, .. } = until.interval;
        let before_interval = Interval {
            low: CoreTerm::number(0.0, low.span()),
            high: low.clone(),
            open: Openness {
                low: false,
                high: !open.low,
            },
        };

        let reach = Reach::Interval(before_interval, until.direction);
        self.graph.window(until.sense.dual(), reach, until.p)
    }

    /// `G[0, a) p and F[a, a] (p U q)`.
    fn until_from_near_end(&mut self, until: &BoundedUntil) -> Id {
        let Interval { low, open, .. } = until.interval;
        let direction = until.direction;
        let or = until.sense;
        let and = or.dual();

        // Two terms are walked straight from the samples, with no pieces made of either.
        let sides = [self.like(until.p, until.q), self.like(until.q, until.p)];
        let unbounded = self
            .graph
            .apply(Operator::Until(or, direction), None, &sides);

        // If `a` is left out, p must hold just after it too, and the witness must come later.
        let mut onward = unbounded;
        if open.low {
            let kept = self.graph.merge(and, until.p, unbounded);
            onward = self.graph.window(or, Reach::Adjacent(direction), kept);
        }

        let leading = self.lasts_to_near_end(until);
        let at_near_end = Reach::closed(low, low, direction);
        let trailing = self.graph.window(or, at_near_end, onward);
        let result = self.graph.merge(and, leading, trailing);
        if low.literal().is_some_and(|low| low >= 0.0) {
            return result;
        }

        // A bound below zero acts as a closed zero. `G[0, a] false` holds just in that case.
        let falsehood = self.graph.constant(and);
        let up_to_low = Reach::closed(&CoreTerm::number(0.0, low.span()), low, direction);
        let is_negative = self.graph.window(and, up_to_low, falsehood);
        let from_now = self.graph.merge(and, is_negative, unbounded);
        self.graph.merge(or, result, from_now)
    }

    /// The same with `F[a, a] (p U q)` as one node, for a stream. That cannot walk back from the end
    /// of time, but what is known up to `b` will do: `F[a, b] q` rules out any later witness.
    fn until_in_one_stage(&mut self, until: &BoundedUntil) -> Id {
        let trailing = self.graph.add(Node::Trailing(Trailing {
            sense: until.sense,
            direction: until.direction,
            interval: until.interval.clone(),
            left: until.p,
            right: until.q,
        }));
        let leading = self.lasts_to_near_end(until);
        self.graph.merge(until.sense.dual(), leading, trailing)
    }

    /// A condition as a term, if the other signal is one, so that one loop can read both.
    fn like(&mut self, id: Id, other: Id) -> Id {
        let (Node::Scan(condition), Node::Term(_)) = (&self.graph[id], &self.graph[other]) else {
            return id;
        };
        // In a stream it has its robustness too, which a term of `±inf` would lose.
        if self.goal.is_stream() {
            return id;
        }

        let truth = CoreTerm::number(f64::INFINITY, condition.span());
        let falsehood = CoreTerm::number(f64::NEG_INFINITY, condition.span());
        let term = CoreTerm::choice(condition, &truth, &falsehood);
        self.graph.add(Node::Term(term))
    }

    fn atom(&mut self, atom: &CoreFormula, or: Sense) -> Option<Id> {
        let node = match (self.goal, atom.kind()) {
            (Goal::Robustness, CoreFormulaKind::Compare(relation, left, right)) => {
                Node::Term(margin(*relation, left, right, or))
            }
            (Goal::StreamRobustness, CoreFormulaKind::Compare(relation, left, right))
                if atom.slopes() =>
            {
                Node::Term(margin(*relation, left, right, or))
            }
            (Goal::Threshold(parameter), _) if atom.mentions(parameter) => {
                Node::Term(self.turning_point(atom, parameter, or)?)
            }
            // Any other atom just holds or fails, whatever is asked.
            (_, CoreFormulaKind::Compare(relation, left, right)) if atom.slopes() => {
                // A negation is the opposite margin, with the other verdict at zero.
                let with_zero = match (relation, or) {
                    (_, Sense::Max) => *relation,
                    (Relation::Greater, Sense::Min) => Relation::AtLeast,
                    (_, Sense::Min) => Relation::Greater,
                };
                Node::Crossings(margin(*relation, left, right, or), with_zero)
            }
            _ => Node::Scan(match or {
                Sense::Max => atom.clone(),
                Sense::Min => atom.not(),
            }),
        };
        Some(self.graph.add(node))
    }

    /// The value of a parameter at which an atom turns, with the sign that makes more of it better.
    fn turning_point(
        &mut self,
        atom: &CoreFormula,
        parameter: usize,
        or: Sense,
    ) -> Option<CoreTerm> {
        let holds_at_turn = match atom.kind() {
            // An equality holds at one value alone, so it has no side on which it holds.
            CoreFormulaKind::Compare(Relation::AtLeast, ..) => true,
            CoreFormulaKind::Compare(Relation::Greater, ..) => false,
            _ => return None,
        };
        let threshold = atom.threshold(parameter)?;

        // The polarity is 1 if raising the parameter helps the whole formula, and else -1.
        let (polarity, inclusive) = match or {
            Sense::Max => (threshold.slope.signum(), holds_at_turn),
            Sense::Min => (-threshold.slope.signum(), !holds_at_turn),
        };
        let precision = match threshold.exact {
            false => Precision::Guess,
            // A line may be at its best between rows, or only approach its best.
            true if atom.slopes() => Precision::Close,
            true => Precision::Exact,
        };
        self.note_threshold(-polarity, inclusive, precision)?;

        // Dividing by 1 or -1 would be exact too, but would cost a division at each sample.
        let rest = threshold.rest;
        Some(match threshold.slope * polarity {
            1.0 => rest,
            -1.0 => rest.unary(Function::Negate),
            slope => rest.binary(Function::Divide, &CoreTerm::number(slope, atom.span())),
        })
    }

    /// Every atom must pull the same way. If they differ on the turn itself, probes must settle it.
    fn note_threshold(
        &mut self,
        factor: f64,
        inclusive: bool,
        mut precision: Precision,
    ) -> Option<()> {
        if let Some(Solved::Threshold {
            factor: earlier_factor,
            inclusive: earlier_inclusive,
            precision: earlier_precision,
        }) = self.solved
        {
            if earlier_factor != factor {
                return None;
            }
            precision = precision.min(earlier_precision);
            if earlier_inclusive != inclusive {
                precision = Precision::Guess;
            }
        }

        self.solved = Some(Solved::Threshold {
            factor,
            inclusive,
            precision,
        });
        Some(())
    }
}

/// The robustness of a comparison, or with `Sense::Min` of its negation.
fn margin(relation: Relation, left: &CoreTerm, right: &CoreTerm, or: Sense) -> CoreTerm {
    let difference = left.binary(Function::Subtract, right);
    match (relation, or) {
        (Relation::Equal, Sense::Max) => difference.unary(Function::Abs).unary(Function::Negate),
        (Relation::Equal, Sense::Min) => difference.unary(Function::Abs),
        (Relation::Greater | Relation::AtLeast, Sense::Max) => difference,
        (Relation::Greater | Relation::AtLeast, Sense::Min) => {
            right.binary(Function::Subtract, left)
        }
    }
}
