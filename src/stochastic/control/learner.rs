//! Learns a policy from simulated runs, by approximate policy iteration.
//!
//! Each round makes some runs under the present policy, and fits a critic to their verdicts. The
//! critic then values each action in states that the runs came to, and a tree that is fitted to those
//! values is the next policy. The values of earlier rounds fade only slowly, which damps the swings
//! of a greedy step.
//!
//! A goal that no run reaches would teach nothing. So the formula is first eased, by a slack on every
//! margin, and tightened as the policy improves:
//!
//! ```text
//! F[0, 10] X >= 400       round 1: X >= 150 will do       round 5: X >= 310       round 9: X >= 400
//! ```
//!
//! The critic sees how far the run has come with the formula. The policy sees only the state and
//! the time, and so takes the action that is best on average over the runs that come there.

use std::collections::VecDeque;

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use super::critic::Critic;
use super::episodes::{Conduct, Episode, LOOKS, Regime};
use super::probes::{Observer, Sight};
use super::scale::Scale;
use super::tree::{Examples, Growth};
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::stochastic::model::Policy;
use crate::stochastic::model::random::Stream;
use crate::stochastic::simulation::in_blocks;
use crate::stochastic::tracking::Subject;

/// Of the examples so far, this share is kept from one round to the next.
const KEPT: f64 = 0.7;
const PROBES_PER_ROUND: usize = 16_000;

/// The critic is fitted to the latest rounds, until they have this many runs.
const REPLAYED_RUNS: usize = 4000;
const REPLAYED_ROUNDS: usize = 4;

const BATCH: usize = 128;
/// In each round the targets are worked out anew for each of these learning rates.
const RATES: [f32; 3] = [0.012, 0.006, 0.0016];
/// By the last round the rates have fallen to this share.
const LAST_RATE: f32 = 0.15;
const MAX_BATCHES: usize = 700;
const LAMBDA: f32 = 0.5;

/// In the scales of the margins.
const FIRST_SLACK: f64 = 0.25;

const GROWTH: Growth = Growth {
    max_thresholds: 128,
    min_gain: 5e-5,
};

pub struct Learner<'a> {
    context: &'a Context,
    subject: &'a Subject<'a>,
    sight: Sight,
    pub scale: Scale,
    stream: Stream,
    interval: i64,
    max_slack: f64,
}

/// How some runs went that followed their policy.
#[derive(Clone, Copy)]
struct Record {
    max_slack: f64,
    successes: f64,
}

impl<'a> Learner<'a> {
    pub fn new(context: &'a Context, subject: &'a Subject, scale: Scale, seed: u64) -> Self {
        Self {
            context,
            subject,
            sight: Sight::new(subject),
            scale,
            stream: Stream(seed),
            interval: subject.setup.clock.end / LOOKS as i64 + 1,
            max_slack: 0.0,
        }
    }

    /// The last policy, and the best of the earlier ones.
    pub fn learn(&mut self, progress: impl Fn(usize, usize)) -> Result<Vec<Policy>> {
        let mut policy = self.first_policy()?;
        let mut examples = Examples::new(self.sight.features(), self.actions());
        let mut critic = None;
        let mut replayed: VecDeque<Episode> = VecDeque::new();
        let mut tried: Vec<(Record, Policy)> = Vec::new();

        for round in 0..self.scale.rounds {
            progress(round, self.scale.rounds);
            let episodes = self.episodes(&policy, self.scale.runs_per_round, Conduct::Straying)?;
            tried.push((self.record(&episodes), policy.clone()));
            self.adapt(&episodes);

            // Where every run is settled at once, there is nothing to choose.
            let Some(width) = episodes.iter().find_map(width_of) else {
                break;
            };
            let critic = critic.get_or_insert_with(|| Critic::new(width, &mut self.stream));

            let fresh = episodes.len();
            replayed.extend(episodes);
            let kept = REPLAYED_RUNS.clamp(fresh, REPLAYED_ROUNDS * fresh);
            replayed.drain(..replayed.len().saturating_sub(kept));
            let replayed = replayed.make_contiguous();
            self.fit_critic(critic, replayed, width, round)?;

            examples.retain(|| self.stream.uniform() < KEPT);
            add_examples(
                &mut examples,
                critic,
                &replayed[replayed.len() - fresh..],
                width,
            );
            if examples.len() > 0 {
                policy = examples.fit(self.context, GROWTH)?;
            }
        }

        // An eased formula is no measure beside the true one, so the least slack comes first.
        tried.retain(|(record, _)| record.successes > 0.0);
        tried.sort_by(|(a, _), (b, _)| {
            let by_slack = a.max_slack.total_cmp(&b.max_slack);
            by_slack.then(b.successes.total_cmp(&a.successes))
        });
        let best = tried.into_iter().take(4).map(|(_, policy)| policy);
        Ok(std::iter::once(policy).chain(best).collect())
    }

