//! Turns a random formula into one that reads a file, through the terms that depend on sampling.

use crate::base::diagnostic::Span;
use crate::logic::{Formula, FormulaKind, Function, Relation, Signal, Statistic, Term, TermKind};
use crate::twins::random::{Random, named_signal, number};

/// The same with its signals going by name, some of them under `shift`, `deriv` or `moving_average`.
pub fn with_resampling(random: &mut Random, formula: &Formula) -> Formula {
    let resamples = random.below(3) == 0;
    formula.replace_terms(|term| {
        let signal = term.as_signal()?;
        let depth = if resamples && !signal.boolean {
            random.below(3)
        } else {
            0
        };

        let mut term = by_name(signal);
        for _ in 0..depth {
            term = resampled(random, term);
        }
        Some(term)
    })
}

/// The same with its signals going by name, and the `age` of one in place of some comparisons.
pub fn with_ages(random: &mut Random, formula: &Formula) -> Formula {
    formula.replace_formulas(|part| match part.kind() {
        FormulaKind::Compare(..) if random.below(3) == 0 => Some(age_comparison(random)),
        FormulaKind::Compare(..) | FormulaKind::Flag(_) => {
            Some(part.replace_terms(|term| term.as_signal().map(|signal| by_name(signal))))
        }
        _ => None,
    })
}

pub fn by_name(signal: &Signal) -> Term {
    let signal = Signal {
        column_number: None,
        ..signal.clone()
    };
    Term::signal(signal, Span::default())
}

fn resampled(random: &mut Random, term: Term) -> Term {
    match random.below(4) {
        0 => shifted(term, random.pick(&[-0.33, -0.1, 0.0, 0.05, 0.1, 1.0])),
        1 => Term::new(TermKind::Deriv(term), Span::default()),
        2 => {
            let width = number(random.pick(&[0.001, 0.1, 0.25, 2.0]));
            term.moving(Statistic::Mean, &width)
        }
        // This one has two clocks, which must be merged.
        _ => term.binary(Function::Max, &shifted(term.clone(), 0.15)),
    }
}

pub fn shifted(term: Term, by: f64) -> Term {
    let by = number(by);
    Term::new(TermKind::Shift { term, by }, Span::default())
}

fn age_comparison(random: &mut Random) -> Formula {
    let age = named_signal(random.below(2)).age();
    let limit = number(random.pick(&[0.0, 0.05, 0.1, 0.25]));

    let mut sides = [age, limit];
    sides.rotate_left(random.below(2));
    let relation = random.pick(&[Relation::Greater, Relation::AtLeast]);
    sides[0].compare(relation, &sides[1])
}
