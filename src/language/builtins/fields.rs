//! Built-ins that repeat a model over a graph.

use std::sync::Arc;

use super::declare::builtins;
use super::parameters::{AnyModel, AnyTable, Index, Name, NonNegative, Positive, Several, Terms};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::graph::Graph;
use crate::language::host::Runtime;
use crate::language::value::{Spanned, Value};
use crate::logic::Term;
use crate::stochastic::model::{self, Instance};

builtins! {
    /// A model with a copy at each place of a graph. A molecule hops along an edge at its species' rate of
    /// diffusion over the square of the edge's length. The model declares those rates, or else `diffusion` has one
    /// for all of some `species`, or one for each. `initial` is a table with a column `place`, and one for each
    /// species that starts otherwise there. With `every`, formulas see the places only at multiples of that time.
    "spread"(
        model: AnyModel, graph: Graph;
        species: Terms, diffusion: Several<NonNegative>, initial: AnyTable, every: Positive
    ) -> Field = spread;

    /// A model on a graph, in which a species starts with another count `at` some places, or at all of them.
    "populate"(
        model: AnyModel, species: Term, count: Index; at: Several<Spanned<Name>>
    ) -> Instance = populate;

    /// A model on a graph, whose formulas are asked at one place. Otherwise they must hold at every place.
    "at_place"(model: AnyModel, place: Name) -> Instance = at_place;
}

/// A model that the checker knows to have places, though not which.
struct Field(Instance);

impl ResultType for Field {
    const RETURNS: program::Returns =
        program::Returns::Model(|local| with_model(local, local.model.on_unknown_graph()));

    fn into_value(self, call: Span) -> Value {
        self.0.into_value(call)
    }
}

fn with_model(instance: &Instance, model: model::Model) -> Instance {
    Instance {
        model: Arc::new(model),
        ..instance.clone()
    }
}

fn spread(runtime: &mut Runtime, call: spread::Call) -> Result<Field> {
    let mut local = model::Model::clone(&call.model.model);
    match (&call.species, &call.diffusion) {
        (Some(species), Some(rates)) => {
            add_diffusion(&mut local, species, rates, call.spans.diffusion)?
        }
        (None, None) => {}
        _ => {
            let error = Diagnostic::error(call.span, "`species` and `diffusion` go together");
            return Err(error.hint("write `species: [A, B], diffusion: [0.1, 2]`"));
        }
    }

    let mut field = local.spread(runtime.context, &call.graph, call.every, call.span)?;
    if let Some(table) = &call.initial {
        field.populate_from(&*table.rows(runtime.context)?, call.spans.initial)?;
    }
    Ok(Field(with_model(&call.model, field)))
}

fn add_diffusion(
    model: &mut model::Model,
    species: &[Spanned<Term>],
    rates: &[f64],
    span: Span,
) -> Result<()> {
    if rates.len() != 1 && rates.len() != species.len() {
        let message = "`diffusion` needs one rate for all the `species`, or one for each";
        return Err(Diagnostic::error(span, message));
    }

    for (species, rate) in species.iter().zip(rates.iter().cycle()) {
        let slot = model.counted_species(&species.value, species.span)?;
        model.set_diffusion(slot, *rate, span);
    }
    Ok(())
}

fn populate(_: &mut Runtime, call: populate::Call) -> Result<Instance> {
    let mut field = model::Model::clone(&call.model.model);
    let places = field.require_places(call.spans.model)?;
    let species = places
        .local
        .counted_species(&call.species, call.spans.species)?;

    let chosen = match &call.at {
        Some(names) => {
            let found = names.iter().map(|name| places.find(&name.value, name.span));
            found.collect::<Result<Vec<usize>>>()?
        }
        None => (0..places.graph.len()).collect(),
    };
    for place in chosen {
        field.populate(species, place, call.count as f64, call.spans.count);
    }
    Ok(with_model(&call.model, field))
}

fn at_place(_: &mut Runtime, call: at_place::Call) -> Result<Instance> {
    let model = &call.model.model;
    let mut places = model.require_places(call.spans.model)?.clone();
    places.focus = Some(places.find(&call.place, call.spans.place)?);

    let mut field = model::Model::clone(model);
    field.places = Some(places);
    Ok(with_model(&call.model, field))
}
