//! Spatial formulas on random graphs: the fast algorithms against the plain ones, nested with time, and
//! the plain `surround` against every region there is.

use std::collections::HashMap;
use std::sync::Arc;

use super::cases;
use super::random::{Random, named_signal, number, text};
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::base::graph::{Graph, Orientation};
use crate::data::batch::Traces;
use crate::data::traces::{Dataset, TraceSlices};
use crate::engine::job::{Engine, Runner};
use crate::logic::{
    Direction, Formula, FormulaKind, Interpolation, Interval, Openness, Quantifier, Relation,
    Signal, Spatial, SpatialOperator, Term, Until, Window,
};

/// Some places, all of which have an edge. Lengths are alike, or a few steps long, or unrelated.
fn graph(random: &mut Random, places: usize) -> Arc<Graph> {
    let lengths = random.pick(&[&[1.0][..], &[0.5, 1.0, 1.5], &[0.7, 1.0, 1.31, 2.0]]);
    let names: Vec<String> = (0..places).map(|place| place.to_string()).collect();

    let mut edges = Vec::new();
    for from in (0..places).chain(0..random.below(places + 1)) {
        let to = if random.one_in(3) {
            random.below(places)
        } else {
            (from + 1) % places
        };
        edges.push((
            names[from].as_str(),
            names[to].as_str(),
            random.pick(lengths),
        ));
    }

    let orientation = random.pick(&[Orientation::Directed, Orientation::Undirected]);
    Arc::new(Graph::of_named(edges, orientation).unwrap())
}

/// `x` and `y` at each place, at times that may be its own.
fn field(random: &mut Random, graph: &Arc<Graph>, rows: usize) -> Traces {
    let jitter = random.pick(&[1, 1, 2, 500]);
    let mut columns = Vec::new();
    for _ in graph.names() {
        let times =
            (0..rows).map(|row| (row * jitter + random.below(jitter)) as f64 / jitter as f64);
        let times: Vec<f64> = times.collect();
        let values = [(); 2].map(|()| {
            (0..rows)
                .map(|_| random.below(7) as f64)
                .collect::<Vec<_>>()
        });
        columns.push((times, values));
    }

    let signals: Vec<_> = columns
        .iter()
        .map(|(_, [x, y])| [("x", &x[..]), ("y", &y[..])])
        .collect();
    let slices = (0..graph.len()).map(|place| TraceSlices {
        name: &graph.names()[place],
        label: None,
        times: &columns[place].0,
        columns: &signals[place],
    });
    let max_gap = random.pick(&[f64::INFINITY, f64::INFINITY, 1.25]);
    let dataset = Dataset::from_slices(
        &Context::default(),
        "",
        &Vec::from_iter(slices),
        Some(max_gap),
    );
    Traces::new(dataset.unwrap(), HashMap::new())
        .on(graph)
        .unwrap()
}

fn interval(random: &mut Random) -> Interval<Term> {
    let low = random.pick(&[0.0, 0.0, 0.0, 1.0, 1.5, 2.0]);
    let width = random.pick(&[0.0, 1.0, 2.0, 3.5, 6.0, f64::INFINITY]);
    Interval {
        low: number(low),
        high: number(low + width),
        open: Openness {
            low: random.one_in(6),
            high: random.one_in(6),
        },
    }
}

fn atom(random: &mut Random, interpolation: Interpolation) -> Formula {
    let signal = Signal {
        interpolation,
        ..Signal::clone(named_signal(random.below(2)).as_signal().unwrap())
    };
    // No line is on such a level at a sample or halfway between two, so rounding turns no verdict.
    let level = number(random.below(6) as f64 + random.pick(&[0.137, 0.291]));
    Term::signal(signal, Span::default()).compare(Relation::Greater, &level)
}

fn spatial(
    operator: SpatialOperator,
    distances: Interval<Term>,
    mut sides: Vec<Formula>,
) -> Formula {
    sides.truncate(1 + usize::from(operator.is_infix()));
    let spatial = Spatial {
        operator,
        distances,
        sides,
    };
    Formula::new(FormulaKind::Spatial(spatial), Span::default())
}

fn formula(random: &mut Random, depth: usize, interpolation: Interpolation) -> Formula {
    if depth == 0 {
        return atom(random, interpolation);
    }

    let left = formula(random, depth - 1, interpolation);
    let right = formula(random, depth / 2, interpolation);
    let interval = interval(random);
    let direction = random.pick(&[Direction::Future, Direction::Future, Direction::Past]);

    let kind = match random.below(9) {
        0 => FormulaKind::Implies(left, right),
        1 => FormulaKind::Until(Until {
            direction,
            interval,
            left,
            right,
        }),
        2 | 3 => FormulaKind::Window(Window {
            quantifier: random.pick(&[Quantifier::Exists, Quantifier::ForAll]),
            direction,
            interval,
            operand: left,
        }),
        _ => {
            return spatial(
                random.pick(&SpatialOperator::ALL),
                interval,
                vec![left, right],
            );
        }
    };
    Formula::new(kind, Span::default())
}

