//! Traces: reading them from files, and giving a formula its inputs on them.

pub mod batch;
pub mod traces;
