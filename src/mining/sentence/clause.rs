//! Connectives and temporal operators, in words.

use super::prose::{Clause, Connective, Level};
use super::state::{Sense, State};
use super::time::{Anchor, Period};
use crate::logic::{
    Direction, Formula, FormulaKind, Interval, Quantifier, Spatial, SpatialOperator, Term, Until,
};

/// A formula or its negation, with no `not` at its head.
#[derive(Clone, Copy)]
struct Claim<'a> {
    formula: &'a Formula,
    sense: Sense,
}

/// `F`, `G`, `once` or `historically`, once a negation has passed through it.
struct Window<'a> {
    quantifier: Quantifier,
    period: Period,
    operand: Claim<'a>,
}

pub fn clause(formula: &Formula, sense: Sense, anchor: Anchor) -> Clause {
    Claim::new(formula, sense).clause(anchor)
}

impl<'a> Claim<'a> {
    fn new(formula: &'a Formula, sense: Sense) -> Self {
        match formula.kind() {
            FormulaKind::Not(operand) => Self::new(operand, sense.opposite()),
            FormulaKind::Implies(premise, conclusion)
                if *conclusion.kind() == FormulaKind::Truth(false) =>
            {
                Self::new(premise, sense.opposite())
            }
            _ => Self { formula, sense },
        }
    }

    fn state(self) -> Option<State> {
        State::of(self.formula, self.sense)
    }

    /// Its verdict, if it is `true` or `false` itself.
    fn truth(self) -> Option<bool> {
        match self.formula.kind() {
            FormulaKind::Truth(truth) => Some(*truth == (self.sense == Sense::Holds)),
            _ => None,
        }
    }

    fn window(self, anchor: Anchor) -> Option<Window<'a>> {
        let FormulaKind::Window(window) = self.formula.kind() else {
            return None;
        };
        let quantifier = match (self.sense, window.quantifier) {
            (Sense::Holds, written) => written,
            (Sense::Fails, Quantifier::Exists) => Quantifier::ForAll,
            (Sense::Fails, Quantifier::ForAll) => Quantifier::Exists,
        };
        Some(Window {
            quantifier,
            period: Period::new(&window.interval, window.direction, anchor),
            operand: Self::new(&window.operand, self.sense),
        })
    }

    /// The two sides, if this connective joins them and they are not one state.
    fn sides(self, connective: Connective) -> Option<[Self; 2]> {
        let sense = self.sense;
        let (written, left, right) = match self.formula.kind() {
            FormulaKind::And(left, right) => (Connective::And, Self::new(left, sense), right),
            FormulaKind::Or(left, right) => (Connective::Or, Self::new(left, sense), right),
            // An implication that holds is worded with "if".
            FormulaKind::Implies(premise, conclusion) if sense == Sense::Fails => {
                (Connective::Or, Self::new(premise, Sense::Holds), conclusion)
            }
            _ => return None,
        };
        let is_split = sense.of(written) == connective && self.state().is_none();
        is_split.then(|| [left, Self::new(right, sense)])
    }

    /// All that a run of one connective joins.
    fn parts(self, connective: Connective) -> Vec<Self> {
        match self.sides(connective) {
            Some(sides) => sides.iter().flat_map(|it| it.parts(connective)).collect(),
            None => vec![self],
        }
    }

    fn clause(self, anchor: Anchor) -> Clause {
        if let Some(state) = self.state() {
            return match anchor {
                Anchor::Start => timed(&state, state.now(), "at the start"),
                Anchor::Then => Clause::simple(state.now()),
            };
        }
        if let Some(window) = self.window(anchor) {
            return window.clause();
        }
        for connective in [Connective::And, Connective::Or] {
            if self.sides(connective).is_some() {
                let parts = self.parts(connective).into_iter();
                return Clause::join(parts.map(|it| it.clause(anchor)).collect(), connective);
            }
        }

        match (self.truth(), self.sense) {
            (Some(true), _) => Clause::simple("anything goes".into()),
            (Some(false), _) => Clause::simple("the impossible happens".into()),
            (None, Sense::Fails) => {
                let positive = clause(self.formula, Sense::Holds, anchor).at_most(Level::Simple);
                Clause::scoped(format!("it is not so that {positive}"))
            }
            (None, Sense::Holds) => literally(self.formula, anchor),
        }
    }
}

