//! The steps that terms are made of, and all that their runners need to know of them.

use super::condition::{Comparison, Connective, Indicator, Rise};
use super::deriv::{Quotient, Slope};
use super::ends::{Backfilled, Final, Gaps, Initial, Spanning};
use super::extremes::BestRow;
use super::follower::Follower;
use super::integral::{Integral, Lowpass};
use super::mean::Mean;
use super::onsets::{Duration, Latch};
use super::pointwise::{Better, Choice, Expression, Magnitude};
use super::sample::Previous;
use super::shift::{HeldShift, LinearShift, Oldest};
use crate::engine::export::layout::Layout;
use crate::engine::plan::Shape;
use crate::ir::Sense;
use crate::logic::{LOWPASS_TIMES, MEANS_PER_WIDTH, Relation, Statistic, Term};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Pointwise(Expression),
    Better(Sense, [Expression; 2]),
    Magnitude(Expression),
    Choice([Expression; 2]),

    /// The shape is the margin's.
    Comparison(Relation, Expression, Shape),
    Connective(Sense),
    Rise,
    Indicator,
    Duration,
    Latch,

    Shift(Term),
    Quotient,
    Slope,
    Integral,
    Lowpass(Term),
    Mean(Statistic, Term),
    Oldest(Term),
    BestRow(Sense, Term),

    Spanning,
    Backfilled,
    Initial,
    Final,
    Gaps,
}

impl Step {
    /// `shape` is that of its result, and `has_gaps` whether that may be unknown.
    pub fn follower(&self, layout: &mut Layout, shape: Shape, has_gaps: bool) -> Box<dyn Follower> {
        match self.clone() {
            Self::Pointwise(expression) => Box::new(expression),
            Self::Better(sense, sides) => Box::new(Better::new(layout, sense, sides)),
            Self::Magnitude(operand) => Box::new(Magnitude {
                operand,
                previous: Previous::new(layout),
            }),
            Self::Choice(branches) => Box::new(Choice { branches }),

            Self::Comparison(relation, margin, shape) => Box::new(Comparison {
                relation,
                margin,
                shape,
                previous: Previous::new(layout),
            }),
            Self::Connective(sense) => Box::new(Connective(sense)),
            Self::Rise => Box::new(Rise(Previous::new(layout))),
            Self::Indicator => Box::new(Indicator),
            Self::Duration => Box::new(Duration::new(layout)),
            Self::Latch => Box::new(Latch(Previous::new(layout))),

            Self::Shift(_) if shape == Shape::Held => Box::new(HeldShift),
            Self::Shift(_) => Box::new(LinearShift(Previous::new(layout))),
            Self::Quotient => Box::new(Quotient::new(layout, has_gaps)),
            Self::Slope => Box::new(Slope(Previous::new(layout))),
            Self::Integral => Box::new(Integral::new(layout)),
            Self::Lowpass(_) => Box::new(Lowpass(Previous::new(layout))),
            Self::Mean(statistic, _) => Box::new(Mean::new(layout, statistic, shape)),
            Self::Oldest(_) => Box::new(Oldest(Previous::new(layout))),
            Self::BestRow(sense, _) => Box::new(BestRow(sense)),

            Self::Spanning => Box::new(Spanning),
            Self::Backfilled => Box::new(Backfilled),
            Self::Initial => Box::new(Initial),
            Self::Final => Box::new(Final),
            Self::Gaps => Box::new(Gaps::new(layout)),
        }
    }

    /// How far it moves its operand, or the width that it looks back over.
    pub fn length(&self) -> Option<&Term> {
        match self {
            Self::Shift(length)
            | Self::Lowpass(length)
            | Self::Mean(_, length)
            | Self::Oldest(length)
            | Self::BestRow(_, length) => Some(length),
            _ => None,
        }
    }

    /// The most rows that it writes for each that it reads, besides `rows_in_long_step`.
    pub fn rows_per_row(&self, shape: Shape) -> i64 {
        match self {
            Self::Comparison(.., Shape::Held) => 1,
            Self::Shift(_) if shape == Shape::Held => 1,
            Self::Pointwise(_)
            | Self::Choice(_)
            | Self::Connective(_)
            | Self::Rise
            | Self::Latch
            | Self::Slope
            | Self::Integral
            | Self::Lowpass(_)
            | Self::Mean(..)
            | Self::Initial
            | Self::Final
            | Self::Gaps => 1,

            Self::Better(..)
            | Self::Magnitude(_)
            | Self::Comparison(..)
            | Self::Indicator
            | Self::Duration
            | Self::Quotient
            | Self::Oldest(_)
            | Self::BestRow(..) => 2,
            // These add a row at an end of the trace.
            Self::Shift(_) | Self::Spanning | Self::Backfilled => 2,
        }
    }

    /// The most rows that it adds inside one step, and also inside one width.
    pub fn rows_in_long_step(&self) -> Option<i64> {
        match self {
            Self::Mean(..) => Some(MEANS_PER_WIDTH),
            Self::Lowpass(_) => Some(LOWPASS_TIMES.count() as i64),
            _ => None,
        }
    }

    /// Whether it has a row wherever an operand has one, given that none has gaps or starts late.
    pub fn keeps_rows(&self) -> bool {
        !matches!(
            self,
            Self::Latch
                | Self::Shift(_)
                | Self::Oldest(_)
                | Self::BestRow(..)
                | Self::Initial
                | Self::Final
                | Self::Gaps
        )
    }

    /// Whether it keeps `KEPT_WORDS` for each of its rows.
    pub fn keeps_window(&self) -> bool {
        matches!(self, Self::Mean(..))
    }
}
