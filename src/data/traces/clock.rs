//! Turns exact times into whole ticks from 0.
//!
//! A tick is the power of ten that gives a trace's span 13 digits. That rounds away the noise in
//! `0.30000000000000004`, and leaves room to add an interval's bounds without overflow. Where
//! samples are a fraction such as 1/30 apart, the tick is divided so that each lies on one.

use std::sync::Arc;

use super::time::{FLOAT_DIGITS, digits, is_printed_float, shifted};
use crate::base::decimal::{Decimal, nearest_f64};
use crate::logic::{FINEST_SPAN_DIGITS, FLOAT_NOISE, INSTANT_EXPONENT, SPAN_DIGITS, Tick};

/// The digits kept in an `i128`, with room for a sum.
const WORKING_DIGITS: i32 = 37;

/// When the samples of a trace were taken.
#[derive(Clone, Debug)]
pub struct Clock {
    /// One for each row, strictly increasing from 0.
    pub ticks: Arc<[i64]>,
    pub tick: Tick,
    /// The ticks between rows, if there are two or more and they are evenly spaced.
    pub step: Option<i64>,
}

impl Clock {
    fn new(ticks: Arc<[i64]>, tick: Tick) -> Self {
        let step = ticks.get(1).copied();
        let step = step.filter(|&step| ticks.windows(2).all(|pair| pair[1] - pair[0] == step));
        Self { ticks, tick, step }
    }

    /// Uses the other's ticks if they are the same, so that monitors find them in cache.
    pub(super) fn share_with(&mut self, other: &Self) {
        if !Arc::ptr_eq(&self.ticks, &other.ticks) && self.ticks == other.ticks {
            self.ticks = other.ticks.clone();
        }
    }
}

/// Times as multiples of one power of ten.
pub struct Instants {
    pub units: Vec<i128>,
    pub exponent: i32,
}

impl Instants {
    /// Exact, except for digits that lie more than 37 places below the largest time.
    pub fn of(times: &[Decimal]) -> Self {
        let nonzero = || times.iter().filter(|time| time.mantissa() != 0);
        let top = nonzero()
            .map(|time| time.exponent() + digits(time.mantissa()))
            .max();
        let finest = nonzero().map(|time| time.exponent()).min();
        let exponent = finest.unwrap_or(0).max(top.unwrap_or(0) - WORKING_DIGITS);
        let units = times
            .iter()
            .map(|time| time.floor_in(exponent).unwrap_or(0))
            .collect();
        Self { units, exponent }
    }

    /// The indices in time order. Equal times keep the order they have.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.units.len()).collect();
        order.sort_by_key(|&index| self.units[index]);
        order
    }

    fn get(&self, index: usize) -> Decimal {
        Decimal::new(self.units[index], self.exponent)
    }

    /// The time from the first instant to each, multiplied by `unit`.
    fn elapsed(&self, unit: Decimal) -> Self {
        let (first, last) = (self.units[0], self.units[self.units.len() - 1]);
        let excess = (digits(last - first) + digits(unit.mantissa()) - WORKING_DIGITS).max(0);
        let coarse = self.units.iter().map(|time| rounded(time - first, excess));
        let units = coarse.map(|time| time * unit.mantissa()).collect();
        Self {
            units,
            exponent: self.exponent + excess + unit.exponent(),
        }
    }

    /// What elapsed times must be multiplied by to be decimals, as 30ths must by 3.
    fn divisor(&self) -> u32 {
        // A dropped frame or two can make the first few times decimals.
        const TRIED: usize = 16;
        let times = (0..self.units.len().min(TRIED)).map(|index| self.get(index));
        let long = times.filter(|time| digits(time.mantissa()) >= FLOAT_DIGITS);
        long.map(divisor_of)
            .find(|divisor| *divisor > 1)
            .unwrap_or(1)
    }

    /// Whether two neighbours are floats that differ by no more than `noise` of their size.
    fn differ_by_noise(&self, index: usize, noise: f64) -> bool {
        let (earlier, later) = (self.units[index - 1], self.units[index]);
        let pair = || [self.get(index - 1), self.get(index)];
        let is_long =
            |time: &Decimal| time.exponent() < 0 && digits(time.mantissa()) >= FLOAT_DIGITS;
        ((later - earlier) as f64) <= noise * earlier.abs().max(later.abs()) as f64
            && pair().iter().any(is_long)
            && pair().into_iter().all(is_printed_float)
    }
}

