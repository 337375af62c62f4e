//! What each action would do next in one state of a run, in a form that a critic can value.
//!
//! The rates of the reactions are known, so nothing has to be tried. If V is the chance of success,
//! an action is worth the sum over the reactions of its rate times the change in V:
//!
//! ```text
//!              change in V   wait   treat
//! I -> S       +0.02         9      25           wait is worth 0.18
//! I -> D       -0.25         0      1.8          treat is worth 0.5 - 0.45 = 0.05
//! ```
//!
//! Where an action does more than set rates, as when the formula itself reads it, each is instead
//! held for a short hop, on the same random numbers.

use crate::base::diagnostic::Result;
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::{Feature, Goal, Paths, Policy};
use crate::stochastic::simulation::Run;
use crate::stochastic::tracking::{Outlook, Subject, Tracker};

/// The most species that a policy sees.
const MAX_OBSERVED: usize = 24;

/// With more reactions that depend on the action, hops are cheaper.
const MAX_STEERED: usize = 32;

/// What is the same for all the probes of a model.
pub struct Sight {
    /// The slots that a policy sees.
    observed: Vec<usize>,
    /// The reactions that depend on the action, unless hops are needed.
    steered: Option<Vec<usize>>,
}

/// The states that could come next, for some states.
#[derive(Default)]
pub struct Probes {
    /// For each probe, the time and the observed species.
    pub places: Vec<f64>,
    /// For each probe, how many of the successors are its own.
    pub sizes: Vec<usize>,
    /// For each successor, its verdict if that is settled.
    pub verdicts: Vec<Option<bool>>,
    /// For each successor, the weight of its chance in the worth of each action.
    pub weights: Vec<f64>,
    /// For each successor that is not settled, what the critic sees.
    pub features: Vec<f32>,
}

/// Room for one thread to look at runs.
pub struct Observer<'a> {
    pub subject: &'a Subject<'a>,
    sight: &'a Sight,
    pub outlook: Outlook<'a>,
    paths: Paths,
}

impl Sight {
    pub fn new(subject: &Subject) -> Self {
        let model = &subject.model;

        let steered = (0..model.reactions.len()).filter(|index| {
            let species = model.reactions[*index].species();
            model.actions.iter().any(|slot| species.contains(slot))
        });
        let steered: Vec<usize> = steered.collect();
        let sets_only_rates =
            model.is_homogeneous() && !subject.slots_read().any(|it| model.actions.contains(&it));

        Self {
            observed: subject.nearest_species(MAX_OBSERVED),
            steered: (sets_only_rates && steered.len() <= MAX_STEERED).then_some(steered),
        }
    }

    pub fn features(&self) -> Vec<Feature> {
        let species = self.observed.iter().copied().map(Feature::Species);
        std::iter::once(Feature::Time).chain(species).collect()
    }
}

impl Probes {
    /// The worth of each action at each probe. There is a chance for each successor that is not settled.
    pub fn worths(&self, chances: &[f32], actions: usize) -> Vec<f64> {
        let mut chances = chances.iter();
        let mut successors = self.verdicts.iter().zip(self.weights.chunks(actions));
        let mut worths = vec![0.0; self.sizes.len() * actions];

        for (size, worths) in self.sizes.iter().zip(worths.chunks_mut(actions)) {
            for (verdict, weights) in successors.by_ref().take(*size) {
                let chance = match verdict {
                    Some(verdict) => f64::from(*verdict),
                    None => chances.next().copied().map_or(0.0, f64::from),
                };
                for (worth, weight) in worths.iter_mut().zip(weights) {
                    *worth += weight * chance;
                }
            }
        }
        worths
    }
}

impl<'a> Observer<'a> {
    pub fn new(subject: &'a Subject<'a>, sight: &'a Sight) -> Self {
        Self {
            subject,
            sight,
            outlook: Outlook::new(&subject.formula),
            paths: subject.paths(),
        }
    }

    /// Takes a run on to a tick, and gives its verdict if that is then settled.
    pub fn advance(
        &mut self,
        policy: &Policy,
        run: &mut Run,
        tracker: &mut Tracker,
        tick: i64,
    ) -> Result<Option<bool>> {
        let Subject {
            simulator,
            setup,
            formula,
            ..
        } = self.subject;
        let paths = &mut self.paths;
        paths.rows = 0;
        simulator.add_row(setup, &run.state, paths);
        simulator.advance_under(policy, setup, run, paths, Goal::tick(tick))?;

        // The last tick of a run is known only once it has gone by.
        let end = setup.clock.end;
        tracker.read(
            formula,
            paths,
            if tick < end { tick } else { end + 1 },
            |_| {},
        );
        Ok(self.outlook.assess(tracker))
    }

