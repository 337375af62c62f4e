//! A session's state, and the way of an input through checking and running.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::settings;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Severity, SourceFile, Sources};
use crate::engine::job::Engine;
use crate::language::build::Errors;
use crate::language::builtins::SECTIONS;
use crate::language::check::{Checked, Environment, check_script};
use crate::language::host::{
    Content, Input, Inputs, MAX_SHOWN, Reporter, Runtime, ScriptReader, Transcript, read_saved,
};
use crate::language::program::{Export, Program, Scope};
use crate::language::run::{Outcome, run};
use crate::language::value::{Value, template_signature};
use crate::stochastic::simulation::Crew;

/// An input that fails or is cancelled leaves a session as it was.
///
/// Each error goes to the reporter, and a method that fails gives only the severity of the first.
/// Parallel work runs on the thread pool that a method is called from.
pub struct Session {
    pub(super) context: Context,
    engine: Engine,
    /// Other processes that make the runs of models.
    pub(super) crew: Option<Arc<dyn Crew>>,
    pub(super) sources: Sources,
    pub(super) scope: Scope,
    /// The scope before the last typed input, for `amend`.
    pub(super) previous_scope: Option<Scope>,
    pub(super) transcript: Transcript,
    pub(super) inputs: Inputs,
    pub(super) exports: Vec<Export<Value>>,
}

/// A state to go back to.
#[cfg(feature = "python")]
pub struct Mark {
    scope: Scope,
    previous_scope: Option<Scope>,
    exports: Vec<Export<Value>>,
    source_count: usize,
    inputs: Vec<usize>,
}

impl Session {
    pub fn new(context: Context, engine: Engine) -> Self {
        Self {
            context,
            engine,
            crew: None,
            sources: Sources::default(),
            scope: Scope::default(),
            previous_scope: None,
            transcript: Transcript::default(),
            inputs: Inputs::default(),
            exports: Vec::new(),
        }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn engine(&self) -> Engine {
        self.engine
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    #[cfg(feature = "python")]
    pub fn mark(&self) -> Mark {
        Mark {
            scope: self.scope.clone(),
            previous_scope: self.previous_scope.clone(),
            exports: self.exports.clone(),
            source_count: self.sources.len(),
            inputs: self.transcript.inputs.clone(),
        }
    }

    /// Forgets every input since the mark. The files that they read are still kept from being overwritten.
    #[cfg(feature = "python")]
    pub fn rewind(&mut self, mark: Mark) {
        self.scope = mark.scope;
        self.previous_scope = mark.previous_scope;
        self.exports = mark.exports;
        self.sources.truncate(mark.source_count);
        self.transcript.inputs = mark.inputs;
    }

    /// Gives each template's signature. `settings` are `name=value`, in place of the script's own.
    pub fn check_file(
        &mut self,
        path: &Path,
        settings: &[String],
        reporter: &mut dyn Reporter,
    ) -> Result<Vec<String>, Severity> {
        let source = self.read(path, reporter)?;
        let source_count = self.sources.len();

        let checked = self.check(source, settings, self.scope.clone());
        let outcome = self.announce(&checked.diagnostics, reporter);
        // Nothing that points into the script outlives this call.
        self.sources.truncate(source_count);

        outcome?;
        Ok(checked
            .templates()
            .map(|each| template_signature(each))
            .collect())
    }

    /// Like each way to run an input, it gives the value of the last query.
    pub fn run_file(
        &mut self,
        path: &Path,
        settings: &[String],
        reporter: &mut dyn Reporter,
    ) -> Result<Option<Value>, Severity> {
        let source = self.read(path, reporter)?;
        self.run_input(
            source,
            Input::Script,
            settings,
            self.scope.clone(),
            reporter,
        )
    }

    /// Runs text whose relative paths start at `folder`.
    pub fn run_in(
        &mut self,
        folder: &Path,
        text: &str,
        reporter: &mut dyn Reporter,
    ) -> Result<Option<Value>, Severity> {
        let source = self.input(text, folder);
        self.run_input(source, Input::Text, &[], self.scope.clone(), reporter)
    }

    /// Runs typed text, which `amend` may then replace.
    pub fn run_text(
        &mut self,
        text: &str,
        reporter: &mut dyn Reporter,
    ) -> Result<Option<Value>, Severity> {
        self.run_typed(text, self.scope.clone(), reporter)
    }

    /// Runs typed text in place of the last, as when a statement turns out to go on.
    pub fn amend(
        &mut self,
        text: &str,
        reporter: &mut dyn Reporter,
    ) -> Result<Option<Value>, Severity> {
        let Some(scope) = self.previous_scope.clone() else {
            return self.run_text(text, reporter);
        };
        let replaced = self.transcript.inputs.len() - 1;

        // If the longer text fails, the shorter one stands.
        let last = self.run_typed(text, scope, reporter)?;
        self.transcript.inputs.remove(replaced);
        Ok(last)
    }

    /// Writes a script that replays every input that worked.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let script = self.transcript.script(&self.sources, folder);
        self.write_file(path, |file| file.write_all(script.as_bytes()))
    }

    /// Writes a file, unless that would destroy an input.
    pub fn write_file(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.inputs
            .write(&self.context, path, Content::Other, write)
    }

    /// The text of a file that stlc once wrote. The session will not write over it.
    pub fn read_input(&mut self, path: &Path) -> io::Result<String> {
        self.inputs
            .note_loaded(Path::new(""), &path.to_string_lossy());
        read_saved(path)
    }

    fn read(&mut self, path: &Path, reporter: &mut dyn Reporter) -> Result<SourceFile, Severity> {
        match self.inputs.read(path) {
            Ok(file) => Ok(file.source),
            Err(error) => {
                let message = format!("cannot read {}: {error}", path.display());
                reporter.diagnostic(&Diagnostic::unplaced(message), &self.sources);
                Err(Severity::Error)
            }
        }
    }

    /// Text as the next input.
    pub(super) fn input(&self, text: &str, folder: &Path) -> SourceFile {
        SourceFile {
            name: format!("<input {}>", self.transcript.inputs.len() + 1),
            folder: PathBuf::from(folder),
            text: text.into(),
        }
    }

    pub(super) fn environment_with(&mut self, scope: Scope) -> Environment<'_> {
        Environment {
            sources: &mut self.sources,
            reader: &mut self.inputs,
            builtins: SECTIONS,
            scope,
        }
    }

