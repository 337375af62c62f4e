//! Signals on clocks of their own, and the terms that depend on those clocks.
//!
//! An empty cell is no sample, so `deriv` and `moving_average` see each signal's real samples.
//! The samples of a term are those of all its signals.

use std::borrow::Cow;
use std::sync::Arc;

use crate::decimal::nearest_f64;
use crate::logic::{Core, Expr, Op, Samples, ticks, ticks_per_unit};
use crate::progress::checkpoint;
use crate::traces::{Clock, Column};

/// The first sample is at or before the trace's origin, and the rest are after it.
pub struct Series<'a> {
    ticks: Cow<'a, [i64]>,
    values: Cow<'a, [f64]>,
}

/// One whole trace.
pub struct Source<'a> {
    clock: &'a Clock,
    trace: usize,
    signals: &'a [(Expr, Arc<Column>)],
    /// The first tick at which every signal has a value.
    pub origin: i64,
    end: i64,
}

impl<'a> Source<'a> {
    /// Fails with a signal that has no value by the tick `deadline`.
    pub fn new(
        clock: &'a Clock,
        trace: usize,
        signals: &'a [(Expr, Arc<Column>)],
        deadline: i64,
    ) -> Result<Self, &'a Expr> {
        let mut origin = 0;
        for (signal, column) in signals {
            let first = column
                .values(trace)
                .iter()
                .position(|value| !value.is_nan())
                .map(|row| clock.ticks[row]);
            origin = origin.max(first.filter(|first| *first <= deadline).ok_or(signal)?);
        }
        Ok(Self { clock, trace, signals, origin, end: clock.ticks[clock.ticks.len() - 1] })
    }

    pub fn series(&self, term: &Expr) -> Series<'a> {
        checkpoint();
        let duration = || ticks(term[1].decimal_value(&[]), ticks_per_unit(self.clock.exponent));
        if let Some((_, column)) = self.signals.iter().find(|(signal, _)| signal == term) {
            return self.sampled(column.values(self.trace));
        }
        match term.op() {
            Op::Shift => self.shift(&self.series(&term[0]), duration()),
            Op::Deriv => self.deriv(self.series(&term[0])),
            Op::MovingAverage => self.moving_average(self.series(&term[0]), duration()),
            _ => self.pointwise(&Core::new(term, Vec::new())),
        }
    }

    fn sampled(&self, cells: &'a [f64]) -> Series<'a> {
        let all: &'a [i64] = &self.clock.ticks;
        let started = all.partition_point(|tick| *tick <= self.origin);
        let first = cells[..started].iter().rposition(|cell| !cell.is_nan()).unwrap_or(0);
        let (ticks, cells) = (&all[first..], &cells[first..]);
        // With no early exit, the loop runs on vectors.
        if cells.iter().fold(false, |gaps, cell| gaps | cell.is_nan()) {
            ticks
                .iter()
                .copied()
                .zip(cells.iter().copied())
                .filter(|(_, cell)| !cell.is_nan())
                .collect()
        } else {
            Series { ticks: ticks.into(), values: cells.into() }
        }
    }

    fn pointwise(&self, term: &Core) -> Series<'a> {
        let (ticks, columns) =
            Series::align(term.inputs.iter().map(|input| self.series(input)).collect());
        let samples = Samples {
            ticks: &ticks,
            columns: columns.iter().map(|column| &**column).collect(),
            ..Samples::default()
        };
        Series { values: term.formula.values(&samples, &[], 0..ticks.len()).into(), ticks }
    }

    fn shift(&self, series: &Series, by: i64) -> Series<'a> {
        let first = series.ticks.partition_point(|tick| *tick <= self.origin + by.max(0)) - 1;
        let later =
            (first + 1..series.ticks.len()).map(|row| (series.ticks[row] - by, series.values[row]));
        std::iter::once((self.origin, series.values[first]))
            .chain(later.take_while(|(tick, _)| *tick <= self.end))
            .collect()
    }

    fn deriv(&self, series: Series<'a>) -> Series<'a> {
        // Most steps are as long as the last, and converting one costs a division.
        let mut step = (0, 0.0);
        let quotient = |(ticks, values): (&[i64], &[f64])| {
            if ticks[1] - ticks[0] != step.0 {
                step.0 = ticks[1] - ticks[0];
                step.1 = nearest_f64(step.0.into(), self.clock.exponent);
            }
            (values[1] - values[0]) / step.1
        };
        let pairs = series.ticks.windows(2).zip(series.values.windows(2));
        let mut values: Vec<f64> = std::iter::once(0.0).chain(pairs.map(quotient)).collect();
        values[0] = values.get(1).copied().unwrap_or(0.0);
        Series { values: values.into(), ..series }
    }

    /// Sums over the window come from two stacks, with no subtraction, so that a huge value
    /// leaves no trace once it has passed.
    fn moving_average(&self, series: Series<'a>, width: i64) -> Series<'a> {
        let Series { ticks, values } = &series;
        let start = |row: usize| ticks[row].max(self.origin);
        // In units of time, the sums round alike whatever the tick.
        let elapsed = |ticks: i64| nearest_f64(ticks.into(), self.clock.exponent);
        let held = |row: usize, from: i64| Summary::of(values[row], elapsed(ticks[row + 1] - from));
        // The rows `oldest + 1..` are wholly inside: first those of `front`, then those of `back`.
        let (mut oldest, mut front, mut back) = (0, Vec::<Summary>::new(), Summary::NOTHING);
        let mut averages = vec![values[0]];
        for row in 1..ticks.len() {
            let from = (ticks[row] - width.max(1)).max(self.origin);
            if row - 1 > oldest {
                back = back.and(held(row - 1, start(row - 1)));
            }
            while ticks[oldest + 1] <= from {
                if front.is_empty() {
                    for inside in (oldest + 1..row).rev() {
                        front.push(
                            held(inside, start(inside))
                                .and(front.last().copied().unwrap_or(Summary::NOTHING)),
                        );
                    }
                    back = Summary::NOTHING;
                }
                front.pop();
                oldest += 1;
            }
            let window =
                held(oldest, from).and(front.last().copied().unwrap_or(Summary::NOTHING)).and(back);
            let mean = window.area / elapsed(ticks[row] - from);
            // Rounding must not take the mean of a constant off that constant.
            averages.push(if mean.is_nan() {
                mean
            } else {
                mean.max(window.least).min(window.most)
            });
        }
        Series { values: averages.into(), ..series }
    }
}

#[derive(Clone, Copy)]
struct Summary {
    area: f64,
    least: f64,
    most: f64,
}

impl Summary {
    const NOTHING: Self = Self { area: 0.0, least: f64::INFINITY, most: f64::NEG_INFINITY };

    fn of(value: f64, duration: f64) -> Self {
        Self { area: value * duration, least: value, most: value }
    }

    fn and(self, other: Self) -> Self {
        Self {
            area: self.area + other.area,
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }
}

impl FromIterator<(i64, f64)> for Series<'_> {
    fn from_iter<I: IntoIterator<Item = (i64, f64)>>(samples: I) -> Self {
        let (ticks, values): (Vec<i64>, Vec<f64>) = samples.into_iter().unzip();
        Self { ticks: ticks.into(), values: values.into() }
    }
}

impl<'a> Series<'a> {
    /// The values of several series on the union of their clocks.
    pub fn align(series: Vec<Self>) -> (Cow<'a, [i64]>, Vec<Cow<'a, [f64]>>) {
        let mut union = series.first().map_or(Cow::Borrowed(&[0][..]), |first| first.ticks.clone());
        if series.iter().any(|each| !std::ptr::eq(&*each.ticks, &*union) && each.ticks != union) {
            let start = series.iter().map(|each| each.ticks[0]).max().unwrap_or(0);
            let mut all: Vec<i64> = series
                .iter()
                .flat_map(|each| each.ticks.iter().map(|tick| start.max(*tick)))
                .collect();
            all.sort();
            all.dedup();
            union = all.into();
        }
        let hold = |each: Self| {
            if each.ticks.len() == union.len() {
                return each.values;
            }
            let mut row = 0;
            let held = union.iter().map(|tick| {
                row += usize::from(each.ticks.get(row + 1) == Some(tick));
                each.values[row]
            });
            held.collect()
        };
        let columns = series.into_iter().map(hold).collect();
        (union, columns)
    }
}
