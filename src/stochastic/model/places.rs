//! The places of a model that is repeated over a graph, and their signals.

use std::collections::HashMap;

use super::network::{Diffusion, Model, Places, Role};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::Table;
use crate::logic::{CoreTerm, CoreTermKind, Term};

impl Role {
    /// Whether all places have one slot between them.
    pub(super) fn is_shared(self) -> bool {
        matches!(self, Self::Action | Self::Time | Self::Uniform)
    }
}

impl Places {
    /// The slot that a place has for one of the local model's.
    pub fn slot(&self, local: usize, place: usize) -> usize {
        let is_shared = self.local.species[local].role.is_shared();
        self.first_slots[local] + if is_shared { 0 } else { place }
    }

    /// The place that has a slot. None if they all share it, or if it is none of the local model's.
    pub fn owner(&self, slot: usize) -> Option<usize> {
        let local = self.first_slots.partition_point(|first| *first <= slot) - 1;
        let place = slot - self.first_slots[local];
        let is_shared = self.local.species[local].role.is_shared();
        (!is_shared && place < self.graph.len()).then_some(place)
    }

    /// A term of the local model, as it reads the slots of a place.
    pub fn moved(&self, local: &CoreTerm, place: usize) -> CoreTerm {
        local.replace_terms(|term| match term.kind() {
            CoreTermKind::Input(slot) => {
                Some(CoreTerm::input(self.slot(*slot, place), term.span()))
            }
            _ => (!term.has_signal()).then(|| term.clone()),
        })
    }

    pub fn find(&self, name: &str, span: Span) -> Result<usize> {
        let place = self.graph.names().iter().position(|it| it == name);
        place.ok_or_else(|| self.no_place(name, span))
    }

    fn no_place(&self, name: &str, span: Span) -> Diagnostic {
        const MAX_LISTED: usize = 8;

        let listed = self
            .graph
            .names()
            .iter()
            .take(MAX_LISTED)
            .map(String::as_str);
        let error = Diagnostic::error(span, format!("the graph has no place `{name}`"));
        error.choices(name, "its first places are", listed)
    }

    /// The place that each row of a table names.
    fn of_rows(&self, table: &Table, span: Span) -> Result<Vec<usize>> {
        let names = self.graph.names().iter().map(String::as_str);
        let mut unnamed: HashMap<&str, usize> = names.zip(0..).collect();
        let column = table.column_at("place", span)?;

        let mut places = Vec::new();
        for row in 0..table.len() {
            let name = column.word(row);
            let Some(place) = unnamed.remove(&*name) else {
                self.find(&name, span)?;
                return Err(Diagnostic::error(
                    span,
                    format!("the place `{name}` has two rows"),
                ));
            };
            places.push(place);
        }
        Ok(places)
    }
}

impl Model {
    /// The model of one place, which has the signals that formulas name.
    pub fn local(&self) -> &Self {
        self.places.as_ref().map_or(self, |places| &places.local)
    }

    pub fn require_places(&self, span: Span) -> Result<&Places> {
        self.places.as_ref().ok_or_else(|| {
            let name = &self.name;
            Diagnostic::error(span, format!("`{name}` has no places")).hint(format!(
                "repeat it over a graph first, as in `spread({name}, grid(8, 8))`"
            ))
        })
    }

    /// The slot of the species that a term names.
    pub fn counted_species(&self, term: &Term, span: Span) -> Result<usize> {
        let local = self.local();
        let index = term
            .as_signal()
            .map(|it| local.find(it, span))
            .transpose()?;
        index.filter(|it| local.is_counted(*it)).ok_or_else(|| {
            Diagnostic::error(span, format!("this is no species of `{}`", self.name))
        })
    }

    fn is_counted(&self, slot: usize) -> bool {
        let species = self.species.get(slot);
        species.is_some_and(|it| it.role == Role::Count)
    }

    /// It replaces any rate that the species has.
    pub fn set_diffusion(&mut self, species: usize, rate: f64, span: Span) {
        let rate = CoreTerm::number(rate, span);
        self.diffusion.retain(|it| it.species != species);
        self.diffusion.push(Diffusion {
            species,
            rate,
            span,
        });
    }

    /// Gives a species of the local model another initial count at one place, if it has places.
    pub fn populate(&mut self, species: usize, place: usize, count: f64, span: Span) {
        if let Some(places) = &self.places {
            let species = &mut self.species[places.slot(species, place)];
            species.initial = CoreTerm::number(count, span);
            species.span = span;
        }
    }

    /// The same from a table with a column `place`, and one for each of some species. An empty cell
    /// changes nothing.
    pub fn populate_from(&mut self, table: &Table, span: Span) -> Result<()> {
        let places = self.require_places(span)?.clone();
        let rows = places.of_rows(table, span)?;

        let local = &places.local;
        for (name, column) in table.columns.iter().filter(|(name, _)| name != "place") {
            let slot = local.species.iter().position(|it| it.name == *name);
            let Some(species) = slot.filter(|it| local.is_counted(*it)) else {
                let message = format!("the column `{name}` is no species of `{}`", self.name);
                let names = local.visible_species().iter().map(|it| it.name.as_str());
                return Err(Diagnostic::error(span, message).choices(
                    name,
                    "its species are",
                    names,
                ));
            };
            let Some(counts) = column.numbers() else {
                return Err(Diagnostic::error(
                    span,
                    format!("the column `{name}` holds no counts"),
                ));
            };

            for (place, count) in rows.iter().zip(counts).filter(|(_, it)| !it.is_nan()) {
                self.populate(species, *place, *count, span);
            }
        }
        Ok(())
    }

    /// Fails if it has places, and nothing says which of them a signal is read at.
    pub(super) fn check_focused(&self, signal: &str, span: Span) -> Result<()> {
        let Some(places) = self.places.as_ref().filter(|it| it.focus.is_none()) else {
            return Ok(());
        };

        let message = format!("`{}` has `{signal}` at each of its places", self.name);
        let first = &places.graph.names()[0];
        Err(Diagnostic::error(span, message)
            .hint(format!("choose one with `at_place(model, \"{first}\")`")))
    }
}
