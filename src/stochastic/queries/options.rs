//! The settings that several queries share.

use crate::base::diagnostic::Span;
use crate::logic::Template;
use crate::stochastic::simulation::Limits;

/// How each run is made.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    /// With none, a run lasts as long as the formulas look ahead.
    pub duration: Option<f64>,
    /// A run with more is an error. With none, it may have up to 10⁹ unless it explodes.
    pub max_events: Option<usize>,
    /// The share by which rates may change in a leap. With none, runs are exact.
    pub leap: Option<f64>,
    pub seed: u64,
}

impl RunOptions {
    pub(super) fn limits(self, span: Span) -> Limits {
        Limits {
            duration: self.duration,
            max_events: self.max_events,
            leap: self.leap,
            span,
        }
    }
}

/// A formula whose parameters, if it has any, are numbers with ranges.
#[derive(Clone, Copy)]
pub struct Property<'a> {
    pub template: &'a Template,
    /// As it was written. It gives a surface its title, and picks a column of observed verdicts.
    pub text: &'a str,
    pub span: Span,
}

/// The ranges that have a scale whatever their ends, by name.
#[derive(Clone, Debug, Default)]
pub struct Scales {
    pub log: Vec<String>,
    pub linear: Vec<String>,
}
