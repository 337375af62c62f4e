//! Terms and formulas as a user writes them.

use std::sync::Arc;

use super::function::Function;
use super::length::Length;
use super::operators::{Choice, Literal, Relation, Until, Window};
use super::spatial::Spatial;
use super::tree::{NodeKind, Part, Tree};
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
    Spatial(Spatial<Term, Formula>),
    Rise(Formula),
    Whole(Formula),
    Clipped(Formula),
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
