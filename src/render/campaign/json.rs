//! A report as one line of JSON, which is also what a later run takes as its baseline.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::baseline::{Change, Comparison, FORMAT};
use super::report::{Report, Strictness};
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::table::{Column, Table};
use crate::engine::campaign::{Finding, Outcome, Tally};
use crate::render::tables;

pub fn write_json(
    context: &Context,
    out: &mut dyn Write,
    report: &Report,
    comparison: Option<&Comparison>,
) -> io::Result<()> {
    let groups = 0..report.groups.len();
    let requirements = groups.map(|group| requirement(report, group, comparison));

    let mut table = rows(report, comparison);
    table.extras.extend([
        ("format".into(), FORMAT.name.into()),
        ("version".into(), FORMAT.version.into()),
        ("verdict".into(), report.verdict().word().into()),
        (
            "strict".into(),
            (report.strictness == Strictness::Strict).into(),
        ),
        ("outcomes".into(), outcomes(report.tally())),
        ("requirements".into(), requirements.collect()),
    ]);
    if let Some(comparison) = comparison {
        table.extras.insert("baseline".into(), changes(comparison));
    }
    tables::write_json(context, out, &table, None)
}

fn rows(report: &Report, comparison: Option<&Comparison>) -> Table {
    let entries = report.entries.iter();
    let traces = entries.clone().map(|entry| entry.trace as u32).collect();
    let groups = entries.clone().map(|entry| entry.group as u32).collect();
    let names = report.groups.iter().map(|it| it.name.clone()).collect();

    let table = Table::default()
        .with("trace", Column::Categories(report.traces.clone(), traces))
        .with("requirement", Column::Categories(names, groups))
        .with_all(Finding::columns(entries.map(|entry| entry.finding)));
    match comparison {
        Some(comparison) => {
            let words = comparison.changes.iter().map(|change| change.word());
            table.with("change", Column::texts(words))
        }
        None => table,
    }
}

fn outcomes(tally: Tally) -> Value {
    let counts = Outcome::ALL.map(|outcome| (outcome.word().into(), tally.count(outcome).into()));
    Map::from_iter(counts).into()
}

fn requirement(report: &Report, index: usize, comparison: Option<&Comparison>) -> Value {
    let group = &report.groups[index];
    let worst = report.worst_margin(group).map(|it| &report.entries[it]);

    let mut object = json!({
        "name": group.name,
        "text": group.requirement.text,
        "formula": group.formula(),
        "outcomes": outcomes(group.tally),
        "worst_robustness": worst.map(|entry| number(entry.finding.robustness)),
        "worst_trace": worst.map(|entry| &report.traces[entry.trace]),
        "triggers": report.coverage(group).map(|coverage| coverage.times),
    });
    if let Some(comparison) = comparison {
        object["change"] = comparison.trends[index].change.word().into();
    }
    object
}

/// JSON has no infinity, so that is text, as it is in a row.
fn number(value: f64) -> Value {
    match value.is_finite() {
        true => value.into(),
        false => shortest(value).into(),
    }
}

fn changes(comparison: &Comparison) -> Value {
    json!({
        "file": comparison.name,
        "newly_failing": comparison.count(Change::NewlyFailing),
        "still_failing": comparison.count(Change::StillFailing),
        "fixed": comparison.count(Change::Fixed),
        "changed": comparison.count(Change::Changed),
        "new_traces": comparison.new_traces,
        "missing_traces": comparison.missing_traces,
        "missing_requirements": comparison.missing_requirements,
    })
}
