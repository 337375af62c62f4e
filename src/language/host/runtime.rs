//! What a running program may ask of its session.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;

use super::inputs::{Content, Inputs};
use super::reporter::Reporter;
use super::transcript::Transcript;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Sources, Span};
use crate::data::traces::ColumnRef;
use crate::engine::job::{Engine, Runner};
use crate::language::value::{Printed, Value};
use crate::logic::one_line;
use crate::stochastic::simulation::Crew;

/// What is being run.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    /// A file, which says all that it means to do.
    Script,
    /// Text, which later inputs may build on.
    Text,
}

pub struct Runtime<'a> {
    pub input: Input,
    pub context: &'a Context,
    pub engine: Engine,
    pub crew: Option<&'a dyn Crew>,
    /// Learned formulas and opened files add their text to these.
    pub sources: &'a mut Sources,
    pub transcript: &'a mut Transcript,
    pub inputs: &'a mut Inputs,
    /// The columns that the program's signals read as numbers.
    pub signal_columns: Vec<ColumnRef>,
    /// In a cell, since work that has borrowed the sources also warns and reports its progress.
    pub reporter: RefCell<&'a mut dyn Reporter>,
}

impl Runtime<'_> {
    pub fn runner(&self) -> Runner<'_> {
        Runner::new(self.context, self.engine).with_sources(self.sources)
    }

    /// An argument as it is written, on one line.
    pub fn text(&self, span: Span) -> String {
        one_line(self.sources.text(span))
    }

    /// Where the relative paths of a call start.
    pub fn folder(&self, call: Span) -> &Path {
        &self.sources.file(call.file).folder
    }

    /// Writes the file at a path that is written at `span`, unless that would destroy an input.
    pub fn write(
        &mut self,
        path: &str,
        span: Span,
        content: Content,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.folder(span).join(path);
        let written = self.inputs.write(self.context, &path, content, write);
        written.map_err(|error| error.label(span, ""))
    }

    pub fn warn(&self, warning: &Diagnostic) {
        self.reporter.borrow_mut().diagnostic(warning, self.sources);
    }

    pub fn warn_of_all(&self, warnings: impl IntoIterator<Item = Diagnostic>) {
        for warning in warnings {
            self.warn(&warning);
        }
    }

    pub fn progress(&self, done: usize, total: usize) {
        self.reporter.borrow_mut().progress(done, total);
    }

    pub fn start_statement(&self) -> Result<()> {
        // A script may have many statements that are too quick to have checkpoints of their own.
        self.context.checkpoint()?;
        self.reporter.borrow_mut().busy(true);
        Ok(())
    }

    pub fn print(&self, title: &str, value: &Value, seconds: f64) -> Result<()> {
        let mut reporter = self.reporter.borrow_mut();
        // A table of a million traces would spell out every name for nothing.
        if !reporter.wants_results() {
            return Ok(());
        }

        let printed = Printed::of(value, self.context, self.sources)?;
        reporter
            .result(title, &printed, seconds)
            .map_err(|error| Diagnostic::unplaced(format!("cannot write the result: {error}")))
    }
}
