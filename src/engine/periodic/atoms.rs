//! Checks a sample, and works out what it makes of each atom.

use super::bits::State;
use super::circuit::Source;
use super::state::Register;
use crate::engine::export::values::Values;
use crate::engine::export::{Routine, Status, abi};
use crate::engine::terms::Terms;
use crate::ir::{Bool, Float, Int, Sense};
use crate::logic::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Relation};

pub struct Reading<'m, 'a> {
    pub register: &'m Register,
    pub holds: Bool<'a>,
    pub margin: Float<'a>,
}

impl<'a> State<'_, 'a> {
    pub fn load_reals(self, address: Int<'a>, count: usize) -> Vec<Float<'a>> {
        let offsets = (0..count as i32).map(|index| index * self.monitor.real_bytes());
        offsets.map(|offset| address.load_float(offset)).collect()
    }

    pub fn store_reals(self, field: i32, values: &[Float<'a>]) {
        for (index, value) in (0..).zip(values) {
            let offset = field + index * self.monitor.real_bytes();
            self.address.store(offset, *value);
        }
    }

    /// Reads a caller's array, which may be null if it is empty, and refuses NaN.
    pub fn read_reals(self, array: Int<'a>, count: usize) -> Vec<Float<'a>> {
        abi::refuse_null(self.code, (count > 0).then_some(array));
        let values = self.load_reals(array, count);
        for value in &values {
            self.code.return_if(value.is_nan(), Status::Nan);
        }
        values
    }
}

/// Returns from the function with an error, and the state as it was, if something is NaN.
pub fn read<'m, 'a>(
    state: State<'m, 'a>,
    routine: &Routine,
    signals: Int<'a>,
) -> Vec<Reading<'m, 'a>> {
    let monitor = state.monitor;
    let samples = state.read_reals(signals, routine.signals.len());
    let parameters = state.address + i64::from(monitor.fields.parameters);

    let mut firsts = samples.clone();
    if let Some(field) = monitor.fields.firsts {
        let has_begun = state.count().gt(0);
        let kept = state.load_reals(state.address + i64::from(field), samples.len());
        for (first, kept) in firsts.iter_mut().zip(kept) {
            *first = has_begun.choose(kept, *first);
        }
    }

    let values = Values {
        code: state.code,
        arguments: &state.load_reals(parameters, routine.parameters),
        now: &|input| samples[monitor.inputs[input]],
        first: &|input| firsts[monitor.inputs[input]],
        last: &|_| unreachable!("`final` cannot be streamed"),
    };
    let mut readings = Vec::new();
    for register in &monitor.registers {
        if let Source::Atom(atom) = &register.source {
            let mut terms = values.terms(atom.as_part());
            readings.push(Reading {
                register,
                margin: margin(state, &mut terms, atom),
                holds: terms.condition(atom).named("atom"),
            });
        }
    }

    if let Some(field) = monitor.fields.firsts {
        state.store_reals(field, &firsts);
    }
    readings
}

/// If nothing uses it, only its checks are left in the code.
fn margin<'a>(state: State<'_, 'a>, terms: &mut Terms<'a>, atom: &CoreFormula) -> Float<'a> {
    let code = state.code;
    match atom.kind() {
        CoreFormulaKind::Not(operand) => margin(state, terms, operand).negated(),
        CoreFormulaKind::And(left, right) => {
            let left = margin(state, terms, left);
            left.best(margin(state, terms, right), Sense::Min)
        }
        CoreFormulaKind::Or(left, right) => {
            let left = margin(state, terms, left);
            left.best(margin(state, terms, right), Sense::Max)
        }

        CoreFormulaKind::Compare(relation, left, right) => {
            let difference = terms.term_or_nan(left) - terms.term_or_nan(right);
            // To subtract costs a processor with no floats a routine of half a kilobyte.
            if !is_threshold(left, right) && !is_threshold(right, left) {
                code.return_if(difference.is_nan(), Status::Undefined);
            }
            match relation {
                Relation::Greater | Relation::AtLeast => difference,
                Relation::Equal => difference.abs().negated(),
            }
        }
        _ => {
            let [top, bottom] = [Sense::Max, Sense::Min].map(|sense| code.float(sense.top()));
            terms.condition(atom).choose(top, bottom)
        }
    }
}

/// Whether two terms are a signal and a number that is finite even as a `float`, whose difference is never NaN.
fn is_threshold(signal: &CoreTerm, number: &CoreTerm) -> bool {
    let is_finite = number.literal().is_some_and(|it| (it as f32).is_finite());
    is_finite && matches!(signal.kind(), CoreTermKind::Input(_))
}
