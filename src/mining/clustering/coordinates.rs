//! Points as plain numbers, and their partition with `never` as a category.
//!
//! `never` is no number, so it has no distance to one. Rows are first divided by the columns in
//! which they have a value, and each such *pattern* is clustered apart, on those columns.
//!
//! ```text
//! a      b
//! 1      5        \  clustered on a and b
//! 2      7        /
//! 3      never    -  clustered on a
//! never  never    -  one cluster
//! ```

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2, Axis, ShapeBuilder};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::Table;
use crate::mining::clusterers::{BicScore, ClusterError, ColumnScale, Method, Scaling, groups_of};
use crate::mining::projection::{Points, Projection};

/// Less than this is not worth handing to another thread.
const MIN_ROWS_PER_TASK: usize = 4096;

#[derive(Clone)]
pub struct Coordinates {
    pub names: Vec<String>,
    /// A row for each trace. NaN is `never`.
    pub values: Array2<f64>,
    /// The grid step of each column, or 0.
    pub(in crate::mining) steps: Vec<f64>,
    pub(in crate::mining) scales: Vec<ColumnScale>,
}

/// The sizes that a mixture tried for one pattern. The `.clusters` file stores these fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BicTrial {
    pub traces: usize,
    pub scores: Vec<BicScore>,
}

#[derive(Default)]
pub struct Grouping {
    /// The rows of each cluster, in order.
    pub groups: Vec<Vec<usize>>,
    pub trials: Vec<BicTrial>,
}

impl Coordinates {
    fn new(names: Vec<String>, values: Array2<f64>, steps: Vec<f64>, scaling: Scaling) -> Self {
        let scales = (0..values.ncols())
            .into_par_iter()
            .map(|column| ColumnScale::fit(values.column(column), scaling));
        Self {
            scales: scales.collect(),
            names,
            values,
            steps,
        }
    }

    /// A column for each parameter of each template.
    pub fn of_points(points: &Points, scaling: Scaling) -> Self {
        let projections = Vec::from_iter(&points.projections);
        Self::of_projections(points.traces.len(), &projections, scaling)
    }

    pub(in crate::mining) fn of_projections(
        traces: usize,
        projections: &[&Projection],
        scaling: Scaling,
    ) -> Self {
        let mut names = Vec::new();
        let mut steps = Vec::new();
        let mut sources = Vec::new();
        for &projection in projections {
            for (index, axis) in projection.space.axes.iter().enumerate() {
                names.push(projection.column_name(index));
                steps.push(axis.grid.step());
                sources.push((projection, index));
            }
        }

        let values = matrix(traces, sources.len(), |trace, column| {
            let (projection, axis) = sources[column];
            projection.value(trace, axis)
        });
        Self::new(names, values, steps, scaling)
    }

    /// Every column of numbers but `trace`, which names the rows.
    pub(super) fn of_table(table: &Table, scaling: Scaling, span: Span) -> Result<Self> {
        let mut names = Vec::new();
        let mut columns = Vec::new();
        for (name, column) in &table.columns {
            let Some(numbers) = column.numbers().filter(|_| name != "trace") else {
                continue;
            };
            if let Some(row) = first_infinite(numbers) {
                let message = format!(
                    "`{name}` is infinite in row {row}, counted from 0, so it cannot be clustered"
                );
                return Err(Diagnostic::error(span, message));
            }
            names.push(name.clone());
            columns.push(numbers);
        }
        if columns.is_empty() {
            let message = "this table has no column of numbers to cluster";
            return Err(Diagnostic::error(span, message));
        }

        let values = matrix(table.len(), columns.len(), |row, column| {
            columns[column][row]
        });
        Ok(Self::new(names, values, vec![0.0; columns.len()], scaling))
    }

    /// Some rows, still scaled as they were among all.
    pub(in crate::mining) fn select(&self, rows: &[usize]) -> Self {
        Self {
            names: self.names.clone(),
            values: self.values.select(Axis(0), rows),
            steps: self.steps.clone(),
            scales: self.scales.clone(),
        }
    }

    /// The columns in which a row has a value.
    pub(super) fn pattern(&self, row: usize) -> Vec<usize> {
        (0..self.names.len())
            .filter(|&column| !self.values[(row, column)].is_nan())
            .collect()
    }

