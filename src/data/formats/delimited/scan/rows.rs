//! Lays the cells of a block out in rows of the table's width.
//!
//! In most blocks each line is such a row, and the delimiters serve as they are. Otherwise they are
//! copied line by line, without the lines that are no rows, and with short rows filled up.

use std::borrow::Cow;

use super::cells::{Cells, MARGIN};
use super::delimiters::{Delimiters, FewColumns};
use crate::data::formats::delimited::records::is_line_end;
use crate::data::formats::delimited::table::DelimitedTable;

pub struct Splitter {
    delimiters: Delimiters,
    /// While the lines are plain enough for the other columns to be passed over.
    few_columns: Option<FewColumns>,
    copied: Vec<u32>,
}

impl Splitter {
    /// Only the cells of some `columns` will be read.
    pub fn new(table: &DelimitedTable, columns: impl Iterator<Item = usize>) -> Self {
        // A date is read with its time.
        let columns = columns.chain(table.roles.time.iter().copied());
        Self {
            delimiters: Delimiters::default(),
            few_columns: FewColumns::new(table.width(), columns),
            copied: Vec::new(),
        }
    }

    /// The cells of the first column. `text` is a margin, and then lines of which the last has no end.
    pub fn split<'a>(&'a mut self, table: &DelimitedTable, text: &'a [u8]) -> Option<Cells<'a>> {
        let width = table.width();
        let separator = table.dialect.separator;
        let delimiters = &mut self.delimiters;

        if let Some(columns) = &self.few_columns {
            delimiters.find_few(&text[MARGIN..], separator, columns)?;
            let stride = stride(delimiters, width);
            let cells = laid_out(text, delimiters, stride);
            if are_even(cells, delimiters, width, |line| {
                is_plainly_row(table, cells, line)
            }) {
                return Some(laid_out(text, delimiters, stride));
            }
            self.few_columns = None;
        }

        delimiters.find(&text[MARGIN..], separator)?;
        let stride = stride(delimiters, width);
        let cells = laid_out(text, delimiters, stride);
        if are_even(cells, delimiters, width, |line| {
            is_plainly_row(table, cells, line) || is_row(table, cells, line) == Some(true)
        }) {
            return Some(cells);
        }

        copy_rows(table, cells, &mut self.copied)?;
        Some(Cells {
            text,
            starts: &self.copied,
            stride: width + 1,
            count: self.copied.len() / (width + 1),
        })
    }
}

/// Whether a line ends just before an offset. One is taken to follow the block.
#[inline(always)]
fn starts_line(text: &[u8], start: u32) -> bool {
    let before = text.get(MARGIN - 1 + start as usize);
    before.is_none_or(|byte| is_line_end(*byte))
}

/// How far apart the rows are among the delimiters, if each line is one.
fn stride(delimiters: &mut Delimiters, width: usize) -> usize {
    if delimiters.starts().len() - 1 == delimiters.line_ends * width {
        return width;
    }
    // With CR LF, each row is followed by a blank line.
    delimiters.push_blank_line();
    width + 1
}

fn laid_out<'a>(text: &'a [u8], delimiters: &'a Delimiters, stride: usize) -> Cells<'a> {
    let starts = delimiters.starts();
    Cells {
        text,
        starts,
        stride,
        count: (starts.len() - 1) / stride,
    }
}

/// Whether the lines end where the rows do, and each is one of data.
fn are_even(
    cells: Cells,
    delimiters: &Delimiters,
    width: usize,
    is_data: impl Fn(&[u32]) -> bool,
) -> bool {
    let are_as_many = cells.count * cells.stride == cells.starts.len() - 1
        && cells.count * (1 + cells.stride - width) == delimiters.line_ends;

    are_as_many
        && (0..cells.count).all(|row| {
            let starts = &cells.starts[row * cells.stride..][..=cells.stride];
            let next = starts[width];
            let is_closed = starts.get(width + 1).is_none_or(|after_blank| {
                *after_blank == next + 1 && starts_line(cells.text, *after_blank)
            });
            starts_line(cells.text, next) && is_closed && is_data(&starts[..=width])
        })
}

/// Fails on a row that is too long.
fn copy_rows(table: &DelimitedTable, cells: Cells, copied: &mut Vec<u32>) -> Option<()> {
    let width = table.width();
    copied.clear();

    let mut first = 0;
    for (last, start) in cells.starts.iter().enumerate().skip(1) {
        if !starts_line(cells.text, *start) {
            continue;
        }
        let line = &cells.starts[first..=last];
        first = last;
        if *start == line[0] + 1 {
            continue;
        }

        // A separator at the end of a line adds only an empty cell.
        let extra = line.get(width..).unwrap_or_default();
        let fits = extra
            .array_windows()
            .all(|[start, next]| start + 1 == *next);
        if (fits && is_plainly_row(table, cells, line)) || is_row(table, cells, line)? {
            let length = copied.len() + width + 1;
            copied.extend(line.iter().take(width + 1));
            copied.resize(length, *start);
        }
    }
    Some(())
}

/// Whether the first cell of a line shows that it is no blank, no comment and no header.
#[inline(always)]
fn is_plainly_row(table: &DelimitedTable, cells: Cells, line: &[u32]) -> bool {
    if let Some(b'0'..=b'9') = cells.text.get(MARGIN + line[0] as usize) {
        return true;
    }

    match cells.bytes(cells.trimmed([line[0], line[1] - 1])) {
        [b'0'..=b'9', ..] => true,
        cell @ [b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'+', ..] => {
            !table.dialect.preamble.may_start_with(cell)
        }
        _ => false,
    }
}

/// `None` if it is one, but is too long.
#[inline(never)]
fn is_row(table: &DelimitedTable, block: Cells, line: &[u32]) -> Option<bool> {
    // The `csv` crate passes over a blank line, which is not a row of one empty cell.
    if line[line.len() - 1] == line[0] + 1 {
        return Some(false);
    }

    let cells = Cells {
        starts: line,
        stride: 1,
        count: line.len() - 1,
        ..block
    };
    let texts: Vec<Cow<str>> = (0..cells.count).map(|column| cells.get(column)).collect();
    let row: Vec<&str> = texts.iter().map(Cow::as_ref).collect();
    if !table.is_row(&row) {
        return Some(false);
    }
    table.check_width(&row).ok().map(|()| true)
}
