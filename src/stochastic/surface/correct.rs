//! Where the runs of a full and of a reduced model go, for a correction map.
//!
//! The reduced model is smoothed first, from half of its runs. The full model's runs are then placed
//! as `smooth` places them, but by the corrected fit. The other half of the reduced model's go to the
//! same points, to rank them.

use std::sync::Arc;

use super::design::design;
use super::fitted::Surface;
use super::probit::Trials;
use super::ranges::{self, Range};
use super::ranks::Rank;
use super::reduced::Reduced;
use super::sampling::{Moments, Outcomes, Sampler, Samples, Summary, Visit};
use super::smooth::Smoothing;
use crate::base::context::Context;
use crate::base::diagnostic::Result;

/// With fewer runs of the reduced model for each of the full one, ranks are too coarse to help.
const MIN_RANKING_RUNS: u64 = 50;

pub struct Correcting {
    pub full: Smoothing,
    /// The most runs of the reduced model.
    pub reduced_runs: u64,
}

/// The verdicts of the runs at one point, and the robustness of each.
#[derive(Clone, Debug, Default)]
pub struct Scores {
    pub verdicts: Trials,
    pub robustness: Vec<f64>,
}

impl Scores {
    fn outcomes(&self) -> Outcomes {
        let mut robustness = Moments::default();
        for value in &self.robustness {
            robustness.merge(Moments::of(*value));
        }
        Outcomes {
            verdicts: self.verdicts,
            robustness,
        }
    }
}

impl Summary for Scores {
    fn merge(&mut self, more: Self) {
        self.verdicts.merge(more.verdicts);
        self.robustness.extend(more.robustness);
    }
}

impl Correcting {
    pub fn run(
        &self,
        context: &Context,
        ranges: &[Range],
        full: &mut Sampler<Scores>,
        reduced: &mut Sampler<Scores>,
    ) -> Result<Surface> {
        let ranking_runs = Some(self.reduced_runs / 2 / self.full.budget);
        let ranking_runs = ranking_runs.filter(|runs| *runs >= MIN_RANKING_RUNS);
        let smoothing_runs = self.reduced_runs - ranking_runs.unwrap_or(0) * self.full.budget;
        let guide = Arc::new(smoothed(context, ranges, reduced, smoothing_runs)?);

        // The robustness of each run is set aside, with its place.
        let mut kept = Vec::new();
        let mut verdicts = |visits: &[Visit]| {
            let mut all = Vec::new();
            for (visit, scores) in visits.iter().zip(full(visits)?) {
                all.push(scores.verdicts);
                if ranking_runs.is_some() {
                    kept.push((ranges::place(ranges, &visit.values), scores.robustness));
                }
            }
            Ok(all)
        };
        let mut samples = Samples::new(ranges, &mut verdicts);
        let mut fits = self.full.explore(context, &mut samples, Some(&guide))?;
        let Samples {
            points,
            places,
            summaries,
            ..
        } = samples;

        if let Some(per_run) = ranking_runs
            && let Some(correction) = &mut fits.correction
            && correction.weight > 0.01
        {
            let mut ranks = Vec::new();
            let mut next_run = smoothing_runs;
            for (values, place) in points.iter().zip(&places) {
                let here = kept.iter().filter(|(other, _)| other == place);
                let robustness: Vec<f64> = here.flat_map(|(_, it)| it).copied().collect();
                let runs = next_run..next_run + per_run * robustness.len() as u64;
                next_run = runs.end;

                let values = values.clone();
                let mut others = reduced(&[Visit { values, runs }])?.remove(0).robustness;
                others.sort_by(f64::total_cmp);
                ranks.push(Rank::of_each(&robustness, &others));
            }
            correction.sharpen(context, &places, &summaries, &ranks)?;
        }

        Ok(Surface {
            correction: fits.correction,
            ..Surface::of_trials(ranges, points, summaries, fits.plain)
        })
    }
}

/// The reduced model, from at most some runs. They are spread evenly, since it is not yet known where
/// the full model's probability will change.
fn smoothed(
    context: &Context,
    ranges: &[Range],
    sampler: &mut Sampler<Scores>,
    runs: u64,
) -> Result<Reduced> {
    let points = if ranges.len() == 1 { 128 } else { 256 }.min(runs);
    let mut outcomes =
        |visits: &[Visit]| Ok(sampler(visits)?.iter().map(Scores::outcomes).collect());
    let mut samples = Samples::new(ranges, &mut outcomes);
    samples.visit_each(design(ranges.len(), points as usize), runs / points)?;
    Ok(Reduced::fit(
        context,
        samples.points,
        &samples.places,
        &samples.summaries,
    )?)
}
