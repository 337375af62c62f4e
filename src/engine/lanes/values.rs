//! Computes terms on one trace at a time. Each step is a loop that runs on vectors.

use super::row::Aligned;
use super::terms::{Change, Entry, Moment, PARAMETER, Register, Step, Terms};
use crate::base::simd::vectorized;
use crate::logic::{Function, Relation};

/// One trace of a block.
#[derive(Clone, Copy)]
pub struct Member<'t> {
    pub columns: &'t [&'t [f64]],
    /// How many are read, but for `final`.
    pub samples: usize,
}

pub struct Values<'a> {
    terms: &'a Terms,
    /// An input is read where it lies, so its own stays empty.
    registers: Vec<Aligned<f64>>,
}

impl<'a> Values<'a> {
    pub fn new(terms: &'a Terms, samples: usize) -> Self {
        let registers = terms.entries.iter().map(|entry| match entry.step {
            Step::Input(..) => Aligned::zeros(0),
            _ => Aligned::zeros(if entry.varies { samples } else { 1 }),
        });
        let mut values = Self {
            terms,
            registers: registers.collect(),
        };

        let all = Vec::from_iter(0..terms.entries.len());
        let nobody = Member {
            columns: &[],
            samples,
        };
        values.compute(&terms.steps_to(&all, Change::Never), nobody);
        values
    }

    #[inline(always)]
    pub fn parameter(&mut self) -> &mut [f64] {
        &mut self.registers[PARAMETER]
    }

    #[inline(always)]
    pub fn get<'v>(&'v self, register: Register, member: Member<'v>) -> &'v [f64] {
        let earlier = Earlier {
            entries: &self.terms.entries,
            registers: &self.registers,
            member,
        };
        earlier.get(register)
    }

    #[inline(always)]
    pub fn sides<'v>(&'v self, [left, right]: [Register; 2], member: Member<'v>) -> Sides<'v> {
        [self.get(left, member), self.get(right, member)]
    }

    #[inline]
    pub fn compute(&mut self, steps: &[Register], member: Member) {
        if !steps.is_empty() {
            self.compute_on_vectors(steps, member);
        }
    }

    /// Its loops are many, so they are compiled only here.
    #[inline(never)]
    fn compute_on_vectors(&mut self, steps: &[Register], member: Member) {
        vectorized(
            #[inline(always)]
            || self.take_steps(steps, member),
        );
    }

    #[inline(always)]
    fn take_steps(&mut self, steps: &[Register], member: Member) {
        let entries = &self.terms.entries;
        for &register in steps {
            let (registers, rest) = self.registers.split_at_mut(register);
            let earlier = Earlier {
                entries,
                registers,
                member,
            };

            earlier.compute(entries[register].step, &mut rest[0]);
        }
    }
}

pub type Sides<'v> = [&'v [f64]; 2];

/// The values that a step may read.
struct Earlier<'v> {
    entries: &'v [Entry],
    registers: &'v [Aligned<f64>],
    member: Member<'v>,
}

/// Gives each listed variant a loop of its own, in which `$name` is a constant.
macro_rules! specialized {
    ($name:ident: $type:ident is $($variant:ident)|*, $body:expr) => {
        match $name {
            $($type::$variant => {
                let $name = $type::$variant;
                $body
            })*
            _ => $body,
        }
    };
}
pub(super) use specialized;

impl<'v> Earlier<'v> {
    #[inline(always)]
    fn get(&self, register: Register) -> &'v [f64] {
        let Step::Input(input, moment) = self.entries[register].step else {
            return &self.registers[register];
        };

        let column = self.member.columns[input];
        match moment {
            Moment::Each => &column[..self.member.samples],
            Moment::First => &column[..1],
            Moment::Last => &column[column.len() - 1..],
        }
    }

    #[inline(always)]
    fn compute(&self, step: Step, out: &mut [f64]) {
        match step {
            Step::Parameter | Step::Input(..) => {}
            Step::Number(literal) => out.fill(literal.0),
            Step::Repeat(operand) => out.fill(self.get(operand)[0]),

            Step::Apply(function, left, right) => {
                let operands = self.get(left).iter().zip(self.get(right));
                specialized!(
                    function: Function is Add | Subtract | Multiply | Divide | Min | Max | Negate | Abs | Sqrt,
                    for (slot, (a, b)) in out.iter_mut().zip(operands) {
                        *slot = function.apply(*a, *b);
                    }
                );
            }
            Step::Compare(relation, left, right) => {
                let operands = self.get(left).iter().zip(self.get(right));
                specialized!(
                    relation: Relation is Greater | AtLeast,
                    for (slot, (a, b)) in out.iter_mut().zip(operands) {
                        *slot = if relation.holds(*a, *b) { 1.0 } else { 0.0 };
                    }
                );
            }
            Step::Choose(condition, then, otherwise) => {
                let branches = self.get(then).iter().zip(self.get(otherwise));
                let operands = self.get(condition).iter().zip(branches);
                for (slot, (holds, (&a, &b))) in out.iter_mut().zip(operands) {
                    // A choice would be compiled to a branch between two loads.
                    let mask = u64::from(*holds != 0.0).wrapping_neg();
                    *slot = f64::from_bits(a.to_bits() & mask | b.to_bits() & !mask);
                }
            }
        }
    }
}
