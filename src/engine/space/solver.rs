//! Chooses the algorithm for an operator, and runs it on one value of a lattice for each place.
//!
//! `everywhere` and `surround` are found as their negations, so every algorithm seeks a maximum.

use super::flood::Flood;
use super::lattice::Lattice;
use super::layers::Layers;
use super::operation::{Distances, Operation};
use super::routes::Routes;
use crate::base::context::{Cancelled, Context};
use crate::base::graph::{Graph, UNBOUNDED};
use crate::logic::SpatialOperator;

/// An operator that is asked about this share of the places reads them all.
pub const MANY_PLACES: usize = 8;

/// A pass of `layers` costs about as much as a ring of this many places.
const RING_PLACES_PER_LAYER: usize = 4;

/// An operation, and how it is done.
pub struct Task<'a> {
    pub operation: &'a Operation<'a>,
    /// The places whose values it reads.
    pub support: &'a [usize],
    method: Method,
}

enum Method {
    /// The best of the places at the distances.
    Ring,
    Layers(Layers),
    Routes,
    Escape(Distances),
    Leak,
    UnboundedLeak,
}

/// Memory for every place of a graph. It is kept from task to task, since one may read only a few.
pub struct Solver<L> {
    /// The values of p and of q. Only those of a task's support mean anything.
    sides: [Vec<L>; 2],
    pub answers: Vec<L>,
    flood: Flood<L>,
    best: Vec<L>,
    is_open: Vec<bool>,
    history: Vec<Vec<L>>,
}

/// The places whose values can matter to an operation, in order.
pub fn support(context: &Context, operation: &Operation) -> Result<Vec<usize>, Cancelled> {
    let Operation {
        graph,
        distances,
        targets,
        ..
    } = *operation;
    let radius = match operation.operator {
        SpatialOperator::Escape if must_pass_through(graph, distances) => {
            distances.low + graph.longest_edge()
        }
        SpatialOperator::Escape => UNBOUNDED,
        _ => distances.high.max(0),
    };
    if radius >= UNBOUNDED || are_many(operation) {
        return Ok((0..graph.len()).collect());
    }

    let mut places = Vec::new();
    for target in targets {
        context.checkpoint()?;
        let ball = graph.ball(*target, radius);
        places.extend(ball.between(0, radius).iter().map(|place| *place as usize));
        // Balls overlap, so this keeps the list within twice the graph.
        if places.len() > 2 * graph.len() {
            places.sort_unstable();
            places.dedup();
        }
    }
    places.sort_unstable();
    places.dedup();
    Ok(places)
}

fn are_many(operation: &Operation) -> bool {
    operation.targets.len() * MANY_PLACES >= operation.graph.len()
}

/// Whether no edge is long enough to jump over some distances.
fn must_pass_through(graph: &Graph, distances: Distances) -> bool {
    distances.low - graph.common_length() + graph.longest_edge() <= distances.high
}

impl<'a> Task<'a> {
    pub fn new(operation: &'a Operation<'a>, support: &'a [usize]) -> Self {
        use SpatialOperator::*;

        let Operation {
            graph, distances, ..
        } = *operation;
        let is_sweep = distances.low == 0 && are_many(operation);
        let method = match operation.operator {
            // A route that ends beyond the distances has passed through them, and could have stopped.
            Escape if must_pass_through(graph, distances) => Method::Escape(Distances {
                high: UNBOUNDED,
                ..distances
            }),
            Escape => Method::Escape(distances),
            Surround if distances.is_bounded() => Method::Leak,
            Surround => Method::UnboundedLeak,

            _ if is_sweep && !distances.is_bounded() => Method::Routes,
            _ if is_sweep && let Some(layers) = layers_for(operation) => Method::Layers(layers),
            Reach => Method::Routes,
            Somewhere | Everywhere => Method::Ring,
        };
        Self {
            operation,
            support,
            method,
        }
    }

    fn is_negated(&self) -> bool {
        use SpatialOperator::*;
        matches!(self.operation.operator, Everywhere | Surround)
    }
}

/// Layers, if they cost less than the other method would.
fn layers_for(operation: &Operation) -> Option<Layers> {
    let Operation {
        graph,
        distances,
        targets,
        ..
    } = *operation;
    let typical = graph.ball(targets[targets.len() / 2], distances.high);
    let size = typical.between(0, distances.high).len();

    let max_count = match operation.operator {
        SpatialOperator::Reach => size * RING_PLACES_PER_LAYER,
        _ => size / RING_PLACES_PER_LAYER,
    };
    Layers::new(graph, distances.high, max_count)
}

