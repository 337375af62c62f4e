//! What may be a slip in a file but may also be meant, and so gets a warning.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use unicode_normalization::UnicodeNormalization;

use super::{ColumnRef, DataError, Dataset, LoadOptions, quoted};
use crate::decimal::Decimal;

pub fn doubts(data: &Dataset, options: &LoadOptions) -> Vec<DataError> {
    let names = data.traces.iter().map(|trace| trace.name.as_str());
    let labels = data.traces.iter().filter_map(|trace| trace.label.as_deref());
    let doubts = [
        (!options.id.is_empty()).then(|| look_alikes("ids", names)).flatten(),
        look_alikes("labels", labels),
        dates_as_numbers(data, options),
    ];
    doubts.into_iter().flatten().map(|doubt| doubt.at(&data.origin)).collect()
}

/// A name without its case, its form in Unicode, or a stray mark at its end.
fn folded(name: &str) -> String {
    let name = name.trim_end_matches(|c: char| c == '.' || c.is_control());
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfkc().collect() }
}

fn look_alikes<'a>(what: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<DataError> {
    // Most names are folded already, and two of those cannot be alike.
    let unusual = names.clone().filter_map(|name| Some(folded(name)).filter(|plain| plain != name));
    let (unusual, mut seen): (HashSet<String>, _) = (unusual.collect(), HashMap::new());
    let (first, second) = names.take_while(|_| !unusual.is_empty()).find_map(|name| {
        let plain = unusual.get(&folded(name))?;
        Some((*seen.entry(plain).or_insert(name), name)).filter(|(first, _)| *first != name)
    })?;
    let (first, second) = (quoted(first), quoted(second));
    let problem = format!("the {what} {first} and {second} look alike, but are kept apart");
    Some(DataError::unplaced(problem).with_hint("if they mean the same, spell them the same"))
}

/// A column named for dates whose numbers are a spreadsheet's days since 1900, or `20240131`.
fn dates_as_numbers(data: &Dataset, options: &LoadOptions) -> Option<DataError> {
    const DAYS_FROM_1970_TO_2100: std::ops::Range<f64> = 25_569.0..73_051.0;
    let [ColumnRef::Name(name)] = &options.time[..] else { return None };
    let is_named_so = ["date", "stamp"].iter().any(|word| name.to_lowercase().contains(word));
    if !is_named_so || options.time_scale.is_some() || options.time_format.is_some() {
        return None;
    }
    let times = || data.traces.iter().flat_map(|trace| trace.timeline.times()).map(Decimal::to_f64);
    let is_date = |time: f64| {
        (19e6..21e6).contains(&time) && Date::strptime("%Y%m%d", time.to_string()).is_ok()
    };
    let (form, cure) = if times().all(|time| DAYS_FROM_1970_TO_2100.contains(&time)) {
        ("a spreadsheet's days", "time_scale: 86400")
    } else {
        times().all(is_date).then_some(("dates", "time_format: \"%Y%m%d\""))?
    };
    let problem = format!("column {} is read as plain numbers, but may hold {form}", quoted(name));
    let hint = format!("add `{cure}` to count in seconds, or `time_scale: 1` to keep the numbers");
    Some(DataError::unplaced(problem).with_hint(hint))
}
