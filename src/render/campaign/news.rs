//! A comparison with a baseline in words, for the summary and the page alike.

use std::collections::{BTreeMap, BTreeSet};

use super::baseline::{Change, Comparison, Trend};
use super::report::{Entry, Report};
use crate::base::diagnostic::{counted, first_few};
use crate::engine::campaign::{Outcome, Tally};

/// How many names a sentence lists.
const MAX_NAMED: usize = 5;

/// One kind of change, in words.
pub struct News {
    pub heading: String,
    pub lines: Vec<String>,
}

impl Comparison {
    /// Every kind of change that there is, the most pressing first.
    pub fn news(&self, report: &Report) -> Vec<News> {
        const KINDS: [(Change, &str); 5] = [
            (Change::NewlyFailing, "Newly failing"),
            (Change::Fixed, "Fixed"),
            (Change::StillFailing, "Still failing"),
            (Change::Changed, "Otherwise changed"),
            (Change::New, "New requirements"),
        ];

        let mut news = Vec::new();
        for (change, heading) in KINDS {
            let groups = report.ranking().into_iter();
            let lines = groups.filter_map(|group| self.line(report, group, change));
            let mut own = News::new(heading, lines);
            if change == Change::Changed {
                own.lines.extend(self.transitions(report));
            }
            news.push(own);
        }

        let groups = report.groups.iter().zip(&self.trends);
        let rewritten = groups.filter(|(_, trend)| trend.is_rewritten);
        let rewritten: Vec<String> = rewritten.map(|(group, _)| group.name.clone()).collect();
        news.extend([
            News::of_names("Requirements with a new formula", &rewritten),
            News::of_names("Missing requirements", &self.missing_requirements),
            News::of_names("New traces", &self.new_traces),
            News::of_names("Missing traces", &self.missing_traces),
        ]);

        news.retain(|news| !news.lines.is_empty());
        news
    }

    /// What one requirement has to show under a heading: as a whole, or on some traces.
    fn line(&self, report: &Report, group: usize, change: Change) -> Option<String> {
        let trend = &self.trends[group];
        let group = &report.groups[group];

        let entries = group.entries.iter().copied();
        let is_by_trace = !matches!(change, Change::New | Change::Changed);
        let own = entries.filter(|it| is_by_trace && self.changes[*it] == change);
        let traces: Vec<usize> = own.map(|entry| report.entries[entry].trace).collect();

        let mut parts = Vec::new();
        if trend.change == change {
            parts.push(whole_text(report, group.tally, trend));
        }
        if !traces.is_empty() {
            parts.push(format!("on {}", trace_names(report, traces.into_iter())));
        }
        (!parts.is_empty()).then(|| format!("{}: {}", group.name, parts.join("; ")))
    }

    /// A line for each way that outcomes have otherwise changed. One bad log changes them all alike.
    fn transitions(&self, report: &Report) -> Vec<String> {
        let mut changed: BTreeMap<[Outcome; 2], Vec<&Entry>> = BTreeMap::new();
        for (index, entry) in report.entries.iter().enumerate() {
            if self.changes[index] == Change::Changed
                && let Some(before) = self.before[index]
            {
                changed
                    .entry([entry.finding.outcome, before])
                    .or_default()
                    .push(entry);
            }
        }

        let lines = changed.into_iter().map(|([now, before], entries)| {
            let groups: BTreeSet<usize> = entries.iter().map(|entry| entry.group).collect();
            let traces: BTreeSet<usize> = entries.iter().map(|entry| entry.trace).collect();
            let groups = groups.into_iter().map(|it| report.groups[it].name.clone());
            format!(
                "from {} to {}: {}; on {}",
                before.word(),
                now.word(),
                first_few(groups, MAX_NAMED),
                trace_names(report, traces.into_iter())
            )
        });
        lines.collect()
    }
}

fn trace_names(report: &Report, traces: impl ExactSizeIterator<Item = usize>) -> String {
    first_few(traces.map(|it| report.traces[it].clone()), MAX_NAMED)
}

fn whole_text(report: &Report, now: Tally, trend: &Trend) -> String {
    match trend.change {
        Change::New => now.phrase(),
        Change::Changed => format!("{} (was {})", now.phrase(), trend.before.phrase()),
        _ => format!(
            "{} of {} (was {} of {})",
            report.strictness.failures(now),
            counted(now.total(), "trace"),
            report.strictness.failures(trend.before),
            trend.before.total()
        ),
    }
}

impl News {
    fn new(heading: &str, lines: impl IntoIterator<Item = String>) -> Self {
        Self {
            heading: heading.into(),
            lines: lines.into_iter().collect(),
        }
    }

    fn of_names(heading: &str, names: &[String]) -> Self {
        let line = first_few(names.iter().cloned(), MAX_NAMED);
        Self::new(heading, (!names.is_empty()).then_some(line))
    }
}
