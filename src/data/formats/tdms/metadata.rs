//! What one segment says of its objects: their paths, their raw data and their properties.

use std::collections::HashMap;

use crate::data::error::{DataError, Result};
use crate::data::formats::arrays::Strided;
use crate::data::formats::scalar::{ByteOrder, Scalar, text};

pub const START_TIME: &str = "wf_start_time";

#[derive(Clone, Copy, PartialEq)]
pub enum DataType {
    Number(Scalar),
    /// The x87's 80 bits.
    Extended,
    Text,
    Timestamp,
    Complex {
        size: u64,
    },
    /// Each scaler has a type of its own.
    DaqmxRaw,
}

impl DataType {
    fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            1..=4 => Self::Number(Scalar::Signed(1 << (code - 1))),
            5..=8 => Self::Number(Scalar::Unsigned(1 << (code - 5))),
            // The second of each has a unit among its properties.
            9 | 0x19 => Self::Number(Scalar::Single),
            10 | 0x1a => Self::Number(Scalar::Double),
            11 | 0x1b => Self::Extended,
            0x20 => Self::Text,
            0x21 => Self::Number(Scalar::Bool),
            0x44 => Self::Timestamp,
            0x08_000c => Self::Complex { size: 8 },
            0x10_000d => Self::Complex { size: 16 },
            u32::MAX => Self::DaqmxRaw,
            _ => return Err(unknown_type(code)),
        })
    }

    fn from_daqmx_code(code: u32) -> Result<Self> {
        Ok(match code {
            0 | 2 | 4 | 6 => Self::Number(Scalar::Unsigned(1 << (code / 2))),
            1 | 3 | 5 | 7 => Self::Number(Scalar::Signed(1 << (code / 2))),
            8 => Self::Number(Scalar::Single),
            9 => Self::Number(Scalar::Double),
            u32::MAX => Self::Timestamp,
            _ => return Err(unknown_type(code)),
        })
    }

    /// `None` if it varies.
    pub fn size(self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(number.size() as u64),
            Self::Extended => Some(10),
            Self::Timestamp => Some(16),
            Self::Complex { size } => Some(size),
            Self::Text | Self::DaqmxRaw => None,
        }
    }

    /// Timestamps become seconds since 1970.
    pub fn append_numbers(self, cells: Strided, values: &mut Vec<f64>) {
        match self {
            Self::Number(number) => cells.append_to(values, number),
            Self::Extended => cells.map_to(values, extended),
            Self::Timestamp => cells.map_to(values, |it| Timestamp::from_bytes(it).seconds()),
            Self::Text | Self::Complex { .. } | Self::DaqmxRaw => {}
        }
    }
}

fn unknown_type(code: u32) -> DataError {
    DataError::unplaced(format!("the data type {code:#x} is unknown"))
}

fn extended(bytes: [u8; 10]) -> f64 {
    const BIAS: i32 = 16383;

    let [mantissa @ .., low, high] = bytes;
    let mantissa = u64::from_le_bytes(mantissa);
    let exponent = i32::from(u16::from_le_bytes([low, high & 0x7f])) - BIAS;
    if exponent > BIAS && mantissa << 1 != 0 {
        return f64::NAN;
    }

    let size = mantissa as f64 / 2f64.powi(63) * 2f64.powi(exponent);
    if high & 0x80 == 0 { size } else { -size }
}

/// In units of 2^-64 seconds since 1904.
#[derive(Clone, Copy)]
pub struct Timestamp(i128);

impl Timestamp {
    const SECONDS_TO_1970: i128 = 2_082_844_800;

    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(i128::from_le_bytes(bytes))
    }

    /// LabVIEW also keeps a relative time in this type, which then lies early in 1904.
    pub fn is_date(self) -> bool {
        const YEAR_SECONDS: i128 = 366 * 86_400;
        self.0 >> 64 > YEAR_SECONDS
    }

    /// Since 1970, if they fit.
    pub fn nanoseconds(self) -> Option<i64> {
        let seconds = (self.0 >> 64) - Self::SECONDS_TO_1970;
        let fraction = (i128::from(self.0 as u64) * 1_000_000_000 + (1 << 63)) >> 64;
        (seconds * 1_000_000_000 + fraction).try_into().ok()
    }

    fn seconds(self) -> f64 {
        ((self.0 >> 64) - Self::SECONDS_TO_1970) as f64 + self.0 as u64 as f64 / 2f64.powi(64)
    }
}

pub enum Property {
    Number(f64),
    Text(String),
    Timestamp(Timestamp),
    Other,
}

#[derive(Default)]
pub struct Properties(pub HashMap<String, Property>);

