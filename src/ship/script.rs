//! What a script hands over to be shipped.

use super::export::{Export, Exportable};
use super::units::Unit;
use crate::base::diagnostic::{Diagnostic, Result, Sources, Span};
use crate::engine::export::Cells;
use crate::logic::Requirement;

#[derive(Clone)]
pub struct Exported {
    pub name: String,
    pub span: Span,
    pub value: Exportable,
}

pub struct Script<'a> {
    pub exported: Vec<Exported>,
    pub requirements: Vec<Requirement>,
    pub sources: &'a Sources,
}

impl Exported {
    pub(super) fn export(&self, library: &str, cells: Cells, unit: Unit) -> Result<Export> {
        Export::new(library, &self.name, self.span, &self.value, cells, unit)
    }
}

impl Script<'_> {
    /// There must be some.
    fn exported(&self) -> Result<&[Exported]> {
        if self.exported.is_empty() {
            let hint =
                "add a line such as `export overshoot` for a formula, a template or clusters";
            return Err(Diagnostic::unplaced("the script exports nothing").hint(hint));
        }
        Ok(&self.exported)
    }

    pub(super) fn exports(&self, library: &str, cells: Cells, unit: Unit) -> Result<Vec<Export>> {
        let exported = self.exported()?.iter();
        exported.map(|it| it.export(library, cells, unit)).collect()
    }
}
