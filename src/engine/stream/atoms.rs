//! What an atom writes at one change of its operands.

use super::inputs::Atom;
use super::key::{self, BOTTOM, TOP};
use super::lines::{Arrival, write_segments, write_verdicts};
use super::ring::Writer;
use super::stage::Computation;
use super::state::State;
use crate::engine::export::abi::Status;
use crate::engine::export::sampled::{Row, Sample, or_zero};
use crate::engine::export::values::Values;
use crate::engine::operators::Sink;
use crate::engine::terms::Terms;
use crate::ir::{Float, Int};
use crate::logic::{CoreFormula, CoreFormulaKind, CorePart, CoreTermKind, Part, Relation};

impl State<'_> {
    /// Adds the piece of a held atom that starts with these values of the operands.
    pub fn compute<'a>(
        &self,
        state: Int<'a>,
        computation: &Computation,
        sink: &Writer<'a>,
        start: Int<'a>,
        operands: &[Float<'a>],
    ) {
        let Atom::Condition(condition) = computation.atom else {
            unreachable!("an atom that slopes needs whole rows");
        };

        keep_firsts(state, computation, start, operands);
        let mut terms = self.terms(state, computation, condition.as_part(), operands);
        sink.write(start, self.key(state, &mut terms, condition));
    }

    /// Adds what a row settles of an atom that slopes.
    pub fn compute_lines<'a>(
        &self,
        state: Int<'a>,
        computation: &Computation,
        sink: &Writer<'a>,
        row: &Row<'a>,
    ) {
        let befores: Vec<Float> = row.operands.iter().map(|it| it.before).collect();
        let values: Vec<Float> = row.operands.iter().map(|it| it.value).collect();
        keep_firsts(state, computation, row.tick, &values);

        let mut arrivals = Vec::new();
        for (line, previous) in &computation.lines {
            let [before, value] = [&befores, &values].map(|operands| {
                let mut terms = self.terms(state, computation, line.as_part(), operands);
                terms.term_or_nan(line)
            });
            let sample = Sample {
                tick: row.tick,
                before,
                value,
            };

            self.end_on_nan(state, value);
            let stretch = previous.advance(state, sample);
            arrivals.push(Arrival { stretch, sample });
        }

        match computation.atom {
            Atom::Crossings(_, relation) => write_verdicts(sink, *relation, arrivals[0]),
            Atom::Lines(term) => write_segments(sink, term, &arrivals),
            Atom::Condition(_) => unreachable!("a held atom has no lines"),
        }
    }

    /// Terms that know the leaves of a part of an atom, where its operands have some values.
    fn terms<'a>(
        &self,
        state: Int<'a>,
        computation: &Computation,
        part: CorePart,
        values: &[Float<'a>],
    ) -> Terms<'a> {
        let Computation {
            operands, firsts, ..
        } = *computation;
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
                let margin = terms.term_or_nan(left) - terms.term_or_nan(right);
                self.end_on_nan(state, margin);
                match relation {
                    Relation::AtLeast => key::at_least_zero(margin),
                    // `a > b` is `not b >= a`, so a margin of zero fails.
                    Relation::Greater => key::negated(key::at_least_zero(margin.negated())),
                    Relation::Equal => key::at_least_zero(margin.abs().negated()),
                }
            }
            // No other condition has a margin.
            _ => terms
                .condition(atom)
                .choose(code.int(TOP), code.int(BOTTOM)),
        }
    }

    fn end_on_nan<'a>(&self, state: Int<'a>, margin: Float<'a>) {
        self.failure(Status::Undefined)
            .end_if(state, margin.is_nan());
    }
}

/// An operand that is not known at time 0 is one whose first value will be 0.
fn keep_firsts<'a>(state: Int<'a>, computation: &Computation, now: Int<'a>, values: &[Float<'a>]) {
    if has_initial(computation.atom.part()) {
        state.code().rarely(now.eq(0), || {
            let firsts = values.iter().copied().map(or_zero);
            computation.firsts.store(state, firsts);
        });
    }
}

fn has_initial(part: CorePart) -> bool {
    let is_initial =
        matches!(part, Part::Term(term) if matches!(term.kind(), CoreTermKind::Initial(_)));
    is_initial || part.operands().into_iter().any(has_initial)
}
