//! A model as a script declares it. Its terms are operands, since some are known only in the run.

use super::errors::{Errors, WELL_TYPED};
use super::models::refuse_length;
use crate::base::diagnostic::{Result, Span};
use crate::language::value::Value;
use crate::logic::{Bindable, Term};
use crate::stochastic::model::{
    Amount, Change, Constancy, Distribution, Instance, ModelBuilder, Timetable,
};

/// The place of a term or a formula among the operands.
#[derive(Clone, Copy)]
pub struct OperandIndex(pub usize);

/// The slots of the state are its species, then its actions, then its variables.
#[derive(Default)]
pub struct ModelDeclaration {
    pub name: String,
    pub parameters: Vec<ParameterDeclaration>,
    pub species: Vec<SpeciesDeclaration>,
    pub actions: Vec<ActionDeclaration>,
    /// The parameters that events assign.
    pub variables: Vec<usize>,
    pub signals: Vec<SignalDeclaration>,
    pub draws: Vec<DrawDeclaration>,
    pub reactions: Vec<ReactionDeclaration>,
    pub events: Vec<EventDeclaration>,
    pub diffusion: Vec<Change<OperandIndex>>,
}

pub struct ParameterDeclaration {
    pub name: String,
    pub default: Option<OperandIndex>,
    pub span: Span,
}

pub struct SpeciesDeclaration {
    pub name: String,
    pub constancy: Constancy,
    pub initial: OperandIndex,
    pub span: Span,
}

pub struct ActionDeclaration {
    pub name: String,
    pub span: Span,
}

/// A `let` that reads the state or the time.
pub struct SignalDeclaration {
    pub name: String,
    pub value: OperandIndex,
    pub span: Span,
}

pub struct DrawDeclaration {
    /// That of the signal which stands for it.
    pub name: String,
    pub distribution: Distribution,
    pub arguments: Vec<OperandIndex>,
    pub span: Span,
}

pub struct ReactionDeclaration {
    pub name: String,
    pub reactants: Vec<Amount>,
    pub products: Vec<Amount>,
    pub bursts: Vec<Change<OperandIndex>>,
    pub rate: OperandIndex,
    pub span: Span,
}

pub struct EventDeclaration {
    pub name: String,
    /// `at [1, 5]` has one for each time.
    pub triggers: Vec<TriggerDeclaration>,
    pub assignments: Vec<Change<OperandIndex>>,
    pub span: Span,
}

pub enum TriggerDeclaration {
    At(Timetable<OperandIndex>),
    When(OperandIndex),
}

impl OperandIndex {
    fn term(self, operands: &[Value]) -> &Term {
        operands[self.0].as_term().expect(WELL_TYPED)
    }
}

impl ModelDeclaration {
    pub(super) fn build(&self, operands: &[Value], span: Span) -> Result<Instance, Errors> {
        refuse_length(operands.iter().find_map(|operand| match operand {
            Value::Formula(formula) => formula.first_length(),
            _ => operand.as_term()?.first_length(),
        }))?;
        let mut builder = self.slots(operands);

        // A part with an error is left out, so that the others are checked too.
        let mut errors = Vec::new();
        for draw in &self.draws {
            let arguments: Vec<&Term> = draw.arguments.iter().map(|it| it.term(operands)).collect();
            let added = builder.draw(&draw.name, draw.distribution, &arguments, draw.span);
            errors.extend(added.err());
        }
        for signal in &self.signals {
            let added = match &operands[signal.value.0] {
                Value::Formula(condition) => builder.label(&signal.name, condition),
                _ => builder.named_term(&signal.name, signal.value.term(operands)),
            };
            errors.extend(added.err());
        }
        for reaction in &self.reactions {
            errors.extend(reaction.add_to(&mut builder, operands).err());
        }
        for event in &self.events {
            errors.extend(event.add_to(&mut builder, operands).err());
        }
        for diffusion in changes(&self.diffusion, operands) {
            errors.extend(builder.diffusion(&diffusion).err());
        }

        let model = builder.finish();
        errors.extend(model.check_size(span).err());
        Errors::check(errors)?;
        Ok(Instance::new(model))
    }

    fn slots(&self, operands: &[Value]) -> ModelBuilder {
        let mut builder = ModelBuilder::new(&self.name);
        for parameter in &self.parameters {
            let default = parameter.default.map(|it| it.term(operands));
            builder.parameter(&parameter.name, default, parameter.span);
        }

        for species in &self.species {
            let initial = species.initial.term(operands);
            builder.species(&species.name, initial, species.constancy, species.span);
        }
        for action in &self.actions {
            builder.action(&action.name, action.span);
        }
        for parameter in &self.variables {
            builder.variable(*parameter);
        }
        builder
    }
}

impl ReactionDeclaration {
    fn add_to(&self, builder: &mut ModelBuilder, operands: &[Value]) -> Result<()> {
        let rate = self.rate.term(operands);
        builder.reaction(&self.name, &self.reactants, &self.products, rate, self.span)?;

        let bursts = changes(&self.bursts, operands);
        bursts.iter().try_for_each(|burst| builder.burst(burst))
    }
}

impl EventDeclaration {
    fn add_to(&self, builder: &mut ModelBuilder, operands: &[Value]) -> Result<()> {
        let assignments = changes(&self.assignments, operands);
        for trigger in &self.triggers {
            let trigger = match trigger {
                TriggerDeclaration::At(timetable) => {
                    builder.timetable(&timetable.map(|it| it.term(operands)))
                }
                TriggerDeclaration::When(condition) => match &operands[condition.0] {
                    Value::Formula(condition) => builder.when(condition)?,
                    _ => unreachable!("{WELL_TYPED}"),
                },
            };
            builder.event(&self.name, trigger, &assignments, self.span)?;
        }
        Ok(())
    }
}

fn changes<'a>(declared: &[Change<OperandIndex>], operands: &'a [Value]) -> Vec<Change<&'a Term>> {
    let changes = declared.iter().map(|change| Change {
        slot: change.slot,
        term: change.term.term(operands),
    });
    changes.collect()
}
