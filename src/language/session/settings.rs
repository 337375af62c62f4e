//! `--set name=value`: replaces a `let` whose value is a literal.
//!
//! The script's text is changed, so that messages and reports show what really ran.

use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Sources};
use crate::language::syntax::ast::{ExprKind, StatementKind};
use crate::language::syntax::{parse, quoted};

/// The value takes the type of the literal that it replaces, so a path needs no quotes.
pub fn apply(sources: &mut Sources, file: usize, setting: &str) -> Result<()> {
    let (statements, errors) = parse(file, &sources.file(file).text);
    if !errors.is_empty() {
        // The `let` may be among them, and they are about to be reported.
        return Ok(());
    }
    let parts = setting.split_once('=').filter(|_| !setting.contains('\n'));
    let (name, text) = parts
        .ok_or_else(|| Diagnostic::unplaced(format!("`--set {setting}` is not `name=value`")))?;
    let lets = statements
        .iter()
        .filter_map(|statement| match &statement.kind {
            StatementKind::Let(name, value) => Some((name.text.as_str(), value)),
            _ => None,
        });
    let Some((_, value)) = lets.clone().find(|(each, _)| *each == name) else {
        let settable = lets
            .filter(|(_, value)| literal(&value.kind).is_some())
            .map(|(name, _)| name);
        return Err(Diagnostic::unplaced(format!(
            "the script has no `let {name}` for `--set` to replace"
        ))
        .choices(name, "it can replace", settable));
    };
    let replacement = match literal(&value.kind) {
        Some(ExprKind::Text(_)) => Ok(quoted(
            text.strip_prefix('"')
                .and_then(|text| text.strip_suffix('"'))
                .unwrap_or(text),
        )),
        Some(ExprKind::Truth(_)) => text
            .parse()
            .map(|_: bool| text.into())
            .map_err(|_| "is `true` or `false`".into()),
        Some(_) => text
            .parse()
            .ok()
            .filter(|number: &f64| !number.is_nan())
            .map(shortest)
            .ok_or(format!("is a number, and `{text}` is not")),
        None => Err("is computed, and only a literal can be replaced".into()),
    };
    let refusal = |problem: String| {
        Diagnostic::error(value.span, format!("`--set {setting}`: `{name}` {problem}"))
    };
    sources.replace(value.span, &replacement.map_err(refusal)?);
    Ok(())
}

fn literal(kind: &ExprKind) -> Option<&ExprKind> {
    match kind {
        ExprKind::Text(_) | ExprKind::Truth(_) | ExprKind::Number(_) => Some(kind),
        ExprKind::Negate(number) if matches!(*number.kind, ExprKind::Number(_)) => Some(kind),
        _ => None,
    }
}
