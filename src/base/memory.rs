//! How much memory the samples may take.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// A block of this size stays in a processor's cache between being read and being used.
const MAX_BLOCK_BYTES: usize = 2 << 20;
const MIN_BLOCK_BYTES: usize = 1 << 10;

/// No process that can start is short of this much.
const SURELY_FITTING_BYTES: usize = 32 << 20;

/// What the process takes with no data, for stacks and buffers.
const IDLE_BYTES: usize = 24 << 20;
/// What its code and libraries take besides, of the addresses that `ulimit -v` counts.
const CODE_BYTES: usize = 48 << 20;

#[derive(Debug, Default)]
pub struct Memory {
    /// For samples, this takes the place of what the machine and the process's limits allow.
    limit: Option<u64>,
    /// Asking the system takes time, and most queries never need to.
    allowed: OnceLock<u64>,
}

impl Memory {
    pub fn new(limit: Option<u64>) -> Self {
        Self {
            limit,
            allowed: OnceLock::new(),
        }
    }

    /// The bytes that the process may have. The limit is about samples, and does not lower this.
    pub fn available(&self) -> usize {
        saturated(*self.allowed.get_or_init(allowed))
    }

    /// What is left of that for data and for work on it.
    pub fn spare(&self) -> usize {
        #[cfg(unix)]
        let addresses = rlimit::Resource::AS
            .get_soft()
            .map_or(usize::MAX, saturated);
        #[cfg(not(unix))]
        let addresses = usize::MAX;

        let beside_code = self.available().min(addresses.saturating_sub(CODE_BYTES));

        // Under `ulimit`, stacks take up to a quarter, and each thread has buffers of half its stack.
        let for_threads = process_limit().map_or(0, |limit| saturated(limit / 8 * 3));
        beside_code.saturating_sub(for_threads.max(IDLE_BYTES))
    }

    /// The most bytes of a load that stays in memory.
    pub fn max_resident(&self) -> usize {
        self.for_samples() / 3
    }

    /// Whether one file that takes so many bytes is loaded into memory.
    pub fn holds_file(&self, bytes: usize) -> bool {
        self.surely_holds(bytes) || bytes <= self.for_samples() / 2
    }

    /// Whether several files that take so many bytes together are.
    pub fn holds_files(&self, bytes: usize) -> bool {
        self.surely_holds(bytes) || bytes <= self.max_resident()
    }

    fn surely_holds(&self, bytes: usize) -> bool {
        self.limit.is_none() && bytes <= SURELY_FITTING_BYTES
    }

    /// The bytes that one thread takes at a time from a load that is not in memory.
    pub fn block_bytes(&self) -> usize {
        (self.for_samples() / 64).clamp(MIN_BLOCK_BYTES, MAX_BLOCK_BYTES)
    }

    /// Does a task for each item, on as many threads as have room for so many bytes each. The items
    /// are begun in their order, and of several errors it gives the first item's.
    pub fn side_by_side<Item: Send, T: Send, E: Send>(
        &self,
        items: impl IntoIterator<Item = Item, IntoIter: Send>,
        bytes_each: usize,
        task: impl Fn(Item) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let waiting = Mutex::new(Some(items.into_iter().enumerate()));
        let outcomes = Mutex::new(Vec::new());

        let workers = self.for_samples() / 4 / bytes_each.max(1);
        on_threads(workers, &|| {
            while let Some((index, item)) = next_of(&waiting) {
                let outcome = task(item);
                if outcome.is_err() {
                    *locked(&waiting) = None;
                }
                locked(&outcomes).push((index, outcome));
            }
        });

        let mut outcomes = std::mem::take(&mut *locked(&outcomes));
        outcomes.sort_unstable_by_key(|(index, _)| *index);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// The most bytes that are read at a time from a larger load, or copied from its traces.
    pub fn max_at_once(&self) -> usize {
        self.for_samples() / 8
    }

    /// The most bytes of a process that grows with its input. The rest is room to end in.
    pub fn max_growth(&self) -> usize {
        self.for_samples().min(self.available()) / 4 * 3
    }

    fn for_samples(&self) -> usize {
        self.limit.map_or_else(|| self.available(), saturated)
    }
}

/// What a mutex guards, even if a thread has panicked while holding it.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn next_of<I: Iterator>(items: &Mutex<Option<I>>) -> Option<I::Item> {
    locked(items).as_mut()?.next()
}

/// Runs some work on this thread, and on others of the pool up to so many in all.
fn on_threads(max_threads: usize, work: &(dyn Fn() + Sync)) {
    rayon::scope(|scope| {
        for _ in 1..max_threads.min(rayon::current_num_threads()) {
            scope.spawn(|_| work());
        }
        work();
    });
}

/// The bytes that this process holds now, if the system tells.
pub fn resident() -> Option<usize> {
    let mut system = System::new().ok()?;
    let own = [sysinfo::Pid::from_u32(std::process::id())];
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&own),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    Some(saturated(system.process(own[0])?.memory()))
}

fn saturated(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}

/// The memory of the machine, and of the container if there is one.
fn installed() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own = [sysinfo::Pid::from_u32(std::process::id())];
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&own),
        false,
        ProcessRefreshKind::nothing(),
    );
    let group = system
        .process(own[0])
        .and_then(sysinfo::Process::cgroup_limits);
    Some(
        system
            .total_memory()
            .min(group.map_or(u64::MAX, |group| group.total_memory)),
    )
}

fn allowed() -> u64 {
    let limits = installed().into_iter().chain(process_limit());
    limits.filter(|limit| *limit > 0).min().unwrap_or(u64::MAX)
}

/// What `ulimit` allows. It counts all that is set aside, such as stacks, and not only what is used.
pub fn process_limit() -> Option<u64> {
    #[cfg(unix)]
    let limits = [rlimit::Resource::AS, rlimit::Resource::DATA].map(|it| it.get_soft().ok());
    #[cfg(not(unix))]
    let limits = [None];

    let limits = limits.into_iter().flatten();
    limits
        .filter(|limit| (1..i64::MAX as u64).contains(limit))
        .min()
}

/// Starts the program again with one heap for all threads, if `ulimit -v` is in force. glibc would
/// set aside 64 MiB of addresses for each thread, and takes that setting only as a process starts.
pub fn restart_with_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::os::unix::process::CommandExt;

        const SETTING: &str = "MALLOC_ARENA_MAX";
        /// With more for each processor, the heaps are a small part of the limit.
        const AMPLE_BYTES: u64 = 1 << 30;

        let limit = rlimit::Resource::AS.get_soft().unwrap_or(u64::MAX);
        if limit >= i64::MAX as u64 || std::env::var_os(SETTING).is_some() {
            return;
        }

        let processors = std::thread::available_parallelism().map_or(1, usize::from);
        let mut arguments = std::env::args_os();
        if limit / (processors as u64) < AMPLE_BYTES
            && let Ok(program) = std::env::current_exe()
        {
            let mut command = std::process::Command::new(program);
            command.arg0(arguments.next().unwrap_or_default());
            // It returns only if it has failed, and the program then goes on as it is.
            _ = command.args(arguments).env(SETTING, "1").exec();
        }
    }
}
