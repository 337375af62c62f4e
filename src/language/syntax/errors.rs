//! Says what a parse error means in the words of the script.

use lalrpop_util::ParseError;

use super::layout::{Spanned, open_brackets};
use super::mistakes::{Mistake, Stop};
use super::token::Token;
use crate::base::diagnostic::{Diagnostic, Span, listed};

pub fn explain(
    error: ParseError<usize, Token, &str>,
    file: usize,
    text: &str,
    tokens: &[Spanned],
) -> Diagnostic {
    let span = |index: usize| Span {
        file,
        start: tokens[index].0,
        end: tokens[index].2,
    };
    let word = |index: usize| &text[tokens[index].0..tokens[index].2];
    let (found, expected) = match error {
        ParseError::UnrecognizedToken { token, expected } => (Some(token), expected),
        ParseError::ExtraToken { token } => (Some(token), Vec::new()),
        ParseError::UnrecognizedEof { expected, .. } => (None, expected),
        ParseError::InvalidToken { .. } | ParseError::User { .. } => (None, Vec::new()),
    };
    let at = found
        .and_then(|found| tokens.iter().position(|token| *token == found))
        .unwrap_or(tokens.len());
    let expected: Vec<&str> = expected
        .iter()
        .map(|token| token.trim_matches('"'))
        .collect();
    // A bracket left open swallows the lines after it, and the parser stops at the first of them.
    let on_a_later_line = || at > 0 && text[tokens[at - 1].2..tokens[at].0].contains('\n');
    if (at == tokens.len() || on_a_later_line())
        && let Some(open) = open_brackets(tokens).pop()
    {
        let closing = match word(open) {
            "(" => ")",
            "[" => "]",
            _ => "}",
        };
        return Diagnostic::error(span(open), format!("this `{}` is never closed", word(open)))
            .hint(format!("add the missing `{closing}`"));
    }
    if let Some(Mistake(index, message, hint)) = (Stop {
        text,
        tokens,
        at,
        expected: &expected,
    })
    .recognize()
    {
        return Diagnostic::error(span(index), message).hint(hint);
    }
    let wanted = wanted(&expected);
    let message = match tokens.get(at).map(|(_, token, _)| (token, word(at))) {
        None => format!("the statement ends too soon{wanted}"),
        Some((Token::Invalid, word)) if word.starts_with(['"', '`']) => {
            format!("this {} is not closed on its line", &word[..1])
        }
        Some((Token::Invalid, word)) => format!("`{}` has no meaning here", word.escape_debug()),
        Some((_, "")) => format!("the line ends too soon{wanted}"),
        Some((Token::Name(_) | Token::Number(_) | Token::Text(_), word))
            if expected.contains(&"+") =>
        {
            format!("an operator or a comma is missing before `{word}`")
        }
        Some((_, word)) => format!("`{word}` cannot stand here{wanted}"),
    };
    Diagnostic::error(span(at.min(tokens.len() - 1)), message)
}

/// The parser's list of acceptable tokens, cut down to what a person would say.
fn wanted(expected: &[&str]) -> String {
    if expected.contains(&"number") {
        ": a number, a name or a formula is missing".into()
    } else if expected.contains(&"name") {
        ": a name is missing".into()
    } else if (1..=4).contains(&expected.len()) {
        format!(": expected {}", listed(expected, "or"))
    } else {
        String::new()
    }
}
