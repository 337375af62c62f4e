//! SBML, Levels 2 and 3, as a Markov chain over the amounts of its species.
//!
//! `document` lists what a file declares, and refuses what has no meaning here. `symbols` gives each
//! name its term, with `mathml` for the expressions, and `compose` makes the model of them.

mod compose;
mod document;
mod element;
mod mathml;
mod operators;
mod reactions;
mod symbols;

pub use compose::read;
