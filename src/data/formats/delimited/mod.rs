//! Text with a row in each line, and commas or another separator between its cells.
//!
//! `instruments` turns an export of their own into a plain table. `dialect` then works out the
//! `separator` and the `header` from the `first_rows`, which gives a `table`. `open` makes the
//! first pass over its `columns`, by `scan` if it can and otherwise by that one's twin, `plain`.
//! `by_column` serves the later passes over a wide one. `stream` reads rows one at a time in the same
//! dialects, and `large` reads `blocks` of a file that is too large to hold.

mod blocks;
mod by_block;
mod by_column;
mod columns;
mod dialect;
mod end_rows;
mod first_rows;
mod header;
mod instruments;
mod large;
mod line;
mod open;
mod plain;
mod preamble;
mod records;
mod scan;
mod separator;
pub mod stream;
mod table;
#[cfg(test)]
pub mod tests;
mod unit_words;
mod untimed;

use dialect::Dialect;
use first_rows::Wanted;
use large::LargeText;
pub use records::clean;
pub use untimed::read as read_untimed;

use super::file_format::{FileFormat, TableColumn};
use crate::base::context::Context;
use crate::data::error::Result;
use crate::data::files::{DataFile, Outline, Spool, Text, TextFile};
use crate::data::layout;
use crate::data::options::{Format, LoadRequest};
use crate::data::samples::LoadedFile;
use crate::data::table::parted::PartedTable;

pub struct Delimited;

impl FileFormat for Delimited {
    fn extensions(&self) -> &[&'static str] {
        &["csv", "txt", "dat", "log", "tab", "prn", "lvm"]
    }

    fn recognises(&self, _file: &DataFile) -> bool {
        true
    }

    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile> {
        load_text(file.into_text(request.options.format.encoding)?, request)
    }

    fn loaded_bytes(&self, _context: &Context, outline: Outline) -> Option<usize> {
        Some(large::loaded_bytes(&outline))
    }

    fn open_in_parts(
        &self,
        outline: Outline,
        request: &LoadRequest,
        spool: &Spool,
    ) -> Result<Option<Box<dyn PartedTable>>> {
        let text = LargeText::open(outline, request, spool)?;
        Ok(text.map(|text| Box::new(text) as _))
    }

    fn read_table(
        &self,
        context: &Context,
        file: DataFile,
        format: &Format,
    ) -> Result<Vec<TableColumn>> {
        read_untimed(context, file.into_text(format.encoding)?, format)
    }

    fn column_names(&self, _context: &Context, file: DataFile) -> Result<Vec<String>> {
        // Completion comes before any options, so the encoding is not known.
        let bytes = file.first_bytes(1 << 16)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Ok(header_names(&(*text).into(), &Format::default()))
    }
}

pub fn load_text(file: TextFile, request: &LoadRequest) -> Result<LoadedFile> {
    let table = open::prepare(&request.context, file, &request.options)?;
    layout::arrange(open::first_pass(table)?, request)
}

/// One for each column, empty where it has no name.
pub fn header_names(text: &Text, format: &Format) -> Vec<String> {
    Dialect::of(text, &Wanted::default(), format).names
}
