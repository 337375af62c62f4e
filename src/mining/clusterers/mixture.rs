//! Gaussian mixtures: the sizes, covariances and starts to try, and the choice among their fits.
//!
//! Each size starts from several k-means solutions, and a full covariance also from `merging.rs`.
//! `em.rs` fits every start, and the fit of least BIC labels the points.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::blocks::{Blocks, Normalization};
use super::em::{Em, Fit};
use super::gaussians::{Covariance, Mixture};
use super::kmeans::Solver;
use super::limits::{ClusterError, check_count, check_options, check_work};
use super::maximization::hard_assignment;
use super::merging::merged_starts;
use super::partition::Partition;
use super::seeding::Centres;
use super::ties::Ties;
use crate::base::context::{Cancelled, Context};

/// The most components that BIC considers.
const MAX_CHOSEN_K: usize = 10;

/// With fewer restarts than this, each takes the best of several k-means runs, which are cheap.
const MIN_KMEANS_RUNS: usize = 8;

const KMEANS_ITERATIONS: usize = 30;

#[derive(Clone, Debug)]
pub struct Gmm {
    /// The number of components, or `None` to take the one of least BIC.
    pub k: Option<usize>,
    /// `None` takes the one of least BIC.
    pub covariance: Option<Covariance>,
    pub restarts: usize,
    pub iterations: usize,
    /// EM stops when the mean log-likelihood changes by less than this.
    pub tolerance: f64,
    pub seed: u64,
}

impl Default for Gmm {
    fn default() -> Self {
        Self {
            k: None,
            covariance: None,
            restarts: 10,
            iterations: 100,
            tolerance: 1e-3,
            seed: 0,
        }
    }
}

impl Gmm {
    pub(super) fn partition(
        &self,
        context: &Context,
        points: &Blocks,
        normalization: &Normalization,
        steps: &[f64],
    ) -> Result<Partition, ClusterError> {
        let plainest = self.covariance.unwrap_or(Covariance::Diagonal);
        let sizes = self.sizes(points, plainest);
        self.check_size(points, plainest)?;

        let max_k = *sizes.end();
        let may_tilt = self
            .covariances(points, *sizes.start())
            .contains(&Covariance::Full);
        let (centres, (ties, merged)) = rayon::join(
            || self.centres_by_size(context, points, sizes),
            || {
                let ties = Ties::new(points, normalization, steps);
                let merged = may_tilt.then(|| merged_starts(context, &ties, max_k, self.seed));
                (ties, merged.transpose())
            },
        );
        let centres = centres?;
        let mut merged = merged?.unwrap_or_default();

        if let (Some(_), [only]) = (self.k, &centres[..])
            && only[0].inertia == 0.0
        {
            // There is a component for each distinct point, and EM could only blur them.
            return Ok(Partition::by_size(only[0].labels(context, points)?));
        }

        let starts: Vec<Vec<Mixture>> = centres
            .iter()
            .map(|centres| self.starts(points, centres, &mut merged))
            .collect();
        let em = Em {
            ties: &ties,
            normalization,
            iterations: self.iterations,
            tolerance: self.tolerance,
        };
        let fits: Vec<Option<Fit>> = starts
            .into_par_iter()
            .map(|starts| self.best_fit(context, &em, starts))
            .collect::<Result<_, _>>()?;

        let fits: Vec<Fit> = fits.into_iter().map_while(|fit| fit).collect();
        let scores = match self.k {
            Some(_) => Vec::new(),
            None => fits.iter().map(|fit| fit.score.clone()).collect(),
        };

        // The fit saw the piles spread out, but labels go by the true points.
        let labels = match least_bic(fits) {
            Some(fit) => fit.mixture.labels(context, points)?,
            None => vec![0; points.len],
        };
        Ok(Partition {
            scores,
            ..Partition::by_size(labels)
        })
    }

    /// The numbers of components to try.
    fn sizes(&self, points: &Blocks, covariance: Covariance) -> RangeInclusive<usize> {
        if let Some(k) = self.k {
            let k = k.clamp(1, points.len);
            return k..=k;
        }

        // BIC means nothing once a model has more parameters than the data have numbers.
        let numbers = points.len * points.columns;
        let max_k = (numbers + 1) / covariance.parameters(points.columns);
        1..=max_k.clamp(1, MAX_CHOSEN_K)
    }

