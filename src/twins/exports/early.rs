//! Early verdicts against a plain statement of what some samples show.

use std::ops::Range;

use super::coarse::{self, Sample};
use super::formulas::compile;
use crate::engine::export::{Cells, Early, Status};
use crate::logic::{
    Core, CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Direction, Interval, Quantifier,
    Relation, Until,
};
use crate::twins::cases;
use crate::twins::random::{Random, text};

/// In this order, `and` is the least and `or` the greatest, as in Kleene's logic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    False,
    Unknown,
    True,
}

use Truth::{False, True, Unknown};

impl Truth {
    fn of(holds: bool) -> Self {
        if holds { True } else { False }
    }

    fn not(self) -> Self {
        [True, Unknown, False][self as usize]
    }
}

/// What some samples show, at each of their positions.
struct Reading<'r> {
    core: &'r Core,
    samples: &'r [Sample],
    /// Whether a later time has a witness: `Unknown` if more samples may come, and else `False`.
    beyond: Truth,
}

impl Reading<'_> {
    fn positions(&self) -> Range<i64> {
        0..2 * self.samples[self.samples.len() - 1].time as i64 + 1
    }

    fn each(&self, truth: impl Fn(i64) -> Truth) -> Vec<Truth> {
        self.positions().map(truth).collect()
    }

    fn truths(&self, formula: &CoreFormula) -> Vec<Truth> {
        match formula.kind() {
            CoreFormulaKind::Truth(holds) => self.each(|_| Truth::of(*holds)),
            CoreFormulaKind::Compare(relation, left, right) => self.each(|at| {
                let margin = self.value(left, at) - self.value(right, at);
                Truth::of(margin > 0.0 || (margin == 0.0 && *relation == Relation::AtLeast))
            }),
            CoreFormulaKind::Not(operand) => negated(self.truths(operand)),
            CoreFormulaKind::And(left, right) => self.joined(left, right, Truth::min),
            CoreFormulaKind::Or(left, right) => self.joined(left, right, Truth::max),

            CoreFormulaKind::Window(window) if window.quantifier == Quantifier::Exists => self
                .somewhere(
                    &self.truths(&window.operand),
                    &window.interval,
                    window.direction,
                ),
            CoreFormulaKind::Window(window) => {
                let failures = negated(self.truths(&window.operand));
                negated(self.somewhere(&failures, &window.interval, window.direction))
            }
            CoreFormulaKind::Until(until) => self.until(until),
            CoreFormulaKind::Before(operand) => {
                let truths = self.truths(operand);
                self.each(|at| self.witness(&truths, (at - 1) | 1))
            }
            CoreFormulaKind::Cut(length) => {
                let always = self.each(|_| True);
                let length = 2 * length.literal().unwrap().max(0.0) as i64;
                self.each(|at| self.witness(&always, at + length).not())
            }
            _ => unreachable!("none is drawn"),
        }
    }

    fn value(&self, term: &CoreTerm, at: i64) -> f64 {
        match term.kind() {
            CoreTermKind::Input(input) => {
                let row = self
                    .samples
                    .partition_point(|it| 2.0 * it.time <= at as f64)
                    - 1;
                let name = &self.core.inputs()[*input].as_signal().unwrap().name;
                self.samples[row].values[usize::from(name == "y")]
            }
            CoreTermKind::Binary(_, left, right) => self.value(left, at) + self.value(right, at),
            _ => term.literal().unwrap(),
        }
    }

    fn joined(
        &self,
        left: &CoreFormula,
        right: &CoreFormula,
        join: fn(Truth, Truth) -> Truth,
    ) -> Vec<Truth> {
        let pairs = self.truths(left).into_iter().zip(self.truths(right));
        pairs.map(|(left, right)| join(left, right)).collect()
    }

    fn witness(&self, truths: &[Truth], at: i64) -> Truth {
        match usize::try_from(at) {
            Ok(at) => truths.get(at).copied().unwrap_or(self.beyond),
            Err(_) => False,
        }
    }

    fn somewhere(
        &self,
        truths: &[Truth],
        interval: &Interval<CoreTerm>,
        direction: Direction,
    ) -> Vec<Truth> {
        self.each(|at| {
            let seen = distances(interval, at).map(|distance| at + sign(direction) * distance);
            seen.map(|there| self.witness(truths, there))
                .fold(False, Truth::max)
        })
    }

    fn until(&self, until: &Until<CoreTerm, CoreFormula>) -> Vec<Truth> {
        let left = self.truths(&until.left);
        let right = self.truths(&until.right);
        let leaves_out_now = until.interval.open.low && until.interval.low.literal() >= Some(0.0);

        self.each(|at| {
            let allowed = distances(&until.interval, at);
            let mut best = False;
            let mut has_lasted = True;
            for distance in 0..allowed.end {
                let there = at + sign(until.direction) * distance;
                let lasts = has_lasted.min(self.witness(&left, there));

                // To reach a witness inside a stretch, the left side must hold on part of that.
                let is_inside = there % 2 != 0 && (distance > 0 || leaves_out_now);
                if allowed.contains(&distance) {
                    let is_reached = if is_inside { lasts } else { has_lasted };
                    best = best.max(is_reached.min(self.witness(&right, there)));
                }
                has_lasted = lasts;
            }
            best
        })
    }
}

