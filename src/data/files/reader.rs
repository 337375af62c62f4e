//! Reads parts of a file, wherever its bytes are.

use std::fs::File;
use std::io::{self, BufReader, Read};

use bytes::Bytes;

use super::location::Location;
use crate::data::error::{DataError, Result};

pub struct Reader<'a> {
    /// What messages call the file.
    pub name: &'a str,
    pub size: u64,
    source: Source<'a>,
}

enum Source<'a> {
    /// Neighbouring reads are often small, and the buffer serves them.
    Disk {
        file: BufReader<File>,
        position: u64,
    },
    Memory(&'a Bytes),
}

impl<'a> Reader<'a> {
    pub fn open(name: &'a str, location: &'a Location) -> Result<Self> {
        let source = match location {
            Location::Disk(file) => Source::Disk {
                file: BufReader::new(file.reopen().map_err(|error| unreadable(name, error))?),
                position: 0,
            },
            Location::Memory(bytes) => Source::Memory(bytes),
        };
        Ok(Self {
            name,
            size: location.size(),
            source,
        })
    }

    /// So many bytes, or fewer if the file ends first.
    pub fn read(&mut self, offset: u64, length: u64) -> Result<Bytes> {
        let start = offset.min(self.size);
        let length = length.min(self.size - start);
        let (file, position) = match &mut self.source {
            Source::Disk { file, position } => (file, position),
            Source::Memory(bytes) => {
                return Ok(bytes.slice(start as usize..(start + length) as usize));
            }
        };

        let distance = start as i64 - *position as i64;
        *position = start + length;
        let bytes = read_at(file, distance, length as usize);
        bytes.map_err(|error| unreadable(self.name, error))
    }
}

fn read_at(file: &mut BufReader<File>, distance: i64, length: usize) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length)?;

    file.seek_relative(distance)?;
    if file.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes.into())
}

pub(super) fn unreadable(name: &str, error: io::Error) -> DataError {
    DataError::new(name, format!("the file cannot be read: {error}"))
}

pub(super) fn cannot_unpack(name: &str, error: io::Error) -> DataError {
    DataError::new(name, format!("the file cannot be unpacked: {error}"))
}
