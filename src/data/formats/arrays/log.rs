//! The arrays of a file and their times, as a log of channels.

use std::collections::{HashMap, HashSet};

use super::array::{Array, Content, Lane, Listing, check_count};
use super::clock::{Clock, Frame};
use super::pairing::{Candidates, MAX_LANES, Pairing, TimeVector};
use crate::base::context::Context;
use crate::data::channels::{self, Catalog, Channel, ChannelKind, Decoder, Times, Values};
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::{LoadOptions, LoadRequest};
use crate::data::samples::LoadedFile;

pub fn load(listing: Listing, request: &LoadRequest) -> Result<LoadedFile> {
    let mut plan = Plan::new(&listing, request)?;
    plan.refuse_if_untimed(&listing, request)?;

    let frame = Frame::of(&listing, &plan.clocks)?;
    plan.catalog.time_unit = frame.unit;
    if listing.is_cut_short {
        let warning = channels::cut_short(&listing.file);
        plan.catalog.warnings.push(warning);
    }

    let file = listing.file.clone();
    let decoder = ArrayDecoder {
        listing,
        frame,
        clocks: plan.clocks,
        sources: plan.sources,
    };
    channels::load(&file, plan.catalog, Box::new(decoder), request)
}

/// The channels' names, for completion.
pub fn names(context: &Context, listing: &Listing) -> Result<Vec<String>> {
    let request = LoadRequest::new(context, &listing.file, &LoadOptions::default())?;
    Ok(Plan::new(listing, &request)?.catalog.names())
}

/// Where a channel's values are.
struct Source {
    array: usize,
    lane: Lane,
}

#[derive(Default)]
struct Plan {
    catalog: Catalog,
    clocks: Vec<Clock>,
    clock_numbers: HashMap<Clock, usize>,
    sources: Vec<Source>,
}

impl Plan {
    fn new(listing: &Listing, request: &LoadRequest) -> Result<Self> {
        let Listing { file, arrays, .. } = listing;
        let candidates =
            Candidates::find(file, arrays, listing.convention, &*listing.store, request)?;

        let mut pairings = Vec::new();
        let mut times_in_use = HashSet::new();
        for (index, array) in arrays.iter().enumerate() {
            request.context.checkpoint()?;
            let pairing = candidates.pair(index);
            if let Pairing::Vector { times, axis } = pairing
                && (times.array != index || array.lane_count(axis) > 1)
            {
                times_in_use.insert(times);
            }
            pairings.push(pairing);
        }

        let mut plan = Self::default();
        for (index, pairing) in pairings.into_iter().enumerate() {
            request.context.checkpoint()?;
            plan.add_array(listing, index, pairing, &times_in_use);
            check_count(plan.sources.len()).map_err(|error| error.at(file))?;
        }
        Ok(plan)
    }

    fn add_array(
        &mut self,
        listing: &Listing,
        index: usize,
        pairing: Pairing,
        times_in_use: &HashSet<TimeVector>,
    ) {
        let array = &listing.arrays[index];
        if array.is_refused() {
            return self.add_whole(listing, index, array.content.clone());
        }
        if array.elements() == 0 {
            return self.add_whole(listing, index, Content::unreadable("is empty"));
        }

        let (axis, clock) = match pairing {
            Pairing::Single => return self.add_whole(listing, index, array.content.clone()),
            Pairing::Ambiguous { first, second } => {
                let [first, second] = [first, second].map(|it| listing.arrays[it].path());
                let problem = format!("fits both {} and {}", quoted(&first), quoted(&second));
                let hint = format!("name its times, as in `time: {first:?}`");
                return self.add_whole(listing, index, Content::refused(problem, &hint));
            }
            Pairing::Vector { mut times, axis } => {
                times.lane.count = times.lane.count.min(array.shape[axis]);
                (axis, Clock::Vector(times))
            }
            Pairing::Even { spacing, axis } => {
                let count = array.shape[axis];
                (axis, Clock::Even { spacing, count })
            }
            Pairing::Untimed { axis } => {
                let count = array.shape[axis];
                (axis, Clock::Absent { count })
            }
        };

        let lanes = array.lane_count(axis);
        if lanes > MAX_LANES {
            let problem = format!("has {lanes} values at each time, past the limit of {MAX_LANES}");
            return self.add_whole(listing, index, Content::unreadable(problem));
        }
        for number in 0..lanes {
            let mut lane = array.lane(axis, number);
            if times_in_use.contains(&TimeVector { array: index, lane }) {
                continue;
            }

            lane.count = clock.count();
            let subscript = array.subscript(axis, number, listing.convention);
            let channel = Channel {
                clock: Some(self.clock_number(clock)),
                ..channel(array, &subscript)
            };
            self.catalog.channels.push(channel);
            self.sources.push(Source { array: index, lane });
        }
    }

