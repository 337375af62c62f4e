//! Level 4: matrices one after another, each with a header of five integers and a name.

use bytes::Bytes;

use crate::data::channels::{Times, Values};
use crate::data::error::{DataError, Result};
use crate::data::formats::arrays::{
    Array, Content, Convention, Lane, Listing, Store, Strided, check_count,
};
use crate::data::formats::scalar::{ByteOrder, Scalar, text};

const HEADER_BYTES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Real,
    Complex,
    Text,
    Sparse,
}

#[derive(Clone)]
pub struct Matrix {
    pub name: String,
    pub rows: usize,
    pub columns: usize,
    kind: Kind,
    pub number: Scalar,
    order: ByteOrder,
    /// Column by column. There are fewer than it says if the file is cut short.
    pub bytes: Bytes,
}

impl Matrix {
    /// Its `bytes` go on to the end of the file.
    fn at_start_of(bytes: &Bytes) -> Option<Self> {
        // The thousands of the type give the byte order, the tens the number, and the units the kind.
        let (order, code) = match ByteOrder::Little.u32_at(bytes, 0)? {
            code @ 0..100 => (ByteOrder::Little, code),
            _ => (
                ByteOrder::Big,
                ByteOrder::Big.u32_at(bytes, 0)?.checked_sub(1000)?,
            ),
        };
        let numbers = [
            Scalar::Double,
            Scalar::Single,
            Scalar::Signed(4),
            Scalar::Signed(2),
            Scalar::Unsigned(2),
            Scalar::Unsigned(1),
        ];
        let number = *numbers.get(code as usize / 10)?;
        let kind = match (code % 10, order.u32_at(bytes, 12)?) {
            (0, 0) => Kind::Real,
            (0, 1) => Kind::Complex,
            (1, 0) => Kind::Text,
            (2, 0) => Kind::Sparse,
            _ => return None,
        };

        let name_bytes = order.u32_at(bytes, 16)? as usize;
        let name = bytes[HEADER_BYTES..]
            .get(..name_bytes)?
            .strip_suffix(b"\0")?;
        Some(Self {
            name: text(name).into(),
            rows: order.u32_at(bytes, 4)? as usize,
            columns: order.u32_at(bytes, 8)? as usize,
            kind,
            number,
            order,
            bytes: bytes.slice(HEADER_BYTES + name_bytes..),
        })
    }

    fn stated_bytes(&self) -> usize {
        let parts = if self.kind == Kind::Complex { 2 } else { 1 };
        let elements = self.rows.saturating_mul(self.columns);
        elements.saturating_mul(parts * self.number.size())
    }

    /// How many are in the file.
    pub fn elements(&self) -> usize {
        self.bytes.len() / self.number.size()
    }

    pub fn cells(&self, lane: Lane) -> Strided<'_> {
        lane.within(&self.bytes, self.number, self.order)
    }

    pub fn row(&self, row: usize) -> Lane {
        Lane {
            start: row,
            stride: self.rows,
            count: self.columns,
        }
    }

    pub fn column(&self, column: usize) -> Lane {
        Lane {
            start: column.saturating_mul(self.rows),
            stride: 1,
            count: self.rows,
        }
    }

    pub fn numbers(&self, lane: Lane) -> Vec<f64> {
        self.cells(lane).numbers(self.number)
    }

    pub fn text(&self, lane: Lane) -> String {
        let mut bytes = Vec::new();
        match self.number {
            Scalar::Unsigned(1) => self.cells(lane).map_to(&mut bytes, |[byte]| byte),
            _ => bytes.extend(self.numbers(lane).into_iter().map(|code| code as u8)),
        }
        text(&bytes).into()
    }
}

pub struct Matrices {
    pub all: Vec<Matrix>,
    pub is_cut_short: bool,
}

impl Matrices {
    pub fn read(bytes: &Bytes) -> Result<Self> {
        // So few bytes may be the start of a header and a name.
        const MAX_STUMP_BYTES: usize = HEADER_BYTES + 64;

        let mut all: Vec<Matrix> = Vec::new();
        let mut rest = bytes.clone();
        let mut is_cut_short = false;
        while !rest.is_empty() && !is_cut_short {
            check_count(all.len())?;
            let Some(mut matrix) = Matrix::at_start_of(&rest) else {
                is_cut_short = true;
                match all.last_mut() {
                    Some(last) if last.name == "data_2" => last.extend(bytes, rest.len()),
                    Some(_) if rest.len() < MAX_STUMP_BYTES => {}
                    _ => {
                        let offset = bytes.len() - rest.len();
                        let problem = format!("this MAT-file is damaged at byte {offset}");
                        return Err(DataError::unplaced(problem));
                    }
                }
                break;
            };

            is_cut_short = matrix.stated_bytes() > matrix.bytes.len();
            let length = matrix.stated_bytes().min(matrix.bytes.len());
            rest = matrix.bytes.split_off(length);
            all.push(matrix);
        }
        Ok(Self { all, is_cut_short })
    }

    pub fn find(&self, name: &str) -> Option<&Matrix> {
        self.all.iter().find(|matrix| matrix.name == name)
    }

    pub fn into_listing(mut self, file: String) -> Listing {
        self.all.retain(|matrix| matrix.kind != Kind::Text);
        Listing {
            file,
            arrays: self.all.iter().map(Matrix::array).collect(),
            convention: Convention::Matlab,
            is_cut_short: self.is_cut_short,
            store: Box::new(self),
        }
    }
}

impl Matrix {
    /// Takes in the bytes after it. A solver counts its steps only now and then, or at the end.
    fn extend(&mut self, file: &Bytes, bytes_after: usize) {
        self.bytes = file.slice(file.len() - bytes_after - self.bytes.len()..);
        self.columns = self.elements() / self.rows.max(1);
    }

    fn array(&self) -> Array {
        let mut array = Array {
            name: self.name.clone(),
            shape: vec![self.columns, self.rows],
            content: match self.kind {
                Kind::Complex => Content::complex(),
                Kind::Sparse => super::variables::sparse(),
                Kind::Real | Kind::Text => Content::Numbers,
            },
            ..Array::default()
        };
        array.keep(self.elements());
        array
    }
}

impl Store for Matrices {
    fn values(&self, array: usize, lane: Lane) -> Result<Values> {
        Ok(Values::Numbers(self.all[array].numbers(lane)))
    }

    fn times(&self, array: usize, lane: Lane) -> Result<Times> {
        let matrix = &self.all[array];
        Ok(matrix.cells(lane).times(matrix.number))
    }

    fn bytes(&self) -> usize {
        self.all.iter().map(|matrix| matrix.bytes.len()).sum()
    }
}