    fn check(&mut self, source: SourceFile, settings: &[String], scope: Scope) -> Checked {
        let file = self.sources.add(source);
        let refusal = settings
            .iter()
            .find_map(|setting| settings::apply(&mut self.sources, file, setting).err());
        check_script(file, refusal, self.environment_with(scope))
    }

    fn run_typed(
        &mut self,
        text: &str,
        scope: Scope,
        reporter: &mut dyn Reporter,
    ) -> Result<Option<Value>, Severity> {
        let source = self.input(text, Path::new(""));
        let last = self.run_input(source, Input::Text, &[], scope.clone(), reporter)?;
        self.previous_scope = Some(scope);
        Ok(last)
    }

    fn run_input(
        &mut self,
        source: SourceFile,
        input: Input,
        settings: &[String],
        scope: Scope,
        reporter: &mut dyn Reporter,
    ) -> Result<Option<Value>, Severity> {
        let file = self.sources.len();
        let checked = self.check(source, settings, scope);

        // A report quotes the script that makes it, so the input is recorded before it runs.
        self.transcript.inputs.push(file);
        let outcome = self.execute(checked, input, reporter).inspect_err(|_| {
            self.transcript.inputs.pop();
            self.sources.truncate(file);
        })?;

        self.scope = outcome.scope;
        // Only typed text can be amended, and the old scope may hold much data.
        self.previous_scope = None;
        for export in outcome.exports {
            // A library has one item of each name, and the latest wins.
            let name = &export.name.text;
            self.exports.retain(|earlier| earlier.name.text != *name);
            self.exports.push(export);
        }
        Ok(outcome.last)
    }

    /// Reports what checking has found, and runs the program if that was no error. It defines no name.
    pub(super) fn execute(
        &mut self,
        checked: Checked,
        input: Input,
        reporter: &mut dyn Reporter,
    ) -> Result<Outcome, Severity> {
        self.announce(&checked.diagnostics, reporter)?;
        let program = checked.program.ok_or(Severity::Error)?;

        let outcome = self.run_program(program, input, reporter);
        reporter.busy(false);

        outcome.map_err(|Errors(mut errors)| {
            // However a cancellation was worded on its way up, it is no fault of the script.
            if self.context.is_cancelled() {
                errors = vec![interrupted()];
            }
            let severity = self.announce(&errors, reporter).err();
            severity.unwrap_or(Severity::Error)
        })
    }

    fn run_program(
        &mut self,
        program: Program,
        input: Input,
        reporter: &mut dyn Reporter,
    ) -> Result<Outcome, Errors> {
        let mut runtime = Runtime {
            input,
            context: &self.context,
            engine: self.engine,
            crew: self.crew.as_deref(),
            sources: &mut self.sources,
            transcript: &mut self.transcript,
            inputs: &mut self.inputs,
            signal_columns: Vec::new(),
            reporter: RefCell::new(reporter),
        };

        run(program, &mut runtime)
    }

    /// Reports some diagnostics, and fails with the severity of the first that is more than a warning.
    pub(super) fn announce(
        &self,
        diagnostics: &[Diagnostic],
        reporter: &mut dyn Reporter,
    ) -> Result<(), Severity> {
        // The exit status must not depend on how many are shown.
        let mut severities = diagnostics.iter().map(|diagnostic| diagnostic.severity);
        let failure = severities.find(|severity| *severity != Severity::Warning);

        for diagnostic in diagnostics.iter().take(MAX_SHOWN) {
            reporter.diagnostic(diagnostic, &self.sources);
        }
        if diagnostics.len() > MAX_SHOWN {
            let message = format!("{} more are not shown", diagnostics.len() - MAX_SHOWN);
            let rest = Diagnostic {
                severity: failure.unwrap_or(Severity::Warning),
                ..Diagnostic::unplaced(message)
            };
            reporter.diagnostic(&rest, &self.sources);
        }
        failure.map_or(Ok(()), Err)
    }
}

fn interrupted() -> Diagnostic {
    Diagnostic::unplaced("interrupted; every name is as it was")
}
