//! The few operations that a search is written in, so that one definition can be run or compiled.
//!
//! A script must not wait for its search to be compiled, and an export cannot call Rust. So a search
//! is generic over an `Executor`. On `Direct` each operation is the plain Rust one, and the compiler
//! inlines the executor away. The executor of `engine::export` writes each operation as IR.
//!
//! ```text
//!                                  Direct                 in an export
//! executor.var(zero)               a Cell<i64>            a variable of the function
//! low.lt(high)                     a bool                 a comparison instruction
//! executor.while_(test, body)      runs body many times   writes body once, as a loop
//! ```
//!
//! Two rules follow from the last line. What changes in the body of a `when` or a `while_` must be a
//! `Variable` or lie in `Ranks`. And a Rust `if` or `for` may depend only on what is known before the
//! search starts, such as the axes.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Shr, Sub};

use crate::logic::{Grid, ticks};

pub trait Ordered<Bool>: Copy {
    fn lt(self, other: Self) -> Bool;
    fn le(self, other: Self) -> Bool;
}

pub trait Integer<Bool>:
    Ordered<Bool> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    fn eq(self, other: Self) -> Bool;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
}

pub trait Variable<Int> {
    fn get(&self) -> Int;
    fn set(&self, value: Int);
}

/// An array of ranks, such as a point.
pub trait Ranks<Int> {
    fn rank(&self, index: Int) -> Int;
    fn set_rank(&mut self, index: Int, rank: Int);
}

pub trait Executor: Copy {
    /// What stops a search early.
    type Error;
    type Bool: Copy + BitAnd<Output = Self::Bool> + BitOr<Output = Self::Bool>;
    /// A rank, an axis or a count.
    type Int: Integer<Self::Bool> + Shr<i64, Output = Self::Int>;
    /// A weighted sum, which must be exact.
    type Cost: Integer<Self::Bool>;
    type Float: Ordered<Self::Bool> + Sub<Output = Self::Float> + Div<Output = Self::Float>;
    type Variable: Variable<Self::Int>;
    type Ranks: Ranks<Self::Int> + ?Sized;

    fn bool(self, value: bool) -> Self::Bool;
    fn int(self, value: usize) -> Self::Int;
    fn cost(self, value: i128) -> Self::Cost;
    fn to_cost(self, value: Self::Int) -> Self::Cost;
    fn to_float(self, value: Self::Int) -> Self::Float;
    fn choose(self, condition: Self::Bool, then: Self::Int, otherwise: Self::Int) -> Self::Int;

    /// As `Grid::value`.
    fn grid_value(self, grid: &Grid, index: Self::Int) -> Self::Float;
    /// As `Grid::near`.
    fn grid_index_near(self, grid: &Grid, value: Self::Float) -> Self::Int;
    /// As `logic::ticks`.
    fn ticks(self, duration: Self::Float, ticks_per_unit: Self::Float) -> Self::Int;

    fn var(self, initial: Self::Int) -> Self::Variable;

    fn when(
        self,
        condition: Self::Bool,
        body: impl FnOnce() -> Result<(), Self::Error>,
    ) -> Result<(), Self::Error>;

    fn while_(
        self,
        condition: impl Fn() -> Self::Bool,
        body: impl FnMut() -> Result<(), Self::Error>,
    ) -> Result<(), Self::Error>;
}

/// The executor that runs a search at once, in this process.
pub struct Direct<Error>(PhantomData<Error>);

impl<Error> Default for Direct<Error> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Error> Clone for Direct<Error> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Error> Copy for Direct<Error> {}

impl<Error> Executor for Direct<Error> {
    type Error = Error;
    type Bool = bool;
    type Int = i64;
    type Cost = i128;
    type Float = f64;
    type Variable = Cell<i64>;
    type Ranks = [usize];

    fn bool(self, value: bool) -> bool {
        value
    }

    fn int(self, value: usize) -> i64 {
        value as i64
    }

    fn cost(self, value: i128) -> i128 {
        value
    }

    fn to_cost(self, value: i64) -> i128 {
        value.into()
    }

    fn to_float(self, value: i64) -> f64 {
        value as f64
    }

    fn choose(self, condition: bool, then: i64, otherwise: i64) -> i64 {
        if condition { then } else { otherwise }
    }

    #[inline]
    fn grid_value(self, grid: &Grid, index: i64) -> f64 {
        grid.value(index as usize)
    }

    #[inline]
    fn grid_index_near(self, grid: &Grid, value: f64) -> i64 {
        grid.near(value) as i64
    }

    #[inline]
    fn ticks(self, duration: f64, ticks_per_unit: f64) -> i64 {
        ticks(duration, ticks_per_unit)
    }

    fn var(self, initial: i64) -> Cell<i64> {
        Cell::new(initial)
    }

    #[inline(always)]
    fn when(self, condition: bool, body: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        if condition { body() } else { Ok(()) }
    }

    #[inline(always)]
    fn while_(
        self,
        condition: impl Fn() -> bool,
        mut body: impl FnMut() -> Result<(), Error>,
    ) -> Result<(), Error> {
        while condition() {
            body()?;
        }
        Ok(())
    }
}

macro_rules! ordered {
    ($($number:ty),*) => {$(
        impl Ordered<bool> for $number {
            #[inline]
            fn lt(self, other: Self) -> bool {
                self < other
            }

            #[inline]
            fn le(self, other: Self) -> bool {
                self <= other
            }
        }
    )*};
}
ordered!(i64, i128, f64);

macro_rules! integers {
    ($($number:ty),*) => {$(
        impl Integer<bool> for $number {
            #[inline]
            fn eq(self, other: Self) -> bool {
                self == other
            }

            #[inline]
            fn min(self, other: Self) -> Self {
                Ord::min(self, other)
            }

            #[inline]
            fn max(self, other: Self) -> Self {
                Ord::max(self, other)
            }
        }
    )*};
}
integers!(i64, i128);

impl Variable<i64> for Cell<i64> {
    #[inline]
    fn get(&self) -> i64 {
        Cell::get(self)
    }

    #[inline]
    fn set(&self, value: i64) {
        Cell::set(self, value);
    }
}

impl Ranks<i64> for [usize] {
    #[inline]
    fn rank(&self, index: i64) -> i64 {
        self[index as usize] as i64
    }

    #[inline]
    fn set_rank(&mut self, index: i64, rank: i64) {
        self[index as usize] = rank as usize;
    }
}
