//! The windows of a long trace, read a run of neighbours at a time.

use super::excerpt::Reader;
use crate::base::diagnostic::Result;
use crate::data::batch::selection::{Part, Traces};
use crate::logic::Term;

/// Some windows that are read together.
pub struct Run {
    pub windows: usize,
    pub bytes: usize,
}

impl Reader {
    /// Splits some windows, which are in the order of their starts. One that is long is by itself.
    pub fn runs(&self, inputs: &[Term], mut windows: &[usize]) -> Vec<Run> {
        let mut runs = Vec::new();
        while let Some(first) = windows.first() {
            let run = if self.is_long(inputs, *first) {
                Run {
                    windows: 1,
                    bytes: self.context.memory().max_resident(),
                }
            } else {
                self.first_run(inputs, windows)
            };
            windows = &windows[run.windows..];
            runs.push(run);
        }
        runs
    }

    fn first_run(&self, inputs: &[Term], windows: &[usize]) -> Run {
        // Overlapping windows are read again where runs meet, so a run is several windows long.
        let own_rows = self.rows(windows[0]);
        let rows = (own_rows + self.piece_rows(inputs)).max(4 * own_rows);
        let rows = rows.min(self.max_window_rows(inputs));

        let (start, _) = self.traces.span(windows[0]);
        let next_block = self.blocks.at(start) + rows / self.blocks.size;
        let limit = self.blocks.starts.get(next_block).unwrap_or(&i64::MAX);
        let later = windows[1..].iter();
        Run {
            windows: 1 + later
                .take_while(|it| self.traces.span(**it).1 < *limit)
                .count(),
            bytes: rows * Self::row_bytes(inputs),
        }
    }

    /// The windows of a run on an excerpt in memory, or else one that is long and stays on disk.
    pub fn read_run(&self, inputs: &[Term], windows: &[usize]) -> Result<Traces> {
        if windows.len() == 1 && self.is_long(inputs, windows[0]) {
            return Ok(self.traces.subset([windows[0]]));
        }

        let (start, _) = self.traces.span(windows[0]);
        let ends = windows.iter().map(|window| self.traces.span(*window).1);
        let excerpt = self.excerpt(inputs, start..=ends.max().unwrap_or(start))?;

        let parts = windows.iter().map(|window| Part {
            source: 0,
            ..self.traces.parts[*window]
        });
        Ok(excerpt.with_parts(parts.collect()))
    }

    fn is_long(&self, inputs: &[Term], window: usize) -> bool {
        self.traces.parts[window].window.is_none()
            || self.rows(window) > self.max_window_rows(inputs)
    }

    fn rows(&self, window: usize) -> usize {
        let (start, end) = self.traces.span(window);
        self.blocks.covering(&(start..=end)).len()
    }

    /// The other half is for an engine.
    fn max_window_rows(&self, inputs: &[Term]) -> usize {
        self.rows_that_fit(Self::row_bytes(inputs)) / 2
    }
}
