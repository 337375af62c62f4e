//! What every layer needs: decimals, diagnostics, progress, tables and writing files.

pub mod decimal;
pub mod diagnostic;
pub mod progress;
pub mod replace;
pub mod stored;
pub mod table;
