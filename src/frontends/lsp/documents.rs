//! The scripts that the editor has open, and what is known of each.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::rc::Rc;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::positions::Lines;
use super::uri;
use crate::base::diagnostic::Span;
use crate::language::editor::{Analysis, Buffers};

#[derive(Default)]
pub struct Documents {
    pub buffers: Buffers,
    /// By their URI.
    open: BTreeMap<String, Document>,
    /// The standard library is in the binary, but an editor can only go to a file.
    library: Option<TempDir>,
}

#[derive(Default)]
struct Document {
    version: Option<i64>,
    analysis: Option<Rc<Analysis>>,
    /// Whether the editor has the problems of that analysis.
    is_reported: bool,
}

impl Documents {
    pub fn set(&mut self, uri: &str, version: Option<i64>, text: String) {
        let path = uri::path_of(uri);
        self.buffers.set(&path, text);
        self.forget_users(&path);

        let document = Document {
            version,
            ..Document::default()
        };
        self.open.insert(uri.into(), document);
    }

    pub fn close(&mut self, uri: &str) {
        let path = uri::path_of(uri);
        self.open.remove(uri);
        self.buffers.close(&path);
        self.forget_users(&path);
    }

    /// A file that is not open may have changed, or come to exist.
    pub fn forget_all(&mut self) {
        self.open.values_mut().for_each(Document::forget);
    }

    fn forget_users(&mut self, path: &Path) {
        let identity = Buffers::identity(path);
        for document in self.open.values_mut() {
            let Some(analysis) = &document.analysis else {
                continue;
            };
            let mut read = (0..analysis.sources.len()).filter_map(|file| analysis.path_of(file));
            if read.any(|path| Buffers::identity(&path) == identity) {
                document.forget();
            }
        }
    }

    pub fn analysis(&mut self, uri: &str) -> io::Result<Rc<Analysis>> {
        if let Some(known) = self.open.get(uri).and_then(|it| it.analysis.clone()) {
            return Ok(known);
        }

        let analysis = Rc::new(Analysis::new(&uri::path_of(uri), &self.buffers)?);
        if let Some(document) = self.open.get_mut(uri) {
            document.analysis = Some(analysis.clone());
        }
        Ok(analysis)
    }

    /// The URI and the version of a document whose problems are now to be reported.
    pub fn take_unreported(&mut self) -> Option<(String, Option<i64>)> {
        let (uri, document) = self.open.iter_mut().find(|(_, it)| !it.is_reported)?;
        document.is_reported = true;
        Some((uri.clone(), document.version))
    }

    /// As the editor wrote it, if the file is open.
    pub fn uri_of(&self, path: &Path) -> String {
        let identity = Buffers::identity(path);
        let mut open = self.open.keys();
        let known = open.find(|uri| Buffers::identity(&uri::path_of(uri)) == identity);
        known.cloned().unwrap_or_else(|| uri::of_path(&identity))
    }

    pub fn location(&mut self, analysis: &Analysis, span: Span) -> io::Result<Value> {
        let source = analysis.sources.file(span.file);
        let path = match analysis.path_of(span.file) {
            Some(path) => path,
            None => {
                let folder = match &mut self.library {
                    Some(folder) => folder,
                    none => none.insert(TempDir::with_prefix("stlc-library-")?),
                };
                let path = folder.path().join(format!("{}.stlc", source.name));
                write_once(&path, &source.text)?;
                path
            }
        };

        let range = Lines::new(&source.text).of_span(span);
        Ok(json!({ "uri": self.uri_of(&path), "range": range }))
    }
}

impl Document {
    fn forget(&mut self) {
        self.analysis = None;
        self.is_reported = false;
    }
}

/// It is read-only, since a change to it would do nothing.
fn write_once(path: &Path, text: &str) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }

    std::fs::write(path, text)?;
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(path, permissions)
}
