//! One pass over the messages of a ULog file.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::fields::{Declaration, Formats, Layout};
use crate::base::context::Context;
use crate::base::diagnostic::counted;
use crate::data::channels::{check_channels, cut_short, damaged};
use crate::data::error::{DataError, Result, quoted};
use crate::data::formats::scalar::{self, ByteOrder, little};

pub const SIGNATURE: &[u8] = b"ULog\x01\x12\x35";
const HEADER_BYTES: usize = 16;
/// A size and a type.
const MESSAGE_HEADER_BYTES: usize = 3;
/// A sample from over a second before logging began was only the topic's latest at that moment.
const STALE_MICROSECONDS: i64 = 1_000_000;
/// More than any topic's queue holds.
const MAX_QUEUED: usize = 32;

pub struct Contents {
    /// Those that have messages, in the order of their names.
    pub topics: Vec<Topic>,
    pub parameters: BTreeMap<String, Parameter>,
    pub warnings: Vec<DataError>,
}

pub struct Topic {
    pub name: String,
    pub instance: u8,
    pub layout: Layout,
    pub offsets: Vec<usize>,
    pub times: Vec<i64>,
}

impl Topic {
    /// How many of its first messages had waited in its queue since before some time.
    fn queued_before(&self, limit: i64) -> usize {
        let count = self.times.iter().take_while(|time| **time < limit).count();
        let are_queued = count <= MAX_QUEUED && self.times[..count].is_sorted_by(|a, b| a < b);
        if are_queued { count } else { 0 }
    }
}

#[derive(Default)]
pub struct Parameter {
    pub times: Vec<i64>,
    pub values: Vec<f64>,
}

#[derive(Default)]
struct Scan<'a> {
    formats: Formats<'a>,
    topics: Vec<Topic>,
    positions: HashMap<(&'a [u8], u8), usize>,
    /// The topic that each message id stands for.
    subscriptions: Vec<Option<usize>>,
    parameters: BTreeMap<String, Parameter>,
    /// When logging began.
    start: i64,
    /// The latest timestamp so far, if there has been one.
    now: Option<i64>,
    fields: usize,
    /// Messages with an id that stands for no topic.
    strays: usize,
}

impl Contents {
    pub fn read(context: &Context, file: &str, bytes: &[u8]) -> Result<Self> {
        let start = little(bytes, 8, 8).filter(|_| bytes.starts_with(SIGNATURE));
        let start = start.ok_or_else(|| DataError::new(file, "the file has no ULog header"))?;
        let mut scan = Scan {
            start: start.try_into().unwrap_or(0),
            ..Scan::default()
        };

        // A part may end within a message if more was appended, but the last may not.
        let mut is_whole = true;
        for part in parts(file, bytes)? {
            is_whole = scan.part(context, file, bytes, part)?;
        }

        let mut warnings = Vec::from_iter((!is_whole).then(|| cut_short(file)));
        if scan.strays > 0 {
            let strays = counted(scan.strays, "message");
            warnings.push(DataError::new(
                file,
                format!("{strays} of no known topic were left out"),
            ));
        }

        scan.topics.retain(|topic| !topic.offsets.is_empty());
        scan.topics
            .sort_by(|a, b| (&a.name, a.instance).cmp(&(&b.name, b.instance)));
        scan.settle_early_times();
        Ok(Self {
            topics: scan.topics,
            parameters: scan.parameters,
            warnings,
        })
    }
}

/// The messages as they were logged, and then each stretch that was appended.
fn parts(file: &str, bytes: &[u8]) -> Result<Vec<Range<usize>>> {
    const FLAGS: usize = HEADER_BYTES + MESSAGE_HEADER_BYTES;
    const DATA_APPENDED: u64 = 1;

    let mut starts = vec![HEADER_BYTES];
    if bytes.get(FLAGS - 1) == Some(&b'B') {
        let incompatible = little(bytes, FLAGS + 8, 8).unwrap_or(0);
        if incompatible & !DATA_APPENDED != 0 {
            return Err(DataError::new(
                file,
                "the file needs a later version of ULog",
            ));
        }

        let offsets = (0..3).filter_map(|index| little(bytes, FLAGS + 16 + 8 * index, 8));
        for offset in offsets.filter(|_| incompatible == DATA_APPENDED) {
            if (starts[starts.len() - 1] as u64..bytes.len() as u64).contains(&offset) {
                starts.push(offset as usize);
            }
        }
    }

    starts.push(bytes.len());
    Ok(starts.windows(2).map(|pair| pair[0]..pair[1]).collect())
}

/// What a card leaves where nothing was written yet.
fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| *byte == 0) || bytes.iter().all(|byte| *byte == 0xFF)
}

impl<'a> Scan<'a> {
    /// Returns whether the part ends where a message does.
    fn part(
        &mut self,
        context: &Context,
        file: &str,
        bytes: &'a [u8],
        part: Range<usize>,
    ) -> Result<bool> {
        let bytes = &bytes[..part.end];
        let mut offset = part.start;

        while let [low, high, kind, ref rest @ ..] = bytes[offset..] {
            context.checkpoint()?;
            let start = offset + MESSAGE_HEADER_BYTES;
            let handled = match rest.get(..u16::from_le_bytes([low, high]).into()) {
                _ if !kind.is_ascii_alphabetic() => Err("no message starts here".into()),
                Some(body) => self.message(kind, body, start).map(|()| body.len()),
                None => return Ok(false),
            };

            match handled {
                Ok(size) => offset = start + size,
                Err(_) if is_blank(rest) => return Ok(false),
                Err(problem) => return Err(damaged(file, offset as u64, problem)),
            }
            check_channels(file, self.fields + self.parameters.len())?;
        }
        Ok(offset == bytes.len())
    }

