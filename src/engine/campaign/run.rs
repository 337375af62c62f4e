//! A campaign: every requirement on every trace.
//!
//! Files that have not been read yet are read a few at a time, tested against all the requirements,
//! and dropped. Only the findings are kept.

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

/// `progress` is told how many files have been tested, and of how many.
pub fn test(
    runner: Runner,
    subject: &Subject,
    requirements: &[Requirement],
    progress: &dyn Fn(usize, usize),
) -> Result<Campaign> {
    let programs = Programs::default();
    let runner = runner.with_programs(&programs);
    let formulas: Vec<&Formula> = requirements.iter().map(|it| &it.formula).collect();

    let mut campaign = Campaign {
        subject: subject.clone(),
        requirements: requirements.to_vec(),
        names: Vec::new(),
        first_traces: Vec::new(),
        findings: Vec::new(),
        warnings: Vec::new(),
    };
    match subject {
        Subject::Logs(logs) => campaign.test_logs(runner, logs, &formulas, progress)?,
        Subject::Traces(traces) => {
            let findings =
                traces.map_in_memory(runner.context, |part| judge(runner, part, &formulas))?;
            campaign.findings.extend(findings.into_iter().flatten());
            campaign.names = traces.names(runner.context)?;
        }
    }
    Ok(campaign)
}

impl Campaign {
    fn test_logs(
        &mut self,
        runner: Runner,
        logs: &Logs,
        formulas: &[&Formula],
        progress: &dyn Fn(usize, usize),
    ) -> Result<()> {
        let mut ids_by_file = Vec::new();
        for files in logs.waves() {
            progress(files.start, logs.file_count());
            let wave = logs.read_wave(files)?;
            self.warnings.extend(wave.warnings);

            let findings = match &wave.traces {
                Some(traces) => judge(runner, traces, formulas)?,
                None => Vec::new(),
            };
            let mut findings = findings.into_iter();
            for file in wave.files {
                self.first_traces.push(self.findings.len() / formulas.len());
                match &file {
                    Ok(ids) => {
                        let own = findings.by_ref().take(ids.len());
                        self.findings.extend(own.flatten());
                    }
                    Err(error) => {
                        let finding = Finding::error(&error.clone().into());
                        self.findings.extend(vec![finding; formulas.len()]);
                    }
                }
                ids_by_file.push(file.ok());
            }
        }

        // A trace's name depends on the ids in all the other files.
        self.names = logs.trace_names(ids_by_file);
        Ok(())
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
