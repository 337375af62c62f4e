//! Turns exact times into whole ticks from 0.
//!
//! A tick is the power of ten that gives a trace's span 13 digits. That rounds away the noise of
//! floats, and leaves room to add an interval's bounds without overflow. It is finer where distinct
//! times would otherwise fall together. Where samples are a fraction such as 1/30 apart, the tick
//! is divided so that each lies on one.
//!
//! ```text
//! times                              tick         ticks
//! 5  5.25  5.5                       1e-13        0  2500000000000  5000000000000
//! 0  0.30000000000000004  0.5        1e-13        0  3000000000000  5000000000000
//! 0  0.0333333333333333  0.1         1e-13 / 3    0  1000000000000  3000000000000
//! ```

use std::sync::Arc;

use super::clock::Clock;
use super::digits::{FLOAT_DIGITS, WORKING_DIGITS, digit_count, shifted};
use super::file_time::{FileTime, TimeStyle};
use super::instants::{Instants, divisor};
use super::rounding::{Rounder, Rounding, places_to_drop};
use crate::base::buffer::Buffer;
use crate::base::decimal::{Decimal, nearest_f64};
use crate::logic::{INSTANT_EXPONENT, SPAN_DIGITS, Tick, Timescale};

/// A trace's clock, with what it takes to give back the times it was made from.
#[derive(Clone)]
pub struct Timeline {
    pub clock: Clock,
    /// The first time, on the file's own clock.
    pub origin: Decimal,
    /// What it counts in, if that is known.
    pub timescale: Option<Timescale>,
    /// The time since the origin, kept only if the ticks lost digits of it.
    unrounded: Option<Arc<Unrounded>>,
    /// How the file writes its times, unless they are plain numbers in the trace's unit.
    pub style: Option<Arc<TimeStyle>>,
}

/// Multiples of `10^exponent`.
struct Unrounded {
    units: Buffer<i128>,
    exponent: i32,
}

impl Unrounded {
    fn of_some(units: &[i128], exponent: i32, indices: &[usize]) -> Arc<Self> {
        let units = Vec::from_iter(indices.iter().map(|index| units[*index])).into();
        Arc::new(Self { units, exponent })
    }
}

/// A timeline, and which of its samples each of the instants that it was made from became.
pub struct Alignment {
    pub timeline: Timeline,
    pub samples: Vec<usize>,
}

impl Alignment {
    /// Makes a clock for one or more `instants` in any order, counted in `unit`s.
    ///
    /// Instants share a sample if they are equal, if they are floats within `noise` of each
    /// other, or if even the finest tick cannot part them.
    pub fn new(instants: &Instants, unit: Decimal, noise: f64) -> Self {
        if instants.units.is_sorted() {
            return Self::of_sorted(instants, unit, noise);
        }

        let order = instants.order();
        let sorted = Self::of_sorted(&instants.select(&order), unit, noise);
        let mut samples = vec![0; order.len()];
        for (index, sample) in order.into_iter().zip(sorted.samples) {
            samples[index] = sample;
        }
        Self {
            timeline: sorted.timeline,
            samples,
        }
    }

    /// Whether each instant became a sample of its own, in the order that they had.
    pub fn is_one_to_one(&self) -> bool {
        self.samples.iter().copied().eq(0..self.samples.len())
    }

    fn of_sorted(instants: &Instants, unit: Decimal, noise: f64) -> Self {
        let elapsed = instants.elapsed(unit);
        let divisor = elapsed.divisor();
        let multiplied = (divisor > 1).then(|| elapsed.elapsed(Decimal::new(divisor.into(), 0)));
        let decimals = multiplied.as_ref().unwrap_or(&elapsed);
        let rounding = Rounding::new(&decimals.units, |index| {
            instants.differ_by_noise(index, noise)
        });

        let mut kept = vec![0];
        let mut samples = vec![0];
        for index in 1..instants.units.len() {
            if !rounding.is_joined[index] && !rounding.collides(index) {
                kept.push(index);
            }
            samples.push(kept.len() - 1);
        }

        // A single instant has no span to set the tick by.
        let exponent = if kept.len() == 1 {
            INSTANT_EXPONENT
        } else {
            decimals.exponent + rounding.places
        };
        let ticks = kept.iter().map(|&index| rounding.ticks[index]).collect();
        let loses_digits = rounding.places > 0 || divisor > 1;
        let timeline = Timeline {
            clock: Clock::new(ticks, Tick { exponent, divisor }),
            origin: product(instants.get(0), unit),
            timescale: None,
            unrounded: loses_digits
                .then(|| Unrounded::of_some(&elapsed.units, elapsed.exponent, &kept)),
            style: None,
        };
        Self { timeline, samples }
    }
}

