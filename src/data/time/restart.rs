//! Tells a clock that starts again from rows that are merely out of order.
//!
//! Sorting mends a late row, a reversed file or a shuffled one. It must not be applied to two runs:
//!
//! ```text
//! 0 1 2 4 3 5 6 7          one late row
//! 0 1 2 3 0.5 1.5 2.5      two runs, which sorting would weave together
//! 7 8 9 0 1 2              two runs of a counter, though not of a calendar
//! ```

/// Fewer rows than this in order are no run.
pub const MIN_RUN_ROWS: usize = 3;
/// This many late rows are more than a few, however long the file.
const MANY_ROWS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The times count from a fixed date, so earlier rows that overlap no others are just earlier.
    Calendar,
    Arbitrary,
}

/// Whether most steps go back, as in a log with the newest row first.
pub fn is_reversed(times: &[i128]) -> bool {
    let back = times.windows(2).filter(|pair| pair[1] < pair[0]).count();
    let forward = times.windows(2).filter(|pair| pair[1] > pair[0]).count();
    back > forward
}

/// The index of the first time of a second run, if there is one.
pub fn find(times: &[i128], origin: Origin) -> Option<usize> {
    // A file with its newest row first is judged by its mirror image.
    let direction = if is_reversed(times) { -1 } else { 1 };
    let times: Vec<i128> = times.iter().map(|time| time * direction).collect();
    let stretches: Vec<&[i128]> = times.chunk_by(|earlier, later| earlier <= later).collect();
    if stretches.len() < 2 || is_shuffled(&stretches, times.len()) {
        return None;
    }

    // The distinct times in order show where a late row would fit.
    let mut sorted = times.clone();
    sorted.sort_unstable();
    sorted.dedup();

    let is_whole_grid = is_evenly_spaced(&sorted);

    let mut start = 0;
    let mut earliest = times[0];
    for pair in stretches.windows(2) {
        let step = StepBack::new(pair[0], pair[1], &sorted);
        start += pair[0].len();
        earliest = earliest.min(pair[0][0]);

        if are_woven(pair[0], pair[1]) {
            return Some(start);
        }
        // Late rows that fill every hole of an even grid belong there.
        if is_whole_grid && !is_evenly_spaced(pair[0]) {
            continue;
        }

        // The second run may start a little later than the first did.
        let is_at_start = rank(&sorted, pair[1][0]) <= rank(&sorted, earliest) + 1;
        let are_runs = pair[0].len() >= MIN_RUN_ROWS && pair[1].len() >= 2;
        if are_runs && step.is_restart(is_at_start, origin, times.len()) {
            return Some(start);
        }
    }
    None
}

/// In a shuffled file every other step goes back, and some stretches look like runs by chance.
fn is_shuffled(stretches: &[&[i128]], rows: usize) -> bool {
    let steps_back = stretches.len() - 1;
    steps_back * 8 > rows && stretches.iter().any(|stretch| stretch.len() < MIN_RUN_ROWS)
}

/// Whether there are enough times to be a run, with steps that differ by a tenth at most.
fn is_evenly_spaced(times: &[i128]) -> bool {
    let steps = times.windows(2).map(|pair| pair[1] - pair[0]);
    let shortest = steps.clone().min().unwrap_or(0);
    let longest = steps.max().unwrap_or(0);
    times.len() >= MIN_RUN_ROWS && longest - shortest <= shortest / 10
}

/// Two even stretches that overlap are two runs, however slightly: neither has a hole for the other.
fn are_woven(before: &[i128], after: &[i128]) -> bool {
    after[after.len() - 1] > before[0] && is_evenly_spaced(before) && is_evenly_spaced(after)
}

fn rank(sorted: &[i128], time: i128) -> usize {
    sorted.partition_point(|other| *other < time)
}

/// How two neighbouring stretches of rising times overlap.
struct StepBack {
    /// The rows before the step that lie after the time it goes back to.
    early: usize,
    /// The rows after the step that lie before the time it left.
    late: usize,
    /// The places that the late rows are sorted into. A block that fills one gap has one.
    places: usize,
}

impl StepBack {
    fn new(before: &[i128], after: &[i128], sorted: &[i128]) -> Self {
        let early = before.len() - before.partition_point(|time| *time <= after[0]);
        let late = &after[..after.partition_point(|time| *time < before[before.len() - 1])];
        let breaks = late
            .windows(2)
            .filter(|pair| rank(sorted, pair[1]) > rank(sorted, pair[0]) + 1);
        Self {
            early,
            late: late.len(),
            places: 1 + breaks.count(),
        }
    }

    fn is_restart(&self, is_at_start: bool, origin: Origin, rows: usize) -> bool {
        // A single row that came early is no run that the clock has left behind.
        if self.early < 2 {
            return false;
        }

        // One block that fills one gap is sorted correctly, if its times have a fixed origin.
        if self.places == 1 {
            let min_rows = if is_at_start { MIN_RUN_ROWS } else { MANY_ROWS };
            return origin == Origin::Arbitrary && self.late >= min_rows;
        }

        let is_large_share = self.places >= MIN_RUN_ROWS && self.late * 20 >= rows;
        is_at_start || is_large_share || self.late >= MANY_ROWS
    }
}
