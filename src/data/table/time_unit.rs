//! The unit that the name of a time column gives, as `Time [ms]`, `t_s` and `elapsedSeconds` do.

use crate::logic::TimeUnit;

/// A cell that is nothing but a unit, as in a row of units: `ms`, `[s]` or `(in min)`.
pub fn in_cell(cell: &str) -> Option<TimeUnit> {
    let bare = cell
        .trim()
        .trim_matches(['(', ')', '[', ']', '{', '}', '<', '>'])
        .trim();
    TimeUnit::from_word(bare.strip_prefix("in ").unwrap_or(bare))
}

pub fn in_name(name: &str) -> Option<TimeUnit> {
    let mut parts = name.split(['(', '[', '{', '<']);
    let words = words(parts.next()?);
    let bracketed = parts.find_map(|part| in_cell(part.split([')', ']', '}', '>']).next()?));

    let mut units = (0..words.len()).filter_map(|index| unit_at(&words, index));
    // `hour_minute` has two, and so is in neither.
    bracketed.or(units.next().filter(|_| units.next().is_none()))
}

fn unit_at(words: &[String], index: usize) -> Option<TimeUnit> {
    let word = words[index].as_str();
    let previous = index
        .checked_sub(1)
        .map(|previous| words[previous].as_str());

    // Neither `time_of_day` nor `time_10_ms` counts in the unit that it ends with.
    if previous.is_some_and(|it| ["of", "per"].contains(&it) || it.ends_with(char::is_numeric)) {
        return None;
    }
    // A lone `s` or `d` may as well be a distance.
    if word.len() == 1 {
        let is_suffix = previous.is_some() && index + 1 == words.len();
        return TimeUnit::from_word(word).filter(|_| is_suffix);
    }

    let suffix = ["timestamp", "time"]
        .iter()
        .find_map(|stem| word.strip_prefix(stem));
    // The `s` of `times` makes a plural.
    TimeUnit::from_word(suffix.filter(|suffix| suffix.len() > 1).unwrap_or(word))
}

/// In lower case. A capital after a small letter starts one.
fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = ' ';
    for letter in name.chars() {
        // The last letter of `mS` is no word.
        let is_prefix = ["n", "u", "µ", "μ", "m"].contains(&words[words.len() - 1].as_str());
        let is_hump = letter.is_uppercase() && previous.is_lowercase() && !is_prefix;
        if is_hump || !letter.is_alphanumeric() {
            words.push(String::new());
        }

        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
        previous = letter;
    }

    words.retain(|word| !word.is_empty());
    words
}

#[test]
fn a_name_gives_a_unit_only_if_it_is_plain() {
    let cases = [
        (
            Some("ms"),
            "Time [ms]|time_ms|timeMs|TIME_MS|timems|t/ms|time in ms|millis|time_mS",
        ),
        (
            Some("s"),
            "Time (s)|t_s|Time, s|elapsedSeconds|seconds_of_day|Time (sec.)|Zeit [in s]",
        ),
        (Some("us"), "t (µs)|timestamp_us|time_usec|TimeUS"),
        (Some("min"), "minutes|Time 2 (min)"),
        (Some("d"), "day|time [d]"),
        (
            None,
            "t|time|times|timestamps|s|ts|time_of_day|time_10ms|time_10_ms|Time (1/100 s)",
        ),
        (None, "hour_minute|Time (hh:mm)|Time [10 ms]|s_position|"),
    ];
    for (unit, names) in cases {
        for name in names.split('|') {
            assert_eq!(in_name(name).map(TimeUnit::symbol), unit, "{name}");
        }
    }
}
