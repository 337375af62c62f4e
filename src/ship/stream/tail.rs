//! The last rows of a stream, which stand in for the probe that shows an outer `G` to hold.
//!
//! While every signal is known, such a `G` that holds is pending only if the end cuts a window. So its
//! probe need not see any row but those of the last horizon, and those only when the stream ends.
//!
//! ```text
//! G F[0, 2] x > 0      t    0  1  2  3  4  5  6
//!                                    ^  ^            the formula's own stream vouches up to 4
//!                                    |               a `rise` at 4 looks at the row before
//! ```

use std::collections::VecDeque;

use super::sample::Sample;
use crate::logic::{
    Core, CoreFormula, CoreFormulaKind, Direction, Formula, FormulaKind, Interval, Quantifier,
    Term, TermKind,
};

/// Makes up for the rounding of times.
const MARGIN: f64 = 1.0 + 1e-3;

#[derive(Clone)]
pub struct Tail {
    horizon: f64,
    /// For each row, its time and then the value that each signal has.
    rows: VecDeque<f64>,
    latest: Vec<f64>,
    /// The time up to which no verdict needs the probe.
    pub vouched: f64,
}

/// How far ahead the subject of a showing looks, if a tail can stand in for it. `known` is the formula's
/// core for data with no gaps.
pub fn horizon(known: &Core, subject: &CoreFormula) -> Option<f64> {
    let initials = (known.source()).find_terms(|it| matches!(it.kind(), TermKind::Initial(_)));
    let has_memory = !initials.is_empty()
        || !known.inputs().iter().all(is_held_signal)
        || !subject.find_formulas(looks_back).is_empty();

    let horizon = known.with_formula(subject.clone()).horizon();
    (is_always(known.source()) && !has_memory && horizon.is_finite()).then_some(horizon)
}

fn is_held_signal(input: &Term) -> bool {
    input.as_signal().is_some() && !input.is_linear()
}

fn looks_back(formula: &CoreFormula) -> bool {
    match formula.kind() {
        CoreFormulaKind::Window(window) => window.direction == Direction::Past,
        CoreFormulaKind::Until(until) => until.direction == Direction::Past,
        _ => false,
    }
}

/// Whether it is a `G` over all of time.
fn is_always(formula: &Formula) -> bool {
    let FormulaKind::Window(window) = formula.kind() else {
        return false;
    };
    let Interval { low, high, open } = &window.interval;

    window.quantifier == Quantifier::ForAll
        && window.direction == Direction::Future
        && !open.low
        && low.literal() == Some(0.0)
        && high.literal() == Some(f64::INFINITY)
}

impl Tail {
    /// Each signal has its first value from the start.
    pub fn new(horizon: f64, tick: f64, first_values: Vec<f64>) -> Self {
        Self {
            horizon: horizon * MARGIN + 2.0 * tick,
            rows: VecDeque::new(),
            latest: first_values,
            vouched: f64::NEG_INFINITY,
        }
    }

    #[inline]
    pub fn take(&mut self, sample: Sample) {
        self.rows.push_back(sample.time);
        for (latest, value) in self.latest.iter_mut().zip(sample.values) {
            if !value.is_nan() {
                *latest = *value;
            }
            self.rows.push_back(*latest);
        }

        // The first row goes once the third can be vouched for, and is then the second.
        let width = 1 + self.latest.len();
        while let Some(&third) = self.rows.get(2 * width)
            && third + self.horizon < sample.time
        {
            self.vouched = third;
            for _ in 0..width {
                self.rows.pop_front();
            }
        }
    }

    pub fn samples(&mut self) -> impl Iterator<Item = Sample<'_>> {
        let rows = self.rows.make_contiguous().chunks(1 + self.latest.len());
        rows.map(|row| Sample {
            time: row[0],
            values: &row[1..],
            ..Sample::default()
        })
    }
}
