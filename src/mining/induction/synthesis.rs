//! New traces that are like the given ones.
//!
//! A new trace starts from a real one. It is moved towards others, which are first aligned with it
//! in time, in one of three ways:
//!
//! | Way | New trace | Gives |
//! |---|---|---|
//! | Blend | `a + w (b - a)` | traces in between |
//! | Splice | the same, with `w` going between 0 and 1 over time | the parts of two traces, with their noise whole |
//! | Residual | `a + w (b - c)` | the variation within a class, beyond what was seen |
//!
//! Then it is delayed and warped, by as much as the traces of one class are out of step. So where
//! events keep to the clock, the rules may rely on that. The amounts all come from the data.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::options::Random;
use crate::base::context::{Cancelled, Context};
use crate::base::simd::lesser;
use crate::mining::grammar::{Panel, Scales, SignalKind, Source};

/// How often the other parents are drawn from any class.
const ACROSS_CLASSES: f64 = 0.5;

const RESIDUAL_SHARE: f64 = 0.4;
const SPLICE_SHARE: f64 = 0.3;
const MAX_RESIDUAL_WEIGHT: f64 = 1.0;

/// These are shares of a trace's length.
const MIN_JITTER: f64 = 0.005;
const MAX_WARP: f64 = 0.03;
const MAX_DELAY: f64 = 0.25;

/// Two traces are aligned on this many samples of this many signals.
const ALIGNED_SAMPLES: usize = 64;
const ALIGNED_SIGNALS: usize = 4;

/// A delay must cut the squared distance between two traces to this share.
const DELAY_GAIN: f32 = 0.9;

/// The squared distance of two samples, in units, is at most this. So is that of an unknown one.
const MAX_SQUARED_GAP: f32 = 9.0;

/// The number of pairs on which the jitter is measured.
const JITTER_PAIRS: usize = 64;

pub struct Synthesis<'a> {
    panel: &'a Panel,
    scales: &'a Scales,
    /// The traces of each class. None is empty.
    classes: &'a [Vec<usize>],
    /// The median delay between two traces of one class.
    jitter: f64,
}

/// A trace that is read ahead by a share of its length.
#[derive(Clone, Copy)]
struct Parent {
    trace: usize,
    delay: f64,
}

/// `base + weight * (towards - away)`.
struct Recipe {
    base: Parent,
    towards: Parent,
    away: Parent,
    weight: Weight,
}

enum Weight {
    Constant(f64),
    Alternating(Wave),
}

struct Wave {
    cycles: f64,
    phase: f64,
}

impl<'a> Synthesis<'a> {
    pub fn new(
        panel: &'a Panel,
        scales: &'a Scales,
        classes: &'a [Vec<usize>],
        random: &mut Random,
    ) -> Self {
        let mut synthesis = Self {
            panel,
            scales,
            classes,
            jitter: 0.0,
        };

        let mut delays = Vec::new();
        for _ in 0..JITTER_PAIRS {
            let class = synthesis.class(random);
            let one = *pick(class, random);
            let other = *pick(class, random);
            if one != other {
                delays.push(synthesis.aligned(other, one).delay.abs());
            }
        }

        delays.sort_by(f64::total_cmp);
        synthesis.jitter = MIN_JITTER + delays.get(delays.len() / 2).unwrap_or(&0.0);
        synthesis
    }

    /// The samples of each signal of each new trace.
    pub fn traces(
        &self,
        context: &Context,
        count: usize,
        random: &mut Random,
    ) -> Result<Vec<Vec<Vec<f64>>>, Cancelled> {
        let seed: u64 = random.random();
        let traces = (0..count).into_par_iter().map(|index| {
            context.checkpoint()?;
            Ok(self.trace(&mut Random::seed_from_u64(seed ^ index as u64)))
        });
        traces.collect()
    }

    fn trace(&self, random: &mut Random) -> Vec<Vec<f64>> {
        let recipe = self.recipe(random);
        let delay = self.jitter * bell(random);
        let warp = (self.jitter / 2.0).min(MAX_WARP) * bell(random);
        let wave = Wave::random(1.5, random);

        let length = self.panel.length(recipe.base.trace);
        let mut trace = vec![Vec::new(); self.panel.signals().len()];
        for time in 0..length {
            let now = (time as f64 + 0.5) / length as f64;
            let at = now + delay + warp * wave.at(now);
            let weight = recipe.weight.at(now);

            for (signal, samples) in trace.iter_mut().enumerate() {
                samples.push(self.mixed(&recipe, weight, signal, at));
            }
        }
        trace
    }

