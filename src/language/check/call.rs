//! Calls: matching arguments to parameters, for templates and for built-ins.

use std::rc::Rc;

use super::coerce::unbound;
use super::expression::too_large;
use super::{Call, Checker, Object, Signature, Type, Value, model, polarity, primitives};
use crate::base::diagnostic::{Diagnostic, Span, counted, listed};
use crate::language::syntax::ast::{self, Argument, ExprKind, Name};
use crate::logic::{Expr, Sort, Template, one_line, spelled};

/// Each call copies its template, so a short script could otherwise fill the memory.
const MOST_EXPANDED: usize = 2_000_000;

impl Argument {
    pub(super) fn span(&self) -> Span {
        match self {
            Self::Positional(value) => value.span,
            Self::Named(name, _) | Self::Range(name, _) => name.span,
        }
    }
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Option<Value> {
        if let Some(model) = self.scope.model(&callee.text) {
            return self.set_parameters(&model, arguments);
        }
        if let Some(template) = self.scope.template(&callee.text) {
            return self.apply(&*template?, arguments, span);
        }
        let overloads: Vec<&'static Signature> = self
            .signatures()
            .filter(|signature| signature.name == callee.text)
            .collect();
        let fitting = overloads.iter().find(|signature| {
            let is_optional = |argument: &&Argument| {
                matches!(argument, Argument::Named(name, _) if signature.required.iter().all(|(each, _)| *each != name.text))
            };
            signature.required.len() == arguments.len() - arguments.iter().filter(is_optional).count()
        });
        match fitting.or(overloads.first()) {
            Some(signature) if signature.returns == Type::Order => {
                self.order(signature.name == "weighted", arguments, span)
            }
            Some(signature) if matches!(signature.name, "min" | "max") && arguments.len() > 2 => {
                let halves = arguments.split_at(arguments.len() / 2).into();
                let [first, rest] = <[&[Argument]; 2]>::map(halves, |half| match half {
                    [single] => single.clone(),
                    _ => Argument::Positional(ast::Expr::new(
                        ExprKind::Call(callee.clone(), half.to_vec()),
                        span,
                    )),
                });
                self.call_builtin(signature, &[first, rest], span)
            }
            Some(signature) => self.call_builtin(signature, arguments, span),
            None => self.unknown(&callee.text, callee.span, true),
        }
    }

