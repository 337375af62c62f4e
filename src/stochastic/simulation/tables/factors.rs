//! Rates as products, and the groups of reactions that share a factor.
//!
//! A hub, such as a pool of ribosomes, stands in so many rates that each change of it would cost as
//! much as the direct method. So it is taken out of their sum, as partial propensities are
//! (Ramaswamy, González-Segredo and Sbalzarini, 2009), and then changes one weight:
//!
//! ```text
//! k1 R M1 + k2 R M2 + k3 R M3 + ...  =  R × (k1 M1 + k2 M2 + k3 M3 + ...)
//! ```

use std::collections::BTreeMap;

use crate::logic::{
    CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Function, Literal, Relation,
};
use crate::stochastic::model::{Model, Reaction, Role};
use crate::stochastic::simulation::circuit::{Circuit, Gate, Slot};

/// The fewest reactions for which a group saves more than its further search costs.
const MIN_GROUP: usize = 16;

/// The rate of a reaction, or its share of a group's sum, is the product of three slots.
#[derive(Clone, Copy)]
pub struct Product(pub [Slot; 3]);

impl Product {
    #[inline(always)]
    pub fn value(self, values: &[f64]) -> f64 {
        let [a, b, c] = self.0;
        values[a as usize] * values[b as usize] * values[c as usize]
    }
}

pub struct Factored {
    pub reaction: usize,
    /// The factor that it shares with the rest of its group, if it is in one.
    pub scale: Option<Slot>,
    pub product: Product,
}

/// One for each reaction: first those in no group, and then group after group.
pub fn factor(model: &Model, circuit: &mut Circuit) -> Vec<Factored> {
    let mut writer = Writer { model, circuit };
    let rates: Vec<Rate> = model.reactions.iter().map(|it| writer.rate(it)).collect();

    let mut uses = vec![0; writer.circuit.slot_count()];
    for piece in rates.iter().flat_map(|rate| &rate.pieces) {
        uses[piece.slot as usize] += 1;
    }

    let mut groups = BTreeMap::new();
    let mut loose: Vec<usize> = (0..rates.len()).collect();
    for sharing in [Sharing::AllCommon, Sharing::Commonest] {
        let mut candidates: BTreeMap<Slot, Vec<Member>> = BTreeMap::new();
        for reaction in std::mem::take(&mut loose) {
            let (shared, own) = sharing.split(&rates[reaction].pieces, &uses);
            if shared.iter().any(|piece| piece.kind == Kind::Factor) {
                let members = candidates.entry(writer.whole(&shared)).or_default();
                members.push(Member { reaction, own });
            } else {
                loose.push(reaction);
            }
        }

        for (scale, members) in candidates {
            if members.len() >= MIN_GROUP || groups.contains_key(&scale) {
                groups.entry(scale).or_insert_with(Vec::new).extend(members);
            } else {
                loose.extend(members.iter().map(|member| member.reaction));
            }
        }
    }
    loose.sort_unstable();

    let mut factored = Vec::new();
    for reaction in loose {
        let rate = &rates[reaction];
        factored.push(Factored {
            reaction,
            scale: None,
            product: writer.product(rate.coefficient, &rate.pieces),
        });
    }
    for (scale, members) in groups {
        factored.extend(members.iter().map(|member| Factored {
            reaction: member.reaction,
            scale: Some(scale),
            product: writer.product(rates[member.reaction].coefficient, &member.own),
        }));
    }
    factored
}

struct Rate {
    /// The factors that do not read the state, together.
    coefficient: Slot,
    pieces: Vec<Piece>,
}

/// A factor of a rate that reads the state, or a conjunct of its guard.
#[derive(Clone, Copy)]
struct Piece {
    kind: Kind,
    slot: Slot,
    /// The first species that it reads.
    source: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Factor,
    Guard,
}

struct Member {
    reaction: usize,
    /// The pieces that are not in the group's scale.
    own: Vec<Piece>,
}

/// Which pieces of a rate are tried as the scale of a group.
#[derive(Clone, Copy)]
enum Sharing {
    AllCommon,
    /// Where most species are hubs, few reactions have all of theirs alike, but many have one.
    Commonest,
}

impl Sharing {
    /// The pieces to share, and the others. `uses` counts the rates that have each slot.
    fn split(self, pieces: &[Piece], uses: &[usize]) -> (Vec<Piece>, Vec<Piece>) {
        let factors = pieces.iter().filter(|piece| piece.kind == Kind::Factor);
        let commonest = factors.max_by_key(|piece| (uses[piece.slot as usize], piece.slot));
        let source = commonest.and_then(|piece| piece.source);

        let (shared, mut own): (Vec<Piece>, Vec<Piece>) = pieces.iter().partition(|piece| {
            let is_common = uses[piece.slot as usize] >= MIN_GROUP;
            match self {
                Self::AllCommon => is_common,
                Self::Commonest => is_common && piece.source == source,
            }
        });

        // `1 / H` needs `H >= 1` beside it, or the group's sum would be infinite while its scale is 0.
        for guard in shared.iter().filter(|piece| piece.kind == Kind::Guard) {
            if own.iter().any(|piece| piece.source == guard.source) {
                own.push(*guard);
            }
        }
        (shared, own)
    }
}

/// A count that is whole and from 0, less a number.
#[derive(Clone, Copy, PartialEq)]
struct Lessened {
    count: Slot,
    by: f64,
}

