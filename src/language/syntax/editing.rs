//! What an editor needs to know of text that may not be finished.

use std::ops::Range;

use super::layout::{self, ends_in_operator, open_brackets, statements};
use super::parser::is_proper_prefix;
use super::token::{Lexeme, Token, name_value, text_value};
use super::words::is_infix_word;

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
    let mut lexemes = layout::lexemes(text);
    // Only in its statement does a word such as `unless` show what it is.
    for settled in layout::split(text, &lexemes).into_iter().flatten() {
        if let Ok(index) =
            lexemes.binary_search_by_key(&(settled.start, settled.end), |it| (it.start, it.end))
        {
            lexemes[index] = settled;
        }
    }
    // Line ends stay for now, so that no word is judged by the line after it.
    lexemes.retain(|lexeme| lexeme.token != Token::Space);

    let mut classes = Vec::new();
    for (index, lexeme) in lexemes.iter().enumerate() {
        if lexeme.token != Token::Newline {
            let next = lexemes.get(index + 1).map(|next| next.token);
            classes.push((lexeme.range(), class(text, *lexeme, next)));
        }
    }
    classes
}

fn class(text: &str, lexeme: Lexeme, next: Option<Token>) -> Class {
    use Token::*;
    let word = lexeme.spelling(text);

    match lexeme.token {
        Comment => Class::Comment,
        Keyword(_) | As | By | In => Class::Keyword,
        // No expression has a name before a name or a text.
        Name if ["species", "const", "from"].contains(&word)
            && matches!(next, Some(Name | Text)) =>
        {
            Class::Keyword
        }
        Name => Class::Name,
        Iff | Implies | Or | And | Not => Class::Logic,
        token if token.takes_interval() => Class::Logic,
        Number | Unit(_) | True | False => Class::Literal,
        // Text that is still being typed is an invalid token, but should look like text.
        _ if word.starts_with('"') => Class::Text,
        _ => Class::Mark,
    }
}

/// Whether the last statement is right so far but goes on to another line.
pub fn is_unfinished(text: &str) -> bool {
    statements(text).pop().is_some_and(|tokens| {
        let goes_on = !open_brackets(&tokens).is_empty() || ends_in_operator(&tokens);
        // No further line can mend an earlier error, so that is reported at once.
        goes_on && is_proper_prefix(text, &tokens)
    })
}

/// Whether a line is indented and starts with an operator, so that it can only continue another.
pub fn is_continuation(line: &str) -> bool {
    let tokens = statements(line).into_iter().next().unwrap_or_default();
    let starts_with_operator = match tokens[..] {
        [first, ..] => first.token.is_infix() || is_infix_word(first.spelling(line), tokens.get(1)),
        [] => false,
    };
    line.starts_with([' ', '\t']) && starts_with_operator
}

/// Whether `line` belongs to the last statement of `text`, as it would in a file.
pub fn continues(text: &str, line: &str) -> bool {
    let count = statements(text).len();
    count > 0
        && !statements(line).is_empty()
        && statements(&format!("{text}\n{line}")).len() == count
}

/// Where the statement starts that the next word would belong to.
pub fn open_statement(text: &str) -> usize {
    // A stand-in for that word shows whether it goes on with the lines above.
    let last = statements(&format!("{text} _")).pop();
    let start = last.map_or(0, |tokens| tokens[0].start);
    start.min(text.len())
}

pub enum LoadedPath {
    Written(String),
    Named(String),
}

/// What each `load` is given first. This needs no statement to be finished.
pub fn loaded_paths(text: &str) -> Vec<LoadedPath> {
    let mut paths = Vec::new();
    for tokens in statements(text) {
        for call in tokens.windows(3) {
            if call[0].spelling(text) != "load" || call[1].token != Token::OpenParen {
                continue;
            }

            let argument = call[2].spelling(text);
            match call[2].token {
                Token::Text => paths.push(LoadedPath::Written(text_value(argument))),
                Token::Name => paths.push(LoadedPath::Named(name_value(argument))),
                _ => {}
            }
        }
    }
    paths
}

/// A call whose closing bracket has not been typed.
#[derive(Default)]
pub struct OpenCall<'text> {
    pub callee: String,
    /// The spelling of each token after its opening bracket.
    pub tokens: Vec<&'text str>,
}

/// The innermost call that is open at the end of the text.
pub fn open_call(text: &str) -> Option<OpenCall<'_>> {
    let tokens = statements(text).pop()?;
    // A list or a group may be open inside the call.
    let bracket = open_brackets(&tokens).into_iter().rfind(|&bracket| {
        tokens[bracket].token == Token::OpenParen
            && bracket > 0
            && tokens[bracket - 1].token == Token::Name
    })?;

    Some(OpenCall {
        callee: name_value(tokens[bracket - 1].spelling(text)),
        tokens: tokens[bracket + 1..]
            .iter()
            .map(|lexeme| lexeme.spelling(text))
            .collect(),
    })
}

#[test]
fn a_word_is_coloured_for_what_it_is_where_it_stands() {
    use Class::*;
    let text = "requirement r = release unless\n  F[0, 2 s] s";
    let mut classes: Vec<Class> = classify(text).into_iter().map(|(_, class)| class).collect();
    classes.retain(|class| *class != Mark);

    assert_eq!(
        classes,
        [
            Keyword, Name, Name, Logic, Logic, Literal, Literal, Literal, Name
        ]
    );
    assert!(is_unfinished("p unless[0, 1]") && !is_unfinished("F[0, 1] unless"));
    assert!(is_continuation("  release q") && !is_continuation("  release > 1"));
}
