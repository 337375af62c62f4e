//! The inputs that have worked, as a script that does the same again.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::diagnostic::Sources;
use crate::language::syntax::{Class, classify, quoted};

#[derive(Default)]
pub struct Transcript {
    /// Indices into the session's sources.
    pub inputs: Vec<usize>,
    /// Each text that has served as a path, as a script writes it, with the folder that it started from.
    paths: HashMap<String, PathBuf>,
}

impl Transcript {
    pub fn note_path(&mut self, path: &str, folder: &Path) {
        if path != crate::data::traces::STANDARD_INPUT {
            self.paths.insert(quoted(path), folder.into());
        }
    }

    /// The script for a file in `folder`, with its relative paths moved to match.
    pub fn script(&self, sources: &Sources, folder: &Path) -> String {
        let mut script = String::new();
        for file in self.inputs.iter().map(|input| sources.file(*input)) {
            let (mut text, classes) = (file.text.clone(), classify(&file.text));
            for (index, (range, _)) in classes
                .iter()
                .enumerate()
                .rev()
                .filter(|(_, (_, class))| *class == Class::Text)
            {
                let (written, is_import) = (
                    &file.text[range.clone()],
                    index > 0 && &file.text[classes[index - 1].0.clone()] == "use",
                );
                let origin = if is_import {
                    Some(&file.folder)
                } else {
                    self.paths.get(written)
                };
                let path = written[1..written.len() - 1].replace("\"\"", "\"");
                if let Some(moved) = origin.and_then(|origin| moved(&path, origin, folder)) {
                    text.replace_range(range.clone(), &quoted(&moved));
                }
            }
            // An indented start would join the statement before it.
            let first = classes
                .iter()
                .find(|(_, class)| *class != Class::Comment)
                .map_or(0, |(range, _)| range.start);
            let indent = file.text[..first].rsplit('\n').next().unwrap_or_default();
            text.lines().for_each(|line| {
                script += &format!("{}\n", line.strip_prefix(indent).unwrap_or(line))
            });
        }
        script
    }
}

/// What a path that starts at `origin` is from `folder`, if it is not the same.
fn moved(path: &str, origin: &Path, folder: &Path) -> Option<String> {
    let [origin, folder] =
        [origin, folder].map(|folder| Path::new(".").join(folder).canonicalize().ok());
    let (origin, folder) = origin
        .zip(folder)
        .filter(|(origin, folder)| origin != folder)?;
    Some(
        origin
            .strip_prefix(folder)
            .unwrap_or(&origin)
            .join(path)
            .display()
            .to_string(),
    )
}
