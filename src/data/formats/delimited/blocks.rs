//! Cuts a delimited file that is too large to hold into blocks of whole rows.
//!
//! A block ends at the first line end past its size, which needs no pass over the file. That is wrong
//! where a quoted cell holds the line end. Such a block is noticed when it is read, and a `Survey`
//! of the whole file then finds that and whatever else its first lines did not show.

use std::ops::Range;

use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::files::{LargeFile, TextFile, last_line_start, line_ends};
use crate::data::options::Format;
use crate::data::time::parse::has_second_sixty;

/// As much as `Dialect` looks at, at each place where it does.
const SAMPLE_BYTES: usize = 2 << 20;
const SAMPLE_LINES: usize = 60;

/// What a pass over the whole file has found.
#[derive(Default)]
pub struct Survey {
    /// Where each block starts, and where the last ends.
    pub cuts: Vec<usize>,
    /// Where the first of the marks that show how numbers are written is.
    pub first_mark: Option<usize>,
    pub has_second_sixty: bool,
}

/// The lines that a file's dialect is worked out from.
pub struct Sample {
    pub file: TextFile,
    /// The first of them, as they are in the file.
    pub head: Vec<u8>,
}

impl Sample {
    /// The first lines of a file that has some size, those around its first mark, and the last.
    pub fn of(
        context: &Context,
        file: &LargeFile,
        size: usize,
        format: &Format,
        first_mark: Option<usize>,
    ) -> Result<Self> {
        let above = format.header.unwrap_or(0);
        let lines = SAMPLE_LINES.saturating_add(above.saturating_add(format.skip.unwrap_or(0)));
        let mut head = Vec::new();
        while head.len() < size && line_ends(&head).nth(lines).is_none() {
            let end = file.next_line(SAMPLE_BYTES.max(2 * head.len()))?.min(size);
            check_length(context, &file.name, end)?;
            head = file.read(0..end)?;
        }

        let mut bytes = head.clone();
        let mut covered = head.len();
        let around_mark =
            first_mark.map(|at| at.saturating_sub(SAMPLE_BYTES / 2)..at + SAMPLE_BYTES);
        let last_lines = size.saturating_sub(2 * head.len() / SAMPLE_LINES)..size;
        for range in around_mark.into_iter().chain([last_lines]) {
            let start = file.next_line(range.start)?.max(covered);
            let end = file.next_line(range.end)?.min(size).max(start);
            check_length(context, &file.name, end - start)?;
            bytes.extend(file.read(start..end)?);
            covered = end;
        }

        let file = file.text(bytes);
        Ok(Self { file, head })
    }
}

/// Where each block of about so many bytes starts, and where the last ends.
pub fn cuts(file: &LargeFile, body: Range<usize>, block_bytes: usize) -> Result<Vec<usize>> {
    let mut cuts = vec![body.start];
    let mut end = body.start;
    while end < body.end {
        end = file.next_line(end + block_bytes)?.min(body.end);
        cuts.push(end);
    }
    Ok(cuts)
}

/// How much of a file is whole lines, if its last may be half written.
pub fn finished_size(file: &LargeFile) -> Result<usize> {
    if !file.has_grown() {
        return Ok(file.size);
    }
    let start = file.size.saturating_sub(SAMPLE_BYTES);
    Ok(start + last_line_start(&file.read(start..file.size)?))
}

/// The bytes that show how numbers are written, the more telling first, as `Dialect` seeks them.
pub fn marks(separator: u8) -> &'static [u8] {
    match separator {
        b',' => b"\"",
        b';' => b",.",
        _ => b",",
    }
}

impl Survey {
    /// Takes cuts that may lie within quotes.
    pub fn of(context: &Context, file: &LargeFile, cuts: &[usize], separator: u8) -> Result<Self> {
        let marks = marks(separator);
        let mut first_marks = vec![None; marks.len()];
        let mut survey = Self::default();
        let mut is_quoted = false;

        for block in cuts.windows(2) {
            context.checkpoint()?;
            if !is_quoted {
                survey.cuts.push(block[0]);
            }

            check_length(context, &file.name, block[1] - block[0])?;
            let bytes = file.read(block[0]..block[1])?;
            is_quoted = ends_in_quotes(&bytes, separator, is_quoted);
            survey.has_second_sixty |= has_second_sixty(&bytes);
            for (first, mark) in first_marks.iter_mut().zip(marks) {
                *first = first.or_else(|| Some(block[0] + memchr::memchr(*mark, &bytes)?));
            }
        }

        survey.cuts.extend(cuts.last());
        survey.first_mark = first_marks.into_iter().flatten().next();
        Ok(survey)
    }
}

/// Whether some whole lines end within a quoted cell, given whether they start in one.
pub fn ends_in_quotes(lines: &[u8], separator: u8, mut is_quoted: bool) -> bool {
    let mut last_closed = None;
    for at in memchr::memchr_iter(b'"', lines) {
        if is_quoted {
            is_quoted = false;
            last_closed = Some(at);
            continue;
        }

        // A quote opens a cell only at its start, and two together stand for one within it.
        let before = at.checked_sub(1);
        is_quoted = before.is_none_or(|before| {
            [separator, b'\n', b'\r'].contains(&lines[before]) || last_closed == Some(before)
        });
    }
    is_quoted
}

/// Refuses to read so many bytes at once, if they do not fit.
pub fn check_length(context: &Context, place: &str, bytes: usize) -> Result<()> {
    if bytes <= context.memory().available() / 4 {
        return Ok(());
    }
    Err(DataError::new(place, "a row is too long for memory")
        .with_hint("a quote may never be closed, or this may not be a text file"))
}
