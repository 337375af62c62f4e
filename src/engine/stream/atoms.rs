//! What an atom comes to, where its operands have some values.

use super::inputs::{Atom, AtomState};
use super::key::{self, BOTTOM, TOP};
use super::state::State;
use crate::engine::export::abi::Status;
use crate::engine::export::sampled::or_zero;
use crate::engine::export::values::Values;
use crate::engine::terms::Terms;
use crate::ir::{Float, Int};
use crate::logic::{CoreFormula, CoreFormulaKind, CorePart, CoreTermKind, Part, Relation};

impl State<'_> {
    /// The key of a held atom, from a position at which its operands take these values.
    pub fn condition_key<'a>(
        &self,
        state: Int<'a>,
        atom: AtomState,
        start: Int<'a>,
        operands: &[Float<'a>],
    ) -> Int<'a> {
        let Atom::Condition(condition) = atom.atom else {
            unreachable!("an atom that slopes needs whole rows");
        };

        keep_firsts(state, atom, start, operands);
        let mut terms = self.terms(state, atom, condition.as_part(), operands);
        self.key(state, &mut terms, condition)
    }

    /// Terms that know the leaves of a part of an atom, where its operands have some values.
    pub fn terms<'a>(
        &self,
        state: Int<'a>,
        atom: AtomState,
        part: CorePart,
        values: &[Float<'a>],
    ) -> Terms<'a> {
        let AtomState {
            operands, firsts, ..
        } = atom;
        let values = Values {
            code: state.code(),
            arguments: &self.arguments.values(state),
            now: &|input| values[operands.place_of(input)],
            first: &|input| state.load_float(firsts.field(operands.place_of(input))),
            last: &|_| unreachable!("`final` cannot be streamed"),
        };
        values.terms(part)
    }

    fn key<'a>(&self, state: Int<'a>, terms: &mut Terms<'a>, atom: &CoreFormula) -> Int<'a> {
        let code = state.code();
        match atom.kind() {
            CoreFormulaKind::Not(operand) => key::negated(self.key(state, terms, operand)),
            CoreFormulaKind::And(left, right) => {
                let left = self.key(state, terms, left);
                left.min(self.key(state, terms, right))
            }
            CoreFormulaKind::Or(left, right) => {
                let left = self.key(state, terms, left);
                left.max(self.key(state, terms, right))
            }

            CoreFormulaKind::Compare(relation, left, right) => {
                let left = terms.term_or_nan(left);
                let right = terms.term_or_nan(right);
                // `a > b` is `not b >= a`, so a margin of zero fails.
                let margin = match relation {
                    Relation::Greater => right - left,
                    Relation::AtLeast | Relation::Equal => left - right,
                };

                self.end_on_nan(state, margin);
                match relation {
                    Relation::AtLeast => key::at_least_zero(margin),
                    Relation::Greater => key::negated(key::at_least_zero(margin)),
                    Relation::Equal => key::at_least_zero(margin.abs().negated()),
                }
            }
            // No other condition has a margin.
            _ => terms
                .condition(atom)
                .choose(code.int(TOP), code.int(BOTTOM)),
        }
    }

    pub fn end_on_nan<'a>(&self, state: Int<'a>, margin: Float<'a>) {
        self.failure(Status::Undefined)
            .end_if(state, margin.is_nan());
    }
}

/// An operand that is not known at time 0 is one whose first value will be 0.
pub fn keep_firsts<'a>(state: Int<'a>, atom: AtomState, now: Int<'a>, values: &[Float<'a>]) {
    if has_initial(atom.atom.part()) {
        state.code().rarely(now.eq(0), || {
            let firsts = values.iter().copied().map(or_zero);
            atom.firsts.store(state, firsts);
        });
    }
}

fn has_initial(part: CorePart) -> bool {
    let is_initial =
        matches!(part, Part::Term(term) if matches!(term.kind(), CoreTermKind::Initial(_)));
    is_initial || part.operands().into_iter().any(has_initial)
}
