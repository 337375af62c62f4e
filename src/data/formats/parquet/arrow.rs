//! Parquet has no type for a duration or for an integer of 128 bits. Arrow's writers keep those types in
//! their own schema: a FlatBuffer, in base64, among the file's metadata.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use parquet::schema::types::Type;

use crate::data::cells::typed::Meaning;

/// Comes before the length of a message, except from the oldest writers.
const CONTINUATION: [u8; 4] = [0xff; 4];

// The positions of fields in the tables of Arrow's `Message.fbs` and `Schema.fbs`.
const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_TYPE_TAG: usize = 2;
const FIELD_TYPE: usize = 3;
const FIELD_CHILDREN: usize = 5;
const DURATION_UNIT: usize = 0;
const INT_WIDTH: usize = 0;
const INT_IS_SIGNED: usize = 1;

// Tags of the union `Type`.
const INT: u8 = 2;
const STRUCT: u8 = 13;
const DURATION: u8 = 18;

/// What each column stands for, if it is of one of those types.
pub fn meanings(encoded: &str, root: &Type) -> Vec<Option<Meaning>> {
    // A schema that cannot be read shows none, and its columns stay as they are stored.
    let bytes = STANDARD.decode(encoded).unwrap_or_default();
    let mut meanings = Vec::new();
    add_group(root, schema(&bytes), SCHEMA_FIELDS, &mut meanings);
    meanings
}

fn schema(bytes: &[u8]) -> Option<Table<'_>> {
    // The message comes after its length, and starts with the offset of its root table.
    let framed = bytes.strip_prefix(&CONTINUATION).unwrap_or(bytes);
    let buffer = Table {
        bytes: framed.get(4..)?,
        start: 0,
    };
    buffer.follow(0)?.table(MESSAGE_HEADER)
}

/// Walks the two schemas side by side. Parquet's leads, so a damaged buffer cannot make a loop.
fn add_group(
    group: &Type,
    parent: Option<Table>,
    children: usize,
    meanings: &mut Vec<Option<Meaning>>,
) {
    for (index, column) in group.get_fields().iter().enumerate() {
        let field = parent.and_then(|parent| parent.element(children, index));
        if column.is_group() {
            // The fields of a struct are columns of their own. Those of a list are never read.
            let structure = field.filter(|field| field.byte(FIELD_TYPE_TAG) == Some(STRUCT));
            add_group(column, structure, FIELD_CHILDREN, meanings);
        } else {
            meanings.push(field.and_then(meaning));
        }
    }
}

fn meaning(field: Table) -> Option<Meaning> {
    const MILLISECONDS: u8 = 1;

    // A field with its default value is left out.
    let details = field.table(FIELD_TYPE)?;
    match field.byte(FIELD_TYPE_TAG)? {
        DURATION => {
            // The units go from seconds to nanoseconds.
            let unit = details.byte(DURATION_UNIT).unwrap_or(MILLISECONDS);
            (unit <= 3).then(|| Meaning::TimeOfDay(-3 * i32::from(unit)))
        }
        INT if details.byte(INT_WIDTH) == Some(128) => Some(Meaning::Wide {
            is_signed: details.byte(INT_IS_SIGNED) == Some(1),
        }),
        _ => None,
    }
}

/// A table of a FlatBuffer. Whatever is absent or out of bounds is `None`.
#[derive(Clone, Copy)]
struct Table<'a> {
    bytes: &'a [u8],
    start: usize,
}

impl Table<'_> {
    fn read<const N: usize>(self, position: usize) -> Option<[u8; N]> {
        self.bytes.get(position..)?.first_chunk().copied()
    }

    /// What the offset at a position points to.
    fn follow(self, position: usize) -> Option<Self> {
        let offset = u32::from_le_bytes(self.read(position)?);
        Some(Self {
            start: position.checked_add(offset as usize)?,
            ..self
        })
    }

    /// A table starts with the way back to a list of two lengths and then its fields' offsets.
    fn position(self, field: usize) -> Option<usize> {
        let back = i32::from_le_bytes(self.read(self.start)?);
        let list = self
            .start
            .checked_add_signed((back as isize).checked_neg()?)?;

        // A writer leaves out the entries of the last fields, or gives them an offset of 0.
        let entry = 4 + 2 * field;
        if entry >= u16::from_le_bytes(self.read(list)?).into() {
            return None;
        }
        let offset = u16::from_le_bytes(self.read(list + entry)?);
        (offset > 0).then(|| self.start + usize::from(offset))
    }

    fn byte(self, field: usize) -> Option<u8> {
        self.bytes.get(self.position(field)?).copied()
    }

    fn table(self, field: usize) -> Option<Self> {
        self.follow(self.position(field)?)
    }

    /// One of a vector of tables, which is a length and then offsets.
    fn element(self, field: usize, index: usize) -> Option<Self> {
        let vector = self.follow(self.position(field)?)?.start;
        if index >= u32::from_le_bytes(self.read(vector)?) as usize {
            return None;
        }
        self.follow(vector + 4 + 4 * index)
    }
}
