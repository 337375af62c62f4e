//! An MCAP file as pieces that can be read alone: its chunks, and the runs of records between them.
//!
//! The indexes that follow a chunk say which channels it holds and when, so finding the pieces
//! unpacks none of them, and does not need the summary that a cut file lacks.

use std::ops::Range;

use bytes::Bytes;
use mcap::records::op;
use mcap::sans_io::linear_reader::{LinearReadEvent, LinearReader, LinearReaderOptions};

use crate::base::context::Context;
use crate::data::channels::damaged;
use crate::data::error::{DataError, Result};
use crate::data::files::Reader;
use crate::data::formats::scalar::little;

/// An opcode and a length.
const RECORD_HEADER_BYTES: u64 = 9;
const MAX_RUN_BYTES: u64 = 1 << 20;
/// What one packed record may grow to. A damaged length must not reserve gigabytes.
const MAX_UNPACKED_RECORD_BYTES: u64 = 256 << 20;

pub struct Piece {
    range: Range<u64>,
    pub unpacked_bytes: u64,
    pub kind: PieceKind,
    /// Its messages in the order of the file, if they are known.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PieceKind {
    Records,
    Chunk,
    /// The file ends within it, or within its indexes.
    LastChunk,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub channel: u16,
    pub time: u64,
    /// Among the records of its chunk.
    offset: u64,
}

/// The body of a message record.
pub struct Message<'a> {
    pub entry: Entry,
    pub data: &'a [u8],
}

impl<'a> Message<'a> {
    pub fn parse(body: &'a [u8]) -> Option<Self> {
        // The channel, a sequence number, the time of logging and that of publishing.
        let entry = Entry {
            channel: little(body, 0, 2)? as u16,
            time: little(body, 6, 8)?,
            offset: 0,
        };
        Some(Self {
            entry,
            data: body.get(22..)?,
        })
    }
}

pub struct Pieces {
    pub all: Vec<Piece>,
    pub is_cut: bool,
}

impl Pieces {
    /// Those that start within the first so many bytes.
    pub fn find(context: &Context, reader: &mut Reader, max_bytes: u64) -> Result<Self> {
        let magic = mcap::MAGIC.len() as u64;
        if reader.read(0, magic)? != mcap::MAGIC {
            return Err(DataError::new(reader.name, "the file has no MCAP header"));
        }
        let is_closed =
            reader.size > magic && reader.read(reader.size - magic, magic)? == mcap::MAGIC;

        let mut pieces = Self {
            all: Vec::new(),
            is_cut: true,
        };
        let mut offset = magic;
        while offset < max_bytes {
            context.checkpoint()?;
            // A chunk gives its unpacked size after two times.
            let header = reader.read(offset, RECORD_HEADER_BYTES + 24)?;
            let opcode = header.first().copied().unwrap_or(0);
            let length = little(&header, 1, 8).unwrap_or(u64::MAX);
            let end = length.saturating_add(offset + RECORD_HEADER_BYTES);

            if opcode == op::CHUNK {
                let unpacked_bytes = little(&header, 25, 8).unwrap_or(0);
                pieces.push(offset..end, unpacked_bytes, PieceKind::Chunk);
            }
            if opcode == 0 || end > reader.size {
                if is_closed {
                    return Err(damaged(reader.name, offset, "no record starts here"));
                }
                break;
            }

            match opcode {
                op::SCHEMA | op::CHANNEL | op::MESSAGE => pieces.add_record(offset..end),
                op::MESSAGE_INDEX => pieces.add_index(&reader.read(end - length, length)?),
                op::FOOTER => {
                    pieces.is_cut = !is_closed;
                    break;
                }
                _ => {}
            }
            offset = end;
        }

        pieces.finish();
        Ok(pieces)
    }

    fn push(&mut self, range: Range<u64>, unpacked_bytes: u64, kind: PieceKind) {
        self.all.push(Piece {
            range,
            unpacked_bytes,
            kind,
            entries: Vec::new(),
        });
    }

    fn add_record(&mut self, range: Range<u64>) {
        let length = range.end - range.start;
        match self.all.last_mut() {
            Some(run)
                if run.kind == PieceKind::Records
                    && run.range.end == range.start
                    && run.unpacked_bytes < MAX_RUN_BYTES =>
            {
                run.range.end = range.end;
                run.unpacked_bytes += length;
            }
            _ => self.push(range, length, PieceKind::Records),
        }
    }

    fn add_index(&mut self, body: &[u8]) {
        let chunk = self.all.last_mut().filter(|it| it.kind == PieceKind::Chunk);
        let (Some(chunk), [low, high, _, _, _, _, pairs @ ..]) = (chunk, body) else {
            return;
        };

        let length = little(body, 2, 4).map_or(0, |length| pairs.len().min(length as usize));
        for pair in pairs[..length].chunks_exact(16) {
            chunk.entries.push(Entry {
                channel: u16::from_le_bytes([*low, *high]),
                time: little(pair, 0, 8).unwrap_or(0),
                offset: little(pair, 8, 8).unwrap_or(0),
            });
        }
    }

    fn finish(&mut self) {
        if let Some(last) = self
            .all
            .last_mut()
            .filter(|it| self.is_cut && it.kind == PieceKind::Chunk)
        {
            last.kind = PieceKind::LastChunk;
            last.entries.clear();
        }
        for piece in &mut self.all {
            piece.entries.sort_by_key(|entry| entry.offset);
        }
    }
}

/// The crate panics on a record that runs past the stated size of a chunk that is not packed.
fn end_at_stated_size(chunk: &mut Bytes) {
    // After the two times, the unpacked size and the checksum come the method's name and the size.
    const NAME_LENGTH: usize = RECORD_HEADER_BYTES as usize + 28;
    const RECORDS: u64 = NAME_LENGTH as u64 + 12;

    if let (Some(0), Some(size)) = (
        little(chunk, NAME_LENGTH, 4),
        little(chunk, NAME_LENGTH + 4, 8),
    ) {
        chunk.truncate(size.saturating_add(RECORDS) as usize);
    }
}

impl Piece {
    /// Shows the opcode and body of each record to `visit`, which gives `None` for one that is damaged.
    pub fn each_record(
        &self,
        reader: &mut Reader,
        mut visit: impl FnMut(u8, &[u8]) -> Option<()>,
    ) -> Result<()> {
        let mut unread = reader.read(self.range.start, self.range.end - self.range.start)?;
        if self.kind != PieceKind::Records {
            end_at_stated_size(&mut unread);
        }

        let limit = self.unpacked_bytes.min(MAX_UNPACKED_RECORD_BYTES) as usize + unread.len();
        let options = LinearReaderOptions::default()
            .with_skip_start_magic(true)
            .with_skip_end_magic(true)
            .with_validate_chunk_crcs(true)
            .with_record_length_limit(limit);
        let mut records = LinearReader::new_with_options(options);

        while let Some(event) = records.next_event() {
            let problem = match event {
                // The second request gets no bytes, which tells the reader that there are no more.
                Ok(LinearReadEvent::ReadRequest(_)) => {
                    let bytes = std::mem::take(&mut unread);
                    records.insert(bytes.len()).copy_from_slice(&bytes);
                    records.notify_read(bytes.len());
                    continue;
                }
                Ok(LinearReadEvent::Record { opcode, data }) => match visit(opcode, data) {
                    Some(()) => continue,
                    None => "a record is too short".into(),
                },
                Err(error) => error.to_string(),
            };

            if self.kind == PieceKind::LastChunk {
                break;
            }
            return Err(damaged(reader.name, self.range.start, problem));
        }
        Ok(())
    }
}
