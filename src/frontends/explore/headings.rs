//! What a column's name suggests that it holds.

/// What one of many traces is often called.
#[rustfmt::skip]
const RUNS: [&str; 20] = [
    "run", "trial", "trace", "episode", "experiment", "session", "series", "unit", "vehicle",
    "subject", "device", "cycle", "batch", "lap", "trip", "flight", "case", "test", "track", "serial",
];
const NUMBERINGS: [&str; 7] = ["id", "no", "nr", "num", "number", "index", "name"];
const LABELS: [&str; 7] = [
    "label",
    "class",
    "category",
    "kind",
    "behaviour",
    "behavior",
    "outcome",
];
const CLOCKS: [&str; 5] = ["time", "timestamp", "datetime", "date", "clock"];
const COVARIANCES: [&str; 2] = ["covariance", "covariances"];
const COUNTERS: [&str; 7] = ["index", "idx", "row", "frame", "seq", "sequence", "counter"];

/// A name without its unit: `Speed` for `Speed (m/s)`. `q[0]`, `y(:,2)` and Modelica's `der(x)` have none.
pub fn without_unit(name: &str) -> &str {
    match name.split_once(['(', '[']) {
        None | Some(("", _)) => name,
        Some((_, index)) if index.starts_with(|it: char| it.is_numeric() || it == ':') => name,
        Some((bare, _)) if bare == "der" || bare.ends_with(".der") => name,
        Some((bare, _)) => bare,
    }
}

/// The words of `Vehicle_ID` or `runNumber`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lowercase = false;
    for letter in without_unit(name).chars() {
        if letter.is_uppercase() && follows_lowercase {
            spaced.push(' ');
        }
        follows_lowercase = letter.is_lowercase();
        spaced.extend(letter.to_lowercase());
    }

    let words = spaced.split(|letter: char| !letter.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

fn ends_in(name: &str, endings: &[&str]) -> bool {
    words(name)
        .last()
        .is_some_and(|word| endings.contains(&word.as_str()))
}

/// `id`, `run` or `trial_no`, which identifies a trace and nothing else.
pub fn names_a_trace(name: &str) -> bool {
    match &words(name)[..] {
        [only] => only == "id" || RUNS.contains(&only.as_str()),
        [first, last] => RUNS.contains(&first.as_str()) && NUMBERINGS.contains(&last.as_str()),
        _ => false,
    }
}

/// `run7` or `Trial 12`, which heads the column of one trace.
pub fn numbers_a_trace(name: &str) -> bool {
    let stem = name.trim_end_matches(char::is_numeric);
    stem.len() < name.len() && names_a_trace(stem)
}

/// `run`, but also `Lane_ID`, which identifies something else.
pub fn names_an_id(name: &str) -> bool {
    names_a_trace(name) || ends_in(name, &["id", "uuid"])
}

pub fn names_a_label(name: &str) -> bool {
    ends_in(name, &LABELS)
}

/// `Global_Time`, but also `lap_time`, so its values must bear it out.
pub fn names_a_clock(name: &str) -> bool {
    // A unit may follow, as in `boot_time_ms`.
    let words = words(name);
    let before_unit = words.iter().rev().skip_while(|word| word.len() <= 2);
    before_unit
        .take(1)
        .any(|word| CLOCKS.contains(&word.as_str()))
}

/// `header.stamp.nanosec`, which is part of a time in a ROS message, and starts again each second.
pub fn names_a_stamp(name: &str) -> bool {
    name.rsplit('.').nth(1) == Some("stamp")
}

/// `/tf.transforms[0].transform.translation.x`, which is of another pair of frames in each message.
pub fn names_a_transform(name: &str) -> bool {
    name.contains("/tf.transforms")
}

/// `pose.covariance[7]`, which says how sure an estimate is.
pub fn names_a_covariance(name: &str) -> bool {
    let array = name.strip_suffix(']').and_then(|it| it.rsplit_once('['));
    array.is_some_and(|(array, _)| ends_in(array.rsplit('.').next().unwrap_or(array), &COVARIANCES))
}

pub fn names_a_counter(name: &str) -> bool {
    ends_in(name, &COUNTERS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_or_a_derivative_is_no_unit() {
        for name in ["q[0]", "y(:,2)", "der(m.v)", "cap.der(T)", "(x)"] {
            assert_eq!(without_unit(name), name);
        }
        assert_eq!(without_unit("rudder(deg)"), "rudder");
    }
}
