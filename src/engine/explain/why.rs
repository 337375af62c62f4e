//! A formula as a tree, each part asked at the moment that decides the part above it.

use std::ops::Range;

use super::Case;
use super::timeline::Truth;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::table::{Column, Table};
use crate::logic::{Direction, Expr, Op, Openness, Quantifier, Surroundings};

/// Each part is compiled, and has a row.
const MOST_PARTS: usize = 300;

pub struct Part {
    pub formula: Expr,
    pub position: i64,
    pub truth: Truth,
    /// The time that gives this part its verdict.
    pub stretch: Range<i64>,
    pub operands: Vec<Part>,
    pub cause: Cause,
    /// For an implication whose premise holds nowhere that the formula looks.
    pub vacuity: Option<Vacuity>,
}

pub struct Vacuity {
    /// Where the formula looks.
    pub scope: Range<i64>,
    /// The conclusion fails somewhere in that scope.
    pub needed: bool,
}

/// What gives a part its verdict.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Itself,
    /// One operand, at that operand's position.
    Operand(usize),
    /// One operand over the whole stretch. It is shown where it comes closest to turning.
    Throughout(usize),
    /// The window holds no time of the trace.
    Unseen,
    /// The window passes the end of the trace, and that settles it.
    Cut,
    /// The comparison reads a value that is unknown.
    Unknown,
}

/// Where a part is asked: at one position, among all those that the formula could ask about.
struct Place {
    position: i64,
    scope: Range<i64>,
    around: Surroundings,
}

fn is_atom(formula: &Expr) -> bool {
    match formula.op() {
        Op::Rise => !formula[0].is_temporal(),
        op => formula.is_comparison() || matches!(op, Op::Truth(_)),
    }
}

/// Whether this is `event and ...` or `event -> ...`, with a temporal effect.
pub fn is_timed_by_event(formula: &Expr) -> bool {
    matches!(formula.op(), Op::And | Op::Implies)
        && is_atom(&formula[0])
        && formula[1].is_temporal()
}

fn count(formula: &Expr) -> usize {
    let first = if matches!(formula.op(), Op::Window(..) | Op::Until(..)) {
        2
    } else {
        0
    };
    if is_atom(formula) {
        1
    } else {
        1 + formula.operands()[first..].iter().map(count).sum::<usize>()
    }
}

