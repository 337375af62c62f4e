//! A report as JUnit XML, which CI servers show: a suite for each requirement, a case for each trace.

use std::io::{self, Write};

use super::report::{Group, Report, describe};
use crate::engine::campaign::{Finding, Outcome, Tally};
use crate::render::escaping::escaped;

pub fn write_junit(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let title = escaped(&report.title);
    let counts = counts(report, report.tally());
    writeln!(out, r#"<testsuites name="{title}" {counts}>"#)?;

    for group in &report.groups {
        write_suite(out, report, group)?;
    }
    writeln!(out, "</testsuites>")
}

fn counts(report: &Report, tally: Tally) -> String {
    let tests = tally.total();
    let failures = report.strictness.failures(tally);
    let errors = tally.count(Outcome::Error);
    let skipped = tests - failures - errors - tally.count(Outcome::Pass);
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}""#)
}

fn write_suite(out: &mut dyn Write, report: &Report, group: &Group) -> io::Result<()> {
    let name = escaped(&group.name);
    let text = escaped(&group.requirement.text);
    let formula = escaped(&group.formula());
    let counts = counts(report, group.tally);

    writeln!(out, r#"<testsuite name="{name}" {counts}>"#)?;
    writeln!(out, "<properties>")?;
    writeln!(out, r#"<property name="text" value="{text}"/>"#)?;
    writeln!(out, r#"<property name="formula" value="{formula}"/>"#)?;
    writeln!(out, "</properties>")?;

    let statement = format!("{text}\n{formula}");
    let mut entries = group.entries.clone();
    entries.sort_unstable();
    for entry in entries {
        let entry = &report.entries[entry];
        let trace = escaped(&report.traces[entry.trace]);
        write!(out, r#"<testcase classname="{name}" name="{trace}""#)?;

        match result(report, entry.finding, statement.trim_start()) {
            Some(result) => writeln!(out, ">{result}</testcase>")?,
            None => writeln!(out, "/>")?,
        }
    }
    writeln!(out, "</testsuite>")
}

/// The element inside a case that has not passed. `statement` has been escaped.
fn result(report: &Report, finding: &Finding, statement: &str) -> Option<String> {
    let outcome = finding.outcome;
    if outcome == Outcome::Pass {
        return None;
    }

    let word = outcome.word();
    let message = escaped(&describe(finding));
    Some(match outcome {
        Outcome::Error => format!(r#"<error type="{word}" message="{message}">{message}</error>"#),
        // Some servers show only the body, so the message is there too.
        _ if report.strictness.fails(outcome) => format!(
            "<failure type=\"{word}\" message=\"{message}\">{statement}\n{message}</failure>"
        ),
        _ => format!(r#"<skipped message="{word}: {message}"/>"#),
    })
}
