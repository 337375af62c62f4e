//! The numbers and texts that messages in a binary log are made of.

use std::borrow::Cow;

use crate::data::channels::ChannelKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// The number in at most eight bytes.
    #[inline]
    pub fn unsigned(self, bytes: &[u8]) -> u64 {
        // Each of the usual sizes is one instruction.
        if let Ok(bytes) = bytes.try_into() {
            u64::from_le_bytes(self.to_little(bytes))
        } else if let Ok(bytes) = bytes.try_into() {
            u32::from_le_bytes(self.to_little(bytes)).into()
        } else if let Ok(bytes) = bytes.try_into() {
            u16::from_le_bytes(self.to_little(bytes)).into()
        } else {
            self.byte_by_byte(bytes)
        }
    }

    #[inline]
    fn byte_by_byte(self, bytes: &[u8]) -> u64 {
        match self {
            Self::Little => bytes.iter().rfold(0, push_byte),
            Self::Big => bytes.iter().fold(0, push_byte),
        }
    }

    pub fn u32_at(self, bytes: &[u8], offset: usize) -> Option<u32> {
        Some(self.unsigned(bytes.get(offset..)?.get(..4)?) as u32)
    }

    /// The bytes of one number, with the least significant first.
    #[inline]
    pub fn to_little<const N: usize>(self, mut bytes: [u8; N]) -> [u8; N] {
        if self == Self::Big {
            bytes.reverse();
        }
        bytes
    }
}

fn push_byte(number: u64, byte: &u8) -> u64 {
    number << 8 | u64::from(*byte)
}

/// The little-endian number in so many bytes at an offset, if they are there.
#[inline]
pub fn little(bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
    Some(ByteOrder::Little.unsigned(bytes.get(offset..)?.get(..size)?))
}

/// The lowest so many bits of a number, from 1 to 64, in two's complement.
#[inline]
pub fn signed(number: u64, bits: u32) -> i64 {
    (number << (64 - bits)) as i64 >> (64 - bits)
}

/// Each number has its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Bool,
    Unsigned(usize),
    Signed(usize),
    Half,
    Single,
    Double,
}

impl Scalar {
    /// For `uint8` to `int64`, as several formats call them.
    pub fn integer(name: &str) -> Option<Self> {
        let (kind, bits) = name.split_once("int")?;
        let size = ["8", "16", "32", "64"].iter().position(|it| *it == bits)?;
        match kind {
            "u" => Some(Self::Unsigned(1 << size)),
            "" => Some(Self::Signed(1 << size)),
            _ => None,
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Unsigned(size) | Self::Signed(size) => size,
            Self::Half => 2,
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Single | Self::Double)
    }

    pub fn kind(self) -> ChannelKind {
        match self {
            Self::Bool => ChannelKind::Bool,
            _ => ChannelKind::Real,
        }
    }

    /// The number that some bytes start with, if there are enough.
    #[inline]
    pub fn read(self, bytes: &[u8], order: ByteOrder) -> Option<f64> {
        let bits = order.unsigned(bytes.get(..self.size())?);
        Some(match self {
            Self::Bool => f64::from(bits != 0),
            Self::Unsigned(_) => bits as f64,
            Self::Signed(size) => signed(bits, 8 * size as u32) as f64,
            Self::Half => half::f16::from_bits(bits as u16).into(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        })
    }
}

/// The text before any zero byte, without outer spaces. What is not UTF-8 is taken for Latin-1.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let end = memchr::memchr(0, bytes).unwrap_or(bytes.len());
    let bytes = bytes[..end].trim_ascii();
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => {
            encoding_rs::WINDOWS_1252
                .decode_without_bom_handling(bytes)
                .0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_of_any_size_is_what_its_bytes_make() {
        let bytes = [0x81, 2, 0x93, 4, 0xa5, 6, 0xb7, 0xf8];
        for order in [ByteOrder::Little, ByteOrder::Big] {
            for size in 0..=8 {
                let bytes = &bytes[..size];
                assert_eq!(order.unsigned(bytes), order.byte_by_byte(bytes));
            }
        }
    }
}
