//! A model's terms as one list of gates, for the steppers that compile nothing.
//!
//! Each slot of an array holds a count or the result of a gate, and a gate reads only earlier
//! slots. A term that stands in many rates is one gate. A truth is 0 or 1.
//!
//! ```text
//! S / (K + S)      slot 0   the count of S
//!                  slot 1   parameter K
//!                  slot 2   slot 1 + slot 0
//!                  slot 3   slot 0 / slot 2
//! ```

use rustc_hash::FxHashMap;

use crate::logic::{
    CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Function, Literal, Relation,
};

pub type Slot = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    Number(Literal),
    Parameter(usize),
    /// A function of one operand has it twice.
    Apply(Function, [Slot; 2]),
    Compare(Relation, [Slot; 2]),
    /// A condition, the value where it holds, and the value elsewhere.
    Choose([Slot; 3]),
}

impl Gate {
    pub fn operands(&self) -> &[Slot] {
        match self {
            Self::Number(_) | Self::Parameter(_) => &[],
            Self::Apply(_, operands) | Self::Compare(_, operands) => operands,
            Self::Choose(operands) => operands,
        }
    }
}

pub struct Circuit {
    /// The slots before the first gate's.
    species: usize,
    gates: Vec<Gate>,
    slots: FxHashMap<Gate, Slot>,
}

impl Circuit {
    pub fn new(species: usize) -> Self {
        Self {
            species,
            gates: Vec::new(),
            slots: FxHashMap::default(),
        }
    }

    pub fn slot_count(&self) -> usize {
        self.species + self.gates.len()
    }

    /// None for a count.
    pub fn gate(&self, slot: Slot) -> Option<Gate> {
        let index = (slot as usize).checked_sub(self.species)?;
        Some(self.gates[index])
    }

    pub fn add(&mut self, gate: Gate) -> Slot {
        let next = self.slot_count() as Slot;
        *self.slots.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            next
        })
    }

    pub fn number(&mut self, value: f64) -> Slot {
        self.add(Gate::Number(Literal(value)))
    }

    pub fn product(&mut self, factors: &[Slot]) -> Slot {
        let Some((first, others)) = factors.split_first() else {
            return self.number(1.0);
        };
        others.iter().fold(*first, |product, factor| {
            self.add(Gate::Apply(Function::Multiply, [product, *factor]))
        })
    }

    /// A value where a condition holds, and 0 elsewhere, even if the value is NaN there.
    pub fn guarded(&mut self, condition: Slot, value: Slot) -> Slot {
        let zero = self.number(0.0);
        self.add(Gate::Choose([condition, value, zero]))
    }

    pub fn term(&mut self, term: &CoreTerm) -> Slot {
        let gate = match term.kind() {
            CoreTermKind::Input(species) => return *species as Slot,
            CoreTermKind::Number(number) => Gate::Number(*number),
            CoreTermKind::Parameter(index) => Gate::Parameter(*index),
            CoreTermKind::Unary(function, operand) => {
                Gate::Apply(*function, [self.term(operand); 2])
            }
            CoreTermKind::Binary(function, left, right) => {
                Gate::Apply(*function, [self.term(left), self.term(right)])
            }
            CoreTermKind::If(choice) => Gate::Choose([
                self.condition(&choice.condition),
                self.term(&choice.then),
                self.term(&choice.otherwise),
            ]),
            // A state has no past and no future.
            CoreTermKind::Line(..) | CoreTermKind::Initial(_) | CoreTermKind::Final(_) => {
                return self.number(f64::NAN);
            }
        };
        self.add(gate)
    }

    pub fn condition(&mut self, condition: &CoreFormula) -> Slot {
        let gate = match condition.kind() {
            CoreFormulaKind::Truth(truth) => return self.number(f64::from(*truth)),
            CoreFormulaKind::Compare(relation, left, right) => {
                Gate::Compare(*relation, [self.term(left), self.term(right)])
            }
            CoreFormulaKind::Flag(term) => {
                Gate::Choose([self.term(term), self.number(1.0), self.number(0.0)])
            }
            CoreFormulaKind::Not(operand) => {
                Gate::Compare(Relation::Equal, [self.condition(operand), self.number(0.0)])
            }
            CoreFormulaKind::And(left, right) => {
                Gate::Apply(Function::Min, [self.condition(left), self.condition(right)])
            }
            CoreFormulaKind::Or(left, right) => {
                Gate::Apply(Function::Max, [self.condition(left), self.condition(right)])
            }
            // A rate has no temporal operator.
            _ => return self.number(0.0),
        };
        self.add(gate)
    }

    /// Every slot, in one state.
    pub fn values(&self, parameters: &[f64], counts: &[f64]) -> Vec<f64> {
        let mut values = counts.to_vec();
        values.resize(self.slot_count(), 0.0);
        self.update_all(parameters, &mut values);
        values
    }

    pub fn update_all(&self, parameters: &[f64], values: &mut [f64]) {
        for slot in self.species..self.slot_count() {
            self.update(slot, parameters, values);
        }
    }

    /// Computes the slot of one gate from those that it reads.
    #[inline]
    pub fn update(&self, slot: usize, parameters: &[f64], values: &mut [f64]) {
        values[slot] = match self.gates[slot - self.species] {
            Gate::Number(Literal(value)) => value,
            Gate::Parameter(index) => parameters[index],
            Gate::Apply(function, [left, right]) => {
                function.apply(values[left as usize], values[right as usize])
            }
            Gate::Compare(relation, [left, right]) => {
                f64::from(relation.holds(values[left as usize], values[right as usize]))
            }
            Gate::Choose([condition, then, otherwise]) => {
                let holds = values[condition as usize] != 0.0;
                values[if holds { then } else { otherwise } as usize]
            }
        };
    }
}
