//! How strange each trace is.
//!
//! A trace is strange if it must look far to find company. Its *isolation* in a view is the distance
//! within which it has a twentieth of the traces. That is more than its nearest neighbour, so a few
//! traces with the same fault do not hide each other. The logarithms of each view's isolations are
//! put on one scale, by their median and their median deviation, and the strangest view counts.
//!
//! ```text
//! logarithms     1.0   1.2   0.8   1.1   0.9   1.0   1.6      median 1.0, median deviation 0.1
//! scores         0     2    -2     1    -1     0     6
//! ```
//!
//! Ramaswamy, Rastogi and Shim, "Efficient Algorithms for Mining Outliers from Large Data Sets", 2000.

use rayon::prelude::*;

use super::breaches::broken_rules;
use super::curves::Curves;
use super::relevance::relevant_signals;
use super::views::{Aspect, Space, View};
use crate::base::context::{Cancelled, Context};
use crate::base::ranks::median;
use crate::mining::clusterers::even_sample;
use crate::mining::grammar::{Panel, Rule};

/// The most traces that each is compared with.
pub const MAX_REFERENCES: usize = 256;

/// A behaviour of fewer than one trace in this many is an anomaly.
const RARITY: usize = 20;

/// The views that do not go by ranks have heavier tails, so the same score means less in them.
const OTHER_VIEWS_WEIGHT: f64 = 0.5;

/// In pure noise all traces are about equally isolated, and a few percent more is not strange.
const MIN_UNIT: f64 = 0.04;

#[derive(Clone, Debug)]
pub struct Anomaly {
    /// Greater is stranger, and an ordinary trace has about 0.
    pub score: f64,
    /// A rule that the trace breaks and nearly all the others keep, if there is one.
    pub rule: Option<Rule>,
}

/// One for each trace, in the panel's order.
pub fn anomalies(context: &Context, panel: &Panel) -> Result<Vec<Anomaly>, Cancelled> {
    // Of two traces, neither is the odd one.
    if panel.len() < 3 || panel.signals().is_empty() {
        let ordinary = Anomaly {
            score: 0.0,
            rule: None,
        };
        return Ok(vec![ordinary; panel.len()]);
    }

    let (scores, rules) = rayon::join(
        || scores(context, &Curves::new(panel)),
        || broken_rules(context, panel),
    );
    let both = scores?.into_iter().zip(rules?);
    Ok(both.map(|(score, rule)| Anomaly { score, rule }).collect())
}

fn scores(context: &Context, curves: &Curves) -> Result<Vec<f64>, Cancelled> {
    let signals = relevant_signals(context, curves)?;
    let mut views = vec![
        View::new(Aspect::Stretches, &signals),
        View::new(Aspect::Shape, &signals),
        View::new(Aspect::Texture, &signals),
    ];
    let joint = views.len();
    if curves.signals() > 1 {
        // A fault may be in any one signal, even one that is otherwise only noise.
        views.extend((0..curves.signals()).map(|it| View::new(Aspect::Texture, &[it])));
    }

    let mut by_view: Vec<Vec<f64>> = (views.par_iter())
        .map(|view| isolations(context, curves, view).map(standardized))
        .collect::<Result<_, _>>()?;

    // The greatest of many scores is high by chance alone.
    for score in by_view[joint..].iter_mut().flatten() {
        *score -= (curves.signals() as f64).ln();
    }

    // Ranks notice many small departures but cap a gross one, which the other views then catch.
    let (by_ranks, others) = by_view.split_at(1);
    let scores = (0..curves.traces()).map(|trace| {
        let others = others.iter().map(|scores| scores[trace]);
        let strangest = others.fold(f64::NEG_INFINITY, f64::max);
        by_ranks[0][trace].max(OTHER_VIEWS_WEIGHT * strangest)
    });
    Ok(scores.collect())
}

fn isolations(context: &Context, curves: &Curves, view: &View) -> Result<Vec<f64>, Cancelled> {
    let references: Vec<usize> = even_sample(curves.traces(), MAX_REFERENCES).collect();
    let rank = references.len().div_ceil(RARITY);

    // A trace that is a reference is its own nearest, which does not count.
    Space::new(context, curves, view, &references)?.nth_least_distances(context, |trace| {
        rank + usize::from(references.binary_search(&trace).is_ok())
    })
}

fn standardized(isolations: Vec<f64>) -> Vec<f64> {
    // The floor keeps exact copies finite.
    let floor = 0.1 * mean(&isolations) + 1e-9;
    let values: Vec<f64> = isolations.iter().map(|it| (it + floor).ln()).collect();

    let centre = median(values.clone());
    let deviations: Vec<f64> = values.iter().map(|it| (it - centre).abs()).collect();

    // Where most traces are exactly alike, the median deviation is 0 and the mean must serve.
    let min_unit = (0.5 * mean(&deviations)).max(MIN_UNIT);
    let unit = median(deviations).max(min_unit);
    values.iter().map(|it| (it - centre) / unit).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
