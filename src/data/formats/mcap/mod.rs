//! MCAP, as specified at mcap.dev, with ROS 2, ROS 1 or JSON messages.
//!
//! Each topic is a group, on the clock of the recorder. The `mcap` crate unpacks and checks the
//! chunks. It leaves messages as bytes, so their schemas and encodings are read here.

mod cursor;
mod fields;
mod json;
mod leaf;
mod pieces;
mod ros;
mod schema;
mod topics;

use std::collections::{BTreeSet, HashMap};

use bytes::Bytes;
use mcap::records::op;

use self::fields::Fields;
use self::leaf::Cell;
use self::pieces::{Message, Piece, Pieces};
use self::topics::Topic;
use super::file_format::FileFormat;
use super::scalar;
use crate::base::context::Context;
use crate::data::channels::{
    self, Catalog, Channel, ChannelKind, Cost, Decoder, Naming, Order, Recent, Times, Values,
};
use crate::data::error::{DataError, Result, quoted};
use crate::data::files::{DataFile, Location, Reader};
use crate::data::options::LoadRequest;
use crate::data::samples::LoadedFile;
use crate::data::table::words::Words;
use crate::logic::TimeUnit;

/// How much is unpacked on loading to see how long arrays get, besides each topic's first chunk.
const OBSERVED_BYTES: u64 = 32 << 20;
const COMPLETION_BYTES: u64 = 4 << 20;

pub struct Mcap;

impl FileFormat for Mcap {
    fn extensions(&self) -> &[&'static str] {
        &["mcap"]
    }

    fn recognises(&self, file: &DataFile) -> bool {
        file.starts_with(mcap::MAGIC) || file.has_extension("mcap")
    }

    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile> {
        let name = file.name().to_owned();
        channels::refuse_time(&name, request)?;
        let (catalog, bag) = Bag::open(&request.context, file, u64::MAX)?;
        channels::load(&name, catalog, Box::new(bag), request)
    }

    fn column_names(&self, context: &Context, file: DataFile) -> Result<Vec<String>> {
        Ok(Bag::open(context, file, COMPLETION_BYTES)?.0.names())
    }
}

struct Bag {
    context: Context,
    name: String,
    location: Location,
    pieces: Vec<Piece>,
    topics: Vec<Topic>,
    /// One for each topic.
    fields: Vec<Fields>,
    /// One for each channel.
    sources: Vec<Source>,
    recent: Recent,
}

#[derive(Clone, Copy)]
struct Source {
    topic: usize,
    leaf: usize,
    kind: ChannelKind,
}

impl Bag {
    fn open(context: &Context, file: DataFile, max_bytes: u64) -> Result<(Catalog, Self)> {
        let name = file.name().to_owned();
        let location = file.into_location();
        let mut reader = Reader::open(&name, &location)?;
        let mut pieces = Pieces::find(context, &mut reader, max_bytes)?;
        let topics = topics::read(context, &mut reader, &mut pieces.all)?;
        let fields = observed_fields(context, &mut reader, &pieces.all, &topics)?;

        let mut catalog = Catalog {
            clocks: topics.iter().map(|topic| topic.times.len()).collect(),
            time_unit: Some(TimeUnit::Second),
            naming: Naming::Qualified,
            order: Order::Any,
            warnings: Vec::from_iter(pieces.is_cut.then(|| channels::cut_short(&name))),
            ..Catalog::default()
        };
        let mut bag = Self {
            context: context.clone(),
            name,
            location,
            pieces: pieces.all,
            topics,
            fields,
            sources: Vec::new(),
            recent: Recent::default(),
        };

        for topic in 0..bag.topics.len() {
            bag.list(&mut catalog, topic);
            channels::check_channels(&bag.name, catalog.channels.len())?;
        }
        Ok((catalog, bag))
    }

    fn list(&mut self, catalog: &mut Catalog, topic: usize) {
        let group = &self.topics[topic].name;
        if let Fields::Unreadable(problem) = &self.fields[topic] {
            let problem = format!("topic {} cannot be read: {problem}", quoted(group));
            catalog.channels.push(Channel {
                name: group.clone(),
                clock: Some(topic),
                refusal: Some(DataError::new(&self.name, problem)),
                ..Channel::default()
            });
            self.sources.push(Source {
                topic,
                leaf: 0,
                kind: ChannelKind::Real,
            });
        }

        for (leaf, field) in self.fields[topic].list().into_iter().enumerate() {
            catalog.channels.push(Channel {
                group: group.clone(),
                aliases: vec![format!("{}.{}", group.trim_start_matches('/'), field.name)],
                name: field.name,
                clock: Some(topic),
                kind: field.kind,
                ..Channel::default()
            });
            self.sources.push(Source {
                topic,
                leaf,
                kind: field.kind,
            });
        }
    }

