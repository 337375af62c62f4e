//! Linear signals: the native engine against the reference, and the reference against held signals
//! that are sampled densely.

use super::random::{Random, number, signal, text};
use super::trace::Trace;
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::engine::monitor::{Monitor, Program, Question, Request, Step, value_in};
use crate::engine::native::{Kernels, Native};
use crate::engine::reference::Reference;
use crate::ir::Machine;
use crate::logic::{
    Core, Formula, FormulaKind, Function, Interpolation, Relation, Samples, Signal, Term, TermKind,
    Tick,
};

/// Far more than a line moves in a few fine ticks, and far less than values differ.
const ROUNDING: f64 = 1e-5;

/// One formula, made ready by both engines.
struct Engines {
    core: Core,
    at_time_zero: Native,
    /// Asking over time turns the horizon off, so that has a program of its own.
    over_time: Native,
    reference: Reference,
}

impl Engines {
    fn new(formula: &Formula, kernels: Kernels) -> Self {
        let context = Context::default();
        let core = Core::new(formula, Vec::new());
        let [at_time_zero, over_time] = [
            [Question::Verdict, Question::Robustness],
            [Question::VerdictOverTime, Question::RobustnessOverTime],
        ]
        .map(|questions| compile(&core, &questions, kernels));

        Self {
            reference: Reference::new(&context, core.clone()),
            core,
            at_time_zero,
            over_time,
        }
    }

    /// Each monitor serves every trace, so what it keeps from one must not show in the next.
    fn agree_on(&self, random: &mut Random, max_rows: usize, traces: usize) {
        let mut traces: Vec<Trace> = (0..traces)
            .map(|_| random.trace_for(&self.core, max_rows).refined())
            .collect();
        // Verdicts agree to the tick, so the last trace has steps of a few ticks, or of just one.
        traces.push(random.trace_for(&self.core, max_rows));

        let mut native = self.at_time_zero.monitor();
        let mut timed = self.over_time.monitor();
        let mut plain = self.reference.monitor();
        for (index, trace) in traces.iter().enumerate() {
            for monitor in [&mut native, &mut timed, &mut plain] {
                monitor.load(&trace.samples(&self.core));
            }

            let formula = text(self.core.source());
            let case = format!("seed {}: {formula} on {trace:?}", random.seed);
            assert_eq!(native.holds(), plain.holds(), "{case}");
            assert_eq!(verdicts(&mut *timed), verdicts(&mut *plain), "{case}");

            let robustness = native.robustness().unwrap();
            let found = timed.steps(Question::RobustnessOverTime).unwrap();
            assert!(found.is_sorted_by(|a, b| a.start < b.start), "{case}");
            if index + 1 < traces.len() {
                let expected = plain.steps(Question::RobustnessOverTime).unwrap();
                assert_near(robustness, plain.robustness().unwrap(), ROUNDING, &case);
                assert_same_signal(&found, &expected, &case);
            }
        }
    }
}

fn compile(core: &Core, questions: &[Question], kernels: Kernels) -> Native {
    Native::compile_with(&Context::default(), kernels, &[Request { core, questions }]).unwrap()
}

/// An engine need not join equal neighbours.
fn verdicts(monitor: &mut dyn Monitor) -> Vec<Step> {
    let mut steps = monitor.steps(Question::VerdictOverTime).unwrap();
    steps.dedup_by_key(|step| step.value);
    steps
}

fn assert_near(found: f64, expected: f64, tolerance: f64, case: &str) {
    let is_near = found == expected || (found - expected).abs() <= tolerance;
    assert!(is_near, "{found} for {expected}, {case}");
}

/// Two signals are the same if they are at each end of every step of either.
fn assert_same_signal(found: &[Step], expected: &[Step], case: &str) {
    let starts = found.iter().chain(expected).map(|step| step.start);
    let positions = starts.flat_map(|start| [start - 1, start]);

    for position in positions.filter(|position| *position >= found[0].start) {
        let [found, expected] = [found, expected].map(|steps| value_at(steps, position));
        if found != expected && (found - expected).abs() > ROUNDING {
            panic!("{found} for {expected} at {position}, {case}");
        }
    }
}

