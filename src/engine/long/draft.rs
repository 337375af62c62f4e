//! The formula for one piece of a long trace, as it is being made.
//!
//! All that differs from piece to piece is an argument, so a few programs serve them all.

use std::ops::Range;

use super::search::Search;
use crate::base::diagnostic::Span;
use crate::data::batch::LongTrace;
use crate::logic::{CoreFormula, CoreTerm, Direction, Interval, Openness, Relation, Tick};

pub struct Draft {
    /// Those of the whole formula, and then the draft's own.
    pub arguments: Vec<f64>,
    /// The ticks at which it reads the inputs.
    pub ticks: Vec<Range<i64>>,
    origin: i64,
    tick: Tick,
}

impl Draft {
    pub fn new(trace: &LongTrace, arguments: &[f64]) -> Self {
        Self {
            arguments: arguments.to_vec(),
            ticks: Vec::new(),
            origin: *trace.ticks.start(),
            tick: trace.tick(),
        }
    }

    /// An atom with this robustness. A verdict is `±inf`.
    pub fn constant(&mut self, value: f64) -> CoreFormula {
        self.argument(value)
            .compare(Relation::Greater, &number(0.0))
    }

    /// One operand until a tick is reached, on the way in some direction, and the other from there on.
    pub fn switch(
        &mut self,
        direction: Direction,
        tick: i64,
        before: &CoreFormula,
        after: &CoreFormula,
    ) -> CoreFormula {
        if before == after {
            return before.clone();
        }

        let is_reached = match direction {
            Direction::Future => self.is_from(tick, false),
            Direction::Past => self.is_from(tick, true).not(),
        };
        is_reached.not().and(before).or(&is_reached.and(after))
    }

    /// What gives at time 0 the answer of a search that walks through some ticks.
    pub fn at_time_zero(&mut self, search: Search, ticks: &Interval<i64>) -> CoreFormula {
        let direction = search.direction;
        let Some(left) = search.left else {
            let interval = Interval {
                low: self.time(ticks.low),
                high: self.time(ticks.high),
                open: ticks.open,
            };
            return Search::anywhere(Direction::Future, search.right).within(interval);
        };

        let has_begun = self.is_from(ticks.low, ticks.open.low);
        let has_ended = self.is_from(ticks.high, !ticks.open.high);
        let walk = Search {
            direction,
            left: Some(left),
            right: search.right.and(&has_begun.and(&has_ended.not())),
        };
        let until = walk.within(Interval::closed(number(0.0), number(f64::INFINITY)));

        let start = self.time(match direction {
            Direction::Future => ticks.low,
            Direction::Past => ticks.high,
        });
        Search::anywhere(Direction::Future, until).within(Interval::closed(start.clone(), start))
    }

    /// True from a tick on, or only after it.
    fn is_from(&mut self, tick: i64, is_open: bool) -> CoreFormula {
        let elapsed = Interval {
            low: self.time(tick),
            high: number(f64::INFINITY),
            open: Openness {
                low: is_open,
                high: false,
            },
        };
        let truth = CoreFormula::truth(true, Span::default());
        Search::anywhere(Direction::Past, truth).within(elapsed)
    }

    fn time(&mut self, tick: i64) -> CoreTerm {
        self.argument(self.tick.time(tick - self.origin))
    }

    fn argument(&mut self, value: f64) -> CoreTerm {
        self.arguments.push(value);
        CoreTerm::parameter(self.arguments.len() - 1, Span::default())
    }
}

fn number(value: f64) -> CoreTerm {
    CoreTerm::number(value, Span::default())
}
