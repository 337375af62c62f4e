//! What an expression stands for, and the types that built-ins ask for.

use std::any::Any;
use std::rc::Rc;

use crate::base::diagnostic::{Span, listed};
use crate::logic::{Expr, Op, Order, Search, Signal, Template};

#[derive(Clone)]
pub enum Value {
    /// A number, or a term over signals.
    Term(Expr),
    Formula(Expr),
    Text(String),
    /// A `text` signal, which has no word until it is compared with one.
    Words(Rc<Signal>),
    Template(Rc<Template>),
    Order(Order),
    Search(Search),
    List(Vec<(Value, Span)>),
    /// `"column" as signal`
    Renamed(Box<Value>, String),
    /// Data, which only the host looks inside.
    Object(Object, Rc<dyn Any>),
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Object {
    Traces,
    Table,
    Points,
    Clusters,
    Candidates,
    Method,
    Model,
    Surface,
    Prior,
}

impl Object {
    pub const TABLES: &[Object] = &[
        Self::Table,
        Self::Points,
        Self::Clusters,
        Self::Candidates,
        Self::Surface,
    ];
    pub const SAVED: &[Object] = &[Self::Clusters, Self::Surface];

    /// What a file of stlc's own holds. Its name says so, since a script is checked before it is read.
    pub fn saved_in(path: &str) -> Self {
        if path.to_lowercase().ends_with(".surface") {
            Self::Surface
        } else {
            Self::Clusters
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Traces => "traces",
            Self::Table => "a table",
            Self::Points => "a projection",
            Self::Clusters => "clusters",
            Self::Candidates => "candidates",
            Self::Method => "a clustering method",
            Self::Model => "a model",
            Self::Surface => "a surface",
            Self::Prior => "a prior",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Number,
    Positive,
    /// Above 0, and perhaps infinite.
    Limit,
    NonNegative,
    /// Above 0 and at most 1.
    Share,
    /// Above 0 and below 1.
    Chance,
    /// A whole number from 1.
    Count,
    /// A whole number from 0.
    Index,
    Whole,
    Text,
    Choice(&'static [&'static str]),
    Column,
    /// Text, or a number that stands for its digits.
    Name,
    /// A list of `column as signal`.
    Columns,
    /// One of these, or a list of them.
    Several(&'static Type),
    Term,
    /// A term that reads a signal, or a `bool` signal.
    Signal,
    /// A term, or a list of them.
    Terms,
    /// A number that may depend on parameters.
    Duration,
    Formula,
    /// A formula about plain numbers.
    Condition,
    /// A monotone template, perhaps with an order.
    Search,
    /// A search, or a list of them.
    Searches,
    /// A template, or a list of them, whose signals may be free.
    Pool,
    Order,
    /// A model with a value for each parameter.
    Model,
    /// A model with a value or a range for each parameter.
    RangedModel,
    /// A formula, or a template with a range for each parameter. Either is given as a template.
    Property,
    /// A property, or a list of them.
    Properties,
    Object(&'static [Object]),
    Nothing,
}

impl Type {
    pub fn noun(self) -> String {
        let noun = match self {
            Self::Number | Self::Duration => "a number",
            Self::Positive => "a number above 0",
            Self::Limit => "a number above 0, or `inf`",
            Self::NonNegative => "a number from 0",
            Self::Share => "a number above 0 and at most 1",
            Self::Chance => "a number above 0 and below 1",
            Self::Count => "a whole number from 1",
            Self::Index => "a whole number from 0",
            Self::Whole => "a whole number",
            Self::Text => "text",
            Self::Choice(choices) => {
                return listed(choices.iter().map(|choice| format!("\"{choice}\"")), "or");
            }
            Self::Column => "a column's name or its number from 1",
            Self::Several(item) => return format!("{}, or a list of them", item.noun()),
            Self::Name => "a name",
            Self::Columns => "a list of `\"column\" as signal`",
            Self::Term => "a number or a signal",
            Self::Signal => "a `real` or `bool` signal",
            Self::Terms => "a signal or a list of them",
            Self::Formula => "a formula",
            Self::Condition => "a condition on plain numbers",
            Self::Search => "a template",
            Self::Searches | Self::Pool => "a template or a list of them",
            Self::Order => "an order",
            Self::Model | Self::RangedModel => "a model",
            Self::Property => "a formula",
            Self::Properties => "a formula or a list of them",
            Self::Object(Object::TABLES) => "a table",
            Self::Object(objects) => {
                return objects
                    .iter()
                    .map(|object| object.noun())
                    .collect::<Vec<_>>()
                    .join(" or ");
            }
            Self::Nothing => "nothing",
        };
        noun.into()
    }

    /// What stands for a result of this type while a script is checked.
    pub fn placeholder(self, span: Span) -> Value {
        match self {
            Self::Object(objects) => Value::Object(objects[0], Rc::new(())),
            Self::Formula => Value::Formula(Expr::leaf(Op::Input(0), span).under(Op::Flag)),
            Self::Nothing => Value::Nothing,
            _ => Value::Term(Expr::leaf(Op::Unknown, span)),
        }
    }
}

impl Value {
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Term(term) if term.has_signal() => "a numeric signal",
            Self::Term(term) if term.has_parameter() => "a parameter",
            Self::Term(_) => "a number",
            Self::Formula(_) => "a formula",
            Self::Text(_) => "text",
            Self::Words(_) => "a text signal",
            Self::Template(_) => "a template",
            Self::Order(_) => "an order",
            Self::Search(_) => "a template with `by` or `as`",
            Self::List(_) => "a list",
            Self::Renamed(..) => "a renamed column",
            Self::Object(object, _) => object.noun(),
            Self::Nothing => "nothing",
        }
    }

    /// The items of a list, or else the value alone.
    pub fn items(self, span: Span) -> Vec<(Value, Span)> {
        if let Self::List(items) = self {
            items
        } else {
            vec![(self, span)]
        }
    }
}
