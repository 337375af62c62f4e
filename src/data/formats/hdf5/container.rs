//! The open file, even if it is cut short, and the limits on a damaged one.

use std::cell::Cell;
use std::sync::Arc;

use hdf5_pure::{
    ChunkCacheConfig, Dataset, Error, File, FileAccessProperties, FormatError, Group, Object,
};

use super::source::{PAST_THE_END, Padded, Parts};
use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::files::DataFile;
use crate::data::formats::arrays::{Array, Content, Convention, Listing, Store};

pub struct Container {
    pub context: Context,
    pub parts: Arc<Parts>,
    pub is_cut_short: bool,
    file: File,
    objects: Cell<u64>,
}

impl Container {
    pub fn open(context: &Context, file: DataFile) -> Result<Self> {
        let parts = Arc::new(Parts::new(file));
        let _visit = parts.visit()?;

        let mut opened = open_as(&parts, parts.size());
        let mut is_cut_short = false;
        if let Err(Error::Format(FormatError::TruncatedFile { expected_eof, .. })) = opened {
            opened = open_as(&parts, expected_eof);
            is_cut_short = true;
        }

        Ok(Self {
            context: context.clone(),
            file: opened.map_err(|error| unreadable(&parts.name, &error))?,
            parts: parts.clone(),
            is_cut_short,
            objects: Cell::new(0),
        })
    }

    pub fn root(&self) -> Group {
        self.file.root()
    }

    pub fn check<T>(&self, result: Result<T, Error>) -> Result<T> {
        result.map_err(|error| unreadable(&self.parts.name, &error))
    }

    /// What lay past the cut is left out, and the file's warning covers it.
    pub fn unless_cut_off<T>(&self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if self.is_cut_short && error.message.contains(PAST_THE_END) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Its datasets, and then its groups.
    pub fn members(&self, group: &Group) -> Result<Vec<(String, Object)>> {
        let datasets = self.check(group.iter_datasets())?;
        let datasets = datasets.map(|(name, it)| (name, Object::Dataset(Box::new(it))));
        let groups = self.check(group.iter_groups())?;
        let groups = groups.map(|(name, it)| (name, Object::Group(it)));
        Ok(datasets.chain(groups).collect())
    }

    /// Links may lead round in a circle, or to the same objects by ever more ways.
    pub fn count_object(&self, depth: usize, max_depth: usize) -> Result<()> {
        // An object takes more than this, and so does a link to it.
        const MIN_OBJECT_BYTES: u64 = 8;

        self.context.checkpoint()?;
        self.objects.set(self.objects.get() + 1);
        if depth <= max_depth && self.objects.get() <= self.parts.size() / MIN_OBJECT_BYTES {
            return Ok(());
        }
        let problem = "the links of this file lead round in a circle, or nest too deeply";
        Err(DataError::new(&self.parts.name, problem))
    }

    /// Whether a dataset has at most so many elements, and so may be read at once.
    pub fn is_small(&self, dataset: &Dataset, max_elements: usize) -> Result<bool> {
        const MAX_BYTES: u64 = 1 << 24;

        let elements = product(&self.check(dataset.shape())?);
        let chunk = product(&self.check(dataset.chunk_shape())?.unwrap_or_default());
        let size = self.check(dataset.element_size())?;
        Ok(
            elements <= max_elements as u64
                && elements.max(chunk).saturating_mul(size) <= MAX_BYTES,
        )
    }

    pub fn listing(
        &self,
        arrays: Vec<Array>,
        store: impl Store + 'static,
        convention: Convention,
    ) -> Listing {
        Listing {
            file: self.parts.name.clone(),
            arrays,
            convention,
            is_cut_short: self.is_cut_short,
            store: Box::new(store),
        }
    }
}

pub fn product(lengths: &[u64]) -> u64 {
    lengths.iter().copied().fold(1, u64::saturating_mul)
}

fn open_as(parts: &Arc<Parts>, stated_size: u64) -> Result<File, Error> {
    // Each dataset is read whole, so a cache of chunks would only take room.
    let properties = FileAccessProperties::new().with_chunk_cache(ChunkCacheConfig::disabled());
    let bytes = Padded {
        parts: parts.clone(),
        stated_size,
    };
    File::from_source_with_options(bytes, properties)
}

pub fn unreadable(file: &str, error: &Error) -> DataError {
    let problem = format!("this HDF5 file cannot be read: {}", cause(error));
    DataError::new(file, problem)
}

/// The refusal for one dataset, which need not keep the others from being read.
pub fn refusal(error: &Error) -> Content {
    Content::unreadable(format!("cannot be read: {}", cause(error)))
}

fn cause(error: &Error) -> String {
    match error {
        Error::Format(FormatError::Source(cause)) => cause.clone(),
        Error::Format(cause) => cause.to_string(),
        other => other.to_string(),
    }
}
