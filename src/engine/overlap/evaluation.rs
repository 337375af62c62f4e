//! Runs the engine on single pieces, and keeps count of what that costs.

use std::ops::Range;

use super::pieces::{Margins, Piece};
use super::program::{Outlines, Variant};
use crate::base::context::Cancelled;
use crate::data::batch::Batch;
use crate::engine::monitor::{Limit, Monitor, Program, Question, Turn};
use crate::logic::{CoreTerm, Direction, FARTHEST, Samples, ticks};

/// A call of the engine costs about as much as reading this many rows.
const ROWS_PER_CALL: usize = 200;

/// Why a window has no answer from its pieces.
pub enum Stop {
    Cancelled,
    /// It must be asked as a whole.
    Unshared,
}

impl From<Cancelled> for Stop {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// What is asked of a piece.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub variant: &'a Variant,
    /// How far the bounded operators look.
    pub reach: Margins,
    pub part: usize,
    /// A bit for each carry that is true.
    pub carries: u8,
}

pub struct Evaluator<'a> {
    pub outlines: &'a Outlines,
    pub arguments: Vec<f64>,
    /// The work so far, in rows.
    pub spent: usize,

    pub run: Samples<'a>,
    pub window: Samples<'a>,
    ticks_per_unit: f64,
    rows_per_tick: f64,

    view: Samples<'a>,
    /// For each variant.
    monitors: Vec<Option<Box<dyn Monitor<'a> + 'a>>>,
}

impl Query<'_> {
    /// A bounded operator can read a carried one beyond the piece. So carries stand in from further
    /// out, the deeper they are. This is how far, for the operator with some index.
    fn offset(self, operator: usize, side: Direction) -> i64 {
        let reach = match side {
            Direction::Past => self.reach.back,
            Direction::Future => self.reach.ahead,
        };
        let depth = self.variant.piecewise.carried.len() - operator;
        (reach * depth as i64).min(FARTHEST)
    }

    pub fn margins(self) -> Margins {
        Margins {
            back: self.reach.back + self.offset(0, Direction::Past),
            ahead: self.reach.ahead + self.offset(0, Direction::Future),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(outlines: &'a Outlines) -> Self {
        Self {
            outlines,
            arguments: vec![0.0; outlines.core.arguments()],
            spent: 0,
            run: Samples::default(),
            window: Samples::default(),
            ticks_per_unit: 1.0,
            rows_per_tick: 1.0,
            view: Samples::default(),
            monitors: Vec::new(),
        }
    }

    /// Turns to the run that starts with a window, and gives the indices of its windows.
    pub fn start_run(&mut self, batch: &'a Batch, first: usize) -> Range<usize> {
        let members = batch.view_run(first, &mut self.run);

        let run = &self.run;
        self.ticks_per_unit = run.tick.per_unit();
        self.rows_per_tick = run.ticks.len() as f64 / (run.end - run.origin + 1) as f64;
        members
    }

    pub fn ticks(&self, bound: &CoreTerm) -> i64 {
        let length = match bound.as_part().parameter() {
            Some(argument) => Some(self.arguments[argument]),
            None => bound.literal(),
        };
        let length = length.expect("a bound is a number or an argument");
        ticks(length, self.ticks_per_unit)
    }

    /// About how many rows of the window lie in so many ticks.
    pub fn rows(&self, ticks: i64) -> usize {
        ((ticks as f64 * self.rows_per_tick) as usize).min(self.window.ticks.len())
    }

    /// The answer for a piece, as a number of which more is better for the formula.
    pub fn value(&mut self, query: Query<'a>, piece: Piece) -> Result<f64, Stop> {
        let question = query.variant.questions[query.part];
        let polarities = &self.outlines.polarities;
        let monitor = self.load(query, piece)?;

        match question {
            Question::Robustness => Ok(monitor.robustness()?),
            Question::Limit(parameter) => match monitor.limit(parameter) {
                Some(Limit {
                    turn: Turn::Threshold { value, .. },
                    ..
                }) => Ok(-polarities[parameter].sign() * value),
                _ => Err(Stop::Unshared),
            },
            _ if monitor.holds()? => Ok(f64::INFINITY),
            _ => Ok(f64::NEG_INFINITY),
        }
    }

    /// A monitor that is on a piece, with as much around it as the query reads.
    pub fn load(&mut self, query: Query<'a>, piece: Piece) -> Result<&mut dyn Monitor<'a>, Stop> {
        let Query { variant, part, .. } = query;
        let margins = query.margins();
        let around = match piece.node {
            Some(_) => &self.run,
            None => &self.window,
        };
        let view = &mut self.view;
        around.narrow(piece.from - margins.back..=piece.to + margins.ahead, view);

        // With carries, a formula has about three times as many operators.
        let piecewise = &variant.piecewise;
        let rows = view.ticks.len() * usize::from(piecewise.formula.has_signal());
        self.spent += (ROWS_PER_CALL + rows) * (1 + 2 * piecewise.carried.len().min(1));

        if self.monitors.len() <= variant.index {
            self.monitors.resize_with(variant.index + 1, || None);
        }
        let monitor = match &mut self.monitors[variant.index] {
            Some(monitor) => monitor,
            empty => {
                let program = variant.program(self.outlines).ok_or(Stop::Unshared)?;
                empty.insert(program.monitor())
            }
        };
        monitor.load(view);
        monitor.select(part);
        for (argument, value) in self.arguments.iter().enumerate() {
            monitor.set(argument, *value);
        }

        let from = piece.from - view.origin;
        let to = piece.to - view.origin;
        monitor.set(piecewise.from, from as f64 / self.ticks_per_unit);
        monitor.set(piecewise.to, to as f64 / self.ticks_per_unit);

        for (index, carried) in piecewise.carried.iter().enumerate() {
            let offset = query.offset(index, carried.direction);
            let (moment, margin) = match carried.direction {
                Direction::Future => (from + offset, view.end - piece.to - offset),
                // Nothing comes before the first piece.
                Direction::Past if piece.from == around.origin => (to - offset, -1),
                Direction::Past => (to - offset, from - offset),
            };
            monitor.set(carried.moment, moment as f64 / self.ticks_per_unit);
            monitor.set(carried.margin, margin as f64 / self.ticks_per_unit);
            monitor.set(carried.carry, f64::from(query.carries >> index & 1));
        }
        Ok(&mut **monitor)
    }
}
