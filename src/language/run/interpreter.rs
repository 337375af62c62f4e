//! Takes a program's steps in order, and prints what its queries give.

use std::time::Instant;
use std::vec;

use super::binding::bind_arguments;
use super::loading::{self, Demand};
use super::store::Store;
use crate::base::diagnostic::{Result, Span};
use crate::language::build::{Errors, ExpansionBudget, check_size};
use crate::language::host::Runtime;
use crate::language::program::{
    Action, Argument, Arguments, Call, Export, Program, Scope, Statement, Step,
};
use crate::language::signature::{Expected, FileKind};
use crate::language::value::Value;

/// What a program leaves.
pub struct Outcome {
    /// Every name in it stands for a constant.
    pub scope: Scope,
    pub exports: Vec<Export<Value>>,
    /// The value of the last query.
    pub last: Option<Value>,
}

struct Interpreter<'a, 'r> {
    runtime: &'a mut Runtime<'r>,
    store: Store,
    /// For each step that is yet to be taken, what the program asks of its value.
    demands: vec::IntoIter<Demand>,
    budget: ExpansionBudget,
}

/// Stops at the first step that fails.
pub fn run(program: Program, runtime: &mut Runtime) -> Result<Outcome, Errors> {
    note_files(&program, runtime);
    runtime.signal_columns = loading::signal_columns(&program);
    let mut interpreter = Interpreter {
        runtime,
        store: Store::new(&program),
        demands: loading::demands(&program).into_iter(),
        budget: ExpansionBudget::default(),
    };

    let mut last = None;
    for statement in &program.statements {
        last = interpreter.statement(statement)?.or(last);
    }

    // The session gets its names only now, so a failure above has changed none.
    let mut store = interpreter.store;
    let mut scope = program.scope;
    scope.resolve(|operand| store.read(operand));

    let exports = program.exports.into_iter().map(|export| Export {
        name: export.name,
        value: store.read(&export.value),
    });
    Ok(Outcome {
        scope,
        exports: exports.collect(),
        last,
    })
}

/// An early `save` must not destroy the data that a later line loads.
fn note_files(program: &Program, runtime: &mut Runtime) {
    runtime.inputs.forget_plans();
    for file in program.steps().flat_map(Step::files) {
        if file.kind == FileKind::Data {
            let folder = &runtime.sources.file(file.span.file).folder;
            runtime.inputs.note_planned(folder, &file.path);
        }
    }

    for file in &program.model_paths {
        let folder = &runtime.sources.file(file.span.file).folder;
        runtime.transcript.note_path(folder, &file.path);
    }
}

impl Interpreter<'_, '_> {
    /// Gives the value that it has printed, if any.
    fn statement(&mut self, statement: &Statement) -> Result<Option<Value>, Errors> {
        self.runtime.start_statement()?;
        let start = Instant::now();

        for step in &statement.steps {
            let value = self.step(step)?;
            let demand = self.demands.next().unwrap_or_default();
            self.store
                .push(loading::settle(self.runtime, value, demand)?);
        }

        let Some(output) = &statement.output else {
            return Ok(None);
        };
        let value = loading::read(self.runtime, self.store.read(&output.value))?;
        // The time is that of the work, and not of making and writing the table.
        let seconds = start.elapsed().as_secs_f64();
        self.runtime.print(&output.title, &value, seconds)?;
        Ok(Some(value))
    }

    fn step(&mut self, step: &Step) -> Result<Value, Errors> {
        match &step.action {
            Action::Build {
                operation,
                operands,
            } => {
                let values: Vec<Value> = operands
                    .iter()
                    .map(|operand| self.store.read(operand))
                    .collect();
                operation.apply(&values, step.span, &mut self.budget)
            }
            Action::Call(call) => {
                self.note_files(step);
                Ok(self.call(call, step.span)?)
            }
        }
    }

    /// This comes before the call, since a file that fails to load is still someone's data.
    fn note_files(&mut self, step: &Step) {
        let runtime = &mut *self.runtime;
        for file in step.files() {
            let folder = &runtime.sources.file(file.span.file).folder;
            runtime.transcript.note_path(folder, &file.path);
            if file.kind == FileKind::Data {
                runtime.inputs.note_loaded(folder, &file.path);
            }
        }
    }

    fn call(&mut self, call: &Call, span: Span) -> Result<Value> {
        let mut values = Vec::new();
        for (parameter, argument) in call.builtin.signature.parameters().zip(&call.arguments) {
            let value = argument.value.as_ref().map(|it| self.store.read(it));
            values.push(Argument {
                value: match value {
                    Some(value) if parameter.expected != Expected::Logs => {
                        Some(loading::read(self.runtime, value)?)
                    }
                    other => other,
                },
                span: argument.span,
            });
        }

        bind_arguments(&mut values)?;
        let value = (call.builtin.run)(self.runtime, Arguments { span, values })?;

        // A learned formula is held to the limits of a written one.
        check_size(&value, span)?;
        Ok(value)
    }
}