fn value_at(steps: &[Step], position: i64) -> f64 {
    let index = steps.partition_point(|step| step.start <= position) - 1;
    value_in(steps, index, position)
}

fn linear_cases(count: u64) -> impl Iterator<Item = Random> {
    super::cases(count).map(|mut random| {
        random.linear_signals = 1 + random.below(2);
        random
    })
}

fn formula(random: &mut Random, max_depth: usize) -> Formula {
    let depth = 1 + random.below(max_depth);
    let formula = random.formula(depth);
    random.later(formula)
}

#[test]
fn deep_formulas_agree_on_short_traces() {
    for mut random in linear_cases(100) {
        let formula = formula(&mut random, 4);
        Engines::new(&formula, Kernels::Prebuilt).agree_on(&mut random, 10, 6);
    }
}

/// Long enough for the vector loops, for bounds on blocks of rows, and for the horizon.
#[test]
fn shallow_formulas_agree_on_long_traces() {
    for mut random in linear_cases(60) {
        let mut formula = formula(&mut random, 2);
        if random.below(2) == 0 {
            formula = with_kinks(&mut random, &formula);
        }
        Engines::new(&formula, Kernels::Prebuilt).agree_on(&mut random, 150, 2);
    }
}

/// Long enough for rows to be thinned, in several chunks, and with any number of lanes.
#[test]
fn wide_windows_agree() {
    for mut random in linear_cases(30) {
        let machine = Machine {
            lanes: random.pick(&[2, 2, 4, 16]),
            ..Machine::HOST
        };
        let window = random.wide_window();
        let formula = with_kinks(&mut random, &window);
        Engines::new(&formula, Kernels::Generated(machine)).agree_on(&mut random, 500, 1);
    }
}

/// A row counts for a window over a band if it crosses the band, wherever its ends lie.
#[test]
fn windows_over_two_lines_that_cross_agree() {
    for mut random in linear_cases(20) {
        let distance = exact_term(&mut random, 0).binary(Function::Subtract, &random.constant());
        let bent = match random.below(2) {
            0 => distance.unary(Function::Abs),
            _ => distance.binary(Function::Min, &random.real_signal()),
        };
        let comparison = bent.compare(Relation::Greater, &random.constant());

        let window = random.wide_window();
        let formula = window.map_formulas(|_| comparison.clone());
        Engines::new(&formula, Kernels::Prebuilt).agree_on(&mut random, 300, 1);
    }
}

/// A term that engines follow exactly.
fn exact_term(random: &mut Random, depth: usize) -> Term {
    use Function::{Abs, Add, Divide, Max, Min, Multiply, Negate, Subtract};
    if depth == 0 {
        return random.real_signal();
    }

    let inner = exact_term(random, depth - 1);
    match random.below(8) {
        0 | 1 => inner.unary(random.pick(&[Abs, Abs, Negate])),
        2 | 3 => {
            let function = random.pick(&[Add, Subtract, Min, Max]);
            inner.binary(function, &random.real_signal())
        }
        4 => inner.binary(random.pick(&[Min, Max, Multiply]), &random.constant()),
        // A held factor of either sign.
        5 => {
            let factor = signal(2).binary(Subtract, &number(0.5));
            inner.binary(random.pick(&[Multiply, Divide]), &factor)
        }
        6 => Term::choice(&signal(2).flag(), &inner, &random.real_signal()),
        _ => {
            let edge = random.pick(&[TermKind::Initial, TermKind::Final]);
            inner.binary(
                Subtract,
                &Term::new(edge(random.real_signal()), Span::default()),
            )
        }
    }
}

/// The same formula, with comparisons of exact terms in place of its own.
fn with_kinks(random: &mut Random, formula: &Formula) -> Formula {
    formula.replace_formulas(|part| match part.kind() {
        FormulaKind::Compare(relation, ..) => {
            let depth = random.below(3);
            let term = exact_term(random, depth);
            Some(match random.below(2) {
                0 => term.compare(*relation, &random.constant()),
                _ => random.constant().compare(*relation, &term),
            })
        }
        _ => None,
    })
}

/// Samples that are this many times closer than a trace's ticks.
const DENSITY: i64 = 10;
/// A term of `exact_term` moves by at most 16 in a step of 50 ticks, and each of two nested windows
/// can miss one dense sample.
const SAMPLING_ERROR: f64 = 3.0 * 16.0 / (50 * DENSITY) as f64;

