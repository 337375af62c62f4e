//! All that a runner needs to know of an operator whose inputs slope.

use super::segment::{Segment, SegmentSink};
use super::{until, window};
use crate::engine::operators::operator::Operator;
use crate::engine::operators::order::Order;
use crate::engine::operators::until::Boundary;
use crate::engine::operators::view::View;
use crate::ir::{Int, Var};

/// What a runner lends to an operator, as `Workings` does for held signals.
pub struct LinearWorkings<'w, 'a, S> {
    pub sink: &'w S,
    pub memory: &'w [Var<'a, f64>],
    pub view: Option<View<'a>>,
}

impl<'a, S> LinearWorkings<'_, 'a, S> {
    fn view(&self) -> View<'a> {
        self.view.expect("an operator with a reach is lent a view")
    }
}

impl Operator {
    /// The most segments that it writes for one span, beyond its `extra_pieces`.
    pub fn segments_per_span(self) -> i64 {
        match self {
            Self::Merge(_) => 1,
            Self::Window(_) | Self::Until(..) => 2,
        }
    }

    /// Runs before the first span.
    pub fn start_linear<'a>(self, workings: &LinearWorkings<'_, 'a, impl SegmentSink<'a>>) {
        if let Self::Window(sense) = self {
            window::start(workings.sink, sense, workings.view());
        }
    }

    /// `span` has a segment for each input. They have the same positions, and do not cross.
    pub fn advance_linear<'a>(
        self,
        workings: &LinearWorkings<'_, 'a, impl SegmentSink<'a>>,
        span: &[Segment<'a>],
    ) {
        let LinearWorkings { sink, memory, .. } = *workings;

        match self {
            Self::Merge(sense) => sink.write(span[0].merged(span[1], sense)),
            Self::Window(sense) => window::advance(sink, sense, workings.view(), span[0]),
            Self::Until(sense, _) => {
                let order = self.order();
                let boundary = match order {
                    Order::Forward => Boundary::before(span[0].start),
                    Order::Backward => Boundary::after(span[0].end),
                };

                let last_value = &memory[0];
                let last_through = &memory[1];
                let carry = boundary.choose(|| last_value.get(), || last_through.get());

                let step = until::advance(
                    &|it| sink.write(it),
                    sense,
                    order,
                    [span[0], span[1]],
                    carry,
                );
                last_value.set(step.value);
                last_through.set(step.through);
            }
        }
    }

    /// Runs after the last span.
    pub fn finish_linear<'a>(self, workings: &LinearWorkings<'_, 'a, impl SegmentSink<'a>>) {
        if let Self::Window(sense) = self {
            window::finish(workings.sink, sense);
        }
    }

    /// The same for a window that finds its top from `end` on.
    pub fn finish_linear_with_witness<'a>(
        self,
        workings: &LinearWorkings<'_, 'a, impl SegmentSink<'a>>,
        end: Int<'a>,
    ) {
        if let Self::Window(sense) = self {
            window::finish_with_witness(workings.sink, sense, workings.view().seen_from(end));
        }
    }
}
