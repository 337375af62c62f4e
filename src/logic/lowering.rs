//! The one lowering of a written formula to the core operators, ahead of every engine.
//!
//! It removes `->`, `rise`, `whole` and `clipped`, and settles what `reading` describes, so that an
//! engine's windows all just stop at the end of the trace and all of its values are known:
//!
//! | Written | Must be | Becomes |
//! |---|---|---|
//! | `G[a, b] p` | shown | `G[a, b] p and not cut(b)` |
//! | `F[a, b] p` | not refuted | `F[a, b] p or cut(b)` |
//! | `p U[a, b] q` | not refuted | `p U[a, b] q or cut(b) and G[0, b] p` |
//! | `x > 0` | shown | `x > 0 and known(x)` |
//! | `x > 0` | not refuted | `x > 0 or not known(x)` |

use super::function::Function;
use super::joining::{joined_condition, joined_term};
use super::known::{known, provided};
use super::lowered::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind};
use super::operators::{Interval, Quantifier, Until, Window};
use super::reading::{Reading, Surroundings};
use super::resampling::{settled_condition, settled_term};
use super::translate::intern;
use super::tree::Part;
use super::written::{Formula, FormulaKind, Term, TermKind};

/// It gathers the inputs and the bounds that lowered formulas refer to.
#[derive(Default)]
pub struct Lowering {
    pub inputs: Vec<Term>,
    /// Bounds that are computed from parameters. As arguments they follow the parameters.
    pub bounds: Vec<CoreTerm>,
    pub parameter_count: usize,
    /// Added to the index of each parameter that says where a window is cut.
    pub cut_offset: usize,
}

/// A term over columns of samples, and what those hold.
pub struct Lowered {
    pub term: CoreTerm,
    pub inputs: Vec<Term>,
}

impl Term {
    /// The term by itself at each row, on inputs of its own.
    pub fn lower(&self) -> Lowered {
        let mut inputs = Vec::new();
        let term = settled_term(&self.without_sugar())
            .to_core(|input| CoreTerm::input(intern(&mut inputs, input), input.span()));
        Lowered { term, inputs }
    }
}

impl Lowering {
    pub fn formula(&mut self, formula: &Formula, around: Surroundings) -> CoreFormula {
        if formula.is_comparison() {
            return self.comparison(formula, around.reading);
        }

        let first = around.inside(formula, 0);
        match formula.kind() {
            FormulaKind::Whole(operand) | FormulaKind::Clipped(operand) => {
                self.formula(operand, first)
            }
            FormulaKind::Not(operand) => self.formula(operand, first).not(),

            FormulaKind::And(left, right) => {
                let left = self.formula(left, around);
                left.and(&self.formula(right, around)).at(formula.span())
            }
            FormulaKind::Or(left, right) => {
                let left = self.formula(left, around);
                left.or(&self.formula(right, around)).at(formula.span())
            }
            FormulaKind::Implies(premise, conclusion) => {
                let premise = self.formula(premise, first);
                premise.not().or(&self.formula(conclusion, around))
            }

            FormulaKind::Rise(operand) => self.rise(operand, around),
            FormulaKind::Window(window) => self.window(formula, window, around),
            FormulaKind::Until(until) => self.until(formula, until, around),
            FormulaKind::Spatial(spatial) => {
                let distances = spatial.distances.map(|bound| self.bound(bound));
                let sides = spatial.sides.iter().map(|side| self.formula(side, around));
                let kind = CoreFormulaKind::Spatial(spatial.over(distances, sides.collect()));
                CoreFormula::new(kind, formula.span())
            }

            FormulaKind::Truth(_)
            | FormulaKind::Parameter(_)
            | FormulaKind::Flag(_)
            | FormulaKind::Compare(..) => self.condition(formula),
        }
    }

    pub fn term(&mut self, term: &Term) -> CoreTerm {
        joined_term(&settled_term(&term.without_sugar()), &mut self.inputs)
    }

    /// A formula with no temporal operator, whether its values are known or not.
    pub fn condition(&mut self, condition: &Formula) -> CoreFormula {
        let settled = settled_condition(&condition.without_sugar());
        joined_condition(&settled, &mut self.inputs)
    }

    fn comparison(&mut self, comparison: &Formula, reading: Reading) -> CoreFormula {
        let plain = self.condition(comparison);
        let Some(known) = known(&self.inputs, Part::Formula(&plain)) else {
            return plain;
        };

        let masked = masked_comparison(&plain, &known);
        match reading {
            Reading::NotRefuted => masked.or(&known.not()),
            Reading::Shown | Reading::Outside => masked.and(&known),
        }
    }

