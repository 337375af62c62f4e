//! `moving_average`, `moving_rms` and `moving_std`: means over the last `width` of time.
//!
//! Between regular samples the mean is held or joined, as they are. But a log of events says nothing
//! for as long as nothing happens, while the mean moves on. So across any other step it is also taken
//! `MEANS_PER_WIDTH` times in each width, until the step's first sample fills the whole window.
//! After `x` falls from 20 to 0 at t = 50, its mean over 10 is 19.8 at 50.1, and 0 from 60.
//!
//! The sum over the window comes from a queue made of two stacks. `back` is the sum of the newest
//! steps. `front` has, for each of the older steps, the sum from it to where `back` begins:
//!
//! ```text
//! steps in the window      a        b      c   |  d  e
//! front                    a+b+c    b+c    c   |
//! back                                         |  d+e
//! ```
//!
//! A step leaves by popping `front`. When that is empty it is built anew from the steps of `back`, so
//! each step is added twice in all. Nothing is ever subtracted, so a huge value leaves no rounding
//! error behind once it has passed.

use std::ops::Range;

use super::gaps::known_stretches;
use super::moments::Summary;
use super::selection::Spacing;
use super::series::Series;
use crate::logic::{MEANS_PER_WIDTH, REGULAR_STEPS, Tick, are_alike};

pub struct Average<S> {
    /// The statistic of a window, from its summary and its duration.
    pub statistic: fn(S, f64) -> f64,
    /// At least 1.
    pub width: i64,
    pub tick: Tick,
    pub spacing: Spacing,
}

impl<S: Summary> Average<S> {
    /// The mean starts afresh after each gap, as it does at the start of a trace that ends at `end`.
    /// `None` if that takes more than `max_rows`.
    pub fn of<'a>(&self, series: Series<'a>, end: i64, max_rows: usize) -> Option<Series<'a>> {
        if series.is_linear() {
            self.of_lines(series, end, max_rows)
        } else {
            self.of_samples(series.known_samples(), end, max_rows)
        }
    }

    fn of_lines<'a>(&self, series: Series<'a>, end: i64, max_rows: usize) -> Option<Series<'a>> {
        let mut rows_left = max_rows;
        series.try_by_parts(end, |part| {
            let mut ticks = Vec::with_capacity(part.ticks.len());
            for (row, tick) in part.ticks.iter().enumerate() {
                ticks.push(*tick);
                if let Some(&next) = part.ticks.get(row + 1)
                    && !self.is_regular(&part.ticks[..=row], Some(next), end)
                {
                    push_times(*tick..next, self.width, &mut ticks);
                }
                if ticks.len() > rows_left.max(part.ticks.len()) {
                    return None;
                }
            }
            rows_left = rows_left.saturating_sub(ticks.len());

            let part = if ticks.len() == part.ticks.len() {
                part
            } else {
                part.resampled(ticks)
            };
            let mut means = Vec::with_capacity(part.ticks.len());
            self.push_means(&part, &mut means);
            Some(Series::continuous(part.ticks, means))
        })
    }

    fn of_samples<'a>(&self, series: Series<'a>, end: i64, max_rows: usize) -> Option<Series<'a>> {
        let mut ticks = Vec::new();
        let mut means = Vec::with_capacity(series.ticks.len());
        for stretch in known_stretches(&series.gaps, end) {
            let rows_left = max_rows.saturating_sub(ticks.len());
            let part = self.subdivided(&series, &stretch, rows_left)?;
            self.push_means(&part, &mut means);
            ticks.extend_from_slice(&part.ticks);
        }

        // The mean of a signal that is never known is never known either.
        if ticks.is_empty() {
            return Some(series);
        }

        // A clock that is still the trace's own need not be kept twice.
        let ticks = if *ticks == *series.ticks {
            series.ticks
        } else {
            ticks.into()
        };
        Some(Series {
            gaps: series.gaps,
            ..Series::held(ticks, means)
        })
    }

    /// The samples of one stretch, each repeated at the further times where the mean is taken.
    fn subdivided<'a>(
        &self,
        series: &Series,
        stretch: &Range<i64>,
        max_rows: usize,
    ) -> Option<Series<'a>> {
        // The sample that holds at the start of the stretch may lie before it.
        let begun = series.ticks.partition_point(|tick| *tick <= stretch.start);
        let first = begun.saturating_sub(1);
        let end = series.ticks.partition_point(|tick| *tick < stretch.end);
        let samples = &series.ticks[first..end.max(first + 1)];

        // The mean stays on the first value until the second sample.
        let mut ticks = vec![stretch.start];
        let mut values = vec![series.values[first]];
        for row in 1..samples.len() {
            ticks.push(samples[row]);

            let next = samples.get(row + 1).copied();
            if !self.is_regular(&samples[..=row], next, stretch.end - 1) {
                let step = samples[row]..next.unwrap_or(stretch.end);
                push_times(step, self.width, &mut ticks);
            }
            values.resize(ticks.len(), series.values[first + row]);

            // The samples themselves are in memory already, so they are never too many.
            if ticks.len() > max_rows.max(samples.len()) {
                return None;
            }
        }
        Some(Series::held(ticks, values))
    }

    /// Whether the step from the last of some samples is like those before it, and fits in the
    /// window. With no next sample, the `end` may cut a regular step short.
    fn is_regular(&self, samples: &[i64], next: Option<i64>, end: i64) -> bool {
        let step = next.unwrap_or(end) - samples[samples.len() - 1];
        let mut earlier = samples
            .windows(2)
            .rev()
            .take(REGULAR_STEPS)
            .map(|pair| pair[1] - pair[0]);
        self.spacing == Spacing::Samples
            && step <= self.width
            && earlier.all(|other| are_alike(step, other) || (next.is_none() && step < other))
    }

    /// The mean at each sample.
    fn push_means(&self, series: &Series, means: &mut Vec<f64>) {
        let ticks = &*series.ticks;
        let mut whole_steps = Steps::new(series, self.tick);
        let mut oldest_steps = Steps::new(series, self.tick);

        // The window starts within the step of `oldest`. The later steps are wholly inside it: first those
        // of `front`, then those of `back`.
        let mut oldest = 0;
        let mut front = Vec::<S>::new();
        let mut back = S::NOTHING;

        let whole_width = self.tick.time(self.width);
        let first = series.values[0];
        means.push((self.statistic)(S::flat(first, 1.0), 1.0));
        for row in 1..ticks.len() {
            // At first the window is only as wide as the signal is old.
            let from = (ticks[row] - self.width).max(ticks[0]);
            if row - 1 > oldest {
                back = back.and(whole_steps.rest(row - 1, ticks[row - 1]));
            }

            while ticks[oldest + 1] <= from {
                if front.is_empty() {
                    for inside in (oldest + 1..row).rev() {
                        let later = front.last().copied().unwrap_or(S::NOTHING);
                        front.push(whole_steps.rest::<S>(inside, ticks[inside]).and(later));
                    }
                    back = S::NOTHING;
                }
                front.pop();
                oldest += 1;
            }

            let inside = front.last().copied().unwrap_or(S::NOTHING);
            let window = oldest_steps.rest::<S>(oldest, from).and(inside).and(back);
            let duration = if from > ticks[0] {
                whole_width
            } else {
                self.tick.time(ticks[row] - from)
            };
            means.push((self.statistic)(window, duration));
        }
    }
}

