//! Runs an export's stream over some rows, and holds its verdicts to a script's timeline.

use std::sync::Arc;

use super::compiled::Compiled;
use super::rows::{Answer, PARTS, Rows};
use super::shown::{Reported, Shown};
use crate::data::batch::Batch;
use crate::engine::export::{Status, Verdict};
use crate::engine::monitor::{Question, Step};
use crate::logic::{Core, Term, TermKind};
use crate::ship::horizon;

/// A `deriv` first needs the second sample of its operand, which no shift and gap here can put later
/// than this many `PARTS`.
const LATEST_SECOND_SAMPLE: i64 = 170_000;

pub struct Streamed {
    pub answer: Answer,
    pub verdicts: Vec<Reported>,
}

impl Compiled {
    /// Streams at about the least rate that the rows allow, so that the rings are nearly full.
    pub fn stream(&self, rows: &Rows, parameters: &[f64], tick: f64) -> Result<Streamed, Status> {
        for rate in [0.1, 3.0, 6.0, 10.0, 20.0, 60.0, 1000.0] {
            let outcome = self.stream_at(rows, parameters, rate, tick);
            if !matches!(outcome, Err(Status::TooFast)) {
                return outcome;
            }
        }
        panic!("no rows are closer than the last rate allows")
    }

    fn stream_at(
        &self,
        rows: &Rows,
        parameters: &[f64],
        rate: f64,
        tick: f64,
    ) -> Result<Streamed, Status> {
        let columns = self.columns(rows);
        let mut stream = self.loaded.early_stream(parameters, rate, tick)?;
        let mut verdicts = Vec::new();
        let mut decision = None;
        let mut shown = Shown::default();

        for (row, time) in rows.times.iter().enumerate() {
            let values: Vec<f64> = columns.iter().map(|column| column[row]).collect();
            let update = match stream.push(*time, &values) {
                Ok(update) => update,
                Err(status) => {
                    // A row that comes too fast is refused, but a ring that fills ends the stream.
                    let has_ended = matches!(stream.finish(), Err(Status::NotOpen));
                    return Err(if has_ended { ended(status) } else { status });
                }
            };
            verdicts.extend(update.verdicts().map(|verdict| Reported { verdict, row }));
            decision = decision.or(update.decided.then_some(update.holds));
            shown.add(stream.early().unwrap(), row, decision);
        }

        let row = rows.times.len();
        let update = stream.finish().map_err(ended)?;
        verdicts.extend(update.verdicts().map(|verdict| Reported { verdict, row }));
        assert_ne!(decision, Some(!update.holds), "a decided verdict changed");

        let answer = Answer {
            holds: update.holds,
            robustness: update.robustness,
        };
        shown.add(stream.early().unwrap(), row, Some(answer.holds));

        // Far from zero, a double cannot tell the finest ticks apart.
        if rows.times[0].abs() < 1e3 && (tick == 0.0 || tick >= 1e-9) {
            shown.check(&verdicts);
        }
        Ok(Streamed { answer, verdicts })
    }

    /// The coarsest tick that every time of the formula is a whole number of.
    pub fn coarsest_tick(&self) -> f64 {
        if self.uses(is_mean) {
            1.0 / PARTS
        } else {
            0.001
        }
    }

