//! Parses a file a statement at a time, going on past errors.

use lalrpop_util::ParseError;

use super::comments::Comment;
use super::statements::{self, Tokens};
use super::token::{Lexeme, Token, lex, settled};
use super::tree::{Statement, StatementKind, Tool};
use crate::base::diagnostic::{Diagnostic, Result, Span};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/imported.rs"
);

/// These bound every recursion over a statement's tree, the one that drops it included.
const MAX_TOKENS: usize = 10_000;
const MAX_DEPTH: usize = 400;
/// Translating one may look at all those before it.
const MAX_STATEMENTS: usize = 5_000;

pub struct Parsed {
    pub tool: Tool,
    /// Those that have no error.
    pub statements: Vec<Statement>,
    pub comments: Vec<Comment>,
    pub errors: Vec<Diagnostic>,
}

pub fn parse(file: usize, text: &str) -> Parsed {
    let (comments, mut lexemes): (Tokens, Tokens) = lex(text)
        .into_iter()
        .partition(|lexeme| lexeme.token == Token::Comment);

    let tool = if statements::is_breach(&lexemes) {
        Tool::Breach
    } else {
        Tool::Rtamt
    };
    for lexeme in &mut lexemes {
        lexeme.token = settled(*lexeme, tool);
    }
    let split = match tool {
        Tool::Breach => statements::of_breach(&lexemes),
        Tool::Rtamt => statements::of_rtamt(&lexemes),
    };

    let mut parsed = Parsed {
        tool,
        statements: Vec::new(),
        comments: comments.into_iter().map(Comment::new).collect(),
        errors: Vec::new(),
    };
    if let Some(excess) = split.get(MAX_STATEMENTS) {
        let message = format!("this statement is past the limit of {MAX_STATEMENTS} in a file");
        parsed
            .errors
            .push(Diagnostic::error(span_of(excess[0], file), message));
        return parsed;
    }

    for tokens in split {
        match statement(file, text, tool, &tokens) {
            Ok(statement) => parsed.statements.push(statement),
            Err(error) => parsed.errors.push(error),
        }
    }
    parsed
}

fn span_of(lexeme: Lexeme, file: usize) -> Span {
    Span {
        file,
        start: lexeme.start,
        end: lexeme.end(),
    }
}

fn statement(file: usize, text: &str, tool: Tool, tokens: &[Lexeme]) -> Result<Statement> {
    let first = span_of(tokens[0], file);
    let last = span_of(tokens[tokens.len() - 1], file);
    if tokens.len() > MAX_TOKENS {
        let message = format!("this statement is longer than the limit of {MAX_TOKENS} tokens");
        return Err(Diagnostic::error(first, message));
    }
    if tool == Tool::Breach {
        refuse_breach_extensions(file, tokens)?;
    }

    let triples = tokens.iter().map(|it| (it.start, it.token, it.end()));
    let parsed = match tool {
        Tool::Breach => grammar::BreachParser::new().parse(file, text, triples),
        Tool::Rtamt => grammar::RtamtParser::new().parse(file, text, triples),
    };
    let kind = parsed.map_err(|error| match error {
        ParseError::UnrecognizedToken { token, .. } | ParseError::ExtraToken { token } => {
            let (start, _, end) = token;
            unexpected(Span { file, start, end }, &text[start..end], tool)
        }
        _ => Diagnostic::error(last, "the statement ends too soon")
            .hint("an operand or a closing bracket is missing"),
    })?;

    if depth(&kind) > MAX_DEPTH {
        let message = format!("this statement is nested past the limit of {MAX_DEPTH} levels");
        return Err(Diagnostic::error(first, message));
    }
    Ok(Statement {
        kind,
        span: first.to(last),
    })
}

fn depth(statement: &StatementKind) -> usize {
    match statement {
        StatementKind::Title(_) | StatementKind::Signals(_) => 0,
        StatementKind::Parameters(all) => all.iter().map(|(_, it)| it.depth).max().unwrap_or(0),
        StatementKind::Definition(_, body) => body.depth,
    }
}

