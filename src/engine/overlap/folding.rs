//! The value of a window, from those of its pieces.
//!
//! A verdict is `±inf`, and the limit of a threshold has the sign that makes more of it better. So, as
//! for a robustness, `F` is the greatest over its pieces and `G` the least.

use std::ops::Range;

use super::evaluation::Stop;
use super::pieces::{Margins, Node, Piece, tick_of};
use super::program::{Policy, Studied};
use super::settings::{Asked, Folder, MAX_CARRIES};
use crate::engine::monitor::Question;
use crate::logic::{Direction, Folds, Quantifier};

/// What it costs to look up a node, in rows read.
const ROWS_PER_NODE: usize = 20;

/// A piece, and the value of each carried operator beyond it.
#[derive(Clone, Copy)]
pub struct Placed {
    pub piece: Piece,
    pub carries: [f64; MAX_CARRIES],
}

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Head,
    Middle,
    Tail,
}

/// The value of a quantifier over nothing.
fn identity(quantifier: Quantifier) -> f64 {
    match quantifier {
        Quantifier::Exists => f64::NEG_INFINITY,
        Quantifier::ForAll => f64::INFINITY,
    }
}

fn join(quantifier: Quantifier, one: f64, other: f64) -> f64 {
    match quantifier {
        Quantifier::Exists => one.max(other),
        Quantifier::ForAll => one.min(other),
    }
}

impl<'a> Folder<'a> {
    pub fn answer(&mut self, folds: &Folds, question: Question) -> Result<f64, Stop> {
        let (quantifier, sides) = match folds {
            Folds::One(fold) => return self.fold(*fold, question),
            Folds::Join(quantifier, sides) => (*quantifier, sides),
        };

        let mut value = identity(quantifier);
        for side in sides {
            if value != -identity(quantifier) {
                value = join(quantifier, value, self.answer(side, question)?);
            }
        }
        Ok(value)
    }

    fn fold(&mut self, fold: usize, question: Question) -> Result<f64, Stop> {
        let outlines = self.evaluator.outlines;
        let studied = &outlines.folds[fold];
        // Where a window over lines turns is rounded to a tick, and not alike in every piece.
        let operand = &studied.fold.operand;
        if question == Question::Robustness && operand.slopes() && operand.is_temporal() {
            return Err(Stop::Unshared);
        }

        let range = self.range(studied);
        if range.from > range.to.min(self.evaluator.window.end) {
            return Ok(identity(studied.fold.quantifier));
        }

        let asked = self.ask(fold, question)?;
        let Margins { back, ahead } = asked.query.margins();
        let window = &self.evaluator.window;
        if !asked.query.variant.piecewise.carried.is_empty() {
            self.spared += window.ticks.len();
            return self.fold_with_carries(asked, range);
        }

        let rows = self.evaluator.rows(range.to - range.from + back + ahead);
        self.spared += rows;
        let inside = self.blocks(asked).inside(range, window, asked.query.reach);
        if !inside.is_empty() {
            return self.fold_around(asked, range, inside);
        }

        let is_most_of_it = 2 * rows > window.ticks.len() && operand.has_signal();
        if is_most_of_it && outlines.policy == Policy::Thrifty {
            return Err(Stop::Unshared);
        }
        self.evaluator.value(asked.query, range)
    }

    /// The ticks of the window that a fold ranges over. One past its end stands for all the rest.
    fn range(&self, studied: &Studied) -> Piece {
        let evaluator = &self.evaluator;
        let window = &evaluator.window;
        let interval = &studied.fold.interval;

        let from = window.origin + evaluator.ticks(&interval.low).max(0);
        let mut to = (window.origin + evaluator.ticks(&interval.high)).min(window.end + 1);
        for bound in &studied.fold.excusing_bounds {
            to = to.min(window.end - evaluator.ticks(bound));
        }
        Piece::unshared(from, to)
    }

    /// A fold with no carries, given the rows of the blocks inside its range.
    fn fold_around(
        &mut self,
        asked: Asked<'a>,
        range: Piece,
        inside: Range<usize>,
    ) -> Result<f64, Stop> {
        let quantifier = asked.studied.fold.quantifier;
        let mut value = self.fold_rows(asked, Zone::Middle, inside.clone())?;

        for zone in [Zone::Head, Zone::Tail] {
            if value == -identity(quantifier) {
                break;
            }

            // Most often not even the whole blocks that an end lies in would change the value.
            if self.is_bounded_by_run(asked, range, zone) {
                let blocks = self.blocks(asked);
                let rows = match zone {
                    Zone::Head => blocks.floor(range.from)..inside.start,
                    _ => inside.end..blocks.ceiling(range.to),
                };
                let bound = self.fold_rows(asked, zone, rows)?;
                if join(quantifier, value, bound) == value {
                    continue;
                }
            }

            let run = &self.evaluator.run;
            let end = match zone {
                Zone::Head => Piece::unshared(range.from, tick_of(run, inside.start)),
                _ => Piece::unshared(tick_of(run, inside.end), range.to),
            };
            if end.from < end.to {
                value = join(quantifier, value, self.evaluator.value(asked.query, end)?);
            }
        }
        Ok(value)
    }

