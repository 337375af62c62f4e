//! Numbers at even distances within some bytes, as values or as times.

use crate::data::cells::number::Notation;
use crate::data::channels::{Times, widened};
use crate::data::error::{DataError, Result};
use crate::data::formats::scalar::{ByteOrder, Scalar};
use crate::data::table::words::Words;
use crate::data::time::parse::parse;

/// Up to `count` values. The first starts the bytes, and each is `stride` bytes after the last.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    pub bytes: &'a [u8],
    pub stride: usize,
    pub count: usize,
    pub order: ByteOrder,
}

impl<'a> Strided<'a> {
    /// The bytes of each value that is whole.
    pub fn cells(self, size: usize) -> impl ExactSizeIterator<Item = &'a [u8]> {
        let stride = self.stride.max(1);
        let whole = self.bytes.len().checked_sub(size);
        let whole = whole.map_or(0, |last| last / stride + 1);
        (0..whole.min(self.count)).map(move |index| &self.bytes[index * stride..][..size])
    }

    pub fn numbers(self, number: Scalar) -> Vec<f64> {
        let mut values = Vec::new();
        self.append_to(&mut values, number);
        values
    }

    /// The common types have loops of their own, which are the fast twins of `Scalar::read`.
    pub fn append_to(self, values: &mut Vec<f64>, number: Scalar) {
        match number {
            Scalar::Signed(2) => self.map_to(values, |it| i16::from_le_bytes(it).into()),
            Scalar::Signed(4) => self.map_to(values, |it| i32::from_le_bytes(it).into()),
            Scalar::Signed(8) => self.map_to(values, |it| i64::from_le_bytes(it) as f64),
            Scalar::Unsigned(1) => self.map_to(values, |[byte]| byte.into()),
            Scalar::Unsigned(2) => self.map_to(values, |it| u16::from_le_bytes(it).into()),
            Scalar::Single => self.map_to(values, |it| f32::from_le_bytes(it).into()),
            Scalar::Double => self.map_to(values, f64::from_le_bytes),
            _ => {
                let cells = self.cells(number.size());
                values.extend(cells.map(|cell| number.read(cell, self.order).unwrap_or(f64::NAN)));
            }
        }
    }

    /// Whole numbers keep all their digits, which nanoseconds since 1970 need.
    pub fn times(self, number: Scalar) -> Times {
        let mut counts = Vec::new();
        match number {
            Scalar::Double | Scalar::Half => return Times::Floats(self.numbers(number)),
            Scalar::Single => {
                let mut times = Vec::new();
                self.map_to(&mut times, |it| widened(f32::from_le_bytes(it)));
                return Times::Floats(times);
            }
            Scalar::Signed(8) => self.map_to(&mut counts, i64::from_le_bytes),
            Scalar::Unsigned(8) => {
                self.map_to(&mut counts, i64::from_le_bytes);
                if counts.iter().any(|count| *count < 0) {
                    return Times::Floats(self.numbers(number));
                }
            }
            _ => counts.extend(self.numbers(number).into_iter().map(|it| it as i64)),
        }
        Times::Integers {
            counts,
            exponent: 0,
        }
    }

    /// `convert` is given each value's bytes with the least significant first.
    pub fn map_to<const N: usize, T>(self, values: &mut Vec<T>, convert: impl Fn([u8; N]) -> T) {
        // Values that lie end to end need no check of bounds each, so the loop runs on vectors.
        if self.stride == N && self.order == ByteOrder::Little {
            let cells = self.bytes.as_chunks().0;
            let cells = &cells[..cells.len().min(self.count)];
            return values.extend(cells.iter().map(|cell| convert(*cell)));
        }

        let cells = self.cells(N);
        values.extend(cells.map(|cell| {
            let bytes = cell.try_into().unwrap_or([0; N]);
            convert(self.order.to_little(bytes))
        }));
    }
}

/// Times that are written out, as numbers or in ISO 8601.
pub fn written_times(words: &Words) -> Result<Times> {
    let mut counts = Vec::new();
    for word in words.iter() {
        let time = parse(word, Notation::POINTS)?;
        let nanoseconds = time.value.floor_in(-9).and_then(|it| it.try_into().ok());
        counts.push(nanoseconds.ok_or_else(|| DataError::unplaced("a time is out of range"))?);
    }
    Ok(Times::Integers {
        counts,
        exponent: -9,
    })
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;

    #[test]
    fn each_loop_agrees_with_reading_one_number_at_a_time() {
        let mut random = Random::seed_from_u64(1);
        let integers = [1, 2, 4, 8].map(|size| [Scalar::Signed(size), Scalar::Unsigned(size)]);
        let floats = [Scalar::Half, Scalar::Single, Scalar::Double];

        for number in [integers.as_flattened(), &floats].concat() {
            for order in [ByteOrder::Little, ByteOrder::Big].repeat(20) {
                let length = random.random_range(0..60);
                let bytes: Vec<u8> = (0..length).map(|_| random.random()).collect();
                let cells = Strided {
                    bytes: &bytes,
                    stride: [number.size(), random.random_range(1..12)][length % 2],
                    count: random.random_range(0..12),
                    order,
                };

                let starts = (0..length).step_by(cells.stride).take(cells.count);
                let plain = starts.filter_map(|start| number.read(&bytes[start..], order));
                let plain: Vec<f64> = plain.collect();
                assert_eq!(format!("{:?}", cells.numbers(number)), format!("{plain:?}"));
            }
        }
    }
}
