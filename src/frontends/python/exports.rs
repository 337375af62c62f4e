//! The functions and the class that Python sees. `stlc/_native.pyi` has their types.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::ValueEnum;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::behaviours::{self, Subject};
use super::call::Ranges;
use super::dask::testing::Wave;
use super::dask::{Request, predicting, projecting, received, simulating, testing};
use super::falsification::{Falsification, Range, Simulated};
use super::options::Arguments;
use super::results::Note;
use super::worker::{Outcome, Worker};
use crate::base::diagnostic::Sources;
use crate::base::graph::{Graph, Orientation};
use crate::data::traces::frame::{self, Frame};
use crate::data::traces::shard;
use crate::engine::search::Facts;
use crate::frontends::cli;
use crate::frontends::engine::EngineName;
use crate::mining::{DiscoverOptions, LearnOptions};

/// Each method gives its result and its diagnostics, which the package turns into exceptions.
#[pyclass(frozen, module = "stlc._native")]
struct Session(Worker);

#[pymethods]
impl Session {
    /// With 0 `threads` there is one for each core.
    #[new]
    fn new(threads: usize, engine: &str) -> PyResult<Self> {
        let engine = EngineName::from_str(engine, false).map_err(|_| {
            PyValueError::new_err(format!(
                "`engine` is \"native\" or \"interp\", not {engine:?}"
            ))
        })?;
        let threads = (threads > 0).then_some(threads);
        Ok(Self(Worker::new(engine.into(), threads)))
    }

    fn run(&self, py: Python, text: &str, folder: PathBuf) -> Outcome {
        self.0.call(py, |call| match call.run(&folder, text)? {
            Some(value) => call.output(&value),
            None => Ok(None),
        })
    }

    fn traces(&self, py: Python, name: &str, frames: Vec<Frame>, options: Arguments) -> Outcome {
        self.0.call(py, |call| {
            let load = call.report(options.read())?;
            let dataset = frame::load(call.context(), name, &frames, &load.options);
            let dataset = call.report(dataset)?;

            call.bind_traces(name, dataset, &load)?;
            Ok(())
        })
    }

    fn graph(
        &self,
        py: Python,
        name: &str,
        edges: Vec<(String, String, f64)>,
        directed: bool,
    ) -> Outcome {
        let orientation = if directed {
            Orientation::Directed
        } else {
            Orientation::Undirected
        };
        self.0.call(py, |call| {
            let edges = edges
                .iter()
                .map(|(from, to, length)| (&**from, &**to, *length));
            let graph = call.report(Graph::of_named(edges, orientation))?;

            call.session.bind(name, graph);
            Ok(())
        })
    }

    /// Projects the traces of a name, onto the grids of `ranges` if there are any.
    fn project(&self, py: Python, traces: &str, template: &str, ranges: Option<Ranges>) -> Outcome {
        self.0.call(py, |call| {
            let traces = call.traces(traces)?;
            let searches = call.searches(template)?;
            let points = match ranges {
                Some(ranges) => call.project_on(&traces, &searches, &ranges)?,
                None => call.project(&traces, &searches)?,
            };
            call.output(&points.into())
        })
    }

    /// Scores are left to cross-validation, so nothing is held out.
    fn learn(&self, py: Python, subject: Subject, instances: Option<usize>, seed: u64) -> Outcome {
        let options = LearnOptions {
            instances,
            holdout: 0.0,
            seed,
            pool: Vec::new(),
        };
        self.0
            .call(py, |call| behaviours::learn(call, &subject, &options))
    }

    fn discover(&self, py: Python, subject: Subject, k: Option<usize>, seed: u64) -> Outcome {
        let pool = Vec::new();
        let options = DiscoverOptions { k, seed, pool };
        self.0
            .call(py, |call| behaviours::discover(call, &subject, &options))
    }

    fn label_next(&self, py: Python, subject: Subject, count: usize, seed: u64) -> Outcome {
        self.0.call(py, |call| {
            behaviours::label_next(call, &subject, count, seed)
        })
    }

