//! Checks an operand against what its place expects, and makes the conversion a step of its own.

use super::checker::Checker;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::language::build::{Operation, mismatch};
use crate::language::program::Operand;
use crate::language::signature::Expected;
use crate::language::syntax::ast::Expr;
use crate::language::value::{Spanned, Value};
use crate::logic::Search;

impl Checker<'_> {
    /// `place` names who asks, as in "`F`" or "the `k` of `gmm`".
    pub(super) fn typed(
        &mut self,
        expr: &Expr,
        expected: Expected,
        place: &str,
    ) -> Option<Operand> {
        let value = self.expression(expr)?;
        self.coerce(value, expr.span, expected, place)
    }

    /// Checks every expression, even after one has failed.
    pub(super) fn all_typed(
        &mut self,
        exprs: &[&Expr],
        expected: Expected,
        place: &str,
    ) -> Option<Vec<Operand>> {
        let operands: Vec<Option<Operand>> = exprs
            .iter()
            .map(|expr| self.typed(expr, expected, place))
            .collect();
        operands.into_iter().collect()
    }

    /// Where a list may stand, the result is always one.
    pub(super) fn coerce(
        &mut self,
        value: Operand,
        span: Span,
        expected: Expected,
        place: &str,
    ) -> Option<Operand> {
        let Some(expected_item) = expected.item() else {
            return self.coerce_one(value, span, expected, place);
        };

        let items = value.items(span);
        if items.is_empty() {
            let message = format!("{place} needs {}, but this list is empty", expected.noun());
            return self.fail(Diagnostic::error(span, message));
        }

        // Every item is checked, even after one has failed.
        let mut coerced = Vec::new();
        for Spanned { value, span } in items {
            let item = self.coerce_one(value, span, expected_item, place);
            coerced.push(item.map(|item| Spanned::new(item, span)));
        }
        let coerced: Vec<Spanned<Operand>> = coerced.into_iter().collect::<Option<_>>()?;

        self.report(self.check_column_names(&coerced))?;
        Some(Operand::List(coerced))
    }

    fn coerce_one(
        &mut self,
        value: Operand,
        span: Span,
        expected: Expected,
        place: &str,
    ) -> Option<Operand> {
        if expected == Expected::Requirement {
            let formula = self.coerce_one(value, span, Expected::Formula, place)?;
            return self.as_requirement(formula, span);
        }

        let ty = value.ty();
        if expected == Expected::Objective && !ty.is_opaque() {
            return self.coerce_one(value, span, Expected::Property, place);
        }

        // Of data only the type matters, and that is settled here, so the run has nothing to do.
        if !ty.is_opaque() {
            let place = place.into();
            self.build(Operation::Convert { expected, place }, vec![value], span)
        } else if expected.takes_opaque(ty) {
            Some(value)
        } else {
            self.fail(mismatch(ty, expected, place, span))
        }
    }

    /// Templates side by side prefix their columns with their names, which must then differ.
    fn check_column_names(&self, items: &[Spanned<Operand>]) -> Result<()> {
        let mut searches: Vec<Search> = Vec::new();
        for item in items {
            let Some(Value::Search(search)) = self.outline(&item.value) else {
                continue;
            };

            let name = column_prefix(&search);
            if let Some(first) = searches.iter().find(|first| column_prefix(first) == name) {
                let message = format!("two templates would both name their columns `{name}`");
                let hint =
                    "tell them apart with `as`, as in `[dwell(L: 2) as two, dwell(L: 3) as three]`";
                return Err(Diagnostic::error(search.span, message)
                    .label(first.span, "the first is here")
                    .hint(hint));
            }
            searches.push(search);
        }
        Ok(())
    }
}

fn column_prefix(search: &Search) -> &str {
    search.alias.as_deref().unwrap_or(&search.template.name)
}
