//! Where each part of a formula is sure to hold, and where it still may, on a run so far.
//!
//! The first set takes every condition to fail from now on, and the second takes it to hold. At
//! time 7, with p true since 4:
//!
//! ```text
//!               sure      possible
//! p             [4, 7)    [4, end]
//! G[0, 2] p     [4, 5)    [4, end]
//! G[0, 5] p     nowhere   [4, end]
//! ```
//!
//! An outermost until keeps its place, so a run's past is looked at only while it can still matter.

use std::ops::Range;

use super::formula::{Node, TrackedFormula, Until};
use super::stretches::Stretches;
use super::tracker::{Settled, Tracker};
use crate::logic::Direction;

#[derive(Clone, Debug, Default)]
pub struct Verdicts {
    /// The ticks that were asked for. The sets have no others.
    ticks: Range<i64>,
    sure: Stretches,
    possible: Stretches,
}

/// Whether a node is asked for at one tick all through the run, or within another's window.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outermost,
    Nested,
}

impl Verdicts {
    pub fn at(&self, tick: i64) -> Option<bool> {
        match (self.sure.around(tick), self.possible.around(tick)) {
            (Some(_), _) => Some(true),
            (None, Some(_)) => None,
            (None, None) => Some(false),
        }
    }

    /// The first tick from this one on whose verdict is not settled.
    pub fn first_open(&self, mut tick: i64) -> Option<i64> {
        loop {
            let possible = self.possible.first_inside(tick)?;
            tick = self.sure.first_outside(possible);
            if tick == possible {
                return Some(tick);
            }
        }
    }

    fn set(&mut self, verdict: Option<bool>) {
        self.sure.clear();
        self.possible.clear();
        if verdict == Some(true) {
            self.sure.push(self.ticks.clone());
        }
        if verdict != Some(false) {
            self.possible.push(self.ticks.clone());
        }
    }
}

pub struct Evaluation<'a> {
    pub formula: &'a TrackedFormula,
    pub tracker: &'a mut Tracker,
    /// One for each node.
    pub verdicts: &'a mut [Verdicts],
}

impl Evaluation<'_> {
    pub fn run(&mut self) {
        self.evaluate(self.formula.root(), 0..1, Place::Outermost);
    }

    /// Whether a node that is no other's operand is sure to hold.
    pub fn holds(&mut self, root: usize) -> bool {
        self.evaluate(root, 0..1, Place::Outermost);
        self.verdicts[root].at(0) == Some(true)
    }

    fn evaluate(&mut self, node: usize, ticks: Range<i64>, place: Place) {
        let mut own = std::mem::take(&mut self.verdicts[node]);
        own.ticks = ticks.clone();
        own.set(Some(false));

        match self.formula.nodes[node] {
            Node::True => own.set(Some(true)),
            Node::Condition(condition) => self.condition(condition, &mut own),
            Node::Not(operand) => {
                self.evaluate(operand, ticks.clone(), place);
                let operand = &self.verdicts[operand];
                own.sure.push_complement(&operand.possible, &ticks);
                own.possible.push_complement(&operand.sure, &ticks);
            }
            Node::And(left, right) => {
                self.evaluate(left, ticks.clone(), place);
                self.evaluate(right, ticks, place);
                let [left, right] = [left, right].map(|it| &self.verdicts[it]);
                own.sure.push_intersection(&left.sure, &right.sure);
                own.possible
                    .push_intersection(&left.possible, &right.possible);
            }
            Node::Shift { operand, by } => {
                self.evaluate(operand, ticks.start + by..ticks.end + by, place);
                let operand = &self.verdicts[operand];
                for stretch in operand.sure.iter() {
                    own.sure.push(stretch.start - by..stretch.end - by);
                }
                for stretch in operand.possible.iter() {
                    own.possible.push(stretch.start - by..stretch.end - by);
                }
            }
            Node::Until(until)
                if place == Place::Outermost && until.direction == Direction::Future =>
            {
                let verdict = self.outermost_until(node, until, &mut own);
                own.ticks = ticks;
                own.set(verdict);
            }
            Node::Until(until) => self.until(until, &mut own),
        }
        self.verdicts[node] = own;
    }

    fn condition(&mut self, condition: usize, own: &mut Verdicts) {
        let is_over = self.tracker.now > self.formula.clock.end;
        let unknown_from = if is_over { i64::MAX } else { self.tracker.now };

        // No later evaluation asks for earlier ticks.
        let held = &mut self.tracker.held[condition];
        held.forget_before(own.ticks.start);
        for stretch in held.iter() {
            let known = stretch.start..stretch.end.min(unknown_from);
            own.sure.push_within(known.clone(), &own.ticks);
            own.possible.push_within(known, &own.ticks);
        }
        own.possible.push_within(unknown_from..i64::MAX, &own.ticks);
    }

    /// `own` is only room to work in.
    fn outermost_until(&mut self, node: usize, until: Until, own: &mut Verdicts) -> Option<bool> {
        let deadline = own.ticks.start + until.width;
        let start = match self.tracker.settled[node] {
            Settled::Before(tick) => tick.max(own.ticks.start),
            Settled::Verdict(verdict) => return Some(verdict),
        };

        own.ticks = start..start + 1;
        let width = deadline - start;
        self.until(Until { width, ..until }, own);

        let verdict = own.at(start);
        self.tracker.settled[node] = match verdict {
            Some(verdict) => Settled::Verdict(verdict),
            None => {
                let lasted = self.verdicts[until.left].sure.first_outside(start);
                let chance = self.verdicts[until.right].possible.first_inside(start);
                Settled::Before(lasted.min(chance.unwrap_or(start)))
            }
        };
        verdict
    }

    fn until(&mut self, until: Until, own: &mut Verdicts) {
        let Range { start, end } = own.ticks;
        let window = match until.direction {
            Direction::Future => start..end + until.width,
            Direction::Past => start - until.width..end,
        };
        let within_run = window.start.max(0)..window.end.min(self.formula.clock.end + 1);
        self.evaluate(until.left, window, Place::Nested);
        self.evaluate(until.right, within_run, Place::Nested);

        let [left, right] = [until.left, until.right].map(|it| &self.verdicts[it]);
        for goal in right.sure.iter() {
            let stretch = reaching(until, &left.sure, goal);
            own.sure.push_within(stretch, &own.ticks);
        }
        for goal in right.possible.iter() {
            let stretch = reaching(until, &left.possible, goal);
            own.possible.push_within(stretch, &own.ticks);
        }
    }
}

/// The ticks at which an until holds for the sake of one stretch of its right side.
fn reaching(until: Until, left: &Stretches, goal: Range<i64>) -> Range<i64> {
    match until.direction {
        Direction::Future => {
            let lasted_from = left
                .around(goal.start - 1)
                .map_or(goal.start, |it| it.start);
            lasted_from.max(goal.start - until.width)..goal.end
        }
        Direction::Past => goal.start..left.first_outside(goal.end).min(goal.end + until.width),
    }
}
