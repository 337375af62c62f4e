//! Traces from slices, from files and from scripts.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Error, Result};
use super::handle::SessionId;
use super::session::Session;
use crate::base::diagnostic::{Span, listed};
use crate::data::batch::{self, Logs};
use crate::data::traces::{ColumnRef, Dataset, FileSet, LoadOptions, TraceSlices};
use crate::language::Value;
use crate::logic::{Term, TimeUnit};

/// A set of traces, each with a name, a clock and some signals. Cloning copies no samples.
#[derive(Clone)]
pub struct Traces {
    pub(super) inner: Arc<batch::Traces>,
    pub(super) owner: SessionId,
}

/// One trace in a program's own memory, for [`Session::load_slices`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Trace<'a> {
    name: String,
    label: Option<&'a str>,
    times: &'a [f64],
    signals: Vec<(&'a str, &'a [f64])>,
}

/// The files for [`Session::load`] to read, and what to take in place of its guesses.
///
/// A script's `load` has more options, and [`Session::traces`] can call it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Load {
    path: PathBuf,
    options: LoadOptions,
    /// It is checked when the files are loaded.
    time_unit: Option<String>,
}

impl Session {
    /// Reads a file of traces, or each file that a glob matches.
    pub fn load(&mut self, files: &Load) -> Result<Traces> {
        let logs = self.find_logs(files)?;
        let traces = self.query(|_, warnings| logs.traces(&mut |it| warnings.push(it)))?;
        Ok(self.own_traces(traces))
    }

    pub(super) fn find_logs(&mut self, files: &Load) -> Result<Logs> {
        let Some(pattern) = files.path.to_str() else {
            let path = files.path.display();
            return Err(Error::refusal(format!("{path}: the path is not UTF-8")));
        };
        let options = &LoadOptions {
            time_unit: files.time_unit.as_deref().map(time_unit).transpose()?,
            ..files.options.clone()
        };
        if options
            .max_gap
            .is_some_and(|gap| gap.is_nan() || gap <= 0.0)
        {
            return Err(Error::refusal("`max_gap` must be a number above 0"));
        }

        // A later script must not write over the data, even if it cannot be read.
        let folder = Path::new("");
        self.inner.note_loaded(folder, pattern);

        self.query(|runner, _| {
            let files = FileSet::find(runner.context, folder, &[pattern.into()], options)?;
            let max_gap = options.max_gap.map(|it| Term::number(it, Span::default()));
            Ok(Logs::new(files, HashMap::new(), Span::default(), max_gap))
        })
    }

    /// Copies some traces. Their names must differ, and all need the same signals.
    ///
    /// With a `max_gap`, a signal is unknown from that long after each sample until the next. With
    /// none it keeps its value, but a query on a regular signal that falls silent is an error.
    pub fn load_slices(&mut self, traces: &[Trace], max_gap: Option<f64>) -> Result<Traces> {
        let slices: Vec<TraceSlices> = traces.iter().map(Trace::slices).collect();

        let traces = self.query(|runner, _| {
            let dataset = Dataset::from_slices(runner.context, "<slices>", &slices, max_gap)?;
            Ok(batch::Traces::new(dataset, HashMap::new()))
        })?;
        Ok(self.own_traces(traces.into()))
    }

    /// The traces that an expression gives, such as `runs` or `windows(runs, 10)`.
    pub fn traces(&mut self, text: &str) -> Result<Traces> {
        match self.call(|session, listener| session.evaluate(text, listener))? {
            Value::Traces(traces) => Ok(self.own_traces(traces)),
            other => {
                let found = other.ty().noun();
                Err(Error::refusal(format!("`{text}` is {found}, not traces")))
            }
        }
    }

    pub(super) fn own_traces(&self, inner: Arc<batch::Traces>) -> Traces {
        Traces {
            inner,
            owner: self.id,
        }
    }
}

pub(super) fn time_unit(symbol: &str) -> Result<TimeUnit> {
    TimeUnit::from_symbol(symbol).ok_or_else(|| {
        let units = listed(TimeUnit::SYMBOLS, "or");
        Error::refusal(format!("`time_unit` must be {units}, not `{symbol}`"))
    })
}

impl Traces {
    /// The number of traces.
    pub fn len(&self) -> usize {
        self.inner.len()
    }

    /// Whether there are none, as there may be after a script's `where`.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name of each trace, in the order of every result about them.
    pub fn names(&self) -> Vec<String> {
        let traces = 0..self.len();
        traces.map(|trace| self.inner.name(trace)).collect()
    }

    pub(super) fn claim(&self, session: SessionId) -> Result<&batch::Traces> {
        session.check_owns(self.owner)?;
        Ok(&self.inner)
    }
}

impl fmt::Debug for Traces {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Traces")
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}

impl<'a> Trace<'a> {
    /// A trace with no signals yet. Its times must be finite and rise. The first becomes time 0.
    pub fn new(name: impl Into<String>, times: &'a [f64]) -> Self {
        Self {
            name: name.into(),
            label: None,
            times,
            signals: Vec::new(),
        }
    }

    /// Adds a signal, with a value for each time. NaN means that there is no new sample, and a
    /// Boolean signal is 0 or 1.
    pub fn signal(mut self, name: &'a str, values: &'a [f64]) -> Self {
        self.signals.push((name, values));
        self
    }

    /// Gives the trace a known class.
    pub fn label(mut self, label: &'a str) -> Self {
        self.label = Some(label);
        self
    }

    fn slices(&self) -> TraceSlices<'_> {
        TraceSlices {
            name: &self.name,
            label: self.label,
            times: self.times,
            columns: &self.signals,
        }
    }
}

impl Load {
    /// A path or a glob. A relative one starts at the working directory.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            options: LoadOptions::default(),
            time_unit: None,
        }
    }

    /// Adds a column that tells a file's traces apart.
    pub fn id(mut self, column: &str) -> Self {
        self.options.id.push(ColumnRef::Name(column.into()));
        self
    }

    /// The column of times.
    pub fn time(mut self, column: &str) -> Self {
        self.options.time = vec![ColumnRef::Name(column.into())];
        self
    }

    /// Multiplies every time.
    pub fn time_scale(mut self, factor: f64) -> Self {
        self.options.time_scale = Some(factor);
        self
    }

    /// What the traces count in: `"ns"`, `"us"`, `"ms"`, `"s"`, `"min"`, `"h"` or `"d"`. The times of a
    /// file that gives another unit are converted.
    pub fn time_unit(mut self, unit: &str) -> Self {
        self.time_unit = Some(unit.into());
        self
    }

    /// The time between rows, for a file with no column of times.
    pub fn dt(mut self, step: f64) -> Self {
        self.options.dt = Some(step);
        self
    }

    /// The column of each trace's known class.
    pub fn label(mut self, column: &str) -> Self {
        self.options.label = Some(ColumnRef::Name(column.into()));
        self
    }

    /// Makes a signal unknown from this long after each sample until the next.
    pub fn max_gap(mut self, length: f64) -> Self {
        self.options.max_gap = Some(length);
        self
    }
}
