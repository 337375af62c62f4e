//! The pass over all segments, which reads their descriptions and steps over their samples.

use std::collections::HashMap;
use std::sync::Arc;

use super::layout::{Arrangement, Entry, Layout};
use super::metadata::{
    Fields, Properties, Property, RawData, RawIndex, START_TIME, Storage, split_path,
};
use crate::base::context::Context;
use crate::data::channels::damaged;
use crate::data::error::{DataError, Result};
use crate::data::files::Reader;
use crate::data::formats::scalar::{ByteOrder, text};

pub const SIGNATURE: &[u8] = b"TDSm";
pub const INDEX_SIGNATURE: &[u8] = b"TDSh";
const LEAD_IN_BYTES: u64 = 28;

// The flags of a segment's table of contents.
const HAS_METADATA: u32 = 1 << 1;
const HAS_NEW_LIST: u32 = 1 << 2;
const IS_INTERLEAVED: u32 = 1 << 5;
const IS_BIG_ENDIAN: u32 = 1 << 6;

/// The file itself, a group or a channel.
#[derive(Default)]
pub struct Object {
    pub path: Vec<String>,
    pub properties: Properties,
    /// The latest that it was given.
    pub index: Option<RawIndex>,
    pub samples: u64,
    listed: Listed,
    has_written: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Listed {
    #[default]
    No,
    WithoutData,
    WithData,
}

/// Chunks of one layout, end to end.
pub struct Run {
    pub start: u64,
    pub chunks: u64,
    pub order: ByteOrder,
    pub layout: Arc<Layout>,
}

#[derive(Default)]
pub struct Contents {
    pub objects: Vec<Object>,
    pub runs: Vec<Run>,
    pub is_cut_short: bool,
}

impl Contents {
    pub fn read(context: &Context, file: &mut Reader) -> Result<Self> {
        let mut pass = Pass::default();
        let mut start = 0;

        while start < file.size && !pass.contents.is_cut_short {
            context.checkpoint()?;
            let Some(lead_in) = LeadIn::read(file, start)? else {
                pass.contents.is_cut_short = true;
                break;
            };

            let metadata_start = start + LEAD_IN_BYTES;
            let metadata_bytes = lead_in.data_start - metadata_start;
            let metadata = file.read(metadata_start, metadata_bytes)?;
            let added = pass.add_segment(&lead_in, &metadata);
            added.map_err(|error| damaged(file.name, start, &error.message))?;
            start = lead_in.end;
        }

        pass.contents.count_samples();
        Ok(pass.contents)
    }

    fn count_samples(&mut self) {
        for runs in self.runs.chunk_by(|a, b| Arc::ptr_eq(&a.layout, &b.layout)) {
            let chunks: u64 = runs.iter().map(|run| run.chunks).sum();
            for place in runs[0].layout.objects() {
                self.objects[place.object].samples += chunks * place.count;
            }
        }
    }
}

struct LeadIn {
    flags: u32,
    order: ByteOrder,
    data_start: u64,
    /// No later than the end of the file.
    end: u64,
    is_cut_short: bool,
}

impl LeadIn {
    /// `None` if the file ends before the segment's samples start.
    fn read(file: &mut Reader, start: u64) -> Result<Option<Self>> {
        let bytes = file.read(start, LEAD_IN_BYTES)?;
        if start == 0 && bytes.starts_with(INDEX_SIGNATURE) {
            let error = DataError::new(file.name, "this is only the index of a TDMS file");
            return Err(error.with_hint("load the `.tdms` file beside it"));
        }
        if start == 0 && !bytes.starts_with(SIGNATURE) {
            return Err(DataError::new(file.name, "this is not a TDMS file"));
        }
        // After a power loss, space that was set aside but never written reads as zeros.
        if bytes.len() < LEAD_IN_BYTES as usize || bytes.iter().all(|byte| *byte == 0) {
            return Ok(None);
        }
        if !bytes.starts_with(SIGNATURE) {
            return Err(damaged(
                file.name,
                start,
                "a segment does not start with `TDSm`",
            ));
        }

        let flags = ByteOrder::Little.u32_at(&bytes, 4).unwrap_or(0);
        let order = match flags & IS_BIG_ENDIAN {
            0 => ByteOrder::Little,
            _ => ByteOrder::Big,
        };
        let mut lengths = Fields {
            bytes: &bytes[12..],
            order,
        };
        // The length is all ones until the writer has finished the segment.
        let end = (start + LEAD_IN_BYTES).saturating_add(lengths.u64()?);
        let data_start = (start + LEAD_IN_BYTES).saturating_add(lengths.u64()?);
        if data_start > end {
            return Err(damaged(
                file.name,
                start,
                "a segment's samples start after its end",
            ));
        }

        Ok((data_start <= file.size).then_some(Self {
            flags,
            order,
            data_start,
            end: end.min(file.size),
            is_cut_short: end > file.size,
        }))
    }
}

#[derive(Default)]
struct Pass {
    contents: Contents,
    numbers_by_path: HashMap<Vec<u8>, usize>,
    /// The objects of the current segment, in the order of their samples.
    list: Vec<usize>,
    /// Segments share a layout for as long as nothing changes it.
    current: Option<Current>,
    /// The size of all layouts so far.
    places: u64,
}

struct Current {
    list: Vec<usize>,
    arrangement: Arrangement,
    layout: Arc<Layout>,
}

impl Pass {
    fn add_segment(&mut self, lead_in: &LeadIn, metadata: &[u8]) -> Result<()> {
        self.contents.is_cut_short = lead_in.is_cut_short;
        if lead_in.flags & HAS_METADATA != 0 {
            if lead_in.flags & HAS_NEW_LIST != 0 {
                for object in self.list.drain(..) {
                    self.contents.objects[object].listed = Listed::No;
                }
            }
            let mut fields = Fields {
                bytes: metadata,
                order: lead_in.order,
            };
            for _ in 0..fields.u32()? {
                self.read_object(&mut fields)?;
            }
        }

        if lead_in.end > lead_in.data_start {
            self.add_samples(lead_in)?;
        }
        Ok(())
    }

