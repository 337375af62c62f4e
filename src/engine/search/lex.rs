//! Bisection, and the lexicographic projection of the paper's Algorithm 1.

use super::Oracle;

/// Tightens each axis in turn. False if the point does not hold to begin with.
pub fn descend(oracle: &mut impl Oracle, point: &mut [usize], sequence: &[usize]) -> bool {
    for (done, &axis) in sequence.iter().enumerate() {
        match oracle.tighten(point, axis, done > 0) {
            Some(rank) => point[axis] = rank,
            None => return false,
        }
    }
    true
}

/// The least rank in `low..high` that holds, or `high`.
pub fn bisect(mut low: usize, mut high: usize, mut holds: impl FnMut(usize) -> bool) -> usize {
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle) {
            high = middle
        } else {
            low = middle + 1
        }
    }
    low
}

/// Like `bisect` from 0, but a right guess costs two probes and a near one few more.
pub fn gallop(guess: usize, end: usize, mut holds: impl FnMut(usize) -> bool) -> usize {
    let (mut low, mut high, mut step) = (0, end, 1);
    let mut next = guess.min(end.saturating_sub(1));
    while (low..high).contains(&next) {
        if holds(next) {
            high = next;
            next = next.wrapping_sub(step);
        } else {
            low = next + 1;
            next += step;
        }
        step *= 2;
    }
    bisect(low, high, holds)
}
