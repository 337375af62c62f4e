//! Lets an `if` guard a function of a linear term.
//!
//! A function is computed at its operand's breakpoints, and joined. If x goes from -2 to 4, then
//! `sqrt(x)` is NaN all the way and `1 / x` passes through 0, also where `x > 0`. So in a branch, the
//! operand of such a function is given a breakpoint wherever the condition turns:
//!
//! ```text
//! if(p, sqrt(x), 0)        is computed as        if(p, sqrt(if(p, x, 1)), 0)
//! ```

use super::function::Function::{Add, Divide, Log, Max, Min, Power, Sqrt};
use super::operators::Choice;
use super::written::{Formula, Term, TermKind};

impl Choice<Term, Formula> {
    /// `then` and `otherwise`, neither of which is joined to a value from where it is not taken.
    pub fn guarded_branches(&self) -> [Term; 2] {
        // Each guard repeats the condition, which would double the work for every `if` inside it.
        if !self.condition.is_linear() || !self.condition.find_terms(is_if).is_empty() {
            return [self.then.clone(), self.otherwise.clone()];
        }

        [
            guarded(&self.then, &self.condition),
            guarded(&self.otherwise, &self.condition.not()),
        ]
    }
}

fn guarded(term: &Term, taken: &Formula) -> Term {
    let kind = match term.kind() {
        _ if !term.is_linear() => return term.clone(),

        TermKind::Unary(function, operand) if is_partial(term) => {
            TermKind::Unary(*function, only_where(taken, operand))
        }
        TermKind::Binary(Divide, dividend, divisor) if is_partial(term) => {
            TermKind::Binary(Divide, guarded(dividend, taken), only_where(taken, divisor))
        }
        TermKind::Binary(Power, base, exponent) if is_partial(term) => {
            TermKind::Binary(Power, only_where(taken, base), guarded(exponent, taken))
        }

        TermKind::Unary(..) | TermKind::Binary(..) | TermKind::If(_) => {
            return term.map(|operand| guarded(operand, taken), Formula::clone);
        }
        // The rest read their operands at other times, of which the condition says nothing.
        _ => return term.clone(),
    };
    Term::new(kind, term.span())
}

/// Whether its outermost function has no value, or no finite one, for some values of a linear operand.
fn is_partial(term: &Term) -> bool {
    match term.kind() {
        TermKind::Unary(Sqrt | Log, operand) | TermKind::Binary(Divide, _, operand) => {
            operand.is_linear()
        }
        TermKind::Binary(Power, base, exponent) => {
            let exponent = exponent.literal();
            base.is_linear() && !exponent.is_some_and(|it| it >= 0.0 && it.fract() == 0.0)
        }
        _ => false,
    }
}

fn is_if(term: &Term) -> bool {
    matches!(term.kind(), TermKind::If(_))
}

/// Elsewhere it is 1, at which every function has a value.
fn only_where(taken: &Formula, operand: &Term) -> Term {
    let one = Term::number(1.0, operand.span());
    Term::choice(taken, &exact_at_zero(operand), &one)
}

/// A crossing is rounded to a tick, where a line may be just past 0. The corners of `min` and `max` are
/// exactly 0.
fn exact_at_zero(operand: &Term) -> Term {
    // It stands twice in the result, so this must not be done at every level of a nest.
    let nested = operand.find_terms(|term| is_if(term) || is_partial(term));
    if !nested.is_empty() {
        return operand.clone();
    }

    let zero = Term::number(0.0, operand.span());
    let below = operand.binary(Min, &zero);
    operand.binary(Max, &zero).binary(Add, &below)
}
