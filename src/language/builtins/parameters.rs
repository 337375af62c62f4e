//! The types that a parameter can be declared with: what each asks of a script, and gives to Rust.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Result, Span};
use crate::base::graph::Graph;
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::data::traces::ColumnRef;
use crate::engine::campaign::Subject;
use crate::language::signature::{Expected, FileKind};
use crate::language::value::{Clusterer, RowCondition, Spanned, Type, Value};
use crate::logic::{Formula, Requirement, Search, Template, Term};
use crate::mining::{Candidates, Clusters};
use crate::stochastic::NamedPrior;
use crate::stochastic::Surface;
use crate::stochastic::model::Instance;

pub trait ParameterType {
    const EXPECTED: Expected;
    const FILE: Option<FileKind> = None;
    type Value;

    /// Takes a value that has been converted to `EXPECTED`, so `None` is a fault of stlc.
    fn from_value(value: Value, span: Span) -> Option<Self::Value>;
}

/// `Declared: what is expected => the Rust type, pattern => value;`
macro_rules! parameter_types {
    ($($type:ty: $expected:expr => $value:ty, $($pattern:pat => $result:expr),+;)*) => {$(
        impl ParameterType for $type {
            const EXPECTED: Expected = $expected;
            type Value = $value;

            fn from_value(value: Value, _: Span) -> Option<$value> {
                match value {
                    $($pattern => Some($result),)+
                    _ => None,
                }
            }
        }
    )*};
}

macro_rules! numbers {
    ($($name:ident: $expected:ident => $value:ty;)*) => {$(
        pub struct $name;

        parameter_types! {
            $name: Expected::$expected => $value, Value::Term(term) => term.literal()? as $value;
        }
    )*};
}

numbers! {
    Number: Number => f64;
    Positive: Positive => f64;
    Limit: Limit => f64;
    Extended: Extended => f64;
    NonNegative: NonNegative => f64;
    Share: Share => f64;
    Chance: Chance => f64;
    Count: Count => usize;
    Index: Index => usize;
    RunCount: Count => u64;
    Seed: Index => u64;
}

pub struct Text;
/// Text, or a number that stands for its digits.
pub struct Name;
pub struct Condition;
pub struct Model;
pub struct RangedModel;
pub struct AnyModel;
pub struct ModelWithActions;
pub struct PartialModel;
pub struct Property;
pub struct Measurable;

parameter_types! {
    Text: Expected::Text => String, Value::Text(text) => text;
    Name: Expected::Name => String,
        Value::Text(text) => text,
        Value::Term(number) => shortest(number.literal()?);
    ColumnRef: Expected::Column => ColumnRef,
        Value::Text(name) => ColumnRef::Name(name),
        Value::Term(number) => ColumnRef::Number(number.literal()? as usize);

    Term: Expected::Term => Term, Value::Term(term) => term;
    Measurable: Expected::Measurable => Term, Value::Term(term) => term;
    Formula: Expected::Formula => Formula, Value::Formula(formula) => formula;
    Requirement: Expected::Requirement => Requirement,
        Value::Requirement(requirement) => Arc::unwrap_or_clone(requirement);
    Condition: Expected::Condition => Formula, Value::Formula(formula) => formula;
    RowCondition: Expected::RowCondition => RowCondition, Value::RowCondition(it) => it;
    Search: Expected::Search => Search, Value::Search(search) => search;
    Property: Expected::Property => Arc<Template>, Value::Template(template) => template;
    Model: Expected::Model => Arc<Instance>, Value::Model(instance) => instance;
    AnyModel: Expected::AnyModel => Arc<Instance>, Value::Model(instance) => instance;
    ModelWithActions: Expected::ModelWithActions => Arc<Instance>,
        Value::Model(instance) => instance;
    PartialModel: Expected::PartialModel => Arc<Instance>, Value::Model(instance) => instance;
    RangedModel: Expected::RangedModel => Arc<Instance>, Value::Model(instance) => instance;

    Traces: Expected::OneOf(&[Type::Traces]) => Arc<Traces>, Value::Traces(traces) => traces;
    Graph: Expected::OneOf(&[Type::Graph]) => Arc<Graph>, Value::Graph(graph) => graph;
    Subject: Expected::Logs => Subject,
        Value::Traces(traces) => Subject::Traces(traces),
        Value::Logs(logs) => Subject::of(logs);
    Clusters: Expected::OneOf(&[Type::Clusters]) => Arc<Clusters>,
        Value::Clusters(clusters) => clusters;
    Candidates: Expected::OneOf(&[Type::Candidates]) => Arc<Candidates>,
        Value::Candidates(candidates) => candidates;
    Clusterer: Expected::OneOf(&[Type::Method]) => Arc<Clusterer>, Value::Method(method) => method;
    Surface: Expected::OneOf(&[Type::Surface]) => Arc<Surface>, Value::Surface(surface) => surface;
    NamedPrior: Expected::OneOf(&[Type::Prior]) => Arc<NamedPrior>, Value::Prior(prior) => prior;
}

/// A length of time on the traces of the call, in their own unit. `T` says which numbers it may be.
pub struct Time<T>(PhantomData<T>);

impl<T: ParameterType> ParameterType for Time<T> {
    const EXPECTED: Expected = Expected::Time(&T::EXPECTED);
    type Value = f64;

    fn from_value(value: Value, _: Span) -> Option<f64> {
        Some(value.as_term()?.decimal_value(&[]))
    }
}

/// The same for a call that has no traces yet.
pub struct UnboundTime<T>(PhantomData<T>);

