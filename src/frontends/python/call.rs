//! The steps that a call from Python is made of: typed functions, with their errors reported as a
//! script's would be.

use std::path::Path;
use std::sync::Arc;

use super::options::Load;
use super::results::{Listener, Output};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::data::batch::Traces;
use crate::data::traces::frame::{self, Frame};
use crate::data::traces::{self, Dataset};
use crate::engine::job::Runner;
use crate::language::{Reporter, Session, Value};
use crate::logic::{Grid, Search};
use crate::mining::{self, Clusters, Points};

/// The low end, the high end and the step of each parameter of each template, end to end.
pub type Ranges = Vec<(f64, f64, f64)>;

/// The result of a step whose error has been given to the listener.
pub type Reported<T> = Result<T, Severity>;

pub struct Call<'a> {
    pub session: &'a mut Session,
    pub listener: Listener,
}

/// What a user's template text means.
pub struct Searches(Vec<Search>);

impl Call<'_> {
    pub fn context(&self) -> &Context {
        self.session.context()
    }

    pub fn runner(&self) -> Runner<'_> {
        Runner::new(self.context(), self.session.engine()).with_sources(self.session.sources())
    }

    pub fn report<T>(&mut self, result: Result<T, impl Into<Diagnostic>>) -> Reported<T> {
        result.map_err(|error| {
            let error = error.into();
            self.listener.diagnostic(&error, self.session.sources());
            error.severity
        })
    }

    /// For work that has no script for an error to point into.
    pub fn attempt<T>(&mut self, work: impl FnOnce(Runner) -> Result<T>) -> Reported<T> {
        let result = work(self.runner()).map_err(|error| Diagnostic {
            labels: Vec::new(),
            ..error
        });
        self.report(result)
    }

    /// The clusters in the text of a `.clusters` file.
    pub fn open_clusters(&mut self, saved: &str) -> Reported<Clusters> {
        let opened = self.session.open_clusters(saved).map_err(|problem| {
            Diagnostic::unplaced(format!("cannot read the saved clusters: {problem}"))
        });
        self.report(opened)
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item = impl Into<Diagnostic>>) {
        for warning in warnings {
            let warning = Diagnostic {
                severity: Severity::Warning,
                ..warning.into()
            };
            self.listener.diagnostic(&warning, self.session.sources());
        }
    }

    /// Runs a script whose relative paths start at `folder`, and gives its last query's value.
    pub fn run(&mut self, folder: &Path, text: &str) -> Reported<Option<Value>> {
        self.session.run_in(folder, text, &mut self.listener)
    }

    pub fn output(&mut self, value: &Value) -> Reported<Option<Output>> {
        let printed = self.report(self.session.printed(value))?;
        Ok(Output::new(&printed))
    }

    /// Gives a name to the traces of a dataset that was read with `load`.
    pub fn bind_traces(
        &mut self,
        name: &str,
        dataset: Dataset,
        load: &Load,
    ) -> Reported<Arc<Traces>> {
        self.warn(traces::warnings(&dataset, &load.options));
        let traces = Arc::new(Traces::new(dataset, load.columns.clone()));

        if let Some(max_gap) = load.options.max_gap {
            // The length stands in no script, so its error has nowhere to point.
            let checked = traces.check_length(max_gap, Span::default());
            self.report(checked.map_err(|error| Diagnostic {
                labels: Vec::new(),
                ..error
            }))?;
        }

        self.session.bind(name, traces.clone());
        Ok(traces)
    }

    /// Traces that get no name in the session. An error is the caller's to report.
    pub fn frames_as_traces(&self, origin: &str, frames: &[Frame], load: &Load) -> Result<Traces> {
        let dataset = frame::load(self.context(), origin, frames, &load.options)?;
        Ok(Traces::new(dataset, load.columns.clone()))
    }

    pub fn traces(&mut self, name: &str) -> Reported<Arc<Traces>> {
        let found = match self.session.value(name) {
            Some(Value::Traces(traces)) => Ok(traces.clone()),
            _ => Err(Diagnostic::unplaced(format!("`{name}` names no traces"))),
        };
        self.report(found)
    }

    /// Checks and evaluates some text as the `template` of `project`.
    pub fn searches(&mut self, text: &str) -> Reported<Searches> {
        self.session
            .searches(text, &mut self.listener)
            .map(Searches)
    }

    pub fn project(&mut self, traces: &Traces, searches: &Searches) -> Reported<Points> {
        let points = self.report(mining::project(self.runner(), traces, &searches.all()))?;
        let warnings = self.report(points.warnings(searches.span()))?;

        self.warn(warnings);
        Ok(points)
    }

    /// Projects onto grids that were fixed before. What would be a warning was given then.
    pub fn project_on(
        &mut self,
        traces: &Traces,
        searches: &Searches,
        ranges: &Ranges,
    ) -> Reported<Points> {
        let grids = self.report(searches.grids(ranges))?;
        self.report(Points::on_grids(
            self.runner(),
            traces,
            &searches.all(),
            &grids,
        ))
    }
}

impl Searches {
    pub fn all(&self) -> Vec<&Search> {
        self.0.iter().collect()
    }

    /// Where a message about them all points. The checker refuses an empty list.
    pub fn span(&self) -> Span {
        self.0[0].span
    }

    /// Deals the ranges out to the parameters of each template in turn.
    pub fn grids(&self, ranges: &Ranges) -> Result<Vec<Vec<Grid>>> {
        let mut ranges = ranges.iter();
        let mut grids = Vec::new();

        for search in &self.0 {
            let own = ranges.by_ref().take(search.template.parameters.len());
            let own: Result<Vec<Grid>, _> = own
                .map(|&(low, high, step)| Grid::new(low, high, step))
                .collect();
            grids.push(own.map_err(|problem| Diagnostic::error(self.span(), problem))?);
        }
        Ok(grids)
    }
}
