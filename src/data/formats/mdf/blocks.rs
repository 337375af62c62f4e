//! The blocks of an MDF file, which point to each other by their addresses.
//!
//! In version 4 a block has a mark such as `##CN`, a length, its links and then its data. In version 3
//! it has two letters and a length, and its links are among its data, mostly at the start.

use std::collections::HashSet;

use bytes::Bytes;

use crate::base::context::Context;
use crate::data::channels::damaged;
use crate::data::error::{DataError, Result};
use crate::data::files::Reader;
use crate::data::formats::scalar::{self, ByteOrder, little};

pub const V4_HEADER_BYTES: u64 = 24;

/// Why a block could not be read.
#[derive(Clone)]
pub enum Fault {
    /// The file ends before it does.
    Cut,
    Other(DataError),
}

pub type Outcome<T> = Result<T, Fault>;

impl From<DataError> for Fault {
    fn from(error: DataError) -> Self {
        Self::Other(error)
    }
}

impl Fault {
    pub fn into_error(self, file: &str) -> DataError {
        match self {
            Self::Cut => DataError::new(
                file,
                "the file is cut short before it has described its channels",
            ),
            Self::Other(error) => error,
        }
    }
}

/// `None` for what lies beyond a cut.
pub fn unless_cut<T>(outcome: Outcome<T>) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(Fault::Cut) => Ok(None),
        Err(Fault::Other(error)) => Err(error),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Three(ByteOrder),
    Four,
}

/// What a file is opened for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Samples,
    /// No records are read, however large the file.
    Names,
}

pub struct Header {
    pub id: [u8; 2],
    pub length: u64,
    links: u64,
}

pub struct Block {
    pub address: u64,
    pub id: [u8; 2],
    pub links: Vec<u64>,
    /// In version 3 the whole block, so that offsets are those of the standard.
    pub data: Bytes,
    order: ByteOrder,
}

impl Block {
    /// 0 stands for no block.
    pub fn link(&self, index: usize) -> u64 {
        self.links.get(index).copied().unwrap_or(0)
    }

    /// 0 if the block is too short, since later versions add fields at the end.
    pub fn number(&self, offset: usize, size: usize) -> u64 {
        let bytes = self.data.get(offset..offset + size);
        bytes.map_or(0, |bytes| self.order.unsigned(bytes))
    }

    pub fn float(&self, offset: usize) -> f64 {
        f64::from_bits(self.number(offset, 8))
    }

    /// So many, or as many as it has.
    pub fn floats(&self, offset: usize, count: usize) -> Vec<f64> {
        let count = count.min(self.data.len().saturating_sub(offset) / 8);
        (0..count)
            .map(|index| self.float(offset + 8 * index))
            .collect()
    }

    pub fn text(&self, offset: usize, max_length: usize) -> String {
        let bytes = self.data.get(offset..).unwrap_or_default();
        scalar::text(&bytes[..max_length.min(bytes.len())]).into_owned()
    }
}

pub struct Blocks<'a> {
    pub context: &'a Context,
    pub reader: Reader<'a>,
    pub version: Version,
    pub purpose: Purpose,
    /// Whether anything was sought beyond the end of the file.
    pub is_cut: bool,
    /// The bytes that may still be read. Blocks can be shared, and a damaged file shares without end.
    allowance: u64,
}

impl<'a> Blocks<'a> {
    pub fn new(
        context: &'a Context,
        reader: Reader<'a>,
        version: Version,
        purpose: Purpose,
    ) -> Self {
        Self {
            allowance: 8 * reader.size + (16 << 20),
            context,
            reader,
            version,
            purpose,
            is_cut: false,
        }
    }

    pub fn damaged(&self, address: u64, problem: &str) -> Fault {
        damaged(self.reader.name, address, problem).into()
    }

    pub fn cut(&mut self) -> Fault {
        self.is_cut = true;
        Fault::Cut
    }

