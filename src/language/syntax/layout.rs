//! Cuts a file's tokens into statements, by line ends, brackets and indentation.
//!
//! A line goes on with the statement above it if a bracket is open, if that statement ends in an
//! operator, or if the line is indented further. A line that opens a declaration never does.
//!
//! ```text
//! let p = x > 0 and      statement 1
//! y > 0                    goes on, after an operator
//!     or z > 0             goes on, by its indentation
//! monitor(runs,          statement 2
//! p                        goes on, inside a bracket
//! let q = not p          statement 3, though that bracket is still open
//! ```
//!
//! Each statement is then parsed alone, so one syntax error does not hide the next.

use super::token::{Keyword, Lexeme, Token, lex};
use super::words::is_open_interval;
use crate::logic::{SpatialOperator, TimeUnit};

const TAB_WIDTH: usize = 4;

/// All the lexemes of some text, with the words that open declarations made keywords.
pub fn lexemes(text: &str) -> Vec<Lexeme> {
    let mut lexemes = lex(text);

    for line in lexemes.split_mut(|lexeme| lexeme.token == Token::Newline) {
        if let Some(keyword) = keyword(text, line)
            && let Some(first) = line.iter_mut().find(|lexeme| !lexeme.token.is_trivia())
        {
            first.token = Token::Keyword(keyword);
        }
    }
    lexemes
}

/// The declaration that a line opens. No expression starts with two names, so the words need
/// not be reserved.
fn keyword(text: &str, line: &[Lexeme]) -> Option<Keyword> {
    let mut tokens = line.iter().filter(|lexeme| !lexeme.token.is_trivia());
    let first = tokens.next()?.spelling(text);
    let second = tokens.next()?;
    let third = tokens.next().map(|lexeme| lexeme.token);
    let (_, keyword) = Keyword::ALL.into_iter().find(|(word, _)| *word == first)?;

    // `let F = 1` is a declaration too, so that the error can say that `F` is reserved.
    let declares_reserved_word = second.spelling(text).chars().all(char::is_alphabetic)
        && matches!(third, Some(Token::Assign | Token::Colon | Token::Comma));

    let declares = matches!(second.token, Token::Name | Token::Text) || declares_reserved_word;
    declares.then_some(keyword)
}

/// The tokens of each statement of some text.
pub fn statements(text: &str) -> Vec<Vec<Lexeme>> {
    split(text, &lexemes(text))
}

/// The tokens of each statement, with no trivia. No statement is empty.
///
/// Inside braces, an entry that ends with its line is followed by a separator of no width: a line
/// end in a model, and elsewhere a comma.
pub fn split(text: &str, lexemes: &[Lexeme]) -> Vec<Vec<Lexeme>> {
    let mut statements: Vec<OpenStatement> = Vec::new();

    for lexemes in lexemes.split(|lexeme| lexeme.token == Token::Newline) {
        // Blank lines and comments end nothing, so they may stand inside a statement.
        let Some(line) = Line::new(text, lexemes) else {
            continue;
        };
        match statements.last_mut() {
            Some(statement) if statement.goes_on_with(&line) => statement.add_line(text, line),
            _ => statements.push(OpenStatement::new(text, line)),
        }
    }

    statements
        .into_iter()
        .map(|statement| statement.tokens)
        .collect()
}

/// A line that has at least one token.
struct Line {
    indent: usize,
    tokens: Vec<Lexeme>,
}

impl Line {
    fn new(text: &str, lexemes: &[Lexeme]) -> Option<Self> {
        let mut tokens = lexemes.to_vec();
        tokens.retain(|lexeme| !lexeme.token.is_trivia());

        let first = tokens.first()?;
        let indent = text[lexemes[0].start..first.start]
            .chars()
            .map(|space| if space == '\t' { TAB_WIDTH } else { 1 })
            .sum();
        Some(Self { indent, tokens })
    }

    /// Whether this looks like `name: value` or `species A`, which cannot continue an expression.
    fn starts_with_label(&self) -> bool {
        let second = self.tokens.get(1).map(|lexeme| lexeme.token);
        self.tokens[0].token == Token::Name && matches!(second, Some(Token::Colon | Token::Name))
    }

