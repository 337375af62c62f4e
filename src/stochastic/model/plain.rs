//! Gillespie's direct method as it is defined: the plain twin of the generated simulator.
//!
//! The wait for the next event is exponential, at the sum of all rates. Which reaction it is follows
//! from where a uniform share of that sum falls among the running sums (Gillespie, Exact Stochastic
//! Simulation of Coupled Chemical Reactions, 1977).
//!
//! ```text
//! rates          2   1   5
//! running sums   2   3   8
//! exponential 0.4    the event comes after 0.4 / 8 = 0.05
//! uniform 0.3        0.3 × 8 = 2.4 lies between 2 and 3, so the second reaction fires
//! ```

use super::network::{Model, Role};
use super::random::Stream;
use super::reaction::{Reaction, Update};
use super::state::{Goal, Paths, Recipe, Setup, State, Stop};
use crate::base::context::{Cancelled, Context};
use crate::logic::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Literal};

/// Why a step cannot be taken.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// A reaction's rate is negative, infinite or NaN.
    Rate { reaction: usize, rate: f64 },
    /// The sum of the rates is infinite.
    Overflow,
    /// An update would take a species out of its range.
    Range {
        reaction: usize,
        species: usize,
        count: f64,
        ends: [f64; 2],
    },
}

/// The numbers that a model's terms read.
#[derive(Clone, Copy, Default)]
pub struct Valuation<'a> {
    pub parameters: &'a [f64],
    pub counts: &'a [f64],
}

impl<'a> Valuation<'a> {
    pub fn of(setup: &'a Setup, counts: &'a [f64]) -> Self {
        Self {
            parameters: &setup.values.parameters,
            counts,
        }
    }

    pub fn value(self, term: &CoreTerm) -> f64 {
        match term.kind() {
            CoreTermKind::Number(Literal(value)) => *value,
            CoreTermKind::Parameter(index) => self.parameters[*index],
            CoreTermKind::Input(species) => self.counts[*species],
            CoreTermKind::Unary(function, operand) => function.apply(self.value(operand), 0.0),
            CoreTermKind::Binary(function, left, right) => {
                function.apply(self.value(left), self.value(right))
            }
            CoreTermKind::If(choice) if self.holds(&choice.condition) => self.value(&choice.then),
            CoreTermKind::If(choice) => self.value(&choice.otherwise),
            // A state has no past and no future.
            CoreTermKind::Line(..) | CoreTermKind::Initial(_) | CoreTermKind::Final(_) => f64::NAN,
        }
    }

    /// A comparison with NaN is false.
    pub fn holds(self, condition: &CoreFormula) -> bool {
        match condition.kind() {
            CoreFormulaKind::Truth(truth) => *truth,
            CoreFormulaKind::Flag(term) => self.value(term) != 0.0,
            CoreFormulaKind::Compare(relation, left, right) => {
                relation.holds(self.value(left), self.value(right))
            }
            CoreFormulaKind::Not(operand) => !self.holds(operand),
            CoreFormulaKind::And(left, right) => self.holds(left) && self.holds(right),
            CoreFormulaKind::Or(left, right) => self.holds(left) || self.holds(right),
            // A rate has no temporal operator.
            _ => false,
        }
    }

    pub fn rate(self, reaction: &Reaction) -> f64 {
        // Where the guard fails, the rate may well be NaN.
        if self.holds(&reaction.guard) {
            self.value(&reaction.rate)
        } else {
            0.0
        }
    }
}

/// Takes events up to a goal within the run, and records them.
pub fn advance(
    context: &Context,
    recipe: &Recipe,
    setup: &Setup,
    state: &mut State,
    paths: &mut Paths,
    goal: Goal,
) -> Result<Stop, Cancelled> {
    for _ in 0..goal.events {
        context.checkpoint()?;
        let next = match step(&recipe.model, setup, state, goal.tick) {
            Ok(Some(next)) => next,
            Ok(None) => return Ok(Stop::Ended),
            // Generated code cannot say why, so the cause is worked out later for both.
            Err(_) => return Ok(Stop::Faulted),
        };

        record(recipe, Valuation::of(setup, &next.counts), next.tick, paths);
        *state = next;
    }
    Ok(Stop::Paused)
}

