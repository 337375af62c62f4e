//! Each test writes its own files and reads them through the module's interface.

mod clocks;
mod contexts;
mod damage;
mod dialects;
mod instruments;
mod layouts;
mod logs;
mod options;
mod parquet;
mod sktime;
mod slices;
mod stored;
mod times;

use std::path::Path;

use tempfile::TempDir;

use super::*;
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::table::Table;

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
            ("layout", name) => options.layout = Some(Layout::from_name(name).unwrap()),
            ("name", name) => options.name = Some(column(name)),
            ("value", name) => options.value = Some(column(name)),
            ("repeats", name) => options.repeats = Some(Repeats::from_name(name).unwrap()),
            // Spaces part the options, so `_` stands for one in a format.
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

fn load_in(folder: &Path, pattern: &str, options: &LoadOptions) -> Result<Dataset, DataError> {
    load(&Context::default(), folder, pattern, options)
}

fn table_in(folder: &Path, path: &str) -> Result<Table, DataError> {
    read_table(&Context::default(), folder, path, &Format::default())
}

fn load_as(name: &str, text: &str, settings: &str) -> Result<Dataset, DataError> {
    load_in(folder(&[(name, text)]).path(), name, &options(settings))
}

fn csv(text: &str, settings: &str) -> Dataset {
    load_as("t.csv", text, settings).unwrap_or_else(|error| panic!("{text:?}: {error:?}"))
}

/// Each trace as `time:value` pairs, with `|` between traces and `_` for a gap.
fn show_as(data: &Dataset, name: &str, kind: ColumnKind) -> Result<String, DataError> {
    let column = data.column(&column(name), kind)?;
    let traces = (0..data.len()).map(|trace| show_trace(data.clock(trace), column.values(trace)));
    Ok(traces.collect::<Vec<_>>().join(" | "))
}

fn show_trace(clock: &Clock, values: &[f64]) -> String {
    // Every test that looks at a trace also checks what all engines rely on.
    assert_eq!(clock.ticks.len(), values.len());
    assert!(clock.ticks[0] == 0 && clock.ticks.is_sorted_by(|a, b| a < b));

    let samples = clock.ticks.iter().zip(values).map(|(&tick, value)| {
        let time = shortest(clock.tick.time(tick));
        format!("{time}:{value}").replace("NaN", "_")
    });
    samples.collect::<Vec<_>>().join(" ")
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
