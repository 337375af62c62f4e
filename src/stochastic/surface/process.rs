//! A Gaussian process, given a normal observation at each of some places.
//!
//! An observation pulls the mean towards itself, by the share of the variance that is not its noise:
//!
//! ```text
//! prior       mean 0, variance 3
//! site        mean 2, precision 1
//! posterior   mean 2 × 3/(3 + 1) = 1.5, variance 3 - 3²/(3 + 1) = 0.75
//! ```
//!
//! Everything goes through the Cholesky factor of B = I + S K S, where K is the covariance and S has
//! the roots of the precisions. Its eigenvalues are at least 1, however close the places are
//! (Rasmussen and Williams, Gaussian Processes for Machine Learning, section 3.4.3).

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Mat, Par, Side};

use super::kernel::{Kernel, closeness};
use super::normal::Normal;
use super::ranges::Place;
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Diagnostic;
use crate::base::vector::dot;

/// An observation with normal noise, or the one that stands in for some trials.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub mean: f64,
    pub precision: f64,
}

impl Site {
    /// Says next to nothing, and still has a root to divide by.
    pub const VAGUE: Self = Self {
        mean: 0.0,
        precision: 1e-6,
    };
}

pub struct Process {
    pub kernel: Kernel,
    pub sites: Vec<Site>,
    embedded: Vec<Place>,
    /// The inverse of B's factor, times S. Its square is the inverse of K plus the noise.
    whitener: Mat<f64>,
    /// The mean is the sum of these times the covariances with the places.
    weights: Vec<f64>,
    /// The log of the integral of the prior times the sites, each scaled to a height of 1.
    pub evidence: f64,
}

/// The posterior at several places together.
pub struct Joint {
    pub marginals: Vec<Normal>,
    /// A column for each place. The product of two is the covariance that the sites explain.
    pub explained: Mat<f64>,
}

/// Why there is no process.
#[derive(Clone, Copy, Debug)]
pub enum FitError {
    /// The sites are too precise for the arithmetic.
    IllConditioned,
    Cancelled,
}

impl FitError {
    /// For a caller that can do without the process. A cancellation stays an error.
    pub fn optional<T>(result: Result<T, Self>) -> Result<Option<T>, Cancelled> {
        match result {
            Ok(fitted) => Ok(Some(fitted)),
            Err(Self::IllConditioned) => Ok(None),
            Err(Self::Cancelled) => Err(Cancelled),
        }
    }
}

impl From<Cancelled> for FitError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<FitError> for Diagnostic {
    fn from(error: FitError) -> Self {
        match error {
            FitError::Cancelled => Cancelled.into(),
            FitError::IllConditioned => {
                Self::unplaced("no Gaussian process could be fitted to these runs")
                    .hint("its points are too close for so many runs at each: use fewer of either")
            }
        }
    }
}

impl Process {
    /// One factorisation, whose size the limit on points bounds. It has no checkpoint.
    pub fn new(kernel: Kernel, places: &[Place], sites: Vec<Site>) -> Result<Self, FitError> {
        let embedded = kernel.embedded(places);
        let covariance = kernel.covariance(&embedded, &embedded);
        Self::with_covariance(kernel, embedded, &covariance, sites)
    }

    pub fn with_covariance(
        kernel: Kernel,
        embedded: Vec<Place>,
        covariance: &Mat<f64>,
        sites: Vec<Site>,
    ) -> Result<Self, FitError> {
        let count = sites.len();
        let roots: Vec<f64> = sites.iter().map(|site| site.precision.sqrt()).collect();
        let mut whitener = inverse_factor(covariance, &roots)?;

        let mut whitened_means = vec![0.0; count];
        let mut evidence = 0.0;
        for (j, site) in sites.iter().enumerate() {
            let column = &mut whitener.col_as_slice_mut(j)[j..];
            // Before it is scaled, the diagonal gives the determinant of B.
            evidence += column[0].ln();
            let centred = site.mean - kernel.guide(&embedded[j]);
            for (cell, sum) in column.iter_mut().zip(&mut whitened_means[j..]) {
                *cell *= roots[j];
                *sum += *cell * centred;
            }
        }
        evidence -= dot(&whitened_means, &whitened_means) / 2.0;
        if !evidence.is_finite() {
            return Err(FitError::IllConditioned);
        }

        let weights = (0..count)
            .map(|j| dot(&whitener.col_as_slice(j)[j..], &whitened_means[j..]))
            .collect();
        Ok(Self {
            kernel,
            sites,
            embedded,
            whitener,
            weights,
            evidence,
        })
    }

