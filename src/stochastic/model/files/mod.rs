//! Models in other tools' languages: PRISM and Bio-PEPA.
//!
//! Reading stops at the first error. Whatever is not supported is one.

mod biopepa;
mod domains;
mod laws;
mod modules;
mod names;
mod prism;
mod terms;
mod tokens;

use super::Model;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use tokens::Tokens;

const MOST_BYTES: usize = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Prism,
    BioPepa,
}

impl Language {
    pub fn of_file(name: &str, span: Span) -> Result<Self> {
        match name
            .rsplit_once('.')
            .map(|(_, ending)| ending.to_lowercase())
            .as_deref()
        {
            Some("sm" | "prism" | "pm" | "nm") => Ok(Self::Prism),
            Some("biopepa") => Ok(Self::BioPepa),
            _ => Err(Diagnostic::error(
                span,
                format!("the ending of `{name}` names no language of models"),
            )
            .hint("a PRISM file ends in `.sm` or `.prism`, and a Bio-PEPA file in `.biopepa`")),
        }
    }

    /// A model with no name yet, and any warning about it. `span` is where the file was asked for.
    pub fn read(self, file: usize, text: &str, span: Span) -> Result<(Model, Option<Diagnostic>)> {
        if text.len() > MOST_BYTES {
            return Err(super::network::past_limit(span, MOST_BYTES, "bytes"));
        }
        let mut tokens = Tokens::new(file, text)?;
        if tokens.is_done() {
            return Err(Diagnostic::error(span, "this file holds no model"));
        }
        match self {
            Self::Prism => modules::compose(&prism::parse(&mut tokens)?),
            Self::BioPepa => Ok((biopepa::read(&mut tokens)?, None)),
        }
    }
}
