//! A Parquet file whose footer has been read.

use std::fs::File;
use std::ops::Range;

use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::schema::types::ColumnDescPtr;

use super::chunk::Chunk;
use super::damage::{checked_pages, damaged, guarded};
use super::pandas::{Index, RangeIndex};
use super::schema::{self, PLAIN_INTEGER};
use crate::base::context::Context;
use crate::data::cells::typed::{Cell, Meaning};
use crate::data::cells::visit::Flow;
use crate::data::error::{DataError, Result, quoted};
use crate::data::files::{DataFile, DiskFile, Location};
use crate::data::table::typed::TypedCells;

pub struct ParquetFile {
    context: Context,
    name: String,
    location: Location,
    metadata: ParquetMetaData,
    /// The rows of each.
    row_groups: Vec<Range<usize>>,
    /// Those of the stored columns, and then that of an index which the metadata describes.
    names: Vec<String>,
    /// Of each stored column.
    meanings: Vec<Meaning>,
    index: Index,
}

impl ParquetFile {
    pub fn open(context: &Context, file: DataFile) -> Result<Self> {
        let file = Self::open_part(context, file)?;
        if file.rows() == 0 || file.names.is_empty() {
            return Err(DataError::no_rows(&file.name));
        }
        Ok(file)
    }

    /// One part of a table may have no rows.
    pub fn open_part(context: &Context, file: DataFile) -> Result<Self> {
        let name = file.name().to_owned();
        let location = file.into_location();
        // The footer is written last, so it is what an unfinished file lacks.
        let metadata = guarded(&name, || read_footer(&location))
            .map_err(|error| error.with_hint("it may be cut off, or still being written"))?;
        let row_groups = row_groups(&metadata).ok_or_else(|| damaged(&name))?;

        // Memory is set aside on the footer's word, so it must be within reach of the file's size.
        let rows = row_groups.last().map_or(0, |rows| rows.end);
        let size = location.size();
        if rows as u64 > (1 << 20) + 1000 * size {
            return Err(DataError::new(
                &name,
                format!("{size} bytes claim to hold {rows} rows"),
            ));
        }

        let footer = metadata.file_metadata();
        let mut names: Vec<String> = footer
            .schema_descr()
            .columns()
            .iter()
            .map(|column| schema::name(column))
            .collect();
        let index = schema::note(footer, "pandas")
            .map(Index::parse)
            .unwrap_or_default();
        // A named range is data, such as the time, though no column stores it.
        let range_name = index.named_range(rows).and_then(|range| range.name.clone());
        names.extend(range_name.filter(|name| !names.contains(name)));

        Ok(Self {
            context: context.clone(),
            name,
            location,
            meanings: schema::meanings(footer),
            metadata,
            row_groups,
            names,
            index,
        })
    }

    pub fn holds_lists(&self, column: usize) -> bool {
        self.stored_columns()
            .get(column)
            .is_some_and(|column| schema::holds_lists(column))
    }

    fn stored_columns(&self) -> &[ColumnDescPtr] {
        self.metadata.file_metadata().schema_descr().columns()
    }

    fn reader(&self, column: usize, group: usize) -> Result<ColumnReader, ParquetError> {
        let chunk = self.metadata.row_group(group).column(column);
        let rows = self.row_groups[group].len();
        let size = self.location.size();

        // Row groups are read side by side, and each needs a position in the file of its own.
        let pages = match &self.location {
            Location::Disk(file) => checked_pages(reopen(file)?, size, chunk, rows)?,
            Location::Memory(bytes) => checked_pages(bytes.clone(), size, chunk, rows)?,
        };
        Ok(get_column_reader(
            self.stored_columns()[column].clone(),
            pages,
        ))
    }

    fn each_of_range(
        &self,
        range: &RangeIndex,
        row_groups: Range<usize>,
        mut visit: impl FnMut(Cell) -> Result<Flow>,
    ) -> Result<()> {
        for row in self.row_groups[row_groups].iter().cloned().flatten() {
            let flow = visit(Cell::Exact(range.value(row), 0))
                .map_err(|error| error.at(&format!("{}, row {}", self.name, row + 1)))?;
            if flow == Flow::Stop {
                break;
            }
        }
        Ok(())
    }
}

fn reopen(file: &DiskFile) -> Result<File, ParquetError> {
    file.reopen()
        .map_err(|error| ParquetError::General(error.to_string()))
}

fn read_footer(location: &Location) -> Result<ParquetMetaData, ParquetError> {
    let reader = ParquetMetaDataReader::new();
    match location {
        Location::Disk(file) => reader.parse_and_finish(&reopen(file)?),
        Location::Memory(bytes) => reader.parse_and_finish(bytes),
    }
}

/// The rows of each row group, unless one has a negative count or lacks a column.
fn row_groups(metadata: &ParquetMetaData) -> Option<Vec<Range<usize>>> {
    let width = metadata.file_metadata().schema_descr().num_columns();

    let mut groups = Vec::new();
    let mut start = 0usize;
    for group in metadata.row_groups() {
        if group.num_columns() != width {
            return None;
        }
        let end = start.checked_add(usize::try_from(group.num_rows()).ok()?)?;
        groups.push(start..end);
        start = end;
    }
    Some(groups)
}

impl TypedCells for ParquetFile {
    const NOUN: &str = "a Parquet file";

    fn file(&self) -> &str {
        &self.name
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn row_groups(&self) -> &[Range<usize>] {
        &self.row_groups
    }

    fn meaning(&self, column: usize) -> Meaning {
        // The one column that is not stored is a range.
        self.meanings.get(column).copied().unwrap_or(PLAIN_INTEGER)
    }

    fn is_index(&self, column: usize) -> bool {
        self.stored_columns()
            .get(column)
            .is_none_or(|stored| self.index.is_stored_in(stored.name()))
    }

    fn each(
        &self,
        column: usize,
        row_groups: Range<usize>,
        mut visit: impl FnMut(Cell) -> Result<Flow>,
    ) -> Result<()> {
        if column == self.stored_columns().len()
            && let Some(range) = self.index.named_range(self.rows())
        {
            return self.each_of_range(range, row_groups, visit);
        }
        if self.holds_lists(column) {
            let problem = format!("column {} holds lists", quoted(&self.names[column]));
            return Err(DataError::new(&self.name, problem)
                .with_hint("write a row for each sample, as `explode` does in pandas and polars"));
        }

        // An empty row group may have no pages at all.
        for group in row_groups.filter(|group| !self.row_groups[*group].is_empty()) {
            let reader = guarded(&self.name, || self.reader(column, group))?;
            let chunk = Chunk {
                context: &self.context,
                file: &self.name,
                rows: self.row_groups[group].clone(),
                meaning: self.meaning(column),
                defined: self.stored_columns()[column].max_def_level(),
            };
            if chunk.each(reader, &mut visit)? == Flow::Stop {
                break;
            }
        }
        Ok(())
    }
}
