//! The files that a pattern names, and what their traces are called.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::location::FileVersion;
use super::wildcards::{has_wildcard, matching_files};
use crate::base::natural::natural_key;
use crate::data::error::{DataError, Result};

/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

#[derive(Clone)]
pub struct FilePath {
    pub full: PathBuf,
    /// The path as the user would write it.
    shown: String,
    /// The files of a table that is kept in parts, of which `full` is the first. A plain file has none.
    pub parts: Vec<FilePath>,
    /// What the keys of a partition call its trace.
    trace: Option<String>,
}

impl FilePath {
    pub fn new(folder: &Path, path: &str) -> Self {
        Self {
            full: folder.join(path),
            shown: path.into(),
            parts: Vec::new(),
            trace: None,
        }
    }

    /// There must be a part.
    pub(super) fn of_parts(shown: String, trace: Option<String>, parts: Vec<Self>) -> Self {
        Self {
            full: parts[0].full.clone(),
            shown,
            parts,
            trace,
        }
    }

    /// That of all its parts together.
    pub fn version(&self) -> Option<FileVersion> {
        let mut others = self.parts.iter().skip(1);
        others.try_fold(FileVersion::at(&self.full)?, |all, part| {
            Some(all.with(part.version()?))
        })
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        if self.is_standard_input() {
            "stdin"
        } else {
            &self.shown
        }
    }

    pub fn is_standard_input(&self) -> bool {
        self.shown == STANDARD_INPUT
    }

    /// Says where a relative path led, since it starts at the script and not at the shell.
    pub fn not_found(&self, error: DataError) -> DataError {
        match std::path::absolute(&self.full) {
            Ok(full) if Path::new(&self.shown).is_relative() => {
                error.with_hint(format!("the full path is {}", full.display()))
            }
            _ => error,
        }
    }
}

/// Whether a file has some extension, in any case and before any `.gz`.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    ends_in(&without_gz(path), extension)
}

pub fn without_extension(path: &Path) -> PathBuf {
    without_gz(path).with_extension("")
}

fn without_gz(path: &Path) -> PathBuf {
    if ends_in(path, "gz") {
        path.with_extension("")
    } else {
        path.into()
    }
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The file at `pattern` if there is one, or else its matches as a glob, in natural order.
pub fn find(folder: &Path, pattern: &str) -> Result<Vec<FilePath>> {
    // A file's own name may hold brackets.
    let literal = FilePath::new(folder, pattern);
    if literal.full.exists() || !has_wildcard(pattern) {
        return Ok(vec![literal]);
    }

    let mut paths = glob_matches(folder, pattern)?;
    if paths.is_empty() {
        return Err(literal.not_found(DataError::new(pattern, "no file matches this pattern")));
    }
    paths.sort_by_cached_key(|path| natural_key(&path.shown));
    Ok(paths)
}

fn glob_matches(folder: &Path, pattern: &str) -> Result<Vec<FilePath>> {
    let mut paths = Vec::new();
    for full in matching_files(folder, pattern)? {
        let shown = match full.strip_prefix(folder) {
            Ok(relative) if Path::new(pattern).is_relative() => relative,
            _ => &full,
        };
        let shown = shown.to_string_lossy().into_owned();
        paths.push(FilePath {
            full,
            ..FilePath::new(folder, &shown)
        });
    }
    Ok(paths)
}

/// Each file's stem, with as much of its path as it takes to tell the files apart.
pub fn trace_names(paths: &[FilePath]) -> Vec<String> {
    let by_keys: Option<Vec<String>> = paths.iter().map(|path| path.trace.clone()).collect();
    if let Some(names) = by_keys.filter(|names| are_distinct(names)) {
        return names;
    }

    let depths = paths
        .iter()
        .map(|path| Path::new(&path.shown).iter().count());

    for depth in 1..=depths.max().unwrap_or(0) {
        let stems: Vec<String> = paths
            .iter()
            .map(|path| last_parts(&without_extension(Path::new(path.name())), depth))
            .collect();
        if are_distinct(&stems) {
            return stems;
        }

        // `run.csv` and `run.txt` differ only in their extensions.
        let names: Vec<String> = paths
            .iter()
            .map(|path| last_parts(Path::new(&path.shown), depth))
            .collect();
        if are_distinct(&names) {
            return names;
        }
    }
    paths.iter().map(|path| path.shown.clone()).collect()
}

fn last_parts(path: &Path, count: usize) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts[parts.len().saturating_sub(count)..].join("/")
}

fn are_distinct(names: &[String]) -> bool {
    names.iter().collect::<HashSet<_>>().len() == names.len()
}
