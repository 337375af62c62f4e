//! Calls of built-ins: which one is meant, and what each of its parameters gets.

use super::arguments::Parameters;
use super::checker::{Checker, Surroundings};
use super::names::Usage;
use super::primitives::{Callee, Meaning};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::build::{Operation, Operator, outline_of};
use crate::language::program::{Action, Argument, Builtin, Call, Operand, Returns, Step};
use crate::language::signature::{Expected, Parameter, Signature};
use crate::language::syntax::ast::{self, Expr, ExprKind, Name};
use crate::language::value::{Spanned, Type, Value};
use crate::logic::Term;

/// The arguments of a call of a built-in, one for each parameter in order.
pub(super) struct Matched {
    pub arguments: Vec<Argument<Operand>>,
    /// False if the call has an error. An argument that has one has a span, but no value.
    pub is_sound: bool,
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        name: &Name,
        arguments: &[ast::Argument],
        span: Span,
    ) -> Option<Operand> {
        self.index
            .mention(name.span, self.scope.place_of_callable(&name.text));

        // The script's own names come first, so that a new built-in breaks no script.
        if let Some(binding) = self.scope.callable(&name.text) {
            let callee = binding.clone()?;
            return match self.outline(&callee)? {
                Value::Template(template) => self.call_template(callee, &template, arguments, span),
                Value::Model(instance) => self.call_model(callee, &instance, arguments, span),
                _ => unreachable!("only templates and models are callable"),
            };
        }

        if name.text == "where"
            && let [ast::Argument::Positional(first), second] = arguments
            && !matches!(second, ast::Argument::Named(name, _) if name.text != "condition")
        {
            return self.filter(first, second, span);
        }

        if name.text == "merge"
            && let Some(list) = as_one_list(arguments)
        {
            return self.call(name, &[list], span);
        }

        let forms = self.forms(&name.text);
        let Some(callee) = forms.by_arguments(arguments) else {
            return self.unknown_name(&name.text, name.span, Usage::Call);
        };
        let meaning = match callee {
            Callee::Primitive(primitive) => Some(primitive.meaning),
            Callee::Builtin(_) => None,
        };

        let mut matched = match meaning {
            Some(Meaning::Lex) => return self.lex(arguments, span),
            Some(Meaning::Weighted) => return self.weighted(arguments, span),
            Some(Meaning::Variadic(_)) if arguments.len() > 2 => {
                // Halving keeps the nesting of a long call within the limit.
                let (first, rest) = arguments.split_at(arguments.len() / 2);
                let halves = [first, rest].map(|half| as_one_argument(name, half, span));
                self.match_call(callee.signature(), &halves, span)
            }
            _ => self.match_call(callee.signature(), arguments, span),
        };
        let callee = forms.by_type(callee, arguments, &matched.arguments);
        let count = callee.signature().parameters().count();
        matched.arguments.resize(count, Argument::ABSENT);
        self.invoke(callee, matched, span)
    }

    fn match_call(
        &mut self,
        signature: &'static Signature,
        written: &[ast::Argument],
        span: Span,
    ) -> Matched {
        let errors_before = self.error_count;
        let parameters = Parameters {
            callee: signature.name,
            names: signature.parameters().map(|each| each.name).collect(),
            positional: signature.required.len(),
        };
        let matched = self.match_arguments(&parameters, written);

        // An argument that fitted nowhere was probably meant for the parameter that lacks one.
        if self.error_count == errors_before {
            for (parameter, argument) in signature.required.iter().zip(&matched) {
                if argument.is_none() && parameter.expected != Expected::Requirements {
                    self.note(missing_argument(signature, parameter, span));
                }
            }
        }

        let mut arguments = Vec::new();
        for (parameter, argument) in signature.parameters().zip(matched) {
            arguments.push(self.argument(parameter, argument));
        }
        Matched {
            arguments,
            is_sound: self.error_count == errors_before,
        }
    }

    fn argument(
        &mut self,
        parameter: &Parameter,
        written: Option<&ast::Argument>,
    ) -> Argument<Operand> {
        let expr = match written {
            Some(ast::Argument::Positional(expr) | ast::Argument::Named(_, expr)) => expr,
            Some(ast::Argument::Range(name, _)) => {
                let message = "only a parameter of a template or a model takes a range";
                self.note(Diagnostic::error(name.span, message));
                return Argument::ABSENT;
            }
            None => return Argument::ABSENT,
        };

        // Here an unknown name is more likely to be text without its quotes than a signal.
        if parameter.expected.takes_text()
            && let ExprKind::Name(word) = &*expr.kind
            && self.scope.value(word).is_none()
        {
            let error = Diagnostic::error(expr.span, format!("`{word}` is not defined"));
            self.note(error.hint(format!("text goes in double quotes: `\"{word}\"`")));
            return Argument::ABSENT;
        }

        Argument {
            value: match parameter.expected {
                Expected::RowCondition => self.row_condition(expr),
                _ => self.expression(expr),
            },
            span: Some(expr.span),
        }
    }

    /// Converts the arguments, fills in the defaults, and makes the call.
    pub(super) fn invoke(
        &mut self,
        callee: Callee,
        mut call: Matched,
        span: Span,
    ) -> Option<Operand> {
        let signature = callee.signature();
        for (parameter, argument) in signature.parameters().zip(&mut call.arguments) {
            let Some(written) = argument.span else {
                argument.value = match parameter.expected {
                    Expected::Requirements => self.every_requirement(signature.name, span),
                    Expected::Shown => Some(self.linear_signals(span)),
                    _ => default_of(parameter, span),
                };
                continue;
            };

            // An argument is converted even if another has failed, so that all errors come at once.
            let place = signature.place_of(parameter);
            let value = argument.value.take();
            argument.value =
                value.and_then(|value| self.coerce(value, written, parameter.expected, &place));
            call.is_sound &= argument.value.is_some();
        }

        match callee {
            Callee::Builtin(builtin) => self.call_builtin(builtin, call, span),
            // With an operand missing there is no outline to go on with.
            Callee::Primitive(_) if !call.is_sound => None,
            Callee::Primitive(primitive) => {
                let operands = call.arguments.into_iter().flat_map(|each| each.value);
                if let Meaning::Draw(distribution) = primitive.meaning {
                    return self.random_number(distribution, operands.collect(), span);
                }
                let operation = self.operation_of(primitive.meaning, span)?;
                self.build(operation, operands.collect(), span)
            }
        }
    }

    fn linear_signals(&self, span: Span) -> Operand {
        let constants = self.scope.constants().into_values();
        let terms = constants.filter_map(Value::as_term);
        let linear = terms.filter(|term| term.as_signal().is_some() && term.is_linear());
        Operand::List(
            linear
                .map(|term| Spanned::new(Operand::constant(term.clone()), span))
                .collect(),
        )
    }

    fn operation_of(&mut self, meaning: Meaning, span: Span) -> Option<Operation> {
        match (meaning, &self.surroundings) {
            (Meaning::Operator(operator), _) => Some(Operation::Operator(operator)),
            (Meaning::Variadic(function), _) => {
                Some(Operation::Operator(Operator::Function(function)))
            }
            (Meaning::MassAction, Surroundings::Rate(reactants)) => {
                Some(Operation::MassAction(reactants.clone()))
            }
            (Meaning::MassAction, _) => {
                let message = "`mass_action` stands only in the rate of a reaction";
                let hint = "write it after `@`, as in `A + B -> C @ mass_action(k)`";
                self.fail(Diagnostic::error(span, message).hint(hint))
            }
            (Meaning::Draw(_), _) => unreachable!("a random number is a signal of its own"),
            (Meaning::Lex | Meaning::Weighted, _) => {
                unreachable!("the arguments of an order are names, and are never matched")
            }
        }
    }

    /// A call with an error still has its type, so that the rest of the script can be checked.
    fn call_builtin(
        &mut self,
        builtin: &'static Builtin,
        mut call: Matched,
        span: Span,
    ) -> Option<Operand> {
        let signature = &builtin.signature;
        if self.uses_parameters(&call, span) {
            let message = format!("`{}` cannot use a template's parameters", signature.name);
            return self.fail(Diagnostic::error(span, message));
        }
        if call.is_sound {
            self.check_models(signature, &call);
        }

        let ty = match builtin.returns {
            Returns::Always(ty) => ty,
            // The file may not exist until an earlier line has run.
            Returns::Saved => Type::saved_in(call.value_of(signature, "path")?.as_text()?),
            Returns::Model(_) => Type::Model,
        };
        let outline = match builtin.returns {
            Returns::Model(outline_from) => {
                let Value::Model(given) = self.outline(call.arguments[0].value.as_ref()?)? else {
                    return None;
                };
                Some(outline_from(&given).into())
            }
            Returns::Saved => self.outline_of_saved(ty, &mut call.arguments[1], span)?,
            Returns::Always(_) => outline_of(ty, span),
        };

        let mut operands = call.arguments.iter().flat_map(|argument| &argument.value);
        let is_joined = signature.name == "join" || operands.any(|it| self.may_have_facts(it));

        let action = Action::Call(Call {
            builtin,
            arguments: call.arguments,
        });
        let result = self.add_step(Step { action, span }, ty, outline);
        if is_joined {
            self.joined_slots.extend(result.slots());
        }
        Some(result)
    }

    /// A built-in runs once, and not for each value of a parameter.
    fn uses_parameters(&self, call: &Matched, span: Span) -> bool {
        let values = call.arguments.iter().flat_map(|argument| &argument.value);
        let mut items = values.flat_map(|value| value.items(span));

        items.any(|item| match self.outline(&item.value) {
            Some(Value::Term(term)) => term.has_parameter(),
            Some(Value::Formula(formula)) => formula.has_parameter(),
            Some(Value::Requirement(requirement)) => requirement.formula.has_parameter(),
            // A formula that has been converted to a property.
            Some(Value::Template(template)) => {
                template.parameters.is_empty() && template.body().has_parameter()
            }
            _ => false,
        })
    }
}

