//! What a moving mean, root mean square or standard deviation keeps of some stretches of a series.
//!
//! Two summaries combine into that of both, with no subtraction of large sums. So the deviation of
//! 1e9 ± 1 is still 1.

use crate::base::simd::{greater, lesser};

pub trait Summary: Copy {
    const NOTHING: Self;

    /// That of a line.
    fn of(from: f64, to: f64, duration: f64) -> Self;

    /// That of a held value.
    #[inline]
    fn flat(value: f64, duration: f64) -> Self {
        Self::of(value, value, duration)
    }

    fn and(self, other: Self) -> Self;
}

/// The integral and the range.
#[derive(Clone, Copy)]
pub struct Area {
    area: f64,
    min: f64,
    max: f64,
}

/// These combine as in Chan, Golub and LeVeque, "Algorithms for computing the sample variance" (1983).
#[derive(Clone, Copy)]
pub struct Moments {
    duration: f64,
    mean: f64,
    /// The integral of the squared distance from the mean.
    squares: f64,
}

impl Summary for Area {
    const NOTHING: Self = Self {
        area: 0.0,
        min: f64::INFINITY,
        max: f64::NEG_INFINITY,
    };

    #[inline]
    fn of(from: f64, to: f64, duration: f64) -> Self {
        Self {
            area: from.midpoint(to) * duration,
            min: from.min(to),
            max: from.max(to),
        }
    }

    #[inline]
    fn flat(value: f64, duration: f64) -> Self {
        Self {
            area: value * duration,
            min: value,
            max: value,
        }
    }

    #[inline]
    fn and(self, other: Self) -> Self {
        Self {
            area: self.area + other.area,
            min: lesser(self.min, other.min),
            max: greater(self.max, other.max),
        }
    }
}

impl Area {
    #[inline]
    pub fn mean(self, duration: f64) -> f64 {
        // Rounding must not take the mean of a constant off that constant. A NaN stays.
        lesser(self.max, greater(self.min, self.area / duration))
    }
}

impl Summary for Moments {
    const NOTHING: Self = Self {
        duration: 0.0,
        mean: 0.0,
        squares: 0.0,
    };

    #[inline]
    fn of(from: f64, to: f64, duration: f64) -> Self {
        let climb = to - from;
        Self {
            duration,
            mean: from.midpoint(to),
            squares: climb * climb / 12.0 * duration,
        }
    }

    #[inline]
    fn and(self, other: Self) -> Self {
        if self.duration == 0.0 {
            return other;
        }

        let duration = self.duration + other.duration;
        let share = other.duration / duration;
        let distance = other.mean - self.mean;
        Self {
            duration,
            mean: self.mean + distance * share,
            squares: self.squares + other.squares + distance * share * distance * self.duration,
        }
    }
}

impl Moments {
    #[inline]
    pub fn std(self, duration: f64) -> f64 {
        (self.squares / duration).sqrt()
    }

    #[inline]
    pub fn rms(self, duration: f64) -> f64 {
        (self.mean * self.mean + self.squares / duration).sqrt()
    }
}