    fn anomalies(&self, py: Python, subject: Subject) -> Outcome {
        self.0
            .call(py, |call| behaviours::anomalies(call, &subject))
    }

    fn predict(&self, py: Python, traces: &str, saved: &str) -> Outcome {
        self.0
            .call(py, |call| behaviours::predict(call, traces, saved))
    }

    fn robustness(&self, py: Python, traces: &str, saved: &str) -> Outcome {
        self.0
            .call(py, |call| behaviours::robustness(call, traces, saved))
    }

    fn falsification(
        &self,
        py: Python,
        formula: Option<&str>,
        ranges: Vec<Range>,
        budget: usize,
        seed: u64,
    ) -> Outcome {
        self.0.call(py, |call| {
            Falsification::new(call, formula, ranges, budget, seed)
        })
    }

    fn record(&self, py: Python, search: &Falsification, simulated: Simulated) -> Outcome {
        self.0.call(py, |call| search.record(call, simulated))
    }

    fn conclude(&self, py: Python, search: &Falsification) -> Outcome {
        self.0.call(py, |call| search.conclude(call))
    }

    fn project_shard(
        &self,
        py: Python,
        request: Request,
        template: &str,
        shard: &str,
        known: Facts,
    ) -> Outcome {
        self.0.call(py, |call| {
            projecting::project(call, &request, template, shard, &known)
        })
    }

    fn join_points(
        &self,
        py: Python,
        request: Request,
        template: &str,
        files: Vec<String>,
        shares: Vec<PyBackedBytes>,
    ) -> Outcome {
        self.0.call(py, |call| {
            let shares = call.report(received(&shares))?;
            projecting::join(call, &request, template, &files, shares)
        })
    }

    fn predict_shard(&self, py: Python, request: Request, saved: &str, shard: &str) -> Outcome {
        self.0
            .call(py, |call| predicting::predict(call, &request, saved, shard))
    }

    fn join_predictions(
        &self,
        py: Python,
        request: Request,
        saved: &str,
        files: Vec<String>,
        shares: Vec<PyBackedBytes>,
    ) -> Outcome {
        self.0.call(py, |call| {
            let shares = call.report(received(&shares))?;
            predicting::join(call, &request, saved, &files, shares)
        })
    }

    fn plan_test(&self, py: Python, request: Request) -> Outcome {
        self.0.call(py, |call| testing::plan(call, &request))
    }

    fn test_waves(&self, py: Python, request: Request, waves: Vec<Wave>) -> Outcome {
        self.0
            .call(py, |call| testing::test(call, &request, &waves))
    }

    fn join_findings(&self, py: Python, shares: Vec<PyBackedBytes>) -> Outcome {
        self.0.call(py, |call| {
            let shares = call.report(received(&shares))?;
            testing::join(call, shares)
        })
    }

    fn lead_runs(
        &self,
        py: Python,
        query: &str,
        folder: PathBuf,
        dispatcher: Py<PyAny>,
    ) -> Outcome {
        self.0.call(py, |call| {
            simulating::lead(call, &folder, query, dispatcher)
        })
    }

    fn make_runs(&self, py: Python, query: &str, folder: PathBuf, task: PyBackedBytes) -> Outcome {
        self.0
            .call(py, |call| simulating::serve(call, &folder, query, task))
    }
}

#[pyfunction]
fn find_shards(py: Python, folder: PathBuf, patterns: Vec<String>) -> (Vec<String>, Vec<Note>) {
    match py.detach(|| shard::find(&folder, &patterns)) {
        Ok(shards) => (shards, Vec::new()),
        Err(error) => {
            let note = Note::new(&error.into(), &Sources::default());
            (Vec::new(), vec![note])
        }
    }
}

#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| cli::main(arguments))
}

// `Worker` counts on the GIL to order its callers.
#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{Falsification, Session, find_shards, main};

    #[pymodule_export]
    const MAX_BUDGET: usize = crate::mining::falsification::MAX_BUDGET;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
