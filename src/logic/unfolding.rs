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
    /// 1 where it is the greater, and -1 where it is the lesser. This does not slope.
    sign: CoreTerm,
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
        let sign = if function == Function::Max { 1.0 } else { -1.0 };
        Self {
            sign: CoreTerm::number(sign, left.span()),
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
        Self {
            sign: self.sign.unary(Function::Negate),
            ..self
        }
    }

    /// A negative factor makes the greater branch the lesser.
    fn times(self, factor: &CoreTerm) -> Self {
        let [zero, one, minus_one] = [0.0, 1.0, -1.0].map(|it| CoreTerm::number(it, factor.span()));
        // The reciprocal tells -0 from 0, as a division by them does.
        let away_from_zero = factor.binary(Function::Add, &one.binary(Function::Divide, factor));
        let is_negative = zero.compare(Relation::Greater, &away_from_zero);

        let own = CoreTerm::choice(&is_negative, &minus_one, &one);
        Self {
            sign: self.sign.binary(Function::Multiply, &own),
            ..self
        }
    }

    /// `compare` must hold more easily for a greater term.
    fn joined(self, compare: impl Fn(&CoreTerm) -> CoreFormula) -> CoreFormula {
        let [first, second] = self.branches.each_ref().map(compare);
        let either = first.or(&second);
        let both = first.and(&second);

        if !self.sign.is_constant() {
            // A flag has no robustness of its own to show.
            let one = CoreTerm::number(1.0, both.span());
            let is_max = self.sign.binary(Function::Add, &one).flag();
            is_max.and(&either).or(&is_max.not().and(&both))
        } else if self.sign.value(&[]) > 0.0 {
            either
        } else {
            both
        }
    }
}
