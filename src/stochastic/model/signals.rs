//! A model's species and labels, as the signals that formulas read.

use std::sync::Arc;

use super::dynamics::varies_between_events;
use super::network::{Model, NamedTerm};
use super::plain::Valuation;
use super::reaction::{Reaction, indicator};
use super::state::{Paths, Setup};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{CoreTerm, Extent, Formula, Function, Relation, Signal, Term};

pub struct ModelSignal<'a> {
    pub name: &'a str,
    pub boolean: bool,
    /// Its value in a state.
    pub term: CoreTerm,
}

impl Model {
    /// Each species, then each label, and then each named term. On a graph they are those of one place.
    pub fn signals(&self) -> Vec<ModelSignal<'_>> {
        if let Some(places) = &self.places {
            let mut signals = places.local.signals();
            for signal in &mut signals {
                signal.term = places.moved(&signal.term, places.focus.unwrap_or(0));
            }
            return signals;
        }

        let mut signals = Vec::new();
        for (index, species) in self.visible_species().iter().enumerate() {
            signals.push(ModelSignal {
                name: &species.name,
                boolean: species.boolean,
                term: CoreTerm::input(index, species.span),
            });
        }
        for label in &self.labels {
            signals.push(ModelSignal {
                name: &label.name,
                boolean: true,
                term: indicator(&label.condition),
            });
        }
        for named in &self.terms {
            signals.push(ModelSignal {
                name: &named.name,
                boolean: false,
                term: named.term.clone(),
            });
        }
        signals
    }

    /// The model whose runs fail where a named term that is `recorded` is no finite number, since a
    /// monitor takes its columns on trust.
    pub fn checking(self: &Arc<Self>, recorded: &[CoreTerm]) -> Arc<Self> {
        let read = self
            .terms
            .iter()
            .filter(|named| recorded.contains(&named.term));
        let checks: Vec<Reaction> = read.filter_map(NamedTerm::check).collect();

        let mut model = self.clone();
        if !checks.is_empty() {
            Arc::make_mut(&mut model).reactions.extend(checks);
        }
        model
    }

    /// For runs that are kept with a row at each event only.
    pub fn drifting_warning(&self, span: Span) -> Option<Diagnostic> {
        let mut terms = self.terms.iter();
        let name = &terms.find(|it| varies_between_events(self, &it.term))?.name;
        let message =
            format!("`{name}` changes between events, but these runs hold it from one to the next");
        Some(Diagnostic::warning(span, message).hint("sample the runs with `every:`"))
    }

    /// Works out again the named terms that drift, at the times of the rows. There is a column for
    /// each signal.
    pub fn update_drifting(&self, setup: &Setup, paths: &mut Paths) {
        let Some(time) = self.time_slot() else {
            return;
        };
        let visible = self.visible_species().len();
        let columns = (visible + self.labels.len()..).zip(&self.terms);
        let drifting: Vec<_> = columns
            .filter(|(_, it)| varies_between_events(self, &it.term))
            .collect();
        if drifting.is_empty() {
            return;
        }

        let mut counts = vec![0.0; self.species.len()];
        for row in 0..paths.rows {
            for (count, column) in counts.iter_mut().zip(&paths.columns[..visible]) {
                *count = column[row];
            }
            counts[time] = paths.ticks[row] as f64 / setup.clock.ticks_per_unit;
            for (column, named) in &drifting {
                paths.columns[*column][row] = Valuation::of(setup, &counts).value(&named.term);
            }
        }
    }

    /// Fails unless a formula reads only this model's signals.
    pub fn check_signals(&self, formula: &Formula) -> Result<()> {
        for term in formula.signals() {
            if let Some(signal) = term.as_signal() {
                self.find(signal, term.span())?;
            }
        }
        Ok(())
    }

    /// A signal's value in a state, once `check_signals` has found it.
    pub fn value_of(&self, signal: &Term) -> CoreTerm {
        let index = signal.as_signal().map(|it| self.find(it, signal.span()));
        let index = index
            .and_then(Result::ok)
            .expect("the model has this signal");
        self.signals().swap_remove(index).term
    }

    /// Which of `signals` a declared signal reads.
    pub fn find(&self, signal: &Signal, span: Span) -> Result<usize> {
        const MAX_LISTED: usize = 40;

        self.check_focused(&signal.name, span)?;
        let signals = self.signals();
        let name = &signal.name;
        let model = &self.name;
        let Some(index) = position(&signals, signal) else {
            let error = Diagnostic::error(span, format!("`{name}` is not a species of `{model}`"));
            let names = signals.iter().take(MAX_LISTED).map(|it| it.name);
            return Err(error.choices(signal.column_name.trim(), "its species are", names));
        };

        if varies_between_events(self, &signals[index].term) {
            let message = format!(
                "`{name}` changes between the events of `{model}`, where no formula can follow it"
            );
            return Err(Diagnostic::error(span, message).hint(format!(
                "compare it inside the model, as in `let high = {name} > 1`, which is exact"
            )));
        }

        // A truth may be read as a number, but a count may not be read as a truth.
        let message = if signal.word.is_some() {
            format!("`{name}` is declared `text`, but `{model}` holds no text")
        } else if signal.boolean && !signals[index].boolean {
            format!("`{name}` is declared `bool`, but in `{model}` it is a count")
        } else {
            return Ok(index);
        };
        Err(Diagnostic::error(span, message).hint("declare it `real`, and compare it"))
    }
}

impl NamedTerm {
    /// The reaction that stops a run where it is not finite, if that can be.
    fn check(&self) -> Option<Reaction> {
        let moderate = Extent::new(-Model::MAX_COUNT, Model::MAX_COUNT);
        let values = self.term.extent(&|_| moderate);
        if values.low.is_finite() && values.high.is_finite() && !values.may_be_nan {
            return None;
        }

        let span = self.term.span();
        let size = self.term.unary(Function::Abs);
        let is_finite = CoreTerm::number(f64::INFINITY, span).compare(Relation::Greater, &size);
        Some(Reaction {
            name: format!("`{}` is not a finite number", self.name),
            guard: is_finite.not(),
            rate: CoreTerm::number(f64::NAN, span),
            updates: Vec::new(),
            span,
        })
    }
}

/// Names match as a file's columns do.
fn position(signals: &[ModelSignal], signal: &Signal) -> Option<usize> {
    if let Some(number) = signal.column_number {
        return (1..=signals.len()).contains(&number).then(|| number - 1);
    }

    // Case matters only where it tells two signals apart.
    let wanted = signal.column_name.trim();
    let lowercase = wanted.to_lowercase();
    let alike: Vec<usize> = (0..signals.len())
        .filter(|index| signals[*index].name.to_lowercase() == lowercase)
        .collect();
    match alike[..] {
        [only] => Some(only),
        _ => signals.iter().position(|it| it.name == wanted),
    }
}
