//! The built-ins that work on data. Each is one declaration, and a thin adapter to a layer below.
//!
//! `declare.rs` shows how to write one. A file of them is a section of the manual.

mod behaviours;
mod clusters;
mod conditions;
mod data;
mod declare;
mod expectations;
mod explaining;
mod fields;
mod models;
mod monitoring;
mod parameters;
mod pictures;
mod policies;
mod positions;
mod reducing;
mod responses;
mod results;
mod rows;
mod sections;
mod signals;
mod space;
mod surfaces;
mod tables;
mod testing;

pub use sections::SECTIONS;
