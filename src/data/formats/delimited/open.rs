//! Settles the roles of a delimited file's columns and how its times are written, and makes the
//! first pass over its rows.

use std::collections::HashSet;

use rayon::prelude::*;

use super::dialect::Dialect;
use super::end_rows::EndRows;
use super::first_rows::Wanted;
use super::instruments;
use super::scan::Threads;
use super::table::DelimitedTable;
use crate::base::context::Context;
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::{DataError, Result};
use crate::data::files::TextFile;
use crate::data::options::{ColumnRef, Layout, LoadOptions};
use crate::data::table::names::folded;
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::ParsedColumns;
use crate::data::table::raw::RawTable;
use crate::data::table::roles::Roles;
use crate::data::time::calendar::Calendar;

pub fn prepare(context: &Context, file: TextFile, options: &LoadOptions) -> Result<DelimitedTable> {
    let mut table = with_roles(context, file, options)?;
    table.deferred = deferred(&table, options);
    refuse_blank_samples(&table)?;

    if let Some(&column) = table.roles.time.last() {
        let time_format = options.time_format.as_deref();
        table.calendar = calendar(&table, column, time_format, table.body(), &|visit| {
            table.each_row(|row| visit(&table.time(row)))
        })?;
    }
    Ok(table)
}

/// What the first and the last rows of a file settle.
pub fn with_roles(
    context: &Context,
    file: TextFile,
    options: &LoadOptions,
) -> Result<DelimitedTable> {
    // What an instrument's format says takes the place of options that were not given.
    let plain = instruments::to_plain(file, &options.format)?;
    let mut options = LoadOptions {
        format: plain.format,
        ..options.clone()
    };
    if plain.starts_with_time && options.has_time_column() && options.time.is_empty() {
        options.time.push(ColumnRef::Number(1));
    }

    let mut dialect = Dialect::of(&plain.file.text, &wanted(&options), &options.format);
    if let Some(first) = dialect.time_units.first_mut() {
        *first = first.or(plain.time_unit);
    }
    let mut table = DelimitedTable::new(context, plain.file, dialect, &options.format.missing)?;
    table.runs = plain.runs;
    if table.body().is_empty() || table.width() == 0 {
        return Err(DataError::no_rows(table.file()));
    }

    let is_by_row = options.layout == Some(Layout::Rows);
    if is_by_row && table.names().iter().all(String::is_empty) {
        // With no header to go by, the longest trace sets the width.
        let width = longest_row(&table).max(table.width());
        table.dialect.names.resize(width, String::new());
    }

    let ends = EndRows::of(table.file.text.as_bytes(), &table.dialect);
    find_roles(&mut table, &options, &ends)?;
    Ok(table)
}

pub fn find_roles(table: &mut DelimitedTable, options: &LoadOptions, ends: &EndRows) -> Result<()> {
    let time_format = options.time_format.as_deref();
    table.roles = Roles::find(table.file(), table.names(), options, &|column| {
        ends.content(column, time_format)
    })?;

    // A format spells out any unit itself.
    if let [column] = &table.roles.time[..]
        && time_format.is_none()
    {
        table.time_unit = ends.time_unit(*column);
    }

    // An empty row is a gap only where rows count the time, and it has no id to lack.
    let is_by_row = options.layout == Some(Layout::Rows);
    table.keeps_empty_rows = !options.has_time_column() && table.roles.id.is_empty() && !is_by_row;
    Ok(())
}

pub fn wanted(options: &LoadOptions) -> Wanted<'_> {
    let singles = [&options.label, &options.name, &options.value]
        .into_iter()
        .flatten();
    let columns = options.id.iter().chain(&options.time).chain(singles);
    // An empty name would be found in any row with an empty cell.
    let names = columns
        .filter_map(ColumnRef::name)
        .filter(|name| !name.is_empty());

    let has_time = options.has_time_column();
    Wanted {
        names: names.collect(),
        has_time,
        seeks_time: has_time && options.time.is_empty(),
    }
}

