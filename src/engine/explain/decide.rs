//! Finds the moment that decides each part of a formula, from the top down.
//!
//! A robustness is made of minima and maxima, so it is some atom's margin at some moment. A window
//! hands its operand the moment at which that is best or worst, and a connective asks its operands
//! at its own moment. With a request at t = 4 that is never answered:
//!
//! ```text
//! G                  at 0    false    the operand is at its worst at 4
//! └ ->               at 4    false    the conclusion has the deciding margin
//!   ├ request        at 4    true
//!   └ F[0, 2]        at 4    false    decided by all of [4, 6]
//!     └ reply        at 4    false    the first moment at which it comes closest
//! ```

use super::case::Case;
use super::clock::{Positions, is_between_ticks, is_extended, only};
use super::pieces::{Piece, Pieces, Truth};
use super::tree::{Cause, Node, Vacuity, is_atom, is_timed_by_event};
use crate::base::diagnostic::Result;
use crate::logic::{
    Direction, Formula, FormulaKind, Interval, Quantifier, Surroundings, Term, Until, Window,
};

/// Where a part is asked.
struct Place {
    position: i64,
    /// All the positions at which the whole formula could ask about it.
    scope: Positions,
    around: Surroundings,
}

/// The operands of an until, as `Cause` numbers them.
const LEFT: usize = 0;
const RIGHT: usize = 1;

