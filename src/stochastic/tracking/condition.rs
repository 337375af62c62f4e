//! The parts of a formula that speak of one instant.

use crate::logic::CoreTerm;

/// A comparison, turned so that a greater margin helps the whole formula.
#[derive(Clone, Debug)]
pub struct Atom {
    /// An `Input` in it is a recorded column, and a `Parameter` is a memory.
    pub margin: CoreTerm,
    pub at_zero: AtZero,
    /// How much the margin varies on ordinary runs.
    pub scale: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AtZero {
    Holds,
    Fails,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Truth(bool),
    Atom(usize),
    Both(Box<[Condition; 2]>),
    Either(Box<[Condition; 2]>),
}

impl Condition {
    /// There is a margin for each atom.
    pub fn holds(&self, atoms: &[Atom], margins: &[f64]) -> bool {
        match self {
            Self::Truth(truth) => *truth,
            Self::Atom(index) => match atoms[*index].at_zero {
                AtZero::Holds => margins[*index] >= 0.0,
                AtZero::Fails => margins[*index] > 0.0,
            },
            Self::Both(pair) => pair.iter().all(|it| it.holds(atoms, margins)),
            Self::Either(pair) => pair.iter().any(|it| it.holds(atoms, margins)),
        }
    }

    /// Falls as the margins rise, and is never 0: a condition that holds by little may soon fail.
    /// Robustness would take the worse half of a conjunction, and so be blind to the other.
    pub fn cost(&self, atoms: &[Atom], margins: &[f64]) -> f64 {
        const MAX_SCALES: f64 = 1e6;

        match self {
            Self::Truth(true) => 0.0,
            Self::Truth(false) => MAX_SCALES,
            Self::Atom(index) => {
                let shortfall = -margins[*index] / atoms[*index].scale;
                let shortfall = match shortfall.is_nan() {
                    true => MAX_SCALES,
                    false => shortfall.clamp(-MAX_SCALES, MAX_SCALES),
                };
                (shortfall + (shortfall * shortfall + 1.0).sqrt()) / 2.0
            }
            Self::Both(pair) => pair[0].cost(atoms, margins) + pair[1].cost(atoms, margins),
            Self::Either(pair) => {
                let first = pair[0].cost(atoms, margins);
                first.min(pair[1].cost(atoms, margins))
            }
        }
    }
}
