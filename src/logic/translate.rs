//! Turns a written term, or a condition with no temporal operator, into a core one.
//!
//! Arithmetic and connectives carry over. What depends on when signals were sampled does not: the
//! caller says which core term stands in for each signal, `shift`, `deriv`, `moving_average` and
//! `age`.

use super::lowered::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind};
use super::operators::{Choice, Literal};
use super::written::{Formula, FormulaKind, Term, TermKind};

/// What takes the place of the parts that read samples of their own.
struct Inputs<'a> {
    /// Picks arithmetic that counts as such a part.
    is_input: fn(&Term) -> bool,
    stand_in: &'a mut dyn FnMut(&Term) -> CoreTerm,
}

type StandIn<'s, 'a> = &'s mut Inputs<'a>;

impl Term {
    /// The core term, with `input` for each part that reads samples of its own.
    pub fn to_core(&self, input: impl FnMut(&Term) -> CoreTerm) -> CoreTerm {
        self.to_core_with(|_| false, input)
    }

    /// The same, where `input` also stands in for the outermost parts that `is_input` picks.
    pub(super) fn to_core_with(
        &self,
        is_input: fn(&Term) -> bool,
        mut input: impl FnMut(&Term) -> CoreTerm,
    ) -> CoreTerm {
        let stand_in = &mut input;
        core_term(&self.without_sugar(), &mut Inputs { is_input, stand_in })
    }

    /// The core term for when there are no samples. A part that reads a signal is NaN.
    pub(super) fn without_samples(&self) -> CoreTerm {
        self.to_core(unsampled)
    }

    /// It has no labels either, so that equal inputs read alike.
    pub(super) fn without_sugar(&self) -> Self {
        match self.kind() {
            TermKind::Length(length) => Self::number(length.value(), self.span()),
            _ => self.map(Self::without_sugar, Formula::without_sugar),
        }
    }
}

impl Formula {
    /// The same for a condition. A temporal operator in it is NaN.
    pub fn to_core(&self, input: impl FnMut(&Term) -> CoreTerm) -> CoreFormula {
        self.to_core_with(|_| false, input)
    }

    pub(super) fn to_core_with(
        &self,
        is_input: fn(&Term) -> bool,
        mut input: impl FnMut(&Term) -> CoreTerm,
    ) -> CoreFormula {
        let stand_in = &mut input;
        core_condition(&self.without_sugar(), &mut Inputs { is_input, stand_in })
    }

    pub(super) fn without_sugar(&self) -> Self {
        match self.kind() {
            // A condition has no windows, so these do nothing.
            FormulaKind::Whole(operand) | FormulaKind::Clipped(operand) => operand.without_sugar(),
            FormulaKind::Implies(premise, conclusion) => {
                let premise = premise.without_sugar();
                premise.not().or(&conclusion.without_sugar())
            }
            _ => self.map(Term::without_sugar, Self::without_sugar),
        }
    }
}

/// What stands in for an input where there are no samples. A number does not change with time.
pub fn unsampled(input: &Term) -> CoreTerm {
    match input.kind() {
        _ if input.has_signal() => CoreTerm::number(f64::NAN, input.span()),
        TermKind::Shift { term, .. } => term.without_samples(),
        TermKind::Moving {
            statistic, term, ..
        } => statistic.of_constant(term).without_samples(),
        _ => CoreTerm::number(0.0, input.span()),
    }
}

/// The index of an item in a list, to which it is added if it is new.
pub fn intern<T: Clone + PartialEq>(known: &mut Vec<T>, item: &T) -> usize {
    if let Some(index) = known.iter().position(|each| each == item) {
        return index;
    }

    known.push(item.clone());
    known.len() - 1
}

fn core_term(term: &Term, input: StandIn) -> CoreTerm {
    let kind = match term.kind() {
        _ if (input.is_input)(term) => return (input.stand_in)(term),
        TermKind::Number(literal) => CoreTermKind::Number(*literal),
        TermKind::Length(length) => CoreTermKind::Number(Literal(length.value())),
        TermKind::Unknown => CoreTermKind::Number(Literal(f64::NAN)),
        TermKind::Parameter(index) | TermKind::SignalParameter(index) => {
            CoreTermKind::Parameter(*index)
        }

        TermKind::Unary(function, term) => CoreTermKind::Unary(*function, core_term(term, input)),
        TermKind::Binary(function, left, right) => {
            CoreTermKind::Binary(*function, core_term(left, input), core_term(right, input))
        }
        TermKind::If(choice) => CoreTermKind::If(Choice {
            condition: core_condition(&choice.condition, input),
            then: core_term(&choice.then, input),
            otherwise: core_term(&choice.otherwise, input),
        }),
        TermKind::Initial(term) => CoreTermKind::Initial(core_term(term, input)),
        TermKind::Final(term) => CoreTermKind::Final(core_term(term, input)),

        TermKind::Signal(_)
        | TermKind::Shift { .. }
        | TermKind::Deriv(_)
        | TermKind::Moving { .. }
        | TermKind::Approached(_)
        | TermKind::Time
        | TermKind::Integral(_)
        | TermKind::Duration(_)
        | TermKind::Latch { .. }
        | TermKind::Age(_)
        | TermKind::Gaps(_) => return (input.stand_in)(term),
    };
    CoreTerm::new(kind, term.span())
}

fn core_condition(condition: &Formula, input: StandIn) -> CoreFormula {
    let span = condition.span();
    let kind = match condition.kind() {
        FormulaKind::Truth(holds) => CoreFormulaKind::Truth(*holds),
        FormulaKind::Parameter(index) => CoreFormulaKind::Flag(CoreTerm::parameter(*index, span)),
        FormulaKind::Flag(term) => CoreFormulaKind::Flag(core_term(term, input)),
        FormulaKind::Compare(relation, left, right) => {
            CoreFormulaKind::Compare(*relation, core_term(left, input), core_term(right, input))
        }

        FormulaKind::Not(operand) => CoreFormulaKind::Not(core_condition(operand, input)),
        FormulaKind::And(left, right) => {
            CoreFormulaKind::And(core_condition(left, input), core_condition(right, input))
        }
        FormulaKind::Or(left, right) => {
            CoreFormulaKind::Or(core_condition(left, input), core_condition(right, input))
        }

        // The sugar has gone, and a temporal operator has no value at one sample.
        _ => CoreFormulaKind::Flag(CoreTerm::number(f64::NAN, span)),
    };
    CoreFormula::new(kind, span)
}
