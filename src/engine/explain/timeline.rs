//! A formula's verdict and robustness over the whole of one trace.

use super::case::Case;
use crate::base::diagnostic::Result;
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::logic::Formula;

pub struct Timeline {
    /// In order of time. No two neighbours have the same verdict, and robustnesses on one line.
    pub stretches: Vec<Stretch>,
    /// Whether the formula reads a linear signal, so that a robustness may slope.
    pub slopes: bool,
}

pub struct Stretch {
    /// The interval as text, such as `[1, 3.4)`, which also says whether it includes its ends.
    pub time: String,
    pub start: f64,
    pub end: f64,
    pub holds: bool,
    /// At the start. It runs in a straight line to `end_robustness`.
    pub robustness: f64,
    pub end_robustness: f64,
}

/// `trace` must be a single trace or window.
pub fn timeline(runner: Runner, trace: &Traces, formula: &Formula) -> Result<Timeline> {
    let case = Case::new(runner, trace, formula)?;
    let pieces = case.all_pieces()?;

    let stretches = pieces.iter().map(|piece| Stretch {
        time: case.clock.stretch(&piece.positions),
        start: case.clock.time(piece.positions.start),
        end: case.clock.time(piece.positions.end),
        holds: piece.truth.holds,
        robustness: piece.truth.robustness,
        end_robustness: piece.end_robustness,
    });
    Ok(Timeline {
        stretches: stretches.collect(),
        slopes: case.clock.slopes,
    })
}

impl Timeline {
    pub fn table(self) -> Table {
        let holds = self.stretches.iter().map(|stretch| stretch.holds).collect();
        let robustness = self.numbers(|stretch| stretch.robustness);
        let starts = self.numbers(|stretch| stretch.start);
        let ends = self.numbers(|stretch| stretch.end);
        let end_robustness = self.numbers(|stretch| stretch.end_robustness);
        let times = self.stretches.into_iter().map(|stretch| stretch.time);

        let table = Table::default()
            .with("time", Column::texts(times))
            .with("holds", Column::Truths(holds))
            .with("robustness", robustness)
            .with("start", starts)
            .with("end", ends);
        if self.slopes {
            table.with("end_robustness", end_robustness)
        } else {
            table
        }
    }

    fn numbers(&self, number: impl Fn(&Stretch) -> f64) -> Column {
        Column::Numbers(self.stretches.iter().map(number).collect())
    }
}
