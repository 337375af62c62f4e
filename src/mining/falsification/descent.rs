//! One attempt to bring one margin down to zero: a few places anywhere, then steps from the best.
//!
//! Each step draws many neighbours and simulates the one that a surrogate likes most. The
//! neighbourhood grows while steps succeed and shrinks while they fail, as in Eriksson, Pearce,
//! Gardner, Turner and Poloczek, "Scalable global optimization via local Bayesian optimization", 2019.

use super::moves::{Moves, Place};
use super::surrogate::{Metric, squared_distance};

const CANDIDATES: usize = 100;
/// How many deviations of doubt count in a candidate's favour, step by step in turn.
const OPTIMISM: [f64; 3] = [0.0, 0.6, 1.2];
/// A fit costs the cube of this.
const MAX_FITTED: usize = 64;

const FIRST_RADIUS: f64 = 0.3;
const MIN_RADIUS: f64 = 1e-4;
const MAX_RADIUS: f64 = 0.5;

/// The goal is zero, so progress is a share of the margin that is left.
const MIN_PROGRESS: f64 = 0.02;

pub struct Descent {
    dimensions: usize,
    visits: Vec<Visit>,
    best: usize,
    radius: f64,
    metric: Metric,
    /// The last visit that made progress.
    milestone: usize,
}

struct Visit {
    place: Place,
    /// Infinite where the simulation gave none.
    margin: f64,
}

impl Descent {
    pub fn new(dimensions: usize) -> Self {
        Self {
            dimensions,
            visits: Vec::new(),
            best: 0,
            radius: FIRST_RADIUS,
            metric: Metric::even(dimensions),
            milestone: 0,
        }
    }

    /// How many places are tried anywhere, before the first step.
    pub fn scouts(&self) -> usize {
        10 + self.dimensions.min(8)
    }

    /// Whether the margin has stopped closing in on zero.
    pub fn has_stalled(&self) -> bool {
        let patience = 15 + 3 * self.dimensions / 2;
        self.visits.len() > self.milestone.max(self.scouts()) + patience
    }

    /// Places to try, with the most promising first.
    pub fn candidates(&mut self, moves: &mut Moves) -> Vec<Place> {
        let step = self.visits.len();
        // Where all margins are alike, no place is better to start from than a new one.
        let is_flat = self
            .visits
            .windows(2)
            .all(|it| it[0].margin == it[1].margin);
        if step < self.scouts() || is_flat {
            return vec![match step % 3 {
                0 => moves.stepped(0.0),
                1 => moves.stepped(1.0),
                _ => moves.uniform(),
            }];
        }

        let centre = &self.visits[self.best].place;
        let candidates = (0..CANDIDATES).map(|_| moves.near(centre, self.radius));

        let near = nearest(&self.visits, centre);
        let places: Vec<&[f64]> = near.iter().map(|visit| &visit.place[..]).collect();
        let Some(surrogate) = self.metric.fit(&places, &compressed(&near)) else {
            return candidates.collect();
        };

        let deviations = OPTIMISM[step % OPTIMISM.len()];
        least_first(candidates, |place| surrogate.lower_bound(place, deviations))
    }

    pub fn record(&mut self, place: Place, margin: f64) {
        let latest = self.visits.len();
        self.visits.push(Visit { place, margin });

        let least = self.visits[self.best].margin;
        // To move on a tie, and further each time, is to wander over a plateau until it ends.
        if margin <= least {
            self.best = latest;
        }
        if latest >= self.scouts() {
            let growth = match margin {
                _ if margin < least => 1.5,
                _ if margin == least => 1.2,
                _ => 0.75,
            };
            self.radius = (self.radius * growth).clamp(MIN_RADIUS, MAX_RADIUS);
        }

        if margin + MIN_PROGRESS * margin.abs() < self.visits[self.milestone].margin {
            self.milestone = latest;
        }
    }
}

/// The visits that a surrogate is fitted to, nearest first.
fn nearest<'a>(visits: &'a [Visit], centre: &[f64]) -> Vec<&'a Visit> {
    let even = vec![1.0; centre.len()];
    let mut near = least_first(visits, |it| squared_distance(&even, &it.place, centre));
    near.truncate(MAX_FITTED.min(16 + 4 * centre.len()));
    near
}

/// Only the low margins matter, so the high ones go on a log scale, with the missing ones above them.
fn compressed(visits: &[&Visit]) -> Vec<f64> {
    let margins = visits.iter().map(|visit| visit.margin);
    let finite = least_first(margins.clone().filter(|it| it.is_finite()), |it| *it);
    let [least, .., greatest] = finite[..] else {
        return margins.map(|it| f64::from(!it.is_finite())).collect();
    };

    let middle = finite[finite.len() / 2];
    let unit = match least {
        _ if middle > least => middle - least,
        _ if greatest > least => greatest - least,
        _ => 1.0,
    };
    let excesses = margins.map(|margin| margin.min(greatest + unit) - least);
    excesses.map(|it| (it / (2.0 * unit)).ln_1p()).collect()
}

pub fn least_first<T>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> f64) -> Vec<T> {
    let mut keyed: Vec<(f64, T)> = items.into_iter().map(|it| (key(&it), it)).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|(_, item)| item).collect()
}
