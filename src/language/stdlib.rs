//! The standard library's source, embedded in the binary.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::base::diagnostic::SourceFile;
use crate::language::syntax::{NodeKind, parse};

pub struct Module {
    /// Its name after `std.`.
    pub name: &'static str,
    text: &'static str,
}

pub const MODULES: &[Module] = &[
    Module {
        name: "levels",
        text: include_str!("../../stdlib/levels.stlc"),
    },
    Module {
        name: "control",
        text: include_str!("../../stdlib/control.stlc"),
    },
    Module {
        name: "requirements",
        text: include_str!("../../stdlib/requirements.stlc"),
    },
];

/// A template of the library.
pub struct Entry {
    pub name: String,
    /// The comment right above it.
    pub doc: String,
    pub source: String,
}

impl Module {
    pub fn full_name(&self) -> String {
        format!("std.{}", self.name)
    }

    pub fn source(&self) -> SourceFile {
        SourceFile {
            name: self.full_name(),
            folder: PathBuf::new(),
            text: self.text.into(),
        }
    }

    /// The comment that opens it.
    pub fn summary(&self) -> String {
        parse(0, self.text).tree.opening_comments().join("\n")
    }

    pub fn entries(&self) -> Vec<Entry> {
        let tree = parse(0, self.text).tree;

        let mut entries = Vec::new();
        for statement in tree.statements() {
            if statement.kind() == NodeKind::Template
                && let Some(name) = statement.name()
            {
                entries.push(Entry {
                    name,
                    doc: statement.documentation(),
                    source: statement.text().into(),
                });
            }
        }
        entries
    }
}

/// The name of the module that has a template of this name.
pub fn module_of(template: &str) -> Option<&'static str> {
    // A half-written script asks this of each name that is not defined yet.
    static NAMES: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let mut names = HashMap::new();
        for module in MODULES {
            names.extend(
                module
                    .entries()
                    .into_iter()
                    .map(|entry| (entry.name, module.name)),
            );
        }
        names
    });

    NAMES.get(template).copied()
}
