//! The checker's state, and how it reports errors and adds steps.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::index::Index;
use crate::base::diagnostic::{Diagnostic, Result, Severity, Sources, Span};
use crate::language::build::{Errors, ExpansionBudget, Operation};
use crate::language::host::ScriptReader;
use crate::language::program::{
    Action, FileUse, Names, Operand, Scope, Section, Slot, Slots, Step,
};
use crate::language::value::{Type, Value};
use crate::logic::Term;
use crate::stochastic::model::{Amount, Distribution};

/// Everything that checking needs from outside.
pub struct Environment<'a> {
    /// Imports and model files are added to these.
    pub sources: &'a mut Sources,
    pub reader: &'a mut dyn ScriptReader,
    pub builtins: &'static [Section],
    /// The names that earlier inputs have left.
    pub scope: Scope,
}

pub struct Checker<'a> {
    pub sources: &'a mut Sources,
    pub reader: &'a mut dyn ScriptReader,
    pub builtins: &'static [Section],
    pub scope: Scope,
    pub modules: HashMap<PathBuf, Module>,
    /// Where this input and its imports declare each of their requirements.
    pub requirement_spans: HashMap<String, Span>,
    pub surroundings: Surroundings,
    /// How deep the present expression is nested.
    pub depth: u32,

    /// Those of the present statement.
    pub steps: Vec<Step>,
    pub model_paths: Vec<FileUse>,
    /// The slots whose values come from a `join`, and so may have facts.
    pub joined_slots: HashSet<usize>,
    outlines: Slots,
    budget: ExpansionBudget,

    pub index: Index,
    pub diagnostics: Vec<Diagnostic>,
    /// A part is sound if this is the same after it as before.
    pub error_count: usize,
}

/// A file that has been imported.
pub enum Module {
    BeingChecked,
    Checked(Names),
}

/// What the present expression is a part of.
pub enum Surroundings {
    Statement,
    TemplateBody,
    /// The rate of a reaction with these reactants.
    Rate(Vec<Amount<Term>>),
    /// The size of a burst or what an event assigns, with the random numbers found in it so far.
    Change(Vec<RandomNumber>),
}

/// A call such as `geometric(b)`.
pub struct RandomNumber {
    pub distribution: Distribution,
    pub arguments: Vec<Operand>,
    pub span: Span,
}

impl<'a> Checker<'a> {
    pub fn new(environment: Environment<'a>) -> Self {
        Self {
            sources: environment.sources,
            reader: environment.reader,
            builtins: environment.builtins,
            scope: environment.scope,
            modules: HashMap::new(),
            requirement_spans: HashMap::new(),
            surroundings: Surroundings::Statement,
            depth: 0,
            steps: Vec::new(),
            model_paths: Vec::new(),
            joined_slots: HashSet::new(),
            outlines: Slots::default(),
            budget: ExpansionBudget::default(),
            index: Index::default(),
            diagnostics: Vec::new(),
            error_count: 0,
        }
    }

    pub fn note(&mut self, diagnostic: Diagnostic) {
        if diagnostic.severity != Severity::Warning {
            self.error_count += 1;
        }

        // `signal x, y: float` has one fault, which is found once for each name.
        if self.diagnostics.last() != Some(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.note(error);
        None
    }

    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_or_else(|error| self.fail(error), Some)
    }

    /// The value as far as it is known without data. An opaque one is not looked into.
    pub fn outline(&self, operand: &Operand) -> Option<Value> {
        (!operand.ty().is_opaque()).then(|| self.outlines.read(operand))
    }

    /// Applies an operation now, and if an operand is not a constant, has the run apply it again.
    pub fn build(
        &mut self,
        operation: Operation,
        operands: Vec<Operand>,
        span: Span,
    ) -> Option<Operand> {
        let outlines: Vec<Value> = operands
            .iter()
            .map(|operand| self.outlines.read(operand))
            .collect();

        let value = match operation.apply(&outlines, span, &mut self.budget) {
            Ok(value) => value,
            Err(Errors(errors)) => {
                errors.into_iter().for_each(|error| self.note(error));
                return None;
            }
        };
        // Nothing that the run could learn would change it, so it needs no step.
        if operands.iter().all(|each| each.as_constant().is_some()) {
            return Some(Operand::Constant(value));
        }

        // The value is only an outline. It serves the checks of the steps that come after.
        let action = Action::Build {
            operation: Box::new(operation),
            operands,
        };
        Some(self.add_step(Step { action, span }, value.ty(), Some(value)))
    }

    /// Gives the slot that the step fills.
    pub fn add_step(&mut self, step: Step, ty: Type, outline: Option<Value>) -> Operand {
        self.steps.push(step);
        let index = self.outlines.push(outline);
        Operand::Slot(Slot { index, ty })
    }
}
