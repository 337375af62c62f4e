//! `stlc test`: runs a script, and sums up its `test` queries.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::arguments::{Reports, Source};
use crate::base::diagnostic::{Diagnostic, Result, Severity, Sources};
use crate::engine::campaign::Campaign;
use crate::engine::job::Runner;
use crate::frontends::terminal::Terminal;
use crate::language::{Reporter, Session};
use crate::render::campaign::{self, Baseline, Comparison, Report, Strictness, Verdict};
use crate::ship::Style;

/// Keeps the campaigns of a script. It shows errors and progress, but no query's result.
struct Collector<'a> {
    terminal: &'a mut Terminal,
    campaigns: Vec<Arc<Campaign>>,
}

impl Reporter for Collector<'_> {
    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        self.terminal.diagnostic(diagnostic, sources);
    }

    fn wants_results(&self) -> bool {
        false
    }

    fn tested(&mut self, campaign: &Arc<Campaign>) {
        self.campaigns.push(campaign.clone());
    }

    fn busy(&mut self, is_busy: bool) {
        self.terminal.busy(is_busy);
    }

    fn progress(&mut self, done: usize, total: usize) {
        self.terminal.progress(done, total);
    }
}

pub fn test(
    session: &mut Session,
    terminal: &mut Terminal,
    source: &Source,
    reports: &Reports,
) -> Result<(), Severity> {
    // A campaign can run for long, so a slip in the flags is refused first.
    terminal.report(check_paths(reports), session.sources())?;
    let baseline = reports.baseline.as_deref();
    let baseline = baseline.map(|path| read_baseline(session, path));
    let baseline = terminal.report(baseline.transpose(), session.sources())?;

    let mut collector = Collector {
        terminal,
        campaigns: Vec::new(),
    };
    let ran = session.run_file(&source.file, &source.settings, &mut collector);
    let campaigns = collector.campaigns;
    match ran {
        // A failed `assert` is an answer too, and what was tested before it is still reported.
        Err(Severity::Failure) if !campaigns.is_empty() => {}
        Err(severity) => return Err(severity),
        Ok(_) => {}
    }

    if let Some(warning) = declared_too_late(session, &campaigns).filter(|_| ran.is_ok()) {
        terminal.diagnostic(&warning, session.sources());
    }

    let strictness = match reports.strict {
        true => Strictness::Strict,
        false => Strictness::Lenient,
    };
    let mut report = Report::new(&source.file.to_string_lossy(), &campaigns, strictness);
    report.has_failed_assertion = ran.is_err();
    terminal.report(check_not_empty(&report), session.sources())?;

    let compared = baseline.zip(reports.baseline.as_ref());
    let comparison =
        compared.map(|(it, path)| Comparison::new(&report, &it, &path.to_string_lossy()));
    let published = publish(session, terminal, reports, &report, comparison.as_ref());
    terminal.busy(false);
    terminal.report(published, session.sources())?;

    match report.verdict() {
        Verdict::Passed => Ok(()),
        Verdict::Failed => Err(Severity::Failure),
        Verdict::Error => Err(Severity::Error),
    }
}

fn check_paths(reports: &Reports) -> Result<()> {
    let flags = [
        ("--baseline", &reports.baseline),
        ("--results", &reports.results),
        ("--junit", &reports.junit),
        ("--html", &reports.html),
    ];

    let mut flags_by_path = HashMap::new();
    for (flag, path) in flags {
        if let Some(Ok(path)) = path.as_ref().map(std::path::absolute)
            && let Some(earlier) = flags_by_path.insert(path, flag)
        {
            let message = format!("`{earlier}` and `{flag}` name the same file");
            return Err(Diagnostic::unplaced(message)
                .hint("what the first holds would be lost, so write to another file"));
        }
    }
    Ok(())
}

fn read_baseline(session: &mut Session, path: &Path) -> Result<Baseline> {
    let text = session.read_input(path).map_err(|error| error.to_string());
    text.and_then(|text| Baseline::parse(&text))
        .map_err(|problem| {
            let message = format!("cannot use {} as a baseline: {problem}", path.display());
            Diagnostic::unplaced(message)
                .hint("make one with `stlc test FILE --results baseline.json`")
        })
}

/// A requirement that is added at the foot of a script, below its `test`, would else seem to pass.
fn declared_too_late(session: &Session, campaigns: &[Arc<Campaign>]) -> Option<Diagnostic> {
    let tested = campaigns.iter().flat_map(|it| &it.requirements);
    let tested: HashSet<&str> = tested.map(|it| it.name.as_str()).collect();

    let declared: Vec<_> = session.requirements().collect();
    let last_tested = declared.iter().rposition(|it| tested.contains(&*it.name))?;
    let untested = declared.get(last_tested + 1)?;

    let message = format!(
        "`{}` and any requirements below it are not tested",
        untested.name
    );
    let hint = "`test` takes those above it, or those that it is given";
    Some(Diagnostic::warning(untested.span, message).hint(hint))
}

/// To test nothing must not look like a pass.
fn check_not_empty(report: &Report) -> Result<()> {
    if report.campaigns.is_empty() {
        let message = format!("{} has no `test` query", report.title);
        Err(Diagnostic::unplaced(message).hint("add one, such as `test(load(\"logs/*.csv\"))`"))
    } else if report.entries.is_empty() {
        Err(Diagnostic::unplaced(
            "`test` was given no traces, so nothing has been tested",
        ))
    } else {
        Ok(())
    }
}

fn publish(
    session: &mut Session,
    terminal: &mut Terminal,
    reports: &Reports,
    report: &Report,
    comparison: Option<&Comparison>,
) -> Result<()> {
    let context = session.context().clone();
    terminal.stream(|out| match terminal.style() {
        Style::Text => campaign::write_summary(out, report, comparison),
        Style::Json => campaign::write_json(&context, out, report, comparison),
    })?;

    if let Some(path) = &reports.results {
        write(session, path, |out| {
            campaign::write_json(&context, out, report, comparison)
        })?;
    }
    if let Some(path) = &reports.junit {
        write(session, path, |out| campaign::write_junit(out, report))?;
    }
    if let Some(path) = &reports.html {
        terminal.busy(true);
        let page = campaign::page(Runner::new(&context, session.engine()), report, comparison)?;
        write(session, path, |out| out.write_all(page.as_bytes()))?;
    }
    Ok(())
}

fn write(
    session: &mut Session,
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    // A CI job starts with no folder for its reports. If it cannot be made, writing says why.
    if let Some(folder) = path.parent() {
        _ = std::fs::create_dir_all(folder);
    }
    session.write_file(path, write)
}
