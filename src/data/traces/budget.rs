//! How much memory the samples may take.

use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

static LIMIT: OnceLock<u64> = OnceLock::new();

/// Takes the place of what the machine and the process's limits allow.
pub fn limit_memory(bytes: u64) {
    LIMIT.get_or_init(|| bytes);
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
    let mut limits = Vec::from_iter(installed());
    #[cfg(unix)]
    limits.extend(
        [rlimit::Resource::AS, rlimit::Resource::DATA]
            .iter()
            .flat_map(|each| each.get_soft()),
    );
    limits
        .into_iter()
        .filter(|limit| *limit > 0)
        .min()
        .unwrap_or(u64::MAX)
}

fn share(parts: u64) -> usize {
    usize::try_from(*LIMIT.get_or_init(allowed) / parts).unwrap_or(usize::MAX)
}

/// The most bytes of a load that stays in memory.
pub fn most_held() -> usize {
    share(3)
}

/// The most bytes of the files that are read at a time from a larger load, and of copies of its traces.
pub fn most_at_once() -> usize {
    share(8)
}

/// The bytes that the process may have. `limit_memory` is about samples, and does not lower it.
pub fn available_memory() -> usize {
    static AVAILABLE: OnceLock<u64> = OnceLock::new();
    usize::try_from(*AVAILABLE.get_or_init(allowed)).unwrap_or(usize::MAX)
}
