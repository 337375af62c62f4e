//! The value of a term, or of a condition with no temporal operator, at each sample.
//!
//! A condition gives 1 or 0, or NaN if a term in it is NaN.

use std::ops::Range;

use super::function::Function;
use super::lowered::{CoreFormula, CoreFormulaKind, CorePart, CoreTerm, CoreTermKind};
use super::operators::Choice;
use super::time::Tick;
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
    /// A value for each row, for each input.
    pub columns: Vec<&'a [f64]>,
}

struct Evaluator<'a, Arithmetic> {
    samples: &'a Samples<'a>,
    arguments: &'a [f64],
    apply: Arithmetic,
}

impl<K: NodeKind<Term = CoreTermKind, Formula = CoreFormulaKind>> Tree<K> {
    pub fn values(&self, samples: &Samples, arguments: &[f64], rows: Range<usize>) -> Vec<f64> {
        self.as_part().values(samples, arguments, rows)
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
    pub fn values(self, samples: &Samples, arguments: &[f64], rows: Range<usize>) -> Vec<f64> {
        let evaluator = Evaluator {
            samples,
            arguments,
            apply: Function::apply,
        };

        match self {
            Part::Term(term) => evaluator.term(term, rows),
            Part::Formula(condition) => evaluator.condition(condition, rows),
        }
    }
}

impl CoreTerm {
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

impl<Arithmetic: Fn(Function, f64, f64) -> f64> Evaluator<'_, Arithmetic> {
    fn term(&self, term: &CoreTerm, rows: Range<usize>) -> Vec<f64> {
        match term.kind() {
            CoreTermKind::Number(literal) => vec![literal.0; rows.len()],
            CoreTermKind::Parameter(index) => vec![self.arguments[*index]; rows.len()],
            CoreTermKind::Input(index) => self.samples.columns[*index][rows].to_vec(),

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

            CoreTermKind::Initial(operand) => vec![self.at_row(operand, 0); rows.len()],
            CoreTermKind::Final(operand) => {
                let last = self.samples.ticks.len().saturating_sub(1);
                vec![self.at_row(operand, last); rows.len()]
            }
        }
    }

    fn at_row(&self, term: &CoreTerm, row: usize) -> f64 {
        self.term(term, row..row + 1)[0]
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
