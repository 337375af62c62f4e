//! What Tab offers: commands, names, named arguments, columns and paths.

use std::path::Path;

use super::commands;
use crate::data::traces;
use crate::language::syntax::{Class, OpenCall, WORDS, classify, open_call};
use crate::language::{Session, stdlib, topics};
use crate::logic::spelled;

pub struct Completion {
    /// Where the word at the end of the line starts.
    pub start: usize,
    /// What could replace it.
    pub candidates: Vec<String>,
}

pub fn complete(session: &Session, line: &str) -> Completion {
    let mut completion = in_command(session, line).unwrap_or_else(|| in_statement(session, line));
    let typed = &line[completion.start..];

    // The names of files and columns are anybody's, and a control character would act on the terminal.
    let candidates = &mut completion.candidates;
    candidates.retain(|each| each.starts_with(typed) && !each.contains(char::is_control));
    candidates.sort();
    candidates.dedup();
    completion
}

/// `None` unless the line ends in a command's name, or in an argument that is no expression.
fn in_command(session: &Session, line: &str) -> Option<Completion> {
    let Some((word, argument)) = line.strip_prefix(':')?.split_once(' ') else {
        return Some(Completion {
            start: 1,
            candidates: commands::names().map(String::from).into(),
        });
    };

    if "load".starts_with(word) || "save".starts_with(word) {
        let path = argument.trim_start_matches(['"', ' ']);
        return Some(Completion {
            start: line.len() - path.len(),
            candidates: paths(path),
        });
    }

    "help".starts_with(word).then(|| {
        let documented = topics().into_iter().flat_map(|(_, names)| names);
        Completion {
            start: line.len() - argument.len(),
            candidates: documented.chain(session.names()).collect(),
        }
    })
}

fn in_statement(session: &Session, line: &str) -> Completion {
    let last = classify(line)
        .pop()
        .filter(|(range, _)| range.end == line.len());

    match last {
        // An odd number of quotes leaves the text open.
        Some((range, Class::Text)) if line[range.clone()].matches('"').count() % 2 == 1 => {
            let start = range.start + 1;
            let candidates = texts(session, &line[..range.start], &line[start..]);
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
                candidates: words(session, before),
            }
        }
    }
}

/// What may stand inside a quote that opens at the end of `before`.
fn texts(session: &Session, before: &str, typed: &str) -> Vec<String> {
    let OpenCall { callee, tokens } = open_call(before).unwrap_or_default();

    match (callee.as_str(), &tokens[..]) {
        ("load", [path, _, ..]) if path.starts_with('"') => {
            traces::column_names(session.context(), path.trim_matches('"'))
        }
        ("trace", [traces, ","]) => session.trace_names(traces),
        // The file is not known, so the columns of those that are loaded are the best guess.
        ("load", [_, _, ..]) | ("value", [.., ","]) => session.columns(),
        _ if before.trim_start().starts_with("model ") => paths(typed),
        _ if before.trim_end().ends_with(" from") => session.columns(),
        (_, [.., argument, ":"]) => session
            .choices(&callee, argument)
            .unwrap_or_else(|| paths(typed)),
        _ => paths(typed),
    }
}

/// What may stand, unquoted, at the end of `before`.
fn words(session: &Session, before: &str) -> Vec<String> {
    let statement = before.trim_start();
    // A signal reads the column of its own name unless it is told otherwise.
    if statement.starts_with("signal ") && !statement.contains([':', '=']) {
        let columns = session.columns();
        return columns.iter().map(|column| spelled(column)).collect();
    }
    if statement == "use std." {
        let modules = stdlib::MODULES.iter();
        return modules.map(|module| module.name.to_string()).collect();
    }

    let mut words = session.names();
    words.extend(WORDS.split(' ').map(String::from));
    if let Some(call) = open_call(before) {
        words.extend(argument_labels(session, &call));
    }
    words
}

/// The labels that have not been given yet, if an argument starts here.
fn argument_labels(session: &Session, call: &OpenCall) -> Vec<String> {
    if call.tokens.last().is_some_and(|last| *last != ",") {
        return Vec::new();
    }

    let mut names = session.parameters(&call.callee);
    names.retain(|name| !call.tokens.windows(2).any(|pair| pair == [name, ":"]));
    names.into_iter().map(|name| name + ": ").collect()
}

/// The entries of the folder that a path has reached.
fn paths(typed: &str) -> Vec<String> {
    let name_start = typed
        .rfind(std::path::is_separator)
        .map_or(0, |separator| separator + 1);
    let (folder, typed_name) = typed.split_at(name_start);
    // The dot makes an empty path the working directory, and an absolute one replaces it.
    let Ok(entries) = std::fs::read_dir(Path::new(".").join(folder)) else {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::context::Context;
    use crate::base::diagnostic::Diagnostic;
    use crate::engine::job::Engine;

    #[test]
    fn each_place_offers_what_fits_there() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("runs.csv").display().to_string();
        let start_of_file = &file[..file.len() - 5];
        std::fs::write(&file, "run,t,speed,v (m/s)\na,0,1,2\n").unwrap();

        let script = format!(
            "signal speed: real\n\
             let runs = load(\"{file}\", id: \"run\")\n\
             template peak(height, tau) = F[0, tau] speed > height\n\
             model decay(loss = 1) {{ species Atoms = 9, Atoms -> 0 @ loss }}"
        );
        let mut session = Session::new(Context::default(), Engine::Interp);
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        assert!(session.run_text(&script, &mut diagnostics).is_ok());

        let cases: &[(&str, &[&str])] = &[
            ("monitor(ru", &["runs"]),
            ("monit", &["monitor"]),
            ("monitor(runs, G spee", &["speed"]),
            ("peak(hei", &["height: "]),
            ("load(\"f.csv\", time: 1, time_s", &["time_scale: "]),
            ("gmm(covariance: \"f", &["full"]),
            (&format!("load(\"{start_of_file}"), &[&file]),
            (
                &format!("load(\"{file}\", id: \""),
                &["run", "speed", "t", "v (m/s)"],
            ),
            ("signal v: real from \"v", &["v (m/s)"]),
            ("why(trace(runs, \"", &["a"]),
            ("signal sp", &["speed"]),
            ("decay(lo", &["load", "log", "loss: ", "lowpass"]),
            ("probability(decay, F[0, 1] Ato", &["Atoms"]),
            (&format!("model m from \"{start_of_file}"), &[&file]),
            ("use std.c", &["control"]),
            (":t", &["time", "type"]),
            (":help oversh", &["overshoot"]),
            ("x # monit", &[]),
        ];
        for (line, expected) in cases {
            assert_eq!(complete(&session, line).candidates, *expected, "{line}");
        }
    }
}
