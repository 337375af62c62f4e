//! The one fact about the trace that decides a formula, in words.

use super::Case;
use super::why::{Cause, Part, Vacuity, is_timed_by_event};
use crate::base::decimal::{readable, shortest};
use crate::logic::{Expr, Op, Relation};

/// An event by its plainest name.
fn event(formula: &Expr) -> String {
    if *formula.op() == Op::Rise && *formula[0].op() == Op::Flag {
        formula[0].reading()
    } else {
        formula.reading()
    }
}

/// Whether a part is decided by a whole stretch of time, and not by one moment.
fn is_spread(part: &Part) -> bool {
    matches!(part.cause, Cause::Throughout(_)) && part.stretch.end - part.stretch.start > 1
}

impl Case<'_> {
    fn when(&self, position: i64) -> String {
        format!(
            "{} t = {}",
            if position % 2 == 1 {
                "just after"
            } else {
                "at"
            },
            shortest(self.clock.time(position))
        )
    }

    pub(super) fn vacuity(&self, implication: &Part) -> Option<String> {
        let Vacuity { scope, needed } = implication.vacuity.as_ref()?;
        let place = match scope.end - scope.start {
            1 => format!("did not hold {}", self.when(scope.start)),
            _ => format!("never held in {}", self.clock.stretch(scope)),
        };
        let lead = if *needed {
            "holds only because"
        } else {
            "was not tested, because"
        };
        Some(format!(
            "The implication {lead} its premise, {}, {place}.",
            implication.formula[0].reading()
        ))
    }

    pub(super) fn sentence(&self, root: &Part) -> String {
        // Down the deciding parts, keep the last window and the last event that started a clock.
        let (mut part, mut window, mut anchor) = (root, None, None::<&Part>);
        let mut closest_call = None;
        while let Cause::Operand(index) | Cause::Throughout(index) = part.cause {
            closest_call = closest_call.or(is_spread(part).then_some(part));
            match part.formula.op() {
                Op::Window(..) | Op::Until(..) => window = Some(part),
                _ if index == 1
                    && is_timed_by_event(&part.formula)
                    && part.operands[0].truth.holds =>
                {
                    (anchor, window) = (Some(&part.operands[0]), None);
                }
                // A premise that is false at one moment says nothing of the rest of the window.
                Op::Implies if index == 0 && window.is_some_and(is_spread) => break,
                Op::Not | Op::Whole | Op::Clipped => {}
                _ => window = None,
            }
            part = &part.operands[index];
        }
        let throughout = window
            .filter(|window| is_spread(window))
            .map(|window| self.clock.stretch(&window.stretch));
        let (fact, timed) = self.fact(part, window.is_some(), throughout);
        let relation =
            anchor.map(
                |anchor| match self.clock.between(anchor.position, part.position) {
                    _ if !timed => {
                        format!(
                            ", following {} {}",
                            event(&anchor.formula),
                            self.when(anchor.position)
                        )
                    }
                    0.0 => format!(", with {}", event(&anchor.formula)),
                    lag => format!(
                        ", {} {} {}",
                        shortest(lag.abs()),
                        if lag > 0.0 { "after" } else { "before" },
                        event(&anchor.formula)
                    ),
                },
            );
        let outer =
            closest_call.filter(|outer| window.is_none_or(|window| !std::ptr::eq(window, *outer)));
        let lead = outer.map_or("", |outer| {
            if outer.truth.holds {
                "even at its worst, "
            } else {
                "even at its best, "
            }
        });
        format!(
            "It {}: {lead}{fact}{}.",
            if root.truth.holds { "holds" } else { "fails" },
            relation.unwrap_or_default()
        )
    }

    /// What a deciding part says of the trace, and whether that is about the part's own moment.
    /// `sought` is whether a window chose that moment, and `throughout` the window if all of it counts.
    fn fact(&self, part: &Part, sought: bool, throughout: Option<String>) -> (String, bool) {
        let (formula, when, holds) = (&part.formula, self.when(part.position), part.truth.holds);
        let comparison = if *formula.op() == Op::Not {
            &formula[0]
        } else {
            formula
        };
        let end = shortest(self.clock.time(self.clock.end));
        let fact = match (part.cause, comparison.op(), throughout) {
            (Cause::Cut, ..) => format!(
                "{when} the window of {} passes the trace's end at t = {end}, so {}",
                formula.head(),
                if holds {
                    "nothing refutes it"
                } else {
                    "it is not shown"
                }
            ),
            (Cause::Unknown, ..) => format!(
                "{} reads a value that is unknown {when}, so {}",
                formula.reading(),
                if holds {
                    "nothing refutes it"
                } else {
                    "it is not shown"
                }
            ),
            (Cause::Unseen, ..) => format!(
                "{when} the window of {} holds no time of the trace, which runs from 0 to {end}",
                formula.head()
            ),
            (_, Op::Compare(relation), throughout)
                if comparison.has_signal()
                    && (throughout.is_none() || *relation != Relation::Equal) =>
            {
                let values = self.sides(comparison, part.position).map(readable);
                let side = usize::from(!comparison[0].has_signal());
                let (subject, value, high) = (
                    comparison[side].reading(),
                    &values[side],
                    (side == 0) == holds,
                );
                let [before, now] = [(part.position - 1).max(self.clock.begin), part.position]
                    .map(|position| self.sides(comparison, position)[side]);
                let moved_there = if high { before < now } else { before > now };
                match throughout {
                    _ if comparison[1 - side].has_signal() => format!(
                        "{subject} was {value} and {} was {} {when}",
                        comparison[1].reading(),
                        values[1]
                    ),
                    Some(window) => format!(
                        "the {} {subject} in {window} was {value}, {when}",
                        if high { "lowest" } else { "highest" }
                    ),
                    None if sought && *relation != Relation::Equal && moved_there => format!(
                        "{subject} {} {value} {when}",
                        if high { "reached" } else { "fell to" }
                    ),
                    None => format!("{subject} was {value} {when}"),
                }
            }
            (.., Some(window)) => {
                return (
                    format!(
                        "{} {} {window}",
                        formula.reading(),
                        if holds {
                            "held throughout"
                        } else {
                            "never held in"
                        }
                    ),
                    false,
                );
            }
            _ => format!(
                "{} {} {when}",
                formula.reading(),
                if holds { "held" } else { "did not hold" }
            ),
        };
        (fact, true)
    }
}
