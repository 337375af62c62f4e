//! Runs a typed program. It sees no syntax tree, looks up no name and checks no type.

mod binding;
mod interpreter;
mod loading;
mod store;

pub use interpreter::{Outcome, run};
