//! The panel against the traces that it copies, and the grammar's robustness against the engine's.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::calibration::Calibrator;
use super::sampling::Sampler;
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::data::batch::Traces;
use crate::data::traces::{Dataset, TraceSlices};
use crate::engine::job::{Engine, Runner};
use crate::logic::{Interpolation, Signal, Term};
use crate::mining::clustering::Evaluation;
use crate::mining::grammar::{
    Atom, Baseline, Comparison, Panel, Rule, Sequel, Series, Side, Source, Window,
};
use crate::mining::named_term::NamedTerm;

/// The last is Boolean.
const NAMES: [&str; 3] = ["x", "y", "on"];

struct Log {
    times: Vec<f64>,
    /// One for each of the first few names. NaN is an empty cell.
    columns: Vec<Vec<f64>>,
}

fn traces(context: &Context, logs: &[Log]) -> Traces {
    let names = Vec::from_iter((0..logs.len()).map(|index| index.to_string()));
    let columns: Vec<Vec<(&str, &[f64])>> = logs
        .iter()
        .map(|log| {
            NAMES
                .into_iter()
                .zip(log.columns.iter().map(Vec::as_slice))
                .collect()
        })
        .collect();

    let slices = logs.iter().enumerate().map(|(index, log)| TraceSlices {
        name: &names[index],
        label: None,
        times: &log.times,
        columns: &columns[index],
    });
    let dataset = Dataset::from_slices(context, "test", &Vec::from_iter(slices), None);
    Traces::new(dataset.unwrap(), Default::default())
}

