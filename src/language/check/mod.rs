//! Turns a syntax tree into a typed program, and finds every error that needs no data.
//!
//! Each expression becomes an `Operand`: a constant if it needs no data, and otherwise the slot of a
//! step. Names, types and arguments are settled here for good. What is said of values is in `build`.
//!
//! A method gives `None` when it has reported an error, and checking goes on to find the next one.
//! Only scripts and model files are read, through `ScriptReader`.

mod arguments;
mod call;
mod checker;
mod coerce;
mod entry;
mod events;
mod experiment;
mod expression;
mod import;
mod index;
mod model;
mod model_call;
mod model_draft;
mod names;
mod order;
mod overloads;
mod policies;
mod primitives;
mod properties;
mod reactions;
mod requirement;
mod rows;
mod signal;
mod statement;
mod template;

pub use checker::Environment;
pub use entry::{Checked, Known, check_expression, check_parsed, check_script, clusters_in};
pub use index::{Definition, Index, Reach};
pub use primitives::{PRIMITIVES, callees, forms_of};
