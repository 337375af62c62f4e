//! What a stream has found.

use super::lane::Timing;
use super::sample::Settled;
use crate::engine::export::{Stretch, Update, Verdict};

/// What the caller has yet to take, and what is known of the whole formula.
#[derive(Clone, Default)]
pub struct Findings {
    pub settled: Vec<Settled>,
    pub early: Vec<Known>,
    pub decision: Option<Decision>,
}

/// A stretch whose truth no later sample can change, though its robustness may.
#[derive(Clone, Copy)]
pub struct Known {
    pub stretch: Stretch,
    /// The time of the sample that settled it.
    pub certain_at: f64,
}

/// The verdict of the whole formula, which no later sample can change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub holds: bool,
    /// That of the samples until then, unless it was decided early.
    pub robustness: Option<f64>,
    /// The time of the first sample, which it is about.
    pub time: f64,
    pub certain_at: f64,
}

impl Findings {
    #[inline]
    pub fn add(&mut self, update: Update, timing: Timing, origin: f64, certain_at: f64) {
        for verdict in update.verdicts() {
            self.settled.push(Settled {
                verdict,
                certain_at,
            });
            if timing == Timing::InOrder {
                let stretch = without_robustness(verdict);
                self.early.push(Known {
                    stretch,
                    certain_at,
                });
            }
        }

        if update.decided && self.decision.is_none() {
            self.decision = Some(Decision {
                holds: update.holds,
                robustness: Some(update.robustness),
                time: origin,
                certain_at,
            });
        }
    }
}

fn without_robustness(verdict: Verdict) -> Stretch {
    Stretch {
        from: verdict.from,
        to: verdict.to,
        holds: verdict.holds,
        from_open: verdict.from_open,
        to_open: verdict.to_open,
    }
}
