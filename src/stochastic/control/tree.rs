//! Fits a decision tree to examples that say what each action is worth in some place.
//!
//! A leaf takes the action of the greatest total worth, so a mistake counts by what it costs. That
//! total is a poor guide to splitting, though: no single cut gains anything from an island of one
//! action within another. So the tree grows by Gini's impurity, with each action's worth above the
//! worst as its weight, and is then pruned of the subtrees that gain too little (Breiman, Friedman,
//! Olshen and Stone, Classification and Regression Trees, 1984).
//!
//! ```text
//! I       1     2     3     4
//! wait    0.3   0.1   0     0          I < 2.5:  wait, worth 0.4
//! treat   0     0     0.2   0.5        or else:  treat, worth 0.7
//! ```

use crate::base::context::{Cancelled, Context};
use crate::base::vector::first_argmax;
use crate::stochastic::model::{Decision, Feature, Policy};

const MAX_DEPTH: usize = 40;

pub struct Examples {
    pub features: Vec<Feature>,
    pub actions: usize,
    /// For each example, a value of each feature.
    places: Vec<f64>,
    /// For each example, how much better each action is than the worst.
    worths: Vec<f64>,
}

#[derive(Clone, Copy)]
pub struct Growth {
    /// The most thresholds that are tried on one feature.
    pub max_thresholds: usize,
    /// The share of all that there is to gain, which each test must gain to stay.
    pub min_gain: f64,
}

impl Examples {
    pub fn new(features: Vec<Feature>, actions: usize) -> Self {
        Self {
            features,
            actions,
            places: Vec::new(),
            worths: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.worths.len() / self.actions
    }

    /// An example in which all actions are alike is left out.
    pub fn push(&mut self, place: &[f64], values: &[f64]) {
        let worst = values.iter().copied().fold(f64::INFINITY, f64::min);
        if values.iter().all(|it| it.is_finite()) && values.iter().any(|it| *it > worst) {
            self.places.extend(place);
            self.worths.extend(values.iter().map(|it| it - worst));
        }
    }

    pub fn retain(&mut self, mut is_kept: impl FnMut() -> bool) {
        let places = std::mem::take(&mut self.places);
        let worths = std::mem::take(&mut self.worths);
        let places = places.chunks(self.features.len());
        for (place, worths) in places.zip(worths.chunks(self.actions)) {
            if is_kept() {
                self.places.extend(place);
                self.worths.extend(worths);
            }
        }
    }

    fn worths_of(&self, example: u32) -> &[f64] {
        &self.worths[example as usize * self.actions..][..self.actions]
    }

    pub fn fit(&self, context: &Context, growth: Growth) -> Result<Policy, Cancelled> {
        let columns = (0..self.features.len()).map(|feature| self.binned(feature, growth));
        let mut grower = Grower {
            context,
            examples: self,
            columns: columns.collect(),
            min_gain: 0.0,
            nodes: Vec::new(),
        };

        let members: Vec<u32> = (0..self.len() as u32).collect();
        let root = grower.totals(&members);
        grower.min_gain = growth.min_gain * root.attainable;
        grower.grow(&members, 0)?;
        Ok(Policy {
            nodes: grower.nodes,
        })
    }

    fn binned(&self, feature: usize, growth: Growth) -> Column {
        /// A sample with this many values for each threshold shows where they belong.
        const SORTED_EACH: usize = 150;

        let values = self.places.iter().skip(feature);
        let values: Vec<f64> = values.step_by(self.features.len()).copied().collect();
        let stride = 1 + values.len() / (SORTED_EACH * growth.max_thresholds);
        let mut sorted: Vec<f64> = values.iter().step_by(stride).copied().collect();
        sorted.sort_by(f64::total_cmp);

        // Every value is tried if there are few, and otherwise those at even shares of the examples.
        let mut distinct = sorted.clone();
        distinct.dedup();
        if distinct.len() > growth.max_thresholds {
            let step = sorted.len() / growth.max_thresholds;
            distinct = sorted.into_iter().step_by(step).collect();
            distinct.dedup();
        }

        let thresholds: Vec<f64> = match self.features[feature] {
            Feature::Time => distinct,
            Feature::Species(_) => distinct.windows(2).map(between).collect(),
        };
        let bins = values
            .iter()
            .map(|value| thresholds.partition_point(|it| it <= value) as u32);
        Column {
            bins: bins.collect(),
            thresholds,
        }
    }
}

/// A threshold that parts two values. Between whole numbers it is never one itself.
fn between(pair: &[f64]) -> f64 {
    let middle = pair[0].midpoint(pair[1]);
    let are_whole = pair.iter().all(|it| it.fract() == 0.0);
    if are_whole {
        middle.floor() + 0.5
    } else {
        middle
    }
}

/// One feature of all the examples.
struct Column {
    thresholds: Vec<f64>,
    /// How many thresholds each example's value has reached.
    bins: Vec<u32>,
}

struct Totals {
    /// Of each action.
    worths: Vec<f64>,
    /// What the best action of each example would come to.
    attainable: f64,
}

#[derive(Clone, Copy)]
struct Cut {
    feature: usize,
    /// The last bin that is below it.
    bin: usize,
    purity: f64,
}

struct Grower<'a> {
    context: &'a Context,
    examples: &'a Examples,
    columns: Vec<Column>,
    min_gain: f64,
    nodes: Vec<Decision>,
}

