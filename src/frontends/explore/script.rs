//! The script that does what a plan does.

use std::path::{Component, Path, PathBuf};

use super::logs::Source;
use super::plan::Plan;
use crate::base::decimal::shortest;
use crate::data::traces::{ColumnRef, Layout, Repeats, matching_paths};
use crate::language::syntax::quoted;
use crate::logic::{Interpolation, Signal};

/// A list that is longer goes on over several lines.
const LINE_WIDTH: usize = 100;

/// For a script in `folder`, which must exist.
pub fn script(plan: &Plan, folder: &Path, has_anomalies: bool) -> String {
    let mut loads = plan.sources.iter().map(|source| load(source, folder));
    let mut logs = loads.next().unwrap_or_default();
    let merges = loads.map(|load| format!("merge({load})"));
    for call in merges.chain(plan.cut.iter().flat_map(|cut| cut.calls())) {
        logs += &format!("\n    |> {call}");
    }

    let signals = list(plan.signals.iter().map(|it| it.term().reading()));
    let k = plan.k.map_or_else(String::new, |k| format!(", k: {k}"));
    let mut script = format!(
        "{}\nlet logs = {logs}\n\n\
         let behaviours = discover(logs, {signals}{k}) |> candidate(0)\n\
         behaviours\n",
        declarations(plan)
    );
    if has_anomalies {
        script += &format!("anomalies(logs, {signals})\n");
    }
    script + "labels(behaviours)\n"
}

/// Neighbours that are named as their columns are, and are of one type, share a line.
fn declarations(plan: &Plan) -> String {
    let mut signals: Vec<&Signal> = plan.signals.iter().map(|it| &*it.signal).collect();
    signals.dedup_by_key(|signal| signal.name.clone());
    let groups =
        signals.chunk_by(|a, b| origin(a).is_empty() && origin(b).is_empty() && kind(a) == kind(b));

    let mut text = String::new();
    for group in groups {
        let kind = kind(group[0]);
        for names in lines(group.iter().map(|signal| signal.name.clone())) {
            text += &format!("signal {names}: {kind}{}\n", origin(group[0]));
        }
    }
    text
}

fn kind(signal: &Signal) -> &'static str {
    match signal.word {
        Some(_) => "text",
        None if signal.boolean => "bool",
        None if signal.interpolation == Interpolation::Linear => "linear",
        None => "real",
    }
}

fn origin(signal: &Signal) -> String {
    match signal.column_number {
        Some(number) => format!(" from {number}"),
        None if signal.column_name == signal.name => String::new(),
        None => format!(" from {}", quoted(&signal.column_name)),
    }
}

/// Items between commas, as many to a line as fit beside a few other words.
fn lines(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < LINE_WIDTH - 20 => {
                *line += &format!(", {item}")
            }
            _ => lines.push(item),
        }
    }
    lines
}

/// One item stands for itself.
fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    match &lines(items)[..] {
        [only] if count == 1 => only.clone(),
        [only] => format!("[{only}]"),
        lines => format!("[\n    {}\n]", lines.join(",\n    ")),
    }
}

fn column(column: &ColumnRef) -> String {
    match column {
        ColumnRef::Name(name) => quoted(name),
        ColumnRef::Number(number) => number.to_string(),
    }
}

fn columns(columns: &[ColumnRef]) -> Option<String> {
    (!columns.is_empty()).then(|| list(columns.iter().map(column)))
}

fn load(source: &Source, folder: &Path) -> String {
    let options = &source.options;
    let layout = Layout::NAMES
        .into_iter()
        .find(|name| Layout::from_name(name) == options.layout);
    let is_spread = options.repeats == Some(Repeats::Spread);
    let named = [
        ("id", columns(&options.id)),
        ("time", columns(&options.time)),
        ("time_scale", options.time_scale.map(shortest)),
        ("dt", options.dt.map(shortest)),
        ("label", options.label.as_ref().map(column)),
        ("layout", layout.map(quoted)),
        ("name", options.name.as_ref().map(column)),
        ("value", options.value.as_ref().map(column)),
        ("repeats", is_spread.then(|| quoted("spread"))),
        ("max_gap", options.max_gap.map(shortest)),
    ];

    let paths = paths(&source.files, folder);
    let given = named
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}: {}", value?)));
    let arguments = [paths].into_iter().chain(given);
    format!("load({})", lines(arguments).join(",\n    "))
}

/// A glob, if one matches just these files in their order, and else a list.
fn paths(files: &[String], folder: &Path) -> String {
    // A glob's matches come without a leading `./`, so the folder must have none either.
    let folder = &folder.canonicalize().unwrap_or_else(|_| folder.into());
    let paths: Vec<PathBuf> = files.iter().map(|it| seen_from(folder, it)).collect();
    let wanted: Vec<PathBuf> = paths.iter().map(|path| folder.join(path)).collect();

    let mut globs = globs(&paths).into_iter();
    match globs.find(|glob| files.len() > 1 && matching_paths(folder, glob) == wanted) {
        Some(glob) => quoted(&glob),
        None => list(paths.iter().map(|path| quoted(&path.to_string_lossy()))),
    }
}

/// `logs/*.csv` and `logs/**/*.csv`, for the folder that holds all the paths.
fn globs(paths: &[PathBuf]) -> Vec<String> {
    let mut folders = paths[0].ancestors().skip(1);
    let shared = folders.find(|folder| paths.iter().all(|path| path.starts_with(folder)));
    let (Some(shared), Some(extension)) = (shared, paths[0].extension()) else {
        return Vec::new();
    };

    let shared = PathBuf::from(glob::Pattern::escape(&shared.to_string_lossy()));
    let extension = glob::Pattern::escape(&extension.to_string_lossy());
    let globs = ["*", "**/*"].map(|stem| shared.join(format!("{stem}.{extension}")));
    globs.map(|glob| glob.display().to_string()).into()
}

/// A path from the working folder, as one from another. A relative one stays so, and can then be
/// moved together with the script.
fn seen_from(folder: &Path, file: &str) -> PathBuf {
    let file = Path::new(file);
    // The file itself is not resolved, since its trace is named for the link and not for its target.
    let parent = Path::new(".").join(file.parent().unwrap_or(file));
    let (Ok(from), Ok(to), Some(name)) = (
        folder.canonicalize(),
        parent.canonicalize(),
        file.file_name(),
    ) else {
        return file.into();
    };
    if file.is_absolute() {
        return file.into();
    }

    let pairs = from.components().zip(to.components());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    path.join(name)
}
