//! Prints a core term or formula, as the written one that reads the same.

use super::lowered::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Leaf};
use super::written::{Formula, FormulaKind, Term, TermKind};

impl CoreTerm {
    pub fn source(&self, name: &impl Fn(Leaf) -> String) -> String {
        raised_term(self, name).reading()
    }
}

impl CoreFormula {
    pub fn source(&self, name: &impl Fn(Leaf) -> String) -> String {
        raised_formula(self, name).reading()
    }
}

/// A written term that reads as a core one. What no script can write is a leaf with a label.
fn raised_term(term: &CoreTerm, name: &dyn Fn(Leaf) -> String) -> Term {
    let span = term.span();
    match term.kind() {
        CoreTermKind::Number(literal) => Term::number(literal.0, span),
        CoreTermKind::Parameter(index) => {
            Term::parameter(*index, span).labelled(&name(Leaf::Parameter(*index)))
        }
        CoreTermKind::Input(index) => {
            let signal = Term::new(TermKind::SignalParameter(*index), span);
            signal.labelled(&name(Leaf::Input(*index)))
        }

        CoreTermKind::Line(start, _) => raised_term(start, name),
        CoreTermKind::Unary(function, operand) => raised_term(operand, name).unary(*function),
        CoreTermKind::Binary(function, left, right) => {
            raised_term(left, name).binary(*function, &raised_term(right, name))
        }
        CoreTermKind::If(choice) => Term::choice(
            &raised_formula(&choice.condition, name),
            &raised_term(&choice.then, name),
            &raised_term(&choice.otherwise, name),
        ),
        CoreTermKind::Initial(term) => Term::new(TermKind::Initial(raised_term(term, name)), span),
        CoreTermKind::Final(term) => Term::new(TermKind::Final(raised_term(term, name)), span),
    }
}

fn raised_formula(formula: &CoreFormula, name: &dyn Fn(Leaf) -> String) -> Formula {
    let span = formula.span();
    match formula.kind() {
        CoreFormulaKind::Truth(holds) => Formula::truth(*holds, span),
        CoreFormulaKind::Flag(term) => raised_term(term, name).flag(),
        CoreFormulaKind::Compare(relation, left, right) => {
            raised_term(left, name).compare(*relation, &raised_term(right, name))
        }

        CoreFormulaKind::Not(operand) => raised_formula(operand, name).not(),
        CoreFormulaKind::And(left, right) => {
            raised_formula(left, name).and(&raised_formula(right, name))
        }
        CoreFormulaKind::Or(left, right) => {
            raised_formula(left, name).or(&raised_formula(right, name))
        }

        CoreFormulaKind::Window(window) => {
            let interval = window.interval.map(|bound| raised_term(bound, name));
            let operand = raised_formula(&window.operand, name);
            Formula::new(FormulaKind::Window(window.over(interval, operand)), span)
        }
        CoreFormulaKind::Until(until) => {
            let interval = until.interval.map(|bound| raised_term(bound, name));
            let left = raised_formula(&until.left, name);
            let right = raised_formula(&until.right, name);
            Formula::new(FormulaKind::Until(until.over(interval, left, right)), span)
        }
        CoreFormulaKind::Spatial(spatial) => {
            let distances = spatial.distances.map(|bound| raised_term(bound, name));
            let sides = spatial.sides.iter().map(|side| raised_formula(side, name));
            let spatial = spatial.over(distances, sides.collect());
            Formula::new(FormulaKind::Spatial(spatial), span)
        }

        CoreFormulaKind::Before(operand) => {
            let operand = raised_formula(operand, name).reading();
            Formula::truth(true, span).labelled(&format!("before({operand})"))
        }
        CoreFormulaKind::After(operand) => {
            let operand = raised_formula(operand, name).reading();
            Formula::truth(true, span).labelled(&format!("after({operand})"))
        }
        CoreFormulaKind::Cut(bound) => {
            let bound = raised_term(bound, name).reading();
            Formula::truth(true, span).labelled(&format!("cut({bound})"))
        }
    }
}
