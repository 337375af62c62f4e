//! Terms that change with time only in steps: comparisons, `floor`, `ceil`, `round` and `sign`.
//!
//! Each becomes a slot, and the driver wakes at the first tick where its value is another. That tick
//! is found by bisection: a stretch is passed over if interval arithmetic shows that the value stays
//! the same in it, and otherwise its halves are tried, the earlier first.
//!
//! ```text
//! sin(time) >= 0, from time 1     [1, 9] unsure    [1, 5] unsure    [1, 3] stays true
//!                                 [3, 5] unsure    [3, 4] unsure    ... down to the tick after pi
//! ```

use std::collections::HashMap;

use super::halt::Halt;
use super::interval::Region;
use super::lowering::{Lowering, input, reads};
use crate::logic::{
    CoreFormula, CoreFormulaKind, CorePart, CoreTerm, CoreTermKind, Extent, Function, Part,
    Relation,
};
use crate::stochastic::model::clock::Clock;
use crate::stochastic::model::event::Trigger;
use crate::stochastic::model::network::Model;
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::reaction::indicator;
use crate::stochastic::model::state::Setup;

/// A crossing takes about a hundred. Far more are needed only where a term grazes its threshold.
const MAX_STRETCHES: usize = 200_000;

pub struct Switches {
    time: usize,
    /// One may read the slots of those before it.
    all: Vec<Switch>,
    slots: HashMap<CoreTerm, usize>,
    witnesses: Vec<Witness>,
}

struct Switch {
    slot: usize,
    term: CoreTerm,
    /// What the time is compared with, if that is all that the term does.
    threshold: Option<CoreTerm>,
}

/// A slot that a switch reads, and its value when the alarm was set. The alarm is void once they differ.
struct Witness {
    original: usize,
    slot: usize,
}

/// Whether a term of a model drifts as time passes, so that no list of rows can hold it.
pub fn varies_between_events(model: &Model, term: &CoreTerm) -> bool {
    model
        .time_slot()
        .is_some_and(|time| drifts(term.as_part(), time))
}

fn drifts(part: CorePart, time: usize) -> bool {
    match part {
        Part::Term(term) if *term == input(time) => true,
        Part::Term(term) if !is_step(term) => {
            part.operands().into_iter().any(|it| drifts(it, time))
        }
        _ => false,
    }
}

fn is_step(term: &CoreTerm) -> bool {
    use Function::{Ceil, Floor, Round, Sign};
    matches!(
        term.kind(),
        CoreTermKind::Unary(Floor | Ceil | Round | Sign, _)
    )
}

impl Switches {
    /// Rewrites the rates and the triggers, and the terms that are `recorded`.
    pub fn lower(lowering: &mut Lowering, time: usize, recorded: &mut [CoreTerm]) -> Self {
        let mut switches = Self {
            time,
            all: Vec::new(),
            slots: HashMap::new(),
            witnesses: Vec::new(),
        };

        let mut reactions = std::mem::take(&mut lowering.model.reactions);
        for reaction in &mut reactions {
            reaction.guard = switches.condition(lowering, &reaction.guard);
            reaction.rate = switches.term(lowering, &reaction.rate);
        }
        lowering.model.reactions = reactions;

        let mut events = std::mem::take(&mut lowering.model.events);
        for event in &mut events {
            if let Trigger::When(condition) = &mut event.trigger {
                condition.formula = switches.condition(lowering, &condition.formula);
            }
        }
        lowering.model.events = events;

        // Every signal has its switches, recorded or not, so that a run does not depend on the query.
        let signals = lowering.model.signals().into_iter();
        for term in signals.map(|signal| signal.term).collect::<Vec<_>>() {
            switches.term(lowering, &term);
        }
        for term in recorded {
            *term = switches.term(lowering, term);
        }

        switches.watch_counts(lowering);
        switches
    }

    fn term(&mut self, lowering: &mut Lowering, term: &CoreTerm) -> CoreTerm {
        if !term.has_signal() {
            return term.clone();
        }

        let term = match term.kind() {
            CoreTermKind::If(choice) => CoreTerm::choice(
                &self.condition(lowering, &choice.condition),
                &self.term(lowering, &choice.then),
                &self.term(lowering, &choice.otherwise),
            ),
            _ => term.map(|operand| self.term(lowering, operand), Clone::clone),
        };
        if is_step(&term) && reads(term.as_part(), self.time) {
            self.switch(lowering, term, None)
        } else {
            term
        }
    }

