//! Points as plain numbers, and their partition with `never` as a category.

use std::collections::BTreeMap;

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::Points;
use crate::base::table::Table;
use crate::mining::cluster::{self, Method, Scaler, Scaling, Score, TooLarge};

#[derive(Clone)]
pub struct Coordinates {
    pub names: Vec<String>,
    /// A row for each trace. NaN is `never`.
    pub values: Array2<f64>,
    /// The grid step of each column, or 0.
    pub steps: Vec<f64>,
    pub scaler: Scaler,
}

/// The sizes that a mixture tried for some traces.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Trial {
    pub traces: usize,
    pub scores: Vec<Score>,
}

fn filled(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f64 + Sync) -> Array2<f64> {
    let mut values = Array2::zeros((rows, columns));
    let cells = values
        .as_slice_mut()
        .unwrap_or_default()
        .par_chunks_mut(columns.max(1));
    cells
        .with_min_len(4096)
        .enumerate()
        .for_each(|(row, cells)| {
            cells
                .iter_mut()
                .enumerate()
                .for_each(|(column, cell)| *cell = value(row, column))
        });
    values
}

impl Coordinates {
    fn new(names: Vec<String>, values: Array2<f64>, steps: Vec<f64>, scaling: Scaling) -> Self {
        let fit = |column: usize| {
            let found: ndarray::Array1<f64> = values
                .column(column)
                .iter()
                .copied()
                .filter(|value| !value.is_nan())
                .collect();
            let fitted = Scaler::fit(found.insert_axis(Axis(1)).view(), scaling);
            (fitted.offset[0], fitted.scale[0])
        };
        let (offset, scale) = (0..values.ncols()).into_par_iter().map(fit).unzip();
        let scaler = Scaler { offset, scale };
        Self {
            names,
            values,
            steps,
            scaler,
        }
    }

    pub fn of_points(points: &Points, scaling: Scaling) -> Self {
        let axes: Vec<_> = points
            .projections
            .iter()
            .flat_map(|each| {
                each.space
                    .axes
                    .iter()
                    .enumerate()
                    .map(move |axis| (each, axis))
            })
            .collect();
        let values = filled(points.traces.len(), axes.len(), |trace, column| {
            let (projection, (index, axis)) = axes[column];
            projection
                .found(trace)
                .map_or(f64::NAN, |point| axis.value(point[index]))
        });
        let names = axes
            .iter()
            .map(|(projection, (_, axis))| format!("{}{}", projection.prefix, axis.name))
            .collect();
        Self::new(
            names,
            values,
            axes.iter().map(|(_, (_, axis))| axis.grid.step()).collect(),
            scaling,
        )
    }

    /// Every column of numbers but `trace`, which names the rows.
    pub fn of_table(table: &Table, scaling: Scaling) -> Result<Self, String> {
        let numeric = table
            .columns
            .iter()
            .filter(|(name, _)| name != "trace")
            .filter_map(|(name, column)| Some((name.clone(), column.numbers()?)));
        let (names, columns): (Vec<String>, Vec<&[f64]>) = numeric.unzip();
        if columns.is_empty() {
            return Err("this table has no column of numbers to cluster".into());
        }
        for (name, column) in names.iter().zip(&columns) {
            if let Some(row) = column.iter().position(|value| value.is_infinite()) {
                return Err(format!(
                    "`{name}` is infinite in row {}, counted from 0, so it cannot be clustered",
                    row
                ));
            }
        }
        let values = filled(table.len(), columns.len(), |row, column| {
            columns[column][row]
        });
        Ok(Self::new(names, values, vec![0.0; columns.len()], scaling))
    }

    pub fn rows(&self, rows: &[usize]) -> Self {
        Self {
            values: self.values.select(Axis(0), rows),
            ..self.clone()
        }
    }

    /// The columns in which a row has a value.
    pub fn present(&self, row: usize) -> Vec<usize> {
        (0..self.names.len())
            .filter(|column| !self.values[(row, *column)].is_nan())
            .collect()
    }

    pub fn scaled(&self, rows: &[usize], columns: &[usize]) -> Array2<f64> {
        filled(rows.len(), columns.len(), |row, column| {
            self.scaler
                .scaled(columns[column], self.values[(rows[row], columns[column])])
        })
    }

    /// Clusters each pattern of `never` among some rows apart.
    pub fn partition(
        &self,
        rows: Vec<usize>,
        method: &Method,
    ) -> Result<(Vec<Vec<usize>>, Vec<Trial>), TooLarge> {
        let mut patterns: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
        let (whole, partial): (Vec<usize>, Vec<usize>) = rows
            .into_par_iter()
            .with_min_len(4096)
            .partition(|row| !self.values.row(*row).iter().any(|value| value.is_nan()));
        patterns.extend(whole.first().map(|row| self.present(*row)).zip(Some(whole)));
        partial
            .into_iter()
            .for_each(|row| patterns.entry(self.present(row)).or_default().push(row));
        let (mut groups, mut trials) = (Vec::new(), Vec::new());
        for (columns, rows) in patterns {
            let steps: Vec<f64> = columns
                .iter()
                .map(|column| self.steps[*column] / self.scaler.scale[*column])
                .collect();
            let partition =
                cluster::partition(self.scaled(&rows, &columns).view(), &steps, method)?;
            let renumber = |group: Vec<usize>| group.into_iter().map(|index| rows[index]).collect();
            groups.par_extend(grouped(&partition.labels).into_par_iter().map(renumber));
            if !partition.scores.is_empty() {
                trials.push(Trial {
                    traces: rows.len(),
                    scores: partition.scores,
                });
            }
        }
        Ok((groups, trials))
    }
}

/// The group that each index is in.
pub fn labels(groups: &[Vec<usize>]) -> Vec<usize> {
    let mut labels = vec![0; groups.iter().map(Vec::len).sum()];
    for (label, group) in groups.iter().enumerate() {
        group.iter().for_each(|member| labels[*member] = label);
    }
    labels
}

/// The indices that have each label.
pub fn grouped(labels: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
    labels
        .iter()
        .enumerate()
        .for_each(|(index, label)| groups[*label].push(index));
    groups
}
