//! Terms in words. Arithmetic that has no idiom is left as a script writes it.

use crate::base::decimal::shortest;
use crate::logic::{Function, Statistic, Term, TermKind};

/// The time that a change is taken over.
#[derive(Clone, Copy)]
pub enum Span {
    Next(f64),
    Last(f64),
}

impl Span {
    pub fn length(self) -> String {
        let (Self::Next(length) | Self::Last(length)) = self;
        shortest(length)
    }

    /// What it does at the moment that the change is read.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Next(_) => "starts",
            Self::Last(_) => "ends",
        }
    }

    /// ` over the next 5`
    pub fn around_now(self) -> String {
        match self {
            Self::Next(_) => format!(" over the next {}", self.length()),
            Self::Last(_) => format!(" over the last {}", self.length()),
        }
    }
}

/// A term, less itself at an earlier time.
pub struct Change<'a> {
    pub term: &'a Term,
    pub span: Span,
}

impl<'a> Change<'a> {
    pub fn of(difference: &'a Term) -> Option<Self> {
        let [later, earlier] = sides_of_difference(difference)?;
        if let Some(ahead) = shift_of(later, earlier).filter(|by| *by > 0.0) {
            return Some(Self {
                term: earlier,
                span: Span::Next(ahead),
            });
        }

        let back = shift_of(earlier, later).filter(|by| *by < 0.0)?;
        Some(Self {
            term: later,
            span: Span::Last(-back),
        })
    }
}

fn sides_of_difference(term: &Term) -> Option<[&Term; 2]> {
    match term.kind() {
        TermKind::Binary(Function::Subtract, left, right) if term.label().is_none() => {
            Some([left, right])
        }
        _ => None,
    }
}

/// The `d` for which one term is `shift(original, d)`.
fn shift_of(shifted: &Term, original: &Term) -> Option<f64> {
    match shifted.kind() {
        TermKind::Shift { term, by } if term == original => number(by),
        _ => None,
    }
}

/// A script writes a negative number as a negation.
pub fn number(term: &Term) -> Option<f64> {
    match term.kind() {
        TermKind::Unary(Function::Negate, operand) => operand.literal().map(|value| -value),
        _ => term.literal(),
    }
}

/// A term that a verb follows.
pub fn subject(term: &Term) -> String {
    match term.kind() {
        TermKind::Moving {
            statistic: Statistic::Mean,
            term: raw,
            width,
        } if term.label().is_none() => {
            format!("{}, averaged over {},", noun(raw), width.reading())
        }
        _ => noun(term),
    }
}

pub fn noun(term: &Term) -> String {
    if term.label().is_some() {
        return term.reading();
    }

    match term.kind() {
        _ if let Some(Change { term, span }) = Change::of(term) => {
            format!("the change in {}{}", operand(term), span.around_now())
        }
        _ if let Some([left, right]) = sides_of_difference(term)
            && let Some(baseline) = baseline(right, left) =>
        {
            format!("the excess of {} over {baseline}", operand(left))
        }

        TermKind::Deriv(term) => format!("the slope of {}", operand(term)),
        TermKind::Moving {
            statistic,
            term,
            width,
        } => {
            let statistic = match statistic {
                Statistic::Mean => "average",
                Statistic::Min => "minimum",
                Statistic::Max => "maximum",
                Statistic::Rms => "root mean square",
                Statistic::Std => "standard deviation",
                Statistic::Lowpass => "smoothed value",
            };
            format!(
                "the {statistic} of {} over {}",
                operand(term),
                width.reading()
            )
        }
        TermKind::Time => "the time".into(),
        TermKind::Integral(term) => format!("the integral of {}", operand(term)),
        TermKind::Duration(condition) => {
            format!("the time for which {} has held", condition.reading())
        }
        TermKind::Latch { condition, term } => {
            format!(
                "the value of {} when {} last became true",
                operand(term),
                condition.reading()
            )
        }
        TermKind::Initial(term) => format!("the initial value of {}", operand(term)),
        TermKind::Final(term) => format!("the final value of {}", operand(term)),
        TermKind::Unary(Function::Abs, inner) => match sides_of_difference(inner) {
            Some([left, right]) if Change::of(inner).is_none() => {
                let other = baseline(right, left).unwrap_or_else(|| operand(right));
                format!("the distance of {} from {other}", operand(left))
            }
            _ => format!("the size of {}", operand(inner)),
        },
        _ => term.reading(),
    }
}

/// A term in a sentence whose subject is `owner`.
pub fn noun_beside(term: &Term, owner: &Term) -> String {
    baseline(term, owner).unwrap_or_else(|| noun(term))
}

/// A term that is made from `owner` alone, as "its".
fn baseline(term: &Term, owner: &Term) -> Option<String> {
    match term.kind() {
        _ if term.label().is_some() => None,
        TermKind::Initial(of) if of == owner => Some("its initial value".into()),
        TermKind::Final(of) if of == owner => Some("its final value".into()),
        TermKind::Moving {
            statistic: Statistic::Mean,
            term: of,
            width,
        } if of == owner => Some(format!("its average over the last {}", width.reading())),
        _ => shift_of(term, owner).map(|by| {
            let direction = if by < 0.0 { "earlier" } else { "later" };
            format!("its value {} {direction}", shortest(by.abs()))
        }),
    }
}

/// A term after "of", where an operator would seem to apply to the whole phrase.
fn operand(term: &Term) -> String {
    let words = noun(term);
    let is_arithmetic = matches!(term.kind(), TermKind::Binary(..)) && term.label().is_none();
    if is_arithmetic && words == term.reading() {
        format!("({words})")
    } else {
        words
    }
}