/// This knows nothing of lines: it joins the samples itself, and asks about held signals.
#[test]
fn the_reference_is_the_limit_of_dense_sampling() {
    for mut random in linear_cases(120) {
        let drawn = formula(&mut random, 3);
        // A held signal jumps at each sample, and so gives `rise` a margin that no line has.
        let drawn = drawn.replace_formulas(without_rise);
        let formula = with_kinks(&mut random, &drawn);

        let core = Core::new(&formula, Vec::new());
        let reference = Reference::new(&Context::default(), core.clone());
        let held = Core::new(&formula.replace_terms(as_held), Vec::new());
        let sampled = compile(&held, &[Question::Robustness], Kernels::Prebuilt);

        for _ in 0..3 {
            let coarse = Polylines::new(&mut random);
            let dense = coarse.sampled_densely(random.linear_signals);

            let mut exact = reference.monitor();
            exact.load(&coarse.samples(&core));
            let mut approximate = sampled.monitor();
            approximate.load(&dense.samples(&held));

            let case = format!("seed {}: {} on {coarse:?}", random.seed, text(&formula));
            let expected = approximate.robustness().unwrap();
            assert_near(exact.robustness().unwrap(), expected, SAMPLING_ERROR, &case);
            if expected.abs() > SAMPLING_ERROR {
                assert_eq!(exact.holds(), Ok(expected > 0.0), "{case}");
            }
        }
    }
}

fn without_rise(formula: &Formula) -> Option<Formula> {
    match formula.kind() {
        FormulaKind::Rise(operand) => Some(operand.replace_formulas(without_rise)),
        _ => None,
    }
}

fn as_held(term: &Term) -> Option<Term> {
    let signal = Signal {
        interpolation: Interpolation::Held,
        ..Signal::clone(term.as_signal()?)
    };
    Some(Term::signal(signal, term.span()))
}

/// The signals `x`, `y` and `b`, none of which jumps unless it is held.
#[derive(Debug)]
struct Polylines {
    ticks: Vec<i64>,
    columns: [Vec<f64>; 3],
}

impl Polylines {
    /// A thousandth of a unit of time, which is what random bounds are multiples of.
    const MILLI: i64 = 1_000_000_000;

    fn new(random: &mut Random) -> Self {
        let Trace { ticks, columns, .. } = random.trace(7);
        let mut time = 0;
        let mut times = vec![0];
        for _ in 1..ticks.len() {
            time += random.pick(&[50, 100, 100, 150]) * Self::MILLI;
            times.push(time);
        }
        Self {
            ticks: times,
            columns,
        }
    }

    fn sampled_densely(&self, linear_signals: usize) -> Self {
        let last = self.ticks[self.ticks.len() - 1];
        let step = (Self::MILLI / DENSITY) as usize;
        let ticks: Vec<i64> = (0..=last).step_by(step).collect();

        let columns = [0, 1, 2].map(|column| {
            let is_linear = column < linear_signals;
            let values = ticks.iter().map(|tick| self.at(column, *tick, is_linear));
            values.collect()
        });
        Self { ticks, columns }
    }

    fn at(&self, column: usize, tick: i64, is_linear: bool) -> f64 {
        let values = &self.columns[column];
        let row = self.ticks.partition_point(|each| *each <= tick) - 1;
        if !is_linear || row + 1 == values.len() {
            return values[row];
        }

        let share =
            (tick - self.ticks[row]) as f64 / (self.ticks[row + 1] - self.ticks[row]) as f64;
        (1.0 - share) * values[row] + share * values[row + 1]
    }

    fn samples(&self, core: &Core) -> Samples<'_> {
        let columns = core.inputs().iter().map(|input| {
            let (signal, first) = match input.kind() {
                TermKind::Approached(signal) => (signal, 1),
                _ => (input, 0),
            };
            &self.columns[signal.as_signal().unwrap().column_number.unwrap()][first..]
        });

        Samples {
            ticks: &self.ticks,
            end: self.ticks[self.ticks.len() - 1],
            tick: Tick::decimal(-12),
            columns: columns.collect(),
            ..Samples::default()
        }
    }
}