impl Case<'_> {
    /// The tree of a formula at time 0.
    pub fn decide(&mut self, formula: &Formula) -> Result<Node> {
        let place = Place {
            position: self.clock.begin,
            scope: only(self.clock.begin),
            around: Surroundings::default(),
        };
        self.node(formula, &place)
    }

    fn node(&mut self, formula: &Formula, place: &Place) -> Result<Node> {
        let position = place.position;
        let pieces = self.pieces(formula, place.around)?;
        let mut node = Node {
            formula: formula.clone(),
            position,
            truth: pieces.truth_at(position, self.clock),
            stretch: only(position),
            operands: Vec::new(),
            cause: Cause::Itself,
            vacuity: None,
        };

        if is_atom(formula) {
            self.atom(&mut node, &pieces);
            return Ok(node);
        }
        match formula.kind() {
            FormulaKind::Window(window) => {
                self.window(&mut node, place, window)?;
                self.trim_far_end(&mut node, &window.interval, window.direction);
            }
            FormulaKind::Until(until) => {
                self.until(&mut node, place, until)?;
                self.trim_far_end(&mut node, &until.interval, until.direction);
            }
            FormulaKind::Implies(premise, conclusion) => {
                self.connective(&mut node, place)?;
                node.vacuity = self.vacuity(formula, premise, conclusion, place)?;
            }
            FormulaKind::Not(_)
            | FormulaKind::And(..)
            | FormulaKind::Or(..)
            | FormulaKind::Whole(_)
            | FormulaKind::Clipped(_) => self.connective(&mut node, place)?,
            // A rise is about two moments, so its operand at one of them is no cause.
            FormulaKind::Rise(_) => node.operands = self.operands(formula, place)?,
            FormulaKind::Truth(_)
            | FormulaKind::Parameter(_)
            | FormulaKind::Flag(_)
            | FormulaKind::Compare(..) => {}
        }
        Ok(node)
    }

    fn atom(&self, node: &mut Node, pieces: &Pieces) {
        if self.is_unknown(&node.formula, node.position) {
            // The verdict may go on after the gap, but for another reason.
            node.cause = Cause::Unknown;
            node.stretch = pieces.at(node.position).positions.clone();
        } else {
            node.stretch = pieces.run(node.position, &(self.clock.begin..self.clock.end));
        }
    }

    /// Each operand, asked where its formula is.
    fn operands(&mut self, formula: &Formula, place: &Place) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        for (index, operand) in formula.formulas().into_iter().enumerate() {
            let inside = Place {
                position: place.position,
                scope: place.scope.clone(),
                around: place.around.inside(formula, index),
            };
            nodes.push(self.node(operand, &inside)?);
        }
        Ok(nodes)
    }

    fn connective(&mut self, node: &mut Node, place: &Place) -> Result<()> {
        node.operands = self.operands(&node.formula, place)?;

        // The two halves of a `<->` stand where it does, and are no implications of the user's.
        if let FormulaKind::And(..) = node.formula.kind() {
            for half in &mut node.operands {
                if half.formula.span() == node.formula.span() {
                    half.vacuity = None;
                }
            }
        }

        let decisive = decisive_operand(node, self.rounding());
        node.cause = Cause::Operand(decisive);
        node.stretch = node.operands[decisive].stretch.clone();
        Ok(())
    }

    fn vacuity(
        &mut self,
        implication: &Formula,
        premise: &Formula,
        conclusion: &Formula,
        place: &Place,
    ) -> Result<Option<Vacuity>> {
        let premise = self.pieces(premise, place.around.inside(implication, 0))?;
        if premise.ever_holds(&place.scope) {
            return Ok(None);
        }

        let conclusion = self.pieces(conclusion, place.around)?;
        Ok(Some(Vacuity {
            scope: place.scope.clone(),
            is_needed: conclusion.ever_fails(&place.scope),
        }))
    }

    /// The part of the trace that a temporal operator sees from some positions.
    fn seen(&self, interval: &Interval<Term>, direction: Direction, from: &Positions) -> Positions {
        self.clock
            .clip(&self.clock.reach(interval, direction, from))
    }

    /// Seen from just after an instant, a window ends just after one too, and not a tick later.
    fn trim_far_end(&self, node: &mut Node, interval: &Interval<Term>, direction: Direction) {
        let reach = self.clock.reach(interval, direction, &only(node.position));
        if is_between_ticks(node.position)
            && is_extended(&node.stretch)
            && node.stretch.end == reach.end
        {
            node.stretch.end -= 1;
        }
    }

    fn window(
        &mut self,
        node: &mut Node,
        place: &Place,
        operator: &Window<Term, Formula>,
    ) -> Result<()> {
        let window = self.seen(&operator.interval, operator.direction, &only(node.position));
        let around = place.around.inside(&node.formula, 0);
        let pieces = self.pieces(&operator.operand, around)?;

        // One moment with the sought verdict settles the window: a witness, or a counterexample.
        let sought = operator.quantifier == Quantifier::Exists;
        let extreme = match operator.quantifier {
            Quantifier::Exists => pieces.best(&window),
            Quantifier::ForAll => pieces.worst(&window),
        };
        // If the time that is there gives another verdict, the end of the trace has decided.
        let verdict_if_uncut = extreme.as_ref().map_or(!sought, |it| it.truth.holds);

        node.stretch = window.clone();
        node.cause = match &extreme {
            _ if verdict_if_uncut != node.truth.holds => Cause::Cut,
            None => Cause::Unseen,
            Some(piece) if piece.truth.holds == sought => {
                node.stretch = pieces.run(piece.positions.start, &window);
                Cause::Operand(0)
            }
            Some(_) => Cause::Throughout(0),
        };

        if let Some(piece) = extreme {
            let inside = Place {
                position: piece.positions.start,
                scope: self.seen(&operator.interval, operator.direction, &place.scope),
                around,
            };
            node.operands.push(self.node(&operator.operand, &inside)?);
        }
        Ok(())
    }

    fn until(
        &mut self,
        node: &mut Node,
        place: &Place,
        operator: &Until<Term, Formula>,
    ) -> Result<()> {
        let direction = operator.direction;
        let around = place.around.inside(&node.formula, LEFT);
        let left = self.pieces(&operator.left, around)?;
        let right = self.pieces(&operator.right, around)?;

        let now = only(node.position);
        let window = self.seen(&operator.interval, direction, &now);
        let walk = Walk {
            now: node.position,
            direction,
            path: self.clock.clip(&up_to(direction, &now, &window)),
            window,
            left: &left,
            right: &right,
            rounding: self.rounding(),
        };

        let Some(decision) = walk.decide(node.truth) else {
            // With no time in its window, only the end of the trace can make it hold.
            node.cause = if node.truth.holds {
                Cause::Cut
            } else {
                Cause::Unseen
            };
            node.stretch = walk.window;
            return Ok(());
        };
        node.cause = decision.cause;
        node.stretch = decision.stretch;

        // The left side is asked about all the way to the window, and the right only within it.
        let right_scope = self.seen(&operator.interval, direction, &place.scope);
        let left_scope = up_to(direction, &place.scope, &right_scope);
        let left_place = Place {
            position: decision.left_position,
            scope: self.clock.clip(&left_scope),
            around,
        };
        let right_place = Place {
            position: decision.right_position,
            scope: right_scope,
            around,
        };
        node.operands.push(self.node(&operator.left, &left_place)?);
        node.operands
            .push(self.node(&operator.right, &right_place)?);
        Ok(())
    }
}

