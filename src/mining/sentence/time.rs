//! An operator's interval, in words.

use crate::logic::{Direction, Interval, Term};

/// The moment that an interval counts from.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    /// Time 0, so its bounds are times on the trace's clock.
    Start,
    /// A moment that an outer operator has chosen.
    Then,
}

pub struct Period {
    /// `None` is 0.
    low: Option<String>,
    /// `None` is no bound.
    high: Option<String>,
    /// A remark on the open ends, or nothing.
    exclusions: String,
    side: Side,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    OnTheClock,
    Later,
    Earlier,
}

impl Period {
    pub fn new(interval: &Interval<Term>, direction: Direction, anchor: Anchor) -> Self {
        let Interval { low, high, open } = interval;
        let starts_at_once = low.literal() == Some(0.0);
        let is_bounded = high.literal() != Some(f64::INFINITY);

        let exclusions = match (open.low, open.high && is_bounded) {
            (false, false) => String::new(),
            (true, false) => format!(" ({} excluded)", low.reading()),
            (false, true) => format!(" ({} excluded)", high.reading()),
            (true, true) => " (both ends excluded)".into(),
        };
        Self {
            low: (!starts_at_once).then(|| low.reading()),
            high: is_bounded.then(|| high.reading()),
            exclusions,
            side: match (direction, anchor) {
                (Direction::Past, _) => Side::Earlier,
                (Direction::Future, Anchor::Start) => Side::OnTheClock,
                (Direction::Future, Anchor::Then) => Side::Later,
            },
        }
    }

    /// Whether it has every time from its anchor on.
    pub fn is_all_time(&self) -> bool {
        self.starts_at_anchor() && self.high.is_none()
    }

    /// Its length, if it is closed and runs forward from its anchor.
    pub fn length(&self) -> Option<&str> {
        self.high.as_deref().filter(|_| self.starts_at_anchor())
    }

    fn starts_at_anchor(&self) -> bool {
        self.side != Side::Earlier && self.low.is_none() && self.exclusions.is_empty()
    }

    /// Where it starts, if that is a time after 0 on the trace's clock, and part of it.
    pub fn first_time(&self) -> Option<&str> {
        let is_plain = self.side == Side::OnTheClock && self.exclusions.is_empty();
        self.low.as_deref().filter(|_| is_plain)
    }

    /// The one moment that it has, if it has no other.
    pub fn instant(&self) -> Option<String> {
        let time = self.low.as_deref().unwrap_or("0");
        if self.high.as_deref() != Some(time) || !self.exclusions.is_empty() {
            return None;
        }
        Some(match self.side {
            Side::OnTheClock => format!("at time {time}"),
            Side::Later | Side::Earlier if time == "0" => "at that moment".into(),
            Side::Later => format!("exactly {time} later"),
            Side::Earlier => format!("exactly {time} earlier"),
        })
    }

    /// What follows "stays above 3".
    pub fn throughout(&self) -> String {
        let phrase = match (self.side, &self.low, &self.high) {
            (Side::OnTheClock, None, None) => "throughout".into(),
            (Side::OnTheClock, None, Some(high)) => format!("up to time {high}"),
            (Side::OnTheClock, Some(low), None) => format!("from time {low} on"),
            (Side::OnTheClock, Some(low), Some(high)) => format!("from time {low} to {high}"),

            (Side::Later, None, None) => "from then on".into(),
            (Side::Later, None, Some(high)) => format!("for the next {high}"),
            (Side::Later, Some(low), None) => format!("from {low} later on"),
            (Side::Later, Some(low), Some(high)) => format!("from {low} to {high} later"),

            (Side::Earlier, None, None) => "up to then".into(),
            (Side::Earlier, None, Some(high)) => format!("for the last {high}"),
            (Side::Earlier, Some(low), None) => format!("up to {low} earlier"),
            (Side::Earlier, Some(low), Some(high)) => format!("from {high} to {low} earlier"),
        };
        phrase + &self.exclusions
    }

    /// What follows "is above 3".
    pub fn sometime(&self) -> String {
        match self.length() {
            Some(length) if self.side == Side::Later => format!("within {length}"),
            _ => self.after("at some time"),
        }
    }

    /// A phrase such as "at some time", and then which times are meant.
    pub fn after(&self, phrase: &str) -> String {
        let times = match (self.side, &self.low, &self.high) {
            (Side::OnTheClock, None, None) => return format!("{phrase}{}", self.exclusions),
            (Side::OnTheClock, None, Some(high)) => format!("up to {high}"),
            (Side::OnTheClock, Some(low), None) => format!("from {low} on"),
            (Side::OnTheClock, Some(low), Some(high)) => format!("between {low} and {high}"),

            (Side::Later, None, None) => "from then on".into(),
            (Side::Later, None, Some(high)) => format!("in the next {high}"),
            (Side::Later, Some(low), None) => format!("{low} or more later"),
            (Side::Later, Some(low), Some(high)) => format!("{low} to {high} later"),

            (Side::Earlier, None, None) => "up to then".into(),
            (Side::Earlier, None, Some(high)) => format!("in the last {high}"),
            (Side::Earlier, Some(low), None) => format!("{low} or more earlier"),
            (Side::Earlier, Some(low), Some(high)) => format!("{low} to {high} earlier"),
        };
        format!("{phrase} {times}{}", self.exclusions)
    }

    /// What follows "a span that starts", if its bounds are times on the trace's clock.
    pub fn on_the_clock(&self) -> Option<String> {
        let times = match (&self.low, &self.high) {
            (None, None) => "at any time".into(),
            (None, Some(high)) => format!("by time {high}"),
            (Some(low), None) => format!("at time {low} or later"),
            (Some(low), Some(high)) => format!("between times {low} and {high}"),
        };
        (self.side == Side::OnTheClock).then(|| times + &self.exclusions)
    }

    /// Whether it is the whole trace, which "never" and "whenever" say by themselves.
    pub fn is_whole_trace(&self) -> bool {
        self.is_all_time() && self.side == Side::OnTheClock
    }
}
