//! Gives the crate the bytes of a file, which may be far larger than memory.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::{Arc, Mutex, MutexGuard};

use hdf5_pure::{FormatError, Source};

use super::patches::{clear_write_mark, lower_layout_version};
use crate::base::memory::locked;
use crate::data::error::{DataError, Result};
use crate::data::files::{DataFile, Location};

pub const PAST_THE_END: &str = "it ends before the data that it refers to";

/// The crate keeps its source for as long as any dataset, so the file is open only during a `Visit`.
/// A pattern may match more files than can be open at once.
pub struct Parts {
    pub name: String,
    pub location: Location,
    open: Mutex<Option<OpenFile>>,
}

struct OpenFile {
    reader: BufReader<File>,
    position: u64,
}

pub struct Visit<'a>(&'a Parts);

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        *self.0.lock() = None;
    }
}

impl Parts {
    pub fn new(file: DataFile) -> Self {
        Self {
            name: file.name().into(),
            location: file.into_location(),
            open: Mutex::new(None),
        }
    }

    pub fn size(&self) -> u64 {
        self.location.size()
    }

    /// Fails if the file has changed since it was loaded.
    pub fn visit(&self) -> Result<Visit<'_>> {
        self.copy(0, &mut []).map_err(|error| {
            DataError::new(&self.name, format!("the file cannot be read: {error}"))
        })?;
        Ok(Visit(self))
    }

    fn copy(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let disk = match &self.location {
            Location::Disk(disk) => disk,
            Location::Memory(bytes) => return (&bytes[offset as usize..]).read_exact(buffer),
        };

        // A read that fails leaves the file closed, since its position is then unknown.
        let mut open = self.lock();
        let mut file = match open.take() {
            Some(file) => file,
            None => OpenFile {
                reader: BufReader::new(disk.reopen()?),
                position: 0,
            },
        };
        file.reader
            .seek_relative(offset as i64 - file.position as i64)?;
        file.reader.read_exact(buffer)?;
        file.position = offset + buffer.len() as u64;
        *open = Some(file);
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Option<OpenFile>> {
        locked(&self.open)
    }
}

/// The crate refuses a file that is shorter than its header says, so it
/// may be told that length, and fails only on reading what is not there.
pub struct Padded {
    pub parts: Arc<Parts>,
    pub stated_size: u64,
}

impl Padded {
    fn check_range(&self, offset: u64, length: usize) -> Result<(), FormatError> {
        if offset.saturating_add(length as u64) > self.parts.size() {
            return Err(FormatError::Source(PAST_THE_END.into()));
        }
        Ok(())
    }
}

impl Source for Padded {
    fn len(&self) -> u64 {
        self.stated_size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        self.check_range(offset, buffer.len())?;
        let read = self.parts.copy(offset, buffer);
        read.map_err(|error| FormatError::Source(error.to_string()))
    }

    fn read_exact_at(&self, offset: u64, length: usize) -> Result<Vec<u8>, FormatError> {
        self.check_range(offset, length)?;
        let mut buffer = vec![0; length];
        self.read_at(offset, &mut buffer)?;
        Ok(buffer)
    }

    fn read_metadata_at(&self, offset: u64, length: usize) -> Result<Vec<u8>, FormatError> {
        let mut bytes = self.read_exact_at(offset, length)?;
        lower_layout_version(&mut bytes);
        clear_write_mark(&mut bytes);
        Ok(bytes)
    }
}
