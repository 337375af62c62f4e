//! Changes of the state that take no wait: doses at set times, and events on a condition.

use super::reaction::Update;
use crate::base::diagnostic::Span;
use crate::logic::{CoreFormula, CorePart, CoreTerm};

#[derive(Clone, Debug)]
pub struct Event {
    /// How messages name it.
    pub name: String,
    pub trigger: Trigger,
    /// All of them read the same state.
    pub updates: Vec<Update>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Trigger {
    At(Timetable<CoreTerm>),
    When(Condition),
}

/// `at 10 every 24 times 5 until 100`. Its terms read only parameters.
#[derive(Clone, Debug)]
pub struct Timetable<T> {
    pub first: T,
    pub period: Option<T>,
    pub count: Option<T>,
    /// The latest time, which is included.
    pub last: Option<T>,
}

/// An event happens each time that its formula turns true. The other fields are SBML's choices.
#[derive(Clone, Debug)]
pub struct Condition {
    pub formula: CoreFormula,
    /// Whether the formula counts as true before time 0, so that being true then sets nothing off.
    pub holds_before_start: bool,
    /// Whether the event still happens if another of the same moment makes the formula false.
    pub is_persistent: bool,
    pub reads: Moment,
    /// Of the events of one moment, that with the highest goes first.
    pub priority: Option<CoreTerm>,
}

/// The state that an event's updates read. The two differ if another event comes between.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Trigger,
    Execution,
}

impl Condition {
    /// As a script's `when` means it.
    pub fn new(formula: CoreFormula) -> Self {
        Self {
            formula,
            holds_before_start: false,
            is_persistent: true,
            reads: Moment::Execution,
            priority: None,
        }
    }
}

impl<T> Timetable<T> {
    pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Timetable<U> {
        Timetable {
            first: change(&self.first),
            period: self.period.as_ref().map(&mut change),
            count: self.count.as_ref().map(&mut change),
            last: self.last.as_ref().map(&mut change),
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = &T> {
        let optional = [&self.period, &self.count, &self.last];
        std::iter::once(&self.first).chain(optional.into_iter().flatten())
    }
}

impl Event {
    pub fn expressions(&self) -> Vec<CorePart<'_>> {
        let mut all: Vec<CorePart> = self.updates.iter().map(|it| it.count.as_part()).collect();
        match &self.trigger {
            Trigger::At(timetable) => all.extend(timetable.terms().map(CoreTerm::as_part)),
            Trigger::When(condition) => {
                all.push(condition.formula.as_part());
                all.extend(condition.priority.iter().map(CoreTerm::as_part));
            }
        }
        all
    }
}
