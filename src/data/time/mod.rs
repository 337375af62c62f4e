//! From times as a file writes them to clocks of whole ticks.
//!
//! A `calendar` reads each cell as an exact decimal, by `parse` or by a `format`. A column of them
//! is `times`, which may be `unscaled`. Those of one trace are `instants`, and a `timeline` makes a
//! `clock` of them by `rounding`.

pub mod calendar;
pub mod clock;
pub mod cycle;
pub mod digits;
mod directives;
pub mod epoch;
pub mod file_time;
mod format;
pub mod instants;
pub mod iso;
pub mod leap;
pub mod minute;
pub mod parse;
pub mod restart;
mod rounding;
pub mod scaling;
pub mod spellings;
#[cfg(test)]
mod tests;
pub mod timeline;
pub mod times;
pub mod unscaled;
