//! PX4's ULog, as "ULog File Format" in the PX4 guide describes it.
//!
//! Loading walks the messages once and notes where each topic's are. A field is then read from its
//! offset in each of them. The `yule_log` crate does not serve here: it decodes every field of every
//! message into a tree, and stops where appended data begins.

mod fields;
mod messages;

use bytes::Bytes;

use self::fields::{Field, FieldKind};
use self::messages::{Contents, Parameter, SIGNATURE, Topic};
use super::file_format::FileFormat;
use super::scalar::{self, ByteOrder};
use crate::base::context::Context;
use crate::data::channels::{
    self, Catalog, Channel, ChannelKind, Decoder, Naming, Order, Times, Values,
};
use crate::data::error::Result;
use crate::data::files::DataFile;
use crate::data::options::LoadRequest;
use crate::data::samples::LoadedFile;
use crate::data::table::words::Words;
use crate::logic::TimeUnit;

/// Times are in microseconds.
const TIME_EXPONENT: i32 = -6;
/// Completion reads this much. Topics are announced at the start, or soon after.
const COMPLETION_BYTES: usize = 4 << 20;

pub struct Ulog;

impl FileFormat for Ulog {
    fn extensions(&self) -> &[&'static str] {
        &["ulg", "ulog"]
    }

    fn recognises(&self, file: &DataFile) -> bool {
        file.starts_with(SIGNATURE) || file.has_extension("ulg")
    }

    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile> {
        let name = file.name().to_owned();
        channels::refuse_time(&name, request)?;
        let (catalog, log) = open(&request.context, &name, file.into_bytes()?)?;
        channels::load(&name, catalog, Box::new(log), request)
    }

    fn column_names(&self, context: &Context, file: DataFile) -> Result<Vec<String>> {
        let start = file.first_bytes(COMPLETION_BYTES)?;
        Ok(open(context, file.name(), start.into())?.0.names())
    }
}

struct Log {
    bytes: Bytes,
    /// Those of the topics, and then those of the parameters that change.
    clocks: Vec<Vec<i64>>,
    /// For each topic, where each of its messages starts.
    offsets: Vec<Vec<usize>>,
    sources: Vec<Source>,
}

/// Where a channel's values are.
enum Source {
    Field {
        topic: usize,
        offset: usize,
        kind: FieldKind,
    },
    Parameter(Vec<f64>),
}

fn open(context: &Context, file: &str, bytes: Bytes) -> Result<(Catalog, Log)> {
    let contents = Contents::read(context, file, &bytes)?;
    let mut catalog = Catalog {
        time_unit: Some(TimeUnit::Second),
        naming: Naming::Qualified,
        order: Order::Any,
        warnings: contents.warnings,
        ..Catalog::default()
    };
    let mut log = Log {
        bytes,
        clocks: Vec::new(),
        offsets: Vec::new(),
        sources: Vec::new(),
    };

    for topic in contents.topics {
        log.add_topic(&mut catalog, topic);
    }
    for (name, parameter) in contents.parameters {
        log.add_parameter(&mut catalog, name, parameter);
    }
    catalog.clocks = log.clocks.iter().map(Vec::len).collect();
    Ok((catalog, log))
}

impl Log {
    fn add_topic(&mut self, catalog: &mut Catalog, topic: Topic) {
        let index = self.offsets.len();
        let numbered = format!("{}[{}]", topic.name, topic.instance);
        let group = if topic.instance == 0 {
            &topic.name
        } else {
            &numbered
        };

        for Field { name, offset, kind } in topic.layout.fields {
            catalog.channels.push(Channel {
                group: group.clone(),
                // The second is what pyulog calls a topic's table.
                aliases: vec![
                    format!("{numbered}.{name}"),
                    format!("{}_{}.{name}", topic.name, topic.instance),
                ],
                name,
                clock: Some(index),
                kind: match kind {
                    FieldKind::Number(scalar) => scalar.kind(),
                    FieldKind::Text { .. } => ChannelKind::Words,
                },
                ..Channel::default()
            });
            self.sources.push(Source::Field {
                topic: index,
                offset,
                kind,
            });
        }
        self.clocks.push(topic.times);
        self.offsets.push(topic.offsets);
    }

    fn add_parameter(&mut self, catalog: &mut Catalog, name: String, parameter: Parameter) {
        let changes = parameter.values.len() > 1;
        catalog.channels.push(Channel {
            group: "parameters".into(),
            name,
            clock: changes.then_some(self.clocks.len()),
            ..Channel::default()
        });

        if changes {
            self.clocks.push(parameter.times);
        }
        self.sources.push(Source::Parameter(parameter.values));
    }
}

impl Decoder for Log {
    fn times(&self, clock: usize) -> Result<Times> {
        Ok(Times::Integers {
            counts: self.clocks[clock].clone(),
            exponent: TIME_EXPONENT,
        })
    }

    fn values(&self, channel: usize) -> Result<Values> {
        let (topic, offset, kind) = match self.sources[channel] {
            Source::Field {
                topic,
                offset,
                kind,
            } => (topic, offset, kind),
            Source::Parameter(ref values) => return Ok(Values::Numbers(values.clone())),
        };

        // Each message was checked to have all its fields.
        let cells = self.offsets[topic]
            .iter()
            .map(|start| &self.bytes[start + offset..]);
        Ok(match kind {
            FieldKind::Number(scalar) => {
                let numbers = cells.filter_map(|cell| scalar.read(cell, ByteOrder::Little));
                Values::Numbers(numbers.collect())
            }
            FieldKind::Text { length } => {
                let mut words = Words::default();
                cells.for_each(|cell| words.push(&scalar::text(&cell[..length]), 1));
                Values::Words(words)
            }
        })
    }

    fn bytes(&self) -> usize {
        let messages: usize = self.offsets.iter().map(Vec::len).sum();
        self.bytes.len() + messages * (size_of::<usize>() + size_of::<i64>())
    }
}
