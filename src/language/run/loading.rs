//! When the files of a `load` are read.
//!
//! Most often that is at once, so that a bad file is an error of the line that names it. But `test`
//! reads them itself, a few at a time and past any that are bad, so a load that the program tests
//! stays unread. Should another query need it, it is read then, and fails as it would have.

use crate::base::diagnostic::{Diagnostic, Result, Severity};
use crate::data::traces::ColumnRef;
use crate::language::host::{Input, Runtime};
use crate::language::program::{Action, Operand, Program};
use crate::language::signature::Expected;
use crate::language::value::Value;
use crate::logic::Term;

/// What a program asks of the value of one step. Where it asks several, the greatest counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    /// It only gives it a name.
    #[default]
    Named,
    Read,
    Tested,
}

/// One for each step.
pub fn demands(program: &Program) -> Vec<Demand> {
    let mut demands = vec![Demand::Named; program.steps().count()];
    for step in program.steps() {
        let Action::Call(call) = &step.action else {
            continue;
        };

        for (parameter, argument) in call.builtin.signature.parameters().zip(&call.arguments) {
            let demand = match parameter.expected {
                Expected::Logs => Demand::Tested,
                _ => Demand::Read,
            };
            for slot in argument.value.iter().flat_map(Operand::slots) {
                demands[slot] = demands[slot].max(demand);
            }
        }
    }

    let outputs = program.statements.iter().flat_map(|it| &it.output);
    for slot in outputs.flat_map(|output| output.value.slots()) {
        demands[slot] = demands[slot].max(Demand::Read);
    }
    demands
}

/// The columns that the signals in scope read as numbers, so that a load need parse no others.
pub fn signal_columns(program: &Program) -> Vec<ColumnRef> {
    let layers = program.scope.layers().into_iter();
    let operands = layers.flat_map(|names| names.values.values().flatten());
    let terms = operands.flat_map(|operand| match operand.as_constant() {
        Some(Value::Term(term)) => vec![term],
        // A Boolean signal is a formula.
        Some(Value::Formula(formula)) => formula.signals(),
        _ => Vec::new(),
    });

    let signals = terms.filter_map(Term::as_signal);
    signals
        .filter(|signal| signal.word.is_none())
        .map(|signal| signal.source().0)
        .collect()
}

/// The value that a step leaves in its slot.
pub fn settle(runtime: &Runtime, value: Value, demand: Demand) -> Result<Value> {
    let Value::Logs(logs) = &value else {
        return Ok(value);
    };
    if demand == Demand::Tested && logs.can_be_read_again() {
        return Ok(value);
    }

    let error = match read(runtime, value.clone()) {
        Ok(traces) => return Ok(traces),
        Err(error) => error,
    };

    // In the REPL or a notebook, `test` comes in a later input, which needs the name.
    let may_be_tested = demand == Demand::Named
        && runtime.input == Input::Text
        && logs.can_be_read_again()
        && logs.is_partly_readable();
    if !may_be_tested {
        return Err(error);
    }

    runtime.warn(&Diagnostic {
        severity: Severity::Warning,
        ..error.hint("only `test` can use these traces: it reports each file that cannot be read")
    });
    Ok(value)
}

/// The same value, with any logs in it read.
pub fn read(runtime: &Runtime, value: Value) -> Result<Value> {
    match value {
        Value::Logs(logs) => Ok(logs.traces(&mut |warning| runtime.warn(&warning))?.into()),
        Value::List(mut items) => {
            for item in &mut items {
                item.value = read(runtime, item.value.clone())?;
            }
            Ok(Value::List(items))
        }
        other => Ok(other),
    }
}
