//! A report as one HTML page that needs no other file and no network.
//!
//! The summary is plain markup, so it can be read where scripts are blocked. The matrix and the plots
//! are drawn by `page.js`, from JSON in the page and only as far as they are looked at.

use serde::Serialize;
use serde_json::{Value, json};

use super::baseline::Comparison;
use super::evidence::{self, MAX_EXPLAINED};
use super::report::{Group, Report, Strictness, margin};
use crate::base::decimal::readable;
use crate::base::diagnostic::{Result, counted};
use crate::engine::campaign::{Finding, Outcome};
use crate::engine::job::Runner;
use crate::render::escaping::{drawable, escaped};
use crate::render::tables::Html;

const MAX_ERRORS: usize = 50;

const REQUIREMENTS_NOTE: &str = "The worst come first. A margin is the robustness: by how much a \
    requirement holds, or fails if it is negative. Each strip has all the traces in their order.";

pub fn page(runner: Runner, report: &Report, comparison: Option<&Comparison>) -> Result<String> {
    let dossier = evidence::gather(runner, report, comparison)?;

    let mut html = Html::default();
    head(&mut html, report);
    header(&mut html, report);
    if let Some(comparison) = comparison {
        news(&mut html, report, comparison);
    }
    requirements(&mut html, report);
    errors(&mut html, report);
    html.markup(include_str!("matrix.html"));
    let credit = concat!("Made by stlc ", env!("CARGO_PKG_VERSION"));
    html.element("footer", credit);

    data(&mut html, "findings", &findings(report, comparison));
    // Each has an element of its own, so that none is parsed until it is opened.
    for (entry, evidence) in dossier {
        let id = format!("evidence-{entry}");
        match evidence {
            Ok(evidence) => data(&mut html, &id, &evidence),
            Err(message) => data(&mut html, &id, &json!({ "problem": message })),
        }
    }

    let scripts = [include_str!("plot.js"), include_str!("page.js")].concat();
    html.markup(&format!("<script>\n{scripts}</script>\n</body>\n</html>\n"));
    Ok(html.finish())
}

fn head(html: &mut Html, report: &Report) {
    // The policy forbids every request, so nothing can leave the page.
    html.markup(&format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
         <title>{}: {}</title>\n<style>\n{}{}</style>\n</head>\n<body>\n",
        escaped(&report.title),
        report.verdict().word(),
        include_str!("../page.css"),
        include_str!("page.css"),
    ));
}

fn header(html: &mut Html, report: &Report) {
    let word = report.verdict().word();
    html.markup("<header>\n");
    html.element("h1", &report.title);
    html.element_of_class("span", &format!("verdict {word}"), word);
    html.markup("</header>\n");

    let strict = match report.strictness {
        Strictness::Strict => ". The vacuous and the inconclusive count as failures.",
        Strictness::Lenient => "",
    };
    html.element_of_class("p", "lead", &format!("{}{strict}", report.extent()));

    let tally = report.tally();
    html.markup("<ul class=\"tally\">\n");
    for outcome in Outcome::ALL {
        let count = tally.count(outcome);
        let word = outcome.word();
        let class = if count == 0 { "none" } else { word };
        html.markup(&format!(
            "<li class=\"{class}\"><b>{count}</b> {word}</li>\n"
        ));
    }
    html.markup("</ul>\n");
}

fn news(html: &mut Html, report: &Report, comparison: &Comparison) {
    html.element("h2", &format!("Since {}", comparison.name));
    let all = comparison.news(report);
    if all.is_empty() {
        return html.element("p", "Nothing has changed.");
    }

    html.markup("<dl id=\"news\">\n");
    for news in all {
        html.element("dt", &news.heading);
        html.markup("<dd tabindex=\"0\">\n");
        for line in &news.lines {
            html.element("div", line);
        }
        html.markup("</dd>\n");
    }
    html.markup("</dl>\n");
}

fn requirements(html: &mut Html, report: &Report) {
    html.element("h2", "Requirements");
    html.note(REQUIREMENTS_NOTE);
    html.markup(
        "<div class=\"table\"><table id=\"requirements\">\n<thead><tr><th>Requirement</th>\
         <th>Outcomes</th><th>Worst margin</th><th>Trigger fired</th><th>Traces</th></tr></thead>\n",
    );

    for index in report.ranking() {
        let group = &report.groups[index];
        html.markup("<tr><td>\n");
        html.element("b", &group.name);
        match group.requirement.text.as_str() {
            "" => html.element("code", &group.formula()),
            text => html.element("small", text),
        }

        html.markup("</td><td>\n");
        for outcome in Outcome::ALL {
            let count = group.tally.count(outcome);
            if count > 0 {
                let word = outcome.word();
                html.element_of_class("span", &format!("chip {word}"), &format!("{count} {word}"));
            }
        }

        html.markup("</td><td>\n");
        worst_margin(html, report, group);
        html.markup("</td><td>\n");
        coverage(html, report, group);
        html.markup(&format!(
            "</td><td><canvas data-group=\"{index}\"></canvas></td></tr>\n"
        ));
    }
    html.markup("</table></div>\n");
}

