//! Says what a parse error means in the words of the script.

use lalrpop_util::ParseError;

use super::layout::Spanned;
use super::token::{Keyword, Token};
use crate::diagnostic::{Diagnostic, Span, listed, nearest};

pub fn explain(
    error: ParseError<usize, Token, &str>,
    file: usize,
    text: &str,
    tokens: &[Spanned],
) -> Diagnostic {
    let span = |(start, _, end): &Spanned| Span { file, start: *start, end: *end };
    let (found, expected) = match error {
        ParseError::UnrecognizedToken { token, expected } => (Some(token), expected),
        ParseError::ExtraToken { token } => (Some(token), Vec::new()),
        ParseError::UnrecognizedEof { expected, .. } => (None, expected),
        ParseError::InvalidToken { .. } | ParseError::User { .. } => (None, Vec::new()),
    };
    let at = found.and_then(|found| tokens.iter().position(|token| *token == found));
    let before = &tokens[..at.unwrap_or(tokens.len())];
    let on_a_later_line = |at: usize| at > 0 && text[tokens[at - 1].2..tokens[at].0].contains('\n');
    let starts_an_operand = |at: usize| matches!(tokens[at].1, Token::Name(_));
    if at.is_none_or(|at| on_a_later_line(at) && starts_an_operand(at))
        && let Some(open) = unclosed(tokens)
    {
        return Diagnostic::error(
            span(open),
            format!("this `{}` is never closed", &text[open.0..open.2]),
        );
    }
    let wanted = wanted(&expected);
    let Some(at) = at else {
        return Diagnostic::error(
            span(&tokens[tokens.len() - 1]),
            format!("the statement ends too soon{wanted}"),
        );
    };
    let found = &tokens[at];
    let word = &text[found.0..found.2];
    let message = match found.1 {
        Token::Invalid if word.starts_with(['"', '`']) => {
            format!("this {} is not closed on its line", &word[..1])
        }
        Token::Invalid => format!("`{}` has no meaning here", word.escape_debug()),
        _ if word.is_empty() => format!("the line ends too soon{wanted}"),
        _ => format!("`{word}` cannot stand here{wanted}"),
    };
    let error = Diagnostic::error(span(found), message);
    match mend(text, before, &found.1, word, &expected) {
        Some(hint) => error.hint(hint),
        None => error,
    }
}

fn unclosed(tokens: &[Spanned]) -> Option<&Spanned> {
    let mut open = Vec::new();
    for token in tokens {
        match token.1 {
            Token::OpenParen | Token::OpenBracket | Token::OpenBrace => open.push(token),
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace => drop(open.pop()),
            _ => {}
        }
    }
    open.pop()
}

/// The parser's list of acceptable tokens, cut down to what a person would say.
fn wanted(expected: &[String]) -> String {
    let expected: Vec<&str> = expected.iter().map(|token| token.trim_matches('"')).collect();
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

fn mend(
    text: &str,
    before: &[Spanned],
    found: &Token,
    word: &str,
    expected: &[String],
) -> Option<String> {
    let expects = |token: &str| expected.iter().any(|e| e.trim_matches('"') == token);
    let first_word = before.first().map(|(start, _, end)| &text[*start..*end]);
    let previous = before.last().map(|(_, token, _)| token);
    let hint = match (found, before.len()) {
        (Token::Assign, 1) => format!("to name a value, write `let {} = ...`", first_word?),
        (Token::Assign, _) if expects("==") => {
            "compare with `==`; name an argument with `name: value`".into()
        }
        (Token::Name(_), 1) => {
            let keyword = nearest(first_word?, Keyword::ALL.map(|(word, _)| word))?;
            format!("did you mean `{keyword}`?")
        }
        (Token::Pipe | Token::And | Token::Or | Token::Implies | Token::Until, 0) => {
            "indent this line to continue the statement above it".into()
        }
        (Token::Colon, _) if expects(",") && !matches!(previous, Some(Token::Name(_))) => {
            "separate an interval's ends with a comma, as in `[0, 5]`".into()
        }
        (Token::Invalid, _) if word == "&" || word == "|" => "write `and` or `or`".into(),
        (Token::Invalid, _) if ["'", "“", "”"].contains(&word) => {
            "text goes in plain double quotes".into()
        }
        (Token::Star, _) if previous == Some(&Token::Star) => "a power is written `^`".into(),
        (Token::Slash, _) if before.is_empty() || previous == Some(&Token::Slash) => {
            "a comment starts with `#`".into()
        }
        (Token::Name(_) | Token::Invalid, _) => return None,
        _ if expects("name") && !expects("number") && word.starts_with(char::is_alphabetic) => {
            format!("`{word}` is a reserved word; in backticks it can be a name")
        }
        _ => return None,
    };
    Some(hint)
}
