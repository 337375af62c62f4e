//! The reference manual, written from the declarations of the built-ins and the standard library.

use super::builtins::{BUILTINS, SECTIONS};
use crate::check::{PRIMITIVES, Signature, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::stdlib;

struct Topic {
    name: String,
    text: String,
}

fn builtin(signature: &Signature) -> Topic {
    let lines: Vec<&str> = signature.doc.lines().map(str::trim).collect();
    let mut text = format!("### `{}`\n\n{}\n", signature.usage(), lines.join("\n"));
    for (name, kind) in
        signature.optional.iter().filter(|(_, kind)| matches!(kind, Type::Choice(_)))
    {
        text += &format!("`{name}` is {}.\n", kind.noun());
    }
    Topic { name: signature.name.into(), text }
}

/// Each section's heading and topics.
fn sections() -> Vec<(String, Vec<Topic>)> {
    let mut sections = vec![(
        "## Terms, formulas and orders\n".to_string(),
        PRIMITIVES.iter().map(builtin).collect(),
    )];
    for (title, builtins) in SECTIONS.iter().zip(BUILTINS) {
        sections.push((
            format!("## {title}\n"),
            builtins.iter().map(|each| builtin(&each.signature)).collect(),
        ));
    }
    for (module, text) in stdlib::MODULES {
        let topic = |entry: stdlib::Entry| Topic {
            text: format!(
                "### `{}`\n\n{}\n\n```stlc\n{}\n```\n",
                entry.name, entry.doc, entry.source
            ),
            name: entry.name,
        };
        sections.push((
            format!("## `use std.{module}`\n\n{}\n", stdlib::summary(text)),
            stdlib::entries(text).into_iter().map(topic).collect(),
        ));
    }
    sections
}

/// The whole manual as Markdown, or the part about one name.
pub fn manual(name: Option<&str>) -> Result<String> {
    let sections = sections();
    let Some(name) = name else {
        let parts = sections.iter().flat_map(|(heading, topics)| {
            std::iter::once(heading).chain(topics.iter().map(|topic| &topic.text))
        });
        let title = "# Reference\n\nEvery built-in and every template of the standard library. `stlc doc` prints this page, and\n\
                     `stlc doc NAME` one entry of it. An argument shown as `name:` is optional and goes by name.\n";
        return Ok(parts.fold(title.to_string(), |page, part| page + "\n" + part));
    };
    let topics = || sections.iter().flat_map(|(_, topics)| topics);
    let found: Vec<&str> =
        topics().filter(|topic| topic.name == name).map(|topic| topic.text.as_str()).collect();
    if found.is_empty() {
        let error =
            Diagnostic::unplaced(format!("there is no built-in or library template `{name}`"));
        return Err(error.choices(name, "there are", topics().map(|topic| topic.name.as_str())));
    }
    let module =
        stdlib::module_of(name).map(|module| format!("\nIt comes with `use std.{module}`.\n"));
    Ok(found.join("\n") + &module.unwrap_or_default())
}
