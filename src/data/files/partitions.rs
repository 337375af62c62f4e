//! Tables that are kept as many Parquet files, in folders named for their keys as Hive names them.
//!
//! ```text
//! logs/run=7/day=1/part-0.parquet     with no id, the traces are 7/1, 7/2 and 8/1
//! logs/run=7/day=1/part-1.parquet     with `id: "run"`, they are 7 and 8
//! logs/run=7/day=2/part-0.parquet
//! logs/run=8/day=1/part-0.parquet
//! ```
//!
//! The files that make up whole traces are gathered into one `FilePath`, and are read as one file.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::paths::{FilePath, find, has_extension};
use crate::data::error::Result;
use crate::data::options::ColumnRef;

/// What the folder of the rows with no value in a key is called.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// What the files of a table are called, apart from their numbers.
const PART_WORDS: [&str; 5] = ["part", "data", "chunk", "batch", "shard"];

pub struct PartitionKey {
    pub name: String,
    pub value: Option<String>,
}

/// The files that will be read as one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Group {
    root: PathBuf,
    /// The values of the keys that tell it from the other groups of its root.
    values: Vec<Option<String>>,
}

/// The files of several patterns in their order, each once, with the parts of a table gathered.
/// A folder stands for the Parquet files in it.
pub fn find_tables(folder: &Path, patterns: &[String], id: &[ColumnRef]) -> Result<Vec<FilePath>> {
    let mut paths = Vec::new();
    let mut named_roots = HashSet::new();
    for pattern in patterns {
        match files_in_folder(folder, pattern) {
            Some(files) => {
                let keyed = files.iter().filter(|file| !partition_keys(file).is_empty());
                named_roots.extend(keyed.map(root));
                paths.extend(files);
            }
            None => paths.extend(find(folder, pattern)?),
        }
    }

    let mut seen = HashSet::new();
    paths.retain(|path| !is_bookkeeping(path) && seen.insert(path.full.clone()));

    let mut by_root: HashMap<PathBuf, Vec<&FilePath>> = HashMap::new();
    for path in paths.iter().filter(|path| is_parquet(path)) {
        by_root.entry(root(path)).or_default().push(path);
    }
    let is_folder_named = patterns.iter().any(|pattern| folder.join(pattern).is_dir());
    let tables: HashSet<PathBuf> = by_root
        .into_iter()
        .filter(|(root, files)| named_roots.contains(root) || are_parts(files, id, is_folder_named))
        .map(|(root, _)| root)
        .collect();

    Ok(gathered(paths, &tables, id))
}

/// The files that `load` would read. A pattern that it would refuse has none.
pub fn matching_paths(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let paths = files_in_folder(folder, pattern).or_else(|| find(folder, pattern).ok());
    paths.into_iter().flatten().map(|path| path.full).collect()
}

/// The one table that a path names, whether it is a file, or a folder or a glob of Parquet files.
pub fn find_table(folder: &Path, pattern: &str) -> FilePath {
    let mut files = files_in_folder(folder, pattern)
        .unwrap_or_else(|| find(folder, pattern).unwrap_or_default());
    files.retain(|file| !is_bookkeeping(file));

    let is_plain =
        matches!(&files[..], [only] if only.name() == pattern && partition_keys(only).is_empty());
    if is_plain || files.is_empty() || !files.iter().all(is_parquet) {
        return FilePath::new(folder, pattern);
    }
    FilePath::of_parts(pattern.into(), None, files)
}

/// The folders just above a file that are named `key=value`, the outermost first.
pub fn partition_keys(path: &FilePath) -> Vec<PartitionKey> {
    let folders = Path::new(path.name()).iter().rev().skip(1);
    let mut keys: Vec<PartitionKey> = folders.map_while(|folder| key(folder.to_str()?)).collect();
    keys.reverse();
    keys
}

fn key(folder: &str) -> Option<PartitionKey> {
    let (name, value) = folder
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())?;
    Some(PartitionKey {
        name: unescaped(name),
        value: (value != NULL).then(|| unescaped(value)),
    })
}

fn unescaped(text: &str) -> String {
    percent_encoding::percent_decode_str(text)
        .decode_utf8_lossy()
        .into()
}

fn files_in_folder(folder: &Path, pattern: &str) -> Option<Vec<FilePath>> {
    if !folder.join(pattern).is_dir() {
        return None;
    }

    let everything = Path::new(&glob::Pattern::escape(pattern)).join("**/*");
    let mut files = find(folder, &everything.to_string_lossy()).ok()?;
    // Writers keep unfinished work and their own records under such names.
    files.retain(|file| {
        let inner = file
            .full
            .strip_prefix(folder.join(pattern))
            .unwrap_or(Path::new(""));
        let mut names = inner.iter().map(|name| name.to_string_lossy());
        is_parquet(file) && !names.any(|name| name.starts_with('_') && !name.contains('='))
    });
    (!files.is_empty()).then_some(files)
}

