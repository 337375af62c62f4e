//! Takes `abs`, `min` and `max` out of a comparison that slopes, until it compares two lines.
//!
//! Each step keeps both the verdict and the robustness, so an engine need only know lines:
//!
//! | Comparison | Becomes |
//! |---|---|
//! | `max(x, y) + 1 > c` | `x + 1 > c or y + 1 > c` |
//! | `c > abs(x)` | `c > x and c > -x` |
//! | `x == y` | `x >= y and y >= x` |
//! | `k * abs(x) > c` | `k * x > c` and `k * -x > c`, joined by `or` where `k >= 0` and else by `and` |

use super::function::Function;
use super::lowered::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind};
use super::operators::Relation;

/// A term as the greater or the lesser of two simpler ones.
struct Fork {
    /// Where it is the greater. This does not slope.
    is_max: CoreFormula,
    branches: [CoreTerm; 2],
}

impl CoreFormula {
    /// One step. `None` if this compares two lines already, or is no comparison that slopes.
    pub fn unfolded(&self) -> Option<Self> {
        let CoreFormulaKind::Compare(relation, left, right) = self.kind() else {
            return None;
        };
        if !self.slopes() {
            return None;
        }

        if *relation == Relation::Equal {
            let is_not_below = left.compare(Relation::AtLeast, right);
            return Some(is_not_below.and(&right.compare(Relation::AtLeast, left)));
        }
        if let Some(fork) = fork(left) {
            return Some(fork.joined(|branch| branch.compare(*relation, right)));
        }
        let fork = fork(right)?.flipped();
        Some(fork.joined(|branch| left.compare(*relation, branch)))
    }
}

/// Splits a term at the first `abs`, `min` or `max` that slopes.
fn fork(term: &CoreTerm) -> Option<Fork> {
    use CoreTermKind::{Binary, If, Unary};
    use Function::{Abs, Add, Divide, Max, Min, Multiply, Negate, Subtract};

    match term.kind() {
        _ if !term.slopes() => None,
        Unary(Abs, operand) => Some(Fork::new(Max, operand, &operand.unary(Negate))),
        Binary(function @ (Min | Max), left, right) => Some(Fork::new(*function, left, right)),
        Unary(Negate, operand) => Some(fork(operand)?.flipped().map(|it| it.unary(Negate))),

        Binary(function @ (Add | Subtract), left, right) => {
            if let Some(fork) = fork(left) {
                return Some(fork.map(|it| it.binary(*function, right)));
            }
            let fork = fork(right)?.map(|it| left.binary(*function, it));
            Some(if *function == Add {
                fork
            } else {
                fork.flipped()
            })
        }

        Binary(function @ (Multiply | Divide), left, right) if left.slopes() => {
            let fork = fork(left)?.times(right);
            Some(fork.map(|it| it.binary(*function, right)))
        }
        Binary(Multiply, left, right) => {
            Some(fork(right)?.times(left).map(|it| left.binary(Multiply, it)))
        }

        If(choice) => {
            let condition = &choice.condition;
            if let Some(fork) = fork(&choice.then) {
                return Some(fork.map(|it| CoreTerm::choice(condition, it, &choice.otherwise)));
            }
            Some(fork(&choice.otherwise)?.map(|it| CoreTerm::choice(condition, &choice.then, it)))
        }
        _ => None,
    }
}

impl Fork {
    fn new(function: Function, left: &CoreTerm, right: &CoreTerm) -> Self {
        Self {
            is_max: CoreFormula::truth(function == Function::Max, left.span()),
            branches: [left.clone(), right.clone()],
        }
    }

    fn map(self, change: impl Fn(&CoreTerm) -> CoreTerm) -> Self {
        Self {
            branches: self.branches.each_ref().map(change),
            ..self
        }
    }

    fn flipped(self) -> Self {
        let is_max = match self.is_max.kind() {
            CoreFormulaKind::Truth(holds) => CoreFormula::truth(!holds, self.is_max.span()),
            _ => self.is_max.not(),
        };
        Self { is_max, ..self }
    }

    /// A negative factor makes the greater branch the lesser.
    fn times(self, factor: &CoreTerm) -> Self {
        // The reciprocal tells -0 from 0, as a division by them does.
        let [zero, one] = [0.0, 1.0].map(|value| CoreTerm::number(value, factor.span()));
        let sign = factor.binary(Function::Add, &one.binary(Function::Divide, factor));
        let is_negative = zero.compare(Relation::Greater, &sign);

        if !factor.is_constant() {
            let kept = self.is_max.and(&is_negative.not());
            let is_max = kept.or(&self.is_max.not().and(&is_negative));
            Self { is_max, ..self }
        } else if is_negative.value(&[]) == 1.0 {
            self.flipped()
        } else {
            self
        }
    }

    /// `compare` must hold more easily for a greater term.
    fn joined(self, compare: impl Fn(&CoreTerm) -> CoreFormula) -> CoreFormula {
        let [first, second] = self.branches.each_ref().map(compare);
        let either = first.or(&second);
        let both = first.and(&second);

        match self.is_max.kind() {
            CoreFormulaKind::Truth(true) => either,
            CoreFormulaKind::Truth(false) => both,
            _ => {
                // As a flag, so that the condition's own robustness does not show.
                let [yes, no] = [1.0, 0.0].map(|value| CoreTerm::number(value, both.span()));
                let is_max = CoreTerm::choice(&self.is_max, &yes, &no).flag();
                is_max.and(&either).or(&is_max.not().and(&both))
            }
        }
    }
}
