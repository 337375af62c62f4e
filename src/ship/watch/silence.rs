//! Notices a regularly sampled signal that falls silent while the rows go on. It is the rule of
//! `batch/sampling.rs`, with the signal's step judged from the samples so far.

use std::ops::Range;

use crate::data::batch::sampling::{SILENT_STEPS, Silence, regular_step};

/// The samples from which a signal's step is judged.
const MOST_SAMPLES: usize = 1000;

#[derive(Default)]
pub struct Pauses {
    first_samples: Vec<i64>,
    step: Option<i64>,
    latest: Option<i64>,
    /// The longest time with no row since then. A logger that pauses has lost no sensor.
    rowless: i64,
    /// The pause that is longest without its rowless time, and that length.
    longest: Range<i64>,
    length: i64,
}

impl Pauses {
    /// Takes the step from one row to the next, and the signal's cell in the second.
    pub fn take(&mut self, step: Range<i64>, cell: f64) {
        self.rowless = self.rowless.max(step.end - step.start);
        self.note(step.end);
        if cell.is_nan() {
            return;
        }

        self.latest = Some(step.end);
        self.rowless = 0;
        if self.first_samples.len() < MOST_SAMPLES {
            self.first_samples.push(step.end);
            self.step = regular_step(&self.first_samples);
        }
    }

    /// Nothing excuses a signal that never comes back.
    pub fn finish(&mut self, end: i64) {
        self.rowless = 0;
        self.note(end);
    }

    fn note(&mut self, now: i64) {
        let Some(latest) = self.latest else { return };
        if now - latest - self.rowless > self.length {
            self.length = now - latest - self.rowless;
            self.longest = latest..now;
        }
    }

    pub fn has_samples(&self) -> bool {
        self.latest.is_some()
    }

    pub fn silence(&self) -> Option<Silence> {
        let step = self
            .step
            .filter(|step| self.length > step.saturating_mul(SILENT_STEPS))?;
        Some(Silence {
            step,
            ticks: self.longest.clone(),
        })
    }
}
