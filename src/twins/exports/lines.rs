//! Linear signals, and the terms that remember, with and without empty cells.
//!
//! A stream counts in the script's own tick here, so the two put each crossing in the same place, or
//! one tick apart.

use super::compiled::Compiled;
use super::formulas::{check_pending, compile};
use super::rows::{Answer, Rows, Times};
use super::shown::Reported;
use super::streams::{Streamed, over_time};
use super::terms::{comparison, named, remembering};
use crate::base::context::Context;
use crate::engine::export::{Cells, Status};
use crate::engine::monitor::{Step, least};
use crate::logic::{Core, Formula, FormulaKind, Interval, Quantifier, Term, TermKind};
use crate::ship::{Sample, Stream, StreamOptions, Unit, horizon};
use crate::twins::cases;
use crate::twins::random::{Random, number};

/// Far more than a line moves in a few ticks, and far less than values differ.
const ROUNDING: f64 = 1e-6;
/// The positions by which two roundings of one crossing may differ.
const SLIP: i64 = 4;

fn linear_cases(count: u64, least_linear: usize) -> impl Iterator<Item = Random> {
    cases(count).map(move |mut random| {
        random.linear_signals = least_linear + random.below(3 - least_linear);
        random
    })
}

#[test]
fn formulas_on_lines_export_and_stream_their_answers() {
    let streams: usize = linear_cases(100, 1).map(|it| of_formula(it, 4, 12)).sum();
    assert!(streams > 70, "only {streams}");
}

#[test]
fn long_streams_of_lines_go_round_their_rings() {
    let streams: usize = linear_cases(30, 1).map(|it| of_formula(it, 3, 200)).sum();
    assert!(streams > 20, "only {streams}");
}

fn of_formula(mut random: Random, max_depth: usize, max_rows: usize) -> usize {
    let depth = 1 + random.below(max_depth);
    let mut formula = random.formula(depth);
    if random.below(2) == 0 {
        formula = random.later(formula);
    }
    agree(&mut random, &named(&formula), max_rows)
}

#[test]
fn terms_that_remember_export_and_stream_their_values() {
    let streams: usize = linear_cases(200, 0).map(of_term).sum();
    assert!(streams > 300, "only {streams}");
}

/// A bare comparison has a verdict for every time in a stream. An export is asked of a few.
fn of_term(mut random: Random) -> usize {
    let depth = 1 + random.below(3);
    let term = remembering(&mut random, depth);
    let atom = comparison(&mut random, &term);

    let from = random.pick(&[0.0, 0.07, 0.25, 0.6]);
    let to = from + random.pick(&[0.0, 0.2, 5.0]);
    let quantifier = random.pick(&[Quantifier::Exists, Quantifier::ForAll]);
    let window = atom.within(quantifier, Interval::closed(number(from), number(to)));

    let formula = if random.below(2) == 0 { atom } else { window };
    let max_rows = random.pick(&[8, 14, 60]);
    agree(&mut random, &formula, max_rows)
}

/// Gives the number of traces that were streamed.
fn agree(random: &mut Random, formula: &Formula, max_rows: usize) -> usize {
    let max_gap = random.pick(&[None, None, None, Some(0.1), Some(0.25), Some(f64::INFINITY)]);
    let cells = max_gap.map_or(Cells::Full, |max_gap| Cells::Sparse { max_gap });
    let compiled = compile(formula, cells);

    let mut streams = 0;
    for round in 0..4 {
        let times = if round == 3 {
            Times::SomeRepeated
        } else {
            Times::NearZero
        };
        let rows = match max_gap {
            Some(max_gap) => Rows::sparse(random, max_rows, times, max_gap),
            None => Rows::new(random, max_rows, times),
        };
        let case = format!("{}, with {max_gap:?}", rows.case(random, formula));
        let expected = rows.answer(formula);
        assert_near(compiled.answer(&rows, &[]), expected, &case);
        if expected.is_ok_and(|it| it.robustness.abs() > ROUNDING) {
            check_pending(&rows, formula, &compiled, &case);
        }
        // A stream refuses a time that stands still.
        if !compiled.has_stream() || times == Times::SomeRepeated {
            continue;
        }

        // Only a watch can know that a signal which is yet to start will do so in time.
        if rows.start_whole(formula) {
            let outcome = compiled.stream(&rows, &[], rows.tick());
            let answer = outcome.as_ref().map(|it| it.answer).map_err(|it| *it);
            assert_near(answer, expected, &format!("streamed, {case}"));
            if let (Ok(streamed), true) = (outcome, expected.is_ok()) {
                check_verdicts(&compiled, &rows, &streamed, &case);
            }
            streams += 1;
        } else if round == 0 && max_rows < 20 {
            let answer = watched(&rows, formula, max_gap);
            assert_near(answer, expected, &format!("watched, {case}"));
        }
    }
    streams
}

