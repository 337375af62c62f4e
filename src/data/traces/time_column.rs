//! Finds the time among a table's columns, by its name or else by what it holds.

use super::calendar::is_spelled_date;
use super::time::looks_like_date;
use super::{DataError, names};

/// In lower case, without spaces or marks.
const STEMS: [&str; 17] = [
    "time",
    "timestamp",
    "datetime",
    "elapsed",
    "elapsedtime",
    "timeelapsed",
    "reltime",
    "relativetime",
    "simtime",
    "unixtime",
    "unixtimestamp",
    "utctime",
    "localtime",
    "seconds",
    "millis",
    "xvalue",
    "xaxis",
];
/// These name the time in a first column. Further right they may as well be measurements.
const LEADING_STEMS: [&str; 11] = [
    "testtime",
    "sampletime",
    "totaltime",
    "systemtime",
    "logtime",
    "simulationtime",
    "epoch",
    "epochtime",
    "sec",
    "secs",
    "zeit",
];
const SECOND_UNITS: [&str; 15] = [
    "s",
    "sec",
    "secs",
    "second",
    "seconds",
    "ms",
    "msec",
    "millis",
    "milliseconds",
    "us",
    "usec",
    "µs",
    "μs",
    "microseconds",
    "ns",
];
const LONGER_UNITS: [&str; 9] = [
    "min", "mins", "minutes", "h", "hr", "hrs", "hours", "d", "days",
];
const ZONES: [&str; 4] = ["utc", "gmt", "local", "iso"];

/// What a column holds, going by its first cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Timestamps,
    Dates,
    /// Dates with no time of day, which change within the file.
    SeveralDates,
    TimesOfDay,
    Other,
}

impl Content {
    pub fn of(first: &str, last: &str) -> Self {
        let starts_with_hours = first
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .starts_with(':');

        if !is_date_or_time(first) {
            Self::Other
        } else if starts_with_hours {
            Self::TimesOfDay
        } else if first.contains(':') {
            Self::Timestamps
        } else if first != last && is_date_or_time(last) {
            Self::SeveralDates
        } else {
            Self::Dates
        }
    }
}

fn is_date_or_time(cell: &str) -> bool {
    looks_like_date(cell) || is_spelled_date(cell)
}

pub enum TimeColumns {
    /// One column, or a date and then a time of day.
    Shared(Vec<usize>),
    /// Each is the time of the signals to its right.
    PerSignal(Vec<usize>),
}

/// Looks among the `candidates`, which are the columns that have no other role.
pub fn find(
    file: &str,
    names: &[String],
    candidates: &[usize],
    content: &dyn Fn(usize) -> Content,
) -> Result<TimeColumns, DataError> {
    if let Some(clocks) = beside_each_signal(names, candidates) {
        return Ok(TimeColumns::PerSignal(clocks));
    }

    let unlike_temperatures = without_temperatures(names, candidates, content);
    let candidates = &unlike_temperatures[..];

    let mut found = select(candidates, |column| is_plain_name(&names[column]));
    if found.is_empty() {
        found = select(candidates, |column| is_time_name(&names[column]));
    }
    if found.is_empty() {
        found = select(candidates, |column| {
            content(column) != Content::Other || names::same(&names[column], "date")
        });
    }
    if found.is_empty() {
        found.extend(
            candidates
                .first()
                .filter(|first| has_stem(&names[**first], &LEADING_STEMS)),
        );
    }

    match found[..] {
        [time] if content(time) == Content::TimesOfDay => {
            // Without its date, the second day would be sorted in among the first.
            let mut columns = select(candidates, |column| {
                content(column) == Content::SeveralDates
            });
            if columns.len() > 1 {
                return Err(unclear(file, names));
            }
            columns.push(time);
            Ok(TimeColumns::Shared(columns))
        }
        [_] => Ok(TimeColumns::Shared(found)),
        [date, time]
            if matches!(content(date), Content::Dates | Content::SeveralDates)
                && content(time) == Content::TimesOfDay =>
        {
            Ok(TimeColumns::Shared(found))
        }
        _ => Err(unclear(file, names)),
    }
}

/// A capital `T` over numbers is a temperature, if another column can be the time.
fn without_temperatures(
    names: &[String],
    candidates: &[usize],
    content: &dyn Fn(usize) -> Content,
) -> Vec<usize> {
    let others = select(candidates, |column| {
        names[column].trim() != "T" || content(column) != Content::Other
    });

    let has_time = others.len() < candidates.len()
        && others.iter().any(|column| {
            is_time_name(&names[*column])
                || (*column == candidates[0] && has_stem(&names[*column], &LEADING_STEMS))
                || !matches!(content(*column), Content::Other | Content::Dates)
        });
    if has_time {
        others
    } else {
        candidates.to_vec()
    }
}

fn select(columns: &[usize], is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
    columns
        .iter()
        .copied()
        .filter(|column| is_wanted(*column))
        .collect()
}

fn unclear(file: &str, names: &[String]) -> DataError {
    let problem = format!(
        "it is not clear which column is the time; {}",
        names::list(names)
    );
    DataError::new(file, problem)
        .with_hint("choose it with `time:`, or give the time between rows with `dt:`")
}

