//! The `parquet` crate sets memory aside on the word of a page's header, so one damaged byte can
//! ask for gigabytes. These wrappers check the sizes first.

use std::io::{Chain, Cursor, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

pub fn checked_pages(
    source: impl ChunkReader + 'static,
    chunk: &ColumnChunkMetaData,
    rows: usize,
) -> Result<Box<dyn PageReader>> {
    // Some writers understate a chunk's size, so a modest page is always let through.
    let source = Source {
        source,
        largest: chunk.uncompressed_size().max(1 << 24),
    };
    Ok(Box::new(Dictionaries(SerializedPageReader::new(
        Arc::new(source),
        chunk,
        rows,
        None,
    )?)))
}

fn damaged() -> ParquetError {
    ParquetError::General("the header of a page is damaged".into())
}

struct Source<R> {
    source: R,
    largest: i64,
}

impl<R: Length> Length for Source<R> {
    fn len(&self) -> u64 {
        self.source.len()
    }
}

impl<R: ChunkReader> ChunkReader for Source<R> {
    type T = Chain<Cursor<[u8; 8]>, R::T>;

    /// This is asked only for headers. In Thrift's compact form each starts with its type and its
    /// unpacked size, which is doubled and has seven bits in a byte.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let (mut rest, mut head) = (self.source.get_read(start)?, [0; 8]);
        rest.read_exact(&mut head)?;
        let [0x15, 0..0x80, 0x15, size @ ..] = head else {
            return Err(damaged());
        };
        let last = size
            .iter()
            .position(|byte| *byte < 0x80)
            .ok_or_else(damaged)?;
        let doubled = size[..=last]
            .iter()
            .rfold(0, |sum, byte| sum << 7 | i64::from(byte & 0x7f));
        (doubled / 2 <= self.largest)
            .then(|| Cursor::new(head).chain(rest))
            .ok_or_else(damaged)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.source.get_bytes(start, length)
    }
}

struct Dictionaries<P>(P);

impl<P: PageReader> Iterator for Dictionaries<P> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl<P: PageReader> PageReader for Dictionaries<P> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.0.get_next_page()? {
            // A value takes a bit at least.
            Some(Page::DictionaryPage {
                buf, num_values, ..
            }) if num_values as usize / 8 > buf.len() => Err(damaged()),
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}