impl<T: ParameterType> ParameterType for UnboundTime<T> {
    const EXPECTED: Expected = Time::<T>::EXPECTED;
    type Value = Term;

    fn from_value(value: Value, span: Span) -> Option<Term> {
        Term::from_value(value, span)
    }
}

/// A path or a glob of the user's data. The session will write over nothing that it matches.
pub struct DataPath;

impl ParameterType for DataPath {
    const EXPECTED: Expected = Expected::Text;
    const FILE: Option<FileKind> = Some(FileKind::Data);
    type Value = String;

    fn from_value(value: Value, span: Span) -> Option<String> {
        Text::from_value(value, span)
    }
}

/// The path of a file that stlc writes, or once wrote.
pub struct OutputPath;

impl ParameterType for OutputPath {
    const EXPECTED: Expected = Expected::Text;
    const FILE: Option<FileKind> = Some(FileKind::Output);
    type Value = String;

    fn from_value(value: Value, span: Span) -> Option<String> {
        Text::from_value(value, span)
    }
}

/// A table, or any result that prints as one.
pub struct AnyTable(pub Value);

impl AnyTable {
    pub fn rows(&self, context: &Context) -> Result<Arc<Table>> {
        Ok(self.0.table(context)?.unwrap_or_default())
    }
}

impl ParameterType for AnyTable {
    const EXPECTED: Expected = Expected::Table;
    type Value = Self;

    fn from_value(value: Value, _: Span) -> Option<Self> {
        Some(Self(value))
    }
}

/// An item of a list, with the place where it is written.
impl<T: ParameterType> ParameterType for Spanned<T> {
    const EXPECTED: Expected = T::EXPECTED;
    type Value = Spanned<T::Value>;

    fn from_value(value: Value, span: Span) -> Option<Self::Value> {
        Some(Spanned::new(T::from_value(value, span)?, span))
    }
}

/// One value, or a list of them.
pub struct Several<T>(PhantomData<T>);

impl<T: ParameterType> ParameterType for Several<T> {
    const EXPECTED: Expected = Expected::Several(&T::EXPECTED);
    const FILE: Option<FileKind> = T::FILE;
    type Value = Vec<T::Value>;

    fn from_value(value: Value, _: Span) -> Option<Self::Value> {
        items::<T>(value)
    }
}

fn items<T: ParameterType>(list: Value) -> Option<Vec<T::Value>> {
    let Value::List(items) = list else {
        return None;
    };
    let items = items.into_iter();
    items
        .map(|item| T::from_value(item.value, item.span))
        .collect()
}

/// Lists that messages have words of their own for.
macro_rules! lists {
    ($($name:ident: $item:ty;)*) => {$(
        pub struct $name;

        impl ParameterType for $name {
            const EXPECTED: Expected = Expected::$name;
            type Value = Vec<<$item as ParameterType>::Value>;

            fn from_value(value: Value, _: Span) -> Option<Self::Value> {
                items::<$item>(value)
            }
        }
    )*};
}

lists! {
    Terms: Spanned<Term>;
    Observables: Spanned<Term>;
    Shown: Spanned<Term>;
    Searches: Search;
    Pool: Property;
    Properties: Spanned<Property>;
    Requirements: Requirement;
    Columns: Renaming;
}

/// `"column" as signal`, as the signal's name and its column.
pub struct Renaming;

impl ParameterType for Renaming {
    const EXPECTED: Expected = Expected::Columns;
    type Value = (String, ColumnRef);

    fn from_value(value: Value, span: Span) -> Option<Self::Value> {
        match value {
            Value::Renamed { column, signal } => {
                Some((signal, ColumnRef::from_value(*column, span)?))
            }
            _ => None,
        }
    }
}

/// Lets a parameter be declared with an enum, which a script gives as one of some words.
macro_rules! choice {
    ($type:ty { $($word:literal => $value:expr),+ $(,)? }) => {
        choice!($type, &[$($word),+], |word| match word {
            $($word => Some($value),)+
            _ => None,
        });
    };
    ($type:ty, $words:expr, $from_word:expr) => {
        impl crate::language::builtins::parameters::ParameterType for $type {
            const EXPECTED: crate::language::signature::Expected =
                crate::language::signature::Expected::Choice($words);
            type Value = Self;

            fn from_value(
                value: crate::language::value::Value,
                _: crate::base::diagnostic::Span,
            ) -> Option<Self> {
                let from_word: fn(&str) -> Option<Self> = $from_word;
                match value {
                    crate::language::value::Value::Text(word) => from_word(&word),
                    _ => None,
                }
            }
        }
    };
}

/// Declares an enum for a parameter that takes any of some opaque types. Each variant is named as its
/// `Type` and its `Value` are.
macro_rules! one_of {
    (enum $name:ident { $($variant:ident($payload:ty)),+ $(,)? }) => {
        pub enum $name {
            $($variant($payload)),+
        }

        impl crate::language::builtins::parameters::ParameterType for $name {
            const EXPECTED: crate::language::signature::Expected =
                crate::language::signature::Expected::OneOf(&[
                    $(crate::language::value::Type::$variant),+
                ]);
            type Value = Self;

            fn from_value(
                value: crate::language::value::Value,
                _: crate::base::diagnostic::Span,
            ) -> Option<Self> {
                match value {
                    $(crate::language::value::Value::$variant(payload) => {
                        Some(Self::$variant(payload))
                    })+
                    _ => None,
                }
            }
        }
    };
}

pub(super) use {choice, one_of};
