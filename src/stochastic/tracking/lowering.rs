//! Writes a formula on a model's signals in the operators of a tracker.
//!
//! ```text
//! F[2, 5] p         shift(true U[0, 3] p, 2)
//! G[2, 5] p         not F[2, 5] not p
//! p U[2, 5] q       G[0, 2) p and shift(p U[0, 3] q, 2)
//! ```
//!
//! Every window just stops at the end of the run. A label gives way to its definition, which has
//! margins where the label has none.

use super::condition::{AtZero, Atom, Condition};
use super::formula::{Node, TrackedFormula, Until};
use super::inputs::Inputs;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::logic::{
    CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Direction, Formula, FormulaKind,
    Function, Interval, Quantifier, Relation, Term,
};
use crate::stochastic::model::{Clock, Model, reach};

/// Whether the whole formula gains from a part being true, or from its being false.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    True,
    False,
}

/// The first and the last tick of an interval.
#[derive(Clone, Copy)]
struct Window {
    direction: Direction,
    first: i64,
    last: i64,
}

struct Lowering<'a> {
    inputs: Inputs<'a>,
    tracked: TrackedFormula,
}

impl TrackedFormula {
    /// Adds to `recorded` the terms over the state that a tracker will read. The model has been
    /// checked to have the formula's signals.
    pub fn new(
        model: &Model,
        formula: &Formula,
        clock: Clock,
        recorded: &mut Vec<CoreTerm>,
    ) -> Result<Self> {
        let mut lowering = Lowering {
            inputs: Inputs {
                model,
                recorded,
                memories: Vec::new(),
                approximated: None,
            },
            tracked: Self {
                nodes: Vec::new(),
                other_routes: Vec::new(),
                conditions: Vec::new(),
                atoms: Vec::new(),
                memories: Vec::new(),
                clock,
                approximated: None,
            },
        };
        lowering.formula(formula, Wanted::True)?;
        Ok(Self {
            memories: lowering.inputs.memories,
            approximated: lowering.inputs.approximated,
            ..lowering.tracked
        })
    }
}

impl Wanted {
    fn opposite(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
        }
    }
}