    /// What all of the other sites say of the value at one.
    pub fn cavity(&self, index: usize) -> Normal {
        let site = self.sites[index];
        let column = &self.whitener.col_as_slice(index)[index..];

        // This is the leave-one-out variance of the observation, so it includes the site's noise.
        let noisy_variance = dot(column, column).recip();
        Normal {
            mean: site.mean - self.weights[index] * noisy_variance,
            variance: (noisy_variance - site.precision.recip()).max(Normal::MIN_VARIANCE),
        }
    }

    /// The gradient of the evidence by the kernel's scores.
    pub fn gradient(&self, places: &[Place]) -> Vec<f64> {
        let count = self.weights.len();

        // By the covariance, the gradient is half of w wᵀ less the inverse of K plus the noise.
        let mut by_covariance =
            Mat::from_fn(count, count, |i, j| self.weights[i] * self.weights[j]);
        matmul(
            by_covariance.as_mut(),
            BlockStructure::TriangularLower,
            Accum::Add,
            self.whitener.transpose(),
            BlockStructure::TriangularUpper,
            self.whitener.as_ref(),
            BlockStructure::TriangularLower,
            -1.0,
            Par::Seq,
        );
        self.kernel.gradient(places, &by_covariance)
    }

    pub fn joint(&self, places: &[Place]) -> Joint {
        let embedded = self.kernel.embedded(places);
        let cross = self.kernel.covariance(&self.embedded, &embedded);

        // Threads would change the order of the sums, and so the last digits of a result.
        let mut explained = Mat::zeros(cross.nrows(), places.len());
        matmul(
            explained.as_mut(),
            BlockStructure::Rectangular,
            Accum::Replace,
            self.whitener.as_ref(),
            BlockStructure::TriangularLower,
            cross.as_ref(),
            BlockStructure::Rectangular,
            1.0,
            Par::Seq,
        );

        let mut marginals = Vec::with_capacity(places.len());
        for (j, place) in embedded.iter().enumerate() {
            let column = explained.col_as_slice(j);
            marginals.push(Normal {
                mean: self.kernel.guide(place) + dot(cross.col_as_slice(j), &self.weights),
                variance: (self.kernel.variance(place) - dot(column, column))
                    .max(Normal::MIN_VARIANCE),
            });
        }
        Joint {
            marginals,
            explained,
        }
    }

    /// The distribution of the value at each of any number of places.
    pub fn predict(&self, context: &Context, places: &[Place]) -> Result<Vec<Normal>, Cancelled> {
        // This bounds the matrices that are held at once.
        const BLOCK: usize = 512;

        let mut marginals = Vec::with_capacity(places.len());
        for block in places.chunks(BLOCK) {
            context.checkpoint()?;
            marginals.extend(self.joint(block).marginals);
        }
        Ok(marginals)
    }

    /// The mean of the factor by which the kernel's guide is multiplied.
    pub fn guide_slope(&self) -> f64 {
        let pairs = self.embedded.iter().zip(&self.weights);
        let products = pairs.map(|(place, weight)| self.kernel.guide(place) * weight);
        1.0 + self.kernel.family.slope_variance() * products.sum::<f64>()
    }

    /// Of each site, to an embedded place.
    pub fn closeness_to(&self, place: &[f64]) -> impl Iterator<Item = f64> {
        self.embedded.iter().map(|site| closeness(site, place))
    }
}

/// The inverse of the Cholesky factor of B, given K and the diagonal of S.
fn inverse_factor(covariance: &Mat<f64>, roots: &[f64]) -> Result<Mat<f64>, FitError> {
    // The factorisation reads only the lower triangle.
    let mut b = covariance.clone();
    for (j, root) in roots.iter().enumerate() {
        let column = &mut b.col_as_slice_mut(j)[j..];
        for (cell, other) in column.iter_mut().zip(&roots[j..]) {
            *cell *= root * other;
        }
        column[0] += 1.0;
    }

    let factor = b.llt(Side::Lower).map_err(|_| FitError::IllConditioned)?;
    let mut inverse = Mat::zeros(roots.len(), roots.len());
    invert_lower_triangular(inverse.as_mut(), factor.L(), Par::Seq);
    Ok(inverse)
}
