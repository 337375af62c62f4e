//! Where a kernel gets the values of a term.
//!
//! Most terms end by comparing with a number, as `0.5 - x` and `abs(x) - a` do. That last step keeps
//! or reverses the order of the values, so a kernel can find a best before it, and needs no code for it.
//!
//! ```text
//!                   source                 sign    shift
//! 0.5 - x           the column x            -1      0.5
//! x - y - a         two columns              1      -a
//! abs(x) - a        compiled: abs(x)         1      -a
//! ```

use std::ops::Range;

use pulp::Arch;

use super::extreme::Extreme;
use super::pieces::Piece;
use super::wide;
use crate::engine::kernels::Frame;
use crate::engine::plan::Id;
use crate::logic::{CoreTerm, CoreTermKind, Function, Literal};

/// The most rows that are computed at once. They stay in the first-level cache.
pub const CHUNK: usize = 1024;

/// What a kernel reads.
pub trait Inputs {
    fn frame(&self) -> &Frame;
    fn arch(&self) -> Arch;
    /// Those of the rows within the formula's horizon.
    fn ticks(&self) -> &[i64];
    fn column(&self, input: usize) -> &[f64];
    fn argument(&self, index: usize) -> f64;
    /// The result of a node that has run.
    fn signal(&self, node: Id) -> &[Piece];
    /// Fills `out` with the values of a compiled term, from a row on.
    fn compute(&self, term: usize, first_row: usize, out: &mut [f64]);
}

/// A value that is the same at every row.
#[derive(Clone, Copy)]
pub enum Scalar {
    Number(f64),
    Argument(usize),
}

impl Scalar {
    pub fn of(term: &CoreTerm) -> Option<Self> {
        match *term.kind() {
            CoreTermKind::Number(Literal(number)) => Some(Self::Number(number)),
            CoreTermKind::Parameter(index) => Some(Self::Argument(index)),
            _ => None,
        }
    }

    #[inline]
    pub fn value(self, inputs: &impl Inputs) -> f64 {
        match self {
            Self::Number(number) => number,
            Self::Argument(index) => inputs.argument(index),
        }
    }
}

/// Gives the number by which `Inputs::compute` will know a term.
pub type Compiler<'c> = &'c mut dyn FnMut(&CoreTerm) -> usize;

#[derive(Clone, Copy)]
enum Source {
    Column(usize),
    Difference(usize, usize),
    Compiled(usize),
}

impl Source {
    fn of(term: &CoreTerm, compile: Compiler) -> Self {
        match term.kind() {
            CoreTermKind::Input(input) => Self::Column(*input),
            CoreTermKind::Binary(Function::Subtract, left, right)
                if let (CoreTermKind::Input(left), CoreTermKind::Input(right)) =
                    (left.kind(), right.kind()) =>
            {
                Self::Difference(*left, *right)
            }
            _ => Self::Compiled(compile(term)),
        }
    }
}

/// `sign * source + offset_sign * offset`, where each sign is 1 or -1.
#[derive(Clone, Copy)]
pub struct Term {
    source: Source,
    sign: f64,
    offset: Scalar,
    offset_sign: f64,
}

impl Term {
    pub fn of(term: &CoreTerm, compile: Compiler) -> Self {
        // Adding this changes nothing, not even the sign of a zero.
        let nothing = Scalar::Number(-0.0);
        let (source, sign, offset, offset_sign) = match term.kind() {
            CoreTermKind::Binary(Function::Subtract, left, right)
                if let Some(offset) = Scalar::of(right) =>
            {
                (left, 1.0, offset, -1.0)
            }
            CoreTermKind::Binary(Function::Subtract, left, right)
                if let Some(offset) = Scalar::of(left) =>
            {
                (right, -1.0, offset, 1.0)
            }
            CoreTermKind::Unary(Function::Negate, operand) => (operand, -1.0, nothing, 1.0),
            _ => (term, 1.0, nothing, 1.0),
        };

        Self {
            source: Source::of(source, compile),
            sign,
            offset,
            offset_sign,
        }
    }

    /// The term at the present arguments.
    #[inline]
    pub fn reader<'r, I: Inputs>(&self, inputs: &'r I, chunk: &'r mut [f64]) -> Reader<'r, I> {
        Reader {
            inputs,
            source: self.source,
            chunk,
            last_step: LastStep {
                sign: self.sign,
                shift: self.offset_sign * self.offset.value(inputs),
            },
        }
    }
}

/// From a value of the source to that of the term.
#[derive(Clone, Copy)]
pub struct LastStep {
    sign: f64,
    shift: f64,
}

impl LastStep {
    #[inline(always)]
    pub fn apply(self, value: f64) -> f64 {
        self.sign * value + self.shift
    }

    #[inline]
    pub fn keeps_order(self) -> bool {
        self.sign > 0.0
    }
}

pub struct Reader<'r, I> {
    pub inputs: &'r I,
    source: Source,
    chunk: &'r mut [f64],
    pub last_step: LastStep,
}

impl<I: Inputs> Reader<'_, I> {
    /// The values of the source at `CHUNK` rows or fewer.
    #[inline]
    pub fn source(&mut self, rows: Range<usize>) -> &[f64] {
        let inputs = self.inputs;
        let out = &mut self.chunk[..rows.len()];
        match self.source {
            Source::Column(input) => return &inputs.column(input)[rows],
            Source::Difference(left, right) => {
                let left = &inputs.column(left)[rows.clone()];
                let right = &inputs.column(right)[rows];
                wide::combine(inputs.arch(), left, right, out, |left, right| left - right);
            }
            Source::Compiled(term) => inputs.compute(term, rows.start, out),
        }
        out
    }

    /// The best value of the term at such rows.
    #[inline]
    pub fn best<E: Extreme>(&mut self, rows: Range<usize>) -> f64 {
        let arch = self.inputs.arch();
        let last_step = self.last_step;
        let values = self.source(rows);
        last_step.apply(if last_step.keeps_order() {
            wide::best::<E>(arch, values)
        } else {
            wide::best::<E::Dual>(arch, values)
        })
    }
}

/// Some rows, `CHUNK` at a time.
#[inline]
pub fn chunks(rows: Range<usize>) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..rows.len().div_ceil(CHUNK)).map(move |chunk| {
        let first = rows.start + chunk * CHUNK;
        first..rows.end.min(first + CHUNK)
    })
}