fn negated(truths: Vec<Truth>) -> Vec<Truth> {
    truths.into_iter().map(Truth::not).collect()
}

fn sign(direction: Direction) -> i64 {
    match direction {
        Direction::Future => 1,
        Direction::Past => -1,
    }
}

/// How many positions away those lie that a position sees through an interval.
fn distances(interval: &Interval<CoreTerm>, at: i64) -> Range<i64> {
    let low = interval.low.literal().unwrap();
    let low_open = i64::from(interval.open.low && low >= 0.0);
    let high_open = i64::from(interval.open.high);
    let low = 2 * low.max(0.0) as i64;
    // Only a window on the past has no bound, and need not look beyond time 0.
    let high = match interval.high.literal().unwrap() {
        f64::INFINITY => low + at + 2,
        high => 2 * high as i64,
    };

    if high - low < low_open + high_open {
        0..0
    } else if at % 2 == 0 {
        low + low_open..high + 1 - high_open
    } else {
        low..high + 1
    }
}

/// What a stream has reported.
#[derive(Default)]
struct Reports {
    truths: Vec<Truth>,
}

impl Reports {
    fn add(&mut self, early: &Early, positions: Range<i64>, case: &str) {
        self.truths.resize(positions.end as usize, Unknown);

        let mut reached = 0;
        for stretch in early.stretches() {
            let from = 2 * stretch.from as usize + usize::from(stretch.from_open);
            let to = 2 * stretch.to as usize + usize::from(!stretch.to_open);
            assert!(
                reached <= from && from < to,
                "{stretch:?} is out of order, {case}"
            );
            reached = to;

            for truth in &mut self.truths[from..to] {
                assert_eq!(*truth, Unknown, "{stretch:?} came before, {case}");
                *truth = Truth::of(stretch.holds);
            }
        }
    }
}

#[test]
fn each_truth_comes_once_and_no_later_than_three_values_allow() {
    let open: usize = cases(120).map(|random| check(random, 14)).sum();
    assert!(open > 300, "only {open} truths came before their horizon");
}

#[test]
fn long_streams_forget_nothing_that_matters() {
    assert!(cases(12).map(|random| check(random, 70)).sum::<usize>() > 100);
}