    /// The covariances to try with `k` components.
    fn covariances(&self, points: &Blocks, k: usize) -> Vec<Covariance> {
        if let Some(covariance) = self.covariance {
            return vec![covariance];
        }

        let can_tilt = points.columns > 1
            && points.len as f64 >= k as f64 * min_tilted_mass(points)
            && self.check_size(points, Covariance::Full).is_ok();
        if can_tilt {
            vec![Covariance::Diagonal, Covariance::Full]
        } else {
            vec![Covariance::Diagonal]
        }
    }

    fn check_size(&self, points: &Blocks, covariance: Covariance) -> Result<(), ClusterError> {
        let sizes = self.sizes(points, covariance);
        let max_k = *sizes.end();
        check_options(max_k, self.restarts, self.iterations)?;

        let parameters = covariance.parameters(points.columns);
        let advice = "use fewer columns, a smaller `k` or a diagonal covariance";
        check_count(max_k * parameters, 250_000, "mixture parameters", advice)?;

        // An ordinary tolerance ends EM long before a generous limit on iterations does.
        let passes = if self.tolerance >= 1e-4 {
            self.iterations.min(20)
        } else {
            self.iterations
        };

        // On few points, factoring each covariance costs more than the pass.
        let rows = points.len + 1000;
        let components = sizes.sum();
        let restarts = self.restarts.max(1);
        check_work(
            &[rows, components, parameters, restarts, passes + 2],
            "give a small `k`, ask for fewer `restarts` or `iterations`, or cluster fewer points",
        )
    }

    /// The k-means solutions to start from, for each size until the distinct points run out.
    fn centres_by_size(
        &self,
        context: &Context,
        points: &Blocks,
        sizes: RangeInclusive<usize>,
    ) -> Result<Vec<Vec<Centres>>, Cancelled> {
        // One solver serves every size, so the sample is drawn once.
        let mut solver = Solver::new(context, points, *sizes.end(), self.seed);

        let mut by_size = Vec::new();
        for k in sizes {
            let centres = self.distinct_centres(&mut solver, k)?;
            let is_asked_for = self.k.is_some() && centres[0].inertia == 0.0;
            if centres[0].positions.len() < k && !is_asked_for {
                break;
            }
            by_size.push(centres);
        }
        Ok(by_size)
    }

    /// One solution for each restart, less repeats: k-means often ends in the same place.
    fn distinct_centres(&self, solver: &mut Solver, k: usize) -> Result<Vec<Centres>, Cancelled> {
        let restarts = self.restarts.max(1);
        let runs = MIN_KMEANS_RUNS.div_ceil(restarts);

        let mut distinct: Vec<Centres> = Vec::new();
        for mut centres in solver.each_best_of(restarts, runs, k, KMEANS_ITERATIONS)? {
            // The same centres in another order are the same start.
            let positions = &mut centres.positions;
            positions.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
            if distinct.iter().all(|other| other.positions != *positions) {
                distinct.push(centres);
            }
        }
        Ok(distinct)
    }

    /// The starts of one size. It takes those of that size out of `merged`.
    fn starts(
        &self,
        points: &Blocks,
        centres: &[Centres],
        merged: &mut Vec<Mixture>,
    ) -> Vec<Mixture> {
        let k = centres[0].positions.len();
        let mut starts = Vec::new();
        for covariance in self.covariances(points, k) {
            let each = centres.iter();
            starts.extend(each.map(|it| hard_assignment(it, covariance, points.columns)));
            if covariance == Covariance::Full {
                starts.extend(merged.extract_if(.., |it| it.components.len() == k));
            }
        }
        starts
    }

    /// The fit of least BIC from some starts of one size.
    fn best_fit(
        &self,
        context: &Context,
        em: &Em,
        starts: Vec<Mixture>,
    ) -> Result<Option<Fit>, Cancelled> {
        let mut fits: Vec<Fit> = starts
            .into_par_iter()
            .with_max_len(1)
            .map(|start| em.fit(context, start))
            .collect::<Result<_, _>>()?;

        fits.retain(|fit| {
            let tilts_unasked =
                self.covariance.is_none() && fit.mixture.covariance == Covariance::Full;
            !(tilts_unasked && fit.least_mass < min_tilted_mass(&em.ties.spread))
        });
        Ok(least_bic(fits))
    }
}

/// Of equals it is the first.
fn least_bic(fits: Vec<Fit>) -> Option<Fit> {
    let fits = fits.into_iter();
    fits.min_by(|a, b| a.score.bic.total_cmp(&b.score.bic))
}

/// The fewest points in a component that tilts unasked. A handful can lie in a line by chance.
fn min_tilted_mass(points: &Blocks) -> f64 {
    3.0 * (points.columns + 1) as f64
}
