//! Which terms are lengths of time, and which numbers are in a trace's own unit.

use super::function::Function;
use super::length::Length;
use super::operators::Literal;
use super::tree::Part;
use super::written::{Formula, FormulaKind, Term, TermKind, WrittenPart};
use crate::base::diagnostic::{Diagnostic, Result, Span};

/// The power of time that a term is: 1 for `200 ms`, and 0 for `3` and for `1 s / 200 ms`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    /// 0 and `inf` are the same in every unit.
    Any,
    Power(i32),
    /// As `1 s + 3` is, whose value depends on the traces.
    Mixed,
}

impl Dimension {
    pub const NUMBER: Self = Self::Power(0);
    pub const TIME: Self = Self::Power(1);

    /// That of the sum of two terms, and of their comparison.
    pub fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Any, either) | (either, Self::Any) => either,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }

    fn times(self, other: Self, sign: i32) -> Self {
        match (self, other) {
            (Self::Mixed, _) | (_, Self::Mixed) => Self::Mixed,
            (Self::Power(own), Self::Power(other)) => Self::Power(own + sign * other),
            _ => Self::Any,
        }
    }
}

impl Term {
    pub fn length(length: Length, span: Span) -> Self {
        Self::new(TermKind::Length(length), span)
    }

    /// A parameter and a signal count as plain numbers.
    pub fn dimension(&self) -> Dimension {
        use Function::*;

        match self.kind() {
            TermKind::Length(_) => Dimension::TIME,
            TermKind::Number(Literal(0.0 | f64::INFINITY)) => Dimension::Any,
            _ if !self.has_length() => Dimension::NUMBER,

            TermKind::Unary(Negate | Abs, operand) => operand.dimension(),
            TermKind::Binary(Add | Subtract | Min | Max, left, right) => {
                left.dimension().with(right.dimension())
            }
            TermKind::Binary(Multiply, left, right) => left.dimension().times(right.dimension(), 1),
            TermKind::Binary(Divide, left, right) => left.dimension().times(right.dimension(), -1),
            TermKind::If(choice) if !choice.condition.has_mixed_comparison() => {
                choice.then.dimension().with(choice.otherwise.dimension())
            }
            TermKind::Unary(..) | TermKind::Binary(..) => {
                let operands = self.terms().into_iter().map(Self::dimension);
                operands.fold(Dimension::NUMBER, Dimension::with)
            }
            _ => Dimension::Mixed,
        }
    }

    /// Whether its value is the time since something happened.
    pub fn is_elapsed_time(&self) -> bool {
        matches!(
            self.kind(),
            TermKind::Time | TermKind::Duration(_) | TermKind::Age(_)
        )
    }

    /// Refuses a distance that is written with a unit of time.
    pub fn check_is_distance(&self) -> Result<()> {
        if !self.has_length() || self.dimension() == Dimension::NUMBER {
            return Ok(());
        }
        let error = Diagnostic::error(self.span(), "this is a length of time, and not a distance");
        Err(error.hint("a distance is a plain number, in the unit of the graph's lengths"))
    }

    /// Whether it is the same length of time on any traces.
    fn is_absolute_length(&self) -> bool {
        matches!(self.dimension(), Dimension::Any | Dimension::TIME)
    }
}

impl Formula {
    /// Whether it compares a length of time with a plain number.
    pub fn has_mixed_comparison(&self) -> bool {
        let mixed = self.find_formulas(|part| match part.kind() {
            FormulaKind::Compare(_, left, right) => {
                left.dimension().with(right.dimension()) == Dimension::Mixed
            }
            _ => false,
        });
        !mixed.is_empty()
    }

    /// Whether some number in it may be in the traces' own unit of time, as a plain bound is, and
    /// the threshold of a slope.
    pub fn counts_in_own_unit(&self) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= counts_in_own_unit(part));
        found
    }
}

fn counts_in_own_unit(part: WrittenPart) -> bool {
    match part {
        Part::Formula(formula) => match formula.kind() {
            FormulaKind::Compare(_, left, right) => {
                has_time_in_value(left, right) || has_time_in_value(right, left)
            }
            _ => {
                let ends = formula.interval().map(|it| [&it.low, &it.high]);
                !ends.into_iter().flatten().all(Term::is_absolute_length)
            }
        },
        Part::Term(term) => match term.kind() {
            TermKind::Shift { by: length, .. } | TermKind::Moving { width: length, .. } => {
                !length.is_absolute_length()
            }
            _ => false,
        },
    }
}

/// Whether the value of one side of a comparison changes with the unit, and that of the other does not.
fn has_time_in_value(side: &Term, other: &Term) -> bool {
    let timed = side.find_terms(|term| {
        use TermKind::*;
        matches!(
            term.kind(),
            Deriv(_) | Integral(_) | Time | Duration(_) | Age(_)
        )
    });
    !timed.is_empty() && !other.has_length() && other.dimension() != Dimension::Any
}
