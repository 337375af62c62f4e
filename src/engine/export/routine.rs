//! What the functions of one export compute.

use super::cells::Cells;
use super::grid_search::GridSearch;
use crate::engine::stream::Graph;
use crate::logic::{Core, Term};

pub struct Routine {
    /// The start of each function's name.
    pub symbol: String,
    /// In the order of the caller's arrays.
    pub signals: Vec<Term>,
    pub cells: Cells,
    pub parameters: usize,
    /// One formula, or one for each cluster.
    pub formulas: Vec<Core>,
    pub classifies: bool,
    pub search: Option<GridSearch>,
    pub stream: Option<Graph>,
}

impl Routine {
    /// The number of signals whose start `init` is told of.
    pub fn starts(&self) -> usize {
        match self.cells {
            Cells::Watched { .. } => self.signals.len(),
            Cells::Full | Cells::Sparse { .. } => 0,
        }
    }

    /// Whether `push` takes a second value for each signal, which a line approaches before it jumps.
    pub fn takes_jumps(&self) -> bool {
        self.starts() > 0 && self.signals.iter().any(Term::is_linear)
    }

    /// The symbol of one of its functions.
    pub fn name(&self, function: &str) -> String {
        format!("{}_{function}", self.symbol)
    }
}
