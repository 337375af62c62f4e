//! Templates: their declarations, their ranges and their calls.

use super::arguments::Parameters;
use super::checker::{Checker, Surroundings};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::build::{
    GivenArgument, Operation, TemplateCall, check_parameter_count, check_parameter_name, mismatch,
};
use crate::language::program::{Names, Operand};
use crate::language::signature::Expected;
use crate::language::syntax::ast::{self, Argument, Expr, ExprKind, Name};
use crate::language::value::{Type, Value};
use crate::logic::{
    Formula, FormulaKind, Parameter, Polarity, Range, Sort, Template, Term, TermKind, one_line,
};

impl Checker<'_> {
    pub(super) fn template(
        &mut self,
        name: &Name,
        written: &[ast::Parameter],
        body: &Expr,
    ) -> Option<Operand> {
        if let Err(error) = check_parameter_count(written.len(), name.span) {
            return self.fail(error);
        }
        let errors_before = self.error_count;

        let mut parameters = Vec::new();
        let mut ranges = Vec::new();
        for each in written {
            let parameter = self.parameter(each, &parameters);

            // The body is worth checking even if a range is wrong.
            let range = self.range(&each.range, parameter.sort, &each.name);
            ranges.push(range.unwrap_or(Operand::Constant(Value::Range(Range::default()))));
            parameters.push(parameter);
        }

        self.surroundings = Surroundings::TemplateBody;
        let defaults = self.define_parameters(&parameters, written);
        let body = self.template_body(body);
        self.surroundings = Surroundings::Statement;
        self.scope.parameters = Names::default();

        let body = body?;
        self.warn_of_unused(name, &parameters, [&body].into_iter().chain(&defaults));

        // It is built even after an error in a parameter, so that wrong signs are reported too.
        let operation = Operation::Template {
            name: name.text.clone(),
            parameters,
        };
        let operands = [vec![body], ranges, defaults].concat();
        let template = self.build(operation, operands, name.span);
        template.filter(|_| self.error_count == errors_before)
    }

    /// A parameter, as yet with no range.
    fn parameter(&mut self, written: &ast::Parameter, earlier: &[Parameter]) -> Parameter {
        let Name { text: name, span } = written.name.clone();
        let sort = self.sort(written.kind.as_ref());

        if let Err(error) = check_parameter_name(&name, earlier, span) {
            self.note(error);
        }

        let declared = written.sign.map(|is_plus| match is_plus {
            true => Polarity::Positive,
            false => Polarity::Negative,
        });
        Parameter {
            name,
            sort,
            declared,
            range: Range::default(),
            span,
        }
    }

    fn sort(&mut self, mark: Option<&Name>) -> Sort {
        let Some(mark) = mark else {
            return Sort::Number;
        };

        match mark.text.as_str() {
            "signal" => Sort::Signal,
            "formula" => Sort::Formula,
            other => {
                let message =
                    format!("a parameter can be marked `signal` or `formula`, not `{other}`");
                let hint = "a parameter with no mark is a number; its kind is inferred";
                self.note(Diagnostic::error(mark.span, message).hint(hint));
                Sort::Number
            }
        }
    }

    /// `in [low, high] by step`, after the `name` of a parameter.
    pub(super) fn range(&mut self, range: &ast::Range, sort: Sort, name: &Name) -> Option<Operand> {
        if sort != Sort::Number && (range.ends.is_some() || range.step.is_some()) {
            let message = format!("`{}` is not a number, so it has no range", name.text);
            return self.fail(Diagnostic::error(name.span, message));
        }

        let mut numbers = Vec::new();
        for end in range.ends.iter().flat_map(|(low, high)| [low, high]) {
            numbers.push(self.typed(end, Expected::Time(&Expected::Number), "the end of a range"));
        }
        if let Some(step) = &range.step {
            numbers.push(self.typed(
                step,
                Expected::Time(&Expected::Positive),
                "the step of a range",
            ));
        }

        let numbers = numbers.into_iter().collect::<Option<_>>()?;
        self.build(Operation::Range, numbers, name.span)
    }

    /// Gives the default of each, or `Value::Nothing`. A default sees the parameters before its own.
    fn define_parameters(
        &mut self,
        parameters: &[Parameter],
        written: &[ast::Parameter],
    ) -> Vec<Operand> {
        let mut defaults = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let place = format!("the default of `{}`", parameter.name);
            let default = written[index].default.as_ref();
            let default = default.and_then(|it| self.typed(it, expected_for(parameter), &place));
            defaults.push(default.unwrap_or(Operand::Constant(Value::Nothing)));

            let span = parameter.span;
            let leaf: Value = match parameter.sort {
                Sort::Number => Term::parameter(index, span).into(),
                Sort::Signal => Term::new(TermKind::SignalParameter(index), span).into(),
                Sort::Formula => Formula::new(FormulaKind::Parameter(index), span).into(),
            };
            let text = parameter.name.clone();
            self.define_parameter(&Name { text, span }, Operand::Constant(leaf));
        }
        defaults
    }

    /// A term, or else a formula.
    fn template_body(&mut self, body: &Expr) -> Option<Operand> {
        let value = self.expression(body)?;
        if value.ty().is_term() {
            return Some(value);
        }
        self.coerce(
            value,
            body.span,
            Expected::Formula,
            "the body of a template",
        )
    }

    /// `parts` are the body and the defaults.
    fn warn_of_unused<'a>(
        &mut self,
        name: &Name,
        parameters: &[Parameter],
        parts: impl Iterator<Item = &'a Operand>,
    ) {
        let parts: Vec<Formula> = parts
            .filter_map(|part| match self.outline(part)? {
                Value::Formula(formula) => Some(formula),
                Value::Term(term) => Some(term.flag()),
                _ => None,
            })
            .collect();

        for (index, parameter) in parameters.iter().enumerate() {
            if !parts.iter().any(|part| part.mentions(index)) {
                let message = format!(
                    "`{}` does not use its parameter `{}`",
                    name.text, parameter.name
                );
                self.note(Diagnostic::warning(parameter.span, message));
            }
        }
    }

    /// `template` is the outline of `callee`.
    pub(super) fn call_template(
        &mut self,
        callee: Operand,
        template: &Template,
        written: &[Argument],
        span: Span,
    ) -> Option<Operand> {
        let errors_before = self.error_count;
        let written: Vec<Argument> = written
            .iter()
            .map(|argument| as_step(argument, template).unwrap_or_else(|| argument.clone()))
            .collect();
        let parameters = Parameters {
            callee: &template.name,
            names: template.parameters.iter().map(|each| &*each.name).collect(),
            positional: template.parameters.len(),
        };

        let mut arguments = Vec::new();
        let mut operands = vec![Some(callee)];
        let matched = self.match_arguments(&parameters, &written);
        for (index, argument) in matched.into_iter().enumerate() {
            let Some(argument) = argument else { continue };
            operands.push(self.template_argument(template, index, argument));
            arguments.push(self.given_argument(index, argument));
        }

        let operands = operands.into_iter().collect::<Option<_>>()?;
        // With an argument left out, the template would seem to have a free parameter.
        if self.error_count != errors_before {
            return None;
        }
        let call = TemplateCall {
            arguments,
            is_inside_template: matches!(self.surroundings, Surroundings::TemplateBody),
        };
        self.build(Operation::CallTemplate(call), operands, span)
    }

    fn template_argument(
        &mut self,
        template: &Template,
        index: usize,
        argument: &Argument,
    ) -> Option<Operand> {
        let parameter = &template.parameters[index];
        self.mention_parameter(argument, parameter.span);
        match argument {
            Argument::Positional(value) | Argument::Named(_, value) => {
                let place = format!("the `{}` of `{}`", parameter.name, template.name);
                let operand = self.expression(value)?;
                if parameter.sort == Sort::Number && operand.ty() == Type::Signal {
                    return self.fail(signal_for_number(parameter, &place, value.span));
                }
                self.coerce(operand, value.span, expected_for(parameter), &place)
            }
            Argument::Range(name, range) => self.range(range, parameter.sort, name),
        }
    }

    pub(super) fn given_argument(&self, parameter: usize, argument: &Argument) -> GivenArgument {
        let span = match argument {
            Argument::Positional(value) | Argument::Named(_, value) => value.span,
            Argument::Range(name, _) => name.span,
        };
        GivenArgument {
            parameter,
            span,
            text: one_line(self.sources.text(span)),
        }
    }
}

fn expected_for(parameter: &Parameter) -> Expected {
    match parameter.sort {
        Sort::Number => Expected::Duration,
        Sort::Signal => Expected::Term,
        Sort::Formula => Expected::Formula,
    }
}

fn signal_for_number(parameter: &Parameter, place: &str, span: Span) -> Diagnostic {
    let hint = format!(
        "to take signals, the template declares `{}: signal`",
        parameter.name
    );
    mismatch(Type::Signal, Expected::Duration, place, span).hint(hint)
}

/// `a by 0.1` parses as an ordered template, but as an argument it gives a parameter its step.
fn as_step(argument: &Argument, template: &Template) -> Option<Argument> {
    let Argument::Positional(value) = argument else {
        return None;
    };
    let ExprKind::By(left, step) = &*value.kind else {
        return None;
    };
    let ExprKind::Name(text) = &*left.kind else {
        return None;
    };
    // Any other name may be a template that is really being ordered.
    template.position(text)?;

    let name = Name {
        text: text.clone(),
        span: left.span,
    };
    let range = ast::Range {
        ends: None,
        step: Some(step.clone()),
    };
    Some(Argument::Range(name, range))
}
