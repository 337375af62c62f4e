//! Models for the property tests of the steppers.

use crate::base::diagnostic::Span;
use crate::logic::{CoreTerm, Function, Relation};
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Amount, Model, Reaction, Role, Species};

pub fn below(stream: &mut Stream, bound: usize) -> usize {
    (stream.uniform() * bound as f64) as usize
}

fn number(value: f64) -> CoreTerm {
    CoreTerm::number(value, Span::default())
}

pub fn count(species: usize) -> CoreTerm {
    CoreTerm::input(species, Span::default())
}

fn times(left: &CoreTerm, right: &CoreTerm) -> CoreTerm {
    left.binary(Function::Multiply, right)
}

/// The first two species are hubs, in some share of all choices.
fn side(stream: &mut Stream, species: usize, hubs: f64) -> Vec<Amount> {
    let mut amounts = Vec::new();
    for _ in 0..below(stream, 4) {
        let among = if stream.uniform() < hubs { 2 } else { species };
        amounts.push(Amount {
            species: below(stream, among),
            coefficient: [1, 1, 1, 2][below(stream, 4)],
        });
    }

    // A reader names each species once on a side.
    amounts.sort_by_key(|it| it.species);
    amounts.dedup_by_key(|it| it.species);
    amounts
}

fn rate(stream: &mut Stream, species: usize, reactants: &[Amount], decades: f64) -> CoreTerm {
    let mut rate = number(10f64.powf(decades * (stream.uniform() - 0.5)));
    for reactant in reactants {
        for taken in 0..reactant.coefficient {
            let whole = count(reactant.species);
            let left = whole.binary(Function::Subtract, &number(taken.into()));
            rate = times(&rate, if taken == 0 { &whole } else { &left });
        }
    }

    let other = count(below(stream, species));
    let parameter = CoreTerm::parameter(0, Span::default());
    match below(stream, 12) {
        0 => rate.binary(Function::Divide, &parameter.binary(Function::Add, &other)),
        1 => times(&rate, &other.unary(Function::Sqrt)),
        2 => CoreTerm::choice(
            &other.compare(Relation::Greater, &number(2.0)),
            &rate,
            &parameter,
        ),
        // Only its guard keeps this one from firing, or from being NaN.
        3 => parameter,
        4 if !reactants.is_empty() => rate.binary(Function::Divide, &count(reactants[0].species)),
        _ => rate,
    }
}

/// It has one parameter, and its last species has a range.
pub fn model(stream: &mut Stream, species: usize, max_reactions: usize) -> Model {
    let hubs = [0.0, 0.3, 0.6][below(stream, 3)];
    let decades = [1.0, 24.0][below(stream, 2)];

    let mut model = Model::default();
    for _ in 0..species {
        let counted = Species::new("", Role::Count, number(0.0), Span::default());
        model.species.push(counted);
    }
    model.species[species - 1].range = Some([number(0.0), number(9.0)]);

    for _ in 0..1 + below(stream, max_reactions) {
        let reactants = side(stream, species, hubs);
        let products = side(stream, species, hubs);
        let rate = rate(stream, species, &reactants, decades);
        let span = Span::default();
        let reaction = Reaction::of_species(String::new(), &reactants, &products, rate, span);
        model.reactions.push(reaction);
    }
    model
}
