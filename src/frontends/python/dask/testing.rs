//! `test` on files that different processes read.
//!
//! One process would read them a wave at a time. Here each task takes some of those same waves.

use std::sync::Arc;

use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use super::request::{RESULT, Request, TRACES, sent};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::data::batch::Logs;
use crate::data::traces::{DataError, FileSet};
use crate::engine::campaign::{Campaign, Finding, Outcome, TestedWave, test_wave};
use crate::engine::job::Programs;
use crate::frontends::python::call::{Call, Reported};
use crate::language::Value;
use crate::logic::{Requirement, Term};

/// The index of a wave's first file, and the name of each of its files.
#[derive(FromPyObject, IntoPyObject)]
pub struct Wave(usize, Vec<String>);

/// A `TestedWave` as it travels. A span would mean nothing in another process.
#[derive(Serialize, Deserialize)]
pub struct Share {
    ids: Vec<Option<Vec<String>>>,
    findings: Vec<SentFinding>,
    warnings: Vec<DataError>,
}

#[derive(Serialize, Deserialize)]
struct SentFinding {
    outcome: Outcome,
    robustness: f64,
    failed_at: Option<f64>,
    violations: Option<u32>,
    triggers: Option<u32>,
    message: Option<String>,
}

/// Finds the files on the client, names them, and gives their waves.
pub fn plan(call: &mut Call, request: &Request) -> Reported<Vec<Wave>> {
    requirements(call)?;
    let logs = Arc::new(find(call, request)?);
    let names = file_names(&logs);

    let waves = logs.waves().into_iter();
    let waves = waves.map(|files| Wave(files.start, names[files].to_vec()));
    request.protect_files(call);
    call.session.bind(TRACES, Value::Logs(logs.clone()));
    Ok(waves.collect())
}

/// Gives the bytes of a `Share` for each wave.
pub fn test(call: &mut Call, request: &Request, waves: &[Wave]) -> Reported<Vec<Vec<u8>>> {
    let requirements = requirements(call)?;
    let logs = find(call, request)?;
    let names = file_names(&logs);

    let programs = Programs::default();
    let mut shares = Vec::new();
    for Wave(first, expected) in waves {
        let files = *first..first + expected.len();
        if names.get(files.clone()) != Some(expected) {
            let problem = "a worker finds other files at these paths than the client did";
            return call.report(Err(Diagnostic::unplaced(problem)));
        }

        shares.push(call.attempt(|runner| {
            let runner = runner.with_programs(&programs);
            sent(&Share::new(test_wave(runner, &logs, files, &requirements)?))
        })?);
    }
    Ok(shares)
}

/// Names the table of the waves that `plan` gave.
pub fn join(call: &mut Call, shares: Vec<Share>) -> Reported<()> {
    let requirements = requirements(call)?;
    let Some(Value::Logs(logs)) = call.session.value(TRACES) else {
        return call.report(Err(Diagnostic::unplaced("no test has been planned")));
    };

    let waves = shares.into_iter().map(|share| Ok(share.into_wave()));
    let campaign = Campaign::of_waves(logs, &requirements, waves);
    let mut campaign = call.report(campaign)?;

    call.warn(std::mem::take(&mut campaign.warnings));
    call.session.bind(RESULT, campaign.table());
    Ok(())
}

fn requirements(call: &mut Call) -> Reported<Vec<Requirement>> {
    let requirements: Vec<Requirement> = call.session.requirements().cloned().collect();
    if requirements.is_empty() {
        let error = Diagnostic::unplaced("the script has no requirement");
        return call.report(Err(
            error.hint("declare one, as in `requirement slow = G speed < 30`")
        ));
    }
    Ok(requirements)
}

fn find(call: &mut Call, request: &Request) -> Reported<Logs> {
    let load = call.report(request.options.read())?;
    let files = FileSet::find(
        call.context(),
        &request.folder,
        &request.patterns,
        &load.options,
    );
    let files = call.report(files)?;

    let span = Span::default();
    let max_gap = load.options.max_gap.map(|gap| Term::number(gap, span));
    Ok(Logs::new(files, load.columns, span, max_gap))
}

fn file_names(logs: &Logs) -> Vec<String> {
    logs.trace_names(vec![None; logs.file_count()])
}

impl Share {
    fn new(wave: TestedWave) -> Self {
        let warnings = wave.warnings.into_iter().map(|warning| DataError {
            message: warning.message,
            hint: warning.hint,
        });
        let findings = wave.findings.into_iter().map(|it| SentFinding {
            outcome: it.outcome,
            robustness: it.robustness,
            failed_at: it.failed_at,
            violations: it.violations,
            triggers: it.triggers,
            message: it.message.as_deref().map(String::from),
        });

        Self {
            ids: wave.ids,
            findings: findings.collect(),
            warnings: warnings.collect(),
        }
    }

    fn into_wave(self) -> TestedWave {
        let findings = self.findings.into_iter().map(|it| Finding {
            outcome: it.outcome,
            robustness: it.robustness,
            failed_at: it.failed_at,
            violations: it.violations,
            triggers: it.triggers,
            message: it.message.map(Arc::from),
        });

        TestedWave {
            ids: self.ids,
            findings: findings.collect(),
            warnings: self.warnings.into_iter().map(Into::into).collect(),
        }
    }
}