    fn rise(&mut self, operand: &Formula, around: Surroundings) -> CoreFormula {
        let now = self.formula(operand, around);
        let absent = self.formula(operand, around.negated()).not();

        let span = absent.span();
        let before = CoreFormula::new(CoreFormulaKind::Before(absent.clone()), span);
        let at_first_instant = now.and(&before);
        if !now.slopes() {
            return at_first_instant;
        }

        // A line that passes a strict bound has no first instant beyond it, so it rises at the bound.
        let after = CoreFormula::new(CoreFormulaKind::After(now), span);
        let has_begun = CoreFormulaKind::Before(CoreFormula::truth(true, span));
        let at_last_instant = absent.and(&after).and(&CoreFormula::new(has_begun, span));
        at_first_instant.or(&at_last_instant)
    }

    fn window(
        &mut self,
        formula: &Formula,
        window: &Window<Term, Formula>,
        around: Surroundings,
    ) -> CoreFormula {
        if asks_whether_the_trace_lasts(formula, window) {
            return self.bound(&window.interval.low).cut().not();
        }

        let interval = window.interval.map(|bound| self.bound(bound));
        let operand = self.formula(&window.operand, around.inside(formula, 0));
        let kind = CoreFormulaKind::Window(window.over(interval, operand));
        let clipped = CoreFormula::new(kind, formula.span());
        if !around.heeds_cut(formula) {
            return clipped;
        }

        let cut = self.cut_bound(&window.interval.high).cut();
        match window.quantifier {
            Quantifier::ForAll => clipped.and(&cut.not()),
            Quantifier::Exists => clipped.or(&cut),
        }
    }

    fn until(
        &mut self,
        formula: &Formula,
        until: &Until<Term, Formula>,
        around: Surroundings,
    ) -> CoreFormula {
        let interval = until.interval.map(|bound| self.bound(bound));
        let left = self.formula(&until.left, around.inside(formula, 0));
        let right = self.formula(&until.right, around.inside(formula, 1));
        let kind = CoreFormulaKind::Until(until.over(interval, left.clone(), right));
        let clipped = CoreFormula::new(kind, formula.span());
        if !around.heeds_cut(formula) {
            return clipped;
        }

        // Where it is cut, this window holds all that is left of the trace.
        let length = self.cut_bound(&until.interval.high);
        let rest = Interval::closed(CoreTerm::number(0.0, length.span()), length.clone());
        let lasts = left.within(Quantifier::ForAll, rest).at(formula.span());
        clipped.or(&length.cut().and(&lasts))
    }

    /// A number or a bare argument, so that no engine does decimal arithmetic.
    fn bound(&mut self, bound: &Term) -> CoreTerm {
        if !bound.has_parameter() {
            return CoreTerm::number(bound.decimal_value(&[]), bound.span());
        }

        let argument = match bound.kind() {
            TermKind::Parameter(index) => *index,
            _ => self.parameter_count + intern(&mut self.bounds, &bound.without_samples()),
        };
        CoreTerm::parameter(argument, bound.span())
    }

    fn cut_bound(&mut self, bound: &Term) -> CoreTerm {
        let moved = bound.replace_terms(|term| {
            let index = term.as_part().parameter()?;
            Some(Term::parameter(index + self.cut_offset, term.span()))
        });
        self.bound(&moved)
    }
}

/// `F[d, inf) true` looks no further than `d`, so it has a horizon and can be streamed.
fn asks_whether_the_trace_lasts(formula: &Formula, window: &Window<Term, Formula>) -> bool {
    window.quantifier == Quantifier::Exists
        && *window.operand.kind() == FormulaKind::Truth(true)
        && !window.interval.open.low
        && formula.is_future()
        && !formula.is_bounded_future()
}

/// A comparison whose terms are 0 where they are unknown, so that none is NaN there.
fn masked_comparison(comparison: &CoreFormula, known: &CoreFormula) -> CoreFormula {
    comparison.map(
        |term| masked_term(term, known),
        |negated| masked_comparison(negated, known),
    )
}

fn masked_term(term: &CoreTerm, known: &CoreFormula) -> CoreTerm {
    use CoreTermKind::{Binary, Unary};
    use Function::{Add, Negate, Subtract};

    match term.kind() {
        _ if !term.has_signal() => term.clone(),
        // A parameter that is only a threshold stays one, so that searches can solve for it.
        Binary(Add | Subtract, ..) | Unary(Negate, _) if term.has_parameter() => {
            term.map(|operand| masked_term(operand, known), Clone::clone)
        }
        _ => provided(Some(known.clone()), term),
    }
}
