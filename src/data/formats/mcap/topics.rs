//! The topics of an MCAP file: how their messages are encoded, when they came, and where they are.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mcap::records::op;

use super::pieces::{Entry, Message, Piece};
use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::files::Reader;
use crate::data::formats::scalar::{little, text};

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Schema {
    pub name: String,
    pub encoding: String,
    pub definition: String,
}

pub struct Topic {
    pub name: String,
    pub encoding: String,
    pub schema: Schema,
    /// Each publisher may have a channel of its own.
    pub channels: Vec<u16>,
    /// When each message was logged, in nanoseconds.
    pub times: Vec<i64>,
    pub pieces: Vec<usize>,
}

struct Channel {
    schema: u16,
    topic: String,
    encoding: String,
}

/// These records are read here, since the crate reserves whatever length a damaged one claims.
#[derive(Default)]
struct Definitions {
    schemas: HashMap<u16, Schema>,
    channels: HashMap<u16, Channel>,
}

/// Those that have messages, in the order of their names.
pub fn read(context: &Context, reader: &mut Reader, pieces: &mut [Piece]) -> Result<Vec<Topic>> {
    let mut definitions = Definitions::default();
    for piece in pieces.iter_mut().filter(|piece| piece.entries.is_empty()) {
        context.checkpoint()?;
        piece.entries = definitions.scan(reader, piece)?;
    }

    // A summary repeats all the definitions. Without one, they are within the chunks.
    let entries = pieces.iter().flat_map(|piece| &piece.entries);
    let used: BTreeSet<u16> = entries.map(|entry| entry.channel).collect();
    for piece in pieces.iter() {
        context.checkpoint()?;
        if used.iter().all(|id| definitions.get(*id).is_some()) {
            break;
        }
        definitions.scan(reader, piece)?;
    }

    let mut topics = definitions.topics(reader.name, &used)?;
    let mut positions = vec![0; used.last().map_or(0, |id| usize::from(*id) + 1)];
    for (position, topic) in topics.iter().enumerate() {
        for id in &topic.channels {
            positions[usize::from(*id)] = position;
        }
    }

    for (index, piece) in pieces.iter_mut().enumerate() {
        for entry in std::mem::take(&mut piece.entries) {
            let topic = &mut topics[positions[usize::from(entry.channel)]];
            topic.times.push(entry.time.try_into().unwrap_or(i64::MAX));
            if topic.pieces.last() != Some(&index) {
                topic.pieces.push(index);
            }
        }
    }
    Ok(topics)
}

impl Definitions {
    /// Adds those of a piece, and gives its messages.
    fn scan(&mut self, reader: &mut Reader, piece: &Piece) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        piece.each_record(reader, |opcode, body| match opcode {
            op::SCHEMA => self.add_schema(body),
            op::CHANNEL => self.add_channel(body),
            op::MESSAGE => Message::parse(body).map(|message| entries.push(message.entry)),
            _ => Some(()),
        })?;
        Ok(entries)
    }

    fn add_schema(&mut self, body: &[u8]) -> Option<()> {
        let mut rest = body.get(2..)?;
        let schema = Schema {
            name: take_text(&mut rest)?,
            encoding: take_text(&mut rest)?,
            definition: take_text(&mut rest)?,
        };
        self.schemas
            .entry(little(body, 0, 2)? as u16)
            .or_insert(schema);
        Some(())
    }

    fn add_channel(&mut self, body: &[u8]) -> Option<()> {
        let mut rest = body.get(4..)?;
        let channel = Channel {
            schema: little(body, 2, 2)? as u16,
            topic: take_text(&mut rest)?,
            encoding: take_text(&mut rest)?,
        };
        self.channels
            .entry(little(body, 0, 2)? as u16)
            .or_insert(channel);
        Some(())
    }

    /// A channel, if it and any schema that it names are both known.
    fn get(&self, id: u16) -> Option<&Channel> {
        let channel = self.channels.get(&id);
        channel.filter(|it| it.schema == 0 || self.schemas.contains_key(&it.schema))
    }

    fn topics(&self, file: &str, used: &BTreeSet<u16>) -> Result<Vec<Topic>> {
        let mut ids: BTreeMap<_, Vec<u16>> = BTreeMap::new();
        for id in used {
            let channel = self.get(*id).ok_or_else(|| {
                DataError::new(
                    file,
                    format!("the file is damaged: channel {id} is not defined"),
                )
            })?;
            let schema = self.schemas.get(&channel.schema);
            ids.entry((&channel.topic, &channel.encoding, schema))
                .or_default()
                .push(*id);
        }

        let topics = ids
            .into_iter()
            .map(|((name, encoding, schema), channels)| Topic {
                name: name.clone(),
                encoding: encoding.clone(),
                schema: schema.cloned().unwrap_or_default(),
                channels,
                times: Vec::new(),
                pieces: Vec::new(),
            });
        Ok(topics.collect())
    }
}

/// Takes bytes that follow their length.
pub fn take<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = little(bytes, 0, 4)? as usize;
    let (taken, rest) = bytes[4..].split_at_checked(length)?;
    *bytes = rest;
    Some(taken)
}

fn take_text(bytes: &mut &[u8]) -> Option<String> {
    Some(text(take(bytes)?).into_owned())
}
