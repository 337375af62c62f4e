//! The parts of a formula, of which it is enough to break one.
//!
//! The robustness of `G (speed < 120 and gear < 5)` is the gear's wherever that is the less, and then
//! says nothing of the speed. So a search follows one part's margin at a time. Parts only guide it:
//! the verdict is always that of the whole formula.

use crate::logic::{Formula, FormulaKind, Quantifier, Window};

/// Each costs a monitor's run for each simulation.
const MAX_PARTS: usize = 64;

pub fn parts(formula: &Formula) -> Vec<Formula> {
    let parts: Vec<Formula> = match formula.kind() {
        FormulaKind::And(left, right) => [parts(left), parts(right)].concat(),
        FormulaKind::Implies(premise, conclusion) => {
            around(conclusion, |part| premise.implies(part))
        }
        FormulaKind::Window(window) if window.quantifier == Quantifier::ForAll => {
            around(&window.operand, |part| {
                let window = Window {
                    operand: part.clone(),
                    ..window.clone()
                };
                Formula::new(FormulaKind::Window(window), formula.span())
            })
        }
        FormulaKind::Whole(operand) => around(operand, Formula::whole),
        FormulaKind::Clipped(operand) => around(operand, Formula::clipped),
        _ => Vec::new(),
    };

    match parts.len() {
        2..=MAX_PARTS => parts,
        _ => vec![formula.clone()],
    }
}

fn around(operand: &Formula, wrap: impl Fn(&Formula) -> Formula) -> Vec<Formula> {
    parts(operand).iter().map(wrap).collect()
}