    /// Adds what the critic sees of the run that was last assessed.
    pub fn describe(&mut self, counts: &[f64], tracker: &Tracker, tick: i64, row: &mut Vec<f32>) {
        let time_left = 1.0 - tick as f32 / (self.subject.setup.clock.end + 1) as f32;
        // The logarithm tells apart the last moments.
        row.extend([time_left, (time_left + 0.02).ln(), tracker.slack() as f32]);
        row.extend(self.sight.observed.iter().map(|slot| counts[*slot] as f32));
        self.outlook.describe(tracker, row);
    }

    /// Adds a probe of a run that has come to a tick. A hop lasts until a later one.
    pub fn probe(
        &mut self,
        run: &Run,
        tracker: &Tracker,
        [tick, later]: [i64; 2],
        probes: &mut Probes,
    ) -> Result<()> {
        let counts = &run.state.counts;
        let time = tick as f64 / self.subject.setup.clock.ticks_per_unit;
        // Three digits make a threshold that can be read.
        probes
            .places
            .push(format!("{time:.2e}").parse().unwrap_or(time));
        let observed = self.sight.observed.iter();
        probes.places.extend(observed.map(|slot| counts[*slot]));

        let before = probes.verdicts.len();
        match &self.sight.steered {
            Some(reactions) => self.add_jumps(reactions, counts, tracker, tick, probes),
            None => self.add_hops(run, tracker, [tick, later], probes)?,
        }
        probes.sizes.push(probes.verdicts.len() - before);
        Ok(())
    }

    fn add_jumps(
        &mut self,
        reactions: &[usize],
        counts: &[f64],
        tracker: &Tracker,
        tick: i64,
        probes: &mut Probes,
    ) {
        let setup = &self.subject.setup;
        let model = &self.subject.model;
        let mut state = counts.to_vec();
        let mut total_rates = vec![0.0; model.actions.len()];

        for reaction in reactions.iter().map(|index| &model.reactions[*index]) {
            let mut rates = Vec::with_capacity(total_rates.len());
            for (action, total) in total_rates.iter_mut().enumerate() {
                model.set_action(&mut state, action);
                let rate = Valuation::of(setup, &state).rate(reaction).max(0.0);
                *total += rate;
                rates.push(rate);
            }
            if rates.iter().all(|rate| *rate == 0.0) {
                continue;
            }

            let mut after = counts.to_vec();
            for update in &reaction.updates {
                after[update.species] = Valuation::of(setup, counts).value(&update.count);
            }
            self.add_state(&after, tracker, tick, probes);
            probes.weights.extend(rates);
        }

        self.add_state(counts, tracker, tick, probes);
        probes.weights.extend(total_rates.iter().map(|it| -it));
    }

    fn add_state(&mut self, counts: &[f64], tracker: &Tracker, tick: i64, probes: &mut Probes) {
        let recorded = &self.subject.simulator.recipe.recorded;
        let valuation = Valuation::of(&self.subject.setup, counts);
        self.paths.rows = 0;
        self.paths
            .push(tick, |column| valuation.value(&recorded[column]));

        let mut tracker = tracker.clone();
        tracker.read(&self.subject.formula, &self.paths, tick + 1, |_| {});
        let verdict = self.outlook.assess(&mut tracker);
        probes.verdicts.push(verdict);
        if verdict.is_none() {
            self.describe(counts, &tracker, tick, &mut probes.features);
        }
    }

    fn add_hops(
        &mut self,
        run: &Run,
        tracker: &Tracker,
        [tick, later]: [i64; 2],
        probes: &mut Probes,
    ) -> Result<()> {
        let actions = self.subject.model.actions.len();
        let per_time = self.subject.setup.clock.ticks_per_unit / (later - tick) as f64;

        for action in 0..actions {
            let mut run = run.clone();
            let mut tracker = tracker.clone();
            let verdict = self.advance(&Policy::constant(action), &mut run, &mut tracker, later)?;
            probes.verdicts.push(verdict);
            if verdict.is_none() {
                self.describe(&run.state.counts, &tracker, later, &mut probes.features);
            }

            let weights = (0..actions).map(|it| if it == action { per_time } else { 0.0 });
            probes.weights.extend(weights);
        }
        Ok(())
    }
}
