//! How far long work has come, and a way to stop it.
//!
//! Stopping unwinds from the next `checkpoint` to `cancellable`, through rayon, so that loops deep
//! in the numerics need no error path. No checkpoint is ever reached below generated code.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// `EVERYTHING` if the whole process is cancelled, and `ONE_SWITCH` for each switch that is thrown.
/// A checkpoint need then look no further than this while it is 0.
static STOPS: AtomicUsize = AtomicUsize::new(0);
const EVERYTHING: usize = 1;
const ONE_SWITCH: usize = 2;
thread_local!(static SWITCH: OnceCell<Arc<Switch>> = const { OnceCell::new() });
static PASSES: AtomicUsize = AtomicUsize::new(0);
static DONE: AtomicUsize = AtomicUsize::new(0);
static TOTAL: AtomicUsize = AtomicUsize::new(0);

struct Cancelled;

/// Cancels the threads that obey it, and leaves the rest of the process alone.
#[derive(Default)]
pub struct Switch(AtomicBool);

impl Switch {
    /// Puts the calling thread under this switch for good.
    pub fn obey(self: Arc<Self>) {
        SWITCH.with(|switch| _ = switch.set(self));
    }

    #[cfg(feature = "python")]
    pub fn throw(&self) {
        if !self.0.swap(true, Relaxed) {
            STOPS.fetch_add(ONE_SWITCH, Relaxed);
        }
    }
}

impl Drop for Switch {
    fn drop(&mut self) {
        if *self.0.get_mut() {
            STOPS.fetch_sub(ONE_SWITCH, Relaxed);
        }
    }
}

pub fn cancel() {
    STOPS.fetch_or(EVERYTHING, Relaxed);
}

#[inline]
pub fn checkpoint() {
    if STOPS.load(Relaxed) != 0 {
        stop_if_meant();
    }
}

#[cold]
fn stop_if_meant() {
    let is_thrown = SWITCH.with(|switch| switch.get().is_some_and(|switch| switch.0.load(Relaxed)));
    if is_thrown || STOPS.load(Relaxed) & EVERYTHING != 0 {
        resume_unwind(Box::new(Cancelled));
    }
}

/// `None` if the work was cancelled. What it changed must then be thrown away.
pub fn cancellable<T>(work: impl FnOnce() -> T) -> Option<T> {
    STOPS.fetch_and(!EVERYTHING, Relaxed);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    STOPS.fetch_and(!EVERYTHING, Relaxed);
    match outcome {
        Ok(result) => Some(result),
        Err(payload) if payload.is::<Cancelled>() => None,
        Err(payload) => resume_unwind(payload),
    }
}

/// Runs work that has no checkpoints on a thread of its own, which cancelling leaves to finish unheard.
pub fn detached<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let switch = SWITCH.with(|switch| switch.get().cloned());
    let worker = std::thread::spawn(|| {
        switch.into_iter().for_each(Switch::obey);
        work()
    });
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
        Self {
            stride: (traces / 256).next_power_of_two(),
        }
    }

    #[inline]
    pub fn visit(self, trace: usize) {
        if trace & (self.stride - 1) == 0 {
            DONE.fetch_add(self.stride, Relaxed);
        }
    }

    /// A number that names the latest pass, the traces that it has begun, and all of its traces.
    pub fn latest() -> (usize, usize, usize) {
        (
            PASSES.load(Relaxed),
            DONE.load(Relaxed),
            TOTAL.load(Relaxed),
        )
    }
}
