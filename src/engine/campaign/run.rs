//! A campaign: every requirement on every trace.
//!
//! Files that have not been read yet are read a few at a time, tested against all the requirements,
//! and dropped. Only the findings are kept.

use std::ops::Range;
use std::sync::Arc;

use super::finding::{Finding, Tally};
use super::judge::judge;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::table::{Column, Table};
use crate::data::batch::{Logs, Traces};
use crate::engine::job::{Programs, Runner};
use crate::logic::{Formula, Requirement};

/// What is tested.
#[derive(Clone)]
pub enum Subject {
    Traces(Arc<Traces>),
    Logs(Arc<Logs>),
}

impl Subject {
    /// Logs that another query has read are not read again.
    pub fn of(logs: Arc<Logs>) -> Self {
        match logs.in_hand() {
            Some(traces) => Self::Traces(traces.clone()),
            None => Self::Logs(logs),
        }
    }
}

pub struct Campaign {
    subject: Subject,
    /// One or more.
    pub requirements: Vec<Requirement>,
    /// A file that cannot be read counts as one trace.
    pub names: Vec<String>,
    /// The first trace of each file, if the subject is logs.
    first_traces: Vec<usize>,
    /// By trace, and then by requirement.
    findings: Vec<Finding>,
    /// What reading the logs has warned of.
    pub warnings: Vec<Diagnostic>,
}

/// What one wave of files has given.
pub struct TestedWave {
    /// For each file, the ids of its traces, or `None` if it could not be read.
    pub ids: Vec<Option<Vec<String>>>,
    /// By trace, and then by requirement.
    pub findings: Vec<Finding>,
    pub warnings: Vec<Diagnostic>,
}

/// `progress` is told how many files have been tested, and of how many.
pub fn test(
    runner: Runner,
    subject: &Subject,
    requirements: &[Requirement],
    progress: &dyn Fn(usize, usize),
) -> Result<Campaign> {
    let programs = Programs::default();
    let runner = runner.with_programs(&programs);

    match subject {
        Subject::Logs(logs) => {
            let waves = logs.waves().into_iter().map(|files| {
                progress(files.start, logs.file_count());
                test_wave(runner, logs, files, requirements)
            });
            Campaign::of_waves(logs, requirements, waves)
        }
        Subject::Traces(traces) => {
            let formulas = formulas(requirements);
            let findings =
                traces.map_in_memory(runner.context, |part| judge(runner, part, &formulas))?;
            Ok(Campaign {
                findings: findings.into_iter().flatten().collect(),
                names: traces.names(runner.context)?,
                ..Campaign::empty(subject.clone(), requirements)
            })
        }
    }
}

pub fn test_wave(
    runner: Runner,
    logs: &Logs,
    files: Range<usize>,
    requirements: &[Requirement],
) -> Result<TestedWave> {
    let wave = logs.read_wave(files)?;
    let judged = match &wave.traces {
        Some(traces) => traces.map_in_memory(runner.context, |part| {
            judge(runner, part, &formulas(requirements))
        })?,
        None => Vec::new(),
    };
    drop(wave.traces);

    let mut findings = Vec::with_capacity(judged.len() * requirements.len());
    let mut judged = judged.into_iter();
    for file in &wave.files {
        match file {
            Ok(ids) => findings.extend(judged.by_ref().take(ids.len()).flatten()),
            Err(error) => {
                let finding = Finding::error(&error.clone().into());
                findings.extend(vec![finding; requirements.len()]);
            }
        }
    }

    Ok(TestedWave {
        ids: wave.files.into_iter().map(Result::ok).collect(),
        findings,
        warnings: wave.warnings,
    })
}

fn formulas(requirements: &[Requirement]) -> Vec<&Formula> {
    requirements.iter().map(|it| &it.formula).collect()
}

impl Campaign {
    fn empty(subject: Subject, requirements: &[Requirement]) -> Self {
        Self {
            subject,
            requirements: requirements.to_vec(),
            names: Vec::new(),
            first_traces: Vec::new(),
            findings: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Takes every wave of some logs, in order.
    pub fn of_waves(
        logs: &Arc<Logs>,
        requirements: &[Requirement],
        waves: impl Iterator<Item = Result<TestedWave>>,
    ) -> Result<Self> {
        let mut campaign = Self::empty(Subject::Logs(logs.clone()), requirements);
        let mut ids_by_file = Vec::new();
        for wave in waves {
            let wave = wave?;
            campaign.findings.extend(wave.findings);
            campaign.warnings.extend(wave.warnings);
            ids_by_file.extend(wave.ids);
        }

        let mut traces = 0;
        for ids in &ids_by_file {
            campaign.first_traces.push(traces);
            traces += ids.as_ref().map_or(1, Vec::len);
        }

        // A trace's name depends on the ids in all the other files.
        campaign.names = logs.trace_names(ids_by_file);
        Ok(campaign)
    }

    /// One for each requirement.
    pub fn findings_of(&self, trace: usize) -> &[Finding] {
        let width = self.requirements.len();
        &self.findings[trace * width..(trace + 1) * width]
    }

    /// A number that the traces which `recall` reads together have in common.
    pub fn file_of(&self, trace: usize) -> usize {
        match self.subject {
            Subject::Traces(_) => trace,
            Subject::Logs(_) => self.first_traces.partition_point(|first| *first <= trace) - 1,
        }
    }

    /// Each of one or more traces by itself, for a closer look. They are all of one file.
    pub fn recall(&self, traces: &[usize]) -> Result<Vec<Traces>> {
        match &self.subject {
            Subject::Traces(all) => Ok(traces.iter().map(|it| all.alone(*it)).collect()),
            Subject::Logs(logs) => {
                let file = self.file_of(traces[0]);
                let first = self.first_traces[file];
                let end = self.first_traces.get(file + 1).copied();

                let all = logs.read_again(file, end.unwrap_or(self.names.len()) - first)?;
                Ok(traces.iter().map(|it| all.subset([it - first])).collect())
            }
        }
    }

    pub fn table(&self) -> Table {
        let width = self.requirements.len() as u32;
        let rows = 0..self.findings.len() as u32;
        let traces = rows.clone().map(|row| row / width).collect();
        let requirements = rows.map(|row| row % width).collect();
        let requirement_names = self.requirements.iter().map(|it| it.name.clone());

        let mut table = Table::default()
            .with("trace", Column::Categories(self.names.clone(), traces))
            .with(
                "requirement",
                Column::Categories(requirement_names.collect(), requirements),
            )
            .with_all(Finding::columns(self.findings.iter()));

        let tally = Tally::of(self.findings.iter().map(|finding| finding.outcome));
        if tally.total() > 1 {
            table.notes.push(tally.phrase());
        }
        table
    }
}
