//! A load whose files have been found, but not yet read.
//!
//! `test` reads them a wave at a time, and goes on past a file that cannot be read. Any other query
//! needs them all as [`Traces`], and fails on such a file.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::selection::Traces;
use crate::base::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::data::traces::{self, ColumnRef, DataError, Dataset, FileSet};
use crate::logic::Term;

pub struct Logs {
    files: FileSet,
    overrides: HashMap<String, ColumnRef>,
    /// Where the load is written.
    span: Span,
    /// As it is written, to be checked against the clocks.
    max_gap: Option<Term>,
    /// All the traces, once a query has needed them.
    whole: OnceLock<Arc<Traces>>,
}

/// Some files that are in memory together.
pub struct Wave {
    /// Those of the files that could be read, if any could.
    pub traces: Option<Traces>,
    /// For each file, the ids of its traces, or else why it could not be read.
    pub files: Vec<Result<Vec<String>, DataError>>,
    pub warnings: Vec<Diagnostic>,
}

impl Logs {
    pub fn new(
        files: FileSet,
        overrides: HashMap<String, ColumnRef>,
        span: Span,
        max_gap: Option<Term>,
    ) -> Self {
        Self {
            files,
            overrides,
            span,
            max_gap,
            whole: OnceLock::new(),
        }
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// False for a pipe, whose data the first read takes away.
    pub fn can_be_read_again(&self) -> bool {
        self.files.can_be_read_again()
    }

    /// Whether some of the files can be read, and some cannot.
    pub fn is_partly_readable(&self) -> bool {
        self.files.len() > 1 && self.files.is_partly_readable()
    }

    /// The traces, if they have been read.
    pub fn in_hand(&self) -> Option<&Arc<Traces>> {
        self.whole.get()
    }

    /// All the traces. They are read once, and only then is there anything to `warn` of.
    pub fn traces(&self, warn: &mut dyn FnMut(Diagnostic)) -> Result<Arc<Traces>> {
        if let Some(traces) = self.whole.get() {
            return Ok(traces.clone());
        }

        let dataset = self.files.read().map_err(|it| it.at_span(self.span))?;
        self.warnings(&dataset).for_each(warn);
        let traces = Arc::new(self.checked(dataset)?);
        Ok(self.whole.get_or_init(|| traces).clone())
    }

    /// The files in their order, in runs that take little memory however many there are.
    pub fn waves(&self) -> Vec<Range<usize>> {
        self.files.waves()
    }

    pub fn read_wave(&self, files: Range<usize>) -> Result<Wave> {
        let read = self.files.read_each(files)?;
        let warnings = read.dataset.iter().flat_map(|it| self.warnings(it));
        Ok(Wave {
            warnings: warnings.collect(),
            traces: read.dataset.map(|it| self.checked(it)).transpose()?,
            files: read.ids,
        })
    }

    /// The traces of one file, which had so many when it was tested.
    pub fn read_again(&self, file: usize, count: usize) -> Result<Traces> {
        let traces = self.read_wave(file..file + 1)?.traces;
        let same = traces.filter(|traces| traces.len() == count);
        same.ok_or_else(|| Diagnostic::unplaced("the file has changed since it was tested"))
    }

    /// The name of every trace, from the ids in each file. A file that has none counts as one trace.
    pub fn trace_names(&self, ids: Vec<Option<Vec<String>>>) -> Vec<String> {
        self.files.trace_names(ids)
    }

    fn warnings(&self, dataset: &Dataset) -> impl Iterator<Item = Diagnostic> {
        let warnings = traces::warnings(dataset, self.files.options()).into_iter();
        warnings.map(|warning| Diagnostic {
            severity: Severity::Warning,
            ..warning.at_span(self.span)
        })
    }

    fn checked(&self, dataset: Dataset) -> Result<Traces> {
        let traces = Traces::new(dataset, self.overrides.clone());
        // Whether a length suits the clock is known only once the clock has been read.
        match &self.max_gap {
            Some(max_gap) if max_gap.has_length() => drop(traces.bind(max_gap)?),
            Some(max_gap) => traces.check_length(max_gap.decimal_value(&[]), max_gap.span())?,
            None => {}
        }
        Ok(traces)
    }
}
