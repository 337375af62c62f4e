//! The channel blocks of version 4. A structure gives a signal for each member, and an array one for
//! each element, such as `map[1][2]`.

use std::collections::HashMap;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::conversions::Conversions;
use super::data;
use crate::data::channels::check_channels;
use crate::data::error::{DataError, Result, quoted};
use crate::data::formats::mdf::blocks::{Block, Blocks, Fault, Outcome, unless_cut};
use crate::data::formats::mdf::conversion::Conversion;
use crate::data::formats::mdf::group::{
    Group, Master, Number, NumberKind, Signal, Source, Validity,
};
use crate::data::formats::mdf::identification::Identification;
use crate::data::formats::mdf::stream::Stream;
use crate::data::formats::scalar::ByteOrder;

const MAX_DEPTH: usize = 16;
const MAX_ARRAY_SIGNALS: usize = 20_000;

// The types of channel.
const VARIABLE_LENGTH: u64 = 1;
const MASTER: u64 = 2;
const VIRTUAL_MASTER: u64 = 3;
const VIRTUAL_DATA: u64 = 6;

const BYTE_ARRAY: u64 = 10;

pub struct Channels<'a> {
    identification: &'a Identification,
    /// The channel groups that hold texts, by their addresses.
    variable: HashMap<u64, Arc<Stream>>,
    conversions: Conversions,
    /// Where the present group's bits for invalid values start.
    first_bit: usize,
    /// How many signals have been made.
    made: usize,
}

impl<'a> Channels<'a> {
    pub fn new(identification: &'a Identification, variable: HashMap<u64, Arc<Stream>>) -> Self {
        Self {
            identification,
            variable,
            conversions: Conversions::default(),
            first_bit: 0,
            made: 0,
        }
    }

    pub fn add_to(
        &mut self,
        group: &mut Group,
        blocks: &mut Blocks,
        first: u64,
        first_bit: usize,
    ) -> Result<()> {
        self.first_bit = first_bit;
        for channel in blocks.chain(first, "CN")? {
            let mut signals = unless_cut(self.signals(blocks, &channel, 0))?.unwrap_or_default();

            // Some writers do not say what their master measures.
            let is_time = matches!(channel.number(0, 1), MASTER | VIRTUAL_MASTER)
                && channel.number(1, 1) <= 1;
            match signals.pop_if(|_| is_time) {
                Some(signal) => group.master = Master::Own(signal),
                None => group.signals.append(&mut signals),
            }
        }
        Ok(())
    }

    fn signals(
        &mut self,
        blocks: &mut Blocks,
        channel: &Block,
        depth: usize,
    ) -> Outcome<Vec<Signal>> {
        let mut signal = Signal {
            name: blocks.text(channel.link(2))?,
            aliases: Vec::new(),
            unit: blocks.remark(channel.link(6)),
            source: Source::Index,
            conversion: Conversion::Identity.into(),
            validity: self.validity(channel),
        };

        // What is wrong with one channel need not keep the others from being read.
        let composed = self
            .conversions
            .at(blocks, channel.link(4))
            .and_then(|scaling| {
                if channel.link(6) == 0 {
                    signal.unit = scaling.unit;
                }
                signal.conversion = scaling.conversion;
                self.composed(blocks, channel, &signal, channel.link(1), depth)
            });
        let signals = composed.unwrap_or_else(|fault| {
            signal.source = Source::Unreadable(fault.into_error(blocks.reader.name));
            vec![signal]
        });

        self.made += if depth == 0 { signals.len() } else { 1 };
        check_channels(blocks.reader.name, self.made)?;
        Ok(signals)
    }

    fn validity(&self, channel: &Block) -> Validity {
        match channel.number(12, 4) {
            flags if flags & 1 != 0 => Validity::Never,
            flags if flags & 2 != 0 => {
                Validity::UnlessBit(self.first_bit + channel.number(16, 4) as usize)
            }
            _ => Validity::Always,
        }
    }

    /// The signals of a channel whose composition, if it has one, is at an address.
    fn composed(
        &mut self,
        blocks: &mut Blocks,
        channel: &Block,
        whole: &Signal,
        address: u64,
        depth: usize,
    ) -> Outcome<Vec<Signal>> {
        if address == 0 {
            return self.plain(blocks, channel, whole);
        }
        if depth > MAX_DEPTH {
            return Err(blocks.damaged(address, "its channels are nested too deeply"));
        }

        match &blocks.header(address)?.id {
            b"CN" => {
                let mut signals = Vec::new();
                for member in blocks.chain(address, "CN")? {
                    signals.extend(self.signals(blocks, &member, depth + 1)?);
                    check_channels(blocks.reader.name, signals.len())?;
                }
                // Some writers name a member in full, and some do not.
                let prefix = format!("{}.", whole.name);
                for signal in signals
                    .iter_mut()
                    .filter(|it| !it.name.starts_with(&prefix))
                {
                    signal.aliases.push(format!("{prefix}{}", signal.name));
                }
                Ok(signals)
            }
            b"CA" => {
                let array = blocks.block(address, &["CA"])?;
                let first = self.composed(blocks, channel, whole, array.link(0), depth + 1)?;
                elements(&array, &whole.name, &first).ok_or_else(|| {
                    refusal(
                        blocks,
                        whole,
                        "is an array that is too large, or is not stored in its records",
                    )
                })
            }
            _ => Err(refusal(
                blocks,
                whole,
                "has a layout that changes from record to record",
            )),
        }
    }

