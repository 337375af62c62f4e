//! The pieces of a formula on a trace that is too long to hold. Only the latest part is kept.

use std::sync::{Arc, Mutex};

use super::clock::{Clock, Positions};
use super::joining::joined;
use super::piece::{Piece, Truth};
use super::pieces::Pieces;
use crate::base::diagnostic::Result;
use crate::base::memory::locked;
use crate::engine::long::{Failure, Piecewise};
use crate::engine::monitor::{Monitor, Question};
use crate::logic::CoreFormula;

#[derive(Clone)]
pub struct LongCase {
    reader: Arc<Mutex<Reader>>,
    parts: Vec<Positions>,
    /// Once there is one, the pieces are made up, and what rests on them must be dropped.
    pub failure: Failure,
}

struct Reader {
    monitor: Piecewise,
    latest: Option<Part>,
}

struct Part {
    formula: CoreFormula,
    positions: Positions,
    pieces: Arc<Vec<Piece>>,
}

impl LongCase {
    pub fn new(monitor: Piecewise, clock: Clock) -> Self {
        Self {
            parts: monitor.parts(clock.begin..clock.end),
            failure: monitor.failure(),
            reader: Arc::new(Mutex::new(Reader {
                monitor,
                latest: None,
            })),
        }
    }

    pub fn pieces(&self, formula: CoreFormula) -> Pieces {
        let case = self.clone();
        let load = move |part| case.load(&formula, &case.parts[part]);
        Pieces::in_parts(self.parts.clone(), Box::new(load))
    }

    fn load(&self, formula: &CoreFormula, positions: &Positions) -> Arc<Vec<Piece>> {
        let mut reader = locked(&self.reader);
        let pieces = self.failure.explain(Ok(()));
        let pieces = pieces.and_then(|()| reader.read(formula, positions));

        self.failure.note(pieces).unwrap_or_else(|_| {
            Arc::new(vec![Piece {
                positions: positions.clone(),
                truth: Truth {
                    robustness: 0.0,
                    holds: false,
                },
                end_robustness: 0.0,
            }])
        })
    }
}

impl Reader {
    fn read(&mut self, formula: &CoreFormula, positions: &Positions) -> Result<Arc<Vec<Piece>>> {
        if let Some(latest) = self.latest.take()
            && latest.formula == *formula
            && latest.positions == *positions
        {
            return Ok(self.latest.insert(latest).pieces.clone());
        }

        let verdicts = self
            .monitor
            .steps_of(formula, Question::VerdictOverTime, positions)?;
        let margins = self
            .monitor
            .steps_of(formula, Question::RobustnessOverTime, positions)?;
        let part = Part {
            formula: formula.clone(),
            positions: positions.clone(),
            // The steps have the instant at which the next part starts.
            pieces: Arc::new(joined(&verdicts, &margins, positions.end | 1)),
        };
        Ok(self.latest.insert(part).pieces.clone())
    }
}