    fn actions(&self) -> usize {
        self.subject.model.actions.len()
    }

    /// Eases the formula until some constant action satisfies it now and then, and gives the best.
    fn first_policy(&mut self) -> Result<Policy> {
        const MAX_SLACK: f64 = 1e4;

        let runs = (self.scale.runs_per_round / 4).clamp(20, 200);
        loop {
            let mut best = (Policy::constant(0), -1.0);
            for policy in (0..self.actions()).map(Policy::constant) {
                let episodes = self.episodes(&policy, runs, Conduct::Obedient)?;
                let successes = share_of_successes(episodes.iter());
                if successes > best.1 {
                    best = (policy, successes);
                }
            }

            if best.1 >= 0.1 || self.max_slack > MAX_SLACK {
                return Ok(best.0);
            }
            self.max_slack = (2.0 * self.max_slack).max(FIRST_SLACK);
        }
    }

    /// Of runs that may stray, a quarter still do not, to show how the policy does.
    fn episodes(&mut self, policy: &Policy, runs: usize, conduct: Conduct) -> Result<Vec<Episode>> {
        let regime = Regime {
            policy,
            seed: self.stream.uniform().to_bits(),
            interval: self.interval,
            max_slack: self.max_slack,
            probing: match conduct {
                Conduct::Obedient => 0.0,
                Conduct::Straying => PROBES_PER_ROUND as f64 / (runs * LOOKS) as f64,
            },
        };

        let blocks = in_blocks(
            0..runs as u64,
            || Observer::new(self.subject, &self.sight),
            |observer, indices| {
                let episodes = indices.map(|index| match index % 4 {
                    0 => regime.episode(observer, index, Conduct::Obedient),
                    _ => regime.episode(observer, index, conduct),
                });
                episodes.collect::<Result<Vec<Episode>>>()
            },
        )?;
        Ok(blocks.into_iter().flatten().collect())
    }

    fn record(&self, episodes: &[Episode]) -> Record {
        let obedient = episodes.iter().filter(|it| it.conduct == Conduct::Obedient);
        Record {
            max_slack: self.max_slack,
            successes: share_of_successes(obedient),
        }
    }

    /// Fits the looks and the scale to the length of the runs, and the slack to their success.
    fn adapt(&mut self, episodes: &[Episode]) {
        const MAX_LOOKS: i64 = 256;

        let lengths: f64 = episodes.iter().map(|it| it.length as f64).sum();
        let interval = lengths / (episodes.len() * LOOKS) as f64;
        let shortest = self.subject.setup.clock.end / MAX_LOOKS + 1;
        self.interval = shortest.max(interval as i64);

        let events: usize = episodes.iter().map(|it| it.events).sum();
        self.scale.heed(events as f64 / episodes.len() as f64);
        self.max_slack = next_slack(self.max_slack, episodes);
    }