    fn condition(&mut self, lowering: &mut Lowering, condition: &CoreFormula) -> CoreFormula {
        if condition.terms().is_empty() {
            return condition.map_formulas(|operand| self.condition(lowering, operand));
        }

        let atom = condition.map(|term| self.term(lowering, term), Clone::clone);
        if !reads(atom.as_part(), self.time) {
            return atom;
        }
        let threshold = self.threshold(&atom);
        self.switch(lowering, indicator(&atom), threshold).flag()
    }

    fn threshold(&self, atom: &CoreFormula) -> Option<CoreTerm> {
        let CoreFormulaKind::Compare(_, left, right) = atom.kind() else {
            return None;
        };
        let mut orders = [[left, right], [right, left]].into_iter();
        let [_, other] = orders.find(|[side, _]| **side == input(self.time))?;
        (!reads(other.as_part(), self.time)).then(|| other.clone())
    }

    fn switch(
        &mut self,
        lowering: &mut Lowering,
        term: CoreTerm,
        threshold: Option<CoreTerm>,
    ) -> CoreTerm {
        let slot = *self.slots.entry(term.clone()).or_insert_with(|| {
            let slot = lowering.slot();
            self.all.push(Switch {
                slot,
                term,
                threshold,
            });
            slot
        });
        input(slot)
    }

    fn watch_counts(&mut self, lowering: &mut Lowering) {
        for original in lowering.moving_slots(self.all.iter().map(|it| it.term.as_part())) {
            let slot = lowering.slot();
            let is_same = input(original).compare(Relation::Equal, &input(slot));
            lowering.stops.push(is_same.not());
            self.witnesses.push(Witness { original, slot });
        }
    }

    /// Gives each switch its value in a state, whose time has been set.
    pub fn update(&self, setup: &Setup, counts: &mut [f64]) {
        for switch in &self.all {
            counts[switch.slot] = Valuation::of(setup, counts).value(&switch.term);
        }
        for witness in &self.witnesses {
            counts[witness.slot] = counts[witness.original];
        }
    }

    /// The first tick after `now` at which a switch changes, or `alarm` if none does by then.
    pub fn alarm(
        &self,
        setup: &Setup,
        counts: &[f64],
        now: i64,
        mut alarm: i64,
    ) -> Result<i64, Halt> {
        let state = Valuation::of(setup, counts);
        for switch in &self.all {
            let mut search = Search {
                switch,
                state,
                time: self.time,
                clock: setup.clock,
                stretches: 0,
            };
            let change = search.first_change(now + 1, alarm.min(setup.clock.end))?;
            alarm = change.unwrap_or(alarm);
        }
        Ok(alarm)
    }
}

struct Search<'a> {
    switch: &'a Switch,
    state: Valuation<'a>,
    time: usize,
    clock: Clock,
    stretches: usize,
}

impl Search<'_> {
    /// Among the ticks from `first` to `last`.
    fn first_change(&mut self, first: i64, last: i64) -> Result<Option<i64>, Halt> {
        if first > last || self.stays(first, last)? {
            return Ok(None);
        }
        if first == last {
            return Ok(Some(first));
        }

        let middle = self.middle(first, last);
        match self.first_change(first, middle)? {
            None => self.first_change(middle + 1, last),
            found => Ok(found),
        }
    }

    /// Where to part a stretch. Any tick would be right, and those beside a threshold are quickest.
    fn middle(&self, first: i64, last: i64) -> i64 {
        let threshold = self.switch.threshold.as_ref();
        let threshold = threshold.map(|term| self.clock.ticks(self.state.value(term)));
        let mut beside = threshold
            .into_iter()
            .flat_map(|tick| [tick - 1, tick, tick + 1]);
        beside
            .find(|tick| (first..last).contains(tick))
            .unwrap_or(first.midpoint(last))
    }

    fn stays(&mut self, first: i64, last: i64) -> Result<bool, Halt> {
        self.stretches += 1;
        if self.stretches > MAX_STRETCHES {
            return Err(Halt::new(
                self.switch.term.span(),
                "the time at which this next changes cannot be found",
                "it comes very near to changing for long; write it so that `time` stands in it once",
            ));
        }

        let [low, high] = [first, last].map(|tick| tick as f64 / self.clock.ticks_per_unit);
        let region = Region {
            centre: self.state,
            ranges: &[(self.time, Extent::new(low, high))],
        };
        let values = region.extent(&self.switch.term);

        let present = self.state.counts[self.switch.slot];
        Ok(match present.is_nan() {
            true => values.low.is_nan(),
            false => values.low == present && values.high == present && !values.may_be_nan,
        })
    }
}
