//! Diagnostics with the lines of script that they point at.

use std::io::{Result, Write};

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use super::printable;
use crate::base::diagnostic::{Diagnostic, Severity, Sources, Span};

/// Lines longer than this are not worth drawing, and take ariadne a long time.
const LONGEST_LINE: usize = 1000;

pub fn write_diagnostic(
    out: &mut dyn Write,
    diagnostic: &Diagnostic,
    sources: &Sources,
    colour: bool,
) -> Result<()> {
    let (kind, shade) = match diagnostic.severity {
        Severity::Error | Severity::Failure => (ReportKind::Error, Color::Red),
        Severity::Warning => (ReportKind::Warning, Color::Yellow),
    };
    let (message, hint) = (
        printable(&diagnostic.message),
        diagnostic.hint.as_deref().map(printable),
    );
    let drawable = |span: Span| {
        span.end - span.start < 10 * LONGEST_LINE
            && sources
                .lines(span)
                .lines()
                .all(|line| line.len() <= LONGEST_LINE)
    };
    let Some((first, _)) = diagnostic
        .labels
        .first()
        .filter(|_| diagnostic.labels.iter().all(|(span, _)| drawable(*span)))
    else {
        let place = diagnostic
            .labels
            .first()
            .map(|(span, _)| format!("{}: ", sources.place(*span)));
        writeln!(out, "{kind}: {}{message}", place.unwrap_or_default())?;
        return hint.map_or(Ok(()), |hint| writeln!(out, "Help: {hint}"));
    };
    let located = |span: &Span| (sources.file(span.file).name.clone(), span.start..span.end);
    let mut report = Report::build(kind, located(first)).with_message(message);
    report = report.with_config(
        Config::default()
            .with_index_type(IndexType::Byte)
            .with_color(colour),
    );
    let mut labels: Vec<&(Span, String)> = diagnostic.labels.iter().collect();
    // A bare mark around labels that say something would only be in their way.
    let surrounds = |outer: &Span, inner: &Span| {
        outer != inner
            && outer.file == inner.file
            && outer.start <= inner.start
            && inner.end <= outer.end
    };
    labels.retain(|(outer, text)| {
        !text.is_empty()
            || !diagnostic
                .labels
                .iter()
                .any(|(inner, _)| surrounds(outer, inner))
    });
    labels.sort_by_key(|(span, _)| (span.file != first.file, span.file, span.start));
    for (span, text) in labels {
        let text = if text.is_empty() {
            "here".into()
        } else {
            printable(text)
        };
        report.add_label(
            Label::new(located(span))
                .with_message(text)
                .with_color(shade),
        );
    }
    report.with_helps(hint);
    let files = diagnostic
        .labels
        .iter()
        .map(|(span, _)| sources.file(span.file));
    report.finish().write(
        ariadne::sources(files.map(|file| (file.name.clone(), file.text.clone()))),
        out,
    )
}