fn watched(rows: &Rows, formula: &Formula, max_gap: Option<f64>) -> Result<Answer, Status> {
    let options = StreamOptions {
        max_gap,
        rate: Some(1000.0),
        tick: Some(rows.tick()),
    };
    let mut stream = Stream::new(&Context::default(), formula, options, Unit::Pending).unwrap();
    let columns: Vec<&[f64]> = stream.signals().map(|it| rows.column(&it.name)).collect();

    for (row, time) in rows.times.iter().enumerate() {
        let values: Vec<f64> = columns.iter().map(|column| column[row]).collect();
        let sample = Sample {
            time: *time,
            values: &values,
            ..Sample::default()
        };
        stream.push(sample).or(Err(Status::Undefined))?;
    }

    let answer = stream.finish().or(Err(Status::Undefined))?;
    Ok(Answer {
        holds: answer.holds,
        robustness: answer.robustness,
    })
}

fn is_near(found: f64, expected: f64) -> bool {
    found == expected
        || (found - expected).abs() <= ROUNDING * (1.0 + found.abs().min(expected.abs()))
}

fn assert_near(found: Result<Answer, Status>, expected: Result<Answer, Status>, case: &str) {
    let (Ok(found), Ok(expected)) = (found, expected) else {
        return assert_eq!(found, expected, "{case}");
    };
    let is_right = is_near(found.robustness, expected.robustness) && found.holds == expected.holds;
    assert!(is_right, "{found:?} for {expected:?}, {case}");
}

/// Holds each verdict to the timeline of the stream's subject, and to its deadline.
fn check_verdicts(compiled: &Compiled, rows: &Rows, streamed: &Streamed, case: &str) {
    let graph = compiled.export.routine.stream.as_ref().unwrap();
    let subject = compiled.core().with_formula(graph.subject.clone());
    let position = |time: f64| ((time - rows.times[0]) / rows.tick()).round() as i64 * 2;

    let delay = horizon(&subject, subject.formula()) + rows.times[0];
    let rows_late = max_rows_late(compiled, &subject);
    let [verdicts, mut robustness] = over_time(rows, subject);
    let sign = match graph.quantifier() {
        Some(Quantifier::Exists) => -1.0,
        _ => 1.0,
    };
    for step in &mut robustness {
        step.value *= sign;
        step.end_value *= sign;
    }

    let is_bare = graph.quantifier().is_none();
    let mut reached = is_bare.then_some(0);
    for Reported { verdict, row } in &streamed.verdicts {
        let from = position(verdict.from) + i64::from(verdict.from_open);
        let until = position(verdict.to) + i64::from(!verdict.to_open);
        let is_in_place = from < until && reached.is_none_or(|reached| reached == from);
        assert!(is_in_place, "{verdict:?} is out of place, {case}");
        reached = Some(until);

        // A jump that follows a crossing may slip with it.
        let narrow = (from + SLIP).min(until)..(until - SLIP).max(from);
        let wide = (from - SLIP).max(0)..until + SLIP;
        let found = verdict.robustness * sign;
        let at_least = least(&robustness, wide);
        let mut is_right = found >= at_least || is_near(found, at_least);
        if !narrow.is_empty() {
            let at_most = least(&robustness, narrow.clone());
            is_right &= found <= at_most || is_near(found, at_most);
            is_right &= is_constant(&verdicts, narrow.start, narrow.end, verdict.holds);
        }
        assert!(is_right, "{verdict:?} is wrong, {case}");

        // The row before must have been too early for it.
        if let Some(before) = rows_late.and_then(|late| row.checked_sub(1 + late)) {
            let is_in_time = position(rows.times[before]) < from + position(delay);
            assert!(is_in_time, "{verdict:?} is late, {case}");
        }
    }

    let end = position(rows.times[rows.times.len() - 1]) + 1;
    let is_complete = !is_bare || reached == Some(end);
    assert!(is_complete, "verdicts are missing, {case}");
}

/// The rows by which a verdict may come after its horizon. `None` if it may wait for a sample.
fn max_rows_late(compiled: &Compiled, subject: &Core) -> Option<usize> {
    let is_computed = |term: &Term| {
        !matches!(
            term.kind(),
            TermKind::Signal(_) | TermKind::Approached(_) | TermKind::Time
        )
    };
    if compiled.export.routine.cells != Cells::Full || compiled.uses(is_computed) {
        return None;
    }

    // A line that is at its bound rises there only if it then passes it.
    let rises = subject
        .source()
        .find_formulas(|it| matches!(it.kind(), FormulaKind::Rise(_)));
    rises.is_empty().then_some(0)
}

fn is_constant(steps: &[Step], from: i64, until: i64, holds: bool) -> bool {
    let first = steps.partition_point(|step| step.start <= from) - 1;
    let mut inside = steps[first..].iter().take_while(|step| step.start < until);
    inside.all(|step| (step.value > 0.0) == holds)
}
