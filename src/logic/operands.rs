//! What each kind of written term and formula is made of, which is all that a `Tree` needs to walk it.

use super::operators::Until;
use super::tree::{Change, Contents, NodeKind, Part};
use super::written::{Formula, FormulaKind, Term, TermKind, WrittenPart};

impl NodeKind for TermKind {
    type Term = Self;
    type Formula = FormulaKind;

    fn part(term: &Term) -> WrittenPart<'_> {
        Part::Term(term)
    }

    fn apply(
        term: &Term,
        to_term: impl FnOnce(&Term) -> Term,
        _: impl FnOnce(&Formula) -> Formula,
    ) -> Term {
        to_term(term)
    }

    fn operands(&self) -> Vec<WrittenPart<'_>> {
        match self {
            Self::Number(_)
            | Self::Length(_)
            | Self::Parameter(_)
            | Self::SignalParameter(_)
            | Self::Signal(_)
            | Self::Time
            | Self::Unknown => Vec::new(),

            Self::Unary(_, term)
            | Self::Initial(term)
            | Self::Final(term)
            | Self::Deriv(term)
            | Self::Age(term)
            | Self::Integral(term)
            | Self::Approached(term)
            | Self::Gaps(term) => vec![Part::Term(term)],

            Self::Binary(_, term, other)
            | Self::Shift { term, by: other }
            | Self::Moving {
                term, width: other, ..
            } => vec![Part::Term(term), Part::Term(other)],

            Self::If(choice) => choice.operands(),
            Self::Duration(condition) => vec![Part::Formula(condition)],
            Self::Latch { condition, term } => vec![Part::Formula(condition), Part::Term(term)],
        }
    }

    fn map(&self, terms: Change<Term>, formulas: Change<Formula>) -> Self {
        match self {
            Self::Number(_)
            | Self::Length(_)
            | Self::Parameter(_)
            | Self::SignalParameter(_)
            | Self::Signal(_)
            | Self::Time
            | Self::Unknown => self.clone(),

            Self::Unary(function, term) => Self::Unary(*function, terms(term)),
            Self::Binary(function, left, right) => {
                Self::Binary(*function, terms(left), terms(right))
            }
            Self::If(choice) => Self::If(choice.map(terms, formulas)),
            Self::Initial(term) => Self::Initial(terms(term)),
            Self::Final(term) => Self::Final(terms(term)),

            Self::Shift { term, by } => Self::Shift {
                term: terms(term),
                by: terms(by),
            },
            Self::Deriv(term) => Self::Deriv(terms(term)),
            Self::Moving {
                statistic,
                term,
                width,
            } => Self::Moving {
                statistic: *statistic,
                term: terms(term),
                width: terms(width),
            },
            Self::Age(term) => Self::Age(terms(term)),
            Self::Gaps(term) => Self::Gaps(terms(term)),
            Self::Approached(term) => Self::Approached(terms(term)),

            Self::Integral(term) => Self::Integral(terms(term)),
            Self::Duration(condition) => Self::Duration(formulas(condition)),
            Self::Latch { condition, term } => Self::Latch {
                condition: formulas(condition),
                term: terms(term),
            },
        }
    }

    fn contents(&self) -> Contents {
        Contents {
            // These change with time, whatever they read.
            signal: matches!(
                self,
                Self::Signal(_)
                    | Self::SignalParameter(_)
                    | Self::Time
                    | Self::Integral(_)
                    | Self::Duration(_)
                    | Self::Latch { .. }
            ),
            parameter: self.parameter().is_some(),
            unknown: matches!(self, Self::Unknown),
            length: matches!(self, Self::Length(_)),
            unbound_length: matches!(self, Self::Length(length) if !length.is_bound()),
            ..Contents::default()
        }
    }

    fn parameter(&self) -> Option<usize> {
        match self {
            Self::Parameter(index) | Self::SignalParameter(index) => Some(*index),
            _ => None,
        }
    }
}

impl NodeKind for FormulaKind {
    type Term = TermKind;
    type Formula = Self;

    fn part(formula: &Formula) -> WrittenPart<'_> {
        Part::Formula(formula)
    }

    fn apply(
        formula: &Formula,
        _: impl FnOnce(&Term) -> Term,
        to_formula: impl FnOnce(&Formula) -> Formula,
    ) -> Formula {
        to_formula(formula)
    }

    fn operands(&self) -> Vec<WrittenPart<'_>> {
        match self {
            Self::Truth(_) | Self::Parameter(_) => Vec::new(),
            Self::Flag(term) => vec![Part::Term(term)],
            Self::Compare(_, left, right) => vec![Part::Term(left), Part::Term(right)],

            Self::Not(operand)
            | Self::Rise(operand)
            | Self::Whole(operand)
            | Self::Clipped(operand) => vec![Part::Formula(operand)],
            Self::And(left, right) | Self::Or(left, right) | Self::Implies(left, right) => {
                vec![Part::Formula(left), Part::Formula(right)]
            }

            Self::Window(window) => window.operands(),
            Self::Until(until) => until.operands(),
            Self::Spatial(spatial) => spatial.operands(),
        }
    }

    fn map(&self, terms: Change<Term>, formulas: Change<Formula>) -> Self {
        match self {
            Self::Truth(_) | Self::Parameter(_) => self.clone(),
            Self::Flag(term) => Self::Flag(terms(term)),
            Self::Compare(relation, left, right) => {
                Self::Compare(*relation, terms(left), terms(right))
            }

            Self::Not(operand) => Self::Not(formulas(operand)),
            Self::And(left, right) => Self::And(formulas(left), formulas(right)),
            Self::Or(left, right) => Self::Or(formulas(left), formulas(right)),
            Self::Implies(left, right) => Self::Implies(formulas(left), formulas(right)),

            Self::Window(window) => Self::Window(window.map(terms, formulas)),
            Self::Until(until) => Self::Until(until.map(terms, formulas)),
            Self::Spatial(spatial) => Self::Spatial(spatial.map(terms, formulas)),
            Self::Rise(operand) => Self::Rise(formulas(operand)),
            Self::Whole(operand) => Self::Whole(formulas(operand)),
            Self::Clipped(operand) => Self::Clipped(formulas(operand)),
        }
    }

    fn contents(&self) -> Contents {
        match self {
            // A formula that is yet to be given may read any signal.
            Self::Parameter(_) => Contents {
                signal: true,
                parameter: true,
                ..Contents::default()
            },
            Self::Window(_) | Self::Until(_) | Self::Rise(_) => Contents {
                temporal: true,
                ..Contents::default()
            },
            Self::Spatial(_) => Contents::spatial(),

            Self::Truth(_)
            | Self::Flag(_)
            | Self::Compare(..)
            | Self::Not(_)
            | Self::And(..)
            | Self::Or(..)
            | Self::Implies(..)
            | Self::Whole(_)
            | Self::Clipped(_) => Contents::default(),
        }
    }

    fn parameter(&self) -> Option<usize> {
        match self {
            Self::Parameter(index) => Some(*index),
            _ => None,
        }
    }

    fn repeated(&self) -> Option<&Formula> {
        match self {
            Self::Rise(operand) | Self::Until(Until { left: operand, .. }) => Some(operand),

            Self::Truth(_)
            | Self::Parameter(_)
            | Self::Flag(_)
            | Self::Compare(..)
            | Self::Not(_)
            | Self::And(..)
            | Self::Or(..)
            | Self::Implies(..)
            | Self::Window(_)
            | Self::Spatial(_)
            | Self::Whole(_)
            | Self::Clipped(_) => None,
        }
    }
}
