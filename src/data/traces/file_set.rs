//! The files that a load names. They are read all together, or else a few at a time.

use std::ops::Range;
use std::path::Path;

use super::naming::name_ids;
use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::files::{self, FilePath};
use crate::data::options::{LoadOptions, LoadRequest};

/// A wave is enough to keep the threads busy and to spread the cost of preparing formulas.
const MAX_WAVE_FILES: usize = 64;
const MAX_WAVE_BYTES: usize = 16 << 20;

pub struct FileSet {
    /// What messages call them all.
    pub(super) origin: String,
    pub(super) request: LoadRequest,
    pub(super) paths: Vec<FilePath>,
    /// What tells each file from all the others.
    pub(super) stems: Vec<String>,
}

impl FileSet {
    /// The files of several patterns in their order, each once. A relative one starts at `folder`.
    pub fn find(
        context: &Context,
        folder: &Path,
        patterns: &[String],
        options: &LoadOptions,
    ) -> Result<Self> {
        let origin = match patterns {
            [] => return Err(DataError::unplaced("there is no file to load")),
            [only] => only.clone(),
            [first, rest @ ..] => format!("{first} and {} more", rest.len()),
        };
        let request = LoadRequest::new(context, &origin, options)?;

        let paths = files::find_tables(folder, patterns, &options.id)?;

        Ok(Self {
            origin,
            request,
            stems: files::trace_names(&paths),
            paths,
        })
    }

    pub fn len(&self) -> usize {
        self.paths.len()
    }

    pub fn options(&self) -> &LoadOptions {
        &self.request.options
    }

    pub fn can_be_read_again(&self) -> bool {
        self.paths.iter().all(|path| {
            // A file that is missing is missing each time.
            let is_pipe = path
                .full
                .metadata()
                .is_ok_and(|it| !it.is_file() && !it.is_dir());
            !is_pipe && !path.is_standard_input()
        })
    }

    /// Runs of files that are small together. A large file is a run by itself.
    pub fn waves(&self) -> Vec<Range<usize>> {
        // Samples take a few times the room of their files.
        let max_bytes = MAX_WAVE_BYTES.min(self.request.context.memory().max_at_once() / 4);

        let mut waves: Vec<Range<usize>> = Vec::new();
        let mut bytes = 0usize;
        for (file, path) in self.paths.iter().enumerate() {
            let size = path.version().map_or(0, |version| version.size as usize);
            bytes = bytes.saturating_add(size);
            match waves.last_mut() {
                Some(wave) if wave.len() < MAX_WAVE_FILES && bytes <= max_bytes => wave.end += 1,
                _ => {
                    waves.push(file..file + 1);
                    bytes = size;
                }
            }
        }
        waves
    }

    /// The names that reading all the files would give their traces. One with no ids is one trace.
    pub fn trace_names(&self, ids: Vec<Option<Vec<String>>>) -> Vec<String> {
        // A file that cannot be read must not change the names in the others.
        let mut files: Vec<Vec<String>> = ids.into_iter().map(Option::unwrap_or_default).collect();
        let slots = files.iter_mut().map(|ids| ids.iter_mut().collect());
        name_ids(slots.collect(), &self.stems);

        let mut names = Vec::new();
        for (own, stem) in files.into_iter().zip(&self.stems) {
            if own.is_empty() {
                names.push(stem.clone());
            }
            names.extend(own);
        }
        names
    }
}