    /// The argument for each of some names, of which the first `positional` need not be named.
    pub(super) fn assign<'c>(
        &mut self,
        callee: &str,
        names: &[&str],
        positional: usize,
        arguments: &'c [Argument],
    ) -> Vec<Option<&'c Argument>> {
        let (mut assigned, mut named) = (vec![None; names.len()], false);
        for (position, argument) in arguments.iter().enumerate() {
            let error = |message: String| Diagnostic::error(argument.span(), message);
            let index =
                match argument {
                    Argument::Positional(_) if named => Err(error(
                        "an argument without a name cannot follow a named one".into(),
                    )),
                    Argument::Positional(_) if position < positional => Ok(position),
                    Argument::Positional(_) if positional == 0 && !names.is_empty() => {
                        Err(error(format!("`{callee}` takes its arguments by name"))
                            .hint(format!("write `{}: ...`", names[0])))
                    }
                    Argument::Positional(_) => {
                        let error = error(format!(
                            "`{callee}` takes {} by position",
                            counted(positional, "argument")
                        ));
                        let rest = &names[positional..];
                        Err(if rest.is_empty() {
                            error
                        } else {
                            error.hint(format!("the others go by name: {}", listed(rest, "and")))
                        })
                    }
                    Argument::Named(name, _) | Argument::Range(name, _) => {
                        named = true;
                        names
                            .iter()
                            .position(|each| *each == name.text)
                            .ok_or_else(|| {
                                error(format!("`{callee}` has no parameter `{}`", name.text))
                                    .choices(&name.text, "it takes", names.iter().copied())
                            })
                    }
                };
            match index {
                Ok(index) if assigned[index].is_some() => {
                    self.note(error(format!("`{}` is given twice", names[index])))
                }
                Ok(index) => assigned[index] = Some(argument),
                Err(error) => self.note(error),
            }
        }
        assigned
    }

    fn call_builtin(
        &mut self,
        signature: &'static Signature,
        arguments: &[Argument],
        span: Span,
    ) -> Option<Value> {
        let errors = self.errors;
        let slots = [signature.required, signature.optional].concat();
        let names: Vec<&str> = slots.iter().map(|(name, _)| *name).collect();
        let assigned = self.assign(signature.name, &names, signature.required.len(), arguments);
        let well_formed = self.errors == errors;
        let mut values = Vec::new();
        for (index, argument) in assigned.into_iter().enumerate() {
            match argument {
                Some(Argument::Positional(value) | Argument::Named(_, value))
                    if matches!(
                        slots[index].1,
                        Type::Text
                            | Type::Column
                            | Type::Choice(_)
                            | Type::Name
                            | Type::Several(Type::Text | Type::Column | Type::Name)
                    ) && let ExprKind::Name(word) = &*value.kind
                        && self.scope.value(word).is_none() =>
                {
                    let error = Diagnostic::error(value.span, format!("`{word}` is not defined"));
                    self.note(error.hint(format!("text goes in double quotes: `\"{word}\"`")));
                }
                Some(Argument::Positional(value) | Argument::Named(_, value)) => {
                    values.push((names[index], self.evaluate(value), value.span))
                }
                Some(Argument::Range(name, _)) => self.note(Diagnostic::error(
                    name.span,
                    "only a parameter of a template or a model takes a range",
                )),
                None if well_formed && index < signature.required.len() => {
                    let error = Diagnostic::error(
                        span,
                        format!("`{}` is missing its `{}`", signature.name, names[index]),
                    );
                    self.note(error.hint(format!("it is called as `{}`", signature.usage())));
                }
                None => {}
            }
        }
        self.invoke(signature, values, span, errors)
    }

    /// Checks the values and, if there has been no error since the count `errors`, makes the call.
    pub(super) fn invoke(
        &mut self,
        signature: &'static Signature,
        values: Vec<(&str, Option<Value>, Span)>,
        span: Span,
        errors: usize,
    ) -> Option<Value> {
        let (mut call, mut complete) = (
            Call {
                signature,
                span,
                arguments: Vec::new(),
            },
            true,
        );
        for (name, value, at) in values {
            let (name, wanted) = *signature
                .required
                .iter()
                .chain(signature.optional)
                .find(|(each, _)| *each == name)?;
            let is_plain = signature.required.len() + signature.optional.len() == 1
                || wanted.noun().ends_with(name);
            let place = if is_plain {
                format!("`{}`", signature.name)
            } else {
                format!("the `{name}` of `{}`", signature.name)
            };
            match value.and_then(|value| self.coerce(value, at, wanted, &place)) {
                Some(given) => call.arguments.push((name, given, at)),
                None => complete = false,
            }
        }
        if complete && self.errors == errors && signature.name == "mass_action" {
            return self.mass_action(&call);
        }
        if let Some(result) = (complete && self.errors == errors)
            .then(|| primitives::apply(signature.name, &call))
            .flatten()
        {
            return self.report(result);
        }
        if primitives::SIGNATURES
            .iter()
            .any(|primitive| primitive.name == signature.name)
        {
            return None;
        }
        if call
            .arguments
            .iter()
            .any(|(name, ..)| call.exprs(name).any(Expr::has_parameter))
        {
            return self.fail(Diagnostic::error(
                span,
                format!("`{}` cannot use a template's parameters", signature.name),
            ));
        }
        if complete && self.errors == errors {
            self.report(model::agreement(signature, &call));
        }
        // After an error the placeholder lets the rest of the script be checked.
        match (complete && self.errors == 0)
            .then(|| self.host.run(signature, &call, self.sources))
            .flatten()
        {
            Some(result) => self.report(result),
            None if signature.returns == Type::Object(Object::SAVED) => Some(Value::Object(
                Object::saved_in(call.choice("path")?),
                Rc::new(()),
            )),
            None => Some(signature.returns.placeholder(span)),
        }
    }

    fn apply(&mut self, template: &Template, arguments: &[Argument], span: Span) -> Option<Value> {
        let (errors, mut template, mut complete) = (self.errors, template.clone(), true);
        let arguments: Vec<Argument> = arguments
            .iter()
            .map(|argument| as_step(argument, &template))
            .collect();
        let names: Vec<&str> = template
            .parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
            .collect();
        let assigned = self.assign(&template.name, &names, names.len(), &arguments);
        let mut bound = vec![None; assigned.len()];
        for (index, argument) in assigned.into_iter().enumerate() {
            let parameter = &mut template.parameters[index];
            match argument {
                Some(Argument::Positional(value) | Argument::Named(_, value)) => {
                    let wanted = match parameter.sort {
                        Sort::Number => Type::Duration,
                        Sort::Signal => Type::Term,
                        Sort::Formula => Type::Formula,
                    };
                    bound[index] = self.typed(
                        value,
                        wanted,
                        &format!("the `{}` of `{}`", parameter.name, template.name),
                    );
                    complete &= bound[index].is_some();
                    template.bound.push(format!(
                        "{}: {}",
                        spelled(&parameter.name),
                        one_line(self.sources.text(value.span))
                    ));
                }
                Some(Argument::Range(name, range)) => match self.range(range, parameter.sort, name)
                {
                    Some(range) => (parameter.range, parameter.span) = (range, name.span),
                    None => complete = false,
                },
                None => {}
            }
        }
        if !complete || self.errors != errors {
            return None;
        }
        self.expanded += template.body.size();
        if self.expanded > MOST_EXPANDED {
            let problem = format!(
                "the script's calls of templates are past the limit of {MOST_EXPANDED} operators in all"
            );
            return self.fail(Diagnostic::error(span, problem));
        }
        if self.in_template && bound.iter().any(Option::is_none) {
            return self.fail(unbound(&template.bind(&bound), span));
        }
        let template = template.bind(&bound);
        if template.body.is_too_large() {
            return self.fail(too_large(span));
        }
        for part in template
            .body
            .find(|part| primitives::validate(part).is_err())
        {
            self.report(
                primitives::validate(part).map_err(|error| error.label(span, "in this call")),
            )?;
        }
        if template.parameters.is_empty() {
            return Some(Value::Formula(template.body.at(span)));
        }
        polarity::contradictions(&template)
            .into_iter()
            .for_each(|error| self.note(error.label(span, "with these arguments")));
        (self.errors == errors).then(|| Value::Template(Rc::new(template)))
    }
}

/// `a by 0.1` parses as an ordered template, but as an argument it gives a parameter its step.
fn as_step(argument: &Argument, template: &Template) -> Argument {
    if let Argument::Positional(value) = argument
        && let ExprKind::By(name, step) = &*value.kind
        && let ExprKind::Name(text) = &*name.kind
        && template.position(text).is_some()
    {
        return Argument::Range(
            Name {
                text: text.clone(),
                span: name.span,
            },
            ast::Range {
                ends: None,
                step: Some(step.clone()),
            },
        );
    }
    argument.clone()
}
