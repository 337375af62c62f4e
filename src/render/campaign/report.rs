//! The findings of all of a script's `test` queries, by requirement and by trace.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::base::decimal::{readable, shortest};
use crate::base::diagnostic::counted;
use crate::engine::campaign::{Campaign, Finding, Outcome, Tally};
use crate::logic::Requirement;

/// Whether a requirement that a trace has not put to the test counts as failed.
#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    Lenient,
    Strict,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Passed,
    Failed,
    /// Something could not be tested, whatever became of the rest.
    Error,
}

pub struct Report<'a> {
    /// The script's name.
    pub title: String,
    pub strictness: Strictness,
    /// Whether an `assert` has ended the script, after these campaigns.
    pub has_failed_assertion: bool,
    pub campaigns: &'a [Arc<Campaign>],
    pub groups: Vec<Group<'a>>,
    pub traces: Vec<String>,
    /// In the order of the tables' rows. No two have the same trace and group.
    pub entries: Vec<Entry<'a>>,
}

/// One requirement, in all the queries that test it.
pub struct Group<'a> {
    /// No other group has it.
    pub name: String,
    pub requirement: &'a Requirement,
    /// Its entries, the worst first.
    pub entries: Vec<usize>,
    pub tally: Tally,
}

pub struct Entry<'a> {
    pub group: usize,
    pub trace: usize,
    pub finding: &'a Finding,
    pub campaign: usize,
    /// The number that its trace has in that campaign.
    pub source: usize,
}

/// How often a requirement's trigger fired.
pub struct Coverage {
    pub times: u64,
    pub traces: usize,
}

impl Strictness {
    pub fn fails(self, outcome: Outcome) -> bool {
        match outcome {
            Outcome::Fail => true,
            Outcome::Inconclusive | Outcome::Vacuous => self == Self::Strict,
            Outcome::Error | Outcome::Pass => false,
        }
    }

    pub fn failures(self, tally: Tally) -> usize {
        let failing = Outcome::ALL.into_iter().filter(|it| self.fails(*it));
        failing.map(|outcome| tally.count(outcome)).sum()
    }
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Error => "error",
        }
    }
}

impl Group<'_> {
    /// The formula as a person reads it.
    pub fn formula(&self) -> String {
        self.requirement.formula.definition()
    }
}

/// Gives each trace a row in which its findings meet no others.
#[derive(Default)]
struct Rows {
    numbers: HashMap<String, usize>,
    /// For each name, the last copy of it that has been made.
    copies: HashMap<String, usize>,
    taken: HashSet<(usize, usize)>,
}

impl Rows {
    /// Two loads may each have a `run_1`. Tested on one requirement, the second is `run_1 (2)`.
    fn place(&mut self, name: &str, groups: &[usize], traces: &mut Vec<String>) -> usize {
        let copy = self.copies.entry(name.into()).or_insert(1);
        loop {
            let spelled = numbered(name, *copy);
            let row = *self.numbers.entry(spelled.clone()).or_insert_with(|| {
                traces.push(spelled);
                traces.len() - 1
            });

            if groups.iter().all(|it| !self.taken.contains(&(row, *it))) {
                self.taken.extend(groups.iter().map(|group| (row, *group)));
                return row;
            }
            *copy += 1;
        }
    }
}

fn numbered(name: &str, copy: usize) -> String {
    match copy {
        1 => name.into(),
        _ => format!("{name} ({copy})"),
    }
}

impl<'a> Report<'a> {
    pub fn new(title: &str, campaigns: &'a [Arc<Campaign>], strictness: Strictness) -> Self {
        let mut report = Self {
            title: title.into(),
            strictness,
            has_failed_assertion: false,
            campaigns,
            groups: Vec::new(),
            traces: Vec::new(),
            entries: Vec::new(),
        };

        let mut rows = Rows::default();
        for index in 0..campaigns.len() {
            report.add_campaign(index, &mut rows);
        }

        let entries = &report.entries;
        for group in &mut report.groups {
            let findings = group.entries.iter().map(|entry| entries[*entry].finding);
            group.tally = Tally::of(findings.map(|finding| finding.outcome));
            group
                .entries
                .sort_by(|a, b| worst_first(entries[*a].finding, entries[*b].finding));
        }
        report
    }

    fn add_campaign(&mut self, index: usize, rows: &mut Rows) {
        let campaign = &*self.campaigns[index];
        if campaign.names.is_empty() {
            return;
        }
        let requirements = campaign.requirements.iter();
        let groups: Vec<usize> = requirements.map(|it| self.group_of(it)).collect();

        for (source, name) in campaign.names.iter().enumerate() {
            let trace = rows.place(name, &groups, &mut self.traces);
            for (group, finding) in groups.iter().zip(campaign.findings_of(source)) {
                self.groups[*group].entries.push(self.entries.len());
                self.entries.push(Entry {
                    group: *group,
                    trace,
                    finding,
                    campaign: index,
                    source,
                });
            }
        }
    }

    /// A name that is defined again between two queries stands for two requirements.
    fn group_of(&mut self, requirement: &'a Requirement) -> usize {
        let mut namesakes = 0;
        for (index, group) in self.groups.iter().enumerate() {
            if group.requirement.name == requirement.name {
                if group.requirement.formula == requirement.formula {
                    return index;
                }
                namesakes += 1;
            }
        }

        self.groups.push(Group {
            name: numbered(&requirement.name, namesakes + 1),
            requirement,
            entries: Vec::new(),
            tally: Tally::default(),
        });
        self.groups.len() - 1
    }

