//! Finds the blocks that hold a stream: one alone, or a list of them, each perhaps packed.

use memchr::memmem;

use crate::data::error::Result;
use crate::data::formats::mdf::blocks::{Blocks, Outcome, Purpose, V4_HEADER_BYTES, unless_cut};
use crate::data::formats::mdf::stream::{Content, Method, Packed, Stream};
use crate::data::formats::scalar::little;

/// The standard allows 4 MiB, but some writers pack a whole group at once.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// The fields of a packed block, before its bytes.
const PACKING_BYTES: u64 = 24;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub has_stale_last_block: bool,
    /// These two are of each record.
    pub data_bytes: u64,
    pub invalidation_bytes: u64,
}

#[derive(Default)]
pub struct Data {
    pub records: Stream,
    /// Only if values are stored by column.
    pub invalidation: Option<Stream>,
}

#[derive(Clone, Copy)]
enum Length {
    Stated,
    /// The writer never came back to it, so the block goes on to the next one.
    Stale,
}

/// As much as there is before any cut.
pub fn read(blocks: &mut Blocks, address: u64, options: Options) -> Result<Data> {
    let mut data = Data::default();
    if address != 0 && blocks.purpose == Purpose::Samples {
        unless_cut(data.fill(blocks, address, options))?;
    }
    Ok(data)
}

impl Data {
    fn fill(&mut self, blocks: &mut Blocks, mut address: u64, options: Options) -> Outcome<()> {
        if blocks.header(address)?.id == *b"HL" {
            address = blocks.block(address, &["HL"])?.link(0);
        }
        let addresses = match &blocks.header(address)?.id {
            b"LD" => return self.fill_columns(blocks, address, options),
            b"DL" => {
                let lists = blocks.chain(address, "DL")?;
                let links = lists.iter().flat_map(|list| list.links.iter().skip(1));
                links.copied().filter(|link| *link != 0).collect()
            }
            _ => vec![address],
        };

        for (number, address) in (1..).zip(&addresses) {
            let is_stale = options.has_stale_last_block && number == addresses.len();
            let length = if is_stale {
                Length::Stale
            } else {
                Length::Stated
            };
            append(blocks, &mut self.records, *address, length)?;
        }
        Ok(())
    }

    fn fill_columns(&mut self, blocks: &mut Blocks, first: u64, options: Options) -> Outcome<()> {
        const HAS_INVALIDATION: u64 = 1 << 31;

        let invalidation = self.invalidation.insert(Stream::default());
        for list in blocks.chain(first, "LD")? {
            let count = (list.number(4, 4) as usize).min(list.links.len());
            for index in 1..=count {
                append(blocks, &mut self.records, list.link(index), Length::Stated)?;

                let marks = list.link(count + index);
                if list.number(0, 4) & HAS_INVALIDATION != 0 && marks != 0 {
                    append(blocks, invalidation, marks, Length::Stated)?;
                    continue;
                }
                // A block whose values are all valid needs no marks.
                let records = self.records.length / options.data_bytes.max(1);
                let missing = records
                    .saturating_mul(options.invalidation_bytes)
                    .saturating_sub(invalidation.length);
                if missing > MAX_UNPACKED_BYTES {
                    return Err(blocks.damaged(list.address, "its records are too long"));
                }
                invalidation.push(missing, Content::Zeros);
            }
        }
        Ok(())
    }
}

fn append(blocks: &mut Blocks, stream: &mut Stream, address: u64, length: Length) -> Outcome<()> {
    let header = blocks.header(address)?;
    let start = address + V4_HEADER_BYTES;
    let stated_end = address.saturating_add(header.length).max(start);
    let end = match (&header.id, length) {
        (b"DZ", _) => return append_packed(blocks, stream, address),
        (b"DT" | b"DV" | b"DI" | b"SD", Length::Stated) => stated_end,
        (b"DT" | b"DV" | b"DI" | b"SD", Length::Stale) => next_block(blocks, start)?,
        _ => return Err(blocks.damaged(address, "this should be a block of data")),
    };

    stream.push_stored(start..end.min(blocks.reader.size));
    if end > blocks.reader.size {
        return Err(blocks.cut());
    }
    Ok(())
}

fn append_packed(blocks: &mut Blocks, stream: &mut Stream, address: u64) -> Outcome<()> {
    let packing = blocks.read(address + V4_HEADER_BYTES, PACKING_BYTES)?;
    let [columns, length, packed_length] =
        [(4, 4), (8, 8), (16, 8)].map(|(offset, size)| little(&packing, offset, size).unwrap_or(0));

    // Each method has two codes, of which the second transposes.
    let code = packing[2];
    let method = [Method::Deflate, Method::Zstd, Method::Lz4].get(usize::from(code / 2));
    let Some(method) = method.filter(|_| length <= MAX_UNPACKED_BYTES) else {
        return Err(blocks.damaged(
            address,
            "this block is packed in an unknown way, or holds over 1 GiB",
        ));
    };

    let start = address + V4_HEADER_BYTES + PACKING_BYTES;
    let packed = Packed {
        range: start..start.saturating_add(packed_length),
        method: *method,
        columns: if code % 2 == 1 { columns.max(1) } else { 1 },
    };
    if packed.range.end > blocks.reader.size {
        let bytes = packed.salvage(&mut blocks.reader, length)?;
        stream.push(bytes.len() as u64, Content::Held(bytes.into()));
        return Err(blocks.cut());
    }
    stream.push(length, Content::Packed(packed));
    Ok(())
}

/// The address of the first block from some byte on, or else the end of the file.
fn next_block(blocks: &mut Blocks, from: u64) -> Outcome<u64> {
    const STRIDE: u64 = 1 << 20;
    const MARK_BYTES: u64 = 8;

    let size = blocks.reader.size;
    for start in (from..size).step_by(STRIDE as usize) {
        let bytes = blocks.read(start, (STRIDE + MARK_BYTES).min(size - start))?;
        for offset in memmem::find_iter(&bytes, "##") {
            let address = start + offset as u64;
            if matches!(
                bytes[offset..],
                [_, _, b'A'..=b'Z', b'A'..=b'Z', 0, 0, 0, 0, ..]
            ) && address.is_multiple_of(8)
            {
                return Ok(address);
            }
        }
    }
    Ok(size)
}
