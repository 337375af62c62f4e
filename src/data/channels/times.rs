//! A clock's times, as its file has them.

use crate::base::decimal::{Decimal, nearest_f64};
use crate::data::samples::range_and_gaps;

#[derive(Clone)]
pub enum Times {
    Floats(Vec<f64>),
    /// Multiples of `10^exponent`.
    Integers {
        counts: Vec<i64>,
        exponent: i32,
    },
    Even {
        start: Decimal,
        step: Decimal,
        count: usize,
    },
    /// The file has none, so `dt:` must space the samples.
    Absent {
        count: usize,
    },
}

impl Times {
    pub fn len(&self) -> usize {
        match self {
            Self::Floats(times) => times.len(),
            Self::Integers { counts, .. } => counts.len(),
            Self::Even { count, .. } | Self::Absent { count } => *count,
        }
    }

    /// `None` if there is no such time, or it is not finite.
    pub(super) fn get(&self, index: usize) -> Option<Decimal> {
        match self {
            Self::Floats(times) => Decimal::from_f64(*times.get(index)?),
            Self::Integers { counts, exponent } => {
                Some(Decimal::new((*counts.get(index)?).into(), *exponent))
            }
            Self::Even { start, step, count } if index < *count => {
                let elapsed = step.times(Decimal::new(index as i128, 0))?;
                start
                    .plus(elapsed)
                    .or_else(|| Decimal::from_f64(start.to_f64() + elapsed.to_f64()))
            }
            Self::Even { .. } | Self::Absent { .. } => None,
        }
    }

    /// Without the end of a buffer that was never filled, which holds zeros or NaN.
    pub(super) fn written(mut self) -> Self {
        match &mut self {
            Self::Floats(times) => drop_unwritten(times, |time| time == 0.0 || time.is_nan()),
            Self::Integers { counts, .. } => drop_unwritten(counts, |count| count == 0),
            Self::Even { .. } | Self::Absent { .. } => {}
        }
        self
    }

    /// The earliest and the latest alone. Even times stay as they are, since they take no room.
    pub(super) fn ends(&self) -> Self {
        match *self {
            Self::Floats(ref times) if times.is_empty() => Self::Floats(Vec::new()),
            Self::Floats(ref times) => {
                let ((earliest, latest), _) = range_and_gaps(times);
                Self::Floats(vec![earliest, latest])
            }
            Self::Integers {
                ref counts,
                exponent,
            } => {
                let ends = [counts.iter().min(), counts.iter().max()];
                Self::Integers {
                    counts: ends.into_iter().flatten().copied().collect(),
                    exponent,
                }
            }
            Self::Even { start, step, count } => Self::Even { start, step, count },
            Self::Absent { count } => Self::Absent { count },
        }
    }
}

fn drop_unwritten<T: Copy + Default + PartialOrd>(times: &mut Vec<T>, is_blank: fn(T) -> bool) {
    let Some(last) = times.iter().rposition(|time| !is_blank(*time)) else {
        return;
    };
    // Times may also rise to 0, or fall to it.
    if times[last] > T::default() && times[last] > times[0] {
        times.truncate(last + 1);
    }
}

/// A time in single precision as the short decimal that it stands for: 0.1, not 0.10000000149.
pub fn widened(time: f32) -> f64 {
    const MAX_EXACT_POWER: f64 = 22.0;

    let exact = f64::from(time);
    for digits in [6.0, 7.0] {
        let places = digits - 1.0 - exact.abs().log10().floor();
        if (0.0..=MAX_EXACT_POWER).contains(&places) {
            let power = nearest_f64(1, places as i32);
            let short = (exact * power).round() / power;
            if short as f32 == time {
                return short;
            }
        }
    }
    exact
}
