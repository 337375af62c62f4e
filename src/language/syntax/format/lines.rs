//! A script as lines, each with its tokens spaced.

use std::ops::Range;

use super::spacing::Spacing;
use crate::language::syntax::layout;
use crate::language::syntax::token::{Keyword, Lexeme, Token};
use crate::language::syntax::tree::Tree;

pub const INDENT: usize = 4;

#[derive(Default)]
pub struct Line<'text> {
    pub role: Role,
    pub tokens: Vec<Token>,
    pub code: String,
    /// In an experiment, the length of the `name:` that starts the line.
    pub label: Option<usize>,
    pub comment: Option<Comment<'text>>,
    /// In steps of `INDENT`.
    pub level: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    /// It has no token.
    #[default]
    Empty,
    StartsStatement,
    /// Of a model or an experiment.
    StartsEntry,
    GoesOn,
}

pub struct Comment<'text> {
    pub text: &'text str,
    pub written_column: usize,
    /// The spaces between the code and it.
    pub gap: usize,
}

/// A token as its statement has settled it.
#[derive(Clone, Copy)]
struct Settled {
    lexeme: Lexeme,
    /// That of a line which starts with it.
    role: Role,
    is_in_experiment: bool,
}

pub fn of<'text>(text: &'text str, tree: &Tree, verbatim: &[Range<usize>]) -> Vec<Line<'text>> {
    let lexemes = layout::lexemes(text);
    let spacing = Spacing::new(text, tree, verbatim);
    let mut settled = settled(text, &lexemes).into_iter();

    let mut lines = Vec::new();
    for lexemes in lexemes.split(|lexeme| lexeme.token == Token::Newline) {
        let count = lexemes.iter().filter(|it| !it.token.is_trivia()).count();
        let tokens: Vec<Settled> = settled.by_ref().take(count).collect();
        let (head, rest) = tokens.split_at(block_start(&tokens));
        if !head.is_empty() {
            lines.push(Line::of_tokens(text, head, &spacing));
        }
        let mut line = Line::of_tokens(text, rest, &spacing);

        if let Some(last) = lexemes.last().filter(|last| last.token == Token::Comment) {
            line.comment = Some(Comment {
                text: last.spelling(text).trim_end(),
                written_column: width(&text[lexemes[0].start..last.start]),
                gap: if tokens.is_empty() { 0 } else { 2 },
            });
        }
        lines.push(line);
    }
    lines
}

/// Where a line is parted, or 0. The entries of a block of several lines start below its `{`, since
/// the layout measures each against the one before.
fn block_start(tokens: &[Settled]) -> usize {
    let mut kinds = tokens.iter().map(|it| it.lexeme.token);
    match kinds.position(|token| token == Token::OpenBrace) {
        Some(brace) if brace + 1 < tokens.len() && kinds.all(|it| it != Token::CloseBrace) => {
            brace + 1
        }
        _ => 0,
    }
}

fn settled(text: &str, lexemes: &[Lexeme]) -> Vec<Settled> {
    let mut all = Vec::new();
    for statement in layout::split(text, lexemes) {
        let is_experiment = statement[0].token == Token::Keyword(Keyword::Experiment);
        let mut role = Role::StartsStatement;
        let mut depth = 0;
        let mut is_in_braces = false;

        for lexeme in statement {
            // A separator that the layout has put at the end of a line has no width.
            let is_separator = lexeme.start == lexeme.end;
            if !is_separator {
                all.push(Settled {
                    lexeme,
                    role,
                    is_in_experiment: is_experiment && is_in_braces,
                });
            }

            match lexeme.token {
                Token::OpenBrace => is_in_braces = true,
                Token::OpenParen | Token::OpenBracket => depth += 1,
                Token::CloseParen | Token::CloseBracket => depth -= 1,
                _ => {}
            }
            // In a model, a comma at the end of a line goes on with a list of species or assignments.
            let ends_entry = is_separator
                || lexeme.token == Token::OpenBrace
                || lexeme.token == Token::Comma && depth == 0 && is_experiment;
            role = if ends_entry {
                Role::StartsEntry
            } else {
                Role::GoesOn
            };
        }
    }
    all
}

impl Line<'_> {
    fn of_tokens(text: &str, tokens: &[Settled], spacing: &Spacing) -> Self {
        let Some(first) = tokens.first() else {
            return Self::default();
        };

        let mut code = first.lexeme.spelling(text).to_string();
        for pair in tokens.windows(2) {
            code += spacing.between(pair[0].lexeme, pair[1].lexeme);
            code += pair[1].lexeme.spelling(text);
        }

        let has_label =
            first.is_in_experiment && first.role == Role::StartsEntry && tokens.len() > 2;
        Self {
            role: first.role,
            tokens: tokens.iter().map(|it| it.lexeme.token).collect(),
            code,
            label: has_label.then(|| first.lexeme.range().len() + 1),
            ..Self::default()
        }
    }

    fn is_blank(&self) -> bool {
        self.tokens.is_empty() && self.comment.is_none()
    }

    /// Up to the end of its code.
    pub fn width(&self) -> usize {
        INDENT * self.level + width(&self.code)
    }
}

pub fn width(text: &str) -> usize {
    unicode_width::UnicodeWidthStr::width(text)
}

/// Blank lines in a row become one, and there is none at either end.
pub fn join(lines: &[Line], line_end: &str) -> String {
    let mut text = String::new();
    let mut follows_blank = false;
    for line in lines {
        if line.is_blank() {
            follows_blank = !text.is_empty();
            continue;
        }
        if std::mem::take(&mut follows_blank) {
            text += line_end;
        }

        text += &" ".repeat(INDENT * line.level);
        text += &line.code;
        if let Some(comment) = &line.comment {
            text += &" ".repeat(comment.gap);
            text += comment.text;
        }
        text += line_end;
    }
    text
}
