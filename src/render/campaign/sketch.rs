//! The signals that a formula compares, over part of one trace, small enough to keep for thousands
//! of failures. The page's script draws them.
//!
//! A point is four characters: two for its time and two for its value, each in 4,095 steps of the
//! panel's range. Points are joined by straight lines, so a held signal has two at each change. A
//! line of many samples keeps only the least and the greatest of each slice of time.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use serde::Serialize;

use crate::base::diagnostic::Result;
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::engine::monitor::{Positions, Question, Step, value_in};
use crate::logic::{Formula, FormulaKind, Relation, Term, Tick};
use crate::render::escaping::drawable;

const MAX_PANELS: usize = 6;
const SLICES: usize = 160;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
/// The code of a value that is unknown. Those below it are the steps of a range.
const UNKNOWN: usize = DIGITS.len() * DIGITS.len() - 1;

#[derive(Serialize)]
pub struct Panel {
    lines: Vec<Line>,
    /// The numbers that they are compared with.
    levels: Vec<f64>,
    range: [f64; 2],
    is_boolean: bool,
}

#[derive(Serialize)]
struct Line {
    name: String,
    points: String,
}

/// Some terms that are compared with each other, or with numbers.
#[derive(Default)]
struct Compared {
    terms: Vec<Term>,
    levels: Vec<f64>,
    is_boolean: bool,
}

#[derive(Clone, Copy)]
struct Point {
    time: f64,
    value: f64,
}

impl Point {
    fn is_level_with(self, other: Self) -> bool {
        self.value.total_cmp(&other.value).is_eq()
    }
}

/// `view` is in the time of the trace, and is not empty.
pub fn sketch(
    runner: Runner,
    trace: &Traces,
    formula: &Formula,
    view: &Range<f64>,
) -> Result<Vec<Panel>> {
    let mut all = Vec::new();
    find_compared(formula, &mut all);
    all.truncate(MAX_PANELS);

    let panels = all.into_iter().map(|it| panel(runner, trace, it, view));
    panels.collect()
}

fn find_compared(formula: &Formula, all: &mut Vec<Compared>) {
    let is_boolean = match formula.kind() {
        FormulaKind::Flag(_) => true,
        FormulaKind::Compare(..) => false,
        _ => {
            for operand in formula.formulas() {
                find_compared(operand, all);
            }
            return;
        }
    };

    let (numbers, terms): (Vec<&Term>, Vec<&Term>) =
        formula.terms().into_iter().partition(|it| it.is_constant());
    if terms.is_empty() {
        return;
    }

    // A term that is compared twice, as in `0 < x < 5`, has one panel.
    let known = all
        .iter()
        .position(|it| terms.iter().any(|term| it.terms.contains(term)));
    let index = known.unwrap_or_else(|| {
        all.push(Compared {
            is_boolean,
            ..Compared::default()
        });
        all.len() - 1
    });

    let compared = &mut all[index];
    for term in terms {
        if !compared.terms.contains(term) {
            compared.terms.push(term.clone());
        }
    }
    for level in numbers.into_iter().map(|number| number.value(&[])) {
        if level.is_finite() && !compared.levels.contains(&level) {
            compared.levels.push(level);
        }
    }
}

fn panel(runner: Runner, trace: &Traces, compared: Compared, view: &Range<f64>) -> Result<Panel> {
    let mut curves = Vec::new();
    for term in &compared.terms {
        curves.push(points(runner, trace, term, view)?);
    }

    let values = curves.iter().flatten().map(|point| point.value);
    let range = match compared.is_boolean {
        true => 0.0..1.0,
        false => range_of(values.chain(compared.levels.iter().copied())),
    };

    let lines = compared.terms.iter().zip(curves).map(|(term, curve)| Line {
        name: drawable(&name_of(term)),
        points: encoded(&curve, view, &range),
    });
    Ok(Panel {
        lines: lines.collect(),
        levels: compared.levels,
        range: [range.start, range.end],
        is_boolean: compared.is_boolean,
    })
}

fn name_of(term: &Term) -> String {
    match term.as_signal() {
        // The flag of a text signal says which word it stands for.
        Some(signal) if signal.word.is_some() => term.flag().reading(),
        _ => term.reading(),
    }
}

