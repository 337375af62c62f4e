//! A dataset as one array, or as one for each of its columns.

use hdf5_pure::Datatype;

use super::attributes::Attributes;
use super::field::{Encoding, Field, unsupported};
use crate::data::formats::arrays::{Array, Content};

/// An array before it is listed, with its field or else what it is refused with.
pub struct Column {
    pub array: Array,
    pub field: Result<Field, Content>,
}

impl Column {
    /// Makes an array of each place along the last axis of a matrix, if that has these names.
    pub fn split(self, names: &[String]) -> Vec<Self> {
        let (Ok(field), &[rows, columns]) = (&self.field, &self.array.shape[..]) else {
            return vec![self];
        };
        if columns != names.len() || !(field.width == 1 || field.width == columns) {
            return vec![self];
        }

        let record_bytes = field.record_bytes * (columns / field.width);
        let step = if field.width == 1 {
            field.record_bytes
        } else {
            field.size
        };
        let named = names.iter().enumerate().map(|(index, name)| Self {
            array: Array {
                shape: vec![rows],
                ..member(&self.array, name)
            },
            field: Ok(Field {
                record_bytes,
                offset: field.offset + index * step,
                width: 1,
                ..field.clone()
            }),
        });
        named.collect()
    }
}

/// An array within another, which becomes its group.
fn member(whole: &Array, name: &str) -> Array {
    let aliases = whole.aliases.iter();
    Array {
        group: [&whole.group[..], std::slice::from_ref(&whole.name)].concat(),
        name: name.into(),
        aliases: aliases.map(|alias| format!("{alias}/{name}")).collect(),
        ..whole.clone()
    }
}

/// The members of a compound type, to any depth, or else the one array.
pub fn columns(array: Array, datatype: &Datatype, attributes: &Attributes) -> Vec<Column> {
    let whole = Field {
        record_bytes: datatype.type_size() as usize,
        offset: 0,
        width: 1,
        size: 0,
        encoding: Encoding::FixedText,
    };
    columns_at(array, datatype, attributes, whole)
}

/// Of the `place`, only where it lies counts.
fn columns_at(
    mut array: Array,
    datatype: &Datatype,
    attributes: &Attributes,
    place: Field,
) -> Vec<Column> {
    let field = match datatype {
        Datatype::Compound { members, .. } if place.width == 1 => {
            let each = members.iter().flat_map(|it| {
                let offset = place.offset.saturating_add(it.byte_offset as usize);
                let place = Field {
                    offset,
                    ..place.clone()
                };
                columns_at(member(&array, &it.name), &it.datatype, attributes, place)
            });
            return each.collect();
        }
        Datatype::Array {
            base_type,
            dimensions,
        } => {
            let lengths = dimensions.iter().map(|length| *length as usize);
            array.shape.extend(lengths.clone());
            let width = lengths.fold(place.width, usize::saturating_mul);
            return columns_at(array, base_type, attributes, Field { width, ..place });
        }
        _ => Encoding::of(datatype, attributes).and_then(|encoding| {
            let size = datatype.type_size() as usize;
            let end = size
                .saturating_mul(place.width)
                .saturating_add(place.offset);
            let fits = match encoding {
                Encoding::VariableText => place.width == 1 && size == place.record_bytes,
                _ => place.width > 0 && size > 0 && end <= place.record_bytes,
            };

            let field = Field {
                size,
                encoding,
                ..place
            };
            fits.then_some(field).ok_or_else(unsupported)
        }),
    };
    vec![Column { array, field }]
}