struct Writer<'a> {
    model: &'a Model,
    circuit: &'a mut Circuit,
}

impl Writer<'_> {
    fn rate(&mut self, reaction: &Reaction) -> Rate {
        let mut constants = Vec::new();
        let mut pieces = Vec::new();
        self.add_factors(&reaction.rate, &mut constants, &mut pieces);
        self.add_guards(&reaction.guard, &mut pieces);

        // `A * B` and `B * A` are then one product.
        pieces.sort_by_key(|piece| piece.slot);
        Rate {
            coefficient: self.circuit.product(&constants),
            pieces,
        }
    }

    fn add_factors(&mut self, term: &CoreTerm, constants: &mut Vec<Slot>, pieces: &mut Vec<Piece>) {
        // A rate of NaN, which only stops a run, must stay under its guard.
        let is_constant = !term.has_signal() && term.literal().is_none_or(f64::is_finite);
        match term.kind() {
            _ if is_constant => constants.push(self.circuit.term(term)),
            CoreTermKind::Binary(Function::Multiply, left, right) => {
                self.add_factors(left, constants, pieces);
                self.add_factors(right, constants, pieces);
            }
            CoreTermKind::Binary(Function::Divide, left, right) if left.literal() != Some(1.0) => {
                let inverse = CoreTerm::number(1.0, term.span()).binary(Function::Divide, right);
                self.add_factors(left, constants, pieces);
                self.add_factors(&inverse, constants, pieces);
            }
            _ => {
                let slot = self.circuit.term(term);
                pieces.push(self.piece(Kind::Factor, slot));
            }
        }
    }

    fn add_guards(&mut self, guard: &CoreFormula, pieces: &mut Vec<Piece>) {
        match guard.kind() {
            CoreFormulaKind::Truth(true) => {}
            CoreFormulaKind::And(left, right) => {
                self.add_guards(left, pieces);
                self.add_guards(right, pieces);
            }
            _ => {
                let slot = self.circuit.condition(guard);
                pieces.push(self.piece(Kind::Guard, slot));
            }
        }
    }

    fn piece(&self, kind: Kind, slot: Slot) -> Piece {
        let source = self.first_species(slot);
        Piece { kind, slot, source }
    }

    fn first_species(&self, slot: Slot) -> Option<usize> {
        match self.circuit.gate(slot) {
            Some(gate) => gate
                .operands()
                .iter()
                .find_map(|it| self.first_species(*it)),
            None => Some(slot as usize),
        }
    }

    fn product(&mut self, coefficient: Slot, pieces: &[Piece]) -> Product {
        let slots = self.slots(pieces);
        let (others, last) = slots.split_at(slots.len().saturating_sub(1));
        let others = self.circuit.product(others);
        Product([coefficient, others, self.circuit.product(last)])
    }

    /// One slot for all of some pieces.
    fn whole(&mut self, pieces: &[Piece]) -> Slot {
        let slots = self.slots(pieces);
        self.circuit.product(&slots)
    }

    /// Slots whose product is that of some factors where their guards hold, and otherwise 0.
    fn slots(&mut self, pieces: &[Piece]) -> Vec<Slot> {
        let [factors, mut guards] = [Kind::Factor, Kind::Guard].map(|kind| {
            let of_kind = pieces.iter().filter(|piece| piece.kind == kind);
            of_kind.map(|piece| piece.slot).collect::<Vec<Slot>>()
        });

        // Any other factor might be NaN just where a count is 0.
        let counts: Option<Vec<Lessened>> = factors.iter().map(|it| self.lessened(*it)).collect();
        if let Some(counts) = counts {
            guards.retain(|guard| !self.is_implied(*guard, &counts));
        }
        if guards.is_empty() {
            return factors;
        }

        let condition = self.circuit.product(&guards);
        let product = self.circuit.product(&factors);
        vec![self.circuit.guarded(condition, product)]
    }

    /// Whether some factor is 0 wherever a guard fails, as one of `A` and `A - 1` is unless `A >= 2`.
    fn is_implied(&self, guard: Slot, factors: &[Lessened]) -> bool {
        let Some(Gate::Compare(relation, [count, bound])) = self.circuit.gate(guard) else {
            return false;
        };
        let needed = match (relation, self.literal(bound)) {
            (Relation::AtLeast, Some(bound)) => bound.ceil(),
            (Relation::Greater, Some(bound)) => bound.floor() + 1.0,
            _ => return false,
        };

        let mut lacking = (0..needed as u32).map(f64::from);
        needed >= 1.0 && lacking.all(|by| factors.contains(&Lessened { count, by }))
    }

    fn lessened(&self, slot: Slot) -> Option<Lessened> {
        let (count, by) = match self.circuit.gate(slot) {
            None => (slot, 0.0),
            Some(Gate::Apply(Function::Subtract, [count, by])) => (count, self.literal(by)?),
            Some(_) => return None,
        };

        let species = self.model.species.get(count as usize)?;
        let low = species
            .range
            .as_ref()
            .map_or(Some(0.0), |it| it[0].literal());
        (species.role == Role::Count && low? >= 0.0).then_some(Lessened { count, by })
    }

    fn literal(&self, slot: Slot) -> Option<f64> {
        match self.circuit.gate(slot)? {
            Gate::Number(Literal(value)) => Some(value),
            _ => None,
        }
    }
}