    pub(in crate::mining) fn scaled(&self, rows: &[usize], columns: &[usize]) -> Array2<f64> {
        Array2::from_shape_fn((rows.len(), columns.len()), |(row, column)| {
            let column = columns[column];
            self.scales[column].apply(self.values[(rows[row], column)])
        })
    }

    /// Clusters the rows.
    pub(in crate::mining) fn partition(
        &self,
        context: &Context,
        method: &Method,
    ) -> Result<Grouping, ClusterError> {
        if !self.has_never() {
            let columns = Vec::from_iter(0..self.names.len());
            return self.partition_pattern(context, self.values.view(), &columns, method);
        }

        let mut grouping = Grouping::default();
        for (columns, rows) in self.by_pattern() {
            let values = matrix(rows.len(), columns.len(), |row, column| {
                self.values[(rows[row], columns[column])]
            });
            let mut own = self.partition_pattern(context, values.view(), &columns, method)?;
            own.renumber(&rows);

            grouping.groups.extend(own.groups);
            grouping.trials.extend(own.trials);
        }
        Ok(grouping)
    }

    /// Clusters the values that some rows have in some columns.
    fn partition_pattern(
        &self,
        context: &Context,
        values: ArrayView2<f64>,
        columns: &[usize],
        method: &Method,
    ) -> Result<Grouping, ClusterError> {
        let scales = Vec::from_iter(columns.iter().map(|&column| self.scales[column]));
        let steps = Vec::from_iter(columns.iter().map(|&column| self.steps[column]));
        let partition = method.partition(context, values, &scales, &steps)?;

        let mut trials = Vec::new();
        if !partition.scores.is_empty() {
            trials.push(BicTrial {
                traces: values.nrows(),
                scores: partition.scores,
            });
        }
        Ok(Grouping {
            groups: groups_of(&partition.labels),
            trials,
        })
    }

    pub(in crate::mining) fn has_never(&self) -> bool {
        // A fold has no early exit, so it is compiled to vectors.
        (0..self.values.ncols()).into_par_iter().any(|column| {
            let column = self.values.column(column);
            column.fold(false, |found, value| found | value.is_nan())
        })
    }

    /// The rows that have each pattern.
    fn by_pattern(&self) -> BTreeMap<Vec<usize>, Vec<usize>> {
        // Most rows have every value, and are told so with no allocation.
        let (complete, partial): (Vec<usize>, Vec<usize>) = (0..self.values.nrows())
            .into_par_iter()
            .with_min_len(MIN_ROWS_PER_TASK)
            .partition(|&row| !self.values.row(row).iter().any(|value| value.is_nan()));

        let mut patterns: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
        if let Some(&first) = complete.first() {
            patterns.insert(self.pattern(first), complete);
        }
        for row in partial {
            patterns.entry(self.pattern(row)).or_default().push(row);
        }
        patterns
    }
}

impl Grouping {
    /// Turns indices into `rows` into the rows themselves.
    pub fn renumber(&mut self, rows: &[usize]) {
        for member in self.groups.iter_mut().flatten() {
            *member = rows[*member];
        }
    }
}

fn first_infinite(numbers: &[f64]) -> Option<usize> {
    let chunks = numbers.par_chunks(MIN_ROWS_PER_TASK).enumerate();
    chunks.find_map_first(|(chunk, numbers)| {
        let row = numbers.iter().position(|value| value.is_infinite())?;
        Some(chunk * MIN_ROWS_PER_TASK + row)
    })
}

/// Fills a matrix in parallel. Clustering reads it by columns, so each column is one slice.
fn matrix(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f64 + Sync) -> Array2<f64> {
    let mut matrix = Array2::zeros((rows, columns).f());

    let cells = matrix.as_slice_memory_order_mut().unwrap_or_default();
    for (column, cells) in cells.chunks_mut(rows.max(1)).enumerate() {
        cells
            .par_iter_mut()
            .with_min_len(MIN_ROWS_PER_TASK)
            .enumerate()
            .for_each(|(row, cell)| *cell = value(row, column));
    }
    matrix
}
