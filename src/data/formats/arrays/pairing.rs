//! Which times belong to which array.
//!
//! A vector of times fits an array that has an axis of its length. An array takes the first of:
//!
//! 1. a vector that fits it in its own group,
//! 2. the start and step that the file states for it,
//! 3. a vector that fits it in the nearest group around its own,
//! 4. a vector that fits it and has a group to itself.
//!
//! Within a group the best `Claim` wins, and a tie is an error rather than a guess.

use std::collections::HashMap;

use super::array::{Array, Content, Convention, Lane, Role, Spacing, Store};
use crate::data::channels::Values;
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::{ColumnRef, LoadRequest};
use crate::data::table::names;
use crate::data::table::time_names::{is_plain_name, is_time_name};

/// An array with more is an image or a field, and not a set of signals.
pub const MAX_LANES: usize = 4096;

/// Why a vector is taken for times, from the weakest reason to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// It rises, and has a name such as `t_fast` or `T`, which a temperature could have too.
    Hinted,
    /// It is hinted, and named for the array, as `t2` is for `x2`.
    Matching,
    Dates,
    /// `timestamp`, `time_ms` and the like.
    Named,
    /// `t`, `time` or `tout`, or the file or the script says so.
    Plain,
    /// `speed_time` for `speed`, or a column of the same matrix.
    Own,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TimeVector {
    pub array: usize,
    pub lane: Lane,
}

pub enum Pairing {
    Vector {
        times: TimeVector,
        axis: usize,
    },
    Even {
        spacing: Spacing,
        axis: usize,
    },
    Untimed {
        axis: usize,
    },
    Ambiguous {
        first: usize,
        second: usize,
    },
    /// It has one value, or none.
    Single,
}

#[derive(Clone, Copy)]
struct Candidate {
    times: TimeVector,
    claim: Claim,
}

pub struct Candidates<'a> {
    arrays: &'a [Array],
    convention: Convention,
    by_group: HashMap<&'a [String], Vec<Candidate>>,
    /// Those that may serve any group.
    shared: Vec<Candidate>,
}

impl<'a> Candidates<'a> {
    pub fn find(
        file: &str,
        arrays: &'a [Array],
        convention: Convention,
        store: &dyn Store,
        request: &LoadRequest,
    ) -> Result<Self> {
        let mut all = Vec::new();
        for wanted in &request.options.time {
            all.extend(chosen(arrays, convention, wanted).map_err(|error| error.at(file))?);
        }
        let is_chosen = !all.is_empty();
        if !is_chosen {
            for index in 0..arrays.len() {
                request.context.checkpoint()?;
                all.extend(guessed(arrays, index, store, request));
            }
        }

        let mut members: HashMap<&[String], usize> = HashMap::new();
        for array in arrays {
            *members.entry(&array.group).or_default() += 1;
        }

        let mut candidates = Self {
            arrays,
            convention,
            by_group: HashMap::new(),
            shared: Vec::new(),
        };
        let is_only_choice = is_chosen && all.len() == 1;
        for candidate in all {
            let group = &arrays[candidate.times.array].group[..];
            candidates
                .by_group
                .entry(group)
                .or_default()
                .push(candidate);
            if is_only_choice || (members[group] == 1 && candidate.claim > Claim::Hinted) {
                candidates.shared.push(candidate);
            }
        }
        Ok(candidates)
    }

    pub fn pair(&self, index: usize) -> Pairing {
        let array = &self.arrays[index];
        let Some(axis) = array.longest_axis(self.convention) else {
            return Pairing::Single;
        };

        if let Some(pairing) = self.within(index, &array.group) {
            return pairing;
        }
        if let Some(spacing) = array.spacing {
            return Pairing::Even { spacing, axis };
        }
        let mut depths = (0..array.group.len()).rev();
        depths
            .find_map(|depth| self.within(index, &array.group[..depth]))
            .or_else(|| self.best(index, &self.shared))
            .unwrap_or(Pairing::Untimed { axis })
    }

    fn within(&self, index: usize, group: &[String]) -> Option<Pairing> {
        self.best(index, self.by_group.get(group)?)
    }

    fn best(&self, index: usize, candidates: &[Candidate]) -> Option<Pairing> {
        let array = &self.arrays[index];
        let axes = array.axes(self.convention);

        let mut best = None;
        let mut pairing = None;
        for &Candidate { times, claim } in candidates {
            let vector = &self.arrays[times.array];
            let mut fitting = axes.iter().copied();
            let Some(axis) = fitting.find(|axis| array.fits(*axis, vector, times.lane.count))
            else {
                continue;
            };
            // A stated step is surer than a name that only hints.
            if claim == Claim::Hinted && array.spacing.is_some() {
                continue;
            }

            let is_own = times.array == index && array.lane_count(axis) > 1;
            let is_named = is_named_for(&vector.name, &array.name);
            let claim = if is_own || (is_named && vector.name.to_lowercase().contains("time")) {
                Claim::Own
            } else if is_named {
                claim.max(Claim::Matching)
            } else {
                claim
            };
            if Some(claim) > best {
                best = Some(claim);
                pairing = Some(Pairing::Vector { times, axis });
            } else if let Some(Pairing::Vector { times: rival, .. }) = pairing
                && Some(claim) == best
            {
                pairing = Some(Pairing::Ambiguous {
                    first: rival.array,
                    second: times.array,
                });
            }
        }
        pairing
    }
}

