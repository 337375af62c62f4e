//! What `stlc test` says of a script's campaigns.
//!
//! `report` puts their findings side by side, and `baseline` compares those with an earlier run, which
//! `news` puts in words. The rest write all that as `text`, `json`, `junit` or a `page`. For the page,
//! `evidence` looks at each failure again, and `sketch` keeps enough of its signals to draw them.

mod baseline;
mod evidence;
mod json;
mod junit;
mod news;
mod page;
mod report;
mod sketch;
mod text;

pub use baseline::{Baseline, Comparison};
pub use json::write_json;
pub use junit::write_junit;
pub use page::page;
pub use report::{Report, Strictness, Verdict};
pub use text::write_summary;
