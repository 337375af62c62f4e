//! The words and marks of Breach's and RTAMT's files.
//!
//! The two are cut up alike. Which words and marks are operators then depends on the tool.

use logos::Logos;

use super::tree::{Infix, Step, Tool, Window};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\u{a0}\u{feff}]+")]
pub enum Token {
    /// RTAMT reads `req.value` as a field of a message.
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*(\.[A-Za-z_][A-Za-z0-9_]*)*")]
    Name,
    #[regex(r"([0-9][0-9_]*(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")]
    Number,
    #[regex(r"(#|//)[^\n]*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Comment,
    /// An operator of one of the tools, until it is known which.
    #[regex(r"=>|->|<->|&&?|\|\|?|!|~|<=?|>=?|==|!==?|~=|\.?\^|\.\*|\./|@")]
    Mark,

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token("=")]
    Assign,
    #[token(":=")]
    Define,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,

    Signal,
    Param,
    /// `input` or `output`.
    Direction,
    Const,
    Specification,

    Truth(bool),
    Xor,
    Iff,
    Implies,
    Or,
    And,
    Not,
    Until,
    /// Breach binds this more tightly than one with no interval.
    BoundedUntil,
    Unless,
    Since,
    Window(Window),
    Step(Step),
    Relation(Infix),
    Caret,
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'text> {
    pub token: Token,
    pub text: &'text str,
    pub start: usize,
    /// That of its start, from 0.
    pub line: usize,
}

impl Lexeme<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }
}

impl Token {
    pub fn ends_operand(self) -> bool {
        matches!(
            self,
            Self::Name | Self::Number | Self::Truth(_) | Self::CloseParen
        )
    }

    /// A sign is left out, since it can also stand between operands.
    pub fn starts_operand(self) -> bool {
        use Token::*;
        matches!(
            self,
            Name | Number | Truth(_) | OpenParen | Not | Window(_) | Step(_)
        )
    }
}

/// One that is never closed is an invalid token, which takes the rest of the file.
fn block_comment(lexer: &mut logos::Lexer<Token>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}

/// No word or mark is an operator yet.
pub fn lex(text: &str) -> Vec<Lexeme<'_>> {
    let mut lexemes = Vec::new();
    let mut line = 0;
    let mut counted = 0;

    for (token, range) in Token::lexer(text).spanned() {
        line += text[counted..range.start].matches('\n').count();
        counted = range.start;
        lexemes.push(Lexeme {
            token: token.unwrap_or(Token::Invalid),
            start: range.start,
            text: &text[range],
            line,
        });
    }
    lexemes
}

/// What a lexeme is to one of the tools.
pub fn settled(lexeme: Lexeme, tool: Tool) -> Token {
    if !matches!(lexeme.token, Token::Name | Token::Mark) {
        return lexeme.token;
    }

    let own = match tool {
        Tool::Breach => breach_word(lexeme.text),
        Tool::Rtamt => rtamt_word(lexeme.text),
    };
    own.or(shared_word(lexeme.text)).unwrap_or(lexeme.token)
}

fn shared_word(word: &str) -> Option<Token> {
    Some(match word {
        "true" => Token::Truth(true),
        "false" => Token::Truth(false),
        "or" => Token::Or,
        "and" => Token::And,
        "not" => Token::Not,
        "until" => Token::Until,
        "eventually" => Token::Window(Window::Eventually),
        "always" => Token::Window(Window::Always),
        "once" => Token::Window(Window::Once),
        "historically" => Token::Window(Window::Historically),
        _ => {
            let relation = ["<", "<=", ">", ">=", "=="]
                .into_iter()
                .find(|it| *it == word)?;
            Token::Relation(Infix::Relation(relation))
        }
    })
}

/// An operator that has an interval ends in `_`.
fn breach_word(word: &str) -> Option<Token> {
    Some(match word {
        "=>" => Token::Implies,
        "until_" => Token::BoundedUntil,
        "ev" | "ev_" | "eventually_" => Token::Window(Window::Eventually),
        "alw" | "alw_" | "always_" => Token::Window(Window::Always),
        "once_" => Token::Window(Window::Once),
        "hist" | "hist_" | "historically_" => Token::Window(Window::Historically),
        "~=" => Token::Relation(Infix::Relation("!=")),
        ".*" => Token::Star,
        "./" => Token::Slash,
        "^" | ".^" => Token::Caret,
        _ => return None,
    })
}

fn rtamt_word(word: &str) -> Option<Token> {
    Some(match word {
        "specification" => Token::Specification,
        "input" | "output" | "internal" => Token::Direction,
        "const" => Token::Const,
        "TRUE" => Token::Truth(true),
        "FALSE" => Token::Truth(false),
        "xor" => Token::Xor,
        "iff" | "<->" => Token::Iff,
        "implies" | "->" => Token::Implies,
        "|" => Token::Or,
        "&" => Token::And,
        "!" => Token::Not,
        "U" => Token::Until,
        "unless" | "W" => Token::Unless,
        "since" | "S" => Token::Since,
        "F" => Token::Window(Window::Eventually),
        "G" => Token::Window(Window::Always),
        "O" => Token::Window(Window::Once),
        "H" => Token::Window(Window::Historically),
        "next" | "X" => Token::Step(Step::Next),
        "s_next" | "sX" => Token::Step(Step::StrongNext),
        "prev" | "Y" => Token::Step(Step::Previous),
        "s_prev" | "sY" => Token::Step(Step::StrongPrevious),
        "!==" | "!=" => Token::Relation(Infix::Relation("!=")),
        _ => return None,
    })
}

pub fn number_value(spelling: &str) -> f64 {
    let digits = spelling.replace('_', "");
    digits
        .parse()
        .expect("the lexer accepts only decimal numbers")
}
