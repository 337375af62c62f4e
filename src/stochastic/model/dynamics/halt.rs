//! Why the driver cannot go on.

use crate::base::diagnostic::Span;

/// The caller adds the state, the run and the time.
#[derive(Debug)]
pub struct Halt {
    pub span: Span,
    pub problem: String,
    pub hint: String,
}

impl Halt {
    pub(super) fn new(span: Span, problem: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            span,
            problem: problem.into(),
            hint: hint.into(),
        }
    }
}
