//! What a graph says of the range of a parameter that is a distance.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::graph::UNBOUNDED;
use crate::data::batch::{Batch, Traces};
use crate::logic::{Parameter, spelled};

/// Finding the diameter visits every edge from every place.
const MAX_EDGES_VISITED: usize = 200_000_000;

/// With more steps than this, a range takes a round one, as that of a threshold does.
const MAX_STEPS: i128 = 10_000;

/// The greatest distance from any place to another.
pub fn diameter(batch: &Batch, parameter: &Parameter) -> Result<f64> {
    let Some(graph) = batch.traces.graph() else {
        return Ok(0.0);
    };
    if graph.len().saturating_mul(graph.edges().len()) > MAX_EDGES_VISITED {
        let name = spelled(&parameter.name);
        let message =
            format!("this graph is too large for the range of `{name}` to be taken from it");
        let error = Diagnostic::error(parameter.span, message);
        return Err(error.hint(format!("give one, as in `{name} in [0, 10]`")));
    }

    let mut farthest = 0;
    for place in 0..graph.len() {
        batch.context().checkpoint()?;
        farthest = farthest.max(graph.ball(place, UNBOUNDED).farthest());
    }
    Ok(graph.length(farthest))
}

/// The step that meets every distance in a range, unless there would be too many.
pub fn distance_step(traces: &Traces, low: f64, high: f64) -> Option<f64> {
    let graph = traces.graph()?;
    let step = graph.common_length();
    let first = graph.units_within(low);

    let starts_on_a_step = first % step == 0 && graph.length(first) == low;
    let steps = (graph.units_within(high) - first) / step;
    (starts_on_a_step && steps <= MAX_STEPS).then(|| graph.length(step))
}
