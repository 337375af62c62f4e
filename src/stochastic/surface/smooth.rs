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

use std::sync::Arc;

use super::band;
use super::correction::{Correction, beliefs};
use super::design::{design, probes};
use super::fit::{self, Start};
use super::fitted::{Averaged, MAX_POINTS, Surface};
use super::forecast::Forecast;
use super::probit::Trials;
use super::process::Process;
use super::ranges::Range;
use super::reduced::Reduced;
use super::regression::{Direction, Regression};
use super::sampling::{Allocation, Moments, Sampler, Samples, portions};
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Result;
use crate::base::vector::last_argmax;

/// A round's runs are placed in at most so many portions.
const MAX_PORTIONS: u64 = 64;

pub struct Smoothing {
    pub points: usize,
    /// At each point.
    pub runs: u64,
    /// The most runs in all. What the points leave of it is spent where the band is widest.
    pub budget: u64,
    /// Half of the width of a band that is narrow enough.
    pub tolerance: f64,
}

/// The fit to the runs alone, and that which leans on a reduced model if there is one.
pub(super) struct Fits {
    pub plain: Process,
    pub correction: Option<Correction>,
}

impl Smoothing {
    pub fn run(
        &self,
        context: &Context,
        ranges: &[Range],
        sampler: &mut Sampler<Trials>,
    ) -> Result<Surface> {
        let mut samples = Samples::new(ranges, sampler);
        let fits = self.explore(context, &mut samples, None)?;
        Ok(Surface::of_trials(
            ranges,
            samples.points,
            samples.summaries,
            fits.plain,
        ))
    }

    /// Makes all of the runs, and gives the fits to them.
    pub(super) fn explore(
        &self,
        context: &Context,
        samples: &mut Samples<Trials>,
        reduced: Option<&Arc<Reduced>>,
    ) -> Result<Fits> {
        samples.visit_each(design(samples.ranges.len(), self.points), self.runs)?;
        let mut fits = Fits::new(context, samples, reduced)?;
        let mut runs_at_kernel_fit = samples.runs;

        loop {
            let is_done = samples.runs >= self.budget
                || (self.tolerance > 0.0
                    && fits.max_half_width(context, samples)? <= self.tolerance);
            if is_done && runs_at_kernel_fit == samples.runs {
                return Ok(fits);
            }

            // A band is never taken for narrow enough under a kernel that was fitted to fewer runs.
            if is_done || samples.runs >= 2 * runs_at_kernel_fit {
                fits = fits.refitted(context, samples, |it| Start::Near(it))?;
                runs_at_kernel_fit = samples.runs;
            } else {
                samples.visit(self.next_round(context, &fits, samples)?)?;
                fits = fits.refitted(context, samples, |it| Start::Fixed(it))?;
            }
        }
    }

    /// Shares a round's runs among candidates, a portion at a time. Each goes where it gains most,
    /// and narrows the band around it as its runs are expected to, so that the next goes elsewhere.
    fn next_round(
        &self,
        context: &Context,
        fits: &Fits,
        samples: &Samples<Trials>,
    ) -> Result<Vec<Allocation>, Cancelled> {
        // Every new point slows every later fit, so past some number the old ones are visited again.
        let candidates = if samples.places.len() < MAX_POINTS / 4 {
            probes(samples.ranges, &samples.places)
        } else {
            samples.places.clone()
        };

        let runs = self.round_size(samples.runs);
        if let Some(correction) = fits.correction.as_ref().filter(|it| it.weight > 0.5) {
            return correction.next_round(context, samples.ranges, runs);
        }

        let mut forecast = Forecast::new(context, &fits.plain, &samples.summaries, &candidates)?;
        let mut allocations: Vec<Allocation> = candidates
            .into_iter()
            .map(|place| Allocation { place, runs: 0 })
            .collect();

        for size in portions(runs, MAX_PORTIONS) {
            context.checkpoint()?;
            let chosen = forecast.best_candidate();
            allocations[chosen].runs += size;
            forecast.plan(chosen, size as f64);
        }

        allocations.retain(|allocation| allocation.runs > 0);
        Ok(allocations)
    }

