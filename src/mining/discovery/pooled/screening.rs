//! Clusters the sample by each view, and then by each pair of the best views side by side.

use rayon::prelude::*;

use super::pool::unless_failed;
use super::separation::Features;
use crate::base::context::{Cancelled, Context};
use crate::mining::clusterers::{Gmm, Method, Scaling, labels_of};
use crate::mining::clustering::Coordinates;
use crate::mining::discovery::progress::Percentage;

/// How many of the best views are paired.
const PAIRED_VIEWS: usize = 40;

/// A pair must beat a single template by this factor, since it is twice as much to read.
const PAIR_PENALTY: f64 = 1.02;

/// There are thousands of mixtures to fit, and the best are fitted again with care.
const RESTARTS: usize = 3;

/// The shares of `discover`'s work.
const SHARE_OF_SINGLES: f64 = 0.1;
const SHARE_OF_PAIRS: f64 = 0.2;

const TRIALS_PER_REPORT: usize = 32;

/// Some views side by side, and how they group the sample.
pub struct Trial {
    /// Indices into the features' views.
    pub views: Vec<usize>,
    /// The mixture's number of components.
    pub k: usize,
    pub labels: Vec<usize>,
    separation: f64,
}

pub struct Screening<'a> {
    pub context: &'a Context,
    pub features: &'a Features,
    /// The numbers of clusters to try, each at least 2.
    pub sizes: &'a [usize],
    pub seed: u64,
}

impl Screening<'_> {
    /// The sample's groupings, best first.
    pub fn run(&self, progress: &mut Percentage) -> Result<Vec<Trial>, Cancelled> {
        let singles = Vec::from_iter((0..self.features.views.len()).map(|view| vec![view]));
        let mut trials = self.try_all(&singles, SHARE_OF_SINGLES, progress)?;
        sort_best_first(&mut trials);

        // All pairs would be too many, and a useful pair is mostly made of useful views.
        let best = &trials[..trials.len().min(PAIRED_VIEWS)];
        let mut pairs = Vec::new();
        for (index, second) in best.iter().enumerate() {
            for first in &best[..index] {
                pairs.push(vec![first.views[0], second.views[0]]);
            }
        }

        trials.extend(self.try_all(&pairs, SHARE_OF_PAIRS, progress)?);
        sort_best_first(&mut trials);
        Ok(trials)
    }

    fn try_all(
        &self,
        choices: &[Vec<usize>],
        share: f64,
        progress: &mut Percentage,
    ) -> Result<Vec<Trial>, Cancelled> {
        // Only this thread may report progress, so the work is handed out a chunk at a time.
        let mut trials = Vec::new();
        for chunk in choices.chunks(TRIALS_PER_REPORT) {
            let found: Vec<Option<Trial>> = chunk
                .par_iter()
                .map(|views| self.best_trial(views))
                .collect::<Result<_, _>>()?;
            trials.extend(found.into_iter().flatten());
            progress.advance(share * chunk.len() as f64 / choices.len() as f64);
        }
        Ok(trials)
    }

    /// The best grouping by some views into one of the wanted numbers of clusters.
    fn best_trial(&self, views: &[usize]) -> Result<Option<Trial>, Cancelled> {
        let projections = self.features.select(views);
        let traces = projections[0].len();
        let coordinates = Coordinates::of_projections(traces, &projections, Scaling::MinMax);

        // Traces that are `never` make a cluster beside the mixture's own.
        let has_never = coordinates.has_never();
        let penalty = PAIR_PENALTY.powi(views.len() as i32 - 1);

        let mut trials = Vec::new();
        for &size in self.sizes {
            let k = size - usize::from(has_never);
            let method = Method::Gmm(Gmm {
                k: Some(k),
                restarts: RESTARTS,
                seed: self.seed,
                ..Gmm::default()
            });
            let grouping = coordinates.partition(self.context, &method);

            // Ties can give fewer clusters than were wanted, and patterns of `never` more.
            if let Some(grouping) = unless_failed(self.context, grouping)?
                && grouping.groups.len() == size
            {
                let labels = labels_of(&grouping.groups);
                trials.push(Trial {
                    views: views.to_vec(),
                    k,
                    separation: self.features.separation(&coordinates, &labels) / penalty,
                    labels,
                });
            }
        }

        let trials = trials.into_iter();
        Ok(trials.max_by(|a, b| a.separation.total_cmp(&b.separation)))
    }
}

fn sort_best_first(trials: &mut [Trial]) {
    trials.sort_by(|a, b| b.separation.total_cmp(&a.separation));
}