/// The last operand whose margin is that of its connective.
fn decisive_operand(node: &Node, rounding: f64) -> usize {
    let kind = node.formula.kind();

    // Where `event and F effect` holds, or `event -> F effect` fails, the effect is the point.
    let needs_both = matches!(kind, FormulaKind::And(..)) == node.truth.holds;
    if needs_both && is_timed_by_event(&node.formula) {
        return 1;
    }

    let decisive = node.operands.iter().enumerate().rposition(|(index, it)| {
        // An implication is `not premise or conclusion`.
        let is_premise = index == 0 && matches!(kind, FormulaKind::Implies(..));
        let truth = if is_premise {
            it.truth.negated()
        } else {
            it.truth
        };
        let is_near = (truth.robustness - node.truth.robustness).abs() < rounding;
        truth == node.truth || (is_near && truth.holds == node.truth.holds)
    });
    decisive.unwrap_or(0)
}

/// All the time from some positions to the far end of others.
fn up_to(direction: Direction, from: &Positions, to: &Positions) -> Positions {
    match direction {
        Direction::Future => from.start..to.end,
        Direction::Past => to.start..from.end,
    }
}

/// An until at one moment: a walk away from now, for as long as the left side lasts.
struct Walk<'a> {
    now: i64,
    direction: Direction,
    /// Where a witness may lie.
    window: Positions,
    /// From now to the far end of the window.
    path: Positions,
    left: &'a Pieces,
    right: &'a Pieces,
    /// As `Case::rounding`.
    rounding: f64,
}

/// What decides an until, and where to show each of its sides.
struct Decision {
    cause: Cause,
    stretch: Positions,
    left_position: i64,
    right_position: i64,
}

impl Walk<'_> {
    /// `truth` is that of the until. `None` if its window holds no time of the trace.
    fn decide(&self, truth: Truth) -> Option<Decision> {
        let lapse = self.lapse(truth);
        let best = self.right.best(&self.window)?;
        // If the left side lapses before the window begins, the best there is still worth showing.
        let witness = self.right.best(&self.reached(lapse.as_ref()));
        let witness = witness.unwrap_or_else(|| best.clone());

        let right_position = witness.positions.start;
        let mut decision = Decision {
            cause: Cause::Operand(RIGHT),
            stretch: up_to(self.direction, &only(self.now), &only(right_position)),
            left_position: self.weakest_before(&witness),
            right_position,
        };

        match lapse {
            _ if truth.holds && witness.truth.holds => {}
            // It holds with no witness, so the left side lasts to the end of the trace.
            _ if truth.holds => {
                decision.cause = Cause::Cut;
                decision.stretch = self.path.clone();
            }
            // There is a witness, but the left side fails on the way to it.
            Some(lapse) if self.right.ever_holds(&self.window) => {
                decision.cause = Cause::Operand(LEFT);
                decision.stretch = self.left.run(lapse.positions.start, &self.path);
                decision.left_position = lapse.positions.start;
            }
            _ => {
                decision.cause = Cause::Throughout(RIGHT);
                decision.stretch = self.window.clone();
                decision.right_position = best.positions.start;
            }
        }
        Some(decision)
    }

    /// Where the left side gives way: where it first fails, or falls below the margin that was kept.
    fn lapse(&self, truth: Truth) -> Option<Piece> {
        let mut lapses = self.left.during(&self.path).filter_map(|piece| {
            if truth.holds {
                piece.below(truth, self.rounding)
            } else {
                (!piece.truth.holds).then_some(piece)
            }
        });
        match self.direction {
            Direction::Future => lapses.next(),
            Direction::Past => lapses.next_back(),
        }
    }

    /// The part of the window that comes before a lapse of the left side.
    fn reached(&self, lapse: Option<&Piece>) -> Positions {
        let Positions { start, end } = self.window;
        let Some(lapse) = lapse else {
            return start..end;
        };
        let edge = match self.direction {
            Direction::Future => lapse.positions.start,
            Direction::Past => lapse.positions.end - 1,
        };

        // A witness at the edge needs nothing of the left side there, if that is an instant or now.
        let spare = i64::from(!is_between_ticks(edge) || edge == self.now);
        match self.direction {
            Direction::Future => start..end.min(edge + spare),
            Direction::Past => start.max(edge + 1 - spare)..end,
        }
    }

    /// Where the left side is weakest on the way to a witness.
    fn weakest_before(&self, witness: &Piece) -> i64 {
        let now = self.now;
        let way = match self.direction {
            Direction::Future => now..witness.positions.start.max(now + 1),
            Direction::Past => witness.positions.end.min(now)..now + 1,
        };
        let weakest = self.left.worst(&way);
        weakest.map_or(now, |piece| piece.positions.start)
    }
}
