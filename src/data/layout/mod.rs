//! Makes a table into traces, each with a clock.
//!
//! `stacked` and `readings` first reshape it to one time column and a column for each signal. Then
//! `long` takes a row for an instant, or `wide` takes a whole row or column for a trace.
//! `grouping` puts the rows in `order`, and takes the `drafts` of clocks or else builds the `clocks`.

mod clocks;
mod column_times;
mod drafts;
mod grouping;
mod long;
pub(super) mod numeric_dates;
mod order;
mod placement;
mod readings;
mod readings_hints;
pub(super) mod repeats;
mod stacked;
mod wide;

pub use clocks::ClockBuilder;
pub use grouping::{Grouping, group_rows, second_label};
pub use long::find_signal;
pub use placement::Placement;
pub use readings_hints::reading_columns;

use super::error::Result;
use super::options::{Layout, LoadOptions, LoadRequest};
use super::samples::LoadedFile;
use super::table::open::OpenTable;
use super::time::scaling::Scaling;
use crate::logic::TimeUnit;

pub fn arrange(table: OpenTable, request: &LoadRequest) -> Result<LoadedFile> {
    let options = &request.options;
    check_announced(&table, options)?;

    let written_unit = table.written_time_unit();
    let table = stacked::reshape(table, options)?;
    let mut table = readings::reshape(table, options)?;

    let scaling = scaling(&mut table, written_unit, request)?;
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

/// Refuses a table of readings, if no layout is given.
pub fn check_announced(table: &OpenTable, options: &LoadOptions) -> Result<()> {
    match options.layout {
        None => readings_hints::refuse_unannounced(table),
        Some(_) => Ok(()),
    }
}

/// What a table's times count in. Dates that are written as numbers are turned into seconds first.
pub fn scaling(
    table: &mut OpenTable,
    written_unit: Option<TimeUnit>,
    request: &LoadRequest,
) -> Result<Scaling> {
    let factor = numeric_dates::convert(table, &request.options, request.unit)?;
    let own_unit = table
        .has_timestamps()
        .then_some(TimeUnit::Second)
        .or(written_unit);
    Ok(request.options.scaling(own_unit, factor))
}
