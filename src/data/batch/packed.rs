//! The slopes of a signal in many traces, end to end in one buffer.
//!
//! Where a signal has a value in every row and no slope goes stale, its `deriv` has the rows of its
//! trace. On short traces, a series for each would cost many times what the divisions do.

use std::ops::Range;

use rayon::prelude::*;

use super::slope::{goes_stale, write_slopes};
use crate::base::buffer::Buffer;
use crate::base::context::{Cancelled, Context};
use crate::base::simd::vectorized;
use crate::data::traces::{Column, Dataset};
use crate::logic::Extent;

/// About so many values are written at a time, and are still in cache when their extent is found.
const GROUP_VALUES: usize = 1 << 13;

pub struct PackedSlopes {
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

impl PackedSlopes {
    /// Those of a column with no gaps, in the traces that are asked for. `None` if one goes stale.
    pub fn new(
        context: &Context,
        dataset: &Dataset,
        column: &Column,
        are_asked: &[bool],
        extent_of: fn(&[f64]) -> Extent,
    ) -> Result<Option<Self>, Cancelled> {
        let mut starts = Vec::with_capacity(are_asked.len() + 1);
        let mut total = 0;
        for (source, is_asked) in are_asked.iter().enumerate() {
            starts.push(total);
            if *is_asked {
                let clock = dataset.clock(source);
                if clock.step.is_none() && goes_stale(&clock.ticks) {
                    return Ok(None);
                }
                total += clock.ticks.len();
            }
        }
        starts.push(total);

        let mut values = Buffer::zeroed(total);
        let extents = groups(&starts, &mut values).into_par_iter().map(|group| {
            context.checkpoint()?;
            let first = starts[group.sources.start];
            vectorized(
                #[inline(always)]
                || {
                    for source in group.sources.filter(|source| are_asked[*source]) {
                        let own =
                            &mut group.values[starts[source] - first..starts[source + 1] - first];
                        write_slopes(dataset.clock(source), column.values(source), own);
                    }
                },
            );
            Ok(extent_of(group.values))
        });
        let extent = extents.try_reduce(|| Extent::EMPTY, |a, b| Ok(a.hull(b)))?;

        Ok(Some(Self {
            values,
            starts,
            extent,
        }))
    }

    #[inline]
    pub fn values(&self, source: usize) -> &[f64] {
        &self.values[self.starts[source]..self.starts[source + 1]]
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
