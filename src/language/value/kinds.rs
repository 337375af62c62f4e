//! Every kind of value. Each is cheap to clone.

use std::sync::Arc;

use super::types::Type;
use crate::base::context::Context;
use crate::base::diagnostic::{Result, Span};
use crate::base::graph::Graph;
use crate::base::table::Table;
use crate::data::batch::{Logs, Traces};
use crate::logic::{Formula, Order, Range, Requirement, Search, Signal, Template, Term};
use crate::mining::tables::Expression;
use crate::mining::{Candidates, Clusters, Dtw, Fronts, Method, Moments, Points, Representatives};
use crate::render::plot::Figure;
use crate::stochastic::Frequencies;
use crate::stochastic::model::Instance;

use crate::stochastic::{Bin, Histogram, Inference, NamedPrior, Optimum, Quantity, Surface};

#[derive(Clone)]
pub enum Value {
    /// A number, or a term over signals.
    Term(Term),
    Formula(Formula),
    /// A formula on its way to a built-in that reports on it. No name can stand for it.
    Requirement(Arc<Requirement>),
    Text(String),
    /// A `text` signal, which has no word until it is compared with one.
    Words(Arc<Signal>),
    Template(Arc<Template>),
    Order(Order),
    Search(Search),
    /// `in [low, high] by step`, on its way to a parameter. No name can stand for it.
    Range(Range),
    /// `"column" as signal`
    Renamed {
        column: Box<Value>,
        signal: String,
    },
    /// It is on its way to a parameter, as a range is.
    RowCondition(RowCondition),
    Model(Arc<Instance>),
    List(Vec<Spanned<Value>>),

    Traces(Arc<Traces>),
    /// Traces whose files are yet to be read. Only `test` is ever given them so.
    Logs(Arc<Logs>),
    Graph(Arc<Graph>),
    Table(Tabulated),
    Points(Arc<Points>),
    Clusters(Arc<Clusters>),
    Candidates(Arc<Candidates>),
    Method(Arc<Clusterer>),
    Surface(Arc<Surface>),
    Prior(Arc<NamedPrior>),
    Quantity(Arc<Quantity>),
    /// It can only be printed, so its type is that of nothing.
    Figure(Arc<Figure>),
    Nothing,
}

#[derive(Clone)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

#[derive(Clone)]
pub struct RowCondition {
    pub expression: Arc<Expression>,
    /// The numbers, texts and formulas that it takes from the script.
    pub given: Vec<Value>,
}

#[derive(Clone)]
pub struct Tabulated {
    pub table: Arc<Table>,
    pub origin: Option<Arc<Origin>>,
}

/// The result that a table was made from, where `plot` or `histogram` needs more than its cells.
pub enum Origin {
    Representatives(Representatives),
    Fronts(Fronts),
    Moments(Moments),
    Optimum(Box<Optimum>),
    Inference(Box<Inference>),
    Probability(Histogram),
    Bins(Vec<Bin>),
    Frequencies(Frequencies),
}

pub enum Clusterer {
    OnPoints(Method),
    OnTraces { signals: Vec<Term>, dtw: Dtw },
}

/// What `save` can write for `open`.
pub enum Saved {
    Clusters(Arc<Clusters>),
    Surface(Arc<Surface>),
    /// A model under a policy.
    Policy(Arc<Instance>),
}

impl Value {
    pub fn ty(&self) -> Type {
        match self {
            Self::Term(term) if term.has_signal() => Type::Signal,
            Self::Term(term) if term.has_parameter() => Type::Parameter,
            Self::Term(_) => Type::Number,
            Self::Formula(_) => Type::Formula,
            Self::Requirement(_) => Type::Requirement,
            Self::Text(_) => Type::Text,
            Self::Words(_) => Type::Words,
            Self::Template(_) => Type::Template,
            Self::Order(_) => Type::Order,
            Self::Search(_) => Type::Search,
            Self::Range(_) => Type::Range,
            Self::Renamed { .. } => Type::Renamed,
            Self::RowCondition(_) => Type::RowCondition,
            Self::Model(_) => Type::Model,
            Self::List(_) => Type::List,
            Self::Traces(_) | Self::Logs(_) => Type::Traces,
            Self::Graph(_) => Type::Graph,
            Self::Table(_) => Type::Table,
            Self::Points(_) => Type::Points,
            Self::Clusters(_) => Type::Clusters,
            Self::Candidates(_) => Type::Candidates,
            Self::Method(_) => Type::Method,
            Self::Surface(_) => Type::Surface,
            Self::Prior(_) => Type::Prior,
            Self::Quantity(_) => Type::Quantity,
            Self::Figure(_) | Self::Nothing => Type::Nothing,
        }
    }

    pub fn as_term(&self) -> Option<&Term> {
        match self {
            Self::Term(term) => Some(term),
            _ => None,
        }
    }

    /// A template, with or without an order.
    pub fn as_template(&self) -> Option<&Arc<Template>> {
        match self {
            Self::Template(template) => Some(template),
            Self::Search(search) => Some(&search.template),
            _ => None,
        }
    }

    /// The rows of traces, or of anything that can stand for a table.
    pub fn table(&self, context: &Context) -> Result<Option<Arc<Table>>> {
        let table = match self {
            Self::Table(tabulated) => return Ok(Some(tabulated.table.clone())),
            Self::Traces(traces) => traces.listing(context)?,
            Self::Graph(graph) => graph.table(),
            Self::Points(points) => points.table(context)?,
            Self::Clusters(clusters) => clusters.table(),
            Self::Candidates(candidates) => candidates.table(),
            Self::Surface(surface) => surface.table(context)?,
            _ => return Ok(None),
        };
        Ok(Some(Arc::new(table)))
    }
}

impl<T> Spanned<T> {
    pub fn new(value: T, span: Span) -> Self {
        Self { value, span }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Spanned<U> {
        Spanned::new(change(self.value), self.span)
    }
}

impl Tabulated {
    pub fn with_origin(table: Table, origin: Origin) -> Self {
        Self {
            table: Arc::new(table),
            origin: Some(Arc::new(origin)),
        }
    }
}

impl From<Table> for Tabulated {
    fn from(table: Table) -> Self {
        Self {
            table: Arc::new(table),
            origin: None,
        }
    }
}

impl From<Saved> for Value {
    fn from(saved: Saved) -> Self {
        match saved {
            Saved::Clusters(clusters) => Self::Clusters(clusters),
            Saved::Surface(surface) => Self::Surface(surface),
            Saved::Policy(instance) => Self::Model(instance),
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Term(Term::number(number, Span::default()))
    }
}

macro_rules! value_from {
    ($($variant:ident: $($from:ty),+;)*) => {$($(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)*};
}

value_from! {
    Term: Term;
    Formula: Formula;
    Requirement: Requirement;
    Text: String;
    Template: Template, Arc<Template>;
    Search: Search;
    Model: Instance;
    Traces: Traces, Arc<Traces>;
    Logs: Logs;
    Graph: Graph;
    Table: Table, Tabulated;
    Points: Points, Arc<Points>;
    Clusters: Clusters, Arc<Clusters>;
    Candidates: Candidates;
    Method: Clusterer;
    Surface: Surface;
    Prior: NamedPrior;
    Quantity: Quantity;
    Figure: Figure;
}
