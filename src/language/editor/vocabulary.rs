//! The words that are in reach at one place in a script.

use std::collections::HashMap;
use std::path::Path;

use super::analysis::{Analysis, Place};
use super::completion::{Completion, Vocabulary, complete};
use super::hover::summary;
use super::symbols::SymbolKind;
use crate::base::context::Context;
use crate::data::traces;
use crate::language::check::{Definition, Reach};
use crate::language::syntax::{LoadedPath, NodeKind, loaded_paths, open_statement};
use crate::language::value::Value;
use crate::logic::spelled;

/// A script may load more files than can be looked into while someone waits.
const MAX_LOADS: usize = 16;

pub struct AtCursor<'a> {
    analysis: &'a Analysis,
    context: &'a Context,
    /// Where the statement that is being written starts.
    statement: usize,
    cursor: usize,
}

/// What a word that is offered stands for, if the script defines it.
pub struct Offered {
    pub kind: SymbolKind,
    pub detail: String,
}

impl Analysis {
    pub fn at_cursor<'a>(&'a self, context: &'a Context, cursor: usize) -> AtCursor<'a> {
        AtCursor {
            analysis: self,
            context,
            statement: open_statement(&self.text()[..cursor]),
            cursor,
        }
    }
}

impl AtCursor<'_> {
    /// Its `start` is an offset in the script.
    pub fn complete(&self) -> Completion {
        let completion = complete(self, &self.analysis.text()[self.statement..self.cursor]);
        Completion {
            start: self.statement + completion.start,
            ..completion
        }
    }

    /// Those of the candidates that the script defines, each by its innermost definition.
    pub fn offered(&self, completion: &Completion) -> HashMap<String, Offered> {
        let mut offered = HashMap::new();
        for definition in self.definitions() {
            let word = spelled(&definition.name.text);
            if completion.candidates.binary_search(&word).is_ok() {
                let kind = SymbolKind::of(definition);
                let detail = summary(definition);
                offered.insert(word, Offered { kind, detail });
            }
        }
        offered
    }

    fn definitions(&self) -> impl Iterator<Item = &Definition> {
        let index = &self.analysis.index;
        index.definitions.iter().filter(|definition| {
            let span = definition.name.span;
            match definition.reach {
                Reach::Statement => {
                    span.file == 0 && (self.statement..self.cursor).contains(&span.start)
                }
                Reach::File if span.file == 0 => span.start < self.statement,
                Reach::File => index.in_reach.contains(&span),
            }
        })
    }

    fn value(&self, name: &str) -> Option<&Value> {
        let namesakes = self.definitions().filter(|it| it.name.text == name);
        namesakes.last()?.outline.as_ref()
    }

    /// A statement that is half written has no definitions yet, but its own words are likely to come again.
    fn unchecked_words(&self) -> impl Iterator<Item = &str> {
        let words = self.analysis.words.iter().filter(|word| {
            let is_declared = word.target == Some(Place::of(word.span));
            (is_declared || matches!(word.parent, NodeKind::Parameter | NodeKind::Species))
                && self.statement <= word.span.start
                && word.span.end < self.cursor
        });
        words.map(|word| word.text.as_str())
    }
}

impl Vocabulary for AtCursor<'_> {
    fn context(&self) -> &Context {
        self.context
    }

    fn folder(&self) -> &Path {
        &self.analysis.sources.file(0).folder
    }

    fn defined(&self) -> Vec<String> {
        let defined = self.definitions().map(|it| it.name.text.as_str());
        defined.chain(self.unchecked_words()).map(spelled).collect()
    }

    fn callable(&self, name: &str) -> Option<&Value> {
        self.value(name)
            .filter(|it| matches!(it, Value::Template(_) | Value::Model(_)))
    }

    fn trace_names(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    /// From the first lines of each file that the script loads, above or below.
    fn columns(&self) -> Vec<String> {
        let mut columns = Vec::new();
        for written in loaded_paths(self.analysis.text())
            .into_iter()
            .take(MAX_LOADS)
        {
            let mut definitions = self.analysis.index.definitions.iter();
            let path = match written {
                LoadedPath::Written(path) => path,
                LoadedPath::Named(name) => match definitions.rfind(|it| it.name.text == name) {
                    Some(Definition {
                        outline: Some(Value::Text(path)),
                        ..
                    }) => path.clone(),
                    _ => continue,
                },
            };
            columns.extend(traces::column_names(self.context, self.folder(), &path));
        }
        columns
    }
}
