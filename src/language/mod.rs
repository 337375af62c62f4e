//! Scripts: their syntax, their checking and their running.

pub mod check;
pub mod session;
pub mod stdlib;
pub mod syntax;
