//! The stretches of a window on which a formula has some verdict, counted piece by piece.
//!
//! Each stretch is counted in the piece where it starts. A piece answers for the positions after its
//! first instant, up to and with its last.

use std::ops::Range;

use super::evaluation::Stop;
use super::folding::Placed;
use super::pieces::Piece;
use super::settings::Folder;
use crate::engine::monitor::{Question, Tally};

impl Folder<'_> {
    /// The formula is the operand of a fold.
    pub fn tally(&mut self, fold: usize, within: Range<i64>, verdict: bool) -> Result<Tally, Stop> {
        let mut asked = self.ask(fold, Question::VerdictOverTime)?;
        self.spared += self.evaluator.window.ticks.len();

        let mut tally = Tally::default();
        let range = Piece::unshared(within.start / 2, within.end / 2);
        for (index, Placed { mut piece, carries }) in
            self.place(asked, range)?.into_iter().enumerate()
        {
            let bits = carries.iter().enumerate();
            asked.query.carries = bits.map(|(bit, carry)| u8::from(*carry > 0.0) << bit).sum();

            // One that holds an end of the positions depends on where they end.
            if 2 * piece.from < within.start || 2 * piece.to >= within.end {
                piece.node = None;
            }
            let key = piece.node.map(|node| (asked.kept(node), verdict));
            if let Some(known) = key.as_ref().and_then(|key| self.tallies.get(key)) {
                tally = tally.then(*known);
                continue;
            }

            let monitor = self.evaluator.load(asked.query, piece)?;
            let steps = monitor.steps(Question::VerdictOverTime)?;
            let positions = within.start.max(2 * piece.from)..within.end.min(2 * piece.to + 1);
            let own = match index == 0 || 2 * piece.from < within.start {
                true => Tally::of(&steps, positions, verdict),
                false => Tally::after_first(&steps, positions, verdict),
            };
            self.tallies.extend(key.map(|key| (key, own)));
            tally = tally.then(own);
        }
        Ok(tally)
    }
}
