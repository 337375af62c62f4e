//! Turns an until at time 0 around, so that the demand for that moment can pass through it.
//!
//! ```text
//! p U q    at time 0 is    F (historically(0, inf) p and q)
//! ```
//!
//! The left side then depends on no bound in `q`, and is not computed again at each probe.

use crate::logic::{
    CoreFormula, CoreFormulaKind, Direction, Interval, Openness, Quantifier, Until, Window,
};

/// A formula with the same verdict at time 0. `None` if it has no until there with an endless window.
pub fn turned(formula: &CoreFormula) -> Option<CoreFormula> {
    match formula.kind() {
        CoreFormulaKind::Not(operand) => Some(turned(operand)?.not()),
        CoreFormulaKind::And(left, right) => joined(left, right, CoreFormula::and),
        CoreFormulaKind::Or(left, right) => joined(left, right, CoreFormula::or),
        CoreFormulaKind::Until(Until {
            direction: Direction::Future,
            interval,
            left,
            right,
        }) => {
            let is_endless = !interval.open.low
                && interval.low.literal() == Some(0.0)
                && interval.high.literal() == Some(f64::INFINITY);
            if !is_endless {
                return None;
            }

            let so_far = CoreFormulaKind::Window(Window {
                quantifier: Quantifier::ForAll,
                direction: Direction::Past,
                interval: Interval {
                    open: Openness {
                        low: true,
                        ..interval.open
                    },
                    ..interval.clone()
                },
                operand: left.clone(),
            });
            let witness = CoreFormulaKind::Window(Window {
                quantifier: Quantifier::Exists,
                direction: Direction::Future,
                interval: interval.clone(),
                operand: CoreFormula::new(so_far, formula.span()).and(right),
            });
            Some(CoreFormula::new(witness, formula.span()))
        }
        _ => None,
    }
}

fn joined(
    left: &CoreFormula,
    right: &CoreFormula,
    join: fn(&CoreFormula, &CoreFormula) -> CoreFormula,
) -> Option<CoreFormula> {
    match [turned(left), turned(right)] {
        [None, None] => None,
        [first, second] => Some(join(
            first.as_ref().unwrap_or(left),
            second.as_ref().unwrap_or(right),
        )),
    }
}
