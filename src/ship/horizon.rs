//! How far ahead an exported formula looks, which is how late its verdicts can come.
//!
//! The lengths of nested operators add up, and of operands side by side the longest counts:
//!
//! ```text
//! G[0, 2] (x > 0 or F[1, 3] shift(y, 0.5) > 0)      2 + max(0, 3 + 0.5) = 5.5
//! ```
//!
//! Unlike `Core::horizon` it sees through inputs, since an export computes those itself.

use crate::engine::stream::is_last_gap;
use crate::logic::{
    Core, CoreFormula, CoreFormulaKind, CorePart, CoreTerm, CoreTermKind, Function, Part, TermKind,
    WrittenPart,
};

/// `formula` is a part of the core, whose parameters are taken at their greatest.
pub fn horizon(core: &Core, formula: &CoreFormula) -> f64 {
    of_core(core, formula.as_part())
}

fn of_core(core: &Core, part: CorePart) -> f64 {
    let own = match part {
        Part::Term(term) => term_reach(core, term),
        Part::Formula(formula) => formula_reach(core, formula),
    };
    let operands = part.operands().into_iter();
    stacked(own, operands.map(|operand| of_core(core, operand)))
}

fn term_reach(core: &Core, term: &CoreTerm) -> f64 {
    use CoreTermKind::*;
    match term.kind() {
        Input(input) => of_input(core, core.inputs()[*input].as_part()),
        // A stream puts a constant in place of this one, so it need not wait for the end.
        Final(_) if is_last_gap(core, term) => 0.0,
        Final(_) => f64::INFINITY,
        Number(_) | Parameter(_) | Line(..) | Unary(..) | Binary(..) | If(_) | Initial(_) => 0.0,
    }
}

fn formula_reach(core: &Core, formula: &CoreFormula) -> f64 {
    match (formula.kind(), formula.interval()) {
        (CoreFormulaKind::Cut(bound), _) => longest(core, bound),
        (_, Some(interval)) if formula.is_future() => {
            longest(core, &interval.low).max(longest(core, &interval.high))
        }
        _ => 0.0,
    }
}

fn longest(core: &Core, bound: &CoreTerm) -> f64 {
    // The arguments after the parameters are bounds that are computed from them.
    let count = core.parameters.len();
    let bound = match *bound.kind() {
        CoreTermKind::Parameter(argument) if argument >= count => &core.bounds()[argument - count],
        _ => bound,
    };
    // A negative bound does not bring a verdict forward.
    core.greatest(bound).max(0.0)
}

/// An input has no temporal operator, so only its terms can look ahead.
fn of_input(core: &Core, part: WrittenPart) -> f64 {
    let own = match part {
        Part::Term(term) => match term.kind() {
            TermKind::Shift { by, .. } => by.extent(&core.parameters).high.max(0.0),
            TermKind::Final(_) => f64::INFINITY,
            _ => 0.0,
        },
        Part::Formula(_) => 0.0,
    };
    let operands = part.operands().into_iter();
    stacked(own, operands.map(|operand| of_input(core, operand)))
}

/// The sum is in decimals, so that the manifest says 0.3 and not 0.30000000000000004.
fn stacked(own: f64, operands: impl Iterator<Item = f64>) -> f64 {
    Function::Add.apply_in_decimals(own, operands.fold(0.0, f64::max))
}
