//! Each test writes its own files and reads them through the module's interface.

mod clocks;
mod dialects;
mod instruments;
mod layouts;
mod options;
mod parquet;
mod sktime;
mod times;
mod twins;

use tempfile::TempDir;

use super::*;

fn folder(files: &[(&str, &str)]) -> TempDir {
    // The brackets check that the folder is never read as a pattern.
    let folder = tempfile::Builder::new()
        .prefix("data[1]")
        .tempdir()
        .unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// A column by number if the text is one, or else by name.
fn column(text: &str) -> ColumnRef {
    text.parse()
        .map_or_else(|_| ColumnRef::Name(text.into()), ColumnRef::Number)
}

/// Options written as `id=run dt=0.5`.
fn options(text: &str) -> LoadOptions {
    let mut options = LoadOptions::default();
    for option in text.split_whitespace() {
        match option.split_once('=').unwrap() {
            ("id", name) => options.id.push(column(name)),
            ("time", name) => options.time.push(column(name)),
            ("label", name) => options.label = Some(column(name)),
            ("dt", value) => options.dt = value.parse().ok(),
            ("max_gap", value) => options.max_gap = value.parse().ok(),
            ("time_scale", value) => options.time_scale = value.parse().ok(),
            ("layout", "long") => options.layout = Some(Layout::Long),
            ("layout", "columns") => options.layout = Some(Layout::Columns),
            ("layout", "rows") => options.layout = Some(Layout::Rows),
            ("layout", "readings") => options.layout = Some(Layout::Readings),
            ("name", name) => options.name = Some(column(name)),
            ("value", name) => options.value = Some(column(name)),
            ("repeats", "spread") => options.repeats = Some(Repeats::Spread),
            ("repeats", "last") => options.repeats = Some(Repeats::Last),
            ("time_format", format) => options.time_format = Some(format.replace('_', " ")),
            ("header", line) => options.format.header = line.parse().ok(),
            ("skip", lines) => options.format.skip = lines.parse().ok(),
            ("decimal", mark) => options.format.decimal = mark.parse().ok(),
            ("separator", mark) => options.format.separator = mark.bytes().next(),
            ("missing", marks) => {
                options.format.missing = Missing::new(marks.split(',').map(String::from).collect())
            }
            other => panic!("no option {other:?}"),
        }
    }
    options
}

fn load_as(name: &str, text: &str, settings: &str) -> Result<Dataset, DataError> {
    load(folder(&[(name, text)]).path(), name, &options(settings))
}

fn csv(text: &str, settings: &str) -> Dataset {
    load_as("t.csv", text, settings).unwrap_or_else(|error| panic!("{text:?}: {error:?}"))
}

/// Each trace as `time:value` pairs, with `|` between traces and `_` for a gap.
fn show_as(data: &Dataset, name: &str, kind: ColumnKind) -> Result<String, DataError> {
    let column = data.column(&column(name), kind)?;
    let show_trace = |trace| {
        let clock = data.clock(trace);
        assert_eq!(clock.ticks.len(), column.values(trace).len());
        assert!(clock.ticks[0] == 0 && clock.ticks.is_sorted_by(|a, b| a < b));
        let samples = clock
            .ticks
            .iter()
            .zip(column.values(trace))
            .map(|(&tick, value)| {
                let time = crate::base::decimal::shortest(clock.tick.time(tick));
                format!("{time}:{value}").replace("NaN", "_")
            });
        samples.collect::<Vec<_>>().join(" ")
    };
    Ok((0..data.len())
        .map(show_trace)
        .collect::<Vec<_>>()
        .join(" | "))
}

fn show(data: &Dataset, name: &str) -> String {
    show_as(data, name, ColumnKind::Real).unwrap()
}

fn trace_names(data: &Dataset) -> Vec<&str> {
    (0..data.len()).map(|trace| data.name(trace)).collect()
}

#[track_caller]
fn assert_says<T>(result: Result<T, DataError>, parts: &[&str]) {
    let Err(DataError { message, hint }) = result else {
        panic!("no error with {parts:?}")
    };
    let text = format!("{message} {}", hint.unwrap_or_default());
    assert!(
        text.starts_with(parts[0]) && parts.iter().all(|part| text.contains(part)),
        "{text}"
    );
}

/// Checks the error from reading column `x` of `t.csv`.
#[track_caller]
fn assert_refused(text: &str, settings: &str, parts: &[&str]) {
    let data = load_as("t.csv", text, settings);
    assert_says(
        data.and_then(|data| show_as(&data, "x", ColumnKind::Real)),
        parts,
    );
}
