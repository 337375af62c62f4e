//! What is known while a file is translated, and the options that it is translated with.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::helpers::Helper;
use super::names::Names;
use super::text::{Sort, Text};
use super::tree::Tool;
use crate::base::decimal::Decimal;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::logic::TimeUnit;

/// Which of RTAMT's two monitors a file was written for. It does not say so itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Monitor {
    /// With no period, it is guessed from the bounds.
    Discrete(Option<Period>),
    Dense,
}

/// The time between samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    pub amount: f64,
    pub unit: Option<TimeUnit>,
}

pub struct Translator {
    pub tool: Tool,
    pub monitor: Monitor,
    /// Whether the file or the period has a unit of time. Then every bound gets one.
    pub has_units: bool,
    pub names: Names,
    pub helpers: BTreeSet<Helper>,
    /// Where the period was first needed.
    pub period_needed_at: Option<Span>,
    /// Each of RTAMT's bounds, in seconds.
    pub bounds: Vec<Decimal>,
    pub warnings: Vec<Diagnostic>,

    /// Breach's parameters that the present statement uses and nothing declares.
    pub undeclared: Vec<String>,
    /// Whether the present statement has a window that the end of a trace can cut.
    pub looks_ahead: bool,
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim_end_matches(char::is_alphabetic);
        let symbol = &text[number.len()..];
        let unit = TimeUnit::from_symbol(symbol);

        match number.trim().parse::<f64>() {
            Ok(amount)
                if amount > 0.0 && amount.is_finite() && (unit.is_some() || symbol.is_empty()) =>
            {
                Ok(Self { amount, unit })
            }
            _ => Err("a period is a length of time above 0, such as 0.1 or 100ms".into()),
        }
    }
}

impl Translator {
    pub fn new(tool: Tool, monitor: Monitor, has_units: bool) -> Self {
        Self {
            tool,
            monitor,
            has_units,
            names: Names::default(),
            helpers: BTreeSet::new(),
            period_needed_at: None,
            bounds: Vec::new(),
            warnings: Vec::new(),
            undeclared: Vec::new(),
            looks_ahead: false,
        }
    }

    /// Has the script define a helper for what stands at `span`, and gives its name.
    pub fn helper(&mut self, helper: Helper, span: Span) -> &'static str {
        if helper == Helper::Period {
            self.period_needed_at.get_or_insert(span);
        }
        for needed in helper.needs() {
            self.helper(*needed, span);
        }

        self.helpers.insert(helper);
        helper.name()
    }

    pub fn call_helper(&mut self, helper: Helper, arguments: &[&Text], span: Span) -> Text {
        Text::call(Sort::Formula, self.helper(helper, span), arguments)
    }

    pub fn warn(&mut self, span: Span, message: &str, hint: &str) {
        self.warnings
            .push(Diagnostic::warning(span, message).hint(hint));
    }
}

/// The error of something that the file may say and a script cannot.
pub fn refusal(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{what} cannot be translated"))
}
