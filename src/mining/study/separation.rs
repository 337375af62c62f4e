//! How well a grouping separates traces, judged with no labels.
//!
//! It is the product of three shares, each of which some worthless grouping would win alone:
//! - the *silhouette* in the grouping's own columns, which a few outliers would win;
//! - the *balance* of the cluster sizes, which any even cut would win;
//! - the *reach*: how much the grouping narrows the columns of every other view. Kinds of
//!   behaviour differ in many ways at once, and an accident of one template does not.

use ndarray::{Array2, Axis};

use super::coordinates::grouped;
use super::views::View;
use super::{Coordinates, Points};
use crate::mining::cluster::{Scaling, silhouette};

/// On columns scaled to [0, 1], a spread below about 3% is as good as none.
const VARIANCE_FLOOR: f64 = 1e-3;
/// Views whose scaled columns differ by no more than this are one view.
const SAME: f64 = 0.01;

/// The columns of every view, for the sample of traces.
pub struct Evidence {
    columns: Array2<f64>,
    spread: f64,
}

/// The scaled columns, with `never` a whole range away from every value.
fn filled(coordinates: &Coordinates) -> Array2<f64> {
    let (rows, columns) = coordinates.values.dim();
    let scaled = coordinates.scaled(
        &(0..rows).collect::<Vec<_>>(),
        &(0..columns).collect::<Vec<_>>(),
    );
    scaled.mapv(|value| if value.is_nan() { -1.0 } else { value })
}

/// The mean log of the columns' standard deviations.
fn spread(columns: &Array2<f64>) -> f64 {
    columns
        .var_axis(Axis(0), 0.0)
        .mapv(|variance| (variance + VARIANCE_FLOOR).ln() / 2.0)
        .mean()
        .unwrap_or(0.0)
}

impl Evidence {
    /// Also drops the views that have a constant column, or that repeat an earlier one.
    pub fn gather(views: Vec<View>) -> (Vec<View>, Self) {
        let mut kept: Vec<(View, Array2<f64>)> = Vec::new();
        for view in views {
            let points = Points {
                traces: view.projection.job.batch.traces.clone(),
                projections: vec![view.projection.clone()],
            };
            let columns = filled(&Coordinates::of_points(&points, Scaling::MinMax));
            let constant = columns
                .columns()
                .into_iter()
                .any(|column| column.iter().all(|value| *value == column[0]));
            let repeats = |other: &Array2<f64>| {
                other.dim() == columns.dim()
                    && other
                        .iter()
                        .zip(&columns)
                        .all(|(a, b)| (a - b).abs() <= SAME)
            };
            if !constant && !kept.iter().any(|(_, other)| repeats(other)) {
                kept.push((view, columns));
            }
        }
        let all: Vec<_> = kept.iter().map(|(_, columns)| columns.view()).collect();
        let columns = ndarray::concatenate(Axis(1), &all)
            .map(|all| all.as_standard_layout().into_owned())
            .unwrap_or_default();
        (
            kept.into_iter().map(|(view, _)| view).collect(),
            Self {
                spread: spread(&columns),
                columns,
            },
        )
    }

    pub fn separation(&self, coordinates: &Coordinates, labels: &[usize]) -> f64 {
        let groups = grouped(labels);
        let shares = || {
            groups
                .iter()
                .filter(|group| !group.is_empty())
                .map(|group| (group, group.len() as f64 / labels.len() as f64))
        };
        let balance = shares().map(|(_, share)| -share * share.ln()).sum::<f64>()
            / (groups.len().max(2) as f64).ln();
        let within: f64 = shares()
            .map(|(group, share)| share * spread(&self.columns.select(Axis(0), group)))
            .sum();
        let reach = 1.0 - (within - self.spread).exp();
        silhouette(filled(coordinates).view(), labels).max(0.0) * balance * reach.max(0.0)
    }
}
