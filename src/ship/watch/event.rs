//! What `watch` prints.

use serde::Serialize;

use crate::base::decimal::shortest;
use crate::ship::json::Extended;

/// Whether output is for a person or for a program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Text,
    /// One object on each line.
    Json,
}

#[derive(Clone, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The start of a stretch that fails.
    Violation(Change),
    /// The end of such a stretch, with the least robustness in it.
    Recovery(Change),
    Answer(Answer),
    /// In place of an answer.
    Error {
        message: String,
    },

    /// A signal has had no sample for `max_gap`, or with none, an id has had no row.
    Silence(Gap),
    Resumption(Gap),
    /// The clock has gone back, and this line starts another run.
    Restart {
        line: usize,
    },
    /// What was said of a row is not so, since a later one has shared its time or come before it.
    Withdrawal {
        of: Box<Event>,
    },

    /// No row has come for so long, by the wall clock.
    Stall {
        seconds: f64,
    },
    /// The first row after that.
    Flow {
        seconds: f64,
    },
    /// `count` includes those that were not shown.
    BadRow {
        line: usize,
        message: String,
        count: usize,
    },
    BadRows {
        count: usize,
    },
}

/// An instant, or the time just after one.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize)]
pub struct Moment {
    pub time: f64,
    pub just_after: bool,
}

/// A change of verdict.
#[derive(Clone, Copy, Serialize)]
pub struct Change {
    #[serde(flatten)]
    pub moment: Moment,
    /// `None` if it is not final yet.
    pub robustness: Option<Extended>,
    pub certain_at: f64,
    /// The start of a violation that was reported before its robustness was final.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Moment>,
}

#[derive(Clone, Serialize)]
pub struct Answer {
    pub holds: bool,
    pub robustness: Extended,
    pub pending: bool,
    /// These are a requirement's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violations: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Gap {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<String>,
    /// From when it is unknown, or known again.
    pub time: f64,
    /// The time of its last sample before the gap.
    pub last_sample: Option<f64>,
}

/// An event, with what it is about.
#[derive(Serialize)]
pub struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<&'a str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub id: &'a str,
    /// From 2, after a restart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<usize>,
    #[serde(flatten)]
    pub event: Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timestamp: Option<String>,
    /// That of a requirement.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub text: &'a str,
}

impl Moment {
    fn phrase(self) -> String {
        let relation = if self.just_after { "just after" } else { "at" };
        format!("{relation} t = {}", shortest(self.time))
    }
}

impl Event {
    /// The time that it is about.
    pub fn time(&self) -> Option<f64> {
        match self {
            Self::Violation(change) | Self::Recovery(change) => Some(change.moment.time),
            Self::Silence(gap) | Self::Resumption(gap) => Some(gap.time),
            Self::Withdrawal { of } => of.time(),
            _ => None,
        }
    }

    /// Whether two events of one formula say the same, but for their robustness.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Violation(own), Self::Violation(other))
            | (Self::Recovery(own), Self::Recovery(other)) => own.moment == other.moment,
            (Self::Silence(own), Self::Silence(other))
            | (Self::Resumption(own), Self::Resumption(other)) => {
                own.signal == other.signal && own.time == other.time
            }
            _ => false,
        }
    }

    /// Puts its times on another clock.
    pub fn move_to(&mut self, clock: &impl Fn(f64) -> f64) {
        match self {
            Self::Violation(change) | Self::Recovery(change) => {
                for moment in change.since.iter_mut().chain([&mut change.moment]) {
                    moment.time = clock(moment.time);
                }
                change.certain_at = clock(change.certain_at);
            }
            Self::Silence(gap) | Self::Resumption(gap) => {
                gap.time = clock(gap.time);
                gap.last_sample = gap.last_sample.map(clock);
            }
            Self::Withdrawal { of } => of.move_to(clock),
            _ => {}
        }
    }

    fn sentence(&self) -> String {
        match self {
            Self::Violation(change) => format!(
                "violated {}{} (certain at t = {})",
                change.moment.phrase(),
                clause(", with robustness ", change.robustness.map(rounded), ""),
                shortest(change.certain_at)
            ),
            Self::Recovery(change) => format!(
                "holds again {}{}{}",
                change.moment.phrase(),
                clause(
                    ", after a least robustness of ",
                    change.robustness.map(rounded),
                    ""
                ),
                clause(" (violated ", change.since.map(Moment::phrase), ")")
            ),
            Self::Answer(answer) => answer.sentence(),
            Self::Error { message } => format!("error: {message}"),

            Self::Silence(gap) => format!(
                "{}is silent from t = {}{}",
                clause("`", gap.signal.as_deref(), "` "),
                shortest(gap.time),
                clause(" (last sample at t = ", gap.last_sample.map(shortest), ")")
            ),
            Self::Resumption(gap) => format!(
                "{}is back at t = {}",
                clause("`", gap.signal.as_deref(), "` "),
                shortest(gap.time)
            ),
            Self::Restart { line } => format!("the clock starts again in line {line}"),
            Self::Withdrawal { of } => format!("withdrawn after a later row: {}", of.sentence()),

            Self::Stall { seconds } => format!("no row has come for {seconds} s"),
            Self::Flow { seconds } => format!("rows come again, after {seconds} s"),
            Self::BadRow { message, .. } => message.clone(),
            Self::BadRows { count } => format!("bad rows: {count}"),
        }
    }
}

impl Answer {
    fn sentence(&self) -> String {
        let robustness = rounded(self.robustness);
        match (self.outcome, &self.message) {
            (Some(outcome), Some(message)) => format!("{outcome}: {message}"),
            (Some(outcome), None) => format!("{outcome}, with robustness {robustness}"),
            (None, _) => format!(
                "{}, with robustness {robustness}{}",
                if self.holds { "holds" } else { "fails" },
                if self.pending { " (pending)" } else { "" }
            ),
        }
    }
}

impl Line<'_> {
    pub fn of(event: Event) -> Self {
        Self {
            formula: None,
            id: "",
            run: None,
            event,
            timestamp: None,
            text: "",
        }
    }

    pub fn written(&self, style: Style) -> String {
        if style == Style::Json {
            return serde_json::to_string(self).expect("every key is text");
        }

        // An id comes from the rows, and must not forge a line or steer a terminal.
        let id = self.id.replace(char::is_control, " ");
        let run = self.run.map(|run| format!("run {run}"));
        let whose: Vec<String> = (!id.is_empty())
            .then_some(id)
            .into_iter()
            .chain(run)
            .collect();
        let whose = (!whose.is_empty()).then(|| whose.join(", "));

        let has_text = matches!(self.event, Event::Violation(_)) && !self.text.is_empty();
        format!(
            "{}{}{}{}{}",
            clause("[", whose, "] "),
            clause("", self.formula, ": "),
            self.event.sentence(),
            clause(" [", self.timestamp.as_deref(), "]"),
            clause(": ", has_text.then_some(self.text), "")
        )
    }
}

/// Some words between others, or nothing.
fn clause(before: &str, words: Option<impl AsRef<str>>, after: &str) -> String {
    words.map_or(String::new(), |words| {
        [before, words.as_ref(), after].concat()
    })
}

/// To six significant digits.
fn rounded(Extended(value): Extended) -> String {
    shortest(format!("{value:.5e}").parse().unwrap_or(value))
}
