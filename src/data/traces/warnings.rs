//! What may be a slip in a file but may also be meant, and so gets a warning.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::{DataError, Dataset, LoadOptions, quoted};

pub fn warnings(data: &Dataset, options: &LoadOptions) -> Vec<DataError> {
    let names = data.traces.iter().map(|trace| trace.name.as_str());
    let labels = data
        .traces
        .iter()
        .filter_map(|trace| trace.label.as_deref());
    let found = [
        (!options.id.is_empty())
            .then(|| look_alikes("ids", names))
            .flatten(),
        look_alikes("labels", labels),
    ];
    found
        .into_iter()
        .flatten()
        .map(|warning| warning.at(&data.origin))
        .collect()
}

/// A name without its case, its form in Unicode, or a stray mark at its end.
fn folded(name: &str) -> String {
    let name = name.trim_end_matches(|c: char| c == '.' || c.is_control());
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.to_lowercase().nfkc().collect()
    }
}

fn look_alikes<'a>(what: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<DataError> {
    // Most names are folded already, and two of those cannot be alike.
    let unusual = names
        .clone()
        .filter_map(|name| Some(folded(name)).filter(|plain| plain != name));
    let (unusual, mut seen): (HashSet<String>, _) = (unusual.collect(), HashMap::new());
    let (first, second) = names.take_while(|_| !unusual.is_empty()).find_map(|name| {
        let plain = unusual.get(&folded(name))?;
        Some((*seen.entry(plain).or_insert(name), name)).filter(|(first, _)| *first != name)
    })?;
    let (first, second) = (quoted(first), quoted(second));
    let problem = format!("the {what} {first} and {second} look alike, but are kept apart");
    Some(DataError::unplaced(problem).with_hint("if they mean the same, spell them the same"))
}
