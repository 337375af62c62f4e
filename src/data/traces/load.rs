//! Reads the files that a path or a pattern names.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::dataset::Dataset;
use super::disk::{DiskFile, DiskFiles};
use super::file_set::FileSet;
use super::naming::name_traces;
use crate::base::context::Context;
use crate::base::table::Table;
use crate::data::error::{Result, in_order};
use crate::data::files::{self, FilePath, FileVersion, Spool};
use crate::data::formats;
use crate::data::options::{Format, LoadOptions, LoadRequest};
use crate::data::samples::LoadedFile;

/// About what a packed file grows by. It only decides how many are opened together.
const GROWTH: usize = 8;
/// Files that would fit even if they grew by this much are not looked into first.
const MAX_GROWTH: usize = 128;

/// Reads the file at `pattern`, or every file that it matches. A relative one starts at `folder`.
pub fn load(
    context: &Context,
    folder: &Path,
    pattern: &str,
    options: &LoadOptions,
) -> Result<Dataset> {
    load_all(context, folder, &[pattern.into()], options)
}

/// Reads the files of several patterns in their order, each file once.
pub fn load_all(
    context: &Context,
    folder: &Path,
    patterns: &[String],
    options: &LoadOptions,
) -> Result<Dataset> {
    FileSet::find(context, folder, patterns, options)?.read()
}

impl FileSet {
    /// Fails on the first file that cannot be read.
    pub fn read(&self) -> Result<Dataset> {
        let memory = self.request.context.memory();
        if self.seems_too_large(&self.paths) {
            return self.read_to_disk(Vec::new());
        }

        // Only reading a file shows what it takes, so they are read in groups and the total is watched.
        let mut held: Vec<VersionedFile> = Vec::new();
        let mut bytes = 0;
        for group in self.groups(&Vec::from_iter(&self.paths)) {
            let files = self.load_group(group)?;
            bytes += files.iter().map(|it| it.file.bytes()).sum::<usize>();
            held.extend(files);

            if self.paths.len() > 1 && !memory.holds_files(bytes) {
                let files = held.into_iter().map(VersionedFile::without_samples);
                return self.read_to_disk(files.collect());
            }
        }
        Ok(self.in_memory(held.into_iter().map(|it| it.file).collect(), &self.stems))
    }

    /// Whether some files would outgrow memory, going by the start of the largest.
    pub(super) fn seems_too_large(&self, paths: &[FilePath]) -> bool {
        let context = &self.request.context;
        let memory = context.memory();
        let total: usize = paths.iter().map(size).sum();
        if memory.holds_files(total.saturating_mul(MAX_GROWTH)) {
            return false;
        }

        let largest = paths.iter().max_by_key(|path| size(path));
        let Some((largest, bytes)) =
            largest.and_then(|path| Some((path, formats::loaded_bytes(context, path)?)))
        else {
            return false;
        };
        match paths {
            [_] => !memory.holds_file(bytes),
            _ => !memory.holds_files((bytes as f64 * total as f64 / size(largest) as f64) as usize),
        }
    }

    /// `loaded` has the first files, if those have been loaded whole already.
    fn read_to_disk(&self, loaded: Vec<DiskFile>) -> Result<Dataset> {
        let spool = Arc::default();
        let memory = self.request.context.memory();
        let mut files = memory.side_by_side(&self.paths, 8 * memory.block_bytes(), |path| {
            DiskFile::stored(path, &self.request, &spool)
        })?;

        // A single file would have to be held whole by each query, so dropping it gains nothing.
        if let [None] = files[..] {
            let file = formats::load(&self.paths[0], &self.request)?;
            return Ok(self.in_memory(vec![file], &self.stems));
        }

        for (slot, whole) in files.iter_mut().zip(loaded) {
            slot.get_or_insert(whole);
        }
        let unread = self.paths.iter().zip(&files).filter(|(_, it)| it.is_none());
        let unread: Vec<&FilePath> = unread.map(|(path, _)| path).collect();
        let mut slots = files.iter_mut().filter(|slot| slot.is_none());
        for group in self.groups(&unread) {
            for (file, slot) in self.load_group(group)?.into_iter().zip(&mut slots) {
                *slot = Some(file.without_samples());
            }
        }
        Ok(self.on_disk(spool, files.into_iter().flatten().collect(), &self.stems))
    }

    fn load_group<'a>(&self, paths: &[&'a FilePath]) -> Result<Vec<VersionedFile<'a>>> {
        in_order(paths.par_iter().map(|path| {
            Ok(VersionedFile {
                version: path.version(),
                file: formats::load(path, &self.request)?,
                path,
            })
        }))
    }

    /// Splits some files into runs that fit in memory together. A larger file is a run by itself.
    fn groups<'a, 'b>(&self, paths: &'a [&'b FilePath]) -> Vec<&'a [&'b FilePath]> {
        let memory = self.request.context.memory();
        let mut groups = Vec::new();
        let mut start = 0;
        let mut total = 0usize;
        for (index, path) in paths.iter().enumerate() {
            let bytes = size(path).saturating_mul(GROWTH);
            total = total.saturating_add(bytes);
            // Asking the system for its memory takes time, which a single file is spared.
            if index > start && total > memory.max_at_once() {
                groups.push(&paths[start..index]);
                start = index;
                total = bytes;
            }
        }

        if start < paths.len() {
            groups.push(&paths[start..]);
        }
        groups
    }

    /// There is a stem for each file.
    pub(super) fn in_memory(&self, mut files: Vec<LoadedFile>, stems: &[String]) -> Dataset {
        let LoadRequest {
            context, options, ..
        } = &self.request;
        name_traces(files.iter_mut().map(|file| &mut file.traces), stems);
        Dataset::of_files(context, &self.origin, files, options)
    }

    pub(super) fn on_disk(
        &self,
        spool: Arc<Spool>,
        files: Vec<DiskFile>,
        stems: &[String],
    ) -> Dataset {
        let files = DiskFiles::new(self.request.clone(), spool, files, stems);
        Dataset::on_disk(&self.origin, files)
    }
}

fn size(path: &FilePath) -> usize {
    path.version().map_or(0, |version| version.size as usize)
}

/// A file, and the version that it had before it was read.
struct VersionedFile<'a> {
    path: &'a FilePath,
    version: Option<FileVersion>,
    file: LoadedFile,
}

impl VersionedFile<'_> {
    fn without_samples(self) -> DiskFile {
        DiskFile::of_loaded(self.file, self.path, self.version)
    }
}

/// A plain table, whose rows are not samples in time. An unnamed column is `x` and its number.
pub fn read_table(context: &Context, folder: &Path, path: &str, format: &Format) -> Result<Table> {
    formats::read_table(context, &files::find_table(folder, path), path, format)
}

/// The names of the columns in the first file that a pattern matches, from its first few lines.
///
/// This is for completion, which has no use for an error: whatever cannot be read has no columns.
pub fn column_names(context: &Context, folder: &Path, pattern: &str) -> Vec<String> {
    let paths = files::find(folder, pattern).unwrap_or_default();
    // Looking into a pipe would take its data from the load that follows.
    let first = paths
        .iter()
        .find(|path| !path.is_standard_input() && path.full.is_file());
    first
        .and_then(|path| formats::column_names(context, path).ok())
        .unwrap_or_default()
}
