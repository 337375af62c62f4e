//! What a window sees from each moment, as it is known before any code runs.

use crate::logic::{CoreTerm, Direction, Function, Interval, Leaf, Openness};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// In a plan for whole traces, each bound is a number or a bare argument.
    Interval(Interval<CoreTerm>, Direction),
    /// The stretch of time right beside now.
    Adjacent(Direction),
}

impl Reach {
    /// `[low, high]`.
    pub fn closed(low: &CoreTerm, high: &CoreTerm, direction: Direction) -> Self {
        let interval = Interval {
            low: low.clone(),
            high: high.clone(),
            open: Openness::default(),
        };
        Self::Interval(interval, direction)
    }

    /// The moment at which a stream looks, to see whether a window of some length is cut. It cannot look
    /// beyond, and need not, since time has no holes.
    pub fn to_cut(length: &CoreTerm) -> Self {
        let far = match length.literal() {
            Some(number) if number >= 0.0 => length.clone(),
            _ => length.binary(Function::Max, &CoreTerm::number(0.0, length.span())),
        };
        Self::closed(length, &far, Direction::Future)
    }

    pub fn now() -> Self {
        let zero = CoreTerm::number(0.0, Default::default());
        Self::closed(&zero, &zero, Direction::Past)
    }

    pub fn interval(&self) -> Option<&Interval<CoreTerm>> {
        match self {
            Self::Interval(interval, _) => Some(interval),
            Self::Adjacent(_) => None,
        }
    }

    pub fn direction(&self) -> Direction {
        match self {
            Self::Interval(_, direction) | Self::Adjacent(direction) => *direction,
        }
    }

    /// The moments that can see now.
    pub fn reversed(&self) -> Option<Self> {
        let direction = match self.direction() {
            Direction::Future => Direction::Past,
            Direction::Past => Direction::Future,
        };
        Some(Self::Interval(self.interval()?.clone(), direction))
    }

    /// The interval, if it is `[0, high]` or `[0, high)` with this number as its bound.
    fn spanning_zero_to(&self, high: f64) -> Option<&Interval<CoreTerm>> {
        self.interval().filter(|interval| {
            !interval.open.low
                && interval.low.literal() == Some(0.0)
                && interval.high.literal() == Some(high)
        })
    }

    /// Whether this is `[0, 0]`.
    pub fn is_now(&self) -> bool {
        self.spanning_zero_to(0.0).is_some_and(|it| !it.open.high)
    }

    /// Whether this is `[0, 0)`.
    pub fn is_nothing(&self) -> bool {
        self.spanning_zero_to(0.0).is_some_and(|it| it.open.high)
    }

    /// Whether this sees now and all that follows.
    pub fn is_all_ahead(&self) -> bool {
        self.direction() == Direction::Future && self.spanning_zero_to(f64::INFINITY).is_some()
    }

    /// Whether this is `[a, a]`.
    pub fn is_instant(&self) -> bool {
        self.interval()
            .is_some_and(|it| it.low == it.high && it.open == Openness::default())
    }

    /// Its text in a listing. `name` spells the arguments.
    pub fn describe(&self, name: &impl Fn(Leaf) -> String) -> String {
        let way = Self::way(self.direction());
        match self.interval() {
            Some(Interval { low, high, open }) => {
                format!("{} {way}", open.around(low.source(name), high.source(name)))
            }
            None => format!("just {way}"),
        }
    }

    /// A direction's word in a listing.
    pub fn way(direction: Direction) -> &'static str {
        match direction {
            Direction::Future => "ahead",
            Direction::Past => "back",
        }
    }
}
