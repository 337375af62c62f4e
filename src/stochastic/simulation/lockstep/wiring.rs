//! One event of a model as a circuit, from the counts and a uniform draw to the new counts.

use crate::logic::{CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Function, Relation};
use crate::stochastic::model::{Model, Recipe, Role};
use crate::stochastic::simulation::circuit::{Circuit, Gate, Slot};

/// Every gate is computed at every event. Past so many, a compiled run alone is as fast.
const MAX_VARYING: usize = 100;

/// Each with its slot.
type Gates = Vec<(Slot, Gate)>;

/// The first slots are the counts, and the one after them is the uniform draw.
pub struct Wiring {
    pub(super) species: usize,
    /// Those that are the same at every event.
    pub(super) fixed: Gates,
    pub(super) varying: Gates,

    /// The sum of the rates.
    pub(super) total: Slot,
    /// None of these may be negative or NaN if the event is to be taken.
    pub(super) checks: Vec<Slot>,
    /// Each species that can change, and its count after the event.
    pub(super) changes: Vec<(usize, Slot)>,
    /// In the state before the event.
    pub(super) recorded: Vec<Slot>,
    pub(super) every_event: bool,
}

impl Wiring {
    /// For a model with no events and no policy.
    pub fn if_faster(recipe: &Recipe) -> Option<Self> {
        let reactions = recipe.model.reactions.len();
        let is_plain = recipe.model.scratch().next().is_none();
        let wiring = (is_plain && (1..MAX_VARYING).contains(&reactions)).then(|| Self::new(recipe));
        wiring.filter(|it| it.varying.len() <= MAX_VARYING)
    }

    pub(super) fn new(recipe: &Recipe) -> Self {
        let model = &recipe.model;
        let species = model.species.len();
        let mut circuit = Circuit::new(species + 1);

        let mut checks = Vec::new();
        let mut sums: Vec<Slot> = Vec::new();
        for reaction in &model.reactions {
            let mut rate = circuit.term(&reaction.rate);
            if !is_needless(model, &reaction.guard, &reaction.rate) {
                let guard = circuit.condition(&reaction.guard);
                rate = circuit.guarded(guard, rate);
            }
            let rate = as_gate(&mut circuit, rate);
            checks.push(rate);
            sums.push(match sums.last() {
                Some(sum) => circuit.add(Gate::Apply(Function::Add, [*sum, rate])),
                None => rate,
            });
        }

        let total = sums[sums.len() - 1];
        let target = circuit.product(&[species as Slot, total]);
        let mut changes = Vec::new();
        for species in 0..species {
            let count = count_after(&mut circuit, model, species, &sums, target);
            if count != species as Slot {
                checks.extend(range_checks(&mut circuit, model, species, count));
                changes.push((species, as_gate(&mut circuit, count)));
            }
        }

        let recorded = recipe.recorded.iter().map(|it| circuit.term(it)).collect();
        let (varying, fixed) = by_variation(&circuit);
        Self {
            species,
            fixed,
            varying,
            total,
            checks,
            changes,
            recorded,
            every_event: recipe.every_event,
        }
    }
}

/// Whether a rate is 0 anyway where its guard fails, as in mass action. It may also be NaN there,
/// which only stops a lane.
fn is_needless(model: &Model, guard: &CoreFormula, rate: &CoreTerm) -> bool {
    match guard.kind() {
        CoreFormulaKind::Truth(holds) => *holds,
        CoreFormulaKind::And(left, right) => {
            is_needless(model, left, rate) && is_needless(model, right, rate)
        }
        CoreFormulaKind::Compare(Relation::AtLeast, count, needed) => {
            needed.literal() == Some(1.0) && is_natural(model, count) && has_factor(rate, count)
        }
        _ => false,
    }
}

/// Whether a term is a count that is always a whole number from 0.
fn is_natural(model: &Model, term: &CoreTerm) -> bool {
    let CoreTermKind::Input(species) = *term.kind() else {
        return false;
    };

    let updates = model.reactions.iter().flat_map(|it| &it.updates);
    let mut own = updates.filter(|update| update.species == species);
    let declared = &model.species[species];
    let is_count = declared.role == Role::Count && declared.range.is_none();
    is_count && own.all(|update| update.constant_change().is_some())
}

fn has_factor(term: &CoreTerm, factor: &CoreTerm) -> bool {
    match term.kind() {
        CoreTermKind::Binary(Function::Multiply, left, right) => {
            has_factor(left, factor) || has_factor(right, factor)
        }
        kind => kind == factor.kind(),
    }
}

/// A species' count after the first reaction whose running sum is past the target, or else the last.
fn count_after(
    circuit: &mut Circuit,
    model: &Model,
    species: usize,
    sums: &[Slot],
    target: Slot,
) -> Slot {
    let mut count = species as Slot;
    let mut next_own = None;
    for (reaction, sum) in model.reactions.iter().zip(sums).rev() {
        let update = reaction.update_of(species);
        let own = update.map_or(species as Slot, |term| circuit.term(term));
        count = match next_own.replace(own) {
            None => own,
            // The choice of the next reaction covers this one, whose sum is no greater.
            Some(next) if next == own => count,
            Some(_) => {
                let fires = circuit.add(Gate::Compare(Relation::Greater, [*sum, target]));
                circuit.add(Gate::Choose([fires, own, count]))
            }
        };
    }
    count
}

/// A copy of a count, since a step reads only gates while it changes the counts. Any other slot stays.
fn as_gate(circuit: &mut Circuit, slot: Slot) -> Slot {
    match circuit.gate(slot) {
        Some(_) => slot,
        None => circuit.add(Gate::Choose([slot; 3])),
    }
}

/// Some slots that are all 0 or more just where a count is a whole number within its range.
fn range_checks(circuit: &mut Circuit, model: &Model, species: usize, count: Slot) -> Vec<Slot> {
    let Some([low, high]) = &model.species[species].range else {
        return Vec::new();
    };

    let low = circuit.term(low);
    let high = circuit.term(high);
    let whole = circuit.add(Gate::Apply(Function::Floor, [count; 2]));
    let pairs = [[count, low], [high, count], [whole, count]];
    let differences = pairs.map(|pair| circuit.add(Gate::Apply(Function::Subtract, pair)));
    differences.into()
}

/// The gates that read a count or the draw, and the others.
fn by_variation(circuit: &Circuit) -> (Gates, Gates) {
    let mut varies = Vec::new();
    let mut gates = Vec::new();
    for slot in 0..circuit.slot_count() as Slot {
        let gate = circuit.gate(slot);
        varies.push(gate.is_none_or(|gate| gate.operands().iter().any(|it| varies[*it as usize])));
        gates.extend(gate.map(|gate| (slot, gate)));
    }
    gates
        .into_iter()
        .partition(|(slot, _)| varies[*slot as usize])
}
