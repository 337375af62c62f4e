//! Gives a name another spelling, in its own file and in those that use it.
//!
//! Each script is checked again with the edits made. Unless every word then stands for what it did
//! before, nothing is changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::analysis::{Analysis, Place, Word, statement_at};
use super::buffers::Buffers;
use crate::base::diagnostic::Diagnostic;
use crate::language::check::{Definition, Reach};
use crate::language::syntax::{Node, NodeKind, quoted};
use crate::logic::spelled;

/// The scripts beside the renamed one that are looked into, at most.
const MAX_NEIGHBOURS: usize = 200;

pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// The edits to one file, in order.
pub struct FileEdits {
    pub path: PathBuf,
    /// Before them.
    pub text: String,
    pub edits: Vec<Edit>,
}

/// A definition, however its file is reached.
struct Renamed {
    identity: PathBuf,
    offset: usize,
    old: String,
    new: String,
}

/// Renames the word at an offset, or says why not.
pub fn rename(
    analysis: &Analysis,
    buffers: &Buffers,
    offset: usize,
    new: &str,
) -> Result<Vec<FileEdits>, String> {
    let new = new.trim().trim_matches('`');
    if new.is_empty() || new.contains(['`', '\n', '\r']) {
        return Err("a name cannot be empty, or hold a backtick or a line break".into());
    }
    let renamed = Renamed {
        new: new.into(),
        ..analysis.renamed_at(offset)?
    };
    if renamed.old == renamed.new {
        return Ok(Vec::new());
    }

    // The script in which the name was picked has been checked already.
    let own = analysis.path_of(0).map(|path| Buffers::identity(&path));
    let mut paths = scripts(buffers, &renamed.identity);
    paths.retain(|path| Some(path) != own.as_ref());
    let others: Vec<(PathBuf, Analysis)> = paths
        .into_iter()
        .filter_map(|path| Some((path.clone(), Analysis::new(&path, buffers).ok()?)))
        .collect();
    let others = others.iter().map(|(path, script)| (path, script));

    let mut changed = BTreeMap::new();
    let mut users = Vec::new();
    for (path, script) in others.chain(own.iter().map(|path| (path, analysis))) {
        if let Some(target) = renamed.place_in(script) {
            let edits = script.edits(target, &renamed)?;
            let text = script.text().into();
            changed.insert(
                path.clone(),
                FileEdits {
                    path: path.clone(),
                    text,
                    edits,
                },
            );
            users.push((path, script));
        }
    }

    let mut edited = buffers.clone();
    for file in changed.values() {
        edited.set(&file.path, file.applied());
    }
    for (path, before) in &users {
        let after = Analysis::new(path, &edited).map_err(|error| error.to_string())?;
        check_same(before, &after, &renamed)?;
    }

    changed.retain(|_, file| !file.edits.is_empty());
    Ok(changed.into_values().collect())
}

/// Those that are open, and those in the folder of the definition.
fn scripts(buffers: &Buffers, defining: &Path) -> BTreeSet<PathBuf> {
    let entries = defining.parent().and_then(|folder| folder.read_dir().ok());
    let neighbours = entries
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let neighbours = neighbours.filter(|path| path.extension().is_some_and(|it| it == "stlc"));

    let all = neighbours.take(MAX_NEIGHBOURS).chain([defining.into()]);
    let all = all.chain(buffers.paths().cloned());
    all.map(|path| Buffers::identity(&path)).collect()
}

impl Renamed {
    fn place_in(&self, script: &Analysis) -> Option<Place> {
        let mut files = 0..script.sources.len();
        let file = files.find(|file| {
            script
                .path_of(*file)
                .is_some_and(|path| Buffers::identity(&path) == self.identity)
        })?;

        let offset = self.offset;
        Some(Place { file, offset })
    }
}

impl FileEdits {
    fn applied(&self) -> String {
        let mut text = self.text.clone();
        for edit in self.edits.iter().rev() {
            text.replace_range(edit.range.clone(), &edit.text);
        }
        text
    }
}

impl Analysis {
    /// Fails unless the word at an offset can be renamed at all.
    pub fn check_renamable(&self, offset: usize) -> Result<(), String> {
        self.renamed_at(offset).map(|_| ())
    }

    fn renamed_at(&self, offset: usize) -> Result<Renamed, String> {
        let word = self.word_at(offset).ok_or("there is no name here")?;
        let old = word.text.clone();
        let Some(place) = word.target else {
            return Err(format!("`{old}` is not defined by a script"));
        };

        let Some(path) = self.path_of(place.file) else {
            return Err(format!("`{old}` belongs to the standard library"));
        };
        if place.file != 0 && path.extension().is_none_or(|it| it != "stlc") {
            return Err(format!("`{old}` is named in {}", path.display()));
        }
        Ok(Renamed {
            identity: Buffers::identity(&path),
            offset: place.offset,
            old,
            new: String::new(),
        })
    }

