//! Signals, comparisons, connectives and intervals.

use std::sync::Arc;

use super::terms::{check_is_length, constant};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::language::syntax::ast::{self, Connective};
use crate::language::value::Value;
use crate::logic::{
    Dimension, Formula, FormulaKind, Interpolation, Length, Relation, Signal, Term,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SignalKind {
    Real,
    Held,
    Linear,
    Bool,
    Text,
}

/// One comparison of a chain such as `a < x <= b`, with the span of its two sides.
pub struct Link {
    pub relation: ast::Relation,
    pub span: Span,
}

/// A signal that reads the column of its own name.
pub fn named_signal(name: &str, kind: SignalKind) -> Signal {
    Signal {
        name: name.into(),
        boolean: matches!(kind, SignalKind::Bool | SignalKind::Text),
        column_name: name.into(),
        column_number: None,
        word: None,
        interpolation: match kind {
            SignalKind::Held => Interpolation::Held,
            SignalKind::Linear => Interpolation::Linear,
            SignalKind::Real | SignalKind::Bool | SignalKind::Text => Interpolation::Unstated,
        },
    }
}

/// What the name of a declared signal stands for. `column` is what follows `from`.
pub fn signal_value(name: &str, kind: SignalKind, column: Option<&Value>, span: Span) -> Value {
    let mut signal = named_signal(name, kind);
    match column {
        Some(Value::Text(text)) => signal.column_name = text.clone(),
        // A number that is not known yet is NaN, and columns count from 1.
        Some(Value::Term(number)) => {
            signal.column_number = Some(number.decimal_value(&[]).max(1.0) as usize);
        }
        _ => {}
    }

    match kind {
        SignalKind::Real | SignalKind::Held | SignalKind::Linear => {
            Value::Term(Term::signal(signal, span))
        }
        SignalKind::Bool => Value::Formula(Term::signal(signal, span).flag()),
        // It is no term yet: each word that it is compared with makes a signal of its own.
        SignalKind::Text => Value::Words(Arc::new(signal)),
    }
}

/// The conjunction of each side's comparison with the next.
pub fn compare(links: &[Link], sides: &[&Term], span: Span) -> Result<Formula> {
    for pair in sides.windows(2) {
        if pair.iter().any(|side| side.is_elapsed_time()) {
            pair.iter().copied().try_for_each(check_is_length)?;
        }
    }

    let comparisons = links
        .iter()
        .zip(sides.windows(2))
        .map(|(link, pair)| comparison(link, pair[0], pair[1]));

    let all = comparisons.reduce(|all, next| all.and(&next).at(span));
    Ok(all.unwrap_or_else(|| Formula::truth(true, span)))
}

fn comparison(link: &Link, left: &Term, right: &Term) -> Formula {
    // The logic has no `<`, `<=` or `!=`.
    let formula = match link.relation {
        ast::Relation::Greater => left.compare(Relation::Greater, right),
        ast::Relation::AtLeast => left.compare(Relation::AtLeast, right),
        ast::Relation::Less => right.compare(Relation::Greater, left),
        ast::Relation::AtMost => right.compare(Relation::AtLeast, left),
        ast::Relation::Equal => left.compare(Relation::Equal, right),
        ast::Relation::Unequal => left.compare(Relation::Equal, right).at(link.span).not(),
    };
    // Errors about this link point at its two sides, and not at the whole chain.
    formula.at(link.span)
}

/// `gear == "D"` is a Boolean signal of its own, so that formulas stay numeric.
pub fn test_word(
    words: &Signal,
    relation: ast::Relation,
    word: &str,
    span: Span,
) -> Result<Formula> {
    if word.is_empty() {
        let error = Diagnostic::error(span, "no cell holds the empty word");
        return Err(error.hint("an empty cell means that the last word still holds"));
    }

    let signal = Signal {
        word: Some(word.into()),
        ..words.clone()
    };
    let holds = Term::signal(signal, span).flag();

    match relation {
        ast::Relation::Equal => Ok(holds),
        ast::Relation::Unequal => Ok(holds.not()),
        _ => {
            let error = Diagnostic::error(span, "words have no order");
            Err(error.hint("compare them with `==` or `!=`"))
        }
    }
}

pub fn connect(connective: Connective, left: &Formula, right: &Formula, span: Span) -> Formula {
    let left = left.clone();
    let right = right.clone();

    let kind = match connective {
        Connective::And => FormulaKind::And(left, right),
        Connective::Or => FormulaKind::Or(left, right),
        Connective::Implies => FormulaKind::Implies(left, right),
        // Each side is then seen both plainly and negated, which is what polarity and the rule for
        // cut windows need.
        Connective::Iff => FormulaKind::And(
            connect(Connective::Implies, &left, &right, span),
            connect(Connective::Implies, &right, &left, span),
        ),
    };
    Formula::new(kind, span)
}

/// Refuses an interval that is wrong as it is written. A bound with a parameter may take any value.
pub fn check_interval(low: &Term, high: &Term, span: Span) -> Result<()> {
    let ends = [low, high];
    ends.into_iter().try_for_each(check_is_length)?;

    let are_comparable = low.dimension().with(high.dimension()) != Dimension::Mixed;
    let [low, high] = ends.map(constant);
    // One known end can be wrong by itself, whatever the other comes to.
    let known: Vec<f64> = low.into_iter().chain(high).collect();

    let problem = match (low, high) {
        _ if known.iter().any(|bound| bound.is_nan()) => "has a bound that is NaN".into(),
        _ if known.iter().any(|bound| *bound < 0.0) => {
            let error = Diagnostic::error(span, "this interval has a negative bound");
            return Err(error.hint("`once`, `historically` and `since` look back in time"));
        }
        (Some(f64::INFINITY), _) => "starts at `inf`".into(),
        (Some(low), Some(high)) if are_comparable && low > high => format!(
            "is backwards: {} comes after {}",
            describe_bound(ends[0], low),
            describe_bound(ends[1], high)
        ),
        _ => return Ok(()),
    };

    let error = Diagnostic::error(span, format!("this interval {problem}"));
    Err(error.hint("write the nearer time first, as in `[0, 5]`"))
}

/// The same for the interval of a spatial operator.
pub fn check_distances(low: &Term, high: &Term, span: Span) -> Result<()> {
    const HINT: &str = "write two distances from 0 up, the shorter first, as in `[0, 5]`";

    low.check_is_distance()?;
    high.check_is_distance()?;
    check_interval(low, high, span).map_err(|error| error.hint(HINT))
}

fn describe_bound(bound: &Term, value: f64) -> String {
    match bound.dimension() {
        Dimension::TIME => Length::of_seconds(value).to_string(),
        _ => shortest(value),
    }
}
