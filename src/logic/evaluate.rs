//! The value of a term, or of a condition with no temporal operator, at each sample.
//!
//! A condition gives 1 or 0, or NaN if a term in it is NaN.

use std::ops::{Range, RangeInclusive};

use super::function::Function;
use super::lines::interpolate;
use super::lowered::{CoreFormula, CoreFormulaKind, CorePart, CoreTerm, CoreTermKind};
use super::operators::Choice;
use super::time::{Tick, rows_through};
use super::translate::unsampled;
use super::tree::{NodeKind, Part, Tree};
use super::written::{Formula, Term};

/// This many rows of each operand fit in the first-level cache.
const BLOCK_ROWS: usize = 1024;

/// One trace or window, as a monitor sees it.
#[derive(Clone, Debug, Default)]
pub struct Samples<'a> {
    /// The time of each row, increasing. The first is at or before `origin`, the rest after it.
    pub ticks: &'a [i64],
    /// The tick that counts as time 0.
    pub origin: i64,
    /// The last instant, at or after the last row.
    pub end: i64,
    /// For a window that ends between two rows of its trace, the tick of the later. Else 0.
    pub next_tick: i64,
    pub tick: Tick,
    /// A value for each row, for each input. One that says what a line approaches needs a value only
    /// for each of the `stretches`.
    pub columns: Vec<&'a [f64]>,
}

impl Samples<'_> {
    /// Points `part` at some ticks of these, and on to the next row at each side.
    pub fn narrow(&self, ticks: RangeInclusive<i64>, part: &mut Self) {
        let [from, to] = [ticks.start(), ticks.end()].map(|it| self.end.min(*it).max(self.origin));
        let first = rows_through(self.ticks, from) - 1;
        let last = rows_through(self.ticks, to - 1);

        part.origin = self.ticks[first].max(self.origin);
        part.tick = self.tick;
        (part.end, part.next_tick) = match self.ticks.get(last) {
            Some(tick) => (*tick, 0),
            None => (self.end, self.next_tick),
        };

        part.ticks = &self.ticks[first..self.ticks.len().min(last + 1)];
        part.columns.clear();
        for column in &self.columns {
            part.columns
                .push(&column[first..column.len().min(last + 1)]);
        }
    }

    /// How many rows have another after them, in the whole trace.
    pub fn stretches(&self) -> usize {
        let has_next = self.ticks.last().is_none_or(|last| *last < self.next_tick);
        self.ticks.len() - usize::from(!has_next)
    }
}

struct Evaluator<'a, Arithmetic> {
    samples: &'a Samples<'a>,
    arguments: &'a [f64],
    apply: Arithmetic,
    /// A row before this tick is read at it.
    earliest: i64,
}

impl<K: NodeKind<Term = CoreTermKind, Formula = CoreFormulaKind>> Tree<K> {
    pub fn values(&self, samples: &Samples, arguments: &[f64], rows: Range<usize>) -> Vec<f64> {
        self.as_part().values(samples, arguments, rows)
    }

    /// The value at a tick of the trace, which may lie between rows.
    pub fn value_at(&self, samples: &Samples, arguments: &[f64], tick: i64) -> f64 {
        self.as_part().value_at(samples, arguments, tick)
    }

    /// The values at every row, computed a block at a time.
    pub fn stream(&self, samples: &Samples, arguments: &[f64]) -> impl Iterator<Item = f64> {
        let rows = samples.ticks.len();
        (0..rows).step_by(BLOCK_ROWS).flat_map(move |first| {
            let block = first..rows.min(first + BLOCK_ROWS);
            self.values(samples, arguments, block)
        })
    }
}

impl CorePart<'_> {
    /// The first row is read at time 0, if it lies before that.
    pub fn values(self, samples: &Samples, arguments: &[f64], rows: Range<usize>) -> Vec<f64> {
        self.values_from(samples, arguments, rows, samples.origin)
    }

    pub fn value_at(self, samples: &Samples, arguments: &[f64], tick: i64) -> f64 {
        let row = rows_through(samples.ticks, tick) - 1;
        self.values_from(samples, arguments, row..row + 1, tick)[0]
    }

    /// The value that is approached at a tick, which is not the first.
    pub fn value_before(self, samples: &Samples, arguments: &[f64], tick: i64) -> f64 {
        let row = rows_through(samples.ticks, tick - 1) - 1;
        self.values_from(samples, arguments, row..row + 1, tick)[0]
    }

    fn values_from(
        self,
        samples: &Samples,
        arguments: &[f64],
        rows: Range<usize>,
        earliest: i64,
    ) -> Vec<f64> {
        let evaluator = Evaluator {
            samples,
            arguments,
            apply: Function::apply,
            earliest,
        };

        match self {
            Part::Term(term) => evaluator.term(term, rows),
            Part::Formula(condition) => evaluator.condition(condition, rows),
        }
    }
}

impl CoreTerm {
    /// The values of a term with no parameter at some rising ticks of the trace.
    pub fn values_at(&self, samples: &Samples, ticks: &[i64]) -> Vec<f64> {
        if self.slopes() {
            return ticks
                .iter()
                .map(|tick| self.value_at(samples, &[], *tick))
                .collect();
        }

        let at_rows: Vec<f64> = self.stream(samples, &[]).collect();
        let mut row = 0;
        let held = ticks.iter().map(|tick| {
            while samples.ticks.get(row + 1).is_some_and(|next| next <= tick) {
                row += 1;
            }
            at_rows[row]
        });
        held.collect()
    }

    /// The value of a term with no input, in `f64`.
    pub fn value(&self, arguments: &[f64]) -> f64 {
        self.values(&Samples::default(), arguments, 0..1)[0]
    }

