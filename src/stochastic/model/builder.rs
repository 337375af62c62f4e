//! Makes a model from terms as a script writes them, where a species is a signal of its name.

use super::network::{Model, Parameter, Species};
use super::reaction::{Amount, Reaction};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{CoreTerm, Function, Term, TermKind};

/// Whether reactions change the count of a species.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constancy {
    Variable,
    Constant,
}

pub struct ModelBuilder {
    model: Model,
    /// One for each species.
    constancies: Vec<Constancy>,
}

impl ModelBuilder {
    pub fn new(name: &str) -> Self {
        Self {
            model: Model {
                name: name.into(),
                ..Model::default()
            },
            constancies: Vec::new(),
        }
    }

    /// A term's `Parameter(i)` is the ith of these. A default mentions only earlier ones.
    pub fn parameter(&mut self, name: &str, default: Option<&Term>, span: Span) {
        self.model.parameters.push(Parameter {
            name: name.into(),
            default: default.map(constant),
            whole: false,
            span,
        });
    }

    /// `initial` reads no signal.
    pub fn species(&mut self, name: &str, initial: &Term, constancy: Constancy, span: Span) {
        self.constancies.push(constancy);
        self.model.species.push(Species {
            name: name.into(),
            boolean: false,
            initial: constant(initial),
            range: None,
            span,
        });
    }

    /// The species of the amounts and of the rate have been added already.
    pub fn reaction(
        &mut self,
        name: &str,
        reactants: &[Amount],
        products: &[Amount],
        rate: &Term,
        span: Span,
    ) -> Result<()> {
        let names: Vec<&str> = self.model.species.iter().map(|it| &*it.name).collect();
        check_rate(rate, &self.model.name, &names)?;
        let rate = rate.to_core(|signal| {
            let species = species_of(signal, &names).expect("the rate has been checked");
            CoreTerm::input(species, signal.span())
        });

        // A constant species is still needed, so it stays in the guard.
        let mut reaction = Reaction::of_species(name.into(), reactants, products, rate, span);
        let updates = &mut reaction.updates;
        updates.retain(|update| self.constancies[update.species] == Constancy::Variable);
        self.model.reactions.push(reaction);
        Ok(())
    }

    pub fn finish(self) -> Model {
        self.model
    }
}

/// Fails unless a rate reads only the present counts of a model's `species`.
fn check_rate(rate: &Term, model: &str, species: &[&str]) -> Result<()> {
    let faults = rate.find_terms(|term| match term.kind() {
        TermKind::Signal(_) => species_of(term, species).is_none(),
        TermKind::Number(_)
        | TermKind::Parameter(_)
        | TermKind::Length(_)
        | TermKind::Unknown
        | TermKind::Unary(..)
        | TermKind::Binary(..)
        | TermKind::If(_) => false,
        // The next event of a Markov chain can depend on neither the past nor the future.
        TermKind::SignalParameter(_)
        | TermKind::Initial(_)
        | TermKind::Final(_)
        | TermKind::Shift { .. }
        | TermKind::Deriv(_)
        | TermKind::Moving { .. }
        | TermKind::Approached(_)
        | TermKind::Time
        | TermKind::Integral(_)
        | TermKind::Duration(_)
        | TermKind::Latch { .. }
        | TermKind::Age(_)
        | TermKind::Gaps(_) => true,
    });
    let Some(fault) = faults.first() else {
        return Ok(());
    };

    // The outermost comes first, so `shift(y, 1)` is refused for its shift and not for `y`.
    Err(match fault.as_signal() {
        Some(signal) => {
            let message = format!("`{}` is not a species of `{model}`", signal.name);
            Diagnostic::error(fault.span(), message)
                .hint(format!("declare it with `species {} = 0`", signal.name))
        }
        None => Diagnostic::error(fault.span(), "a rate depends only on the present state")
            .hint("it can use species, parameters and numbers"),
    })
}

fn species_of(term: &Term, species: &[&str]) -> Option<usize> {
    let signal = term.as_signal()?;
    species.iter().position(|name| *name == signal.column_name)
}

/// A term that reads no signal, and so does not change with time.
fn constant(term: &Term) -> CoreTerm {
    term.to_core(|input| match input.kind() {
        TermKind::Shift { term, .. } => constant(term),
        TermKind::Moving {
            statistic, term, ..
        } => constant(&statistic.of_constant(term)),
        TermKind::Deriv(_) | TermKind::Age(_) => CoreTerm::number(0.0, input.span()),
        _ => CoreTerm::number(f64::NAN, input.span()),
    })
}

/// `k` times the number of ways to choose each reactant from its count: for `2 A + B` that is
/// `k / 2 * A * (A - 1) * B`.
pub fn mass_action(k: &Term, reactants: &[Amount<Term>]) -> Term {
    // The divisions come first, where they do not depend on the state and so are done once.
    let mut rate = k.clone();
    for divisor in reactants.iter().flat_map(|it| 2..=it.coefficient) {
        rate = rate.binary(Function::Divide, &Term::number(divisor.into(), k.span()));
    }

    for reactant in reactants {
        let count = &reactant.species;
        for taken in 0..reactant.coefficient {
            // Each one that is taken leaves one fewer to choose from.
            let left = match taken {
                0 => count.clone(),
                _ => count.binary(
                    Function::Subtract,
                    &Term::number(taken.into(), count.span()),
                ),
            };
            rate = rate.binary(Function::Multiply, &left);
        }
    }
    rate
}
