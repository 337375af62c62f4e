//! `step_response`: how a signal answers a step of its set point.
//!
//! The step goes from `initial(x)` to `final(ref)`. Everything is measured on the share of it that x
//! has covered, so a falling step reads as a rising one. With x linear and `ref` at 10:
//!
//! ```text
//! t       0    1     2   5
//! x      20    8    10  10
//! share   0  1.2     1   1       it rises from 1/12 to 9/12, overshoots by 20%, and settles at 1.9
//! ```

use super::progress::{Line, NEGLIGIBLE, Progress};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::base::table::{Column, Table};
use crate::data::batch::{Batch, Stretch, Traces};
use crate::logic::{Samples, Term};

// The columns of a batch.
const VALUES: usize = 0;
const APPROACHED: usize = 1;
const GAPS: usize = 2;
/// Those of the set point follow, in the same order.
const TARGET: usize = 3;

pub struct StepResponses {
    traces: Traces,
    responses: Vec<Response>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Status {
    Settled,
    NeverSettles,
    NeverRises,
    NoStep,
    Unknown,
}

/// NaN for what a trace does not show.
#[derive(Clone, Copy)]
struct Response {
    rise_time: f64,
    settling_time: f64,
    overshoot: f64,
    peak_time: f64,
    steady_state_error: f64,
    status: Status,
}

pub fn step_response(
    context: &Context,
    traces: &Traces,
    x: &Term,
    target: &Term,
) -> Result<StepResponses> {
    let inputs = [x, target].map(|term| [term.clone(), term.approached(), term.gaps()]);
    let batch = Batch::new(context, traces, inputs.as_flattened())?;

    let responses = batch.map(|trace, samples| {
        let signal = stretches(samples, 0);
        let levels = stretches(samples, TARGET);
        for (term, stretches) in [(x, &signal), (target, &levels)] {
            check_finite(term, stretches, || traces.name(trace))?;
        }
        Ok(Response::new(samples, &signal, &levels))
    })?;

    Ok(StepResponses {
        traces: traces.clone(),
        responses,
    })
}

/// The known lines of the term whose columns start at `first`. The last instant is one of its own.
fn stretches(samples: &Samples, first: usize) -> Vec<Stretch> {
    let columns = &samples.columns[first..];
    let mut stretches = Vec::with_capacity(samples.ticks.len() + 1);

    for (row, tick) in samples.ticks.iter().enumerate() {
        if columns[GAPS][row] != 0.0 {
            continue;
        }

        let from = columns[VALUES][row];
        let next = samples.ticks.get(row + 1).unwrap_or(&samples.next_tick);
        let whole = Stretch {
            start: *tick,
            end: if next > tick { *next } else { samples.end },
            from,
            to: if next > tick {
                columns[APPROACHED][row]
            } else {
                from
            },
        };
        let start = whole.start.max(samples.origin);
        let end = whole.end.min(samples.end);
        stretches.push(Stretch {
            start,
            end,
            from: whole.at(start),
            to: whole.at(end),
        });
    }

    let is_known_at_end = columns[GAPS].last() == Some(&0.0);
    if let Some(last) = stretches.last().copied().filter(|_| is_known_at_end) {
        stretches.push(Stretch {
            start: last.end,
            from: last.to,
            ..last
        });
    }
    stretches
}

fn check_finite(term: &Term, stretches: &[Stretch], name: impl Fn() -> String) -> Result<()> {
    if stretches
        .iter()
        .all(|it| it.from.is_finite() && it.to.is_finite())
    {
        return Ok(());
    }

    let message = format!(
        "`{}` is NaN or infinite in trace `{}`",
        term.reading(),
        name()
    );
    Err(Diagnostic::error(term.span(), message))
}

/// The value at the end of a trace, if it is known.
fn last_value(samples: &Samples, stretches: &[Stretch]) -> Option<f64> {
    let last = stretches.last().filter(|last| last.start == samples.end);
    last.map(|last| last.to)
}

impl Response {
    const UNKNOWN: Self = Self {
        rise_time: f64::NAN,
        settling_time: f64::NAN,
        overshoot: f64::NAN,
        peak_time: f64::NAN,
        steady_state_error: f64::NAN,
        status: Status::Unknown,
    };

