//! A query on a model whose runs other processes make.
//!
//! The client runs the query, and orders its runs from Python. A worker runs the same query only as
//! far as the offer of that work, makes its part, and stops.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::request::{RESULT, received, sent};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::frontends::python::call::{Call, Reported};
use crate::language::Value;
use crate::stochastic::simulation::{Crew, Maker, Order};

/// The crew of the client.
struct Dispatcher {
    context: Context,
    /// `Dispatcher` of `stlc/_tasks.py`, which keeps any exception for its caller.
    python: Py<PyAny>,
    offers: AtomicUsize,
}

/// The crew of a worker.
struct Hand {
    work: usize,
    orders: Vec<Order>,
    offers: AtomicUsize,
    made: OnceLock<Vec<f64>>,
}

/// Names the value of a query, and says whether it had any runs to share.
pub fn lead(call: &mut Call, folder: &Path, query: &str, python: Py<PyAny>) -> Reported<bool> {
    let dispatcher = Arc::new(Dispatcher {
        context: call.context().clone(),
        python,
        offers: AtomicUsize::new(0),
    });

    if let Some(value) = evaluate(call, folder, query, dispatcher.clone())? {
        call.session.bind(RESULT, value);
    }
    Ok(dispatcher.offers.load(Relaxed) > 0)
}

/// Makes the runs of one task, whose bytes `Dispatcher` wrote.
pub fn serve(
    call: &mut Call,
    folder: &Path,
    query: &str,
    task: PyBackedBytes,
) -> Reported<Vec<u8>> {
    let (work, orders) = call.report(received(&[task]))?.remove(0);
    let hand = Arc::new(Hand {
        work,
        orders,
        offers: AtomicUsize::new(0),
        made: OnceLock::new(),
    });

    let ended = evaluate(call, folder, query, hand.clone());
    let Some(numbers) = hand.made.get() else {
        ended?;
        let problem = "the script gave a worker another query than the client";
        return call.report(Err(Diagnostic::unplaced(problem)));
    };

    // The error that ended the query was only the way out of it.
    call.listener.notes.clear();
    call.report(sent(numbers))
}

fn evaluate(
    call: &mut Call,
    folder: &Path,
    query: &str,
    crew: Arc<dyn Crew>,
) -> Reported<Option<Value>> {
    call.session.set_crew(Some(crew));
    let value = call.run(folder, query);
    call.session.set_crew(None);
    value
}

impl Crew for Dispatcher {
    fn offer(&self, _: &Maker) -> Result<Option<usize>> {
        Ok(Some(self.offers.fetch_add(1, Relaxed)))
    }

    fn make(&self, work: usize, orders: &[Order]) -> Result<Vec<f64>> {
        let count = Python::attach(|py| self.python.call_method0(py, "task_count")?.extract(py));
        let tasks = split(orders, count.map_err(failed)?).into_iter();
        let tasks: Vec<Vec<u8>> = tasks.map(|it| sent(&(work, it))).collect::<Result<_>>()?;
        Python::attach(|py| self.python.call_method1(py, "start", (tasks,))).map_err(failed)?;

        // Each look waits only briefly, so that Ctrl-C is heard.
        loop {
            self.context.checkpoint()?;
            let replies: PyResult<Option<Vec<PyBackedBytes>>> =
                Python::attach(|py| self.python.call_method0(py, "look")?.extract(py));

            if let Some(replies) = replies.map_err(failed)? {
                return Ok(received::<Vec<f64>>(&replies)?.concat());
            }
        }
    }
}

fn failed(error: PyErr) -> Diagnostic {
    Diagnostic::unplaced(format!("the cluster failed: {error}"))
}

/// The same runs in the same order, as at most `count` tasks of like size.
fn split(orders: &[Order], count: u64) -> Vec<Vec<Order>> {
    let total: u64 = orders.iter().map(|it| it.runs.end - it.runs.start).sum();
    let size = total.div_ceil(count.max(1));

    let mut tasks: Vec<Vec<Order>> = Vec::new();
    let mut room = 0;
    for Order { values, seed, runs } in orders {
        let mut start = runs.start;
        while start < runs.end {
            if room == 0 {
                tasks.push(Vec::new());
                room = size;
            }

            let end = runs.end.min(start + room);
            let task = tasks.last_mut().expect("there is a task with room");
            task.push(Order::new(values, *seed, start..end));
            room -= end - start;
            start = end;
        }
    }
    tasks
}

impl Crew for Hand {
    fn offer(&self, maker: &Maker) -> Result<Option<usize>> {
        if self.offers.fetch_add(1, Relaxed) != self.work {
            return Ok(None);
        }

        let made: Vec<Vec<f64>> = self.orders.iter().map(maker).collect::<Result<_>>()?;
        self.made.get_or_init(|| made.concat());
        Err(Diagnostic::unplaced("this worker has made its runs"))
    }

    fn make(&self, _: usize, _: &[Order]) -> Result<Vec<f64>> {
        unreachable!("a worker takes on no work for others")
    }
}
