//! Terms and conditions as straight-line code, for one sample or for a vector of them.

use std::collections::HashMap;

use crate::ir::{Bool, Code, Float, Math, Sense};
use crate::logic::{
    Choice, CoreFormula, CoreFormulaKind, CorePart, CoreTerm, CoreTermKind, Function, Literal,
    Part, Relation,
};

/// The terms whose values are not computed here.
pub trait Leaves<'a> {
    /// It must give every parameter, input, `initial` and `final`, and may give any other term.
    fn value(&self, term: &CoreTerm) -> Option<Float<'a>>;

    /// Whether the values are vectors.
    fn are_vectors(&self) -> bool {
        false
    }
}

/// Leaves whose values are in hand.
pub type Bindings<'a> = HashMap<CoreTerm, Float<'a>>;

impl<'a> Leaves<'a> for Bindings<'a> {
    fn value(&self, term: &CoreTerm) -> Option<Float<'a>> {
        self.get(term).copied()
    }
}

/// Writes each distinct term once, so it must not be used outside the branch where it wrote one.
pub struct Terms<'a, L = Bindings<'a>> {
    code: &'a Code,
    leaves: L,
    known: HashMap<CoreTerm, Float<'a>>,
}

impl<'a> Terms<'a> {
    /// Terms whose leaves are yet to be bound.
    pub fn unbound(code: &'a Code) -> Self {
        Self::new(code, Bindings::new())
    }

    /// Gives a term its value, in place of any that it had.
    pub fn bind(&mut self, term: &CoreTerm, value: Float<'a>) {
        self.known.remove(term);
        self.leaves.insert(term.clone(), value);
    }
}