    fn read_object(&mut self, fields: &mut Fields) -> Result<()> {
        let number = self.object_at(fields.string()?)?;
        let object = &mut self.contents.objects[number];
        if object.listed == Listed::No {
            self.list.push(number);
        }

        object.listed = match fields.raw_data()? {
            RawData::None => Listed::WithoutData,
            RawData::AsBefore if object.index.is_none() => {
                return Err(DataError::unplaced("a new channel has no description"));
            }
            RawData::AsBefore => Listed::WithData,
            RawData::New(index) => {
                let old = object.index.as_ref();
                if object.has_written && old.is_some_and(|old| old.data_type != index.data_type) {
                    return Err(DataError::unplaced("a channel changes its type"));
                }
                if old != Some(&index) {
                    self.current = None;
                    object.index = Some(index);
                }
                Listed::WithData
            }
        };

        for _ in 0..fields.u32()? {
            let name = text(fields.string()?);
            let value = fields.property()?;
            // Each piece of a waveform may bring its own start, but the channel has the first's.
            let is_settled = name == START_TIME
                && object.has_written
                && matches!(object.properties.get(&name), Some(Property::Timestamp(it)) if it.is_date());
            if !is_settled {
                object.properties.0.insert(name.into(), value);
            }
        }
        Ok(())
    }

    fn object_at(&mut self, path: &[u8]) -> Result<usize> {
        if let Some(number) = self.numbers_by_path.get(path) {
            return Ok(*number);
        }

        let number = self.contents.objects.len();
        self.contents.objects.push(Object {
            path: split_path(&text(path))?,
            ..Object::default()
        });
        self.numbers_by_path.insert(path.into(), number);
        Ok(number)
    }

    fn add_samples(&mut self, lead_in: &LeadIn) -> Result<()> {
        let layout = self.layout(lead_in)?;
        if layout.chunk_bytes == 0 {
            return Err(DataError::unplaced(
                "a segment has samples, but no channels",
            ));
        }

        let bytes = lead_in.end - lead_in.data_start;
        let rest = bytes % layout.chunk_bytes;
        let last = match rest {
            0 => None,
            _ if lead_in.is_cut_short => Some(layout.cut(rest)),
            _ => Some(layout.shortened(rest).ok_or_else(|| {
                DataError::unplaced("a segment's length does not fit that of its channels")
            })?),
        };

        if bytes > rest {
            self.contents.runs.push(Run {
                start: lead_in.data_start,
                chunks: bytes / layout.chunk_bytes,
                order: lead_in.order,
                layout,
            });
        }
        if let Some(last) = last {
            self.spend(last.size(), lead_in)?;
            self.contents.runs.push(Run {
                start: lead_in.end - rest,
                chunks: 1,
                order: lead_in.order,
                layout: Arc::new(last),
            });
        }
        Ok(())
    }

    fn layout(&mut self, lead_in: &LeadIn) -> Result<Arc<Layout>> {
        let arrangement = match lead_in.flags & IS_INTERLEAVED {
            0 => Arrangement::Contiguous,
            _ => Arrangement::Interleaved,
        };

        let objects = &mut self.contents.objects;
        let mut list = self.list.clone();
        list.retain(|number| {
            let object = &objects[*number];
            object.listed == Listed::WithData && object.index.as_ref().is_some_and(has_samples)
        });
        if let Some(current) = &self.current
            && current.list == list
            && current.arrangement == arrangement
        {
            return Ok(current.layout.clone());
        }

        for number in &list {
            objects[*number].has_written = true;
        }
        let entries = list.iter().filter_map(|&object| {
            let index = objects[object].index.as_ref()?;
            Some(Entry { object, index })
        });
        let layout = Arc::new(Layout::new(&entries.collect::<Vec<_>>(), arrangement)?);
        self.spend(layout.size(), lead_in)?;
        self.current = Some(Current {
            list,
            arrangement,
            layout: layout.clone(),
        });
        Ok(layout)
    }

    /// Keeps the layouts in proportion to the file, where each place has some bytes of samples.
    fn spend(&mut self, places: usize, lead_in: &LeadIn) -> Result<()> {
        self.places += places as u64;
        if self.places > lead_in.end / 4 + (1 << 18) {
            return Err(DataError::unplaced(
                "there are far more channels than samples",
            ));
        }
        Ok(())
    }
}

fn has_samples(index: &RawIndex) -> bool {
    index.count > 0
        && !matches!(&index.storage, Storage::Daqmx { scalers, .. } if scalers.is_empty())
}