    fn round_size(&self, runs_so_far: u64) -> u64 {
        (runs_so_far / 4)
            .max(self.runs)
            .min(self.budget - runs_so_far)
    }

    /// The surface of a term's mean. There are at least two runs at each point.
    pub fn means(
        &self,
        context: &Context,
        ranges: &[Range],
        sampler: &mut Sampler<Moments>,
    ) -> Result<Surface> {
        let mut samples = Samples::new(ranges, sampler);
        samples.visit_each(design(ranges.len(), self.points), self.runs)?;

        loop {
            let Samples {
                places, summaries, ..
            } = &samples;
            let fit = Regression::fit(
                context,
                places,
                summaries,
                Direction::Greatest,
                Start::Scratch,
            )?;
            let probes = probes(ranges, places);
            let half_width = Regression::max_half_width(context, &fit.process, fit.scale, &probes)?;

            // A lone run has no variance to give.
            if self.budget - samples.runs < 2 || half_width <= self.tolerance {
                let Samples {
                    points, summaries, ..
                } = samples;
                return Ok(Surface::of_means(
                    ranges,
                    points,
                    Averaged::Term,
                    summaries,
                    fit,
                ));
            }
            samples.visit(self.next_round_of_means(context, &fit.process, &samples)?)?;
        }
    }

    /// Gives each portion of a round to the point whose mean is least certain.
    fn next_round_of_means(
        &self,
        context: &Context,
        process: &Process,
        samples: &Samples<Moments>,
    ) -> Result<Vec<Allocation>, Cancelled> {
        let marginals = process.predict(context, &samples.places)?;
        let mut variances: Vec<f64> = marginals.iter().map(|it| it.variance).collect();
        let mut allocations: Vec<Allocation> = samples
            .places
            .iter()
            .map(|place| Allocation {
                place: place.clone(),
                runs: 0,
            })
            .collect();

        let runs = self.round_size(samples.runs);
        for size in portions(runs, MAX_PORTIONS.min(runs / 2)) {
            let chosen = last_argmax(&variances);
            allocations[chosen].runs += size;

            let per_run = process.sites[chosen].precision / samples.summaries[chosen].runs as f64;
            variances[chosen] = (variances[chosen].recip() + per_run * size as f64).recip();
        }

        allocations.retain(|allocation| allocation.runs > 0);
        Ok(allocations)
    }
}

impl Fits {
    fn new(
        context: &Context,
        samples: &Samples<Trials>,
        reduced: Option<&Arc<Reduced>>,
    ) -> Result<Self> {
        let Samples {
            places, summaries, ..
        } = samples;
        let plain = fit::to_trials(context, places, summaries, Start::Scratch)?;
        let correction = reduced
            .map(|it| Correction::fit(context, it, places, summaries, &plain, Start::Scratch));
        Ok(Self {
            correction: correction.transpose()?,
            plain,
        })
    }

    /// `start` says how much of each earlier process is kept.
    fn refitted(
        &self,
        context: &Context,
        samples: &Samples<Trials>,
        start: fn(&Process) -> Start,
    ) -> Result<Self> {
        let Samples {
            places, summaries, ..
        } = samples;
        let plain = fit::to_trials(context, places, summaries, start(&self.plain))?;
        let correction = self.correction.as_ref().map(|earlier| {
            let start = start(&earlier.process);
            Correction::fit(context, &earlier.reduced, places, summaries, &plain, start)
        });
        Ok(Self {
            correction: correction.transpose()?,
            plain,
        })
    }

    fn max_half_width(
        &self,
        context: &Context,
        samples: &Samples<Trials>,
    ) -> Result<f64, Cancelled> {
        let probes = probes(samples.ranges, &samples.places);
        let beliefs = beliefs(context, &self.plain, self.correction.as_ref(), &probes)?;
        let bands = beliefs.iter().map(|belief| belief.band());
        let bands = band::of_runs(context, &self.plain, &samples.summaries, &probes, bands)?;
        Ok(band::max_half_width(&bands))
    }
}
