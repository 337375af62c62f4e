//! Random whole numbers, for the size of a burst or a daughter cell's share.

use crate::base::diagnostic::Span;
use crate::logic::CoreTerm;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distribution {
    /// On 0, 1, 2, ..., given its mean.
    Geometric,
    /// Given its mean.
    Poisson,
    /// Given the number of trials and the chance of each.
    Binomial,
}

/// A number that is drawn afresh each time that an update reads its slot.
#[derive(Clone, Debug)]
pub struct Draw {
    pub slot: usize,
    pub distribution: Distribution,
    /// Terms over the state before the update. They may read earlier draws.
    pub arguments: Vec<CoreTerm>,
    pub span: Span,
}

impl Distribution {
    pub fn name(self) -> &'static str {
        match self {
            Self::Geometric => "geometric",
            Self::Poisson => "poisson",
            Self::Binomial => "binomial",
        }
    }
}
