//! Turns a file's expressions into terms over the state, with every name written out.
//!
//! A name is worked out when it is first used, so definitions may come in any order. A constant
//! becomes a parameter of the model at that moment, and so comes after all that its default reads.
//!
//! ```text
//! const double slow = fast / 4;      parameter 1, with the default Parameter(0) / 4
//! const double fast = 2;             parameter 0
//! formula is_up = a = 1;             Input(0) == 1, wherever it is used
//! ```

use std::collections::HashMap;

use super::domains::{self, Failure};
use super::expression::{Expression, Form};
use super::functions::{Call, operate};
use super::language::Language;
use super::laws::Participants;
use super::scope::{Declaration, Meaning, Renaming, Scope};
use super::tokens::Token;
use super::value::{Type, Value};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{CoreFormula, CoreTerm, Function};
use crate::stochastic::model::limits::{past_limit, too_large};
use crate::stochastic::model::network::{Model, Parameter};
use crate::stochastic::model::reaction::indicator;

/// How far a name has been worked out.
#[derive(Clone)]
enum Progress {
    Started,
    Done(Resolved),
}

#[derive(Clone)]
struct Resolved {
    value: Value,
    is_integer: bool,
    /// The ways in which a formula can fail, wherever it is used.
    failures: Vec<Failure>,
}

