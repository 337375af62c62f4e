//! The values of one array, from the bytes of its dataset.

use hdf5_pure::{Datatype, DatatypeByteOrder, EnumMember, FloatingPointType, VariableLengthType};

use super::attributes::{Attributes, Calibration};
use crate::data::channels::{Times, Values};
use crate::data::formats::arrays::{Content, Lane, Strided};
use crate::data::formats::scalar::{ByteOrder, Scalar, text};
use crate::data::table::words::Words;

/// An array's place among its dataset's records: `width` values in a row, within each.
#[derive(Clone)]
pub struct Field {
    pub record_bytes: usize,
    pub offset: usize,
    pub width: usize,
    pub size: usize,
    pub encoding: Encoding,
}

#[derive(Clone)]
pub enum Encoding {
    Numbers(Numeric),
    FixedText,
    /// The bytes only point to the texts, which the crate must fetch.
    VariableText,
}

#[derive(Clone)]
pub struct Numeric {
    number: Scalar,
    order: ByteOrder,
    /// The bits that an integer uses, if it has some to spare.
    bits: Option<Bits>,
    labels: Vec<Label>,
    calibration: Calibration,
    /// If they count time since 1970, the power of ten of a second that they count in.
    pub date_exponent: Option<i32>,
}

#[derive(Clone, Copy)]
struct Bits {
    offset: u16,
    precision: u16,
    is_signed: bool,
}

#[derive(Clone)]
struct Label {
    value: f64,
    word: String,
}

impl Encoding {
    /// The error is what the array is refused with.
    pub fn of(datatype: &Datatype, attributes: &Attributes) -> Result<Self, Content> {
        match datatype {
            Datatype::String { .. } => Ok(Self::FixedText),
            Datatype::VariableLength(VariableLengthType::String(_)) => Ok(Self::VariableText),
            Datatype::Complex(_) => Err(Content::complex()),
            _ => {
                let mut numeric = Numeric::of(datatype).ok_or_else(unsupported)?;
                numeric.calibration = attributes.calibration(numeric.number);
                Ok(Self::Numbers(numeric))
            }
        }
    }

    /// h5py writes a Boolean as an enumeration.
    pub fn is_boolean(&self) -> bool {
        let Self::Numbers(Numeric { labels, .. }) = self else {
            return false;
        };
        labels.iter().map(|it| &it.word).eq(["FALSE", "TRUE"])
    }
}

pub fn unsupported() -> Content {
    Content::unreadable("has a type of element that is neither a plain number nor a word")
}

impl Numeric {
    fn of(datatype: &Datatype) -> Option<Self> {
        let size = datatype.type_size();
        let (number, order, bits) = match datatype {
            Datatype::FloatingPoint(float) => (ieee(*float)?, float.byte_order(), None),
            Datatype::BitField(field) => (integer(size, false)?, field.byte_order(), None),
            Datatype::FixedPoint(fixed) => {
                let bits = Bits {
                    offset: fixed.layout().bit_offset(),
                    precision: fixed.layout().bit_precision(),
                    is_signed: fixed.layout().signed(),
                };
                let is_padded = u32::from(bits.precision) != size.saturating_mul(8);
                let number = integer(size, bits.is_signed)?;
                (number, fixed.byte_order(), is_padded.then_some(bits))
            }
            Datatype::Enumeration {
                base_type, members, ..
            } => return Some(Self::of(base_type)?.labelled(members)),
            _ => return None,
        };

        Some(Self {
            number,
            order: match order {
                DatatypeByteOrder::LittleEndian => ByteOrder::Little,
                DatatypeByteOrder::BigEndian => ByteOrder::Big,
                _ => return None,
            },
            bits,
            labels: Vec::new(),
            calibration: Calibration::default(),
            date_exponent: None,
        })
    }

