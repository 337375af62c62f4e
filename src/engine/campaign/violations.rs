//! The longest stretches of time on which the operand of an outer `G` fails.
//!
//! ```text
//! t    0  1  3  4  6  7        G x < 5  is violated from 1 to 4, by 4 at worst,
//! x    1  7  9  2  6  1                 and from 6 to 7, by 1
//! ```

use std::ops::Range;
use std::sync::Arc;

use super::outline::{Outline, has_outer_always};
use super::shared::{FailureQuery, Shared, Sitting, Stretch};
use crate::base::context::Cancelled;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::data::traces::FileTime;
use crate::engine::explain::Clock;
use crate::engine::job::Runner;
use crate::engine::monitor::{Positions, Question, on_side_of};
use crate::logic::Formula;

/// Its times count from the start of its trace or window.
pub struct Violation {
    pub start: f64,
    pub end: f64,
    /// The least that the operand has.
    pub robustness: f64,
    /// How far past its end the bounded windows of the operand look.
    pub reach: f64,
    /// The start, on the clock of the file.
    pub file_time: FileTime,
    /// The outer `G` that is violated, as a person reads it.
    pub part: Arc<str>,
}

struct Watched {
    query: FailureQuery,
    reach: f64,
    part: Arc<str>,
}

/// What a page shows of the violations of one trace, however many there are.
pub struct Digest {
    /// The worst first, and of equals the earliest.
    pub worst: Vec<Violation>,
    /// The start and the end of each, in order. Those that are close together are one.
    pub marks: Vec<[f64; 2]>,
}

/// For each trace, its violations in the order of their starts.
pub fn violations(
    runner: Runner,
    traces: &Traces,
    formula: &Formula,
) -> Result<Vec<Vec<Violation>>> {
    if !has_outer_always(formula) {
        let message = "this has no outer `G`, so there is no stretch of time that violates it";
        return Err(Diagnostic::error(formula.span(), message)
            .hint("write `G (...)` for what must always hold; `why` explains any formula"));
    }

    // Each is held twice, since it is also a row of a table.
    let fitting = runner.context.memory().available() / 4 / size_of::<Violation>();
    let lists = traces.map_in_memory(runner.context, |part| {
        let (shared, watched) = watch(runner, part, formula)?;
        shared.map(|sitting| listed(sitting, part, &watched, fitting))
    })?;

    lists.into_iter().collect::<Option<_>>().ok_or_else(|| {
        let message =
            format!("a trace has more violations than the {fitting} that there is memory for");
        Diagnostic::error(formula.span(), message).hint("`test` counts them, and tells the first")
    })
}

/// Those of a single trace in some `times`. Marks that are no more than `resolution` apart are joined.
pub fn digest(
    runner: Runner,
    trace: &Traces,
    formula: &Formula,
    times: &Range<f64>,
    resolution: f64,
    max_listed: usize,
) -> Result<Digest> {
    let mut digest = Digest {
        worst: Vec::new(),
        marks: Vec::new(),
    };
    if !has_outer_always(formula) {
        return Ok(digest);
    }

    let (shared, watched) = watch(runner, trace, formula)?;
    let mut digests = shared.map(|sitting| {
        let watched = watched.iter();
        let digests = watched.map(|it| it.digest(sitting, trace, times, resolution, max_listed));
        digests.collect::<Result<Vec<_>, _>>()
    })?;

    let mut marks = Vec::new();
    for own in digests.remove(0) {
        digest.worst.extend(own.worst);
        marks.extend(own.marks);
    }
    digest.worst.sort_by(|a, b| a.start.total_cmp(&b.start));
    digest
        .worst
        .sort_by(|a, b| a.robustness.total_cmp(&b.robustness));
    digest.worst.truncate(max_listed);

    marks.sort_by(|a, b| a[0].total_cmp(&b[0]));
    for mark in marks {
        add_mark(&mut digest.marks, mark, resolution);
    }
    Ok(digest)
}

fn watch<'a>(
    runner: Runner<'a>,
    traces: &Traces,
    formula: &Formula,
) -> Result<(Shared<'a>, Vec<Watched>)> {
    const QUESTIONS: &[Question] = &[Question::VerdictOverTime, Question::RobustnessOverTime];

    let (mut shared, bound) = Shared::read(runner, traces, &[formula])?;
    let invariants = Outline::of(&bound[0]).invariants.into_iter();
    let watched = invariants.map(|invariant| Watched {
        query: shared.ask_failures(&invariant, QUESTIONS),
        reach: invariant
            .operand
            .formula
            .bounded_reach(&|it| it.decimal_value(&[])),
        part: invariant.formula.reading().into(),
    });

    let watched = watched.collect();
    Ok((shared, watched))
}