/// Adds the row of a state, if it is wanted or says something new.
pub fn record(recipe: &Recipe, state: Valuation, tick: i64, paths: &mut Paths) {
    paths.push(tick, |column| state.value(&recipe.recorded[column]));

    let last = paths.rows - 1;
    if !recipe.every_event && paths.columns.iter().all(|it| it[last] == it[last - 1]) {
        paths.rows = last;
    }
}

/// The state after the next event, unless that comes after the tick `until`.
pub fn step(
    model: &Model,
    setup: &Setup,
    state: &State,
    until: i64,
) -> Result<Option<State>, Fault> {
    let valuation = Valuation::of(setup, &state.counts);
    let sums = running_sums(model, valuation)?;
    let total = sums.last().copied().unwrap_or(0.0);

    // The draws are made on a copy, so a step that is not taken leaves the state as it was.
    let mut stream = state.stream;
    let time = state.time + stream.exponential() * setup.clock.ticks_per_unit / total;
    let tick = (time.round_ties_even() as i64).max(state.tick + 1);
    if total == 0.0 || time > until as f64 || tick > until {
        return Ok(None);
    }

    // Rounding can bring the target up to the total itself.
    let target = stream.uniform() * total;
    let reaction = sums.partition_point(|sum| *sum <= target);
    let mut before = state.counts.clone();
    fill_scratch(model, setup, &mut before, &mut stream, time);
    let before = Valuation::of(setup, &before);
    let counts = fire(model, reaction.min(sums.len() - 1), before)?;
    Ok(Some(State {
        counts,
        stream,
        time,
        tick,
        events: state.events + 1,
    }))
}

/// Fills the slots that only updates read. `time` is that of the event, in ticks and unrounded.
pub fn fill_scratch(
    model: &Model,
    setup: &Setup,
    counts: &mut [f64],
    stream: &mut Stream,
    time: f64,
) {
    for (slot, role) in model.scratch() {
        counts[slot] = match role {
            Role::Time => time / setup.clock.ticks_per_unit,
            _ => stream.uniform(),
        };
    }
}

fn running_sums(model: &Model, valuation: Valuation) -> Result<Vec<f64>, Fault> {
    let mut sums = Vec::with_capacity(model.reactions.len());
    let mut total = 0.0;
    for (index, reaction) in model.reactions.iter().enumerate() {
        let rate = valuation.rate(reaction);
        if !(0.0..f64::INFINITY).contains(&rate) {
            return Err(Fault::Rate {
                reaction: index,
                rate,
            });
        }
        total += rate;
        sums.push(total);
    }

    if total == f64::INFINITY {
        return Err(Fault::Overflow);
    }
    Ok(sums)
}

/// The counts after a reaction. All of its updates read the counts from before.
pub fn fire(model: &Model, reaction: usize, before: Valuation) -> Result<Vec<f64>, Fault> {
    let mut counts = before.counts.to_vec();
    for update in &model.reactions[reaction].updates {
        counts[update.species] = new_count(model, reaction, update, before)?;
    }
    Ok(counts)
}

/// The count that one update of a reaction gives.
pub fn new_count(
    model: &Model,
    reaction: usize,
    update: &Update,
    before: Valuation,
) -> Result<f64, Fault> {
    let species = update.species;
    let count = before.value(&update.count);
    let Some(range) = &model.species[species].range else {
        return Ok(count);
    };

    let ends = range.each_ref().map(|end| before.value(end));
    if !(ends[0]..=ends[1]).contains(&count) || count.floor() != count {
        return Err(Fault::Range {
            reaction,
            species,
            count,
            ends,
        });
    }
    Ok(count)
}