/// It asks about a few moments somewhere in the trace, so that one wrong moment shows.
fn later(random: &mut Random, formula: &Formula, rows: usize) -> Formula {
    let start = random.below(2 * rows) as f64 / 2.0;
    let interval = Interval::closed(
        number(start),
        number(start + random.pick(&[0.0, 1.0, 200.0])),
    );
    formula.within(
        random.pick(&[Quantifier::Exists, Quantifier::ForAll]),
        interval,
    )
}

fn assert_engines_agree(
    random: &mut Random,
    places: usize,
    rows: usize,
    interpolation: Interpolation,
) {
    let graph = graph(random, places);
    let mut traces = field(random, &graph, rows);
    if random.one_in(3) {
        // One row is answered from the places around it, by other algorithms.
        traces = traces.subset([random.below(places)]);
    }
    let depth = 1 + random.below(3);
    let formula = formula(random, depth, interpolation);
    let formula = later(random, &formula, rows);

    let context = Context::default();
    let [fast, plain] = [Engine::Native, Engine::Interp].map(|engine| {
        Runner::new(&context, engine)
            .monitor(&traces, &formula)
            .unwrap()
    });

    let case = format!("seed {}: {}", random.seed, text(&formula));
    assert_eq!(fast.holds, plain.holds, "{case}");
    assert_eq!(fast.pending, plain.pending, "{case}");
    for (fast, plain) in fast.robustness.iter().zip(&plain.robustness) {
        assert!(
            fast == plain || (fast - plain).abs() < 1e-7,
            "{fast} and {plain}, {case}"
        );
    }
}

#[test]
fn the_engines_agree_on_held_signals() {
    for mut random in cases(120) {
        let places = 1 + random.below(20);
        let rows = 1 + random.below(20);
        assert_engines_agree(&mut random, places, rows, Interpolation::Held);
    }
}

#[test]
fn the_engines_agree_over_many_blocks_of_moments() {
    for mut random in cases(10) {
        assert_engines_agree(&mut random, 4, 150, Interpolation::Held);
    }
}

#[test]
fn the_engines_agree_on_linear_signals() {
    for mut random in cases(60) {
        let places = 1 + random.below(9);
        let rows = 1 + random.below(6);
        assert_engines_agree(&mut random, places, rows, Interpolation::Linear);
    }
}

/// The best of every set of places that holds the centre, straight from the definition.
fn best_region(graph: &Graph, centre: usize, [low, high]: [f64; 2], p: &[f64], q: &[f64]) -> f64 {
    let ball = graph.ball(centre, graph.units_within(high));
    let distances: HashMap<usize, f64> = ball
        .distances()
        .map(|(place, it)| (place, graph.length(it)))
        .collect();

    let mut best = f64::NEG_INFINITY;
    for set in (0..1 << graph.len()).filter(|set| set >> centre & 1 == 1) {
        let inside = (0..graph.len()).filter(|place| set >> place & 1 == 1);
        let ends = inside
            .clone()
            .flat_map(|place| graph.edges_from(place))
            .map(|edge| edge.to);
        let border = ends.filter(|place| set >> place & 1 == 0);

        let is_near = inside
            .clone()
            .all(|it| distances.get(&it).is_some_and(|it| *it <= high));
        let has_ring = border.clone().all(|it| {
            distances
                .get(&it)
                .is_some_and(|it| (low..=high).contains(it))
        });
        if is_near && has_ring {
            let values = inside
                .map(|place| p[place])
                .chain(border.map(|place| q[place]));
            best = best.max(values.fold(f64::INFINITY, f64::min));
        }
    }
    best
}

#[test]
fn a_surround_is_the_best_of_all_regions() {
    let context = Context::default();
    let runner = Runner::new(&context, Engine::Interp);

    for mut random in cases(150) {
        let places = 1 + random.below(7);
        let graph = graph(&mut random, places);
        let traces = field(&mut random, &graph, 1);
        let sides = [(); 2].map(|()| atom(&mut random, Interpolation::Held));
        let [p, q] = sides
            .each_ref()
            .map(|side| runner.monitor(&traces, side).unwrap().robustness);

        let Interval { low, high, .. } = interval(&mut random);
        let ends = [&low, &high].map(|end| end.value(&[]));
        let formula = spatial(
            SpatialOperator::Surround,
            Interval::closed(low, high),
            sides.into(),
        );

        let expected = (0..places).map(|centre| best_region(&graph, centre, ends, &p, &q));
        let found = runner.monitor(&traces, &formula).unwrap().robustness;
        assert_eq!(found, Vec::from_iter(expected), "seed {}", random.seed);
    }
}