impl Lowering<'_> {
    fn add(&mut self, node: Node) -> usize {
        self.tracked.nodes.push(node);
        self.tracked.root()
    }

    fn formula(&mut self, formula: &Formula, wanted: Wanted) -> Result<usize> {
        if !formula.is_temporal() {
            return Ok(self.instant(formula, wanted));
        }

        match formula.kind() {
            FormulaKind::Whole(operand) | FormulaKind::Clipped(operand) => {
                self.formula(operand, wanted)
            }
            FormulaKind::Not(operand) => self.negation(operand, wanted),
            FormulaKind::And(left, right) => {
                let left = self.formula(left, wanted)?;
                let right = self.formula(right, wanted)?;
                Ok(self.add(Node::And(left, right)))
            }
            FormulaKind::Or(left, right) => self.negation(&left.not().and(&right.not()), wanted),
            FormulaKind::Implies(left, right) => self.negation(&left.and(&right.not()), wanted),

            FormulaKind::Rise(operand) => {
                let now = self.formula(operand, wanted)?;
                let absent = self.negation(operand, wanted)?;
                let just_before = Window {
                    direction: Direction::Past,
                    first: 1,
                    last: 1,
                };
                let before = self.sometime(absent, just_before);
                Ok(self.add(Node::And(now, before)))
            }
            FormulaKind::Window(written) => {
                let window = self.window(written.direction, &written.interval);
                match written.quantifier {
                    Quantifier::ForAll => self.throughout(&written.operand, window, wanted),
                    Quantifier::Exists => {
                        let operand = self.formula(&written.operand, wanted)?;
                        Ok(self.sometime(operand, window))
                    }
                }
            }
            FormulaKind::Until(until) => {
                let window = self.window(until.direction, &until.interval);
                self.until(&until.left, &until.right, window, wanted)
            }

            _ => {
                let message = "this operator cannot be followed while a run goes on";
                Err(Diagnostic::error(formula.span(), message))
            }
        }
    }

    fn negation(&mut self, operand: &Formula, wanted: Wanted) -> Result<usize> {
        if !operand.is_temporal() {
            return Ok(self.instant(&operand.not(), wanted));
        }
        let operand = self.formula(operand, wanted.opposite())?;
        Ok(self.add(Node::Not(operand)))
    }

    fn window(&self, direction: Direction, interval: &Interval<Term>) -> Window {
        Window {
            direction,
            first: self.ticks(interval.low.decimal_value(&[])) + i64::from(interval.open.low),
            last: self.ticks(interval.high.decimal_value(&[])) - i64::from(interval.open.high),
        }
    }

    /// A length that outlasts the run is as good as any other that does.
    fn ticks(&self, length: f64) -> i64 {
        let clock = self.tracked.clock;
        clock.ticks(length).clamp(0, clock.end + 2)
    }

    fn sometime(&mut self, operand: usize, window: Window) -> usize {
        let anything = self.add(Node::True);
        self.shifted_until(anything, operand, window)
    }

    fn throughout(&mut self, operand: &Formula, window: Window, wanted: Wanted) -> Result<usize> {
        let failure = self.negation(operand, wanted.opposite())?;
        let some_failure = self.sometime(failure, window);
        Ok(self.add(Node::Not(some_failure)))
    }

    fn until(
        &mut self,
        left: &Formula,
        right: &Formula,
        window: Window,
        wanted: Wanted,
    ) -> Result<usize> {
        let lasting = self.formula(left, wanted)?;
        let goal = self.formula(right, wanted)?;
        let until = self.shifted_until(lasting, goal, window);
        if window.first == 0 {
            return Ok(until);
        }

        let wait = Window {
            first: 0,
            last: window.first - 1,
            ..window
        };
        let meanwhile = self.throughout(left, wait, wanted)?;
        Ok(self.add(Node::And(meanwhile, until)))
    }

    /// An until that asks nothing of the time before its window.
    fn shifted_until(&mut self, left: usize, right: usize, window: Window) -> usize {
        if window.last < window.first {
            let anything = self.add(Node::True);
            return self.add(Node::Not(anything));
        }

        let operand = self.add(Node::Until(Until {
            direction: window.direction,
            left,
            right,
            width: window.last - window.first,
        }));
        let by = match window.direction {
            Direction::Future => window.first,
            Direction::Past => -window.first,
        };
        self.shifted(operand, by)
    }

    fn shifted(&mut self, operand: usize, by: i64) -> usize {
        match by {
            0 => operand,
            _ => self.add(Node::Shift { operand, by }),
        }
    }

    /// A formula with no temporal operator. Its condition is the one that is wanted to hold.
    fn instant(&mut self, formula: &Formula, wanted: Wanted) -> usize {
        let core = self.inputs.condition(formula);
        let condition = self.condition(&core, wanted);
        self.tracked.conditions.push(condition);
        let mut node = self.add(Node::Condition(self.tracked.conditions.len() - 1));
        if wanted == Wanted::False {
            node = self.add(Node::Not(node));
        }

        // A `shift` or a `final` has given way to its operand, so the whole condition moves instead.
        let ahead = reach(formula, &|length| length.decimal_value(&[]));
        self.shifted(node, self.ticks(ahead))
    }

    fn condition(&mut self, core: &CoreFormula, wanted: Wanted) -> Condition {
        match core.kind() {
            CoreFormulaKind::Truth(truth) => Condition::Truth(*truth == (wanted == Wanted::True)),
            CoreFormulaKind::Not(operand) => self.condition(operand, wanted.opposite()),
            CoreFormulaKind::And(left, right) | CoreFormulaKind::Or(left, right) => {
                let pair = Box::new([left, right].map(|it| self.condition(it, wanted)));
                let is_conjunction = matches!(core.kind(), CoreFormulaKind::And(..));
                match is_conjunction == (wanted == Wanted::True) {
                    true => Condition::Both(pair),
                    false => Condition::Either(pair),
                }
            }

            CoreFormulaKind::Flag(term) => match definition(term) {
                Some(definition) => self.condition(definition, wanted),
                None => {
                    let size = term.unary(Function::Abs);
                    self.atom(&size, AtZero::Fails, wanted)
                }
            },
            CoreFormulaKind::Compare(relation, left, right) => {
                if let Some(choice) = as_choice(*relation, left, right, wanted) {
                    return self.condition(&choice, wanted);
                }
                let margin = left.binary(Function::Subtract, right);
                match relation {
                    Relation::Greater => self.atom(&margin, AtZero::Fails, wanted),
                    Relation::AtLeast => self.atom(&margin, AtZero::Holds, wanted),
                    Relation::Equal => {
                        let distance = margin.unary(Function::Abs);
                        self.atom(&distance, AtZero::Fails, wanted.opposite())
                    }
                }
            }
            // There is no temporal operator here.
            _ => Condition::Truth(false),
        }
    }

    fn atom(&mut self, margin: &CoreTerm, at_zero: AtZero, wanted: Wanted) -> Condition {
        let (margin, at_zero) = match (wanted, at_zero) {
            (Wanted::True, _) => (margin.clone(), at_zero),
            (Wanted::False, AtZero::Holds) => (margin.unary(Function::Negate), AtZero::Fails),
            (Wanted::False, AtZero::Fails) => (margin.unary(Function::Negate), AtZero::Holds),
        };

        let margin = self.inputs.for_tracker(&margin);
        self.tracked.atoms.push(Atom {
            margin,
            at_zero,
            scale: 1.0,
        });
        Condition::Atom(self.tracked.atoms.len() - 1)
    }
}

/// A comparison that hides two ways to the wanted verdict, as `abs(x) > 5` does, written out.
fn as_choice(
    relation: Relation,
    left: &CoreTerm,
    right: &CoreTerm,
    wanted: Wanted,
) -> Option<CoreFormula> {
    if relation == Relation::Equal {
        return None;
    }
    let [for_left, for_right] = match wanted {
        Wanted::True => [Function::Max, Function::Min],
        Wanted::False => [Function::Min, Function::Max],
    };
    let [first, second] = match candidates(left, for_left) {
        Some(lefts) => lefts.map(|it| it.compare(relation, right)),
        None => candidates(right, for_right)?.map(|it| left.compare(relation, &it)),
    };
    Some(match wanted {
        Wanted::True => first.or(&second),
        Wanted::False => first.and(&second),
    })
}

/// The two terms of which a term is the `extreme`. A constant one only clamps the other.
fn candidates(term: &CoreTerm, extreme: Function) -> Option<[CoreTerm; 2]> {
    let pair = match term.kind() {
        CoreTermKind::Binary(function, first, second) if *function == extreme => {
            [first.clone(), second.clone()]
        }
        CoreTermKind::Unary(Function::Abs, operand) if extreme == Function::Max => {
            [operand.clone(), operand.unary(Function::Negate)]
        }
        _ => return None,
    };
    pair.iter().all(|it| it.literal().is_none()).then_some(pair)
}

/// The condition of a label, given the label's value.
fn definition(term: &CoreTerm) -> Option<&CoreFormula> {
    let CoreTermKind::If(choice) = term.kind() else {
        return None;
    };
    let is_indicator = choice.then.literal()? != 0.0 && choice.otherwise.literal()? == 0.0;
    is_indicator.then_some(&choice.condition)
}
