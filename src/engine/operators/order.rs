//! The order in which time is walked.

use crate::ir::Int;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Forward,
    Backward,
}

impl Order {
    /// The address, or the position, that is some way further on in this order.
    pub fn step<'a>(self, from: Int<'a>, distance: Int<'a>) -> Int<'a> {
        match self {
            Self::Forward => from + distance,
            Self::Backward => from - distance,
        }
    }

    pub fn sign(self) -> i64 {
        match self {
            Self::Forward => 1,
            Self::Backward => -1,
        }
    }

    pub fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}
