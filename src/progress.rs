//! How far long work has come, and a way to stop it.
//!
//! Stopping unwinds from the next `checkpoint` to `cancellable`, through rayon, so that loops deep
//! in the numerics need no error path. No checkpoint is ever reached below generated code.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

static CANCELLED: AtomicBool = AtomicBool::new(false);
static PASSES: AtomicUsize = AtomicUsize::new(0);
static DONE: AtomicUsize = AtomicUsize::new(0);
static TOTAL: AtomicUsize = AtomicUsize::new(0);

struct Cancelled;

pub fn cancel() {
    CANCELLED.store(true, Relaxed);
}

#[inline]
pub fn checkpoint() {
    if CANCELLED.load(Relaxed) {
        resume_unwind(Box::new(Cancelled));
    }
}

/// `None` if the work was cancelled. What it changed must then be thrown away.
pub fn cancellable<T>(work: impl FnOnce() -> T) -> Option<T> {
    CANCELLED.store(false, Relaxed);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    CANCELLED.store(false, Relaxed);
    match outcome {
        Ok(result) => Some(result),
        Err(payload) if payload.is::<Cancelled>() => None,
        Err(payload) => resume_unwind(payload),
    }
}

/// Runs work that has no checkpoints on a thread of its own, which cancelling leaves to finish unheard.
pub fn detached<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let worker = std::thread::spawn(work);
    while !worker.is_finished() {
        checkpoint();
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    worker.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// One pass over some traces.
#[derive(Clone, Copy)]
pub struct Pass {
    /// Only one trace in this many is counted, so that threads do not fight over the counter.
    stride: usize,
}

impl Pass {
    pub fn start(traces: usize) -> Self {
        PASSES.fetch_add(1, Relaxed);
        DONE.store(0, Relaxed);
        TOTAL.store(traces, Relaxed);
        Self { stride: (traces / 256).next_power_of_two() }
    }

    #[inline]
    pub fn visit(self, trace: usize) {
        if trace & (self.stride - 1) == 0 {
            DONE.fetch_add(self.stride, Relaxed);
        }
    }

    /// A number that names the latest pass, the traces that it has begun, and all of its traces.
    pub fn latest() -> (usize, usize, usize) {
        (PASSES.load(Relaxed), DONE.load(Relaxed), TOTAL.load(Relaxed))
    }
}
