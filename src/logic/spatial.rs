//! The operators that look at other places of a graph, at the same moment.
//!
//! A *route* follows edges, and may come back to a place. The *distance* to a place is the length of
//! the shortest route to it. Each operator is monotone in its operands, so it inherits their reading.
//!
//! They are those of SSTL (Nenzi, Bortolussi, Ciancia, Loreti and Massink, 2018) and of STREL (Nenzi,
//! Bartocci, Bortolussi and Loreti, 2022).

use super::operators::Interval;
use super::tree::{Change, Part};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpatialOperator {
    /// p holds at some place at one of the distances.
    Somewhere,
    /// p holds at every such place.
    Everywhere,
    /// p holds all along some route to such a place.
    Escape,
    /// Some route of one of those lengths leads to q, and p holds on it before that.
    Reach,
    /// This place is in a region where p holds, within the greatest distance. All the places just
    /// outside the region are at one of the distances, and q holds at them.
    Surround,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spatial<T, F> {
    pub operator: SpatialOperator,
    pub distances: Interval<T>,
    /// p, and then q if the operator is infix.
    pub sides: Vec<F>,
}

impl SpatialOperator {
    pub const ALL: [Self; 5] = [
        Self::Somewhere,
        Self::Everywhere,
        Self::Escape,
        Self::Reach,
        Self::Surround,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Somewhere => "somewhere",
            Self::Everywhere => "everywhere",
            Self::Escape => "escape",
            Self::Reach => "reach",
            Self::Surround => "surround",
        }
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.word() == word)
    }

    pub fn is_infix(self) -> bool {
        matches!(self, Self::Reach | Self::Surround)
    }
}

impl<T, F> Spatial<T, F> {
    pub(super) fn operands(&self) -> Vec<Part<'_, T, F>> {
        let bounds = [&self.distances.low, &self.distances.high].map(Part::Term);
        let sides = self.sides.iter().map(Part::Formula);
        bounds.into_iter().chain(sides).collect()
    }

    /// The same operator, which may be of another stage, over other operands.
    pub(super) fn over<U, G>(&self, distances: Interval<U>, sides: Vec<G>) -> Spatial<U, G> {
        Spatial {
            operator: self.operator,
            distances,
            sides,
        }
    }

    pub(super) fn map(&self, terms: Change<T>, formulas: Change<F>) -> Self {
        let distances = self.distances.map(terms);
        self.over(distances, self.sides.iter().map(formulas).collect())
    }
}
