//! The values of a regular term in many traces, end to end in one buffer.
//!
//! On short traces, a series for each would cost many times what its arithmetic does.

use std::ops::Range;

use rayon::prelude::*;

use super::regular::Regular;
use super::series::extent_of;
use crate::base::buffer::Buffer;
use crate::base::context::Context;
use crate::data::traces::Dataset;
use crate::logic::Extent;

/// About so many values are written at a time, and are still in cache when their extent is found.
const GROUP_VALUES: usize = 1 << 13;

pub struct Packed {
    values: Buffer<f64>,
    /// Where the values of each trace of the dataset start, and then where the last one's end.
    starts: Vec<usize>,
    pub extent: Extent,
}

/// Some neighbouring traces, and the room for their values.
struct Group<'a> {
    sources: Range<usize>,
    values: &'a mut [f64],
}

impl Packed {
    /// A term in the traces that are asked for. `None` if it is not regular in one, or the work is cancelled.
    pub fn new(
        context: &Context,
        dataset: &Dataset,
        term: &Regular,
        are_asked: &[bool],
    ) -> Option<Self> {
        let mut starts = Vec::with_capacity(are_asked.len() + 1);
        let mut total = 0;
        for (source, is_asked) in are_asked.iter().enumerate() {
            starts.push(total);
            if *is_asked {
                total += dataset.clock(source).ticks.len();
            }
        }
        starts.push(total);

        let mut values = Buffer::zeroed(total);
        let extents = groups(&starts, &mut values).into_par_iter().map(|group| {
            context.checkpoint().ok()?;

            let first = starts[group.sources.start];
            for source in group.sources.filter(|source| are_asked[*source]) {
                let own = &mut group.values[starts[source] - first..starts[source + 1] - first];
                term.write(source, dataset.clock(source), own)?;
            }
            Some(extent_of(group.values))
        });
        let extent = extents.try_reduce(|| Extent::EMPTY, |a, b| Some(a.hull(b)))?;

        Some(Self {
            values,
            starts,
            extent,
        })
    }

    /// The values of some neighbouring traces.
    #[inline]
    pub fn values(&self, sources: Range<usize>) -> &[f64] {
        &self.values[self.starts[sources.start]..self.starts[sources.end]]
    }
}

fn groups<'a>(starts: &[usize], mut values: &'a mut [f64]) -> Vec<Group<'a>> {
    let sources = starts.len() - 1;
    let mut groups = Vec::new();
    let mut first = 0;
    while first < sources {
        let full = starts[first] + GROUP_VALUES;
        let end = starts.partition_point(|start| *start < full).min(sources);

        let (own, later) = values.split_at_mut(starts[end] - starts[first]);
        groups.push(Group {
            sources: first..end,
            values: own,
        });
        values = later;
        first = end;
    }
    groups
}
