//! Signals that drift through a log, as the temperature of the room does.
//!
//! Such a signal is nearly constant in each episode, and much as it was in the one before. It would
//! sort the episodes by when they came, and not by what happened in them.

use super::columns::Chosen;
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::data::batch::Traces;

/// Fewer episodes cannot show that neighbours are alike.
const MIN_EPISODES: usize = 8;
/// The most of a drifting signal's variance that lies within episodes.
const MAX_SHARE_WITHIN: f64 = 0.1;
/// The mean squared step between neighbours, over the variance. It is 2 if they are unrelated.
const MAX_VON_NEUMANN_RATIO: f64 = 0.5;

/// The mean and the variance of a signal in one episode.
struct Spread {
    mean: f64,
    variance: f64,
}

pub fn drifts(context: &Context, chosen: &Chosen, episodes: &Traces) -> Result<bool> {
    let signal = chosen.term();
    let spreads = episodes.map_for_term(context, &signal, |part| {
        let column = part.column(&signal)?;
        let cells =
            (0..part.len()).map(|it| &column.values(part.source(it))[part.rows_of(&column, it)]);
        Ok(cells.map(spread).collect())
    })?;

    let spreads = spreads.into_iter().flatten();
    let (means, variances): (Vec<f64>, Vec<f64>) = spreads.map(|it| (it.mean, it.variance)).unzip();
    if means.len() < MIN_EPISODES {
        return Ok(false);
    }

    let within = mean(&variances);
    let between = variance(&means);
    let steps: Vec<f64> = means.windows(2).map(|it| (it[1] - it[0]).powi(2)).collect();
    Ok(within < MAX_SHARE_WITHIN * (within + between)
        && mean(&steps) < MAX_VON_NEUMANN_RATIO * between)
}

/// `None` if all the cells are empty.
fn spread(cells: &[f64]) -> Option<Spread> {
    let values: Vec<f64> = cells.iter().copied().filter(|it| !it.is_nan()).collect();
    (!values.is_empty()).then(|| Spread {
        mean: mean(&values),
        variance: variance(&values),
    })
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|it| (it - centre).powi(2)).sum::<f64>() / values.len() as f64
}