impl Grower<'_> {
    fn totals(&self, members: &[u32]) -> Totals {
        let mut totals = Totals {
            worths: vec![0.0; self.examples.actions],
            attainable: 0.0,
        };
        for member in members {
            let worths = self.examples.worths_of(*member);
            add_to(&mut totals.worths, worths);
            totals.attainable += worths.iter().copied().fold(0.0, f64::max);
        }
        totals
    }

    /// Adds a subtree, and gives its worth less the price of its tests.
    fn grow(&mut self, members: &[u32], depth: usize) -> Result<f64, Cancelled> {
        self.context.checkpoint()?;
        let totals = self.totals(members);
        let action = first_argmax(&totals.worths);
        let as_leaf = totals.worths[action];
        let root = self.nodes.len();
        self.nodes.push(Decision::Take(action));

        if depth == MAX_DEPTH || totals.attainable - as_leaf <= self.min_gain {
            return Ok(as_leaf);
        }
        let Some(cut) = self.best_cut(members, &totals.worths) else {
            return Ok(as_leaf);
        };

        let column = &self.columns[cut.feature];
        let threshold = column.thresholds[cut.bin];
        let (lower, upper): (Vec<u32>, Vec<u32>) = members
            .iter()
            .partition(|member| column.bins[**member as usize] as usize <= cut.bin);
        let mut as_test = self.grow(&lower, depth + 1)? - self.min_gain;
        let above = self.nodes.len();
        as_test += self.grow(&upper, depth + 1)?;

        if as_test <= as_leaf {
            self.nodes.truncate(root + 1);
            return Ok(as_leaf);
        }
        self.nodes[root] = Decision::Test {
            feature: self.examples.features[cut.feature],
            threshold,
            below: root + 1,
            above,
        };
        Ok(as_test)
    }

    fn best_cut(&self, members: &[u32], totals: &[f64]) -> Option<Cut> {
        let actions = self.examples.actions;
        let mut best: Option<Cut> = None;
        for (feature, column) in self.columns.iter().enumerate() {
            let bins = members.iter().map(|it| column.bins[*it as usize] as usize);
            let first = bins.clone().min()?;
            let last = bins.clone().max()?;

            let mut histogram = vec![0.0; (last + 1 - first) * actions];
            for (member, bin) in members.iter().zip(bins) {
                let cell = &mut histogram[(bin - first) * actions..][..actions];
                add_to(cell, self.examples.worths_of(*member));
            }

            let mut below = vec![0.0; actions];
            for (bin, cell) in (first..last).zip(histogram.chunks(actions)) {
                add_to(&mut below, cell);
                let above = totals.iter().zip(&below).map(|(all, below)| all - below);
                let purity = purity(below.iter().copied()) + purity(above);
                if best.is_none_or(|best| purity > best.purity) {
                    best = Some(Cut {
                        feature,
                        bin,
                        purity,
                    });
                }
            }
        }
        best
    }
}

fn add_to(sums: &mut [f64], terms: &[f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

/// The total of some weights, less their impurity.
fn purity(weights: impl Iterator<Item = f64> + Clone) -> f64 {
    let total: f64 = weights.clone().sum();
    let squares: f64 = weights.map(|it| it * it).sum();
    if total > 0.0 { squares / total } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn action(policy: &Policy, time: i64, count: f64) -> usize {
        policy.choose(&[count], time, 1.0).action
    }

    #[test]
    fn a_tree_finds_an_island_and_drops_what_gains_little() {
        let mut examples = Examples::new(vec![Feature::Time, Feature::Species(0)], 3);
        for time in 0..20 {
            for count in 0..20 {
                let is_island = (5..8).contains(&time) && (10..13).contains(&count);
                let values = match [time, count] {
                    _ if is_island => [0.0, 0.0, 1.0],
                    [15, 3] => [0.0, 0.001, 0.0],
                    _ => [1.0, 0.0, 0.0],
                };
                examples.push(&[time.into(), count.into()], &values);
            }
        }

        let growth = Growth {
            max_thresholds: 32,
            min_gain: 1e-4,
        };
        let policy = examples.fit(&Context::default(), growth).unwrap();
        assert_eq!([action(&policy, 5, 10.0), action(&policy, 7, 12.0)], [2, 2]);
        assert_eq!(
            [
                action(&policy, 4, 10.0),
                action(&policy, 8, 12.0),
                action(&policy, 6, 13.0)
            ],
            [0; 3]
        );
        assert_eq!(policy.rules(), 5);
    }
}
