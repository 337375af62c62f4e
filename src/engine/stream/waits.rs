//! The samples that a stream may have to wait for, while other rows pile up.

use super::graph::Graph;
use crate::engine::export::Cells;
use crate::engine::export::sampled::{Origin, Source, Step};
use crate::engine::plan::Shape;
use crate::ir::{Float, Sense};

/// The rows for which a stream can wait, if nothing bounds the wait.
pub const SPARE_ROWS: usize = 1000;
/// A watch has memory to spare, so it takes up to this many more as its rate allows.
const MAX_WATCHED_ROWS: f64 = 16_384.0;

/// What a stream may have to wait for, besides its windows.
#[derive(Default)]
pub struct Waits {
    pub has_lines: bool,
    /// The next sample of a linear signal, across its empty cells.
    joins_samples: bool,
    /// A sample that may never come.
    is_open_ended: bool,
    /// The steps that wait for an operand's next row, which a shift or an empty cell has put off.
    pub late_rows: usize,
}

impl Waits {
    pub fn of(graph: &Graph) -> Self {
        let pipeline = &graph.pipeline;
        let mut waits = Self::default();

        for node in &pipeline.nodes {
            let is_linear = node.shape == Shape::Linear;
            waits.has_lines |= is_linear;

            let operands = node.operands().iter().map(|id| &pipeline.nodes[*id]);
            let reads_gaps = operands.clone().any(|it| it.has_gaps);
            let reads_other_rows = operands.clone().any(|it| !it.has_every_row);
            match &node.origin {
                Origin::Source(Source::Samples(_)) => {
                    waits.joins_samples |= is_linear;
                    waits.is_open_ended |= matches!(pipeline.cells, Cells::Watched { .. });
                }
                Origin::Step(Step::Quotient | Step::Initial | Step::Backfilled, _) => {
                    waits.is_open_ended |= reads_gaps;
                    waits.late_rows += usize::from(reads_other_rows);
                }
                Origin::Step(Step::Mean(..), _) => waits.late_rows += usize::from(reads_other_rows),
                _ => {}
            }
        }

        let lasts_for_ever = pipeline.cells.max_gap() == Some(f64::INFINITY);
        waits.is_open_ended |= waits.joins_samples && lasts_for_ever;
        waits
    }

    pub fn may_be_long(&self) -> bool {
        self.joins_samples || self.is_open_ended
    }

    /// The rows that may come meanwhile, with `spare` for a wait that nothing bounds.
    pub fn rows<'a>(&self, cells: Cells, rate: Float<'a>, spare: Float<'a>) -> Float<'a> {
        let code = rate.code();
        let while_joining = match (cells, cells.max_gap()) {
            _ if !self.joins_samples => code.float(0.0),
            // A slope waits for one more sample than its line does.
            (_, Some(max_gap)) if max_gap.is_finite() => rate * (2.0 * max_gap),
            (Cells::Watched { .. }, _) => rate.best(code.float(MAX_WATCHED_ROWS), Sense::Min),
            _ => code.float(0.0),
        };
        if self.is_open_ended {
            while_joining + spare
        } else {
            while_joining
        }
    }
}
