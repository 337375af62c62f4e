//! What is known of a measured number or a learned formula before the run.

use crate::base::diagnostic::Span;
use crate::language::value::{Type, Value};
use crate::logic::{Formula, FormulaKind, Interpolation, Signal, Term, TermKind};

/// The outline of a built-in's result. An opaque type has none.
pub fn outline_of(ty: Type, span: Span) -> Option<Value> {
    match ty {
        Type::Number => Some(Value::Term(Term::new(TermKind::Unknown, span))),
        Type::Formula => Some(Value::Formula(learned_formula(span))),
        _ => None,
    }
}

/// A learned formula reads signals and has no parameters. So does a test for the empty word, which no
/// script can write.
fn learned_formula(span: Span) -> Formula {
    let signal = Signal {
        name: String::new(),
        boolean: true,
        column_name: String::new(),
        column_number: None,
        word: Some(String::new()),
        interpolation: Interpolation::Unstated,
    };
    Term::signal(signal, span).flag()
}

fn is_learned(formula: &Formula) -> bool {
    let FormulaKind::Flag(term) = formula.kind() else {
        return false;
    };
    term.as_signal()
        .is_some_and(|signal| signal.word.as_deref() == Some(""))
}

pub fn depends_on_data(formula: &Formula) -> bool {
    formula.has_unknown() || !formula.find_formulas(is_learned).is_empty()
}

/// An outline with `true` for each learned part, so that it has only the signals that were written.
pub fn written_part(formula: &Formula) -> Formula {
    formula.replace_formulas(|part| is_learned(part).then(|| Formula::truth(true, part.span())))
}