fn is_parquet(path: &FilePath) -> bool {
    has_extension(&path.full, "parquet") || has_extension(&path.full, "pq")
}

/// Such as the `_SUCCESS` that Spark leaves in a partition.
fn is_bookkeeping(path: &FilePath) -> bool {
    file_name(path).starts_with('_') && !is_parquet(path) && !partition_keys(path).is_empty()
}

fn file_name(path: &FilePath) -> &str {
    path.name().rsplit(['/', '\\']).next().unwrap_or_default()
}

/// The folder above all the keys.
fn root(path: &FilePath) -> PathBuf {
    let mut folders = Path::new(path.name()).ancestors().skip(1);
    folders
        .nth(partition_keys(path).len())
        .unwrap_or(Path::new(""))
        .into()
}

/// Files with names of their own, as in `day=1/pump.parquet`, are logs that have merely been filed by a key.
fn are_parts(files: &[&FilePath], id: &[ColumnRef], is_folder_named: bool) -> bool {
    let keys = partition_keys(files[0]);
    if keys.is_empty() {
        // Spark writes a table with no keys as a folder of parts. A glob of them is a trace for each.
        return is_folder_named && files.iter().all(|file| file_name(file).starts_with("part"));
    }

    let are_alike = files.len() > 1
        && files
            .iter()
            .all(|file| file_name(file) == file_name(files[0]));
    are_alike
        || keys.iter().any(|key| is_id(key, id))
        || files.iter().all(|file| is_named_as_part(file_name(file)))
}

/// As in `part-0.parquet`, `data_0.parquet`, `00000000.parquet` and `5e5160fe-0.parquet`.
fn is_named_as_part(name: &str) -> bool {
    const MIN_NUMBER_LENGTH: usize = 8;

    let first_word = name.split(['-', '_', '.']).next().unwrap_or_default();
    let is_number = first_word.bytes().all(|byte| byte.is_ascii_hexdigit());
    PART_WORDS.contains(&first_word.trim_end_matches(char::is_numeric))
        || (is_number && (first_word.len() >= MIN_NUMBER_LENGTH || first_word == "0"))
}

fn is_id(key: &PartitionKey, id: &[ColumnRef]) -> bool {
    let mut names = id.iter().filter_map(ColumnRef::name);
    names.any(|name| name.eq_ignore_ascii_case(&key.name))
}

/// Each group stands where its first file did. `tables` has the roots whose files are parts.
fn gathered(paths: Vec<FilePath>, tables: &HashSet<PathBuf>, id: &[ColumnRef]) -> Vec<FilePath> {
    let mut groups: Vec<(Option<Group>, Vec<FilePath>)> = Vec::new();
    let mut positions = HashMap::new();
    for path in paths {
        if !is_parquet(&path) || !tables.contains(&root(&path)) {
            groups.push((None, vec![path]));
            continue;
        }

        // With no id, every key tells traces apart.
        let telling = partition_keys(&path)
            .into_iter()
            .filter(|key| id.is_empty() || is_id(key, id));
        let group = Group {
            root: root(&path),
            values: telling.map(|key| key.value).collect(),
        };
        let position = *positions.entry(group.clone()).or_insert(groups.len());
        if position == groups.len() {
            groups.push((Some(group), Vec::new()));
        }
        groups[position].1.push(path);
    }

    let paths = groups.into_iter().map(|(group, mut files)| match group {
        Some(group) => group.path(files),
        None if is_parquet(&files[0]) && !partition_keys(&files[0]).is_empty() => {
            FilePath::of_parts(files[0].name().into(), None, files)
        }
        None => files.remove(0),
    });
    paths.collect()
}

impl Group {
    fn path(self, files: Vec<FilePath>) -> FilePath {
        // Messages name the innermost folder that holds all the parts.
        let mut folders = Path::new(files[0].name()).ancestors().skip(1);
        let shared = folders.find(|folder| {
            files
                .iter()
                .all(|file| Path::new(file.name()).starts_with(folder))
        });
        let shown = shared
            .filter(|folder| *folder != Path::new(""))
            .unwrap_or(Path::new("."));

        let values: Vec<&str> = self
            .values
            .iter()
            .map(|value| value.as_deref().unwrap_or("null"))
            .collect();
        let trace = (!values.is_empty()).then(|| values.join("/"));
        FilePath::of_parts(shown.to_string_lossy().into(), trace, files)
    }
}
