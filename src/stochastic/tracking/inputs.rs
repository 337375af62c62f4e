//! Turns the terms of a formula into recorded columns, and memories that are made from those.

use super::memory::Memory;
use crate::base::diagnostic::Span;
use crate::logic::{CoreFormula, CoreTerm, CoreTermKind, Formula, Term, TermKind};
use crate::stochastic::model::Model;

pub struct Inputs<'a> {
    pub model: &'a Model,
    /// Terms over the state.
    pub recorded: &'a mut Vec<CoreTerm>,
    pub memories: Vec<Memory>,
    /// The first term that is followed only roughly.
    pub approximated: Option<Span>,
}

impl Inputs<'_> {
    /// A formula with no temporal operator, over the slots and the memories.
    pub fn condition(&mut self, condition: &Formula) -> CoreFormula {
        let core = condition.to_core(|input| self.input(input));
        core.replace_terms(|term| self.without_ends(term))
    }

    /// A term of such a condition, as a tracker reads it.
    pub fn for_tracker(&mut self, term: &CoreTerm) -> CoreTerm {
        term.replace_terms(|part| self.column_or_memory(part))
    }

    /// A term over the model's slots. The memories come after those, as if they were more of them.
    fn input(&mut self, input: &Term) -> CoreTerm {
        let span = input.span();
        let memory = match input.kind() {
            TermKind::Signal(_) => return self.model.value_of(input),
            TermKind::Time => Memory::Integral(CoreTerm::number(1.0, span)),
            TermKind::Integral(term) => Memory::Integral(self.over_columns(term)),
            TermKind::Duration(condition) => {
                let core = self.condition(condition);
                Memory::Duration(core.replace_terms(|term| self.column_or_memory(term)))
            }
            _ => return self.approximation(input),
        };
        self.remember(memory, input.span())
    }

    fn approximation(&mut self, input: &Term) -> CoreTerm {
        self.approximated.get_or_insert(input.span());
        match input.kind() {
            TermKind::Moving { term, width, .. } => {
                let memory = Memory::Lowpass {
                    term: self.over_columns(term),
                    time_constant: width.decimal_value(&[]) / 2.0,
                };
                self.remember(memory, input.span())
            }
            TermKind::Shift { term, .. } | TermKind::Latch { term, .. } => {
                term.to_core(|input| self.input(input))
            }
            _ => CoreTerm::number(0.0, input.span()),
        }
    }

    /// What stands for an `initial` or a `final`.
    fn without_ends(&mut self, term: &CoreTerm) -> Option<CoreTerm> {
        let (CoreTermKind::Initial(operand) | CoreTermKind::Final(operand)) = term.kind() else {
            return None;
        };
        let operand = operand.replace_terms(|it| self.without_ends(it));
        if let CoreTermKind::Final(_) = term.kind() {
            self.approximated.get_or_insert(term.span());
            return Some(operand);
        }

        let operand = operand.replace_terms(|it| self.column_or_memory(it));
        Some(self.remember(Memory::Initial(operand), term.span()))
    }

    fn remember(&mut self, memory: Memory, span: Span) -> CoreTerm {
        let slot = self.model.species.len() + self.memories.len();
        self.memories.push(memory);
        CoreTerm::input(slot, span)
    }

    fn over_columns(&mut self, term: &Term) -> CoreTerm {
        let core = term.to_core(|input| self.input(input));
        let core = core.replace_terms(|term| self.without_ends(term));
        core.replace_terms(|term| self.column_or_memory(term))
    }

    /// A term that reads only the state is recorded whole, so that the simulator computes it.
    fn column_or_memory(&mut self, term: &CoreTerm) -> Option<CoreTerm> {
        let slots = self.model.species.len();
        if let Some(memory) = memory_of(term, slots) {
            return Some(CoreTerm::parameter(memory, term.span()));
        }
        if !term
            .find_terms(|it| memory_of(it, slots).is_some())
            .is_empty()
        {
            return None;
        }

        let known = self.recorded.iter().position(|it| it == term);
        let column = known.unwrap_or_else(|| {
            self.recorded.push(term.clone());
            self.recorded.len() - 1
        });
        Some(CoreTerm::input(column, term.span()))
    }
}

fn memory_of(term: &CoreTerm, slots: usize) -> Option<usize> {
    match term.kind() {
        CoreTermKind::Input(slot) => slot.checked_sub(slots),
        _ => None,
    }
}