fn worst_margin(html: &mut Html, report: &Report, group: &Group) {
    let Some(index) = report.worst_margin(group) else {
        return;
    };

    let entry = &report.entries[index];
    let robustness = margin(entry.finding.robustness);
    html.markup(&format!(
        "<button class=\"link\" data-entry=\"{index}\">{robustness}</button>\n"
    ));
    html.element("small", &report.traces[entry.trace]);
}

fn coverage(html: &mut Html, report: &Report, group: &Group) {
    match report.coverage(group) {
        None => html.element("small", "no trigger"),
        Some(coverage) if coverage.times == 0 => {
            html.element_of_class("span", "chip vacuous", "never");
        }
        Some(coverage) => {
            let all = counted(group.tally.total(), "trace");
            html.element("span", &counted(coverage.times as usize, "time"));
            html.element("small", &format!("in {} of {all}", coverage.traces));
        }
    }
}

fn errors(html: &mut Html, report: &Report) {
    let problems = report.errors(MAX_ERRORS);
    if problems.is_empty() {
        return;
    }

    html.element("h2", "What could not be tested");
    html.markup("<dl id=\"errors\">\n");
    for problem in problems.iter().take(MAX_ERRORS) {
        html.element("dt", &problem.extent(report));
        html.element("dd", problem.message);
    }
    html.markup("</dl>\n");

    if problems.len() > MAX_ERRORS {
        let count = problems.len();
        html.note(&format!(
            "The first {MAX_ERRORS} of {count} errors. The matrix has them all."
        ));
    }
}

/// JSON in an element that the browser does not run.
fn data(html: &mut Html, id: &str, value: &impl Serialize) {
    // With no `<`, no text in it can end the element.
    let text = serde_json::to_string(value).unwrap_or_default();
    let text = text.replace('<', "\\u003c");
    html.markup(&format!(
        "<script type=\"application/json\" id=\"{id}\">{text}</script>\n"
    ));
}

/// A column for each fact, with a cell for each entry.
fn findings(report: &Report, comparison: Option<&Comparison>) -> Value {
    let groups = report.groups.iter().map(|group| {
        json!({
            "name": drawable(&group.name),
            "text": drawable(&group.requirement.text),
            "formula": drawable(&group.formula()),
        })
    });

    let entries = report.entries.iter();
    let findings = entries.clone().map(|entry| entry.finding);
    let (messages, message_numbers) = Finding::messages(findings.clone());
    let before = comparison.map(|comparison| {
        let outcomes = comparison.before.iter();
        joined(outcomes.map(|outcome| outcome.map(|it| it as usize)))
    });

    json!({
        "outcomes": Outcome::ALL.map(Outcome::word),
        "max_explained": MAX_EXPLAINED,
        "groups": groups.collect::<Value>(),
        "ranking": report.ranking(),
        "traces": report.traces.iter().map(|it| drawable(it)).collect::<Value>(),
        "messages": messages.iter().map(|it| drawable(it)).collect::<Value>(),
        "columns": {
            "group": joined(entries.clone().map(|it| Some(it.group))),
            "trace": joined(entries.map(|it| Some(it.trace))),
            "outcome": joined(findings.clone().map(|it| Some(it.outcome as usize))),
            "margin": joined(findings.clone().map(|it| Some(margin(it.robustness)))),
            "failed_at": joined(findings.clone().map(|it| it.failed_at.map(readable))),
            "violations": joined(findings.clone().map(|it| it.violations.filter(|it| *it > 0))),
            "triggers": joined(findings.map(|it| it.triggers)),
            "message": joined(message_numbers.into_iter().map(Some)),
            "before": before,
        },
    })
}

/// Cells with commas between them, which takes far less room than an array that has many nulls.
fn joined(cells: impl Iterator<Item = Option<impl ToString>>) -> String {
    let mut text = String::new();
    for cell in cells {
        text.extend(cell.map(|cell| cell.to_string()));
        text.push(',');
    }
    text
}
