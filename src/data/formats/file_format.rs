//! What a file format must do.
//!
//! `load` has four ways to make its result:
//!
//! - A table of typed columns implements `TypedCells`, and passes a `TypedTable` to
//!   `layout::arrange`. It then has every option of `load`, and a column is decoded when it is used.
//!   `parquet` does this.
//! - A file that knows its own traces makes a `Timeline` for each, and implements `FileColumns`,
//!   whose `block` is called when a column is first used.
//! - A log whose channels keep their own clocks passes a `Catalog` of them and a `Decoder` to
//!   `channels::load`, as `ulog` does.
//! - One that must be decoded whole in any case gives `DecodedColumns`, as `sktime` does.

use crate::base::context::Context;
use crate::base::table::Column;
use crate::data::error::{DataError, Result};
use crate::data::files::{DataFile, Outline, Spool};
use crate::data::options::{Format, LoadRequest};
use crate::data::samples::LoadedFile;
use crate::data::table::parted::PartedTable;

pub trait FileFormat: Sync {
    /// What its files are usually called, for finding them in a folder.
    fn extensions(&self) -> &[&'static str];

    /// Goes by the file's signature or its extension. A packed file has been unpacked.
    fn recognises(&self, file: &DataFile) -> bool;

    /// One or more traces, for `load`.
    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile>;

    /// About what `load` would hold, if `open_in_parts` might be able to do without.
    fn loaded_bytes(&self, _context: &Context, _outline: Outline) -> Option<usize> {
        None
    }

    /// For a file that is too large to hold. `None` if it can only be loaded whole.
    fn open_in_parts(
        &self,
        _outline: Outline,
        _request: &LoadRequest,
        _spool: &Spool,
    ) -> Result<Option<Box<dyn PartedTable>>> {
        Ok(None)
    }

    /// The columns as they are, with no time, for `table`.
    fn read_table(
        &self,
        _context: &Context,
        file: DataFile,
        _format: &Format,
    ) -> Result<Vec<TableColumn>> {
        Err(
            DataError::new(file.name(), "this file holds traces, not a table")
                .with_hint("read it with `load`"),
        )
    }

    /// For completion, so it must be quick however large the file.
    fn column_names(&self, _context: &Context, _file: DataFile) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

pub struct TableColumn {
    /// Among all the file's columns, of which some may be left out.
    pub index: usize,
    /// Empty if it has none.
    pub name: String,
    pub cells: Column,
}
