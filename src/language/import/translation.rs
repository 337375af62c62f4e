//! From the text of a file to that of a script that is known to check.

use std::path::{Path, PathBuf};

use super::comments::Comments;
use super::definitions::Definitions;
use super::parser::parse;
use super::script::Script;
use super::translator::{Monitor, Translator};
use super::tree::{Expr, Statement, StatementKind, Tool};
use crate::base::diagnostic::{Diagnostic, Severity, SourceFile, Sources, Span};
use crate::language::check::{Environment, check_script};
use crate::language::host::{Disk, Reporter, ScriptReader};
use crate::language::program::Scope;

struct Imported {
    /// `None` if there is an error.
    script: Option<String>,
    /// The errors and then the warnings, each in the order of their places.
    diagnostics: Vec<Diagnostic>,
}

/// The script for a Breach or an RTAMT file. Each error and warning goes to the reporter.
pub fn import(
    path: &Path,
    monitor: Monitor,
    reporter: &mut dyn Reporter,
) -> Result<String, Severity> {
    const MAX_SHOWN: usize = 50;

    let mut sources = Sources::default();
    let Imported {
        script,
        diagnostics,
    } = match Disk.read(path) {
        Ok(file) => {
            let file = sources.add(file.source);
            translate(&sources, file, monitor)
        }
        Err(error) => Imported {
            script: None,
            diagnostics: vec![Diagnostic::unplaced(format!(
                "cannot read {}: {error}",
                path.display()
            ))],
        },
    };

    for diagnostic in diagnostics.iter().take(MAX_SHOWN) {
        reporter.diagnostic(diagnostic, &sources);
    }
    script.ok_or(Severity::Error)
}

fn translate(sources: &Sources, file: usize, monitor: Monitor) -> Imported {
    let SourceFile { name, text, .. } = sources.file(file);
    let parsed = parse(file, text);
    let mut errors = parsed.errors;
    if errors.is_empty() {
        errors.extend(check_whole(name, parsed.tool, &parsed.statements, monitor));
    }
    // What a broken statement defines would be missed by all that use it.
    if !errors.is_empty() {
        return Imported {
            script: None,
            diagnostics: errors,
        };
    }

    let has_units = has_units(&parsed.statements, monitor);
    let mut translator = Translator::new(parsed.tool, monitor, has_units);
    let comments = Comments::new(text, parsed.comments);
    let Definitions {
        lines, mut errors, ..
    } = Definitions::new(&mut translator, &parsed.statements, comments);

    let script = Script::new(name, &mut translator, lines);
    if errors.is_empty() {
        errors = errors_in(&script, file);
    }

    let script = errors.is_empty().then_some(script.text);
    let mut diagnostics = [errors, translator.warnings].concat();
    diagnostics.sort_by_key(|it| {
        let place = it.labels.first().map(|(span, _)| span.start);
        (it.severity == Severity::Warning, place)
    });
    Imported {
        script,
        diagnostics,
    }
}

fn bodies(statements: &[Statement]) -> impl Iterator<Item = &Expr> {
    statements
        .iter()
        .filter_map(|statement| match &statement.kind {
            StatementKind::Definition(_, body) => Some(body),
            _ => None,
        })
}

fn check_whole(
    name: &str,
    tool: Tool,
    statements: &[Statement],
    monitor: Monitor,
) -> Option<Diagnostic> {
    let problem = if bodies(statements).next().is_none() {
        "it has no formula"
    } else if tool == Tool::Breach && monitor != Monitor::Discrete(None) {
        "this is a Breach file, and `--period` and `--dense` are for RTAMT's"
    } else {
        return None;
    };
    Some(Diagnostic::unplaced(format!("{name}: {problem}")))
}

fn has_units(statements: &[Statement], monitor: Monitor) -> bool {
    let mut intervals = bodies(statements)
        .flat_map(|body| body.parts())
        .filter_map(|part| part.kind.interval());

    matches!(monitor, Monitor::Discrete(Some(period)) if period.unit.is_some())
        || intervals.any(|it| it.low.unit.is_some() || it.high.unit.is_some())
}

/// What stlc's own checker refuses, such as a backwards interval, each at its place in the `file`.
fn errors_in(script: &Script, file: usize) -> Vec<Diagnostic> {
    let mut sources = Sources::default();
    let own = sources.add(SourceFile {
        name: String::new(),
        folder: PathBuf::new(),
        text: script.text.clone(),
    });
    let environment = Environment {
        sources: &mut sources,
        reader: &mut Disk,
        builtins: &[],
        scope: Scope::default(),
    };

    let mut errors = check_script(own, None, environment).diagnostics;
    errors.retain(|diagnostic| diagnostic.severity != Severity::Warning);
    for error in &mut errors {
        let mut places = error.labels.iter();
        let origin = places.find_map(|(span, _)| script.origin(span.start));
        let start = Span {
            file,
            ..Span::default()
        };
        error.labels = vec![(origin.unwrap_or(start), String::new())];
    }
    errors
}
