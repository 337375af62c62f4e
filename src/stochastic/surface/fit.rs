//! Chooses a process's hyperparameters: those with the greatest evidence times prior.
//!
//! The search is BFGS with backtracking (Nocedal and Wright, Numerical Optimization, chapter 6), on
//! the kernel's standard scores. It learns the curvature from how the gradient changes:
//!
//! ```text
//! objective -(x - 1)²/2     at x = 0 the gradient is 1, and the first step is 0.2 times that
//! at x = 0.2                the gradient is 0.8: it fell by 0.2 over 0.2, so the curvature is 1
//! next step 0.8 / 1         which reaches the maximum
//! ```

use super::kernel::Kernel;
use super::probit::Trials;
use super::process::{FitError, Process, Site};
use super::propagation::{Conditioned, propagate};
use super::ranges::Place;
use crate::base::context::{Cancelled, Context};
use crate::base::vector::{difference, dot};

/// How much of an earlier fit, to the first of the same places, is kept.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    Scratch,
    /// Nothing, and the search for a kernel starts from this one.
    At(&'a Kernel),
    /// The search for a kernel starts from this one's.
    Near(&'a Process),
    /// The kernel stays as it is.
    Fixed(&'a Process),
}

impl Start<'_> {
    fn kernel(self, places: &[Place]) -> Kernel {
        match self {
            Self::Scratch => Kernel::prior_mean(places[0].len()),
            Self::At(kernel) => kernel.clone(),
            Self::Near(earlier) | Self::Fixed(earlier) => earlier.kernel.clone(),
        }
    }
}

/// The process of the probit of a probability. There is at least one place.
pub fn to_trials(
    context: &Context,
    places: &[Place],
    trials: &[Trials],
    start: Start,
) -> Result<Process, FitError> {
    let kernel = start.kernel(places);
    let mut sites = Vec::new();
    if let Start::Near(earlier) | Start::Fixed(earlier) = start {
        sites = earlier.sites.clone();
    }
    // New places come after the earlier ones, whose sites are a good start.
    sites.resize(places.len(), Site::VAGUE);

    if matches!(start, Start::Fixed(_)) {
        return Ok(propagate(context, kernel, places, trials, sites)?.process);
    }
    let objective = Objective {
        context,
        places,
        noise: Noise::Binomial(trials),
    };
    objective.maximize(&kernel, &sites)
}

/// The process of values that were measured with normal noise. There is at least one place.
pub fn to_sites(
    context: &Context,
    places: &[Place],
    sites: &[Site],
    start: Start,
) -> Result<Process, FitError> {
    let kernel = start.kernel(places);
    if matches!(start, Start::Fixed(_)) {
        return Process::new(kernel, places, sites.to_vec());
    }
    let objective = Objective {
        context,
        places,
        noise: Noise::Normal,
    };
    objective.maximize(&kernel, sites)
}

/// The log of the evidence of some trials times the prior, for a process that was fitted to them.
pub fn log_posterior(
    context: &Context,
    process: &Process,
    places: &[Place],
    trials: &[Trials],
) -> Result<f64, FitError> {
    let objective = Objective {
        context,
        places,
        noise: Noise::Binomial(trials),
    };
    let candidate = objective.evaluate(process.kernel.clone(), &process.sites)?;
    Ok(candidate.log_posterior)
}

enum Noise<'a> {
    /// The sites are the data.
    Normal,
    /// The sites are only a first guess at those that match these trials.
    Binomial(&'a [Trials]),
}

/// The log posterior of a kernel's scores.
struct Objective<'a> {
    context: &'a Context,
    places: &'a [Place],
    noise: Noise<'a>,
}

struct Candidate {
    scores: Vec<f64>,
    process: Process,
    log_posterior: f64,
}

