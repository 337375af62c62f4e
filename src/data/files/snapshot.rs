//! All the bytes of a file or a stream, as they were at one moment.
//!
//! A logger may still be writing. A file that only grows is read as far as it had come, and one
//! that is cut or rewritten during the read is refused.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use super::chunk::{CHUNK_BYTES, Chunk};
use super::location::{CHANGED, FileVersion};
use crate::base::buffer::{Buffer, HUGE_PAGE_BYTES};
use crate::base::context::Context;

/// A pipe or a packed file does not show its size, and may never end.
const MAX_STREAM_BYTES: usize = 4 << 30;
/// How much of a stream is read between two looks for a cancellation.
const STREAM_BLOCK_BYTES: u64 = 1 << 20;

/// How far the program that writes a file has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    Finished,
    StillWriting,
}

pub struct Snapshot {
    pub bytes: Buffer<u8>,
    /// Empty unless they were noted during the read.
    pub chunks: Vec<Chunk>,
    pub writer: Writer,
}

impl Snapshot {
    pub fn finished(bytes: Buffer<u8>) -> Self {
        Self {
            bytes,
            chunks: Vec::new(),
            writer: Writer::Finished,
        }
    }

    /// Reads a file that was at some version `before`.
    pub fn of_file(mut file: &File, before: FileVersion) -> io::Result<Self> {
        let mut snapshot = match usize::try_from(before.size) {
            #[cfg(unix)]
            Ok(size) if size >= HUGE_PAGE_BYTES => Self::of_large_file(file, size)?,
            // The size of a file in `/proc` or `/sys` is small, and not that of its contents.
            _ => {
                let mut bytes = Vec::new();
                file.rewind()?;
                file.read_to_end(&mut bytes)?;
                Self::finished(bytes.into())
            }
        };

        snapshot.writer = check_read(file, before, &snapshot.bytes)?;
        Ok(snapshot)
    }

    /// Reads its chunks on all threads.
    #[cfg(unix)]
    fn of_large_file(file: &File, size: usize) -> io::Result<Self> {
        use rayon::prelude::*;
        use std::os::unix::fs::FileExt;

        let mut bytes = Buffer::try_zeroed(size)?;
        let parts = bytes.par_chunks_mut(CHUNK_BYTES).enumerate();
        let chunks = parts.map(|(index, part)| {
            match file.read_exact_at(part, (index * CHUNK_BYTES) as u64) {
                Ok(()) => Ok(Chunk::of(part)),
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    Err(io::Error::other(CHANGED))
                }
                Err(error) => Err(error),
            }
        });
        Ok(Self {
            chunks: chunks.collect::<io::Result<_>>()?,
            ..Self::finished(bytes)
        })
    }

    /// The same as `of_stream`, but quicker if the stream has the `expected` length.
    pub fn of_sized_stream(
        context: &Context,
        mut stream: impl Read,
        expected: usize,
    ) -> io::Result<Self> {
        let Ok(mut bytes) = Buffer::try_zeroed(expected) else {
            return Self::of_stream(context, stream);
        };

        let mut length = 0;
        while length < expected {
            let end = expected.min(length + STREAM_BLOCK_BYTES as usize);
            match stream.read(&mut bytes[length..end])? {
                0 => break,
                count => length += count,
            }
            if context.is_cancelled() {
                return Err(io::ErrorKind::Interrupted.into());
            }
        }
        bytes.truncate(length);

        let mut next = Vec::new();
        if stream.by_ref().take(1).read_to_end(&mut next)? == 0 {
            return Ok(Self::finished(bytes));
        }
        Self::of_stream(
            context,
            io::Cursor::new(bytes).chain(&next[..]).chain(stream),
        )
    }

    pub fn of_stream(context: &Context, mut stream: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        loop {
            // An endless stream must meet a memory cap as an error, and not abort.
            bytes.try_reserve(STREAM_BLOCK_BYTES as usize + 1)?;
            let mut block = stream.by_ref().take(STREAM_BLOCK_BYTES);
            if block.read_to_end(&mut bytes)? == 0 {
                break;
            }

            if context.is_cancelled() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            if bytes.len() >= MAX_STREAM_BYTES {
                return Err(io::Error::other(
                    "it is past the limit of 4 GiB for a pipe or a gzip file",
                ));
            }
        }

        bytes.shrink_to_fit();
        Ok(Self::finished(bytes.into()))
    }
}

/// Checks that `bytes` are all that a file held `before` they were read, and that it still starts
/// with them. A log that was only appended to passes.
fn check_read(mut file: &File, before: FileVersion, bytes: &[u8]) -> io::Result<Writer> {
    let after = FileVersion::of(&file.metadata()?);
    if after == before {
        return Ok(Writer::Finished);
    }

    // The size and the time cannot tell an append from a rewrite, so the bytes are compared.
    file.rewind()?;
    if (bytes.len() as u64) < before.size || !starts_with(file, bytes)? {
        return Err(io::Error::other(CHANGED));
    }
    Ok(if after.size > before.size {
        Writer::StillWriting
    } else {
        Writer::Finished
    })
}

fn starts_with(stream: impl Read, mut expected: &[u8]) -> io::Result<bool> {
    let mut stream = BufReader::with_capacity(1 << 20, stream.take(expected.len() as u64));
    while !expected.is_empty() {
        let block = stream.fill_buf()?;
        let length = block.len();
        match expected.strip_prefix(block) {
            // An empty block is the end of the file.
            Some(rest) if length > 0 => expected = rest,
            _ => return Ok(false),
        }
        stream.consume(length);
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    const LOG: &str = "t,x\n0,1\n1,2\n";

    /// The outcome of reading `read` from a file that held `LOG` at first and `now` afterwards.
    fn outcome(read: &str, now: &str) -> Result<Writer, String> {
        let log = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&log, LOG).unwrap();
        // Two writes in a row may otherwise get the same time.
        log.as_file().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let before = FileVersion::at(log.path()).unwrap();

        std::fs::write(&log, now).unwrap();
        check_read(log.as_file(), before, read.as_bytes()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_file_that_is_cut_or_rewritten_during_the_read_is_refused() {
        for (read, now) in [
            ("t,x\n0,1\n", ""),
            ("t,x\n0,1\n", "t,x\n0,1\n"),
            ("t,x\n0,1\n", LOG),
            (LOG, "t,x\n0,1\n"),
            ("t,x\n0,1\n1,8\n", "t,x\n0,7\n1,8\n"),
            ("t,x\n0,1\n1,8\n2,9\n", "t,x\n0,7\n1,8\n2,9\n"),
        ] {
            assert_eq!(outcome(read, now), Err(CHANGED.into()), "{read:?} {now:?}");
        }
    }

    #[test]
    fn a_log_may_grow_or_be_touched_during_the_read() {
        let longer = format!("{LOG}2,12.5\n");
        assert_eq!(outcome(LOG, &longer), Ok(Writer::StillWriting));
        assert_eq!(
            outcome(&format!("{LOG}2,12"), &longer),
            Ok(Writer::StillWriting)
        );
        assert_eq!(outcome(LOG, LOG), Ok(Writer::Finished));
    }
}
