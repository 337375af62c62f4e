//! A column's real samples in one trace: when it is known, and whether it falls silent.
//!
//! An empty cell is no sample. A signal holds its last value through such cells, but it is unknown
//! before its first sample, and from `max_gap` after each until the next.
//!
//! ```text
//! t          0  1  2  3  4  5  6  7  8
//! cells      .  .  .  4  5  6  .  .  .      with `max_gap: 2`
//! signal     ?  ?  ?  4  5  6  6  ?  ?
//! ```

use std::ops::Range;

use super::gaps::{FOREVER, joined};
use super::series::{Series, Shape};
use crate::logic::are_alike;

/// A signal that is silent for more than this many of its steps has stopped being measured.
pub const SILENT_STEPS: i64 = 20;

/// The fewest steps that can show that a signal is sampled regularly.
const MIN_STEPS: usize = 3;
/// The fewest steps among which several may be odd.
const MIN_UNEVEN_STEPS: usize = 8;

/// A signal that was sampled regularly, and then not at all while the trace went on.
#[derive(Clone)]
pub struct Silence {
    pub step: i64,
    /// From its last sample to the next, or to the end of the trace.
    pub ticks: Range<i64>,
}

impl Silence {
    /// The signal counts as measured for the first `SILENT_STEPS` of it.
    pub fn reaches_into(&self, ticks: &Range<i64>) -> bool {
        let unmeasured = self.ticks.start + self.step.saturating_mul(SILENT_STEPS);
        unmeasured < ticks.end && ticks.start <= self.ticks.end
    }
}

/// The time from a sample to the next, or to the end of the trace.
pub struct Pause {
    pub ticks: Range<i64>,
    pub resumes: bool,
}

impl Pause {
    /// `longest_step` gives the longest time in it with no row at all. A logger that pauses has lost
    /// no sensor.
    pub fn silence(self, step: i64, longest_step: impl FnOnce() -> i64) -> Option<Silence> {
        let longest = step.saturating_mul(SILENT_STEPS);
        let length = self.ticks.end - self.ticks.start;

        let is_silence = length > longest && (!self.resumes || length - longest_step() > longest);
        is_silence.then_some(Silence {
            step,
            ticks: self.ticks,
        })
    }
}

/// The cells that hold a value, at the ticks of their rows, in a trace whose last tick is `end`.
/// `None` if there is no such cell.
pub fn sampled<'a>(
    rows: &'a [i64],
    cells: &'a [f64],
    end: i64,
    max_gap: Option<i64>,
    starts_late: impl FnOnce(&[i64]) -> bool,
) -> Option<Series<'a>> {
    // With no early exit, the loop runs on vectors.
    let has_empty_cells = cells
        .iter()
        .fold(false, |found, cell| found | cell.is_nan());
    let series = if has_empty_cells {
        let samples = rows.iter().copied().zip(cells.iter().copied());
        samples.filter(|(_, cell)| !cell.is_nan()).collect()
    } else {
        Series::held(rows, cells)
    };

    let mut gaps = Vec::new();
    let first = *series.ticks.first()?;
    if starts_late(&series.ticks) {
        gaps.push(0..first);
    }
    if let Some(max_gap) = max_gap {
        let nexts = series.ticks[1..].iter().copied().chain([FOREVER]);
        for (tick, next) in series.ticks.iter().zip(nexts) {
            let stale = tick + max_gap..next;
            if !stale.is_empty() {
                gaps.push(stale);
            }
        }
    }

    Some(Series {
        gaps: joined(gaps, end),
        ..series
    })
}

/// A signal's samples, joined by lines. None crosses a gap: the value holds until that starts.
/// `jumps` has each tick that the file gives twice, with the first of its values.
pub fn linear(samples: Series, jumps: impl Iterator<Item = (i64, f64)>) -> Series {
    let mut jumps = jumps.peekable();
    if samples.gaps.is_empty() && jumps.peek().is_none() {
        return Series {
            shape: Shape::Continuous,
            ..samples
        };
    }

    let mut approached = samples.values[1..].to_vec();
    for (tick, from) in jumps.filter(|(_, from)| !from.is_nan()) {
        if let Ok(row @ 1..) = samples.ticks.binary_search(&tick) {
            approached[row - 1] = from;
        }
    }
    for gap in &samples.gaps {
        let rows = samples.rows_before(gap.start);
        if (1..samples.ticks.len()).contains(&rows) {
            approached[rows - 1] = samples.values[rows - 1];
        }
    }

    Series {
        shape: Shape::linear(&samples.values, approached),
        ..samples
    }
}

/// Sensors that start together take their first samples up to a step apart, and that is not late.
pub fn starts_late(samples: &[i64]) -> bool {
    samples[0] > 0 && median_step(samples).is_none_or(|step| samples[0] > step)
}

fn steps(samples: &[i64]) -> impl Iterator<Item = i64> {
    samples.windows(2).map(|pair| pair[1] - pair[0])
}

pub fn median_step(samples: &[i64]) -> Option<i64> {
    // Of two middle steps this takes the shorter, so it is always one that the signal took.
    let mut steps: Vec<i64> = steps(samples).collect();
    let middle = steps.len().checked_sub(1)? / 2;
    Some(*steps.select_nth_unstable(middle).1)
}

/// The step of a signal that has one. A channel at 40 Hz in a log at 100 Hz has steps of 2 and 3 rows,
/// and any may drop some samples, but few of the times between random events are so near their median.
pub fn regular_step(samples: &[i64]) -> Option<i64> {
    let count = samples.len() - 1;
    let median = median_step(samples).filter(|_| count >= MIN_STEPS)?;

    let is_regular = if count < MIN_UNEVEN_STEPS {
        // One step may be the silence itself.
        let alike = steps(samples)
            .filter(|step| are_alike(*step, median))
            .count();
        alike >= MIN_STEPS.max(count - 1)
    } else {
        // Two thirds of the steps must be within a factor of two of the median.
        let near = steps(samples)
            .filter(|step| *step.max(&median) <= 2 * step.min(&median))
            .count();
        3 * near >= 2 * count
    };
    is_regular.then_some(median)
}

/// The first silence of a signal that reaches into some ticks of its trace.
pub fn silence(samples: &[i64], rows: &[i64], within: &Range<i64>) -> Option<Silence> {
    // A signal in every row is never silent while the trace goes on.
    if samples.len() == rows.len() {
        return None;
    }

    let last_sample = samples[samples.len() - 1];
    let after_the_last = last_sample..rows[rows.len() - 1];

    // Finding the usual step takes a copy of them all. None is shorter than the shortest.
    let shortest = steps(samples).min()?;
    let longest_pause = steps(samples).fold(after_the_last.end - last_sample, i64::max);
    if longest_pause <= shortest.saturating_mul(SILENT_STEPS) {
        return None;
    }

    let step = regular_step(samples)?;
    let pauses = samples.windows(2).map(|pair| pair[0]..pair[1]);
    let mut silences = pauses.chain([after_the_last]).filter_map(|ticks| {
        let pause = Pause {
            resumes: ticks.start < last_sample,
            ticks: ticks.clone(),
        };
        pause.silence(step, || longest_step(rows, &ticks))
    });
    silences.find(|silence| silence.reaches_into(within))
}

fn longest_step(rows: &[i64], within: &Range<i64>) -> i64 {
    let first = rows.partition_point(|tick| *tick < within.start);
    let last = rows.partition_point(|tick| *tick <= within.end);
    steps(&rows[first..last]).max().unwrap_or(0)
}
