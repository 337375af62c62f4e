//! The clocks of the traces whose rows become samples as they are, made on all threads.

use std::ops::Range;

use rayon::prelude::*;

use super::clocks::{ClockBuilder, instants, is_near_zero};
use super::order::TraceOrder;
use crate::base::context::Context;
use crate::base::decimal::Decimal;
use crate::data::time::timeline::{Alignment, Timeline};
use crate::data::time::times::Times;
use crate::logic::FLOAT_NOISE;

/// What can be known of a trace's clock with no look at the others, and with no error.
pub enum Draft {
    /// The runs of an experiment are often sampled alike, and then share one clock.
    AsPrevious,
    InOrder(Box<Timeline>),
    Unknown,
}

/// One for each trace of a table that has no times.
pub fn even(order: &TraceOrder, unit: Decimal) -> Vec<Draft> {
    let mut previous = None;
    let counts = order.starts.array_windows().map(|[start, end]| end - start);
    let drafts = counts.map(|count| match previous.replace(count) {
        Some(same) if same == count => Draft::AsPrevious,
        _ => Draft::InOrder(Timeline::even(count, unit, None).into()),
    });
    drafts.collect()
}

/// One for each trace.
pub fn timed(context: &Context, clocks: &ClockBuilder, order: &TraceOrder) -> Vec<Draft> {
    let moved = (!order.slots.is_empty()).then(|| clocks.times.moved(&order.slots));
    let drafter = Drafter {
        times: moved.as_ref().unwrap_or(clocks.times),
        are_long_floats: clocks.are_long_floats,
        unit: clocks.unit,
    };

    let starts = &order.starts;
    let drafts = (0..starts.len() - 1).into_par_iter().map_init(
        || None,
        |latest: &mut Option<Timeline>, trace| {
            let rows = starts[trace]..starts[trace + 1];
            if context.is_cancelled() {
                return Draft::Unknown;
            }
            if trace > 0
                && drafter
                    .times
                    .are_same(starts[trace - 1]..rows.start, rows.clone())
            {
                return Draft::AsPrevious;
            }

            *latest = drafter.in_order(rows, latest.as_ref());
            latest
                .clone()
                .map_or(Draft::Unknown, |timeline| Draft::InOrder(timeline.into()))
        },
    );
    drafts.collect()
}

struct Drafter<'a> {
    /// With the traces end to end.
    times: &'a Times,
    are_long_floats: bool,
    unit: Decimal,
}

impl Drafter<'_> {
    /// The clock of rows that become samples as they are. It is what `ClockBuilder::build` would give.
    fn in_order(&self, rows: Range<usize>, previous: Option<&Timeline>) -> Option<Timeline> {
        if let Some(timeline) = self.as_stored(rows.clone(), previous) {
            return Some(timeline);
        }

        let instants = instants(self.times, rows, self.are_long_floats);
        let units = instants.units.iter().copied();
        Timeline::of_rising(units, instants.exponent, self.unit).or_else(|| {
            let alignment = instants
                .units
                .is_sorted_by(|a, b| a < b)
                .then(|| Alignment::new(&instants, self.unit, FLOAT_NOISE))?;
            alignment.is_one_to_one().then_some(alignment.timeline)
        })
    }

    /// The fast ways, which need no copy of the times.
    fn as_stored(&self, rows: Range<usize>, previous: Option<&Timeline>) -> Option<Timeline> {
        match self.times {
            Times::Scaled { units, exponent } => {
                let units = &units[rows];
                let unit = Decimal::new(self.unit.mantissa(), self.unit.exponent() + exponent);
                if !self.are_long_floats
                    && let Some(timeline) = Timeline::without_rounding(units, unit, previous)
                {
                    return Some(timeline);
                }
                self.rounded(units.iter().map(|time| i128::from(*time)), *exponent)
            }
            Times::Unscaled(times) => {
                let (exponent, units) = times.in_one_unit(rows)?;
                self.rounded(units, exponent)
            }
            Times::Floats(times) => Timeline::of_floats(&times[rows], self.unit, previous),
            Times::Wide(_) => None,
        }
    }

    fn rounded(
        &self,
        times: impl ExactSizeIterator<Item = i128> + DoubleEndedIterator + Clone,
        exponent: i32,
    ) -> Option<Timeline> {
        let first = times.clone().next()?;
        let span = times.clone().next_back()?.checked_sub(first)?;
        if self.are_long_floats && !is_near_zero(first, span) {
            return None;
        }
        Timeline::of_rising(times, exponent, self.unit)
    }
}
