//! The groups of an MDF file of version 2 or 3.

use std::collections::HashMap;
use std::sync::Arc;

use super::blocks::{Block, Blocks, Outcome, Purpose, unless_cut};
use super::conversion::{Conversion, Row, Table, Target, points};
use super::formula::Formula;
use super::group::{Group, Master, Number, NumberKind, Records, Signal, Source, Validity};
use super::identification::{HEADER_ADDRESS, Identification};
use super::stream::Stream;
use super::unsorted::{self, Framing, Member};
use crate::data::channels::check_channels;
use crate::data::error::{DataError, Result, quoted};
use crate::data::formats::scalar::ByteOrder;

struct Description<'a, 'b> {
    blocks: &'b mut Blocks<'a>,
    identification: &'b Identification,
    order: ByteOrder,
    /// By their addresses.
    scalings: HashMap<u64, Outcome<Scaling>>,
    signals: usize,
}

#[derive(Clone)]
struct Scaling {
    unit: String,
    conversion: Arc<Conversion>,
}

pub fn groups(
    blocks: &mut Blocks,
    identification: &Identification,
    order: ByteOrder,
) -> Outcome<Vec<Group>> {
    let header = blocks.block(HEADER_ADDRESS, &["HD"])?;
    let data_groups = blocks.chain(header.link(0), "DG")?;
    let mut description = Description {
        blocks,
        identification,
        order,
        scalings: HashMap::new(),
        signals: 0,
    };

    // The data has no length of its own, but cannot run into what comes next.
    let starts = data_groups
        .iter()
        .flat_map(|it| [it.address, it.link(1), it.link(3)]);
    let starts: Vec<u64> = starts.collect();

    let mut groups = Vec::new();
    for data_group in &data_groups {
        let members = description.blocks.chain(data_group.link(1), "CG")?;
        let streams = description.streams(data_group, &members, &starts)?;
        for (member, stream) in members.iter().zip(streams) {
            groups.push(description.group(member, stream)?);
        }
    }
    Ok(groups)
}

fn record_bytes(channel_group: &Block) -> u64 {
    channel_group.number(20, 2)
}

fn record_count(channel_group: &Block) -> u64 {
    channel_group.number(22, 4)
}

impl Description<'_, '_> {
    /// One for each channel group of a data group.
    fn streams(
        &mut self,
        data_group: &Block,
        members: &[Block],
        starts: &[u64],
    ) -> Result<Vec<Stream>> {
        let ids = data_group.number(22, 2).min(2);
        let start = data_group.link(3);
        let end = if self.identification.has_stale_counts() {
            starts
                .iter()
                .copied()
                .filter(|it| *it > start)
                .min()
                .unwrap_or(u64::MAX)
        } else {
            let lengths = members
                .iter()
                .map(|it| (record_bytes(it) + ids) * record_count(it));
            lengths.fold(start, u64::saturating_add)
        };

        let mut stream = Stream::default();
        if start != 0 && self.blocks.purpose == Purpose::Samples {
            stream.push_stored(start..end.min(self.blocks.reader.size));
        }
        if ids == 0 {
            return Ok(vec![stream]);
        }

        let framing = Framing {
            id_bytes: 1,
            trailing_bytes: ids as usize - 1,
        };
        let members = members.iter().map(|it| Member {
            id: it.number(16, 2),
            record_bytes: Some(record_bytes(it) as usize),
        });
        unsorted::sort(self.blocks, &stream, framing, &Vec::from_iter(members))
    }

    fn group(&mut self, block: &Block, stream: Stream) -> Result<Group> {
        let size = record_bytes(block) as usize;
        let count = self
            .identification
            .count(self.blocks, &stream, size, record_count(block))?;
        let mut group = Group {
            name: self.blocks.remark(block.link(2)),
            records: Records {
                stream: stream.into(),
                size,
                count,
            },
            invalidation: None,
            master: Master::Absent,
            signals: Vec::new(),
        };

        for channel in self.blocks.chain(block.link(1), "CN")? {
            let Some(mut signals) = unless_cut(self.signals(&channel))? else {
                continue;
            };
            self.signals += signals.len();
            check_channels(self.blocks.reader.name, self.signals)?;

            let is_time = channel.number(24, 2) == 1 && matches!(group.master, Master::Absent);
            match signals.pop_if(|_| is_time) {
                Some(signal) => group.master = Master::Own(signal),
                None => group.signals.append(&mut signals),
            }
        }
        Ok(group)
    }

