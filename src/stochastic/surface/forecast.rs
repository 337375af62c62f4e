//! Where further runs would narrow a probability's band most.

use faer::Mat;

use super::band::{self, Band, Nearby};
use super::kernel::closeness;
use super::normal::Normal;
use super::probit::Trials;
use super::process::Process;
use super::ranges::Place;
use crate::base::context::{Cancelled, Context};
use crate::base::vector::{dot, last_argmax};

/// What will be known at each of some candidates once the planned runs are made. A variance does
/// not depend on what is observed, so it can be worked out beforehand.
pub struct Forecast<'a> {
    process: &'a Process,
    embedded: Vec<Place>,
    probits: Vec<Normal>,
    nearby: Vec<Nearby>,
    /// The product of two columns is the covariance that the runs so far explain.
    explained: Mat<f64>,
    /// A further row of that matrix for each planned portion.
    planned: Vec<Vec<f64>>,
}

impl<'a> Forecast<'a> {
    pub fn new(
        context: &Context,
        process: &'a Process,
        trials: &[Trials],
        candidates: &[Place],
    ) -> Result<Self, Cancelled> {
        let nearby = band::nearby(context, process, trials, candidates)?;
        let joint = process.joint(candidates);
        Ok(Self {
            process,
            embedded: process.kernel.embedded(candidates),
            probits: joint.marginals,
            nearby,
            explained: joint.explained,
            planned: Vec::new(),
        })
    }

    pub fn best_candidate(&self) -> usize {
        let pairs = self.probits.iter().zip(&self.nearby);
        let gains: Vec<f64> = pairs.map(|(probit, near)| gain(*probit, *near)).collect();
        last_argmax(&gains)
    }

    pub fn plan(&mut self, chosen: usize, runs: f64) {
        let probit = self.probits[chosen];
        let probability = probit.probability();
        for (nearby, place) in self.nearby.iter_mut().zip(&self.embedded) {
            let added = runs * closeness(place, &self.embedded[chosen]);
            nearby.satisfied += added * probability;
            nearby.failed += added * (1.0 - probability);
        }

        // The runs count as one normal observation, with the noise that their information gives.
        let noise = (runs * probit.information()).recip();
        let scale = (probit.variance + noise).sqrt().recip();
        let mut row = self.covariances_with(chosen);
        for (cell, other) in row.iter_mut().zip(&mut self.probits) {
            *cell *= scale;
            other.variance = (other.variance - *cell * *cell).max(Normal::MIN_VARIANCE);
        }
        self.planned.push(row);
    }

    /// The covariance that is left between each candidate and one of them.
    fn covariances_with(&self, chosen: usize) -> Vec<f64> {
        let kernel = &self.process.kernel;
        let priors = kernel.covariance(&self.embedded, &self.embedded[chosen..=chosen]);
        let own = self.explained.col_as_slice(chosen);

        let mut covariances = Vec::with_capacity(self.embedded.len());
        for (other, prior) in priors.col_as_slice(0).iter().enumerate() {
            let explained = dot(self.explained.col_as_slice(other), own);
            let rows = self.planned.iter();
            let planned: f64 = rows.map(|row| row[other] * row[chosen]).sum();
            covariances.push(prior - explained - planned);
        }
        covariances
    }
}

/// How far one more run is expected to shrink the square of the band's width. Of two places where
/// it is as wide, this prefers the one that has had fewer runs.
fn gain(probit: Normal, nearby: Nearby) -> f64 {
    let half_width = Band::of_process(probit).half_width();
    let by_process = half_width.powi(2) * probit.information() * probit.variance;

    // Where the runs all agree, the band narrows as one over their number.
    let agreeing = nearby.satisfied.max(nearby.failed).max(1.0);
    let by_number = (band::max_unseen_probability(agreeing) / 2.0).powi(2) * 2.0 / agreeing;
    by_process.max(by_number)
}
