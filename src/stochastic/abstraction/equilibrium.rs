//! The distribution at which one group of fast reactions settles.

use super::walk::Walk;
use crate::stochastic::model::random::Stream;

/// A distribution with more states keeps this many, at even steps of their running weight.
const MAX_KEPT: usize = 4096;

pub struct Equilibrium {
    pub states: Distribution,
    /// One for each of the group's.
    pub factors: Vec<Factor>,
    /// The mean number of fast events in a unit of time.
    pub activity: f64,
    /// The least and the greatest count of each species.
    ranges: Vec<[f64; 2]>,
}

pub struct Factor {
    pub mean: f64,
    /// For how long a departure from the mean lasts: the integral of its autocorrelation.
    pub memory: f64,
    /// How much more than its mean it adds up to after a moment at which its reaction fires.
    pub bunching: f64,
    /// The state in which its reaction fires.
    pub states: Distribution,
}

/// What a method of learning has found. A state may come more than once.
#[derive(Default)]
pub struct Visits {
    /// End to end.
    pub states: Vec<f64>,
    /// In proportion to the time in each.
    pub weights: Vec<f64>,
    /// For each factor, its value in each state.
    pub values: Vec<Vec<f64>>,
    pub total_rates: Vec<f64>,
}

impl Visits {
    pub fn new(walk: &Walk) -> Self {
        Self {
            values: vec![Vec::new(); walk.group.factors.len()],
            ..Self::default()
        }
    }

    /// Adds the walk's state, but for its weight and its total rate.
    pub fn add(&mut self, walk: &Walk) {
        self.states.extend(walk.group.state(&walk.counts));
        for (values, value) in self.values.iter_mut().zip(walk.factors()) {
            values.push(value);
        }
    }

    pub fn mean(&self, values: impl IntoIterator<Item = f64>) -> f64 {
        let weighted = self.weights.iter().zip(values).map(|(a, b)| a * b);
        weighted.sum::<f64>() / self.weights.iter().sum::<f64>()
    }

    pub fn variance(&self, values: &[f64]) -> f64 {
        let mean = self.mean(values.iter().copied());
        let variance = self.mean(values.iter().map(|value| (value - mean).powi(2)));
        // Less than this is the rounding of the mean of a constant.
        if variance > 1e-20 * mean * mean {
            variance
        } else {
            0.0
        }
    }
}

impl Equilibrium {
    /// `memories` has one for each factor.
    pub fn new(visits: &Visits, memories: Vec<f64>) -> Self {
        let mut factors = Vec::new();
        for (values, memory) in visits.values.iter().zip(memories) {
            let weights = visits.weights.iter().zip(values).map(|(a, b)| a * b);
            let mean = visits.mean(values.iter().copied());
            factors.push(Factor {
                mean,
                memory,
                bunching: memory * visits.variance(values) / mean,
                states: Distribution::new(&visits.states, weights.collect()),
            });
        }

        let width = visits.states.len() / visits.weights.len();
        let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; width];
        for state in visits.states.chunks(width) {
            for ([low, high], count) in ranges.iter_mut().zip(state) {
                *low = low.min(*count);
                *high = high.max(*count);
            }
        }

        Self {
            states: Distribution::new(&visits.states, visits.weights.clone()),
            factors,
            activity: visits.mean(visits.total_rates.iter().copied()),
            ranges,
        }
    }

    /// Whether each count of a state is among those that it takes.
    pub fn spans(&self, state: impl Iterator<Item = f64>) -> bool {
        let mut pairs = self.ranges.iter().zip(state);
        pairs.all(|([low, high], count)| (*low..=*high).contains(&count))
    }

    pub fn numbers(&self) -> usize {
        let all = self
            .factors
            .iter()
            .map(|it| &it.states)
            .chain([&self.states]);
        all.map(|it| it.states.len() + it.running.len()).sum()
    }
}

/// States that can be drawn by weight.
pub struct Distribution {
    width: usize,
    states: Vec<f64>,
    /// The running sums of the weights, none of which is 0.
    running: Vec<f64>,
}

impl Distribution {
    fn new(states: &[f64], weights: Vec<f64>) -> Self {
        let width = states.len() / weights.len();
        let step = match weights.len() {
            ..=MAX_KEPT => 0.0,
            _ => weights.iter().sum::<f64>() / MAX_KEPT as f64,
        };

        let mut kept = Self {
            width,
            states: Vec::new(),
            running: Vec::new(),
        };
        let mut sum = 0.0;
        let mut passed = 0.0;
        for (state, weight) in states.chunks(width).zip(weights) {
            sum += weight;
            let reached = if step > 0.0 {
                (sum / step).round()
            } else {
                sum
            };
            if reached > passed {
                passed = reached;
                kept.states.extend_from_slice(state);
                kept.running.push(reached);
            }
        }
        kept
    }

    /// Some state has a weight.
    pub fn draw(&self, stream: &mut Stream) -> &[f64] {
        let last = self.running.len() - 1;
        let target = stream.uniform() * self.running[last];
        let index = self.running[..last].partition_point(|sum| *sum <= target);
        &self.states[index * self.width..][..self.width]
    }
}
