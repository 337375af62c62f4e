//! The types that a built-in can be declared to give.

use std::sync::Arc;

use crate::base::diagnostic::Span;
use crate::base::graph::Graph;
use crate::base::table::Table;
use crate::data::batch::{Logs, Traces};
use crate::language::program::Returns;
use crate::language::value::{Clusterer, Saved, Tabulated, Type, Value};
use crate::logic::{Formula, Term};
use crate::mining::{Candidates, Clusters, Points};
use crate::render::plot::Figure;
use crate::stochastic::NamedPrior;
use crate::stochastic::model::Instance;
use crate::stochastic::{Quantity, Surface};

pub trait ResultType {
    const RETURNS: Returns;

    fn into_value(self, call: Span) -> Value;
}

macro_rules! result_types {
    ($($type:ty => $returns:expr;)*) => {$(
        impl ResultType for $type {
            const RETURNS: Returns = $returns;

            fn into_value(self, _: Span) -> Value {
                self.into()
            }
        }
    )*};
}

result_types! {
    Formula => Returns::Always(Type::Formula);
    Traces => Returns::Always(Type::Traces);
    Logs => Returns::Always(Type::Traces);
    Graph => Returns::Always(Type::Graph);
    Table => Returns::Always(Type::Table);
    Tabulated => Returns::Always(Type::Table);
    Points => Returns::Always(Type::Points);
    Clusters => Returns::Always(Type::Clusters);
    Arc<Clusters> => Returns::Always(Type::Clusters);
    Candidates => Returns::Always(Type::Candidates);
    Clusterer => Returns::Always(Type::Method);
    Surface => Returns::Always(Type::Surface);
    NamedPrior => Returns::Always(Type::Prior);
    Quantity => Returns::Always(Type::Quantity);
    Figure => Returns::Always(Type::Nothing);
    Saved => Returns::Saved;
    Instance => Returns::Model(Instance::clone);
}

/// A model that has been given a policy.
pub struct Controlled(pub Instance);

impl ResultType for Controlled {
    const RETURNS: Returns = Returns::Model(Instance::under_any_policy);

    fn into_value(self, _: Span) -> Value {
        self.0.into()
    }
}

impl ResultType for f64 {
    const RETURNS: Returns = Returns::Always(Type::Number);

    fn into_value(self, call: Span) -> Value {
        Term::number(self, call).into()
    }
}

impl ResultType for () {
    const RETURNS: Returns = Returns::Always(Type::Nothing);

    fn into_value(self, _: Span) -> Value {
        Value::Nothing
    }
}
