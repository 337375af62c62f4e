//! Tells how some observed traces were recorded: at every event of a model, or at sample times.
//!
//! No file says which. But in a log of events each row is one reaction or dose from the row before,
//! and in sampled data some rows repeat and others are several reactions away.
//!
//! ```text
//! with the reactions X -> X + 1 and X -> X - 1
//! 5 6 7 6 5 4 5      six single reactions: a log of events
//! 5 5 7 6 6 3 4      two repeats, and two steps of several reactions: samples
//! ```

use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Result;
use crate::data::batch::{Batch, Traces};
use crate::logic::{Interpolation, Samples, Signal, Term};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::{Model, Trigger, Update};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recording {
    Events,
    Samples,
}

/// What the rows of some traces say of how they were recorded.
pub struct Logs {
    traces: Vec<Log>,
    share_a_clock: bool,
    /// They come straight from `simulate`, which says so.
    have_every_event: bool,
}

/// The steps from row to row of one trace.
struct Log {
    duration: f64,
    /// Steps that change nothing, but for the last.
    repeats: usize,
    single_reactions: usize,
    several_reactions: usize,
    /// How many steps change each species.
    changes: Vec<usize>,
    /// How far each species ranges.
    spreads: Vec<f64>,
    ends_on_a_change: bool,
    /// Whether no reaction can fire in the last state.
    ends_absorbed: bool,
}

/// A model, and the columns of the traces that show its state.
struct Reader<'a> {
    model: &'a Model,
    parameters: &'a [f64],
    /// The species in each of the first columns. Any further columns are labels.
    species: Vec<usize>,
}

impl Logs {
    /// `signals` are those that the formulas read. Columns named for other species are used too.
    pub fn read(
        context: &Context,
        traces: &Traces,
        signals: &[Term],
        model: &Model,
        parameters: &[f64],
    ) -> Result<Self> {
        let mut columns = Vec::new();
        let mut species = Vec::new();
        for index in 0..model.visible_species().len() {
            if let Some(column) = species_column(context, traces, signals, model, index)? {
                columns.push(column);
                species.push(index);
            }
        }
        // What is left are labels, whose changes also show that something happened.
        for signal in signals {
            if !columns.contains(signal) {
                columns.push(signal.clone());
            }
        }

        let reader = Reader {
            model,
            parameters,
            species,
        };
        let batch = Batch::new(context, traces, &columns)?;
        Ok(Self {
            traces: batch.map(|trace, samples| Ok(reader.log(samples, traces.duration(trace))))?,
            share_a_clock: share_a_clock(traces),
            have_every_event: traces.has_every_event(),
        })
    }

    pub fn recording(&self) -> Recording {
        if self.have_every_event {
            return Recording::Events;
        }
        if self.share_a_clock {
            return Recording::Samples;
        }
        let single = self.total(|log| log.single_reactions);
        let several = self.total(|log| log.several_reactions);
        let steps = single + several + self.total(|log| log.repeats) + self.last_repeats();

        // A clock of few digits joins some events, so not every step need be a single reaction.
        if single >= 0.9 * steps {
            return Recording::Events;
        }

        // A log of events has repeats too, where it leaves out the species that changed. It still
        // lacks the double steps that sampling would catch.
        let expected = self.double_steps_if_sampled(steps);
        if expected >= 5.0 && several < expected / 10.0 {
            Recording::Events
        } else {
            Recording::Samples
        }
    }

    /// The traces that end because of what happened in them, and not at a time set beforehand.
    /// Cutting other runs at those times would bias them.
    pub fn stopped_early(&self, recording: Recording) -> Vec<usize> {
        let all = 0..self.traces.len();
        let longest = self.longest();
        if recording == Recording::Events {
            // Unless the longest log marks its end, a last row that seems to is only chance.
            let mut logs = self.traces.iter();
            let marks_ends = logs.any(|it| it.is_closed() && it.duration == longest);
            return all
                .filter(|trace| !(marks_ends && self.traces[*trace].is_closed()))
                .collect();
        }

        // Sampled traces stop early only if every short one stops just as nothing more can happen.
        let short: Vec<usize> = all
            .filter(|it| self.traces[*it].duration < longest)
            .collect();
        let mut logs = short.iter().map(|trace| &self.traces[*trace]);
        if logs.all(|log| log.ends_on_a_change && log.ends_absorbed) {
            short
        } else {
            Vec::new()
        }
    }