    fn labelled(mut self, members: &[EnumMember]) -> Self {
        for member in members {
            let cell = Strided {
                bytes: &member.value,
                stride: 1,
                count: 1,
                order: self.order,
            };
            let values = self.numbers(cell).into_iter();
            self.labels.extend(values.map(|value| Label {
                value,
                word: member.name.clone(),
            }));
        }
        self.labels.sort_by(|a, b| a.value.total_cmp(&b.value));
        self
    }

    fn numbers(&self, mut cells: Strided) -> Vec<f64> {
        cells.order = self.order;
        let mut values = cells.numbers(self.number);
        if let Some(bits) = self.bits {
            for value in &mut values {
                *value = bits.extract(*value as i64);
            }
        }
        self.calibration.apply(&mut values);
        values
    }

    pub fn values(&self, cells: Strided) -> Values {
        let mut numbers = self.numbers(cells);
        if let Some(exponent) = self.date_exponent {
            // pandas has the least integer for no date.
            for number in &mut numbers {
                let is_date = *number > i64::MIN as f64;
                *number = if is_date {
                    *number / 10f64.powi(-exponent)
                } else {
                    f64::NAN
                };
            }
        }
        if self.labels.is_empty() {
            return Values::Numbers(numbers);
        }

        let mut words = Words::default();
        for number in &numbers {
            match self
                .labels
                .binary_search_by(|it| it.value.total_cmp(number))
            {
                Ok(index) => words.push(&self.labels[index].word, 1),
                Err(_) => words.push(&number.to_string(), 1),
            }
        }
        Values::Coded { numbers, words }
    }

    pub fn times(&self, mut cells: Strided) -> Times {
        if self.bits.is_some() || self.calibration.is_scaled() {
            return Times::Floats(self.numbers(cells));
        }

        cells.order = self.order;
        let mut times = cells.times(self.number);
        if let Times::Integers { exponent, .. } = &mut times {
            *exponent = self.date_exponent.unwrap_or(0);
        }
        times
    }
}

impl Bits {
    fn extract(self, stored: i64) -> f64 {
        let spare = 64u32.saturating_sub(self.precision.into());
        let at_top = stored
            .unbounded_shr(self.offset.into())
            .unbounded_shl(spare);
        if self.is_signed {
            at_top.unbounded_shr(spare) as f64
        } else {
            (at_top as u64).unbounded_shr(spare) as f64
        }
    }
}

fn integer(size: u32, is_signed: bool) -> Option<Scalar> {
    let scalar = if is_signed {
        Scalar::Signed
    } else {
        Scalar::Unsigned
    };
    (1..=8).contains(&size).then(|| scalar(size as usize))
}

/// HDF5 can describe any float, such as a bfloat16, which has the size of a half but not its parts.
fn ieee(float: FloatingPointType) -> Option<Scalar> {
    let layout = float.layout();
    match (
        float.size().get(),
        layout.mantissa_size(),
        layout.exponent_bias(),
    ) {
        (2, 10, 15) => Some(Scalar::Half),
        (4, 23, 127) => Some(Scalar::Single),
        (8, 52, 1023) => Some(Scalar::Double),
        _ => None,
    }
}

impl Field {
    fn byte_of(&self, element: usize) -> usize {
        element / self.width * self.record_bytes + self.offset + element % self.width * self.size
    }

    /// A lane runs either along the records or within one, so its steps are even in bytes too.
    pub fn cells<'a>(&self, bytes: &'a [u8], lane: Lane) -> Strided<'a> {
        let start = self.byte_of(lane.start);
        Strided {
            bytes: bytes.get(start..).unwrap_or_default(),
            stride: self.byte_of(lane.start + lane.stride).saturating_sub(start),
            count: lane.count,
            order: ByteOrder::Little,
        }
    }

    pub fn fixed_words(&self, bytes: &[u8], lane: Lane) -> Words {
        let mut words = Words::default();
        for cell in self.cells(bytes, lane).cells(self.size) {
            words.push(&text(cell), 1);
        }
        words
    }
}
