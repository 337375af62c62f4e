//! Fits a short conjunction of instances to a target, by greedy growth and coordinate ascent on F1.
//!
//! Growing adds the one instance that raises the F1 most. The ascent then moves each instance to
//! its best rank on each axis in turn, which `sweep.rs` finds exactly. Pruning drops an instance
//! that no longer earns its place.
//!
//! ```text
//! template below(c) = G (x < c)
//!
//! greatest x      1     2     5     6     9
//! member?         no    no    yes   yes   no
//!
//! grow            not below(c: 4)                      accepts 5, 6 and 9      F1 = 0.8
//! grow again      not below(c: 4) and below(c: 8)      accepts 5 and 6         F1 = 1
//! ```

use rayon::prelude::*;

use super::description::{Description, Instance};
use super::profiles::Profiles;
use super::sample::Target;
use super::sweep::{Plateau, ROUNDING, Staircase, Sweep};
use crate::base::diagnostic::Result;

/// An instance must add this much F1 to be worth reading, unless it makes the formula perfect.
const COST_PER_INSTANCE: f64 = 0.002;

/// A step that raises the F1 by no more than this is no progress.
const MIN_GAIN: f64 = 1e-9;

const MAX_ROUNDS: usize = 6;

/// An instance, and which positions of the sample it accepts.
#[derive(Clone)]
struct Conjunct {
    instance: Instance,
    accepts: Vec<bool>,
}

#[derive(Clone, Default)]
pub struct Conjunction {
    conjuncts: Vec<Conjunct>,
    pub f1: f64,
}

/// What the search maximizes: the F1, less a cost for each instance.
pub fn objective(f1: f64, instances: usize) -> f64 {
    let bonus_if_perfect = if f1 >= 1.0 - ROUNDING { 1.0 } else { 0.0 };
    f1 + bonus_if_perfect - COST_PER_INSTANCE * instances as f64
}

impl Conjunction {
    fn scored(conjuncts: Vec<Conjunct>, target: &Target) -> Self {
        let mut conjunction = Self { conjuncts, f1: 0.0 };
        conjunction.f1 = target.f1(target.tally(&conjunction.accepted(target)));
        conjunction
    }

    pub fn len(&self) -> usize {
        self.conjuncts.len()
    }

    pub fn objective(&self) -> f64 {
        objective(self.f1, self.len())
    }

    /// The better of two, or the first if they are level.
    fn better(self, other: Self) -> Self {
        if other.objective() > self.objective() + ROUNDING {
            other
        } else {
            self
        }
    }

    /// For each position in the sample, whether every instance accepts it.
    pub fn accepted(&self, target: &Target) -> Vec<bool> {
        let mut accepted = vec![true; target.len()];
        for conjunct in &self.conjuncts {
            for (accepted, accepts) in accepted.iter_mut().zip(&conjunct.accepts) {
                *accepted &= accepts;
            }
        }
        accepted
    }

    fn without(&self, index: usize, target: &Target) -> Self {
        let mut conjuncts = self.conjuncts.clone();
        conjuncts.remove(index);
        Self::scored(conjuncts, target)
    }

    pub fn into_description(self) -> Description {
        let conjuncts = self.conjuncts.into_iter();
        let mut instances = Vec::from_iter(conjuncts.map(|conjunct| conjunct.instance));

        // It reads best with what the traces do before what they do not.
        instances.sort_by_key(|instance| (instance.negated, instance.space));
        Description::all_of(instances)
    }
}

/// The best conjunction found of at most `max_instances`, from nothing and from `start`.
pub fn fit_conjunction(
    profiles: &Profiles,
    target: &Target,
    start: &[Instance],
    max_instances: usize,
) -> Result<Conjunction> {
    let search = Search {
        seeds: seeds(profiles, start),
        profiles,
        target,
        max_instances,
    };

    // Growth is greedy, and may miss instances that help only together, as a box's corners do.
    let (grown, from_start) = rayon::join(
        || search.grow(Conjunction::default()),
        || (!start.is_empty()).then(|| search.improve(start)),
    );
    let mut best = grown?;
    if let Some(from_start) = from_start {
        best = from_start?.better(best);
    }

    // An early choice may look poor once the others are in place.
    for index in 0..best.len() {
        // A better conjunction may be a shorter one.
        if index < best.len() && best.len() > 1 && best.f1 < 1.0 {
            let regrown = search.grow(best.without(index, target))?;
            best = best.better(regrown);
        }
    }
    search.prune(best)
}

/// Where sweeps start: along each grid's diagonal, and at the points of `hints`.
pub fn seeds(profiles: &Profiles, hints: &[Instance]) -> Vec<Instance> {
    let mut plain = Vec::new();
    for (space, template) in profiles.templates.iter().enumerate() {
        let weakest = template.space.weakest();
        // A sweep frees one axis, so these fix the others at a few strengths.
        for eighths in [8, 6, 4, 2, 1] {
            let point = weakest.iter().map(|rank| rank * eighths / 8);
            plain.push(Instance::new(space, point.collect()));
        }
    }
    for hint in hints {
        plain.push(Instance::new(hint.space, hint.point.clone()));
    }

    let under_whole = plain
        .iter()
        .filter(|seed| profiles.templates[seed.space].differs_under_whole())
        .map(|seed| Instance {
            is_whole: true,
            ..seed.clone()
        });

    // Of seeds that do equally well the first is taken, so `whole` comes last.
    plain.iter().cloned().chain(under_whole).collect()
}

struct Search<'a, 'spaces> {
    profiles: &'a Profiles<'spaces>,
    target: &'a Target,
    seeds: Vec<Instance>,
    max_instances: usize,
}

