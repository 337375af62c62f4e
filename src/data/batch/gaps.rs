//! The ticks at which a series is unknown, as ranges that are in order, apart and not empty.

use std::ops::Range;

/// The end of a gap that lasts to the end of the trace.
pub const FOREVER: i64 = i64::MAX;

/// The stretches between some gaps, in a trace whose last tick is `end`.
pub fn known_stretches(gaps: &[Range<i64>], end: i64) -> Vec<Range<i64>> {
    let starts = [0].into_iter().chain(gaps.iter().map(|gap| gap.end));
    let ends = gaps.iter().map(|gap| gap.start).chain([end + 1]);
    let stretches = starts.zip(ends).map(|(start, end)| start..end);
    stretches.filter(|stretch| !stretch.is_empty()).collect()
}

/// The ticks at which some gaps start and end.
pub fn edges(gaps: &[Range<i64>]) -> Vec<i64> {
    let edges = gaps.iter().flat_map(|gap| [gap.start, gap.end]);
    edges.filter(|tick| *tick != FOREVER).collect()
}

/// Any gaps as a series keeps them, in a trace whose last tick is `end`.
pub fn joined(mut gaps: Vec<Range<i64>>, end: i64) -> Vec<Range<i64>> {
    gaps.retain(|gap| !gap.is_empty() && gap.start <= end);
    gaps.sort_by_key(|gap| gap.start);

    let mut joined: Vec<Range<i64>> = Vec::new();
    for gap in gaps {
        // A shift must not pull the end of such a gap back into the trace.
        let gap_end = if gap.end > end { FOREVER } else { gap.end };
        match joined.last_mut() {
            Some(last) if gap.start <= last.end => last.end = last.end.max(gap_end),
            _ => joined.push(gap.start..gap_end),
        }
    }
    joined
}
