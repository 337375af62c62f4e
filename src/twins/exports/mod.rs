//! Exported and streamed monitors against a script's answers on the same rows.

mod compiled;
mod formulas;
mod inputs;
mod lines;
mod rows;
mod streams;
mod templates;
mod terms;
