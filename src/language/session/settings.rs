//! `--set name=value`: replaces a `let` whose value is a literal.
//!
//! The script's text is changed, so that messages and reports show what really ran.

use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Sources};
use crate::language::syntax::ast::{Expr, ExprKind, Statement, StatementKind};
use crate::language::syntax::{parse, quoted};

#[derive(Clone, Copy)]
enum Literal {
    Text,
    Truth,
    Number,
}

pub fn apply(sources: &mut Sources, file: usize, setting: &str) -> Result<()> {
    let parsed = parse(file, &sources.file(file).text);
    if !parsed.errors.is_empty() {
        // The `let` may be among them, and they are about to be reported.
        return Ok(());
    }

    // Text cannot hold a line break, and one would move every later line's number.
    let parts = setting.split_once('=').filter(|_| !setting.contains('\n'));
    let Some((name, text)) = parts else {
        let message = format!("`--set {setting}` is not `name=value`");
        return Err(Diagnostic::unplaced(message));
    };
    let value = first_let(&parsed.statements, name)?;

    let replacement = replacement(value, text).map_err(|problem| {
        Diagnostic::error(value.span, format!("`--set {setting}`: `{name}` {problem}"))
    })?;
    sources.replace(value.span, &replacement);
    Ok(())
}

fn first_let<'a>(statements: &'a [Statement], wanted: &str) -> Result<&'a Expr> {
    let mut replaceable = Vec::new();
    for statement in statements {
        let StatementKind::Let(name, value) = &statement.kind else {
            continue;
        };

        if name.text == wanted {
            return Ok(value);
        } else if literal(value).is_some() {
            replaceable.push(name.text.as_str());
        }
    }

    let message = format!("the script has no `let {wanted}` for `--set` to replace");
    Err(Diagnostic::unplaced(message).choices(wanted, "it can replace", replaceable))
}

/// The text takes the type of the literal that it replaces, so a path needs no quotes.
fn replacement(value: &Expr, text: &str) -> Result<String, String> {
    match literal(value) {
        Some(Literal::Text) => {
            let unquoted = text
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'));
            Ok(quoted(unquoted.unwrap_or(text)))
        }
        Some(Literal::Truth) if matches!(text, "true" | "false") => Ok(text.into()),
        Some(Literal::Truth) => Err("is `true` or `false`".into()),
        Some(Literal::Number) if is_length(text) => Ok(text.into()),
        Some(Literal::Number) => match text.parse::<f64>() {
            Ok(number) if !number.is_nan() => Ok(shortest(number)),
            _ => Err(format!("is a number, and `{text}` is not")),
        },
        None => Err("is computed, and only a literal can be replaced".into()),
    }
}

/// Whether some text is a number with a unit of time, and no more.
fn is_length(text: &str) -> bool {
    match &parse(0, text).statements[..] {
        [
            Statement {
                kind: StatementKind::Query(value),
                ..
            },
        ] => matches!(*value.kind, ExprKind::Length(..)),
        _ => false,
    }
}

fn literal(value: &Expr) -> Option<Literal> {
    match &*value.kind {
        ExprKind::Text(_) => Some(Literal::Text),
        ExprKind::Truth(_) => Some(Literal::Truth),
        ExprKind::Number(_) | ExprKind::Length(..) => Some(Literal::Number),
        ExprKind::Negate(operand) if matches!(*operand.kind, ExprKind::Number(_)) => {
            Some(Literal::Number)
        }
        _ => None,
    }
}
