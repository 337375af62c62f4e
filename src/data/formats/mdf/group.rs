//! What both versions of MDF come to: groups of records, and where each signal lies in a record.

use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::conversion::Conversion;
use super::stream::Stream;
use crate::data::error::DataError;
use crate::data::formats::scalar::{ByteOrder, signed};

/// A longer array of bytes is a frame or an image, and not a row of numbers.
const MAX_ARRAY_BYTES: usize = 256;

pub struct Group {
    /// Empty if it has none.
    pub name: String,
    pub records: Records,
    /// Version 4.2 may keep the bits that mark values as invalid apart from them.
    pub invalidation: Option<Records>,
    pub master: Master,
    pub signals: Vec<Signal>,
}

pub struct Records {
    pub stream: Arc<Stream>,
    /// The bytes of each.
    pub size: usize,
    /// They are all in the stream.
    pub count: usize,
}

pub enum Master {
    Own(Signal),
    /// That of another group.
    Remote(usize),
    /// It has none, or one that is an angle or a distance.
    Absent,
}

#[derive(Clone)]
pub struct Signal {
    pub name: String,
    pub aliases: Vec<String>,
    pub unit: String,
    pub source: Source,
    pub conversion: Arc<Conversion>,
    pub validity: Validity,
}

#[derive(Clone)]
pub enum Source {
    Number(Number),
    /// The number of the record, from 0.
    Index,
    Text {
        bytes: Range<usize>,
        encoding: &'static Encoding,
    },
    /// Texts that each follow their length, in a stream of their own.
    VariableText {
        /// Where a record's text is in that stream. With none, they are in order.
        offset: Option<Number>,
        texts: Arc<Stream>,
        encoding: &'static Encoding,
    },
    Unreadable(DataError),
}

#[derive(Clone, Copy)]
pub enum Validity {
    Always,
    Never,
    /// Unless this bit of the record is set.
    UnlessBit(usize),
}

/// Some bits of a record.
#[derive(Clone, Copy)]
pub struct Number {
    pub byte: usize,
    /// From the lowest bit of the number that its bytes make.
    pub bit: u32,
    pub bits: u32,
    pub kind: NumberKind,
    pub order: ByteOrder,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NumberKind {
    Unsigned,
    Signed,
    Float,
}

impl Number {
    pub fn unsigned(byte: usize, bits: u32) -> Self {
        Self {
            byte,
            bit: 0,
            bits,
            kind: NumberKind::Unsigned,
            order: ByteOrder::Little,
        }
    }

    pub fn is_readable(&self) -> bool {
        let has_size = match self.kind {
            NumberKind::Float => matches!(self.bits, 16 | 32 | 64),
            _ => (1..=64).contains(&self.bits),
        };
        has_size && self.bit < 8
    }

    pub fn bytes(&self) -> Range<usize> {
        self.byte..self.byte + (self.bit + self.bits).div_ceil(8) as usize
    }

    #[inline]
    pub fn raw(&self, record: &[u8]) -> u64 {
        // 64 bits that start within a byte reach into a ninth.
        let whole = match (self.order, &record[self.bytes()]) {
            (_, bytes) if bytes.len() <= 8 => self.order.unsigned(bytes) >> self.bit,
            (ByteOrder::Little, [low @ .., high]) | (ByteOrder::Big, [high, low @ ..]) => {
                self.order.unsigned(low) >> self.bit | u64::from(*high) << (64 - self.bit)
            }
            (_, []) => 0,
        };
        whole & (u64::MAX >> (64 - self.bits))
    }

    /// The exact value of its `raw` bits, if it is no float.
    pub fn integer(&self, raw: u64) -> i128 {
        match self.kind {
            NumberKind::Signed => signed(raw, self.bits).into(),
            _ => raw.into(),
        }
    }

    #[inline]
    pub fn value(&self, raw: u64) -> f64 {
        match (self.kind, self.bits) {
            (NumberKind::Unsigned, _) => raw as f64,
            (NumberKind::Signed, bits) => signed(raw, bits) as f64,
            (NumberKind::Float, 16) => half::f16::from_bits(raw as u16).to_f64(),
            (NumberKind::Float, 32) => f32::from_bits(raw as u32).into(),
            (NumberKind::Float, _) => f64::from_bits(raw),
        }
    }
}

impl Signal {
    /// A signal for each byte of a short array, such as a CAN frame's data. `None` for a long one.
    pub fn of_each_byte(&self, bytes: Range<usize>) -> Option<Vec<Self>> {
        let each = bytes.clone().enumerate().map(|(index, byte)| Self {
            source: Source::Number(Number::unsigned(byte, 8)),
            ..self.element(&format!("[{index}]"))
        });
        (1..=MAX_ARRAY_BYTES)
            .contains(&bytes.len())
            .then(|| each.collect())
    }

    /// The same with a suffix to its names.
    pub fn element(&self, suffix: &str) -> Self {
        Self {
            name: format!("{}{suffix}", self.name),
            aliases: self
                .aliases
                .iter()
                .map(|alias| format!("{alias}{suffix}"))
                .collect(),
            ..self.clone()
        }
    }

    /// Whether it can be read from records of this size.
    pub fn fits(&self, size: usize) -> bool {
        match &self.source {
            Source::Number(number)
            | Source::VariableText {
                offset: Some(number),
                ..
            } => number.is_readable() && number.bytes().end <= size,
            Source::Text { bytes, .. } => bytes.end <= size && size > 0,
            Source::Index | Source::VariableText { offset: None, .. } | Source::Unreadable(_) => {
                true
            }
        }
    }
}
