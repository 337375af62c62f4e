//! Picks out of one formula's verdicts those that are worth a line.
//!
//! A violation is reported by the first stretch of it that is known to fail. Its end is reported with
//! the verdicts that come in order, which have its robustness.

use std::cmp::Ordering::Equal;
use std::collections::VecDeque;

use super::checks::Check;
use super::event::{Change, Event, Moment};
use crate::ship::json::Extended;
use crate::ship::stream::{Known, Settled, Stream};

#[derive(Clone)]
pub struct Watcher {
    pub stream: Stream,
    /// How many there have been.
    pub violations: usize,
    /// The one that the verdicts in order have reached.
    current: Option<Violation>,
    /// What follows each stretch that is known to fail, in order, until those verdicts pass it.
    ends: VecDeque<Moment>,
}

#[derive(Clone, Copy)]
struct Violation {
    /// Its start, if that was reported early.
    since: Option<Moment>,
    least_robustness: f64,
}

impl Watcher {
    pub fn new(check: &Check) -> Self {
        Self {
            stream: Stream::of_program(check.program.clone()),
            violations: 0,
            current: None,
            ends: VecDeque::new(),
        }
    }

    /// Takes what the stream has found since this was last called.
    #[inline]
    pub fn add_events(&mut self, check: &Check, events: &mut Vec<Event>) {
        if check.has_outer_always {
            self.add_stretches(events);
        } else {
            self.add_decision(events);
        }
    }

    /// Under an outer `G`, each stretch that fails is a violation of its own.
    #[inline]
    fn add_stretches(&mut self, events: &mut Vec<Event>) {
        let first_new = events.len();
        for known in self.stream.early().filter(|known| !known.stretch.holds) {
            events.extend(note_failure(&mut self.ends, known));
        }

        let mut frontier = None;
        for settled in self.stream.settled() {
            let verdict = settled.verdict;
            frontier = Some(verdict.to);

            if verdict.holds {
                events.extend(self.current.take().map(|ended| recovery(ended, settled)));
            } else if let Some(current) = &mut self.current {
                // Verdicts also end where only the robustness changes.
                current.least_robustness = current.least_robustness.min(verdict.robustness);
            } else {
                self.violations += 1;
                self.current = Some(start(settled, &mut events[first_new..]));
            }
        }

        while (self.ends.pop_front_if(|end| Some(end.time) < frontier)).is_some() {}
        if events.len() > first_new + 1 {
            events[first_new..].sort_by(|a, b| moment(a).partial_cmp(&moment(b)).unwrap_or(Equal));
        }
    }

    /// Any other formula is violated once, when it is decided.
    fn add_decision(&mut self, events: &mut Vec<Event>) {
        // Verdicts that are left in the stream would pile up.
        self.stream.early();
        self.stream.settled();

        if let Some(decision) = self.stream.decision()
            && !decision.holds
            && self.violations == 0
        {
            self.violations = 1;
            events.push(Event::Violation(Change {
                moment: Moment {
                    time: decision.time,
                    just_after: false,
                },
                robustness: decision.robustness.map(Extended),
                certain_at: decision.certain_at,
                since: None,
            }));
        }
    }
}

/// The event for a stretch that fails, unless it goes on from another.
fn note_failure(ends: &mut VecDeque<Moment>, known: Known) -> Option<Event> {
    let stretch = known.stretch;
    let moment = Moment {
        time: stretch.from,
        just_after: stretch.from_open,
    };
    let end = Moment {
        time: stretch.to,
        just_after: !stretch.to_open,
    };

    let place = ends.partition_point(|each| *each < moment);
    if ends.get(place) == Some(&moment) {
        ends[place] = end;
        return None;
    }

    ends.insert(place, end);
    Some(Event::Violation(Change {
        moment,
        robustness: None,
        certain_at: known.certain_at,
        since: None,
    }))
}

/// The violation that a verdict starts. If its event has not gone out yet, that gets the robustness.
fn start(settled: Settled, events: &mut [Event]) -> Violation {
    let moment = first_moment(settled);
    let robustness = settled.verdict.robustness;
    let mut since = Some(moment);

    for event in events {
        if let Event::Violation(change) = event
            && change.moment == moment
            && change.certain_at == settled.certain_at
        {
            change.robustness = Some(Extended(robustness));
            since = None;
        }
    }

    Violation {
        since,
        least_robustness: robustness.min(0.0),
    }
}

fn recovery(violation: Violation, settled: Settled) -> Event {
    Event::Recovery(Change {
        moment: first_moment(settled),
        robustness: Some(Extended(violation.least_robustness)),
        certain_at: settled.certain_at,
        since: violation.since,
    })
}

fn first_moment(settled: Settled) -> Moment {
    Moment {
        time: settled.verdict.from,
        just_after: settled.verdict.from_open,
    }
}

fn moment(event: &Event) -> Option<Moment> {
    match event {
        Event::Violation(change) | Event::Recovery(change) => Some(change.moment),
        _ => None,
    }
}
