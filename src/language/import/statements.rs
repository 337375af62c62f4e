//! Cuts a file's tokens into statements. Neither tool ends one with its line.

use super::token::{Lexeme, Token};

pub type Tokens<'text> = Vec<Lexeme<'text>>;

fn lines<'a, 'text>(lexemes: &'a [Lexeme<'text>]) -> impl Iterator<Item = &'a [Lexeme<'text>]> {
    lexemes.chunk_by(|a, b| a.line == b.line)
}

/// Whether the file has a definition or a parameter as Breach writes them.
pub fn is_breach(lexemes: &[Lexeme]) -> bool {
    lexemes.iter().any(|lexeme| lexeme.token == Token::Define)
        || lines(lexemes).any(|line| !breach_keywords(line).is_empty())
}

/// A declaration takes one line. A formula goes on up to the next `:=`, even past declarations.
pub fn of_breach<'text>(lexemes: &[Lexeme<'text>]) -> Vec<Tokens<'text>> {
    let mut statements: Vec<Tokens> = Vec::new();
    let mut formula = None;

    for line in lines(lexemes) {
        let mut tokens = line.to_vec();
        let keywords = breach_keywords(line);
        for (lexeme, keyword) in tokens.iter_mut().zip(keywords) {
            lexeme.token = *keyword;
        }

        if !keywords.is_empty() {
            // MATLAB, which reads the values, takes a `;` after one.
            tokens.retain(|lexeme| lexeme.token != Token::Semicolon);
            statements.push(tokens);
        } else if let Some(open) = formula.filter(|_| !is_definition(line)) {
            Vec::extend(&mut statements[open], tokens);
        } else {
            formula = Some(statements.len());
            statements.push(tokens);
        }
    }
    statements.into_iter().map(with_commas).collect()
}

fn is_definition(line: &[Lexeme]) -> bool {
    line.iter().any(|lexeme| lexeme.token == Token::Define)
}

/// What the first words of a line are, if it is a declaration.
fn breach_keywords(line: &[Lexeme]) -> &'static [Token] {
    let words: Vec<&str> = line
        .iter()
        .take_while(|lexeme| lexeme.token == Token::Name)
        .map(|lexeme| lexeme.text)
        .collect();

    match words[..] {
        ["signal", _, ..] => &[Token::Signal],
        ["input" | "output", "signal", _, ..] => &[Token::Direction, Token::Signal],
        ["param", _, ..] => &[Token::Param],
        _ => &[],
    }
}

/// An interval is a MATLAB row, so `[0 10]` is `[0, 10]`.
fn with_commas(statement: Tokens) -> Tokens {
    let mut tokens: Tokens = Vec::new();
    let mut is_in_brackets = false;

    for lexeme in statement {
        if let Some(&last) = tokens.last()
            && is_in_brackets
            && last.token.ends_operand()
            && lexeme.token.starts_operand()
            && last.end() < lexeme.start
        {
            tokens.push(Lexeme {
                token: Token::Comma,
                text: "",
                ..lexeme
            });
        }

        match lexeme.token {
            Token::OpenBracket => is_in_brackets = true,
            Token::CloseBracket => is_in_brackets = false,
            _ => {}
        }
        tokens.push(lexeme);
    }
    tokens
}

/// A statement ends at a `;`, or where what follows cannot go on with it.
pub fn of_rtamt<'text>(lexemes: &[Lexeme<'text>]) -> Vec<Tokens<'text>> {
    let mut statements = vec![Tokens::new()];
    let mut depth = 0usize;

    // The types of ROS messages and the topics that they come by say nothing of formulas.
    let lines = lines(lexemes).filter(|line| !["from", "@"].contains(&line[0].text));
    for &lexeme in lines.flatten() {
        let open = statements.len() - 1;
        match lexeme.token {
            Token::Semicolon => statements.push(Tokens::new()),
            _ if depth == 0 && starts_another(&statements[open], lexeme) => {
                statements.push(vec![lexeme]);
            }
            _ => statements[open].push(lexeme),
        }

        match lexeme.token {
            Token::OpenParen | Token::OpenBracket => depth += 1,
            Token::CloseParen | Token::CloseBracket => depth = depth.saturating_sub(1),
            Token::Semicolon => depth = 0,
            _ => {}
        }
    }

    statements.retain(|statement| !statement.is_empty());
    statements
}

fn starts_another(statement: &[Lexeme], next: Lexeme) -> bool {
    use Token::*;
    let Some(last) = statement.last().filter(|last| last.token.ends_operand()) else {
        return false;
    };
    let is_on_same_line = last.line == next.line;
    let head: Vec<Token> = statement.iter().take(4).map(|it| it.token).collect();

    match (&head[..], next.token) {
        (_, Specification | Direction | Const) => true,
        // A type, and then the name that it declares.
        ([Name] | [Direction | Const, Name], Name) if is_on_same_line => false,
        // A declaration ends in no term that a minus could go on with.
        ([Name, Name] | [Specification, Name] | [Direction, Name, Name] | [Const, ..], Minus) => {
            true
        }
        (_, OpenParen) if last.token == Name && is_on_same_line => false,
        // Two operands side by side on one line are more likely a slip than two statements.
        ([Name, Name, ..] | [Specification | Direction | Const, ..], _) => {
            next.token.starts_operand()
        }
        _ => next.token.starts_operand() && !is_on_same_line,
    }
}
