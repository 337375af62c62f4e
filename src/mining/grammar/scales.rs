//! The centre and the unit of each signal, which bring its samples near 1 in size.
//!
//! A search works on `(x - centre) / unit`. That fits an `f32` whatever the signal's offset, and
//! lets a margin in pascals be weighed against one in litres.

use super::atom::Atom;
use super::panel::{Panel, SignalKind};
use super::series::{Baseline, Series, Source};

/// The most samples of one signal that are looked at.
const MAX_SAMPLES: usize = 20_000;

/// The share of the samples at each end that cannot stretch the unit.
const OUTLIER_SHARE: f64 = 0.002;

/// How far `shared` may move a unit from the signal's own.
const MAX_UNIT_RATIO: f64 = 3.0;

#[derive(Clone, Debug)]
pub struct Scales {
    signals: Vec<Scale>,
}

#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub centre: f64,
    pub unit: f64,
}

impl Scales {
    /// Each signal's mean and standard deviation.
    pub fn of(panel: &Panel) -> Self {
        let signals = (0..panel.signals().len())
            .map(|signal| Scale::of(panel, signal))
            .collect();
        Self { signals }
    }

    /// The same with one unit for signals of like size. Robustness has no units, so this is how
    /// `and`, `or` and the choice of a class really weigh their margins.
    pub fn shared(mut self) -> Self {
        let mut units: Vec<f64> = self.signals.iter().map(|scale| scale.unit).collect();
        units.sort_by(f64::total_cmp);

        for scale in &mut self.signals {
            let median = units[units.len() / 2];
            scale.unit = median.clamp(scale.unit / MAX_UNIT_RATIO, scale.unit * MAX_UNIT_RATIO);
        }
        self
    }

    pub fn source(&self, source: Source) -> Scale {
        match source {
            Source::Signal(signal) => self.signals[signal],
            Source::Running => Scale::NEUTRAL,
            Source::Difference(left, right) => Scale {
                centre: self.signals[left].centre - self.signals[right].centre,
                unit: self.signals[left].unit.max(self.signals[right].unit),
            },
        }
    }

    pub fn series(&self, series: &Series) -> Scale {
        let source = self.source(series.source);
        if series.baseline == Baseline::Zero && !series.is_absolute {
            source
        } else {
            Scale {
                centre: 0.0,
                ..source
            }
        }
    }

    /// The atom with its thresholds moved so that its robustness falls by `amount` units.
    pub fn tightened(&self, mut atom: Atom, amount: f32) -> Atom {
        let amount = f64::from(if atom.is_negated { -amount } else { amount });

        for comparison in atom.comparisons_mut() {
            let unit = self.series(&comparison.series).unit;
            comparison.threshold += comparison.side.sign() * amount * unit;
        }
        atom
    }
}

impl Scale {
    const NEUTRAL: Self = Self {
        centre: 0.0,
        unit: 1.0,
    };

    fn of(panel: &Panel, signal: usize) -> Self {
        // An odd stride is less likely to keep step with the signal's own period.
        let stride = (panel.len() * panel.max_length() / MAX_SAMPLES) | 1;
        let mut samples: Vec<f64> = (0..panel.len())
            .flat_map(|trace| panel.samples(trace, signal))
            .copied()
            .step_by(stride)
            .filter(|sample| sample.is_finite())
            .collect();
        if samples.is_empty() || panel.signals()[signal].kind == SignalKind::Boolean {
            return Self::NEUTRAL;
        }

        samples.sort_unstable_by(f64::total_cmp);
        let outliers = (samples.len() as f64 * OUTLIER_SHARE) as usize;
        let usual = &samples[outliers..samples.len() - outliers];

        // A signal that is flat but for rare spikes has only those to give it a unit.
        let flat = Self {
            centre: usual[0],
            unit: 1.0,
        };
        Self::of_sorted(usual)
            .or_else(|| Self::of_sorted(&samples))
            .unwrap_or(flat)
    }

    /// `None` if the samples are all alike.
    fn of_sorted(samples: &[f64]) -> Option<Self> {
        // Working in halves of the range keeps the squares finite.
        let low = samples[0];
        let half_range = samples[samples.len() - 1] / 2.0 - low / 2.0;
        if !half_range.is_normal() {
            return None;
        }

        let middle = low + half_range;
        let count = samples.len() as f64;
        let scaled = samples.iter().map(|it| (it - middle) / half_range);
        let mean = scaled.clone().sum::<f64>() / count;
        let variance = scaled.map(|it| (it - mean).powi(2)).sum::<f64>() / count;

        Some(Self {
            centre: middle + mean * half_range,
            unit: variance.sqrt() * half_range,
        })
    }

    #[inline]
    pub fn scaled(self, value: f64) -> f64 {
        (value - self.centre) / self.unit
    }
}
