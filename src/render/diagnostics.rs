//! Diagnostics with the lines of script that they point at.

use std::io::{Result, Write};
use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use super::escaping::printable;
use crate::base::diagnostic::{Diagnostic, Severity, Sources, Span};

/// Lines longer than this are not worth drawing, and take ariadne a long time.
const MAX_LINE_BYTES: usize = 1000;
const MAX_SPAN_BYTES: usize = 10 * MAX_LINE_BYTES;

pub fn write_diagnostic(
    out: &mut dyn Write,
    diagnostic: &Diagnostic,
    sources: &Sources,
    colour: bool,
) -> Result<()> {
    let mut spans = diagnostic.labels.iter().map(|(span, _)| *span);
    let first = spans.clone().next();
    match first {
        Some(first) if spans.all(|span| is_drawable(sources, span)) => {
            write_with_lines(out, diagnostic, first, sources, colour)
        }
        _ => write_plainly(out, diagnostic, first.map(|span| sources.place(span))),
    }
}

fn is_drawable(sources: &Sources, span: Span) -> bool {
    let mut lines = sources.lines(span).lines();
    span.end - span.start < MAX_SPAN_BYTES && lines.all(|line| line.len() <= MAX_LINE_BYTES)
}

fn style(severity: Severity) -> (ReportKind<'static>, Color) {
    match severity {
        Severity::Error | Severity::Failure => (ReportKind::Error, Color::Red),
        Severity::Warning => (ReportKind::Warning, Color::Yellow),
    }
}

fn write_plainly(
    out: &mut dyn Write,
    diagnostic: &Diagnostic,
    place: Option<String>,
) -> Result<()> {
    let (kind, _) = style(diagnostic.severity);
    let message = printable(&diagnostic.message);
    match place {
        Some(place) => writeln!(out, "{kind}: {place}: {message}")?,
        // It is what was found in the data, and no fault of the script or of the run.
        None if diagnostic.severity == Severity::Failure => writeln!(out, "Verdict: {message}")?,
        None => writeln!(out, "{kind}: {message}")?,
    }

    if let Some(hint) = &diagnostic.hint {
        writeln!(out, "Help: {}", printable(hint))?;
    }
    Ok(())
}

/// `fault` is the span of the first label.
fn write_with_lines(
    out: &mut dyn Write,
    diagnostic: &Diagnostic,
    fault: Span,
    sources: &Sources,
    colour: bool,
) -> Result<()> {
    let (kind, shade) = style(diagnostic.severity);
    // Spans count bytes, and ariadne would otherwise count characters.
    let config = Config::default()
        .with_index_type(IndexType::Byte)
        .with_color(colour);
    let mut report = Report::build(kind, located(sources, fault))
        .with_message(printable(&diagnostic.message))
        .with_config(config);

    for (span, text) in shown_labels(diagnostic, fault) {
        // Ariadne draws no mark for a label that has no text.
        let text = if text.is_empty() { "here" } else { text };
        let label = Label::new(located(sources, *span)).with_message(printable(text));
        report.add_label(label.with_color(shade));
    }
    report.with_helps(diagnostic.hint.as_deref().map(printable));

    let files = diagnostic.labels.iter().map(|(span, _)| {
        let file = sources.file(span.file);
        (file.name.clone(), file.text.clone())
    });
    report.finish().write(ariadne::sources(files), out)
}

fn located(sources: &Sources, span: Span) -> (String, Range<usize>) {
    (sources.file(span.file).name.clone(), span.start..span.end)
}

/// The labels in reading order, starting with the file of the fault.
fn shown_labels(diagnostic: &Diagnostic, fault: Span) -> Vec<&(Span, String)> {
    let all = &diagnostic.labels;
    let mut shown: Vec<&(Span, String)> = all.iter().collect();

    // A bare mark around labels that say something would only be in their way.
    shown.retain(|(outer, text)| {
        !text.is_empty() || !all.iter().any(|(inner, _)| surrounds(*outer, *inner))
    });
    shown.sort_by_key(|(span, _)| (span.file != fault.file, span.file, span.start));
    shown
}

fn surrounds(outer: Span, inner: Span) -> bool {
    outer != inner
        && outer.file == inner.file
        && outer.start <= inner.start
        && inner.end <= outer.end
}
