//! Tells which spellings name the same run.
//!
//! A name is sought in three ways, and the first that finds anything counts:
//!
//! ```text
//! as it is                     run7        run7
//! with or without its folders,
//! its extension or its zeros   run7        logs\run7.csv.gz         007    7
//! as a window's trace          run7@2.5    run7.csv
//! ```
//!
//! Two names that both have folders or extensions must agree in them.

use std::collections::HashMap;

/// The distinct names of one table, ready to be sought.
pub struct NameIndex<'a> {
    exact: HashMap<&'a str, usize>,
    paths: Vec<Path<'a>>,
    /// The names that have each stem.
    by_stem: HashMap<&'a str, Vec<usize>>,
}

/// What a name stands for among those of an index.
pub struct Found<'n> {
    /// The name that was found, which for a window is its trace's.
    pub spelling: &'n str,
    /// More than one makes the name ambiguous.
    pub indices: Vec<usize>,
}

struct Path<'a> {
    /// The innermost first.
    folders: Vec<&'a str>,
    stem: &'a str,
    extension: Option<&'a str>,
}

impl<'a> NameIndex<'a> {
    pub fn new(names: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self {
            exact: HashMap::new(),
            paths: Vec::new(),
            by_stem: HashMap::new(),
        };

        for (position, name) in names.enumerate() {
            let path = Path::of(name);
            index.exact.insert(name, position);
            index.by_stem.entry(path.stem).or_default().push(position);
            index.paths.push(path);
        }
        index
    }

    pub fn find<'n>(&self, name: &'n str) -> Found<'n> {
        let indices = match self.exact.get(name) {
            Some(index) => vec![*index],
            None => self.alike(name),
        };

        match name.rsplit_once('@') {
            Some((trace, start)) if indices.is_empty() && start.parse::<f64>().is_ok() => {
                self.find(trace)
            }
            _ => Found {
                spelling: name,
                indices,
            },
        }
    }

    fn alike(&self, name: &str) -> Vec<usize> {
        let path = Path::of(name);
        let candidates = self.by_stem.get(path.stem).into_iter().flatten();
        candidates
            .copied()
            .filter(|index| self.paths[*index].agrees_with(&path))
            .collect()
    }
}

impl<'a> Path<'a> {
    fn of(name: &'a str) -> Self {
        let mut parts = name.trim().rsplit(['/', '\\']);
        let file = parts.next().unwrap_or_default();
        let file = file.strip_suffix(".gz").unwrap_or(file);

        // In `run.1.csv` and `run.left.csv` the first dot starts no extension, so all are cut.
        let mut stem = file;
        while let Some((rest, _)) = stem.rsplit_once('.').filter(|(_, last)| is_extension(last)) {
            stem = rest;
        }

        Self {
            folders: parts.filter(|part| *part != ".").collect(),
            extension: file.get(stem.len() + 1..),
            stem: without_zeros(stem),
        }
    }

    fn agrees_with(&self, other: &Path) -> bool {
        let mut folders = self.folders.iter().zip(&other.folders);
        let extensions_agree = match self.extension.zip(other.extension) {
            Some((own, other)) => own.split('.').zip(other.split('.')).all(|(a, b)| a == b),
            None => true,
        };
        extensions_agree && folders.all(|(own, other)| own == other)
    }
}

fn is_extension(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// `007` and `7.0` are both `7`.
fn without_zeros(stem: &str) -> &str {
    let whole = stem.strip_suffix(".0").unwrap_or(stem);
    if whole.is_empty() || !whole.bytes().all(|byte| byte.is_ascii_digit()) {
        return stem;
    }
    let zeros = whole.bytes().take_while(|byte| *byte == b'0').count();
    &whole[zeros.min(whole.len() - 1)..]
}

#[test]
fn names_are_alike_unless_they_disagree() {
    let names = [
        "7",
        "logs/a/run1.csv",
        "logs/b/run1.csv",
        "v1.2",
        "x.left.csv",
        "C:\\d\\y.csv.gz",
        "0",
    ];
    let index = NameIndex::new(names.into_iter());
    let cases: [(&str, &[usize]); 12] = [
        ("007", &[0]),
        ("7.0", &[0]),
        ("7@2.5", &[0]),
        ("70", &[]),
        ("a/run1", &[1]),
        ("c/run1", &[]),
        ("run1", &[1, 2]),
        ("v1", &[]),
        ("x.left", &[4]),
        ("x.right", &[]),
        ("y", &[5]),
        ("000", &[6]),
    ];

    for (name, expected) in cases {
        assert_eq!(index.find(name).indices, expected, "{name}");
    }
}