/// The operators that a negation does not pass through.
fn literally(formula: &Formula, anchor: Anchor) -> Clause {
    match formula.kind() {
        FormulaKind::Implies(premise, conclusion) => {
            let premise = clause(premise, Sense::Holds, anchor).at_most(Level::Joined);
            let conclusion = clause(conclusion, Sense::Holds, anchor).at_most(Level::Scoped);
            Clause::scoped(format!("if {premise}, then {conclusion}"))
        }
        FormulaKind::Until(operator) => until(operator, anchor),
        FormulaKind::Spatial(operator) => spatial(operator, anchor),
        FormulaKind::Rise(operand) => {
            let operand = clause(operand, Sense::Holds, Anchor::Then).at_most(Level::Simple);
            let onset = Clause::scoped(format!("it becomes true that {operand}"));
            match anchor {
                Anchor::Start => onset.under("at the start"),
                Anchor::Then => onset,
            }
        }
        FormulaKind::Whole(operand) => {
            clause(operand, Sense::Holds, anchor).under("counting only what is seen in full")
        }
        FormulaKind::Clipped(operand) => {
            clause(operand, Sense::Holds, anchor).under("with windows stopped at the trace's end")
        }
        _ => Clause::simple(format!("{} holds", formula.reading())),
    }
}

fn spatial(spatial: &Spatial<Term, Formula>, anchor: Anchor) -> Clause {
    let distances = distances(&spatial.distances);
    let [first, last] =
        [0, spatial.sides.len() - 1].map(|side| clause(&spatial.sides[side], Sense::Holds, anchor));

    let opening = match spatial.operator {
        SpatialOperator::Somewhere => format!("at some place {distances}"),
        SpatialOperator::Everywhere => format!("at every place {distances}"),
        SpatialOperator::Escape => format!("all along some route to a place {distances}"),
        SpatialOperator::Reach => {
            format!(
                "on the way to a place {distances} where {}",
                last.at_most(Level::Simple)
            )
        }
        SpatialOperator::Surround => {
            format!(
                "inside a border {distances} on which {}",
                last.at_most(Level::Simple)
            )
        }
    };
    first.under(&opening)
}

fn distances(Interval { low, high, open }: &Interval<Term>) -> String {
    let [near, far] = [low, high].map(Term::reading);
    let starts_here = low.literal() == Some(0.0) && !open.low;

    match high.literal() {
        Some(f64::INFINITY) if starts_here => "at any distance".into(),
        Some(f64::INFINITY) if !open.low => format!("at least {near} away"),
        _ if starts_here && !open.high => format!("within {far}"),
        _ => format!("at a distance in {}", open.around(near, far)),
    }
}

fn until(until: &Until<Term, Formula>, anchor: Anchor) -> Clause {
    let left = match State::of(&until.left, Sense::Holds) {
        Some(state) => state.lasting(),
        None => clause(&until.left, Sense::Holds, Anchor::Then).at_most(Level::Simple),
    };
    let right = clause(&until.right, Sense::Holds, Anchor::Then).at_most(Level::Simple);

    let period = Period::new(&until.interval, until.direction, anchor);
    let when = period.instant().unwrap_or_else(|| period.sometime());
    Clause::scoped(match until.direction {
        Direction::Future => format!("{left} until {right}, which happens {when}"),
        Direction::Past => format!("{left} ever since {right}, which happened {when}"),
    })
}

/// What is said of a state, with its time.
fn timed(state: &State, words: String, when: &str) -> Clause {
    // "does not fall at some time" would be read as "never falls".
    if state.span.is_some() || state.is_denial() {
        Clause::simple(words).under(when)
    } else {
        Clause::simple(format!("{words} {when}"))
    }
}

