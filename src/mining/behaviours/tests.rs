//! Behaviours that are planted in generated traces, and awkward panels.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Span;
use crate::logic::{Interpolation, Signal, Term};
use crate::mining::clusterers::Contingency;
use crate::mining::grammar::{Panel, PanelSignal, SignalKind};

const LENGTH: usize = 30;

type Random = Xoshiro256PlusPlus;

fn signal(name: &str) -> PanelSignal {
    let signal = Signal {
        name: name.into(),
        boolean: false,
        column_name: name.into(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    PanelSignal {
        term: Term::signal(signal, Span::default()),
        kind: SignalKind::Real,
    }
}

fn panel(traces: Vec<Vec<Vec<f64>>>) -> Panel {
    let signals = (0..traces[0].len()).map(|index| signal(&format!("x{index}")));
    Panel::new(signals.collect(), 1.0, traces)
}

fn noise(random: &mut Random) -> Vec<f64> {
    (0..LENGTH)
        .map(|_| random.random_range(-0.1..0.1))
        .collect()
}

/// Class 0 is flat, class 1 has a bump and class 2 a dip, each at any time.
fn event(random: &mut Random, class: usize) -> Vec<f64> {
    let mut samples = noise(random);
    let start = random.random_range(5..LENGTH - 8);
    for sample in &mut samples[start..start + 4] {
        *sample += [0.0, 1.0, -1.0][class];
    }
    samples
}

fn events(classes: &[usize]) -> Vec<Vec<Vec<f64>>> {
    let mut random = Random::seed_from_u64(1);
    let traces = classes.iter().map(|&class| vec![event(&mut random, class)]);
    traces.collect()
}

fn in_turns(traces: usize, classes: usize) -> Vec<usize> {
    (0..traces).map(|trace| trace % classes).collect()
}

fn best(panel: &Panel, k: Option<usize>) -> Grouping {
    groupings(&Context::default(), panel, k, 1, 0)
        .unwrap()
        .remove(0)
}

#[track_caller]
fn assert_finds(panel: &Panel, k: Option<usize>, classes: &[usize]) {
    let grouping = best(panel, k);
    let agreement = Contingency::new(&grouping.labels, classes).adjusted_rand_index();
    assert_eq!(agreement, 1.0, "{:?}", grouping.labels);

    for (cluster, rule) in grouping.rules.iter().enumerate() {
        for (trace, &label) in grouping.labels.iter().enumerate() {
            assert_eq!(rule.robustness(panel, trace) > 0.0, label == cluster);
        }
    }
}

#[test]
fn events_at_any_time_are_grouped_counted_and_named() {
    let classes = in_turns(48, 3);
    let panel = panel(events(&classes));
    assert_finds(&panel, Some(3), &classes);
    assert_finds(&panel, None, &classes);
}

#[test]
fn a_rare_behaviour_is_not_passed_over_for_an_even_split() {
    let classes: Vec<usize> = (0..60).map(|trace| usize::from(trace % 6 == 0)).collect();
    let panel = panel(events(&classes));
    assert_finds(&panel, None, &classes);
    assert_finds(&panel, Some(2), &classes);
}

#[test]
fn noise_is_one_behaviour() {
    assert_finds(&panel(events(&[0; 50])), None, &[0; 50]);
}

#[test]
fn a_smooth_range_of_slopes_is_one_behaviour() {
    let mut traces = events(&[0; 60]);
    for (slope, trace) in traces.iter_mut().enumerate() {
        for (time, sample) in trace[0].iter_mut().enumerate() {
            *sample += 0.002 * (slope * time) as f64;
        }
    }
    assert_finds(&panel(traces), None, &[0; 60]);
}

#[test]
fn one_telling_signal_is_found_among_noisy_and_constant_ones() {
    let classes = in_turns(24, 2);
    let mut random = Random::seed_from_u64(2);
    let mut traces = events(&classes);
    for trace in &mut traces {
        trace.extend((0..14).map(|_| noise(&mut random)));
        trace.push(vec![7.0; LENGTH]);
        trace.reverse();
    }
    assert_finds(&panel(traces), Some(2), &classes);
}

#[test]
fn a_handful_of_traces_of_each_kind_is_enough_beside_a_noisy_signal() {
    let classes = in_turns(12, 3);
    let mut random = Random::seed_from_u64(5);

    let mut traces = Vec::new();
    for &class in &classes {
        let level = noise(&mut random).into_iter().map(|it| it + class as f64);
        traces.push(vec![level.collect(), noise(&mut random)]);
    }
    assert_finds(&panel(traces), None, &classes);
}

#[test]
fn a_few_brief_glitches_are_a_behaviour() {
    let classes: Vec<usize> = (0..16).map(|trace| usize::from(trace % 4 == 0)).collect();
    let mut random = Random::seed_from_u64(6);

    let mut traces = Vec::new();
    for (index, &class) in classes.iter().enumerate() {
        let mut samples: Vec<f64> = (0..4).flat_map(|_| noise(&mut random)).collect();
        samples[10 + 7 * index] -= 10.0 * class as f64;
        traces.push(vec![samples]);
    }
    assert_finds(&panel(traces), None, &classes);
}

#[test]
fn a_sample_of_jitter_does_not_divide_a_behaviour() {
    let classes: Vec<usize> = (0..27).map(|trace| usize::from(trace < 9)).collect();
    let mut random = Random::seed_from_u64(7);

    let mut traces = Vec::new();
    for (index, &class) in classes.iter().enumerate() {
        let mut samples = noise(&mut random);
        for sample in &mut samples[..9 + index % 3] {
            *sample += 6.0 + 3.0 * class as f64;
        }
        traces.push(vec![samples]);
    }
    assert_finds(&panel(traces), None, &classes);
}

#[test]
fn gaps_and_unequal_lengths_do_not_hide_behaviours() {
    let classes = in_turns(30, 2);
    let mut traces = events(&classes);
    for (index, trace) in traces.iter_mut().enumerate() {
        trace[0].truncate(LENGTH - index % 5);
        trace[0][index % 3] = f64::NAN;
    }
    assert_finds(&panel(traces), Some(2), &classes);
}

#[test]
fn copies_stay_together_however_many_clusters_are_asked_for() {
    let classes = in_turns(24, 2);
    let originals = events(&[0, 1]);
    let panel = panel(classes.iter().map(|&it| originals[it].clone()).collect());

    for k in [None, Some(2), Some(3), Some(100)] {
        assert_finds(&panel, k, &classes);
    }
}

#[test]
fn two_traces_are_split_only_on_request() {
    let panel = panel(events(&[0, 1]));
    assert_finds(&panel, Some(2), &[0, 1]);
    assert_finds(&panel, None, &[0, 0]);
}

#[test]
fn traces_that_do_not_differ_are_one_behaviour_with_no_anomaly() {
    for value in [0.0, 1e300, f64::NAN, f64::INFINITY] {
        for count in [1, 2, 5] {
            let panel = panel(vec![vec![vec![value; count]; 2]; count]);
            assert_finds(&panel, None, &vec![0; count]);
            assert_finds(&panel, Some(2), &vec![0; count]);

            let found = anomalies(&Context::default(), &panel).unwrap();
            assert_eq!(found.len(), count);
            assert!(found.iter().all(|it| it.score == 0.0 && it.rule.is_none()));
        }
    }
}

#[test]
fn ragged_panels_of_extreme_values_get_whole_answers() {
    let values = [0.0, 1.0, -1e308, 1e-310, f64::NAN, f64::INFINITY];
    let mut random = Random::seed_from_u64(3);

    for count in 2..12 {
        let mut traces = Vec::new();
        for _ in 0..count {
            let length = random.random_range(1..=count);
            let samples = (0..length).map(|_| values[random.random_range(0..values.len())]);
            traces.push(vec![samples.collect()]);
        }
        let panel = panel(traces);

        for k in [None, Some(3)] {
            let grouping = best(&panel, k);
            assert_eq!(grouping.labels.len(), count);
            assert!((0.0..=1.0).contains(&grouping.score));
        }
        let found = anomalies(&Context::default(), &panel).unwrap();
        assert!(found.iter().all(|it| it.score.is_finite()));
    }
}

/// The strangest traces must be `odd`, and each must break a rule that all the usual ones keep.
#[track_caller]
fn assert_strangest(panel: &Panel, odd: &[usize]) {
    let found = anomalies(&Context::default(), panel).unwrap();

    for &trace in odd {
        let rule = found[trace].rule.as_ref().unwrap();
        assert!(rule.robustness(panel, trace) < 0.0);

        for usual in (0..panel.len()).filter(|it| !odd.contains(it)) {
            assert!(found[trace].score > found[usual].score);
            assert!(rule.robustness(panel, usual) > 0.0);
        }
    }
}

#[test]
fn two_traces_with_the_same_fault_do_not_hide_each_other() {
    let mut classes = in_turns(44, 2);
    classes[7] = 2;
    let mut traces = events(&classes);
    traces[20] = traces[7].clone();
    assert_strangest(&panel(traces), &[7, 20]);
}

#[test]
fn one_glitch_in_an_otherwise_idle_signal_is_the_strangest() {
    let mut random = Random::seed_from_u64(4);
    let mut traces = events(&in_turns(30, 2));
    for trace in &mut traces {
        trace.extend((0..3).map(|_| noise(&mut random)));
    }
    traces[11][2][17] = 2.0;
    assert_strangest(&panel(traces), &[11]);
}

#[test]
fn noise_has_no_high_score() {
    let found = anomalies(&Context::default(), &panel(events(&[0; 18]))).unwrap();
    assert!(found.iter().all(|it| it.score < 4.0));
}

#[test]
fn cancelled_work_stops() {
    let panel = panel(events(&in_turns(12, 2)));
    let context = Context::default();
    context.cancel();

    assert_eq!(
        groupings(&context, &panel, None, 1, 0).err(),
        Some(Cancelled)
    );
    assert_eq!(anomalies(&context, &panel).err(), Some(Cancelled));
}
