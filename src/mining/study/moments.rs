//! The mean and standard deviation of some terms over time, across traces.

use crate::base::decimal::{nearest_f64, shortest};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::{Batch, Traces};
use crate::engine::job::Context;
use crate::logic::{Expr, Function, Samples, ticks};

const MOST_CELLS: usize = 10_000_000;

/// Marks a table of moments, and names its terms.
pub struct Moments(pub Vec<String>);

/// Welford's running mean and sum of squared deviations. They are counted in a power of two near
/// the largest value, which is exact, so that the squares neither overflow nor vanish.
#[derive(Clone, Copy)]
struct Running {
    count: usize,
    unit: f64,
    /// The mean is kept relative to this, so that values close together lose no digits.
    first: f64,
    mean: f64,
    squares: f64,
}

impl Running {
    const EMPTY: Self = Self {
        count: 0,
        unit: f64::MIN_POSITIVE,
        first: 0.0,
        mean: 0.0,
        squares: 0.0,
    };

    /// NaN is a value that is unknown.
    fn add(&mut self, value: f64) {
        if value.is_nan() {
            return;
        }

        self.count += 1;
        if !value.is_finite() || !self.mean.is_finite() {
            self.mean += value;
            self.squares = f64::NAN;
            return;
        }

        // The bits of infinity are those of the exponent.
        let magnitude = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
        if magnitude > self.unit {
            let ratio = self.unit / magnitude;
            self.first *= ratio;
            self.mean *= ratio;
            self.squares *= ratio * ratio;
            self.unit = magnitude;
        }

        if self.count == 1 {
            self.first = value / self.unit;
        }
        let value = value / self.unit - self.first;
        let step = value - self.mean;
        self.mean += step / self.count as f64;
        self.squares += step * (value - self.mean);
    }

    fn mean(&self) -> f64 {
        if self.count == 0 {
            f64::NAN
        } else {
            (self.first + self.mean) * self.unit
        }
    }

    fn deviation(&self) -> f64 {
        (self.squares / self.count.saturating_sub(1) as f64).sqrt() * self.unit
    }
}

/// The traces' own step where that gives few enough rows, and otherwise a round one.
fn usual_step(traces: &Traces, longest: f64) -> f64 {
    traces
        .sampling_step()
        .filter(|step| longest / step <= 1000.0)
        .unwrap_or_else(|| {
            let exponent = if longest > 0.0 {
                (longest / 200.0).log10().floor() as i32
            } else {
                0
            };
            let steps = [1, 2, 5, 10].map(|digit| nearest_f64(digit, exponent));
            steps
                .into_iter()
                .find(|step| longest / step <= 200.0)
                .unwrap_or(steps[3])
        })
}

/// A row for each multiple of `every`, over the traces that last so long.
pub fn moments(
    context: Context,
    traces: &Traces,
    (names, terms): (Vec<String>, Vec<Expr>),
    every: Option<f64>,
    span: Span,
) -> Result<Table> {
    let longest = traces.longest();
    let every = every.unwrap_or_else(|| usual_step(traces, longest));
    let rows = (longest / every + 2.0).floor();
    if rows * (terms.len() + 1) as f64 > MOST_CELLS as f64 {
        let message = format!(
            "a row every {} is past the limit of {MOST_CELLS} times and means",
            shortest(every)
        );
        return Err(Diagnostic::error(span, message).hint("raise `every:`"));
    }
    let time = |row| Function::Multiply.apply_in_decimals(row as f64, every);
    let mut times: Vec<f64> = (0..rows as usize).map(time).collect();
    let (terms, batch) = context.terms(traces, &terms)?;

    let mut counts = vec![0; times.len()];
    let mut sums = vec![vec![Running::EMPTY; times.len()]; terms.len()];
    let mut add = |batch: &Batch| {
        let (mut samples, mut places) = (Samples::default(), Vec::new());
        for trace in 0..batch.len() {
            batch.view(trace, &mut samples);
            let (scale, mut row) = (samples.tick.per_unit(), 0);
            let moments = times
                .iter()
                .map(|time| samples.origin + ticks(*time, scale));
            places.clear();
            places.extend(moments.take_while(|tick| *tick <= samples.end).map(|tick| {
                row += samples.ticks[row + 1..]
                    .iter()
                    .take_while(|next| **next <= tick)
                    .count();
                row
            }));
            counts[..places.len()]
                .iter_mut()
                .for_each(|count| *count += 1);
            for (term, sums) in terms.iter().zip(&mut sums) {
                let values: Vec<f64> = term.stream(&samples, &[]).collect();
                for (sum, row) in sums.iter_mut().zip(&places) {
                    sum.add(values[*row]);
                }
            }
        }
    };
    if batch.is_in_memory() {
        add(&batch);
    } else {
        let all = (0..batch.len()).map(|trace| (trace, ())).collect();
        batch.reread(all, |part, each| {
            add(part);
            each
        });
    }

    counts.retain(|count| *count > 0);
    times.truncate(counts.len());
    let mut table = Table::default()
        .with("time", Column::Numbers(times))
        .with("traces", Column::counts(counts.clone()));
    for (name, sums) in names.iter().zip(&sums) {
        let sums = sums[..counts.len()].iter();
        let (means, deviations) = sums.map(|sum| (sum.mean(), sum.deviation())).unzip();
        table = table.with(format!("{name}.mean"), Column::Numbers(means));
        table = table.with(format!("{name}.deviation"), Column::Numbers(deviations));
    }
    Ok(Table {
        origin: Some(std::sync::Arc::new(Moments(names))),
        ..table
    })
}
