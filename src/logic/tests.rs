//! Tests of terms and formulas that need no data.

use super::*;
use crate::base::diagnostic::Span;

fn number(value: f64) -> Term {
    Term::number(value, Span::default())
}

/// Each has a place of its own, as it would in a script.
fn parameter(index: usize) -> Term {
    let span = Span {
        start: index,
        ..Span::default()
    };
    Term::parameter(index, span)
}

fn x() -> Term {
    let signal = Signal {
        name: "x".into(),
        boolean: false,
        column_name: "x".into(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    Term::signal(signal, Span::default())
}

fn above(term: &Term, limit: &Term) -> Formula {
    term.compare(Relation::Greater, limit)
}

fn up_to(high: Term) -> Interval<Term> {
    Interval::closed(number(0.0), high)
}

fn lowered(core: &Core) -> String {
    core.formula().source(&|leaf| match leaf {
        Leaf::Parameter(index) => format!("p{index}"),
        Leaf::Input(index) => core.inputs()[index].reading(),
    })
}

#[test]
fn a_window_that_must_be_shown_fails_where_it_is_cut() {
    let holds = above(&x(), &number(0.0)).within(Quantifier::ForAll, up_to(number(2.0)));
    let formula = holds.within(Quantifier::Exists, up_to(number(f64::INFINITY)));

    let core = Core::new(&formula, Vec::new());
    assert_eq!(lowered(&core), "F (G[0, 2] x > 0 and not cut(2))");
    assert_eq!(
        lowered(&core.without_cuts()),
        "F (G[0, 2] x > 0 and not false)"
    );
}

#[test]
fn an_unknown_value_shows_nothing() {
    let core = Core::new(&above(&x(), &number(0.0)), Vec::new()).with_gaps([0]);
    assert_eq!(lowered(&core), "if(not gaps(x), x, 0) > 0 and not gaps(x)");
}

#[test]
fn a_shift_moves_past_a_parameter() {
    let kind = TermKind::Shift {
        term: x().binary(Function::Add, &parameter(0)),
        by: number(1.0),
    };
    let formula = above(&Term::new(kind, Span::default()), &number(0.0));

    let core = Core::new(&formula, vec![Extent::ANY]);
    assert_eq!(lowered(&core), "shift(x, 1) + p0 > 0");
}

#[test]
fn negation_turns_each_polarity() {
    let formula = above(&x(), &parameter(1))
        .within(Quantifier::Exists, up_to(parameter(0)))
        .not();

    let uses = polarity::uses(&formula, &[Extent::ANY; 2]);
    let pulls: Vec<_> = uses.iter().map(|each| each.pull).collect();
    assert_eq!(pulls, [Ok(Polarity::Negative), Ok(Polarity::Positive)]);
}

#[test]
fn a_quotient_by_a_positive_term_is_never_nan() {
    let divisor = x()
        .unary(Function::Abs)
        .binary(Function::Add, &parameter(0));
    let quotient = number(1.0).binary(Function::Divide, &divisor);
    assert_eq!(
        quotient.extent(&[Extent::new(1.0, 2.0)]),
        Extent::new(0.0, 1.0)
    );
}

#[test]
fn a_threshold_is_split_from_its_comparison() {
    let limit = number(2.0)
        .binary(Function::Multiply, &parameter(0))
        .binary(Function::Add, &number(1.0));
    let core = Core::new(&above(&x(), &limit), vec![Extent::ANY]);

    let threshold = core.formula().threshold(0).unwrap();
    assert_eq!(threshold.rest.source(&|_| "x".into()), "x - 1");
    assert_eq!(threshold.slope, -2.0);
    assert!(!threshold.exact);
}

#[test]
fn only_a_part_that_is_replaced_loses_its_name() {
    let fixed = above(&x(), &number(0.0)).labelled("fixed");
    let free = above(&x(), &parameter(0)).labelled("free");
    assert_eq!(
        fixed.and(&free).with_values(&[3.0]).reading(),
        "fixed and x > 3"
    );
}
