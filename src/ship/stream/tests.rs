//! A stream as a program uses it, with no script and no rows.

use super::sample::Answer;
use super::{Fault, Sample, Stream, StreamOptions};
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::engine::export::Status;
use crate::logic::{
    Direction, Formula, FormulaKind, Interpolation, Interval, Openness, Quantifier, Relation,
    Signal, Term, Window,
};

fn number(value: f64) -> Term {
    Term::number(value, Span::default())
}

fn window(quantifier: Quantifier, high: f64, operand: Formula) -> Formula {
    let window = Window {
        quantifier,
        direction: Direction::Future,
        interval: Interval {
            low: number(0.0),
            high: number(high),
            open: Openness::default(),
        },
        operand,
    };
    Formula::new(FormulaKind::Window(window), Span::default())
}

/// A stream of `G F[0, 1] x > 0`.
fn stream() -> Stream {
    let x = Signal {
        name: "x".into(),
        column_name: "x".into(),
        column_number: None,
        boolean: false,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    let positive = Term::signal(x, Span::default()).compare(Relation::Greater, &number(0.0));
    let soon = window(Quantifier::Exists, 1.0, positive);
    let always = window(Quantifier::ForAll, f64::INFINITY, soon);

    Stream::new(
        &Context::default(),
        &always,
        StreamOptions::default(),
        crate::ship::Unit::Pending,
    )
    .unwrap()
}

fn sample(time: f64, values: &[f64]) -> Sample<'_> {
    Sample {
        time,
        values,
        ..Sample::default()
    }
}

#[test]
fn verdicts_cover_the_callers_clock_once_and_in_order() {
    // The ticks count from the first sample, so a far origin loses no digits.
    for origin in [0.0, -7.0, 1e9] {
        let mut stream = stream();
        for (elapsed, x) in [(0.0, 1.0), (1.0, -1.0), (2.0, -2.0), (3.0, 4.0)] {
            stream.push(sample(origin + elapsed, &[x])).unwrap();
        }

        let decision = stream.decision().unwrap();
        assert!(!decision.holds);
        assert_eq!(decision.certain_at, origin + 2.0);

        let answer = Answer {
            holds: false,
            robustness: -1.0,
            pending: false,
        };
        assert_eq!(stream.finish(), Ok(answer));

        let verdicts: Vec<_> = stream.settled().map(|settled| settled.verdict).collect();
        assert_eq!(verdicts[0].from, origin);
        assert_eq!(verdicts[verdicts.len() - 1].to, origin + 3.0);
        // Of two neighbours, exactly one has the instant between them.
        for pair in verdicts.windows(2) {
            assert_eq!(pair[0].to, pair[1].from);
            assert_ne!(pair[0].to_open, pair[1].from_open);
        }

        let first_failure = verdicts.iter().find(|verdict| !verdict.holds).unwrap();
        assert_eq!(first_failure.from, origin + 1.0);
    }
}

#[test]
fn a_wrong_sample_is_an_error_that_ends_the_stream() {
    let width = Fault::Width {
        expected: 1,
        found: 2,
    };
    let cases: [(f64, &[f64], Fault); 4] = [
        (1.0, &[1.0, 2.0], width),
        (f64::NAN, &[1.0], Fault::NanTime),
        (-1.0, &[1.0], Fault::Refused(Status::TimeOrder)),
        (f64::INFINITY, &[1.0], Fault::Refused(Status::TimeRange)),
    ];

    for (time, values, fault) in cases {
        let mut stream = stream();
        stream.push(sample(0.0, &[1.0])).unwrap();

        let error = stream.push(sample(time, values)).unwrap_err();
        assert_eq!(error.fault, fault);
        assert_eq!(stream.push(sample(5.0, &[1.0])), Err(error));
    }
}

#[test]
fn a_stream_can_move_to_another_thread() {
    let mut stream = stream();
    stream.push(sample(0.0, &[2.0])).unwrap();
    stream.push(sample(1.0, &[2.0])).unwrap();

    let answer = std::thread::spawn(move || stream.finish()).join().unwrap();
    assert_eq!(answer.unwrap().robustness, 2.0);
}
