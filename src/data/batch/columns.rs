//! The columns of some traces as signals, and the units of terms on them.

use std::sync::Arc;

use super::selection::Traces;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::table::names;
use crate::data::traces::{ChannelOutline, Column, ColumnKind, ColumnRef, DataError, Reading};
use crate::logic::{Function, Interpolation, Signal, Term, TermKind, TimeUnit};

impl Signal {
    /// The column that it is declared to read, and how.
    pub fn source(&self) -> (ColumnRef, Reading) {
        let column = match self.column_number {
            Some(number) => ColumnRef::Number(number),
            None => ColumnRef::Name(self.column_name.clone()),
        };
        let reading = match &self.word {
            Some(word) => Reading::Word(word.clone()),
            None if self.boolean => ColumnKind::Bool.into(),
            None => ColumnKind::Real.into(),
        };
        (column, reading)
    }
}

impl Traces {
    /// The name of each column but the id, the time and the label.
    pub fn column_names(&self) -> Vec<String> {
        let columns = self.dataset.signal_columns();
        columns.into_iter().map(|(name, _)| name).collect()
    }

    /// Each of those columns, with its numbers or else why it has none.
    pub fn columns(&self) -> Vec<(String, Result<Arc<Column>, DataError>)> {
        let mut columns = Vec::new();
        for (name, column) in self.dataset.signal_columns() {
            // Of a column that holds neither, the first cell that is no number says more.
            let values = self.dataset.column(&column, ColumnKind::Real);
            let values = values.or_else(|error| {
                self.dataset
                    .column(&column, ColumnKind::Bool)
                    .or(Err(error))
            });
            columns.push((name, values));
        }
        columns
    }

    /// What logs say of each of those columns, without decoding any. `None` if these are no logs.
    pub fn channels(&self) -> Option<Vec<ChannelOutline<'_>>> {
        self.dataset.channels()
    }

    /// The column that a signal reads.
    pub fn column(&self, term: &Term) -> Result<Arc<Column>> {
        let span = term.span();
        let Some(signal) = term.as_signal() else {
            return Err(Diagnostic::error(span, "this is not a signal"));
        };

        let (declared, reading) = signal.source();
        let column = self.overrides.get(&signal.name).unwrap_or(&declared);
        self.dataset.column(column, reading).map_err(|error| {
            let need = format!("`{}` is needed here", signal.name);
            error.at_span(span).label(span, need)
        })
    }

    /// A single channel answers to any name, so `x - y` on it would be 0 in silence.
    pub(super) fn check_distinct<'a>(&self, terms: impl Iterator<Item = &'a Term>) -> Result<()> {
        if !self.dataset.answers_to_any_name() {
            return Ok(());
        }

        let mut first: Option<&Arc<Signal>> = None;
        for term in terms {
            let Some(signal) = term.as_signal() else {
                continue;
            };
            // A signal that was given its column outright is meant to read it.
            if signal.column_number.is_some() || self.overrides.contains_key(&signal.name) {
                continue;
            }

            let first = *first.get_or_insert(signal);
            if signal.column_name != first.column_name {
                let message = format!(
                    "these traces hold one signal, so `{}` and `{}` would be the same",
                    first.name, signal.name
                );
                let error = Diagnostic::error(term.span(), message);
                return Err(error.hint("load each signal, and `merge` them"));
            }
        }
        Ok(())
    }

    /// Each column of numbers, by its name. One that any of the `linear` signals reads is linear too.
    pub fn column_signals(&self, linear: &[Term], span: Span) -> Vec<(String, Term)> {
        let linear = linear.iter().filter_map(Term::as_signal);
        let linear: Vec<ColumnRef> = linear.map(|signal| self.column_of(signal)).collect();

        let mut signals = Vec::new();
        for ((name, column), (_, values)) in self
            .dataset
            .signal_columns()
            .into_iter()
            .zip(self.columns())
        {
            let Ok(values) = values else {
                continue;
            };
            let is_linear = linear
                .iter()
                .any(|own| *own == column || own.name().is_some_and(|own| names::same(own, &name)));

            let signal = Signal {
                // A load may have given a signal of the same name another column.
                name: if self.overrides.contains_key(&name) {
                    format!("column {name}")
                } else {
                    name.clone()
                },
                boolean: values.is_bool() && !is_linear,
                column_name: name.clone(),
                column_number: match column {
                    ColumnRef::Number(number) => Some(number),
                    ColumnRef::Name(_) => None,
                },
                word: None,
                interpolation: if is_linear {
                    Interpolation::Linear
                } else {
                    Interpolation::Unstated
                },
            };
            signals.push((name, Term::signal(signal, span)));
        }
        signals
    }

    fn column_of(&self, signal: &Signal) -> ColumnRef {
        let given = self.overrides.get(&signal.name);
        given.cloned().unwrap_or_else(|| signal.source().0)
    }

    /// The symbol of the unit that all these traces count time in.
    pub fn time_symbol(&self) -> Option<&'static str> {
        self.timescale()?.unit().map(TimeUnit::symbol)
    }

    /// A term's unit, if the file gives those of its signals and the term plainly keeps them.
    ///
    /// A constant that is added or multiplied may be there to convert the unit, so such a term has none.
    pub fn unit(&self, term: &Term) -> Option<String> {
        use Function::{Abs, Add, Ceil, Floor, Max, Min, Negate, Round, Subtract};

        match term.kind() {
            TermKind::Signal(signal) if signal.word.is_none() => {
                self.dataset.unit(&self.column_of(signal))
            }
            TermKind::Time | TermKind::Age(_) | TermKind::Duration(_) => {
                self.time_symbol().map(String::from)
            }

            TermKind::Unary(Negate | Abs | Floor | Ceil | Round, term)
            | TermKind::Initial(term)
            | TermKind::Final(term)
            | TermKind::Shift { term, .. }
            | TermKind::Moving { term, .. }
            | TermKind::Latch { term, .. } => self.unit(term),
            TermKind::Binary(Min | Max, term, limit) if !limit.has_signal() => self.unit(term),
            TermKind::Binary(Add | Subtract | Min | Max, left, right) => self
                .unit(left)
                .filter(|unit| self.unit(right).as_ref() == Some(unit)),

            TermKind::Deriv(term) => Some(per(&self.unit(term)?, self.time_symbol()?)),
            TermKind::Integral(term) => Some(times(&self.unit(term)?, self.time_symbol()?)),
            _ => None,
        }
    }
}

fn per(unit: &str, time: &str) -> String {
    match unit.rsplit_once('/') {
        Some((_, last)) if last == time => format!("{unit}²"),
        _ => format!("{unit}/{time}"),
    }
}

fn times(unit: &str, time: &str) -> String {
    match unit.rsplit_once('/') {
        Some((rest, last)) if last == time => rest.into(),
        _ => format!("{unit}·{time}"),
    }
}
