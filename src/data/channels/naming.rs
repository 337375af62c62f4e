//! Channels by their names.
//!
//! A channel answers to its own name, to `group.channel` and to its aliases. It is listed under a
//! name that finds it and no other:
//!
//! ```text
//! group    name     listed
//! engine   rpm      rpm
//! engine   speed    engine.speed
//! wheel    speed    wheel.speed
//! wheel    speed    wheel.speed#2
//! ```

use std::collections::{HashMap, HashSet};

use super::catalog::{Catalog, Channel, Naming};
use crate::base::diagnostic::counted;
use crate::data::error::{DataError, Result};
use crate::data::options::ColumnRef;
use crate::data::table::names;

const MAX_SUGGESTED: usize = 5;

impl Channel {
    fn qualified(&self) -> String {
        match self.group.as_str() {
            "" => self.name.clone(),
            group => format!("{group}.{}", self.name),
        }
    }

    fn spellings(&self) -> impl Iterator<Item = String> {
        let own = [self.name.clone(), self.qualified()];
        own.into_iter().chain(self.aliases.iter().cloned())
    }
}

impl Catalog {
    /// A different one for each channel.
    pub fn names(&self) -> Vec<String> {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for channel in &self.channels {
            *uses.entry(&channel.name).or_default() += 1;
        }

        let mut taken = HashSet::new();
        let mut copies: HashMap<String, usize> = HashMap::new();
        let mut listed = Vec::with_capacity(self.channels.len());
        for channel in &self.channels {
            let stem = if self.naming == Naming::Own && uses[channel.name.as_str()] == 1 {
                channel.name.clone()
            } else {
                channel.qualified()
            };

            let mut name = stem.clone();
            while !taken.insert(name.clone()) {
                let copy = copies.entry(stem.clone()).or_insert(1);
                *copy += 1;
                name = format!("{stem}#{copy}");
            }
            listed.push(name);
        }
        listed
    }
}

/// The channels of one file, each with the name that it is listed under.
pub struct Index {
    pub channels: Vec<Channel>,
    pub listed: Vec<String>,
    positions: HashMap<String, usize>,
}

impl Index {
    pub fn new(channels: Vec<Channel>, listed: Vec<String>) -> Self {
        Self {
            positions: listed.iter().cloned().zip(0..).collect(),
            channels,
            listed,
        }
    }

    pub fn find(&self, file: &str, column: &ColumnRef) -> Result<usize> {
        let Some(wanted) = column.name() else {
            return names::find(file, &self.listed, column);
        };
        if let Some(position) = self.positions.get(wanted) {
            return Ok(*position);
        }

        // Where `t` and `T` are both channels, the case is all that tells them apart.
        let mut found = self.matching(|spelling| spelling == wanted);
        if found.is_empty() {
            found = self.matching(|spelling| names::same(spelling, wanted));
        }

        match found[..] {
            [position] => Ok(position),
            [] => Err(self.unknown(file, wanted)),
            _ => {
                let problem = format!("{} channels are named {}", found.len(), shown(wanted));
                Err(DataError::new(file, problem)
                    .with_hint(format!("choose {}", self.choices(&found))))
            }
        }
    }

    fn matching(&self, fits: impl Fn(&str) -> bool) -> Vec<usize> {
        let positions = 0..self.channels.len();
        positions
            .filter(|position| self.channels[*position].spellings().any(|it| fits(&it)))
            .collect()
    }

    fn unknown(&self, file: &str, wanted: &str) -> DataError {
        const MIN_LIKENESS: f64 = 0.5;

        // The parts of a channel that cannot be read are not known.
        for (channel, listed) in self.channels.iter().zip(&self.listed) {
            let rest = wanted.strip_prefix(listed).unwrap_or_default();
            if let Some(refusal) = channel
                .refusal
                .as_ref()
                .filter(|_| rest.starts_with(['.', '[']))
            {
                return refusal.clone();
            }
        }

        let lowered = wanted.to_lowercase();
        let mut scores = Vec::new();
        for channel in &self.channels {
            let each = channel.spellings().map(|it| likeness(&it, &lowered));
            scores.push(each.fold(0.0, f64::max));
        }

        let mut nearest = Vec::from_iter(0..scores.len());
        nearest.retain(|position| scores[*position] >= MIN_LIKENESS);
        nearest.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        nearest.truncate(MAX_SUGGESTED);

        let hint = if nearest.is_empty() {
            let count = counted(self.listed.len(), "channel");
            format!("`summary` lists the file's {count}")
        } else {
            format!("did you mean {}?", self.choices(&nearest))
        };
        DataError::new(file, format!("there is no channel {}", shown(wanted))).with_hint(hint)
    }

    fn choices(&self, positions: &[usize]) -> String {
        let first = positions.iter().take(MAX_SUGGESTED);
        let mut choices: Vec<String> = first.map(|it| shown(&self.listed[*it])).collect();
        if positions.len() > MAX_SUGGESTED {
            choices.push(format!("one of {} more", positions.len() - MAX_SUGGESTED));
        }

        match choices.split_last() {
            Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
            _ => choices.concat(),
        }
    }
}

/// Names are long, and differ at their ends, so `quoted` would cut off what matters.
fn shown(name: &str) -> String {
    format!("`{}`", name.replace(char::is_control, " "))
}

/// From 0 to 1. A part of a long name, such as `speed`, counts for more than its length.
fn likeness(name: &str, wanted: &str) -> f64 {
    let name = name.to_lowercase();
    let likeness = strsim::normalized_damerau_levenshtein(&name, wanted);
    if name.contains(wanted) {
        0.6 + 0.4 * likeness
    } else {
        likeness
    }
}
