//! Cuts traces into windows, which are views and copy nothing.
//!
//! A window is closed at both ends. With a size of 4, one every 3, a trace from 0 to 11 gives:
//!
//! ```text
//! 0  1  2  3  4  5  6  7  8  9  10 11
//! [-----------]
//!          [-----------]
//!                   [-----------]        The next would end at 13, so there is none.
//! ```

use std::ops::RangeInclusive;

use super::selection::{Part, Traces, Window};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};

const MAX_WINDOWS: usize = 50_000_000;

/// What a window takes, with its name and its row of a projection.
const WINDOW_BYTES: usize = 192;

impl Traces {
    /// Whole windows that start at `first`, and then `every` apart. `span` is where they are asked for.
    pub fn windows(
        &self,
        context: &Context,
        size: f64,
        first: f64,
        every: f64,
        span: Span,
    ) -> Result<Self> {
        // They are counted first, since there may be too many to make.
        let counts: Vec<usize> = (0..self.len())
            .map(|index| self.count_windows(index, size, first, every))
            .collect();
        let total = counts.iter().copied().fold(0, usize::saturating_add);
        check_count(context, total, span)?;

        let mut parts = Vec::with_capacity(total);
        for (index, count) in counts.into_iter().enumerate() {
            let (origin, _) = self.span(index);
            let start = origin + self.ticks(index, first);
            // A stride that rounds to no ticks would never move on.
            let stride = self.ticks(index, every).max(1);
            let starts = (0..count as i64).map(|step| start + step * stride);
            self.push_windows(index, starts, size, &mut parts);
        }
        Ok(self.with_parts(parts))
    }

    /// Windows that start `before` each of some ticks, given for each trace. The end of its trace may
    /// cut one short, and the signals are unknown in any part that comes before the start.
    pub fn windows_from(
        &self,
        context: &Context,
        moments: &[Vec<i64>],
        size: f64,
        before: f64,
        span: Span,
    ) -> Result<Self> {
        let total = moments.iter().map(Vec::len).sum();
        check_count(context, total, span)?;

        let mut parts = Vec::with_capacity(total);
        for (index, moments) in moments.iter().enumerate() {
            let lead = self.ticks(index, before);
            let starts = moments.iter().map(|moment| moment - lead);
            self.push_windows(index, starts, size, &mut parts);
        }
        Ok(self.with_parts(parts))
    }

    /// The same, where each ends with its trace or just before the next of those ticks. That instant
    /// is left out, since a set point already has its next value there.
    pub fn windows_between(
        &self,
        context: &Context,
        moments: &[Vec<i64>],
        before: f64,
        span: Span,
    ) -> Result<Self> {
        let mut stretches = Vec::with_capacity(moments.len());
        for (index, moments) in moments.iter().enumerate() {
            let lead = self.ticks(index, before);
            let (_, last) = self.span(index);

            let ends = moments.iter().skip(1).map(|next| next - 1).chain([last]);
            let pairs = moments.iter().zip(ends);
            stretches.push(
                pairs
                    .map(|(moment, end)| moment - lead..=end.max(*moment))
                    .collect(),
            );
        }
        self.windows_over(context, &stretches, span)
    }

    /// A window for each of some stretches of ticks, given for each trace.
    pub fn windows_over(
        &self,
        context: &Context,
        stretches: &[Vec<RangeInclusive<i64>>],
        span: Span,
    ) -> Result<Self> {
        let total = stretches.iter().map(Vec::len).sum();
        check_count(context, total, span)?;

        let mut parts = Vec::with_capacity(total);
        for (index, stretches) in stretches.iter().enumerate() {
            parts.extend(stretches.iter().map(|ticks| Part {
                source: self.source(index),
                window: Some(Window {
                    start: *ticks.start(),
                    end: *ticks.end(),
                }),
            }));
        }
        Ok(self.with_parts(parts))
    }

    fn ticks(&self, index: usize, duration: f64) -> i64 {
        self.clock(index).tick.count(duration)
    }

    fn count_windows(&self, index: usize, size: f64, first: f64, every: f64) -> usize {
        let (start, end) = self.span(index);
        let room = end - start - self.ticks(index, first) - self.ticks(index, size);
        if room < 0 {
            0
        } else {
            (room / self.ticks(index, every).max(1)) as usize + 1
        }
    }

    fn push_windows(
        &self,
        index: usize,
        starts: impl Iterator<Item = i64>,
        size: f64,
        parts: &mut Vec<Part>,
    ) {
        let source = self.source(index);
        let size = self.ticks(index, size);
        let (_, last) = self.span(index);

        parts.extend(starts.map(|start| {
            // Only a window at a trigger can reach past the end.
            let end = last.min(start + size);
            Part {
                source,
                window: Some(Window { start, end }),
            }
        }));
    }
}

pub(super) fn check_count(context: &Context, windows: usize, span: Span) -> Result<()> {
    // The other half is for the samples, the threads and compiled code.
    let fitting = context.memory().available() / 2 / WINDOW_BYTES;

    let limit = if windows > MAX_WINDOWS {
        format!("the limit is {MAX_WINDOWS}")
    } else if windows > fitting {
        format!("there is memory for {fitting}")
    } else {
        return Ok(());
    };
    let message = format!("that would make {windows} windows, and {limit}");
    Err(Diagnostic::error(span, message))
}
