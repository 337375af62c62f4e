//! Makes a table into traces, each with a clock.
//!
//! `stacked` and `readings` first reshape it to one time column and a column for each signal. Then
//! `long` takes a row for an instant, or `wide` takes a whole row or column for a trace.

mod clocks;
mod column_times;
mod grouping;
mod long;
pub(super) mod numeric_dates;
mod placement;
mod readings;
mod readings_hints;
pub(super) mod repeats;
mod stacked;
mod wide;

pub use readings_hints::reading_columns;

use super::error::Result;
use super::options::{Layout, LoadRequest};
use super::samples::LoadedFile;
use super::table::open::OpenTable;
use crate::logic::TimeUnit;

pub fn arrange(table: OpenTable, request: &LoadRequest) -> Result<LoadedFile> {
    let options = &request.options;
    if options.layout.is_none() {
        readings_hints::refuse_unannounced(&table)?;
    }

    let written_unit = table.written_time_unit();
    let table = stacked::reshape(table, options)?;
    let mut table = readings::reshape(table, options)?;

    // Dates count in seconds, whatever unit their numbers had.
    let factor = numeric_dates::convert(&mut table, options, request.unit)?;
    let own_unit = table
        .has_timestamps()
        .then_some(TimeUnit::Second)
        .or(written_unit);
    let scaling = options.scaling(own_unit, factor);

    let request = &LoadRequest {
        unit: scaling.factor,
        ..request.clone()
    };
    let file = match options.layout {
        Some(Layout::Columns) => wide::by_column(table, request),
        Some(Layout::Rows) => wide::by_row(table, request),
        Some(Layout::Long | Layout::Readings) | None => long::arrange(table, request),
    };
    Ok(file?.counting_in(scaling.timescale))
}
