//! Where each channel's samples lie within a chunk.
//!
//! ```text
//! contiguous     a a a b b b
//! interleaved    a b a b a b
//! DAQmx          a b a b a b c c c      interleaved within each buffer
//! ```

use super::metadata::{DataType, RawIndex, Scaler, Storage};
use crate::data::error::{DataError, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Arrangement {
    Contiguous,
    Interleaved,
}

#[derive(Clone)]
pub struct Layout {
    pub chunk_bytes: u64,
    /// In the order of their objects.
    places: Vec<Place>,
    arrangement: Arrangement,
}

/// A channel's samples, or those of one of its scalers. Each lies within a row of its own.
#[derive(Clone, Copy)]
pub struct Place {
    pub object: usize,
    pub data_type: DataType,
    pub scaler: Option<Scaler>,
    pub start: u64,
    pub count: u64,
    /// Text has no rows, and this is all of its bytes.
    pub row_bytes: u64,
    pub within_row: u64,
}

/// An object that has samples in each chunk.
pub struct Entry<'a> {
    pub object: usize,
    pub index: &'a RawIndex,
}

impl Layout {
    pub fn new(entries: &[Entry], arrangement: Arrangement) -> Result<Self> {
        let mut layout = match entries.first().map(|entry| &entry.index.storage) {
            Some(Storage::Daqmx { widths, .. }) => daqmx(entries, widths),
            // LabVIEW marks even a lone channel of text as interleaved.
            _ if arrangement == Arrangement::Interleaved && entries.len() > 1 => {
                interleaved(entries)
            }
            _ => contiguous(entries),
        }
        .ok_or_else(|| DataError::unplaced("a segment's channels do not fit together"))?;

        layout.places.sort_by_key(|place| place.object);
        Ok(layout)
    }

    pub fn places_of(&self, object: usize) -> &[Place] {
        let start = self.places.partition_point(|place| place.object < object);
        let end = self.places.partition_point(|place| place.object <= object);
        &self.places[start..end]
    }

    /// How many places it has.
    pub fn size(&self) -> usize {
        self.places.len()
    }

    /// The first place of each object.
    pub fn objects(&self) -> impl Iterator<Item = &Place> {
        let by_object = self.places.chunk_by(|a, b| a.object == b.object);
        by_object.map(|places| &places[0])
    }

    /// That of a chunk which breaks off after some bytes.
    pub fn cut(&self, bytes: u64) -> Self {
        let mut cut = self.clone();
        cut.chunk_bytes = bytes;
        for places in cut.places.chunk_by_mut(|a, b| a.object == b.object) {
            let counts = places.iter().map(|place| place.whole_within(bytes));
            let count = counts.min().unwrap_or(0);
            for place in places {
                place.count = count;
            }
        }
        cut
    }

    /// That of a last chunk which was written whole, but with fewer samples of every channel.
    pub fn shortened(&self, bytes: u64) -> Option<Self> {
        if self.arrangement == Arrangement::Interleaved {
            return Some(self.cut(bytes));
        }

        let mut shortened = self.clone();
        shortened.chunk_bytes = bytes;
        for place in &mut shortened.places {
            // Text cannot be shared out in proportion.
            place.data_type.size()?;
            place.start = share(place.start, bytes, self.chunk_bytes)?;
            place.count = share(place.count, bytes, self.chunk_bytes)?;
        }
        Some(shortened)
    }
}

/// `value × part / whole`, if that is a whole number.
fn share(value: u64, part: u64, whole: u64) -> Option<u64> {
    let product = value.checked_mul(part)?;
    product.is_multiple_of(whole).then(|| product / whole)
}

impl Place {
    fn plain(entry: &Entry) -> Option<Self> {
        let RawIndex {
            data_type,
            count,
            storage: Storage::Plain { bytes },
        } = *entry.index
        else {
            return None;
        };
        // Each text has four bytes that say where it ends.
        if data_type == DataType::Text && bytes / 4 < count {
            return None;
        }

        Some(Self {
            object: entry.object,
            data_type,
            scaler: None,
            start: 0,
            count,
            row_bytes: data_type.size().unwrap_or(bytes),
            within_row: 0,
        })
    }

    fn bytes(&self) -> Option<u64> {
        match self.data_type {
            DataType::Text => Some(self.row_bytes),
            _ => self.row_bytes.checked_mul(self.count),
        }
    }

    fn whole_within(&self, bytes: u64) -> u64 {
        let rows = bytes.saturating_sub(self.start) / self.row_bytes;
        match self.data_type {
            DataType::Text if rows > 0 => self.count,
            _ => rows.min(self.count),
        }
    }
}

fn contiguous(entries: &[Entry]) -> Option<Layout> {
    let mut places = Vec::new();
    let mut start = 0u64;
    for entry in entries {
        let place = Place::plain(entry)?;
        places.push(Place { start, ..place });
        start = start.checked_add(place.bytes()?)?;
    }
    Some(Layout {
        chunk_bytes: start,
        places,
        arrangement: Arrangement::Contiguous,
    })
}

fn interleaved(entries: &[Entry]) -> Option<Layout> {
    let count = entries[0].index.count;
    let mut places = Vec::new();
    let mut row_bytes = 0;
    for entry in entries {
        let mut place = Place::plain(entry).filter(|place| place.count == count)?;
        place.within_row = row_bytes;
        row_bytes += place.data_type.size()?;
        places.push(place);
    }

    for place in &mut places {
        place.row_bytes = row_bytes;
    }
    Some(Layout {
        chunk_bytes: row_bytes.checked_mul(count)?,
        places,
        arrangement: Arrangement::Interleaved,
    })
}

fn daqmx(entries: &[Entry], widths: &[u32]) -> Option<Layout> {
    let mut places = Vec::new();
    let mut rows = vec![0; widths.len()];
    for entry in entries {
        let Storage::Daqmx { scalers, .. } = &entry.index.storage else {
            return None;
        };
        for scaler in scalers {
            let row_bytes = u64::from(*widths.get(scaler.buffer)?);
            if scaler.byte + scaler.data_type.size()? > row_bytes {
                return None;
            }
            rows[scaler.buffer] = entry.index.count.max(rows[scaler.buffer]);
            places.push(Place {
                object: entry.object,
                data_type: scaler.data_type,
                scaler: Some(*scaler),
                start: 0,
                count: entry.index.count,
                row_bytes,
                within_row: scaler.byte,
            });
        }
    }

    let mut starts = Vec::new();
    let mut end = 0u64;
    for (rows, width) in rows.iter().zip(widths) {
        starts.push(end);
        end = end.checked_add(rows.checked_mul((*width).into())?)?;
    }
    for place in &mut places {
        place.start = starts[place.scaler?.buffer];
    }
    Some(Layout {
        chunk_bytes: end,
        places,
        arrangement: Arrangement::Interleaved,
    })
}
