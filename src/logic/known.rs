//! The condition that every value which a lowered term reads is known.
//!
//! An input that is unknown at times has a companion, its `gaps`: 0 where it is known, and k in the
//! kth stretch where it is not. So `x + y` is known where `not gaps(x) and not gaps(y)`.

use super::function::Function;
use super::lowered::{CoreFormula, CorePart, CoreTerm, CoreTermKind};
use super::operators::Choice;
use super::tree::Part;
use super::written::{Term, TermKind};

/// When a term is read.
#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Now,
    Initial,
    Final,
}

pub fn is_gaps(input: &Term) -> bool {
    matches!(input.kind(), TermKind::Gaps(_))
}

/// `None` is always.
pub fn known(inputs: &[Term], part: CorePart) -> Option<CoreFormula> {
    if !inputs.iter().any(is_gaps) {
        return None;
    }

    let mut conditions = Vec::new();
    collect(inputs, part, Moment::Now, &mut conditions);
    conditions.into_iter().reduce(|all, next| all.and(&next))
}

fn collect(inputs: &[Term], part: CorePart, moment: Moment, conditions: &mut Vec<CoreFormula>) {
    let moment = match part.term().map(CoreTerm::kind) {
        Some(CoreTermKind::If(choice)) if moment == Moment::Now => {
            return conditions.extend(known_choice(inputs, choice, part));
        }
        Some(CoreTermKind::Input(input)) => {
            let known = gaps_of(inputs, *input, part).map(|gaps| unknown(&gaps, moment).not());
            return conditions.extend(known.filter(|known| !conditions.contains(known)));
        }
        // Its end is known where its start is.
        Some(CoreTermKind::Line(start, _)) => {
            return collect(inputs, Part::Term(start), moment, conditions);
        }
        Some(CoreTermKind::Initial(_)) => Moment::Initial,
        Some(CoreTermKind::Final(_)) => Moment::Final,
        _ => moment,
    };

    for operand in part.operands() {
        collect(inputs, operand, moment, conditions);
    }
}

fn gaps_of(inputs: &[Term], input: usize, place: CorePart) -> Option<CoreTerm> {
    let wanted = inputs[input].gaps();
    let index = inputs.iter().position(|each| *each == wanted)?;
    Some(CoreTerm::input(index, place.span()))
}

fn unknown(gaps: &CoreTerm, moment: Moment) -> CoreFormula {
    let first = CoreTerm::new(CoreTermKind::Initial(gaps.clone()), gaps.span());
    let last = CoreTerm::new(CoreTermKind::Final(gaps.clone()), gaps.span());

    match moment {
        Moment::Now => gaps.flag(),
        Moment::Final => last.flag(),
        // The first sample is known unless one gap covers the whole trace or window.
        Moment::Initial => {
            let change = first.binary(Function::Subtract, &last);
            first.flag().and(&change.flag().not())
        }
    }
}

/// The branch that an `if` does not take need not be known.
fn known_choice(
    inputs: &[Term],
    choice: &Choice<CoreTerm, CoreFormula>,
    place: CorePart,
) -> Option<CoreFormula> {
    // The lowering's own `if` masks a term, and its condition is the answer.
    let gaps = choice.condition.find_terms(
        |term| matches!(term.kind(), CoreTermKind::Input(input) if is_gaps(&inputs[*input])),
    );
    if !gaps.is_empty() {
        return Some(choice.condition.clone());
    }

    let condition = known(inputs, Part::Formula(&choice.condition));
    let then = known(inputs, Part::Term(&choice.then));
    let otherwise = known(inputs, Part::Term(&choice.otherwise));
    if then.is_none() && otherwise.is_none() {
        return condition;
    }

    // As a flag, so that the condition's robustness does not show.
    let yes = CoreTerm::number(1.0, place.span());
    let then = provided(then, &yes);
    let otherwise = provided(otherwise, &yes);
    let taken = CoreTerm::choice(&choice.condition, &then, &otherwise);
    Some(provided(condition, &taken).flag())
}

/// A value where something is known, and 0 elsewhere.
pub fn provided(known: Option<CoreFormula>, value: &CoreTerm) -> CoreTerm {
    match known {
        Some(known) => CoreTerm::choice(&known, value, &CoreTerm::number(0.0, value.span())),
        None => value.clone(),
    }
}
