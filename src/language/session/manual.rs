//! Help and the reference manual, written from the declarations of the built-ins and the standard
//! library. Their examples come from a tour that the tests run.

use super::builtins::{BUILTINS, SECTIONS};
use crate::base::diagnostic::{Diagnostic, Result, nearest};
use crate::language::check::{PRIMITIVES, Signature, Type};
use crate::language::stdlib;

const TOUR: &str = include_str!("../../../docs/tour.stlc");

struct Topic {
    name: String,
    usage: String,
    doc: String,
    /// The source of a template.
    source: Option<&'static str>,
}

struct Section {
    title: String,
    summary: String,
    topics: Vec<Topic>,
}

impl Topic {
    fn of_builtin(signature: &Signature) -> Self {
        let choices = signature
            .optional
            .iter()
            .filter(|(_, kind)| matches!(kind, Type::Choice(_)))
            .map(|(name, kind)| format!("`{name}` is {}.", kind.noun()));
        let lines: Vec<String> = signature
            .doc
            .lines()
            .map(|line| line.trim().into())
            .chain(choices)
            .collect();
        Self {
            name: signature.name.into(),
            usage: signature.usage(),
            doc: lines.join("\n"),
            source: None,
        }
    }

    /// The tour's lines that end in a comment with this name.
    fn examples(&self) -> Vec<&'static str> {
        let tagged = TOUR.lines().filter_map(|line| line.split_once("  # "));
        tagged
            .filter(|(_, names)| names.split(' ').any(|name| name == self.name))
            .map(|(example, _)| example.trim_end())
            .collect()
    }
}

fn sections() -> Vec<Section> {
    let of_builtins = |title: &str, signatures: Vec<&Signature>| Section {
        title: title.into(),
        summary: String::new(),
        topics: signatures.into_iter().map(Topic::of_builtin).collect(),
    };
    let mut sections = vec![of_builtins(
        "Terms, formulas and orders",
        PRIMITIVES.iter().collect(),
    )];
    sections.extend(SECTIONS.iter().zip(BUILTINS).map(|(title, builtins)| {
        of_builtins(
            title,
            builtins.iter().map(|builtin| &builtin.signature).collect(),
        )
    }));
    sections.extend(stdlib::MODULES.iter().map(|(module, text)| {
        let topic = |entry: stdlib::Entry| Topic {
            usage: entry.name.clone(),
            name: entry.name,
            doc: entry.doc,
            source: Some(entry.source),
        };
        Section {
            title: format!("std.{module}"),
            summary: format!("\n{}\n", stdlib::summary(text)),
            topics: stdlib::entries(text).into_iter().map(topic).collect(),
        }
    }));
    sections
}

/// The names that have help, by section.
pub fn topics() -> Vec<(String, Vec<String>)> {
    let names = |section: Section| {
        let mut names: Vec<String> = section.topics.into_iter().map(|topic| topic.name).collect();
        names.dedup();
        (section.title, names)
    };
    sections().into_iter().map(names).collect()
}

/// The whole manual, as Markdown.
pub fn manual() -> String {
    let mut page = "# Reference\n\nEvery built-in and every template of the standard library. `stlc doc` prints this page, and\n\
                    `stlc doc NAME` one entry of it. An argument shown as `name:` is optional and goes by name, and a\n\
                    value after it is its default. The examples are lines of [tour.stlc](tour.stlc).\n"
        .to_string();
    for section in sections() {
        page += &format!("\n## {}\n{}", section.title, section.summary);
        for (index, topic) in section.topics.iter().enumerate() {
            page += &format!("\n### `{}`\n\n{}\n", topic.usage, topic.doc);
            if section
                .topics
                .get(index + 1)
                .is_none_or(|next| next.name != topic.name)
            {
                let source = topic.source.map(|source| format!("{source}\n\n"));
                page += &format!(
                    "\n```\n{}{}\n```\n",
                    source.unwrap_or_default(),
                    topic.examples().join("\n")
                );
            }
        }
    }
    page
}

/// What one name does, as plain text.
pub fn help(name: &str) -> Result<String> {
    let topics: Vec<Topic> = sections()
        .into_iter()
        .flat_map(|section| section.topics)
        .collect();
    let found: Vec<&Topic> = topics.iter().filter(|topic| topic.name == name).collect();
    let Some(first) = found.first() else {
        let error =
            Diagnostic::unplaced(format!("there is no built-in or library template `{name}`"));
        return Err(error.hint(
            match nearest(name, topics.iter().map(|topic| topic.name.as_str())) {
                Some(similar) => format!("did you mean `{similar}`?"),
                None => "`stlc doc` lists them all, as does `:help` in the REPL".into(),
            },
        ));
    };
    let indented = |text: &str| {
        text.lines()
            .map(|line| format!("    {line}\n"))
            .collect::<String>()
    };
    let entries: Vec<String> = found
        .iter()
        .map(|topic| {
            format!(
                "{}\n\n{}\n",
                topic.source.unwrap_or(&topic.usage),
                indented(&topic.doc)
            )
        })
        .collect();
    let import = first
        .source
        .and(stdlib::module_of(name))
        .map(|module| format!("use std.{module}\n"));
    Ok(format!(
        "{}For example:\n\n{}",
        entries.concat(),
        indented(&(import.unwrap_or_default() + &first.examples().join("\n")))
    ))
}

#[test]
fn every_topic_has_an_example_that_uses_it() {
    for topic in sections().into_iter().flat_map(|section| section.topics) {
        let examples = topic.examples();
        assert!(
            !topic.doc.is_empty() && !examples.is_empty(),
            "{}",
            topic.name
        );
        assert!(
            examples
                .iter()
                .all(|example| example.contains(&format!("{}(", topic.name))),
            "{}",
            topic.name
        );
    }
}