impl Objective<'_> {
    fn maximize(&self, start: &Kernel, sites: &[Site]) -> Result<Process, FitError> {
        const MAX_STEPS: usize = 40;
        // A gain of so few nats changes no prediction.
        const MIN_GAIN: f64 = 0.01;

        let mut best = self.evaluate(start.clone(), sites)?;
        let mut gradient = self.gradient(&best);
        let mut inverse_hessian = InverseHessian::new(gradient.len());

        for _ in 0..MAX_STEPS {
            let direction = inverse_hessian.times(&gradient);
            if dot(&direction, &gradient) < MIN_GAIN {
                break;
            }
            let Some(next) = self.line_search(&best, &direction)? else {
                break;
            };

            let next_gradient = self.gradient(&next);
            let step = difference(&next.scores, &best.scores);
            inverse_hessian.update(&step, &difference(&gradient, &next_gradient));
            best = next;
            gradient = next_gradient;
        }
        Ok(best.process)
    }

    /// The first of some ever shorter steps that improves on a candidate.
    fn line_search(
        &self,
        from: &Candidate,
        direction: &[f64],
    ) -> Result<Option<Candidate>, Cancelled> {
        const MAX_TRIES: i32 = 5;

        // No step is longer than one deviation of the prior.
        let longest = dot(direction, direction).sqrt().recip().min(1.0);
        for tries in 0..MAX_TRIES {
            let length = longest * 0.3_f64.powi(tries);
            let moves = from.scores.iter().zip(direction);
            let scores: Vec<f64> = moves.map(|(score, by)| score + length * by).collect();
            let kernel = from.process.kernel.with_scores(&scores);

            // A kernel that cannot be fitted only means that the step was too long.
            if let Some(next) = FitError::optional(self.evaluate(kernel, &from.process.sites))?
                && next.log_posterior > from.log_posterior
            {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }

    fn evaluate(&self, kernel: Kernel, sites: &[Site]) -> Result<Candidate, FitError> {
        self.context.checkpoint()?;
        let scores = kernel.scores();
        // A kernel that could not be saved and opened again is never chosen.
        if !kernel.is_valid(kernel.dimensions()) {
            return Err(FitError::IllConditioned);
        }

        let Conditioned { process, evidence } = match self.noise {
            Noise::Binomial(trials) => {
                propagate(self.context, kernel, self.places, trials, sites.to_vec())?
            }
            Noise::Normal => {
                let process = Process::new(kernel, self.places, sites.to_vec())?;
                Conditioned {
                    evidence: process.evidence,
                    process,
                }
            }
        };

        Ok(Candidate {
            log_posterior: evidence - dot(&scores, &scores) / 2.0,
            scores,
            process,
        })
    }

    fn gradient(&self, candidate: &Candidate) -> Vec<f64> {
        // The standard normal prior pulls each score back by its own size.
        difference(&candidate.process.gradient(self.places), &candidate.scores)
    }
}

/// An estimate of the inverse of minus the objective's Hessian.
struct InverseHessian {
    rows: Vec<Vec<f64>>,
}

impl InverseHessian {
    fn new(size: usize) -> Self {
        let mut rows = vec![vec![0.0; size]; size];
        for (index, row) in rows.iter_mut().enumerate() {
            row[index] = 0.2;
        }
        Self { rows }
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        self.rows.iter().map(|row| dot(row, vector)).collect()
    }

    /// Takes in that the gradient fell by `fall` over a `step`.
    fn update(&mut self, step: &[f64], fall: &[f64]) {
        let curvature = dot(step, fall);

        // Any other step would leave the estimate no longer positive definite.
        if curvature > 1e-9 {
            let predicted = self.times(fall);
            let scale = 1.0 + dot(fall, &predicted) / curvature;
            for (i, row) in self.rows.iter_mut().enumerate() {
                for (j, cell) in row.iter_mut().enumerate() {
                    let cross = predicted[i] * step[j] + step[i] * predicted[j];
                    *cell += (scale * step[i] * step[j] - cross) / curvature;
                }
            }
        }
    }
}