/// A series as the steps from each row to the next.
struct Steps<'a> {
    series: &'a Series<'a>,
    tick: Tick,
    /// The last length that was asked for, in ticks and in units of time. Most are the same, and
    /// converting one costs a division.
    length: i64,
    duration: f64,
}

impl<'a> Steps<'a> {
    fn new(series: &'a Series<'a>, tick: Tick) -> Self {
        Self {
            series,
            tick,
            length: 0,
            duration: 0.0,
        }
    }

    /// What is left of the step after a row, from some tick on.
    #[inline(always)]
    fn rest<S: Summary>(&mut self, row: usize, from: i64) -> S {
        let length = self.series.ticks[row + 1] - from;
        if length != self.length {
            self.length = length;
            // In units of time, the sums round alike whatever the tick.
            self.duration = self.tick.time(length);
        }

        if self.series.is_linear() {
            let stretch = self.series.stretch(row);
            S::of(stretch.at(from), stretch.to, self.duration)
        } else {
            S::flat(self.series.values[row], self.duration)
        }
    }
}

/// The times within a step at which the mean is taken.
fn push_times(step: Range<i64>, width: i64, ticks: &mut Vec<i64>) {
    for count in 1..=MEANS_PER_WIDTH {
        let elapsed = i128::from(width) * i128::from(count) / i128::from(MEANS_PER_WIDTH);
        let tick = step.start + elapsed as i64;
        if tick >= step.end {
            break;
        }
        // In a width of very few ticks, several of these times fall together.
        if ticks.last() != Some(&tick) {
            ticks.push(tick);
        }
    }
}
