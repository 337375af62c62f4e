//! `use`: another file's declarations, checked in a scope of their own.

use std::path::PathBuf;

use super::checker::{Checker, Module};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::host::ScriptFile;
use crate::language::program::Names;
use crate::language::stdlib;
use crate::language::syntax::ast::{Name, StatementKind};

const MAX_NESTING: usize = 64;

impl Checker<'_> {
    pub(super) fn use_module(&mut self, path: &[Name], span: Span) {
        let parts: Vec<&str> = path.iter().map(|part| part.text.as_str()).collect();
        let written = parts.join(".");

        let mut modules = stdlib::MODULES.iter();
        let names = match modules.find(|module| module.full_name() == written) {
            Some(module) => {
                let file = ScriptFile {
                    identity: PathBuf::from(written),
                    source: module.source(),
                };
                self.import(file, span)
            }
            None => self.fail(unknown_module(&written, span)),
        };

        match names {
            Some(names) => self.scope.library.include(&names),
            // The names that it would have given must raise no errors of their own.
            None => self.scope.is_incomplete = true,
        }
    }

    pub(super) fn use_file(&mut self, path: &str, span: Span) {
        let file = self.read_file(path, span);
        match file.and_then(|file| self.import(file, span)) {
            Some(names) => self.scope.files.include(&names),
            None => self.scope.is_incomplete = true,
        }
    }

    /// Reads a script or a model, by a path that is written at `span`.
    pub(super) fn read_file(&mut self, path: &str, span: Span) -> Option<ScriptFile> {
        let path = self.sources.file(span.file).folder.join(path);
        match self.reader.read(&path) {
            Ok(file) => Some(file),
            Err(error) => {
                let message = format!("cannot read {}: {error}", path.display());
                self.fail(Diagnostic::error(span, message))
            }
        }
    }

    /// A file is checked and run once, however often it is used.
    fn import(&mut self, file: ScriptFile, span: Span) -> Option<Names> {
        match self.modules.get(&file.identity) {
            Some(Module::Checked(names)) => return Some(names.clone()),
            Some(Module::BeingChecked) => {
                let message = format!("{} uses itself, through this line", file.source.name);
                return self.fail(Diagnostic::error(span, message));
            }
            None => {}
        }

        // Each import is a recursion, and a chain of distinct files has no cycle to stop it.
        let modules = self.modules.values();
        let open = modules.filter(|module| matches!(module, Module::BeingChecked));
        if open.count() >= MAX_NESTING {
            let message = format!("imports are nested more than {MAX_NESTING} deep");
            return self.fail(Diagnostic::error(span, message));
        }

        self.modules
            .insert(file.identity.clone(), Module::BeingChecked);
        let index = self.sources.add(file.source);
        let names = self.declarations_of(index);
        self.modules
            .insert(file.identity, Module::Checked(names.clone()));
        Some(names)
    }

    fn declarations_of(&mut self, file: usize) -> Names {
        // There is one list of requirements, whichever files declare them.
        let mut importer = std::mem::take(&mut self.scope);
        self.scope.requirements = std::mem::take(&mut importer.requirements);

        for statement in self.parse(file) {
            // A library may show or test itself with queries, which its users do not want to run.
            if !matches!(statement.kind, StatementKind::Query(_)) {
                self.statement(&statement);
            }
        }

        // The names that the file has imported are not passed on.
        importer.requirements = std::mem::take(&mut self.scope.requirements);
        std::mem::replace(&mut self.scope, importer).own
    }
}

fn unknown_module(written: &str, span: Span) -> Diagnostic {
    let modules = stdlib::MODULES.iter();
    let names: Vec<String> = modules.map(stdlib::Module::full_name).collect();

    Diagnostic::error(span, format!("there is no module `{written}`")).choices(
        written,
        "a file goes in quotes, and the modules are",
        names.iter().map(String::as_str),
    )
}