    fn message(&mut self, kind: u8, body: &'a [u8], start: usize) -> Result<(), String> {
        match (kind, body) {
            (b'D', [low, high, fields @ ..]) => {
                self.data(u16::from_le_bytes([*low, *high]), fields, start + 2)
            }
            (b'A', [instance, low, high, name @ ..]) => {
                self.subscribe(u16::from_le_bytes([*low, *high]), name, *instance)
            }
            (b'F', _) => self
                .formats
                .define(body)
                .ok_or_else(|| "a format cannot be read".into()),
            (b'P', _) => self
                .parameter(body)
                .ok_or_else(|| "a parameter cannot be read".into()),
            (b'D' | b'A', _) => Err("a message is too short".into()),
            // A dropout shows in the timestamps, and a reader must pass over types that are new to it.
            _ => Ok(()),
        }
    }

    fn subscribe(&mut self, id: u16, name: &'a [u8], instance: u8) -> Result<(), String> {
        // A topic may be dropped, and come back under another id.
        let position = *self
            .positions
            .entry((name, instance))
            .or_insert(self.topics.len());
        if position == self.topics.len() {
            let name = scalar::text(name).into_owned();
            let layout = self.formats.layout(&name)?;
            self.fields += layout.fields.len();
            self.topics.push(Topic {
                name,
                instance,
                layout,
                offsets: Vec::new(),
                times: Vec::new(),
            });
        }

        let id = usize::from(id);
        self.subscriptions
            .resize(self.subscriptions.len().max(id + 1), None);
        self.subscriptions[id] = Some(position);
        Ok(())
    }

    fn data(&mut self, id: u16, fields: &[u8], start: usize) -> Result<(), String> {
        let Some(Some(position)) = self.subscriptions.get(usize::from(id)) else {
            self.strays += 1;
            return Ok(());
        };
        let topic = &mut self.topics[*position];
        if !(topic.layout.least_size..=topic.layout.size).contains(&fields.len()) {
            return Err(format!(
                "a message of {} has the wrong size",
                quoted(&topic.name)
            ));
        }

        let written = topic
            .layout
            .timestamp
            .and_then(|offset| little(fields, offset, 8));
        let written = written.and_then(|time| i64::try_from(time).ok());
        let time = match written {
            // Some modules never set their timestamps. Each of their messages still comes after the last.
            Some(0) if self.start > STALE_MICROSECONDS => {
                let previous = topic.times.last().map(|time| time.saturating_add(1));
                self.now.max(previous).unwrap_or(0)
            }
            Some(time) => time,
            None => {
                return Err(format!(
                    "a message of {} has no timestamp",
                    quoted(&topic.name)
                ));
            }
        };

        self.now = self.now.max(Some(time));
        topic.offsets.push(start);
        topic.times.push(time);
        Ok(())
    }

    fn parameter(&mut self, body: &[u8]) -> Option<()> {
        let (length, rest) = body.split_first()?;
        let (key, value) = rest.split_at_checked(usize::from(*length))?;
        let declaration = Declaration::parse(str::from_utf8(key).ok()?)?;
        let value = declaration.scalar()?.read(value, ByteOrder::Little)?;

        // A change has no time of its own. One before any sample gets the log's first time later.
        let time = self.now.unwrap_or(0);
        let parameter = self.parameters.entry(declaration.name.into()).or_default();
        if parameter.times.last() == Some(&time) {
            parameter.times.pop();
            parameter.values.pop();
        }
        if parameter.values.last() != Some(&value) {
            parameter.times.push(time);
            parameter.values.push(value);
        }
        Some(())
    }

    /// Moves what was published long before logging began to the first sample since. Otherwise the
    /// log would start when the vehicle did, with nearly every channel unknown.
    fn settle_early_times(&mut self) {
        let limit = self.start - STALE_MICROSECONDS;
        let mut first = i64::MAX;
        for topic in &self.topics {
            let opening = topic.times[0];
            let times = topic.times[topic.queued_before(limit)..].iter().copied();
            let fresh = times.filter(|time| *time >= limit || *time != opening);
            first = first.min(fresh.min().unwrap_or(i64::MAX));
        }

        // Then the header's time is not on the clock of the samples.
        if first < limit || first == i64::MAX {
            let times = self.topics.iter().flat_map(|topic| &topic.times);
            first = times.min().copied().unwrap_or(0);
        } else {
            for topic in &mut self.topics {
                let outdated = topic.queued_before(limit).saturating_sub(1);
                topic.times.drain(..outdated);
                topic.offsets.drain(..outdated);
            }
        }

        let of_topics = self.topics.iter_mut().flat_map(|topic| &mut topic.times);
        let of_parameters = self.parameters.values_mut().flat_map(|it| &mut it.times);
        for time in of_topics.chain(of_parameters) {
            *time = first.max(*time);
        }
    }
}
