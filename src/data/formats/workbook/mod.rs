//! Spreadsheets: Excel's xlsx, xlsb and xls, and OpenDocument's ods, through the `calamine` crate.
//!
//! `book` reads a sheet's cells within the `limits`, `choice` settles which sheet, and `text` writes
//! it as the CSV file that it would be saved as. The reader of delimited text does the rest, so
//! titles, rows of units and every option mean the same in both, and a line's number is its row's.

mod book;
mod choice;
mod limits;
mod text;

use book::{Book, COMPOUND_SIGNATURE, ZIP_SIGNATURE};
use choice::Purpose;
use text::SheetText;

use super::delimited;
use super::file_format::{FileFormat, TableColumn};
use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::files::DataFile;
use crate::data::options::{Format, LoadRequest};
use crate::data::samples::LoadedFile;

pub struct Workbook;

impl FileFormat for Workbook {
    fn extensions(&self) -> &[&'static str] {
        &["xlsx", "xlsm", "xlsb", "xls", "ods"]
    }

    // Not by the extension, since many instruments write plain text and call it `.xls`.
    fn recognises(&self, file: &DataFile) -> bool {
        file.starts_with(ZIP_SIGNATURE) || file.starts_with(COMPOUND_SIGNATURE)
    }

    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile> {
        let sheet = read(
            &request.context,
            file,
            &request.options.format,
            Purpose::Traces,
        )?;
        let mut request = request.clone();
        request.options.format = sheet.format;
        if !sheet.has_dates || request.options.time_format.is_none() {
            return delimited::load_text(sheet.file, &request);
        }

        // The format may be for dates that are text. Or it may only say how true dates are shown,
        // and those need none.
        delimited::load_text(sheet.file.clone(), &request).or_else(|error| {
            request.options.time_format = None;
            delimited::load_text(sheet.file, &request).or(Err(error))
        })
    }

    fn read_table(
        &self,
        context: &Context,
        file: DataFile,
        format: &Format,
    ) -> Result<Vec<TableColumn>> {
        let sheet = read(context, file, format, Purpose::Table)?;
        delimited::read_untimed(context, sheet.file, &sheet.format)
    }

    fn column_names(&self, context: &Context, file: DataFile) -> Result<Vec<String>> {
        // The names cannot be had without unpacking the file.
        const MAX_QUICK_BYTES: usize = 1 << 20;
        if file.first_bytes(MAX_QUICK_BYTES)?.len() == MAX_QUICK_BYTES {
            return Ok(Vec::new());
        }

        let sheet = read(context, file, &Format::default(), Purpose::Traces)?;
        Ok(delimited::header_names(&sheet.file.text, &sheet.format))
    }
}

pub fn check_sheet_option(file: &DataFile, format: &Format) -> Result<()> {
    if format.sheet.is_none() || Workbook.recognises(file) {
        return Ok(());
    }
    let error = DataError::new(file.name(), "this file is no workbook, so it has no sheets");
    Err(error.with_hint("leave out `sheet:`"))
}

fn read(context: &Context, file: DataFile, format: &Format, purpose: Purpose) -> Result<SheetText> {
    let mut book = Book::open(context, file)?;
    let sheet = choice::choose(&mut book, format.sheet.as_ref(), purpose)?;
    text::write(context, &sheet, format)
}
