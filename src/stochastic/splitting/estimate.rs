//! An estimate and its interval, from independent ensembles.
//!
//! The runs of one ensemble share ancestors, so only the spread among ensembles shows the error.
//! A pilot finds the order of magnitude, and the size at which ensembles agree well enough for their
//! mean to be near normal. Its own estimates are then set aside, since they were chosen by their luck.

use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::design::{Design, Purpose, Timing};
use super::ensemble::{Splitting, Trial};
use super::lead::Evidence;
use super::resampling::Allocation;
use crate::base::diagnostic::Result;
use crate::stochastic::tracking::Tangle;

/// The runs of an ensemble, at first and at most.
const MIN_SIZE: usize = 256;
const MAX_SIZE: usize = 65_536;

/// The most species that a lead reads.
const MAX_LEADING: usize = 8;

const PILOT_TRIALS: usize = 8;
/// With fewer, a stop at the first narrow interval would favour those that are narrow by chance.
const MIN_TRIALS: usize = 40;

/// Student's quantile is widened by this. An estimate that is low by chance has missed the rare large
/// ensembles, and so looks precise too: without it, a 95% interval covers about 94%.
const WIDENING: f64 = 1.08;

/// The greatest variance of one ensemble's estimate, over the square of the mean, that is trusted.
const MAX_VARIANCE: f64 = 1.5;
/// That which the size of an ensemble is chosen for.
const TARGET_VARIANCE: f64 = 0.6;

/// Below this share of the probability, a level gets few runs.
const FLOOR: f64 = 0.3;
/// That of the first pilot. Each pilot that finds no success squares it, down to the least.
const FIRST_FLOOR: f64 = 1e-12;
const LEAST_FLOOR: f64 = 1e-100;

#[derive(Clone, Copy)]
pub struct Demand {
    /// Both ends of the interval are to be within this share of the estimate.
    pub relative_error: f64,
    pub confidence: f64,
    /// The most runs, summed over all ensembles.
    pub budget: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Precise,
    /// The budget is spent, and the interval is wider than was asked.
    Wide,
    /// The budget is spent, and the ensembles disagree too much for any interval.
    Erratic,
    /// No run satisfied the formula, though some were split down to this weight.
    Unreached(f64),
    /// No run satisfied the formula, and none came nearer to it than a plain run would.
    Flat,
    /// Some route to the event has no interval.
    Partial,
    /// The routes to the event were all ranked as one.
    Tangled(Tangle),
}

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// NaN if no run satisfied the formula.
    pub probability: f64,
    /// NaN unless they can be trusted.
    pub interval: [f64; 2],
    pub runs: u64,
    pub events: u64,
    pub ending: Ending,
}

/// The work so far.
struct Campaign<'a> {
    splitting: &'a Splitting<'a>,
    demand: Demand,
    design: Design,
    /// These two are of all the ensembles so far.
    evidence: Evidence,
    timing: Timing,
    /// The estimates of the ensembles since their allocation last changed.
    estimates: Vec<f64>,
    trials: u64,
    runs: u64,
    events: u64,
    least_weight: f64,
}

impl Demand {
    /// A pilot, and the fewest ensembles that give an interval.
    pub const MIN_BUDGET: u64 = 20_000;
}

impl Estimate {
    /// That of either of two disjoint events, from independent estimates.
    pub fn plus(self, other: Self) -> Self {
        let found = [self, other].into_iter().filter(|it| it.probability > 0.0);
        let sum = found.map(|it| it.probability).reduce(|a, b| a + b);
        let sum = sum.unwrap_or(f64::NAN);

        // The errors add as variances do. If one is NaN, then so is the interval.
        let [first, second] =
            [self, other].map(|it| it.probability / sum * (it.probability / it.interval[0]).ln());
        let factor = first.hypot(second).exp();
        let probability = sum.clamp(0.0, 1.0);
        Self {
            probability,
            interval: [probability / factor, (sum * factor).clamp(0.0, 1.0)],
            runs: self.runs + other.runs,
            events: self.events + other.events,
            ending: match (self.ending, other.ending) {
                (Ending::Precise, Ending::Precise) => Ending::Precise,
                _ if !factor.is_nan() => Ending::Wide,
                _ if sum.is_nan() => self.ending,
                _ => Ending::Partial,
            },
        }
    }

    /// The same with no interval, since its runs may have missed a route to the event.
    pub fn tangled(self, tangle: Tangle) -> Self {
        if self.probability.is_nan() {
            return self;
        }
        Self {
            interval: [f64::NAN; 2],
            ending: Ending::Tangled(tangle),
            ..self
        }
    }
}

impl Splitting<'_> {
    pub fn estimate(&self, demand: Demand, progress: impl Fn(u64, u64)) -> Result<Estimate> {
        let species = self.subject.nearest_species(MAX_LEADING);
        let mut campaign = Campaign {
            splitting: self,
            demand,
            design: Design {
                allocation: Allocation {
                    runs: MIN_SIZE,
                    floor: FIRST_FLOOR,
                },
                // One species alone has nothing to add to the cost.
                purpose: if species.len() > 1 {
                    Purpose::Pilot
                } else {
                    Purpose::Estimate
                },
                species,
                lead: None,
                timing: Timing::default(),
            },
            evidence: Evidence::default(),
            timing: Timing::default(),
            estimates: Vec::new(),
            trials: 0,
            runs: 0,
            events: 0,
            least_weight: 1.0,
        };

        let ending = match campaign.pilot()? {
            Some(ending) => ending,
            None => campaign.refine(progress)?,
        };
        Ok(campaign.finish(ending))
    }
}