pub fn is_plain_name(name: &str) -> bool {
    let name = name.trim();
    name.eq_ignore_ascii_case("t") || name.eq_ignore_ascii_case("time")
}

pub fn is_time_unit(unit: &str) -> bool {
    SECOND_UNITS.contains(&unit) || LONGER_UNITS.contains(&unit)
}

fn letters(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Whether a name is `t`, `Time (s)`, `time_ms`, `timestamp` or the like.
pub fn is_time_name(name: &str) -> bool {
    let (bare, bracketed) = name
        .trim()
        .split_once(['(', '['])
        .unwrap_or((name.trim(), ""));

    // `T (K)`, `T_s` and `t_min` are temperatures.
    if let Some(rest) = bare.strip_prefix(['t', 'T']).map(letters) {
        let is_lowercase_seconds = bare.starts_with('t') && SECOND_UNITS.contains(&rest.as_str());
        let has_fitting_unit = bracketed.is_empty() || is_time_unit(&letters(bracketed));
        if has_fitting_unit && (rest.is_empty() || is_lowercase_seconds) {
            return true;
        }
    }

    has_stem(name, &STEMS)
}

/// Whether a name is one of the stems, perhaps with a unit or a zone, as in `time in ms`.
fn has_stem(name: &str, stems: &[&str]) -> bool {
    let bare = letters(name.split(['(', '[']).next().unwrap_or(name));
    stems
        .iter()
        .filter_map(|stem| bare.strip_prefix(stem))
        .any(|suffix| {
            let unit = suffix.strip_prefix("in").unwrap_or(suffix);
            suffix.is_empty() || is_time_unit(unit) || ZONES.contains(&unit)
        })
}

/// The columns of `time,x,time,y`, `time,x,time.1,y`, `t1,x,t2,y` or `time_x,x,time_y,y`.
fn beside_each_signal(names: &[String], candidates: &[usize]) -> Option<Vec<usize>> {
    let first = candidates
        .iter()
        .copied()
        .find(|column| !names[*column].is_empty())?;
    let stem = clock_stem(names, first).filter(|stem| is_time_name(stem))?;
    let clocks = select(candidates, |column| {
        clock_stem(names, column).as_ref() == Some(&stem)
    });

    // `T1` is more often a temperature, and so is `t1` after a plain `t`.
    let is_numbered = |column: &usize| {
        let rest = names[*column].get(1..).unwrap_or("");
        !rest.is_empty() && !rest.starts_with('.')
    };
    let numbered = clocks.iter().filter(|column| is_numbered(column)).count();
    let is_capital = clocks.iter().any(|column| names[*column].starts_with('T'));
    if stem == "t" && numbered > 0 && (is_capital || numbered < clocks.len()) {
        return None;
    }
    if stem == "t" && is_capital && clocks.iter().any(|column| names[*column].starts_with('t')) {
        return None;
    }
    each_has_a_signal(names, &clocks).then_some(clocks)
}

/// Whether there are several clocks, each with a column of its own to the right.
pub fn each_has_a_signal(names: &[String], clocks: &[usize]) -> bool {
    clocks.len() > 1
        && clocks.windows(2).all(|pair| pair[1] > pair[0] + 1)
        && clocks[clocks.len() - 1] + 1 < names.len()
}

/// Whether a name is `time_a` and the like. `time_h` counts hours, unless it follows `time_g`.
fn is_lettered(names: &[String], column: usize) -> bool {
    let letter = |name: &String| match name.to_lowercase().strip_prefix("time")?.as_bytes() {
        [b' ' | b'_', letter] if letter.is_ascii_lowercase() => Some(*letter),
        _ => None,
    };

    letter(&names[column]).is_some_and(|own| {
        !is_time_unit(&char::from(own).to_string())
            || names[..column]
                .iter()
                .any(|name| letter(name) == Some(own - 1))
    })
}

/// A name in lower case, without a number, a letter or the next column's name that sets it apart.
fn clock_stem(names: &[String], column: usize) -> Option<String> {
    const JOINERS: [char; 5] = [' ', '_', '.', '-', ':'];

    if is_lettered(names, column) {
        return Some("time".into());
    }

    let name = names[column].to_lowercase();
    let signal = names
        .get(column + 1)
        .map(|next| next.to_lowercase())
        .unwrap_or_default();
    let before_signal = name
        .strip_suffix(&signal)
        .filter(|rest| rest.ends_with(JOINERS));
    let after_signal = name
        .strip_prefix(&signal)
        .filter(|rest| rest.starts_with(JOINERS));

    // `X_Value` is whole, even beside a signal named `x`.
    let stem = before_signal
        .or(after_signal)
        .filter(|rest| is_time_name(rest.trim_matches(JOINERS)))
        .unwrap_or(&name);

    // The number may stand before a unit, as in `Time 2 (s)`.
    let (bare, unit) = stem.split_at(stem.find(['(', '[']).unwrap_or(stem.len()));
    let [bare, unit] = [bare, unit].map(|part| {
        part.trim_end()
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .trim_matches(JOINERS)
    });
    (!bare.is_empty()).then(|| format!("{bare}{unit}"))
}
