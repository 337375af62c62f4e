//! Says what a parse error means in the words of the script.

use lalrpop_util::ParseError;

use super::layout::open_brackets;
use super::stop::Stop;
use super::token::{Lexeme, Token};
use crate::base::diagnostic::{Diagnostic, listed};

pub type SyntaxError = ParseError<usize, Token, &'static str>;

/// A longer list of what could have stood somewhere helps nobody.
const MAX_ALTERNATIVES: usize = 4;

pub fn explain(error: SyntaxError, file: usize, text: &str, tokens: &[Lexeme]) -> Diagnostic {
    let (found, expected) = match error {
        ParseError::UnrecognizedToken { token, expected } => (Some(token), expected),
        ParseError::ExtraToken { token } => (Some(token), Vec::new()),
        ParseError::UnrecognizedEof { expected, .. } => (None, expected),
        ParseError::InvalidToken { .. } | ParseError::User { .. } => (None, Vec::new()),
    };
    let found = found.map(|(start, token, end)| Lexeme { token, start, end });
    // An offset alone would not do: a separator of no width can start where the next token does.
    let at = tokens.iter().position(|lexeme| Some(*lexeme) == found);
    let expected: Vec<&str> = expected
        .iter()
        // lalrpop gives each terminal in the quotes that the grammar has it in.
        .map(|terminal| terminal.trim_matches('"'))
        .collect();

    let stop = Stop {
        file,
        text,
        tokens,
        at: at.unwrap_or(tokens.len()),
        expected: &expected,
    };
    unclosed_bracket(&stop)
        .or_else(|| stop.recognize())
        .unwrap_or_else(|| unexpected(&stop))
}

fn unclosed_bracket(stop: &Stop) -> Option<Diagnostic> {
    // A bracket left open swallows the lines after it, and the parser stops at the first of them.
    if let Some(found) = stop.tokens.get(stop.at) {
        let previous = stop.tokens[..stop.at].last()?;
        if !stop.text[previous.end..found.start].contains('\n') {
            return None;
        }
    }

    let bracket = stop.tokens[open_brackets(stop.tokens).pop()?];
    let closing = match bracket.token {
        Token::OpenParen => ")",
        Token::OpenBracket => "]",
        _ => "}",
    };
    let message = format!("this `{}` is never closed", bracket.spelling(stop.text));
    let error = Diagnostic::error(bracket.span(stop.file), message);
    Some(error.hint(format!("add the missing `{closing}`")))
}

/// The message for an error that is no known mistake.
fn unexpected(stop: &Stop) -> Diagnostic {
    let wanted = wanted(stop.expected);
    let Some(found) = stop.tokens.get(stop.at) else {
        let last = stop.tokens[stop.tokens.len() - 1];
        let message = format!("the statement ends too soon{wanted}");
        return Diagnostic::error(last.span(stop.file), message);
    };

    let word = found.spelling(stop.text);
    let message = match found.token {
        Token::Invalid if word.starts_with(['"', '`']) => {
            format!("this {} is not closed on its line", &word[..1])
        }
        Token::Invalid => format!("`{}` has no meaning here", word.escape_debug()),
        // Only the separator that the layout puts at the end of a line has no text.
        _ if word.is_empty() => format!("the line ends too soon{wanted}"),
        // Where `+` could stand, an operand has just ended.
        Token::Name | Token::Number | Token::Text if stop.expects("+") => {
            format!("an operator or a comma is missing before `{word}`")
        }
        _ => format!("`{word}` cannot stand here{wanted}"),
    };
    Diagnostic::error(found.span(stop.file), message)
}

/// The parser's list of acceptable tokens, cut down to what a person would say.
fn wanted(expected: &[&str]) -> String {
    // A number can stand wherever an expression can start, and nowhere else but in a reaction.
    if expected.contains(&"number") {
        ": a number, a name or a formula is missing".into()
    } else if expected.contains(&"name") {
        ": a name is missing".into()
    } else if (1..=MAX_ALTERNATIVES).contains(&expected.len()) {
        format!(": expected {}", listed(expected, "or"))
    } else {
        String::new()
    }
}