    fn plain(
        &mut self,
        blocks: &mut Blocks,
        channel: &Block,
        whole: &Signal,
    ) -> Outcome<Vec<Signal>> {
        let code = channel.number(2, 1);
        let byte = channel.number(4, 4) as usize;
        let bits = channel.number(8, 4) as u32;
        let bytes = byte..byte + bits as usize / 8;

        let source = match (channel.number(0, 1), encoding(code)) {
            (VIRTUAL_MASTER | VIRTUAL_DATA, _) => Some(Source::Index),
            (VARIABLE_LENGTH, Some(encoding)) => Some(Source::VariableText {
                offset: (!self.identification.has_stale_text_offsets())
                    .then(|| Number::unsigned(byte, bits)),
                texts: self.texts(blocks, channel.link(5))?,
                encoding,
            }),
            (VARIABLE_LENGTH | 7.., _) => None,
            (_, Some(encoding)) => Some(Source::Text { bytes, encoding }),
            _ if code == BYTE_ARRAY => {
                return whole
                    .of_each_byte(bytes)
                    .ok_or_else(|| refusal(blocks, whole, "is a long array of bytes"));
            }
            _ => [NumberKind::Unsigned, NumberKind::Signed, NumberKind::Float]
                .get(code as usize / 2)
                .map(|kind| {
                    let order = if code % 2 == 1 {
                        ByteOrder::Big
                    } else {
                        ByteOrder::Little
                    };
                    Source::Number(Number {
                        byte,
                        bit: channel.number(3, 1) as u32,
                        bits,
                        kind: *kind,
                        order,
                    })
                }),
        };

        let source =
            source.ok_or_else(|| refusal(blocks, whole, "holds neither real numbers nor text"))?;
        Ok(vec![Signal {
            source,
            ..whole.clone()
        }])
    }

    fn texts(&self, blocks: &mut Blocks, address: u64) -> Result<Arc<Stream>> {
        match self.variable.get(&address) {
            Some(stream) => Ok(stream.clone()),
            None => Ok(data::read(blocks, address, data::Options::default())?
                .records
                .into()),
        }
    }
}

fn refusal(blocks: &Blocks, signal: &Signal, problem: &str) -> Fault {
    DataError::new(
        blocks.reader.name,
        format!("channel {} {problem}", quoted(&signal.name)),
    )
    .into()
}

fn encoding(data_type: u64) -> Option<&'static Encoding> {
    match data_type {
        6 => Some(WINDOWS_1252),
        // The second starts with a byte-order mark, which overrules this.
        7 | 17 => Some(UTF_8),
        8 => Some(UTF_16LE),
        9 => Some(UTF_16BE),
        _ => None,
    }
}

/// The signals of every element of an array, given those of its first.
fn elements(array: &Block, name: &str, first: &[Signal]) -> Option<Vec<Signal>> {
    const COLUMNS_FIRST: u64 = 1 << 6;
    const MAX_DIMENSIONS: u64 = 16;

    let dimensions = array.number(2, 2);
    let is_in_records = array.number(1, 1) == 0;
    let sizes: Vec<usize> = (0..dimensions as usize)
        .map(|it| array.number(16 + 8 * it, 8) as usize)
        .collect();
    let count = sizes.iter().copied().try_fold(1, usize::checked_mul)?;
    if !is_in_records
        || dimensions > MAX_DIMENSIONS
        || count.checked_mul(first.len().max(1))? > MAX_ARRAY_SIGNALS
    {
        return None;
    }

    let mut signals = Vec::new();
    for number in 0..count {
        // The list goes with the last index fastest, and the record too, unless it says otherwise.
        let mut suffix = String::new();
        let mut transposed = 0;
        let mut rest = number;
        for size in sizes.iter().rev() {
            suffix.insert_str(0, &format!("[{}]", rest % size));
            transposed = transposed * size + rest % size;
            rest /= size;
        }

        let place = if array.number(4, 4) & COLUMNS_FIRST != 0 {
            transposed
        } else {
            number
        };
        let bytes = array.number(8, 4) as i32 as isize * place as isize;
        let bits = array.number(12, 4) as usize * place;
        for signal in first {
            signals.push(moved(indexed(signal, name, &suffix), bytes, bits)?);
        }
    }
    Some(signals)
}

/// Puts an index after the name of its array, which a member's name may start with or may lack.
fn indexed(signal: &Signal, array: &str, suffix: &str) -> Signal {
    let name = match signal.name.strip_prefix(array) {
        Some(rest) if rest.is_empty() || rest.starts_with(['.', '[']) => {
            format!("{array}{suffix}{rest}")
        }
        _ => format!("{array}{suffix}.{}", signal.name),
    };
    Signal {
        name,
        aliases: Vec::new(),
        ..signal.clone()
    }
}

/// The same, so many bytes further on in the record, and with its validity so many bits further on.
fn moved(mut signal: Signal, bytes: isize, bits: usize) -> Option<Signal> {
    match &mut signal.source {
        Source::Number(number)
        | Source::VariableText {
            offset: Some(number),
            ..
        } => {
            number.byte = number.byte.checked_add_signed(bytes)?;
        }
        Source::Text { bytes: range, .. } => {
            *range = range.start.checked_add_signed(bytes)?..range.end.checked_add_signed(bytes)?;
        }
        Source::Index | Source::VariableText { offset: None, .. } | Source::Unreadable(_) => {}
    }
    if let Validity::UnlessBit(bit) = &mut signal.validity {
        *bit += bits;
    }
    Some(signal)
}