    /// One, unless the channel is an array of bytes.
    fn signals(&mut self, channel: &Block) -> Outcome<Vec<Signal>> {
        let long_name = self.blocks.text(channel.number(218, 4))?;
        let display_name = self.blocks.remark(channel.number(222, 4));
        let mut signal = Signal {
            name: if long_name.is_empty() {
                channel.text(26, 32)
            } else {
                long_name
            },
            aliases: Vec::from_iter((!display_name.is_empty()).then_some(display_name)),
            unit: String::new(),
            source: Source::Index,
            conversion: Conversion::Identity.into(),
            validity: Validity::Always,
        };

        match self.scaling(channel.link(1)) {
            Ok(scaling) => {
                signal.unit = scaling.unit;
                signal.conversion = scaling.conversion;
            }
            Err(fault) => {
                signal.source = Source::Unreadable(fault.into_error(self.blocks.reader.name));
                return Ok(vec![signal]);
            }
        }

        let start = channel.number(186, 2);
        let bits = channel.number(188, 2) as u32;
        let byte = (start / 8 + channel.number(226, 2)) as usize;
        let bytes = byte..byte + bits as usize / 8;
        let code = channel.number(190, 2);

        if bits == 0 {
            // A time that takes no room comes from the sampling rate.
            let factor = channel.float(210);
            signal.conversion = Conversion::Linear {
                offset: 0.0,
                factor,
            }
            .into();
        } else if let Some((kind, order)) = self.number_type(code) {
            signal.source = Source::Number(Number {
                byte,
                bit: start as u32 % 8,
                bits,
                kind,
                order,
            });
        } else if code == 7 {
            signal.source = Source::Text {
                bytes,
                encoding: encoding_rs::WINDOWS_1252,
            };
        } else if code == 8
            && let Some(each) = signal.of_each_byte(bytes)
        {
            return Ok(each);
        } else {
            let problem = format!(
                "channel {} holds neither numbers nor text",
                quoted(&signal.name)
            );
            signal.source = Source::Unreadable(DataError::new(self.blocks.reader.name, problem));
        }
        Ok(vec![signal])
    }

    fn number_type(&self, code: u64) -> Option<(NumberKind, ByteOrder)> {
        let (kind, order) = match code {
            0..=3 => (code, self.order),
            9..=12 => (code - 9, ByteOrder::Big),
            13..=16 => (code - 13, ByteOrder::Little),
            _ => return None,
        };
        let kinds = [
            NumberKind::Unsigned,
            NumberKind::Signed,
            NumberKind::Float,
            NumberKind::Float,
        ];
        Some((kinds[kind as usize], order))
    }

    fn scaling(&mut self, address: u64) -> Outcome<Scaling> {
        if address == 0 {
            return Ok(Scaling {
                unit: String::new(),
                conversion: Conversion::Identity.into(),
            });
        }
        if let Some(known) = self.scalings.get(&address) {
            return known.clone();
        }

        let scaling = self.blocks.block(address, &["CC"]).and_then(|block| {
            let conversion = conversion(self.blocks, &block)?.into();
            Ok(Scaling {
                unit: block.text(22, 20),
                conversion,
            })
        });
        self.scalings.entry(address).or_insert(scaling).clone()
    }
}

fn conversion(blocks: &mut Blocks, block: &Block) -> Outcome<Conversion> {
    const PARAMETERS: usize = 46;
    const TEXT_ROW_BYTES: usize = 40;
    const RANGE_ROW_BYTES: usize = 20;

    let count = block.number(44, 2) as usize;
    let parameters = block.floats(PARAMETERS, 7);
    let code = block.number(42, 2);

    let conversion = match code {
        0 => parameters
            .first_chunk()
            .map(|&[offset, factor]| Conversion::Linear { offset, factor }),
        1 => points(&block.floats(PARAMETERS, 2 * count)).map(Conversion::Interpolated),
        2 => points(&block.floats(PARAMETERS, 2 * count)).map(Conversion::Nearest),
        6 => parameters
            .first_chunk()
            .copied()
            .map(Conversion::Polynomial),
        7 | 8 => parameters
            .first_chunk()
            .map(|parameters| Conversion::Transcendental {
                function: if code == 7 { f64::exp } else { f64::ln },
                parameters: *parameters,
            }),
        9 => parameters.first_chunk().copied().map(Conversion::Rational),
        10 => Formula::parse(&block.text(PARAMETERS, usize::MAX)).map(Conversion::Formula),
        11 => {
            let starts = (PARAMETERS..block.data.len())
                .step_by(TEXT_ROW_BYTES)
                .take(count);
            let rows = starts.map(|start| Row {
                low: block.float(start),
                high: block.float(start),
                target: Target::Word(block.text(start + 8, 32)),
            });
            Some(Conversion::Table(Table::new(
                rows.collect(),
                Target::Word(String::new()),
            )))
        }
        12 => {
            let mut rows = Vec::new();
            for start in (PARAMETERS..block.data.len())
                .step_by(RANGE_ROW_BYTES)
                .take(count)
            {
                rows.push(Row {
                    low: block.float(start),
                    high: block.float(start + 8),
                    target: target(blocks.text(block.number(start + 16, 4))?),
                });
            }
            // The first row is the default.
            let default = (!rows.is_empty()).then(|| rows.remove(0).target);
            default.map(|default| Conversion::Table(Table::new(rows, default)))
        }
        // Dates and times of day are arrays of bytes.
        132 | 133 | 0xFFFF => Some(Conversion::Identity),
        _ => None,
    };
    conversion.ok_or_else(|| blocks.damaged(block.address, "this conversion cannot be read"))
}

/// CANape writes a scale in place of a text, as in `{X}*0.5 "V"`.
fn target(text: String) -> Target {
    let written = text.split('"').next().filter(|it| it.contains("{X}"));
    match written.and_then(|it| Formula::parse(&it.replace("{X}", "X"))) {
        Some(formula) => Target::Converted(Conversion::Formula(formula).into()),
        None => Target::Word(text),
    }
}
