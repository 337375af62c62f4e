//! Reads files of which each may fail by itself, as those of a campaign may.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::dataset::Dataset;
use super::disk::DiskFile;
use super::file_set::FileSet;
use crate::data::error::Result;
use crate::data::formats;
use crate::data::samples::LoadedFile;

/// Some files, of which each has been read or has failed by itself.
pub struct ReadFiles {
    /// `None` if all have failed.
    pub dataset: Option<Dataset>,
    /// For each file, the ids of its traces. A trace that is a whole file has an empty one.
    pub ids: Vec<Result<Vec<String>>>,
}

impl FileSet {
    /// Whether some of the files can be read, and some cannot.
    pub fn is_partly_readable(&self) -> bool {
        let mut has_read = false;
        let mut has_failed = false;
        self.waves().into_iter().any(|files| {
            for ids in self.read_each(files).map_or(Vec::new(), |read| read.ids) {
                has_read |= ids.is_ok();
                has_failed |= ids.is_err();
            }
            has_read && has_failed
        })
    }

    /// It fails only if it is cancelled. A single file may be left on disk.
    pub fn read_each(&self, files: Range<usize>) -> Result<ReadFiles> {
        let context = &self.request.context;
        if files.len() == 1 && self.seems_too_large(&self.paths[files.clone()]) {
            let stored = self.read_large(files.start);
            context.checkpoint()?;
            if let Some(read) = stored {
                return Ok(read);
            }
        }

        let paths = self.paths[files.clone()].par_iter();
        let all: Vec<Result<LoadedFile>> = paths
            .map(|path| formats::load(path, &self.request))
            .collect();
        context.checkpoint()?;

        let mut ids = Vec::new();
        let mut loaded = Vec::new();
        let mut stems = Vec::new();
        for (file, stem) in all.into_iter().zip(&self.stems[files]) {
            ids.push(file.map(|file| {
                let own = file.traces.iter().map(|it| it.name.clone()).collect();
                loaded.push(file);
                stems.push(stem.clone());
                own
            }));
        }

        let dataset = (!loaded.is_empty()).then(|| self.in_memory(loaded, &stems));
        Ok(ReadFiles { dataset, ids })
    }

    /// `None` if the file can only be loaded whole.
    fn read_large(&self, index: usize) -> Option<ReadFiles> {
        let spool = Arc::default();
        let file = DiskFile::stored(&self.paths[index], &self.request, &spool).transpose()?;

        Some(match file {
            Ok(file) => ReadFiles {
                ids: vec![Ok(file.roster.names.clone())],
                dataset: Some(self.on_disk(spool, vec![file], &self.stems[index..=index])),
            },
            Err(error) => ReadFiles {
                ids: vec![Err(error)],
                dataset: None,
            },
        })
    }
}
