//! One script, checked, with each of its names tied to a definition.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::buffers::Buffers;
use crate::base::diagnostic::{Diagnostic, Severity, Sources, Span};
use crate::language::builtins::SECTIONS;
use crate::language::check::{Definition, Environment, Index, Reach, check_parsed};
use crate::language::host::ScriptReader;
use crate::language::program::Scope;
use crate::language::stdlib;
use crate::language::syntax::{Node, NodeKind, Tree, parse};

/// The script is the first of the sources.
pub struct Analysis {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub(super) tree: Tree,
    pub(super) index: Index,
    /// Every name that the script has, in order.
    pub(super) words: Vec<Word>,
}

pub struct Word {
    pub text: String,
    pub span: Span,
    /// That of the node which it stands in directly.
    pub parent: NodeKind,
    /// Where its definition starts. A built-in, a column or a mistake has none.
    pub target: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: usize,
    pub offset: usize,
}

impl Place {
    pub(super) fn of(span: Span) -> Self {
        Self {
            file: span.file,
            offset: span.start,
        }
    }
}

impl Analysis {
    pub fn new(path: &Path, mut buffers: &Buffers) -> io::Result<Self> {
        let mut sources = Sources::default();
        let file = sources.add(buffers.read(path)?.source);
        let parsed = parse(file, &sources.file(file).text);

        let environment = Environment {
            sources: &mut sources,
            reader: &mut buffers,
            builtins: SECTIONS,
            scope: Scope::default(),
        };
        let checked = check_parsed(file, &parsed, environment);
        Ok(Self {
            words: words(&parsed.tree, &checked.index),
            sources,
            diagnostics: checked.diagnostics,
            tree: parsed.tree,
            index: checked.index,
        })
    }

    pub fn text(&self) -> &str {
        &self.sources.file(0).text
    }

    pub(super) fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics
            .iter()
            .find(|it| it.severity != Severity::Warning)
    }

    /// `None` for a module of the standard library.
    pub fn path_of(&self, file: usize) -> Option<PathBuf> {
        let name = &self.sources.file(file).name;
        let is_library = stdlib::MODULES
            .iter()
            .any(|module| module.full_name() == *name);
        (!is_library).then(|| name.into())
    }

    /// The statement that brings a file in: the one that names it, or else the first to name any.
    pub fn import_of(&self, file: usize) -> Option<Span> {
        let path = self.path_of(file)?;
        let name = path.file_name()?.to_str()?;

        let statements = self.tree.statements();
        let imports =
            statements.filter(|it| matches!(it.kind(), NodeKind::UseFile | NodeKind::ModelFile));
        let imports: Vec<Node> = imports.collect();
        let naming = imports.iter().find(|it| it.text().contains(name));
        naming.or(imports.first()).map(|it| it.span())
    }

    /// The name that an offset is in, or at either end of.
    pub fn word_at(&self, offset: usize) -> Option<&Word> {
        let next = self.words.partition_point(|word| word.span.end < offset);
        self.words
            .get(next)
            .filter(|word| word.span.start <= offset)
    }

    /// The name where the word at an offset is defined.
    pub fn definition_at(&self, offset: usize) -> Option<Span> {
        let definition = self.definition(self.word_at(offset)?.target?)?;
        Some(self.name_span(definition))
    }

    /// Each place in the script that has the word at an offset, with the same meaning.
    pub fn references_at(&self, offset: usize) -> Vec<Span> {
        let Some(target) = self.word_at(offset).and_then(|word| word.target) else {
            return Vec::new();
        };
        let same = self.words.iter().filter(|word| word.target == Some(target));
        same.map(|word| word.span).collect()
    }

    /// A species is defined inside its model, and then again for the rest of the file.
    pub(super) fn definition(&self, place: Place) -> Option<&Definition> {
        let mut definitions = self.index.definitions.iter();
        definitions.rfind(|it| Place::of(it.name.span) == place)
    }

    pub(super) fn name_span(&self, definition: &Definition) -> Span {
        let span = definition.name.span;
        let written = self.sources.text(span);
        let length = match written.strip_prefix('`') {
            Some(_) => definition.name.text.len() + 2,
            None if written.starts_with(&definition.name.text) => definition.name.text.len(),
            None => written.len(),
        };
        Span {
            end: span.start + length,
            ..span
        }
    }
}

/// The statement that an offset is in, or at either end of.
pub(super) fn statement_at(tree: &Tree, offset: usize) -> Option<Node<'_>> {
    let mut statements = tree.statements();
    statements.find(|it| (it.span().start..=it.span().end).contains(&offset))
}

fn words(tree: &Tree, index: &Index) -> Vec<Word> {
    let mut words = Vec::new();
    for node in tree.nodes() {
        words.extend(node.own_names().into_iter().map(|name| Word {
            text: name.text,
            span: name.span,
            parent: node.kind(),
            target: None,
        }));
    }
    words.sort_by_key(|word| word.span.start);

    let defined = index
        .definitions
        .iter()
        .map(|it| (it.name.span, it.name.span));
    let mentioned = index.mentions.iter().map(|it| (it.span, it.definition));
    for (span, definition) in mentioned.chain(defined).filter(|(span, _)| span.file == 0) {
        let first = words.partition_point(|word| word.span.start < span.start);
        if let Some(word) = words
            .get_mut(first)
            .filter(|word| word.span.end <= span.end)
        {
            word.target = Some(Place::of(definition));
        }
    }

    tie_species(&mut words, tree, index);
    words
}

/// A reaction or an event names a species by itself, and not in an expression.
fn tie_species(words: &mut [Word], tree: &Tree, index: &Index) {
    for model in tree.statements().filter(|it| it.kind() == NodeKind::Model) {
        let Span { start, end, .. } = model.span();
        let first = words.partition_point(|word| word.span.start < start);
        let last = words.partition_point(|word| word.span.start < end);

        let mut own = HashMap::new();
        for Definition { name, reach, .. } in &index.definitions {
            let span = name.span;
            if *reach == Reach::Statement && span.file == 0 && (start..end).contains(&span.start) {
                own.insert(&name.text, Place::of(span));
            }
        }

        for word in &mut words[first..last] {
            use NodeKind::{Amount, Assignment, Species};
            if word.target.is_none() && matches!(word.parent, Amount | Assignment | Species) {
                word.target = own.get(&word.text).copied();
            }
        }
    }
}
