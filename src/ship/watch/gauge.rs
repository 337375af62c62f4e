//! Notices that a watch is running out of memory, while it can still give its answers.

use crate::base::diagnostic::Diagnostic;
use crate::base::memory::{Memory, resident};

/// Asking the system takes time, so it is asked once in so many rows.
const INTERVAL: usize = 1 << 15;
/// A new id brings new states, so it counts as many rows.
const ROWS_FOR_ID: usize = 128;

pub struct Gauge<'a> {
    memory: &'a Memory,
    /// Since the system was last asked.
    rows: usize,
    /// Why no more rows can be taken.
    pub overflow: Option<Diagnostic>,
}

impl<'a> Gauge<'a> {
    pub fn new(memory: &'a Memory) -> Self {
        Self {
            memory,
            rows: 0,
            overflow: None,
        }
    }

    pub fn count_id(&mut self) {
        self.rows += ROWS_FOR_ID;
    }

    #[inline]
    pub fn count_row(&mut self, line: usize) {
        self.rows += 1;
        if self.rows >= INTERVAL {
            self.rows = 0;
            self.measure(line);
        }
    }

    fn measure(&mut self, line: usize) {
        if let Some(bytes) = resident().filter(|it| *it > self.memory.max_growth()) {
            let megabytes = bytes / 1_000_000;
            let message = format!(
                "the watch stops after line {line}: {megabytes} MB is too near its limit of memory"
            );
            let hint = "lower `--max-ids`, watch fewer formulas with `--only`, or raise `--memory`";
            self.overflow = Some(Diagnostic::unplaced(message).hint(hint));
        }
    }
}