impl<'a, L: Leaves<'a>> Terms<'a, L> {
    pub fn new(code: &'a Code, leaves: L) -> Self {
        Self {
            code,
            leaves,
            known: HashMap::new(),
        }
    }

    fn number(&self, value: f64) -> Float<'a> {
        let number = self.code.float(value);
        if self.leaves.are_vectors() {
            number.splat()
        } else {
            number
        }
    }

    fn truth(&self, holds: bool) -> Bool<'a> {
        // A comparison has as many lanes as its operands, which a constant would not.
        let zero = self.number(0.0);
        if holds { zero.le(zero) } else { zero.lt(zero) }
    }

    /// The quick way, for data in which NaN has been ruled out: `min`, `max`, `^` and conditions may
    /// drop one.
    pub fn term(&mut self, term: &CoreTerm) -> Float<'a> {
        if let Some(known) = self.known.get(term) {
            return *known;
        }

        let value = match self.leaves.value(term) {
            Some(given) => given,
            None => self.compute(term),
        };
        self.known.insert(term.clone(), value);
        value
    }

    fn compute(&mut self, term: &CoreTerm) -> Float<'a> {
        match term.kind() {
            CoreTermKind::Number(Literal(value)) => self.number(*value),
            // At its row, a line has its first value.
            CoreTermKind::Line(start, _) => self.term(start),
            CoreTermKind::Unary(function, operand) => {
                arithmetic(*function, term, &[self.term(operand)])
            }
            CoreTermKind::Binary(function, left, right) => {
                arithmetic(*function, term, &[self.term(left), self.term(right)])
            }
            CoreTermKind::If(choice) => {
                // Lanes may take different branches, so both are computed.
                let condition = self.condition(&choice.condition);
                condition.choose(self.term(&choice.then), self.term(&choice.otherwise))
            }
            CoreTermKind::Parameter(_)
            | CoreTermKind::Input(_)
            | CoreTermKind::Initial(_)
            | CoreTermKind::Final(_) => unreachable!("`Leaves` gives every leaf"),
        }
    }

    /// A formula with no temporal operator.
    pub fn condition(&mut self, condition: &CoreFormula) -> Bool<'a> {
        match condition.kind() {
            CoreFormulaKind::Truth(holds) => self.truth(*holds),
            CoreFormulaKind::Flag(term) => self.term(term).ne(self.number(0.0)),
            CoreFormulaKind::Compare(relation, left, right) => {
                let left = self.term(left);
                let right = self.term(right);
                match relation {
                    Relation::Greater => right.lt(left),
                    Relation::AtLeast => right.le(left),
                    Relation::Equal => left.eq(right),
                }
            }

            CoreFormulaKind::Not(operand) => self.condition(operand).negated(),
            CoreFormulaKind::And(left, right) => self.condition(left) & self.condition(right),
            CoreFormulaKind::Or(left, right) => self.condition(left) | self.condition(right),
            _ => unreachable!("a condition has no temporal operator"),
        }
    }

    /// Like `term`, but NaN if any part that counts is NaN. It is for single samples.
    pub fn term_or_nan(&mut self, term: &CoreTerm) -> Float<'a> {
        let value = self.term(term);
        match self.drops_nan(term.as_part()) {
            Some(drops) => drops.choose(self.number(f64::NAN), value),
            None => value,
        }
    }

    /// Whether `term` loses a NaN somewhere in this part. `None` is never.
    fn drops_nan(&mut self, part: CorePart) -> Option<Bool<'a>> {
        let may_drop = match part {
            // Whoever gave a leaf its value has kept any NaN in it.
            Part::Term(term) if self.leaves.value(term).is_some() => return None,
            Part::Term(term) => match term.kind() {
                CoreTermKind::If(choice) => return self.choice_drops_nan(choice),
                CoreTermKind::Binary(function, ..) => {
                    matches!(function, Function::Min | Function::Max | Function::Power)
                }
                _ => false,
            },
            // A truth has no way to carry a NaN.
            Part::Formula(_) => true,
        };

        let mut causes = Vec::new();
        for operand in part.operands() {
            causes.extend(self.drops_nan(operand));
            if may_drop && let Part::Term(operand) = operand {
                causes.push(self.term(operand).is_nan());
            }
        }
        causes.into_iter().reduce(|any, cause| any | cause)
    }

    /// The branch that is not taken does not count.
    fn choice_drops_nan(&mut self, choice: &Choice<CoreTerm, CoreFormula>) -> Option<Bool<'a>> {
        let in_condition = self.drops_nan(choice.condition.as_part());
        let in_then = self.drops_nan(choice.then.as_part());
        let in_otherwise = self.drops_nan(choice.otherwise.as_part());
        if in_then.is_none() && in_otherwise.is_none() {
            return in_condition;
        }

        let never = self.truth(false);
        let in_branch = self
            .condition(&choice.condition)
            .choose(in_then.unwrap_or(never), in_otherwise.unwrap_or(never));
        Some(in_condition.map_or(in_branch, |drops| drops | in_branch))
    }
}

/// The value of `term`, which applies `function`, given the values of its operands. `min` and `max`
/// drop a NaN on their right.
pub fn arithmetic<'a>(function: Function, term: &CoreTerm, operands: &[Float<'a>]) -> Float<'a> {
    let first = operands[0];
    let last = operands[operands.len() - 1];
    let code = first.code();

    match function {
        Function::Add => first + last,
        Function::Subtract => first - last,
        Function::Multiply => first * last,
        Function::Divide => first / last,
        Function::Min => first.best(last, Sense::Min),
        Function::Max => first.best(last, Sense::Max),
        Function::Negate => first.negated(),
        Function::Abs => first.abs(),
        Function::Sign => first.sign(),
        Function::Floor => first.floor(),
        Function::Ceil => first.negated().floor().negated(),
        Function::Round => first.round(),
        Function::Sqrt => first.sqrt(),
        // `Function::apply` squares in the same way, so the engines still agree.
        Function::Power if term.terms()[1].literal() == Some(2.0) => first * first,
        Function::Power => code.math(Math::Pow, operands),
        Function::Exp => code.math(Math::Exp, operands),
        Function::Log => code.math(Math::Log, operands),
        Function::Sin => code.math(Math::Sin, operands),
        Function::Cos => code.math(Math::Cos, operands),
        Function::Tan => code.math(Math::Tan, operands),
        Function::Atan2 => code.math(Math::Atan2, operands),
    }
}
