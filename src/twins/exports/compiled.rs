//! An export that is loaded into this process.

use super::rows::{Answer, Rows};
use crate::base::context::Context;
use crate::base::diagnostic::Span;
use crate::engine::export::{Cells, Loaded, Status};
use crate::logic::{Core, Term};
use crate::ship::{Export, Exportable, Unit};

pub struct Compiled {
    pub export: Export,
    pub loaded: Loaded,
}

impl Compiled {
    pub fn new(value: &Exportable, cells: Cells) -> Self {
        let unit = Unit::Pending;
        let export = Export::new("twin", "shape", Span::default(), value, cells, unit).unwrap();
        let loaded = Loaded::new(&Context::default(), &export.routine).unwrap();
        Self { export, loaded }
    }

    pub fn core(&self) -> &Core {
        &self.export.routine.formulas[0]
    }

    pub fn has_stream(&self) -> bool {
        self.export.routine.stream.is_some()
    }

    /// Whether some part of one of its inputs passes a test.
    pub fn uses(&self, test: impl Fn(&Term) -> bool) -> bool {
        let mut inputs = self.core().inputs().iter();
        inputs.any(|input| !input.find_terms(&test).is_empty())
    }

    /// In the order that its functions take them.
    pub fn columns<'r>(&self, rows: &'r Rows) -> Vec<&'r [f64]> {
        let signals = self.export.signals();
        signals.map(|signal| rows.column(&signal.name)).collect()
    }

    pub fn answer(&self, rows: &Rows, parameters: &[f64]) -> Result<Answer, Status> {
        let columns = self.columns(rows);
        let results = self.loaded.monitor(&rows.times, &columns, parameters)?;
        Ok(Answer {
            holds: results.first == 1,
            robustness: results.second,
        })
    }
}
