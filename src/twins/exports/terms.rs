//! Random terms that remember the past, and formulas that read them.

use super::inputs::{by_name, shifted};
use crate::base::diagnostic::Span;
use crate::logic::{Formula, FormulaKind, Function, Relation, Statistic, Term, TermKind};
use crate::twins::random::{Random, named_signal, number};

/// The same with its signals going by name.
pub fn named(formula: &Formula) -> Formula {
    formula.replace_terms(|term| term.as_signal().map(|signal| by_name(signal)))
}

/// A term that is never NaN on values from -2 to 2.
pub fn remembering(random: &mut Random, depth: usize) -> Term {
    use Function::*;
    if depth == 0 {
        return match random.below(12) {
            0 => term(TermKind::Time),
            1 => named_signal(random.below(2)).age(),
            _ => by_name(random.real_signal().as_signal().unwrap()),
        };
    }

    let inner = remembering(random, depth - 1);
    match random.below(16) {
        0 => shifted(inner, random.pick(&[-0.33, -0.1, 0.0, 0.05, 0.1, 1.0])),
        1 => term(TermKind::Deriv(inner)).binary(Multiply, &number(0.001)),
        2 => term(TermKind::Integral(inner)),
        3 => term(TermKind::Duration(condition(random, &inner))),
        4 => term(TermKind::Latch {
            condition: condition(random, &inner),
            term: remembering(random, 0),
        }),
        5..=9 => {
            use Statistic as S;
            let statistic = random.pick(&[S::Mean, S::Min, S::Max, S::Rms, S::Std, S::Lowpass]);
            inner.moving(statistic, &number(random.pick(&[0.001, 0.1, 0.25, 2.0])))
        }
        10 => inner.unary(random.pick(&[Abs, Abs, Negate, Sin])),
        11 | 12 => {
            let function = random.pick(&[Add, Subtract, Multiply, Min, Max]);
            inner.binary(function, &remembering(random, depth - 1))
        }
        13 => inner.binary(random.pick(&[Min, Max]), &threshold(random)),
        14 => {
            let condition = comparison(random, &inner);
            Term::choice(&condition, &remembering(random, 0), &random.constant())
        }
        _ => inner.binary(Subtract, &term(TermKind::Initial(remembering(random, 0)))),
    }
}

fn term(kind: TermKind) -> Term {
    Term::new(kind, Span::default())
}

fn condition(random: &mut Random, term: &Term) -> Formula {
    let first = comparison(random, term);
    let second = match random.below(2) {
        0 => named_signal(2).flag(),
        _ => {
            let other = remembering(random, 0);
            comparison(random, &other)
        }
    };

    match random.below(7) {
        0 => first.and(&second),
        1 => first.or(&second),
        2 => first.not(),
        3 => Formula::new(FormulaKind::Rise(first), Span::default()),
        _ => first,
    }
}

pub fn comparison(random: &mut Random, term: &Term) -> Formula {
    let relation = random.pick(&[Relation::Greater, Relation::AtLeast]);
    // A signal may stay at a threshold, but whether a computed term does is up to rounding.
    let threshold = match term.as_signal() {
        Some(_) => random.constant(),
        None => threshold(random),
    };

    let mut sides = [term, &threshold];
    sides.rotate_left(random.below(2));
    sides[0].compare(relation, sides[1])
}

fn threshold(random: &mut Random) -> Term {
    number(random.pick(&[-0.731_173, -0.013_791, 0.071_937, 0.613_719]))
}
