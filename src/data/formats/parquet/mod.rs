//! Apache Parquet. The `parquet` crate reads the footer at once, and a column when it is first used.

mod arrow;
mod chunk;
mod damage;
mod file;
mod headers;
mod pandas;
mod parts;
mod schema;

use file::ParquetFile;
use parts::{Part, Parts};
use rayon::prelude::*;

use super::file_format::{FileFormat, TableColumn};
use crate::base::context::Context;
use crate::base::table::Column;
use crate::data::cells::typed::Meaning;
use crate::data::error::{Result, in_order};
use crate::data::files::{DataFile, FilePath, Outline, Spool, partition_keys};
use crate::data::layout;
use crate::data::options::{ColumnKind, Format, LoadRequest};
use crate::data::samples::LoadedFile;
use crate::data::table::parted::{PartedTable, sample_bytes};
use crate::data::table::raw::RawTable;
use crate::data::table::typed::{TypedCells, TypedTable};
use crate::data::table::typed_parts::TypedParts;
use crate::data::table::words::WordKind;

/// Its mark, and the byte that starts a page or a footer. A CSV file may have a column named `PAR1`.
const SIGNATURE: &[u8] = b"PAR1\x15";

pub struct Parquet;

impl FileFormat for Parquet {
    fn extensions(&self) -> &[&'static str] {
        &["parquet", "pq"]
    }

    fn recognises(&self, file: &DataFile) -> bool {
        file.starts_with(SIGNATURE) || file.has_extension("parquet")
    }

    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile> {
        let table = open(&request.context, file, &request.options.format)?;
        layout::arrange(table.open(&request.options)?, request)
    }

    fn loaded_bytes(&self, context: &Context, outline: Outline) -> Option<usize> {
        let file = ParquetFile::open(context, DataFile::unless_packed(outline)?).ok()?;
        Some(sample_bytes(file.rows(), file.names().len()))
    }

    fn open_in_parts(
        &self,
        outline: Outline,
        request: &LoadRequest,
        _spool: &Spool,
    ) -> Result<Option<Box<dyn PartedTable>>> {
        let Some(file) = DataFile::unless_packed(outline) else {
            return Ok(None);
        };
        let table = open(&request.context, file, &request.options.format)?;
        let parts = TypedParts::new(&request.context, table, &request.options)?;
        Ok(Some(Box::new(parts)))
    }

    fn read_table(
        &self,
        context: &Context,
        file: DataFile,
        format: &Format,
    ) -> Result<Vec<TableColumn>> {
        let table = open(context, file, format)?;
        columns(&table, |column| table.cells.holds_lists(column))
    }

    fn column_names(&self, context: &Context, file: DataFile) -> Result<Vec<String>> {
        Ok(ParquetFile::open(context, file)?.names().to_vec())
    }
}

fn open(context: &Context, file: DataFile, format: &Format) -> Result<TypedTable<ParquetFile>> {
    Ok(TypedTable {
        cells: ParquetFile::open(context, file)?,
        missing: format.missing.clone(),
    })
}

/// The traces of a table that is kept in parts.
pub fn load_parts(path: &FilePath, request: &LoadRequest) -> Result<LoadedFile> {
    let table = ordered_parts(path, request)?;
    layout::arrange(table.open(&request.options)?, request)
}

pub fn bytes_of_parts(context: &Context, path: &FilePath) -> Option<usize> {
    let table = open_parts(context, path, &Format::default()).ok()?;
    Some(sample_bytes(table.cells.rows(), table.names().len()))
}

pub fn parted_table(path: &FilePath, request: &LoadRequest) -> Result<Box<dyn PartedTable>> {
    let table = ordered_parts(path, request)?;
    let parts = TypedParts::new(&request.context, table, &request.options)?;
    Ok(Box::new(parts))
}

fn ordered_parts(path: &FilePath, request: &LoadRequest) -> Result<TypedTable<Parts>> {
    let options = &request.options;
    let mut table = open_parts(&request.context, path, &options.format)?;

    // Where a stored column tells traces apart, a part's first time says nothing of the others in it.
    if let Ok(roles) = table.roles(options)
        && let [time] = roles.time[..]
        && roles.id.iter().all(|id| table.cells.is_key(*id))
    {
        table.cells = table.cells.in_order_of(time)?;
    }
    Ok(table)
}

pub fn read_parts(context: &Context, path: &FilePath, format: &Format) -> Result<Vec<TableColumn>> {
    let table = open_parts(context, path, format)?;
    columns(&table, |column| table.cells.holds_lists(column))
}

fn open_parts(context: &Context, path: &FilePath, format: &Format) -> Result<TypedTable<Parts>> {
    let parts = in_order(path.parts.par_iter().map(|path| {
        context.checkpoint()?;
        let file = DataFile::open(context, path)?.unpacked(context)?;
        Ok(Part {
            file: ParquetFile::open_part(context, file)?,
            keys: partition_keys(path),
        })
    }))?;

    Ok(TypedTable {
        cells: Parts::new(path.name(), parts)?,
        missing: format.missing.clone(),
    })
}

fn columns(
    table: &TypedTable<impl TypedCells>,
    holds_lists: impl Fn(usize) -> bool,
) -> Result<Vec<TableColumn>> {
    let mut columns = Vec::new();
    for (index, name) in table.names().iter().enumerate() {
        // Lists have no place in a table, and nor have the row numbers of a pandas frame.
        let is_integer = matches!(table.cells.meaning(index), Meaning::Integer { .. });
        if holds_lists(index) || (is_integer && table.is_unnamed_index(index)) {
            continue;
        }
        columns.push(TableColumn {
            index,
            name: name.clone(),
            cells: cells(table, index)?,
        });
    }
    Ok(columns)
}

fn cells(table: &TypedTable<impl TypedCells>, column: usize) -> Result<Column> {
    match table.cells.meaning(column) {
        Meaning::Float | Meaning::Integer { .. } | Meaning::Wide { .. } | Meaning::TimeOfDay(_) => {
            table.numbers(column, ColumnKind::Real).map(Column::Numbers)
        }
        // These are text in a table from a CSV file too.
        Meaning::Truth | Meaning::Date | Meaning::Timestamp(_) | Meaning::Text | Meaning::Uuid => {
            Ok(Column::texts(table.words(column, WordKind::Text)?.iter()))
        }
    }
}