fn signal(name: &str) -> NamedTerm {
    let signal = Signal {
        name: name.into(),
        boolean: name == "on",
        column_name: name.into(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    NamedTerm {
        name: name.into(),
        term: Term::signal(signal, Span::default()),
    }
}

fn whole_panel(runner: Runner, traces: &Traces, names: &[&str]) -> Panel {
    let signals = Vec::from_iter(names.iter().map(|name| signal(name)));
    let sampler = Sampler::new(runner, traces, &signals, Span::default()).unwrap();
    sampler.panel(&Vec::from_iter(0..traces.len())).unwrap()
}

/// The panel of one trace whose `x` is the number of its row.
fn panel_on(times: impl IntoIterator<Item = f64>) -> Panel {
    let times = Vec::from_iter(times);
    let columns = vec![(0..times.len()).map(|row| row as f64).collect()];

    let context = Context::default();
    let traces = traces(&context, &[Log { times, columns }]);
    whole_panel(Runner::new(&context, Engine::Interp), &traces, &["x"])
}

#[test]
fn a_short_regular_trace_is_copied_as_it_is() {
    let panel = panel_on([0.0, 0.25, 0.5, 0.75]);
    assert_eq!(panel.step(), 0.25);
    assert_eq!(panel.samples(0, 0), [0.0, 1.0, 2.0, 3.0]);

    assert_eq!(panel_on([7.0]).samples(0, 0), [0.0]);
}

#[test]
fn a_long_trace_is_taken_at_a_round_multiple_of_its_step() {
    let panel = panel_on((0..1200).map(|row| f64::from(row) / 10.0));
    assert_eq!(panel.step(), 0.5);
    assert_eq!(panel.samples(0, 0)[..3], [0.0, 5.0, 10.0]);

    let panel = panel_on((0..=40_000).map(f64::from));
    assert_eq!(panel.step(), 100.0);
    assert_eq!(panel.length(0), 401);
    assert_eq!(panel.samples(0, 0)[400], 40_000.0);
}

#[test]
fn an_uneven_clock_gets_a_round_step_and_held_values() {
    let panel = panel_on([0.0, 0.4, 2.1, 3.0]);
    assert_eq!(panel.step(), 0.05);

    let samples = panel.samples(0, 0);
    assert_eq!(samples.len(), 61);
    assert_eq!(
        [7, 8, 41, 42, 59, 60].map(|it| samples[it]),
        [0.0, 1.0, 1.0, 2.0, 2.0, 3.0]
    );

    assert_eq!(
        panel_on((0..300).map(|frame| f64::from(frame) / 30.0)).step(),
        0.05
    );
}

#[test]
fn a_spike_between_two_steps_is_kept_and_noise_is_not() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let noise = Vec::from_iter((0..5000).map(|_| rng.random_range(4.98..5.02)));
    let mut x = noise.clone();
    x[3] = 9.0;
    x[2504] = 2.0;
    x[4997] = 1.0;

    let context = Context::default();
    let times = (0..5000).map(f64::from).collect();
    let traces = traces(
        &context,
        &[Log {
            times,
            columns: vec![x],
        }],
    );
    let panel = whole_panel(Runner::new(&context, Engine::Interp), &traces, &["x"]);

    let mut expected = Vec::from_iter(noise.into_iter().step_by(10));
    expected[1] = 9.0;
    expected[251] = 2.0;
    expected[499] = 1.0;
    assert_eq!(panel.samples(0, 0), expected);
}

#[test]
fn thresholds_move_by_what_a_panel_misses() {
    // The panel takes every other row, and so misses each peak of 1 above the level.
    let logs = [0.0, 0.1, 0.5, 0.6].map(|level| Log {
        times: (0..1000).map(f64::from).collect(),
        columns: vec![(0..1000).map(|row| level + f64::from(row % 2)).collect()],
    });
    let context = Context::default();
    let runner = Runner::new(&context, Engine::Native);
    let traces = traces(&context, &logs);

    let sampler = Sampler::new(runner, &traces, &[signal("x")], Span::default()).unwrap();
    let indices = [0, 1, 2, 3];
    let panel = sampler.panel(&indices).unwrap();
    let calibrator = Calibrator::new(&sampler, &panel, &indices);

    // The troughs are not missed, so a threshold on them stays.
    for (side, is_moved) in [(Side::Above, true), (Side::Below, false)] {
        let comparison = Comparison {
            series: Series::raw(Source::Signal(0)),
            side,
            threshold: 0.3,
        };
        let atom = Atom::eventually(Window::WHOLE, comparison);

        for rule in [atom, atom.negated()].map(Rule::Atom) {
            let formula = calibrator.formula(&rule).unwrap();
            let expected = indices.map(|trace| rule.robustness(&panel, trace) > 0.0);
            assert_eq!(runner.verdicts(&traces, &formula).unwrap(), expected);
            assert_eq!(formula != rule.formula(&panel), is_moved);
        }
    }
}

/// A log by tenths, in which `y` may start late. It has no other empty cells: the engine takes a
/// mean only at real samples, so there a panel is only close to it.
fn random_log(rng: &mut Xoshiro256PlusPlus) -> Log {
    let length = rng.random_range(6..24);
    let x = Vec::from_iter((0..length).map(|_| rng.random_range(-2.0..2.0)));
    let mut y = Vec::from_iter((0..length).map(|_| rng.random_range(-2.0..2.0)));
    let on = Vec::from_iter((0..length).map(|_| f64::from(rng.random_bool(0.6))));

    if rng.random_bool(0.3) {
        y[..3].fill(f64::NAN);
    }
    Log {
        times: (0..length).map(|row| row as f64 / 10.0).collect(),
        columns: vec![x, y, on],
    }
}

fn random_series(rng: &mut Xoshiro256PlusPlus) -> Series {
    let source = match rng.random_range(0..11) {
        0 => return Series::raw(Source::Signal(2)),
        1 => return Series::raw(Source::Running),
        2 | 3 => Source::Difference(0, 1),
        other => Source::Signal(other % 2),
    };
    let baseline = match rng.random_range(0..5) {
        0 => Baseline::Earlier(rng.random_range(1..5)),
        1 => Baseline::Average(rng.random_range(2..6)),
        2 if matches!(source, Source::Signal(_)) => Baseline::Initial,
        _ => Baseline::Zero,
    };
    Series {
        source,
        baseline,
        is_absolute: rng.random_bool(0.25),
        smoothing: rng.random_bool(0.3).then(|| rng.random_range(2..6)),
    }
}

fn random_comparison(rng: &mut Xoshiro256PlusPlus) -> Comparison {
    Comparison {
        series: random_series(rng),
        side: [Side::Above, Side::Below][rng.random_range(0..2)],
        threshold: f64::from(rng.random_range(-2..=2)) / 2.0,
    }
}

fn random_atom(rng: &mut Xoshiro256PlusPlus) -> Atom {
    let start = rng.random_range(0..10);
    let end = rng
        .random_bool(0.7)
        .then(|| start + rng.random_range(0..12));

    let min_gap = rng.random_range(0..3);
    let sequel = rng.random_bool(0.4).then(|| Sequel {
        min_gap,
        max_gap: min_gap + rng.random_range(0..4),
        comparison: random_comparison(rng),
    });

    let atom = Atom {
        lasting: rng.random_range(0..6usize).saturating_sub(2),
        sequel,
        ..Atom::eventually(Window { start, end }, random_comparison(rng))
    };
    if rng.random() { atom.negated() } else { atom }
}

fn random_rule(rng: &mut Xoshiro256PlusPlus, depth: usize) -> Rule {
    if depth == 0 || rng.random_bool(0.6) {
        return Rule::Atom(random_atom(rng));
    }

    let parts = vec![random_rule(rng, depth - 1), random_rule(rng, depth - 1)];
    if rng.random() {
        Rule::All(parts)
    } else {
        Rule::Any(parts)
    }
}

#[test]
fn a_rule_has_the_robustness_that_the_engine_gives_its_formula() {
    let context = Context::default();
    let runner = Runner::new(&context, Engine::Interp);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(14);

    let logs = Vec::from_iter((0..12).map(|_| random_log(&mut rng)));
    let traces = traces(&context, &logs);
    let panel = whole_panel(runner, &traces, &NAMES);

    let mut finite = 0;
    for _ in 0..300 {
        let rule = random_rule(&mut rng, 2);
        let formula = rule.formula(&panel);
        let engine = Evaluation::new(runner, &traces, &formula).unwrap();

        for (trace, &expected) in engine.robustness.iter().enumerate() {
            let found = rule.robustness(&panel, trace);
            assert!(
                found == expected || (found - expected).abs() < 1e-9,
                "{} on trace {trace}: {found}, where the engine gives {expected}",
                formula.reading()
            );
            finite += usize::from(expected.is_finite());
        }
    }
    assert!(finite > 1000, "infinities alone would prove little");
}
