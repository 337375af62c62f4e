//! The reactions of an SBML model.
//!
//! The law of a reversible reaction is its net rate, but a Markov chain needs the rate of each way.
//! They are read off the law where it is a difference, times or over anything:
//!
//! ```text
//! A + B <-> C     cell * (kf * A * B - kr * C)     gives cell * kf * A * B, and back cell * kr * C
//! 2 A <-> C       k * A * (A - 1)                  is left whole, since the `1` reads no product
//! ```

use std::collections::BTreeMap;

use super::element::Element;
use super::symbols::{Phase, Symbols, stoichiometry};
use crate::base::decimal::shortest;
use crate::base::diagnostic::Result;
use crate::logic::{CoreTerm, CoreTermKind, Function};
use crate::stochastic::model::network::Model;
use crate::stochastic::model::reaction::{Amount, Reaction};

/// The two rates whose difference is a law.
struct Ways {
    forward: CoreTerm,
    backward: CoreTerm,
}

/// The species that a reaction makes and uses up, on balance.
struct Balance {
    made: Vec<usize>,
    used: Vec<usize>,
}

/// Whether reactions leave a species as it is. They do not need it either.
pub fn is_fixed(species: Element) -> Result<bool> {
    Ok(species.truth("boundaryCondition", false)? || species.truth("constant", false)?)
}

pub fn add_reaction<'a>(symbols: &mut Symbols<'a>, element: Element<'a>) -> Result<()> {
    element.allow_only(&[
        "listOfReactants",
        "listOfProducts",
        "listOfModifiers",
        "kineticLaw",
    ])?;
    if element.truth("fast", false)? {
        let hint = "give it its true rates, and let `abstract` take it out";
        return Err(element.unsupported("fast reactions").hint(hint));
    }

    let name = element.required("id")?;
    let span = element.span();
    let reactants = side(symbols, element, "listOfReactants")?;
    let products = side(symbols, element, "listOfProducts")?;
    let law = symbols.term(element, Phase::Run)?;

    let ways = match element.truth("reversible", true)? {
        true => Balance::of(&reactants, &products).split(&law),
        false => None,
    };
    let forward = ways.as_ref().map_or(law, |ways| ways.forward.clone());
    let reactions = &mut symbols.model.reactions;
    reactions.push(Reaction::of_species(
        name.into(),
        &reactants,
        &products,
        forward,
        span,
    ));
    if let Some(Ways { backward, .. }) = ways {
        let name = format!("{name}, backwards");
        reactions.push(Reaction::of_species(
            name, &products, &reactants, backward, span,
        ));
    }
    Ok(())
}

fn side<'a>(symbols: &Symbols<'a>, reaction: Element<'a>, list: &str) -> Result<Vec<Amount>> {
    let mut totals = BTreeMap::new();
    for reference in reaction.list(list, "speciesReference")? {
        let species = symbols.document.find(reference, "species")?;
        let coefficient = stoichiometry(reference)?;
        if is_fixed(species)? || coefficient == 0.0 {
            continue;
        }

        let name = species.required("id")?;
        let Some(slot) = symbols.slots.get(name) else {
            let message = format!("`{name}` has an assignment rule, so no reaction can change it");
            return Err(reference.error(message).hint("make it a boundary species"));
        };

        // A species may be listed twice.
        let total = totals.entry(*slot).or_insert(0.0);
        *total += coefficient;
        let max = Model::MAX_COEFFICIENT;
        if coefficient < 0.0 || coefficient.fract() != 0.0 || *total > f64::from(max) {
            let error = reference.error(format!(
                "a reaction cannot have {} of `{name}`",
                shortest(*total)
            ));
            return Err(error.hint(format!("a stoichiometry is a whole number from 0 to {max}")));
        }
    }

    let amounts = totals.into_iter().map(|(species, total)| Amount {
        species,
        coefficient: total as u32,
    });
    Ok(amounts.collect())
}

impl Balance {
    fn of(reactants: &[Amount], products: &[Amount]) -> Self {
        Self {
            made: in_excess(products, reactants),
            used: in_excess(reactants, products),
        }
    }

    fn split(&self, law: &CoreTerm) -> Option<Ways> {
        let CoreTermKind::Binary(function, left, right) = law.kind() else {
            return None;
        };

        match function {
            Function::Subtract => self.difference(left, right.clone()),
            Function::Add => match (unsigned(left), unsigned(right)) {
                (None, Some(backward)) => self.difference(left, backward),
                (Some(backward), None) => self.difference(right, backward),
                _ => None,
            },
            Function::Divide => Some(self.split(left)?.scaled(*function, right)),
            Function::Multiply => match self.split(left) {
                Some(ways) => Some(ways.scaled(*function, right)),
                None => Some(self.split(right)?.scaled(*function, left)),
            },
            _ => None,
        }
    }

    /// The way back reads what the reaction makes. If that is nothing, it reads nothing that is used up.
    fn difference(&self, forward: &CoreTerm, backward: CoreTerm) -> Option<Ways> {
        let is_way_back = match self.made.is_empty() {
            true => !reads_any(&backward, &self.used),
            false => reads_any(&backward, &self.made),
        };
        is_way_back.then(|| Ways {
            forward: forward.clone(),
            backward,
        })
    }
}

impl Ways {
    fn scaled(self, function: Function, factor: &CoreTerm) -> Self {
        Self {
            forward: self.forward.binary(function, factor),
            backward: self.backward.binary(function, factor),
        }
    }
}

/// The species of which one side has more than the other.
fn in_excess(side: &[Amount], other: &[Amount]) -> Vec<usize> {
    let more = side.iter().filter(|amount| {
        let mut others = other.iter().filter(|it| it.species == amount.species);
        others.all(|it| it.coefficient < amount.coefficient)
    });
    more.map(|amount| amount.species).collect()
}

fn reads_any(term: &CoreTerm, slots: &[usize]) -> bool {
    let found = term.find_terms(
        |part| matches!(part.kind(), CoreTermKind::Input(slot) if slots.contains(slot)),
    );
    !found.is_empty()
}

/// A product without its minus sign, if it starts with one.
fn unsigned(term: &CoreTerm) -> Option<CoreTerm> {
    match term.kind() {
        CoreTermKind::Unary(Function::Negate, operand) => Some(operand.clone()),
        CoreTermKind::Binary(function @ (Function::Multiply | Function::Divide), left, right) => {
            Some(unsigned(left)?.binary(*function, right))
        }
        _ => {
            let negative = term.literal().filter(|value| *value < 0.0)?;
            Some(CoreTerm::number(-negative, term.span()))
        }
    }
}
