//! What the fast reactions of an abstraction conserve, and so which formulas it can answer.

use std::collections::BTreeSet;

use super::echelon::Echelon;
use super::network::Model;
use super::plain::Valuation;
use super::reaction::Reaction;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span, listed};
use crate::logic::{CoreTerm, CoreTermKind, Formula, FormulaKind, Function, Part, Term};
use crate::logic::{TermKind, WrittenPart};

/// What a reaction adds to each species that it changes.
pub type FixedChange = Vec<(usize, f64)>;

impl Reaction {
    /// `None` if the change depends on the state.
    pub fn fixed_change(&self) -> Option<FixedChange> {
        let updates = self.updates.iter();
        updates
            .map(|it| Some((it.species, it.constant_change()?.into())))
            .collect()
    }
}

impl Model {
    fn fast_changes(&self) -> Vec<FixedChange> {
        let reactions = self.fast.iter().flat_map(|fast| &fast.reactions);
        reactions
            .filter_map(|index| self.reactions[*index].fixed_change())
            .collect()
    }

    /// Such as `M + 2 * D`, as a script would write it.
    pub fn conserved(&self) -> Vec<String> {
        let width = self.species.len();
        let changes = self.fast_changes().into_iter().map(|change| {
            let mut entries = vec![0.0; width];
            for (species, amount) in change {
                entries[species] = amount;
            }
            entries
        });

        let laws = Echelon::new(width, changes).laws();
        laws.iter().map(|law| self.sum_text(law)).collect()
    }

    fn sum_text(&self, weights: &[f64]) -> String {
        let mut text = String::new();
        for (species, weight) in self.species.iter().zip(weights) {
            match (text.is_empty(), *weight < 0.0) {
                _ if *weight == 0.0 => continue,
                (true, false) => {}
                (true, true) => text += "-",
                (false, false) => text += " + ",
                (false, true) => text += " - ",
            }
            if weight.abs() != 1.0 {
                text += &format!("{} * ", shortest(weight.abs()));
            }
            text += &species.name;
        }
        text
    }

    /// What follows a model's summary, if it is an abstraction.
    pub fn abstraction_text(&self) -> String {
        let Some(fast) = &self.fast else {
            return String::new();
        };

        let names = fast.reactions.iter().map(|it| &*self.reactions[*it].name);
        let names: Vec<&str> = names.collect();
        let mut text = format!("; {} are at equilibrium", listed(&names, "and"));

        let conserved = self.conserved();
        if !conserved.is_empty() {
            text += &format!(", and conserve {}", conserved.join(" and "));
        }
        text
    }

    /// The time that the first event of a run takes, on average, or 1 if there is none. In an
    /// abstraction it is that of enough fast events for their equilibrium to count.
    pub fn first_wait(&self, start: Valuation) -> f64 {
        let total: f64 = self.reactions.iter().map(|it| start.rate(it)).sum();
        let events = match self.fast {
            Some(_) => 1e4 + 100.0 * start.counts.iter().map(|count| count.abs()).sum::<f64>(),
            None => 1.0,
        };

        // A rate that is at fault is left for the first run to report.
        if total > 0.0 && total.is_finite() {
            events / total
        } else {
            1.0
        }
    }

    /// Runs that are kept can be asked anything, so `check_slow` cannot guard them.
    pub fn fast_species_warning(&self, span: Span) -> Option<Diagnostic> {
        let changes = self.fast_changes().into_iter().flatten();
        let fast: BTreeSet<usize> = changes.map(|(species, _)| species).collect();
        let names: Vec<&str> = fast.iter().map(|it| &*self.species[*it].name).collect();

        let message = format!(
            "these runs skip the fast changes of {}",
            listed(&names, "and")
        );
        let hint = "a count has the right distribution at any one time, but not the right peaks";
        (!names.is_empty()).then(|| Diagnostic::warning(span, message).hint(hint))
    }

    /// Fails if a fast reaction could change one of a formula's comparisons. An abstraction skips
    /// those changes, so it would miss what they reach.
    pub fn check_slow(&self, formula: &Formula) -> Result<()> {
        for change in self.fast_changes() {
            let Some(span) = self.changed_part(formula.as_part(), &change) else {
                continue;
            };

            let conserved = self.conserved();
            let conserved: Vec<&str> = conserved.iter().map(String::as_str).collect();
            let hint = match conserved[..] {
                [] => "read only species that they leave alone, or ask the full model".into(),
                _ => format!(
                    "they conserve {}; read that and the other species, or ask the full model",
                    listed(&conserved, "and")
                ),
            };
            let message = "this changes with the fast reactions, which `abstract` has taken away";
            return Err(Diagnostic::error(span, message).hint(hint));
        }
        Ok(())
    }

    fn changed_part(&self, part: WrittenPart, change: &FixedChange) -> Option<Span> {
        let term = match part {
            Part::Formula(formula) => match formula.kind() {
                FormulaKind::Compare(_, left, right) => {
                    left.binary(Function::Subtract, right).at(formula.span())
                }
                _ => return self.changed_operand(part, change),
            },
            Part::Term(term) => term.clone(),
        };

        let mut is_memory_changed = false;
        let core = term.to_core(|input| {
            if let Some(signal) = self.term_of(input) {
                return signal;
            }
            // A term with a memory is slow if all that it reads is.
            is_memory_changed |= self.changed_operand(input.as_part(), change).is_some();
            CoreTerm::parameter(0, input.span())
        });
        (is_memory_changed || shift(&core, change) != Some(0.0)).then(|| term.span())
    }

    fn changed_operand(&self, part: WrittenPart, change: &FixedChange) -> Option<Span> {
        let mut operands = part.operands().into_iter();
        operands.find_map(|operand| self.changed_part(operand, change))
    }

    fn term_of(&self, input: &Term) -> Option<CoreTerm> {
        let TermKind::Signal(signal) = input.kind() else {
            return None;
        };
        let index = self.find(signal, input.span()).ok()?;
        Some(self.signals().swap_remove(index).term)
    }
}

/// What a change adds to a term, if that is the same in every state.
fn shift(term: &CoreTerm, change: &FixedChange) -> Option<f64> {
    use Function::{Add, Divide, Multiply, Negate, Subtract};

    match term.kind() {
        CoreTermKind::Input(species) => {
            let own = change.iter().find(|(changed, _)| changed == species);
            Some(own.map_or(0.0, |(_, amount)| *amount))
        }
        CoreTermKind::Unary(Negate, operand) => Some(-shift(operand, change)?),
        CoreTermKind::Binary(function @ (Add | Subtract), left, right) => {
            Some(function.apply_in_decimals(shift(left, change)?, shift(right, change)?))
        }
        CoreTermKind::Binary(function @ (Multiply | Divide), left, right)
            if right.literal().is_some() =>
        {
            Some(function.apply_in_decimals(shift(left, change)?, right.literal()?))
        }
        CoreTermKind::Binary(Multiply, left, right) if left.literal().is_some() => {
            Some(Multiply.apply_in_decimals(left.literal()?, shift(right, change)?))
        }

        // `initial(x)` is read once, and does not change after that.
        CoreTermKind::Initial(_) => Some(0.0),
        _ => {
            let mut parts = term.operands();
            while let Some(part) = parts.pop() {
                match part {
                    Part::Term(operand) if shift(operand, change)? != 0.0 => return None,
                    Part::Term(_) => {}
                    Part::Formula(condition) => parts.extend(condition.operands()),
                }
            }
            Some(0.0)
        }
    }
}
