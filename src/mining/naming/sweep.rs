//! The best rank for an instance on one axis, found in one pass over its profile.
//!
//! Weakening an instance takes in the traces in the order of their ranks. Between two traces'
//! ranks the verdicts do not change, so the F1 is a staircase, and each *plateau* is scored once.
//!
//! ```text
//! rank from which each trace holds     2       3       8       9
//! is it a member?                      yes     yes     no      yes
//!
//! plateau          0..=1    2..=2    3..=7    8..=8    9..
//! F1               0        0.5      0.8      0.67     0.86        the last is the best
//! ```

use std::hint::select_unpredictable;

use super::profiles::Profile;
use super::sample::{Tally, Target};
use crate::engine::search::Space;
use crate::logic::Kind;

/// F1 scores that differ by less than this differ only by rounding.
pub const ROUNDING: f64 = 1e-12;

/// Ranks that accept the same traces.
#[derive(Clone, Copy, Debug)]
pub struct Plateau {
    first: usize,
    last: usize,
    pub f1: f64,
}

/// One instance of a conjunction, free to move along one axis.
pub struct Sweep<'a> {
    target: &'a Target,
    /// For each position, whether the rest of the conjunction accepts it.
    is_eligible: &'a [bool],
    /// What each position adds to a tally, which is nothing unless it is eligible.
    tallies: Vec<Tally>,
    /// Their sum.
    eligible: Tally,
}

/// The plateaus of one profile.
pub struct Staircase<'a> {
    sweep: &'a Sweep<'a>,
    steps: Vec<Step>,
}

/// A plateau that starts where the one before it ends.
#[derive(Clone, Copy, Default)]
struct Step {
    /// The first rank past it.
    end: usize,
    /// The eligible traces that hold on it.
    holding: Tally,
}

impl<'a> Sweep<'a> {
    pub fn new(target: &'a Target, is_eligible: &'a [bool]) -> Self {
        Self {
            target,
            is_eligible,
            tallies: target.tallies(is_eligible).collect(),
            eligible: target.tally(is_eligible),
        }
    }

    /// The plateaus among the ranks up to `weakest`.
    pub fn staircase(&self, profile: &Profile, weakest: usize) -> Staircase<'_> {
        let mut steps = vec![Step::default(); profile.order.len() + 1];
        let mut count = 0;

        // `holding` counts the traces that hold at `first`, once all of that rank have been seen.
        let mut first = 0;
        let mut holding = Tally::default();
        for &position in &profile.order {
            let rank = profile.ranks[position];
            // The rest hold nowhere on this axis.
            if rank > weakest {
                break;
            }

            // A step is always written and only sometimes kept, since a branch would be unpredictable.
            let ends_step = self.is_eligible[position] & (rank > first);
            steps[count] = Step { end: rank, holding };
            count += usize::from(ends_step);
            first = select_unpredictable(ends_step, rank, first);
            holding = holding.with(self.tallies[position]);
        }

        steps.truncate(count);
        steps.push(Step {
            end: weakest + 1,
            holding,
        });
        Staircase { sweep: self, steps }
    }
}

impl Staircase<'_> {
    /// The strongest of the plateaus with the best F1.
    pub fn best_plateau(&self, negated: bool) -> Plateau {
        let mut best = Plateau {
            first: 0,
            last: 0,
            f1: -1.0,
        };

        let mut first = 0;
        for step in &self.steps {
            let accepted = if negated {
                self.sweep.eligible.without(step.holding)
            } else {
                step.holding
            };

            let f1 = self.sweep.target.f1(accepted);
            if f1 > best.f1 + ROUNDING {
                let last = step.end - 1;
                best = Plateau { first, last, f1 };
            }
            first = step.end;
        }
        best
    }
}

impl Plateau {
    /// The rank of the plateau that reads best.
    pub fn readable_rank(self, space: &Space, axis: usize) -> usize {
        // A time that could as well be any longer means "ever", which the end of its range says
        // best.
        if self.last == space.axes[axis].weakest() && space.template.kind(axis) == Kind::Time {
            return self.last;
        }

        // A rank away from both edges is the likeliest to suit traces outside the sample.
        let margin = (self.last - self.first) / 4;
        space.axes[axis].roundest(self.first + margin, self.last - margin)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::super::sample::Sample;
    use super::*;
    use crate::engine::search::NEVER;

    const WEAKEST: usize = 9;

    fn random_profile(rng: &mut Xoshiro256PlusPlus, len: usize) -> Profile {
        let ranks: Vec<usize> = (0..len)
            .map(|_| rng.random_range(0..WEAKEST + 3))
            .map(|rank| if rank > WEAKEST { NEVER } else { rank })
            .collect();
        Profile::new(ranks)
    }

    /// The plain twin: the F1 at one rank, from each trace's verdict there.
    fn f1_at(sweep: &Sweep, profile: &Profile, negated: bool, rank: usize) -> f64 {
        let positions = profile.ranks.iter().zip(sweep.is_eligible);
        let accepted: Vec<bool> = positions
            .map(|(&own, &is_eligible)| is_eligible && (own <= rank) != negated)
            .collect();
        sweep.target.f1(sweep.target.tally(&accepted))
    }

    #[test]
    fn the_best_plateau_is_the_first_that_trying_every_rank_finds() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..300 {
            let len = rng.random_range(1..15);
            let sample = Sample::stratified(&[Vec::from_iter(0..len)], &[]);
            let is_member: Vec<bool> = (0..len).map(|_| rng.random()).collect();
            let target = Target::new(&sample, |trace| is_member[trace]);

            let is_eligible: Vec<bool> = (0..len).map(|_| rng.random_bool(0.8)).collect();
            let sweep = Sweep::new(&target, &is_eligible);
            let profile = random_profile(&mut rng, len);
            let negated = rng.random();

            let best = sweep.staircase(&profile, WEAKEST).best_plateau(negated);
            for rank in 0..=WEAKEST {
                let f1 = f1_at(&sweep, &profile, negated, rank);
                if rank < best.first {
                    assert!(f1 < best.f1);
                } else if rank <= best.last {
                    assert_eq!(f1, best.f1);
                } else {
                    assert!(f1 <= best.f1);
                }
            }
        }
    }
}