impl Matched {
    pub fn value_of(&self, signature: &Signature, name: &str) -> Option<&Operand> {
        let index = signature.parameters().position(|each| each.name == name)?;
        self.arguments[index].value.as_ref()
    }
}

/// Some arguments of `min` or `max` as one, by a call of their own.
fn as_one_argument(callee: &Name, arguments: &[ast::Argument], span: Span) -> ast::Argument {
    if let [single] = arguments {
        return single.clone();
    }
    let call = ExprKind::Call(callee.clone(), arguments.to_vec());
    ast::Argument::Positional(Expr::new(call, span))
}

/// More than two arguments with no names, as a list of them.
fn as_one_list(arguments: &[ast::Argument]) -> Option<ast::Argument> {
    let exprs = arguments.iter().map(|argument| match argument {
        ast::Argument::Positional(expr) => Some(expr.clone()),
        _ => None,
    });
    let exprs: Vec<Expr> = exprs.collect::<Option<_>>()?;

    let [first, _, .., last] = &exprs[..] else {
        return None;
    };
    let span = first.span.to(last.span);
    Some(ast::Argument::Positional(Expr::new(
        ExprKind::List(exprs),
        span,
    )))
}

fn missing_argument(signature: &Signature, parameter: &Parameter, span: Span) -> Diagnostic {
    let message = format!("`{}` is missing its `{}`", signature.name, parameter.name);
    Diagnostic::error(span, message).hint(format!("it is called as `{}`", signature.usage()))
}

/// A default is declared as a number, or as text in quotes.
fn default_of(parameter: &Parameter, span: Span) -> Option<Operand> {
    let written = parameter.default?;
    Some(match written.parse() {
        Ok(number) => Operand::constant(Term::number(number, span)),
        Err(_) => Operand::constant(written.trim_matches('"').to_string()),
    })
}
