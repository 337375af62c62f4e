//! How well a grouping separates traces, judged with no labels.
//!
//! It is the product of three shares, each of which some worthless grouping would win alone:
//! - the *silhouette* in the grouping's own columns, which a few outliers would win;
//! - the *balance*, or entropy, of the cluster sizes, which any even cut would win;
//! - the *narrowing* of the columns of every view: how much less they spread within the clusters
//!   than overall. Kinds of behaviour differ in many ways at once, and an accident of one template
//!   does not.
//!
//! ```text
//! two clusters of 75 and 25 traces       balance    -(0.75 ln 0.75 + 0.25 ln 0.25) / ln 2 = 0.81
//! within which every column's            narrowing  1 - 0.4 = 0.6
//!     deviation falls to 0.4 of itself
//! and whose silhouette is 0.7            separation 0.7 × 0.81 × 0.6 = 0.34
//! ```

use ndarray::{Array2, Axis};

use crate::base::context::{Cancelled, Context};
use crate::mining::clusterers::{Scaling, groups_of, silhouette};
use crate::mining::clustering::Coordinates;
use crate::mining::projection::Projection;

/// On columns scaled to [0, 1], a spread below about 3% is as good as none.
const VARIANCE_FLOOR: f64 = 1e-3;

/// Views whose scaled columns differ by no more than this are one view.
const MAX_DIFFERENCE_OF_DUPLICATES: f64 = 0.01;

/// The views that say something of their own about the sample.
pub struct Features {
    pub views: Vec<Projection>,
    /// The scaled columns of all those views, with a row for each trace.
    columns: Array2<f64>,
    overall_spread: f64,
}

impl Features {
    /// Drops the views that have a constant column, or that repeat an earlier one.
    pub fn new(context: &Context, all_views: Vec<Projection>) -> Result<Self, Cancelled> {
        let mut views = Vec::new();
        let mut kept: Vec<Array2<f64>> = Vec::new();
        for view in all_views {
            context.checkpoint()?;
            let coordinates = Coordinates::of_projections(view.len(), &[&view], Scaling::MinMax);
            let columns = as_numbers(&coordinates);

            let is_duplicate = kept.iter().any(|other| are_duplicates(other, &columns));
            if !is_duplicate && !has_constant_column(&columns) {
                views.push(view);
                kept.push(columns);
            }
        }

        // Clusters are taken from it by rows, so it is laid out by rows.
        let parts = Vec::from_iter(kept.iter().map(|columns| columns.view()));
        let columns = ndarray::concatenate(Axis(1), &parts)
            .map(|joined| joined.as_standard_layout().into_owned())
            .unwrap_or_default();

        Ok(Self {
            views,
            overall_spread: log_spread(&columns),
            columns,
        })
    }

    pub fn select(&self, views: &[usize]) -> Vec<&Projection> {
        views.iter().map(|&view| &self.views[view]).collect()
    }

    /// From 0 to 1, for a grouping of the sample that was found on `coordinates`.
    pub fn separation(&self, coordinates: &Coordinates, labels: &[usize]) -> f64 {
        let groups = groups_of(labels);

        // A small cluster of the whole set may have no member in the sample.
        let shares = groups
            .iter()
            .filter(|group| !group.is_empty())
            .map(|group| (group, group.len() as f64 / labels.len() as f64));
        let entropy: f64 = shares.clone().map(|(_, share)| -share * share.ln()).sum();
        let spread_within: f64 = shares
            .map(|(group, share)| share * log_spread(&self.columns.select(Axis(0), group)))
            .sum();

        let silhouette = silhouette(as_numbers(coordinates).view(), labels);
        // The entropy of equal clusters is the log of their number.
        let balance = entropy / (groups.len().max(2) as f64).ln();
        // The spreads are logs, so this is one less a ratio of geometric means.
        let narrowing = 1.0 - (spread_within - self.overall_spread).exp();
        silhouette.max(0.0) * balance * narrowing.max(0.0)
    }
}

/// The scaled columns, with `never` a whole range away from every value.
fn as_numbers(coordinates: &Coordinates) -> Array2<f64> {
    let columns = Vec::from_iter(0..coordinates.names.len());
    let rows = Vec::from_iter(0..coordinates.values.nrows());
    let scaled = coordinates.scaled(&rows, &columns);
    scaled.mapv(|value| if value.is_nan() { -1.0 } else { value })
}

fn has_constant_column(columns: &Array2<f64>) -> bool {
    let mut columns = columns.columns().into_iter();
    columns.any(|column| column.iter().all(|&value| value == column[0]))
}

fn are_duplicates(a: &Array2<f64>, b: &Array2<f64>) -> bool {
    let mut cells = a.iter().zip(b);
    a.dim() == b.dim() && cells.all(|(a, b)| (a - b).abs() <= MAX_DIFFERENCE_OF_DUPLICATES)
}

/// The mean log of the columns' standard deviations.
fn log_spread(columns: &Array2<f64>) -> f64 {
    columns
        .var_axis(Axis(0), 0.0)
        .mapv(|variance| (variance + VARIANCE_FLOOR).ln() / 2.0)
        .mean()
        .unwrap_or(0.0)
}
