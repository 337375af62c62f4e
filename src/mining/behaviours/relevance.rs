//! The signals that are worth comparing, when there may be a hundred and most are noise.
//!
//! In noise, every trace is about as near as any other, so a walk from neighbour to neighbour soon
//! forgets where it began. Where there are groups, it stays in one for long. The second eigenvalue
//! of the neighbour graph measures that.

use rayon::prelude::*;

use super::curves::Curves;
use super::graph::{Graph, tightness};
use super::views::{Aspect, View};
use crate::base::context::{Cancelled, Context};
use crate::mining::clusterers::{Embedding, even_sample};

const MAX_TRACES: usize = 128;
pub const MAX_SIGNALS: usize = 12;

/// A signal is dropped if its structure is less than this share of the best one's.
const MIN_SHARE: f64 = 0.4;

struct Rated {
    signal: usize,
    structure: f64,
}

/// The signals with the most structure, best first. There must be two traces.
pub fn relevant_signals(context: &Context, curves: &Curves) -> Result<Vec<usize>, Cancelled> {
    if curves.signals() == 1 {
        return Ok(vec![0]);
    }

    let traces: Vec<usize> = even_sample(curves.traces(), MAX_TRACES).collect();
    let mut rated: Vec<Rated> = (0..curves.signals())
        .into_par_iter()
        .map(|signal| rate(context, curves, &traces, signal))
        .collect::<Result<_, _>>()?;
    rated.sort_by(|a, b| b.structure.total_cmp(&a.structure));

    let best = rated.first().map_or(0.0, |it| it.structure);
    rated.retain(|it| it.structure >= MIN_SHARE * best);
    Ok(rated.iter().take(MAX_SIGNALS).map(|it| it.signal).collect())
}

fn rate(
    context: &Context,
    curves: &Curves,
    traces: &[usize],
    signal: usize,
) -> Result<Rated, Cancelled> {
    let reach = (traces.len() / 6).clamp(2, 10);
    let mut structure: f64 = 0.0;

    for aspect in [Aspect::Values, Aspect::Texture] {
        let graph = Graph::new(context, curves, &View::new(aspect, &[signal]), traces)?;
        if let Some(embedding) = graph.and_then(|it| Embedding::new(&it.affinities(reach), 2)) {
            // Even a signal with no structure ranks above one that never varies.
            let leak = (1.0 - embedding.eigenvalues[1]).min(0.9);
            structure = structure.max(tightness(leak));
        }
    }
    Ok(Rated { signal, structure })
}