/// What `time:` names: vectors by their name, a lane by its name, or each matrix's lane by number.
fn chosen(arrays: &[Array], convention: Convention, wanted: &ColumnRef) -> Result<Vec<Candidate>> {
    let mut found = named(arrays, convention, wanted, |a, b| a == b);
    if found.is_empty() {
        found = named(arrays, convention, wanted, names::same);
    }
    if !found.is_empty() {
        return Ok(found);
    }

    let problem = match wanted {
        ColumnRef::Name(name) => format!("there is no vector {} for `time`", quoted(name)),
        ColumnRef::Number(number) => format!("no matrix has a column {number} for `time`"),
    };
    let paths: Vec<String> = arrays.iter().map(Array::path).collect();
    Err(DataError::unplaced(problem).with_hint(names::list(&paths).replace("columns", "arrays")))
}

fn named(
    arrays: &[Array],
    convention: Convention,
    wanted: &ColumnRef,
    is_same: fn(&str, &str) -> bool,
) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (index, array) in arrays.iter().enumerate() {
        let Some(axis) = array.longest_axis(convention) else {
            continue;
        };
        let lanes = array.lane_count(axis);
        if array.is_refused() || lanes == 0 || lanes > MAX_LANES {
            continue;
        }

        let number = match wanted {
            ColumnRef::Number(number) => {
                (lanes > 1 && (1..=lanes).contains(number)).then(|| number - 1)
            }
            ColumnRef::Name(wanted) => {
                let stems = [&[array.name.clone(), array.path()], &array.aliases[..]].concat();
                (0..lanes).find(|number| {
                    let subscript = array.subscript(axis, *number, convention);
                    let mut spellings = stems.iter().map(|stem| format!("{stem}{subscript}"));
                    spellings.any(|spelling| is_same(&spelling, wanted))
                })
            }
        };
        found.extend(number.map(|number| Candidate {
            times: TimeVector {
                array: index,
                lane: array.lane(axis, number),
            },
            claim: Claim::Plain,
        }));
    }
    found
}

fn guessed(
    arrays: &[Array],
    index: usize,
    store: &dyn Store,
    request: &LoadRequest,
) -> Option<Candidate> {
    let array = &arrays[index];
    let [axis] = array.axes(Convention::C)[..] else {
        return None;
    };
    if array.is_refused() || array.content == Content::Truths || array.elements() == 0 {
        return None;
    }

    let lane = array.lane(axis, 0);
    let claim = claim(array)?;
    let is_credible = match claim {
        Claim::Hinted => request.options.dt.is_none() && rises(store, index, lane),
        _ => array.content != Content::Words || store.times(index, lane).is_ok(),
    };
    let times = TimeVector { array: index, lane };
    is_credible.then_some(Candidate { times, claim })
}

fn claim(array: &Array) -> Option<Claim> {
    const PLAIN: [&str; 2] = ["tout", "times"];
    const NAMED: [&str; 6] = [
        "timestamps",
        "time_stamps",
        "timevec",
        "time_vector",
        "tvec",
        "zeit",
    ];

    let name = array.name.to_lowercase();
    let is_temperature = array.name == "T";
    if array.role == Role::Time {
        Some(Claim::Plain)
    } else if is_temperature {
        Some(Claim::Hinted)
    } else if is_plain_name(&name) || PLAIN.contains(&name.as_str()) {
        Some(Claim::Plain)
    } else if is_time_name(&array.name) || NAMED.contains(&name.as_str()) {
        Some(Claim::Named)
    } else if array.content == Content::Timestamps {
        Some(Claim::Dates)
    } else {
        let is_hinted = array.role == Role::Index || beside_time(&array.name).is_some();
        // A waveform or a sensor's reading has times of its own, and is not one.
        let is_timed = array.spacing.is_some();
        let has_other_unit = !array.unit.is_empty() && array.time_unit().is_none();
        (is_hinted && !is_timed && !has_other_unit).then_some(Claim::Hinted)
    }
}

/// The rest of a name such as `t_fast`, `t2`, `timeGps` or `speed_time`.
fn beside_time(name: &str) -> Option<String> {
    const JOINERS: [char; 3] = ['_', ' ', '-'];

    let lowered = name.to_lowercase();
    let after_t = name
        .strip_prefix('t')
        .filter(|rest| rest.starts_with(|c: char| !c.is_lowercase()));
    let rest = ["timestamps", "timestamp", "times", "time"]
        .into_iter()
        .find_map(|word| lowered.strip_prefix(word).or(lowered.strip_suffix(word)))
        .or(after_t)
        .or(name.strip_suffix("_t"))?;
    Some(rest.trim_matches(JOINERS).to_lowercase())
}

/// Whether the name of some times points to that of an array.
fn is_named_for(times: &str, array: &str) -> bool {
    let Some(rest) = beside_time(times).filter(|rest| !rest.is_empty()) else {
        return false;
    };

    let array = array.to_lowercase();
    let number = array.trim_start_matches(|c: char| !c.is_ascii_digit());
    array == rest
        || number == rest
        || array
            .split_once('_')
            .is_some_and(|(first, _)| first == rest)
        || array.rsplit_once('_').is_some_and(|(_, last)| last == rest)
}

fn rises(store: &dyn Store, array: usize, lane: Lane) -> bool {
    let Ok(Values::Numbers(values)) = store.values(array, lane) else {
        return false;
    };
    values.is_sorted() && values.first() < values.last()
}
