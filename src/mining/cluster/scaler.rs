//! Brings columns to comparable units.

use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scaling {
    /// Each column runs from 0 to 1.
    MinMax,
    /// Each column has mean 0 and standard deviation 1.
    Standard,
    None,
}

/// `scaled = (x - offset) / scale`, column by column. A constant column has scale 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scaler {
    pub offset: Vec<f64>,
    pub scale: Vec<f64>,
}

impl Scaler {
    pub fn fit(points: ArrayView2<f64>, scaling: Scaling) -> Self {
        let fit_column = |column: ArrayView1<f64>| {
            let (low, high) = extent(column);
            match scaling {
                Scaling::None => (0.0, 1.0),
                _ if low == high => (low, 1.0),
                Scaling::MinMax => (low, (high - low).min(f64::MAX)),
                Scaling::Standard => {
                    // Squares of large values overflow, and those of small ones vanish.
                    let unit = low.abs().max(high.abs());
                    let column = column.mapv(|x| x / unit);
                    let deviation = (column.std(0.0) * unit).clamp(f64::MIN_POSITIVE, f64::MAX);
                    (column.mean().unwrap_or(0.0) * unit, deviation)
                }
            }
        };
        let (offset, scale) = points.columns().into_iter().map(fit_column).unzip();
        Self { offset, scale }
    }

    #[inline]
    pub fn scaled(&self, column: usize, x: f64) -> f64 {
        let (offset, scale) = (self.offset[column], self.scale[column]);
        match x - offset {
            difference if difference.is_finite() => difference / scale,
            _ => x / scale - offset / scale,
        }
    }
}

/// The least and the greatest value, or zeros when there are none.
pub(super) fn extent(column: ArrayView1<f64>) -> (f64, f64) {
    let first = column.first().copied().unwrap_or(0.0);
    // `min` and `max` would spend most of their time looking for NaN.
    column.fold((first, first), |(low, high), &x| {
        (
            if x < low { x } else { low },
            if x > high { x } else { high },
        )
    })
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;

    fn scaled(points: &Array2<f64>, scaling: Scaling) -> Array2<f64> {
        let scaler = Scaler::fit(points.view(), scaling);
        Array2::from_shape_fn(points.dim(), |(row, column)| {
            scaler.scaled(column, points[(row, column)])
        })
    }

    #[test]
    fn each_scaling_gives_its_units() {
        let points = array![[2.0, 7.0], [4.0, 7.0]];
        assert_eq!(
            scaled(&points, Scaling::MinMax),
            array![[0.0, 0.0], [1.0, 0.0]]
        );
        assert_eq!(
            scaled(&points, Scaling::Standard),
            array![[-1.0, 0.0], [1.0, 0.0]]
        );
        assert_eq!(scaled(&points, Scaling::None), points);
        assert_eq!(
            Scaler::fit(points.view(), Scaling::MinMax).scale,
            [2.0, 1.0]
        );
    }

    #[test]
    fn extreme_values_stay_finite() {
        let points = array![[-1e300, -f64::MAX, -1e-300], [1e300, f64::MAX, 1e-300]];
        assert_eq!(
            scaled(&points, Scaling::MinMax),
            array![[0.0, 0.0, 0.0], [1.0, 2.0, 1.0]]
        );
        assert_eq!(
            scaled(&points, Scaling::Standard),
            array![[-1.0, -1.0, -1.0], [1.0, 1.0, 1.0]]
        );
    }

    #[test]
    fn no_points_give_the_identity() {
        let scaler = Scaler::fit(Array2::zeros((0, 1)).view(), Scaling::Standard);
        assert_eq!((scaler.offset, scaler.scale), (vec![0.0], vec![1.0]));
    }
}
