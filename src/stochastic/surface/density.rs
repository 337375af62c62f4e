//! The density that some draws in the unit cube stand for, along one or two of its axes.
//!
//! Each draw is spread as a small normal distribution, shaped like all of them together so that a
//! slanted ridge stays narrow. What would spill over an end of a range is mirrored back.

use super::importance::Spread;
use super::ranges::Place;

/// The kernel's size, in deviations of the draws.
const BANDWIDTH: f64 = 0.22;

/// Draws of equal weight.
pub struct Draws(pub Vec<Place>);

impl Draws {
    /// The stretch of an axis that holds nearly all of them, with some room around it.
    pub fn window(&self, axis: usize) -> [f64; 2] {
        let mut places: Vec<f64> = self.0.iter().map(|draw| draw[axis]).collect();
        places.sort_by(f64::total_cmp);

        let tail = places.len() / 500;
        let low = places[tail];
        let high = places[places.len() - 1 - tail];
        let room = ((high - low) / 6.0).max(1e-6);
        [(low - room).max(0.0), (high + room).min(1.0)]
    }

    /// At each of some places along one axis, as a share of the greatest.
    pub fn density(&self, axis: usize, places: &[f64]) -> Vec<f64> {
        let width = self.spread().deviation(axis).max(1e-9) * BANDWIDTH;
        let densities = places.iter().map(|place| {
            let mut sum = 0.0;
            for image in images(*place) {
                let gaps = self.0.iter().map(|draw| (image - draw[axis]) / width);
                sum += gaps.map(|gap| bell(gap * gap)).sum::<f64>();
            }
            sum
        });
        relative(densities.collect())
    }

    /// The same for a pair of axes.
    pub fn joint_density(&self, [x, y]: [usize; 2], places: &[[f64; 2]]) -> Vec<f64> {
        // Along y the kernel follows the regression on x, and has the width that this leaves.
        let covariance = self.spread().covariance;
        let slope = covariance[x][y] / covariance[x][x].max(1e-18);
        let residual = covariance[y][y] - slope * covariance[x][y];
        let [x_width, y_width] =
            [covariance[x][x], residual].map(|variance| variance.max(1e-18).sqrt() * BANDWIDTH);

        let mut densities = Vec::with_capacity(places.len());
        for place in places {
            let mut sum = 0.0;
            for across in images(place[0]) {
                for up in images(place[1]) {
                    for draw in &self.0 {
                        let x_gap = across - draw[x];
                        let y_gap = up - draw[y] - slope * x_gap;
                        sum += bell((x_gap / x_width).powi(2) + (y_gap / y_width).powi(2));
                    }
                }
            }
            densities.push(sum);
        }
        relative(densities)
    }

    fn spread(&self) -> Spread {
        Spread::of(&self.0, &vec![1.0 / self.0.len() as f64; self.0.len()])
    }
}

/// A place, and its mirror image in the nearer end.
fn images(place: f64) -> [f64; 2] {
    [place, 2.0 * place.round() - place]
}

/// A normal density at some squared distance, but for a constant.
fn bell(square: f64) -> f64 {
    // Most draws are far away, and the exponential is most of the work.
    if square < 25.0 {
        (-square / 2.0).exp()
    } else {
        0.0
    }
}

fn relative(densities: Vec<f64>) -> Vec<f64> {
    let greatest = densities.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    densities.iter().map(|density| density / greatest).collect()
}

#[cfg(test)]
mod tests {
    use super::super::design::halton;
    use super::super::normal::quantile;
    use super::*;

    #[test]
    fn a_slanted_ridge_stays_narrow_and_an_end_loses_nothing() {
        let draws = halton(3).take(2000).map(|it| {
            let along = 0.5 + 0.1 * quantile(it[0]);
            vec![along, along + 0.005 * quantile(it[1]), it[2]]
        });
        let draws = Draws(draws.collect());

        // One deviation along the ridge, and one across it.
        let joint = draws.joint_density([0, 1], &[[0.5, 0.5], [0.6, 0.6], [0.5, 0.505]]);
        assert!(
            joint[1..].iter().all(|it| (it - 0.61).abs() < 0.06),
            "{joint:?}"
        );
        assert!(
            draws
                .density(2, &[0.0, 0.5, 1.0])
                .iter()
                .all(|it| *it > 0.97)
        );
    }
}
