//! Refuses a small file that would unpack to a huge one, before memory is set aside for it.

use std::io::{self, BufReader, Read, Seek};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::base::context::Context;
use crate::data::error::{DataError, Result};

/// What a file of some size may hold. Real ones stay several times below it.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// Empty cells between the others count too.
    pub max_cells: usize,
    max_bytes: usize,
}

impl Allowance {
    pub fn for_file(bytes: usize) -> Self {
        Self {
            max_cells: bytes.saturating_mul(8).saturating_add(1 << 22),
            max_bytes: bytes.saturating_mul(200).saturating_add(1 << 26),
        }
    }

    pub fn check_cells(self, cells: usize) -> Result<()> {
        if cells <= self.max_cells {
            return Ok(());
        }
        let problem = format!(
            "the sheet spans more than {} cells, the limit for a file of this size",
            self.max_cells
        );
        Err(DataError::unplaced(problem)
            .with_hint("delete any stray cells far from the table, or save it as CSV"))
    }

    pub fn check_bytes(self, bytes: usize) -> Result<()> {
        if bytes <= self.max_bytes {
            return Ok(());
        }
        let problem = format!(
            "this workbook unpacks to more than {} MB, the limit for a file of its size",
            self.max_bytes / 1_000_000
        );
        Err(DataError::unplaced(problem).with_hint("if it is not damaged, save the sheet as CSV"))
    }
}

/// Unpacks every part and keeps none, since the sizes that an archive states may be false. This
/// also tests each part's checksum, which a reader that stops at the last cell would not reach.
pub fn check_archive(
    context: &Context,
    archive: &mut ZipArchive<impl Read + Seek>,
    allowance: Allowance,
) -> Result<()> {
    const BLOCK_BYTES: u64 = 1 << 20;

    let mut total = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?;
        loop {
            context.checkpoint()?;
            let mut block = part.by_ref().take(BLOCK_BYTES);
            match io::copy(&mut block, &mut io::sink()).map_err(damaged)? {
                0 => break,
                bytes => total += bytes as usize,
            }
            allowance.check_bytes(total)?;
        }
    }
    Ok(())
}

/// An ods file says how often a row or a cell is repeated, and the crate makes every copy.
pub fn check_repeats(
    context: &Context,
    archive: &mut ZipArchive<impl Read + Seek>,
    allowance: Allowance,
) -> Result<()> {
    let content = archive.by_name("content.xml").map_err(damaged)?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(content));
    let mut buffer = Vec::new();
    let mut extent = Extent::default();

    loop {
        context.checkpoint()?;
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Start(tag) | Event::Empty(tag) => extent.enter(&tag),
            Event::Text(text) => extent.add_text(text.len()),
            _ => {}
        }
        allowance.check_cells(extent.cells())?;
        allowance.check_bytes(extent.bytes)?;
    }
}

/// How large the sheets of an ods file have become so far.
#[derive(Default)]
struct Extent {
    earlier_cells: usize,
    bytes: usize,
    rows: Axis,
    columns: Axis,
}

#[derive(Default)]
struct Axis {
    /// The end of the current row or cell, and how many it stands for.
    end: usize,
    repeats: usize,
    /// The end of the furthest that holds something. The empty ones after it are never made.
    filled: usize,
}

impl Axis {
    fn advance(&mut self, tag: &BytesStart, attribute: &str) {
        let repeats = tag.try_get_attribute(attribute).ok().flatten();
        self.repeats = repeats
            .and_then(|repeats| repeats.value.parse().ok())
            .unwrap_or(1);
        self.end = self.end.saturating_add(self.repeats);
    }
}

impl Extent {
    fn cells(&self) -> usize {
        let current = self.rows.filled.saturating_mul(self.columns.filled);
        self.earlier_cells.saturating_add(current)
    }

    fn enter(&mut self, tag: &BytesStart) {
        match tag.name().as_ref() {
            "table:table" => {
                self.earlier_cells = self.cells();
                self.rows = Axis::default();
                self.columns = Axis::default();
            }
            "table:table-row" => {
                self.rows.advance(tag, "table:number-rows-repeated");
                self.columns.end = 0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.columns.advance(tag, "table:number-columns-repeated");
                self.add_values(tag);
            }
            // It stands for up to so many spaces.
            "text:s" => {
                let mut spaces = Axis::default();
                spaces.advance(tag, "text:c");
                self.add_text(spaces.repeats);
            }
            _ => {}
        }
    }

    fn add_values(&mut self, cell: &BytesStart) {
        for attribute in cell.attributes().with_checks(false).flatten() {
            let key = attribute.key.as_ref();
            if key.contains("value") || key == "table:formula" {
                self.rows.filled = self.rows.end;
                self.columns.filled = self.columns.filled.max(self.columns.end);
                self.add_text(attribute.value.len());
            }
        }
    }

    fn add_text(&mut self, bytes: usize) {
        // White space between the tags of empty cells is no text of theirs.
        if self.rows.end <= self.rows.filled && self.columns.end <= self.columns.filled {
            let copies = self.rows.repeats.saturating_mul(self.columns.repeats);
            self.bytes = self.bytes.saturating_add(bytes.saturating_mul(copies));
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> DataError {
    DataError::unplaced(format!("this workbook is damaged: {cause}"))
}
