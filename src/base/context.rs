//! What one session may use, how far its work has come, and the way to stop it.
//!
//! Nothing here is global, so two sessions in one process are limited and cancelled apart.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::diagnostic::{Diagnostic, Result};
use super::memory::{Memory, process_limit};
use super::progress::Progress;

/// Enough for recursion over the deepest formula that the limits allow. Unused stack costs nothing.
const STACK_BYTES: usize = 64 << 20;
/// It does count against `ulimit`. Stacks then get a part of that, and each at least this much.
const MIN_STACK_BYTES: usize = 8 << 20;

/// How long cancellation may wait to be seen while work goes on elsewhere.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// What a context may use. `None` leaves it to the machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub threads: Option<usize>,
    /// The bytes that samples may take. A larger load is read a part at a time.
    pub memory: Option<u64>,
}

/// Clones share their state, so another thread can hold one to cancel the work or to watch it.
#[derive(Clone, Debug, Default)]
pub struct Context(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    threads: Option<usize>,
    memory: Memory,
    progress: Progress,
    is_cancelled: AtomicBool,
    is_standard_input_reserved: AtomicBool,
}

/// The error of work whose context was cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl From<Cancelled> for Diagnostic {
    fn from(_: Cancelled) -> Self {
        Self::unplaced("cancelled")
    }
}

impl Context {
    pub fn new(limits: Limits) -> Self {
        Self(Arc::new(Shared {
            threads: limits.threads,
            memory: Memory::new(limits.memory),
            ..Shared::default()
        }))
    }

    pub fn memory(&self) -> &Memory {
        &self.0.memory
    }

    pub fn progress(&self) -> &Progress {
        &self.0.progress
    }

    /// Makes all work in this context fail soon, until `resume`.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    pub fn resume(&self) {
        self.0.is_cancelled.store(false, Relaxed);
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    /// Every loop that can run for long calls this. It costs one load.
    #[inline]
    pub fn checkpoint(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() {
            Err(Cancelled)
        } else {
            Ok(())
        }
    }

    /// Runs work that has no checkpoints on a thread of its own. Cancelling leaves it to finish unheard.
    pub fn detached<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Cancelled> {
        let (sender, receiver) = channel();
        std::thread::spawn(move || sender.send(work()));

        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => self.checkpoint()?,
                Err(RecvTimeoutError::Disconnected) => panic!("detached work panicked"),
            }
        }
    }

    /// Starts this context's threads. Parallel work runs on the pool that it is called from.
    pub fn thread_pool(&self) -> Result<ThreadPool> {
        let mut threads = self.0.threads.unwrap_or(0);
        let mut stack_bytes = STACK_BYTES;
        if let Some(limit) = process_limit() {
            let room = usize::try_from(limit / 4).unwrap_or(usize::MAX);
            if threads == 0 {
                let processors = std::thread::available_parallelism().map_or(1, usize::from);
                threads = processors.min((room / MIN_STACK_BYTES).max(2));
            }
            stack_bytes = (room / 2 / threads).clamp(MIN_STACK_BYTES, STACK_BYTES);
        }

        ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(stack_bytes)
            .build()
            .map_err(|error| Diagnostic::unplaced(format!("cannot start the threads: {error}")))
    }

    /// Standard input can be read once. False if it had been reserved already.
    pub fn reserve_standard_input(&self) -> bool {
        !self.0.is_standard_input_reserved.swap(true, Relaxed)
    }
}
