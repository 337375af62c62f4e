//! How many runs bring a probability's interval within a tolerance, with its confidence intact.
//!
//! To stop as soon as an interval is narrow enough favours the runs that happen to look certain. So
//! a pilot, whose runs are then set aside, fixes beforehand the numbers of runs at which the interval
//! is looked at. Each look has an exact interval, and their chances to miss add up to less than
//! what the confidence allows. The first look is planned to be the last.
//!
//! ```text
//! tolerance 0.01, at 95%; 40 of the pilot's 400 runs held
//! look   planned for a share of   runs     chance to miss
//! 1      0.128                    4,600    0.0475
//! 2      0.153                    12,400   0.0024
//! ```

use super::beta::Beta;
use super::tally::Tally;

/// The share of the chance to miss that each look leaves for those after it.
const RESERVE: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Precision {
    /// How far each end of the interval may be from the estimate.
    pub tolerance: f64,
    pub confidence: f64,
}

/// A number of runs, and the confidence of the interval that is taken there.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub runs: u64,
    pub confidence: f64,
}

impl Precision {
    pub const FIRST_PILOT_RUNS: u64 = 50;

    /// Whether to double a pilot is likely to save more runs than it takes.
    pub fn needs_longer(self, pilot: &Tally) -> bool {
        let share = pilot.probability().min(1.0 - pilot.probability());
        let likely = self.runs_for(share, self.confidence_of(0));
        self.look(pilot, 0).runs > likely + 3 * pilot.runs()
    }

    /// The fewest runs that could do, as far as a pilot shows.
    pub fn min_runs(self, pilot: &Tally) -> u64 {
        let [low, high] = pilot.interval(0.999);
        self.runs_for(low.min(1.0 - high), self.confidence)
    }

    /// The looks are counted from 0. They depend on nothing but the pilot.
    pub fn look(self, pilot: &Tally, index: i32) -> Look {
        // A share nearer to a half takes more runs, and each look allows for a nearer one.
        let [low, high] = pilot.interval(1.0 - 2.0 * RESERVE.powi(index + 1));
        let confidence = self.confidence_of(index);
        Look {
            runs: self.runs_for(high.min(1.0 - low), confidence),
            confidence,
        }
    }

    pub fn is_met(self, tally: &Tally, look: Look) -> bool {
        let estimate = tally.probability();
        let [low, high] = tally.interval(look.confidence);
        (estimate - low).max(high - estimate) <= self.tolerance
    }

    fn confidence_of(self, index: i32) -> f64 {
        1.0 - (1.0 - self.confidence) * (1.0 - RESERVE) * RESERVE.powi(index)
    }

    /// The runs that meet the tolerance, if the rarer verdict has at most some share of them.
    fn runs_for(self, share: f64, confidence: f64) -> u64 {
        // Far past the limit on runs, which the caller applies.
        const MAX: u64 = 1 << 32;

        // The end that lies towards a half is the farther one, and is farthest about here.
        let share = share.min(0.5 - self.tolerance / 1.5).max(0.0);
        let mut too_few = 0;
        let mut enough = MAX;
        while too_few + 1 < enough {
            let runs = u64::midpoint(too_few, enough);
            let upper_limit = Beta {
                a: share * runs as f64 + 1.0,
                b: (1.0 - share) * runs as f64,
            };
            if upper_limit.tails(share + self.tolerance).above <= (1.0 - confidence) / 2.0 {
                enough = runs;
            } else {
                too_few = runs;
            }
        }
        enough + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chances_to_miss_add_up_to_what_the_confidence_allows() {
        let precision = Precision {
            tolerance: 0.01,
            confidence: 0.95,
        };
        let pilot = Tally::of_counts(360, 40);
        let looks: Vec<Look> = (0..6).map(|index| precision.look(&pilot, index)).collect();

        let missed: f64 = looks.iter().map(|look| 1.0 - look.confidence).sum();
        assert!((0.0499..0.05).contains(&missed), "{missed}");
        assert!(looks.is_sorted_by(|a, b| a.runs < b.runs), "{looks:?}");
    }

    #[test]
    fn a_look_that_is_planned_for_a_half_does_for_any_outcome() {
        for tolerance in [0.07, 0.2, 0.45, 0.9] {
            let precision = Precision {
                tolerance,
                confidence: 0.9,
            };
            let look = precision.look(&Tally::of_counts(25, 25), 0);
            for satisfied in 0..=look.runs {
                let tally = Tally::of_counts(look.runs - satisfied, satisfied);
                assert!(precision.is_met(&tally, look), "{look:?} {tally:?}");
            }
        }
    }
}
