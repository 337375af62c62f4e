//! Smoothed model checking: a probability as a function of parameters, from a few runs at each point.
//!
//! Ten runs say little of one point, but its neighbours have nearly the same probability, and a
//! Gaussian process pools them (Bortolussi, Milios and Sanguinetti, Smoothed Model Checking for
//! Uncertain Continuous-Time Markov Chains, 2016). What is left of a budget is then spent in rounds,
//! each a quarter of the runs so far, where it narrows the band most.
//!
//! ```text
//! 16 points of 10 runs, and a budget of 640
//! runs so far   160   200   250   312   390   487   608   640
//! kernel        fit   keep  keep  keep  fit   keep  keep  fit     on each doubling, and at the end
//! ```

use faer::Mat;

use super::band::{self, Band, Nearby};
use super::design::{design, probes};
use super::fit::{self, Start};
use super::fitted::{MAX_POINTS, Surface};
use super::kernel::closeness;
use super::normal::Normal;
use super::probit::Trials;
use super::process::Process;
use super::ranges::{Place, Range};
use super::sampling::{Allocation, Sampler, Samples};
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Result;
use crate::base::vector::{dot, last_argmax};

pub struct Smoothing {
    pub points: usize,
    /// At each point.
    pub runs: u64,
    /// The most runs in all. What the points leave of it is spent where the band is widest.
    pub budget: u64,
    /// Half of the width of a band that is narrow enough.
    pub tolerance: f64,
}

impl Smoothing {
    pub fn run(
        &self,
        context: &Context,
        ranges: &[Range],
        sampler: &mut Sampler<Trials>,
    ) -> Result<Surface> {
        let mut samples = Samples::new(ranges, sampler);
        samples.visit_each(design(ranges.len(), self.points), self.runs)?;
        let mut process = fitted(context, &samples, Start::Scratch)?;
        let mut runs_at_kernel_fit = samples.runs;

        loop {
            let is_done = samples.runs >= self.budget
                || max_half_width(context, &process, &samples)? <= self.tolerance;
            if is_done && runs_at_kernel_fit == samples.runs {
                break;
            }

            // A band is never taken for narrow enough under a kernel that was fitted to fewer runs.
            if is_done || samples.runs >= 2 * runs_at_kernel_fit {
                process = fitted(context, &samples, Start::Near(&process))?;
                runs_at_kernel_fit = samples.runs;
            } else {
                samples.visit(self.next_round(context, &process, &samples)?)?;
                process = fitted(context, &samples, Start::Fixed(&process))?;
            }
        }

        Ok(Surface::of_trials(
            ranges,
            samples.points,
            samples.summaries,
            process,
        ))
    }

    /// Shares a round's runs among candidates, a portion at a time. Each goes where it gains most,
    /// and narrows the band around it as its runs are expected to, so that the next goes elsewhere.
    fn next_round(
        &self,
        context: &Context,
        process: &Process,
        samples: &Samples<Trials>,
    ) -> Result<Vec<Allocation>, Cancelled> {
        const MAX_PORTIONS: u64 = 64;

        // Every new point slows every later fit, so past some number the old ones are visited again.
        let candidates = if samples.places.len() < MAX_POINTS / 4 {
            probes(samples.ranges, &samples.places)
        } else {
            samples.places.clone()
        };
        let runs = (samples.runs / 4)
            .max(self.runs)
            .min(self.budget - samples.runs);

        let mut forecast = Forecast::new(context, process, &samples.summaries, &candidates)?;
        let mut allocations: Vec<Allocation> = candidates
            .into_iter()
            .map(|place| Allocation { place, runs: 0 })
            .collect();

        let portions = runs.min(MAX_PORTIONS);
        for portion in 0..portions {
            context.checkpoint()?;
            // These sizes differ by at most 1, and add up to all of the runs.
            let size = runs * (portion + 1) / portions - runs * portion / portions;
            let chosen = forecast.best_candidate();
            allocations[chosen].runs += size;
            forecast.plan(chosen, size as f64);
        }

        allocations.retain(|allocation| allocation.runs > 0);
        Ok(allocations)
    }
}

fn fitted(context: &Context, samples: &Samples<Trials>, start: Start) -> Result<Process> {
    Ok(fit::to_trials(
        context,
        &samples.places,
        &samples.summaries,
        start,
    )?)
}

fn max_half_width(
    context: &Context,
    process: &Process,
    samples: &Samples<Trials>,
) -> Result<f64, Cancelled> {
    let probes = probes(samples.ranges, &samples.places);
    let probits = process.predict(context, &probes)?;
    let bands = band::of_runs(context, process, &samples.summaries, &probes, &probits)?;
    Ok(band::max_half_width(&bands))
}

/// What will be known at each of some candidates once the planned runs are made. A variance does
/// not depend on what is observed, so it can be worked out beforehand.
struct Forecast<'a> {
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
    fn new(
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

    fn best_candidate(&self) -> usize {
        let pairs = self.probits.iter().zip(&self.nearby);
        let gains: Vec<f64> = pairs.map(|(probit, near)| gain(*probit, *near)).collect();
        last_argmax(&gains)
    }

    fn plan(&mut self, chosen: usize, runs: f64) {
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
