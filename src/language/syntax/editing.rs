//! What an editor needs to know of text that may not be finished.

use std::ops::Range;

use super::layout::{ends_in_operator, open_brackets, statements};
use super::token::Token;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Keyword,
    Logic,
    Literal,
    Text,
    Comment,
    Name,
    Mark,
}

/// Every token and comment, in order.
pub fn classify(text: &str) -> Vec<(Range<usize>, Class)> {
    use Token::*;
    let class = |token: &Token, word: &str| match token {
        Keyword(_) | As | By | In => Class::Keyword,
        Iff | Implies | Or | And | Not | Until | Since | Eventually | Always | Once
        | Historically => Class::Logic,
        Number(_) | True | False => Class::Literal,
        Name(_) => Class::Name,
        _ if word.starts_with('"') => Class::Text,
        _ => Class::Mark,
    };
    let (mut classes, mut done) = (Vec::new(), 0);
    let tokens = statements(text)
        .into_iter()
        .flatten()
        .chain([(text.len(), Newline, text.len())]);
    let mut tokens = tokens.peekable();
    while let Some((start, token, end)) = tokens.next() {
        // No expression has a name before a name or a text.
        let is_keyword = ["species", "const", "from"].contains(&&text[start..end])
            && tokens.peek().is_some_and(|(next, token, _)| {
                matches!(token, Name(_) | Text(_)) && !text[end..*next].contains('\n')
            });
        let token = if is_keyword { In } else { token };
        classes.extend(
            text[done..start]
                .find('#')
                .map(|offset| (done + offset..start, Class::Comment)),
        );
        classes.extend((start < end).then(|| (start..end, class(&token, &text[start..end]))));
        done = end;
    }
    classes
}

/// Whether the last statement is right so far but goes on to another line.
pub fn is_unfinished(text: &str) -> bool {
    statements(text).pop().is_some_and(|tokens| {
        let goes_on = !open_brackets(&tokens).is_empty() || ends_in_operator(&tokens);
        let parse = || super::grammar::StatementParser::new().parse(0, tokens.iter().cloned());
        goes_on
            && tokens.len() <= super::MOST_TOKENS
            && matches!(
                parse(),
                Err(lalrpop_util::ParseError::UnrecognizedEof { .. })
            )
    })
}

/// Whether a line is indented and starts with an operator, so that it can only continue another.
pub fn is_continuation(line: &str) -> bool {
    let first = statements(line).into_iter().flatten().next();
    line.starts_with([' ', '\t']) && first.is_some_and(|(_, token, _)| token.joins())
}

/// Whether `line` belongs to the last statement of `text`, as it would in a file.
pub fn continues(text: &str, line: &str) -> bool {
    let count = statements(text).len();
    count > 0
        && !statements(line).is_empty()
        && statements(&format!("{text}\n{line}")).len() == count
}

/// The innermost call that is open at the end of the text, and the tokens of its arguments so far.
pub fn open_call(text: &str) -> Option<(String, Vec<&str>)> {
    let tokens = statements(text).pop()?;
    open_brackets(&tokens).into_iter().rev().find_map(|open| {
        match &tokens[open.checked_sub(1)?..=open] {
            [(_, Token::Name(name), _), (_, Token::OpenParen, _)] => Some((
                name.clone(),
                tokens[open + 1..]
                    .iter()
                    .map(|(start, _, end)| &text[*start..*end])
                    .collect(),
            )),
            _ => None,
        }
    })
}

/// Text as a script writes it.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}