/// `None` if there are more than `fitting`.
fn listed(
    sitting: &mut Sitting,
    traces: &Traces,
    watched: &[Watched],
    fitting: usize,
) -> Result<Option<Vec<Violation>>, Cancelled> {
    let Sitting { clock, trace, .. } = *sitting;

    let mut found = Vec::new();
    for watched in watched {
        sitting.failures(&watched.query, &(clock.begin..clock.end), |stretch| {
            if found.len() <= fitting {
                found.push(watched.violation(&stretch, clock, traces, trace));
            }
        })?;
    }

    found.sort_by(|a, b| a.start.total_cmp(&b.start));
    Ok((found.len() <= fitting).then_some(found))
}

impl Watched {
    fn violation(
        &self,
        stretch: &Stretch,
        clock: Clock,
        traces: &Traces,
        trace: usize,
    ) -> Violation {
        let Positions { start, end } = stretch.positions;
        Violation {
            start: clock.time(start),
            end: clock.time(end),
            file_time: traces.file_time(trace, (start - clock.begin) / 2),
            robustness: robustness(stretch),
            reach: self.reach,
            part: self.part.clone(),
        }
    }

    fn digest(
        &self,
        sitting: &mut Sitting,
        trace: &Traces,
        times: &Range<f64>,
        resolution: f64,
        max_listed: usize,
    ) -> Result<Digest, Cancelled> {
        // One that only touches an end is marked too.
        let clock = sitting.clock;
        let [first, last] =
            [times.start, times.end].map(|it| clock.begin + 2 * clock.tick.count(it));

        let mut worst: Vec<Violation> = Vec::new();
        let mut marks = Vec::new();
        sitting.failures(&self.query, &(first - 3..last + 4), |stretch| {
            let start = clock.time(stretch.positions.start).max(times.start);
            let end = clock.time(stretch.positions.end).min(times.end);
            if start <= end {
                add_mark(&mut marks, [start, end], resolution);
            }

            let rank = worst.partition_point(|it| it.robustness <= robustness(&stretch));
            if rank < max_listed {
                worst.insert(rank, self.violation(&stretch, clock, trace, 0));
                worst.truncate(max_listed);
            }
        })?;
        Ok(Digest { worst, marks })
    }
}

fn robustness(violated: &Stretch) -> f64 {
    // Adding 0 turns -0 into 0, which is what a table should show.
    on_side_of(false, violated.robustness) + 0.0
}

/// It starts no earlier than the others.
fn add_mark(marks: &mut Vec<[f64; 2]>, [start, end]: [f64; 2], resolution: f64) {
    match marks.last_mut() {
        Some([_, last]) if start - *last <= resolution => *last = last.max(end),
        _ => marks.push([start, end]),
    }
}

/// `found` has the violations of each trace.
pub fn violations_table(traces: &Traces, found: &[Vec<Violation>]) -> Table {
    let mut names = Vec::new();
    let mut owners = Vec::new();
    for (trace, own) in found.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
        owners.extend(vec![names.len() as u32; own.len()]);
        names.push(traces.name(trace));
    }

    let all: Vec<&Violation> = found.iter().flatten().collect();
    Table::default()
        .with("trace", Column::Categories(names, owners))
        .with("start", numbers(&all, |it| it.start))
        .with("end", numbers(&all, |it| it.end))
        .with("robustness", numbers(&all, |it| it.robustness))
        .with("file_time", file_times(&all))
        .with("part", Column::texts(all.iter().map(|it| &*it.part)))
}

fn numbers(all: &[&Violation], number: impl Fn(&Violation) -> f64) -> Column {
    Column::Numbers(all.iter().map(|violation| number(violation)).collect())
}

fn file_times(all: &[&Violation]) -> Column {
    match all.iter().map(|it| it.file_time.number()).collect() {
        Some(numbers) => Column::Numbers(numbers),
        None => Column::texts(all.iter().map(|it| it.file_time.to_string())),
    }
}
