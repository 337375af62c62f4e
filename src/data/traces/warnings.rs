//! What may be a slip in a file but may also be meant, and so gets a warning.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::dataset::Dataset;
use crate::data::error::{DataError, quoted};
use crate::data::options::LoadOptions;
use crate::logic::TimeUnit;

pub fn warnings(data: &Dataset, options: &LoadOptions) -> Vec<DataError> {
    let mut warnings = Vec::new();
    // Names that come from files or from a header were not typed row after row.
    if !options.id.is_empty() {
        let ids = (0..data.len()).map(|trace| data.name(trace));
        warnings.extend(look_alikes("ids", ids));
    }
    let labels = (0..data.len()).filter_map(|trace| data.label(trace));
    warnings.extend(look_alikes("labels", labels));
    warnings.extend(doubtful_unit(data, options));

    let placed = warnings.into_iter().map(|warning| warning.at(&data.origin));
    let of_files = data.files().iter().flat_map(|file| file.warnings());
    let on_disk = data.disk_files().map(|it| it.warnings(&data.origin));
    let all = placed.chain(of_files.cloned());
    all.chain(on_disk.into_iter().flatten()).collect()
}

/// Only with milliseconds could either reading be meant: microseconds times 0.001 are milliseconds too.
fn doubtful_unit(data: &Dataset, options: &LoadOptions) -> Option<DataError> {
    let is_doubtful = options.time_unit == Some(TimeUnit::Millisecond)
        && options.scales_to_seconds()
        && data.timescale(0) == Some(TimeUnit::Second.into());

    is_doubtful.then(|| {
        DataError::unplaced(
            "the file is taken to be in ms, so after `time_scale` the traces count in s",
        )
        .with_hint("to say so outright, give the unit that they end up in: `time_unit: \"s\"`")
    })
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

/// A warning about the first two names that differ only in what `folded` drops.
fn look_alikes<'a>(what: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<DataError> {
    // Most names are folded already, and two of those cannot be alike.
    let suspects: HashSet<String> = names
        .clone()
        .filter(|name| {
            !name
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'z' | b'_' | b'-'))
        })
        .filter_map(|name| Some(folded(name)).filter(|plain| plain != name))
        .collect();
    if suspects.is_empty() {
        return None;
    }

    let mut first_spellings = HashMap::new();
    for name in names {
        let Some(plain) = suspects.get(&folded(name)) else {
            continue;
        };
        let first = *first_spellings.entry(plain).or_insert(name);
        if first != name {
            let problem = format!(
                "the {what} {} and {} look alike, but are kept apart",
                quoted(first),
                quoted(name)
            );
            return Some(
                DataError::unplaced(problem)
                    .with_hint("if they mean the same, spell them the same"),
            );
        }
    }
    None
}
