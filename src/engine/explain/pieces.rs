//! A formula's verdict and robustness over one trace, as pieces in which the verdict stays and
//! the robustness is a line.

use std::ops::Range;
use std::sync::Arc;

use super::clock::{Clock, Positions, is_between_ticks, only};
use super::joining::rejoined;
use super::piece::{Piece, Truth};
use crate::ir::Sense;
use crate::logic::Direction;

/// The pieces of one part of a trace, by its number. No two neighbours are one line with one verdict.
pub type Load = Box<dyn Fn(usize) -> Arc<Vec<Piece>> + Send + Sync>;

/// They cover the trace. Those of a long one are found again, a part at a time, as they are needed.
pub struct Pieces {
    parts: Vec<Positions>,
    load: Load,
}

impl Pieces {
    pub fn whole(pieces: Vec<Piece>) -> Self {
        let positions = pieces[0].positions.start..pieces[pieces.len() - 1].positions.end;
        let pieces = Arc::new(pieces);
        Self::in_parts(vec![positions], Box::new(move |_| pieces.clone()))
    }

    pub fn in_parts(parts: Vec<Positions>, load: Load) -> Self {
        Self { parts, load }
    }

    /// All the positions of the piece that holds a position.
    pub fn extent(&self, position: i64) -> Positions {
        let before = self.parts[0].start..position + 1;
        let after = position..self.parts[self.parts.len() - 1].end;

        let first = self.along(Direction::Past, &before).next();
        let last = self.along(Direction::Future, &after).next();
        first.map_or(position, |it| it.positions.start)
            ..last.map_or(position, |it| it.positions.end)
    }

    /// The piece that holds a position, as far as it lies in one part.
    pub fn at(&self, position: i64) -> Piece {
        let pieces = (self.load)(self.parts.partition_point(|it| it.end <= position));
        pieces[pieces.partition_point(|it| it.positions.end <= position)].clone()
    }

    pub fn truth_at(&self, position: i64, clock: Clock) -> Truth {
        let piece = self.at(position);
        if !clock.is_just_before(position) {
            return piece.truth_at(position);
        }
        Truth {
            robustness: piece.robustness_at(position + 1),
            ..piece.truth
        }
    }

    /// The pieces that meet a range, cut to it, from one of its ends to the other.
    pub fn along(&self, direction: Direction, range: &Positions) -> impl Iterator<Item = Piece> {
        let mut fragments = self.during(range);
        let mut fragments = std::iter::from_fn(move || match direction {
            Direction::Future => fragments.next(),
            Direction::Past => fragments.next_back(),
        })
        .peekable();

        std::iter::from_fn(move || {
            let mut piece = fragments.next()?;
            while self.ends_part(direction, &piece)
                && let Some(next) = fragments.peek()
                && let Some(both) = match direction {
                    Direction::Future => rejoined(&piece, next),
                    Direction::Past => rejoined(next, &piece),
                }
            {
                piece = both;
                fragments.next();
            }
            Some(piece)
        })
    }

    /// Whether another part lies just beyond a piece.
    fn ends_part(&self, direction: Direction, piece: &Piece) -> bool {
        let edge = match direction {
            Direction::Future => piece.positions.end,
            Direction::Past => piece.positions.start,
        };
        let later_parts = &self.parts[1..];
        later_parts
            .binary_search_by_key(&edge, |part| part.start)
            .is_ok()
    }

    /// The pieces that meet a range, cut to it and to the parts.
    fn during(&self, range: &Positions) -> impl DoubleEndedIterator<Item = Piece> {
        meeting(&self.parts, Clone::clone, range).flat_map(|part| {
            let part_positions = &self.parts[part];
            let range = range.start.max(part_positions.start)..range.end.min(part_positions.end);
            let pieces = (self.load)(part);

            meeting(&pieces, |it| it.positions.clone(), &range).map(move |index| {
                let Positions { start, end } = pieces[index].positions;
                pieces[index].within(start.max(range.start)..end.min(range.end))
            })
        })
    }

    pub fn ever_holds(&self, range: &Positions) -> bool {
        self.during(range).any(|piece| piece.truth.holds)
    }

    pub fn ever_fails(&self, range: &Positions) -> bool {
        self.during(range).any(|piece| !piece.truth.holds)
    }

    /// The first of the pieces in a range that are the most true.
    pub fn best(&self, range: &Positions) -> Option<Piece> {
        self.extreme(range, Sense::Max)
    }

    /// The first of the pieces in a range that are the most false.
    pub fn worst(&self, range: &Positions) -> Option<Piece> {
        self.extreme(range, Sense::Min)
    }

    fn extreme(&self, range: &Positions, sense: Sense) -> Option<Piece> {
        let pieces = self.along(Direction::Future, range);
        let extremes = pieces.map(|piece| piece.extreme(sense));
        extremes.reduce(|kept, next| {
            let beats = match sense {
                Sense::Max => next.truth > kept.truth,
                Sense::Min => next.truth < kept.truth,
            };

            // The instant at which a line gets there is plainer than the moment just before.
            let is_arrival = is_between_ticks(kept.positions.start)
                && kept.positions == only(next.positions.start - 1)
                && self.at(kept.positions.start).slopes()
                && next.truth == kept.truth;
            if beats || is_arrival { next } else { kept }
        })
    }

    /// The longest stretch within a range, around a position, over which the verdict stays the same.
    pub fn run(&self, position: i64, within: &Positions) -> Positions {
        let holds = self.at(position).truth.holds;
        let before = within.start..position;
        let after = position..within.end;

        let last_other = self.during(&before).rfind(|it| it.truth.holds != holds);
        let next_other = self.during(&after).find(|it| it.truth.holds != holds);
        let start = last_other.map_or(within.start, |piece| piece.positions.end);
        let end = next_other.map_or(within.end, |piece| piece.positions.start);
        start..end
    }
}

/// Those of some things in order whose positions meet a range.
fn meeting<T>(all: &[T], positions: fn(&T) -> Positions, range: &Positions) -> Range<usize> {
    if range.is_empty() {
        return 0..0;
    }
    let first = all.partition_point(|it| positions(it).end <= range.start);
    first..all.partition_point(|it| positions(it).start < range.end)
}
