//! What is known of one requirement on one trace.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Diagnostic;
use crate::base::table::Column;

const TOO_SHORT: &str = "the trace is shorter than the requirement's windows reach";
const NOT_SHOWN: &str = "it is false only for want of a value, or of time at the end of the trace";

/// From the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// False, and not pending.
    Fail,
    /// The trace could not be read or evaluated.
    Error,
    /// Pending, and either false or on a trace shorter than the bounded windows reach.
    Inconclusive,
    /// True, but a trigger never held.
    Vacuous,
    Pass,
}

impl Outcome {
    pub const ALL: [Self; 5] = [
        Self::Fail,
        Self::Error,
        Self::Inconclusive,
        Self::Vacuous,
        Self::Pass,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Fail => "fail",
            Self::Error => "error",
            Self::Inconclusive => "inconclusive",
            Self::Vacuous => "vacuous",
            Self::Pass => "pass",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Verdict {
    pub holds: bool,
    pub robustness: f64,
    pub pending: bool,
    /// Whether it is pending on a trace that is shorter than the bounded windows reach.
    pub is_too_short: bool,
}

impl Verdict {
    /// The outcome, and its reason unless that is plain. `vacuity` names a trigger that never held.
    pub fn outcome(self, vacuity: Option<&Arc<str>>) -> (Outcome, Option<Arc<str>>) {
        match vacuity {
            _ if self.is_too_short => (Outcome::Inconclusive, Some(TOO_SHORT.into())),
            _ if !self.holds && self.pending => (Outcome::Inconclusive, Some(NOT_SHOWN.into())),
            _ if !self.holds => (Outcome::Fail, None),
            Some(message) => (Outcome::Vacuous, Some(message.clone())),
            None => (Outcome::Pass, None),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub outcome: Outcome,
    /// NaN for an error.
    pub robustness: f64,
    /// When the first violation starts.
    pub failed_at: Option<f64>,
    /// `None` if the requirement has no outer `G`.
    pub violations: Option<u32>,
    /// The separate stretches on which the trigger held. Of several triggers, the rarest counts.
    pub triggers: Option<u32>,
    /// Why the outcome is neither a pass nor a failure.
    pub message: Option<Arc<str>>,
}

impl Finding {
    pub fn error(error: &Diagnostic) -> Self {
        let message = match &error.hint {
            Some(hint) => format!("{}; {hint}", error.message),
            None => error.message.clone(),
        };
        Self {
            outcome: Outcome::Error,
            robustness: f64::NAN,
            failed_at: None,
            violations: None,
            triggers: None,
            message: Some(message.into()),
        }
    }

    /// The distinct messages, and the number of each finding's own.
    pub fn messages<'a>(findings: impl Iterator<Item = &'a Self>) -> (Vec<String>, Vec<u32>) {
        interned(findings.map(|finding| finding.message.as_deref().unwrap_or_default()))
    }

    /// The columns of `test` that follow the trace and the requirement.
    pub fn columns<'a>(findings: impl Iterator<Item = &'a Self> + Clone) -> Vec<(String, Column)> {
        let (outcomes, outcome_numbers) = interned(findings.clone().map(|it| it.outcome.word()));
        let (messages, message_numbers) = Self::messages(findings.clone());

        let columns = [
            ("outcome", Column::Categories(outcomes, outcome_numbers)),
            (
                "robustness",
                numbers(findings.clone().map(|it| Some(it.robustness))),
            ),
            (
                "failed_at",
                numbers(findings.clone().map(|it| it.failed_at)),
            ),
            (
                "violations",
                numbers(findings.clone().map(|it| it.violations)),
            ),
            ("triggers", numbers(findings.clone().map(|it| it.triggers))),
            ("message", Column::Categories(messages, message_numbers)),
        ];
        columns.map(|(name, column)| (name.into(), column)).into()
    }
}

fn numbers(cells: impl Iterator<Item = Option<impl Into<f64>>>) -> Column {
    Column::Numbers(
        cells
            .map(|cell| cell.map_or(f64::NAN, Into::into))
            .collect(),
    )
}

/// Each distinct text once, and the number of each cell's own.
fn interned<'a>(cells: impl Iterator<Item = &'a str>) -> (Vec<String>, Vec<u32>) {
    let mut texts = Vec::new();
    let mut keys_by_text = HashMap::new();
    let keys = cells.map(|cell| {
        *keys_by_text.entry(cell).or_insert_with(|| {
            texts.push(cell.to_string());
            texts.len() as u32 - 1
        })
    });

    let keys = keys.collect();
    (texts, keys)
}

/// How many findings have each outcome.
#[derive(Clone, Copy, Default)]
pub struct Tally([usize; Outcome::ALL.len()]);

impl Tally {
    pub fn of(outcomes: impl IntoIterator<Item = Outcome>) -> Self {
        let mut tally = Self::default();
        for outcome in outcomes {
            tally.0[outcome as usize] += 1;
        }
        tally
    }

    pub fn count(self, outcome: Outcome) -> usize {
        self.0[outcome as usize]
    }

    pub fn total(self) -> usize {
        self.0.iter().sum()
    }

    /// `2 fail, 1 vacuous, 37 pass`
    pub fn phrase(self) -> String {
        let seen = Outcome::ALL.into_iter().filter(|it| self.count(*it) > 0);
        let counts = seen.map(|outcome| format!("{} {}", self.count(outcome), outcome.word()));
        counts.collect::<Vec<_>>().join(", ")
    }
}
