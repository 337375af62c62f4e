//! The species that some terms depend on, now or later.
//!
//! ```text
//! 0 -> M @ G      M -> M + P @ M      P -> Waste @ P
//! P is driven by P, M and G, but not by Waste, which may grow for ever
//! ```

use std::collections::BTreeSet;

use crate::logic::{CorePart, CoreTerm, CoreTermKind, Part};
use crate::stochastic::model::Model;
use crate::stochastic::model::plain::Valuation;

/// Each one that is watched adds to the cost of every event.
const MAX_DRIVERS: usize = 32;

/// Those that the terms read, those that the reactions and events which change them read, and so on. The
/// nearest come first.
pub fn drivers(model: &Model, terms: &[CoreTerm]) -> Vec<usize> {
    let mut found = Vec::new();
    for term in terms {
        add_species(term.as_part(), &mut found);
    }

    let mut followed = 0;
    while followed < found.len().min(MAX_DRIVERS) {
        let species = found[followed];
        followed += 1;
        for reaction in &model.reactions {
            if let Some(count) = reaction.update_of(species) {
                add_species(reaction.guard.as_part(), &mut found);
                add_species(reaction.rate.as_part(), &mut found);
                add_species(count.as_part(), &mut found);
            }
        }
        for event in &model.events {
            if event.updates.iter().any(|it| it.species == species) {
                for part in event.expressions() {
                    add_species(part, &mut found);
                }
            }
        }
    }

    found.retain(|slot| model.species[*slot].role.is_signal());
    found.truncate(MAX_DRIVERS);
    found
}

fn add_species(part: CorePart, found: &mut Vec<usize>) {
    if let Part::Term(term) = part
        && let CoreTermKind::Input(species) = term.kind()
        && !found.contains(species)
    {
        found.push(*species);
    }
    for operand in part.operands() {
        add_species(operand, found);
    }
}

/// The species that some reaction could change in a state.
pub fn changing(model: &Model, state: Valuation) -> BTreeSet<usize> {
    let enabled = model.reactions.iter().filter(|it| state.rate(it) > 0.0);
    let updates = enabled.flat_map(|reaction| &reaction.updates);
    // The size of a burst is not known until it is drawn.
    let has_bursts = !model.draws.is_empty();
    updates
        .filter(|it| has_bursts || state.value(&it.count) != state.counts[it.species])
        .map(|update| update.species)
        .collect()
}
