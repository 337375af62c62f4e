//! Whether a condition holds, for each trace or each row of a table.

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::short_traces_warning;
use crate::language::host::Runtime;
use crate::language::value::{RowCondition, Value};
use crate::logic::Formula;
use crate::mining::tables::Evaluator;

/// Whether each trace satisfies a formula, which is written at `span`.
pub fn verdicts(
    runtime: &Runtime,
    traces: &Traces,
    formula: &Formula,
    span: Span,
) -> Result<Vec<bool>> {
    let verdicts = runtime.runner().judge(traces, formula)?;
    runtime.warn_of_all(short_traces_warning(span, verdicts.too_short));
    Ok(verdicts.holds)
}

/// The rows in which a condition holds. If they are those of some traces, it may ask about signals too.
pub fn rows_where(
    runtime: &Runtime,
    table: &Table,
    traces: Option<&Traces>,
    condition: &RowCondition,
) -> Result<Vec<usize>> {
    let truths = truths(runtime, table, traces, condition)?;
    Ok((0..table.len())
        .filter(|row| truths[*row] == Some(true))
        .collect())
}

/// Where the cells of a row do not decide the condition, it has `None`.
pub fn truths(
    runtime: &Runtime,
    table: &Table,
    traces: Option<&Traces>,
    condition: &RowCondition,
) -> Result<Vec<Option<bool>>> {
    let rows = table.len();
    let span = condition.expression.span;

    let mut given = Vec::new();
    for value in &condition.given {
        given.push(match (value, traces) {
            (Value::Text(text), _) => Column::Categories(vec![text.clone()], vec![0; rows]),
            (Value::Term(length), Some(traces)) => {
                Column::Numbers(vec![traces.bind(length)?.decimal_value(&[]); rows])
            }
            (Value::Term(length), None) if length.has_length() => {
                let message = "this length has a unit, but the numbers of a table have none";
                let hint = "write a plain number: a result is in its traces' own unit";
                return Err(Diagnostic::error(length.span(), message).hint(hint));
            }
            (Value::Term(number), _) => Column::Numbers(vec![number.decimal_value(&[]); rows]),
            (Value::Formula(formula), _) if formula.is_constant() => {
                Column::Truths(vec![formula.value(&[]) == 1.0; rows])
            }
            (Value::Formula(formula), Some(traces)) => {
                Column::Truths(verdicts(runtime, traces, formula, span)?)
            }
            _ => {
                return Err(Diagnostic::error(
                    span,
                    "the rows of a table have no signals",
                ));
            }
        });
    }

    let mut evaluator = Evaluator::new(table, &given);
    let truths = evaluator.truths(&condition.expression)?;
    runtime.warn_of_all(evaluator.warnings);
    Ok(truths)
}
