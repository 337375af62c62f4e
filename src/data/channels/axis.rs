//! The times of all a log's clocks as ticks from its first sample.
//!
//! The tick is chosen as in `time/timeline.rs`, but from the ends of the clocks alone, since most
//! of them are never read. One time gives one tick, whichever clock it is on.

use std::cmp::Ordering;
use std::sync::Arc;

use super::times::Times;
use crate::base::decimal::{Decimal, nearest_f64};
use crate::data::time::digits::{FLOAT_DIGITS, WORKING_DIGITS, digit_count, rounded, shifted};
use crate::data::time::instants::Instants;
use crate::logic::{INSTANT_EXPONENT, SPAN_DIGITS, Tick};

/// No log lasts longer than this power of ten, or less than its inverse.
const MAX_SPAN_EXPONENT: i32 = 30;

pub struct Axis {
    /// The first time, on the file's own clock.
    pub origin: Decimal,
    pub tick: Tick,
    /// The ticks in one unit of the file's clock.
    rate: Decimal,
    /// The same two as floats.
    rough_origin: f64,
    rough_rate: f64,
}

impl Axis {
    /// `ends` has the earliest and latest time of each clock, and `leading` all the times of one.
    /// `None` if they are out of range.
    pub fn new(ends: &[Times], leading: &Times, scale: Decimal) -> Option<Self> {
        let origin = earliest(ends)?;
        let lasts = ends.iter().map(|times| times.get(times.len() - 1));
        let last = lasts
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .max_by(compare)?;
        let span = difference(last, origin)?.to_f64() * scale.to_f64();

        let tick = if span == 0.0 {
            Tick::decimal(INSTANT_EXPONENT)
        } else {
            choose_tick(span, ends, divisor(leading, scale), scale)?
        };
        let rate = scale.times(Decimal::new(tick.divisor.into(), -tick.exponent))?;
        Some(Self {
            origin,
            tick,
            rate,
            rough_origin: origin.to_f64(),
            rough_rate: rate.to_f64(),
        })
    }

    /// `None` if a time is not finite.
    pub fn ticks(&self, times: &Times) -> Option<Arc<[i64]>> {
        match times {
            Times::Floats(times) => self.of_floats(times),
            Times::Integers { counts, exponent } => {
                let conversion = self.conversion(*exponent);
                let ticks = counts.iter().map(|it| conversion.tick((*it).into()));
                Some(ticks.collect())
            }
            Times::Even { start, step, count } => self.of_steps(*start, *step, 0..*count),
            Times::Absent { .. } => None,
        }
    }

    /// The tick of the last of some times.
    pub fn last_tick(&self, times: &Times) -> Option<i64> {
        match times {
            Times::Even { start, step, count } => self.of_steps(*start, *step, count - 1..*count),
            _ => self.ticks(times),
        }?
        .last()
        .copied()
    }

    fn of_steps(
        &self,
        start: Decimal,
        step: Decimal,
        indices: std::ops::Range<usize>,
    ) -> Option<Arc<[i64]>> {
        let length = step.times(Decimal::new(indices.end as i128, 0))?;
        // The whole length is among them, so that no sum can overflow.
        let Instants { units, exponent } = Instants::of(&[start, step, length]);
        let conversion = self.conversion(exponent);
        let times = indices.map(|index| units[0] + units[1] * index as i128);
        Some(times.map(|time| conversion.tick(time)).collect())
    }

    fn of_floats(&self, times: &[f64]) -> Option<Arc<[i64]>> {
        if !times.iter().all(|time| time.is_finite()) {
            return None;
        }

        // Far from 0, as since 1970, a float is coarser than a tick. It then stands for its decimal.
        let places = f64::from(FLOAT_DIGITS - 1) - self.rough_origin.abs().log10().floor();
        if places < 0.0 || places >= self.rough_rate.log10() {
            return Some(times.iter().map(|time| self.of_float(*time)).collect());
        }

        let power = nearest_f64(1, places as i32);
        let conversion = self.conversion(-(places as i32));
        let ticks = times.iter().map(|time| {
            let count = (time * power).round();
            if count / power == *time {
                conversion.tick(count as i128)
            } else {
                self.of_float(*time)
            }
        });
        Some(ticks.collect())
    }

    fn of_float(&self, time: f64) -> i64 {
        // `round` is a call to the C library on x86-64, which costs more than all the rest.
        let ticks = (time - self.rough_origin) * self.rough_rate;
        (ticks + 0.5f64.copysign(ticks)) as i64
    }

    fn conversion(&self, exponent: i32) -> Conversion<'_> {
        let common = exponent.min(self.origin.exponent());
        let mut conversion = Conversion {
            axis: self,
            exponent,
            factor: Decimal::new(1, exponent).floor_in(common),
            origin: self.origin.floor_in(common),
            places: -(common + self.rate.exponent()),
            narrow: None,
        };
        conversion.narrow = Narrow::of(&conversion);
        conversion
    }
}