impl Campaign<'_> {
    /// Finds a first success, or else says why there is none.
    fn pilot(&mut self) -> Result<Option<Ending>> {
        loop {
            self.add_trials(PILOT_TRIALS)?;
            if self.mean() > 0.0 {
                return Ok(None);
            }

            // Even runs that all tie are split a little, to make up for those that are refuted.
            let size = self.design.allocation.runs;
            let is_flat = self.least_weight * size as f64 > 0.01;
            if is_flat && size > MIN_SIZE {
                return Ok(Some(Ending::Flat));
            }
            if 4 * size > self.largest_size() {
                return Ok(Some(Ending::Unreached(self.least_weight)));
            }
            let allocation = &mut self.design.allocation;
            allocation.runs *= 4;
            allocation.floor = allocation.floor.powi(2).max(LEAST_FLOOR);
            self.estimates.clear();
        }
    }

    fn refine(&mut self, progress: impl Fn(u64, u64)) -> Result<Ending> {
        // Under a first lead more lines of descent succeed, and they show a better one.
        if self.design.purpose == Purpose::Pilot {
            self.design.lead = self.evidence.lead();
            self.restart(self.design.allocation.runs);
            self.add_trials(PILOT_TRIALS)?;
            self.design.lead = self.evidence.lead();
            self.design.purpose = Purpose::Estimate;
        }

        // The floor makes ensembles more precise than the pilot's, so their size waits for it.
        self.restart(self.design.allocation.runs);
        loop {
            let wanted = self.trials_needed().saturating_sub(self.estimates.len());
            let size = self.design.allocation.runs as u64;
            progress(self.runs, self.runs + size * wanted as u64);

            // An early guess at the variance may be far off, so it is trusted only so far.
            let affordable = (self.demand.budget.saturating_sub(self.runs) / size) as usize;
            let more = wanted.clamp(4, self.estimates.len().max(MIN_TRIALS));
            self.add_trials(more.min(affordable))?;

            let variance = self.relative_variance();
            let is_erratic = variance.is_nan() || variance > MAX_VARIANCE;
            if is_erratic && self.largest_size() >= 2 * self.design.allocation.runs {
                let growth = (variance / TARGET_VARIANCE).min(4.0);
                let size = (self.design.allocation.runs as f64 * growth) as usize;
                self.restart(size.min(self.largest_size()));
            } else if !is_erratic && self.trials_needed() <= self.estimates.len() {
                return Ok(Ending::Precise);
            } else if affordable <= more {
                return Ok(if is_erratic {
                    Ending::Erratic
                } else {
                    Ending::Wide
                });
            }
        }
    }

    /// The size of which the rest of the budget has enough ensembles for an interval.
    fn largest_size(&self) -> usize {
        let left = self.demand.budget.saturating_sub(self.runs) as usize;
        MAX_SIZE.min(left / (MIN_TRIALS + PILOT_TRIALS))
    }

    fn restart(&mut self, size: usize) {
        if self.mean() > 0.0 {
            self.design.allocation.floor = LEAST_FLOOR.max(FLOOR * self.mean());
        }
        self.design.allocation.runs = size;
        self.design.timing = self.timing;
        self.estimates.clear();
    }

    fn add_trials(&mut self, count: usize) -> Result<()> {
        let indices = (self.trials..self.trials + count as u64).into_par_iter();
        let trials = indices.map(|index| self.splitting.trial(index, &self.design));
        // They are all collected first, so that the error is that of the earliest.
        let trials: Vec<Result<Trial>> = trials.collect();

        for trial in trials {
            let trial = trial?;
            self.estimates.push(trial.probability);
            if trial.probability > 0.0 {
                self.evidence.add(&trial.evidence, 1.0 / trial.probability);
            }
            self.timing.add(trial.timing);
            self.trials += 1;
            self.runs += self.design.allocation.runs as u64;
            self.events += trial.events;
            self.least_weight = self.least_weight.min(trial.least_weight);
        }
        Ok(())
    }

    fn mean(&self) -> f64 {
        self.estimates.iter().mean()
    }

    /// The estimates are divided first, since their squares could be too small for an `f64`.
    fn relative_variance(&self) -> f64 {
        let mean = self.mean();
        self.estimates.iter().map(|it| it / mean).variance()
    }

    fn quantile(&self) -> f64 {
        let freedom = self.estimates.len().max(MIN_TRIALS) as f64 - 1.0;
        let student = StudentsT::new(0.0, 1.0, freedom).expect("there are degrees of freedom");
        WIDENING * student.inverse_cdf(0.5 + self.demand.confidence / 2.0)
    }

    fn trials_needed(&self) -> usize {
        let half_width = self.demand.relative_error.ln_1p();
        let needed = self.relative_variance() * (self.quantile() / half_width).powi(2);
        // With no estimates yet this is NaN, which becomes 0.
        MIN_TRIALS.max(needed.clamp(0.0, 1e12).ceil() as usize)
    }

    /// Student's interval for the logarithm of the mean, which leans upward as the estimates do.
    fn interval(&self) -> [f64; 2] {
        let error = (self.relative_variance() / self.estimates.len() as f64).sqrt();
        // Ensembles may all agree only because no run of theirs has failed.
        let runs = self.estimates.len() * self.design.allocation.runs;
        let least = -((1.0 - self.demand.confidence) / 2.0).ln() / runs as f64;

        let factor = (self.quantile() * error).max(least).exp();
        [self.mean() / factor, (self.mean() * factor).min(1.0)]
    }

    fn finish(&self, ending: Ending) -> Estimate {
        Estimate {
            probability: match self.mean() {
                mean if mean > 0.0 => mean.min(1.0),
                _ => f64::NAN,
            },
            interval: match ending {
                Ending::Precise | Ending::Wide => self.interval(),
                _ => [f64::NAN; 2],
            },
            runs: self.runs,
            events: self.events,
            ending,
        }
    }
}
