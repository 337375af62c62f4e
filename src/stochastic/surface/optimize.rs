//! Robust design: the parameters with the greatest probability, mean robustness or mean of a term.
//!
//! `rounds` decides where the runs go. This fits the process that each round follows.

use super::fit::{self, Start};
use super::fitted::{Averaged, Surface};
use super::probit::Trials;
use super::process::Process;
use super::ranges::Range;
use super::regression::{Direction, Regression, nearness};
use super::rounds::Search;
use super::sampling::{Moments, Outcomes, Sampler, Samples};
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::{Diagnostic, Result};

pub struct Optimization {
    pub evaluations: usize,
    /// In each evaluation.
    pub runs: u64,
}

/// The best values, and the surface that they are the top of.
pub struct Best {
    pub values: Vec<f64>,
    /// Whether no run held, and these are the values whose runs came nearest.
    pub is_by_nearness: bool,
    pub surface: Surface,
    /// With few evaluations there is none.
    pub check: Option<Check>,
}

/// The runs that were made at the best values once those were chosen.
#[derive(Clone, Copy)]
pub enum Check {
    Verdicts(Trials),
    Values(Moments),
}

impl Optimization {
    pub fn total_runs(&self) -> u64 {
        self.evaluations as u64 * self.runs
    }

    pub fn probability(
        &self,
        context: &Context,
        ranges: &[Range],
        sampler: &mut Sampler<Outcomes>,
    ) -> Result<Best> {
        let mut samples = Samples::new(ranges, sampler);
        let mut of_verdicts = None;
        let mut of_nearness = None;
        let mut search = Search::new(context, self.evaluations, self.runs, &mut samples)?;
        while search.has_rounds() {
            // Verdicts that are nearly all false point nowhere.
            let is_lost = best_share(&samples, self.runs) < 0.05;
            of_nearness = if is_lost {
                guide(context, &samples, search.start(of_nearness.as_ref()))?
            } else {
                None
            };

            let process = match &of_nearness {
                Some(process) => process,
                None => {
                    let start = search.start(of_verdicts.as_ref());
                    let trials = verdicts(&samples);
                    let process = fit::to_trials(context, &samples.places, &trials, start)?;
                    of_verdicts.insert(process)
                }
            };
            search.take_round(process, &mut samples)?;
        }

        // This fit starts afresh, so the answer does not rest on the path of the search.
        let process = fit::to_trials(
            context,
            &samples.places,
            &verdicts(&samples),
            Start::Scratch,
        )?;
        // Once any run has held, the verdicts decide.
        let guide = if best_share(&samples, self.runs) > 0.0 {
            None
        } else {
            guide(context, &samples, Start::Scratch)?
        };
        let (values, check) = search.finish(guide.as_ref().unwrap_or(&process), &mut samples)?;

        let trials = verdicts(&samples);
        let process = fit::to_trials(context, &samples.places, &trials, Start::Near(&process))?;
        Ok(Best {
            values,
            check: check.map(|it| Check::Verdicts(it.verdicts)),
            is_by_nearness: guide.is_some(),
            surface: Surface::of_trials(ranges, samples.points, trials, process),
        })
    }

    /// Of the robustness or of a term.
    pub fn mean(
        &self,
        context: &Context,
        ranges: &[Range],
        of: Averaged,
        direction: Direction,
        sampler: &mut Sampler<Moments>,
    ) -> Result<Best> {
        if self.runs < 2 {
            let message = "the noise of a mean takes 2 or more `runs` to measure";
            return Err(Diagnostic::unplaced(message));
        }

        let mut samples = Samples::new(ranges, sampler);
        let mut earlier = None;
        let mut search = Search::new(context, self.evaluations, self.runs, &mut samples)?;
        while search.has_rounds() {
            let start = search.start(earlier.as_ref());
            let fit = Regression::fit(
                context,
                &samples.places,
                &samples.summaries,
                direction,
                start,
            )?;
            search.take_round(earlier.insert(fit.process), &mut samples)?;
        }

        let Samples {
            places, summaries, ..
        } = &samples;
        let fit = Regression::fit(context, places, summaries, direction, Start::Scratch)?;
        let (values, check) = search.finish(&fit.process, &mut samples)?;

        let start = Start::Near(&fit.process);
        let fit = Regression::fit(
            context,
            &samples.places,
            &samples.summaries,
            direction,
            start,
        )?;
        Ok(Best {
            values,
            check: check.map(Check::Values),
            is_by_nearness: false,
            surface: Surface::of_means(ranges, samples.points, of, samples.summaries, fit),
        })
    }
}

fn verdicts(samples: &Samples<Outcomes>) -> Vec<Trials> {
    samples.summaries.iter().map(|it| it.verdicts).collect()
}

/// The greatest share of satisfied runs at any point, where each counts as having at least some runs.
fn best_share(samples: &Samples<Outcomes>, min_runs: u64) -> f64 {
    let trials = verdicts(samples).into_iter();
    let shares = trials.map(|it| it.satisfied as f64 / it.runs.max(min_runs) as f64);
    shares.fold(0.0, f64::max)
}

/// A process that shows the way where the verdicts do not.
fn guide(
    context: &Context,
    samples: &Samples<Outcomes>,
    start: Start,
) -> Result<Option<Process>, Cancelled> {
    let moments: Vec<Moments> = samples.summaries.iter().map(|it| it.robustness).collect();
    nearness(context, &samples.places, &moments, start)
}
