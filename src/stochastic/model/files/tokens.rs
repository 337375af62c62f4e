//! The tokens of both languages, and a cursor over them.

use logos::Logos;

use crate::base::diagnostic::{Diagnostic, Result, Span};

#[derive(Clone, Copy, Debug, PartialEq, Logos)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\n\r]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum Kind {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex(r"([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?")]
    Number,
    #[regex(r#""[^"\n\r]*""#)]
    Text,
    #[regex(r"<=>|<\*>|<->|::=|\(\+\)|\(-\)|\(\.\)|=>|->|<=|>=|!=|<<|>>|\.\.")]
    #[regex(r"[-+*/^=<>!&|?:;,'@()\[\]{}]")]
    Mark,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

pub struct Tokens<'a> {
    /// The last is the end of the file.
    all: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(file: usize, text: &'a str) -> Result<Self> {
        let mut all: Vec<Token> = Vec::new();
        for (kind, range) in Kind::lexer(text).spanned() {
            let span = Span {
                file,
                start: range.start,
                end: range.end,
            };
            let Ok(kind) = kind else {
                let first = text[span.start..].chars().next().unwrap_or_default();
                let message = match first {
                    '"' => "this \" is not closed on its line".into(),
                    _ => format!("`{}` has no meaning here", first.escape_debug()),
                };
                return Err(Diagnostic::error(
                    Span {
                        end: span.start + first.len_utf8(),
                        ..span
                    },
                    message,
                ));
            };
            // Trying again at each later `/*` would take the square of the file's length.
            if text[span.start..].starts_with("/*") {
                return Err(Diagnostic::error(span, "this comment is never closed"));
            }
            all.push(Token {
                kind,
                text: &text[range],
                span,
            });
        }
        let span = all.last().map_or(
            Span {
                file,
                start: 0,
                end: 0,
            },
            |last| last.span,
        );
        all.push(Token {
            kind: Kind::End,
            text: "",
            span,
        });
        Ok(Self { all, next: 0 })
    }

    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.all[(self.next + ahead).min(self.all.len() - 1)]
    }

    pub fn is_done(&self) -> bool {
        self.peek(0).kind == Kind::End
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.peek(0).text == text
    }

    /// The tokens from here to the next `;`.
    pub fn statement(&self) -> impl Iterator<Item = &Token<'a>> {
        self.all[self.next..]
            .iter()
            .take_while(|token| token.text != ";")
    }

    /// From the start of a span to the last token that was taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.all[self.next.saturating_sub(1)].span)
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    /// Takes the next token if it is this one.
    pub fn accept(&mut self, text: &str) -> bool {
        let found = self.is_at(text);
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        match self.accept(text) {
            true => Ok(()),
            false if text == ";" => {
                let last = self.all[self.next.saturating_sub(1)].span;
                Err(self.missing("`;`").label(last, "after this"))
            }
            false => Err(self.missing(&format!("`{text}`"))),
        }
    }

    pub fn name(&mut self) -> Result<Token<'a>> {
        if self.peek(0).kind == Kind::Name {
            Ok(self.take())
        } else {
            Err(self.missing("a name"))
        }
    }

    pub fn missing(&self, wanted: &str) -> Diagnostic {
        let Token { kind, text, span } = self.peek(0);
        let message = match kind {
            Kind::End => format!("the file ends too soon: expected {wanted}"),
            _ => format!("`{text}` cannot stand here: expected {wanted}"),
        };
        Diagnostic::error(span, message)
    }

    /// An error at the next token. `what` is in the plural.
    pub fn unsupported(&self, what: &str) -> Diagnostic {
        Diagnostic::error(self.peek(0).span, format!("{what} are not supported"))
    }
}
