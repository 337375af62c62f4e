//! ASAM MDF, in versions 2 to 4.
//!
//! Loading reads the blocks that describe the groups. Their records are read when a channel is used.
//! No crate serves here. `mdf4-rs` reads a whole file into memory, and refuses versions before 4.1,
//! arrays, and a file whose links lead past a cut. `mf4-rs` has the same limit on versions, and no
//! packed blocks. `asammdf` has none either, and panics on a version that it does not know.
//!
//! | Part | Its job |
//! |---|---|
//! | `identification`, `blocks` | The version, and the blocks as they lie in the file |
//! | `stream`, `unsorted` | The bytes of a group's records |
//! | `splitter` | Those bytes, a record at a time |
//! | `formula`, `conversion` | Raw values to physical ones |
//! | `group` | What a file comes to, whichever its version |
//! | `v3`, `v4` | Blocks to groups |
//! | `times`, `measurement` | Records to times and values |

mod blocks;
mod conversion;
mod formula;
mod group;
mod identification;
mod measurement;
mod splitter;
mod stream;
mod times;
mod unsorted;
mod v3;
mod v4;

use std::collections::HashMap;

use self::blocks::{Blocks, Fault, Purpose, Version};
use self::group::{Group, Master, Signal, Source};
use self::identification::{FINALISED, Identification, UNFINALISED};
use self::measurement::{Measurement, Place};
use super::file_format::FileFormat;
use crate::base::context::Context;
use crate::data::channels::{self, Catalog, Channel, ChannelKind, Recent};
use crate::data::error::{DataError, Result};
use crate::data::files::{DataFile, Reader};
use crate::data::options::LoadRequest;
use crate::data::samples::LoadedFile;
use crate::logic::TimeUnit;

/// A longer name for a group is a comment.
const MAX_GROUP_NAME_BYTES: usize = 64;

pub struct Mdf;

impl FileFormat for Mdf {
    fn extensions(&self) -> &[&'static str] {
        &["mf4", "mdf", "mf3"]
    }

    fn recognises(&self, file: &DataFile) -> bool {
        file.starts_with(FINALISED) || file.starts_with(UNFINALISED) || file.has_extension("mf4")
    }

    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile> {
        let name = file.name().to_owned();
        channels::refuse_time(&name, request)?;
        let (catalog, measurement) = open(&request.context, file, Purpose::Samples)?;
        channels::load(&name, catalog, Box::new(measurement), request)
    }

    fn column_names(&self, context: &Context, file: DataFile) -> Result<Vec<String>> {
        Ok(open(context, file, Purpose::Names)?.0.names())
    }
}

fn open(context: &Context, file: DataFile, purpose: Purpose) -> Result<(Catalog, Measurement)> {
    let name = file.name().to_owned();
    let location = file.into_location();
    let mut reader = Reader::open(&name, &location)?;
    let identification = Identification::read(&mut reader)?;

    let mut blocks = Blocks::new(context, reader, identification.version, purpose);
    let groups = match identification.version {
        Version::Three(order) => v3::groups(&mut blocks, &identification, order),
        Version::Four => v4::groups(&mut blocks, &identification),
    };
    let groups = groups.map_err(|fault| fault.into_error(&name))?;

    let mut catalog = Catalog {
        time_unit: Some(time_unit(&name, &groups)?),
        warnings: Vec::from_iter(warning(&name, &identification, &blocks)),
        ..Catalog::default()
    };
    let places = list(&groups, &mut catalog);
    if places.is_empty() && blocks.is_cut {
        return Err(Fault::Cut.into_error(&name));
    }
    for group in &groups {
        channels::check_size(context, &name, group.records.count)?;
    }

    let measurement = Measurement {
        context: context.clone(),
        name,
        location,
        groups,
        places,
        recent: Recent::default(),
    };
    Ok((catalog, measurement))
}

/// The standard asks for seconds, but some writers count in another unit, and say so.
fn time_unit(file: &str, groups: &[Group]) -> Result<TimeUnit> {
    let filled = groups.iter().filter(|group| group.records.count > 0);
    let mut units = filled.filter_map(|group| match &group.master {
        Master::Own(master) => Some(TimeUnit::from_word(&master.unit).unwrap_or(TimeUnit::Second)),
        Master::Remote(_) | Master::Absent => None,
    });

    let first = units.next().unwrap_or(TimeUnit::Second);
    match units.find(|unit| *unit != first) {
        None => Ok(first),
        Some(other) => {
            let problem = format!("one group counts its time in {first}, and another in {other}");
            Err(DataError::new(file, problem).with_hint("MDF asks for seconds in every group"))
        }
    }
}

fn warning(file: &str, identification: &Identification, blocks: &Blocks) -> Option<DataError> {
    if blocks.is_cut {
        return Some(channels::cut_short(file));
    }
    let unfinalised = DataError::new(file, "the file was not finalised, and may be cut short");
    (!identification.is_finalised).then(|| unfinalised.with_hint("what was written has been read"))
}

/// Fills in the clocks and the channels, and says where each of those is.
fn list(groups: &[Group], catalog: &mut Catalog) -> Vec<Place> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for group in groups.iter().filter(|group| !group.signals.is_empty()) {
        *uses.entry(&group.name).or_default() += 1;
    }

    let mut places = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let (clock, count) = match group.master {
            Master::Remote(other) => (other, 0),
            _ => (index, group.records.count),
        };
        catalog.clocks.push(count);

        // A group goes by its number where its name would not tell it apart.
        let numbered = format!("group{index}");
        let is_name = (1..=MAX_GROUP_NAME_BYTES).contains(&group.name.len())
            && !group.name.contains(char::is_control);
        let names = match uses.get(group.name.as_str()) {
            Some(1) if is_name => vec![&group.name, &numbered],
            _ if is_name => vec![&numbered, &group.name],
            _ => vec![&numbered],
        };

        for (position, signal) in group.signals.iter().enumerate() {
            catalog.channels.push(channel(signal, &names, clock));
            places.push(Place {
                group: index,
                signal: position,
            });
        }
    }
    places
}

/// Its group is listed under the first of its names.
fn channel(signal: &Signal, group_names: &[&String], clock: usize) -> Channel {
    let mut aliases = signal.aliases.clone();
    aliases.extend(
        group_names[1..]
            .iter()
            .map(|group| format!("{group}.{}", signal.name)),
    );
    // INCA puts the device after the name, as in `speed\XCP:1`.
    aliases.extend(signal.name.split_once('\\').map(|(name, _)| name.into()));

    let conversion = &signal.conversion;
    let kind = match &signal.source {
        _ if conversion.scales() => ChannelKind::Real,
        Source::Text { .. } | Source::VariableText { .. } => ChannelKind::Words,
        _ if conversion.has_words() => ChannelKind::Words,
        Source::Number(number) if number.bits == 1 => ChannelKind::Bool,
        _ => ChannelKind::Real,
    };
    Channel {
        group: group_names[0].clone(),
        name: signal.name.clone(),
        aliases,
        unit: signal.unit.clone(),
        clock: Some(clock),
        kind,
        refusal: match &signal.source {
            Source::Unreadable(error) => Some(error.clone()),
            _ => None,
        },
        ..Channel::default()
    }
}
