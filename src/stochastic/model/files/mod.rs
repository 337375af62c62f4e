//! Models in other tools' languages: PRISM, Bio-PEPA and SBML.
//!
//! `sbml` reads XML. Any other file becomes `tokens`, and then a syntax tree by its language's grammar in `grammar/`. Each
//! language composes a model from its tree, with `lowering` for the expressions that both share.
//! Reading stops at the first error. Whatever is not supported is one.

mod biopepa;
mod domains;
mod expression;
mod functions;
mod language;
mod laws;
mod lowering;
mod mismatch;
mod prism;
mod reading;
mod sbml;
mod scope;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

pub use language::{Language, ModelFile};