/// Gives the number of samples that showed more than the final verdicts do.
fn check(mut random: Random, max_samples: usize) -> usize {
    let depth = 1 + random.below(3);
    let formula = coarse::formula(&mut random, depth);
    let compiled = compile(&formula, Cells::Full);
    let graph = compiled.export.routine.stream.as_ref().unwrap();
    let core = compiled.core();

    let mut ahead = 0;
    for _ in 0..2 {
        let samples = coarse::samples(&mut random, max_samples);
        let mut stream = compiled.loaded.early_stream(&[], 1.0, 1.0).unwrap();
        let mut reports = Reports::default();
        let mut last_final = -1.0;

        // The last turn is for the end.
        for turn in 0..=samples.len() {
            let case = format!("seed {}: {}, at turn {turn}", random.seed, text(&formula));
            let (update, beyond) = match samples.get(turn) {
                Some(sample) => (stream.push(sample.time, &sample.values), Unknown),
                None => (stream.finish(), False),
            };
            last_final = update
                .unwrap()
                .verdicts()
                .last()
                .map_or(last_final, |it| it.to);

            let samples = &samples[..samples.len().min(turn + 1)];
            let so_far = Reading {
                core,
                samples,
                beyond,
            };
            let if_ended = Reading {
                beyond: False,
                ..so_far
            };
            let early = stream.early().unwrap();
            reports.add(&early, so_far.positions(), &case);
            ahead += usize::from(early.stretches().any(|it| it.from > last_final));

            // What is reported stays, so it is also held to every later sample.
            let shown = so_far.truths(&graph.subject);
            let actual = if_ended.truths(&graph.subject);
            let range = range_of_reports(core.formula(), graph.quantifier());
            for (at, reported) in reports.truths.iter().enumerate() {
                if !range.contains(&(at as i64)) {
                    assert_eq!(*reported, Unknown, "{at} is outside the interval, {case}");
                } else if *reported != Unknown || shown[at] != Unknown {
                    assert_eq!(*reported, actual[at], "position {at}, {case}");
                }
            }

            let whole = whole_truth(&so_far, graph.quantifier().is_some());
            if early.decided || whole != Unknown {
                let expected = whole_truth(&if_ended, graph.quantifier().is_some());
                assert!(
                    early.decided && Truth::of(early.holds) == expected,
                    "{case}"
                );
            }
        }
    }
    ahead
}

/// The positions that stretches are about.
fn range_of_reports(formula: &CoreFormula, outer: Option<Quantifier>) -> Range<i64> {
    match formula.kind() {
        CoreFormulaKind::Window(window) if outer.is_some() => {
            match window.interval.high.literal() {
                Some(f64::INFINITY) => distances(&window.interval, 0).start..i64::MAX,
                _ => distances(&window.interval, 0),
            }
        }
        _ => 0..i64::MAX,
    }
}

/// The formula at time 0. An outer operator may have no bound, so it is not read as other windows are.
fn whole_truth(reading: &Reading, has_outer: bool) -> Truth {
    let formula = reading.core.formula();
    let (CoreFormulaKind::Window(window), true) = (formula.kind(), has_outer) else {
        return reading.truths(formula)[0];
    };

    let mut truths = reading.truths(&window.operand);
    if window.quantifier == Quantifier::ForAll {
        truths = negated(truths);
    }
    let range = range_of_reports(formula, Some(window.quantifier));
    let seen = range
        .take(truths.len() + 1)
        .map(|at| reading.witness(&truths, at));
    match window.quantifier {
        Quantifier::Exists => seen.fold(False, Truth::max),
        Quantifier::ForAll => seen.fold(False, Truth::max).not(),
    }
}

#[test]
fn early_verdicts_need_room_and_every_turn() {
    let formula = coarse::formula(&mut Random::new(0), 1);
    let loaded = compile(&formula, Cells::Full).loaded;
    assert!(loaded.early_size(&[], 1.0, 1.0) > loaded.state_size(&[], 1.0, 1.0));

    let mut stream = loaded.early_stream(&[], 1.0, 1.0).unwrap();
    assert_eq!(stream.early().unwrap().stretches().len(), 0);
    stream.push(0.0, &[1.0, 1.0]).unwrap();
    stream.early().unwrap();
    assert_eq!(stream.early().unwrap().stretches().len(), 0);

    stream.push(1.0, &[1.0, 1.0]).unwrap();
    stream.push(2.0, &[1.0, 1.0]).unwrap();
    assert_eq!(stream.early().err(), Some(Status::Skipped));
}
