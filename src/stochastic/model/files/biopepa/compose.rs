//! A Bio-PEPA file as a model. The file lists each species' reactions, and a model lists each
//! reaction's species.
//!
//! ```text
//! S = convert << S;
//! P = convert >> P;       convert: S + E -> P + E
//! E = convert (+) E;
//! ```

use std::collections::HashMap;

use super::syntax::{File, Role};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::stochastic::model::files::expression::Definition;
use crate::stochastic::model::files::language::Language;
use crate::stochastic::model::files::laws::Participants;
use crate::stochastic::model::files::lowering::Lowering;
use crate::stochastic::model::files::scope::{Meaning, defined_twice};
use crate::stochastic::model::files::tokens::Token;
use crate::stochastic::model::files::value::Type;
use crate::stochastic::model::limits::past_limit;
use crate::stochastic::model::network::{self, Model, Species};
use crate::stochastic::model::reaction::{Amount, Reaction};

pub fn compose<'a>(file: &'a File<'a>) -> Result<Model> {
    let mut lowering = Lowering::new(Language::BioPepa);
    let participants = declare_species(file, &mut lowering)?;

    // A variable may read one that is defined after it.
    for variable in &file.variables {
        let meaning = Meaning::Variable(&variable.value);
        lowering.scope.declare(variable.name, meaning)?;
    }
    for variable in &file.variables {
        lowering.resolve(variable.name)?;
    }

    let mut model = Model::default();
    for count in &file.counts {
        model.species.push(species(count, &mut lowering)?);
    }
    for (law, participants) in file.laws.iter().zip(participants) {
        let reaction = reaction(law, participants, &mut lowering)?;
        model.reactions.push(reaction);
    }
    model.parameters = lowering.parameters;
    Ok(model)
}

/// Declares the species, and gives those that take part in each law's reaction.
fn declare_species<'a>(file: &File<'a>, lowering: &mut Lowering<'a>) -> Result<Vec<Participants>> {
    // The model's species come in the order of their counts, and not of their definitions.
    let laws = indices(&file.laws, Model::MAX_REACTIONS, "reactions")?;
    let counts = indices(&file.counts, Model::MAX_SPECIES, "species")?;

    let mut participants = vec![Participants::default(); file.laws.len()];
    for component in &file.components {
        let Some(&species) = counts.get(component.name.text) else {
            return Err(error_about(component.name, "has no initial count"));
        };
        let meaning = Meaning::Species(species, Type::Int);
        lowering.scope.declare(component.name, meaning)?;

        for prefix in &component.prefixes {
            let Some(&law) = laws.get(prefix.reaction.text) else {
                return Err(error_about(prefix.reaction, "has no kinetic law"));
            };

            // A species is added everywhere before the next one is, so a repeat is the last.
            let amounts = in_role(&mut participants[law], prefix.role);
            if amounts.last().is_some_and(|last| last.species == species) {
                let problem = "has this species in this role already";
                return Err(error_about(prefix.reaction, problem));
            }

            lowering.spend(1, prefix.reaction.span)?;
            amounts.push(Amount {
                species,
                coefficient: prefix.coefficient,
            });
        }
    }
    Ok(participants)
}

fn in_role(participants: &mut Participants, role: Role) -> &mut Vec<Amount> {
    match role {
        Role::Reactant => &mut participants.reactants,
        Role::Product => &mut participants.products,
        Role::Activator => &mut participants.activators,
        Role::Inhibitor => &mut participants.inhibitors,
        Role::Modifier => &mut participants.modifiers,
    }
}

/// The index of each of some definitions, by its name.
fn indices<'a>(
    definitions: &[Definition<'a>],
    limit: usize,
    what: &str,
) -> Result<HashMap<&'a str, usize>> {
    let mut indices = HashMap::new();
    for (index, Definition { name, .. }) in definitions.iter().enumerate() {
        if index == limit {
            return Err(past_limit(name.span, limit, what));
        }
        if let Some(first) = indices.insert(name.text, index) {
            return Err(defined_twice(*name, definitions[first].name.span));
        }
    }
    Ok(indices)
}

fn species<'a>(count: &Definition<'a>, lowering: &mut Lowering<'a>) -> Result<Species> {
    if !lowering.scope.is_species(count.name.text) {
        return Err(error_about(count.name, "is not defined as a species"));
    }
    Ok(Species {
        name: count.name.text.into(),
        role: network::Role::Count,
        boolean: false,
        initial: lowering.constant(&count.value, Type::Int)?,
        range: None,
        span: count.name.span.to(count.value.span),
    })
}

fn reaction<'a>(
    law: &Definition<'a>,
    participants: Participants,
    lowering: &mut Lowering<'a>,
) -> Result<Reaction> {
    if participants.is_empty() {
        let problem = "has a kinetic law, but no species takes part in it";
        return Err(error_about(law.name, problem));
    }

    // An activator must be there, and is given back.
    let reactants = [&participants.reactants[..], &participants.activators].concat();
    let products = [&participants.products[..], &participants.activators].concat();

    // `fMA` and `fMM` are written out from these.
    lowering.reaction = Some(participants);
    let rate = lowering.number(&law.value)?;
    let name = law.name.text.into();
    let span = law.name.span.to(law.value.span);
    Ok(Reaction::of_species(
        name, &reactants, &products, rate, span,
    ))
}

fn error_about(name: Token, problem: &str) -> Diagnostic {
    Diagnostic::error(name.span, format!("`{}` {problem}", name.text))
}