    fn fit_critic(
        &mut self,
        critic: &mut Critic,
        episodes: &[Episode],
        width: usize,
        round: usize,
    ) -> Result<()> {
        let features: Vec<f32> = episodes
            .iter()
            .flat_map(|it| &it.features)
            .copied()
            .collect();
        let rows = as_rows(&features, width);
        critic.standardise(rows);

        let decay = 1.0 - (1.0 - LAST_RATE) * round as f32 / self.scale.rounds as f32;
        for (sweep, rate) in RATES.into_iter().enumerate() {
            // A new critic has nothing to add to the verdicts.
            let lambda = if round + sweep == 0 { 1.0 } else { LAMBDA };
            let targets = targets(critic, episodes, width, lambda);
            let usable: Vec<usize> = (0..targets.len())
                .filter(|it| targets[*it].is_some())
                .collect();

            let batches = (2 * usable.len()).div_ceil(BATCH);
            for _ in 0..batches.min(MAX_BATCHES) {
                self.context.checkpoint()?;
                let draws = (0..BATCH).map(|_| self.stream.uniform() * usable.len() as f64);
                let batch: Vec<usize> = draws.map(|draw| usable[draw as usize]).collect();
                let wanted: Vec<f32> = batch.iter().filter_map(|row| targets[*row]).collect();
                critic.train(rows.select(Axis(0), &batch).view(), &wanted, rate * decay);
            }
        }
        Ok(())
    }
}

/// The least part of the present slacks within which enough runs still succeed, or else more.
fn next_slack(max_slack: f64, episodes: &[Episode]) -> f64 {
    let enough = (3.0 / (episodes.len() as f64).sqrt()).clamp(0.05, 0.2);
    if max_slack == 0.0 {
        let obedient = episodes.iter().filter(|it| it.conduct == Conduct::Obedient);
        let is_lost = share_of_successes(obedient) < enough / 8.0;
        return if is_lost { FIRST_SLACK } else { 0.0 };
    }

    for part in [0.1, 0.3, 0.5, 0.7, 0.85] {
        let within = episodes.iter().filter(|it| it.slack <= part * max_slack);
        if share_of_successes(within) >= enough {
            return if part == 0.1 { 0.0 } else { part * max_slack };
        }
    }
    if share_of_successes(episodes.iter()) >= enough / 2.0 {
        max_slack
    } else {
        1.4 * max_slack
    }
}

/// How many features a look has, if the episode has any.
fn width_of(episode: &Episode) -> Option<usize> {
    episode.features.len().checked_div(episode.steps.len())
}

fn as_rows(features: &[f32], width: usize) -> ArrayView2<'_, f32> {
    let shape = [features.len() / width, width];
    ArrayView2::from_shape(shape, features).expect("every look has as many features")
}

fn share_of_successes<'a>(episodes: impl Iterator<Item = &'a Episode> + Clone) -> f64 {
    let successes = episodes.clone().filter(|it| it.is_success).count();
    successes as f64 / episodes.count().max(1) as f64
}

/// One for each look of each episode.
fn targets(critic: &Critic, episodes: &[Episode], width: usize, lambda: f32) -> Vec<Option<f32>> {
    let targets = episodes.par_iter().flat_map_iter(|episode| {
        let chances = critic.predict(as_rows(&episode.features, width));
        episode.targets(&chances, lambda)
    });
    targets.collect()
}

fn add_examples(examples: &mut Examples, critic: &Critic, episodes: &[Episode], width: usize) {
    let actions = examples.actions;
    let worths = episodes.par_iter().map(|Episode { probes, .. }| {
        let chances = critic.predict(as_rows(&probes.features, width));
        probes.worths(&chances, actions)
    });
    let worths: Vec<Vec<f64>> = worths.collect();

    for (episode, worths) in episodes.iter().zip(worths) {
        let places = episode.probes.places.chunks(examples.features.len());
        for (place, worths) in places.zip(worths.chunks(actions)) {
            examples.push(place, worths);
        }
    }
}
