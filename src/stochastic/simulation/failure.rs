//! Why a run fails, in the user's words.

use super::limits::{Limits, MAX_EVENTS, MAX_NUMBERS};
use crate::base::decimal::shortest;
use crate::base::diagnostic::Diagnostic;
use crate::stochastic::model::plain::{Fault, Valuation};
use crate::stochastic::model::{Halt, Model, Reaction, Setup, State};

#[derive(Clone, Copy)]
pub enum Cause {
    Fault(Fault),
    TooManyEvents,
    /// It has not taken too many yet, but at its pace it will.
    OffCourse,
    TooManyRows,
    /// Leaps have taken a count past the limit.
    TooMany {
        species: usize,
    },
}

/// A run that cannot go on from a state.
pub struct Failure<'a> {
    pub cause: Cause,
    pub place: Place<'a>,
}

/// Where a run stands.
pub struct Place<'a> {
    pub model: &'a Model,
    pub setup: &'a Setup,
    pub state: &'a State,
    pub run: u64,
}

impl Place<'_> {
    /// The species of the `reaction` are shown first.
    pub fn diagnostic(
        &self,
        halt: Halt,
        reaction: Option<&Reaction>,
        limits: Limits,
    ) -> Diagnostic {
        let time = self.setup.clock.time(self.state.tick);
        // A tick has 13 digits, and six are enough to find the moment.
        let time = format!("{time:.5e}").parse().unwrap_or(time);

        let involved = reaction.map(Reaction::species).unwrap_or_default();
        let message = format!(
            "{} in the state {} (run {}, time {}{})",
            halt.problem,
            self.model.counts_text(&self.state.counts, &involved),
            self.run,
            shortest(time),
            self.setup.description
        );
        Diagnostic::error(halt.span, message)
            .label(limits.span, "in the runs of this call")
            .hint(halt.hint)
    }
}

/// A run is past a limit, and no reaction is to blame.
pub fn too_many_moments(cause: Cause, limits: Limits) -> Halt {
    let limit = match cause {
        Cause::TooManyRows => format!("{MAX_NUMBERS} recorded times and counts"),
        _ => format!("{} events", limits.max_events.unwrap_or(MAX_EVENTS)),
    };
    Halt {
        span: limits.span,
        problem: format!(
            "a run is past the limit of {limit}, mostly by the model's events and steps in time,"
        ),
        hint: "make those less frequent, shorten the run, or raise `max_events:`".into(),
    }
}

impl Failure<'_> {
    pub fn diagnostic(&self, limits: Limits) -> Diagnostic {
        let reaction = &self.place.model.reactions[self.culprit()];
        let halt = Halt {
            span: reaction.span,
            problem: self.problem(reaction, limits),
            hint: self.hint(reaction),
        };
        self.place.diagnostic(halt, Some(reaction), limits)
    }

    /// The reaction at fault, or else the fastest.
    fn culprit(&self) -> usize {
        if let Cause::Fault(Fault::Rate { reaction, .. } | Fault::Range { reaction, .. }) =
            self.cause
        {
            return reaction;
        }

        let valuation = Valuation::of(self.place.setup, &self.place.state.counts);
        let rates = self
            .place
            .model
            .reactions
            .iter()
            .map(|it| valuation.rate(it));
        let fastest = rates
            .enumerate()
            .filter(|(_, rate)| !rate.is_nan())
            .max_by(|(_, a), (_, b)| a.total_cmp(b));
        fastest.map_or(0, |(index, _)| index)
    }

    fn problem(&self, reaction: &Reaction, limits: Limits) -> String {
        let name = &reaction.name;
        let fastest = format!("the fastest reaction is `{name}`");
        match self.cause {
            Cause::Fault(Fault::Rate { .. }) if reaction.is_failure() => name.clone(),
            Cause::Fault(Fault::Rate { rate, .. }) => {
                format!("the rate of `{name}` is {}", shortest(rate))
            }
            Cause::Fault(Fault::Overflow) => format!("the rates add up to infinity; {fastest}"),
            Cause::Fault(Fault::Range { species, count, .. }) => {
                let species = &self.place.model.species[species].name;
                format!("`{name}` would take `{species}` to {}", shortest(count))
            }
            Cause::TooManyEvents => {
                let limit = limits.max_events.unwrap_or(MAX_EVENTS);
                format!("a run is past the limit of {limit} events; {fastest}")
            }
            Cause::OffCourse => {
                format!("at its pace a run would pass the limit of {MAX_EVENTS} events; {fastest}")
            }
            Cause::TooMany { species } => {
                let species = &self.place.model.species[species].name;
                let limit = shortest(Model::MAX_COUNT);
                format!("`{species}` grows past the limit of {limit}; {fastest}")
            }
            Cause::TooManyRows => format!(
                "a run is past the limit of {MAX_NUMBERS} recorded times and counts; {fastest}"
            ),
        }
    }

    fn hint(&self, reaction: &Reaction) -> String {
        match self.cause {
            // Only PRISM has failures of its own, and it has no named terms.
            Cause::Fault(Fault::Rate { .. })
                if reaction.is_failure() && !self.place.model.terms.is_empty() =>
            {
                "a formula reads it, so give it a value there with `if`".into()
            }
            Cause::Fault(Fault::Rate { .. }) if reaction.is_failure() => {
                Reaction::FAILURE_HINT.into()
            }
            Cause::Fault(Fault::Rate { .. }) => Reaction::RATE_HINT.into(),
            Cause::Fault(Fault::Overflow) => {
                "a longer unit of time makes rates larger, and a shorter one smaller".into()
            }
            Cause::Fault(Fault::Range {
                ends: [0.0, Model::MAX_COUNT],
                ..
            }) => Model::COUNT_HINT.into(),
            Cause::Fault(Fault::Range { ends, .. }) => {
                let [low, high] = ends.map(shortest);
                format!(
                    "its range is the whole numbers from {low} to {high}; tighten the guard, or widen the range"
                )
            }

            Cause::TooManyEvents | Cause::OffCourse => {
                "if the model does not explode, raise `max_events:` or shorten the run; \
                 where counts are high, `leap: 0.03` takes many events at once"
                    .into()
            }
            Cause::TooMany { .. } => {
                "the model explodes; bound its growth, or shorten the run".into()
            }
            Cause::TooManyRows => {
                "shorten the run, or keep fewer samples with the `every:` of `simulate`".into()
            }
        }
    }
}