impl<L: Lattice> Solver<L> {
    pub fn new(places: usize) -> Self {
        Self {
            sides: [(); 2].map(|()| vec![L::bottom(); places]),
            answers: Vec::new(),
            flood: Flood::new(places),
            best: vec![L::bottom(); places],
            is_open: vec![false; places],
            history: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.best.len()
    }

    #[inline(always)]
    pub fn set(&mut self, task: &Task, side: usize, place: usize, value: L) {
        self.sides[side][place] = if task.is_negated() {
            value.negated()
        } else {
            value
        };
    }

    /// Leaves an answer for each target.
    #[inline(always)]
    pub fn solve(&mut self, context: &Context, task: &Task) -> Result<(), Cancelled> {
        self.answers.clear();
        match &task.method {
            Method::Layers(layers) => self.by_layers(context, task, layers)?,
            Method::Routes => self.by_routes(context, task)?,
            Method::UnboundedLeak => self.unbounded_leaks(context, task)?,
            Method::Ring | Method::Escape(_) | Method::Leak => self.one_by_one(context, task)?,
        }

        if task.is_negated() {
            for answer in &mut self.answers {
                *answer = answer.negated();
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn one_by_one(&mut self, context: &Context, task: &Task) -> Result<(), Cancelled> {
        let Operation {
            graph,
            distances,
            targets,
            ..
        } = *task.operation;
        let [p, q] = &self.sides;

        for &target in targets {
            context.checkpoint()?;
            self.answers.push(match task.method {
                Method::Escape(distances) => self.flood.escape(graph, distances, target, p),
                Method::Leak => self.flood.leak(graph, distances, target, [p, q]),
                _ => best_in_ring(graph, distances, target, p),
            });
        }
        Ok(())
    }

    #[inline(always)]
    fn by_layers(
        &mut self,
        context: &Context,
        task: &Task,
        layers: &Layers,
    ) -> Result<(), Cancelled> {
        let (gates, goals) = gates_and_goals(task, &self.sides);
        layers.run(context, gates, goals, &mut self.history)?;

        for target in task.operation.targets {
            self.answers.push(self.history[0][*target].clone());
        }
        Ok(())
    }

    #[inline(always)]
    fn by_routes(&mut self, context: &Context, task: &Task) -> Result<(), Cancelled> {
        for &place in task.support {
            self.is_open[place] = true;
            self.best[place] = L::bottom();
        }

        let (gates, goals) = gates_and_goals(task, &self.sides);
        let routes = Routes {
            graph: task.operation.graph,
            distances: task.operation.distances,
            gates,
            is_open: &self.is_open,
            best: &mut self.best,
        };
        let outcome = routes.run(context, task.support, goals);

        for &place in task.support {
            self.is_open[place] = false;
        }
        for target in task.operation.targets {
            self.answers.push(self.best[*target].clone());
        }
        outcome
    }

    /// With no upper bound, a leak is the same whichever place it is seen from, once it is past the
    /// lower one. So all are found at once, and each place takes the best that starts nearer than that.
    #[inline(always)]
    fn unbounded_leaks(&mut self, context: &Context, task: &Task) -> Result<(), Cancelled> {
        let Operation {
            graph,
            distances,
            targets,
            ..
        } = *task.operation;
        let [not_p, not_q] = &mut self.sides;
        let neither: Vec<L> = not_p.iter().zip(&*not_q).map(|(p, q)| p.meet(q)).collect();

        let routes = Routes {
            graph,
            distances: Distances {
                low: 0,
                ..distances
            },
            gates: Some(not_q),
            is_open: &vec![true; graph.len()],
            best: &mut self.best,
        };
        routes.run(context, task.support, &neither)?;

        // The first place of a leak is inside, so q does not stop it.
        let leaks = not_p;
        for edge in graph.edges() {
            leaks[edge.from] = leaks[edge.from].join(&self.best[edge.to]);
        }

        let nearer = Distances {
            low: 0,
            high: (distances.low - 1).max(0),
        };
        for target in targets {
            context.checkpoint()?;
            self.answers
                .push(best_in_ring(graph, nearer, *target, leaks));
        }
        Ok(())
    }
}

/// `somewhere[0, d] p` is `true reach[0, d] p`.
fn gates_and_goals<'a, L>(task: &Task, [p, q]: &'a [Vec<L>; 2]) -> (Option<&'a [L]>, &'a [L]) {
    match task.operation.operator {
        SpatialOperator::Reach => (Some(p), q),
        _ => (None, p),
    }
}

#[inline(always)]
fn best_in_ring<L: Lattice>(graph: &Graph, distances: Distances, centre: usize, values: &[L]) -> L {
    let ball = graph.ball(centre, distances.high);
    let mut best = L::bottom();
    for place in ball.between(distances.low, distances.high) {
        best = best.join(&values[*place as usize]);
    }
    best
}
