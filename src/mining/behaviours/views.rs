//! The ways to measure how far apart two traces are.

use ndarray::{Array2, ArrayView1, Axis};
use rayon::prelude::*;

use super::curves::{Curves, resampled};
use super::quantiles::quantiles;
use super::scaling::{Ranks, Scaling};
use crate::base::context::{Cancelled, Context};
use crate::base::ranks::nth_least;
use crate::mining::clusterers::{References, Warping};

/// The most points of a curve that are compared one by one.
const MAX_POINTS: usize = 96;

/// Curves are thinned until a typical trace has at most this many samples in all its signals.
const MAX_SUMMARIZED_SAMPLES: usize = 512;

/// Thinning leaves at least this many samples of each signal.
const MIN_SUMMARIZED_SAMPLES: usize = 64;

/// How far warping may move a sample, as a share of the trace.
const BAND: f64 = 0.1;

/// A quantile that varies by less than this share of its signal's deviation is not magnified more.
const MIN_DEVIATION: f64 = 1e-3;

/// The traces that one task measures.
const TRACES_PER_TASK: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// The values at the same times.
    Values,
    /// The values, with time stretched to match.
    Shape,
    /// The slopes, with time stretched to match.
    Slopes,
    /// Quantiles of the whole trace: what happens, at any time.
    Texture,
    /// Quantiles of stretches of the trace, by their ranks: what happens roughly when.
    Stretches,
}

/// One aspect of some signals.
#[derive(Clone, Debug)]
pub struct View {
    pub aspect: Aspect,
    pub signals: Vec<usize>,
}

/// Some reference traces as points of a view, to which any trace can be compared.
pub struct Space<'a> {
    curves: &'a Curves<'a>,
    view: &'a View,
    /// One for each coordinate.
    scalings: Vec<Scaling>,
    references: Array2<f64>,
}

impl View {
    pub fn new(aspect: Aspect, signals: &[usize]) -> Self {
        let signals = signals.to_vec();
        Self { aspect, signals }
    }

    /// A row for each trace, with the signals' coordinates in turns.
    fn points(
        &self,
        context: &Context,
        curves: &Curves,
        traces: &[usize],
    ) -> Result<Array2<f64>, Cancelled> {
        let rows = traces.par_iter().map(|&trace| {
            context.checkpoint()?;
            Ok(self.point(curves, trace))
        });
        let rows: Vec<Vec<f64>> = rows.collect::<Result<_, _>>()?;

        let mut points = Array2::zeros((rows.len(), rows[0].len()));
        for (mut point, row) in points.outer_iter_mut().zip(&rows) {
            point.assign(&ArrayView1::from(row));
        }
        Ok(points)
    }

    fn point(&self, curves: &Curves, trace: usize) -> Vec<f64> {
        let signals = self.signals.len();
        let mut point = Vec::new();
        for (turn, &signal) in self.signals.iter().enumerate() {
            let own = self.coordinates(curves, curves.curve(trace, signal));
            point.resize(signals * own.len(), 0.0);
            for (places, coordinate) in point.chunks_exact_mut(signals).zip(own) {
                places[turn] = coordinate;
            }
        }
        point
    }

    /// `None` if its distances are Euclidean.
    fn warping(&self) -> Option<Warping> {
        matches!(self.aspect, Aspect::Shape | Aspect::Slopes).then_some(Warping {
            channels: self.signals.len(),
            band: BAND,
        })
    }

    fn coordinates(&self, curves: &Curves, mut curve: Vec<f64>) -> Vec<f64> {
        let points = curves.median_length().min(MAX_POINTS);

        match self.aspect {
            Aspect::Values => {
                let length = curves.common_length();
                curve.resize(length, curve[curve.len() - 1]);
                resampled(&curve, points.min(length))
            }
            Aspect::Shape => resampled(&curve, points),
            Aspect::Slopes => {
                let shape = resampled(&curve, points.max(3));
                shape.windows(3).map(|it| it[2] - it[0]).collect()
            }
            Aspect::Texture => self.summary(curves, &curve, &[1]),
            Aspect::Stretches => self.summary(curves, &curve, &[1, 2, 4]),
        }
    }

    /// All traces are thinned alike, so that a slope means the same in short and long ones.
    fn summary(&self, curves: &Curves, curve: &[f64], divisions: &[usize]) -> Vec<f64> {
        let max_length = (MAX_SUMMARIZED_SAMPLES / self.signals.len()).max(MIN_SUMMARIZED_SAMPLES);
        let stride = curves.median_length().div_ceil(max_length);
        let thinned = resampled(curve, curve.len().div_ceil(stride));

        let max_width = (curves.median_length() / stride / 6).max(2);
        quantiles(&thinned, max_width, divisions)
    }
}

