//! Computes terms on the traces of a group. Each step is a loop that runs on vectors.

use std::ops::Range;

use super::row::Aligned;
use super::terms::{Change, Entry, Moment, PARAMETER, Register, Step, Terms};
use super::words::MAX_GROUP;
use crate::base::simd::vectorized;
use crate::logic::{Function, Relation};

/// One trace of a group.
#[derive(Clone, Copy, Default)]
pub struct Member<'t> {
    pub index: usize,
    pub columns: &'t [&'t [f64]],
    /// How many are read, but for `final`.
    pub samples: usize,
}

pub struct Values<'a> {
    terms: &'a Terms,
    /// An input is read where it lies, so its own stays empty. The members share those that depend on no
    /// trace, and take turns at those that depend on the parameter.
    registers: Vec<Aligned<f64>>,
}

/// Where a member's values are in a register.
#[inline(always)]
fn place(entry: &Entry, member: Member) -> Range<usize> {
    let len = if entry.varies { member.samples } else { 1 };
    let start = if entry.change == Change::Trace {
        member.index * len
    } else {
        0
    };
    start..start + len
}

impl<'a> Values<'a> {
    pub fn new(terms: &'a Terms, samples: usize) -> Self {
        let last = Member {
            index: MAX_GROUP - 1,
            columns: &[],
            samples,
        };
        let registers = terms.entries.iter().map(|entry| match entry.step {
            Step::Input(..) => Aligned::zeros(0),
            _ => Aligned::zeros(place(entry, last).end),
        });
        let mut values = Self {
            terms,
            registers: registers.collect(),
        };

        let all = Vec::from_iter(0..terms.entries.len());
        values.compute(&terms.steps_to(&all, Change::Never), last);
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

    /// Two registers of each of a group's members. The last member stands in for any that are missing.
    #[inline(always)]
    pub fn sides<'v>(&'v self, [left, right]: [Register; 2], group: &[Member<'v>]) -> Sides<'v> {
        let mut sides = [[&[][..]; 2]; MAX_GROUP];
        for (index, sides) in sides.iter_mut().enumerate() {
            let member = group[index.min(group.len() - 1)];
            *sides = [self.get(left, member), self.get(right, member)];
        }
        sides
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

            let entry = &entries[register];
            earlier.compute(entry.step, &mut rest[0][place(entry, member)]);
        }
    }
}

pub type Sides<'v> = [[&'v [f64]; 2]; MAX_GROUP];

/// Cuts them to one length, so that a loop over it needs no checks.
#[inline(always)]
pub fn cut_to(sides: &mut Sides, len: usize) {
    for [left, right] in sides {
        *left = &left[..len];
        *right = &right[..len];
    }
}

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
        let entry = &self.entries[register];
        let Step::Input(input, moment) = entry.step else {
            return &self.registers[register][place(entry, self.member)];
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
