//! Brings columns to comparable units.

use ndarray::{Array1, ArrayView1};

use crate::base::simd::{greater, lesser};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scaling {
    /// Each column runs from 0 to 1.
    #[default]
    MinMax,
    /// Each column has mean 0 and standard deviation 1.
    Standard,
    None,
}

impl Scaling {
    pub const NAMES: &[&str] = &["minmax", "standard", "none"];

    pub fn from_name(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|each| *each == name)?;
        Some([Self::MinMax, Self::Standard, Self::None][index])
    }
}

/// `scaled = (x - offset) / scale`. A constant column has scale 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColumnScale {
    pub offset: f64,
    pub scale: f64,
}

impl ColumnScale {
    pub const IDENTITY: Self = Self {
        offset: 0.0,
        scale: 1.0,
    };

    /// NaN stands for no value, and does not affect the scale.
    pub fn fit(column: ArrayView1<f64>, scaling: Scaling) -> Self {
        let Bounds { low, high } = Bounds::of(column);
        match scaling {
            Scaling::None => Self::IDENTITY,
            _ if low == high => Self {
                offset: low,
                scale: 1.0,
            },
            Scaling::MinMax => Self {
                offset: low,
                scale: (high - low).min(f64::MAX),
            },
            Scaling::Standard => {
                // Squares of large values overflow, and those of small ones vanish.
                let unit = low.abs().max(high.abs());
                let numbers = column.iter().filter(|x| !x.is_nan());
                let column: Array1<f64> = numbers.map(|x| x / unit).collect();
                Self {
                    offset: column.mean().unwrap_or(0.0) * unit,
                    scale: (column.std(0.0) * unit).clamp(f64::MIN_POSITIVE, f64::MAX),
                }
            }
        }
    }

    #[inline]
    pub fn apply(self, x: f64) -> f64 {
        let difference = x - self.offset;
        if difference.is_finite() {
            difference / self.scale
        } else {
            // The difference of two huge values can overflow where that of their quotients cannot.
            x / self.scale - self.offset / self.scale
        }
    }
}

/// The least and the greatest of some values, NaN aside.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
    };

    /// Zeros if the column has no value.
    pub fn of(column: ArrayView1<f64>) -> Self {
        let bounds = column.fold(Self::EMPTY, |bounds, &x| bounds.including(x));
        if bounds.is_empty() {
            return Self {
                low: 0.0,
                high: 0.0,
            };
        }
        bounds
    }

    #[inline]
    pub fn including(self, x: f64) -> Self {
        Self {
            low: lesser(x, self.low),
            high: greater(x, self.high),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.low > self.high
    }

    /// The bounds of the scaled values.
    pub fn scaled(self, scale: ColumnScale) -> Self {
        Self {
            low: scale.apply(self.low),
            high: scale.apply(self.high),
        }
    }

    pub fn middle(&self) -> f64 {
        self.low.midpoint(self.high)
    }

    pub fn radius(&self) -> f64 {
        // `high - low` could overflow.
        self.high.midpoint(-self.low)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::aview1;

    use super::*;

    fn scaled(column: [f64; 2], scaling: Scaling) -> [f64; 2] {
        let scale = ColumnScale::fit(aview1(&column), scaling);
        column.map(|x| scale.apply(x))
    }

    #[test]
    fn each_scaling_gives_its_units() {
        let column = [2.0, 4.0];
        assert_eq!(scaled(column, Scaling::MinMax), [0.0, 1.0]);
        assert_eq!(scaled(column, Scaling::Standard), [-1.0, 1.0]);
        assert_eq!(scaled(column, Scaling::None), column);
        assert_eq!(
            ColumnScale::fit(aview1(&column), Scaling::MinMax).scale,
            2.0
        );
    }

    #[test]
    fn a_constant_column_is_only_moved() {
        let column = [7.0, 7.0];
        assert_eq!(scaled(column, Scaling::MinMax), [0.0, 0.0]);
        assert_eq!(scaled(column, Scaling::Standard), [0.0, 0.0]);
        assert_eq!(scaled(column, Scaling::None), column);
        assert_eq!(
            ColumnScale::fit(aview1(&column), Scaling::MinMax).scale,
            1.0
        );
    }

    #[test]
    fn extreme_values_stay_finite() {
        for (size, top) in [(1e300, 1.0), (f64::MAX, 2.0), (1e-300, 1.0)] {
            assert_eq!(scaled([-size, size], Scaling::MinMax), [0.0, top]);
            assert_eq!(scaled([-size, size], Scaling::Standard), [-1.0, 1.0]);
        }
    }

    #[test]
    fn no_points_give_the_identity() {
        let scale = ColumnScale::fit(aview1(&[]), Scaling::Standard);
        assert_eq!(scale, ColumnScale::IDENTITY);
    }
}
