//! Runs for a learner: each is looked at now and then, and may stray from its policy for a while.

use super::probes::{Observer, Probes};
use crate::base::diagnostic::Result;
use crate::stochastic::model::Policy;
use crate::stochastic::model::random::Stream;
use crate::stochastic::simulation::RunId;
use crate::stochastic::tracking::Tracker;

/// How many times a run of the usual length is looked at.
pub const LOOKS: usize = 24;

/// How the runs of one round are made.
#[derive(Clone, Copy)]
pub struct Regime<'a> {
    pub policy: &'a Policy,
    pub seed: u64,
    /// The ticks from one look to the next.
    pub interval: i64,
    /// Each run eases the formula by a slack of its own, from 0 up to this.
    pub max_slack: f64,
    /// The chance that a look is also a probe.
    pub probing: f64,
}

/// Whether a run, or a step of it, follows the policy.
#[derive(Clone, Copy, PartialEq)]
pub enum Conduct {
    Obedient,
    Straying,
}

pub struct Episode {
    pub conduct: Conduct,
    pub slack: f64,
    pub is_success: bool,
    /// The tick by which its verdict was settled.
    pub length: i64,
    pub events: usize,
    /// For each look, what the critic sees.
    pub features: Vec<f32>,
    /// For each look, what the run did until the next.
    pub steps: Vec<Conduct>,
    pub probes: Probes,
}

/// An action that is held against the policy.
struct Detour {
    policy: Policy,
    steps_left: usize,
}

impl Regime<'_> {
    pub fn episode(
        &self,
        observer: &mut Observer,
        index: u64,
        conduct: Conduct,
    ) -> Result<Episode> {
        let subject = observer.subject;
        let actions = subject.model.actions.len();
        let end = subject.setup.clock.end;
        // The choices of the learner are apart from the run's own random numbers.
        let mut stream = Stream::new(!self.seed, index);

        let mut paths = subject.paths();
        let id = RunId {
            seed: self.seed,
            index,
        };
        let mut run = subject.simulator.start(&subject.setup, id, &mut paths)?;
        let mut episode = Episode::new(conduct, self.max_slack * stream.uniform());
        let mut tracker = Tracker::new(&subject.formula, &paths, episode.slack);

        // The first step is cut short, so that the looks of all runs together cover every time.
        let mut next = 1 + (self.interval as f64 * stream.uniform()) as i64;
        let mut detour = None;
        loop {
            if conduct == Conduct::Straying {
                detour = Detour::next(detour, actions, episode.steps.len(), &mut stream);
            }
            if let Some(step) = episode.steps.last_mut().filter(|_| detour.is_some()) {
                *step = Conduct::Straying;
            }

            let policy = detour.as_ref().map_or(self.policy, |it| &it.policy);
            let tick = next.min(end);
            let verdict = observer.advance(policy, &mut run, &mut tracker, tick)?;
            if verdict.is_some() || tick == end {
                episode.is_success = verdict == Some(true);
                episode.length = tick;
                episode.events = run.state.events;
                return Ok(episode);
            }

            next = tick + self.interval;
            episode.steps.push(Conduct::Obedient);
            observer.describe(&run.state.counts, &tracker, tick, &mut episode.features);
            if stream.uniform() < self.probing {
                let hop = [tick, end.min(tick + 1 + self.interval / 2)];
                observer.probe(&run, &tracker, hop, &mut episode.probes)?;
            }
        }
    }
}

impl Detour {
    /// The detour of the next step, given that of the last. A run takes about one, of any length
    /// from one step to half of the usual run.
    fn next(last: Option<Self>, actions: usize, step: usize, stream: &mut Stream) -> Option<Self> {
        if let Some(mut detour) = last.filter(|it| it.steps_left > 1) {
            detour.steps_left -= 1;
            return Some(detour);
        }

        // Only a detour at the very start shows other states at the first looks.
        let chance = if step == 0 { 0.25 } else { 1.0 / LOOKS as f64 };
        (stream.uniform() < chance).then(|| Self {
            policy: Policy::constant((stream.uniform() * actions as f64) as usize),
            steps_left: (LOOKS as f64 / 2.0).powf(stream.uniform()) as usize,
        })
    }
}

impl Episode {
    fn new(conduct: Conduct, slack: f64) -> Self {
        Self {
            conduct,
            slack,
            is_success: false,
            length: 0,
            events: 0,
            features: Vec::new(),
            steps: Vec::new(),
            probes: Probes::default(),
        }
    }

    /// For each look, a better guess than the critic's `chances` at its chance under the policy: a
    /// blend of the later chances and the verdict (Sutton's λ-return). What came of a detour says
    /// nothing of the policy, so such a look has none.
    pub fn targets(&self, chances: &[f32], lambda: f32) -> Vec<Option<f32>> {
        let mut targets = vec![None; self.steps.len()];
        let mut later = f32::from(self.is_success);
        for (look, step) in self.steps.iter().enumerate().rev() {
            targets[look] = (*step == Conduct::Obedient).then_some(later);
            let own = targets[look].unwrap_or(chances[look]);
            later = lambda * own + (1.0 - lambda) * chances[look];
        }
        targets
    }
}
