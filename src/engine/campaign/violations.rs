//! The longest stretches of time on which the operand of an outer `G` fails.
//!
//! ```text
//! t    0  1  3  4  6  7        G x < 5  is violated from 1 to 4, by 4 at worst,
//! x    1  7  9  2  6  1                 and from 6 to 7, by 1
//! ```

use std::sync::Arc;

use super::outline::{Outline, has_outer_always};
use super::shared::{FailureQuery, Shared, Sitting};
use crate::base::context::Cancelled;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::data::traces::FileTime;
use crate::engine::job::Runner;
use crate::engine::monitor::{Question, least, on_side_of};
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

/// For each trace, its violations in the order of their starts.
pub fn violations(
    runner: Runner,
    traces: &Traces,
    formula: &Formula,
) -> Result<Vec<Vec<Violation>>> {
    const QUESTIONS: &[Question] = &[Question::VerdictOverTime, Question::RobustnessOverTime];

    if !has_outer_always(formula) {
        let message = "this has no outer `G`, so there is no stretch of time that violates it";
        return Err(Diagnostic::error(formula.span(), message)
            .hint("write `G (...)` for what must always hold; `why` explains any formula"));
    }

    traces.map_in_memory(runner.context, |part| {
        let (mut shared, bound) = Shared::read(runner, part, &[formula])?;
        let invariants = Outline::of(&bound[0]).invariants.into_iter();
        let watched = invariants.map(|invariant| Watched {
            query: shared.ask_failures(&invariant, QUESTIONS),
            reach: invariant
                .operand
                .formula
                .bounded_reach(&|it| it.decimal_value(&[])),
            part: invariant.formula.reading().into(),
        });

        let watched: Vec<Watched> = watched.collect();
        shared.map(|sitting| in_one_trace(sitting, part, &watched))
    })
}

fn in_one_trace(
    sitting: &mut Sitting,
    traces: &Traces,
    watched: &[Watched],
) -> Result<Vec<Violation>, Cancelled> {
    let clock = sitting.clock;

    let mut found = Vec::new();
    for Watched { query, reach, part } in watched {
        let stretches = sitting.failures(query)?;
        if stretches.is_empty() {
            continue;
        }

        let margins = sitting.steps(query.operand, Question::RobustnessOverTime)?;
        found.extend(stretches.into_iter().map(|stretch| Violation {
            start: clock.time(stretch.start),
            end: clock.time(stretch.end),
            file_time: traces.file_time(sitting.trace, (stretch.start - clock.begin) / 2),
            // Adding 0 turns -0 into 0, which is what a table should show.
            robustness: on_side_of(false, least(&margins, stretch)) + 0.0,
            reach: *reach,
            part: part.clone(),
        }));
    }

    found.sort_by(|a, b| a.start.total_cmp(&b.start));
    Ok(found)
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
