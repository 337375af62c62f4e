//! What a rule's mistakes and narrow margins cost.
//!
//! A rule's *score* on a trace is its robustness times a sharpness, and is read as the log odds that
//! the trace is of its class. The loss on that trace has three terms:
//!
//! | Term | Is small when | Form |
//! |---|---|---|
//! | `margin` | the rule is true of its class and false of others, by a wide margin | logistic |
//! | `verdict` | the same, by any margin | a steep ramp |
//! | `choice` | the class's own rule has the greatest robustness | softmax against the rivals |
//!
//! Scores are kept within `MAX_SCORE`, so one wild trace costs no more than one plain mistake.
//! Constant terms are left out, so only differences between losses mean anything.

use crate::base::simd::{greater, lesser, vectorized};
use crate::mining::grammar::LANES;

pub const MAX_SCORE: f32 = 5.5;

/// A verdict counts in full once the score is the inverse of this from zero.
const RAMP_SLOPE: f32 = 8.0;

/// The weight of each term.
#[derive(Clone, Copy, Debug)]
pub struct Mix {
    pub margin: f32,
    pub verdict: f32,
    pub choice: f32,
}

/// What one class's rule should do. Each vector has an entry for each lane of the batch.
#[derive(Clone, Debug)]
pub struct Goal {
    pub mix: Mix,
    /// The probability that the trace is of the class.
    pub targets: Vec<f32>,
    pub weights: Vec<f32>,
    /// The soft maximum of the other classes' scores.
    pub rivals: Vec<f32>,
    /// An atom must decide the verdict on one of this many first traces.
    pub witnesses: usize,
}

/// The place of one atom in a rule. With the other atoms fixed, the rule's score on each trace is
/// that atom's score, clamped between two bounds.
pub struct Slot<'a> {
    pub goal: &'a Goal,
    pub low: Vec<f32>,
    pub high: Vec<f32>,
}

impl Goal {
    /// A goal in which no trace counts yet.
    pub fn empty(mix: Mix, lanes: usize) -> Self {
        Self {
            mix,
            targets: vec![0.0; lanes],
            weights: vec![0.0; lanes],
            rivals: vec![0.0; lanes],
            witnesses: lanes,
        }
    }

    /// `total_odds` is the sum of e to every class's score, this one's included.
    pub fn set_rivals(&mut self, own_scores: &[f32], total_odds: &[f64]) {
        for ((rival, own), total) in self.rivals.iter_mut().zip(own_scores).zip(total_odds) {
            *rival = ((total - f64::from(own.exp())) as f32).ln();
        }
    }

    pub fn loss(&self, scores: &[f32]) -> f32 {
        Slot::whole(self).loss(scores, 1.0, 0.0)
    }

    fn loss_on(&self, trace: usize, score: f32) -> f32 {
        self.weights[trace]
            * self
                .mix
                .loss(score, self.targets[trace], self.rivals[trace])
    }
}

impl<'a> Slot<'a> {
    /// The place of a rule's only atom.
    pub fn whole(goal: &'a Goal) -> Self {
        Self {
            goal,
            low: vec![-MAX_SCORE; goal.targets.len()],
            high: vec![MAX_SCORE; goal.targets.len()],
        }
    }

    /// The rule's loss if the atom's score is `(robustness - shift) * sharpness`.
    pub fn loss(&self, robustness: &[f32], sharpness: f32, shift: f32) -> f32 {
        let goal = self.goal;
        let mix = goal.mix;
        let robustness = robustness.as_chunks::<LANES>().0;
        let [low, high, targets, weights, rivals] = [
            &self.low,
            &self.high,
            &goal.targets,
            &goal.weights,
            &goal.rivals,
        ]
        .map(|column| &column.as_chunks::<LANES>().0[..robustness.len()]);

        let mut totals = [0.0; LANES];
        vectorized(
            #[inline(always)]
            || {
                for block in 0..robustness.len() {
                    for lane in 0..LANES {
                        let own = (robustness[block][lane] - shift) * sharpness;
                        let score = lesser(greater(own, low[block][lane]), high[block][lane]);
                        let loss = mix.loss(score, targets[block][lane], rivals[block][lane]);
                        totals[lane] += weights[block][lane] * loss;
                    }
                }
            },
        );
        totals.iter().sum()
    }

    /// How much is saved on a trace if the atom is clearly true there, and not clearly false.
    pub fn preference(&self, trace: usize) -> f32 {
        self.goal.loss_on(trace, self.low[trace]) - self.goal.loss_on(trace, self.high[trace])
    }
}

impl Mix {
    #[inline(always)]
    fn loss(self, score: f32, target: f32, rival: f32) -> f32 {
        let margin = softplus(score) - target * score;
        let choice = softplus(score - rival) - target * (score - rival);
        let verdict = (0.5 - target) * lesser(greater(RAMP_SLOPE * score, -1.0), 1.0);

        self.margin * margin + self.choice * choice + self.verdict * verdict
    }
}

/// `ln(1 + e^x)` to within 0.02, by a polynomial that has the same value and slope at 0.
#[inline(always)]
fn softplus(x: f32) -> f32 {
    use std::f32::consts::LN_2;

    let nearness = greater(1.0 - x.abs() * (0.125 / LN_2), 0.0);
    let square = nearness * nearness;
    greater(x, 0.0) + LN_2 * square * square
}
