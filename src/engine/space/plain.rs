//! Each spatial operator by its definition, at one place and one moment.
//!
//! `and` is the minimum and `or` the maximum. The maximum of nothing is `-inf`.

use std::collections::VecDeque;

use super::operation::{Distances, Operation, Signal};
use crate::base::context::{Cancelled, Context};
use crate::base::graph::{Distance, Graph};
use crate::engine::monitor::{Step, value_in};
use crate::logic::{SpatialOperator, interpolate};

const TOP: f64 = f64::INFINITY;
const BOTTOM: f64 = f64::NEG_INFINITY;

/// Values that differ by this share of their size are the same but for rounding.
const NOISE: f64 = 1e-11;

/// An operand's value at each place.
type Values<'a> = &'a dyn Fn(usize) -> f64;

/// An operator at one place.
pub struct Definition<'a> {
    graph: &'a Graph,
    operator: SpatialOperator,
    distances: Distances,
    centre: usize,
    /// The length of the shortest route to each place, if there is a route.
    shortest: Vec<Option<Distance>>,
    /// The places whose values can matter.
    seen: Vec<usize>,
}

/// A route, as far as what may follow depends on it.
#[derive(Clone, Copy)]
struct Route {
    end: usize,
    length: Distance,
    /// The least value of p before its end.
    kept: f64,
}

/// The signal at each target. Each of the `sides` has a signal for every place.
pub fn apply(
    context: &Context,
    operation: &Operation,
    sides: &[Vec<Signal>],
) -> Result<Vec<Vec<Step>>, Cancelled> {
    let mut signals = Vec::new();
    for target in operation.targets {
        let definition = Definition::new(
            operation.graph,
            operation.operator,
            operation.distances,
            *target,
        );
        let starts = changes(context, sides, &definition.seen)?;

        let mut steps = Vec::new();
        for (index, &start) in starts.iter().enumerate() {
            context.checkpoint()?;
            let value = definition.in_cell(sides, start, start);
            let end_value = match starts.get(index + 1) {
                Some(next) if slopes(sides, &definition.seen, start) => {
                    definition.in_cell(sides, start, *next)
                }
                _ => value,
            };
            steps.push(Step {
                start,
                value,
                end_value,
            });
        }
        signals.push(without_straight_joints(&steps));
    }
    Ok(signals)
}

/// Most crossings are of lines that the operator does not follow. The reference engine's work grows
/// quickly with the steps that it is given, so those that go straight on are joined.
fn without_straight_joints(steps: &[Step]) -> Vec<Step> {
    let mut joined: Vec<Step> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let end = steps.get(index + 1).map(|next| next.start);
        match (joined.last_mut(), end) {
            (Some(last), Some(end)) if goes_straight_on(*last, *step, end) => {
                last.end_value = step.end_value;
            }
            _ => joined.push(*step),
        }
    }
    joined
}

/// Whether a step, which ends at a position, is on the line of the one before it.
fn goes_straight_on(earlier: Step, later: Step, end: i64) -> bool {
    let ends = [earlier.value, later.end_value];
    let elapsed = later.start / 2 - earlier.start / 2;
    let on_line = interpolate(ends[0], ends[1], elapsed, end / 2 - earlier.start / 2);

    let slopes = [earlier, later].iter().any(|it| it.value != it.end_value);
    let tolerance = NOISE * ends[0].abs().max(ends[1].abs());
    [earlier.end_value, later.value].iter().all(|value| {
        *value == on_line
            || (slopes && tolerance.is_finite() && (value - on_line).abs() <= tolerance)
    })
}

fn step_at(signal: &[Step], position: i64) -> usize {
    signal.partition_point(|step| step.start <= position) - 1
}

/// The value at a position of the step that holds `start`.
fn value(signal: &[Step], start: i64, position: i64) -> f64 {
    value_in(signal, step_at(signal, start), position)
}

fn signals_at<'a>(sides: &'a [Vec<Signal>], places: &[usize]) -> impl Iterator<Item = &'a Signal> {
    sides
        .iter()
        .flat_map(|side| places.iter().map(|place| &side[*place]))
}

fn slopes(sides: &[Vec<Signal>], places: &[usize], position: i64) -> bool {
    let mut steps = signals_at(sides, places).map(|signal| signal[step_at(signal, position)]);
    steps.any(|step| step.value != step.end_value)
}

/// The positions at which a signal of some places starts a step, or crosses another. In between, the
/// operator follows one and the same line.
fn changes(
    context: &Context,
    sides: &[Vec<Signal>],
    places: &[usize],
) -> Result<Vec<i64>, Cancelled> {
    let steps = signals_at(sides, places).flat_map(|signal| signal.iter());
    let mut starts: Vec<i64> = steps.map(|step| step.start).collect();
    starts.sort_unstable();
    starts.dedup();

    let mut crossings = Vec::new();
    for cell in starts
        .windows(2)
        .filter(|cell| slopes(sides, places, cell[0]))
    {
        context.checkpoint()?;
        let [start, end] = [cell[0], cell[1]];
        let lines = signals_at(sides, places).map(|it| [start, end].map(|at| value(it, start, at)));
        let lines: Vec<[f64; 2]> = lines.collect();

        for (one, other) in lines
            .iter()
            .flat_map(|one| lines.iter().map(move |it| (one, it)))
        {
            let [first, last] = [0, 1].map(|side| one[side] - other[side]);
            if first < 0.0 && last > 0.0 {
                let elapsed = first / (first - last) * (end / 2 - start / 2) as f64;
                crossings.push((2 * (start / 2 + elapsed.round() as i64)).clamp(start, end));
            }
        }
    }

    starts.extend(crossings);
    starts.sort_unstable();
    starts.dedup();
    Ok(starts)
}

