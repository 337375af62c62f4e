//! Fits a Gaussian mixture by expectation-maximization (EM).
//!
//! From a start, EM repeats two steps. The *expectation* shares each point among the
//! components in proportion to their densities; a point's share is its *responsibility*. The
//! *maximization* gives each component the weight, mean and covariance of its share.
//!
//! ```text
//! components A = N(0, 1) and B = N(4, 1), of equal weight
//!
//! points                  0       2       4
//! responsibility of A     1.00    0.50    0.00
//! responsibility of B     0.00    0.50    1.00
//!
//! A's mass is 1.5, so its weight is 1.5 / 3 and its mean (1 × 0 + 0.5 × 2) / 1.5 = 0.67
//! ```
//!
//! Points on a grid tie, and a component that shrinks onto a tie has unbounded density. So a point
//! is taken to be spread evenly over its grid cell, and the log density is averaged over the cell.
//! With D the diagonal matrix of the cell's variances, that changes two things: D is added to each
//! covariance Σ, which floors it, and each log density loses tr(Σ⁻¹D) / 2. By Jensen's inequality
//! the result never credits a cell with more than its probability, so a component for each grid
//! value gains nothing, and BIC can be trusted to choose k.
//!
//! Dempster, Laird and Rubin, "Maximum Likelihood from Incomplete Data via the EM Algorithm", 1977.

use super::blocks::{Blocks, Normalization};
use super::gaussians::Mixture;
use super::maximization::maximize;
use super::partition::BicScore;
use super::ties::Ties;
use crate::base::context::{Cancelled, Context};

/// The points to fit, and when to stop.
pub struct Em<'a> {
    pub ties: &'a Ties<'a>,
    pub normalization: &'a Normalization,
    pub iterations: usize,
    pub tolerance: f64,
}

pub struct Fit {
    pub mixture: Mixture,
    pub score: BicScore,
    /// The points that the smallest component has.
    pub least_mass: f64,
}

impl Em<'_> {
    /// EM from one start.
    pub fn fit(&self, context: &Context, mut mixture: Mixture) -> Result<Fit, Cancelled> {
        let ties = self.ties;
        let points = &*ties.spread;
        let mut moments = mixture.expect(context, points)?.moments;

        // The first round only turns the start into a mixture, so it is not counted.
        let mut log_likelihood = f64::NEG_INFINITY;
        let mut has_converged = false;
        for _ in 0..=self.iterations {
            for (component, moments) in mixture.components.iter_mut().zip(&moments) {
                maximize(component, moments, mixture.covariance, ties);
            }

            let expectation = mixture.expect(context, points)?;
            let change = (expectation.log_likelihood - log_likelihood).abs();
            log_likelihood = expectation.log_likelihood;
            moments = expectation.moments;

            // The pass that shows convergence has also summed new moments, which get one more
            // round.
            if has_converged {
                break;
            }
            has_converged = change < self.tolerance * points.len as f64;
        }

        Ok(Fit {
            score: score(&mixture, log_likelihood, points, self.normalization),
            mixture,
            least_mass: moments.iter().map(|it| it.mass).fold(f64::MAX, f64::min),
        })
    }
}

fn score(
    mixture: &Mixture,
    log_likelihood: f64,
    points: &Blocks,
    normalization: &Normalization,
) -> BicScore {
    // Shrinking the points by `unit` raised each density by that factor for each column.
    let numbers = (points.len * points.columns) as f64;
    let log_likelihood = log_likelihood - numbers * normalization.unit.ln();

    // The weights sum to 1, so one of them is not free.
    let k = mixture.components.len();
    let free_parameters = k * mixture.covariance.parameters(points.columns) - 1;
    BicScore {
        k,
        log_likelihood,
        bic: free_parameters as f64 * (points.len as f64).ln() - 2.0 * log_likelihood,
    }
}
