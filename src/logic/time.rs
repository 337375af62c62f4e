//! Time as a count of ticks. A trace's tick is about twelve digits below its span.

use std::ops::RangeInclusive;

use crate::base::decimal::nearest_f64;
use crate::base::simd::TWO_TO_52;

/// The digits of a trace's span in ticks, and the most that it may be given to keep close times apart.
pub const SPAN_DIGITS: i32 = 13;
pub const FINEST_SPAN_DIGITS: i32 = 17;
/// A single sample has no span, so its tick is finer than any bound.
pub const INSTANT_EXPONENT: i32 = -30;
/// Two computed times that differ by this share of their size were meant to be one.
pub const FLOAT_NOISE: f64 = 5e-16;

/// Further than any trace reaches, yet small enough to double and add without overflow.
pub const FARTHEST: i64 = 1 << 59;

/// A moving average follows a log of events with this many means in each width of its window.
pub const MEANS_PER_WIDTH: i64 = 100;
/// In a long step, `lowpass` is taken k² / `LOWPASS_PARTS` time constants in, for each of these k.
pub const LOWPASS_TIMES: RangeInclusive<i64> = 3..=48;
pub const LOWPASS_PARTS: i64 = 64;
/// A step is regular if it is like this many before it.
pub const REGULAR_STEPS: usize = 3;
/// A slope is stale in a step that is over this many times the one that it was measured over.
pub const STALE_SLOPE_STEPS: i64 = 2;

/// Whether neither of two steps is half as long again as the other.
pub fn are_alike(a: i64, b: i64) -> bool {
    2 * a.max(b) < 3 * a.min(b)
}

/// A tick is `10^exponent / divisor` units of time. The divisor is 1 but on a clock whose step has no
/// decimal form: 3 makes both a 30th and any decimal a whole number of ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Tick {
    pub exponent: i32,
    pub divisor: u32,
}

impl Default for Tick {
    fn default() -> Self {
        Self::decimal(0)
    }
}

impl Tick {
    pub fn decimal(exponent: i32) -> Self {
        Self {
            exponent,
            divisor: 1,
        }
    }

    /// The ticks in one unit of time.
    #[inline]
    pub fn per_unit(self) -> f64 {
        nearest_f64(1, -self.exponent) * f64::from(self.divisor)
    }

    /// The whole number of ticks nearest to a duration.
    pub fn count(self, duration: f64) -> i64 {
        ticks(duration, self.per_unit())
    }

    /// The duration of some ticks.
    #[inline]
    pub fn time(self, ticks: i64) -> f64 {
        let divisor = i64::from(self.divisor);
        match divisor {
            1 => nearest_f64(ticks.into(), self.exponent),
            _ if ticks % divisor == 0 => nearest_f64((ticks / divisor).into(), self.exponent),
            _ => ticks as f64 / self.per_unit(),
        }
    }
}

/// The whole number of ticks nearest to a duration.
///
/// A duration is the `f64` nearest to a decimal. Within a trace's span its error is some
/// thousandths of a tick, so rounding gives back that decimal exactly.
#[inline]
pub fn ticks(duration: f64, ticks_per_unit: f64) -> i64 {
    // On x86 `round_ties_even` is a call.
    let ticks = duration * ticks_per_unit;
    let rounder = if ticks.abs() < TWO_TO_52 {
        TWO_TO_52.copysign(ticks)
    } else {
        0.0
    };
    ((ticks + rounder - rounder) as i64).clamp(-FARTHEST, FARTHEST)
}

/// How many of some rising ticks are at or before one. It first tries what even sampling would give,
/// since a search of a long trace misses the cache at every step.
#[inline]
pub fn rows_through(ticks: &[i64], tick: i64) -> usize {
    if let [first, .., last] = *ticks {
        let share = (tick - first) as f64 / (last - first) as f64;
        let guess = ((share * (ticks.len() - 1) as f64 + 1e-6) as usize).min(ticks.len() - 1);
        if ticks[guess] <= tick && ticks.get(guess + 1).is_none_or(|next| *next > tick) {
            return guess + 1;
        }
    }
    ticks.partition_point(|each| *each <= tick)
}

#[test]
fn ticks_are_rounded_to_the_nearest_with_ties_to_even() {
    for whole in [
        0.0,
        1.0,
        2.0,
        1e9 + 1.0,
        2f64.powi(51),
        2f64.powi(52) - 1.0,
        2f64.powi(53) - 1.0,
    ] {
        for duration in [0.0, 0.25, 0.5, 0.75].map(|fraction| whole + fraction) {
            let nearest = duration.round_ties_even() as i64;
            assert_eq!(
                [ticks(duration, 1.0), ticks(-duration, 1.0)],
                [nearest, -nearest]
            );
        }
    }
    assert_eq!(ticks(f64::INFINITY, 1.0), FARTHEST);
}

#[test]
fn the_guess_at_a_row_agrees_with_a_search() {
    for mut random in (0..200).map(crate::twins::Random::new) {
        let ticks = random.trace(30).ticks;
        for tick in ticks
            .iter()
            .flat_map(|tick| [tick - 1, *tick, tick + 1, tick + 50])
        {
            assert_eq!(
                rows_through(&ticks, tick),
                ticks.partition_point(|each| *each <= tick)
            );
        }
    }
}
