//! Makes a model from terms as a script writes them, where a species is a signal of its name.

use std::collections::HashMap;

use super::draw::{Distribution, Draw};
use super::event::{Condition, Event, Timetable, Trigger};
use super::network::{Diffusion, Label, Model, NamedTerm, Parameter, Role, Species};
use super::reaction::{Amount, Reaction, Update};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{CoreFormula, CoreTerm, Formula, Function, Term, TermKind};

/// Whether reactions change the count of a species.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constancy {
    Variable,
    Constant,
}

/// A slot, and a term for it: its new value in an event, what a burst adds to it, or its rate of diffusion.
pub struct Change<T> {
    pub slot: usize,
    pub term: T,
}

/// Species, actions and variables are added before anything else that has a slot or reads one.
pub struct ModelBuilder {
    model: Model,
    /// The slots that reactions leave as they are.
    constants: Vec<usize>,
    slots: HashMap<String, usize>,
    /// The slot of each parameter that events assign.
    variables: HashMap<usize, usize>,
}

impl ModelBuilder {
    pub fn new(name: &str) -> Self {
        Self {
            model: Model {
                name: name.into(),
                ..Model::default()
            },
            constants: Vec::new(),
            slots: HashMap::new(),
            variables: HashMap::new(),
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
        let slot = self.add(Species::new(name, Role::Count, constant(initial), span));
        if constancy == Constancy::Constant {
            self.constants.push(slot);
        }
    }

    pub fn action(&mut self, name: &str, span: Span) {
        let is_first = CoreTerm::number(self.model.actions.is_empty().into(), span);
        let slot = self.add(Species::new(name, Role::Action, is_first, span));
        self.model.actions.push(slot);
    }

    /// Lets events assign a parameter, whose value is then only that at the start.
    pub fn variable(&mut self, parameter: usize) {
        let Parameter { name, span, .. } = &self.model.parameters[parameter];
        let initial = CoreTerm::parameter(parameter, *span);
        let slot = self.add(Species::new(name, Role::Variable, initial, *span));
        self.variables.insert(parameter, slot);
    }

    /// Later terms read the random number as a signal of this name.
    pub fn draw(
        &mut self,
        name: &str,
        distribution: Distribution,
        arguments: &[&Term],
        span: Span,
    ) -> Result<()> {
        // The slot is there even if an argument is wrong, so that its use raises no more errors.
        let slot = self.add(Species::hidden(Role::Internal, span));
        self.slots.insert(name.into(), slot);

        let arguments = arguments.iter().map(|it| self.term(it, "a random number"));
        let arguments = arguments.collect::<Result<_>>()?;
        self.model.draws.push(Draw {
            slot,
            distribution,
            arguments,
            span,
        });
        Ok(())
    }

    fn add(&mut self, species: Species) -> usize {
        let slot = self.model.species.len();
        if species.role.is_signal() {
            self.slots.insert(species.name.clone(), slot);
        }
        self.model.species.push(species);
        slot
    }

    pub fn named_term(&mut self, name: &str, term: &Term) -> Result<()> {
        let term = self.term(term, "a model's `let`")?;
        let name = name.into();
        self.model.terms.push(NamedTerm { name, term });
        Ok(())
    }

    pub fn label(&mut self, name: &str, condition: &Formula) -> Result<()> {
        let condition = self.condition(condition, "a model's `let`")?;
        let name = name.into();
        self.model.labels.push(Label { name, condition });
        Ok(())
    }

    pub fn reaction(
        &mut self,
        name: &str,
        reactants: &[Amount],
        products: &[Amount],
        rate: &Term,
        span: Span,
    ) -> Result<()> {
        let rate = self.term(rate, "a rate")?;

        // A constant species is still needed, so it stays in the guard.
        let mut reaction = Reaction::of_species(name.into(), reactants, products, rate, span);
        let updates = &mut reaction.updates;
        updates.retain(|update| !self.constants.contains(&update.species));
        self.model.reactions.push(reaction);
        Ok(())
    }

    pub fn diffusion(&mut self, diffusion: &Change<&Term>) -> Result<()> {
        let rate = self.term(diffusion.term, "a rate of diffusion")?;
        self.model.diffusion.push(Diffusion {
            species: diffusion.slot,
            rate,
            span: diffusion.term.span(),
        });
        Ok(())
    }

    /// Makes the latest reaction add some more of a species.
    pub fn burst(&mut self, burst: &Change<&Term>) -> Result<()> {
        let size = self.term(burst.term, "the size of a burst")?;
        if !self.constants.contains(&burst.slot) {
            let latest = self.model.reactions.len() - 1;
            self.model.add_burst(latest, burst.slot, &size);
        }
        Ok(())
    }

    pub fn timetable(&self, timetable: &Timetable<&Term>) -> Trigger {
        Trigger::At(timetable.map(|term| constant(term)))
    }

    pub fn when(&mut self, condition: &Formula) -> Result<Trigger> {
        let formula = self.condition(condition, "the condition of an event")?;
        Ok(Trigger::When(Condition::new(formula)))
    }

    pub fn event(
        &mut self,
        name: &str,
        trigger: Trigger,
        assignments: &[Change<&Term>],
        span: Span,
    ) -> Result<()> {
        let mut updates = Vec::new();
        for assignment in assignments {
            updates.push(Update {
                species: assignment.slot,
                count: self.term(assignment.term, "what an event assigns")?,
            });
        }

        self.model.events.push(Event {
            name: name.into(),
            trigger,
            updates,
            span,
        });
        Ok(())
    }

    pub fn finish(self) -> Model {
        self.model
    }

    /// `place` is what messages call the term.
    fn term(&mut self, term: &Term, place: &str) -> Result<CoreTerm> {
        self.check_present(&term.find_terms(|_| true), place)?;
        let core = term.to_core(|input| self.input(input));
        Ok(core.replace_terms(|part| self.as_variable(part)))
    }

    fn condition(&mut self, condition: &Formula, place: &str) -> Result<CoreFormula> {
        if condition.is_temporal() {
            return Err(not_present(condition.span(), place));
        }

        self.check_present(&condition.find_terms(|_| true), place)?;
        let core = condition.to_core(|input| self.input(input));
        Ok(core.replace_terms(|part| self.as_variable(part)))
    }

    fn input(&mut self, input: &Term) -> CoreTerm {
        match input.as_signal() {
            Some(signal) => CoreTerm::input(self.slots[&signal.column_name], input.span()),
            None => self.model.time(input.span()),
        }
    }

    fn as_variable(&self, term: &CoreTerm) -> Option<CoreTerm> {
        let slot = self.variables.get(&term.as_part().parameter()?)?;
        Some(CoreTerm::input(*slot, term.span()))
    }

    /// Fails unless some parts of a term read only the present state and the time. The outermost
    /// comes first, so `shift(y, 1)` is refused for its shift and not for `y`.
    fn check_present(&self, parts: &[&Term], place: &str) -> Result<()> {
        for part in parts {
            if !is_about_the_present(part) {
                return Err(not_present(part.span(), place));
            }
            if let Some(signal) = part.as_signal()
                && !self.slots.contains_key(&signal.column_name)
            {
                let message = format!(
                    "`{}` is not a species of `{}`",
                    signal.name, self.model.name
                );
                let hint = format!("declare it with `species {} = 0`", signal.name);
                return Err(Diagnostic::error(part.span(), message).hint(hint));
            }
        }
        Ok(())
    }
}

fn is_about_the_present(term: &Term) -> bool {
    match term.kind() {
        TermKind::If(choice) => !choice.condition.is_temporal(),
        TermKind::Signal(_)
        | TermKind::Time
        | TermKind::Number(_)
        | TermKind::Parameter(_)
        | TermKind::Length(_)
        | TermKind::Unknown
        | TermKind::Unary(..)
        | TermKind::Binary(..) => true,
        // The next event of a Markov chain can depend on neither the past nor the future.
        TermKind::SignalParameter(_)
        | TermKind::Initial(_)
        | TermKind::Final(_)
        | TermKind::Shift { .. }
        | TermKind::Deriv(_)
        | TermKind::Moving { .. }
        | TermKind::Approached(_)
        | TermKind::Integral(_)
        | TermKind::Duration(_)
        | TermKind::Latch { .. }
        | TermKind::Age(_)
        | TermKind::Gaps(_) => false,
    }
}

fn not_present(span: Span, place: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{place} depends only on the present state"))
        .hint("it can use species, parameters, numbers and `time`")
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
