//! Scripts: their syntax, their checking and their running.
//!
//! ```text
//! text --syntax--> tree --check--> program --run--> values
//!                           \                 /  \
//!                            +---- build ----+    builtins --> the layers below
//! ```
//!
//! `check` reads no data, and `run` sees no syntax. `session` joins them, and keeps what they leave.
//! `import` writes a script from another tool's file, and `editor` answers questions about one.

pub mod build;
mod builtins;
mod check;
pub mod editor;
mod host;
pub mod import;
mod manual;
mod program;
mod run;
mod session;
mod signature;
pub mod stdlib;
pub mod syntax;
#[cfg(test)]
mod tests;
mod value;

pub use host::{MAX_SCRIPT_MEBIBYTES, MAX_SHOWN, Reporter};
pub use manual::{help, manual, topics};
pub use session::Session;
pub use signature::Expected;
pub use value::{Printed, Spanned, Value};
