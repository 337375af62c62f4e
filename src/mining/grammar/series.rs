//! The left side of a comparison: a signal, less a baseline, rectified and smoothed.

use super::panel::{Panel, SignalKind};
use crate::base::diagnostic::Span;
use crate::logic::{Function, Statistic, Term, TermKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Signal(usize),
    /// `x - y`, of two real signals.
    Difference(usize, usize),
    /// The Boolean `true`, which is shown only while the trace lasts.
    Running,
}

/// What is subtracted from the source. Each keeps the source's unit, so margins stay comparable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Baseline {
    Zero,
    /// `initial(x)`, which leaves the change since the start. It is for a signal, not a difference.
    Initial,
    /// `shift(x, -lag)`, which leaves the change over that time.
    Earlier(usize),
    /// `moving_average(x, width)`, which leaves the departure from the recent level.
    Average(usize),
}

/// `moving_average(abs(source - baseline), smoothing)`, where all but the source may be left out.
/// A Boolean signal always stands alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Series {
    pub source: Source,
    pub baseline: Baseline,
    pub is_absolute: bool,
    pub smoothing: Option<usize>,
}

impl Source {
    pub fn signal(self) -> Option<usize> {
        match self {
            Self::Signal(signal) => Some(signal),
            Self::Difference(..) | Self::Running => None,
        }
    }
}

impl Series {
    pub fn raw(source: Source) -> Self {
        Self {
            source,
            baseline: Baseline::Zero,
            is_absolute: false,
            smoothing: None,
        }
    }

    pub fn is_boolean(&self, panel: &Panel) -> bool {
        match self.source {
            Source::Signal(signal) => panel.signals()[signal].kind == SignalKind::Boolean,
            Source::Difference(..) => false,
            Source::Running => true,
        }
    }

    fn is_linear(&self, panel: &Panel) -> bool {
        let signals = panel.signals();
        match self.source {
            Source::Signal(signal) => signals[signal].term.is_linear(),
            Source::Difference(left, right) => {
                signals[left].term.is_linear() || signals[right].term.is_linear()
            }
            Source::Running => false,
        }
    }

    pub fn is_allowed(&self, panel: &Panel) -> bool {
        match self.source {
            Source::Difference(..) => self.baseline != Baseline::Initial,
            _ => !self.is_boolean(panel) || *self == Self::raw(self.source),
        }
    }

    /// How many steps before a time its value there depends on.
    pub fn memory(&self) -> usize {
        let baseline = match self.baseline {
            Baseline::Zero => 0,
            Baseline::Initial => return usize::MAX,
            Baseline::Earlier(steps) | Baseline::Average(steps) => steps,
        };
        baseline + self.smoothing.unwrap_or(0)
    }

    pub fn term(&self, panel: &Panel) -> Term {
        let signals = panel.signals();
        let source = match self.source {
            Source::Signal(signal) => signals[signal].term.clone(),
            Source::Difference(left, right) => minus(&signals[left].term, &signals[right].term),
            Source::Running => Term::number(1.0, Span::default()),
        };

        let mut term = match self.baseline {
            Baseline::Zero => source,
            Baseline::Initial => minus(&source, &initial(&source)),
            Baseline::Earlier(lag) => minus(&source, &earlier(&source, panel.time(lag))),
            Baseline::Average(width) => minus(&source, &averaged(&source, panel.time_term(width))),
        };
        if self.is_absolute {
            term = term.unary(Function::Abs);
        }

        match self.smoothing {
            Some(width) => averaged(&term, panel.time_term(width)),
            None => term,
        }
    }

    /// The value at each sample of a trace, or NaN where it is unknown.
    pub fn values(&self, panel: &Panel, trace: usize) -> Vec<f64> {
        let source = match self.source {
            Source::Signal(signal) => panel.samples(trace, signal).to_vec(),
            Source::Difference(left, right) => {
                differences(panel.samples(trace, left), panel.samples(trace, right))
            }
            Source::Running => vec![1.0; panel.length(trace)],
        };

        let is_linear = self.is_linear(panel);
        let mut values = match self.baseline {
            Baseline::Zero => source,
            Baseline::Initial => {
                let first = source.iter().find(|value| !value.is_nan());
                let first = first.copied().unwrap_or(f64::NAN);
                source.iter().map(|value| value - first).collect()
            }
            Baseline::Earlier(lag) => (0..source.len())
                .map(|time| source[time] - source[time.saturating_sub(lag)])
                .collect(),
            Baseline::Average(width) => {
                differences(&source, &moving_average(&source, width, is_linear))
            }
        };
        if self.is_absolute {
            values = values.into_iter().map(f64::abs).collect();
        }

        match self.smoothing {
            Some(width) => moving_average(&values, width, is_linear),
            None => values,
        }
    }
}

fn minus(left: &Term, right: &Term) -> Term {
    left.binary(Function::Subtract, right)
}

fn initial(term: &Term) -> Term {
    Term::new(TermKind::Initial(term.clone()), term.span())
}

fn earlier(term: &Term, lag: f64) -> Term {
    let kind = TermKind::Shift {
        term: term.clone(),
        by: Term::number(-lag, Span::default()),
    };
    Term::new(kind, term.span())
}

fn averaged(term: &Term, width: Term) -> Term {
    term.moving(Statistic::Mean, &width)
}

fn differences(left: &[f64], right: &[f64]) -> Vec<f64> {
    left.iter().zip(right).map(|(a, b)| a - b).collect()
}

/// A sample has been held for no time at its own instant, so a mean is of the samples before it. Of a
/// linear signal it takes half of each end. It starts afresh after an unknown value.
fn moving_average(values: &[f64], width: usize, is_linear: bool) -> Vec<f64> {
    let mut means = Vec::with_capacity(values.len());
    let mut known_since = 0;

    for (time, &value) in values.iter().enumerate() {
        if value.is_nan() {
            known_since = time + 1;
        }

        let start = time.saturating_sub(width).max(known_since);
        if start < time {
            let mut sum: f64 = values[start..time].iter().sum();
            if is_linear {
                sum += (value - values[start]) / 2.0;
            }
            means.push(sum / (time - start) as f64);
        } else {
            means.push(value);
        }
    }
    means
}