    fn is_reaction(&self) -> bool {
        let mut tokens = self.tokens.iter().map(|lexeme| lexeme.token);
        matches!(tokens.next(), Some(Token::Name | Token::Number))
            && tokens.any(|token| matches!(token, Token::Implies | Token::Iff))
    }
}

/// A statement that later lines may still join.
#[derive(Default)]
struct OpenStatement {
    tokens: Vec<Lexeme>,
    /// That of its first line, or inside braces that of the latest entry.
    indent: usize,
    /// How many round and square brackets are open. An interval may open with one and close with the other.
    brackets: usize,
    braces: usize,
    /// The indentation of its first line.
    margin: usize,
    /// Whether it stands between the first word of a model's event and its colon.
    is_in_header: bool,
}

impl OpenStatement {
    fn new(text: &str, line: Line) -> Self {
        let mut statement = Self {
            indent: line.indent,
            margin: line.indent,
            ..Self::default()
        };
        statement.append(text, line.tokens);
        statement
    }

    fn last(&self) -> Lexeme {
        self.tokens[self.tokens.len() - 1]
    }

    fn is_between_entries(&self) -> bool {
        self.braces > 0 && self.brackets == 0
    }

    fn goes_on_with(&self, line: &Line) -> bool {
        if self.is_inner_let(line) {
            return true;
        }
        // This wins even over an open bracket, so that a missing `)` spoils one statement only.
        if matches!(line.tokens[0].token, Token::Keyword(_)) {
            return false;
        }
        if self.is_between_entries() {
            return true;
        }
        // Nothing can follow a block, however the next line is indented.
        if self.last().token == Token::CloseBrace {
            return false;
        }
        self.brackets > 0 || line.indent > self.indent || ends_in_operator(&self.tokens)
    }

    /// Whether a line is a `let` of this model. One that goes back to the margin after indented
    /// entries more likely follows a missing `}`.
    fn is_inner_let(&self, line: &Line) -> bool {
        line.tokens[0].token == Token::Keyword(Keyword::Let)
            && is_model(&self.tokens)
            && self.is_between_entries()
            && (line.indent > self.margin || self.indent <= self.margin)
    }

    fn add_line(&mut self, text: &str, mut line: Line) {
        if self.is_inner_let(&line) {
            line.tokens[0].token = Token::Name;
        }
        if self.is_between_entries() {
            self.separate_entries(text, &line);
        }
        self.append(text, line.tokens);
    }

    /// Puts a separator before a line that starts an entry, unless one was written.
    fn separate_entries(&mut self, text: &str, line: &Line) {
        let last = self.last();
        if matches!(last.token, Token::OpenBrace | Token::Comma) {
            self.indent = line.indent;
            return;
        }

        // Reactions may be indented so that their arrows line up.
        let in_model = is_model(&self.tokens);
        let starts_entry = line.indent <= self.indent
            || line.starts_with_label()
            || (in_model && (line.is_reaction() || opens_event(text, &line.tokens)));

        if starts_entry && !ends_in_operator(&self.tokens) {
            self.indent = line.indent;
            self.tokens.push(Lexeme {
                token: if in_model {
                    Token::Newline
                } else {
                    Token::Comma
                },
                start: last.end,
                end: last.end,
            });
        }
    }

    fn append(&mut self, text: &str, tokens: Vec<Lexeme>) {
        for (index, mut lexeme) in tokens.iter().copied().enumerate() {
            let spatial = self.spatial_operator(lexeme.spelling(text), text, &tokens[index + 1..]);
            lexeme.token = match self.is_clause(text, &tokens[index..]) {
                true => Token::Clause,
                false => spatial.unwrap_or_else(|| self.in_context(text, lexeme)),
            };
            match lexeme.token {
                Token::Clause => self.is_in_header = true,
                Token::Colon if self.brackets == 0 => self.is_in_header = false,
                Token::OpenParen | Token::OpenBracket => self.brackets += 1,
                // A bracket that closes nothing is for the parser to report.
                Token::CloseParen | Token::CloseBracket => {
                    self.brackets = self.brackets.saturating_sub(1);
                }
                Token::OpenBrace => self.braces += 1,
                Token::CloseBrace => self.braces = self.braces.saturating_sub(1),
                _ => {}
            }
            self.tokens.push(lexeme);
        }
    }

