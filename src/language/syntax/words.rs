//! Tells a word that is an operator from a name of the same spelling, by the tokens after it.

use super::token::{Lexeme, Token};
use crate::logic::SpatialOperator;

/// Whether the round bracket that some tokens start with opens an interval, and not the arguments of
/// a call: it closes with a square one, or an operand follows it.
pub fn is_open_interval(text: &str, tokens: &[Lexeme]) -> bool {
    use Token::*;

    let mut depth = 0;
    let closing = tokens.iter().position(|lexeme| {
        depth += i32::from(matches!(lexeme.token, OpenParen | OpenBracket));
        depth -= i32::from(matches!(lexeme.token, CloseParen | CloseBracket));
        depth == 0
    });

    match closing.map(|closing| &tokens[closing..]) {
        Some([closing, ..]) if closing.token == CloseBracket => true,
        Some([_, next, rest @ ..]) => match next.token {
            Name => !is_infix_word(next.spelling(text), rest.first()),
            Number | True | False | OpenParen => true,
            Not | Eventually | Always | Once | Historically => true,
            _ => false,
        },
        _ => false,
    }
}

/// Whether a word that follows an operand, and comes before `next`, is an infix operator.
pub fn is_infix_word(word: &str, next: Option<&Lexeme>) -> bool {
    let Some(next) = next.map(|lexeme| lexeme.token) else {
        return false;
    };

    match word {
        // Alone or before an operator, such a word is a name.
        "unless" | "release" => {
            !next.is_infix() && !matches!(next, Token::Minus | Token::CloseParen | Token::Comma)
        }
        _ => {
            SpatialOperator::from_word(word).is_some_and(SpatialOperator::is_infix)
                && matches!(next, Token::OpenBracket | Token::OpenParen)
        }
    }
}