fn longest_row(table: &DelimitedTable) -> usize {
    let mut records = table.records();
    let mut longest = 0;
    while let Some(record) = records.read() {
        longest = longest.max(record.cells.len());
    }
    longest
}

/// In a single column whose rows take up time, some programs write an empty cell as a blank line.
pub fn refuse_blank_samples(table: &DelimitedTable) -> Result<()> {
    if !table.keeps_empty_rows || table.width() != 1 {
        return Ok(());
    }

    let body = table.file.text.slice(table.dialect.body.clone()).trim_end();
    let Some(line_end) = ["\n\n", "\n\r\n"]
        .into_iter()
        .filter_map(|ends| body.find(ends))
        .min()
    else {
        return Ok(());
    };
    let problem =
        "in a file of one column, this blank line could be a row with no value, or no row";
    Err(DataError::new(&table.place(line_end + 1), problem)
        .with_hint("write `NaN` for a row with no value, or remove the line"))
}

/// The times can have a leap second only if some `text` shows one.
pub fn calendar(
    table: &dyn RawTable,
    column: usize,
    time_format: Option<&str>,
    text: &[u8],
    each_time: &dyn Fn(&mut Visit) -> Result<()>,
) -> Result<Calendar> {
    let calendar = Calendar::of(time_format, each_time, |error| {
        table.error_at(0, column, &|_| error.clone())
    })?;

    // Plain numbers have no leap seconds, and are spared a search of the whole file.
    let mut are_numbers = false;
    each_time(&mut |time| {
        are_numbers = time_format.is_none() && time.parse::<f64>().is_ok();
        Ok(Flow::Stop)
    })?;
    if are_numbers || !may_find_leap_seconds(&calendar, text) {
        return Ok(calendar);
    }
    calendar.with_leap_seconds(each_time)
}

fn may_find_leap_seconds(calendar: &Calendar, text: &[u8]) -> bool {
    const PART_BYTES: usize = 1 << 20;
    // The parts overlap by the length of what is sought.
    const OVERLAP: usize = ":60".len();

    let starts = (0..text.len()).into_par_iter().step_by(PART_BYTES);
    starts.any(|start| {
        let end = text.len().min(start + PART_BYTES + OVERLAP);
        calendar.may_find_leap_seconds(&text[start..end])
    })
}

/// For each column, whether no query is expected to use it.
pub fn deferred(table: &DelimitedTable, options: &LoadOptions) -> Vec<bool> {
    // Any other layout takes every column while it loads.
    let is_long = matches!(options.layout, None | Some(Layout::Long))
        && table.roles.readings.is_none()
        && table.roles.clocks.is_empty();
    if !is_long || options.signals.is_empty() {
        return Vec::new();
    }

    let names = options.signals.iter().filter_map(ColumnRef::name);
    let wanted: HashSet<String> = names.map(|name| folded(name).collect()).collect();
    // Only its cells show whether a column with no name is a signal at all.
    let mut deferred: Vec<bool> = table
        .names()
        .iter()
        .map(|name| !name.is_empty() && !wanted.contains(&folded(name).collect::<String>()))
        .collect();

    for signal in &options.signals {
        if let ColumnRef::Number(number) = signal
            && let Some(is_deferred) = deferred.get_mut(number.wrapping_sub(1))
        {
            *is_deferred = false;
        }
    }
    deferred
}

pub fn first_pass(table: DelimitedTable) -> Result<OpenTable> {
    table.refuse_totals()?;
    let parsed = parse(&table)?;
    if parsed.rows == 0 {
        return Err(DataError::no_rows(table.file()));
    }

    Ok(OpenTable {
        roles: table.roles.clone(),
        raw: Box::new(table),
        parsed,
    })
}

/// Reads the columns that have roles, and those that hold numbers and are not deferred.
pub fn parse(table: &DelimitedTable) -> Result<ParsedColumns> {
    table.file.check_padding(table.lines(), table.width())?;
    table.parse(Threads::All, |column| table.empty_column(column))
}