impl<'a> Definition<'a> {
    pub fn new(
        graph: &'a Graph,
        operator: SpatialOperator,
        distances: Distances,
        centre: usize,
    ) -> Self {
        let mut shortest = vec![None; graph.len()];
        let mut pending = VecDeque::from([(centre, 0)]);
        while let Some((place, length)) = pending.pop_front() {
            if shortest[place].is_none_or(|known| length < known) {
                shortest[place] = Some(length);
                let edges = graph.edges_from(place).iter();
                pending.extend(edges.map(|edge| (edge.to, length + edge.length)));
            }
        }

        // The route of an escape may be of any length.
        let seen = (0..graph.len()).filter(|place| {
            let is_far = shortest[*place] > Some(distances.high.max(0));
            shortest[*place].is_some() && (!is_far || operator == SpatialOperator::Escape)
        });
        Self {
            graph,
            operator,
            distances,
            centre,
            seen: seen.collect(),
            shortest,
        }
    }

    fn in_cell(&self, sides: &[Vec<Signal>], start: i64, position: i64) -> f64 {
        self.value(
            &|place| value(&sides[0][place], start, position),
            &|place| value(&sides[1][place], start, position),
        )
    }

    /// A prefix operator never reads q.
    pub fn value(&self, p: Values, q: Values) -> f64 {
        match self.operator {
            SpatialOperator::Somewhere => self.ring().map(p).fold(BOTTOM, f64::max),
            SpatialOperator::Everywhere => self.ring().map(p).fold(TOP, f64::min),
            SpatialOperator::Escape => self.escape(p),
            SpatialOperator::Reach => self.reach(p, q),
            SpatialOperator::Surround => self.surround(p, q),
        }
    }

    fn is_in_ring(&self, place: usize) -> bool {
        self.shortest[place].is_some_and(|distance| self.distances.contains(distance))
    }

    /// The places at one of the distances.
    fn ring(&self) -> impl Iterator<Item = usize> {
        self.seen.iter().copied().filter(|it| self.is_in_ring(*it))
    }

    /// The best route to the ring, where a route is as good as its worst place.
    fn escape(&self, p: Values) -> f64 {
        let mut best = vec![BOTTOM; self.graph.len()];
        let mut pending = VecDeque::from([(self.centre, TOP)]);
        while let Some((place, before)) = pending.pop_front() {
            let kept = before.min(p(place));
            if kept > best[place] {
                best[place] = kept;
                pending.extend(
                    self.graph
                        .edges_from(place)
                        .iter()
                        .map(|edge| (edge.to, kept)),
                );
            }
        }
        self.ring().map(|place| best[place]).fold(BOTTOM, f64::max)
    }

    /// Walks every route that no other stands in for.
    fn reach(&self, p: Values, q: Values) -> f64 {
        let mut walked: Vec<Vec<Route>> = vec![Vec::new(); self.graph.len()];
        let mut best = BOTTOM;
        let mut pending = VecDeque::from([Route {
            end: self.centre,
            length: 0,
            kept: TOP,
        }]);

        while let Some(route) = pending.pop_front() {
            let others = &mut walked[route.end];
            if route.length > self.distances.high
                || others.iter().any(|it| self.stands_in(*it, route))
            {
                continue;
            }
            others.push(route);

            if self.distances.contains(route.length) {
                best = best.max(route.kept.min(q(route.end)));
            }
            pending.extend(self.graph.edges_from(route.end).iter().map(|edge| Route {
                end: edge.to,
                length: route.length + edge.length,
                kept: route.kept.min(p(route.end)),
            }));
        }
        best
    }

    /// Whether one route can do all that another to the same place can.
    fn stands_in(&self, one: Route, other: Route) -> bool {
        let is_long_enough = one.length >= self.distances.low || one.length == other.length;
        is_long_enough && one.length <= other.length && one.kept >= other.kept
    }

    /// A place can be inside if p holds there, and each of its neighbours can be on the border or
    /// inside. This starts from every place that is near enough, and drops those that cannot.
    fn surround(&self, p: Values, q: Values) -> f64 {
        if self.distances.high < 0 {
            return BOTTOM;
        }

        let mut inside = vec![BOTTOM; self.graph.len()];
        let mut border = vec![BOTTOM; self.graph.len()];
        for &place in &self.seen {
            inside[place] = p(place);
            if self.is_in_ring(place) {
                border[place] = q(place);
            }
        }

        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for edge in self.seen.iter().flat_map(|it| self.graph.edges_from(*it)) {
                let allowed = inside[edge.to].max(border[edge.to]);
                if allowed < inside[edge.from] {
                    inside[edge.from] = allowed;
                    has_changed = true;
                }
            }
        }
        inside[self.centre]
    }
}
