//! One event of a model as a circuit, from the counts and a uniform draw to the new counts.

use crate::logic::{
    CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Function, Literal, Relation,
};
use crate::stochastic::model::{Model, Recipe, Role, Update};
use crate::stochastic::simulation::circuit::{Circuit, Gate, Slot};

// Lanes compute the updates of all reactions at every event, and a compiled run only those of the one
// that fires. `tests/bench/lockstep.py` times models on both sides of the first two limits.

/// With an assignment, the two are about as fast at so many gates.
const MAX_GATES_WITH_ASSIGNMENTS: usize = 60;

/// A ring of conversions has 3. With 38, lanes take half as long again.
const MAX_TERMS_PER_REACTION: usize = 12;

/// So many take 256 KB, and still fit in a second-level cache.
const MAX_SLOTS: usize = 1000;

/// Each with its slot.
type Gates = Vec<(Slot, Gate)>;

/// The first slots are the counts, and the one after them is the uniform draw.
pub struct Wiring {
    pub(super) species: usize,
    pub(super) reactions: usize,
    /// Those that are the same at every event.
    pub(super) fixed: Gates,
    pub(super) varying: Gates,

    /// The sum of the rates.
    pub(super) total: Slot,
    /// None of these may be negative or NaN if the event is to be taken.
    pub(super) checks: Vec<Slot>,
    /// A species that can change has one or the other.
    pub(super) shifts: Vec<Shift>,
    pub(super) assignments: Vec<Assignment>,
    /// In the state before the event.
    pub(super) recorded: Vec<Slot>,
    pub(super) every_event: bool,
}

/// What an event adds to a count that only changes by constants: the change of the last reaction, and
/// the weight of each term whose truth is 1.
///
/// ```text
/// changes   1   1   -1      -1 + 2 × (the first or the second reaction fires)
/// ```
pub struct Shift {
    pub species: usize,
    pub last: f64,
    pub terms: Vec<Term>,
}

pub struct Term {
    pub truth: Slot,
    pub weight: f64,
}

/// Any other count after the event.
pub struct Assignment {
    pub species: usize,
    pub count: Slot,
}

impl Wiring {
    /// For a model with no events and no policy.
    pub fn if_faster(recipe: &Recipe) -> Option<Self> {
        let model = &recipe.model;
        let reactions = model.reactions.len();
        let is_small = model.species.len() + reactions < MAX_SLOTS;
        if reactions == 0 || !is_small || model.scratch().next().is_some() {
            return None;
        }

        let wiring = Self::new(recipe);
        let terms: usize = wiring.shifts.iter().map(|it| it.terms.len()).sum();
        let is_faster = wiring.slot_count() <= MAX_SLOTS
            && terms <= MAX_TERMS_PER_REACTION * reactions
            && (wiring.assignments.is_empty()
                || wiring.varying.len() <= MAX_GATES_WITH_ASSIGNMENTS);
        is_faster.then_some(wiring)
    }

    pub(super) fn slot_count(&self) -> usize {
        self.species + 1 + self.fixed.len() + self.varying.len()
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
            checks.push(rate);
            sums.push(match sums.last() {
                Some(sum) => circuit.add(Gate::Apply(Function::Add, [*sum, rate])),
                None => rate,
            });
        }

        let total = sums[sums.len() - 1];
        let target = circuit.product(&[species as Slot, total]);
        let mut shifts = Vec::new();
        let mut assignments = Vec::new();
        for species in 0..species {
            if let Some(changes) = constant_changes(model, species) {
                shifts.extend(shift(&mut circuit, species, &changes, &sums, target));
                continue;
            }

            let count = count_after(&mut circuit, model, species, &sums, target);
            if count != species as Slot {
                checks.extend(range_checks(&mut circuit, model, species, count));
                assignments.push(Assignment { species, count });
            }
        }

        let recorded = recipe.recorded.iter().map(|it| circuit.term(it)).collect();
        let (varying, fixed) = by_variation(&circuit);
        Self {
            species,
            reactions: sums.len(),
            fixed,
            varying,
            total,
            checks,
            shifts,
            assignments,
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

    model.species[species].role == Role::Count && constant_changes(model, species).is_some()
}

/// What each reaction adds to a count, if that is the same in every state and there is no range to leave.
fn constant_changes(model: &Model, species: usize) -> Option<Vec<f64>> {
    if model.species[species].range.is_some() {
        return None;
    }

    let mut changes = Vec::new();
    for reaction in &model.reactions {
        let own = reaction.updates.iter().find(|it| it.species == species);
        changes.push(own.map_or(Some(0), Update::constant_change)?.into());
    }
    Some(changes)
}

/// `None` if the count never changes.
fn shift(
    circuit: &mut Circuit,
    species: usize,
    changes: &[f64],
    sums: &[Slot],
    target: Slot,
) -> Option<Shift> {
    let mut terms = Vec::new();
    for ([own, next], sum) in changes.array_windows().zip(sums) {
        if own != next {
            terms.push(Term {
                truth: circuit.add(Gate::Compare(Relation::Greater, [*sum, target])),
                weight: own - next,
            });
        }
    }

    let last = changes[changes.len() - 1];
    (last != 0.0 || !terms.is_empty()).then_some(Shift {
        species,
        last,
        terms,
    })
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
        gates.extend(gate.map(|gate| (slot, without_call(circuit, gate))));
    }
    gates
        .into_iter()
        .partition(|(slot, _)| varies[*slot as usize])
}

/// A square as the product that `Function::apply` makes of it, which is not taken lane by lane.
fn without_call(circuit: &Circuit, gate: Gate) -> Gate {
    match gate {
        Gate::Apply(Function::Power, [base, exponent])
            if circuit.gate(exponent) == Some(Gate::Number(Literal(2.0))) =>
        {
            Gate::Apply(Function::Multiply, [base; 2])
        }
        _ => gate,
    }
}
