//! The steps that every temporal operator is made of, and all that their runners need to know of them.

use super::order::Order;
use super::reach::Reach;
use super::sink::{Level, Sink};
use super::until::{Boundary, UntilStep};
use super::view::View;
use super::window;
use crate::ir::{Int, Sense, Typed, Var};
use crate::logic::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// The better of two signals: `or` and `and`.
    Merge(Sense),
    /// The best of a signal within a `Reach`.
    Window(Sense),
    /// `U` or `since` with no interval.
    Until(Sense, Direction),
}

/// A range of time in which no input changes.
pub struct Change<'v, 'a, L> {
    pub start: Int<'a>,
    pub boundary: Boundary<'a>,
    /// One for each input.
    pub values: &'v [Typed<'a, L>],
}

/// What a runner lends to an operator.
pub struct Workings<'w, 'a, S: Sink<'a>> {
    pub sink: &'w S,
    /// The variables that `Operator::memory` asks for. They last from one change to the next.
    pub memory: &'w [Var<'a, S::Level>],
    /// Its reach, if `Operator::has_reach`.
    pub view: Option<View<'a>>,
}

impl<'a, S: Sink<'a>> Workings<'_, 'a, S> {
    fn view(&self) -> View<'a> {
        self.view.expect("an operator with a reach is lent a view")
    }
}

impl Operator {
    pub fn arity(self) -> usize {
        match self {
            Self::Window(_) => 1,
            Self::Merge(_) | Self::Until(..) => 2,
        }
    }

    /// Whether it sees its inputs through a `Reach`. Such an operator may take back what it has
    /// written, but only from where its latest change can be seen.
    pub fn has_reach(self) -> bool {
        matches!(self, Self::Window(_))
    }

    /// Whether it takes the latest change first, which a stream cannot offer.
    pub fn walks_backward(self) -> bool {
        matches!(self, Self::Until(_, Direction::Future))
    }

    pub fn order(self) -> Order {
        if self.walks_backward() {
            Order::Backward
        } else {
            Order::Forward
        }
    }

    /// The most pieces that it writes, beyond one for each change.
    pub fn extra_pieces(self) -> i64 {
        match self {
            Self::Window(_) => 2,
            Self::Merge(_) | Self::Until(..) => 0,
        }
    }

    /// The values that it keeps between changes. Each starts at the bottom of its sense.
    pub fn memory(self) -> Vec<Sense> {
        match self {
            Self::Until(sense, _) => vec![sense, sense],
            Self::Merge(_) | Self::Window(_) => Vec::new(),
        }
    }

    /// Runs before the first change.
    pub fn start<'a>(self, sink: &impl Sink<'a>) {
        if let Self::Window(sense) = self {
            window::start(sink, sense);
        }
    }

    pub fn advance<'a, S: Sink<'a>>(
        self,
        workings: &Workings<'_, 'a, S>,
        change: &Change<'_, 'a, S::Level>,
    ) {
        let Workings { sink, memory, .. } = *workings;
        let Change { start, values, .. } = *change;

        match self {
            Self::Merge(sense) => sink.write(start, values[0].best(values[1], sense)),
            Self::Window(sense) => window::advance(sink, sense, workings.view(), start, values[0]),
            Self::Until(sense, _) => {
                // A stream learns how a piece ends only when the next starts, so both carries are kept.
                let last_value = &memory[0];
                let last_through = &memory[1];
                let carry = change
                    .boundary
                    .choose(|| last_value.get(), || last_through.get());

                let step = UntilStep::new(sense, [values[0], values[1]], carry);
                last_value.set(step.value);
                last_through.set(step.through);
                sink.write(start, step.value);
            }
        }
    }

    /// Runs after the last change. `end` is the position after the trace's last.
    pub fn finish<'a, S: Sink<'a>>(self, workings: &Workings<'_, 'a, S>, end: Int<'a>) {
        if let Self::Window(sense) = self {
            window::finish(workings.sink, sense, workings.view(), end);
        }
    }

    /// The same for a window that finds its top from `end` on.
    pub fn finish_with_witness<'a, S: Sink<'a>>(
        self,
        workings: &Workings<'_, 'a, S>,
        end: Int<'a>,
    ) {
        if let Self::Window(sense) = self {
            let top = S::Level::top(end.code(), sense);
            window::advance(workings.sink, sense, workings.view(), end, top);
        }
    }

    /// Its line in a listing, given the text of its reach and of its inputs.
    pub fn describe(self, reach: &str, inputs: &[String]) -> String {
        match self {
            Self::Merge(sense) => format!("merge {sense:?} of {} and {}", inputs[0], inputs[1]),
            Self::Window(sense) => format!("window {sense:?} {reach} of {}", inputs[0]),
            Self::Until(sense, direction) => {
                let way = Reach::way(direction);
                format!("until {sense:?} {way} from {} to {}", inputs[0], inputs[1])
            }
        }
    }
}
