//! Cuts a file's tokens into statements, by line ends, brackets and indentation.
//!
//! Each statement is then parsed alone, so one syntax error does not hide the next.

use logos::Logos;

use super::token::{Keyword, Token};

pub type Spanned = (usize, Token, usize);

struct Line {
    indent: usize,
    tokens: Vec<Spanned>,
}

fn lines(text: &str) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut line_start = Some(0);
    for (token, range) in Token::lexer(text).spanned() {
        let token = token.unwrap_or(Token::Invalid);
        if token == Token::Newline {
            line_start = Some(range.end);
            continue;
        }
        if let Some(start) = line_start.take() {
            let indent = text[start..range.start]
                .chars()
                .map(|c| if c == '\t' { 4 } else { 1 })
                .sum();
            lines.push(Line {
                indent,
                tokens: Vec::new(),
            });
        }
        if let Some(line) = lines.last_mut() {
            line.tokens.push((range.start, token, range.end));
        }
    }
    lines
}

/// The declaration that a line opens. No expression starts with two names, so the words need
/// not be reserved.
fn keyword(text: &str, tokens: &[Spanned]) -> Option<Keyword> {
    let [(start, _, end), (next_start, next, next_end), rest @ ..] = tokens else {
        return None;
    };
    let (_, keyword) = Keyword::ALL
        .into_iter()
        .find(|(word, _)| *word == &text[*start..*end])?;
    // `let F = 1` is a declaration too, so that the error can say that `F` is reserved.
    let declares_reserved_word = text[*next_start..*next_end]
        .chars()
        .all(char::is_alphabetic)
        && matches!(
            rest.first(),
            Some((_, Token::Assign | Token::Colon | Token::Comma, _))
        );
    (matches!(next, Token::Name(_) | Token::Text(_)) || declares_reserved_word).then_some(keyword)
}

fn is_model(statement: &[Spanned]) -> bool {
    matches!(statement, [(_, Token::Keyword(Keyword::Model), _), ..])
}

/// The tokens of each statement. Inside braces a comma stands for the end of an entry's line,
/// but a model keeps its line ends.
pub fn statements(text: &str) -> Vec<Vec<Spanned>> {
    let mut statements: Vec<Vec<Spanned>> = Vec::new();
    let (mut brackets, mut braces, mut indent) = (0usize, 0usize, 0);
    for mut line in lines(text) {
        let keyword = keyword(text, &line.tokens);
        let last = statements.last().and_then(|tokens| tokens.last()).cloned();
        let needs_more = brackets == 0
            && statements
                .last()
                .is_some_and(|tokens| ends_in_operator(tokens));
        let in_model = statements.last().is_some_and(|tokens| is_model(tokens));
        let opens_entry = match line.tokens[..] {
            [
                (_, Token::Name(_), _),
                (_, Token::Colon | Token::Name(_), _),
                ..,
            ] => true,
            // Reactions may be indented so that their arrows line up.
            [(_, Token::Name(_) | Token::Number(_), _), ..] if in_model => line
                .tokens
                .iter()
                .any(|(_, token, _)| *token == Token::Implies),
            _ => false,
        };
        match last.filter(|_| keyword.is_none()) {
            Some((_, last, end)) if braces > 0 && brackets == 0 => {
                if matches!(last, Token::OpenBrace | Token::Comma) {
                    indent = line.indent;
                } else if !needs_more && (line.indent <= indent || opens_entry) {
                    indent = line.indent;
                    let separator = if in_model {
                        Token::Newline
                    } else {
                        Token::Comma
                    };
                    line.tokens.insert(0, (end, separator, end));
                }
            }
            Some((_, Token::CloseBrace, _)) | None => {
                (brackets, braces, indent) = (0, 0, line.indent);
                statements.push(Vec::new());
            }
            Some(_) if brackets > 0 || needs_more || line.indent > indent => {}
            Some(_) => {
                indent = line.indent;
                statements.push(Vec::new());
            }
        }
        if let Some(keyword) = keyword {
            line.tokens[0].1 = Token::Keyword(keyword);
        }
        for (_, token, _) in &line.tokens {
            match token {
                Token::OpenParen | Token::OpenBracket => brackets += 1,
                Token::CloseParen | Token::CloseBracket => brackets = brackets.saturating_sub(1),
                Token::OpenBrace => braces += 1,
                Token::CloseBrace => braces = braces.saturating_sub(1),
                _ => {}
            }
        }
        if let Some(statement) = statements.last_mut() {
            statement.append(&mut line.tokens);
        }
    }
    statements
}

/// Whether the last token needs something after it. An operator's interval is part of the operator.
pub fn ends_in_operator(tokens: &[Spanned]) -> bool {
    use Token::*;
    let (mut depth, mut has_comma) = (0, false);
    for (index, (_, token, _)) in tokens.iter().enumerate().rev() {
        match token {
            CloseParen | CloseBracket => depth += 1,
            _ if depth == 0 => {
                let is_temporal = matches!(
                    token,
                    Eventually | Always | Once | Historically | Until | Since
                );
                return if index + 1 == tokens.len() {
                    token.needs_more()
                } else {
                    is_temporal && has_comma
                };
            }
            OpenParen | OpenBracket => depth -= 1,
            Comma if depth == 1 => has_comma = true,
            _ => {}
        }
        // Of two groups in a row, as in `F[0, 1] (p)`, the second is the operand.
        if depth == 0 && index > 0 && matches!(tokens[index - 1].1, CloseParen | CloseBracket) {
            break;
        }
    }
    false
}

/// The indices of the brackets that are still open after some tokens, the innermost last.
pub fn open_brackets(tokens: &[Spanned]) -> Vec<usize> {
    let mut open = Vec::new();
    for (index, (_, token, _)) in tokens.iter().enumerate() {
        match token {
            Token::OpenParen | Token::OpenBracket | Token::OpenBrace => open.push(index),
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace => drop(open.pop()),
            _ => {}
        }
    }
    open
}
