//! Terms as a list of steps, each a pass over the samples of one trace.
//!
//! NaN has been ruled out wherever it would count, so a condition is simply 1 or 0.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::logic::{
    CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Function, Literal, Relation,
};

/// A step's place in the list, and that of its values.
pub type Register = usize;

/// Where a term is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Moment {
    Each,
    First,
    Last,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Number(Literal),
    /// The caller gives it a value for each sample.
    Parameter,
    Input(usize, Moment),
    /// One value, for each sample.
    Repeat(Register),
    Apply(Function, Register, Register),
    Compare(Relation, Register, Register),
    Choose(Register, Register, Register),
}

/// What a step must be computed again for, from the rarest to the most frequent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Never,
    Trace,
    Parameter,
}

pub struct Entry {
    pub step: Step,
    pub change: Change,
    /// Whether it has a value for each sample, and not just one.
    pub varies: bool,
}

/// Steps come after their operands, and no two are equal. Every parameter is the same step, so each
/// term may have only one.
pub struct Terms {
    pub entries: Vec<Entry>,
    registers: FxHashMap<Step, Register>,
    /// A term shares its named parts, and following each use anew could take exponential time.
    known: FxHashMap<(CoreTerm, Moment), Register>,
}

pub const PARAMETER: Register = 0;

impl Step {
    fn operands(self) -> Vec<Register> {
        match self {
            Self::Number(_) | Self::Parameter | Self::Input(..) => Vec::new(),
            Self::Repeat(operand) => vec![operand],
            Self::Apply(_, left, right) | Self::Compare(_, left, right) => vec![left, right],
            Self::Choose(condition, then, otherwise) => vec![condition, then, otherwise],
        }
    }
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self {
            entries: Vec::new(),
            registers: FxHashMap::default(),
            known: FxHashMap::default(),
        };
        terms.add(Step::Parameter);
        terms
    }

    /// The register with a term's value at each sample. `None` if it has a line, or a parameter under
    /// `initial` or `final`.
    pub fn at_each_sample(&mut self, term: &CoreTerm) -> Option<Register> {
        let register = self.term(term, Moment::Each)?;
        Some(self.repeated(register))
    }

    /// The steps on the way to some registers that must be computed again at a change.
    pub fn steps_to(&self, registers: &[Register], change: Change) -> Vec<Register> {
        let mut needed = BTreeSet::from_iter(registers.iter().copied());
        for (register, entry) in self.entries.iter().enumerate().rev() {
            if needed.contains(&register) {
                needed.extend(entry.step.operands());
            }
        }

        needed.retain(|register| {
            let entry = &self.entries[*register];
            entry.change == change && !matches!(entry.step, Step::Input(..) | Step::Parameter)
        });
        needed.into_iter().collect()
    }

    fn add(&mut self, step: Step) -> Register {
        if let Some(known) = self.registers.get(&step) {
            return *known;
        }

        let operands = step.operands();
        let operands = operands.iter().map(|operand| &self.entries[*operand]);
        let inherited = operands.clone().map(|operand| operand.change).max();
        let change = match step {
            Step::Parameter => Change::Parameter,
            Step::Input(..) => Change::Trace,
            _ => inherited.unwrap_or(Change::Never),
        };
        let varies = match step {
            Step::Parameter | Step::Repeat(_) | Step::Input(_, Moment::Each) => true,
            _ => operands.clone().any(|operand| operand.varies),
        };

        let register = self.entries.len();
        self.registers.insert(step, register);
        self.entries.push(Entry {
            step,
            change,
            varies,
        });
        register
    }

    fn repeated(&mut self, register: Register) -> Register {
        if self.entries[register].varies {
            register
        } else {
            self.add(Step::Repeat(register))
        }
    }

    /// The same operands, all of one length.
    fn alike<const N: usize>(&mut self, operands: [Register; N]) -> [Register; N] {
        if operands.iter().any(|it| self.entries[*it].varies) {
            operands.map(|operand| self.repeated(operand))
        } else {
            operands
        }
    }

    fn number(&mut self, value: f64) -> Register {
        self.add(Step::Number(Literal(value)))
    }

    fn apply(&mut self, function: Function, operands: [Register; 2]) -> Register {
        let [left, right] = self.alike(operands);
        self.add(Step::Apply(function, left, right))
    }

    fn compare(&mut self, relation: Relation, operands: [Register; 2]) -> Register {
        let [left, right] = self.alike(operands);
        self.add(Step::Compare(relation, left, right))
    }

    fn is_zero(&mut self, operand: Register) -> Register {
        let zero = self.number(0.0);
        self.compare(Relation::Equal, [operand, zero])
    }

    fn term(&mut self, term: &CoreTerm, moment: Moment) -> Option<Register> {
        if let Some(known) = self.known.get(&(term.clone(), moment)) {
            return Some(*known);
        }

        let register = match term.kind() {
            CoreTermKind::Number(literal) => self.number(literal.0),
            CoreTermKind::Parameter(_) if moment == Moment::Each => PARAMETER,
            CoreTermKind::Parameter(_) | CoreTermKind::Line(..) => return None,
            CoreTermKind::Input(input) => self.add(Step::Input(*input, moment)),
            CoreTermKind::Initial(operand) => self.term(operand, Moment::First)?,
            CoreTermKind::Final(operand) => self.term(operand, Moment::Last)?,

            CoreTermKind::Unary(function, operand) => {
                let operand = self.term(operand, moment)?;
                self.apply(*function, [operand; 2])
            }
            // `Function::apply` squares in the same way.
            CoreTermKind::Binary(Function::Power, base, power) if power.literal() == Some(2.0) => {
                let base = self.term(base, moment)?;
                self.apply(Function::Multiply, [base; 2])
            }
            CoreTermKind::Binary(function, left, right) => {
                let operands = [self.term(left, moment)?, self.term(right, moment)?];
                self.apply(*function, operands)
            }
            CoreTermKind::If(choice) => {
                let operands = [
                    self.condition(&choice.condition, moment)?,
                    self.term(&choice.then, moment)?,
                    self.term(&choice.otherwise, moment)?,
                ];
                let [condition, then, otherwise] = self.alike(operands);
                self.add(Step::Choose(condition, then, otherwise))
            }
        };
        self.known.insert((term.clone(), moment), register);
        Some(register)
    }

    fn condition(&mut self, condition: &CoreFormula, moment: Moment) -> Option<Register> {
        Some(match condition.kind() {
            CoreFormulaKind::Truth(holds) => self.number(f64::from(*holds)),
            CoreFormulaKind::Flag(term) => {
                let term = self.term(term, moment)?;
                let fails = self.is_zero(term);
                self.is_zero(fails)
            }
            CoreFormulaKind::Compare(relation, left, right) => {
                let operands = [self.term(left, moment)?, self.term(right, moment)?];
                self.compare(*relation, operands)
            }

            CoreFormulaKind::Not(operand) => {
                let operand = self.condition(operand, moment)?;
                self.is_zero(operand)
            }
            CoreFormulaKind::And(left, right) => {
                let left = self.condition(left, moment)?;
                let right = self.condition(right, moment)?;
                self.apply(Function::Multiply, [left, right])
            }
            CoreFormulaKind::Or(left, right) => {
                let left = self.condition(left, moment)?;
                let right = self.condition(right, moment)?;
                self.apply(Function::Max, [left, right])
            }
            _ => return None,
        })
    }
}