impl Case<'_> {
    fn explain(&mut self, formula: &Expr, place: &Place) -> Result<Part> {
        let (position, timeline) = (place.position, self.timeline_of(formula, place.around)?);
        let (truth, stretch) = (timeline.at(position), position..position + 1);
        let mut part = Part {
            formula: formula.clone(),
            position,
            truth,
            stretch,
            operands: Vec::new(),
            cause: Cause::Itself,
            vacuity: None,
        };
        match *formula.op() {
            _ if is_atom(formula) => {
                part.stretch = timeline.run(position, &(self.clock.begin..self.clock.end));
                if self.is_unknown(formula, position) {
                    part.cause = Cause::Unknown;
                    part.stretch = timeline.piece(position);
                }
            }
            Op::Window(quantifier, direction, open) => {
                self.window(&mut part, place, quantifier, direction, open)?
            }
            Op::Until(direction, open) => self.until(&mut part, place, direction, open)?,
            _ => self.connective(&mut part, place)?,
        }
        // Seen from just after an instant, a window ends just after one too, and not a tick later.
        if let Op::Window(_, direction, open) | Op::Until(direction, open) = *formula.op()
            && position % 2 == 1
            && part.stretch.end - part.stretch.start > 1
            && part.stretch.end
                == self
                    .clock
                    .reach(formula, direction, open, &(position..position + 1))
                    .end
        {
            part.stretch.end -= 1;
        }
        Ok(part)
    }

    fn connective(&mut self, part: &mut Part, place: &Place) -> Result<()> {
        let formula = &part.formula;
        for (index, operand) in formula.operands().iter().enumerate() {
            let place = Place {
                around: place.around.inside(formula, index),
                scope: place.scope.clone(),
                ..*place
            };
            part.operands.push(self.explain(operand, &place)?);
        }
        if *formula.op() == Op::Implies {
            let premise = self.timeline_of(&formula[0], place.around.inside(formula, 0))?;
            let conclusion = self.timeline_of(&formula[1], place.around)?;
            let needed = conclusion
                .during(&place.scope)
                .any(|(_, truth)| !truth.holds);
            let untested = !premise.during(&place.scope).any(|(_, truth)| truth.holds);
            part.vacuity = untested.then(|| Vacuity {
                scope: place.scope.clone(),
                needed,
            });
        }
        // The two halves of a `<->` stand where it does, and are no implications of the user's.
        part.operands
            .iter_mut()
            .filter(|half| *formula.op() == Op::And && half.formula.span() == formula.span())
            .for_each(|half| half.vacuity = None);
        // The operand with the deciding margin is the cause, but in `event and F effect` the effect is the point.
        let about_effect =
            (*formula.op() == Op::And) == part.truth.holds && is_timed_by_event(formula);
        let decides = |index: &usize| {
            let Truth { robustness, holds } = part.operands[*index].truth;
            let negated = *formula.op() == Op::Implies && *index == 0;
            about_effect
                || part.truth
                    == if negated {
                        Truth {
                            robustness: -robustness,
                            holds: !holds,
                        }
                    } else {
                        Truth { robustness, holds }
                    }
        };
        let decisive = (0..part.operands.len()).rev().find(decides).unwrap_or(0);
        part.cause = if *formula.op() == Op::Rise {
            Cause::Itself
        } else {
            Cause::Operand(decisive)
        };
        if part.cause != Cause::Itself {
            part.stretch = part.operands[decisive].stretch.clone();
        }
        Ok(())
    }

    fn window(
        &mut self,
        part: &mut Part,
        place: &Place,
        quantifier: Quantifier,
        direction: Direction,
        open: Openness,
    ) -> Result<()> {
        let reach = |from: &Range<i64>| {
            self.clock
                .clip(&self.clock.reach(&part.formula, direction, open, from))
        };
        let (window, scope, exists) = (
            reach(&part.stretch),
            reach(&place.scope),
            quantifier == Quantifier::Exists,
        );
        let around = place.around.inside(&part.formula, 2);
        let timeline = self.timeline_of(&part.formula[2], around)?;
        let best = timeline.extreme(&window, exists);
        let plain_verdict = best.as_ref().map_or(!exists, |(_, truth)| truth.holds);
        (part.cause, part.stretch) = match &best {
            _ if plain_verdict != part.truth.holds => (Cause::Cut, window),
            None => (Cause::Unseen, window),
            Some((piece, truth)) if truth.holds == exists => {
                (Cause::Operand(0), timeline.run(piece.start, &window))
            }
            Some(_) => (Cause::Throughout(0), window),
        };
        if let Some((piece, _)) = best {
            part.operands.push(self.explain(
                &part.formula[2],
                &Place {
                    position: piece.start,
                    scope,
                    around,
                },
            )?);
        }
        Ok(())
    }

    fn until(
        &mut self,
        part: &mut Part,
        place: &Place,
        direction: Direction,
        open: Openness,
    ) -> Result<()> {
        let (now, ahead) = (place.position, direction == Direction::Future);
        let reach = |from: &Range<i64>| {
            self.clock
                .clip(&self.clock.reach(&part.formula, direction, open, from))
        };
        let (window, right_scope) = (reach(&part.stretch), reach(&place.scope));
        let up_to = |from: &Range<i64>, to: &Range<i64>| {
            if ahead {
                from.start..to.end
            } else {
                to.start..from.end
            }
        };
        let (path, left_scope) = (
            self.clock.clip(&up_to(&part.stretch, &window)),
            self.clock.clip(&up_to(&place.scope, &right_scope)),
        );
        let around = place.around.inside(&part.formula, 2);
        let left = self.timeline_of(&part.formula[2], around)?;
        let right = self.timeline_of(&part.formula[3], around)?;
        // The left side gives way where it first fails, or falls below the margin that was kept.
        let gives_way = |(_, truth): &(Range<i64>, Truth)| {
            if part.truth.holds {
                *truth < part.truth
            } else {
                !truth.holds
            }
        };
        let lapse = if ahead {
            left.during(&path).find(gives_way)
        } else {
            left.during(&path).rfind(gives_way)
        };
        let edge = lapse
            .as_ref()
            .map(|(piece, _)| if ahead { piece.start } else { piece.end - 1 });
        let reached = edge.map_or(window.clone(), |edge| {
            // A witness at the edge needs nothing of the left side there, if that is an instant or now.
            let spare = i64::from(edge % 2 == 0 || edge == now);
            if ahead {
                window.start..window.end.min(edge + spare)
            } else {
                window.start.max(edge + 1 - spare)..window.end
            }
        });
        let witness = right
            .extreme(&reached, true)
            .or_else(|| right.extreme(&window, true));
        let Some((piece, truth)) = witness else {
            (part.cause, part.stretch) = (
                if part.truth.holds {
                    Cause::Cut
                } else {
                    Cause::Unseen
                },
                window,
            );
            return Ok(());
        };
        let at = piece.start;
        let kept = if ahead {
            now..at.max(now + 1)
        } else {
            piece.end.min(now)..now + 1
        };
        let weakest = left
            .extreme(&kept, false)
            .map_or(now, |(piece, _)| piece.start);
        let (cause, stretch, left_position) = match lapse.map(|(piece, _)| piece.start) {
            _ if part.truth.holds && truth.holds => (
                Cause::Operand(1),
                up_to(&(now..now + 1), &(at..at + 1)),
                weakest,
            ),
            _ if part.truth.holds => (Cause::Cut, path, weakest),
            Some(lapse) if right.during(&window).any(|(_, truth)| truth.holds) => {
                (Cause::Operand(0), left.run(lapse, &path), lapse)
            }
            _ => (Cause::Throughout(1), window.clone(), weakest),
        };
        let at = if cause == Cause::Throughout(1) {
            right
                .extreme(&window, true)
                .map_or(at, |(piece, _)| piece.start)
        } else {
            at
        };
        for (operand, position, scope) in [(2, left_position, left_scope), (3, at, right_scope)] {
            part.operands.push(self.explain(
                &part.formula[operand],
                &Place {
                    position,
                    scope,
                    around,
                },
            )?);
        }
        (part.cause, part.stretch) = (cause, stretch);
        Ok(())
    }

    pub fn why(mut self) -> Result<Table> {
        let (formula, begin) = (self.formula.clone(), self.clock.begin);
        if count(&formula) > MOST_PARTS {
            return Err(Diagnostic::error(
                formula.span(),
                format!("`why` explains a formula of at most {MOST_PARTS} parts"),
            )
            .hint("ask about one part of it"));
        }
        let root = self.explain(
            &formula,
            &Place {
                position: begin,
                scope: begin..begin + 1,
                around: Surroundings::default(),
            },
        )?;
        let mut rows = Vec::new();
        flatten(&root, String::new(), "", &mut rows);
        let mut table = Table::default()
            .with("part", Column::texts(rows.iter().map(|(text, _)| text)))
            .with(
                "at",
                Column::texts(
                    rows.iter()
                        .map(|(_, part)| self.clock.moment(part.position)),
                ),
            )
            .with(
                "holds",
                Column::Truths(rows.iter().map(|(_, part)| part.truth.holds).collect()),
            )
            .with(
                "robustness",
                Column::Numbers(rows.iter().map(|(_, part)| part.truth.robustness).collect()),
            )
            .with(
                "decided_by",
                Column::texts(
                    rows.iter()
                        .map(|(_, part)| self.clock.stretch(&part.stretch)),
                ),
            );

        table.notes = rows
            .iter()
            .filter_map(|(_, part)| self.vacuity(part))
            .collect();
        table.notes.dedup();
        let sentence = self.sentence(&root);
        table
            .extras
            .insert("vacuous".into(), (!table.notes.is_empty()).into());
        table
            .extras
            .insert("sentence".into(), sentence.clone().into());
        table.notes.push(sentence);

        let is_pending = self.is_pending(root.truth.holds)?;
        table.extras.insert("pending".into(), is_pending.into());
        if is_pending {
            table.notes.push(
                "This verdict is pending: what the trace does not show could change it.".into(),
            );
        }
        Ok(table)
    }
}

/// Each part with its line of the tree.
fn flatten<'a>(part: &'a Part, branch: String, trunk: &str, rows: &mut Vec<(String, &'a Part)>) {
    let text = if part.operands.is_empty() {
        part.formula.definition()
    } else {
        part.formula.head()
    };
    let name = part
        .formula
        .label()
        .filter(|label| *label != text)
        .map(|label| format!("{label}: "));
    rows.push((branch + &name.unwrap_or_default() + &text, part));
    for (index, operand) in part.operands.iter().enumerate() {
        let (fork, stem) = if index + 1 < part.operands.len() {
            ("├ ", "│ ")
        } else {
            ("└ ", "  ")
        };
        flatten(
            operand,
            format!("{trunk}{fork}"),
            &format!("{trunk}{stem}"),
            rows,
        );
    }
}
