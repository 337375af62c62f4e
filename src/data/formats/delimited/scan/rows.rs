//! Lays the cells of a block out in rows of the table's width.
//!
//! In most blocks each line is such a row, and the delimiters serve as they are. Otherwise they are
//! copied line by line, without the lines that are no rows, and with short rows filled up.

use std::borrow::Cow;

use super::cells::{Cells, MARGIN};
use super::delimiters::Delimiters;
use crate::data::formats::delimited::records::is_line_end;
use crate::data::formats::delimited::table::DelimitedTable;

#[derive(Default)]
pub struct Splitter {
    delimiters: Delimiters,
    copied: Vec<u32>,
}

impl Splitter {
    /// The cells of the first column. `text` is a margin, and then lines of which the last has no end.
    pub fn split<'a>(&'a mut self, table: &DelimitedTable, text: &'a [u8]) -> Option<Cells<'a>> {
        let width = table.width();
        let delimiters = &mut self.delimiters;
        delimiters.find(&text[MARGIN..], table.dialect.separator)?;

        // With CR LF, each row is followed by a blank line.
        let mut stride = width;
        if delimiters.starts().len() - 1 != delimiters.line_ends * width {
            delimiters.push_blank_line();
            stride += 1;
        }

        let starts = delimiters.starts();
        let count = (starts.len() - 1) / stride;
        let cells = Cells {
            text,
            starts,
            stride,
            count,
        };
        let is_even = count * stride == starts.len() - 1
            && count * (1 + stride - width) == delimiters.line_ends;
        if is_even && are_rows(table, cells) {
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

/// Whether the lines end where the rows do, if there are as many of both, and each is one of data.
fn are_rows(table: &DelimitedTable, cells: Cells) -> bool {
    let width = table.width();
    (0..cells.count).all(|row| {
        let starts = &cells.starts[row * cells.stride..][..=cells.stride];
        let next = starts[width];
        let is_closed = starts.get(width + 1).is_none_or(|after_blank| {
            *after_blank == next + 1 && starts_line(cells.text, *after_blank)
        });

        starts_line(cells.text, next)
            && is_closed
            && (is_plainly_row(table, cells, starts)
                || is_row(table, cells, &starts[..=width]) == Some(true))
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
