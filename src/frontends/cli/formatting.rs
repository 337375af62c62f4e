//! `stlc fmt`: rewrites scripts in the usual layout, or says which are not in it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Diagnostic, Severity, SourceFile, Sources};
use crate::base::replace::replace;
use crate::frontends::terminal::Terminal;
use crate::language::{MAX_SCRIPT_MEBIBYTES, MAX_SHOWN, Reporter, editor};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    Check,
}

/// A file with an error does not keep the others from being formatted.
pub fn format_all(terminal: &mut Terminal, paths: &[PathBuf], mode: Mode) -> Result<(), Severity> {
    let mut failures = Vec::new();
    for path in paths.iter().flat_map(|path| scripts_in(path)) {
        failures.extend(format_one(terminal, &path, mode).err());
    }

    let error = failures.iter().find(|it| **it == Severity::Error);
    error.or(failures.first()).map_or(Ok(()), |it| Err(*it))
}

/// A folder stands for the scripts below it.
fn scripts_in(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.into()];
    }

    let pattern = format!(
        "{}/**/*.stlc",
        glob::Pattern::escape(&path.to_string_lossy())
    );
    let options = glob::MatchOptions {
        require_literal_leading_dot: true,
        ..glob::MatchOptions::new()
    };
    glob::glob_with(&pattern, options)
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}

fn format_one(terminal: &mut Terminal, path: &Path, mode: Mode) -> Result<(), Severity> {
    let name = path.display().to_string();
    let mut sources = Sources::default();
    let written =
        read(path).map_err(|error| Diagnostic::unplaced(format!("cannot read {name}: {error}")));
    let written = terminal.report(written, &sources)?;

    let text = written.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&written);
    let file = sources.add(SourceFile {
        name: name.clone(),
        folder: PathBuf::new(),
        text: text.into(),
    });
    let formatted = editor::format(file, text).map_err(|errors| {
        errors
            .iter()
            .take(MAX_SHOWN)
            .for_each(|error| terminal.diagnostic(error, &sources));
        Severity::Error
    })?;
    let formatted = written[..written.len() - text.len()].to_string() + &formatted;

    match mode {
        Mode::Write if is_standard_input(path) => terminal.say(Ok(formatted)),
        _ if formatted == written => Ok(()),
        Mode::Check => terminal.say(Ok(name + "\n")).and(Err(Severity::Failure)),
        Mode::Write => {
            let outcome = replace(path, |file| file.write_all(formatted.as_bytes()));
            let outcome = outcome
                .map_err(|error| Diagnostic::unplaced(format!("cannot write {name}: {error}")));
            terminal.report(outcome, &sources)
        }
    }
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// Only UTF-8 is taken, since any other byte would be lost when the file is written again.
fn read(path: &Path) -> io::Result<String> {
    let input: Box<dyn Read> = match is_standard_input(path) {
        true => Box::new(io::stdin()),
        false => Box::new(std::fs::File::open(path)?),
    };

    let text = io::read_to_string(input.take((MAX_SCRIPT_MEBIBYTES << 20) + 1))?;
    if text.len() as u64 > MAX_SCRIPT_MEBIBYTES << 20 {
        return Err(io::Error::other(format!(
            "it is past the limit of {MAX_SCRIPT_MEBIBYTES} MiB"
        )));
    }
    Ok(text)
}
