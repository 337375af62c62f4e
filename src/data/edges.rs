//! Reads a graph from a table of its edges.

use std::path::Path;

use super::error::{DataError, Result, quoted};
use super::options::{ColumnRef, Format, Rows};
use super::table::names;
use super::traces::read_table;
use crate::base::context::Context;
use crate::base::graph::{Graph, Orientation};
use crate::base::table::{Column, Table};

const COLUMNS_HINT: &str = "a graph's table has the columns `from` and `to`, and may have `length`";

pub fn read_graph(
    context: &Context,
    folder: &Path,
    path: &str,
    format: Format,
    orientation: Orientation,
) -> Result<Graph> {
    let format = Format {
        rows: Rows::Edges,
        ..format
    };
    let table = read_table(context, folder, path, &format)?;
    graph_of_table(&table, path, orientation)
}

/// Messages call the table `origin`.
pub fn graph_of_table(table: &Table, origin: &str, orientation: Orientation) -> Result<Graph> {
    let from = place_names(table, origin, "from")?;
    let to = place_names(table, origin, "to")?;
    let lengths = lengths(table, origin)?;

    let edges = (0..table.len()).map(|row| (from[row].as_str(), to[row].as_str(), lengths[row]));
    Graph::of_named(edges, orientation).map_err(|error| DataError {
        hint: error.hint,
        ..DataError::new(origin, error.message)
    })
}

fn place_names(table: &Table, origin: &str, column: &str) -> Result<Vec<String>> {
    let header: Vec<String> = table.names().map(String::from).collect();
    let index = names::find(origin, &header, &ColumnRef::Name(column.into()))
        .map_err(|error| error.with_hint(COLUMNS_HINT))?;

    let (_, cells) = &table.columns[index];
    let places: Vec<String> = (0..table.len())
        .map(|row| cells.word(row).trim().into())
        .collect();

    match places.iter().position(String::is_empty) {
        Some(row) => {
            let problem = format!("edge {} has no place in its column `{column}`", row + 1);
            Err(DataError::new(origin, problem)
                .with_hint("a trace that no edge names is an island, and needs no row"))
        }
        None => Ok(places),
    }
}

fn lengths(table: &Table, origin: &str) -> Result<Vec<f64>> {
    let mut columns = table.columns.iter();
    let Some((_, cells)) = columns.find(|(name, _)| is_length(name)) else {
        return Ok(vec![1.0; table.len()]);
    };

    match cells.numbers() {
        Some(numbers) => Ok(numbers.to_vec()),
        None => (0..table.len())
            .map(|row| length_in_text(cells, row, origin))
            .collect(),
    }
}

/// A unit may follow the name, as in `length (km)`.
fn is_length(column: &str) -> bool {
    let name = column.split(['(', '[']).next().unwrap_or_default();
    names::same(name, "length")
}

fn length_in_text(cells: &Column, row: usize, origin: &str) -> Result<f64> {
    let cell = cells.word(row);
    cell.trim().parse().map_err(|_| {
        let problem = format!(
            "the length of edge {}, {}, is not a number",
            row + 1,
            quoted(&cell)
        );
        DataError::new(origin, problem)
    })
}
