//! A script's errors and warnings, as the protocol's diagnostics.

use serde_json::{Value, json};

use super::documents::Documents;
use super::positions::Lines;
use crate::base::diagnostic::{Diagnostic, Severity, Span};
use crate::language::editor::Analysis;

const MAX_SHOWN: usize = 200;

pub fn problems(documents: &mut Documents, analysis: &Analysis) -> Vec<Value> {
    let lines = Lines::new(analysis.text());
    let shown = analysis.diagnostics.iter().take(MAX_SHOWN);
    shown
        .map(|it| problem(documents, analysis, &lines, it))
        .collect()
}

fn problem(
    documents: &mut Documents,
    analysis: &Analysis,
    lines: &Lines,
    diagnostic: &Diagnostic,
) -> Value {
    let mut message = diagnostic.message.clone();
    let mut related = Vec::new();
    for (index, (span, text)) in diagnostic.labels.iter().enumerate() {
        if index == 0 && span.file == 0 {
            message.extend((!text.is_empty()).then(|| format!("\n{text}")));
            continue;
        }

        if index == 0 {
            message = format!("{}: {message}", analysis.sources.place(*span));
        }
        if let Ok(location) = documents.location(analysis, *span) {
            let text = if text.is_empty() { "here" } else { text };
            related.push(json!({ "location": location, "message": text }));
        }
    }
    message.extend(diagnostic.hint.iter().map(|hint| format!("\n{hint}")));

    // A fault in another file is shown at the line that brings it in.
    let mut spans = diagnostic.labels.iter().map(|(span, _)| *span);
    let own = spans.clone().find(|span| span.file == 0);
    let span = own.or_else(|| analysis.import_of(spans.next()?.file));
    json!({
        "range": lines.of_span(span.unwrap_or(Span::default())),
        "severity": if diagnostic.severity == Severity::Warning { 2 } else { 1 },
        "source": "stlc",
        "message": message,
        "relatedInformation": related,
    })
}
