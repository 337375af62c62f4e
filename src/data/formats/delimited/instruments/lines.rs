//! The lines of an export, before its separator is known.

use crate::data::error::DataError;
use crate::data::files::{Text, TextFile};
use crate::data::formats::delimited::records::clean;

/// A format shows itself within this many bytes.
const HEAD_BYTES: usize = 1 << 14;
const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];

pub fn head(text: &Text) -> &str {
    text.slice(0..text.floor_char_boundary(HEAD_BYTES))
}

pub fn head_contains(text: &Text, mark: &str) -> bool {
    memchr::memmem::find(head(text).as_bytes(), mark.as_bytes()).is_some()
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    /// Without its end.
    pub text: &'a str,
}

impl<'a> Line<'a> {
    pub fn cells(self, separator: char) -> impl Iterator<Item = &'a str> {
        self.text.split(separator).map(clean)
    }

    pub fn is_blank(self) -> bool {
        // A spreadsheet saves a blank line as a row of separators.
        self.text
            .chars()
            .all(|c| c.is_whitespace() || ",;".contains(c))
    }

    /// The line's first word, which ends at any of the usual separators.
    pub fn first_cell(self) -> &'a str {
        clean(self.text.split(SEPARATORS).next().unwrap_or(""))
    }

    pub fn separator(self) -> Option<char> {
        self.text.chars().find(|c| SEPARATORS.contains(c))
    }

    pub fn error(self, file: &TextFile, problem: impl std::fmt::Display) -> DataError {
        DataError::new(&format!("{}:{}", file.name, self.number), problem)
    }
}

/// A line ends in LF, CR LF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let texts = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(texts).map(|(number, text)| Line { number, text })
}
