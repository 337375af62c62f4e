//! Text to a tree with spans. This part knows nothing of meaning.

pub mod ast;
mod editing;
mod errors;
mod layout;
mod mistakes;
mod token;

use ast::{Name, Statement, StatementKind};
pub use editing::{Class, classify, continues, is_continuation, is_unfinished, open_call, quoted};
use layout::Spanned;
pub use mistakes::foreign_word;
pub use token::WORDS;
use token::{Keyword, Token};

use crate::base::diagnostic::{Diagnostic, Span};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/stlc.rs"
);

/// Bounds the depth of the tree, and so of every recursion over it.
const MOST_TOKENS: usize = 20_000;

/// Parses a file, going on past errors.
pub fn parse(file: usize, text: &str) -> (Vec<Statement>, Vec<Diagnostic>) {
    let parser = grammar::StatementParser::new();
    let (mut statements, mut errors) = (Vec::new(), Vec::new());
    for tokens in layout::statements(text) {
        let span = Span {
            file,
            start: tokens[0].0,
            end: tokens[tokens.len() - 1].2,
        };
        let parsed = if tokens.len() > MOST_TOKENS {
            let first = Span {
                end: tokens[0].2,
                ..span
            };
            let message =
                format!("this statement is longer than the limit of {MOST_TOKENS} tokens");
            Err(Diagnostic::error(first, message).hint("name its parts with `let`"))
        } else {
            let parsed = parser.parse(file, tokens.iter().cloned());
            parsed.map_err(|error| errors::explain(error, file, text, &tokens))
        };
        statements.push(parsed.unwrap_or_else(|error| {
            errors.push(error);
            Statement {
                kind: StatementKind::Broken(declared_names(file, &tokens)),
                span,
            }
        }));
    }
    (statements, errors)
}

/// The names that a statement which failed to parse was probably meant to declare.
fn declared_names(file: usize, tokens: &[Spanned]) -> Vec<Name> {
    let names = match tokens {
        [(_, Token::Keyword(Keyword::Use | Keyword::Export), _), ..] => &[],
        [(_, Token::Keyword(_), _), rest @ ..] => rest,
        [_, (_, Token::Assign, _), ..] => tokens,
        [(_, Token::Name(_), _), rest @ ..] => rest,
        _ => &[],
    };
    let head = names
        .iter()
        .take_while(|(_, token, _)| matches!(token, Token::Name(_) | Token::Comma));
    let is_model = matches!(tokens, [(_, Token::Keyword(Keyword::Model), _), ..]);
    let body = tokens
        .iter()
        .position(|(_, token, _)| is_model && *token == Token::OpenBrace);
    let assigned = tokens[body.unwrap_or(tokens.len())..]
        .windows(2)
        .filter(|pair| pair[1].1 == Token::Assign);
    head.chain(assigned.map(|pair| &pair[0]))
        .filter_map(|(start, token, end)| match token {
            Token::Name(text) => Some(Name {
                text: text.clone(),
                span: Span {
                    file,
                    start: *start,
                    end: *end,
                },
            }),
            _ => None,
        })
        .collect()
}
