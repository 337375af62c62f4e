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
use super::pieces::Pieces;
use super::places::Scene;
use super::tree::{Cause, Node, Vacuity, is_atom, is_timed_by_event};
use super::walk::{LEFT, Walk, up_to};
use crate::base::diagnostic::Result;
use crate::engine::space::Distances;
use crate::logic::{
    Direction, Formula, FormulaKind, Interval, Quantifier, Spatial, Surroundings, Term, Until,
    Window,
};

/// Where a part is asked.
struct Asking {
    position: i64,
    /// All the positions at which the whole formula could ask about it.
    scope: Positions,
    around: Surroundings,
}

impl Case<'_> {
    /// The tree of a formula at time 0.
    pub fn decide(&mut self, formula: &Formula) -> Result<Node> {
        let asking = Asking {
            position: self.clock.begin,
            scope: only(self.clock.begin),
            around: Surroundings::default(),
        };
        self.node(formula, &asking)
    }

    fn node(&mut self, formula: &Formula, asking: &Asking) -> Result<Node> {
        let position = asking.position;
        let pieces = self.pieces(formula, asking.around)?;
        let mut node = Node {
            formula: formula.clone(),
            position,
            place: self.place,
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
                self.window(&mut node, asking, window)?;
                self.trim_far_end(&mut node, &window.interval, window.direction);
            }
            FormulaKind::Until(until) => {
                self.until(&mut node, asking, until)?;
                self.trim_far_end(&mut node, &until.interval, until.direction);
            }
            FormulaKind::Spatial(spatial) => self.spatial(&mut node, asking, spatial)?,
            FormulaKind::Implies(premise, conclusion) => {
                self.connective(&mut node, asking)?;
                node.vacuity = self.vacuity(formula, premise, conclusion, asking)?;
            }
            FormulaKind::Not(_)
            | FormulaKind::And(..)
            | FormulaKind::Or(..)
            | FormulaKind::Whole(_)
            | FormulaKind::Clipped(_) => self.connective(&mut node, asking)?,
            // A rise is about two moments, so its operand at one of them is no cause.
            FormulaKind::Rise(_) => node.operands = self.operands(formula, asking)?,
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
            node.stretch = pieces.extent(node.position);
        } else {
            node.stretch = pieces.run(node.position, &(self.clock.begin..self.clock.end));
        }
    }

    /// Each operand, asked where its formula is.
    fn operands(&mut self, formula: &Formula, asking: &Asking) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        for (index, operand) in formula.formulas().into_iter().enumerate() {
            let inside = Asking {
                position: asking.position,
                scope: asking.scope.clone(),
                around: asking.around.inside(formula, index),
            };
            nodes.push(self.node(operand, &inside)?);
        }
        Ok(nodes)
    }

    fn connective(&mut self, node: &mut Node, asking: &Asking) -> Result<()> {
        node.operands = self.operands(&node.formula, asking)?;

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

    /// Only the side that decides is shown, at the place where it does.
    fn spatial(
        &mut self,
        node: &mut Node,
        asking: &Asking,
        spatial: &Spatial<Term, Formula>,
    ) -> Result<()> {
        let graph = self.graph().expect("the formula is spatial");
        let written = &spatial.distances;
        let [low, high] = [&written.low, &written.high].map(|it| it.decimal_value(&[]));
        let sides = spatial.sides.iter();
        let sides = sides.map(|side| self.truths(side, asking.around, node.position));

        let scene = Scene {
            graph,
            operator: spatial.operator,
            distances: Distances::new(graph, low, high, written.open),
            centre: node.place,
            truth: node.truth,
            sides: sides.collect::<Result<_>>()?,
            rounding: self.rounding(),
        };
        let Some(decider) = scene.decider() else {
            node.cause = Cause::Nowhere;
            return Ok(());
        };

        self.place = decider.place;
        let operand = self.node(&spatial.sides[decider.side], asking)?;
        self.place = node.place;

        node.cause = Cause::Operand(0);
        node.operands.push(operand);
        Ok(())
    }

    fn vacuity(
        &mut self,
        implication: &Formula,
        premise: &Formula,
        conclusion: &Formula,
        asking: &Asking,
    ) -> Result<Option<Vacuity>> {
        let premise = self.pieces(premise, asking.around.inside(implication, 0))?;
        if premise.ever_holds(&asking.scope) {
            return Ok(None);
        }

        let conclusion = self.pieces(conclusion, asking.around)?;
        Ok(Some(Vacuity {
            scope: asking.scope.clone(),
            is_needed: conclusion.ever_fails(&asking.scope),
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
        asking: &Asking,
        operator: &Window<Term, Formula>,
    ) -> Result<()> {
        let window = self.seen(&operator.interval, operator.direction, &only(node.position));
        let around = asking.around.inside(&node.formula, 0);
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
            let inside = Asking {
                position: piece.positions.start,
                scope: self.seen(&operator.interval, operator.direction, &asking.scope),
                around,
            };
            node.operands.push(self.node(&operator.operand, &inside)?);
        }
        Ok(())
    }

    fn until(
        &mut self,
        node: &mut Node,
        asking: &Asking,
        operator: &Until<Term, Formula>,
    ) -> Result<()> {
        let direction = operator.direction;
        let around = asking.around.inside(&node.formula, LEFT);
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
        let right_scope = self.seen(&operator.interval, direction, &asking.scope);
        let left_scope = up_to(direction, &asking.scope, &right_scope);
        let left_asking = Asking {
            position: decision.left_position,
            scope: self.clock.clip(&left_scope),
            around,
        };
        let right_asking = Asking {
            position: decision.right_position,
            scope: right_scope,
            around,
        };
        node.operands.push(self.node(&operator.left, &left_asking)?);
        node.operands
            .push(self.node(&operator.right, &right_asking)?);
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
