//! Results for people and for other programs: figures, pages, text and files of tables.

pub mod pictures;
pub mod plot;
pub mod report;