fn scaling(aspect: Aspect, values: ArrayView1<f64>) -> Scaling {
    let mean = values.mean().unwrap_or(0.0);

    match aspect {
        // Centring keeps the products in `euclidean` from cancelling.
        Aspect::Values => Scaling::Linear {
            mean,
            deviation: 1.0,
        },
        Aspect::Shape | Aspect::Slopes => Scaling::Linear {
            mean: 0.0,
            deviation: 1.0,
        },
        Aspect::Texture => Scaling::Linear {
            mean,
            deviation: values.std(0.0).max(MIN_DEVIATION),
        },
        Aspect::Stretches => Scaling::Rank(Ranks::new(values.to_vec())),
    }
}

impl<'a> Space<'a> {
    /// There must be a reference, and the view must have a signal.
    pub fn new(
        context: &Context,
        curves: &'a Curves,
        view: &'a View,
        references: &[usize],
    ) -> Result<Self, Cancelled> {
        let mut references = view.points(context, curves, references)?;
        let columns = references.columns().into_iter();
        let scalings: Vec<Scaling> = columns.map(|column| scaling(view.aspect, column)).collect();

        scale(&scalings, &mut references);
        Ok(Self {
            curves,
            view,
            scalings,
            references,
        })
    }

    /// The distances among the references.
    pub fn own_distances(&self, context: &Context) -> Result<Array2<f64>, Cancelled> {
        let references = &self.references;
        match self.view.warping() {
            Some(warping) => warping.between(context, references.view(), references.view()),
            None => Ok(euclidean(references, references)),
        }
    }

    /// For each trace, its distance to a reference. `rank` says which: 0 is the trace's nearest.
    pub fn nth_least_distances(
        &self,
        context: &Context,
        rank: impl Fn(usize) -> usize + Sync,
    ) -> Result<Vec<f64>, Cancelled> {
        let warped = self.view.warping();
        let warped = warped.map(|warping| References::new(warping, self.references.view()));

        let traces: Vec<usize> = (0..self.curves.traces()).collect();
        let tasks = traces.par_chunks(TRACES_PER_TASK).map(|traces| {
            let mut points = self.view.points(context, self.curves, traces)?;
            scale(&self.scalings, &mut points);

            let ranks = traces.iter().map(|&trace| rank(trace));
            if let Some(references) = &warped {
                let each = points.outer_iter().zip(ranks);
                return each
                    .map(|(point, n)| references.nth_least_distance(context, &point.to_vec(), n))
                    .collect();
            }

            let distances = euclidean(&points, &self.references);
            let each = distances.outer_iter().zip(ranks);
            Ok(each
                .map(|(row, n)| nth_least(&mut row.to_vec(), n))
                .collect())
        });

        let tasks: Vec<Vec<f64>> = tasks.collect::<Result<_, _>>()?;
        Ok(tasks.concat())
    }
}

fn scale(scalings: &[Scaling], points: &mut Array2<f64>) {
    for (column, scaling) in points.columns_mut().into_iter().zip(scalings) {
        scaling.apply(column);
    }
}

/// By |a - b|² = |a|² + |b|² - 2 a·b, which makes the work one product of matrices.
fn euclidean(points: &Array2<f64>, references: &Array2<f64>) -> Array2<f64> {
    let of_points = points.map_axis(Axis(1), |row| row.dot(&row));
    let of_references = references.map_axis(Axis(1), |row| row.dot(&row));

    let mut distances = points.dot(&references.t());
    for (mut row, of_point) in distances.outer_iter_mut().zip(of_points) {
        row.zip_mut_with(&of_references, |entry, of_reference| {
            let squares = of_point + of_reference;
            let squared = squares - 2.0 * *entry;

            // What is left of equal points is rounding.
            let is_apart = squared > 1e-12 * squares;
            *entry = if is_apart { squared.sqrt() } else { 0.0 };
        });
    }
    distances
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn the_product_of_matrices_gives_the_plain_distances() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let points = Array2::from_shape_simple_fn((9, 30), || rng.random_range(-5.0..5.0));

        for ((a, b), &found) in euclidean(&points, &points).indexed_iter() {
            let difference = &points.row(a) - &points.row(b);
            let expected: f64 = difference.dot(&difference);
            assert!((found - expected.sqrt()).abs() < 1e-9);
        }
    }
}
