//! The languages of model files, and what reading one gives.

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::stochastic::model::network::Model;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Prism,
    BioPepa,
    Sbml,
}

pub struct ModelFile {
    /// It has no name yet.
    pub model: Model,
    pub warning: Option<Diagnostic>,
}

impl Language {
    pub fn of_file(name: &str, span: Span) -> Result<Self> {
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        match ending.to_lowercase().as_str() {
            "sm" | "prism" | "pm" | "nm" => Ok(Self::Prism),
            "biopepa" => Ok(Self::BioPepa),
            "xml" | "sbml" => Ok(Self::Sbml),
            _ => {
                let message = format!("the ending of `{name}` names no language of models");
                Err(Diagnostic::error(span, message).hint(
                    "an SBML file ends in `.xml` or `.sbml`, a PRISM file in `.sm` or `.prism`, and a Bio-PEPA file in `.biopepa`",
                ))
            }
        }
    }
}
