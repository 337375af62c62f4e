//! A report for a terminal or the log of a CI job. The verdict comes last, where the eye ends up.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::baseline::{Change, Comparison};
use super::report::{Group, Report, Strictness, describe, margin};
use crate::base::diagnostic::{counted, first_few};
use crate::base::table::{Column, Table};
use crate::engine::campaign::Outcome;
use crate::render::escaping::printable;
use crate::render::tables::write_text;

/// How many traces are shown for each requirement, and how many errors in all.
const MAX_TRACES: usize = 5;
const MAX_ERRORS: usize = 10;
/// A longer table would show only its ends, so it is cut into several.
const MAX_ROWS: usize = 60;
/// The log of a CI job has no width of its own, and a row is easier to search for if it is whole.
const MAX_WIDTH: usize = 1000;

pub fn write_summary(
    out: &mut dyn Write,
    report: &Report,
    comparison: Option<&Comparison>,
) -> io::Result<()> {
    let ranking = report.ranking();
    let groups: Vec<&Group> = ranking.iter().map(|it| &report.groups[*it]).collect();
    for groups in groups.chunks(MAX_ROWS) {
        write_text(out, &overview(report, groups), MAX_WIDTH)?;
    }

    let mut paragraphs = Vec::new();
    paragraphs.extend(groups.iter().map(|it| failures(report, it, comparison)));
    paragraphs.push(errors(report));
    paragraphs.push(untested(report, &groups, Outcome::Inconclusive));
    paragraphs.push(untested(report, &groups, Outcome::Vacuous));
    paragraphs.extend(comparison.map(|comparison| news(report, comparison)));
    paragraphs.push(vec![verdict(report)]);

    for lines in paragraphs.iter().filter(|lines| !lines.is_empty()) {
        writeln!(out)?;
        for line in lines {
            writeln!(out, "{}", printable(line))?;
        }
    }
    Ok(())
}

fn overview(report: &Report, groups: &[&Group]) -> Table {
    let names = groups.iter().map(|group| &group.name);
    let mut table = Table::default().with("requirement", Column::texts(names));
    for outcome in Outcome::ALL {
        let counts = groups.iter().map(|group| group.tally.count(outcome));
        table = table.with(outcome.word(), Column::counts(counts));
    }

    let mut margins = Vec::new();
    let mut triggers = Vec::new();
    for group in groups {
        let worst = report.worst_margin(group);
        let worst = worst.map(|entry| margin(report.entries[entry].finding.robustness));
        margins.push(worst.and_then(|it| it.parse().ok()).unwrap_or(f64::NAN));
        triggers.push(
            report
                .coverage(group)
                .map_or(f64::NAN, |it| it.times as f64),
        );
    }
    table
        .with("worst", Column::Numbers(margins))
        .with("triggers", Column::Numbers(triggers))
}

fn failures(report: &Report, group: &Group, comparison: Option<&Comparison>) -> Vec<String> {
    let failing = report.with_outcome(group, Outcome::Fail);
    if failing.is_empty() {
        return Vec::new();
    }

    let all = counted(group.tally.total(), "trace");
    let mut lines = vec![format!(
        "FAIL {}, on {} of {all}",
        group.name,
        failing.len()
    )];
    lines.extend(group.requirement.text.lines().map(|it| format!("  {it}")));

    let shown = &failing[..failing.len().min(MAX_TRACES)];
    let names = shown
        .iter()
        .map(|it| &report.traces[report.entries[*it].trace]);
    let width = names.clone().map(|name| name.width()).max().unwrap_or(0);
    for (entry, name) in shown.iter().zip(names) {
        let padding = " ".repeat(width - name.width());
        let facts = describe(report.entries[*entry].finding);
        let mark = match comparison.map(|comparison| comparison.changes[*entry]) {
            Some(Change::NewlyFailing) => " (newly failing)",
            _ => "",
        };
        lines.push(format!("    {name}{padding}  {facts}{mark}"));
    }

    if failing.len() > shown.len() {
        lines.push(format!("    and {} more", failing.len() - shown.len()));
    }
    lines
}

fn errors(report: &Report) -> Vec<String> {
    let problems = report.errors(MAX_ERRORS);

    let mut lines = Vec::new();
    for problem in problems.iter().take(MAX_ERRORS) {
        lines.push(format!("ERROR {}", problem.extent(report)));
        lines.push(format!("  {}", problem.message));
    }
    if problems.len() > MAX_ERRORS {
        let more = counted(problems.len() - MAX_ERRORS, "more error");
        lines.push(format!("and {more}"));
    }
    lines
}

/// Requirements that the same traces have not put to the test, for the same reason.
struct Untested<'a> {
    groups: Vec<&'a Group<'a>>,
    traces: Vec<usize>,
    reason: String,
}

fn untested(report: &Report, groups: &[&Group], outcome: Outcome) -> Vec<String> {
    let mut all: Vec<Untested> = Vec::new();
    for group in groups {
        let entries = report.with_outcome(group, outcome);
        let Some(first) = entries.first() else {
            continue;
        };
        let reason = describe(report.entries[*first].finding);
        let traces: Vec<usize> = entries.iter().map(|it| report.entries[*it].trace).collect();

        // One short log would otherwise have a paragraph for each requirement.
        let alike = all.iter_mut().find(|it| {
            it.traces == traces
                && it.reason == reason
                && it.groups[0].tally.total() == group.tally.total()
        });
        match alike {
            Some(alike) => alike.groups.push(group),
            None => all.push(Untested {
                groups: vec![group],
                traces,
                reason,
            }),
        }
    }

    let word = outcome.word().to_uppercase();
    let mut lines = Vec::new();
    for Untested {
        groups,
        traces,
        reason,
    } in all
    {
        let requirements = first_few(groups.iter().map(|it| it.name.clone()), MAX_TRACES);
        let names = first_few(
            traces.iter().map(|it| report.traces[*it].clone()),
            MAX_TRACES,
        );
        let total = counted(groups[0].tally.total(), "trace");

        lines.push(format!(
            "{word} {requirements}, on {} of {total}: {names}",
            traces.len()
        ));
        lines.push(format!("  {reason}"));
    }
    lines
}

fn news(report: &Report, comparison: &Comparison) -> Vec<String> {
    let all = comparison.news(report);
    if all.is_empty() {
        return vec![format!("Nothing has changed since {}.", comparison.name)];
    }

    let mut lines = vec![format!("Since {}", comparison.name)];
    for news in all {
        lines.push(format!("  {}", news.heading));
        lines.extend(news.lines.iter().map(|line| format!("    {line}")));
    }
    lines
}

fn verdict(report: &Report) -> String {
    let word = report.verdict().word().to_uppercase();
    let strict = match report.strictness {
        Strictness::Strict => " (strict)",
        Strictness::Lenient => "",
    };
    let stop = match report.has_failed_assertion {
        true => "; then an `assert` failed",
        false => "",
    };
    format!(
        "{word}{strict}: {}: {}{stop}",
        report.extent(),
        report.tally().phrase()
    )
}
