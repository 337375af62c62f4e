//! Warns of a parameter on whose one value the traces pile up: a sign that the order or a range
//! hides what they do.

use rayon::prelude::*;

use super::ranks::{Projection, unless_never};
use crate::base::decimal::shortest;
use crate::base::diagnostic::Diagnostic;
use crate::engine::search::NEVER;

/// Fewer traces than this may agree by chance.
const MIN_TRACES: usize = 10;
/// Counting fewer is quicker than waking a thread.
const MIN_TRACES_PER_THREAD: usize = 10_000;

struct Pile {
    rank: usize,
    traces: usize,
}

pub fn pile_warnings(projection: &Projection) -> Vec<Diagnostic> {
    let total = projection.len() - counts(projection, 0, [NEVER])[0];
    if total < MIN_TRACES {
        return Vec::new();
    }

    let mut warnings = Vec::new();
    for (index, axis) in projection.space.axes.iter().enumerate() {
        let Some(Pile { rank, traces }) = pile(projection, index, total) else {
            continue;
        };

        let name = projection.column_name(index);
        let value = shortest(axis.value(rank));
        let message = if traces == total {
            format!("`{name}` is {value} for all {total} traces, so it cannot tell them apart")
        } else {
            format!(
                "`{name}` piles up at {value}, an end of its range, for {traces} of {total} traces"
            )
        };
        warnings.push(Diagnostic::warning(projection.span, message).hint(hint(projection, index)));
    }
    warnings
}

/// A rank that all of `total` traces share, or an end of the range that most of them do.
fn pile(projection: &Projection, index: usize, total: usize) -> Option<Pile> {
    let axis = &projection.space.axes[index];
    // A range of one value was not meant to tell traces apart.
    if axis.grid.len() == 1 {
        return None;
    }

    // A rank that all traces share is also the first trace's.
    let first = projection.points().find_map(unless_never)?[index];
    let ends = [0, axis.weakest()];
    let ranks = [ends[0], ends[1], first];

    for (rank, traces) in ranks.into_iter().zip(counts(projection, index, ranks)) {
        // On a grid of two values, every trace is at an end.
        let is_telling_end = ends.contains(&rank) && axis.grid.len() > 2;
        if traces == total || (is_telling_end && 2 * traces > total) {
            return Some(Pile { rank, traces });
        }
    }
    None
}

/// How many traces have each of some ranks on an axis.
fn counts<const N: usize>(projection: &Projection, axis: usize, ranks: [usize; N]) -> [usize; N] {
    let points = projection
        .ranks
        .par_chunks_exact(projection.space.axes.len());
    let matches = points
        .with_min_len(MIN_TRACES_PER_THREAD)
        .map(|point| ranks.map(|rank| usize::from(point[axis] == rank)));
    matches.reduce(
        || [0; N],
        |a, b| std::array::from_fn(|index| a[index] + b[index]),
    )
}

fn hint(projection: &Projection, index: usize) -> String {
    let Projection { space, order, .. } = projection;
    if space.axes.len() == 1 {
        return "widen its range, or take a finer step".into();
    }

    // The parameter that a `lex` order takes first can reach its end at the others' cost.
    let first_named = order.names.first();
    let first = first_named.and_then(|(name, _)| space.template.position(name));
    if order.weights.is_empty() && index == first.unwrap_or(0) {
        format!(
            "`{}` is tightened first, with the others at their weakest; put it later in the order, or widen its range",
            space.axes[index].name
        )
    } else {
        "try another order or other weights, or widen its range".into()
    }
}