    pub fn tally(&self) -> Tally {
        Tally::of(self.entries.iter().map(|entry| entry.finding.outcome))
    }

    pub fn verdict(&self) -> Verdict {
        let tally = self.tally();
        if tally.count(Outcome::Error) > 0 {
            Verdict::Error
        } else if self.strictness.failures(tally) > 0 || self.has_failed_assertion {
            Verdict::Failed
        } else {
            Verdict::Passed
        }
    }

    /// `40 requirements on 2000 traces`
    pub fn extent(&self) -> String {
        let requirements = counted(self.groups.len(), "requirement");
        format!("{requirements} on {}", counted(self.traces.len(), "trace"))
    }

    /// The numbers of the groups: those that fail, those that no trace decides, and those that pass,
    /// each by its worst margin.
    pub fn ranking(&self) -> Vec<usize> {
        let worst = self.groups.iter().map(|group| {
            let entry = self.worst_margin(group).unwrap_or(group.entries[0]);
            self.entries[entry].finding
        });

        let mut ranked: Vec<(usize, &Finding)> = worst.enumerate().collect();
        ranked.sort_by(|(_, a), (_, b)| worst_first(a, b));
        ranked.into_iter().map(|(group, _)| group).collect()
    }

    /// A group's entries that have an outcome, the worst first.
    pub fn with_outcome(&self, group: &Group, outcome: Outcome) -> Vec<usize> {
        let entries = group.entries.iter().copied();
        entries
            .filter(|entry| self.entries[*entry].finding.outcome == outcome)
            .collect()
    }

    /// The entry with the least robustness among those that failed or passed.
    pub fn worst_margin(&self, group: &Group) -> Option<usize> {
        group.entries.iter().copied().find(|entry| {
            let outcome = self.entries[*entry].finding.outcome;
            matches!(outcome, Outcome::Fail | Outcome::Pass)
        })
    }

    /// `None` if the requirement has no trigger.
    pub fn coverage(&self, group: &Group) -> Option<Coverage> {
        let findings = group.entries.iter().map(|it| self.entries[*it].finding);
        let counts: Vec<u32> = findings.filter_map(|finding| finding.triggers).collect();
        (!counts.is_empty()).then(|| Coverage {
            times: counts.iter().copied().map(u64::from).sum(),
            traces: counts.iter().filter(|count| **count > 0).count(),
        })
    }

    /// Each distinct error, with its entries, in the order of the traces. If those are more than there
    /// is `room` for, the first of each cause stands for those that differ from it only in their place.
    pub fn errors(&self, room: usize) -> Vec<Problem<'_>> {
        let distinct = self.errors_by(|message| message);
        if distinct.len() <= room {
            return distinct;
        }
        self.errors_by(|message| message.split_once(": ").map_or(message, |(_, cause)| cause))
    }

    fn errors_by(&self, key: fn(&str) -> &str) -> Vec<Problem<'_>> {
        let mut problems: Vec<Problem> = Vec::new();
        let mut numbers = HashMap::new();
        for entry in &self.entries {
            if entry.finding.outcome != Outcome::Error {
                continue;
            }

            let message = entry.finding.message.as_deref().unwrap_or_default();
            let number = *numbers.entry(key(message)).or_insert(problems.len());
            if number == problems.len() {
                problems.push(Problem {
                    message,
                    entries: Vec::new(),
                });
            }
            problems[number].entries.push(entry);
        }
        problems
    }
}

pub struct Problem<'a> {
    pub message: &'a str,
    pub entries: Vec<&'a Entry<'a>>,
}

impl Problem<'_> {
    /// `run_5, 40 requirements`, or `3 traces, slows`.
    pub fn extent(&self, report: &Report) -> String {
        let traces: HashSet<usize> = self.entries.iter().map(|entry| entry.trace).collect();
        let groups: HashSet<usize> = self.entries.iter().map(|entry| entry.group).collect();

        let first = self.entries[0];
        let traces = match traces.len() {
            1 => report.traces[first.trace].clone(),
            count => counted(count, "trace"),
        };
        match groups.len() {
            1 => format!("{traces}, {}", report.groups[first.group].name),
            count => format!("{traces}, {}", counted(count, "requirement")),
        }
    }
}

fn worst_first(a: &Finding, b: &Finding) -> std::cmp::Ordering {
    let by_outcome = a.outcome.cmp(&b.outcome);
    match a.outcome {
        Outcome::Fail | Outcome::Pass => by_outcome.then(a.robustness.total_cmp(&b.robustness)),
        // The margin of a verdict that says nothing means nothing.
        _ => by_outcome,
    }
}

/// A margin to six digits, which is as many as a summary needs.
pub fn margin(robustness: f64) -> String {
    shortest(format!("{robustness:.5e}").parse().unwrap_or(robustness))
}

/// What a finding has to say beyond its outcome.
pub fn describe(finding: &Finding) -> String {
    if let Some(message) = &finding.message {
        return message.to_string();
    }

    let mut text = format!("robustness {}", margin(finding.robustness));
    if let (Some(start), Some(count)) = (finding.failed_at, finding.violations) {
        let first = if count > 1 { "the first " } else { "" };
        let violations = counted(count as usize, "violation");
        text += &format!(", {violations}, {first}at t = {}", readable(start));
    }
    text
}