    fn total(&self, count: impl Fn(&Log) -> usize) -> f64 {
        self.traces.iter().map(count).sum::<usize>() as f64
    }

    fn longest(&self) -> f64 {
        self.traces
            .iter()
            .map(|log| log.duration)
            .fold(0.0, f64::max)
    }

    /// The last rows that change nothing, unless they only mark where a log of events ends: as
    /// they do if every trace has one, or if all of them stand at the latest time.
    fn last_repeats(&self) -> f64 {
        let closed: Vec<&Log> = self.traces.iter().filter(|log| log.is_closed()).collect();
        let longest = self.longest();
        let are_marks =
            closed.len() == self.traces.len() || closed.iter().all(|log| log.duration == longest);
        if are_marks { 0.0 } else { closed.len() as f64 }
    }

    /// If a species changes in a share s of the steps, it does so twice in about s²/2 of them,
    /// and half of those do not cancel. A species with only two values can show none.
    fn double_steps_if_sampled(&self, steps: f64) -> f64 {
        let columns = self.traces.first().map_or(0, |log| log.changes.len());
        (0..columns)
            .filter(|column| self.traces.iter().any(|log| log.spreads[*column] > 1.0))
            .map(|column| self.total(|log| log.changes[column]).powi(2) / (4.0 * steps))
            .fold(0.0, f64::max)
    }
}

impl Log {
    /// Whether it goes on after its last change.
    fn is_closed(&self) -> bool {
        !self.ends_on_a_change && self.duration > 0.0
    }
}

/// Events fall at random, so several logs of them never have the same times.
fn share_a_clock(traces: &Traces) -> bool {
    // Windows of one trace share its clock, and a file that is not in memory keeps only its ends.
    traces.is_in_memory()
        && (1..traces.len()).any(|trace| traces.source(trace) != traces.source(0))
        && (1..traces.len()).all(|trace| {
            let first = traces.clock(0);
            let other = traces.clock(trace);
            other.tick == first.tick && other.ticks == first.ticks
        })
}

