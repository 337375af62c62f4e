//! Built-ins that make graphs, and put traces on them.

use super::data::{Decimal, FormatArguments};
use super::declare::builtins;
use super::parameters::{AnyTable, Condition, Count, DataPath, Index, Positive, Text};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::graph::{Graph, Lattice, Orientation};
use crate::data::batch::Traces;
use crate::data::edges::{graph_of_table, read_graph};
use crate::data::traces::ColumnRef;
use crate::language::host::Runtime;
use crate::language::value::Spanned;
use crate::logic::Formula;

builtins! {
    /// Reads a graph from a table with a row for each edge: its columns `from`, `to` and `length`, which
    /// is 1 if there is no such column. An edge goes both ways, unless `directed` is true. The other
    /// options are those of `load`.
    "graph"(
        path: DataPath;
        directed: Condition,
        separator: Spanned<Text>,
        header: Index,
        skip: Index,
        decimal: Decimal,
        encoding: Spanned<Text>,
        sheet: ColumnRef,
    ) -> Graph = graph;

    /// The same from a table that is at hand.
    "graph"(edges: AnyTable; directed: Condition) -> Graph = graph_from_table;

    /// A rectangle of places, each `spacing` from the four beside it. The place in column x and row y is
    /// named `x/y`, and both count from `first`. If `wrap` is true, each side is joined to the opposite one.
    "grid"(
        width: Count, height: Count;
        spacing: Positive = 1, first: Index = 0, wrap: Condition
    ) -> Graph = grid;

    /// Makes each trace the place of its name, on a shared clock, so that a formula can speak of the
    /// places around it. A trace that no edge names is an island.
    "on"(traces: Traces, graph: Graph) -> Traces = on;
}

fn graph(runtime: &mut Runtime, call: graph::Call) -> Result<Graph> {
    let format = FormatArguments {
        separator: call.separator,
        header: call.header,
        skip: call.skip,
        decimal: call.decimal,
        missing: None,
        encoding: call.encoding,
        sheet: call.sheet,
    };

    let folder = runtime.folder(call.span);
    let orientation = orientation(call.directed);
    read_graph(
        runtime.context,
        folder,
        &call.path,
        format.parse()?,
        orientation,
    )
    .map_err(|error| error.at_span(call.span))
}

fn graph_from_table(runtime: &mut Runtime, call: graph_from_table::Call) -> Result<Graph> {
    let table = call.edges.rows(runtime.context)?;
    graph_of_table(&table, "this table", orientation(call.directed))
        .map_err(|error| error.at_span(call.spans.edges))
}

fn grid(_: &mut Runtime, call: grid::Call) -> Result<Graph> {
    let lattice = Lattice {
        width: call.width,
        height: call.height,
        first: call.first,
        spacing: call.spacing,
        wraps: is_true(call.wrap),
    };
    Graph::grid(lattice).map_err(|error| placed(error, call.span))
}

fn on(_: &mut Runtime, call: on::Call) -> Result<Traces> {
    let places = call.traces.on(&call.graph);
    places.map_err(|error| placed(error, call.span))
}

fn orientation(directed: Option<Formula>) -> Orientation {
    if is_true(directed) {
        Orientation::Directed
    } else {
        Orientation::Undirected
    }
}

fn is_true(condition: Option<Formula>) -> bool {
    condition.is_some_and(|condition| condition.value(&[]) == 1.0)
}

fn placed(error: Diagnostic, span: Span) -> Diagnostic {
    error.label(span, "")
}
