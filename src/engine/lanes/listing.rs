//! Works out which levels meet, for one clock and one value of each bound.
//!
//! A window is the best of a suffix of one run of cells and a prefix of the next (van Herk, 1992; Gil and
//! Werman, 1993), so its cost does not depend on its length.

use std::ops::Range;

use super::formula::{Formula, Node};
use super::windows::{Clock, Side, View};
use crate::ir::Sense;
use crate::logic::Direction;

/// A level's place in the list. The first two always and never hold.
pub type Slot = u32;

pub fn top(sense: Sense) -> Slot {
    match sense {
        Sense::Max => 0,
        Sense::Min => 1,
    }
}

/// A level from a position until the next cell's.
#[derive(Clone, Copy)]
struct Cell {
    start: i32,
    slot: Slot,
}

/// Each step fills the next slots.
pub enum Step {
    /// A level for each row.
    Atom(usize),
    /// The better of each pair.
    Pairs(Sense, Vec<[Slot; 2]>),
    /// The best of each prefix.
    Run(Sense, Vec<Slot>),
    /// One level: the best of the worse of each pair.
    Reduce(Sense, Vec<[Slot; 2]>),
    /// `max(q, min(p, carry))` for each `[p, q]`, where the carry is the last result.
    Until(Sense, Vec<[Slot; 2]>),
}

impl Cell {
    fn first(slot: Slot) -> Self {
        Self { start: 0, slot }
    }
}

/// Positions, each with the two slots that count from there on.
#[derive(Default)]
struct Paired {
    starts: Vec<i32>,
    pairs: Vec<[Slot; 2]>,
}

impl Paired {
    fn of(left: &[Cell], right: &[Cell]) -> Self {
        let mut starts = Vec::from_iter(left.iter().chain(right).map(|cell| cell.start));
        starts.sort();
        starts.dedup();

        let mut sides = [left, right];
        let mut pairs = Vec::with_capacity(starts.len());
        for start in &starts {
            for side in &mut sides {
                if side.get(1).is_some_and(|next| next.start == *start) {
                    *side = &side[1..];
                }
            }
            pairs.push(sides.map(|side| side[0].slot));
        }
        Self { starts, pairs }
    }
}

fn cells(starts: &[i32], slots: impl IntoIterator<Item = Slot>) -> Vec<Cell> {
    let cells = starts.iter().zip(slots);
    cells.map(|(&start, slot)| Cell { start, slot }).collect()
}

/// The steps so far.
pub struct List {
    pub steps: Vec<Step>,
    pub slots: Slot,
    /// The position after the last.
    end: i32,
}

impl List {
    /// A formula's steps, the last of which leaves its level. `point` has the ranks of the bounds.
    pub fn new(formula: &Formula, clock: &Clock, point: &[i32]) -> Self {
        let mut list = List {
            steps: Vec::new(),
            slots: 2,
            end: clock.end(),
        };

        let mut signals: Vec<Vec<Cell>> = Vec::new();
        for node in &formula.nodes {
            let mut cells = match node {
                Node::Atom(atom) => list.atom(*atom, clock),
                Node::Constant(sense) => vec![Cell::first(top(*sense))],
                Node::Merge(sense, left, right) | Node::Combine(sense, left, right) => {
                    list.merge(*sense, &signals[*left], &signals[*right])
                }
                Node::Window(sense, window, input) => {
                    let view = clock.view(window, |axis| point[axis]);
                    list.window(*sense, view, &signals[*input])
                }
                Node::Pulse(sense, window) => {
                    let view = clock.view(window, |axis| point[axis]);
                    let later = Cell {
                        start: 1,
                        slot: top(sense.dual()),
                    };
                    list.window(*sense, view, &[Cell::first(top(*sense)), later])
                }
                Node::Until(sense, direction, p, q) => {
                    list.until(*sense, *direction, &signals[*p], &signals[*q])
                }
                Node::Reduce(sense, input, demand) => {
                    let mut pairs = Paired::of(&signals[*input], &signals[*demand]).pairs;
                    pairs.retain(|pair| !pair.contains(&top(sense.dual())));
                    vec![Cell::first(list.push_one(Step::Reduce(*sense, pairs)))]
                }
            };
            cells.dedup_by_key(|cell| cell.slot);
            signals.push(cells);
        }

        // The copy gives the verdict the last slot, whichever it was in.
        list.push_one(Step::Run(
            Sense::Max,
            vec![signals[formula.verdict()][0].slot],
        ));
        list
    }

    fn push(&mut self, count: usize, step: Step) -> Range<Slot> {
        let first = self.slots;
        if count > 0 {
            self.steps.push(step);
            self.slots += count as Slot;
        }
        first..self.slots
    }

    fn push_one(&mut self, step: Step) -> Slot {
        self.push(1, step).start
    }