/// The signal that shows a species in the traces, if any does.
fn species_column(
    context: &Context,
    traces: &Traces,
    signals: &[Term],
    model: &Model,
    index: usize,
) -> Result<Option<Term>, Cancelled> {
    for term in signals {
        if let Some(signal) = term.as_signal()
            && model.find(signal, term.span()) == Ok(index)
        {
            return Ok(Some(term.clone()));
        }
    }

    let species = &model.species[index];
    if !traces.column_names().contains(&species.name) {
        return Ok(None);
    }
    let signal = Signal {
        name: species.name.clone(),
        boolean: species.boolean,
        column_name: species.name.clone(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    let column = Term::signal(signal, species.span);

    // No formula reads this column, so a fault in it is no reason to fail.
    let is_readable = Batch::new(context, traces, std::slice::from_ref(&column)).is_ok();
    context.checkpoint()?;
    Ok(is_readable.then_some(column))
}

impl Reader<'_> {
    fn log(&self, samples: &Samples, duration: f64) -> Log {
        // The first rows tell as much as all of them, and each is tried against every reaction.
        const MAX_ROWS: usize = 2_000;

        let last = samples.ticks.len() - 1;
        let counts = &samples.columns[..self.species.len()];
        let mut log = Log {
            duration,
            repeats: 0,
            single_reactions: 0,
            several_reactions: 0,
            changes: vec![0; counts.len()],
            spreads: counts.iter().map(|column| spread(column)).collect(),
            ends_on_a_change: samples.ticks[last] == samples.end && has_changed(samples, last),
            ends_absorbed: self.is_absorbing(&self.state(samples, last)),
        };

        for row in 1..=last.min(MAX_ROWS) {
            if !has_changed(samples, row) {
                // A last row that repeats may only mark the end, so `last_repeats` judges it.
                log.repeats += usize::from(row < last);
                continue;
            }
            for (changes, column) in log.changes.iter_mut().zip(counts) {
                *changes += usize::from(differs(column, row));
            }

            let before = self.state(samples, row - 1);
            let after = self.state(samples, row);
            if self.is_one_step(&before, &after) {
                log.single_reactions += 1;
            } else {
                log.several_reactions += 1;
            }
        }
        log
    }

    /// The count of each species, or NaN where the traces do not show it.
    fn state(&self, samples: &Samples, row: usize) -> Vec<f64> {
        let mut counts = vec![f64::NAN; self.model.species.len()];
        for (species, column) in self.species.iter().zip(&samples.columns) {
            counts[*species] = column[row];
        }
        counts
    }

    fn valuation<'a>(&'a self, counts: &'a [f64]) -> Valuation<'a> {
        Valuation {
            parameters: self.parameters,
            counts,
        }
    }

    /// Whether one reaction or one event explains a step, or a reaction that sets off an event.
    fn is_one_step(&self, before: &[f64], after: &[f64]) -> bool {
        let reactions = self.model.reactions.iter().map(|it| &it.updates);
        let events = self.model.events.iter().map(|it| &it.updates);
        if reactions
            .clone()
            .chain(events)
            .any(|it| self.may_lead(it, before, after))
        {
            return true;
        }

        let events = self.model.events.iter();
        let mut triggered = events.filter(|it| matches!(it.trigger, Trigger::When(_)));
        triggered.any(|event| {
            reactions.clone().any(|updates| {
                let mut between = before.to_vec();
                for update in updates {
                    between[update.species] = self.valuation(before).value(&update.count);
                }
                self.may_lead(&event.updates, &between, after)
            })
        })
    }

    fn may_lead(&self, updates: &[Update], before: &[f64], after: &[f64]) -> bool {
        self.species.iter().all(|&species| {
            let [least, greatest] = match updates.iter().find(|it| it.species == species) {
                Some(update) => self.outcomes(update, before),
                None => [before[species]; 2],
            };
            // A count that is not known cannot rule the reaction out.
            !(after[species] < least || after[species] > greatest)
        })
    }

    /// The least and the greatest count that an update can give. They differ for a burst.
    fn outcomes(&self, update: &Update, before: &[f64]) -> [f64; 2] {
        const LARGE_DRAW: f64 = 1e15;

        let count = self.valuation(before).value(&update.count);
        if !count.is_nan() || self.model.draws.is_empty() {
            return [count; 2];
        }

        let mut state = before.to_vec();
        for draw in &self.model.draws {
            state[draw.slot] = 0.0;
        }
        let mut ends = [self.valuation(&state).value(&update.count); 2];
        for draw in &self.model.draws {
            state[draw.slot] = LARGE_DRAW;
            let count = self.valuation(&state).value(&update.count);
            ends = [ends[0].min(count), ends[1].max(count)];
            state[draw.slot] = 0.0;
        }
        ends
    }

    /// Whether nothing can fire, taking each species that is not shown to be present.
    fn is_absorbing(&self, state: &[f64]) -> bool {
        let plenty = f64::from(Model::MAX_COEFFICIENT);
        let counts: Vec<f64> = state
            .iter()
            .map(|count| if count.is_nan() { plenty } else { *count })
            .collect();

        let mut reactions = self.model.reactions.iter();
        reactions.all(|reaction| self.valuation(&counts).rate(reaction) == 0.0)
    }
}

fn differs(column: &[f64], row: usize) -> bool {
    // Unlike `!=`, this is false where a value is unknown.
    (column[row] - column[row - 1]).abs() > 0.0
}

fn has_changed(samples: &Samples, row: usize) -> bool {
    row > 0 && samples.columns.iter().any(|column| differs(column, row))
}

fn spread(column: &[f64]) -> f64 {
    let least = column.iter().copied().fold(f64::INFINITY, f64::min);
    column.iter().map(|value| value - least).fold(0.0, f64::max)
}
