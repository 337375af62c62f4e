//! The search along one axis, in one pass over a long trace where that can be done.
//!
//! `G p` holds from the weakest of the ranks that its pieces need. So each piece is asked about the
//! rank that those before it needed, and is searched, while it is in memory, only if it fails there.
//!
//! ```text
//! least rank of each piece     40  12  55  31  54
//! known so far                 40  40  55  55  55        two searches, and three single probes
//! ```
//!
//! `F p` is the dual. Any other formula is bisected, and each probe reads the pieces that it changes.

use super::pieces::Pieces;
use super::search::Operator;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::monitor::{ArgumentsAt, Question};
use crate::engine::search::executor::Direct;
use crate::engine::search::{bisect, gallop};
use crate::logic::{CoreFormula, CoreFormulaKind, Interval};

/// The least rank below `end` at which a formula holds, or `end`.
pub fn least_rank(
    pieces: &mut Pieces,
    formula: &CoreFormula,
    arguments: ArgumentsAt,
    end: usize,
) -> Result<usize> {
    let Some(last) = end.checked_sub(1) else {
        return Ok(0);
    };

    let ends = [arguments(0), arguments(last)];
    let moving = (0..ends[0].len()).filter(|index| ends[0][*index] != ends[1][*index]);
    let mut line = Line {
        pieces,
        arguments,
        end: end as i64,
        moving: moving.collect(),
    };
    Ok(line.least(formula, 1.0)? as usize)
}

struct Line<'a> {
    pieces: &'a mut Pieces,
    arguments: ArgumentsAt<'a>,
    end: i64,
    /// The arguments that change with the rank.
    moving: Vec<usize>,
}

impl Line<'_> {
    /// With a `sign` of -1, it is the least rank at which the formula fails.
    fn least(&mut self, formula: &CoreFormula, sign: f64) -> Result<i64> {
        match formula.kind() {
            CoreFormulaKind::Not(operand) => return self.least(operand, -sign),
            CoreFormulaKind::And(left, right) | CoreFormulaKind::Or(left, right)
                if self.moves(left) != self.moves(right) =>
            {
                let [fixed, moving] = if self.moves(left) {
                    [right, left]
                } else {
                    [left, right]
                };
                let needs_both = matches!(formula.kind(), CoreFormulaKind::And(..)) == (sign > 0.0);
                return match self.holds(fixed, sign, 0)? {
                    false if needs_both => Ok(self.end),
                    true if !needs_both => Ok(0),
                    _ => self.least(moving, sign),
                };
            }
            _ => {}
        }

        match Operator::of(formula) {
            Some(window) if formula.is_future() && self.goes_by_pieces(&window) => {
                self.by_pieces(&window, sign * window.sign())
            }
            _ => bisect(Direct::<Diagnostic>::default(), self.end, |rank| {
                self.holds(formula, sign, rank)
            }),
        }
    }

    fn moves(&self, formula: &CoreFormula) -> bool {
        self.moving.iter().any(|it| formula.mentions(*it))
    }

    fn move_to(&mut self, rank: i64) {
        self.pieces.arguments = (self.arguments)(rank as usize);
        self.pieces.begin(Question::Verdict);
    }

    fn holds(&mut self, formula: &CoreFormula, sign: f64, rank: i64) -> Result<bool> {
        self.move_to(rank);
        Ok(sign * self.pieces.value(formula)? > 0.0)
    }

    /// Not if the rank moves the window itself, or what a long window inside it finds in other pieces.
    fn goes_by_pieces(&mut self, window: &Operator) -> bool {
        let Interval { low, high, .. } = &window.interval;
        let is_moved = self
            .moving
            .iter()
            .any(|it| low.mentions(*it) || high.mentions(*it));
        if is_moved || window.search.left.is_some() {
            return false;
        }

        let count = self.pieces.boundaries.len() as i64 - 1;
        let piece_ticks = (self.pieces.end() - self.pieces.start()) / count;
        let inner = window
            .search
            .right
            .find_formulas(|it| it.interval().is_some());
        for inner in inner.into_iter().filter_map(Operator::of) {
            for rank in [0, self.end - 1] {
                self.move_to(rank);
                let is_long = self.pieces.reach(&inner).high > piece_ticks;
                if is_long && self.moving.iter().any(|it| inner.search.mentions(*it)) {
                    return false;
                }
            }
        }
        true
    }

    /// With a `sign` of 1 some piece must have a witness, and with -1 none may.
    fn by_pieces(&mut self, window: &Operator, sign: f64) -> Result<i64> {
        let executor = Direct::<Diagnostic>::default();
        self.move_to(0);
        let seen = self.pieces.seen_from_start(window);

        let end = self.end;
        let mut known = if sign > 0.0 { end } else { 0 };
        for piece in self.pieces.meeting(&seen) {
            let part = self.pieces.part_of(piece, &seen);
            let (low, high, guess) = if sign > 0.0 {
                (0, known, known)
            } else {
                (known, end, 0)
            };

            let above = gallop(executor, guess, high - low, |above| {
                self.move_to(low + above);
                Ok(sign * self.pieces.in_one_piece(&window.search, &part)? > 0.0)
            })?;
            known = low + above;
        }
        Ok(known)
    }
}
