//! Notices a regularly sampled signal that falls silent while the rows go on. It is the rule of
//! `batch/sampling.rs`, with the signal's step judged from its first samples.

use std::ops::Range;

use super::fault::Fault;
use crate::data::batch::sampling::{SILENT_STEPS, regular_step};

/// How many of its first samples a signal's step is judged from.
const MAX_SAMPLES: usize = 128;
/// The ticks that their span is parted into.
const SPAN_TICKS: f64 = 1e15;
/// A pause of just the limit must not pass it by rounding.
const TOLERANCE: f64 = 1.0 + 1e-6;

#[derive(Clone, Default)]
pub struct Pauses {
    /// They are dropped once there have been enough.
    first_samples: Vec<f64>,
    count: usize,
    /// The step, as judged from so many samples.
    step: Option<f64>,
    judged: usize,

    latest_sample: Option<f64>,
    /// The longest time with no row since then. A logger that pauses has lost no sensor.
    excused: f64,
    /// The pause that is longest without its excused time, and that length.
    longest: Range<f64>,
    length: f64,
}

impl Pauses {
    /// Takes the step from one row to the next, and the signal's cell in the second.
    #[inline]
    pub fn take(&mut self, step: Range<f64>, cell: f64) {
        self.excused = self.excused.max(step.end - step.start);
        self.measure_until(step.end);
        if cell.is_nan() {
            return;
        }

        self.latest_sample = Some(step.end);
        self.excused = 0.0;
        if self.count < MAX_SAMPLES {
            self.keep(step.end);
        }
    }

    fn keep(&mut self, time: f64) {
        self.first_samples.push(time);
        self.count += 1;
        if self.count == MAX_SAMPLES {
            self.judge();
            self.first_samples = Vec::new();
        }
    }

    fn judge(&mut self) {
        self.judged = self.count;
        let [first, .., last] = self.first_samples[..] else {
            return;
        };

        let tick = (last - first) / SPAN_TICKS;
        let times = self.first_samples.iter();
        let ticks: Vec<i64> = times.map(|time| ((time - first) / tick) as i64).collect();
        self.step = regular_step(&ticks).map(|step| step as f64 * tick);
    }

    /// Nothing excuses a signal that never comes back.
    pub fn finish(&mut self, end: f64) {
        self.excused = 0.0;
        self.measure_until(end);
    }

    #[inline]
    fn measure_until(&mut self, now: f64) {
        let Some(latest) = self.latest_sample else {
            return;
        };

        let length = now - latest - self.excused;
        // The longest is kept, since the step that it is judged by may be known only later.
        if length > self.length {
            self.length = length;
            self.longest = latest..now;
        }
    }

    /// Gives each silence of a signal once.
    #[inline]
    pub fn silence(&mut self, signal: &str) -> Option<Fault> {
        if self.length == 0.0 {
            return None;
        }
        if self.judged < self.count {
            self.judge();
        }

        let step = self.step?;
        if self.length <= step * SILENT_STEPS as f64 * TOLERANCE {
            return None;
        }
        self.length = 0.0;
        self.latest_sample.take_if(|it| *it == self.longest.start);
        Some(Fault::Silent {
            signal: signal.into(),
            step,
            times: self.longest.clone(),
        })
    }
}
