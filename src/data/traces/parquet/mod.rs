//! Reads Parquet files: their columns' names, and what each column's values stand for.

mod arrow;
mod pages;
mod pandas;
mod sizes;

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::ColumnDescriptor;

use super::cell::Meaning;
use super::options::Missing;
use super::store::Store;
use super::table::TableColumn;
use super::typed::{Source, Typed};
use super::{ColumnKind, DataError};
pub use pages::Origin;
use pages::Pages;

pub type Parquet = Typed<Pages>;

impl Parquet {
    pub fn new(name: &str, origin: Origin, missing: &Missing) -> Result<Self, DataError> {
        let pages = Pages::open(name, origin)?;
        if pages.rows() == 0 || pages.columns().is_empty() {
            return Err(DataError::no_rows(name));
        }
        Ok(Self {
            names: pages.names(),
            source: pages,
            missing: missing.clone(),
        })
    }

    pub fn table_column(&self, column: usize) -> Result<TableColumn, DataError> {
        if matches!(
            self.source.meaning(column),
            Meaning::Float | Meaning::Integer { .. } | Meaning::TimeOfDay(_)
        ) {
            return self
                .numbers(column, ColumnKind::Real)
                .map(TableColumn::Numbers);
        }
        let words = self.words(column, false)?;
        Ok(TableColumn::Texts(words.each().map(String::from).collect()))
    }

    /// Lists have no place in a table, and nor have the row numbers of a pandas frame.
    pub fn belongs_in_table(&self, column: usize) -> bool {
        let is_list = self
            .source
            .columns()
            .get(column)
            .is_some_and(|it| it.max_rep_level() > 0);
        let is_integer = matches!(self.source.meaning(column), Meaning::Integer { .. });
        !(is_list || is_integer && self.is_unnamed_index(column))
    }
}

/// The field of a struct is `outer.inner`, and a list is known by its outermost name.
fn name(column: &ColumnDescriptor) -> String {
    match column.max_rep_level() {
        0 => column.path().string(),
        _ => column.path().parts().first().cloned().unwrap_or_default(),
    }
}

fn meaning(column: &ColumnDescriptor) -> Meaning {
    use ConvertedType::*;
    let place = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => -3,
        TimeUnit::MICROS => -6,
        TimeUnit::NANOS => -9,
    };
    // Older writers give only the converted type, which is filled in for newer ones.
    match (
        column.logical_type_ref(),
        column.converted_type(),
        column.physical_type(),
    ) {
        (Some(LogicalType::Timestamp(stamp)), ..) => Meaning::Timestamp(place(&stamp.unit)),
        (Some(LogicalType::Time(time)), ..) => Meaning::TimeOfDay(place(&time.unit)),
        (Some(LogicalType::Uuid), ..) => Meaning::Uuid,
        (Some(LogicalType::Float16), ..) | (.., Type::FLOAT | Type::DOUBLE) => Meaning::Float,
        (_, DECIMAL, _) => Meaning::Integer {
            is_signed: true,
            place: -column.type_scale().clamp(0, 300),
        },
        (_, DATE, _) => Meaning::Date,
        (_, TIMESTAMP_MILLIS, _) => Meaning::Timestamp(-3),
        (_, TIMESTAMP_MICROS, _) => Meaning::Timestamp(-6),
        (_, TIME_MILLIS, _) => Meaning::TimeOfDay(-3),
        (_, TIME_MICROS, _) => Meaning::TimeOfDay(-6),
        (_, UINT_32 | UINT_64, _) => Meaning::Integer {
            is_signed: false,
            place: 0,
        },
        (.., Type::INT96) => Meaning::Timestamp(-9),
        (.., Type::INT32 | Type::INT64) => Meaning::Integer {
            is_signed: true,
            place: 0,
        },
        (.., Type::BOOLEAN) => Meaning::Truth,
        (.., Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => Meaning::Text,
    }
}
