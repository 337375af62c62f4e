//! Opens a workbook of any of the four kinds, and reads the cells of its sheets.

use std::fmt::Display;
use std::io::Cursor;

use bytes::Bytes;
use calamine::{
    Cell, Data, DataRef, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, XlsOptions, Xlsb, Xlsx,
};
use zip::ZipArchive;

use super::limits::{self, Allowance};
use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::files::DataFile;

pub const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// That of an xls file, and of any newer one that has a password.
pub const COMPOUND_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

type Contents = Cursor<Bytes>;

pub struct Book {
    pub name: String,
    context: Context,
    sheets: Sheets<Contents>,
    allowance: Allowance,
}

pub struct Tab {
    pub name: String,
    pub is_visible: bool,
}

pub struct Sheet {
    /// What messages call it.
    pub place: String,
    /// Those that are not empty, row by row.
    pub cells: Vec<Cell<Data>>,
    pub allowance: Allowance,
}

impl Book {
    pub fn open(context: &Context, file: DataFile) -> Result<Self> {
        let name = file.name().to_owned();
        let bytes = file.into_bytes()?;
        let allowance = Allowance::for_file(bytes.len());

        let sheets = if bytes.starts_with(ZIP_SIGNATURE) {
            open_zipped(context, bytes, allowance)
        } else {
            open_compound(bytes, allowance)
        };
        Ok(Self {
            sheets: sheets.map_err(|error| error.at(&name))?,
            name,
            context: context.clone(),
            allowance,
        })
    }

    /// The sheets that have cells, and not charts or macros.
    pub fn tabs(&self) -> Vec<Tab> {
        let sheets = self.sheets.sheets_metadata().iter();
        sheets
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .map(|sheet| Tab {
                name: sheet.name.clone(),
                is_visible: sheet.visible == SheetVisible::Visible,
            })
            .collect()
    }

    pub fn sheet(&mut self, name: &str) -> Result<Sheet> {
        let place = if self.sheets.sheets_metadata().len() == 1 {
            self.name.clone()
        } else {
            format!("{}[{}]", self.name, name.replace(char::is_control, " "))
        };

        let mut cells = self.cells(name).map_err(|error| error.at(&place))?;
        cells.sort_by_key(Cell::get_position);
        cells.dedup_by_key(|cell| cell.get_position());
        Ok(Sheet {
            place,
            cells,
            allowance: self.allowance,
        })
    }

    fn cells(&mut self, name: &str) -> Result<Vec<Cell<Data>>> {
        let context = &self.context;
        // A range would set memory aside for every empty cell between two that are far apart.
        match &mut self.sheets {
            Sheets::Xlsx(book) => {
                let mut reader = book.worksheet_cells_reader(name).map_err(unreadable)?;
                collect(context, self.allowance, || reader.next_cell())
            }
            Sheets::Xlsb(book) => {
                let mut reader = book.worksheet_cells_reader(name).map_err(unreadable)?;
                collect(context, self.allowance, || reader.next_cell())
            }
            book => {
                let range = book.worksheet_range(name).map_err(unreadable)?;
                let (top, left) = range.start().unwrap_or_default();
                let cells = range.used_cells().map(|(row, column, value)| {
                    Cell::new((top + row as u32, left + column as u32), value.clone())
                });
                Ok(cells.collect())
            }
        }
    }
}

fn collect<'a, E: Display>(
    context: &Context,
    allowance: Allowance,
    mut next_cell: impl FnMut() -> Result<Option<Cell<DataRef<'a>>>, E>,
) -> Result<Vec<Cell<Data>>> {
    let mut cells = Vec::new();
    let mut bytes = 0;
    while let Some(cell) = next_cell().map_err(unreadable)? {
        context.checkpoint()?;

        let value = Data::from(cell.get_value().clone());
        match &value {
            Data::Empty => continue,
            // Any number of cells can share one long text.
            Data::String(text) => bytes += text.len(),
            _ => {}
        }
        allowance.check_bytes(bytes)?;
        allowance.check_cells(cells.len())?;
        cells.push(Cell::new(cell.get_position(), value));
    }
    Ok(cells)
}

fn open_zipped(context: &Context, bytes: Bytes, allowance: Allowance) -> Result<Sheets<Contents>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))
        .map_err(|_| DataError::unplaced("this workbook or zip archive is damaged or cut short"))?;
    limits::check_archive(context, &mut archive, allowance)?;

    if has_part(&archive, "workbook.bin") {
        let book = Xlsb::new(archive.into_inner()).map_err(unreadable)?;
        Ok(Sheets::Xlsb(book))
    } else if has_part(&archive, "content.xml") {
        limits::check_repeats(context, &mut archive, allowance)?;
        let book = Ods::new(archive.into_inner()).map_err(unreadable)?;
        Ok(Sheets::Ods(book))
    } else if has_part(&archive, "[content_types].xml") || has_part(&archive, "workbook.xml") {
        let book = Xlsx::new(archive.into_inner()).map_err(unreadable)?;
        Ok(Sheets::Xlsx(book))
    } else {
        Err(DataError::unplaced("this is a zip archive, not a workbook")
            .with_hint("unpack it, and load the files that it holds"))
    }
}

fn has_part(archive: &ZipArchive<Contents>, ending: &str) -> bool {
    let mut names = archive.file_names().flatten();
    names.any(|name| name.to_lowercase().ends_with(ending))
}

fn open_compound(bytes: Bytes, allowance: Allowance) -> Result<Sheets<Contents>> {
    if let Err(calamine::XlsxError::Password) = Xlsx::new(Cursor::new(&bytes)) {
        return Err(DataError::unplaced("this workbook has a password")
            .with_hint("save a copy without one"));
    }

    let mut options = XlsOptions::default();
    options.max_cells = allowance.max_cells;
    let book = Xls::new_with_options(Cursor::new(bytes), options).map_err(unreadable)?;
    Ok(Sheets::Xls(book))
}

fn unreadable(cause: impl Display) -> DataError {
    DataError::unplaced(format!("this workbook cannot be read: {cause}"))
}
