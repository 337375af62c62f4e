//! Sentences for formulas that are built with no script.

use super::sentence;
use crate::base::diagnostic::Span;
use crate::logic::{
    Direction, Formula, FormulaKind, Function, Interpolation, Interval, Quantifier, Relation,
    Signal, Statistic, Term, TermKind, Until,
};

const INF: f64 = f64::INFINITY;

fn signal(name: &str) -> Term {
    let signal = Signal {
        name: name.into(),
        boolean: false,
        column_name: name.into(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    Term::signal(signal, Span::default())
}

fn number(value: f64) -> Term {
    Term::number(value, Span::default())
}

fn above(term: &Term, limit: f64) -> Formula {
    term.compare(Relation::Greater, &number(limit))
}

fn below(term: &Term, limit: f64) -> Formula {
    number(limit).compare(Relation::Greater, term)
}

fn interval(low: f64, high: f64) -> Interval<Term> {
    Interval::closed(number(low), number(high))
}

fn eventually(low: f64, high: f64, operand: Formula) -> Formula {
    operand.within(Quantifier::Exists, interval(low, high))
}

fn always(low: f64, high: f64, operand: Formula) -> Formula {
    operand.within(Quantifier::ForAll, interval(low, high))
}

fn averaged(term: Term, width: f64) -> Term {
    let width = number(width);
    term.moving(Statistic::Mean, &width)
}

fn shifted(term: &Term, by: f64) -> Term {
    let term = term.clone();
    let by = number(by);
    Term::new(TermKind::Shift { term, by }, Span::default())
}

#[track_caller]
fn says(formula: Formula, expected: &str) {
    assert_eq!(sentence(&formula), expected, "{}", formula.reading());
}

#[test]
fn levels_and_bands_take_their_interval() {
    let x = signal("x");
    says(above(&x, 1.0), "x is above 1 at the start");
    says(
        always(5.0, 20.0, above(&x, 12.0)),
        "x stays above 12 from time 5 to 20",
    );
    says(
        always(0.0, INF, below(&x, -1.0)),
        "x stays below -1 throughout",
    );
    says(
        eventually(4.0, 4.0, below(&x, 1.0)),
        "x is below 1 at time 4",
    );
    says(
        eventually(4.0, INF, below(&x, 1.0)),
        "x is below 1 at some time from 4 on",
    );

    let band = below(&x, 5.0).and(&above(&x, 3.0));
    says(
        always(0.0, 9.0, band.clone()),
        "x stays between 3 and 5 up to time 9",
    );
    says(
        always(0.0, 9.0, band).not(),
        "x is at or below 3 or at or above 5 at some time up to 9",
    );

    let mut open = interval(1.0, 2.0);
    open.open.high = true;
    says(
        above(&x, 0.0).within(Quantifier::ForAll, open),
        "x stays above 0 from time 1 to 2 (2 excluded)",
    );
}

#[test]
fn a_window_of_nothing_is_about_the_end_of_the_trace() {
    let lasts = eventually(5.0, INF, Formula::truth(true, Span::default()));
    says(lasts.clone(), "the trace lasts 5 or longer");
    says(lasts.not(), "the trace ends before time 5");
}

#[test]
fn windows_that_ask_for_little_read_plainly() {
    let truth = Formula::truth(true, Span::default());
    says(
        always(0.0, 5.0, truth),
        "the trace is recorded for the next 5",
    );

    let x = signal("x");
    let at_once = below(&x, 0.0).and(&eventually(0.0, 0.0, above(&x, -1.0)));
    let text = sentence(&eventually(0.0, INF, at_once));
    assert!(text.ends_with("at that moment"), "{text}");
}

#[test]
fn a_change_keeps_its_direction_and_its_sign() {
    let smooth = averaged(signal("x"), 10.0);
    let ahead = shifted(&smooth, 5.0).binary(Function::Subtract, &smooth);
    says(
        eventually(20.0, 40.0, above(&ahead, 0.3)),
        "x, averaged over 10, rises by more than 0.3 over some span of 5 that starts between times 20 and 40",
    );

    let x = signal("x");
    let back = x.binary(Function::Subtract, &shifted(&x, -2.0));
    says(
        always(0.0, INF, above(&back, -1.0)),
        "x never falls by 1 or more over a span of 2",
    );
    says(
        eventually(0.0, INF, below(&back, 0.0)),
        "x falls over some span of 2",
    );

    let size = back.unary(Function::Abs);
    says(
        always(0.0, 9.0, below(&size, 1.0)),
        "x never changes by 1 or more over a span of 2 that ends by time 9",
    );
    says(
        always(0.0, 9.0, below(&averaged(size, 4.0), 1.0)),
        "the size of the change in x over the last 2, averaged over 4, stays below 1 up to time 9",
    );

    let slope = Term::new(TermKind::Deriv(x), Span::default());
    says(
        eventually(1.0, 2.0, always(0.0, 4.0, below(&slope, 3.0))),
        "starting at some time between 1 and 2 and for the next 4, x never rises at a rate of 3 or more",
    );
    says(
        always(1.0, 2.0, below(&slope, 3.0)),
        "from time 1 to 2, x never rises at a rate of 3 or more",
    );
}

#[test]
fn a_difference_is_a_gap_between_two_signals() {
    let gap = signal("x").binary(Function::Subtract, &signal("y"));
    says(
        always(0.0, INF, above(&gap, 0.0)),
        "x stays above y throughout",
    );
    says(
        always(0.0, INF, below(&gap, -2.0)),
        "x stays more than 2 below y throughout",
    );
    says(
        always(0.0, INF, below(&gap, 2.0)),
        "x is never 2 or more above y",
    );
}

#[test]
fn a_signal_is_set_against_its_own_average() {
    let x = signal("x");
    let departure = x.binary(Function::Subtract, &averaged(x.clone(), 10.0));
    says(
        eventually(0.0, INF, above(&departure, 2.0)),
        "x is more than 2 above its average over the last 10 at some time",
    );
    says(
        always(0.0, INF, below(&departure.unary(Function::Abs), 2.0)),
        "the distance of x from its average over the last 10 stays below 2 throughout",
    );
}

#[test]
fn nested_windows_last_recur_and_follow() {
    let high = above(&signal("x"), 3.0);
    let low = below(&signal("y"), 2.0);

    let lasting = eventually(5.0, 20.0, always(0.0, 4.0, high.clone()));
    says(
        lasting.clone(),
        "x stays above 3 for a span of 4, starting at some time between 5 and 20",
    );
    says(
        lasting.not(),
        "x is at or below 3 at least once in every span of 4 that starts between times 5 and 20",
    );
    says(
        eventually(0.0, 9.0, high.and(&eventually(0.0, 5.0, low.clone()))),
        "x is above 3 at some time up to 9, and then y is below 2 within 5",
    );
    says(
        always(0.0, INF, high.implies(&eventually(1.0, 5.0, low.clone()))),
        "whenever x is above 3, y is below 2 at some time 1 to 5 later",
    );

    let until = FormulaKind::Until(Until {
        direction: Direction::Future,
        interval: interval(2.0, 6.0),
        left: high,
        right: low,
    });
    says(
        Formula::new(until, Span::default()),
        "x stays above 3 until y is below 2, which happens at some time between 2 and 6",
    );
}

#[test]
fn punctuation_tells_groupings_apart() {
    let [a, b, c] = ["a", "b", "c"].map(|name| always(0.0, INF, signal(name).flag()));
    says(
        a.and(&b).or(&c),
        "a stays true throughout and b stays true throughout; or c stays true throughout",
    );
    says(
        a.and(&b.or(&c)),
        "a stays true throughout; and b stays true throughout or c stays true throughout",
    );
    says(
        a.and(&b).not(),
        "a is false at some time, or b is false at some time",
    );
}
