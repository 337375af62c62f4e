//! A file as text.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use super::chunk::{CHUNK_BYTES, Chunk, count_line_ends};
use super::snapshot::{Snapshot, Writer};
use crate::base::buffer::Buffer;
use crate::data::error::{DataError, Result};

/// UTF-8, with an index of its lines.
///
/// It is no `String`, which could neither lie on huge pages nor be checked on several threads.
#[derive(Clone)]
pub struct Text {
    bytes: Buffer<u8>,
    chunks: Vec<Chunk>,
    /// For each chunk, and for the end, how many lines end before it.
    lines_before: Vec<usize>,
    /// Those of its file, if it is only a block of that.
    pub lines_above: usize,
}

impl Text {
    /// `chunks` are those of the bytes, or none if they have yet to be noted.
    fn new(bytes: Buffer<u8>, mut chunks: Vec<Chunk>) -> Self {
        if bytes.len() <= CHUNK_BYTES {
            chunks = vec![Chunk::of(&bytes)];
        } else if chunks.is_empty() {
            chunks = bytes.par_chunks(CHUNK_BYTES).map(Chunk::of).collect();
        }

        let mut lines_before = vec![0];
        for (index, chunk) in chunks.iter().enumerate() {
            let is_cut = cuts_line_end(&bytes, (index + 1) * CHUNK_BYTES);
            lines_before.push(lines_before[index] + chunk.line_ends - usize::from(is_cut));
        }
        Self {
            bytes,
            chunks,
            lines_before,
            lines_above: 0,
        }
    }

    fn is_valid(&self) -> bool {
        let doubtful: Vec<usize> = (0..self.chunks.len())
            .filter(|chunk| !self.chunks[*chunk].is_ascii)
            .collect();
        doubtful.is_empty() || doubtful.par_iter().all(|chunk| self.is_valid_chunk(*chunk))
    }

    /// With the whole of any character that lies across one of its ends.
    fn is_valid_chunk(&self, chunk: usize) -> bool {
        let start = self.floor_char_boundary(chunk * CHUNK_BYTES);
        let end = ((chunk + 1) * CHUNK_BYTES).min(self.len());
        let following = self.bytes[end..].iter().take(3);
        let end = end + following.take_while(|byte| is_continuation(**byte)).count();
        Encoding::utf8_valid_up_to(&self.bytes[start..end]) == end - start
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// This takes a pass over the range, which must not cut a character.
    pub fn slice(&self, range: Range<usize>) -> &str {
        str::from_utf8(&self.bytes[range]).unwrap_or_default()
    }

    /// This takes a pass over all of it.
    pub fn to_str(&self) -> &str {
        self.slice(0..self.len())
    }

    /// The start of the character at an offset, or else the end of the text.
    pub fn floor_char_boundary(&self, offset: usize) -> usize {
        if offset >= self.len() {
            return self.len();
        }
        let mut starts = (offset.saturating_sub(3)..=offset).rev();
        let start = starts.find(|start| !is_continuation(self.bytes[*start]));
        start.unwrap_or(offset)
    }

    /// How many lines end before an offset. It is quickest just after the start of a chunk.
    pub fn lines_before(&self, offset: usize) -> usize {
        let chunk = offset / CHUNK_BYTES;
        let within = &self.bytes[chunk * CHUNK_BYTES..offset];
        let is_cut = !within.is_empty() && cuts_line_end(&self.bytes, offset);
        self.lines_before[chunk] + count_line_ends(within) - usize::from(is_cut)
    }

    /// The offset of the first such byte in a range.
    pub fn find(&self, byte: u8, within: Range<usize>) -> Option<usize> {
        let chunks = within.start / CHUNK_BYTES..within.end.div_ceil(CHUNK_BYTES);
        let mut candidates = chunks.filter(|chunk| self.chunks[*chunk].may_hold(byte));
        candidates.find_map(|chunk| {
            let start = within.start.max(chunk * CHUNK_BYTES);
            let end = within.end.min((chunk + 1) * CHUNK_BYTES);
            Some(start + memchr::memchr(byte, &self.bytes[start..end])?)
        })
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// Whether an offset is in the middle of a CR LF.
fn cuts_line_end(bytes: &[u8], offset: usize) -> bool {
    bytes.get(offset.wrapping_sub(1)..=offset) == Some(b"\r\n")
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::new(text.into_bytes().into(), Vec::new())
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

#[derive(Clone)]
pub struct TextFile {
    pub name: String,
    pub text: Text,
}

impl TextFile {
    /// A byte-order mark overrules the `encoding`.
    pub fn decode(name: String, snapshot: Snapshot, encoding: &'static Encoding) -> Self {
        let Snapshot {
            mut bytes,
            mut chunks,
            writer,
        } = snapshot;

        let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((encoding, 0));
        if mark > 0 {
            bytes.copy_within(mark.., 0);
            bytes.truncate(bytes.len() - mark);
            chunks.clear();
        }

        let mut text = Text::new(bytes, chunks);
        let is_ascii = text.chunks.iter().all(|chunk| chunk.is_ascii);
        let is_decoded =
            (is_ascii && encoding.is_ascii_compatible()) || (encoding == UTF_8 && text.is_valid());
        if !is_decoded {
            let (decoded, _) = encoding.decode_without_bom_handling(&text.bytes);
            text = decoded.into_owned().into();
        }

        if writer == Writer::StillWriting {
            // The last line may be half written, with `12` for `12.5`.
            let mut bytes = text.bytes;
            bytes.truncate(last_line_start(&bytes));
            text = Text::new(bytes, Vec::new());
        }
        Self { name, text }
    }

    /// `file:line` for a byte offset.
    pub fn place(&self, offset: usize) -> String {
        let line = 1 + self.text.lines_above + self.text.lines_before(offset);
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
pub fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text);
    ends.filter(|&end| !text[end..].starts_with(b"\r\n"))
}

/// Where the last line of some text starts.
pub fn last_line_start(text: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;

    const PARTS: [&[u8]; 10] = [
        b"a",
        b"\r",
        b"\n",
        b"\r\n",
        b"\"",
        b"\x80",
        b"\xe2\x82",
        "é".as_bytes(),
        "€".as_bytes(),
        "𝄞".as_bytes(),
    ];

    #[test]
    fn what_lies_across_two_chunks_is_read_as_a_string_would_be() {
        let mut random = Random::seed_from_u64(1);
        for _ in 0..150 {
            let start = CHUNK_BYTES - random.random_range(0..6);
            let mut bytes = vec![b'x'; start];
            for _ in 0..random.random_range(0..5) {
                bytes.extend(*PARTS.choose(&mut random).unwrap());
            }

            let expected = String::from_utf8_lossy(&bytes).into_owned();
            let snapshot = Snapshot::finished(bytes.into());
            let text = TextFile::decode(String::new(), snapshot, UTF_8).text;
            assert!(text.as_bytes() == expected.as_bytes());

            let offset = random.random_range(start..=expected.len());
            let lines = line_ends(expected.as_bytes()).filter(|end| *end < offset);
            assert_eq!(text.lines_before(offset), lines.count());
            assert_eq!(text.find(b'"', 0..text.len()), expected.find('"'));
        }
    }
}