    /// Whether the rest of a line starts with a word of an event's header.
    fn is_clause(&self, text: &str, rest: &[Lexeme]) -> bool {
        if !self.is_between_entries() || !is_model(&self.tokens) {
            return false;
        }

        match self.last().token {
            Token::OpenBrace | Token::Newline | Token::Comma => opens_event(text, rest),
            _ => {
                self.is_in_header
                    && matches!(rest[0].spelling(text), "every" | "times" | "until")
                    && !ends_in_operator(&self.tokens)
            }
        }
    }

    /// The spatial operator that the next word is, if an interval follows it in the `rest` of its line.
    fn spatial_operator(&self, word: &str, text: &str, rest: &[Lexeme]) -> Option<Token> {
        let operator = SpatialOperator::from_word(word).filter(|_| !is_model(&self.tokens))?;
        let follows_operand = !self.tokens.is_empty() && !ends_in_operator(&self.tokens);

        let is_before_interval = match rest.first()?.token {
            Token::OpenBracket => true,
            Token::OpenParen if operator.is_infix() => follows_operand,
            Token::OpenParen => is_open_interval(text, rest),
            _ => false,
        };
        is_before_interval.then_some(if operator.is_infix() {
            Token::SpatialInfix(operator)
        } else {
            Token::SpatialPrefix(operator)
        })
    }

    /// What the next lexeme is, where it stands. No name can follow an operand, so there some words
    /// can mean more. In a model one can, as in `2 release -> 0`.
    fn in_context(&self, text: &str, lexeme: Lexeme) -> Token {
        if lexeme.token != Token::Name || self.tokens.is_empty() || is_model(&self.tokens) {
            return lexeme.token;
        }

        let last = self.last();
        let follows_number =
            last.token == Token::Number && !text[last.end..lexeme.start].contains('\n');
        match lexeme.spelling(text) {
            word if follows_number && let Some(unit) = TimeUnit::from_symbol(word) => {
                Token::Unit(unit)
            }
            "unless" if !ends_in_operator(&self.tokens) => Token::Unless,
            "release" if !ends_in_operator(&self.tokens) => Token::Release,
            _ => Token::Name,
        }
    }
}

/// Whether an entry of a model is an event. A species may be named `at`, but no operand follows it.
fn opens_event(text: &str, entry: &[Lexeme]) -> bool {
    use Token::*;
    let [first, second, ..] = entry else {
        return false;
    };
    matches!(first.spelling(text), "at" | "when" | "every")
        && (second.token.takes_interval()
            || matches!(
                second.token,
                Name | Number | OpenParen | OpenBracket | Minus | Not | True | False
            ))
}

pub fn is_model(statement: &[Lexeme]) -> bool {
    statement
        .first()
        .is_some_and(|first| first.token == Token::Keyword(Keyword::Model))
}

/// Whether the last token needs something after it. An operator's interval is part of the operator.
pub fn ends_in_operator(tokens: &[Lexeme]) -> bool {
    match tokens.last().map(|last| last.token) {
        Some(Token::CloseParen | Token::CloseBracket) => ends_in_interval(tokens),
        Some(last) => last.needs_more(),
        None => false,
    }
}

/// Whether the brackets that some tokens end with hold a comma and follow a temporal operator.
/// In `F[0, 1] (p)` they follow an interval, and so are the operand.
fn ends_in_interval(tokens: &[Lexeme]) -> bool {
    let mut backwards = tokens.iter().rev().map(|lexeme| lexeme.token);
    let mut depth = 0;
    let mut has_comma = false;

    // Round and square brackets count alike, since `(0, 5]` pairs one with the other.
    for token in backwards.by_ref() {
        match token {
            Token::CloseParen | Token::CloseBracket => depth += 1,
            Token::OpenParen | Token::OpenBracket => depth -= 1,
            Token::Comma if depth == 1 => has_comma = true,
            _ => {}
        }
        if depth == 0 {
            break;
        }
    }

    has_comma && backwards.next().is_some_and(Token::takes_interval)
}

/// The indices of the brackets that are still open after some tokens, the innermost last.
pub fn open_brackets(tokens: &[Lexeme]) -> Vec<usize> {
    let mut open = Vec::new();
    for (index, lexeme) in tokens.iter().enumerate() {
        match lexeme.token {
            Token::OpenParen | Token::OpenBracket | Token::OpenBrace => open.push(index),
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace => _ = open.pop(),
            _ => {}
        }
    }
    open
}