pub struct Lowering<'a> {
    language: Language,
    pub scope: Scope<'a>,
    /// Formulas are kept apart, since each copied module reads them anew.
    formulas: HashMap<&'a str, Progress>,
    other_names: HashMap<&'a str, Progress>,
    /// The Bio-PEPA reaction whose rate is being read.
    pub reaction: Option<Participants>,
    /// Each comes after those that its default reads.
    pub parameters: Vec<Parameter>,
    failures: Vec<Failure>,
    depth: u32,
    operators: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            scope: Scope::default(),
            formulas: HashMap::new(),
            other_names: HashMap::new(),
            reaction: None,
            parameters: Vec::new(),
            failures: Vec::new(),
            depth: 0,
            operators: 0,
        }
    }

    /// The ways in which the expressions that were read since the last call can fail.
    pub fn take_failures(&mut self) -> Vec<Failure> {
        std::mem::take(&mut self.failures)
    }

    /// From now on names are read as in a copied module.
    pub fn rename(&mut self, renaming: Renaming<'a>) {
        self.scope.renaming = renaming;
        self.formulas = HashMap::new();
    }

    /// Counts work, since copied modules and their products can be far larger than the file.
    pub fn spend(&mut self, operators: usize, span: Span) -> Result<()> {
        self.operators += operators;
        if self.operators > Model::MAX_OPERATORS {
            return Err(past_limit(span, Model::MAX_OPERATORS, "operators"));
        }
        Ok(())
    }

    pub fn number(&mut self, expression: &Expression<'a>) -> Result<CoreTerm> {
        self.lower(expression)?.number().cloned()
    }

    pub fn condition(&mut self, expression: &Expression<'a>) -> Result<CoreFormula> {
        self.lower(expression)?.condition().cloned()
    }

    /// A value as a species or a parameter holds it: a truth is 0 or 1.
    pub fn stored(&mut self, expression: &Expression<'a>, declared: Type) -> Result<CoreTerm> {
        match declared {
            Type::Bool => Ok(indicator(&self.condition(expression)?)),
            Type::Int | Type::Double => self.number(expression),
        }
    }

    pub fn constant(&mut self, expression: &Expression<'a>, declared: Type) -> Result<CoreTerm> {
        let value = self.stored(expression, declared)?;
        if value.has_signal() {
            let message = "this must be constant, but it reads the state";
            return Err(Diagnostic::error(expression.span, message));
        }
        Ok(value)
    }

    /// The value of a name where it is used.
    pub fn resolve(&mut self, written: Token<'a>) -> Result<Value> {
        let span = written.span;
        let declaration = self.scope.find(written)?;
        let name = declaration.name.text;

        match self.progress(declaration).get(name).cloned() {
            Some(Progress::Done(resolved)) => {
                // Formulas that use each other can double their failures at each level.
                self.spend(resolved.failures.len(), span)?;
                self.failures.extend(resolved.failures);
                Ok(resolved.value.at(span))
            }
            // The name has been reached again on the way through its own definition.
            Some(Progress::Started) => {
                let message = format!("`{name}` is defined by itself");
                Err(Diagnostic::error(span, message))
            }
            None => {
                self.progress(declaration).insert(name, Progress::Started);
                let resolved = self.define(declaration, span)?;
                let value = resolved.value.at(span);
                self.progress(declaration)
                    .insert(name, Progress::Done(resolved));
                Ok(value)
            }
        }
    }

    fn progress(&mut self, declaration: Declaration) -> &mut HashMap<&'a str, Progress> {
        match declaration.meaning {
            Meaning::Formula(_) => &mut self.formulas,
            _ => &mut self.other_names,
        }
    }

    /// Works a name out, at its first use.
    fn define(&mut self, declaration: Declaration<'a>, span: Span) -> Result<Resolved> {
        // A definition is no part of the rate that happens to use it first.
        let reaction = self.reaction.take();
        let earlier_failures = self.failures.len();
        let value = self.definition(declaration, span)?;
        self.reaction = reaction;

        // A constant fails once, for the whole model, and so keeps no failures for its later uses.
        let mut failures = Vec::new();
        let is_integer = match declaration.meaning {
            Meaning::Species(_, declared) | Meaning::Constant(declared, _) => declared == Type::Int,
            Meaning::Variable(_) => false,
            Meaning::Formula(expression) => {
                failures = self.failures[earlier_failures..].to_vec();
                self.is_integer(expression)
            }
        };
        Ok(Resolved {
            value,
            is_integer,
            failures,
        })
    }

    fn definition(&mut self, declaration: Declaration<'a>, span: Span) -> Result<Value> {
        match declaration.meaning {
            Meaning::Species(index, declared) => {
                Ok(Value::of_stored(CoreTerm::input(index, span), declared))
            }
            Meaning::Formula(expression) => self.lower(expression),
            Meaning::Constant(declared, default) => {
                let default = default.map(|it| self.constant(it, declared)).transpose()?;
                self.parameter(declaration.name, default, declared)
            }
            Meaning::Variable(expression) => {
                let value = self.number(expression)?;
                // A script can set only what does not depend on the state.
                if value.has_signal() {
                    return Ok(Value::Number(value));
                }
                self.parameter(declaration.name, Some(value), Type::Double)
            }
        }
    }

    fn parameter(
        &mut self,
        name: Token,
        default: Option<CoreTerm>,
        declared: Type,
    ) -> Result<Value> {
        let index = self.parameters.len();
        if index == Model::MAX_PARAMETERS {
            return Err(past_limit(name.span, Model::MAX_PARAMETERS, "parameters"));
        }

        self.parameters.push(Parameter {
            name: name.text.into(),
            default,
            whole: declared != Type::Double,
            span: name.span,
        });
        let stored = CoreTerm::parameter(index, name.span);
        Ok(Value::of_stored(stored, declared))
    }

    fn lower(&mut self, expression: &Expression<'a>) -> Result<Value> {
        let head = expression.head;
        self.spend(1, expression.span)?;

        // Names lead on to their definitions, so this can go deeper than any one expression.
        self.depth += 1;
        if self.depth > CoreTerm::MAX_DEPTH {
            return Err(too_large(head.span));
        }
        let value = match (expression.form, head.text) {
            (Form::Number, digits) => {
                let number = digits.parse().unwrap_or(f64::NAN);
                Value::Number(CoreTerm::number(number, head.span))
            }
            (Form::Name, "true") => Value::Condition(CoreFormula::truth(true, head.span)),
            (Form::Name, "false") => Value::Condition(CoreFormula::truth(false, head.span)),
            (Form::Name, _) => self.resolve(head)?,
            (Form::Call, _) => Value::Number(self.call(expression)?),
            _ => self.operator(expression)?,
        };
        self.depth -= 1;

        // A short expression can still be huge once its names are written out.
        if value.is_too_large() {
            return Err(too_large(expression.span));
        }
        Ok(value.at(expression.span))
    }

    fn operator(&mut self, expression: &Expression<'a>) -> Result<Value> {
        let mut operands: Vec<Value> = Vec::new();
        for written in &expression.operands {
            let earlier_failures = self.failures.len();
            let operand = self.lower(written)?;

            // An operand that is not evaluated, as after `false &`, cannot fail.
            if let Some(condition) = evaluated_if(expression.form, &operands) {
                self.spend(self.failures.len() - earlier_failures, expression.span)?;
                for failure in &mut self.failures[earlier_failures..] {
                    *failure = failure.only_if(&condition);
                }
            }
            operands.push(operand);
        }

        let value = operate(expression.form, &operands)?;
        if expression.form == Form::Arithmetic(Function::Power) {
            self.note_power(expression, value.number()?, operands[1].number()?);
        }
        Ok(value)
    }

    fn call(&mut self, expression: &Expression<'a>) -> Result<CoreTerm> {
        let mut arguments = Vec::new();
        for argument in &expression.operands {
            arguments.push(self.number(argument)?);
        }

        // A copied module may rename a function as it does a variable.
        let function = self.scope.renamed(expression.head).text;
        let call = Call {
            language: self.language,
            function,
            arguments: &arguments,
            written: expression,
            reaction: self.reaction.as_ref(),
        };
        let value = call.value()?;

        // The call has been accepted, so the function has its right number of arguments.
        let span = expression.span;
        match (self.language, function) {
            (_, "pow") => self.note_power(expression, &value, &arguments[1]),
            (Language::Prism, "floor" | "ceil" | "round") => {
                let failure = domains::of_rounding(function, &arguments[0], span);
                self.failures.extend(failure);
            }
            (Language::Prism, "mod") => {
                self.check_modulo(expression)?;
                let failure = domains::of_modulo(&arguments[1], span);
                self.failures.extend(failure);
            }
            _ => {}
        }
        Ok(value)
    }

    fn note_power(&mut self, written: &Expression<'a>, power: &CoreTerm, exponent: &CoreTerm) {
        if self.language == Language::Prism && self.is_integer(written) {
            let failures = domains::of_integer_power(power, exponent, written.span);
            self.failures.extend(failures);
        }
    }

    fn check_modulo(&self, call: &Expression<'a>) -> Result<()> {
        let Some(double) = call.operands.iter().find(|it| !self.is_integer(it)) else {
            return Ok(());
        };
        let message = "`mod` needs integers, but this is a `double`";
        Err(Diagnostic::error(double.span, message).hint("`floor` makes an integer of it"))
    }

    /// Whether an expression that has been lowered has PRISM's type `int`.
    fn is_integer(&self, expression: &Expression<'a>) -> bool {
        let head = expression.head;
        let operands = &expression.operands;
        match expression.form {
            Form::Number => head.text.bytes().all(|byte| byte.is_ascii_digit()),
            Form::Name => {
                let formula = self.formulas.get(head.text);
                let found = formula.or_else(|| self.other_names.get(self.scope.renamed(head).text));
                matches!(found, Some(Progress::Done(resolved)) if resolved.is_integer)
            }
            Form::Call => match self.scope.renamed(head).text {
                "floor" | "ceil" | "round" | "mod" => true,
                "pow" | "min" | "max" => self.are_integers(operands),
                _ => false,
            },

            // In PRISM even `4 / 2` is a `double`.
            Form::Arithmetic(Function::Divide) => false,
            Form::Arithmetic(_) | Form::Negate => self.are_integers(operands),
            Form::Conditional => self.are_integers(&operands[1..]),
            _ => false,
        }
    }

    fn are_integers(&self, expressions: &[Expression<'a>]) -> bool {
        expressions.iter().all(|it| self.is_integer(it))
    }
}

/// The condition under which an operator evaluates the operand that follows some `earlier` ones.
/// `None` is always.
fn evaluated_if(form: Form, earlier: &[Value]) -> Option<CoreFormula> {
    // A number where a condition should be is reported once all operands have been read.
    let Some(Value::Condition(first)) = earlier.first() else {
        return None;
    };
    match (form, earlier.len()) {
        (Form::And | Form::Implies | Form::Conditional, 1) => Some(first.clone()),
        (Form::Or, 1) | (Form::Conditional, 2) => Some(first.not()),
        _ => None,
    }
}