    fn edits(&self, target: Place, renamed: &Renamed) -> Result<Vec<Edit>, String> {
        let old = &renamed.old;
        if !self.words.iter().any(|word| word.text == *old) {
            return Ok(Vec::new());
        }
        // What has an error is not checked to its end, so some uses would be missed.
        if let Some(error) = self.first_error() {
            return Err(self.at_error(error, "mend the error first"));
        }

        let definition = self.definition(target).ok_or("its definition has moved")?;
        let is_parameter = definition.reach == Reach::Statement;
        let mut edits = Vec::new();
        for word in self.words.iter().filter(|word| word.text == *old) {
            let is_use = match word.target {
                Some(place) => place == target,
                None => is_parameter && self.may_name_parameter(word, definition)?,
            };
            if is_use {
                let range = word.span.start..word.span.end;
                let text = spelled(&renamed.new);
                edits.push(Edit { range, text });
            }
        }

        self.refuse_texts(old, is_parameter)?;
        let statement = statement_at(&self.tree, target.offset).filter(|_| target.file == 0);
        if let Some(signals) = statement.filter(|it| it.kind() == NodeKind::Signals) {
            keep_column(signals, renamed, &mut edits);
        }
        edits.sort_by_key(|edit| edit.range.start);
        Ok(edits)
    }

    /// An order or a condition on rows names a parameter, but does not say whose.
    fn may_name_parameter(&self, word: &Word, parameter: &Definition) -> Result<bool, String> {
        let is_weight = word.parent == NodeKind::NamedArgument && self.is_in_call(word, "weighted");
        if word.parent != NodeKind::Name && !is_weight {
            return Ok(false);
        }

        let mut others = self.index.definitions.iter().filter(|it| {
            it.reach == Reach::Statement
                && it.name.span != parameter.name.span
                && self.path_of(it.name.span.file).is_some()
        });
        if others.any(|other| other.name.text == word.text) {
            let place = self.sources.place(word.span);
            return Err(format!(
                "the `{}` at {place} may be another's parameter",
                word.text
            ));
        }
        Ok(true)
    }

    fn is_in_call(&self, word: &Word, callee: &str) -> bool {
        let mut calls = self
            .tree
            .nodes()
            .filter(|node| node.kind() == NodeKind::Call);
        let innermost =
            calls.find(|it| (it.span().start..it.span().end).contains(&word.span.start));
        innermost
            .and_then(Node::name)
            .is_some_and(|name| name == callee)
    }

    /// A result's columns are named for parameters and signals, and text that asks for one cannot be followed.
    fn refuse_texts(&self, old: &str, is_parameter: bool) -> Result<(), String> {
        for node in self
            .tree
            .nodes()
            .filter(|node| node.kind() == NodeKind::Text)
        {
            let text = node.text().trim_matches('"');
            let is_column = match text.split_once('.') {
                Some((first, last)) => {
                    first == old && ["mean", "deviation"].contains(&last)
                        || is_parameter && last == old
                }
                None => is_parameter && text == old,
            };

            if is_column {
                let place = self.sources.place(node.span());
                return Err(format!(
                    "the text {} at {place} may name it too",
                    node.text()
                ));
            }
        }
        Ok(())
    }

    fn at_error(&self, error: &Diagnostic, lead: &str) -> String {
        let place = error
            .labels
            .first()
            .map(|(span, _)| self.sources.place(*span));
        format!(
            "{lead}, at {}: {}",
            place.unwrap_or_default(),
            error.message
        )
    }
}

/// A signal reads the column of its own name, so under another it must be told which.
fn keep_column(statement: Node, renamed: &Renamed, edits: &mut Vec<Edit>) {
    if !statement.nodes().is_empty() {
        return;
    }

    let mut names = statement.own_names();
    let kind = names.pop().map(|it| it.text).unwrap_or_default();
    let from = format!(" from {}", quoted(&renamed.old));
    let end = statement.span().end;
    let Some(index) = names
        .iter()
        .position(|it| it.text == renamed.old)
        .filter(|_| names.len() > 1)
    else {
        return edits.push(Edit {
            range: end..end,
            text: from,
        });
    };

    // `from` is for one signal, so this one moves to a line of its own, above the others.
    let own = names[index].span;
    let range = match names.get(index + 1) {
        Some(next) => own.start..next.span.start,
        None => names[index - 1].span.end..own.end,
    };
    edits.retain(|edit| edit.range.start != own.start);
    edits.push(Edit {
        range,
        text: String::new(),
    });

    let start = statement.span().start;
    edits.push(Edit {
        range: start..start,
        text: format!("signal {}: {kind}{from}\n", spelled(&renamed.new)),
    });
}

fn check_same(before: &Analysis, after: &Analysis, renamed: &Renamed) -> Result<(), String> {
    if let Some(error) = after
        .first_error()
        .filter(|_| before.first_error().is_none())
    {
        return Err(after.at_error(error, "that would make an error"));
    }

    // Words keep their order, but for a signal's declaration, which may be parted in two.
    let [uses_before, uses_after] = [before, after].map(meanings);
    if uses_before != uses_after {
        return Err(format!(
            "`{}` already means something else there",
            renamed.new
        ));
    }
    Ok(())
}

/// For each use of a name, the first use with the same definition.
fn meanings(script: &Analysis) -> Vec<Option<usize>> {
    let mut firsts = HashMap::new();
    let uses = script
        .words
        .iter()
        .filter(|word| word.parent != NodeKind::Signals);
    let numbered = uses
        .enumerate()
        .map(|(index, word)| Some(*firsts.entry(word.target?).or_insert(index)));
    numbered.collect()
}
