//! The likelihood of observed verdicts, from a process for each of its factors.
//!
//! Averaging it over the processes' doubt widens an answer and draws runs to what is unexplored. But
//! the average leans on the far tail of a normal law, which is false where all runs agree: there it
//! puts any misfit at a few tens of nats. So the likelihood at the expected probabilities picks the
//! estimate, and bounds the average.

use rayon::prelude::*;

use super::probit::{Normal, Tally};
use super::process::Process;
use super::ranges::Place;

/// The observations of one factor, and the process of its probit.
pub type Fitted = (Tally, Process);

/// One way to score a factor's observations, given the law of its probit.
type Score = fn(Tally, Normal) -> f64;

fn expected(observed: Tally, law: Normal) -> f64 {
    observed.log_likelihood(law.mean / (1.0 + law.variance).sqrt())
}

fn averaged(observed: Tally, law: Normal) -> f64 {
    observed.tilted(law).0
}

/// The process's variance, over that of the observations' noise.
fn doubt(observed: Tally, law: Normal) -> f64 {
    observed.runs as f64 * law.information() * law.variance
}

/// Twice what the observations' own shares would gain in log likelihood, less for doubt.
fn deviance(observed: Tally, law: Normal) -> f64 {
    let counts = [observed.satisfied, observed.runs - observed.satisfied].map(|it| it as f64);
    let best = counts.map(|count| count * (count.max(1.0) / observed.runs as f64).ln());
    2.0 * (best[0] + best[1] - expected(observed, law)) / (1.0 + doubt(observed, law))
}

/// At each place, the sum of each score over the factors.
fn sums<const N: usize>(fitted: &[Fitted], places: &[Place], scores: [Score; N]) -> Vec<[f64; N]> {
    let of_some = |places: &[Place]| {
        let mut all = vec![[0.0; N]; places.len()];
        for (observed, process) in fitted {
            for (sums, law) in all.iter_mut().zip(process.predict(places)) {
                sums.iter_mut()
                    .zip(scores)
                    .for_each(|(sum, score)| *sum += score(*observed, law));
            }
        }
        all
    };
    places.par_chunks(128).flat_map_iter(of_some).collect()
}

/// The log likelihoods at the expected probabilities.
pub fn at_expectation(fitted: &[Fitted], places: &[Place]) -> Vec<f64> {
    sums(fitted, places, [expected]).into_flattened()
}

/// The logs of the likelihoods averaged over the processes' doubt.
pub fn over_doubt(fitted: &[Fitted], places: &[Place]) -> Vec<f64> {
    sums(fitted, places, [averaged]).into_flattened()
}

/// Whether, at some places, the processes' doubt is small beside the observations' noise.
pub fn is_settled(fitted: &[Fitted], places: &[Place]) -> bool {
    let total: f64 = sums(fitted, places, [doubt]).into_flattened().iter().sum();
    total < 0.25 * (fitted.len() * places.len()) as f64
}

/// The likelihood at an estimate, which that of every other place is held against.
pub struct Peak {
    pub log_likelihood: f64,
    /// Whether chance and doubt can account for the gap between the model and the observations.
    pub fits: bool,
    averaged: f64,
    /// How many times the doubt multiplies the posterior's variance.
    widening: f64,
}

impl Peak {
    pub fn at(fitted: &[Fitted], place: Place) -> Self {
        let [log_likelihood, averaged, doubt, deviance] =
            sums(fitted, &[place], [expected, averaged, doubt, deviance])[0];
        // A factor's mean deviance is at most 2 ln 2. The limit is Laurent and Massart's on the
        // chi-squared law, which chance passes less than once in 1,000 times.
        let usual = 1.4 * fitted.len() as f64;
        let fits = deviance < usual + 4.0 * usual.sqrt() + 8.0;
        Self {
            log_likelihood,
            fits,
            averaged,
            widening: 1.0 + doubt / fitted.len() as f64,
        }
    }

    /// The log likelihoods that a posterior is made from, less that of the peak.
    pub fn bounded(&self, fitted: &[Fitted], places: &[Place]) -> Vec<f64> {
        let bounded = |[expected, averaged]: [f64; 2]| {
            let bound = (expected - self.log_likelihood) / self.widening;
            // With misfit, the average favours doubt itself. Otherwise it is left a nat of room.
            if self.fits {
                (averaged - self.averaged).min(bound + 1.0)
            } else {
                bound
            }
        };
        sums(fitted, places, [expected, averaged])
            .into_iter()
            .map(bounded)
            .collect()
    }
}
