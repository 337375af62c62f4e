//! The files that a session reads, so that it never writes over one.

use std::collections::{BTreeSet, HashMap};
use std::fs::Metadata;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::SystemTime;

use super::files::{Disk, ScriptFile, ScriptReader};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::replace::replace;
use crate::base::table::Table;
use crate::data::traces;
use crate::language::value::Saved;
use crate::mining::Clusters;
use crate::stochastic::Surface;
use crate::stochastic::model::Instance;

/// What is about to be written, as far as that decides whether anything would be lost.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Table(&'a Table),
    Saved(&'a Saved),
    Other,
}

/// Outlasts an input that fails, since a file that could not be loaded is still someone's data.
#[derive(Default)]
pub struct Inputs {
    /// Scripts, imports and models.
    sources: BTreeSet<PathBuf>,
    /// What `load` and `table` have been given.
    loaded: BTreeSet<Pattern>,
    /// What they will be given by the input that is running.
    planned: BTreeSet<Pattern>,
    /// What `open` has read, and the value that it gave.
    opened: Vec<(PathBuf, Opened)>,
    /// The session's own outputs, which it may replace until something else changes them.
    written: HashMap<FileId, Version>,
}

/// Tells a value from every other, without keeping it in memory.
enum Opened {
    Clusters(Weak<Clusters>),
    Surface(Weak<Surface>),
    Policy(Weak<Instance>),
}

impl Opened {
    fn of(value: &Saved) -> Self {
        match value {
            Saved::Clusters(clusters) => Self::Clusters(Arc::downgrade(clusters)),
            Saved::Surface(surface) => Self::Surface(Arc::downgrade(surface)),
            Saved::Policy(instance) => Self::Policy(Arc::downgrade(instance)),
        }
    }

    fn is(&self, value: &Saved) -> bool {
        match (self, Self::of(value)) {
            (Self::Clusters(opened), Self::Clusters(other)) => opened.ptr_eq(&other),
            (Self::Surface(opened), Self::Surface(other)) => opened.ptr_eq(&other),
            (Self::Policy(opened), Self::Policy(other)) => opened.ptr_eq(&other),
            _ => false,
        }
    }
}

/// It is only expanded when a file is about to be replaced, so a load pays nothing for it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pattern {
    folder: PathBuf,
    text: String,
}

impl Pattern {
    fn new(folder: &Path, text: &str) -> Self {
        // The shell may have connected standard input to a file.
        let text = if text == traces::STANDARD_INPUT {
            "/dev/stdin"
        } else {
            text
        };
        Self {
            folder: absolute(folder),
            text: text.into(),
        }
    }

    fn matches(&self, file: &FileId) -> bool {
        traces::matching_paths(&self.folder, &self.text)
            .iter()
            .any(|path| file.is_at(path))
    }
}

/// The same for a file however it is reached, links included.
#[derive(PartialEq, Eq, Hash)]
struct FileId {
    #[cfg(unix)]
    device_and_inode: [u64; 2],
    #[cfg(not(unix))]
    canonical: PathBuf,
}

impl FileId {
    #[cfg(unix)]
    fn of(path: &Path) -> io::Result<Self> {
        use std::os::unix::fs::MetadataExt;

        let metadata = path.metadata()?;
        Ok(Self {
            device_and_inode: [metadata.dev(), metadata.ino()],
        })
    }

    #[cfg(not(unix))]
    fn of(path: &Path) -> io::Result<Self> {
        Ok(Self {
            canonical: path.canonicalize()?,
        })
    }

    fn is_at(&self, path: &Path) -> bool {
        Self::of(path).is_ok_and(|other| other == *self)
    }
}

#[derive(PartialEq)]
struct Version {
    size: u64,
    modified: Option<SystemTime>,
}

impl From<Metadata> for Version {
    fn from(metadata: Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
        }
    }
}

/// A program that embeds a session may change its working folder.
fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into())
}

impl ScriptReader for Inputs {
    fn read(&mut self, path: &Path) -> io::Result<ScriptFile> {
        self.sources.insert(absolute(path));
        Disk.read(path)
    }
}

impl Inputs {
    pub fn note_loaded(&mut self, folder: &Path, pattern: &str) {
        self.loaded.insert(Pattern::new(folder, pattern));
    }

    pub fn note_planned(&mut self, folder: &Path, pattern: &str) {
        self.planned.insert(Pattern::new(folder, pattern));
    }

    pub fn forget_plans(&mut self) {
        self.planned.clear();
    }

    pub fn note_opened(&mut self, path: &Path, value: &Saved) {
        self.opened.push((absolute(path), Opened::of(value)));
    }

    /// Writes a file, unless that would destroy an input.
    pub fn write(
        &mut self,
        context: &Context,
        path: &Path,
        content: Content,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if let Some(reason) = self.reason_to_keep(context, path, content) {
            let message = format!("cannot write {}: {reason}", path.display());
            return Err(Diagnostic::unplaced(message)
                .hint("what it holds would be lost, so write to another file"));
        }

        replace(path, write).map_err(|error| {
            Diagnostic::unplaced(format!("cannot write {}: {error}", path.display()))
        })?;

        // The file was replaced, so it has a new identity.
        if let Ok(file) = FileId::of(path)
            && let Ok(metadata) = path.metadata()
        {
            self.written.insert(file, metadata.into());
        }
        Ok(())
    }

    fn reason_to_keep(
        &self,
        context: &Context,
        path: &Path,
        content: Content,
    ) -> Option<&'static str> {
        // A file that does not exist yet has nothing to lose.
        let file = FileId::of(path).ok()?;
        let version = Version::from(path.metadata().ok()?);

        // The session's own output may be replaced, even if it has loaded it since.
        if self.written.get(&file) == Some(&version) {
            None
        } else if self.sources.iter().any(|source| file.is_at(source)) {
            Some("it was loaded as a script or a model")
        } else if self.loaded.iter().any(|pattern| pattern.matches(&file)) {
            Some("it was loaded as data")
        } else if self.replaces_opened(&file, content) {
            Some("it was opened, and this is not the value that it holds")
        } else if self.planned.iter().any(|pattern| pattern.matches(&file))
            && !is_earlier_output(context, path, content)
        {
            Some("it is loaded later, and does not have the columns of this table")
        } else {
            None
        }
    }

    fn replaces_opened(&self, file: &FileId, content: Content) -> bool {
        // Only the latest `open` knows what the file holds now.
        let Some((_, opened)) = self.opened.iter().rfind(|(path, _)| file.is_at(path)) else {
            return false;
        };
        !matches!(content, Content::Saved(value) if opened.is(value))
    }
}

/// A script that saves a table and then loads it meets its own file when it is run again.
fn is_earlier_output(context: &Context, path: &Path, content: Content) -> bool {
    let Content::Table(table) = content else {
        return false;
    };
    let names = table.columns.iter().map(|(name, _)| name);
    traces::column_names(context, Path::new(""), &path.to_string_lossy())
        .iter()
        .eq(names)
}
