//! Terms and formulas as a user writes them.

use std::sync::Arc;

use super::function::Function;
use super::length::Length;
use super::operators::{Choice, Literal, Relation, Until, Window};
use super::tree::{Change, Contents, NodeKind, Part, Tree};
use crate::base::diagnostic::Span;

pub type Term = Tree<TermKind>;
pub type Formula = Tree<FormulaKind>;
pub type WrittenPart<'a> = Part<'a, Term, Formula>;

/// A declared signal and the column that it reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signal {
    pub name: String,
    pub boolean: bool,
    pub column_name: String,
    /// Counted from 1; it takes the place of the column's name.
    pub column_number: Option<usize>,
    /// For a column of words: the Boolean signal is true where the column holds this one.
    pub word: Option<String>,
    pub interpolation: Interpolation,
}

/// What a signal does between its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// `real`: held, unless it is bound to a file that calls it continuous.
    Unstated,
    Held,
    Linear,
}

/// What a moving function takes of the recent past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Statistic {
    Mean,
    Min,
    Max,
    Rms,
    Std,
    /// A mean whose weights decay exponentially. Its width is the time constant.
    Lowpass,
}

impl Statistic {
    pub const fn spelling(self) -> &'static str {
        match self {
            Self::Mean => "moving_average",
            Self::Min => "moving_min",
            Self::Max => "moving_max",
            Self::Rms => "moving_rms",
            Self::Std => "moving_std",
            Self::Lowpass => "lowpass",
        }
    }

    /// Its value for a term that never changes.
    pub fn of_constant(self, term: &Term) -> Term {
        match self {
            Self::Mean | Self::Min | Self::Max | Self::Lowpass => term.clone(),
            Self::Rms => term.unary(Function::Abs),
            Self::Std => Term::number(0.0, term.span()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TermKind {
    Number(Literal),
    /// `200 ms`
    Length(Length),
    /// A template's parameter that stands for a number.
    Parameter(usize),
    /// A template's parameter that stands for a signal.
    SignalParameter(usize),
    Signal(Arc<Signal>),
    /// A number that only running the script will give.
    Unknown,
    Unary(Function, Term),
    Binary(Function, Term, Term),
    If(Choice<Term, Formula>),
    Initial(Term),
    Final(Term),
    Shift {
        term: Term,
        by: Term,
    },
    Deriv(Term),
    Moving {
        statistic: Statistic,
        term: Term,
        width: Term,
    },
    /// The time since the term's last sample.
    Age(Term),
    /// 0 where the term is known, and k in the kth stretch where it is not. No script can write it.
    Gaps(Term),
    /// In each row, the value that a linear term approaches at the next. No script can write it.
    Approached(Term),
    /// The time since the start of the trace or window.
    Time,
    /// The area under the term since then.
    Integral(Term),
    /// How long the condition has held without a break.
    Duration(Formula),
    /// The term as it was when the condition last became true.
    Latch {
        condition: Formula,
        term: Term,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FormulaKind {
    Truth(bool),
    /// A template's parameter that stands for a formula.
    Parameter(usize),
    /// True where the term is not zero, with infinite robustness.
    Flag(Term),
    Compare(Relation, Term, Term),
    Not(Formula),
    And(Formula, Formula),
    Or(Formula, Formula),
    Implies(Formula, Formula),
    Window(Window<Term, Formula>),
    Until(Until<Term, Formula>),
    Rise(Formula),
    Whole(Formula),
    Clipped(Formula),
}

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
            | Self::Whole(_)
            | Self::Clipped(_) => None,
        }
    }
}

impl<K: NodeKind<Term = TermKind, Formula = FormulaKind>> Tree<K> {
    /// The distinct signals, as terms, in the order of their first use.
    pub fn signals(&self) -> Vec<&Term> {
        self.find_terms(|term| term.as_signal().is_some())
    }

    /// The same with a number in place of each parameter.
    pub fn with_values(&self, values: &[f64]) -> Self {
        self.replace_terms(|term| {
            let index = term.kind().parameter()?;
            Some(Term::number(values[index], term.span()))
        })
    }
}

impl Term {
    pub fn signal(signal: impl Into<Arc<Signal>>, span: Span) -> Self {
        Self::new(TermKind::Signal(signal.into()), span)
    }

    pub fn as_signal(&self) -> Option<&Arc<Signal>> {
        match self.kind() {
            TermKind::Signal(signal) => Some(signal),
            _ => None,
        }
    }

    pub fn age(&self) -> Self {
        Self::new(TermKind::Age(self.clone()), self.span())
    }

    pub fn moving(&self, statistic: Statistic, width: &Self) -> Self {
        let kind = TermKind::Moving {
            statistic,
            term: self.clone(),
            width: width.clone(),
        };
        Self::new(kind, self.span())
    }

    pub fn approached(&self) -> Self {
        Self::new(TermKind::Approached(self.clone()), self.span())
    }

    /// Whether its outermost operator reads its operands at other times than the present, and cannot
    /// be moved inside their arithmetic as a `shift` can.
    pub fn has_memory(&self) -> bool {
        matches!(
            self.kind(),
            TermKind::Deriv(_)
                | TermKind::Moving { .. }
                | TermKind::Age(_)
                | TermKind::Integral(_)
                | TermKind::Duration(_)
                | TermKind::Latch { .. }
        )
    }

    pub fn gaps(&self) -> Self {
        Self::new(TermKind::Gaps(self.clone()), self.span())
    }
}

impl Formula {
    pub fn implies(&self, conclusion: &Self) -> Self {
        let kind = FormulaKind::Implies(self.clone(), conclusion.clone());
        Self::new(kind, self.span())
    }

    pub fn whole(&self) -> Self {
        Self::new(FormulaKind::Whole(self.clone()), self.span())
    }

    pub fn clipped(&self) -> Self {
        Self::new(FormulaKind::Clipped(self.clone()), self.span())
    }

    /// The formula with the opposite verdict, even on an unknown value. There `not x == 0` is false
    /// as `x == 0` is, since it is the comparison `x != 0`.
    pub fn negation(&self) -> Self {
        self.implies(&Self::truth(false, self.span()))
    }
}