    /// Holds each verdict to the timeline of the stream's subject, and to its deadline.
    pub fn check_verdicts(&self, rows: &Rows, streamed: &Streamed, case: &str) {
        let graph = self.export.routine.stream.as_ref().unwrap();
        let subject = self.core().with_formula(graph.subject.clone());
        let horizon = (horizon(&subject, subject.formula()) * PARTS).round() as i64;
        let timeline = Timeline::new(rows, subject);

        // With no outer operator, the verdicts cover the whole trace.
        let is_bare = graph.quantifier().is_none();
        let mut reached = is_bare.then_some(0);

        for Reported { verdict, row } in &streamed.verdicts {
            let from = rows.position(verdict.from) + i64::from(verdict.from_open);
            let until = rows.position(verdict.to) + i64::from(!verdict.to_open);
            let is_in_place = from < until && reached.is_none_or(|reached| reached == from);
            assert!(is_in_place, "{verdict:?} is out of place, {case}");
            reached = Some(until);

            let is_right = timeline.agrees(verdict, from, until);
            assert!(is_right, "{verdict:?} is wrong, {case}");

            // The row before must have been too early for it.
            if let Some(before) = self.tick_before(rows, *row) {
                let is_in_time = 2 * before < from + 2 * horizon;
                assert!(is_in_time, "{verdict:?} is late, {case}");
            }
        }

        let end = 2 * rows.ticks[rows.ticks.len() - 1] + 1;
        let is_complete = !is_bare || reached == Some(end);
        assert!(is_complete, "verdicts are missing, {case}");
    }

    /// The tick of the row before one, unless the stream may have been waiting for a sample then.
    fn tick_before(&self, rows: &Rows, row: usize) -> Option<i64> {
        let tick = rows.ticks[row.checked_sub(1)?];

        // The next sample of a shifted term may come at any time.
        let follows_shift = self.uses(|term| {
            (is_deriv(term) || is_mean(term)) && !term.find_terms(is_shift).is_empty()
        });
        let awaits_second = self.uses(is_deriv) && tick < LATEST_SECOND_SAMPLE;
        (!follows_shift && !awaits_second).then_some(tick)
    }
}

/// A higher rate must not be tried, since it would hide a ring that is too small.
fn ended(status: Status) -> Status {
    match status {
        Status::TooFast => Status::TooSmall,
        _ => status,
    }
}

fn is_shift(term: &Term) -> bool {
    matches!(term.kind(), TermKind::Shift { .. })
}

fn is_deriv(term: &Term) -> bool {
    matches!(term.kind(), TermKind::Deriv(_))
}

fn is_mean(term: &Term) -> bool {
    matches!(term.kind(), TermKind::Moving { .. })
}

/// A script's answers over time, with positions in half `PARTS`.
struct Timeline {
    verdict: Vec<Step>,
    robustness: Vec<Step>,
}

impl Timeline {
    fn new(rows: &Rows, core: Core) -> Self {
        // The script's tick is far finer than a part, and each of its times is a whole number of parts.
        let digits = (-5 - rows.traces.clock(0).tick.exponent).max(0);
        let ticks_per_part = 10i64.saturating_pow(digits as u32);
        let [verdict, robustness] = over_time(rows, core).map(|mut steps| {
            for step in &mut steps {
                step.start = (step.start >> 1) / ticks_per_part * 2 + (step.start & 1);
            }
            steps
        });

        Self {
            verdict,
            robustness,
        }
    }

    fn agrees(&self, verdict: &Verdict, from: i64, until: i64) -> bool {
        let truth = if verdict.holds {
            f64::INFINITY
        } else {
            f64::NEG_INFINITY
        };
        is_constant(&self.verdict, from, until, truth)
            && is_constant(&self.robustness, from, until, verdict.robustness)
    }
}

/// A script's verdict and its robustness, in its own ticks.
pub fn over_time(rows: &Rows, core: Core) -> [Vec<Step>; 2] {
    let runner = rows.runner(core.source());
    let batch = Batch::new(runner.context, &rows.traces, core.inputs()).unwrap();
    let questions = [Question::VerdictOverTime, Question::RobustnessOverTime];
    let job = runner.part(core, Arc::new(batch), &questions).unwrap();

    questions.map(|question| {
        let of_traces = job.map(|probe, _| Ok(probe.monitor.steps(question)?));
        of_traces.unwrap().remove(0)
    })
}

fn is_constant(steps: &[Step], from: i64, until: i64, value: f64) -> bool {
    let first = steps.partition_point(|step| step.start <= from) - 1;
    let mut inside = steps[first..].iter().take_while(|step| step.start < until);
    inside.all(|step| step.value == value)
}
