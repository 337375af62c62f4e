//! The columns of some traces as signals, and the units of terms on them.

use super::selection::Traces;
use crate::base::diagnostic::Span;
use crate::data::table::names;
use crate::data::traces::ColumnRef;
use crate::logic::{Function, Interpolation, Signal, Term, TermKind, TimeUnit};

impl Traces {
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
