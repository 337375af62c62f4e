//! The one step that fits a formula to some traces. Every query takes it before it lowers the formula.

use super::selection::Traces;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Bindable, Binding, Signal, TimeUnit, Timescale};

impl Traces {
    /// Settles what lengths of time come to, and which `real` signals are linear. Doing so again
    /// changes nothing.
    pub fn bind<T: Bindable>(&self, subject: &T) -> Result<T> {
        let mut binding = Binding::default();
        if let Some(span) = subject.first_length() {
            binding.timescale = Some(self.needed_timescale(span)?);
        }

        for term in subject.unstated_signals() {
            if let Some(signal) = term.as_signal()
                && self.is_continuous(signal, term.span())?
            {
                binding.continuous.insert(signal.clone());
            }
        }

        if binding.timescale.is_none() && binding.continuous.is_empty() {
            return Ok(subject.clone());
        }
        subject.bound(&binding)
    }

    fn is_continuous(&self, signal: &Signal, span: Span) -> Result<bool> {
        let (declared, _) = signal.source();
        let column = self.overrides.get(&signal.name).unwrap_or(&declared);
        self.dataset
            .is_continuous(column)
            .map_err(|error| error.at_span(span))
    }

    /// The unit of time, if all these traces are known to have the same.
    pub fn timescale(&self) -> Option<Timescale> {
        self.needed_timescale(Span::default()).ok()
    }

    /// That of each trace whose unit is known.
    pub fn timescales(&self) -> impl Iterator<Item = Timescale> {
        let parts = self.parts.iter();
        parts.filter_map(|part| self.dataset.timescale(part.source))
    }

    /// `span` is that of the length which needs it.
    fn needed_timescale(&self, span: Span) -> Result<Timescale> {
        let dataset = &self.dataset;
        let mut sources = self.parts.iter().map(|part| part.source);
        // If `where` has left none, any trace of the load can stand for them.
        let first = sources.next().unwrap_or(0);
        let timescale = dataset.timescale(first);

        match (
            timescale,
            sources.find(|other| dataset.timescale(*other) != timescale),
        ) {
            (Some(timescale), None) => Ok(timescale),
            (None, None) => Err(self.no_unit(span)),
            (_, Some(other)) => {
                let [first, other] = [first, other].map(|trace| self.describe_unit(trace));
                let message = format!("this length has a unit, but {first} and {other}");
                let hint = "give `load` a `time_unit:`, such as \"s\": it converts the times of each \
                            file that has a unit, and is the unit of those that have none";
                Err(Diagnostic::error(span, message).hint(hint))
            }
        }
    }

    fn describe_unit(&self, source: usize) -> String {
        let name = self.dataset.name(source);
        match self.dataset.timescale(source) {
            Some(timescale) => format!("trace `{name}` counts in {timescale}"),
            None => format!("the times of trace `{name}` have no unit"),
        }
    }

    fn no_unit(&self, span: Span) -> Diagnostic {
        let message = "this length has a unit, but the times of these traces have none: \
                       no timestamps, header or `time_unit:` gave them one";
        let epoch = self.dataset.epoch_unit();
        let likely = epoch.and_then(|epoch| TimeUnit::from_word(epoch.name));

        let hint = format!(
            "say what they count in, as in `load(..., time_unit: \"{}\")`, or write a plain number, \
             as the runs of a model need",
            likely.unwrap_or(TimeUnit::Second)
        );
        Diagnostic::error(span, message).hint(hint)
    }
}