/// The corners of a term within the view, thinned. It is NaN where it is unknown or infinite.
fn points(runner: Runner, trace: &Traces, term: &Term, view: &Range<f64>) -> Result<Vec<Point>> {
    // The robustness of `term > 0` is the term, with every kink and jump that an engine sees.
    let zero = Term::number(0.0, term.span());
    let positive = term.compare(Relation::Greater, &zero);
    let job = runner.job(trace, &positive, Question::RobustnessOverTime)?;
    let tick = trace.clock(0).tick;

    let mut curves = job.map(|probe, _| {
        let mut points = Vec::new();
        // The first steps tell where time 0 is.
        let mut begin = None;
        for part in probe.monitor.parts(0..i64::MAX) {
            if begin.is_some_and(|begin| shown(view, &part, begin, tick).is_empty()) {
                continue;
            }

            let steps = probe
                .monitor
                .steps_within(Question::RobustnessOverTime, &part)?;
            let begin = *begin.get_or_insert(steps[0].start);
            points.extend(corners(
                &steps,
                shown(view, &part, begin, tick),
                begin,
                tick,
            ));
            points = thinned(points, view);
        }
        Ok(points)
    })?;
    Ok(curves.remove(0))
}

/// The positions of a part that are in the view.
fn shown(view: &Range<f64>, part: &Positions, begin: i64, tick: Tick) -> RangeInclusive<i64> {
    let [first, last] = [view.start, view.end].map(|time| begin + 2 * tick.count(time));
    first.max(part.start)..=last.min(part.end)
}

fn corners(steps: &[Step], shown: RangeInclusive<i64>, begin: i64, tick: Tick) -> Vec<Point> {
    let (first, last) = shown.into_inner();

    let mut points = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let end = steps.get(index + 1).map_or(last, |next| next.start);
        if end < first || step.start > last || first > last {
            continue;
        }

        for position in [step.start.max(first), end.min(last)] {
            let value = value_in(steps, index, position);
            points.push(Point {
                time: tick.time((position - begin) / 2),
                value: if value.is_finite() { value } else { f64::NAN },
            });
        }
    }
    points
}

fn thinned(points: Vec<Point>, view: &Range<f64>) -> Vec<Point> {
    let mut corners: Vec<Point> = Vec::new();
    for point in points {
        match corners[..] {
            [.., last] if last.time == point.time && last.is_level_with(point) => continue,
            // The middle of a flat stretch adds nothing.
            [.., earlier, last] if earlier.is_level_with(last) && last.is_level_with(point) => {
                corners.pop();
            }
            _ => {}
        }
        corners.push(point);
    }
    if corners.len() <= 3 * SLICES {
        return corners;
    }

    let numbers: Vec<usize> = corners
        .iter()
        .map(|it| step(it.time, view, SLICES))
        .collect();
    let mut kept = Vec::new();
    let mut start = 0;
    for slice in numbers.chunk_by(|a, b| a == b) {
        let end = start + slice.len();
        let mut chosen = extremes(&corners, start..end);

        // A long line to or from this slice must keep its true end.
        if start == 0 || numbers[start - 1] + 1 < slice[0] {
            chosen.insert(start);
        }
        if numbers.get(end).is_none_or(|next| *next > slice[0] + 1) {
            chosen.insert(end - 1);
        }

        kept.extend(chosen.into_iter().map(|index| corners[index]));
        start = end;
    }
    kept
}

/// The least and the greatest of some points, and one that is unknown.
fn extremes(points: &[Point], among: Range<usize>) -> BTreeSet<usize> {
    let unknown = among.clone().find(|index| points[*index].value.is_nan());
    let known = among.filter(|index| !points[*index].value.is_nan());

    let least = known
        .clone()
        .min_by(|a, b| points[*a].value.total_cmp(&points[*b].value));
    let greatest = known.max_by(|a, b| points[*a].value.total_cmp(&points[*b].value));
    [unknown, least, greatest].into_iter().flatten().collect()
}

/// It is never empty.
fn range_of(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let finite = values.filter(|value| value.is_finite());
    let low = finite.clone().reduce(f64::min).unwrap_or(0.0);
    let high = finite.reduce(f64::max).unwrap_or(0.0);

    if low < high {
        return low..high;
    }
    let room = (low.abs() / 2.0).max(1.0);
    low - room..high + room
}

/// Which of so many steps of a range is nearest to a value.
fn step(value: f64, range: &Range<f64>, steps: usize) -> usize {
    let share = (value - range.start) / (range.end - range.start);
    (share.clamp(0.0, 1.0) * steps as f64).round() as usize
}

fn encoded(points: &[Point], view: &Range<f64>, range: &Range<f64>) -> String {
    let mut text = String::new();
    for point in points {
        let value = match point.value.is_nan() {
            true => UNKNOWN,
            false => step(point.value, range, UNKNOWN - 1),
        };
        for code in [step(point.time, view, UNKNOWN - 1), value] {
            text.push(DIGITS[code / DIGITS.len()].into());
            text.push(DIGITS[code % DIGITS.len()].into());
        }
    }
    text
}
