//! How much memory the samples may take.

use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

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

    /// The most bytes of a load that stays in memory.
    pub fn max_resident(&self) -> usize {
        self.for_samples() / 3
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
