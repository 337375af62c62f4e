//! One cell as text: exactly, or as a person would want it.

use std::io;

use crate::base::context::Context;
use crate::base::decimal::{readable, shortest};
use crate::base::diagnostic::Diagnostic;
use crate::base::table::Column;
use crate::render::escaping::printable;

/// A number that needs more characters than this shows the noise of binary arithmetic.
const MAX_EXACT_LENGTH: usize = 15;

/// A cell for a person to read. An empty one is a dash.
pub fn cell(column: &Column, row: usize) -> String {
    match column {
        // Nothing short of 1 may read as 1.
        Column::Shares(cells) if cells[row] < 1.0 => format!("{:.3}", cells[row].min(0.999)),
        Column::Shares(cells) if !cells[row].is_nan() => format!("{:.3}", cells[row]),
        Column::Rounded(cells, decimals) if !cells[row].is_nan() => {
            // Reading it back drops the zeros at the end.
            let rounded = format!("{:.decimals$}", cells[row]);
            shortest(rounded.parse().unwrap_or(cells[row]))
        }
        Column::Numbers(cells) if shortest(cells[row]).len() > MAX_EXACT_LENGTH => {
            readable(cells[row])
        }
        _ => match column.word(row) {
            text if text.is_empty() => "-".into(),
            text => printable(&text),
        },
    }
}

/// `Context::checkpoint`, for a loop that writes cells.
pub fn checkpoint(context: &Context) -> io::Result<()> {
    let outcome = context.checkpoint();
    outcome.map_err(|cancelled| io::Error::other(Diagnostic::from(cancelled).message))
}