impl Timeline {
    pub fn of_ticks(ticks: Arc<[i64]>, tick: Tick) -> Self {
        Self {
            clock: Clock::new(ticks, tick),
            origin: Decimal::new(0, 0),
            timescale: None,
            unrounded: None,
            style: None,
        }
    }

    /// One or more `rows`, a `unit` apart. `previous` must have been made with the same unit.
    pub fn even(rows: usize, unit: Decimal, previous: Option<&Self>) -> Self {
        if let Some(previous) = previous.filter(|previous| previous.len() == rows) {
            return previous.clone();
        }

        let counts: Vec<i64> = (0..rows as i64).collect();
        Self::without_rounding(&counts, unit, None).unwrap_or_else(|| {
            // A unit such as 1/30 has more digits than the ticks can keep.
            let instants = Instants {
                units: (0..rows as i128).collect(),
                exponent: 0,
            };
            Alignment::new(&instants, unit, 0.0).timeline
        })
    }

    /// The fast twin of `Alignment::new`, for times that rise strictly and need no rounding.
    pub fn without_rounding(times: &[i64], unit: Decimal, previous: Option<&Self>) -> Option<Self> {
        let first = *times.first()?;
        let last = *times.last()?;
        let factor = i64::try_from(unit.mantissa()).ok()?;
        let span = last
            .checked_sub(first)?
            .checked_mul(factor)
            .filter(|&span| span > 0)?;
        let places = SPAN_DIGITS - digit_count(span.into());
        // A span of more than 13 digits would need rounding, and fails here.
        let factor = shifted(factor, places)?;
        if !times.is_sorted_by(|earlier, later| earlier < later) {
            return None;
        }

        // The traces of a file often have the same ticks, which are then stored once.
        let ticks = times.iter().map(|time| (time - first) * factor);
        let tick = Tick::decimal(unit.exponent() - places);
        let clock = match previous.map(|previous| &previous.clock) {
            Some(clock) if ticks.clone().eq(clock.ticks.iter().copied()) => Clock {
                tick,
                ..clock.clone()
            },
            _ => Clock::new(ticks.collect(), tick),
        };
        Some(Self {
            clock,
            origin: product(Decimal::new(first.into(), 0), unit),
            timescale: None,
            unrounded: None,
            style: None,
        })
    }

    /// The fast twin for multiples of `10^exponent` that still rise strictly once they are rounded.
    pub fn of_rising(
        times: impl ExactSizeIterator<Item = i128> + DoubleEndedIterator + Clone,
        exponent: i32,
        unit: Decimal,
    ) -> Option<Self> {
        // A divisor adds up to four.
        const MAX_DIGITS: i32 = WORKING_DIGITS - 4;

        let first = times.clone().next()?;
        let last = times.clone().next_back()?;
        let factor = u64::try_from(unit.mantissa()).ok().filter(|it| *it > 0)?;
        let digits = digit_count(first).max(digit_count(last)) + 1;
        if first >= last || digits + digit_count(factor.into()) > MAX_DIGITS {
            return None;
        }

        let mut units = Buffer::zeroed(times.len());
        let mut previous = first - 1;
        for (slot, time) in units.iter_mut().zip(times) {
            if time <= previous || time > last {
                return None;
            }
            *slot = (time - first) * i128::from(factor);
            previous = time;
        }

        let origin = product(Decimal::new(first, exponent), unit);
        let exponent = exponent + unit.exponent();
        let divisor = divisor(&units, exponent);
        let places = places_to_drop(units[units.len() - 1] * i128::from(divisor));
        let rounder = Rounder::new(places);
        let ticks = units
            .iter()
            .map(|time| rounder.apply(time * i128::from(divisor)));
        let ticks: Arc<[i64]> = ticks.collect();

        let tick = Tick {
            exponent: exponent + places,
            divisor,
        };
        let clock = Clock::new(ticks, tick);
        let are_apart = clock.step.is_some() || clock.ticks.is_sorted_by(|a, b| a < b);
        let loses_digits = places > 0 || divisor > 1;
        are_apart.then(|| Self {
            clock,
            origin,
            timescale: None,
            unrounded: loses_digits.then(|| Arc::new(Unrounded { units, exponent })),
            style: None,
        })
    }