    /// A constant, or an array that is refused.
    fn add_whole(&mut self, listing: &Listing, index: usize, content: Content) {
        let array = &listing.arrays[index];
        let mut channel = channel(array, "");
        if let Content::Refused { problem, hint } = content {
            let problem = format!("{} {problem}", quoted(&array.path()));
            channel.refusal = Some(DataError {
                hint,
                ..DataError::new(&listing.file, problem)
            });
        }

        let lane = Lane {
            start: 0,
            stride: 1,
            count: 1,
        };
        self.catalog.channels.push(channel);
        self.sources.push(Source { array: index, lane });
    }

    fn clock_number(&mut self, clock: Clock) -> usize {
        *self.clock_numbers.entry(clock).or_insert_with(|| {
            self.clocks.push(clock);
            self.catalog.clocks.push(clock.count());
            self.clocks.len() - 1
        })
    }

    /// Says why, if the file would give no trace.
    fn refuse_if_untimed(&self, listing: &Listing, request: &LoadRequest) -> Result<()> {
        let has_dt = request.options.dt.is_some();
        let mut clocks = self.clocks.iter();
        if clocks.any(|clock| has_dt || !matches!(clock, Clock::Absent { .. })) {
            return Ok(());
        }

        let channels = &self.catalog.channels;
        let untimed = channels.iter().zip(self.catalog.names());
        let untimed = untimed.filter(|(channel, _)| channel.clock.is_some());
        let untimed: Vec<String> = untimed.map(|(_, name)| name).take(6).collect();
        if let Some(first) = untimed.first() {
            let shown: Vec<String> = untimed.iter().map(|name| quoted(name)).collect();
            let subject = match listing.is_cut_short {
                true => "the file is cut short, and what is left",
                false => "the file",
            };
            let problem = format!(
                "{subject} does not say which times go with its channels, such as {}",
                shown.join(", ")
            );
            let hint = format!(
                "name the vector of times, as in `time: {first:?}`, or give the step with `dt:`"
            );
            return Err(DataError::new(&listing.file, problem).with_hint(hint));
        }

        // One that has a hint says the most.
        let refusals = channels.iter().filter_map(|it| it.refusal.as_ref());
        if let Some(refusal) = refusals.min_by_key(|refusal| refusal.hint.is_none()) {
            return Err(refusal.clone());
        }
        let problem = if listing.is_cut_short {
            "the file is cut short before its first samples"
        } else {
            "the file holds no array with more than one value"
        };
        Err(DataError::new(&listing.file, problem))
    }
}

fn channel(array: &Array, subscript: &str) -> Channel {
    // A deep path is long, and its last group is often enough to tell an array apart.
    let short = match &array.group[..] {
        [_, .., last] => Some(format!("{last}.{}", array.name)),
        _ => None,
    };
    let aliases = array.aliases.iter().chain(&short);
    Channel {
        group: array.group.join("."),
        name: format!("{}{subscript}", array.name),
        aliases: aliases.map(|it| format!("{it}{subscript}")).collect(),
        unit: array.unit.clone(),
        kind: match array.content {
            Content::Truths => ChannelKind::Bool,
            Content::Words => ChannelKind::Words,
            _ => ChannelKind::Real,
        },
        ..Channel::default()
    }
}

struct ArrayDecoder {
    listing: Listing,
    frame: Frame,
    clocks: Vec<Clock>,
    sources: Vec<Source>,
}

impl Decoder for ArrayDecoder {
    fn times(&self, clock: usize) -> Result<Times> {
        self.frame.times(&self.listing, self.clocks[clock])
    }

    fn values(&self, channel: usize) -> Result<Values> {
        let Source { array, lane } = self.sources[channel];
        self.listing.store.values(array, lane)
    }

    fn bytes(&self) -> usize {
        self.listing.store.bytes()
    }
}
