//! Blocks of traces, each at a point of its own, against the reference on one trace at a time.

use super::random::{Random, text};
use super::searches::{space, space_of};
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::data::batch::Traces;
use crate::data::traces::{ColumnRef, Dataset, TraceSlices};
use crate::engine::job::{Engine, Evidence, Runner};
use crate::engine::lanes::{LANES, Lanes, Members, Row, on_clock_of};
use crate::engine::search::{Known, Oracle, Probe, Space};
use crate::logic::{
    Core, Direction, Extent, Formula, FormulaKind, Grid, Interval, Order, Samples, Term, Until,
};
use crate::mining::{Projection, Verdicts};

/// The reference is slow, so only these lanes are checked.
const CHECKED: [usize; 3] = [0, 6, LANES - 1];

#[test]
fn blocks_answer_as_the_reference_does() {
    let mut taken = 0;
    let mut drawn = 0;
    for mut random in super::cases(600) {
        let space = match random.below(5) {
            0 => space_of(&mut random, Random::nested_windows),
            2 => space_of(&mut random, endless_until),
            1 => space_of(&mut random, later_formula),
            _ => space(&mut random),
        };
        if let Some(space) = space {
            drawn += 1;
            taken += usize::from(agree(random, space));
        }
    }
    assert!(3 * taken > 2 * drawn, "blocks took {taken} of {drawn}");
}

fn later_formula(random: &mut Random) -> Formula {
    let depth = 1 + random.below(3);
    let formula = random.formula(depth);
    random.later(formula)
}

/// One that `turning` takes, with a bound on its right.
fn endless_until(random: &mut Random) -> Formula {
    let [low, high] = [0.0, f64::INFINITY].map(|it| Term::number(it, Span::default()));
    let depth = random.below(2);
    let until = FormulaKind::Until(Until {
        direction: Direction::Future,
        interval: Interval::closed(low, high),
        left: random.formula(depth),
        right: random.formula(0).and(&random.nested_windows()),
    });

    let until = Formula::new(until, Span::default());
    match random.below(3) {
        0 => until.not(),
        1 => random.formula(0).or(&until),
        _ => until,
    }
}

/// False if no block takes the template on its random clock.
fn agree(mut random: Random, mut space: Space) -> bool {
    // So many ranks need the wider integers.
    if let Some(axis) = space.axes.iter_mut().find(|axis| axis.grid.low() == -2.0)
        && random.one_in(3)
    {
        axis.grid = Grid::new(-2.0, 2.0, 0.0001).unwrap();
    }

    let core = Core::new(space.template.body(), space.extents());
    let cores = std::slice::from_ref(&core);
    let extent = Extent::new(-2.0, random.pick(&[2.0, 2.0, 1e5]));
    let Some(lanes) = Lanes::new(cores, &space.axes, &[extent; 3], LANES) else {
        return false;
    };

    let clock = random.trace(12);
    let traces = Vec::from_iter((0..2 * LANES).map(|_| random.trace_like(&clock)));
    let samples: Vec<Samples> = traces.iter().map(|trace| trace.samples(&core)).collect();
    let Some(mut block) = on_clock_of(&lanes, &samples[0]) else {
        return false;
    };

    let context = Context::default();
    let reference = Engine::Interp.program(&context, &core, &[], Span::default());
    let reference = reference.unwrap();
    let mut plain = Probe::new(&context, reference.monitor(), &core, &space.axes);

    // One block serves both sets of traces, so what it keeps from one to the next is tested too.
    let mut points = random_points(&mut random, &space);
    for (first, own) in samples.chunks(LANES).enumerate() {
        let columns = Vec::from_iter(own.iter().flat_map(|it| it.columns.iter().copied()));
        let members = Members {
            columns: &columns,
            inputs: core.inputs().len(),
            count: LANES,
        };
        block.load(members, Members::default());

        for axis in 0..space.axes.len() {
            let before = points.clone();
            let verdicts = block.holds(0, &points);
            let are_found = block.tighten(0, &mut points, axis, Known::Nothing);

            for lane in CHECKED {
                let point = Vec::from_iter(before.iter().map(|ranks| ranks[lane] as usize));
                plain.monitor.load(&own[lane]);
                let holds = plain.holds(&point).unwrap();
                let least = plain.tighten(&point, axis, Known::Nothing).unwrap();

                let found = are_found[lane].then_some(points[axis][lane] as usize);
                assert!(
                    (verdicts[lane], found) == (holds, least),
                    "seed {}: {} from {point:?} on axis {axis} gives {}, {found:?} for {holds}, {least:?} on {:?}",
                    random.seed,
                    text(core.source()),
                    verdicts[lane],
                    traces[first * LANES + lane]
                );
            }
            points[axis] = random_points(&mut random, &space)[axis];
        }
    }
    true
}

