//! What a Parquet file's columns are called, and what their values stand for.

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::ColumnDescriptor;

use super::arrow;
use crate::data::cells::typed::Meaning;

pub const PLAIN_INTEGER: Meaning = Meaning::Integer {
    is_signed: true,
    place: 0,
};

/// What the writer of a file has noted in it under some key.
pub fn note<'a>(metadata: &'a FileMetaData, key: &str) -> Option<&'a str> {
    let notes = metadata.key_value_metadata()?;
    notes.iter().find(|note| note.key == key)?.value.as_deref()
}

pub fn holds_lists(column: &ColumnDescriptor) -> bool {
    column.max_rep_level() > 0
}

/// The field of a struct is `outer.inner`, and a list is known by its outermost name.
pub fn name(column: &ColumnDescriptor) -> String {
    if holds_lists(column) {
        column.path().parts().first().cloned().unwrap_or_default()
    } else {
        column.path().string()
    }
}

/// One for each stored column.
pub fn meanings(metadata: &FileMetaData) -> Vec<Meaning> {
    let schema = metadata.schema_descr();
    let mut meanings: Vec<Meaning> = schema
        .columns()
        .iter()
        .map(|column| meaning(column))
        .collect();

    // Parquet stores a duration as a plain integer, and one of 128 bits as plain bytes.
    let arrow_schema = note(metadata, "ARROW:schema").unwrap_or_default();
    let noted = arrow::meanings(arrow_schema, schema.root_schema());
    for (meaning, noted) in meanings.iter_mut().zip(noted) {
        if let (Meaning::Integer { place: 0, .. }, Some(noted @ Meaning::TimeOfDay(_)))
        | (Meaning::Text, Some(noted @ Meaning::Wide { .. })) = (*meaning, noted)
        {
            *meaning = noted;
        }
    }
    meanings
}

fn meaning(column: &ColumnDescriptor) -> Meaning {
    use ConvertedType::*;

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
            // The scale is the file's word, and must not overflow a later sum of exponents.
            place: -column.type_scale().clamp(0, 300),
        },
        (_, DATE, _) => Meaning::Date,
        (_, TIMESTAMP_MILLIS, _) => Meaning::Timestamp(-3),
        (_, TIMESTAMP_MICROS, _) => Meaning::Timestamp(-6),
        (_, TIME_MILLIS, _) => Meaning::TimeOfDay(-3),
        (_, TIME_MICROS, _) => Meaning::TimeOfDay(-6),
        // Narrower unsigned integers are stored in 32 bits, and never reach the sign.
        (_, UINT_32 | UINT_64, _) => Meaning::Integer {
            is_signed: false,
            place: 0,
        },

        (.., Type::INT96) => Meaning::Timestamp(-9),
        (.., Type::INT32 | Type::INT64) => PLAIN_INTEGER,
        (.., Type::BOOLEAN) => Meaning::Truth,
        (.., Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => Meaning::Text,
    }
}

/// The power of ten of a second that a unit is.
fn place(unit: &TimeUnit) -> i32 {
    match unit {
        TimeUnit::MILLIS => -3,
        TimeUnit::MICROS => -6,
        TimeUnit::NANOS => -9,
    }
}
