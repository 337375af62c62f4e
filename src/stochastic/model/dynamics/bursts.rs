//! Updates that hold random numbers.
//!
//! A geometric number is a formula of one uniform number, so a stepper can draw it. A reaction with
//! any other only notes that it has fired, and the driver makes its updates, as it does an event's.

use std::collections::{BTreeSet, HashMap};

use super::halt::Halt;
use super::lowering::{Lowering, input, number, slots_of};
use crate::base::decimal::shortest;
use crate::base::diagnostic::Span;
use crate::logic::{CoreTerm, CoreTermKind, Function, Relation};
use crate::stochastic::model::draw::{Distribution, Draw};
use crate::stochastic::model::network::{Model, Role, Species};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::reaction::Update;
use crate::stochastic::model::state::{Setup, State};

/// The updates of an event or a reaction, as the driver makes them.
pub struct Effect {
    pub name: String,
    pub span: Span,
    updates: Vec<(Update, Species)>,
    draws: Vec<Draw>,
}

/// The reactions that the driver finishes.
pub struct Deferred {
    /// The slot that says which has just fired, from 1.
    pub fired: usize,
    effects: Vec<Effect>,
}

impl Effect {
    pub fn new(model: &Model, name: &str, updates: &[Update], span: Span) -> Self {
        let mut slots = BTreeSet::new();
        for update in updates {
            slots.append(&mut slots_of(update.count.as_part()));
        }

        // A draw's arguments read only earlier draws.
        let mut draws = Vec::new();
        for draw in model.draws.iter().rev() {
            if slots.contains(&draw.slot) {
                slots.extend(draw.arguments.iter().flat_map(|it| slots_of(it.as_part())));
                draws.insert(0, draw.clone());
            }
        }

        let updates = updates
            .iter()
            .map(|it| (it.clone(), model.species[it.species].clone()));
        Self {
            name: name.into(),
            span,
            updates: updates.collect(),
            draws,
        }
    }

    /// The new value of each slot that it changes.
    pub fn values(&self, setup: &Setup, state: &mut State) -> Result<Vec<f64>, Halt> {
        for draw in &self.draws {
            let before = Valuation::of(setup, &state.counts);
            let arguments: Vec<f64> = draw.arguments.iter().map(|it| before.value(it)).collect();
            let drawn = draw.distribution.sample(&arguments, &mut state.stream);
            state.counts[draw.slot] = drawn.ok_or_else(|| undrawable(draw, &arguments))?;
        }

        let before = Valuation::of(setup, &state.counts);
        // Adding 0 turns -0 into 0.
        Ok(self
            .updates
            .iter()
            .map(|(it, _)| before.value(&it.count) + 0.0)
            .collect())
    }

    pub fn assign(&self, values: &[f64], counts: &mut [f64]) -> Result<(), Halt> {
        for ((_, species), value) in self.updates.iter().zip(values) {
            let hint = match species.role {
                Role::Count
                    if value.fract() != 0.0 || !(0.0..=Model::MAX_COUNT).contains(value) =>
                {
                    Model::COUNT_HINT
                }
                _ if !value.is_finite() => "a variable is a finite number",
                _ => continue,
            };
            let problem = format!(
                "`{}` would take `{}` to {}",
                self.name,
                species.name,
                shortest(*value)
            );
            return Err(Halt::new(self.span, problem, hint));
        }

        for ((update, _), value) in self.updates.iter().zip(values) {
            counts[update.species] = *value;
        }
        Ok(())
    }
}

fn undrawable(draw: &Draw, arguments: &[f64]) -> Halt {
    let arguments: Vec<String> = arguments.iter().copied().map(shortest).collect();
    let problem = format!(
        "`{}({})` cannot be drawn",
        draw.distribution.name(),
        arguments.join(", ")
    );
    Halt::new(draw.span, problem, draw.distribution.domain())
}

impl Deferred {
    /// Takes the draws out of every reaction. There is none if the stepper can make them all.
    pub fn lower(lowering: &mut Lowering) -> Option<Self> {
        let mut deferred = None;
        // Only one reaction fires at a time, so all of them share their uniform numbers.
        let mut uniforms = Vec::new();

        for index in 0..lowering.model.reactions.len() {
            let reaction = &lowering.model.reactions[index];
            let effect = Effect::new(
                &lowering.model,
                &reaction.name,
                &reaction.updates,
                reaction.span,
            );
            if effect.draws.is_empty() {
                continue;
            }

            let updates = if effect
                .draws
                .iter()
                .all(|it| it.distribution == Distribution::Geometric)
            {
                while uniforms.len() < effect.draws.len() {
                    uniforms.push(lowering.model.add_hidden(Role::Uniform, effect.span));
                }
                written_out(&effect, &uniforms)
            } else {
                let deferred = deferred.get_or_insert_with(|| Self::new(lowering));
                deferred.effects.push(effect);
                vec![Update {
                    species: deferred.fired,
                    count: number(deferred.effects.len() as f64),
                }]
            };
            lowering.model.reactions[index].updates = updates;
        }
        deferred
    }

    fn new(lowering: &mut Lowering) -> Self {
        let fired = lowering.slot();
        lowering.stops.push(input(fired).flag());
        Self {
            fired,
            effects: Vec::new(),
        }
    }

    /// Makes the updates of the reaction that has just fired, and says whether there is one.
    pub fn finish(&self, setup: &Setup, state: &mut State) -> Result<bool, Halt> {
        let fired = std::mem::take(&mut state.counts[self.fired]) as usize;
        let Some(index) = fired.checked_sub(1) else {
            return Ok(false);
        };

        let effect = &self.effects[index];
        let values = effect.values(setup, state)?;
        effect.assign(&values, &mut state.counts)?;
        Ok(true)
    }
}

/// The updates of an effect whose draws are all geometric.
fn written_out(effect: &Effect, uniforms: &[usize]) -> Vec<Update> {
    let mut formulas = HashMap::new();
    for (draw, uniform) in effect.draws.iter().zip(uniforms) {
        let mean = with_draws(&draw.arguments[0], &formulas);
        formulas.insert(draw.slot, geometric(&mean, &input(*uniform)));
    }

    let updates = effect.updates.iter().map(|(update, _)| Update {
        species: update.species,
        count: with_draws(&update.count, &formulas),
    });
    updates.collect()
}

fn with_draws(term: &CoreTerm, formulas: &HashMap<usize, CoreTerm>) -> CoreTerm {
    term.replace_terms(|part| match part.kind() {
        CoreTermKind::Input(slot) => formulas.get(slot).cloned(),
        _ => None,
    })
}

/// `floor(-log(1 - u) / log(1 + 1 / mean))`, or NaN if the mean is negative.
fn geometric(mean: &CoreTerm, uniform: &CoreTerm) -> CoreTerm {
    use Function::{Abs, Add, Divide, Floor, Log, Subtract};

    let one = number(1.0);
    let exponential = one.binary(Subtract, uniform).unary(Log).unary(Abs);
    let decay = one.binary(Add, &one.binary(Divide, mean)).unary(Log);
    let is_mean = mean.compare(Relation::AtLeast, &number(0.0));
    let decay = CoreTerm::choice(&is_mean, &decay, &number(f64::NAN));
    exponential.binary(Divide, &decay).unary(Floor)
}