/// What Breach has and stlc has not, and the grammar would only stumble over.
fn refuse_breach_extensions(file: usize, tokens: &[Lexeme]) -> Result<()> {
    for pair in tokens.windows(2) {
        let (problem, hint) = match (pair[0].text, pair[1].text) {
            ("av_ev_", "[") => (
                "`av_ev`, the averaged eventually,",
                "`ev` has its verdict, and `moving_average` gives the mean of a term",
            ),
            ("G_" | "F_" | "U_", "[") if starts_interval(tokens, pair[1]) => (
                "`G_`, `F_` or `U_`, as an operator,",
                "write `alw_`, `ev_` or `until_`",
            ),
            ("ddt", "{") => (
                "`ddt`, which asks the model for a derivative,",
                "`deriv(x)` is the slope of the samples",
            ),
            ("d", "{") => (
                "`d{x}{p}`, a sensitivity to a parameter,",
                "log the sensitivity as a signal of its own",
            ),
            ("test", _) if pair[1].token == Token::Name && !is_within_line(tokens, pair[0]) => (
                "`test`, a case for CPSGrader,",
                "remove it, and all that follows",
            ),
            _ => continue,
        };

        let message = format!("{problem} cannot be translated");
        return Err(Diagnostic::error(span_of(pair[0], file), message).hint(hint));
    }
    Ok(())
}

/// Whether a `[` opens an interval, and not the time of a signal.
fn starts_interval(tokens: &[Lexeme], bracket: Lexeme) -> bool {
    let later = tokens.iter().skip_while(|it| it.start <= bracket.start);
    let mut inside = later.take_while(|it| it.token != Token::CloseBracket);
    inside.any(|it| it.token == Token::Comma)
}

fn is_within_line(tokens: &[Lexeme], lexeme: Lexeme) -> bool {
    let mut earlier = tokens.iter().take_while(|it| it.start < lexeme.start);
    earlier.any(|it| it.line == lexeme.line)
}

fn unexpected(span: Span, word: &str, tool: Tool) -> Diagnostic {
    if word.starts_with("/*") {
        let span = Span {
            end: span.start + 2,
            ..span
        };
        return Diagnostic::error(span, "this comment is never closed");
    }

    let (file, hint) = match tool {
        Tool::Breach => ("a Breach file", breach_hint(word)),
        Tool::Rtamt => ("an RTAMT file", rtamt_hint(word)),
    };
    let message = match word {
        "" => "an interval has two ends, and no more".into(),
        _ => format!("`{}` cannot stand here in {file}", word.escape_debug()),
    };
    Diagnostic {
        hint: hint.map(String::from),
        ..Diagnostic::error(span, message)
    }
}

fn breach_hint(word: &str) -> Option<&'static str> {
    Some(match word {
        "&" | "&&" | "|" | "||" | "~" => {
            "MATLAB's logic inside a predicate is not translated: write `and`, `or` and `not`"
        }
        "]" => "an interval has two ends, as in `alw_[0, 5]`",
        "[" => "an interval follows `_`, as in `until_[0, 5]`, and a parameter is no MATLAB array",
        "%" => "a comment starts with `#`",
        "->" => "an implication is `=>`",
        "!=" => "write `~=`",
        ";" | "." => "a formula goes on up to the next `:=`, with no `;` or `...`",
        "<" | "<=" | ">" | ">=" | "==" => "join two comparisons with `and`",
        _ => return None,
    })
}

fn rtamt_hint(word: &str) -> Option<&'static str> {
    Some(match word {
        "&&" | "||" => "write `and` and `or`",
        "^" => "a power is `pow(x, 2)`",
        "=>" => "an implication is `->`; a file is taken for Breach's if it has a `:=`",
        "<" | "<=" | ">" | ">=" | "==" => "join two comparisons with `and`",
        _ => return None,
    })
}