    fn new(samples: &Samples, signal: &[Stretch], levels: &[Stretch]) -> Self {
        let (Some(last), Some(target)) = (last_value(samples, signal), last_value(samples, levels))
        else {
            return Self::UNKNOWN;
        };
        let steady_state_error = (target - last).abs();

        let initial = signal[0].from;
        let step = target - initial;
        if step.abs() <= NEGLIGIBLE * target.abs() {
            return Self {
                steady_state_error,
                status: Status::NoStep,
                ..Self::UNKNOWN
            };
        }

        let lines = signal.iter().map(|stretch| Line {
            start: samples.tick.time(stretch.start - samples.origin),
            end: samples.tick.time(stretch.end - samples.origin),
            from: (stretch.from - initial) / step,
            to: (stretch.to - initial) / step,
        });
        let progress = Progress(lines.collect());

        let rise_time = progress.rise_time();
        let settling_time = progress.settling_time();
        let (peak_time, peak) = progress.peak();
        Self {
            rise_time: rise_time.unwrap_or(f64::NAN),
            settling_time: settling_time.unwrap_or(f64::NAN),
            overshoot: (100.0 * peak - 100.0).max(0.0),
            peak_time,
            steady_state_error,
            status: match (rise_time, settling_time) {
                (None, _) => Status::NeverRises,
                (_, None) => Status::NeverSettles,
                _ => Status::Settled,
            },
        }
    }
}

impl Status {
    fn text(self) -> &'static str {
        match self {
            Self::Settled => "settled",
            Self::NeverSettles => "never settles",
            Self::NeverRises => "never rises",
            Self::NoStep => "no step",
            Self::Unknown => "unknown",
        }
    }

    /// What is wrong with such a response.
    fn problem(self) -> Option<&'static str> {
        match self {
            Self::Settled => None,
            Self::NeverSettles => Some("the response never settles within 2% of its step"),
            Self::NeverRises => {
                Some("the response never rises to 90% of its step, and so never settles")
            }
            Self::NoStep => Some("there is no step: the signal starts where its set point ends"),
            Self::Unknown => Some("the signal or its set point is unknown at the end"),
        }
    }
}

impl StepResponses {
    pub fn table(&self, context: &Context) -> Result<Table> {
        let statuses = self.responses.iter().map(|it| it.status.text());
        Ok(self
            .traces
            .table(context)?
            .with("rise_time", self.column(|it| it.rise_time))
            .with("settling_time", self.column(|it| it.settling_time))
            .with("overshoot", self.column(|it| it.overshoot))
            .with("peak_time", self.column(|it| it.peak_time))
            .with(
                "steady_state_error",
                self.column(|it| it.steady_state_error),
            )
            .with("status", Column::texts(statuses)))
    }

    fn column(&self, field: fn(&Response) -> f64) -> Column {
        Column::Numbers(self.responses.iter().map(field).collect())
    }

    /// A sentence for each way in which some responses fall short.
    pub fn problems(&self) -> Vec<String> {
        let statuses = [
            Status::NeverSettles,
            Status::NeverRises,
            Status::NoStep,
            Status::Unknown,
        ];
        statuses
            .into_iter()
            .filter_map(|status| self.problem(status))
            .collect()
    }

    fn problem(&self, status: Status) -> Option<String> {
        let mut traces =
            (0..self.responses.len()).filter(|trace| self.responses[*trace].status == status);
        let first = self.traces.name(traces.next()?);
        let others = match traces.count() {
            0 => String::new(),
            count => format!(" and {}", counted(count, "other")),
        };
        Some(format!("in trace `{first}`{others}, {}", status.problem()?))
    }
}