/// The part of a time's denominator that no power of ten has, if it is a small fraction but for the
/// rounding of a float. The convergents of its continued fraction are the only candidates.
fn divisor_of(time: Decimal) -> u32 {
    const MAX_DENOMINATOR: f64 = 1e4;
    let value = nearest_f64(time.mantissa(), 1 - digits(time.mantissa()));

    let mut rest = value;
    let mut earlier = 0.0;
    let mut denominator = 1.0;
    while denominator <= MAX_DENOMINATOR {
        let numerator = value * denominator;
        if (numerator - numerator.round()).abs() <= 2.0 * FLOAT_NOISE * numerator {
            let mut divisor = denominator as u32;
            for factor in [2, 5] {
                while divisor.is_multiple_of(factor) {
                    divisor /= factor;
                }
            }
            return divisor;
        }

        rest = 1.0 / rest.fract();
        let next = rest.floor() * denominator + earlier;
        earlier = denominator;
        denominator = next;
    }
    1
}

/// A number that is not negative, in units of `10^places`, to the nearest.
fn rounded(number: i128, places: i32) -> i128 {
    let power = 10i128.pow(places.unsigned_abs());
    if places <= 0 {
        number * power
    } else {
        (number + power / 2) / power
    }
}

/// A trace's clock, with what it takes to give back the times it was made from.
#[derive(Clone)]
pub struct Timeline {
    pub clock: Clock,
    pub(super) origin: Decimal,
    /// The time since the origin, kept only if the ticks lost digits of it.
    unrounded: Option<Arc<Instants>>,
}

impl Timeline {
    /// Makes a clock for sorted `instants` counted in `unit`s, and says which sample each became.
    ///
    /// Neighbours share a sample if they are equal, if they are floats within `noise` of each
    /// other, or if even the finest tick cannot part them.
    fn new(instants: &Instants, unit: Decimal, noise: f64) -> (Self, Vec<usize>) {
        let plain = instants.elapsed(unit);
        let divisor = plain.divisor();
        let scaled = (divisor > 1).then(|| plain.elapsed(Decimal::new(divisor.into(), 0)));
        let elapsed = scaled.as_ref().unwrap_or(&plain);
        let times = &elapsed.units;
        let span = times[times.len() - 1];
        let in_ticks = |places| {
            times
                .iter()
                .map(|&t| rounded(t, places) as i64)
                .collect::<Vec<_>>()
        };

        let mut places = digits(span) - SPAN_DIGITS;
        // Rounding can carry into one more digit.
        places += i32::from(digits(rounded(span, places)) > SPAN_DIGITS);
        let mut ticks = in_ticks(places);
        let finest = digits(span) - FINEST_SPAN_DIGITS;
        let is_one_instant = |index: usize| {
            rounded(times[index - 1], finest) == rounded(times[index], finest)
                || instants.differ_by_noise(index, noise)
        };
        let collides = |ticks: &[i64], index: usize| ticks[index] == ticks[index - 1];
        let joined: Vec<bool> = (0..times.len())
            .map(|index| index > 0 && collides(&ticks, index) && is_one_instant(index))
            .collect();
        while places > finest && (1..times.len()).any(|i| collides(&ticks, i) && !joined[i]) {
            places -= 1;
            ticks = in_ticks(places);
        }

        let (mut kept, mut samples) = (vec![0], vec![0]);
        for (index, is_joined) in joined.iter().enumerate().skip(1) {
            if !is_joined && !collides(&ticks, index) {
                kept.push(index);
            }
            samples.push(kept.len() - 1);
        }
        let exponent = if kept.len() == 1 {
            INSTANT_EXPONENT
        } else {
            elapsed.exponent + places
        };
        let clock = Clock::new(
            kept.iter().map(|&index| ticks[index]).collect(),
            Tick { exponent, divisor },
        );
        let unrounded = (places > 0 || divisor > 1).then(|| {
            let units = kept.iter().map(|&index| plain.units[index]).collect();
            Arc::new(Instants {
                units,
                exponent: plain.exponent,
            })
        });
        (
            Self {
                clock,
                origin: product(instants.get(0), unit),
                unrounded,
            },
            samples,
        )
    }

    /// As `new`, for instants in any order.
    pub fn of_unsorted(instants: &Instants, unit: Decimal, noise: f64) -> (Self, Vec<usize>) {
        if instants.units.is_sorted() {
            return Self::new(instants, unit, noise);
        }
        let order = instants.order();
        let units = order.iter().map(|&index| instants.units[index]).collect();
        let (timeline, sorted) = Self::new(&Instants { units, ..*instants }, unit, noise);
        let mut samples = vec![0; order.len()];
        order
            .iter()
            .zip(sorted)
            .for_each(|(&index, sample)| samples[index] = sample);
        (timeline, samples)
    }

