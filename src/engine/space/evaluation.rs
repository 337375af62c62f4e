//! Works out the signals of a plan's nodes, at just the places that are needed.

use std::ops::Range;

use super::fast::Solvers;
use super::memo::{Key, Memo, Slot};
use super::operation::{Distances, Operation, Signal};
use super::plain;
use super::plan::{Kind, Node, Plan};
use super::solver::{MANY_PLACES, Task, support};
use super::stage::Inputs;
use crate::base::context::{Cancelled, Context};
use crate::base::memory::locked;
use crate::data::batch::{Fields, Spot};
use crate::engine::monitor::{Monitor, Program, Question, Step};
use crate::logic::{CoreFormula, CoreTerm, CoreTermKind, Samples, Spatial};

/// The rows of this many places are made at a time, so that they stay in the cache.
const PLACES_AT_ONCE: usize = 16;

type Signals = Result<Vec<Vec<Step>>, Cancelled>;

#[derive(Clone, Copy, PartialEq)]
pub enum Algorithms {
    Fast,
    /// Each operator by its definition, from every place and at every moment.
    Plain,
}

/// A plan, with the programs of its parts.
pub struct Compiled {
    pub context: Context,
    pub algorithms: Algorithms,
    pub plan: Plan,
    pub locals: Box<dyn Program + Send>,
    pub stages: Vec<Box<dyn Program + Send>>,
}

/// One thread's work, on one field at a time.
pub struct Evaluation<'a> {
    compiled: &'a Compiled,
    pub fields: &'a Fields,
    pub field: usize,
    pub arguments: Vec<f64>,
    local: Box<dyn Monitor<'a> + 'a>,
    solvers: Solvers,
}

impl<'a> Evaluation<'a> {
    pub fn new(compiled: &'a Compiled, fields: &'a Fields) -> Self {
        Self {
            compiled,
            fields,
            field: 0,
            arguments: Vec::new(),
            local: compiled.locals.monitor(),
            solvers: Solvers::default(),
        }
    }

    pub fn key(&self, node: usize) -> Key {
        let arguments = self.compiled.plan.nodes[node].arguments.iter();
        Key {
            field: self.field,
            node,
            arguments: arguments.map(|it| self.arguments[*it].to_bits()).collect(),
        }
    }

    /// The signal of a node at each of some places.
    pub fn signals(
        &mut self,
        memo: &Memo,
        node: usize,
        places: &[usize],
    ) -> Result<Vec<Signal>, Cancelled> {
        // A node waits only for those below it, so no two threads wait for each other.
        let slot = memo.slot(self.key(node));
        let mut slot = locked(&slot);

        let mut missing = places.to_vec();
        missing.retain(|place| !slot.signals.contains_key(place));
        if !missing.is_empty() {
            self.fill(memo, &self.compiled.plan.nodes[node], &mut slot, missing)?;
        }
        Ok(places
            .iter()
            .map(|place| slot.signals[place].clone())
            .collect())
    }

    fn fill(
        &mut self,
        memo: &Memo,
        node: &Node,
        slot: &mut Slot,
        mut places: Vec<usize>,
    ) -> Result<(), Cancelled> {
        let signals = match &node.kind {
            Kind::Local(number) => self.local(*number, node.question, &places)?,
            Kind::Stage(number, inputs) => self.stage(memo, node, *number, inputs, &places)?,
            Kind::Spatial(spatial) => {
                // Neighbours read the same places, so once some have asked it pays to answer for all.
                let count = self.fields.graph.len();
                if slot.places_read * MANY_PLACES >= count {
                    places = (0..count)
                        .filter(|it| !slot.signals.contains_key(it))
                        .collect();
                }
                self.spatial(memo, node, spatial, &places, &mut slot.places_read)?
            }
        };
        memo.keep(slot, &places, signals);
        Ok(())
    }

    fn samples(&self, place: usize, samples: &mut Samples<'a>) {
        let field = self.field;
        self.fields.view(Spot { field, place }, samples);
    }

