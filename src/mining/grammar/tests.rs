use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::logic::{Interpolation, Signal, Term};

const X: Source = Source::Signal(0);
const Y: Source = Source::Signal(1);
const FLAG: Source = Source::Signal(2);

fn signal(name: &str, kind: SignalKind) -> PanelSignal {
    let signal = Signal {
        name: name.into(),
        boolean: kind == SignalKind::Boolean,
        column_name: name.into(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    let term = Term::signal(signal, Span::default());
    PanelSignal { term, kind }
}

/// Traces of unequal lengths with gaps, over `x`, `y` and the Boolean `on`.
fn random_panel(random: &mut Random) -> Panel {
    let mut traces = Vec::new();
    for _ in 0..random.random_range(1..40) {
        let mut trace = vec![Vec::new(); 3];
        for _ in 0..random.random_range(1..30) {
            trace[0].push(random.random_range(4.0..6.0));
            trace[1].push(random.random_range(3.0..6.0));
            trace[2].push(f64::from(random.random_bool(0.7)));
        }

        for sample in trace.iter_mut().flatten() {
            if random.random_bool(0.05) {
                *sample = f64::NAN;
            }
        }
        traces.push(trace);
    }

    let signals = vec![
        signal("x", SignalKind::Real),
        signal("y", SignalKind::Real),
        signal("on", SignalKind::Boolean),
    ];
    Panel::new(signals, 0.1, traces)
}

fn random_comparison(random: &mut Random) -> Comparison {
    let source = [X, Y, FLAG, Source::Difference(0, 1), Source::Running][random.random_range(0..5)];
    let steps = random.random_range(1..8);
    let baselines = [
        Baseline::Zero,
        Baseline::Initial,
        Baseline::Earlier(steps),
        Baseline::Average(steps),
    ];

    let mut series = Series::raw(source);
    if source != FLAG && source != Source::Running {
        series.baseline = baselines[random.random_range(0..4)];
        series.is_absolute = random.random();
        series.smoothing = random.random_bool(0.5).then(|| random.random_range(2..9));
    }

    Comparison {
        series,
        side: [Side::Above, Side::Below][random.random_range(0..2)],
        threshold: random.random_range(-1.0..6.0),
    }
}

fn random_atom(random: &mut Random) -> Atom {
    let start = random.random_range(0..32);
    let end = start + random.random_range(0..12);
    let min_gap = random.random_range(0..4);
    let sequel = Sequel {
        min_gap,
        max_gap: min_gap + random.random_range(0..6),
        comparison: random_comparison(random),
    };

    Atom {
        is_negated: random.random(),
        window: Window {
            start,
            end: random.random_bool(0.7).then_some(end),
        },
        lasting: random.random_range(0..7),
        first: random_comparison(random),
        sequel: random.random_bool(0.5).then_some(sequel),
    }
}

fn assert_near(fast: f64, plain: f64, atom: &Atom) {
    let is_near = fast == plain || (fast - plain).abs() < 1e-4;
    assert!(is_near, "{fast} is not {plain} for {atom:?}");
}

#[test]
fn a_batch_agrees_with_the_plain_robustness() {
    let mut random = Random::seed_from_u64(1);
    for _ in 0..20 {
        let panel = random_panel(&mut random);
        let batch = Batch::new(&panel, Scales::of(&panel).shared());
        let unit = batch.scales().source(X).unit;

        for _ in 0..30 {
            let atom = random_atom(&mut random);
            let fast = batch.robustness(&atom);

            for (trace, &fast) in fast[..panel.len()].iter().enumerate() {
                let plain = atom.robustness(&panel, trace);
                assert_near(f64::from(fast) * unit, plain, &atom);
            }
        }
    }
}

#[test]
fn features_agree_with_the_plain_robustness() {
    let mut random = Random::seed_from_u64(2);
    for _ in 0..4 {
        let panel = random_panel(&mut random);
        let batch = Batch::new(&panel, Scales::of(&panel));
        let catalogue = Catalogue::new(&panel, 3000);
        let features = catalogue.map_features(&Context::default(), &batch, Some);

        let features = features.unwrap();
        assert!((1000..=3000).contains(&features.len()));
        for feature in features {
            let trace = random.random_range(0..panel.len());
            let atom = feature.above(0.25).negated();
            let fast = f64::from(0.25 - feature.values[trace]) * feature.unit;
            assert_near(fast, atom.robustness(&panel, trace), &atom);
        }
    }
}

#[test]
fn a_negation_is_pushed_down_to_the_comparisons() {
    let panel = random_panel(&mut Random::seed_from_u64(3));
    let high = Comparison {
        series: Series::raw(X),
        side: Side::Above,
        threshold: 5.0,
    };
    let sequel = Sequel {
        min_gap: 1,
        max_gap: 3,
        comparison: Comparison {
            series: Series::raw(FLAG),
            ..high
        },
    };

    let lasting = Atom {
        lasting: 3,
        ..Atom::eventually(Window::closed(2, 7), high)
    };
    let sequence = Atom {
        sequel: Some(sequel),
        ..Atom::eventually(Window::WHOLE, high)
    };
    let rule = Rule::All(vec![Rule::Atom(lasting), Rule::Atom(sequence)]);
    let negation = Rule::Any(
        [lasting, sequence]
            .map(|it| Rule::Atom(it.negated()))
            .to_vec(),
    );

    assert_eq!(
        rule.formula(&panel).reading(),
        "F (x > 5 and F[0.1, 0.3] on) and F[0.2, 0.7] G[0, 0.3] x > 5"
    );
    assert_eq!(
        negation.formula(&panel).reading(),
        "G (x > 5 -> G[0.1, 0.3] not on) or G[0.2, 0.7] F[0, 0.3] x < 5"
    );
}

#[test]
fn the_roundest_number_has_the_fewest_digits() {
    assert_eq!(roundest(22.3, 27.9), 25.0);
    assert_eq!(roundest(0.2871, 0.3104), 0.3);
    assert_eq!(roundest(-0.4, 7.0), 0.0);
    assert_eq!(roundest(-1236.0, -1231.5), -1235.0);
    assert_eq!(roundest(1e9 + 0.11, 1e9 + 0.135), 1_000_000_000.12);
    assert_eq!(roundest(0.123, 0.123), 0.123);
}