    /// A topic's messages in one piece, each after its length.
    fn messages(&self, topic: usize, piece: usize) -> Result<Bytes> {
        let mut reader = Reader::open(&self.name, &self.location)?;
        let mut messages = Vec::new();
        let mut are_sound = true;

        self.pieces[piece].each_record(&mut reader, |opcode, body| {
            if opcode == op::MESSAGE {
                let message = Message::parse(body)?;
                if self.topics[topic].channels.contains(&message.entry.channel) {
                    let prepared = self.fields[topic].prepare(message.data);
                    are_sound &= prepared.is_some();
                    let prepared = prepared.unwrap_or_default();
                    messages.extend(u32::try_from(prepared.len()).ok()?.to_le_bytes());
                    messages.extend_from_slice(&prepared);
                }
            }
            Some(())
        })?;

        if are_sound {
            Ok(messages.into())
        } else {
            Err(self.misfit(topic))
        }
    }

    fn misfit(&self, topic: usize) -> DataError {
        let Topic { name, encoding, .. } = &self.topics[topic];
        let problem = format!(
            "a message of {} is not plain {} that fits its schema",
            quoted(name),
            quoted(encoding)
        );
        DataError::new(&self.name, problem)
    }
}

/// The fields of each topic, as far as some of its messages show them.
fn observed_fields(
    context: &Context,
    reader: &mut Reader,
    pieces: &[Piece],
    topics: &[Topic],
) -> Result<Vec<Fields>> {
    let mut fields: Vec<Fields> = topics.iter().map(Fields::of).collect();
    let mut positions = HashMap::new();
    let mut firsts = BTreeSet::new();
    let mut all = BTreeSet::new();
    for (position, topic) in topics.iter().enumerate() {
        if fields[position].vary() {
            positions.extend(topic.channels.iter().map(|id| (*id, position)));
            firsts.extend(topic.pieces.first());
            all.extend(&topic.pieces);
        }
    }

    // The pieces that are looked at are spread over the whole file.
    let sizes = all
        .iter()
        .map(|piece: &usize| pieces[*piece].unpacked_bytes);
    let stride = sizes.fold(0, u64::saturating_add) / OBSERVED_BYTES + 1;
    let mut chosen: BTreeSet<usize> = all.into_iter().step_by(stride as usize).collect();
    chosen.append(&mut firsts);

    for piece in chosen {
        context.checkpoint()?;
        pieces[piece].each_record(reader, |opcode, body| {
            if opcode == op::MESSAGE {
                let message = Message::parse(body)?;
                if let Some(position) = positions.get(&message.entry.channel) {
                    fields[*position].observe(message.data);
                }
            }
            Some(())
        })?;
    }
    Ok(fields)
}

impl Decoder for Bag {
    fn times(&self, clock: usize) -> Result<Times> {
        Ok(Times::Integers {
            counts: self.topics[clock].times.clone(),
            exponent: -9,
        })
    }

    fn values(&self, channel: usize) -> Result<Values> {
        let Source { topic, leaf, kind } = self.sources[channel];
        let mut numbers = Vec::new();
        let mut words = Words::default();

        self.recent.each_piece(
            &self.context,
            topic,
            &self.topics[topic].pieces,
            Cost::Unpacking,
            |piece| self.messages(topic, *piece),
            |mut messages| {
                while let Some(message) = topics::take(&mut messages) {
                    match self.fields[topic]
                        .read(leaf, message)
                        .ok_or_else(|| self.misfit(topic))?
                    {
                        Cell::Number(number) => numbers.push(number),
                        Cell::Text(text) => words.push(&scalar::text(text), 1),
                        Cell::Absent if kind == ChannelKind::Words => words.push("", 1),
                        Cell::Absent => numbers.push(f64::NAN),
                    }
                }
                Ok(())
            },
        )?;

        Ok(match kind {
            ChannelKind::Words => Values::Words(words),
            ChannelKind::Real | ChannelKind::Bool => Values::Numbers(numbers),
        })
    }

    fn bytes(&self) -> usize {
        let messages: usize = self.topics.iter().map(|topic| topic.times.len()).sum();
        let sizes = self.pieces.iter().map(|piece| piece.unpacked_bytes);
        let recent = sizes
            .fold(0, u64::saturating_add)
            .min(Recent::MAX_BYTES as u64);
        self.location.bytes_held() + messages * size_of::<i64>() + recent as usize
    }
}
