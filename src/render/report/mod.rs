//! Tables and diagnostics as text for people, and tables as CSV, JSON and Parquet for programs.

mod diagnostics;
mod formats;
mod parquet;
mod text;

pub use diagnostics::write_diagnostic;
pub use formats::{write_csv, write_json};
pub use parquet::write_parquet;
pub use text::{cell, write_text};

/// Text from data or a script, with nothing in it that a terminal would obey.
fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}
