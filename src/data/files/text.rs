//! A file as text.

use std::borrow::Cow;

use encoding_rs::Encoding;

use super::snapshot::{Snapshot, Writer};
use crate::data::error::{DataError, Result};

#[derive(Clone)]
pub struct TextFile {
    pub name: String,
    pub text: String,
}

impl TextFile {
    /// A byte-order mark overrules the `encoding`.
    pub fn decode(name: String, snapshot: Snapshot, encoding: &'static Encoding) -> Result<Self> {
        let mut bytes = snapshot.bytes;
        let (decoded, ..) = encoding.decode(&bytes);
        let mut text = match decoded {
            Cow::Owned(text) => text,
            // The bytes are the text already, after any byte-order mark, so they need no copy.
            Cow::Borrowed(text) => {
                let mark = bytes.len() - text.len();
                bytes.drain(..mark);
                String::from_utf8(bytes).map_err(|error| DataError::new(&name, error))?
            }
        };

        if snapshot.writer == Writer::StillWriting {
            // The last line may be half written, with `12` for `12.5`.
            text.truncate(text.rfind(['\n', '\r']).map_or(0, |end| end + 1));
        }
        Ok(Self { name, text })
    }

    /// `file:line` for a byte offset.
    pub fn place(&self, offset: usize) -> String {
        let line = 1 + line_ends(&self.text)
            .take_while(|end| *end < offset)
            .count();
        format!("{}:{line}", self.name)
    }

    /// Refuses to pad short rows out to far more cells than the file has bytes.
    pub fn check_padding(&self, rows: usize, columns: usize) -> Result<()> {
        // A cell takes a byte at least, so an honest file stays far below this.
        let max_cells = 16 * self.text.len() + (1 << 24);
        if rows.saturating_mul(columns) <= max_cells {
            return Ok(());
        }
        let problem = format!("there are {columns} columns, but nearly all their cells are absent");
        Err(DataError::new(&self.name, problem))
    }
}

/// The offset of the last byte of each line's end, which is LF, CR LF or CR.
pub fn line_ends(text: &str) -> impl Iterator<Item = usize> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
    ends.filter(|&end| !text[end..].starts_with("\r\n"))
}
