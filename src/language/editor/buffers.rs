//! The scripts that are open in an editor, which stand in for their files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::diagnostic::SourceFile;
use crate::language::host::{Disk, ScriptFile, ScriptReader};

#[derive(Clone, Default)]
pub struct Buffers {
    /// By their identity.
    texts: BTreeMap<PathBuf, String>,
}

impl Buffers {
    /// A path that is the same however the file is reached, if it exists.
    pub fn identity(path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.into())
    }

    pub fn set(&mut self, path: &Path, text: String) {
        self.texts.insert(Self::identity(path), text);
    }

    pub fn close(&mut self, path: &Path) {
        self.texts.remove(&Self::identity(path));
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.texts.keys()
    }
}

impl ScriptReader for &Buffers {
    fn read(&mut self, path: &Path) -> io::Result<ScriptFile> {
        let identity = Buffers::identity(path);
        if let Some(text) = self.texts.get(&identity) {
            let source = SourceFile {
                name: path.display().to_string(),
                folder: path.parent().map(Path::to_path_buf).unwrap_or_default(),
                text: text.clone(),
            };
            return Ok(ScriptFile { identity, source });
        }

        // A pipe could keep the editor waiting for ever, or be the one that it speaks through.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        Disk.read(path)
    }
}
