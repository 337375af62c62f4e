//! Built-ins that sort, pick, join and sum up the rows of any result, or the traces that they name.

use std::collections::HashSet;
use std::sync::Arc;

use super::conditions::truths;
use super::declare::builtins;
use super::parameters::{AnyTable, Condition, Index, Several, Text, choice, one_of};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::language::host::Runtime;
use crate::language::value::{RowCondition, Tabulated, Value};
use crate::logic::Formula;
use crate::mining::tables::{
    self, Duplicates, ExpressionKind, Join, JoinOptions, KeyNames, Question, SortOrder, Unmatched,
};
use crate::mining::{Candidates, Clusters, Points};
use crate::stochastic::Surface;

choice!(Unmatched { "keep" => Unmatched::Keep, "drop" => Unmatched::Drop, "error" => Unmatched::Error });
choice!(Duplicates { "all" => Duplicates::All, "first" => Duplicates::First, "last" => Duplicates::Last });

one_of! {
    enum Rows {
        Table(Tabulated),
        Traces(Arc<Traces>),
        Points(Arc<Points>),
        Clusters(Arc<Clusters>),
        Candidates(Arc<Candidates>),
        Surface(Arc<Surface>),
    }
}

builtins! {
    /// The rows in the order of a column, or of a list of them. Empty cells come last, and text
    /// goes as people list it, with `run2` before `run10`.
    "sort"(table: AnyTable, column: Several<Text>; descending: Condition) -> Table = sort;

    /// The traces in the order of `trace`, `duration`, `label` or a fact.
    "sort"(traces: Traces, column: Several<Text>; descending: Condition) -> Traces = sort_traces;

    /// The first `n` rows.
    "head"(table: AnyTable, n: Index) -> Table = head;

    /// The first `n` traces.
    "head"(traces: Traces, n: Index) -> Traces = head_traces;

    /// Only some columns, in the order given.
    "select"(table: Rows, columns: Several<Text>) -> Table = select;

    /// Each row of a table, with the cells of its partner in another. Partners name the same trace, or
    /// agree in the columns `on`, which the other may call `to`. A row with no partner is kept with a
    /// warning, unless `unmatched` says otherwise. One with several is an error, unless `duplicates` does.
    "join"(
        table: AnyTable, other: Rows;
        on: Several<Text>, to: Several<Text>, unmatched: Unmatched, duplicates: Duplicates
    ) -> Table = join;

    /// The traces, each with the facts in its row of a table, by which `where` can then pick them.
    "join"(
        traces: Traces, other: Rows;
        on: Several<Text>, to: Several<Text>, unmatched: Unmatched, duplicates: Duplicates
    ) -> Traces = join_traces;

    /// The traces that a table names, once each and in its order. The names are in its column `on`.
    "pick"(traces: Traces, table: Rows; on: Text) -> Traces = pick;

    /// A row for each value of a column, or of a list of them: its number of `rows`, how many have each
    /// outcome or are true, and the least, mean and greatest of each number. `of` chooses the columns.
    "group"(table: Rows, column: Several<Text>; of: Several<Text>) -> Table = group;

    /// Which facts about the runs go with a failure or a cluster, the surest first. Each gets its best
    /// `condition`, and a `p` that allows for all that was tried. `of` asks about another condition
    /// on the results, or about each value of a column. `on` is as for `join`.
    "associations"(results: Rows, facts: Rows; of: RowCondition, on: Several<Text>) -> Table = associations;
}

impl Rows {
    fn table(&self, runtime: &Runtime) -> Result<Arc<Table>> {
        let value: Value = match self {
            Self::Table(rows) => rows.clone().into(),
            Self::Traces(traces) => traces.clone().into(),
            Self::Points(points) => points.clone().into(),
            Self::Clusters(clusters) => clusters.clone().into(),
            Self::Candidates(candidates) => Value::Candidates(candidates.clone()),
            Self::Surface(surface) => Value::Surface(surface.clone()),
        };
        AnyTable(value).rows(runtime.context)
    }

    /// Clusters print a row for each cluster, but facts are about their members.
    fn table_by_trace(&self, runtime: &Runtime) -> Result<Arc<Table>> {
        match self {
            Self::Clusters(clusters) => Ok(clusters.label_table(runtime.context)?.into()),
            _ => self.table(runtime),
        }
    }
}

fn sort(runtime: &mut Runtime, call: sort::Call) -> Result<Table> {
    let table = call.table.rows(runtime.context)?;
    let rows = sorted_rows(&table, &call.column, call.descending, call.spans.column)?;

    // The same rows are there, so what was said of them still holds.
    Ok(Table {
        notes: table.notes.clone(),
        extras: table.extras.clone(),
        ..table.take(&rows)
    })
}

fn sort_traces(runtime: &mut Runtime, call: sort_traces::Call) -> Result<Traces> {
    let table = call.traces.listing(runtime.context)?;
    let rows = sorted_rows(&table, &call.column, call.descending, call.spans.column)?;
    Ok(call.traces.subset(rows))
}

fn sorted_rows(
    table: &Table,
    names: &[String],
    descending: Option<Formula>,
    span: Span,
) -> Result<Vec<usize>> {
    let order = match descending {
        Some(condition) if condition.value(&[]) == 1.0 => SortOrder::Descending,
        _ => SortOrder::Ascending,
    };
    Ok(tables::sorted_rows(
        &table.columns_at(names, span)?,
        table.len(),
        order,
    ))
}

