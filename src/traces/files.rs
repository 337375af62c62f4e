//! Finds the files that a pattern names, and reads their text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::DataError;
use crate::progress::checkpoint;

pub struct FilePath {
    pub full: PathBuf,
    /// The path as the user would write it.
    shown: String,
}

impl FilePath {
    pub fn new(folder: &Path, path: &str) -> Self {
        Self { full: folder.join(path), shown: path.into() }
    }
}

pub struct TextFile {
    pub name: String,
    pub text: String,
}

impl TextFile {
    /// `file:line` for a byte offset. A line ends in LF, CR LF or CR.
    pub fn place(&self, offset: usize) -> String {
        let bytes = self.text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[..offset]);
        let line = 1 + ends.filter(|&end| !bytes[end..].starts_with(b"\r\n")).count();
        format!("{}:{line}", self.name)
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        Path::new(&self.name).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    pub fn no_rows(&self) -> DataError {
        DataError::new(&self.name, "the file has no rows of data")
    }

    /// Refuses to pad short rows out to far more cells than the file has bytes.
    pub fn check_padding(&self, rows: usize, columns: usize) -> Result<(), DataError> {
        if rows.saturating_mul(columns) <= 16 * self.text.len() + (1 << 24) {
            return Ok(());
        }
        let problem = format!("there are {columns} columns, but nearly all their cells are absent");
        Err(DataError::new(&self.name, problem))
    }
}

/// The file at `pattern` if there is one, or else its matches as a glob, in natural order.
pub fn find(folder: &Path, pattern: &str) -> Result<Vec<FilePath>, DataError> {
    let literal = FilePath::new(folder, pattern);
    if literal.full.exists() || !pattern.contains(['*', '?', '[']) {
        return Ok(vec![literal]);
    }
    let anchored = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..Default::default() };
    let matches = glob::glob_with(&anchored.to_string_lossy(), options)
        .map_err(|error| DataError::new(pattern, format!("not a valid pattern: {}", error.msg)))?;
    let mut paths = Vec::new();
    for found in matches {
        let full = found.map_err(|error| DataError::new(pattern, error))?;
        if !full.is_dir() {
            let relative =
                full.strip_prefix(folder).ok().filter(|_| Path::new(pattern).is_relative());
            let shown = relative.unwrap_or(&full).to_string_lossy().into_owned();
            paths.push(FilePath { full, shown });
        }
    }
    if paths.is_empty() {
        return Err(looked_in(&literal, DataError::new(pattern, "no file matches this pattern")));
    }
    paths.sort_by_cached_key(|path| natural_key(&path.shown));
    Ok(paths)
}

fn looked_in(path: &FilePath, error: DataError) -> DataError {
    match std::path::absolute(&path.full) {
        Ok(full) if Path::new(&path.shown).is_relative() => {
            error.with_hint(format!("the full path is {}", full.display()))
        }
        _ => error,
    }
}

/// Pads each run of digits with zeros, so that `run2` sorts before `run10`.
fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + 32usize.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}

/// Each file's stem, with as much of its path as it takes to tell the files apart.
pub fn trace_names(paths: &[FilePath]) -> Vec<String> {
    let tail = |path: &Path, depth: usize| {
        let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
        parts[parts.len().saturating_sub(depth)..].join("/")
    };
    let deepest = paths.iter().map(|path| Path::new(&path.shown).iter().count()).max();
    for depth in 1..=deepest.unwrap_or(0) {
        let stem = |path: &FilePath| tail(&Path::new(&path.shown).with_extension(""), depth);
        let name = |path: &FilePath| tail(Path::new(&path.shown), depth);
        for names in [paths.iter().map(stem).collect::<Vec<_>>(), paths.iter().map(name).collect()]
        {
            if names.iter().collect::<HashSet<_>>().len() == names.len() {
                return names;
            }
        }
    }
    paths.iter().map(|path| path.shown.clone()).collect()
}

pub fn read(path: &FilePath) -> Result<TextFile, DataError> {
    checkpoint();
    let name = path.shown.clone();
    let unreadable = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound => looked_in(path, DataError::new(&name, "no such file")),
        _ => DataError::new(&name, format!("the file cannot be read: {error}")),
    };
    let metadata = path.full.metadata().map_err(unreadable)?;
    if metadata.is_dir() {
        let pattern = Path::new(&name).join("*.csv");
        return Err(DataError::new(&name, "this is a folder, not a file").with_hint(format!(
            "name its files with a pattern, such as \"{}\"",
            pattern.display()
        )));
    }
    // A device or a pipe may never end.
    if !metadata.is_file() {
        return Err(DataError::new(&name, "this is not a regular file"));
    }
    let mut bytes = std::fs::read(&path.full).map_err(unreadable)?;
    let text = match encoding_rs::UTF_8.decode(&bytes).0 {
        Cow::Owned(text) => text,
        // The bytes are the text already, after any byte-order mark, so they need no copy.
        Cow::Borrowed(text) => {
            let mark = bytes.len() - text.len();
            bytes.drain(..mark);
            String::from_utf8(bytes).map_err(|error| DataError::new(&name, error))?
        }
    };
    if text.bytes().take(256).filter(|&byte| byte == 0).count() > 2 {
        return Err(DataError::new(&name, "this is not a text file")
            .with_hint("unpack or export it as CSV, in UTF-8"));
    }
    Ok(TextFile { name, text })
}
