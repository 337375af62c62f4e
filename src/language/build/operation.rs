//! Every way to make a value from others without reading data.

use std::sync::Arc;

use super::convert::convert;
use super::declaration::ModelDeclaration;
use super::errors::{Errors, WELL_TYPED, check_size};
use super::formulas::{self, Link, SignalKind};
use super::models::{self, Horizon};
use super::operator::Operator;
use super::templates::{self, ExpansionBudget, GivenArgument, TemplateCall};
use crate::base::diagnostic::{Result, Span};
use crate::language::signature::Expected;
use crate::language::syntax::ast;
use crate::language::value::{RowCondition, Value};
use crate::logic::{FormulaKind, Order, Parameter, Requirement, Search, Template, Term};
use crate::mining::tables::Expression;
use crate::stochastic::model::{Amount, mass_action};

/// The checker sees to it that the operands are of the types that `apply` matches.
pub enum Operation {
    /// A term or a formula that one constructor of the logic makes.
    Operator(Operator),
    /// Operands: the sides.
    Compare(Vec<Link>),
    /// Operands: a `text` signal and a word.
    TestWord(ast::Relation),
    /// Operands: the column, if one is given.
    Signal { name: String, kind: SignalKind },
    /// Operands: its formula.
    Requirement { name: String, text: String },
    /// Operands: the two ends if they are given, and then the step if it is.
    Range,
    /// Operands: the body, each parameter's range, and perhaps then the default of each.
    Template {
        name: String,
        parameters: Vec<Parameter>,
    },
    /// Operands: the template, and each argument that is given.
    CallTemplate(TemplateCall),
    /// Operands: a weight for each name, or none for `lex`.
    Order(Vec<(String, Span)>),
    /// Operands: a template and an order.
    By,
    /// Operands: a template, a search or a column.
    As(String),
    /// Operands: the terms and formulas that the declaration points at.
    Model(ModelDeclaration),
    /// Operands: the model, and a number or a range for each of these parameters.
    CallModel(Vec<GivenArgument>),
    /// Operands: a model that has the action with this index.
    UnderAction(usize),
    /// Operands: the rate constant.
    MassAction(Vec<Amount<Term>>),
    /// Operands: the values that the condition is given.
    RowCondition(Arc<Expression>),

    /// Makes a value what its place expects.
    Convert { expected: Expected, place: String },
    /// Tells a value the name that it is being given.
    Define(String),
    /// Moves a named signal, parameter or number to where it is used, which is where errors point.
    Mention,

    /// Gives nothing. Operands: the two bounds.
    CheckInterval,
    /// The same for those of a spatial operator.
    CheckDistances,
    /// Gives nothing. Operands: a model, and a formula or a template to ask of it.
    CheckProperty(Horizon),
}