/// On some axes all traces are at the weakest rank, as they are when a search starts.
fn random_points(random: &mut Random, space: &Space) -> Vec<Row<i32>> {
    let mut points = Vec::new();
    for axis in &space.axes {
        let mut ranks = [axis.weakest() as i32; LANES];
        match random.below(3) {
            0 => ranks.fill_with(|| random.below(axis.grid.len()) as i32),
            1 => ranks.fill(random.below(axis.grid.len()) as i32),
            _ => {}
        }
        points.push(ranks);
    }
    points
}

#[test]
fn projections_by_blocks_are_those_of_one_trace_at_a_time() {
    let context = Context::default();
    let mut by_blocks = 0;
    let mut pending = 0;
    for mut random in super::cases(60) {
        let space = match random.below(2) {
            0 => space_of(&mut random, Random::nested_windows),
            _ => space(&mut random),
        };
        let Some(space) = space else { continue };

        let traces = runs_of_traces(&mut random, &context);
        let first = &space.axes[random.below(space.axes.len())];
        let order = Order {
            names: vec![(first.name.clone(), Span::default())],
            weights: Vec::new(),
        };
        let [fast, plain] = [Engine::Native, Engine::Interp].map(|engine| {
            let search = Runner::new(&context, engine).search(&traces, &space.template);
            let (space, job) = search.unwrap();
            Projection::new(space, job.into(), &order, Span::default()).unwrap()
        });

        let case = format!("seed {}: {}", random.seed, text(space.template.body()));
        assert!(fast.points().eq(plain.points()), "{case}");

        let mut too_short = fast.too_short().unwrap();
        too_short.sort_unstable();
        assert_eq!(too_short, plain.too_short().unwrap(), "{case}");

        let point = Vec::from_iter(space.axes.iter().map(|it| random.below(it.grid.len())));
        let [ours, theirs] = [&fast, &plain].map(|it| Verdicts::new(it, &[&point]).unwrap());
        assert!(ours.at(0).eq(theirs.at(0)), "{case}");

        by_blocks += usize::from(fast.evidence.contains(&Evidence::Settled));
        pending += usize::from(fast.evidence.contains(&Evidence::Pending));
    }
    assert!(by_blocks >= 20 && pending >= 2, "{by_blocks}, {pending}");
}

/// A run of traces on one clock, which ends in part of a block. At times it is long, and other clocks
/// come before and after it. At times some values are unknown.
fn runs_of_traces(random: &mut Random, context: &Context) -> Traces {
    let lengths: &[usize] = if random.one_in(10) {
        &[3, 170, 1]
    } else {
        &[19]
    };
    let mut traces = Vec::new();
    for length in lengths {
        let clock = random.trace(6);
        traces.extend((0..*length).map(|_| random.trace_like(&clock)));
    }
    if random.one_in(4) {
        for trace in traces
            .iter_mut()
            .filter(|trace| trace.ticks.len() > 1)
            .step_by(2)
        {
            trace.columns[0][0] = f64::NAN;
        }
    }

    let signals = ["x", "y", "b"];
    let mut owned = Vec::new();
    for (index, trace) in traces.iter().enumerate() {
        let times = Vec::from_iter(trace.ticks.iter().map(|tick| *tick as f64 / 1000.0));
        let columns = Vec::from_iter(
            signals
                .into_iter()
                .zip(trace.columns.iter().map(Vec::as_slice)),
        );
        owned.push((index.to_string(), times, columns));
    }
    let slices = owned.iter().map(|(name, times, columns)| TraceSlices {
        name,
        label: None,
        times,
        columns,
    });

    let dataset = Dataset::from_slices(context, "test", &Vec::from_iter(slices), None);
    let by_name = signals.map(|name| (name.into(), ColumnRef::Name(name.into())));
    Traces::new(dataset.unwrap(), by_name.into())
}