impl Window<'_> {
    fn clause(&self) -> Clause {
        if let Some(duration) = self.duration() {
            return duration;
        }
        if let Some(instant) = self.period.instant() {
            return self.at(&instant);
        }
        if let Some(change) = self.over_spans() {
            return change;
        }
        match self.quantifier {
            Quantifier::Exists => self.sometime(),
            Quantifier::ForAll => self.throughout(),
        }
    }

    /// `F[5, inf) true` and its negation ask only whether the trace gets that far.
    fn duration(&self) -> Option<Clause> {
        let truth = self.operand.truth()?;
        // Where only whole windows count, `G[0, 5] true` asks for the time that is left.
        if let (Quantifier::ForAll, true, Some(length)) =
            (self.quantifier, truth, self.period.length())
        {
            return Some(Clause::simple(format!(
                "the trace is recorded for the next {length}"
            )));
        }

        let time = self.period.first_time()?;
        match (self.quantifier, truth) {
            (Quantifier::Exists, true) => {
                Some(Clause::simple(format!("the trace lasts {time} or longer")))
            }
            (Quantifier::ForAll, false) => {
                Some(Clause::simple(format!("the trace ends before time {time}")))
            }
            _ => None,
        }
    }

    /// A change over some time, whose spans the window ranges over.
    fn over_spans(&self) -> Option<Clause> {
        let state = self.operand.state()?;
        let span = state.span?;
        let times = self.period.on_the_clock()?;

        let (words, which) = match (self.quantifier, state.is_denial()) {
            (Quantifier::Exists, false) => (state.plainly(), "some"),
            (Quantifier::ForAll, false) => (state.plainly(), "every"),
            (Quantifier::ForAll, true) => (state.always(), "a"),
            (Quantifier::Exists, true) => return None,
        };
        let mut text = format!("{words} over {which} span of {}", span.length());
        if !self.period.is_whole_trace() {
            text += &format!(" that {} {times}", span.verb());
        }
        Some(Clause::simple(text))
    }

    fn at(&self, when: &str) -> Clause {
        match self.operand.state() {
            Some(state) => timed(&state, state.now(), when),
            None => self.operand.clause(Anchor::Then).under(when),
        }
    }

    /// The window that is this one's operand, and its state, if that has no time of its own.
    fn inner(&self, quantifier: Quantifier) -> Option<(Period, State)> {
        let inner = self.operand.window(Anchor::Then)?;
        let state = inner.operand.state().filter(|state| state.span.is_none())?;
        (inner.quantifier == quantifier).then_some((inner.period, state))
    }

    fn sometime(&self) -> Clause {
        let when = self.period.sometime();
        if let Some((period, state)) = self.inner(Quantifier::ForAll) {
            let lasting = state.lasting();
            // "never rises for 5" would be read as "never rises for as long as 5".
            if state.is_denial() {
                let stretch = format!("starting {when} and {}", period.throughout());
                return Clause::simple(lasting).under(&stretch);
            }
            if let Some(length) = period.length() {
                let start = if self.period.is_whole_trace() {
                    " at some point".into()
                } else {
                    format!(", starting {when}")
                };
                return Clause::simple(format!("{lasting} for a span of {length}{start}"));
            }
            if period.is_all_time() {
                return Clause::simple(format!("{lasting} to the end, starting {when}"));
            }
        }

        // One event after another.
        if let [first, second] = self.operand.parts(Connective::And)[..]
            && let Some(state) = first.state()
            && second.formula.is_future()
        {
            let first = timed(&state, state.now(), &when).text;
            let second = second.clause(Anchor::Then).at_most(Level::Scoped);
            return Clause::scoped(format!("{first}, and then {second}"));
        }
        self.at(&when)
    }

    fn throughout(&self) -> Clause {
        let period = &self.period;
        if let Some(state) = self.operand.state() {
            return if period.is_whole_trace() && !state.is_level() {
                Clause::simple(state.lasting())
            } else {
                timed(&state, state.lasting(), &period.throughout())
            };
        }

        if let Some((inner, state)) = self.inner(Quantifier::Exists)
            && let Some(length) = inner.length()
            && !state.is_denial()
        {
            let recurrence = format!("{} at least once in every span of {length}", state.now());
            return Clause::simple(if period.is_whole_trace() {
                recurrence
            } else {
                let times = period.on_the_clock();
                let times = times.unwrap_or_else(|| period.after("at a time"));
                format!("{recurrence} that starts {times}")
            });
        }

        if let FormulaKind::Implies(premise, response) = self.operand.formula.kind()
            && self.operand.sense == Sense::Holds
        {
            let premise = clause(premise, Sense::Holds, Anchor::Then).at_most(Level::Joined);
            let response = clause(response, Sense::Holds, Anchor::Then);
            let rule = response.under(&format!("whenever {premise}"));
            return if period.is_whole_trace() {
                rule
            } else {
                rule.under(&period.throughout())
            };
        }
        self.at(&period.after("at every time"))
    }
}