/// An instance, and the best plateau for it on one axis.
struct Move {
    instance: Instance,
    axis: usize,
    plateau: Plateau,
}

impl Search<'_, '_> {
    fn improve(&self, start: &[Instance]) -> Result<Conjunction> {
        let ascended = self.ascend(self.conjunction(start)?)?;
        self.grow(self.prune(ascended)?)
    }

    /// Adds instances one at a time, while they help.
    fn grow(&self, mut conjunction: Conjunction) -> Result<Conjunction> {
        while conjunction.len() < self.max_instances && conjunction.f1 < 1.0 {
            let Some(addition) = self.best_addition(&conjunction)? else {
                break;
            };

            let mut longer = conjunction.clone();
            longer.f1 = addition.plateau.f1;
            let axis = addition.axis;
            let conjunct = self.conjunct(self.apply(addition), axis)?;
            longer.conjuncts.push(conjunct);

            let longer = self.ascend(longer)?;
            if longer.f1 <= conjunction.f1 + MIN_GAIN {
                break;
            }
            conjunction = longer;
        }
        Ok(conjunction)
    }

    /// The best of the sweeps from each seed along each of its axes.
    fn best_addition(&self, conjunction: &Conjunction) -> Result<Option<Move>> {
        let accepted = conjunction.accepted(self.target);
        let sweep = Sweep::new(self.target, &accepted);

        let moves: Vec<Vec<Move>> = (self.seeds.par_iter())
            .map(|seed| self.moves_of_seed(&sweep, seed))
            .collect::<Result<_>>()?;

        Ok(moves.into_iter().flatten().reduce(|best, other| {
            let is_better = other.plateau.f1 > best.plateau.f1 + ROUNDING;
            if is_better { other } else { best }
        }))
    }

    /// The best move of a seed on each axis, and then those of its negation.
    fn moves_of_seed(&self, sweep: &Sweep, seed: &Instance) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        for axis in 0..seed.point.len() {
            let staircase = self.staircase(sweep, seed, axis)?;
            for instance in [seed.clone(), seed.clone().negation()] {
                moves.push(Move {
                    plateau: staircase.best_plateau(instance.negated),
                    instance,
                    axis,
                });
            }
        }
        moves.sort_by_key(|moved| moved.instance.negated);
        Ok(moves)
    }

    fn staircase<'s>(
        &self,
        sweep: &'s Sweep,
        instance: &Instance,
        axis: usize,
    ) -> Result<Staircase<'s>> {
        let profile = self.profiles.along(instance, axis)?;
        let space = self.profiles.templates[instance.space].space;
        Ok(sweep.staircase(&profile, space.axes[axis].weakest()))
    }

    fn apply(&self, moved: Move) -> Instance {
        let mut instance = moved.instance;
        let space = self.profiles.templates[instance.space].space;
        instance.point[moved.axis] = moved.plateau.readable_rank(space, moved.axis);
        instance
    }

    /// Moves each instance along each axis in turn, until a round gains nothing.
    fn ascend(&self, mut conjunction: Conjunction) -> Result<Conjunction> {
        for _ in 0..MAX_ROUNDS {
            let before = conjunction.f1;
            for index in 0..conjunction.len() {
                // With the others fixed, only the traces that they accept can change the F1.
                let mut instance = conjunction.conjuncts.remove(index).instance;
                let accepted_by_rest = conjunction.accepted(self.target);
                let sweep = Sweep::new(self.target, &accepted_by_rest);

                let axes = instance.point.len();
                for axis in 0..axes {
                    let staircase = self.staircase(&sweep, &instance, axis)?;
                    let plateau = staircase.best_plateau(instance.negated);
                    conjunction.f1 = plateau.f1;
                    instance = self.apply(Move {
                        instance,
                        axis,
                        plateau,
                    });
                }

                let conjunct = self.conjunct(instance, axes - 1)?;
                conjunction.conjuncts.insert(index, conjunct);
            }

            if conjunction.f1 <= before + MIN_GAIN {
                break;
            }
        }

        // A sweep adds weights in another order, so its F1 may differ in the last digits.
        Ok(Conjunction::scored(conjunction.conjuncts, self.target))
    }

    /// Drops the instances that do not earn their place, and any beyond the limit.
    fn prune(&self, mut conjunction: Conjunction) -> Result<Conjunction> {
        while conjunction.len() > 1 {
            let mut shorter = conjunction.without(0, self.target);
            for index in 1..conjunction.len() {
                shorter = shorter.better(conjunction.without(index, self.target));
            }

            // The others may move to make up for the one that goes.
            let shorter = self.ascend(shorter)?;
            let is_short_enough = conjunction.len() <= self.max_instances;
            if is_short_enough && shorter.objective() < conjunction.objective() {
                break;
            }
            conjunction = shorter;
        }
        Ok(conjunction)
    }

    fn conjunction(&self, instances: &[Instance]) -> Result<Conjunction> {
        let mut conjuncts = Vec::new();
        for instance in instances {
            conjuncts.push(self.conjunct(instance.clone(), 0)?);
        }
        Ok(Conjunction::scored(conjuncts, self.target))
    }

    /// Any axis gives the same verdicts, but the profile of the one last swept is known already.
    fn conjunct(&self, instance: Instance, axis: usize) -> Result<Conjunct> {
        let profile = self.profiles.along(&instance, axis)?;
        let accepts = profile
            .ranks
            .iter()
            .map(|&least| (least <= instance.point[axis]) != instance.negated)
            .collect();
        Ok(Conjunct { instance, accepts })
    }
}
