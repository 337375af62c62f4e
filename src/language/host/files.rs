//! Reads the text files that are not data: scripts, models and saved results.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::base::diagnostic::SourceFile;

pub const MAX_SCRIPT_MEBIBYTES: u64 = 16;
/// A saved result grows with its data.
const MAX_SAVED_MEBIBYTES: u64 = 1024;

/// How the checker gets at the files that a script imports. An editor would give its open buffers.
pub trait ScriptReader {
    fn read(&mut self, path: &Path) -> io::Result<ScriptFile>;
}

pub struct ScriptFile {
    /// A path that is the same however the file is reached.
    pub identity: PathBuf,
    pub source: SourceFile,
}

pub struct Disk;

impl ScriptReader for Disk {
    fn read(&mut self, path: &Path) -> io::Result<ScriptFile> {
        let source = SourceFile {
            name: path.display().to_string(),
            folder: path.parent().map(Path::to_path_buf).unwrap_or_default(),
            text: read_text(path, MAX_SCRIPT_MEBIBYTES)?,
        };

        // A pipe has no canonical path.
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        Ok(ScriptFile { identity, source })
    }
}

pub fn read_saved(path: &Path) -> io::Result<String> {
    read_text(path, MAX_SAVED_MEBIBYTES)
}

fn read_text(path: &Path, max_mebibytes: u64) -> io::Result<String> {
    let max_bytes = max_mebibytes << 20;

    // A pipe has no size to ask for, so one byte too many is read.
    let mut bytes = Vec::new();
    File::open(path)?
        .take(max_bytes + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        let message = format!("it is past the limit of {max_mebibytes} MiB");
        return Err(io::Error::other(message));
    }

    // This also heeds a byte order mark, which editors on Windows write.
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
