//! Expectation propagation: a Gaussian process for counts of verdicts, whose noise is not normal.
//!
//! Each point's trials are replaced by a normal observation, its site. The site is right when it
//! moves the belief of all the other points, the cavity, just as the trials themselves would.
//!
//! ```text
//! cavity    mean 0, variance 1
//! trials    1 run, which held
//! tilted    mean 0.56, variance 0.68      the cavity times the trials' likelihood
//! site      mean 1.77, precision 0.47     the cavity times this has the same two moments
//! ```
//!
//! Every site changes the others' cavities, so sweeps are repeated until all agree. The method is
//! Minka's, as in Rasmussen and Williams, Gaussian Processes for Machine Learning, section 3.6.

use super::kernel::Kernel;
use super::normal::Normal;
use super::probit::Trials;
use super::process::{FitError, Process, Site};
use super::ranges::Place;
use crate::base::context::Context;
use crate::base::vector::dot;

const MAX_SWEEPS: usize = 100;

/// How far a moment may be from its match, in deviations.
const TOLERANCE: f64 = 3e-3;

/// A process, and the log of the evidence of the data that it was fitted to.
pub struct Conditioned {
    pub process: Process,
    pub evidence: f64,
}

/// What one point's trials ask of its site.
struct Update {
    site: Site,
    /// How far the posterior mean would move, in deviations.
    shift: f64,
    /// The log of the factor by which the posterior deviation would grow.
    widening: f64,
    /// What the evidence gains when the trials take the place of the site.
    evidence: f64,
}

/// The process whose sites match the moments of the trials. The search starts from `sites`.
pub fn propagate(
    context: &Context,
    kernel: Kernel,
    places: &[Place],
    trials: &[Trials],
    mut sites: Vec<Site>,
) -> Result<Conditioned, FitError> {
    let embedded = kernel.embedded(places);
    let covariance = kernel.covariance(&embedded, &embedded);
    let mut step = 0.8_f64;
    let mut last_shifts = vec![0.0; sites.len()];
    let mut sweeps = 0;

    loop {
        context.checkpoint()?;
        sweeps += 1;

        // All sites move at once, so that a sweep is one factorisation.
        let process =
            Process::with_covariance(kernel.clone(), embedded.clone(), &covariance, sites.clone())?;
        let updates: Vec<Update> = (0..sites.len())
            .map(|index| Update::of(sites[index], process.cavity(index), trials[index]))
            .collect();

        let mut evidence = process.evidence;
        let mut misfit = 0.0_f64;
        for update in &updates {
            evidence += update.evidence;
            misfit = misfit.max(update.shift.abs()).max(update.widening.abs());
        }
        if misfit < TOLERANCE || sweeps == MAX_SWEEPS {
            if !evidence.is_finite() {
                return Err(FitError::IllConditioned);
            }
            return Ok(Conditioned { process, evidence });
        }

        // Neighbours that say the same thing overshoot together, so the step shrinks whenever a
        // sweep turns back on the last.
        let shifts: Vec<f64> = updates.iter().map(|update| update.shift).collect();
        let has_turned = dot(&shifts, &last_shifts) < -0.3 * dot(&last_shifts, &last_shifts);
        step = if has_turned {
            step * 0.7
        } else {
            (step * 1.1).min(1.0)
        };
        last_shifts = shifts;

        for (site, update) in sites.iter_mut().zip(updates) {
            *site = damped(*site, update.site, step);
        }
    }
}

impl Update {
    fn of(site: Site, cavity: Normal, trials: Trials) -> Self {
        let tilted = trials.tilted(cavity);
        let matched = tilted.moments;

        // The present site divides the cavity's variance by `gain`.
        let gain = 1.0 + site.precision * cavity.variance;
        let gap = site.mean - cavity.mean;
        let posterior_mean = site.mean - gap / gain;

        // Rounding can make this negative where the trials say next to nothing.
        let precision =
            (matched.variance.recip() - cavity.variance.recip()).max(Site::VAGUE.precision);
        let mean = matched.mean + (matched.mean - cavity.mean) / (precision * cavity.variance);
        Self {
            site: Site { mean, precision },
            shift: (matched.mean - posterior_mean) / matched.variance.sqrt(),
            widening: (matched.variance * gain / cavity.variance).ln() / 2.0,
            evidence: tilted.log_mass + (gain.ln() + site.precision * gap * gap / gain) / 2.0,
        }
    }
}

/// The site that is a share `step` of the way from one to another, in natural parameters.
fn damped(old: Site, new: Site, step: f64) -> Site {
    let kept = (1.0 - step) * old.precision;
    let taken = step * new.precision;
    Site {
        mean: (kept * old.mean + taken * new.mean) / (kept + taken),
        precision: kept + taken,
    }
}