    /// The short way to what `new` gives, for times that rise strictly and need no rounding.
    pub fn without_rounding(times: &[i64], unit: Decimal, previous: Option<&Self>) -> Option<Self> {
        let (&first, &last) = (times.first()?, times.last()?);
        let factor = i64::try_from(unit.mantissa()).ok()?;
        let span = last
            .checked_sub(first)?
            .checked_mul(factor)
            .filter(|&span| span > 0)?;
        let places = SPAN_DIGITS - digits(span.into());
        let factor = shifted(factor, places)?;
        if !times.is_sorted_by(|earlier, later| earlier < later) {
            return None;
        }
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
            unrounded: None,
        })
    }

    pub fn of_ticks(ticks: Arc<[i64]>, tick: Tick) -> Self {
        Self {
            clock: Clock::new(ticks, tick),
            origin: Decimal::new(0, 0),
            unrounded: None,
        }
    }

    /// One or more `rows`, a `unit` apart. `previous` must have been made with the same unit.
    pub fn even(rows: usize, unit: Decimal, previous: Option<&Self>) -> Self {
        match previous {
            Some(previous) if previous.clock.ticks.len() == rows => previous.clone(),
            _ => Self::without_rounding(&Vec::from_iter(0..rows as i64), unit, None)
                .unwrap_or_else(|| {
                    let instants = Instants {
                        units: (0..rows as i128).collect(),
                        exponent: 0,
                    };
                    Self::new(&instants, unit, 0.0).0
                }),
        }
    }

    /// The short way for floats that each lie on a tick, but for noise that rounding would drop.
    pub fn of_floats(times: &[f64], unit: Decimal, previous: Option<&Self>) -> Option<Self> {
        let (first, last) = (*times.first()?, *times.last()?);
        let (span, size) = (last - first, first.abs().max(last.abs()));
        let room = |digits: i32, number: f64| f64::from(digits - 1) - number.log10().floor();
        let room = room(SPAN_DIGITS, span * unit.mantissa() as f64).min(room(FLOAT_DIGITS, size));
        // Past 10^22 a power of ten is no longer exact.
        let places = (span > 0.0 && room >= 0.0).then_some(room.min(22.0) as i32)?;
        let (power, mut is_near) = (nearest_f64(1, places), true);
        let whole = |time: &f64| {
            let units = (time * power + 0.5f64.copysign(*time)) as i64;
            is_near &= (units as f64 / power - time).abs() <= span * 1e-14;
            units
        };
        let units: Vec<i64> = times.iter().map(whole).collect();
        let unit = is_near.then(|| Decimal::new(unit.mantissa(), unit.exponent() - places))?;
        Self::without_rounding(&units, unit, previous)
    }

    /// Forgets all times but the first and the last.
    pub fn keep_ends(&mut self) {
        if let [first, .., last] = self.clock.ticks[..] {
            (self.clock.ticks, self.unrounded) = ([first, last].into(), None);
        }
    }

    /// The time of each sample on the file's own clock.
    pub fn times(&self) -> impl Iterator<Item = Decimal> {
        self.clock.ticks.iter().enumerate().map(|(index, &tick)| {
            let elapsed = match &self.unrounded {
                Some(elapsed) => elapsed.get(index),
                None if self.clock.tick.divisor == 1 => {
                    Decimal::new(tick.into(), self.clock.tick.exponent)
                }
                None => Decimal::from_f64(self.clock.tick.time(tick)).unwrap_or(Decimal::new(0, 0)),
            };
            self.origin.plus(elapsed).unwrap_or_else(|| {
                let terms = Instants::of(&[self.origin, elapsed]);
                Decimal::new(terms.units.iter().sum(), terms.exponent)
            })
        })
    }
}

/// `time × unit`, dropping the last digits of `time` if they do not fit.
fn product(time: Decimal, unit: Decimal) -> Decimal {
    let excess = (digits(time.mantissa()) + digits(unit.mantissa()) - WORKING_DIGITS).max(0);
    let mantissa = time.mantissa() / 10i128.pow(excess as u32) * unit.mantissa();
    Decimal::new(mantissa, time.exponent() + excess + unit.exponent())
}
