//! A text file that is too large to hold, as UTF-8 of which any range can be read.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use encoding_rs::{CoderResult, Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;

use super::location::{CHANGED, DiskFile, FileVersion};
use super::outline::Outline;
use super::reader::{cannot_unpack, unreadable};
use super::snapshot::Snapshot;
use super::spool::{Spool, Strip};
use super::text::TextFile;
use crate::base::context::Context;
use crate::data::error::{DataError, Result};

/// How much of its end shows that a file which has grown was only appended to.
const END_BYTES: usize = 256;

pub struct LargeFile {
    pub name: String,
    pub size: usize,
    source: Source,
}

enum Source {
    Disk {
        file: DiskFile,
        end: Vec<u8>,
    },
    /// What had to be unpacked or decoded.
    Spooled(Strip<u8>),
}

impl LargeFile {
    /// A byte-order mark overrules the `encoding`.
    pub fn open(
        context: &Context,
        spool: &Spool,
        outline: Outline,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self> {
        let Outline { name, file, .. } = outline;
        let marked = Encoding::for_bom(&outline.start).map(|(encoding, _)| encoding);
        let encoding = marked.or(encoding).unwrap_or(UTF_8);
        let handle = File::open(&file.path).map_err(|error| unreadable(&name, error))?;

        let strip = if outline.is_packed {
            let unpacked = MultiGzDecoder::new(BufReader::with_capacity(1 << 16, handle));
            copy(context, spool, unpacked, encoding, |error| {
                cannot_unpack(&name, error)
            })?
        } else if encoding != UTF_8 {
            copy(context, spool, handle, encoding, |it| unreadable(&name, it))?
        } else {
            let size = outline.size;
            let end = read_range(&handle, size.saturating_sub(END_BYTES)..size);
            let end = end.map_err(|error| unreadable(&name, error))?;
            let source = Source::Disk { file, end };
            return Ok(Self { name, size, source });
        };

        Ok(Self {
            name,
            size: strip.len(),
            source: Source::Spooled(strip),
        })
    }

    /// As much of a range as the file had when it was opened.
    pub fn read(&self, range: Range<usize>) -> Result<Vec<u8>> {
        let range = range.start.min(self.size)..range.end.min(self.size);
        match &self.source {
            Source::Spooled(strip) => strip.slice(range).read(),
            Source::Disk { file, end } => {
                read_unchanged(file, end, range).map_err(|error| unreadable(&self.name, error))
            }
        }
    }

    pub fn text(&self, bytes: Vec<u8>) -> TextFile {
        TextFile::decode(self.name.clone(), Snapshot::finished(bytes.into()), UTF_8)
    }

    /// Whether a logger is still writing to it.
    pub fn has_grown(&self) -> bool {
        let Source::Disk { file, .. } = &self.source else {
            return false;
        };
        FileVersion::at(&file.path).is_some_and(|now| now.size > file.version.size)
    }

    /// The start of the first line after an offset, or else the end of the file.
    pub fn next_line(&self, mut offset: usize) -> Result<usize> {
        const STEP: usize = 4096;

        while offset < self.size {
            // One more byte shows whether a CR has its LF.
            let bytes = self.read(offset..offset + STEP + 1)?;
            if let Some(end) = super::text::line_ends(&bytes).find(|end| *end < STEP) {
                return Ok(offset + end + 1);
            }
            offset += STEP;
        }
        Ok(self.size)
    }
}

/// Writes a stream to a spool as UTF-8.
fn copy(
    context: &Context,
    spool: &Spool,
    mut stream: impl Read,
    encoding: &'static Encoding,
    describe: impl Fn(io::Error) -> DataError,
) -> Result<Strip<u8>> {
    let block_bytes = context.memory().block_bytes() / 4;
    let mut decoder = encoding.new_decoder();
    let mut strip = Strip::default();
    let mut bytes = Vec::with_capacity(block_bytes);
    let mut text = String::new();

    loop {
        context.checkpoint()?;
        bytes.clear();
        let mut block = stream.by_ref().take(block_bytes as u64);
        let is_last = block.read_to_end(&mut bytes).map_err(&describe)? < block_bytes;

        if encoding == UTF_8 {
            strip.append(spool.write(&bytes)?);
        } else {
            text.clear();
            text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
            let (outcome, ..) = decoder.decode_to_string(&bytes, &mut text, is_last);
            debug_assert_eq!(outcome, CoderResult::InputEmpty);
            strip.append(spool.write(text.as_bytes())?);
        }
        if is_last {
            return Ok(strip);
        }
    }
}

/// `end` has the last bytes that the file had. A log that was only appended to still has them there.
fn read_unchanged(file: &DiskFile, end: &[u8], range: Range<usize>) -> io::Result<Vec<u8>> {
    let handle = File::open(&file.path)?;
    let bytes = read_range(&handle, range)?;

    // The version is looked at afterwards, so that a change during the read is noticed too.
    let now = FileVersion::of(&handle.metadata()?);
    let size = file.version.size as usize;
    if now == file.version
        || (now.size > file.version.size && read_range(&handle, size - end.len()..size)? == end)
    {
        return Ok(bytes);
    }
    Err(io::Error::other(CHANGED))
}

fn read_range(mut file: &File, range: Range<usize>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(range.len())?;

    file.seek(SeekFrom::Start(range.start as u64))?;
    if file.take(range.len() as u64).read_to_end(&mut bytes)? < range.len() {
        return Err(io::Error::other(CHANGED));
    }
    Ok(bytes)
}
