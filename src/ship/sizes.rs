//! The memory that an export needs at a rate that is known when it is built.

use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::engine::export::{Loaded, Routine};
use crate::logic::Extent;

/// The values at which a parameter with no range is tried, to see whether a size depends on it.
const PROBES: [f64; 3] = [1.0, 1e6, -1e6];

/// In bytes.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub rate: f64,
    /// A workspace takes the first, and the second for each two samples.
    pub workspace: usize,
    pub workspace_per_pair: usize,
    /// `None` if there is no stream, or if its size rests on a parameter with no range.
    pub state: Option<usize>,
    /// The same with room for early verdicts.
    pub early: Option<usize>,
}

impl Sizes {
    /// It asks the functions that the library will have, so the two cannot disagree.
    pub fn new(context: &Context, routine: &Routine, span: Span, rate: f64) -> Result<Self> {
        let loaded = Loaded::new(context, routine).map_err(|error| {
            error.diagnostic(|why| Diagnostic::error(span, format!("cannot compile this: {why}")))
        })?;

        let ranges = &routine.formulas[0].parameters;
        let stream = routine.stream.as_ref();
        let state = stream.and_then(|_| largest(ranges, |at| loaded.state_size(at, rate, 0.0)));
        let early = state.and_then(|_| largest(ranges, |at| loaded.early_size(at, rate, 0.0)));
        if state == Some(0) {
            let message = "the windows of this stream are too long to hold at that `--rate`";
            return Err(Diagnostic::error(span, message));
        }

        let workspace = loaded.workspace_size(0);
        Ok(Self {
            rate,
            workspace,
            workspace_per_pair: loaded.workspace_size(2) - workspace,
            state,
            early: early.filter(|bytes| *bytes > 0),
        })
    }
}

/// Moves each parameter in turn to the end of its range that needs more. A size of 0 is too large.
fn largest(ranges: &[Extent], size: impl Fn(&[f64]) -> usize) -> Option<usize> {
    let starts = ranges.iter().map(|range| match range.high {
        high if high.is_finite() => high,
        _ => PROBES[0],
    });
    let mut point: Vec<f64> = starts.collect();

    for (index, range) in ranges.iter().enumerate() {
        let so_far = size(&point);
        let mut moved = point.clone();

        if range.low.is_finite() && range.high.is_finite() {
            moved[index] = range.low;
            if size(&moved).wrapping_sub(1) > so_far.wrapping_sub(1) {
                point = moved;
            }
            continue;
        }
        for probe in PROBES {
            moved[index] = probe;
            if size(&moved) != so_far {
                return None;
            }
        }
    }
    Some(size(&point))
}
