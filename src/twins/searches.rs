//! Each search, on the native engine, against a scan of the whole grid on the reference.

use super::random::{Random, text};
use super::trace::Trace;
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::engine::job::Engine;
use crate::engine::monitor::Question;
use crate::engine::search::{Axis, NEVER, Oracle, Probe, Ranking, Space, boundary};
use crate::logic::{Core, Formula, Grid, Order, Parameter, Range, Sort, Template};

type Point = Vec<usize>;

/// No search here comes near this.
const MAX_STEPS: usize = 10_000;

/// The low end, the high end and the step. Of each pair, the second has a short last step.
const GRIDS: [[f64; 3]; 4] = [
    [-2.0, 2.0, 0.5],
    [-1.1, 1.0, 0.3],
    [0.0, 0.7, 0.1],
    [-0.1, 1.0, 0.15],
];
/// The grids before this one are for values, and the rest for times.
const FIRST_TIME_GRID: usize = 2;

/// A random template, if the checker would call it monotone.
pub fn space(random: &mut Random) -> Option<Space> {
    space_of(random, |random| {
        let depth = 1 + random.below(3);
        random.formula(depth)
    })
}

pub fn space_of(random: &mut Random, body: impl FnOnce(&mut Random) -> Formula) -> Option<Space> {
    let count = 1 + random.below(3);
    let chosen: Vec<usize> = (0..count).map(|_| random.below(GRIDS.len())).collect();
    (random.values, random.times) = (0..count).partition(|index| chosen[*index] < FIRST_TIME_GRID);

    let mut parameters = Vec::new();
    let mut grids = Vec::new();
    for (index, grid) in chosen.into_iter().enumerate() {
        let [low, high, step] = GRIDS[grid];
        grids.push(Grid::new(low, high, step).unwrap());
        parameters.push(Parameter {
            name: format!("p{index}"),
            sort: Sort::Number,
            declared: None,
            range: Range {
                ends: Some((low, high)),
                step: Some(step),
                ..Range::default()
            },
            span: Span::default(),
        });
    }

    let template = Template::new("shape", parameters, body(random));
    let is_monotone = !template.polarities().contains(&None);
    is_monotone.then(|| Space::on_grids(&template, grids))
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

#[test]
fn searches_over_linear_signals_do_too() {
    for mut random in super::cases(200) {
        random.linear_signals = 1 + random.below(2);
        let space = match random.below(3) {
            0 => space_of(&mut random, Random::nested_windows),
            _ => space(&mut random),
        };
        if let Some(space) = space {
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
    let context = Context::default();
    let body = space.template.body();
    let core = Core::new(body, space.extents());
    let questions = Question::of_search(space.axes.len());
    let [native, reference] = [Engine::Native, Engine::Interp].map(|engine| {
        let program = engine.program(&context, &core, &questions, Span::default());
        program.unwrap()
    });

    // One probe serves every trace, so what it keeps from one to the next is tested too.
    let mut traces: Vec<_> = (0..3).map(|_| random.trace_for(&core, 8)).collect();
    if core.formula().has_line() {
        traces = traces.into_iter().map(Trace::refined).collect();
    }
    let mut fast = Probe::new(&context, native.monitor(), &core, &space.axes);
    let mut plain = Probe::new(&context, reference.monitor(), &core, &space.axes);

    for trace in &traces {
        let case = format!("seed {}: {} on {trace:?}", random.seed, text(body));
        fast.monitor.load(&trace.samples(&core));
        plain.monitor.load(&trace.samples(&core));

        let (holding, failing): (Vec<Point>, Vec<Point>) = every_point(space)
            .into_iter()
            .partition(|point| plain.holds(point).unwrap());
        let front = strongest(&holding);
        for point in &failing {
            let is_above_front = front.iter().any(|strong| is_below(strong, point));
            assert!(!is_above_front, "wrong polarity, {case}");
        }

        let found = boundary(&mut fast, space.weakest(), MAX_STEPS).unwrap();
        assert_eq!(found, Ok(front), "{case}");

        let weighted = PlainOrder::new(&mut random, space.axes.len());
        for order in [weighted.without_weights(), weighted] {
            order.check(space, &mut fast, &holding, &case);
        }
    }
}

fn every_point(space: &Space) -> Vec<Point> {
    let mut points = vec![Point::new()];
    for axis in &space.axes {
        let mut longer = Vec::new();
        for point in &points {
            longer.extend((0..=axis.weakest()).map(|rank| [&point[..], &[rank]].concat()));
        }
        points = longer;
    }
    points
}

fn is_below(point: &[usize], other: &[usize]) -> bool {
    point.iter().zip(other).all(|(own, other)| own <= other)
}

/// The points that have no other below them.
fn strongest(points: &[Point]) -> Vec<Point> {
    let mut front = points.to_vec();
    front.retain(|point| {
        let mut others = points.iter().filter(|other| *other != point);
        !others.any(|other| is_below(other, point))
    });
    front
}

/// An order whose sums are small whole numbers.
struct PlainOrder {
    sequence: Vec<usize>,
    /// The weight of each of those axes, or none for `lex`.
    tenths: Vec<i64>,
}

impl PlainOrder {
    fn new(random: &mut Random, axes: usize) -> Self {
        let mut sequence: Vec<usize> = (0..axes).collect();
        sequence.rotate_left(random.below(axes));
        Self {
            sequence,
            tenths: (0..axes).map(|_| random.pick(&[2, 10, 30])).collect(),
        }
    }

    fn without_weights(&self) -> Self {
        Self {
            sequence: self.sequence.clone(),
            tenths: Vec::new(),
        }
    }

    /// Holds the projection to the first of the points that hold.
    fn check(&self, space: &Space, probe: &mut Probe, holding: &[Point], case: &str) {
        let axes = &space.axes;
        let order = self.as_order(axes);
        let first = holding.iter().min_by_key(|point| self.key(axes, point));
        let expected = first.cloned().unwrap_or(vec![NEVER; axes.len()]);

        let mut found = space.weakest();
        let ranking = Ranking::new(space, &order).unwrap();
        let outcome = ranking.project(probe, axes, &mut found, MAX_STEPS);
        assert_eq!(outcome, Ok(Ok(())), "{order:?}, {case}");
        assert_eq!(found, expected, "{order:?}, {case}");
    }

    fn as_order(&self, axes: &[Axis]) -> Order {
        let names = self.sequence.iter().map(|axis| axes[*axis].name.clone());
        let weights = self.tenths.iter().map(|tenths| *tenths as f64 / 10.0);
        Order {
            names: names.map(|name| (name, Span::default())).collect(),
            weights: weights.collect(),
        }
    }

    /// The weighted sum, and then the ranks in sequence.
    fn key(&self, axes: &[Axis], point: &[usize]) -> Vec<i64> {
        let mut sum = 0;
        for (&axis, weight) in self.sequence.iter().zip(&self.tenths) {
            let value = axes[axis].polarity.sign() * axes[axis].value(point[axis]);
            sum += weight * (value * 100.0).round() as i64;
        }

        let ranks = self.sequence.iter().map(|axis| point[*axis] as i64);
        [sum].into_iter().chain(ranks).collect()
    }
}
