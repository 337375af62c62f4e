//! From the text of a file to its model.

use super::language::{Language, ModelFile};
use super::tokens::{Token, tokenize};
use super::{biopepa, prism, sbml};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::stochastic::model::limits::past_limit;

const MAX_BYTES: usize = 4_000_000;

impl Language {
    /// `file` is the text's index among the sources, and `span` is where it was asked for.
    pub fn read(self, file: usize, text: &str, span: Span) -> Result<ModelFile> {
        if text.len() > MAX_BYTES {
            return Err(past_limit(span, MAX_BYTES, "bytes"));
        }

        let model = match self {
            Self::Prism => return prism::compose(&prism::parse(some_tokens(file, text, span)?)?),
            Self::BioPepa => biopepa::compose(&biopepa::parse(some_tokens(file, text, span)?)?)?,
            Self::Sbml => sbml::read(file, text)?,
        };
        Ok(ModelFile {
            model,
            warning: None,
        })
    }
}

fn some_tokens(file: usize, text: &str, span: Span) -> Result<Vec<Token<'_>>> {
    let tokens = tokenize(file, text)?;
    if tokens.is_empty() {
        return Err(Diagnostic::error(span, "this file holds no model"));
    }
    Ok(tokens)
}
