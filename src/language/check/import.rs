//! `use`: another file's declarations, checked in a scope of their own.

use std::path::PathBuf;

use super::Checker;
use super::scope::Names;
use crate::base::diagnostic::{Diagnostic, SourceFile, Span};
use crate::language::stdlib;
use crate::language::syntax;
use crate::language::syntax::ast::{Name, StatementKind};

const MOST_NESTED: usize = 64;

impl Checker<'_> {
    pub(super) fn use_module(&mut self, path: &[Name], span: Span) {
        let written = path
            .iter()
            .map(|part| part.text.as_str())
            .collect::<Vec<_>>()
            .join(".");
        let names = match stdlib::MODULES
            .iter()
            .find(|(name, _)| written.strip_prefix("std.") == Some(name))
        {
            Some((_, text)) => {
                let file = SourceFile {
                    name: written.clone(),
                    folder: PathBuf::new(),
                    text: text.to_string(),
                };
                self.import(written.into(), file, span)
            }
            None => {
                let modules: Vec<String> = stdlib::MODULES
                    .iter()
                    .map(|(name, _)| format!("std.{name}"))
                    .collect();
                let error = Diagnostic::error(span, format!("there is no module `{written}`"));
                self.fail(error.choices(
                    &written,
                    "a file goes in quotes, and the modules are",
                    modules.iter().map(String::as_str),
                ))
            }
        };
        match names {
            Some(names) => self.scope.library.include(&names),
            None => self.scope.incomplete = true,
        }
    }

    pub(super) fn use_file(&mut self, path: &str, span: Span) {
        let path = self.sources.file(span.file).folder.join(path);
        let read = self.host.read(&path).map_err(|error| {
            Diagnostic::error(span, format!("cannot read {}: {error}", path.display()))
        });
        match self
            .report(read)
            .and_then(|(identity, file)| self.import(identity, file, span))
        {
            Some(names) => self.scope.files.include(&names),
            None => self.scope.incomplete = true,
        }
    }

    /// A file is read once however often it is used. Its queries are left out.
    fn import(&mut self, identity: PathBuf, file: SourceFile, span: Span) -> Option<Names> {
        match self.modules.get(&identity) {
            Some(Some(names)) => return Some(names.clone()),
            Some(None) => {
                return self.fail(Diagnostic::error(
                    span,
                    format!("{} uses itself, through this line", file.name),
                ));
            }
            None if self
                .modules
                .values()
                .filter(|names| names.is_none())
                .count()
                >= MOST_NESTED =>
            {
                return self.fail(Diagnostic::error(
                    span,
                    format!("imports are nested more than {MOST_NESTED} deep"),
                ));
            }
            None => self.modules.insert(identity.clone(), None),
        };
        let file = self.sources.add(file);
        let (statements, errors) = syntax::parse(file, &self.sources.file(file).text);
        errors.into_iter().for_each(|error| self.note(error));
        let outer = std::mem::take(&mut self.scope);
        for statement in statements
            .iter()
            .filter(|statement| !matches!(statement.kind, StatementKind::Query(_)))
        {
            self.statement(statement);
        }
        let names = std::mem::replace(&mut self.scope, outer).own;
        self.modules.insert(identity, Some(names.clone()));
        Some(names)
    }
}
