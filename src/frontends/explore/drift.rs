//! Signals that drift through a log, as the temperature of the room does.
//!
//! Such a signal is nearly constant in each episode, and much as it was in the one before. It would
//! sort the episodes by when they came, and not by what happened in them.

use super::columns::Chosen;
use crate::data::batch::Traces;

/// Fewer episodes cannot show that neighbours are alike.
const MIN_EPISODES: usize = 8;
/// The most of a drifting signal's variance that lies within episodes.
const MAX_SHARE_WITHIN: f64 = 0.1;
/// The mean squared step between neighbours, over the variance. It is 2 if they are unrelated.
const MAX_VON_NEUMANN_RATIO: f64 = 0.5;

pub fn drifts(chosen: &Chosen, episodes: &Traces) -> bool {
    let mut means = Vec::new();
    let mut variances = Vec::new();
    for episode in 0..episodes.len() {
        let rows = episodes.rows_of(&chosen.column, episode);
        let cells = &chosen.column.values(episodes.source(episode))[rows];
        let values: Vec<f64> = cells.iter().copied().filter(|it| !it.is_nan()).collect();
        if !values.is_empty() {
            means.push(mean(&values));
            variances.push(variance(&values));
        }
    }
    if means.len() < MIN_EPISODES {
        return false;
    }

    let within = mean(&variances);
    let between = variance(&means);
    let steps: Vec<f64> = means.windows(2).map(|it| (it[1] - it[0]).powi(2)).collect();
    within < MAX_SHARE_WITHIN * (within + between) && mean(&steps) < MAX_VON_NEUMANN_RATIO * between
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|it| (it - centre).powi(2)).sum::<f64>() / values.len() as f64
}
