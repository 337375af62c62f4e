//! Where a session's output goes.

use std::io;
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, Sources};
use crate::engine::campaign::Campaign;
use crate::language::value::Printed;

/// How many diagnostics of one input are shown.
pub const MAX_SHOWN: usize = 50;

pub trait Reporter {
    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources);

    /// If not, no table is made of a query's value, and `result` is never called.
    fn wants_results(&self) -> bool {
        true
    }

    /// `title` is the query's text, or the experiment's name.
    fn result(&mut self, _title: &str, _printed: &Printed, _seconds: f64) -> io::Result<()> {
        Ok(())
    }

    /// A `test` has run, whatever the script goes on to do with its table.
    fn tested(&mut self, _campaign: &Arc<Campaign>) {}

    /// A statement has started, or ended.
    fn busy(&mut self, _is_busy: bool) {}

    /// How far a built-in has come through its own rounds.
    fn progress(&mut self, _done: usize, _total: usize) {}
}

/// Collects the errors and warnings, and nothing else.
impl Reporter for Vec<Diagnostic> {
    fn diagnostic(&mut self, diagnostic: &Diagnostic, _: &Sources) {
        self.push(diagnostic.clone());
    }

    fn wants_results(&self) -> bool {
        false
    }
}
