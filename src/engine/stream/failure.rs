//! Ends a stream that cannot go on.

use crate::engine::export::abi::Status;
use crate::ir::{Bool, Int};

#[derive(Clone, Copy)]
pub struct Failure {
    /// The field that says that it is open.
    pub phase: i32,
    pub status: Status,
}

impl Failure {
    /// Other stages may have taken the row already, so the stream cannot go on without it.
    pub fn end_if<'a>(self, state: Int<'a>, has_failed: Bool<'a>) {
        let code = state.code();
        code.rarely(has_failed, || {
            state.store(self.phase, code.int(0));
            code.return_if(has_failed, self.status);
        });
    }
}
