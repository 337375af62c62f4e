//! Refuses a `reach` that would take too long.
//!
//! With a lower bound, `reach` asks for a route whose own length is in an interval. That is the subset
//! sum problem, so every length that a route can have below the bound must be told apart.

use std::collections::BTreeSet;

use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::graph::{Distance, Graph};
use crate::data::batch::Traces;
use crate::logic::{Core, SpatialOperator};

const MAX_LENGTHS: usize = 10_000;

pub fn check_routes(traces: &Traces, core: &Core) -> Result<()> {
    let Some(graph) = traces.graph() else {
        return Ok(());
    };

    for part in core.source().spatial_parts() {
        let Some(reach) = part
            .as_spatial()
            .filter(|it| it.operator == SpatialOperator::Reach)
        else {
            continue;
        };

        let low = reach.distances.low.extent(&core.parameters).high;
        if low > 0.0 && has_too_many_lengths(graph, graph.units_within(low)) {
            let message = format!(
                "routes on this graph can have more than the limit of {MAX_LENGTHS} lengths up to {}",
                shortest(low)
            );
            return Err(Diagnostic::error(part.span(), message)
                .hint("start the interval of `reach` at 0, or round the lengths of the edges"));
        }
    }
    Ok(())
}

/// Whether too many sums of the lengths of edges are within a distance.
fn has_too_many_lengths(graph: &Graph, limit: Distance) -> bool {
    let lengths: BTreeSet<Distance> = graph.edges().iter().map(|edge| edge.length).collect();
    let mut sums = BTreeSet::from([0]);
    let mut count = 0;

    while let Some(sum) = sums.pop_first() {
        let longer = lengths.iter().map(|length| sum + length);
        sums.extend(longer.take_while(|longer| *longer <= limit));

        count += 1;
        if count + sums.len() > MAX_LENGTHS {
            return true;
        }
    }
    false
}
