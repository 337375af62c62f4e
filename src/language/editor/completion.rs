//! What could come next in a statement: names, named arguments, columns and paths.

use std::path::Path;

use crate::base::context::Context;
use crate::data::traces;
use crate::language::builtins::SECTIONS;
use crate::language::check::callees;
use crate::language::signature::{Expected, Signature};
use crate::language::stdlib;
use crate::language::syntax::{Class, OpenCall, WORDS, classify, open_call};
use crate::language::value::Value;
use crate::logic::spelled;

/// What is known where someone types: in a session, or at a place in a script.
pub trait Vocabulary {
    fn context(&self) -> &Context;

    /// Where relative paths start.
    fn folder(&self) -> &Path;

    /// The names in reach, as a script spells them.
    fn defined(&self) -> Vec<String>;

    /// A template or a model.
    fn callable(&self, name: &str) -> Option<&Value>;

    fn trace_names(&self, traces: &str) -> Vec<String>;

    /// Those of the data in reach.
    fn columns(&self) -> Vec<String>;

    /// Those that are defined, and those of the built-ins.
    fn names(&self) -> Vec<String> {
        let builtins = signatures().map(|signature| signature.name.into());
        self.defined().into_iter().chain(builtins).collect()
    }
}

pub struct Completion {
    /// Where the word at the end of the text starts.
    pub start: usize,
    /// What could replace it.
    pub candidates: Vec<String>,
}

impl Completion {
    /// With only the candidates that go on from what is typed, in order.
    pub fn narrowed(mut self, text: &str) -> Self {
        let typed = &text[self.start..];

        // The names of files and columns are anybody's, and a control character would act on a terminal.
        let candidates = &mut self.candidates;
        candidates.retain(|each| each.starts_with(typed) && !each.contains(char::is_control));
        candidates.sort();
        candidates.dedup();
        self
    }
}

/// `statement` is as much as has been typed.
pub fn complete(known: &dyn Vocabulary, statement: &str) -> Completion {
    in_statement(known, statement).narrowed(statement)
}

fn in_statement(known: &dyn Vocabulary, line: &str) -> Completion {
    let last = classify(line)
        .pop()
        .filter(|(range, _)| range.end == line.len());

    match last {
        // An odd number of quotes leaves the text open.
        Some((range, Class::Text)) if line[range.clone()].matches('"').count() % 2 == 1 => {
            let start = range.start + 1;
            let candidates = texts(known, &line[..range.start], &line[start..]);
            Completion { start, candidates }
        }
        Some((_, Class::Text | Class::Comment)) => Completion {
            start: line.len(),
            candidates: Vec::new(),
        },
        _ => {
            let before = line.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
            Completion {
                start: before.len(),
                candidates: words(known, before),
            }
        }
    }
}

/// What may stand inside a quote that opens at the end of `before`.
fn texts(known: &dyn Vocabulary, before: &str, typed: &str) -> Vec<String> {
    let OpenCall { callee, tokens } = open_call(before).unwrap_or_default();

    match (callee.as_str(), &tokens[..]) {
        ("load", [path, _, ..]) if path.starts_with('"') => {
            traces::column_names(known.context(), known.folder(), path.trim_matches('"'))
        }
        ("trace", [traces, ","]) => known.trace_names(traces),
        // The file is not known, so the columns of those that are loaded are the best guess.
        ("load", [_, _, ..]) | ("value", [.., ","]) => known.columns(),
        _ if before.trim_start().starts_with("model ") => paths(known.folder(), typed),
        _ if before.trim_end().ends_with(" from") => known.columns(),
        (_, [.., argument, ":"]) => {
            choices(&callee, argument).unwrap_or_else(|| paths(known.folder(), typed))
        }
        _ => paths(known.folder(), typed),
    }
}

/// What may stand, unquoted, at the end of `before`.
fn words(known: &dyn Vocabulary, before: &str) -> Vec<String> {
    let statement = before.trim_start();
    // A signal reads the column of its own name unless it is told otherwise.
    if statement.starts_with("signal ") && !statement.contains([':', '=']) {
        let columns = known.columns();
        return columns.iter().map(|column| spelled(column)).collect();
    }
    if statement == "use std." {
        let modules = stdlib::MODULES.iter();
        return modules.map(|module| module.name.to_string()).collect();
    }

    let mut words = known.names();
    words.extend(WORDS.split(' ').map(String::from));
    if let Some(call) = open_call(before) {
        words.extend(argument_labels(known, &call));
    }
    words
}

/// The labels that have not been given yet, if an argument starts here.
fn argument_labels(known: &dyn Vocabulary, call: &OpenCall) -> Vec<String> {
    if call.tokens.last().is_some_and(|last| *last != ",") {
        return Vec::new();
    }

    let mut names = parameters(known, &call.callee);
    names.retain(|name| !call.tokens.windows(2).any(|pair| pair == [name, ":"]));
    names.into_iter().map(|name| name + ": ").collect()
}

/// The entries of the folder that a path has reached, if it is relative from `start`.
pub fn paths(start: &Path, typed: &str) -> Vec<String> {
    let name_start = typed
        .rfind(std::path::is_separator)
        .map_or(0, |separator| separator + 1);
    let (folder, typed_name) = typed.split_at(name_start);
    // The dot makes an empty path the working directory, and an absolute one replaces it.
    let Ok(entries) = std::fs::read_dir(Path::new(".").join(start).join(folder)) else {
        return Vec::new();
    };

    let mut paths = Vec::new();
    for entry in entries.flatten() {
        let Ok(name) = entry.file_name().into_string() else {
            continue;
        };
        // As in a shell, a hidden file is offered only once its name is begun.
        if name.starts_with('.') && typed_name.is_empty() {
            continue;
        }

        let slash = if entry.path().is_dir() { "/" } else { "" };
        paths.push(format!("{folder}{name}{slash}"));
    }
    paths
}

fn signatures() -> impl Iterator<Item = &'static Signature> {
    callees(SECTIONS).map(|callee| callee.signature())
}

/// The texts that an argument of a built-in may be, if they are few.
fn choices(callee: &str, argument: &str) -> Option<Vec<String>> {
    let forms = signatures().filter(|signature| signature.name == callee);
    let mut options = forms.flat_map(|signature| signature.optional);

    options.find_map(|option| match option.expected {
        Expected::Choice(words) if option.name == argument => {
            Some(words.iter().map(|word| word.to_string()).collect())
        }
        _ => None,
    })
}

/// The arguments that a call can name.
fn parameters(known: &dyn Vocabulary, callee: &str) -> Vec<String> {
    match known.callable(callee) {
        Some(Value::Model(instance)) => {
            let parameters = instance.model.parameters.iter();
            parameters.map(|each| spelled(&each.name)).collect()
        }
        Some(Value::Template(template)) => {
            let parameters = template.parameters.iter();
            parameters.map(|each| spelled(&each.name)).collect()
        }
        _ => parameters_of_builtin(callee),
    }
}

fn parameters_of_builtin(name: &str) -> Vec<String> {
    let mut names = Vec::new();
    for signature in signatures().filter(|signature| signature.name == name) {
        // A bare number reads better with its name, as in `kmeans(k: 3)`.
        let numbers = signature.required.iter().filter(|parameter| {
            matches!(
                parameter.expected,
                Expected::Count | Expected::Positive | Expected::Chance | Expected::Time(_)
            )
        });
        names.extend(
            numbers
                .chain(signature.optional)
                .map(|each| each.name.into()),
        );
    }
    names
}
