//! What has changed since an earlier run.
//!
//! Findings are paired by the names of their trace and requirement. Nightly logs often have new
//! names, and then none pair, so each requirement is also compared as a whole.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::report::{Group, Report};
use crate::base::stored::Format;
use crate::engine::campaign::{Outcome, Tally};

pub const FORMAT: Format = Format {
    name: "stlc-test",
    version: 1,
    noun: "the output of `stlc test --json`",
};

/// As much of an earlier `--json` as a comparison needs.
#[derive(Deserialize)]
pub struct Baseline {
    requirements: Vec<StoredRequirement>,
    rows: Vec<StoredRow>,
}

#[derive(Deserialize)]
struct StoredRequirement {
    name: String,
    formula: String,
}

#[derive(Deserialize)]
struct StoredRow {
    trace: String,
    requirement: String,
    outcome: Outcome,
}

/// Of one finding, or of a whole requirement.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    NewlyFailing,
    StillFailing,
    /// It failed, and now passes. To fail no longer is not enough.
    Fixed,
    /// Its outcome differs in another way.
    Changed,
    /// The baseline does not have it.
    New,
    Same,
}

pub struct Comparison {
    /// The baseline's path.
    pub name: String,
    /// For each entry, its outcome in the baseline.
    pub before: Vec<Option<Outcome>>,
    pub changes: Vec<Change>,
    /// One for each group.
    pub trends: Vec<Trend>,
    pub new_traces: Vec<String>,
    pub missing_traces: Vec<String>,
    pub missing_requirements: Vec<String>,
}

/// One requirement over all its traces, whatever their names.
pub struct Trend {
    pub change: Change,
    pub before: Tally,
    pub is_rewritten: bool,
}

impl Baseline {
    /// Fails with what is wrong with the file.
    pub fn parse(text: &str) -> Result<Self, String> {
        Ok(FORMAT.read(text)?.contents)
    }
}

impl Change {
    pub fn word(self) -> &'static str {
        match self {
            Self::NewlyFailing => "newly_failing",
            Self::StillFailing => "still_failing",
            Self::Fixed => "fixed",
            Self::Changed => "changed",
            Self::New => "new",
            Self::Same => "same",
        }
    }

    fn of_finding(report: &Report, before: Option<Outcome>, now: Outcome) -> Self {
        let Some(before) = before else {
            return Self::New;
        };
        match (
            report.strictness.fails(before),
            report.strictness.fails(now),
        ) {
            (false, true) => Self::NewlyFailing,
            (true, true) => Self::StillFailing,
            (true, false) if now == Outcome::Pass => Self::Fixed,
            _ if before == now => Self::Same,
            _ => Self::Changed,
        }
    }

    /// `paired` are the changes of the requirement's own findings.
    fn of_requirement(report: &Report, before: Tally, now: Tally, paired: &[Paired]) -> Self {
        let [failed, fails] = [before, now].map(|it| report.strictness.failures(it) > 0);
        let [passed, passes] = [before, now].map(|it| it.count(Outcome::Pass) > 0);
        // A log that failed and cannot be read today has not been mended.
        let is_hidden = paired
            .iter()
            .any(|it| it.failed && it.change == Self::Changed);

        match (failed, fails) {
            _ if before.total() == 0 => Self::New,
            (false, true) => Self::NewlyFailing,
            (true, true) => Self::StillFailing,
            (true, false) if passes && !is_hidden => Self::Fixed,
            (false, false) if passed == passes => Self::Same,
            _ => Self::Changed,
        }
    }
}

struct Paired {
    failed: bool,
    change: Change,
}

impl Comparison {
    pub fn new(report: &Report, baseline: &Baseline, name: &str) -> Self {
        let mut outcomes: HashMap<&str, HashMap<&str, Outcome>> = HashMap::new();
        for row in &baseline.rows {
            let own = outcomes.entry(&row.requirement).or_default();
            own.insert(&row.trace, row.outcome);
        }

        let mut before = Vec::new();
        let mut changes = Vec::new();
        for entry in &report.entries {
            let own = outcomes.get(&*report.groups[entry.group].name);
            let outcome = own.and_then(|own| own.get(&*report.traces[entry.trace]).copied());
            before.push(outcome);
            changes.push(Change::of_finding(report, outcome, entry.finding.outcome));
        }

        let traces = report.traces.iter();
        let old_traces = baseline.rows.iter().map(|row| &row.trace);
        let requirements = report.groups.iter().map(|group| &group.name);
        let old_requirements = baseline.requirements.iter().map(|it| &it.name);
        let mut comparison = Self {
            name: name.into(),
            before,
            changes,
            trends: Vec::new(),
            new_traces: difference(traces.clone(), old_traces.clone()),
            missing_traces: difference(old_traces, traces),
            missing_requirements: difference(old_requirements, requirements),
        };

        for group in &report.groups {
            let own = outcomes.remove(&*group.name).unwrap_or_default();
            let trend = comparison.trend(report, baseline, group, Tally::of(own.into_values()));
            comparison.trends.push(trend);
        }
        comparison
    }

    fn trend(&self, report: &Report, baseline: &Baseline, group: &Group, before: Tally) -> Trend {
        let paired = group.entries.iter().map(|entry| Paired {
            failed: self.before[*entry].is_some_and(|it| report.strictness.fails(it)),
            change: self.changes[*entry],
        });
        let paired: Vec<Paired> = paired.collect();
        let stored = baseline
            .requirements
            .iter()
            .find(|it| it.name == group.name);

        Trend {
            change: Change::of_requirement(report, before, group.tally, &paired),
            before,
            is_rewritten: stored.is_some_and(|it| it.formula != group.formula()),
        }
    }

    pub fn count(&self, change: Change) -> usize {
        self.changes.iter().filter(|it| **it == change).count()
    }
}

/// Each name that the others lack, once, in its order.
fn difference<'a>(
    names: impl Iterator<Item = &'a String>,
    others: impl Iterator<Item = &'a String>,
) -> Vec<String> {
    let mut seen: HashSet<&String> = others.collect();
    names.filter(|name| seen.insert(name)).cloned().collect()
}
