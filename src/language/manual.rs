//! Help and the reference manual, written from the declarations of the built-ins and the standard
//! library. Their examples come from a tour that the tests run.

use crate::base::diagnostic::{Diagnostic, Result, nearest};
use crate::language::builtins::SECTIONS;
use crate::language::check::PRIMITIVES;
use crate::language::signature::{Expected, Signature};
use crate::language::stdlib;
use crate::language::syntax::WORDS;

const TOUR: &str = include_str!("../../docs/tour.stlc");

const INTRODUCTION: &str = "\
# Reference

Every built-in and every template of the standard library. `stlc doc` prints this page, and
`stlc doc NAME` one entry of it. An argument shown as `name:` is optional and goes by name, and a
value after it is its default. The examples are lines of [tour.stlc](tour.stlc).
";

struct Chapter {
    title: String,
    summary: Option<String>,
    topics: Vec<Topic>,
}

/// One form of a built-in, or one template of the library.
struct Topic {
    name: String,
    usage: String,
    doc: String,
    /// The source of a template.
    source: Option<String>,
}

impl Chapter {
    fn of_builtins<'a>(title: &str, signatures: impl Iterator<Item = &'a Signature>) -> Self {
        Self {
            title: title.into(),
            summary: None,
            topics: signatures.map(Topic::of_builtin).collect(),
        }
    }

    fn of_module(module: &stdlib::Module) -> Self {
        Self {
            title: module.full_name(),
            summary: Some(module.summary()),
            topics: module.entries().into_iter().map(Topic::of_entry).collect(),
        }
    }
}

impl Topic {
    fn of_builtin(signature: &Signature) -> Self {
        Self {
            name: signature.name.into(),
            usage: signature.usage(),
            doc: documentation(signature),
            source: None,
        }
    }

    fn of_entry(entry: stdlib::Entry) -> Self {
        Self {
            usage: entry.name.clone(),
            name: entry.name,
            doc: entry.doc,
            source: Some(entry.source),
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

/// What a form of a built-in does, and the words that its options take.
pub fn documentation(signature: &Signature) -> String {
    let mut lines: Vec<String> = signature
        .doc
        .lines()
        .map(|line| line.trim().into())
        .collect();
    for parameter in signature.optional {
        if let Expected::Choice(_) = parameter.expected {
            let words = parameter.expected.noun();
            lines.push(format!("`{}` is {words}.", parameter.name));
        }
    }

    lines.join("\n")
}

fn chapters() -> Vec<Chapter> {
    let primitives = PRIMITIVES.iter().map(|primitive| &primitive.signature);
    let mut chapters = vec![Chapter::of_builtins(
        "Terms, formulas and orders",
        primitives,
    )];

    for section in SECTIONS {
        let signatures = section.builtins.iter().map(|builtin| &builtin.signature);
        chapters.push(Chapter::of_builtins(section.title, signatures));
    }
    chapters.extend(stdlib::MODULES.iter().map(Chapter::of_module));
    chapters
}

fn all_topics() -> Vec<Topic> {
    let chapters = chapters().into_iter();
    chapters.flat_map(|chapter| chapter.topics).collect()
}

/// The title of each chapter, and the names that have help in it.
pub fn topics() -> Vec<(String, Vec<String>)> {
    let mut contents = Vec::new();
    for chapter in chapters() {
        let mut names: Vec<String> = chapter.topics.into_iter().map(|topic| topic.name).collect();
        // The forms of one built-in are declared next to each other.
        names.dedup();
        contents.push((chapter.title, names));
    }
    contents
}

/// The whole manual, as Markdown.
pub fn manual() -> String {
    let mut page = INTRODUCTION.to_string();
    for chapter in chapters() {
        page += &format!("\n## {}\n", chapter.title);
        if let Some(summary) = &chapter.summary {
            page += &format!("\n{summary}\n");
        }

        // The forms of one built-in share their examples, which follow the last.
        for forms in chapter.topics.chunk_by(|a, b| a.name == b.name) {
            for form in forms {
                page += &format!("\n### `{}`\n\n{}\n", form.usage, form.doc);
            }

            page += "\n```\n";
            if let Some(source) = &forms[0].source {
                page += &format!("{source}\n\n");
            }
            page += &format!("{}\n```\n", forms[0].examples().join("\n"));
        }
    }
    page
}

/// What one name does, as plain text.
pub fn help(name: &str) -> Result<String> {
    let topics = all_topics();
    let forms: Vec<&Topic> = topics.iter().filter(|topic| topic.name == name).collect();
    let Some(first) = forms.first() else {
        return Err(no_such_topic(name, &topics));
    };

    let mut text = String::new();
    for form in &forms {
        let heading = form.source.as_ref().unwrap_or(&form.usage);
        text += &format!("{heading}\n\n{}\n", indented(&form.doc));
    }

    text += "For example:\n\n";
    // The example should work when it is pasted.
    if first.source.is_some()
        && let Some(module) = stdlib::module_of(name)
    {
        text += &indented(&format!("use std.{module}"));
    }
    Ok(text + &indented(&first.examples().join("\n")))
}

fn no_such_topic(name: &str, topics: &[Topic]) -> Diagnostic {
    if ["F", "G", "U"].contains(&name) || WORDS.split_whitespace().any(|word| word == name) {
        let message = format!("`{name}` is a word of the language, and not a built-in");
        return Diagnostic::unplaced(message).hint("the manual explains it, in docs/language.md");
    }

    let message = format!("there is no built-in or library template `{name}`");
    let hint = match nearest(name, topics.iter().map(|topic| topic.name.as_str())) {
        Some(similar) => format!("did you mean `{similar}`?"),
        None => "`stlc doc` lists them all, as does `:help` in the REPL".into(),
    };
    Diagnostic::unplaced(message).hint(hint)
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

#[test]
fn every_topic_has_an_example_that_uses_it() {
    for topic in all_topics() {
        let name = &topic.name;
        let examples = topic.examples();
        assert!(!topic.doc.is_empty(), "{name} has no help");
        assert!(!examples.is_empty(), "{name} has no example in the tour");

        for example in examples {
            assert!(example.contains(&format!("{name}(")), "{name}: {example}");
        }
    }
}