    /// The value of a term with no input, in decimals, as bounds are computed.
    pub fn decimal_value(&self, arguments: &[f64]) -> f64 {
        let evaluator = Evaluator {
            samples: &Samples::default(),
            arguments,
            apply: Function::apply_in_decimals,
            earliest: 0,
        };
        evaluator.term(self, 0..1)[0]
    }
}

impl CoreFormula {
    pub fn value(&self, arguments: &[f64]) -> f64 {
        self.values(&Samples::default(), arguments, 0..1)[0]
    }
}

impl Term {
    /// The value of a term with no signal, in `f64`.
    pub fn value(&self, arguments: &[f64]) -> f64 {
        self.without_samples().value(arguments)
    }

    /// The value of a term with no signal, in decimals, as bounds are computed.
    pub fn decimal_value(&self, arguments: &[f64]) -> f64 {
        // Nearly every bound is a bare number.
        self.literal()
            .unwrap_or_else(|| self.without_samples().decimal_value(arguments))
    }
}

impl Formula {
    pub fn value(&self, arguments: &[f64]) -> f64 {
        self.to_core(unsampled).value(arguments)
    }
}

impl<Arithmetic: Copy + Fn(Function, f64, f64) -> f64> Evaluator<'_, Arithmetic> {
    fn term(&self, term: &CoreTerm, rows: Range<usize>) -> Vec<f64> {
        match term.kind() {
            CoreTermKind::Number(literal) => vec![literal.0; rows.len()],
            CoreTermKind::Parameter(index) => vec![self.arguments[*index]; rows.len()],
            CoreTermKind::Input(index) => {
                // The last row may have no value that it approaches.
                let column = self.samples.columns[*index];
                let mut values = column[rows.start..rows.end.min(column.len())].to_vec();
                values.resize(rows.len(), f64::NAN);
                values
            }
            CoreTermKind::Line(start, end) => self.line(start, end, rows),

            CoreTermKind::Unary(function, operand) => {
                let operand = self.term(operand, rows);
                map(operand, |value| (self.apply)(*function, value, 0.0))
            }
            CoreTermKind::Binary(function, left, right) => {
                let left = self.term(left, rows.clone());
                let right = self.term(right, rows);
                zip(left, right, |a, b| (self.apply)(*function, a, b))
            }
            CoreTermKind::If(choice) => self.choice(choice, rows),

            CoreTermKind::Initial(operand) => {
                vec![self.at(operand, 0, self.samples.origin); rows.len()]
            }
            CoreTermKind::Final(operand) => {
                let last = self.samples.ticks.len().saturating_sub(1);
                vec![self.at(operand, last, self.samples.end); rows.len()]
            }
        }
    }

    /// The value at a tick, which is in the stretch of a row.
    fn at(&self, term: &CoreTerm, row: usize, earliest: i64) -> f64 {
        Self { earliest, ..*self }.term(term, row..row + 1)[0]
    }

    fn line(&self, start: &CoreTerm, end: &CoreTerm, rows: Range<usize>) -> Vec<f64> {
        let Samples { ticks, .. } = self.samples;
        let row = rows.start;
        let mut values = self.term(start, rows);

        if let Some(first) = values.first_mut()
            && row < self.samples.stretches()
            && ticks[row] < self.earliest
        {
            let next = ticks.get(row + 1).unwrap_or(&self.samples.next_tick);
            let last = self.term(end, row..row + 1)[0];
            *first = interpolate(*first, last, self.earliest - ticks[row], next - ticks[row]);
        }
        values
    }

    fn choice(&self, choice: &Choice<CoreTerm, CoreFormula>, rows: Range<usize>) -> Vec<f64> {
        let condition = self.condition(&choice.condition, rows.clone());
        let then = self.term(&choice.then, rows.clone());
        let otherwise = self.term(&choice.otherwise, rows.clone());

        let chosen = (0..rows.len()).map(|row| match condition[row] {
            1.0 => then[row],
            0.0 => otherwise[row],
            _ => f64::NAN,
        });
        chosen.collect()
    }

    fn condition(&self, condition: &CoreFormula, rows: Range<usize>) -> Vec<f64> {
        match condition.kind() {
            CoreFormulaKind::Truth(holds) => vec![f64::from(*holds); rows.len()],
            CoreFormulaKind::Flag(term) => {
                let values = self.term(term, rows);
                map(values, |value| truth(value != 0.0, [value]))
            }
            CoreFormulaKind::Compare(relation, left, right) => {
                let left = self.term(left, rows.clone());
                let right = self.term(right, rows);
                zip(left, right, |a, b| truth(relation.holds(a, b), [a, b]))
            }

            // As arithmetic on 0 and 1, the connectives pass NaN on.
            CoreFormulaKind::Not(operand) => map(self.condition(operand, rows), |a| 1.0 - a),
            CoreFormulaKind::And(left, right) => {
                let left = self.condition(left, rows.clone());
                zip(left, self.condition(right, rows), |a, b| a * b)
            }
            CoreFormulaKind::Or(left, right) => {
                let left = self.condition(left, rows.clone());
                zip(left, self.condition(right, rows), |a, b| a + b - a * b)
            }

            // A temporal operator has no value at one sample.
            _ => vec![f64::NAN; rows.len()],
        }
    }
}

fn truth<const N: usize>(holds: bool, operands: [f64; N]) -> f64 {
    if operands.iter().any(|operand| operand.is_nan()) {
        f64::NAN
    } else {
        f64::from(holds)
    }
}

fn map(mut values: Vec<f64>, change: impl Fn(f64) -> f64) -> Vec<f64> {
    for value in &mut values {
        *value = change(*value);
    }
    values
}

fn zip(mut left: Vec<f64>, right: Vec<f64>, combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    for (a, b) in left.iter_mut().zip(right) {
        *a = combine(*a, b);
    }
    left
}
