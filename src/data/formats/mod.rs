//! The file formats. Each is a module with a `FileFormat`, and a line in `FORMATS`.

mod archive;
mod arrays;
mod delimited;
mod file_format;
#[cfg(feature = "python")]
pub mod frame;
mod hdf5;
mod mat;
mod mcap;
mod mdf;
mod parquet;
mod scalar;
mod sktime;
mod tdms;
mod ucr;
mod ulog;
mod workbook;

use std::collections::HashMap;

pub use delimited::stream;
#[cfg(test)]
pub use delimited::tests::random_file;
use file_format::FileFormat;

use super::error::Result;
use super::files::{DataFile, FilePath, Outline, Spool};
use super::layout;
use super::options::{Format, Layout, LoadRequest};
use super::samples::LoadedFile;
use super::table::names;
use super::table::parted::{PartedTable, check_fits};
use crate::base::context::Context;
use crate::base::table::Table;

/// The first that recognises a file reads it. A file that none recognises is delimited text.
const FORMATS: &[&dyn FileFormat] = &[
    // A signature is surer than an extension, so the formats that have one come first.
    &parquet::Parquet,
    &mdf::Mdf,
    &ulog::Ulog,
    &mcap::Mcap,
    &workbook::Workbook,
    &mat::Mat,
    &tdms::Tdms,
    &hdf5::Hdf5,
    &sktime::Sktime,
    &ucr::Ucr,
];

fn format_of(file: &DataFile) -> &'static dyn FileFormat {
    let recognised = FORMATS.iter().find(|format| format.recognises(file));
    recognised.copied().unwrap_or(&delimited::Delimited)
}

/// The extensions of all the formats. Any of them may be followed by `.gz`.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    let others = FORMATS.iter().flat_map(|format| format.extensions());
    delimited::Delimited
        .extensions()
        .iter()
        .chain(others)
        .copied()
}

fn open(context: &Context, path: &FilePath, format: &Format) -> Result<DataFile> {
    context.checkpoint()?;
    let file = DataFile::open(context, path)?.unpacked(context)?;
    workbook::check_sheet_option(&file, format)?;
    Ok(file)
}

pub fn load(path: &FilePath, request: &LoadRequest) -> Result<LoadedFile> {
    let loaded = match path.parts[..] {
        [] => open(&request.context, path, &request.options.format)
            .and_then(|file| format_of(&file).load(file, request)),
        _ => parquet::load_parts(path, request),
    };
    // A guess that was cut short may have led to a wrong result, or to a wrong error.
    request.context.checkpoint()?;
    loaded
}

/// About what `load` would hold of a file that can be read in parts instead.
pub fn loaded_bytes(context: &Context, path: &FilePath) -> Option<usize> {
    if !path.parts.is_empty() {
        return parquet::bytes_of_parts(context, path);
    }
    let outline = Outline::of(path)?;
    format_of(&DataFile::start_of(&outline)).loaded_bytes(context, outline)
}

/// For a file that is too large to hold. `None` if it can only be loaded whole, and there is the
/// memory for that.
pub fn open_in_parts(
    path: &FilePath,
    request: &LoadRequest,
    spool: &Spool,
) -> Result<Option<Box<dyn PartedTable>>> {
    let context = &request.context;
    if !matches!(request.options.layout, None | Some(Layout::Long)) {
        let bytes = loaded_bytes(context, path).unwrap_or(0);
        let reason = "only a file with a row for each instant can be read in parts";
        return check_fits(context, path.name(), bytes, reason).map(|()| None);
    }
    if !path.parts.is_empty() {
        return parquet::parted_table(path, request).map(Some);
    }

    let Some(outline) = Outline::of(path) else {
        return Ok(None);
    };
    let start = DataFile::start_of(&outline);
    workbook::check_sheet_option(&start, &request.options.format)?;
    format_of(&start).open_in_parts(outline, request, spool)
}

/// As `load`, but of a table that would take much of the memory it gives only stretches of rows.
pub fn load_sample(path: &FilePath, request: &LoadRequest) -> Result<LoadedFile> {
    /// Whoever looks into a file takes a few times its samples, and needs so many bytes of them.
    const GROWTH: usize = 4;
    const MIN_BYTES: usize = 1 << 20;

    let memory = request.context.memory();
    let bytes = loaded_bytes(&request.context, path).unwrap_or(0);
    if bytes > MIN_BYTES
        && !memory.holds_file(bytes.saturating_mul(GROWTH))
        && let Some(table) = open_in_parts(path, request, &Spool::default())?
    {
        let bytes = MIN_BYTES.max(memory.max_at_once() / GROWTH);
        return layout::arrange(table.sample(bytes, &request.options)?, request);
    }
    load(path, request)
}

/// The columns of a file whose rows are not samples in time. Messages call it `origin`.
pub fn read_table(
    context: &Context,
    path: &FilePath,
    origin: &str,
    format: &Format,
) -> Result<Table> {
    let columns = match path.parts[..] {
        [] => open(context, path, format)
            .and_then(|file| format_of(&file).read_table(context, file, format)),
        _ => parquet::read_parts(context, path, format),
    };
    context.checkpoint()?;

    let mut named = Vec::new();
    let mut numbers_by_name = HashMap::new();
    for column in columns? {
        let number = column.index + 1;
        let name = if column.name.is_empty() {
            format!("x{number}")
        } else {
            column.name
        };
        if let Some(first) = numbers_by_name.insert(name.clone(), number) {
            return Err(
                names::named_twice(origin, first, number, &name).with_hint("rename one of them")
            );
        }
        named.push((name, column.cells));
    }
    Ok(Table::default().with_all(named))
}

/// The names of a regular file's columns, if they can be had without reading all of it.
pub fn column_names(context: &Context, path: &FilePath) -> Result<Vec<String>> {
    let file = DataFile::open(context, path)?;
    if file.is_packed() {
        return Ok(Vec::new());
    }
    format_of(&file).column_names(context, file)
}
