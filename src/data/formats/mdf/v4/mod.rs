//! The groups of an MDF file of version 4.
//!
//! The header leads to data groups. Each has a block of `data`, and the channel groups whose records
//! are in it. Each of those has its `channels`, and they have `conversions`.

mod channels;
mod conversions;
mod data;

use std::collections::HashMap;
use std::sync::Arc;

use self::channels::Channels;
use super::blocks::{Block, Blocks, Outcome};
use super::group::{Group, Master, Records};
use super::identification::{HEADER_ADDRESS, Identification};
use super::stream::Stream;
use super::unsorted::{self, Framing, Member};
use crate::data::error::Result;

const HOLDS_VARIABLE_DATA: u64 = 1;
const HAS_REMOTE_MASTER: u64 = 1 << 3;

struct ChannelGroup {
    block: Block,
    stream: Arc<Stream>,
    invalidation: Option<Arc<Stream>>,
}

pub fn groups(blocks: &mut Blocks, identification: &Identification) -> Outcome<Vec<Group>> {
    let header = blocks.block(HEADER_ADDRESS, &["HD"])?;
    let mut all = Vec::new();
    for data_group in blocks.chain(header.link(0), "DG")? {
        all.extend(channel_groups(blocks, identification, &data_group)?);
    }

    let (variable, fixed): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|it| has_flag(&it.block, HOLDS_VARIABLE_DATA));
    let variable = variable.into_iter().map(|it| (it.block.address, it.stream));
    let positions: HashMap<u64, usize> = fixed.iter().map(|it| it.block.address).zip(0..).collect();
    let mut channels = Channels::new(identification, variable.collect());

    let mut groups = Vec::new();
    for channel_group in fixed {
        let block = &channel_group.block;
        let mut group = channel_group.without_signals(blocks, identification)?;

        // The bits that mark values as invalid follow the values, unless they are kept apart.
        let first_bit = if group.invalidation.is_some() {
            0
        } else {
            8 * data_bytes(block)
        };
        channels.add_to(&mut group, blocks, block.link(1), first_bit)?;

        if has_flag(block, HAS_REMOTE_MASTER)
            && let Some(position) = positions.get(&block.link(6))
        {
            group.master = Master::Remote(*position);
        }
        groups.push(group);
    }
    Ok(groups)
}

fn has_flag(channel_group: &Block, flag: u64) -> bool {
    channel_group.number(16, 2) & flag != 0
}

fn data_bytes(channel_group: &Block) -> usize {
    channel_group.number(24, 4) as usize
}

fn invalidation_bytes(channel_group: &Block) -> usize {
    channel_group.number(28, 4) as usize
}

fn channel_groups(
    blocks: &mut Blocks,
    identification: &Identification,
    data_group: &Block,
) -> Outcome<Vec<ChannelGroup>> {
    let members = blocks.chain(data_group.link(1), "CG")?;
    let Some(first) = members.first() else {
        return Ok(Vec::new());
    };
    let options = data::Options {
        has_stale_last_block: identification.has_stale_last_block(),
        data_bytes: data_bytes(first) as u64,
        invalidation_bytes: invalidation_bytes(first) as u64,
    };
    let data = data::read(blocks, data_group.link(2), options)?;

    let streams = match data_group.number(0, 1) as usize {
        0 if members.len() == 1 => vec![data.records],
        id_bytes @ (1 | 2 | 4 | 8) => {
            let framing = Framing {
                id_bytes,
                trailing_bytes: 0,
            };
            unsorted::sort(
                blocks,
                &data.records,
                framing,
                &Vec::from_iter(members.iter().map(member)),
            )?
        }
        _ => return Err(blocks.damaged(data_group.address, "its records have no usable ids")),
    };

    let invalidation = data.invalidation.map(Arc::new);
    let groups = members
        .into_iter()
        .zip(streams)
        .map(|(block, stream)| ChannelGroup {
            block,
            stream: stream.into(),
            invalidation: invalidation.clone(),
        });
    Ok(groups.collect())
}

fn member(channel_group: &Block) -> Member {
    let size = data_bytes(channel_group) + invalidation_bytes(channel_group);
    Member {
        id: channel_group.number(0, 8),
        record_bytes: (!has_flag(channel_group, HOLDS_VARIABLE_DATA)).then_some(size),
    }
}

impl ChannelGroup {
    fn without_signals(
        &self,
        blocks: &mut Blocks,
        identification: &Identification,
    ) -> Result<Group> {
        let marks = invalidation_bytes(&self.block);
        let size = data_bytes(&self.block)
            + if self.invalidation.is_some() {
                0
            } else {
                marks
            };
        let mut count =
            identification.count(blocks, &self.stream, size, self.block.number(8, 8))?;

        let invalidation = self.invalidation.clone().filter(|_| marks > 0);
        if let Some(stream) = &invalidation {
            count = count.min(stream.length as usize / marks);
        }
        Ok(Group {
            name: self.name(blocks),
            records: Records {
                stream: self.stream.clone(),
                size,
                count,
            },
            invalidation: invalidation.map(|stream| Records {
                stream,
                size: marks,
                count,
            }),
            master: Master::Absent,
            signals: Vec::new(),
        })
    }

    /// That of its acquisition, or else of its source, or else its comment.
    fn name(&self, blocks: &mut Blocks) -> String {
        let source = match self.block.link(3) {
            0 => 0,
            address => blocks.block(address, &["SI"]).map_or(0, |it| it.link(0)),
        };
        let addresses = [self.block.link(2), source, self.block.link(5)];
        let mut names = addresses.into_iter().map(|address| blocks.remark(address));
        names.find(|name| !name.is_empty()).unwrap_or_default()
    }
}
