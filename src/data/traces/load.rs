//! Reads the files that a path or a pattern names.

use std::path::Path;

use rayon::prelude::*;

use super::dataset::Dataset;
use super::disk::{self, DiskFiles, FileSize, VersionedPath};
use super::file_set::FileSet;
use super::naming::name_traces;
use crate::base::context::Context;
use crate::base::table::Table;
use crate::data::error::{Result, in_order};
use crate::data::files;
use crate::data::formats;
use crate::data::options::{Format, LoadOptions, LoadRequest};
use crate::data::samples::{LoadedFile, Trace};

/// About what a packed file grows by. It only decides how many are opened together.
const GROWTH: usize = 8;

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
        let Self {
            origin,
            request,
            stems,
            ..
        } = self;
        let LoadRequest {
            context, options, ..
        } = request;
        let paths: Vec<VersionedPath> =
            self.paths.iter().cloned().map(VersionedPath::now).collect();

        // Only reading a file shows what it takes, so they are read in groups and the total is watched.
        let mut progress = Progress::default();
        for group in disk::groups(context, &paths, estimated_bytes) {
            for file in in_order(
                group
                    .par_iter()
                    .map(|source| formats::load(&source.path, request)),
            )? {
                progress.add(file);
            }
            // A single file would have to be held whole by each query, so dropping it gains nothing.
            if paths.len() > 1 && progress.bytes > context.memory().max_resident() {
                progress.drop_samples();
            }
        }

        if progress.dropped.is_empty() {
            name_traces(progress.held.iter_mut().map(|file| &mut file.traces), stems);
            return Ok(Dataset::of_files(context, origin, progress.held, options));
        }
        name_traces(&mut progress.dropped, stems);
        let files = DiskFiles::new(
            request.clone(),
            paths,
            progress.sizes,
            progress.column_names,
        );
        Ok(Dataset::on_disk(origin, progress.dropped, files))
    }
}

fn estimated_bytes(source: &VersionedPath) -> usize {
    source
        .version
        .map_or(0, |version| version.size as usize * GROWTH)
}

/// The files of a load that have been read so far.
#[derive(Default)]
struct Progress {
    /// The traces of the first files, if the load has outgrown memory.
    dropped: Vec<Vec<Trace>>,
    held: Vec<LoadedFile>,
    sizes: Vec<FileSize>,
    /// Of all the files. It never falls, so once any are dropped, all are.
    bytes: usize,
    /// Those of the first file.
    column_names: Vec<String>,
}

impl Progress {
    fn add(&mut self, file: LoadedFile) {
        if self.sizes.is_empty() {
            self.column_names = file.columns.names().to_vec();
        }

        let size = FileSize::of(&file);
        self.bytes += size.bytes;
        self.sizes.push(size);
        self.held.push(file);
    }

    fn drop_samples(&mut self) {
        for mut file in self.held.drain(..) {
            for trace in &mut file.traces {
                trace.timeline.keep_ends();
            }
            self.dropped.push(file.traces);
        }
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