impl Operation {
    pub fn apply(
        &self,
        operands: &[Value],
        span: Span,
        budget: &mut ExpansionBudget,
    ) -> Result<Value, Errors> {
        let value = match (self, operands) {
            (Self::Operator(operator), _) => operator.apply(operands, span)?,
            (Self::Compare(links), _) => {
                formulas::compare(links, &as_terms(operands), span)?.into()
            }
            (Self::TestWord(relation), [Value::Words(words), Value::Text(word)]) => {
                formulas::test_word(words, *relation, word, span)?.into()
            }
            (Self::Signal { name, kind }, _) => {
                formulas::signal_value(name, *kind, operands.first(), span)
            }

            (Self::Requirement { name, text }, [Value::Formula(formula)]) => Requirement {
                name: name.clone(),
                text: text.clone(),
                formula: formula.clone(),
                span,
            }
            .into(),

            (Self::Range, _) => Value::Range(templates::range(&as_terms(operands), span)?),
            (Self::Template { name, parameters }, [body, rest @ ..]) => {
                let (ranges, defaults) = rest.split_at(parameters.len());
                templates::declare(name, parameters, ranges, defaults, body)?.into()
            }
            (Self::CallTemplate(call), [Value::Template(callee), arguments @ ..]) => {
                call.apply(callee, arguments, span, budget)?
            }
            (Self::Order(names), _) => Value::Order(Order {
                names: names.clone(),
                weights: as_numbers(operands),
            }),
            (Self::By, [Value::Template(template), Value::Order(order)]) => {
                Value::Search(templates::ordered_search(template, order, span)?)
            }
            (Self::As(name), [value]) => rename(value, name, span)?,

            (Self::Model(declaration), _) => declaration.build(operands, span)?.into(),
            (Self::CallModel(given), [Value::Model(instance), arguments @ ..]) => {
                models::with_settings(instance, given, arguments)?.into()
            }
            (Self::UnderAction(action), [Value::Model(instance)]) => {
                models::with_action(instance, *action).into()
            }
            (Self::MassAction(reactants), [Value::Term(k)]) => {
                mass_action(k, reactants).at(span).into()
            }

            (Self::RowCondition(expression), _) => Value::RowCondition(RowCondition {
                expression: expression.clone(),
                given: operands.into(),
            }),

            (Self::Convert { expected, place }, [value]) => convert(value, *expected, place, span)?,
            (Self::Define(name), [value]) => define(value, name),
            (Self::Mention, [value]) => mention(value, span),

            (Self::CheckDistances, [Value::Term(low), Value::Term(high)]) => {
                formulas::check_distances(low, high, span)?;
                Value::Nothing
            }
            (Self::CheckInterval, [Value::Term(low), Value::Term(high)]) => {
                formulas::check_interval(low, high, span)?;
                Value::Nothing
            }
            (Self::CheckProperty(horizon), [Value::Model(instance), Value::Formula(formula)]) => {
                models::check_property(instance, formula, *horizon, span)?;
                Value::Nothing
            }
            (Self::CheckProperty(horizon), [Value::Model(instance), Value::Template(template)]) => {
                models::check_property(instance, template.body(), *horizon, span)?;
                Value::Nothing
            }
            (Self::CheckProperty(_), [Value::Model(instance), Value::Term(term)]) => {
                models::check_property(instance, &term.flag(), Horizon::Given, span)?;
                Value::Nothing
            }
            _ => unreachable!("{WELL_TYPED}"),
        };

        // Names are written out, so a short line can build a very large formula.
        check_size(&value, span)?;
        Ok(value)
    }
}

fn as_terms(operands: &[Value]) -> Vec<&Term> {
    let terms = operands.iter().map(Value::as_term);
    terms.collect::<Option<_>>().expect(WELL_TYPED)
}

/// A number that only the run will give is NaN.
fn as_numbers(operands: &[Value]) -> Vec<f64> {
    let terms = as_terms(operands).into_iter();
    terms.map(|term| term.decimal_value(&[])).collect()
}

fn rename(value: &Value, name: &str, span: Span) -> Result<Value> {
    let search = match value {
        Value::Template(template) => templates::search_of(template, span)?,
        Value::Search(search) => search.clone(),
        column => {
            return Ok(Value::Renamed {
                column: Box::new(column.clone()),
                signal: name.into(),
            });
        }
    };

    Ok(Value::Search(Search {
        alias: Some(name.into()),
        span,
        ..search
    }))
}

pub fn define(value: &Value, name: &str) -> Value {
    match value {
        Value::Template(template) => {
            // A learned formula calls its template by the name that the script knows.
            let mut renamed = Template::clone(template);
            renamed.name = name.into();
            renamed.bound.clear();
            Value::Template(Arc::new(renamed))
        }
        // Explanations show a part by its name, but a number by its value.
        Value::Term(term) if term.has_signal() => term.labelled(name).into(),
        Value::Formula(formula) if formula.has_signal() => formula.labelled(name).into(),
        other => other.clone(),
    }
}

fn mention(value: &Value, span: Span) -> Value {
    match value {
        Value::Term(term) if term.operands().is_empty() => term.at(span).into(),
        Value::Formula(formula) => match formula.kind() {
            // Errors about a `bool` signal point at the term inside its flag.
            FormulaKind::Flag(signal) => signal.at(span).flag().into(),
            _ if formula.operands().is_empty() => formula.at(span).into(),
            // A larger formula keeps the place of its definition, whose text is what it prints as.
            _ => value.clone(),
        },
        other => other.clone(),
    }
}
