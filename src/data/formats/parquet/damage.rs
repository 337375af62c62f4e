//! Turns what a damaged file makes the `parquet` crate do into an error.
//!
//! The crate sets memory aside on the word of a page's header, and does not show that size to its
//! caller. But a size is stored in as few bytes as it needs, so one that has grown to gigabytes has
//! also pushed every later page out of place. A walk over the headers finds that before any page
//! is unpacked. A file that was made to be consistent can still claim 2 GiB for a page.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::basic::{Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::ChunkReader;
use parquet::file::serialized_reader::SerializedPageReader;

use super::headers::{damaged_header, walk};
use crate::data::error::DataError;

/// Every call into the crate's reader goes through here.
pub fn guarded<T>(file: &str, read: impl FnOnce() -> Result<T>) -> Result<T, DataError> {
    // Its decoders trust some lengths inside a page, and panic when they are wrong. Rust prints a
    // panic even if it is caught, so this is for what `checked_pages` cannot see. The reader that
    // panicked is dropped with the error, so nothing sees it half changed.
    let outcome = catch_unwind(AssertUnwindSafe(read)).map_err(|_| damaged(file))?;

    outcome.map_err(|error| {
        let cause = error.to_string().replace("Parquet error: ", "");
        DataError::new(file, format!("this Parquet file cannot be read: {cause}"))
    })
}

pub fn damaged(file: &str) -> DataError {
    DataError::new(file, "this Parquet file is damaged")
}

/// The pages of a chunk that has so many rows, in a file of some size.
pub fn checked_pages(
    source: impl ChunkReader + 'static,
    file_size: u64,
    chunk: &ColumnChunkMetaData,
    rows: usize,
) -> Result<Box<dyn PageReader>> {
    // The crate asserts that these are not negative, and reads as much as they say.
    let start = chunk
        .dictionary_page_offset()
        .unwrap_or(chunk.data_page_offset());
    let range = u64::try_from(start)
        .ok()
        .zip(u64::try_from(chunk.compressed_size()).ok());
    let Some((start, length)) = range.filter(|(start, length)| start + length <= file_size) else {
        return Err(ParquetError::General("a column lies past its end".into()));
    };
    walk(&source, start..start + length, rows).ok_or_else(damaged_header)?;

    Ok(Box::new(CheckedDictionaries {
        pages: SerializedPageReader::new(Arc::new(source), chunk, rows, None)?,
        holds_text: chunk.column_type() == Type::BYTE_ARRAY,
        has_dictionary: false,
    }))
}

/// Whether some bytes hold so many strings, each after its length.
fn holds_strings(mut bytes: &[u8], count: u32) -> bool {
    for _ in 0..count {
        let Some((length, rest)) = bytes.split_first_chunk() else {
            return false;
        };
        let Some(rest) = rest.get(u32::from_le_bytes(*length) as usize..) else {
            return false;
        };
        bytes = rest;
    }
    true
}

/// Refuses a dictionary that is missing, or that claims more values than it holds.
struct CheckedDictionaries<P> {
    pages: P,
    holds_text: bool,
    has_dictionary: bool,
}

impl<P> CheckedDictionaries<P> {
    fn is_sound(&self, page: &Page) -> bool {
        match page {
            Page::DictionaryPage { buf, .. } if self.holds_text => {
                holds_strings(buf, page.num_values())
            }
            // A value takes a bit at least.
            Page::DictionaryPage { buf, .. } => page.num_values() as usize / 8 <= buf.len(),
            _ => match page.encoding() {
                Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => self.has_dictionary,
                _ => true,
            },
        }
    }
}

impl<P: PageReader> Iterator for CheckedDictionaries<P> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl<P: PageReader> PageReader for CheckedDictionaries<P> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(page) = self.pages.get_next_page()? else {
            return Ok(None);
        };
        if !self.is_sound(&page) {
            return Err(damaged_header());
        }

        self.has_dictionary |= page.is_dictionary_page();
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}
