//! Which events are due at a moment, and the order in which they happen.
//!
//! The rules are those of SBML Level 3 for events with no delay. An event joins a queue when its
//! trigger turns true. One is taken from the queue and made, all triggers are looked at again, and so
//! on until the queue is empty. No time passes meanwhile.

use super::bursts::Effect;
use super::halt::Halt;
use super::lowering::{Lowering, input};
use super::switches::Switches;
use crate::base::decimal::shortest;
use crate::logic::{CoreTerm, Relation};
use crate::stochastic::model::event::{Condition, Moment, Timetable, Trigger};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::reaction::indicator;
use crate::stochastic::model::state::{Setup, State};

/// Of the events of one moment.
const MAX_CASCADE: usize = 10_000;

pub struct Events(Vec<Watched>);

struct Watched {
    trigger: Trigger,
    effect: Effect,
    /// The slot with how often a timetable has been kept, or with the last truth of a condition.
    memory: usize,
}

struct Queued<'a> {
    event: &'a Watched,
    /// What it will assign, if that was settled when it was set off.
    values: Option<Vec<f64>>,
}

impl Events {
    pub fn lower(lowering: &mut Lowering) -> Self {
        let mut all = Vec::new();
        for event in std::mem::take(&mut lowering.model.events) {
            let memory = lowering.slot();
            if let Trigger::When(condition) = &event.trigger {
                let is_same =
                    indicator(&condition.formula).compare(Relation::Equal, &input(memory));
                lowering.stops.push(is_same.not());
            }

            all.push(Watched {
                effect: Effect::new(&lowering.model, &event.name, &event.updates, event.span),
                trigger: event.trigger,
                memory,
            });
        }
        Self(all)
    }

    pub fn start(&self, setup: &Setup, counts: &mut [f64]) -> Result<(), Halt> {
        for event in &self.0 {
            match &event.trigger {
                Trigger::At(timetable) => event.check_timetable(timetable, setup)?,
                Trigger::When(condition) => {
                    counts[event.memory] = condition.holds_before_start.into()
                }
            }
        }
        Ok(())
    }

    /// The tick of the next event that has a set time.
    pub fn alarm(&self, setup: &Setup, counts: &[f64]) -> i64 {
        let ticks = self
            .0
            .iter()
            .filter_map(|event| event.next_tick(setup, counts));
        ticks.min().unwrap_or(i64::MAX)
    }

    /// Makes the events of the present moment, and says whether there were any.
    pub fn settle(
        &self,
        setup: &Setup,
        state: &mut State,
        switches: Option<&Switches>,
    ) -> Result<bool, Halt> {
        let mut queue = Vec::new();
        let mut made = 0;
        loop {
            if let Some(switches) = switches {
                switches.update(setup, &mut state.counts);
            }
            self.enqueue(setup, state, &mut queue)?;
            if queue.is_empty() {
                return Ok(made > 0);
            }

            let Queued { event, values } = queue.remove(next_in(&queue, setup, state));
            let effect = &event.effect;
            made += 1;
            if made + queue.len() > MAX_CASCADE {
                let problem = format!(
                    "events such as `{}` set each other off without end",
                    effect.name
                );
                let hint = format!("one moment can have {MAX_CASCADE} events");
                return Err(Halt::new(effect.span, problem, hint));
            }

            let values = values.map_or_else(|| effect.values(setup, state), Ok)?;
            effect.assign(&values, &mut state.counts)?;
        }
    }

    fn enqueue<'a>(
        &'a self,
        setup: &Setup,
        state: &mut State,
        queue: &mut Vec<Queued<'a>>,
    ) -> Result<(), Halt> {
        for event in &self.0 {
            let Some(condition) = event.condition() else {
                if event
                    .next_tick(setup, &state.counts)
                    .is_some_and(|tick| tick <= state.tick)
                {
                    state.counts[event.memory] += 1.0;
                    queue.push(Queued {
                        event,
                        values: None,
                    });
                }
                continue;
            };

            let holds = Valuation::of(setup, &state.counts).holds(&condition.formula);
            let held = std::mem::replace(&mut state.counts[event.memory], holds.into()) != 0.0;
            if holds && !held {
                let values = match condition.reads {
                    Moment::Trigger => Some(event.effect.values(setup, state)?),
                    Moment::Execution => None,
                };
                queue.push(Queued { event, values });
            } else if held && !holds && !condition.is_persistent {
                queue.retain(|queued| queued.event.memory != event.memory);
            }
        }
        Ok(())
    }
}

/// The first in a queue, unless some have a priority. Among equal priorities chance decides.
fn next_in(queue: &[Queued], setup: &Setup, state: &mut State) -> usize {
    let valuation = Valuation::of(setup, &state.counts);
    let priorities = queue.iter().enumerate().filter_map(|(index, queued)| {
        let priority = queued.event.condition()?.priority.as_ref()?;
        Some((index, valuation.value(priority)))
    });

    let highest = priorities
        .clone()
        .map(|(_, priority)| priority)
        .reduce(f64::max);
    let tied = priorities.filter(|(_, priority)| Some(*priority) == highest);
    let tied: Vec<usize> = tied.map(|(index, _)| index).collect();
    match tied[..] {
        [] => 0,
        [only] => only,
        _ => tied[(state.stream.uniform() * tied.len() as f64) as usize],
    }
}

impl Watched {
    fn condition(&self) -> Option<&Condition> {
        match &self.trigger {
            Trigger::When(condition) => Some(condition),
            Trigger::At(_) => None,
        }
    }

    fn next_tick(&self, setup: &Setup, counts: &[f64]) -> Option<i64> {
        let Trigger::At(timetable) = &self.trigger else {
            return None;
        };
        let times = timetable.map(|term| Valuation::of(setup, counts).value(term));
        let kept = counts[self.memory];

        // Each time is reckoned from the first, so no rounding builds up.
        let elapsed = if kept == 0.0 {
            0.0
        } else {
            kept * times.period?
        };
        let tick = setup.clock.ticks(times.first + elapsed);
        let is_over = times.count.is_some_and(|count| kept + 1.0 > count)
            || times
                .last
                .is_some_and(|last| tick > setup.clock.ticks(last));
        (!is_over).then_some(tick)
    }

    fn check_timetable(&self, timetable: &Timetable<CoreTerm>, setup: &Setup) -> Result<(), Halt> {
        let parameters = Valuation::of(setup, &[]);
        let name = &self.effect.name;
        for term in timetable.terms() {
            let value = parameters.value(term);
            if value.is_nan() || value < 0.0 {
                let problem = format!("a number in `{name}` comes to {}", shortest(value));
                return Err(Halt::new(
                    term.span(),
                    problem,
                    "a time or a count is a number from 0",
                ));
            }
        }

        if let Some(period) = &timetable.period
            && setup.clock.ticks(parameters.value(period)) == 0
        {
            let problem = format!(
                "the period of `{name}` is {}",
                shortest(parameters.value(period))
            );
            let hint = "it must be above 0, and at least 1e-12 of the run's length";
            return Err(Halt::new(period.span(), problem, hint));
        }
        Ok(())
    }
}
