//! `--set name=value`: replaces a `let` whose value is a literal.

use crate::diagnostic::{Diagnostic, Result};
use crate::syntax::ast::{ExprKind, Statement, StatementKind};

/// The value takes the type of the literal that it replaces, so a path needs no quotes.
pub fn apply(statements: &mut [Statement], setting: &str) -> Result<()> {
    let (name, text) = setting
        .split_once('=')
        .ok_or_else(|| Diagnostic::unplaced(format!("`--set {setting}` is not `name=value`")))?;
    let lets = statements.iter_mut().filter_map(|statement| match &mut statement.kind {
        StatementKind::Let(name, value) => Some((name.text.as_str(), value)),
        _ => None,
    });
    let (named, others): (Vec<_>, Vec<_>) = lets.partition(|(each, _)| *each == name);
    let Some((_, value)) = named.into_iter().next() else {
        let settable = others
            .iter()
            .filter(|(_, value)| literal(&value.kind).is_some())
            .map(|(name, _)| *name);
        return Err(Diagnostic::unplaced(format!(
            "the script has no `let {name}` for `--set` to replace"
        ))
        .choices(name, "it can replace", settable));
    };
    let refusal =
        |problem: String| Diagnostic::error(value.span, format!("`--set {setting}`: {problem}"));
    *value.kind = match literal(&value.kind) {
        Some(ExprKind::Text(_)) => ExprKind::Text(
            text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text).into(),
        ),
        Some(ExprKind::Truth(_)) => ExprKind::Truth(
            text.parse().map_err(|_| refusal(format!("`{name}` is `true` or `false`")))?,
        ),
        Some(_) => {
            let number = text.parse().ok().filter(|number: &f64| !number.is_nan());
            ExprKind::Number(
                number
                    .ok_or_else(|| refusal(format!("`{name}` is a number, and `{text}` is not")))?,
            )
        }
        None => {
            return Err(refusal(format!(
                "`{name}` is computed, and only a literal can be replaced"
            )));
        }
    };
    Ok(())
}

fn literal(kind: &ExprKind) -> Option<&ExprKind> {
    match kind {
        ExprKind::Text(_) | ExprKind::Truth(_) | ExprKind::Number(_) => Some(kind),
        ExprKind::Negate(number) if matches!(*number.kind, ExprKind::Number(_)) => Some(kind),
        _ => None,
    }
}
