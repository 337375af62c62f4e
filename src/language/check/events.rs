//! The events of a model: `at 10 every 24: D += 50`, and `when N >= 100: N = 50`.

use super::checker::Checker;
use super::model_draft::Draft;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::language::build::{
    EventDeclaration, OperandIndex, Operation, Operator, TriggerDeclaration,
};
use crate::language::signature::Expected;
use crate::language::syntax::ast::{self, Assignment, Clause, Expr, ExprKind, Name, Sign};
use crate::logic::{Function, one_line};
use crate::stochastic::model::{Change, Constancy, Timetable};

const FORMS: &str =
    "write `when condition: ...` or `at t: ...`, where `every`, `times` and `until` may follow `t`";

impl Checker<'_> {
    pub(super) fn event(&mut self, draft: &mut Draft, written: &ast::Event) -> Option<()> {
        let triggers = self.triggers(draft, &written.clauses);

        // Every assignment is checked, even after one has failed.
        let mut assignments = Vec::new();
        for (index, assignment) in written.assignments.iter().enumerate() {
            let name = &assignment.name;
            let mut earlier = written.assignments[..index].iter();
            if earlier.any(|it| it.name.text == name.text) {
                let message = format!("this event assigns `{}` twice", name.text);
                self.note(Diagnostic::error(name.span, message));
            }
            assignments.push(self.assignment(draft, assignment));
        }

        draft.declaration.events.push(EventDeclaration {
            name: one_line(self.sources.text(written.header)),
            triggers: triggers?,
            assignments: assignments.into_iter().collect::<Option<_>>()?,
            span: written.header.to(written.assignments.last()?.value.span),
        });
        Some(())
    }

    fn triggers(
        &mut self,
        draft: &mut Draft,
        clauses: &[Clause],
    ) -> Option<Vec<TriggerDeclaration>> {
        self.report(check_clauses(clauses))?;
        let opening = &clauses[0];
        if opening.word.text == "when" {
            let condition = self.typed(&opening.value, Expected::Formula, "`when`")?;
            return Some(vec![TriggerDeclaration::When(draft.add(condition))]);
        }

        let period = self.optional_time(draft, clauses, "every");
        let count = self.optional_time(draft, clauses, "times");
        let last = self.optional_time(draft, clauses, "until");

        let mut triggers = Vec::new();
        let times = self.expression(&opening.value)?;
        for time in times.items(opening.value.span) {
            let first = self.coerce(time.value, time.span, Expected::Duration, "`at`")?;
            triggers.push(TriggerDeclaration::At(Timetable {
                first: draft.add(first),
                period,
                count,
                last,
            }));
        }
        Some(triggers)
    }

    fn optional_time(
        &mut self,
        draft: &mut Draft,
        clauses: &[Clause],
        word: &str,
    ) -> Option<OperandIndex> {
        let clause = clauses.iter().find(|it| it.word.text == word)?;
        let value = self.typed(&clause.value, Expected::Duration, &format!("`{word}`"));
        draft.is_complete &= value.is_some();
        Some(draft.add(value?))
    }

    fn assignment(
        &mut self,
        draft: &mut Draft,
        written: &Assignment,
    ) -> Option<Change<OperandIndex>> {
        let name = &written.name;
        let slot = self.report(assigned_slot(draft, name))?;
        let value = self.change(draft, &written.value, "what an event assigns")?;

        let function = match written.operator {
            Sign::Assign => {
                let term = draft.add(value);
                return Some(Change { slot, term });
            }
            Sign::Add => Function::Add,
            Sign::Subtract => Function::Subtract,
        };
        let before = self.expression(&Expr::new(ExprKind::Name(name.text.clone()), name.span))?;
        let operation = Operation::Operator(Operator::Function(function));
        let after = self.build(operation, vec![before, value], written.value.span)?;
        let term = draft.add(after);
        Some(Change { slot, term })
    }
}

fn check_clauses(clauses: &[Clause]) -> Result<()> {
    let words: Vec<&str> = clauses.iter().map(|it| it.word.text.as_str()).collect();
    if words[0] == "every" {
        let error = Diagnostic::error(clauses[0].word.span, "this event has no first time");
        return Err(error.hint("put `at 0` or another time before `every`"));
    }

    for (index, clause) in clauses.iter().enumerate().skip(1) {
        let word = words[index];
        let span = clause.word.span;
        if words[0] == "when" || words[..index].contains(&word) {
            return Err(misplaced(word, span).hint(FORMS));
        }
        if !words.contains(&"every") {
            return Err(misplaced(word, span).hint("it ends a repetition, so it needs `every`"));
        }
    }
    Ok(())
}

fn misplaced(word: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{word}` cannot stand here"))
}

/// A parameter gets a slot the first time that it is assigned.
fn assigned_slot(draft: &mut Draft, name: &Name) -> Result<usize> {
    let model = &mut draft.declaration;
    if let Some(parameter) = model.parameters.iter().position(|it| it.name == name.text) {
        let known = model.variables.iter().position(|it| *it == parameter);
        let variable = known.unwrap_or_else(|| {
            model.variables.push(parameter);
            model.variables.len() - 1
        });
        return Ok(model.species.len() + model.actions.len() + variable);
    }

    let text = &name.text;
    let (what, hint) = match model.species.iter().position(|it| it.name == *text) {
        Some(slot) if model.species[slot].constancy == Constancy::Variable => return Ok(slot),
        Some(_) => (
            "a `const species`",
            "leave out `const`, or make it a parameter",
        ),
        None if model.actions.iter().any(|it| it.name == *text) => {
            ("an action", "a policy chooses among the actions")
        }
        None => (
            "no species or parameter of this model",
            "declare it with `species`, or between the model's parentheses",
        ),
    };
    let message = format!("`{text}` is {what}, so an event cannot assign it");
    Err(Diagnostic::error(name.span, message).hint(hint))
}
