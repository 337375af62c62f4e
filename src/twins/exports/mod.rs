//! Exported and streamed monitors against a script's answers on the same rows.

mod coarse;
mod compiled;
mod early;
mod formulas;
mod fused;
mod inputs;
mod lines;
mod rows;
mod shown;
mod streams;
mod templates;
mod terms;