/// Turns multiples of `10^exponent` into ticks, exactly unless the digits run out.
struct Conversion<'a> {
    axis: &'a Axis,
    exponent: i32,
    /// What brings a count to the unit in which the origin is whole.
    factor: Option<i128>,
    origin: Option<i128>,
    /// The digits to drop at the end.
    places: i32,
    narrow: Option<Narrow>,
}

/// The fast twin of `Conversion::exact`, for one that drops no digits and fits in 64 bits.
#[derive(Clone, Copy)]
struct Narrow {
    factor: i64,
    origin: i64,
    rate: i64,
}

impl Narrow {
    fn of(conversion: &Conversion) -> Option<Self> {
        let mantissa = conversion.axis.rate.mantissa().try_into().ok()?;
        Some(Self {
            factor: conversion.factor?.try_into().ok()?,
            origin: conversion.origin?.try_into().ok()?,
            rate: shifted(mantissa, -conversion.places)?,
        })
    }

    #[inline]
    fn tick(self, count: i128) -> Option<i64> {
        let time = i64::try_from(count).ok()?.checked_mul(self.factor)?;
        time.checked_sub(self.origin)?.checked_mul(self.rate)
    }
}

impl Conversion<'_> {
    #[inline]
    fn tick(&self, count: i128) -> i64 {
        let narrow = self.narrow.and_then(|narrow| narrow.tick(count));
        narrow.unwrap_or_else(|| self.wide_tick(count))
    }

    fn wide_tick(&self, count: i128) -> i64 {
        self.exact(count)
            .unwrap_or_else(|| self.axis.of_float(nearest_f64(count, self.exponent)))
    }

    fn exact(&self, count: i128) -> Option<i64> {
        let elapsed = count.checked_mul(self.factor?)?.checked_sub(self.origin?)?;
        let scaled = elapsed.checked_mul(self.axis.rate.mantissa())?;

        let ticks = if self.places <= 0 {
            scaled.checked_mul(10i128.checked_pow(self.places.unsigned_abs())?)?
        } else if self.places <= WORKING_DIGITS && digit_count(scaled) <= WORKING_DIGITS {
            rounded(scaled, self.places)
        } else {
            return None;
        };
        ticks.try_into().ok()
    }
}

/// The first of all the times. `None` if there is none, or one is not finite.
pub fn earliest(ends: &[Times]) -> Option<Decimal> {
    let firsts: Option<Vec<Decimal>> = ends.iter().map(|times| times.get(0)).collect();
    firsts?.into_iter().min_by(compare)
}

fn difference(a: Decimal, b: Decimal) -> Option<Decimal> {
    a.minus(b)
        .or_else(|| Decimal::from_f64(a.to_f64() - b.to_f64()))
}

fn compare(a: &Decimal, b: &Decimal) -> Ordering {
    match a.minus(*b) {
        Some(difference) => difference.mantissa().cmp(&0),
        None => a.to_f64().total_cmp(&b.to_f64()),
    }
}

fn choose_tick(span: f64, ends: &[Times], divisor: u32, scale: Decimal) -> Option<Tick> {
    let span = Decimal::from_f64(span * f64::from(divisor)).filter(|it| it.mantissa() > 0)?;
    let top = span.exponent() + digit_count(span.mantissa());
    if top.abs() > MAX_SPAN_EXPONENT {
        return None;
    }

    // Nanoseconds stay whole for days, as long as a bound still has the digits to name one.
    let mut exponent = top - SPAN_DIGITS;
    for times in ends {
        if let Times::Integers { exponent: own, .. } = times
            && own + scale.exponent() >= top - FLOAT_DIGITS
        {
            exponent = exponent.min(own + scale.exponent());
        }
    }
    Some(Tick { exponent, divisor })
}

/// What makes the steps of a clock decimals, as 3 does 30ths.
fn divisor(times: &Times, scale: Decimal) -> u32 {
    const TIMES_TRIED: usize = 16;

    let first: Vec<Decimal> = (0..TIMES_TRIED).map_while(|it| times.get(it)).collect();
    if first.is_empty() {
        return 1;
    }
    let mut instants = Instants::of(&first);
    instants.units.sort_unstable();
    instants.elapsed(scale).divisor()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;

    #[test]
    fn ticks_in_64_bits_agree_with_those_in_128() {
        let mut random = Random::seed_from_u64(1);
        let mut narrow = 0;
        for _ in 0..500 {
            let first = random.random::<i64>() >> random.random_range(2..64);
            let last = first + 1 + (random.random_range(0..i64::MAX) >> random.random_range(2..63));
            let exponent = random.random_range(-9..1);
            let ends = [Times::Integers {
                counts: vec![first, last],
                exponent,
            }];
            let scale = Decimal::new(random.random_range(1..4), 0);
            let axis = Axis::new(&ends, &ends[0], scale).unwrap();

            let conversion = axis.conversion(exponent + random.random_range(-1..2));
            for count in [first, last, random.random_range(first..last)].map(i128::from) {
                assert_eq!(conversion.tick(count), conversion.wide_tick(count));
            }
            narrow += usize::from(conversion.narrow.is_some());
        }
        assert!(narrow > 100);
    }
}
