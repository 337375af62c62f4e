//! The standard library's source, embedded in the binary.

use crate::language::syntax::ast::StatementKind;
use crate::language::syntax::parse;

/// Each module's name after `std.`, and its text.
pub const MODULES: &[(&str, &str)] = &[
    ("levels", include_str!("../../stdlib/levels.stlc")),
    ("control", include_str!("../../stdlib/control.stlc")),
    (
        "requirements",
        include_str!("../../stdlib/requirements.stlc"),
    ),
];

pub struct Entry {
    pub name: String,
    /// The comment right above the template.
    pub doc: String,
    pub source: &'static str,
}

/// The comment lines at the start of some lines, as text.
fn comment<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    lines
        .map_while(|line| line.strip_prefix('#'))
        .map(str::trim)
        .collect()
}

/// The comment that opens a module.
pub fn summary(text: &str) -> String {
    comment(text.lines()).join("\n")
}

pub fn entries(text: &'static str) -> Vec<Entry> {
    let entry = |statement: crate::language::syntax::ast::Statement| {
        let StatementKind::Template { name, .. } = statement.kind else {
            return None;
        };
        let mut doc = comment(text[..statement.span.start].lines().rev());
        doc.reverse();
        Some(Entry {
            name: name.text,
            doc: doc.join("\n"),
            source: &text[statement.span.start..statement.span.end],
        })
    };
    parse(0, text).0.into_iter().filter_map(entry).collect()
}

/// The module that has a template of this name.
pub fn module_of(name: &str) -> Option<&'static str> {
    MODULES
        .iter()
        .find(|(_, text)| entries(text).iter().any(|entry| entry.name == name))
        .map(|(module, _)| *module)
}