    pub fn read(&mut self, address: u64, length: u64) -> Outcome<Bytes> {
        self.context.checkpoint().map_err(DataError::from)?;
        if address.saturating_add(length) > self.reader.size {
            return Err(self.cut());
        }
        self.allowance = self
            .allowance
            .checked_sub(length)
            .ok_or_else(|| self.damaged(address, "its blocks overlap"))?;
        Ok(self.reader.read(address, length)?)
    }

    pub fn header(&mut self, address: u64) -> Outcome<Header> {
        let size = if self.version == Version::Four {
            V4_HEADER_BYTES
        } else {
            4
        };
        let bytes = self.read(address, size)?;
        match (self.version, &bytes[..]) {
            // The space was set aside, but never written.
            _ if bytes.iter().all(|byte| *byte == 0) => Err(self.cut()),
            (Version::Three(order), [first, second, length @ ..]) => Ok(Header {
                id: [*first, *second],
                length: order.unsigned(length),
                links: 0,
            }),
            (Version::Four, [b'#', b'#', first, second, ..]) => Ok(Header {
                id: [*first, *second],
                length: little(&bytes, 8, 8).unwrap_or(0),
                links: little(&bytes, 16, 8).unwrap_or(0),
            }),
            _ => Err(self.damaged(address, "no block starts here")),
        }
    }

    /// The block at an address, which must have one of some `ids`.
    pub fn block(&mut self, address: u64, ids: &[&str]) -> Outcome<Block> {
        const V3_LINKS: usize = 5;

        let header = self.header(address)?;
        if !ids.iter().any(|id| id.as_bytes() == header.id) {
            return Err(self.damaged(
                address,
                &format!("this should be a {} block", ids.join(" or ")),
            ));
        }
        let mut block = Block {
            address,
            id: header.id,
            links: Vec::new(),
            data: self.read(address, header.length)?,
            order: ByteOrder::Little,
        };

        if let Version::Three(order) = self.version {
            block.order = order;
            block.links = (1..=V3_LINKS)
                .map(|index| block.number(4 * index, 4))
                .collect();
            return Ok(block);
        }

        let data_start = header
            .links
            .saturating_mul(8)
            .saturating_add(V4_HEADER_BYTES);
        if data_start > header.length {
            return Err(self.damaged(address, "this block is shorter than its links"));
        }
        let offsets = (V4_HEADER_BYTES as usize..data_start as usize).step_by(8);
        block.links = offsets.map(|offset| block.number(offset, 8)).collect();
        block.data = block.data.slice(data_start as usize..);
        Ok(block)
    }

    /// The blocks that follow each other by their first links, as far as the file goes.
    pub fn chain(&mut self, first: u64, id: &str) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        let mut seen = HashSet::new();
        let mut address = first;
        while address != 0 {
            if !seen.insert(address) {
                return Err(damaged(
                    self.reader.name,
                    address,
                    "its blocks run in a circle",
                ));
            }
            let Some(block) = unless_cut(self.block(address, &[id]))? else {
                break;
            };
            address = block.link(0);
            blocks.push(block);
        }
        Ok(blocks)
    }

    /// That of a text block, or the plain text within a block of XML. Empty for no block.
    pub fn text(&mut self, address: u64) -> Outcome<String> {
        if address == 0 {
            return Ok(String::new());
        }
        let block = self.block(address, &["TX", "MD"])?;
        let start = if self.version == Version::Four { 0 } else { 4 };
        let text = block.text(start, usize::MAX);
        Ok(if block.id == *b"MD" {
            plain_text(&text)
        } else {
            text
        })
    }

    /// For a text that nothing rests on, such as a unit.
    pub fn remark(&mut self, address: u64) -> String {
        self.text(address).unwrap_or_default()
    }
}

fn plain_text(xml: &str) -> String {
    let Some((text, _)) = xml
        .split_once("<TX>")
        .and_then(|(_, rest)| rest.split_once("</TX>"))
    else {
        return String::new();
    };
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&apos;", "'"),
        ("&amp;", "&"),
    ];
    entities
        .iter()
        .fold(text.trim().into(), |text, (entity, mark)| {
            text.replace(entity, mark)
        })
}