    /// Whether at one end of a range the operand counts for no more in the window than in the run.
    fn is_bounded_by_run(&self, asked: Asked, range: Piece, zone: Zone) -> bool {
        let window = &self.evaluator.window;
        let Margins { back, ahead } = asked.query.reach;
        let (side, is_the_same) = match zone {
            Zone::Head => (Direction::Past, range.from - back >= window.origin),
            _ => (
                Direction::Future,
                range.to.min(window.end) + ahead <= window.end,
            ),
        };

        // Where a window cuts a line, its value has one more rounding.
        let is_on_a_row = match side {
            Direction::Past => window.ticks.first() == Some(&window.origin),
            Direction::Future => window.ticks.last() == Some(&window.end),
        };
        if !is_on_a_row && asked.studied.fold.operand.slopes() {
            return false;
        }

        let is_bounded = asked.studied.bounded_sides.contains(&side);
        is_the_same || (is_bounded && !asked.query.variant.has_long_bounds())
    }

    fn fold_rows(&mut self, asked: Asked<'a>, zone: Zone, rows: Range<usize>) -> Result<f64, Stop> {
        if let Some((recent, value)) = &self.settings[asked.setting].recent[zone as usize]
            && *recent == rows
        {
            return Ok(*value);
        }

        let quantifier = asked.studied.fold.quantifier;
        let mut value = identity(quantifier);
        for node in Node::all_in(rows.clone()) {
            if value != -identity(quantifier) {
                value = join(quantifier, value, self.node(asked, node)?);
            }
        }
        self.settings[asked.setting].recent[zone as usize] = Some((rows, value));
        Ok(value)
    }

    fn node(&mut self, asked: Asked<'a>, node: Node) -> Result<f64, Stop> {
        self.evaluator.spent += ROWS_PER_NODE;
        if let Some(value) = self.values.get(&asked.kept(node)) {
            return Ok(*value);
        }

        // As windows move on, a node's first half has most often been met before.
        let has_carries = !asked.query.variant.piecewise.carried.is_empty();
        let value = match node.halves() {
            Some([first, second])
                if !has_carries && self.values.contains_key(&asked.kept(first)) =>
            {
                let quantifier = asked.studied.fold.quantifier;
                join(
                    quantifier,
                    self.node(asked, first)?,
                    self.node(asked, second)?,
                )
            }
            _ => {
                let piece = node.piece(&self.evaluator.run);
                self.evaluator.value(asked.query, piece)?
            }
        };
        self.values.insert(asked.kept(node), value);
        Ok(value)
    }

    fn fold_with_carries(&mut self, asked: Asked<'a>, range: Piece) -> Result<f64, Stop> {
        let quantifier = asked.studied.fold.quantifier;
        let count = asked.query.variant.piecewise.carried.len();

        let mut value = identity(quantifier);
        for Placed { piece, carries } in self.place(asked, range)?.into_iter().rev() {
            if value != -identity(quantifier) {
                let own = self.given(asked, piece, &carries[..count])?;
                value = join(quantifier, value, own);
            }
        }
        Ok(value)
    }

    /// The pieces of a range. Their carries come from a sweep over the whole window for each operator,
    /// from the end that it looks toward.
    pub fn place(&mut self, mut asked: Asked<'a>, range: Piece) -> Result<Vec<Placed>, Stop> {
        let window = &self.evaluator.window;
        let blocks = self.blocks(asked);
        let margins = asked.query.margins();

        let mut pieces = Vec::with_capacity(32);
        if window.origin < range.from {
            let before = Piece::unshared(window.origin, range.from);
            blocks.cut(before, window, margins, &mut pieces);
        }
        let first = pieces.len();
        blocks.cut(range, window, margins, &mut pieces);
        let end = pieces.len();
        if range.to <= window.end {
            let after = Piece::unshared(range.to, window.end + 1);
            blocks.cut(after, window, margins, &mut pieces);
        }

        let carries = [f64::NEG_INFINITY; MAX_CARRIES];
        let mut placed = Vec::from_iter(pieces.into_iter().map(|piece| Placed { piece, carries }));
        for (index, operator) in asked.query.variant.piecewise.carried.iter().enumerate() {
            asked.query.part = index + 1;
            for step in 1..placed.len() {
                let (own, next) = match operator.direction {
                    Direction::Future => (placed.len() - step, placed.len() - step - 1),
                    Direction::Past => (step - 1, step),
                };
                let Placed { piece, carries } = placed[own];
                placed[next].carries[index] = self.given(asked, piece, &carries[..=index])?;
            }
        }

        placed.truncate(end);
        placed.drain(..first);
        Ok(placed)
    }

    /// The value of a piece with some carries. Any after those have been set to true or false.
    fn given(&mut self, asked: Asked<'a>, piece: Piece, carries: &[f64]) -> Result<f64, Stop> {
        let Some((&carry, earlier)) = carries.split_last() else {
            return match piece.node {
                Some(node) => self.node(asked, node),
                None => self.evaluator.value(asked.query, piece),
            };
        };

        if carry > f64::NEG_INFINITY {
            let mut raised = asked;
            raised.query.carries |= 1 << earlier.len();
            let greatest = self.given(raised, piece, earlier)?;
            if greatest <= carry {
                return Ok(greatest);
            }
        }
        Ok(self.given(asked, piece, earlier)?.max(carry))
    }
}