    /// The fast twin for floats that each lie on a tick, but for noise that rounding would drop.
    pub fn of_floats(times: &[f64], unit: Decimal, previous: Option<&Self>) -> Option<Self> {
        let first = *times.first()?;
        let last = *times.last()?;
        let span = last - first;
        let size = first.abs().max(last.abs());

        // Neither the ticks nor the floats themselves may run out of digits.
        let decimals = decimals_within(SPAN_DIGITS, span * unit.mantissa() as f64)
            .min(decimals_within(FLOAT_DIGITS, size));
        // Past 10^22 a power of ten is no longer exact.
        let places = (span > 0.0 && decimals >= 0.0).then_some(decimals.min(22.0) as i32)?;
        let power = nearest_f64(1, places);

        // The loop has no early exit, so that it can be vectorised.
        let mut is_near = true;
        let units: Vec<i64> = times
            .iter()
            .map(|time| {
                let units = (time * power + 0.5f64.copysign(*time)) as i64;
                is_near &= (units as f64 / power - time).abs() <= span * 1e-14;
                units
            })
            .collect();
        let unit = is_near.then(|| Decimal::new(unit.mantissa(), unit.exponent() - places))?;
        Self::without_rounding(&units, unit, previous)
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.clock.ticks.len()
    }

    /// Some of its samples, in order, of which the first is one.
    pub fn select(&self, samples: &[usize]) -> Self {
        let ticks = samples.iter().map(|sample| self.clock.ticks[*sample]);
        let unrounded = self.unrounded.as_ref();
        Self {
            clock: Clock::new(ticks.collect(), self.clock.tick),
            unrounded: unrounded.map(|it| Unrounded::of_some(&it.units, it.exponent, samples)),
            ..self.clone()
        }
    }

    /// The same, with samples at these ticks instead. The first is 0.
    pub fn with_ticks(&self, ticks: Arc<[i64]>) -> Self {
        Self {
            clock: Clock::new(ticks, self.clock.tick),
            unrounded: None,
            ..self.clone()
        }
    }

    /// Whether either could stand for the other, once both have only their ends.
    pub fn is_like(&self, other: &Self) -> bool {
        self.clock.ticks == other.clock.ticks
            && self.clock.tick == other.clock.tick
            && self.clock.step == other.clock.step
            && self.origin == other.origin
            && self.timescale == other.timescale
            && self.style.as_ref().map(Arc::as_ptr) == other.style.as_ref().map(Arc::as_ptr)
            && self.unrounded.is_none()
            && other.unrounded.is_none()
    }

    /// Forgets all times but the first and the last.
    pub fn keep_ends(&mut self) {
        if let [first, .., last] = self.clock.ticks[..] {
            self.clock.ticks = [first, last].into();
            self.unrounded = None;
        }
    }

    /// The time of each sample on the file's own clock.
    pub fn times(&self) -> impl Iterator<Item = Decimal> {
        (0..self.len()).map(|sample| sum(self.origin, self.elapsed(sample)))
    }

    /// The moment so many ticks after the first sample, as the file would write it.
    pub fn file_time(&self, ticks: i64) -> FileTime {
        let time = sum(self.origin, self.duration(ticks));
        match &self.style {
            Some(style) => style.write(time),
            None => FileTime::Number(time),
        }
    }

    fn elapsed(&self, sample: usize) -> Decimal {
        match &self.unrounded {
            Some(elapsed) => Decimal::new(elapsed.units[sample], elapsed.exponent),
            None => self.duration(self.clock.ticks[sample]),
        }
    }

    fn duration(&self, ticks: i64) -> Decimal {
        let tick = self.clock.tick;
        match tick.divisor {
            1 => Decimal::new(ticks.into(), tick.exponent),
            // A third has no decimal, so the nearest float stands for it.
            _ => Decimal::from_f64(tick.time(ticks)).unwrap_or(Decimal::new(0, 0)),
        }
    }
}

/// The decimals that a number can be given, if it may have so many digits in all.
fn decimals_within(digits: i32, number: f64) -> f64 {
    f64::from(digits - 1) - number.log10().floor()
}

/// `a + b`, dropping the last digits if they do not fit.
fn sum(a: Decimal, b: Decimal) -> Decimal {
    a.plus(b).unwrap_or_else(|| {
        let terms = Instants::of(&[a, b]);
        Decimal::new(terms.units.iter().sum(), terms.exponent)
    })
}

/// `time × unit`, dropping the last digits of `time` if they do not fit.
fn product(time: Decimal, unit: Decimal) -> Decimal {
    let digits = digit_count(time.mantissa()) + digit_count(unit.mantissa());
    let excess = (digits - WORKING_DIGITS).max(0);
    let mantissa = time.mantissa() / 10i128.pow(excess as u32) * unit.mantissa();
    Decimal::new(mantissa, time.exponent() + excess + unit.exponent())
}