impl Properties {
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.0.get(name)
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        match self.get(name)? {
            Property::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            Property::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// What a channel has in each chunk.
#[derive(Clone, PartialEq)]
pub struct RawIndex {
    pub data_type: DataType,
    pub count: u64,
    pub storage: Storage,
}

#[derive(Clone, PartialEq)]
pub enum Storage {
    Plain {
        bytes: u64,
    },
    /// A chunk has a buffer for each width, of rows that wide, which the scalers pick from.
    Daqmx {
        scalers: Vec<Scaler>,
        widths: Vec<u32>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Scaler {
    /// The number of the scale that it stands for.
    pub id: u32,
    pub data_type: DataType,
    pub buffer: usize,
    pub byte: u64,
    /// For a digital line, which is one bit of that byte.
    pub bit: Option<u8>,
}

pub enum RawData {
    None,
    AsBefore,
    New(RawIndex),
}

#[derive(Clone, Copy, PartialEq)]
enum ScalerKind {
    FormatChanging,
    DigitalLine,
}

pub struct Fields<'a> {
    pub bytes: &'a [u8],
    pub order: ByteOrder,
}

impl<'a> Fields<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.bytes.split_off(..length);
        taken.ok_or_else(|| DataError::unplaced("a segment's description is longer than it says"))
    }

    fn little<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.take(N)?.try_into().unwrap_or([0; N]);
        Ok(self.order.to_little(bytes))
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.little().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.little().map(u64::from_le_bytes)
    }

    pub fn string(&mut self) -> Result<&'a [u8]> {
        let length = self.u32()?;
        self.take(length as usize)
    }

    pub fn raw_data(&mut self) -> Result<RawData> {
        // NI's description gives 0x1369 for a digital line, but its driver writes 0x126a.
        let scaler_kind = match self.u32()? {
            u32::MAX => return Ok(RawData::None),
            0 => return Ok(RawData::AsBefore),
            0x1269 => Some(ScalerKind::FormatChanging),
            0x126a | 0x1369 => Some(ScalerKind::DigitalLine),
            _ => None,
        };

        let data_type = DataType::from_code(self.u32()?)?;
        if self.u32()? != 1 {
            return Err(DataError::unplaced("a channel has several dimensions"));
        }
        let count = self.u64()?;

        let storage = match (scaler_kind, data_type.size()) {
            (Some(kind), _) => self.daqmx(kind)?,
            (None, Some(size)) => Storage::Plain {
                bytes: count.saturating_mul(size),
            },
            (None, None) if data_type == DataType::Text => Storage::Plain { bytes: self.u64()? },
            (None, None) => return Err(DataError::unplaced("a channel's raw data has no scaler")),
        };
        Ok(RawData::New(RawIndex {
            data_type,
            count,
            storage,
        }))
    }

    fn daqmx(&mut self, kind: ScalerKind) -> Result<Storage> {
        let scalers = (0..self.u32()?).map(|_| self.scaler(kind));
        let scalers = scalers.collect::<Result<_>>()?;
        let widths = (0..self.u32()?).map(|_| self.u32());
        let widths = widths.collect::<Result<_>>()?;
        Ok(Storage::Daqmx { scalers, widths })
    }

    fn scaler(&mut self, kind: ScalerKind) -> Result<Scaler> {
        let data_type = DataType::from_daqmx_code(self.u32()?)?;
        let buffer = self.u32()? as usize;
        let offset = u64::from(self.u32()?);

        // A bitmap of the sample's format comes next, which adds nothing to the type.
        let is_line = kind == ScalerKind::DigitalLine;
        self.take(if is_line { 1 } else { 4 })?;
        Ok(Scaler {
            id: self.u32()?,
            data_type,
            buffer,
            byte: if is_line { offset / 8 } else { offset },
            bit: is_line.then_some((offset % 8) as u8),
        })
    }

    pub fn property(&mut self) -> Result<Property> {
        let data_type = match self.u32()? {
            0 => return Ok(Property::Other),
            code => DataType::from_code(code)?,
        };
        match data_type {
            DataType::Text => return Ok(Property::Text(text(self.string()?).into())),
            DataType::Timestamp => {
                return Ok(Property::Timestamp(Timestamp::from_bytes(self.little()?)));
            }
            _ => {}
        }

        let cell = Strided {
            bytes: self.take(data_type.size().unwrap_or(0) as usize)?,
            stride: 1,
            count: 1,
            order: self.order,
        };
        let mut values = Vec::new();
        data_type.append_numbers(cell, &mut values);
        Ok(values.pop().map_or(Property::Other, Property::Number))
    }
}

/// The names in a path such as `/'Group'/'Tom''s channel'`.
pub fn split_path(path: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut name = String::new();
    let mut is_quoted = false;
    let mut characters = path.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\'' if !is_quoted => is_quoted = true,
            '\'' if characters.next_if_eq(&'\'').is_none() => {
                is_quoted = false;
                names.push(std::mem::take(&mut name));
            }
            _ if is_quoted => name.push(character),
            '/' => {}
            _ => return Err(DataError::unplaced("an object's path is malformed")),
        }
    }
    Ok(names)
}