    fn atom(&mut self, atom: usize, clock: &Clock) -> Vec<Cell> {
        cells(&clock.positions, self.push(clock.rows(), Step::Atom(atom)))
    }

    /// The better of each pair. Only what is not plain to see is computed.
    fn better(&mut self, sense: Sense, pairs: &[[Slot; 2]]) -> Vec<Slot> {
        let mut computed = Vec::new();
        let mut slots = Vec::with_capacity(pairs.len());
        for &[a, b] in pairs {
            slots.push(if a == b || a == top(sense) || b == top(sense.dual()) {
                a
            } else if b == top(sense) || a == top(sense.dual()) {
                b
            } else {
                computed.push([a, b]);
                self.slots + computed.len() as Slot - 1
            });
        }

        self.push(computed.len(), Step::Pairs(sense, computed));
        slots
    }

    /// The best of each prefix of some cells, from the empty one on.
    fn run<'c>(&mut self, sense: Sense, cells: impl Iterator<Item = &'c Cell>) -> Vec<Slot> {
        let mut computed = Vec::new();
        let mut best = top(sense.dual());
        let mut slots = vec![best];
        for &Cell { slot, .. } in cells {
            if best == top(sense.dual()) || slot == top(sense) {
                best = slot;
            } else if best != top(sense) && slot != top(sense.dual()) {
                if computed.is_empty() {
                    computed.push(best);
                }
                best = self.slots + computed.len() as Slot;
                computed.push(slot);
            }
            slots.push(best);
        }

        self.push(computed.len(), Step::Run(sense, computed));
        slots
    }

    fn merge(&mut self, sense: Sense, left: &[Cell], right: &[Cell]) -> Vec<Cell> {
        let Paired { starts, pairs } = Paired::of(left, right);
        cells(&starts, self.better(sense, &pairs))
    }

    fn window(&mut self, sense: Sense, view: View, input: &[Cell]) -> Vec<Cell> {
        if view.is_void {
            return vec![Cell::first(top(sense.dual()))];
        }

        // Where each cell comes into view, and where it leaves.
        let ends = input[1..].iter().map(|cell| cell.start).chain([self.end]);
        let entries = Vec::from_iter(input.iter().map(|cell| view.moved(Side::Start, cell.start)));
        let exits = Vec::from_iter(ends.map(|end| view.moved(Side::End, end)));

        let mut starts = [&[0], &entries[..], &exits[..]].concat();
        starts.retain(|start| (0..self.end).contains(start));
        starts.sort();
        starts.dedup();

        let seen = starts.iter().map(|start| {
            let first = exits.partition_point(|exit| exit <= start);
            first..entries.partition_point(|entry| entry <= start).max(first)
        });
        let pairs = self.halves(sense, input, &Vec::from_iter(seen));
        cells(&starts, self.better(sense, &pairs))
    }

    /// For each of some ranges that only move on, the best of its cells before a divide and after it.
    fn halves(
        &mut self,
        sense: Sense,
        input: &[Cell],
        mut ranges: &[Range<usize>],
    ) -> Vec<[Slot; 2]> {
        let mut pairs = Vec::with_capacity(ranges.len());
        while let Some(first) = ranges.first() {
            let divide = first.end;
            let (across, later) = ranges.split_at(ranges.partition_point(|it| it.start <= divide));
            let end = across[across.len() - 1].end;

            let suffixes = self.run(sense, input[first.start..divide].iter().rev());
            let prefixes = self.run(sense, input[divide..end].iter());
            for range in across {
                pairs.push([suffixes[divide - range.start], prefixes[range.end - divide]]);
            }
            ranges = later;
        }
        pairs
    }

    fn until(&mut self, sense: Sense, direction: Direction, p: &[Cell], q: &[Cell]) -> Vec<Cell> {
        let Paired { starts, pairs } = Paired::of(p, q);

        // A witness inside an open stretch needs the left side on part of that same stretch.
        let mut lefts = Vec::from_iter(pairs.iter().map(|[p, _]| [*p; 2]));
        for later in 1..starts.len() {
            let is_instant = starts[later] % 2 == 0;
            match direction {
                Direction::Future if !is_instant => lefts[later - 1][1] = pairs[later][0],
                Direction::Past if is_instant => lefts[later][1] = pairs[later - 1][0],
                _ => {}
            }
        }

        let lefts = self.better(sense.dual(), &lefts);
        let mut pairs = Vec::from_iter(lefts.iter().zip(&pairs).map(|(p, [_, q])| [*p, *q]));
        if direction == Direction::Past {
            return cells(&starts, self.push(pairs.len(), Step::Until(sense, pairs)));
        }

        pairs.reverse();
        cells(
            &starts,
            self.push(pairs.len(), Step::Until(sense, pairs)).rev(),
        )
    }
}
