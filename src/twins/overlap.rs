//! Windows that share their work, against the same windows one by one.

use std::collections::HashMap;
use std::sync::Arc;

use super::random::{Random, number, text};
use super::searches::space_of;
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::data::batch::{Batch, Traces};
use crate::data::traces::{ColumnRef, Dataset, TraceSlices};
use crate::engine::job::Engine;
use crate::engine::monitor::{Program, Question};
use crate::engine::overlap::{Overlapping, Policy};
use crate::engine::search::{Axis, Known, Oracle, Probe};
use crate::logic::{Core, Formula, Interval, Quantifier, Samples};

/// Windows of two traces: of one size or of many, with ends on rows or between them.
fn windows(random: &mut Random, context: &Context) -> Traces {
    let traces = [(); 2].map(|()| random.trace(120));
    let times = traces.each_ref().map(|trace| {
        let ticks = trace.ticks.iter();
        Vec::from_iter(ticks.map(|tick| *tick as f64 / 1000.0))
    });
    let columns = traces.each_ref().map(|trace| {
        let [x, y, b] = &trace.columns;
        [("x", &x[..]), ("y", &y[..]), ("b", &b[..])]
    });
    let slices = [0, 1].map(|index| TraceSlices {
        name: ["one", "other"][index],
        label: None,
        times: &times[index],
        columns: &columns[index],
    });

    let max_gap = random.pick(&[f64::INFINITY, f64::INFINITY, 0.3]);
    let dataset = Dataset::from_slices(context, "test", &slices, Some(max_gap)).unwrap();
    let by_name = ["x", "y", "b"].map(|name| (name.into(), ColumnRef::Name(name.into())));
    let traces = Traces::new(dataset, HashMap::from(by_name));

    let size = random.pick(&[0.7, 1.0, 2.5, 4.03]);
    let every = random.pick(&[0.1, 0.2, 0.33]);
    if random.one_in(2) {
        return traces
            .windows(context, size, 0.0, every, Span::default())
            .unwrap();
    }

    let moments = [0, 1].map(|index| {
        let stride = traces.clock(index).tick.count(every).max(1) as usize;
        Vec::from_iter((0..=traces.span(index).1).step_by(stride).take(100))
    });
    let before = random.pick(&[0.0, 0.25]);
    traces
        .windows_from(context, &moments, size, before, Span::default())
        .unwrap()
}

/// Most often one with an outer `F` or `G` that spans the window.
fn formula(random: &mut Random) -> Formula {
    let depth = random.below(4);
    let inner = random.formula(depth);
    let quantifier = random.pick(&[Quantifier::Exists, Quantifier::ForAll]);

    match random.below(6) {
        0 => inner,
        1 => random.nested_windows(),
        2 => inner.within(quantifier, random.interval()),
        _ => inner.within(
            quantifier,
            Interval::closed(number(0.0), number(f64::INFINITY)),
        ),
    }
}

/// Calls `check` with a probe that shares and one that does not, on each window in turn.
fn compare(
    random: &mut Random,
    mut core: Core,
    axes: &[Axis],
    questions: &[Question],
    check: impl Fn(&mut Random, [&mut Probe; 2], &Samples, &str),
) {
    let context = Context::default();
    let windows = windows(random, &context);
    let batch = Batch::of(&context, &windows, &mut core).unwrap();

    let whole = Engine::Native.program(&context, &core, questions, Span::default());
    let whole: Arc<dyn Program + Send> = whole.unwrap().into();
    let policy = random.pick(&[
        Policy::Always,
        Policy::Always,
        Policy::Always,
        Policy::Thrifty,
    ]);
    let sharing = Overlapping::new(&context, whole.clone(), &[&core], axes, policy);

    let mut shared = Probe::new(&context, sharing.monitor(), &core, axes);
    let mut plain = Probe::new(&context, whole.monitor(), &core, axes);
    let mut samples = Samples::default();
    let formula = text(core.source());
    for index in 0..batch.len() {
        shared.monitor.visit(&batch, index, &mut samples);
        plain.monitor.visit(&batch, index, &mut samples);

        let case = format!("seed {}, window {index}: {formula}", random.seed);
        check(random, [&mut shared, &mut plain], &samples, &case);
    }
}

fn monitor_alike(mut random: Random, formula: fn(&mut Random) -> Formula) {
    let core = Core::new(&formula(&mut random), Vec::new());
    let questions = [
        Question::Verdict,
        Question::Robustness,
        Question::VerdictOverTime,
    ];

    compare(
        &mut random,
        core,
        &[],
        &questions,
        |random, mut probes, samples, case| {
            let length = samples.end - samples.origin;
            let start = 2 * samples.origin + random.pick(&[0, 0, 1, length / 5]);
            let end = 2 * samples.end + 1 - random.pick(&[0, 0, 1, length / 4]);
            let verdict = random.one_in(2);

            let [shared, plain] = probes.each_mut().map(|probe| {
                let monitor = &mut probe.monitor;
                (
                    monitor.holds(),
                    monitor.robustness(),
                    monitor.tally(start..end, verdict),
                )
            });
            assert_eq!(shared, plain, "{case}");
        },
    );
}

fn search_alike(mut random: Random) {
    let Some(space) = space_of(&mut random, formula) else {
        return;
    };
    let core = Core::new(space.template.body(), space.extents());
    let questions = Question::of_search(space.axes.len());

    compare(
        &mut random,
        core,
        &space.axes,
        &questions,
        |_, mut probes, _, case| {
            let mut point = space.weakest();
            for axis in 0..point.len() {
                let [shared, plain] = probes
                    .each_mut()
                    .map(|probe| probe.tighten(&point, axis, Known::Nothing));
                assert_eq!(shared, plain, "axis {axis} at {point:?}, {case}");
                point[axis] = plain.unwrap().unwrap_or(point[axis]);
            }
        },
    );
}

#[test]
fn windows_that_share_have_their_own_verdicts_and_robustness() {
    super::cases(60).for_each(|random| monitor_alike(random, formula));
}

#[test]
fn windows_that_share_have_their_own_limits() {
    super::cases(60).for_each(search_alike);
}

#[test]
fn windows_of_linear_signals_do_too() {
    for mut random in super::cases(30) {
        random.linear_signals = 1 + random.below(2);
        match random.one_in(2) {
            true => monitor_alike(random, formula),
            false => search_alike(random),
        }
    }
}

#[test]
fn comparisons_of_lines_share_their_robustness() {
    for mut random in super::cases(30) {
        random.linear_signals = 2;
        monitor_alike(random, |random| {
            let [one, other] = [(); 2].map(|()| random.formula(0));
            let quantifier = random.pick(&[Quantifier::Exists, Quantifier::ForAll]);
            one.or(&other).within(quantifier, random.interval())
        });
    }
}