    /// Samples whose ends and tick are those of every place.
    fn clock(&self) -> Samples<'a> {
        let mut samples = Samples::default();
        self.samples(0, &mut samples);
        samples
    }

    fn local(&mut self, number: usize, question: Question, places: &[usize]) -> Signals {
        self.local.select(number);
        set_all(&mut *self.local, &self.arguments);

        let mut samples = Samples::default();
        let mut signals = Vec::with_capacity(places.len());
        for place in places {
            self.compiled.context.checkpoint()?;
            self.samples(*place, &mut samples);
            signals.push(answer(&mut *self.local, &samples, question)?);
        }
        Ok(signals)
    }

    fn operands(
        &mut self,
        memo: &Memo,
        node: &Node,
        places: &[usize],
    ) -> Result<Vec<Vec<Signal>>, Cancelled> {
        let operands = node.operands.iter();
        operands
            .map(|operand| self.signals(memo, operand.node, places))
            .collect()
    }

    fn stage(
        &mut self,
        memo: &Memo,
        node: &Node,
        number: usize,
        inputs: &Inputs,
        places: &[usize],
    ) -> Signals {
        let operands = self.operands(memo, node, places)?;
        let clock = self.clock();

        let mut signals = Vec::with_capacity(places.len());
        for first in (0..places.len()).step_by(PLACES_AT_ONCE) {
            self.compiled.context.checkpoint()?;
            let rows = (first..places.len().min(first + PLACES_AT_ONCE)).map(|index| {
                let own: Vec<&Signal> = operands.iter().map(|all| &all[index]).collect();
                inputs.rows(&own, &clock)
            });
            let rows: Vec<_> = rows.collect();

            let mut monitor = self.compiled.stages[number].monitor();
            set_all(&mut *monitor, &self.arguments);
            for rows in &rows {
                signals.push(answer(&mut *monitor, &rows.samples(&clock), node.question)?);
            }
        }
        Ok(signals)
    }

    fn spatial(
        &mut self,
        memo: &Memo,
        node: &Node,
        spatial: &Spatial<CoreTerm, CoreFormula>,
        targets: &[usize],
        places_read: &mut usize,
    ) -> Signals {
        let context = &self.compiled.context;
        let graph = &*self.fields.graph;
        let clock = self.clock();

        let written = &spatial.distances;
        let [low, high] = [&written.low, &written.high].map(|bound| self.value(bound));
        let operation = Operation {
            graph,
            operator: spatial.operator,
            distances: Distances::new(graph, low, high, written.open),
            targets,
            positions: needed_positions(node, &clock),
            begin: 2 * clock.origin,
        };

        let places = match self.compiled.algorithms {
            Algorithms::Fast => support(context, &operation)?,
            Algorithms::Plain => (0..graph.len()).collect(),
        };
        *places_read += places.len();
        let sides = self.operands(memo, node, &places)?;

        match self.compiled.algorithms {
            Algorithms::Fast => {
                let task = Task::new(&operation, &places);
                self.solvers.apply(context, &task, node.question, &sides)
            }
            Algorithms::Plain => plain::apply(context, &operation, &sides),
        }
    }

    fn value(&self, bound: &CoreTerm) -> f64 {
        match bound.kind() {
            CoreTermKind::Parameter(argument) => self.arguments[*argument],
            _ => bound.literal().expect("a bound is a number or an argument"),
        }
    }
}

fn set_all(monitor: &mut dyn Monitor, arguments: &[f64]) {
    for (argument, value) in arguments.iter().enumerate() {
        monitor.set(argument, *value);
    }
}

/// An answer about time 0 is a signal that never changes.
fn answer<'a>(
    monitor: &mut dyn Monitor<'a>,
    samples: &Samples<'a>,
    question: Question,
) -> Result<Vec<Step>, Cancelled> {
    monitor.load(samples);
    let value = match question {
        Question::Robustness => monitor.robustness()?,
        Question::Verdict if monitor.holds()? => f64::INFINITY,
        Question::Verdict => f64::NEG_INFINITY,
        _ => return monitor.steps(question),
    };
    Ok(vec![Step::level(2 * samples.origin, value)])
}

fn needed_positions(node: &Node, clock: &Samples) -> Range<i64> {
    // Each nested window may round its bounds by half a tick, and a sum of bounds is rounded too.
    let slack = i64::from(CoreFormula::MAX_DEPTH) + (clock.end - clock.origin) / 1_000_000_000;

    let first = clock.origin + clock.tick.count(node.times.low) - slack;
    let last = clock.origin + clock.tick.count(node.times.high) + slack;
    let [first, last] = [first, last].map(|tick| tick.clamp(clock.origin, clock.end));
    2 * first..2 * last.max(first) + 1
}