fn head(runtime: &mut Runtime, call: head::Call) -> Result<Table> {
    let table = call.table.rows(runtime.context)?;
    Ok(table.take(&Vec::from_iter(0..call.n.min(table.len()))))
}

fn head_traces(_: &mut Runtime, call: head_traces::Call) -> Result<Traces> {
    Ok(call.traces.subset(0..call.n.min(call.traces.len())))
}

fn select(runtime: &mut Runtime, call: select::Call) -> Result<Table> {
    let table = call.table.table(runtime)?;
    let columns = table.columns_at(&call.columns, call.spans.columns)?;
    Ok(Table::default().with_all(call.columns.into_iter().zip(columns.into_iter().cloned())))
}

fn join(runtime: &mut Runtime, call: join::Call) -> Result<Table> {
    let options = JoinOptions {
        keys: key_names(call.on, call.to, call.spans.on),
        unmatched: call.unmatched,
        duplicates: call.duplicates,
        span: call.spans.other,
    };

    // Clusters are joined as they print to a table about clusters, and by their members to any other.
    let mut left = call.table.rows(runtime.context)?;
    let mut right = call.other.table(runtime)?;
    if left.column("cluster").is_none() {
        right = call.other.table_by_trace(runtime)?;
    }
    if let Value::Clusters(clusters) = &call.table.0
        && (right.column("cluster").is_none() || right.column("trace").is_some())
    {
        left = clusters.label_table(runtime.context)?.into();
    }

    let join = Join::new(runtime.context, &left, &right, &options)?;
    runtime.warn_of_all(join.warning.clone());
    Ok(join.table())
}

fn join_traces(runtime: &mut Runtime, call: join_traces::Call) -> Result<Traces> {
    if call.duplicates == Some(Duplicates::All) {
        let error = Diagnostic::error(call.spans.duplicates, "a trace takes one row of facts");
        return Err(error.hint("choose `\"first\"` or `\"last\"`, or sum the rows up with `group`"));
    }
    let options = JoinOptions {
        keys: key_names(call.on, call.to, call.spans.on),
        unmatched: call.unmatched,
        duplicates: call.duplicates,
        span: call.spans.other,
    };

    let left = call.traces.listing(runtime.context)?;
    let right = call.other.table_by_trace(runtime)?;
    let join = Join::new(runtime.context, &left, &right, &options)?;
    runtime.warn_of_all(join.warning.clone());

    let kept = call.traces.subset(join.left_rows.iter().copied());
    Ok(kept.with_facts(join.added_columns()))
}

fn key_names(on: Option<Vec<String>>, to: Option<Vec<String>>, span: Span) -> KeyNames {
    KeyNames {
        on: on.unwrap_or_default(),
        to: to.unwrap_or_default(),
        span,
    }
}

fn pick(runtime: &mut Runtime, call: pick::Call) -> Result<Traces> {
    let options = JoinOptions {
        keys: key_names(call.on.map(|name| vec![name]), None, call.spans.on),
        unmatched: Some(Unmatched::Keep),
        duplicates: Some(Duplicates::First),
        span: call.spans.table,
    };
    let traces = call.traces.table(runtime.context)?;
    let table = call.table.table_by_trace(runtime)?;
    let join = Join::new(runtime.context, &traces, &table, &options)?;

    let mut picked: Vec<usize> = (0..traces.len())
        .filter(|trace| join.right_rows[*trace].is_some())
        .collect();
    picked.sort_by_key(|trace| join.right_rows[*trace]);

    let found: HashSet<&usize> = join.right_rows.iter().flatten().collect();
    let absent = join.right_keys - found.len();
    if absent > 0 {
        let message = format!("these traces lack {absent} of those that the table names");
        runtime.warn(&Diagnostic::warning(call.spans.table, message));
    }
    Ok(call.traces.subset(picked))
}

fn group(runtime: &mut Runtime, call: group::Call) -> Result<Table> {
    let table = call.table.table(runtime)?;
    tables::group(
        &table,
        &call.column,
        &call.of.unwrap_or_default(),
        call.span,
    )
}

fn associations(runtime: &mut Runtime, call: associations::Call) -> Result<Table> {
    let results = call.results.table_by_trace(runtime)?;
    let facts = call.facts.table_by_trace(runtime)?;
    let options = JoinOptions {
        keys: key_names(call.on, None, call.spans.on),
        span: call.spans.facts,
        ..JoinOptions::default()
    };
    let join = Join::new(runtime.context, &results, &facts, &options)?;
    runtime.warn_of_all(
        join.warning
            .clone()
            .map(|it| it.hint("those runs are left out")),
    );

    let question = match &call.of {
        None => Question::Usual,
        Some(of) => match &of.expression.kind {
            ExpressionKind::Name { name, .. }
                if !matches!(results.column(name), Some(Column::Truths(_)) | None) =>
            {
                Question::Classes(name)
            }
            _ => Question::Condition {
                text: runtime.text(call.spans.of),
                truths: truths(runtime, &results, None, of)?,
            },
        },
    };
    tables::associations(
        runtime.context,
        &results,
        &facts,
        &join,
        question,
        call.spans.of,
    )
}
