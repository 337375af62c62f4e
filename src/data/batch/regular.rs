//! Held terms that need no rows but those of their traces.
//!
//! Where signals have a value in every row, and lengths of time are whole steps, a term with a memory is a
//! loop from one array to another. `terms` is the twin, and takes every other case.

use std::borrow::Cow;

use super::moments::{Area, Moments, Summary};
use super::selection::Spacing;
use super::signals::Signals;
use super::slope::{goes_stale, write_slopes};
use crate::base::simd::{greater, lesser, vectorized};
use crate::data::traces::{Clock, Column};
use crate::logic::{CoreTerm, Samples, Statistic, Term, TermKind};

pub enum Regular<'a> {
    Signal(&'a Column),
    /// A term of the values that its inputs have in the same row.
    Pointwise(CoreTerm, Vec<Self>),
    Deriv(Box<Self>),
    Shift(Box<Self>, f64),
    Moving(Statistic, Box<Self>, f64),
}

impl<'a> Regular<'a> {
    /// `None` if a term is not regular on any clock.
    pub fn of(signals: &'a Signals, term: &Term) -> Option<Self> {
        if term.is_linear() {
            return None;
        }

        Some(match term.kind() {
            TermKind::Signal(_) => {
                Self::Signal(signals.column(term).filter(|it| it.is_always_known())?)
            }
            TermKind::Deriv(term) => Self::Deriv(Self::operand(signals, term)?),
            TermKind::Shift { term, by } => {
                Self::Shift(Self::operand(signals, term)?, by.decimal_value(&[]))
            }
            TermKind::Moving {
                statistic,
                term,
                width,
            } if signals.traces.spacing == Spacing::Samples => {
                let operand = Self::operand(signals, term)?;
                Self::Moving(*statistic, operand, width.decimal_value(&[]))
            }

            TermKind::Unary(..) | TermKind::Binary(..) | TermKind::If(_) => {
                let lowered = term.lower();
                let inputs = lowered.inputs.iter().map(|input| Self::of(signals, input));
                Self::Pointwise(lowered.term, inputs.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    /// What has a memory reads its operand's own samples, so those must be the rows.
    fn operand(signals: &'a Signals, term: &Term) -> Option<Box<Self>> {
        let operand = Self::of(signals, term)?;
        operand.has_every_row().then(|| operand.into())
    }

    /// A shift moves some samples off the trace, and none come in.
    pub fn has_every_row(&self) -> bool {
        match self {
            Self::Shift(..) => false,
            Self::Pointwise(_, inputs) => inputs.iter().any(Self::has_every_row),
            Self::Signal(_) | Self::Deriv(_) | Self::Moving(..) => true,
        }
    }

    /// Its value in each row of a trace. `None` if it is not regular there.
    pub fn write(&self, source: usize, clock: &Clock, out: &mut [f64]) -> Option<()> {
        match self {
            Self::Signal(column) => out.copy_from_slice(column.values(source)),
            Self::Pointwise(..) => out.copy_from_slice(&self.values(source, clock)?),

            Self::Deriv(operand) => {
                if clock.step.is_none() && goes_stale(&clock.ticks) {
                    return None;
                }
                let values = operand.values(source, clock)?;
                vectorized(
                    #[inline(always)]
                    || write_slopes(clock, &values, out),
                );
            }
            Self::Shift(operand, by) => {
                let rows = whole_steps(clock, clock.tick.count(*by))?;
                write_shifted(&operand.values(source, clock)?, rows, out);
            }
            Self::Moving(statistic, operand, width) => {
                let values = operand.values(source, clock)?;
                let width = clock.tick.count(*width).max(1);
                match statistic {
                    Statistic::Mean => write_means(&values, clock, width, Area::mean, out)?,
                    Statistic::Rms => write_means(&values, clock, width, Moments::rms, out)?,
                    Statistic::Std => write_means(&values, clock, width, Moments::std, out)?,
                    Statistic::Min => write_extremes(values, clock, width, lesser, out)?,
                    Statistic::Max => write_extremes(values, clock, width, greater, out)?,
                    Statistic::Lowpass => return None,
                }
            }
        }
        Some(())
    }

    fn values(&self, source: usize, clock: &Clock) -> Option<Cow<'a, [f64]>> {
        let rows = clock.ticks.len();
        Some(match self {
            Self::Signal(column) => column.values(source).into(),
            Self::Pointwise(term, inputs) => {
                let inputs = inputs.iter().map(|input| input.values(source, clock));
                let inputs: Vec<_> = inputs.collect::<Option<_>>()?;
                let samples = Samples {
                    ticks: &clock.ticks,
                    columns: inputs.iter().map(AsRef::as_ref).collect(),
                    ..Samples::default()
                };
                term.values(&samples, &[], 0..rows).into()
            }
            _ => {
                let mut values = vec![0.0; rows];
                self.write(source, clock, &mut values)?;
                values.into()
            }
        })
    }
}

/// The ticks between the rows of an even clock. Any will do for a single row.
fn step(clock: &Clock) -> Option<i64> {
    clock.step.or((clock.ticks.len() == 1).then_some(1))
}

fn whole_steps(clock: &Clock, ticks: i64) -> Option<i64> {
    let step = step(clock)?;
    (ticks % step == 0).then_some(ticks / step)
}

fn write_shifted(values: &[f64], by: i64, out: &mut [f64]) {
    let lost = by.unsigned_abs().min(values.len() as u64) as usize;
    let kept = values.len() - lost;
    if by < 0 {
        out[..lost].fill(values[0]);
        out[lost..].copy_from_slice(&values[..kept]);
    } else {
        out[..kept].copy_from_slice(&values[lost..]);
        out[kept..].fill(values[values.len() - 1]);
    }
}

/// The sums are those of `average`, in the same order. On an even clock, its `front` is built anew
/// after each block of as many steps as the window touches.
fn write_means<S: Summary>(
    values: &[f64],
    clock: &Clock,
    width: i64,
    statistic: impl Fn(S, f64) -> f64,
    out: &mut [f64],
) -> Option<()> {
    let step = step(clock).filter(|step| *step <= width)?;
    let later_steps = (width - 1) / step;
    let [whole_step, oldest_step, whole_width] =
        [step, width - later_steps * step, width].map(|ticks| clock.tick.time(ticks));
    let block = later_steps.min(values.len() as i64) as usize + 1;

    // At first the window is only as wide as the signal is old.
    out[0] = statistic(S::flat(values[0], 1.0), 1.0);
    let mut back = S::NOTHING;
    for row in 1..values.len().min(block + 1) {
        let [oldest, duration] = match clock.ticks[row] {
            tick if tick > width => [oldest_step, whole_width],
            tick => [whole_step, clock.tick.time(tick)],
        };
        let window = S::flat(values[0], oldest).and(S::NOTHING).and(back);
        out[row] = statistic(window, duration);
        back = back.and(S::flat(values[row], whole_step));
    }

    let mut front = vec![S::NOTHING; block];
    for first in (block + 1..values.len()).step_by(block) {
        let older = &values[first - block..first];
        let mut later = S::NOTHING;
        for (sum, value) in front.iter_mut().zip(older).rev() {
            *sum = S::flat(*value, oldest_step).and(later);
            later = S::flat(*value, whole_step).and(later);
        }

        let mut back = S::NOTHING;
        for ((mean, value), sum) in out[first..].iter_mut().zip(&values[first..]).zip(&front) {
            *mean = statistic(sum.and(back), whole_width);
            back = back.and(S::flat(*value, whole_step));
        }
    }
    Some(())
}

/// Each pass doubles the rows that a value is the best of, until they fill the window.
fn write_extremes(
    values: Cow<[f64]>,
    clock: &Clock,
    width: i64,
    better: impl Fn(f64, f64) -> f64,
    out: &mut [f64],
) -> Option<()> {
    let rows = (whole_steps(clock, width)? + 1).min(out.len() as i64) as usize;
    let mut best = values.into_owned();

    vectorized(
        #[inline(always)]
        || {
            // A NaN would be lost.
            if best.iter().fold(false, |any, value| any | value.is_nan()) {
                return None;
            }

            out.copy_from_slice(&best);
            let mut covered = 1;
            while covered < rows {
                let lag = covered.min(rows - covered);
                for (slot, earlier) in out[lag..].iter_mut().zip(&best) {
                    *slot = better(*slot, *earlier);
                }
                best.copy_from_slice(out);
                covered += lag;
            }
            Some(())
        },
    )
}
