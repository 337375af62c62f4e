//! Fits a term, a formula or a template to the traces that it is asked of.
//!
//! Two things in a formula wait for its traces: what `200 ms` comes to on their clock, and whether a
//! `real` signal is a solver's continuous variable. Binding keeps every shape, name and place.

use std::collections::HashSet;
use std::sync::Arc;

use super::dimension::Dimension;
use super::length::Timescale;
use super::template::{Range, Template};
use super::tree::{NodeKind, Tree};
use super::written::{Formula, FormulaKind, Interpolation, Signal, Term, TermKind};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};

/// What some traces settle.
#[derive(Default)]
pub struct Binding {
    /// With none, lengths of time stay as they are.
    pub timescale: Option<Timescale>,
    /// The `real` signals that are linear.
    pub continuous: HashSet<Arc<Signal>>,
}

pub trait Bindable: Clone {
    /// Where it first has a length with a unit.
    fn first_length(&self) -> Option<Span>;

    /// Its signals that are declared neither held nor linear.
    fn unstated_signals(&self) -> Vec<&Term>;

    fn bound(&self, binding: &Binding) -> Result<Self>;

    /// For times that come from no file.
    fn in_unit(&self, timescale: Timescale) -> Result<Self> {
        self.bound(&Binding {
            timescale: Some(timescale),
            ..Binding::default()
        })
    }
}

impl<K: NodeKind<Term = TermKind, Formula = FormulaKind>> Bindable for Tree<K> {
    fn first_length(&self) -> Option<Span> {
        if !self.has_length() {
            return None;
        }
        let lengths = self.find_terms(|term| matches!(term.kind(), TermKind::Length(_)));
        lengths.first().map(|length| length.span())
    }

    fn unstated_signals(&self) -> Vec<&Term> {
        self.find_terms(|term| {
            term.as_signal()
                .is_some_and(|it| !it.boolean && it.interpolation == Interpolation::Unstated)
        })
    }

    fn bound(&self, binding: &Binding) -> Result<Self> {
        let bound = K::apply(self, |it| binding.term(it), |it| binding.formula(it));
        if let Some(timescale) = binding.timescale {
            let mut formulas = bound.find_formulas(Formula::has_length).into_iter();
            formulas.try_for_each(|formula| check_order(formula, timescale))?;
        }
        Ok(bound)
    }
}

impl Bindable for Template {
    fn first_length(&self) -> Option<Span> {
        let ranged = self.parameters.iter().find(|it| it.range.has_length());
        ranged.map(|it| it.span).or(self.body().first_length())
    }

    fn unstated_signals(&self) -> Vec<&Term> {
        self.body().unstated_signals()
    }

    fn bound(&self, binding: &Binding) -> Result<Self> {
        let mut bound = self.with_body(self.body().bound(binding)?);
        let Some(timescale) = binding.timescale else {
            return Ok(bound);
        };

        for parameter in &mut bound.parameters {
            if parameter.range.has_length() {
                parameter.range = range_on(parameter.range, timescale);
                parameter.range.check(parameter.span)?;
            }
        }
        check_polarities(self, &bound)?;
        Ok(bound)
    }
}

impl Binding {
    fn term(&self, term: &Term) -> Term {
        let kind = match (term.kind(), self.timescale) {
            (TermKind::Length(length), Some(timescale)) => TermKind::Length(length.on(timescale)),
            (TermKind::Signal(signal), _) if self.continuous.contains(signal) => {
                TermKind::Signal(Arc::new(Signal {
                    interpolation: Interpolation::Linear,
                    ..Signal::clone(signal)
                }))
            }
            _ => return self.inside(term),
        };
        Term::new(kind, term.span()).named_as(term)
    }

    fn formula(&self, formula: &Formula) -> Formula {
        self.inside(formula)
    }

    fn inside<K: NodeKind<Term = TermKind, Formula = FormulaKind>>(
        &self,
        tree: &Tree<K>,
    ) -> Tree<K> {
        if self.continuous.is_empty() && !tree.has_length() {
            return tree.clone();
        }
        tree.map(|it| self.term(it), |it| self.formula(it))
            .named_as(tree)
    }
}

fn range_on(range: Range, timescale: Timescale) -> Range {
    let [low, high, step] = range.in_seconds;
    Range {
        ends: range.ends.map(|ends| {
            (
                count(ends.0, low, timescale),
                count(ends.1, high, timescale),
            )
        }),
        step: range.step.map(|length| count(length, step, timescale)),
        in_seconds: [false; 3],
    }
}

fn count(number: f64, is_in_seconds: bool, timescale: Timescale) -> f64 {
    if is_in_seconds {
        timescale.count(number)
    } else {
        number
    }
}

/// Whether `[5, 2 s]` is backwards shows only now.
fn check_order(formula: &Formula, timescale: Timescale) -> Result<()> {
    let Some(interval) = formula.interval() else {
        return Ok(());
    };
    let ends = [&interval.low, &interval.high];
    let is_mixed = ends[0].dimension().with(ends[1].dimension()) == Dimension::Mixed;
    if !is_mixed || !ends.iter().all(|end| end.is_constant()) {
        return Ok(());
    }

    let [low, high] = ends.map(|end| end.decimal_value(&[]));
    if 0.0 <= low && low <= high {
        return Ok(());
    }
    let message = format!(
        "on traces that count in {timescale}, this interval is from {} to {}",
        shortest(low),
        shortest(high)
    );
    let hint = "a plain number is in the traces' own unit; give each number its unit";
    Err(Diagnostic::error(formula.span(), message).hint(hint))
}

/// The checker took every length in seconds, and the sign of `1 s - 2` is another in milliseconds.
fn check_polarities(written: &Template, bound: &Template) -> Result<()> {
    let pairs = written.polarities().into_iter().zip(bound.polarities());
    for (parameter, (before, after)) in written.parameters.iter().zip(pairs) {
        if before.is_some() && before != after {
            let message = format!(
                "the polarity of `{}` depends on the unit of time",
                parameter.name
            );
            let hint = "give each length of time its unit, or none";
            return Err(Diagnostic::error(parameter.span, message).hint(hint));
        }
    }
    Ok(())
}
