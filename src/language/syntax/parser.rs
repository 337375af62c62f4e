//! Parses a file a statement at a time, going on past errors.

use lalrpop_util::ParseError;

use super::ast::{Name, Statement, StatementKind};
use super::builder::Builder;
use super::errors::{self, SyntaxError};
use super::layout;
use super::token::{Keyword, Lexeme, Token};
use super::tree::Tree;
use crate::base::diagnostic::Diagnostic;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/stlc.rs"
);

/// Bounds the depth of a statement's tree, and so of every recursion over it.
const MAX_TOKENS: usize = 20_000;

pub struct Parsed {
    /// A statement with an error is here too, as `StatementKind::Broken`.
    pub statements: Vec<Statement>,
    pub errors: Vec<Diagnostic>,
    pub tree: Tree,
}

pub fn parse(file: usize, text: &str) -> Parsed {
    let lexemes = layout::lexemes(text);
    let mut builder = Builder::new(file, text);
    let mut statements = Vec::new();
    let mut errors = Vec::new();

    for tokens in layout::split(text, &lexemes) {
        let parsed = if is_too_long(&tokens) {
            Err(too_long(file, tokens[0]))
        } else {
            run_grammar(&mut builder, &tokens)
                .map_err(|error| errors::explain(error, file, text, &tokens))
        };
        // A broken statement still declares its names, so that each later use is not an error too.
        let kind = parsed.unwrap_or_else(|error| {
            errors.push(error);
            StatementKind::Broken(declared_names(&builder, &tokens))
        });

        statements.push(builder.statement(kind, tokens[0].start, tokens[tokens.len() - 1].end));
    }

    let tree = Tree::new(file, text, lexemes, &builder.marks);
    for (statement, node) in statements.iter_mut().zip(tree.statements()) {
        if let StatementKind::Requirement { text, .. } = &mut statement.kind {
            *text = node.description();
        }
    }

    Parsed {
        statements,
        errors,
        tree,
    }
}

/// Whether some tokens are the start of a statement, but not all of it.
pub fn is_proper_prefix(text: &str, tokens: &[Lexeme]) -> bool {
    !is_too_long(tokens)
        && matches!(
            run_grammar(&mut Builder::new(0, text), tokens),
            Err(ParseError::UnrecognizedEof { .. })
        )
}

fn run_grammar(builder: &mut Builder, tokens: &[Lexeme]) -> Result<StatementKind, SyntaxError> {
    let triples = tokens
        .iter()
        .map(|lexeme| (lexeme.start, lexeme.token, lexeme.end));
    grammar::StatementParser::new().parse(builder, triples)
}

/// A model is a flat list, so the limit is on each of its entries.
fn is_too_long(tokens: &[Lexeme]) -> bool {
    let is_model = tokens.first().map(|it| it.token) == Some(Token::Keyword(Keyword::Model));
    let mut brackets = 0;
    let mut entries = tokens.split(|lexeme| {
        match lexeme.token {
            Token::OpenParen | Token::OpenBracket => brackets += 1,
            Token::CloseParen | Token::CloseBracket => brackets -= 1,
            _ => {}
        }
        is_model && brackets == 0 && matches!(lexeme.token, Token::Newline | Token::Comma)
    });
    entries.any(|entry| entry.len() > MAX_TOKENS)
}

fn too_long(file: usize, first: Lexeme) -> Diagnostic {
    let message = format!("this statement is longer than the limit of {MAX_TOKENS} tokens");
    Diagnostic::error(first.span(file), message).hint("name its parts with `let`")
}

/// The names that a statement which failed to parse was probably meant to declare.
fn declared_names(builder: &Builder, tokens: &[Lexeme]) -> Vec<Name> {
    let second = tokens.get(1).map(|lexeme| lexeme.token);
    let declared = match (tokens[0].token, second) {
        // These only mention names that are declared elsewhere.
        (Token::Keyword(Keyword::Use | Keyword::Export), _) => &[],
        (Token::Keyword(_), _) => &tokens[1..],
        // `a = 1` lacks its `let`.
        (_, Some(Token::Assign)) => tokens,
        // The first word may be a keyword that is misspelt.
        (Token::Name, _) => &tokens[1..],
        _ => &[],
    };
    let head = declared
        .iter()
        .take_while(|lexeme| matches!(lexeme.token, Token::Name | Token::Comma));

    // A model also declares its species.
    let species = model_body(tokens)
        .windows(2)
        .filter(|pair| pair[1].token == Token::Assign)
        .map(|pair| &pair[0]);

    head.chain(species)
        .filter(|lexeme| lexeme.token == Token::Name)
        .map(|lexeme| builder.name(lexeme.start, lexeme.end))
        .collect()
}

/// The tokens from a model's `{` on. Any other statement has none.
fn model_body(tokens: &[Lexeme]) -> &[Lexeme] {
    let brace = tokens
        .iter()
        .position(|lexeme| lexeme.token == Token::OpenBrace);
    match brace {
        Some(brace) if layout::is_model(tokens) => &tokens[brace..],
        _ => &[],
    }
}