    /// Half of the time each class is as likely as any other, so that a rare one is not lost.
    fn class(&self, random: &mut Random) -> &'a [usize] {
        if random.random() {
            return pick(self.classes, random).as_slice();
        }

        let trace = random.random_range(0..self.panel.len());
        let mut classes = self.classes.iter();
        classes
            .find(|class| class.binary_search(&trace).is_ok())
            .unwrap_or(&self.classes[0])
    }

    fn recipe(&self, random: &mut Random) -> Recipe {
        let mut class = self.class(random);
        let base = Parent::undelayed(*pick(class, random));
        if random.random_bool(ACROSS_CLASSES) {
            class = self.class(random);
        }

        let mut recipe = Recipe {
            base,
            towards: self.aligned(*pick(class, random), base.trace),
            away: base,
            weight: Weight::Constant(random.random_range(0.0..0.5)),
        };

        let way: f64 = random.random();
        if way < RESIDUAL_SHARE {
            recipe.away = self.aligned(*pick(class, random), base.trace);
            recipe.weight = Weight::Constant(random.random_range(0.0..MAX_RESIDUAL_WEIGHT));
        } else if way < RESIDUAL_SHARE + SPLICE_SHARE {
            recipe.weight = Weight::Alternating(Wave::random(3.0, random));
        }
        recipe
    }

    fn mixed(&self, recipe: &Recipe, weight: f64, signal: usize, at: f64) -> f64 {
        let own = self.value(recipe.base, signal, at);
        let change = self.value(recipe.towards, signal, at) - self.value(recipe.away, signal, at);

        if self.panel.signals()[signal].kind == SignalKind::Real && change.is_finite() {
            own + weight * change
        } else {
            own
        }
    }

    /// The sample at a share of the trace's length. Interpolating would smooth the noise away.
    fn value(&self, parent: Parent, signal: usize, at: f64) -> f64 {
        let samples = self.panel.samples(parent.trace, signal);
        let index = ((at + parent.delay) * samples.len() as f64) as usize;
        *samples.get(index).or(samples.last()).unwrap_or(&f64::NAN)
    }

    /// A trace with the delay that brings it nearest to `base`.
    fn aligned(&self, trace: usize, base: usize) -> Parent {
        let points = self.panel.length(base).clamp(1, ALIGNED_SAMPLES);
        let reach = (points as f64 * MAX_DELAY) as usize;
        let signals = self.panel.signals().len();

        let mut distances = vec![0.0; 2 * reach + 1];
        for signal in (0..signals).step_by(signals.div_ceil(ALIGNED_SIGNALS)) {
            let fixed = self.outline(base, signal, points, 0);
            let moving = self.outline(trace, signal, points, reach);

            for (time, own) in fixed.iter().enumerate() {
                for (distance, other) in distances.iter_mut().zip(&moving[time..]) {
                    *distance += lesser((own - other).powi(2), MAX_SQUARED_GAP);
                }
            }
        }

        distances[reach] *= DELAY_GAIN;
        let mut best = reach;
        for (index, distance) in distances.iter().enumerate() {
            if *distance < distances[best] {
                best = index;
            }
        }

        let delay = (best as f64 - reach as f64) / points as f64;
        Parent { trace, delay }
    }

    /// A signal in units at evenly spaced points, and at `margin` more beyond each end.
    fn outline(&self, trace: usize, signal: usize, points: usize, margin: usize) -> Vec<f32> {
        let scale = self.scales.source(Source::Signal(signal));
        (0..points + 2 * margin)
            .map(|index| (index as f64 - margin as f64 + 0.5) / points as f64)
            .map(|at| scale.scaled(self.value(Parent::undelayed(trace), signal, at)) as f32)
            .collect()
    }
}

impl Parent {
    fn undelayed(trace: usize) -> Self {
        Self { trace, delay: 0.0 }
    }
}

impl Weight {
    fn at(&self, time: f64) -> f64 {
        match self {
            Self::Constant(weight) => *weight,
            Self::Alternating(wave) => (0.5 + 2.0 * wave.at(time)).clamp(0.0, 1.0),
        }
    }
}

impl Wave {
    fn random(max_cycles: f64, random: &mut Random) -> Self {
        Self {
            cycles: random.random_range(0.25..max_cycles),
            phase: random.random(),
        }
    }

    fn at(&self, time: f64) -> f64 {
        (TAU * (self.cycles * time + self.phase)).sin()
    }
}

fn pick<'a, T>(items: &'a [T], random: &mut Random) -> &'a T {
    &items[random.random_range(0..items.len())]
}

/// A bell-shaped number with mean 0 and standard deviation 1.
fn bell(random: &mut Random) -> f64 {
    (0..3).map(|_| random.random_range(-1.0..1.0)).sum()
}
