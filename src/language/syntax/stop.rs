//! The place where the parser stopped, as the rules for mistakes see it.
//!
//! Each rule looks at the tokens around it by their offset: -1 is the last token that the parser
//! took, and 0 is the one that it could not.

use super::layout::open_brackets;
use super::token::{Lexeme, Token};
use crate::base::diagnostic::Diagnostic;

pub struct Stop<'a> {
    pub file: usize,
    pub text: &'a str,
    pub tokens: &'a [Lexeme],
    /// The index of the token that it could not take, which is past the last at the end.
    pub at: usize,
    /// The grammar's names for the tokens that it could have taken.
    pub expected: &'a [&'a str],
}

/// What the innermost open bracket opens.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enclosure {
    Call,
    /// A square bracket after a name.
    Index,
    /// An interval, a list or a group.
    Brackets,
    /// The braces after a name, as of an experiment.
    NamedBlock,
    Block,
}

impl Stop<'_> {
    pub fn expects(&self, terminal: &str) -> bool {
        self.expected.contains(&terminal)
    }

    pub fn lexeme(&self, offset: isize) -> Option<Lexeme> {
        self.tokens
            .get(self.at.checked_add_signed(offset)?)
            .copied()
    }

    /// Empty beyond either end of the statement.
    pub fn word(&self, offset: isize) -> &str {
        self.lexeme(offset)
            .map_or("", |lexeme| lexeme.spelling(self.text))
    }

    pub fn token(&self, offset: isize) -> Option<Token> {
        self.lexeme(offset).map(|lexeme| lexeme.token)
    }

    pub fn is_name(&self, offset: isize) -> bool {
        self.token(offset) == Some(Token::Name)
    }

    pub fn mistake(
        &self,
        offset: isize,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Option<Diagnostic> {
        let span = self.lexeme(offset)?.span(self.file);
        Some(Diagnostic::error(span, message).hint(hint))
    }

    pub fn enclosure(&self) -> Option<Enclosure> {
        let bracket = open_brackets(&self.tokens[..self.at]).pop()?;
        let follows_name = bracket > 0 && self.tokens[bracket - 1].token == Token::Name;

        Some(match (self.tokens[bracket].token, follows_name) {
            (Token::OpenParen, true) => Enclosure::Call,
            (Token::OpenBracket, true) => Enclosure::Index,
            (Token::OpenBrace, true) => Enclosure::NamedBlock,
            (Token::OpenBrace, false) => Enclosure::Block,
            _ => Enclosure::Brackets,
        })
    }
}
