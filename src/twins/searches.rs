//! Each search, on the native engine, against a scan of the whole grid on the reference.

use super::random::{Random, text};
use crate::engine::codegen::Native;
use crate::engine::monitor::{Program, Question};
use crate::engine::reference::Reference;
use crate::engine::search::{Axis, NEVER, Oracle, Probe, Ranking, Space, boundary};
use crate::logic::{Core, Expr, Extent, Grid, Order, Parameter, Range, Sort, Template};

/// A random template, if the checker would call it monotone.
pub fn space(random: &mut Random) -> Option<Space> {
    space_of(random, |random| {
        let depth = 1 + random.below(3);
        random.formula(depth)
    })
}

pub fn space_of(random: &mut Random, body: impl FnOnce(&mut Random) -> Expr) -> Option<Space> {
    let grids = [
        (-2.0, 2.0, 0.5),
        (-1.1, 1.0, 0.3),
        (0.0, 0.7, 0.1),
        (-0.1, 1.0, 0.15),
    ];
    let kinds: Vec<usize> = (0..1 + random.below(3)).map(|_| random.below(4)).collect();
    (random.values, random.times) = (0..kinds.len()).partition(|index| kinds[*index] < 2);
    let parameter = |(index, kind): (usize, &usize)| {
        let (low, high, step) = grids[*kind];
        let range = Range {
            ends: Some((low, high)),
            step: Some(step),
        };
        Parameter {
            name: format!("p{index}"),
            sort: Sort::Number,
            declared: None,
            range,
            span: Default::default(),
        }
    };
    let parameters = kinds.iter().enumerate().map(parameter).collect();
    let template = Template {
        name: "shape".into(),
        bound: Vec::new(),
        parameters,
        body: body(random),
    };
    let axis = |((parameter, kind), polarity): ((&Parameter, &usize), Option<_>)| {
        let (low, high, step) = grids[*kind];
        Some(Axis {
            name: parameter.name.clone(),
            grid: Grid::new(low, high, step).unwrap(),
            polarity: polarity?,
        })
    };
    let axes = template
        .parameters
        .iter()
        .zip(&kinds)
        .zip(template.polarities())
        .map(axis)
        .collect::<Option<_>>()?;
    Some(Space {
        template,
        axes,
        is_clipped: false,
    })
}

fn every_point(space: &Space) -> Vec<Vec<usize>> {
    space.axes.iter().fold(vec![Vec::new()], |points, axis| {
        points
            .iter()
            .flat_map(|point| (0..=axis.weakest()).map(move |rank| [&point[..], &[rank]].concat()))
            .collect()
    })
}

fn below(a: &[usize], b: &[usize]) -> bool {
    a.iter().zip(b).all(|(a, b)| a <= b)
}

#[test]
fn searches_find_what_a_scan_of_the_grid_finds() {
    super::cases(300).for_each(agree);
}

/// The shape whose width is solved for with the end of the trace as one more source.
#[test]
fn searches_over_windows_that_are_cut_do_too() {
    for mut random in super::cases(150) {
        if let Some(space) = space_of(&mut random, Random::nested_windows) {
            agree_on(random, &space);
        }
    }
}

pub fn agree(mut random: Random) {
    if let Some(space) = space(&mut random) {
        agree_on(random, &space);
    }
}

fn agree_on(mut random: Random, space: &Space) {
    let (axes, grid) = (&space.axes, every_point(space));
    let core = Core::new(
        &space.template.body,
        axes.iter()
            .map(|axis| Extent::new(axis.grid.low(), axis.grid.high()))
            .collect(),
    );
    let questions = Question::of_search(axes.len());
    let (native, reference) = (
        Native::compile(&core, &questions).unwrap(),
        Reference(core.clone()),
    );
    let traces: Vec<_> = (0..3).map(|_| random.trace(8)).collect();
    let [mut fast, mut plain] =
        [native.monitor(), reference.monitor()].map(|monitor| Probe::new(monitor, &core, axes));
    for trace in &traces {
        let case = format!(
            "seed {}: {} on {trace:?}",
            random.seed,
            text(&space.template.body)
        );
        [&mut fast, &mut plain]
            .into_iter()
            .for_each(|probe| probe.monitor.load(&trace.samples(&core)));
        let (holding, failing): (Vec<_>, Vec<_>) =
            grid.iter().cloned().partition(|point| plain.holds(point));
        let front: Vec<Vec<usize>> = holding
            .iter()
            .filter(|point| {
                !holding
                    .iter()
                    .any(|other| other != *point && below(other, point))
            })
            .cloned()
            .collect();
        assert!(
            !failing
                .iter()
                .any(|point| front.iter().any(|strong| below(strong, point))),
            "wrong polarity, {case}"
        );
        assert_eq!(
            boundary(&mut fast, space.weakest(), 10_000).ok(),
            Some(front),
            "{case}"
        );

        let first = random.below(axes.len());
        let sequence: Vec<usize> = (0..axes.len())
            .map(|axis| (first + axis) % axes.len())
            .collect();
        let tenths: Vec<i64> = sequence.iter().map(|_| random.pick(&[2, 10, 30])).collect();
        for tenths in [&[][..], &tenths] {
            let names = sequence
                .iter()
                .map(|axis| (axes[*axis].name.clone(), Default::default()))
                .collect();
            let order = Order {
                names,
                weights: tenths.iter().map(|tenths| *tenths as f64 / 10.0).collect(),
            };
            let key = |point: &&Vec<usize>| {
                let hundredths = |axis: usize| {
                    (axes[axis].polarity.sign() * axes[axis].value(point[axis]) * 100.0).round()
                        as i64
                };
                let sum: i64 = sequence
                    .iter()
                    .zip(tenths)
                    .map(|(axis, weight)| weight * hundredths(*axis))
                    .sum();
                (
                    sum,
                    sequence.iter().map(|axis| point[*axis]).collect::<Vec<_>>(),
                )
            };
            let mut found = space.weakest();
            assert!(
                Ranking::new(space, &order)
                    .unwrap()
                    .project(&mut fast, axes, &mut found, 10_000)
                    .is_ok()
            );
            assert_eq!(
                found,
                holding
                    .iter()
                    .min_by_key(key)
                    .cloned()
                    .unwrap_or(vec![NEVER; axes.len()]),
                "{order:?}, {case}"
            );
        }
    }
}
