//! The probit of a reduced model, which must be good even where all of its runs agree.
//!
//! A full model's probability may be 0.9 where the reduced model's is 0.9999. Verdicts alone cannot
//! tell that from 0.999, but robustness can: its mean over its deviation goes on rising smoothly. So
//! that score guides the fit to the verdicts, unless they are better explained without it.

use super::fit::{self, Start};
use super::kernel::{Family, Kernel};
use super::normal::Normal;
use super::probit::Trials;
use super::process::{FitError, Process, Site};
use super::ranges::Place;
use super::sampling::Outcomes;
use crate::base::context::{Cancelled, Context};

pub struct Reduced {
    pub points: Vec<Vec<f64>>,
    pub trials: Vec<Trials>,
    /// Of the mean robustness over its deviation.
    pub score: Option<Process>,
    /// Of the probit, with the score as its guide if there is one.
    pub process: Process,
}

impl Reduced {
    pub fn fit(
        context: &Context,
        points: Vec<Vec<f64>>,
        places: &[Place],
        outcomes: &[Outcomes],
    ) -> Result<Self, FitError> {
        let trials: Vec<Trials> = outcomes.iter().map(|it| it.verdicts).collect();
        let mut reduced = Self {
            process: fit::to_trials(context, places, &trials, Start::Scratch)?,
            points,
            trials,
            score: None,
        };

        let sites: Option<Vec<Site>> = outcomes.iter().map(score_site).collect();
        if let Some(sites) = sites {
            FitError::optional(reduced.try_score(context, places, &sites))?;
        }
        Ok(reduced)
    }

    fn try_score(
        &mut self,
        context: &Context,
        places: &[Place],
        sites: &[Site],
    ) -> Result<(), FitError> {
        let score = fit::to_sites(context, places, sites, Start::Scratch)?;
        let guided = with_guides(places, &score.predict(context, places)?);
        let kernel = Kernel::of_family(Family::Correction, places[0].len());
        let process = fit::to_trials(context, &guided, &self.trials, Start::At(&kernel))?;

        let with = fit::log_posterior(context, &process, &guided, &self.trials)?;
        let without = fit::log_posterior(context, &self.process, places, &self.trials)?;
        if with > without {
            self.score = Some(score);
            self.process = process;
        }
        Ok(())
    }

    pub fn probits(&self, context: &Context, places: &[Place]) -> Result<Vec<Normal>, Cancelled> {
        match &self.score {
            Some(score) => following(
                context,
                &self.process,
                places,
                &score.predict(context, places)?,
            ),
            None => self.process.predict(context, places),
        }
    }

    /// Each of some places, with this model's probit there as a last coordinate.
    pub fn guided(&self, context: &Context, places: &[Place]) -> Result<Vec<Place>, Cancelled> {
        Ok(with_guides(places, &self.probits(context, places)?))
    }
}

/// `None` if the robustness is infinite.
fn score_site(outcomes: &Outcomes) -> Option<Site> {
    // No probit beyond this matters, and runs that do not vary would give an infinite one.
    const MAX_SCORE: f64 = 12.0;

    let moments = outcomes.robustness;
    let score = moments.mean / moments.deviation().max(f64::MIN_POSITIVE);
    let score = score.clamp(-MAX_SCORE, MAX_SCORE);
    (moments.mean + moments.scatter)
        .is_finite()
        .then_some(Site {
            mean: score,
            precision: moments.runs as f64 / (1.0 + score * score / 2.0),
        })
}

/// Each of some places, with the mean of a guide as a last coordinate.
pub fn with_guides(places: &[Place], guides: &[Normal]) -> Vec<Place> {
    let pairs = places.iter().zip(guides);
    pairs
        .map(|(place, guide)| [place, &[guide.mean][..]].concat())
        .collect()
}

/// What a process with a guide predicts, where the guide is an estimate too.
pub fn following(
    context: &Context,
    process: &Process,
    places: &[Place],
    guides: &[Normal],
) -> Result<Vec<Normal>, Cancelled> {
    let mut marginals = process.predict(context, &with_guides(places, guides))?;
    let slope = process.guide_slope();
    for (marginal, guide) in marginals.iter_mut().zip(guides) {
        marginal.variance += slope * slope * guide.variance;
    }
    Ok(marginals)
}
