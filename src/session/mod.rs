//! Runs a script's statements. This part knows nothing of the terminal.

mod builtins;
mod clustering;
mod data;
mod explaining;
mod manual;
mod pictures;
mod queries;
mod settings;
mod tables;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Instant;

use builtins::{BUILTINS, Runtime};
pub use manual::manual;

use crate::check::{self, Call, Checker, Host, Signature, Value};
use crate::diagnostic::{Diagnostic, Result, Severity, SourceFile, Sources};
use crate::job::Engine;
use crate::syntax::ast::{Statement, StatementKind};
use crate::syntax::parse;
use crate::table::Table;

/// Where a session's output goes.
pub trait Reporter {
    /// `title` is the query's text, or the experiment's name.
    fn result(&mut self, title: &str, table: &Table, seconds: f64) -> std::io::Result<()>;

    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources);

    fn progress(&mut self, done: usize, total: usize);
}

/// The host of both passes over a script. Without a runtime it runs nothing.
struct Machine<'a> {
    runtime: Option<(Engine, &'a RefCell<dyn Reporter + 'a>)>,
}

impl Host for Machine<'_> {
    fn signatures(&self) -> Vec<&'static Signature> {
        BUILTINS.iter().copied().flatten().map(|builtin| &builtin.signature).collect()
    }

    fn read(&self, path: &Path) -> std::io::Result<(PathBuf, SourceFile)> {
        let folder = path.parent().map(Path::to_path_buf).unwrap_or_default();
        let file = SourceFile { name: path.display().to_string(), folder, text: read_text(path)? };
        // A pipe has no canonical path.
        Ok((path.canonicalize().unwrap_or_else(|_| path.into()), file))
    }

    fn run(
        &mut self,
        signature: &Signature,
        call: &Call,
        sources: &mut Sources,
    ) -> Option<Result<Value>> {
        let (engine, reporter) = self.runtime?;
        let builtin = BUILTINS
            .iter()
            .copied()
            .flatten()
            .find(|builtin| std::ptr::eq(&builtin.signature, signature))?;
        Some((builtin.run)(&mut Runtime { engine, sources, reporter }, call))
    }
}

fn read_text(path: &Path) -> std::io::Result<String> {
    use std::io::Read;
    const LARGEST: u64 = 1 << 30;
    let mut bytes = Vec::new();
    if std::fs::File::open(path)?.take(LARGEST).read_to_end(&mut bytes)? as u64 == LARGEST {
        return Err(std::io::Error::other("it is past the limit of 1 GiB"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A script that has passed every check.
pub struct Script {
    sources: Sources,
    statements: Vec<Statement>,
    /// The inferred signature of each template.
    pub signatures: Vec<String>,
}

/// Reports some diagnostics, and fails with the severity of the first that is more than a warning.
fn announce(
    diagnostics: &[Diagnostic],
    sources: &Sources,
    reporter: &mut dyn Reporter,
) -> Result<(), Severity> {
    const MOST_SHOWN: usize = 50;
    diagnostics
        .iter()
        .take(MOST_SHOWN)
        .for_each(|diagnostic| reporter.diagnostic(diagnostic, sources));
    let failure = diagnostics
        .iter()
        .map(|diagnostic| diagnostic.severity)
        .find(|severity| *severity != Severity::Warning);
    if diagnostics.len() > MOST_SHOWN {
        let rest =
            Diagnostic::unplaced(format!("{} more are not shown", diagnostics.len() - MOST_SHOWN));
        reporter.diagnostic(
            &Diagnostic { severity: failure.unwrap_or(Severity::Warning), ..rest },
            sources,
        );
    }
    failure.map_or(Ok(()), Err)
}

impl Script {
    /// Reads and checks a script, with `name=value` settings in place of its own.
    pub fn check(
        path: &Path,
        settings: &[String],
        reporter: &mut dyn Reporter,
    ) -> Result<Self, Severity> {
        let (mut sources, mut machine) = (Sources::default(), Machine { runtime: None });
        let (statements, mut diagnostics) = match machine.read(path) {
            Ok((_, file)) => {
                let file = sources.add(file);
                parse(file, &sources.file(file).text)
            }
            Err(error) => (
                Vec::new(),
                vec![Diagnostic::unplaced(format!("cannot read {}: {error}", path.display()))],
            ),
        };
        let mut script = Self { sources, statements, signatures: Vec::new() };
        if diagnostics.is_empty() {
            diagnostics.extend(
                settings
                    .iter()
                    .filter_map(|setting| settings::apply(&mut script.statements, setting).err()),
            );
        }
        let mut checker = Checker::new(&mut script.sources, &mut machine);
        for statement in &script.statements {
            if let (Some(Value::Template(template)), StatementKind::Template { .. }) =
                (checker.statement(statement), &statement.kind)
            {
                script.signatures.push(check::signature(&template));
            }
        }
        diagnostics.extend(checker.take_diagnostics());
        diagnostics.sort_by_key(|diagnostic| {
            diagnostic.labels.first().map(|(span, _)| (std::cmp::Reverse(span.file), span.start))
        });
        announce(&diagnostics, &script.sources, reporter)?;
        Ok(script)
    }

    /// Runs each statement, and stops at the first that fails.
    pub fn run(
        mut self,
        engine: Engine,
        reporter: &RefCell<dyn Reporter + '_>,
    ) -> Result<(), Severity> {
        let mut machine = Machine { runtime: Some((engine, reporter)) };
        let mut checker = Checker::new(&mut self.sources, &mut machine);
        for statement in &self.statements {
            let start = Instant::now();
            let value = checker.statement(statement);
            let seconds = start.elapsed().as_secs_f64();
            // The checker's own warnings were given by the first pass.
            let mut faults = checker.take_diagnostics();
            faults.retain(|diagnostic| diagnostic.severity != Severity::Warning);
            let title = match &statement.kind {
                StatementKind::Query(query) => Some(checker.sources.text(query.span)),
                StatementKind::Experiment { name, .. } => Some(name.text.as_str()),
                _ => None,
            };
            if let Some((title, value)) = title.zip(value).filter(|_| faults.is_empty())
                && let Err(error) = reporter.borrow_mut().result(
                    title,
                    &tables::of_value(&value, checker.sources),
                    seconds,
                )
            {
                faults.push(Diagnostic::unplaced(format!("cannot write the result: {error}")));
            }
            announce(&faults, checker.sources, &mut *reporter.borrow_mut())?;
        }
        Ok(())
    }
}

/// The templates that some source text leaves defined by its statements, with nothing run.
fn templates_in(file: SourceFile, sources: &mut Sources) -> Result<Vec<crate::logic::Template>> {
    let file = sources.add(file);
    let (statements, mut errors) = parse(file, &sources.file(file).text);
    let mut machine = Machine { runtime: None };
    let mut checker = Checker::new(sources, &mut machine);
    let mut templates = Vec::new();
    for statement in &statements {
        if !matches!(statement.kind, StatementKind::Signals { .. } | StatementKind::Template { .. })
        {
            errors.push(Diagnostic::error(
                statement.span,
                "only signals and templates can stand here",
            ));
        } else if let Some(Value::Template(template)) = checker.statement(statement) {
            templates.push(std::rc::Rc::unwrap_or_clone(template));
        }
    }
    errors.extend(checker.take_diagnostics());
    errors.into_iter().find(|error| error.severity != Severity::Warning).map_or(Ok(templates), Err)
}
