//! A formula that traces are tested against, with what a report calls it.

use super::written::Formula;
use crate::base::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Requirement {
    /// A formula that has no name goes by its source text.
    pub name: String,
    /// The `##` lines above its declaration, as one paragraph. It may be empty.
    pub text: String,
    pub formula: Formula,
    /// Where a warning about it points.
    pub span: Span,
}
