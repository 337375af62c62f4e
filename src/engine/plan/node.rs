//! The kinds of node in a plan.

use std::ops::Mul;

use crate::engine::monitor::{Limit, Precision, Turn};
use crate::engine::operators::{Operator, Reach};
use crate::ir::Sense;
use crate::logic::{CoreFormula, CorePart, CoreTerm, Direction, Interval, Relation};

/// A node's place in its graph.
pub type Id = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A term at each sample. It is computed inside the loop of whichever node reads it. If it slopes,
    /// it is a nest of `min` and `max` over a few lines.
    Term(CoreTerm),
    /// A formula with no temporal operator, as `±inf`. In a stream it has its robustness too.
    Scan(CoreFormula),
    /// The verdict of a line that is compared with zero, as `±inf`.
    Crossings(CoreTerm, Relation),
    /// The sense's top at all times.
    Constant(Sense),
    Apply(Application),

    // Only a stream has the next two.
    Trailing(Trailing),
    /// The negation of a signal that is computed anyway. Its readers complement what they read.
    Negation(Id),

    // Only whole traces have the rest.
    /// A term as pieces.
    Sample(CoreTerm, Option<Thinning>),
    /// The sense's top at the moments that see time 0, and its bottom elsewhere.
    Pulse(Sense, Reach),
    /// A number: the best, over time, of the worse of a signal and a demand.
    Reduce {
        sense: Sense,
        input: Id,
        demand: Id,
    },
    /// A number: the ticks that a window needs, to reach from the target to the source.
    Gap {
        gap: Gap,
        source: Id,
        target: Id,
    },
    /// The better of two numbers.
    Combine(Sense, Id, Id),
}

/// What a signal does between its changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Held,
    Linear,
}

impl Shape {
    pub fn linear_if(is_linear: bool) -> Self {
        if is_linear { Self::Linear } else { Self::Held }
    }
}

/// An operator on some signals.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Application {
    pub operator: Operator,
    /// Present just if the operator has one.
    pub reach: Option<Reach>,
    pub inputs: Vec<Id>,
}

/// An until or a since with no interval, as it is at the near end of this one. Its witness may lie
/// beyond the far end, but an until does not wait for one there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trailing {
    pub sense: Sense,
    pub direction: Direction,
    pub interval: Interval<CoreTerm>,
    pub left: Id,
    pub right: Id,
}

/// The window that some samples are for. Those that cannot show through it may be left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Thinning {
    pub sense: Sense,
    pub reach: Reach,
}

/// The target is wherever its signal is at the sense's top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gap {
    pub sense: Sense,
    pub direction: Direction,
    pub width: GapWidth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GapWidth {
    /// Some moment of the target must see the source at the sense's top.
    Narrowest,
    /// Every moment of the target must see the source at the sense's bottom.
    Widest,
    /// The same, but passing the end of the trace does as well as seeing the source.
    WidestOrCut,
}

/// What the answer to `Question::Limit` is.
#[derive(Clone, Copy, Debug)]
pub enum Solved {
    /// Times `factor`, a threshold.
    Threshold {
        factor: f64,
        inclusive: bool,
        precision: Precision,
    },
    /// A number of ticks.
    Reach { precision: Precision },
}

impl Solved {
    /// Reads an answer, which is given both as a double and as the bits of that.
    pub fn limit<Float: Mul<f64, Output = Float>, Int>(
        self,
        number: Float,
        bits: Int,
        ticks_per_unit: Float,
    ) -> Limit<Float, Int> {
        match self {
            Self::Threshold {
                factor,
                inclusive,
                precision,
            } => {
                let value = number * factor;
                let turn = Turn::Threshold { value, inclusive };
                Limit { turn, precision }
            }
            Self::Reach { precision } => {
                let turn = Turn::Reach {
                    ticks: bits,
                    ticks_per_unit,
                };
                Limit { turn, precision }
            }
        }
    }
}

impl Node {
    pub fn inputs(&self) -> Vec<Id> {
        match *self {
            Self::Apply(ref application) => application.inputs.clone(),
            Self::Trailing(Trailing { left, right, .. }) | Self::Combine(_, left, right) => {
                vec![left, right]
            }
            Self::Negation(input) => vec![input],
            Self::Reduce { input, demand, .. } => vec![input, demand],
            Self::Gap { source, target, .. } => vec![source, target],
            Self::Term(_)
            | Self::Scan(_)
            | Self::Crossings(..)
            | Self::Constant(_)
            | Self::Sample(..)
            | Self::Pulse(..) => Vec::new(),
        }
    }

    /// The window that its kernel looks through.
    pub fn reach(&self) -> Option<&Reach> {
        match self {
            Self::Apply(application) => application.reach.as_ref(),
            Self::Sample(_, Some(Thinning { reach, .. })) | Self::Pulse(_, reach) => Some(reach),
            _ => None,
        }
    }

    /// The terms and conditions that it computes itself, bounds included.
    pub(super) fn parts(&self) -> Vec<CorePart<'_>> {
        let mut parts = match self {
            Self::Term(term) | Self::Sample(term, _) | Self::Crossings(term, _) => {
                vec![term.as_part()]
            }
            Self::Scan(condition) => vec![condition.as_part()],
            _ => Vec::new(),
        };

        let interval = match self {
            Self::Trailing(until) => Some(&until.interval),
            _ => self.reach().and_then(Reach::interval),
        };
        if let Some(Interval { low, high, .. }) = interval {
            parts.extend([low.as_part(), high.as_part()]);
        }
        parts
    }
}
