//! A likelihood times the priors: its mode, and weighted places that stand for the rest of it.

use super::density::Draws;
use super::importance::{Particles, Spread};
use super::likelihood::{Likelihood, Peak};
use super::prior::Prior;
use super::ranges::{self, Place, Range, Scale};
use super::search::argmax;
use crate::base::context::Cancelled;

/// What is believed of one parameter after the data: its mode, and its central 95%.
pub struct Marginal {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
    pub deviation: f64,
}

pub struct Marginals {
    /// One for each range.
    pub parameters: Vec<Marginal>,
    pub correlations: Vec<Vec<f64>>,
}

/// The ranges, and a prior for each. With none, all of a range is as likely, on its scale.
#[derive(Clone, Copy)]
pub struct Priors<'a> {
    pub ranges: &'a [Range],
    pub priors: &'a [Option<Prior>],
}

/// What a density is taken with respect to.
#[derive(Clone, Copy)]
enum Measure {
    /// For sampling, which is done in the unit cube.
    Places,
    /// For the mode, which must not depend on how the cube is stretched.
    Values,
}

pub struct Posterior {
    mode: Place,
    pub peak: Peak,
    pub particles: Particles,
    /// By the averaged likelihood, unbounded: where a better fit may yet be found.
    pub optimistic: Particles,
}

impl Posterior {
    /// `stage_size` is that of the importance sampling.
    pub fn new(
        priors: Priors,
        likelihood: &Likelihood,
        stage_size: usize,
    ) -> Result<Self, Cancelled> {
        let optimistic = priors.sample(256, |places| likelihood.averaged(places))?;
        let expected = priors.sample(stage_size, |places| likelihood.expected(places))?;

        // The likelihood can have several peaks, so the search starts from both sets.
        let starts = [expected.densest(stage_size / 4), optimistic.densest(64)].concat();
        let mode = argmax(starts, |places| {
            priors.log_posteriors(places, Measure::Values, |it| likelihood.expected(it))
        })?;

        let peak = likelihood.peak(ranges::snapped(priors.ranges, &mode))?;
        let particles = priors.sample(stage_size, |places| likelihood.bounded(&peak, places))?;
        Ok(Self {
            mode,
            peak,
            particles,
            optimistic,
        })
    }

    pub fn draws(&self, ranges: &[Range]) -> Draws {
        const COUNT: usize = 4096;

        let shown: Vec<Range> = ranges.iter().map(Range::as_shown).collect();
        let mut draws = self.particles.resampled(1.0, COUNT);
        for draw in &mut draws {
            for ((place, range), shown) in draw.iter_mut().zip(ranges).zip(&shown) {
                *place = shown.exact_place(range.between(*place));
            }
        }
        Draws(draws)
    }

    pub fn marginals(&self, ranges: &[Range]) -> Marginals {
        let places = &self.particles.places;
        let weights = self.particles.weights(1.0);
        let values: Vec<Vec<f64>> = places.iter().map(|it| ranges::values(ranges, it)).collect();
        let spread = Spread::of(&values, &weights);

        let mut order: Vec<usize> = (0..places.len()).collect();
        let mut parameters = Vec::new();
        for (axis, range) in ranges.iter().enumerate() {
            order.sort_by(|a, b| places[*a][axis].total_cmp(&places[*b][axis]));
            let ends = self.particles.quantiles(&weights, &order, &[0.025, 0.975]);

            // A mode at an end of the range lies outside the central 95%.
            let estimate = range.value(self.mode[axis]);
            parameters.push(Marginal {
                estimate,
                low: range.value(ends[0][axis]).min(estimate),
                high: range.value(ends[1][axis]).max(estimate),
                deviation: spread.deviation(axis),
            });
        }

        Marginals {
            parameters,
            correlations: spread.correlations(),
        }
    }
}

impl Priors<'_> {
    fn sample(
        self,
        stage_size: usize,
        log_likelihoods: impl Fn(&[Place]) -> Result<Vec<f64>, Cancelled>,
    ) -> Result<Particles, Cancelled> {
        Particles::sample(self.ranges.len(), stage_size, |places| {
            self.log_posteriors(places, Measure::Places, &log_likelihoods)
        })
    }

    /// The log of the posterior density at some places, but for a constant.
    fn log_posteriors(
        self,
        places: &[Place],
        measure: Measure,
        log_likelihoods: impl Fn(&[Place]) -> Result<Vec<f64>, Cancelled>,
    ) -> Result<Vec<f64>, Cancelled> {
        // A parameter with steps has the same density all over each step.
        let places = ranges::all_snapped(self.ranges, places);
        let mut logs = log_likelihoods(&places)?;
        for (log, place) in logs.iter_mut().zip(&places) {
            let axes = 0..self.ranges.len();
            *log += axes
                .map(|axis| self.log_prior(axis, place[axis], measure))
                .sum::<f64>();
        }
        Ok(logs)
    }

    fn log_prior(self, axis: usize, place: f64, measure: Measure) -> f64 {
        let range = &self.ranges[axis];
        let value = range.between(place);

        // On a log scale, equal stretches of place hold unequal stretches of value.
        let log_jacobian = match (measure, range.scale.offset()) {
            (Measure::Places, Some(offset)) => (value + offset).ln(),
            _ => 0.0,
        };
        match self.priors[axis] {
            Some(prior) => prior.log_density(value) + log_jacobian,
            None if range.scale == Scale::Log => 0.0,
            None => log_jacobian,
        }
    }
}
