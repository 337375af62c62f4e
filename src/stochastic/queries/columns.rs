//! Estimates as the columns of a result, with no more digits than they can mean.

use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::base::table::{Column, Table};
use crate::stochastic::surface::{Estimate, Surface};

/// The estimate of an observable's mean.
#[derive(Clone, Debug)]
pub struct Mean {
    pub name: String,
    pub mean: f64,
    pub low: f64,
    pub high: f64,
    /// Of the observable itself, and not of the estimate.
    pub deviation: f64,
}

/// The decimals that show some `digits` of a number.
fn decimals(number: f64, digits: i32) -> usize {
    // Zero, infinity and NaN have no leading digit.
    if !number.is_normal() {
        return 0;
    }
    let leading_digit = number.abs().log10().floor() as i32;
    (digits - 1 - leading_digit).max(0) as usize
}

/// Three decimals, or more to show two digits of each of some `gaps`.
pub fn share_decimals(gaps: &[f64]) -> usize {
    gaps.iter().map(|gap| decimals(*gap, 2)).fold(3, usize::max)
}

/// One number, of which a person is shown five digits.
pub fn estimate(number: f64) -> Column {
    Column::Rounded(vec![number], decimals(number, 5))
}

/// Some numbers, of which only five digits are kept.
pub fn rounded(numbers: Vec<f64>) -> Column {
    let numbers = numbers.into_iter();
    let rounded = numbers.map(|number| format!("{number:.4e}").parse().unwrap_or(number));
    Column::Numbers(rounded.collect())
}

/// Some points, some `facts` about them, and a surface's estimates there.
pub fn estimates_table(
    context: &Context,
    surface: &Surface,
    points: &[Vec<f64>],
    facts: Table,
) -> Result<Table> {
    let estimates = surface.predict(context, points)?;
    table_of_estimates(context, surface, points, facts, &estimates)
}

/// The same, where the estimates are given.
pub fn table_of_estimates(
    context: &Context,
    surface: &Surface,
    points: &[Vec<f64>],
    facts: Table,
    estimates: &[Estimate],
) -> Result<Table> {
    let name = surface.quantity();
    let values = estimates.iter().map(|it| it.value).collect();
    let lows = estimates.iter().map(|it| it.low).collect();
    let highs = estimates.iter().map(|it| it.high).collect();

    // A mean may be large beside its changes, so its band decides how many digits are shown.
    let half_widths = estimates.iter().map(|it| (it.high - it.low) / 2.0);
    let narrowest = half_widths.fold(f64::INFINITY, f64::min);
    let largest = estimates
        .iter()
        .map(|it| it.value.abs())
        .fold(0.0, f64::max);
    let decimals = decimals(narrowest, 2).min(decimals(largest, 9));

    let mut table = facts;
    for (name, cells) in [(name, values), ("low", lows), ("high", highs)] {
        let column = if surface.is_probability() {
            Column::Shares(cells)
        } else {
            Column::Rounded(cells, decimals)
        };
        table = table.with(name, column);
    }

    if let Some(reduced) = surface.predict_reduced(context, points)? {
        let pairs = estimates.iter().zip(&reduced);
        let corrections = pairs.map(|(full, reduced)| full.value - reduced).collect();
        table = table
            .with("reduced", Column::Shares(reduced))
            .with("correction", Column::Rounded(corrections, 3));
    }

    // The parameters are added last, so that it is they that give way where names clash.
    for (index, range) in surface.ranges.iter().enumerate() {
        let cells = points.iter().map(|point| point[index]).collect();
        table = table.with(&range.name, Column::Numbers(cells));
    }
    table.columns.rotate_right(surface.ranges.len());
    Ok(table)
}

/// A row for each mean, with the decimals that show two digits of the narrowest interval's width.
pub fn means_table(means: &[Mean]) -> Table {
    let needed = means.iter().map(|it| match it.high - it.low {
        0.0 => decimals(it.mean, 5),
        width => decimals(width / 2.0, 2),
    });
    let decimals = needed.max().unwrap_or(0);

    let values = means.iter().map(|it| it.mean).collect();
    let lows = means.iter().map(|it| it.low).collect();
    let highs = means.iter().map(|it| it.high).collect();
    let deviations = means.iter().map(|it| it.deviation).collect();
    let mut table = Table::default()
        .with("term", Column::texts(means.iter().map(|it| &it.name)))
        .with("mean", Column::Rounded(values, decimals))
        .with("low", Column::Rounded(lows, decimals))
        .with("high", Column::Rounded(highs, decimals))
        .with("deviation", Column::Rounded(deviations, decimals));

    for mean in means.iter().filter(|it| it.low == it.high) {
        table.notes.push(format!(
            "every run gave the same `{}`; its interval does not allow for a rarer outcome",
            mean.name
        ));
    }
    table
}
