//! From the text of an SBML file to its model.

use std::collections::HashSet;

use super::document::Document;
use super::element::Element;
use super::mathml::Locals;
use super::reactions::{add_reaction, is_fixed};
use super::symbols::{Phase, Symbols, declared_value};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{CoreTerm, Function, Relation};
use crate::stochastic::model::event::{Condition, Event, Moment, Trigger};
use crate::stochastic::model::limits::past_limit;
use crate::stochastic::model::network::{Model, NamedTerm, Role, Species};
use crate::stochastic::model::reaction::Update;

/// The share by which arithmetic may miss the whole number that is meant.
const ROUNDING_ERROR: f64 = 1e-9;
/// The share by which an initial concentration may be moved, so that its amount is whole.
const MAX_ROUNDING: f64 = 0.01;

/// `file` is the text's index among the sources.
pub fn read(file: usize, text: &str) -> Result<Model> {
    let xml = roxmltree::Document::parse(text).map_err(|error| malformed(file, text, &error))?;
    let node = xml.root_element();
    let document = Document::new(Element { node, file })?;
    check_counts(&document)?;

    let mut symbols = Symbols::new(&document);
    let stateful = add_slots(&mut symbols)?;
    add_parameters(&mut symbols)?;
    for (slot, declaration) in stateful.into_iter().enumerate() {
        let initial = match declaration.name() {
            "species" => symbols.initial_amount(declaration)?,
            _ => symbols.term(declaration, Phase::Start)?,
        };
        let tolerance = match declaration.attribute("initialConcentration") {
            Some(_) => MAX_ROUNDING,
            None => ROUNDING_ERROR,
        };
        let species = &mut symbols.model.species[slot];
        species.initial = rounded(species.role, initial, tolerance);
    }

    add_rules(&mut symbols)?;
    for reaction in &document.reactions {
        add_reaction(&mut symbols, *reaction)?;
    }
    for (index, event) in document.events.iter().enumerate() {
        add_event(&mut symbols, *event, index)?;
    }
    Ok(symbols.model)
}

fn malformed(file: usize, text: &str, error: &roxmltree::Error) -> Diagnostic {
    let row = (error.pos().row as usize).saturating_sub(1);
    let start = text.split_inclusive('\n').take(row).map(str::len).sum();
    let end = start + text[start..].lines().next().map_or(0, str::len);
    Diagnostic::error(
        Span { file, start, end },
        format!("this cannot be read as XML: {error}"),
    )
}

/// Refuses a file that is far too large before any work is done on it.
fn check_counts(document: &Document) -> Result<()> {
    let lists = [
        (&document.species, Model::MAX_SPECIES, "species"),
        (&document.reactions, Model::MAX_REACTIONS, "reactions"),
        (&document.events, Model::MAX_EVENTS, "events"),
    ];
    for (list, limit, what) in lists {
        if let Some(excess) = list.get(limit) {
            return Err(past_limit(excess.span(), limit, what));
        }
    }
    Ok(())
}

/// Gives the declaration of each slot: the species that have no rule, and what else events assign.
fn add_slots<'a>(symbols: &mut Symbols<'a>) -> Result<Vec<Element<'a>>> {
    let document = symbols.document;
    let mut assigned = HashSet::new();
    for event in &document.events {
        for assignment in event.list("listOfEventAssignments", "eventAssignment")? {
            assigned.insert(document.target(assignment, "variable")?);
        }
    }

    let mut reacting = HashSet::new();
    for reaction in &document.reactions {
        for side in ["listOfReactants", "listOfProducts"] {
            let references = reaction.list(side, "speciesReference")?.into_iter();
            reacting.extend(references.filter_map(|it| it.attribute("species")));
        }
    }

    let mut stateful = Vec::new();
    for declaration in document.species.iter().chain(&document.quantities).copied() {
        let name = declaration.required("id")?;
        let role = match declaration.name() {
            _ if document.rules.contains_key(name) => continue,
            "species" if reacting.contains(name) && !is_fixed(declaration)? => Role::Count,
            // What no reaction changes need not be whole.
            "species" => Role::Variable,
            _ if assigned.contains(name) => Role::Variable,
            _ => continue,
        };

        let span = declaration.span();
        symbols.slots.insert(name, stateful.len());
        symbols
            .model
            .species
            .push(Species::new(name, role, CoreTerm::number(0.0, span), span));
        stateful.push(declaration);
    }
    Ok(stateful)
}

/// In the file's order. One with no value is left until something needs it, which may be never.
fn add_parameters(symbols: &mut Symbols) -> Result<()> {
    let document = symbols.document;
    for declaration in &document.quantities {
        let name = declaration.required("id")?;
        let has_value = declared_value(*declaration)?.is_some()
            || document.initial_assignments.contains_key(name);
        if has_value && !document.rules.contains_key(name) {
            symbols.term(*declaration, Phase::Start)?;
        }
    }
    Ok(())
}

fn add_rules(symbols: &mut Symbols) -> Result<()> {
    let document = symbols.document;
    for declaration in document.species.iter().chain(&document.quantities) {
        let name = declaration.required("id")?;
        if document.rules.contains_key(name) {
            let value = symbols.term(*declaration, Phase::Run)?;
            let term = symbols.by_size(*declaration, &value, Function::Multiply, Phase::Run)?;
            symbols.model.terms.push(NamedTerm {
                name: name.into(),
                term: term.at(declaration.span()),
            });
        }
    }
    Ok(())
}

fn add_event<'a>(symbols: &mut Symbols<'a>, event: Element<'a>, index: usize) -> Result<()> {
    event.allow_only(&["trigger", "delay", "priority", "listOfEventAssignments"])?;
    if let Some(delay) = event.child("delay")
        && number_in(symbols, delay)?.is_some_and(|term| term.literal() != Some(0.0))
    {
        return Err(delay.unsupported("events with a delay"));
    }

    // With no trigger, Level 3 says that it never happens.
    let Some(trigger) = event.child("trigger") else {
        return Ok(());
    };
    let Some(math) = trigger.math()? else {
        return Ok(());
    };

    // The defaults are what Level 2 means, which has fewer of these attributes.
    let priority = event.child("priority").map(|it| number_in(symbols, it));
    let condition = Condition {
        formula: symbols
            .expression(math, Phase::Run, &Locals::new())?
            .truth(),
        holds_before_start: trigger.truth("initialValue", true)?,
        is_persistent: trigger.truth("persistent", true)?,
        reads: match event.truth("useValuesFromTriggerTime", true)? {
            true => Moment::Trigger,
            false => Moment::Execution,
        },
        priority: priority.transpose()?.flatten(),
    };

    let updates = updates(symbols, event)?;
    let name = event.attribute("id");
    symbols.model.events.push(Event {
        name: name.map_or_else(|| format!("event {}", index + 1), String::from),
        trigger: Trigger::When(condition),
        updates,
        span: event.span(),
    });
    Ok(())
}

fn updates<'a>(symbols: &mut Symbols<'a>, event: Element<'a>) -> Result<Vec<Update>> {
    let assignments = event.list("listOfEventAssignments", "eventAssignment")?;
    let names: Vec<&str> = assignments
        .iter()
        .filter_map(|it| it.attribute("variable"))
        .collect();

    let mut updates: Vec<Update> = Vec::new();
    for (assignment, name) in assignments.into_iter().zip(&names) {
        let slot = symbols.slots[name];
        let declaration = symbols.document.declarations[name];
        if updates.iter().any(|earlier| earlier.species == slot) {
            return Err(assignment.error(format!("this event assigns `{name}` twice")));
        }

        // Tools differ on which of the two sizes the concentration is then in.
        if let Some(compartment) = symbols.divisor(declaration)?
            && names.contains(&compartment.required("id")?)
        {
            return Err(assignment
                .unsupported("events that assign both a concentration and its compartment"));
        }

        if let Some(value) = number_in(symbols, assignment)? {
            let amount = symbols.by_size(declaration, &value, Function::Multiply, Phase::Run)?;
            let count = rounded(symbols.model.species[slot].role, amount, ROUNDING_ERROR);
            updates.push(Update {
                species: slot,
                count,
            });
        }
    }
    Ok(updates)
}

fn number_in<'a>(symbols: &mut Symbols<'a>, element: Element<'a>) -> Result<Option<CoreTerm>> {
    let Some(math) = element.math()? else {
        return Ok(None);
    };
    Ok(Some(
        symbols
            .expression(math, Phase::Run, &Locals::new())?
            .number(),
    ))
}

/// A count that is within some share of a whole number is that number. Any other is left to fail.
fn rounded(role: Role, amount: CoreTerm, tolerance: f64) -> CoreTerm {
    if role != Role::Count || amount.literal().is_some_and(|value| value.fract() == 0.0) {
        return amount;
    }

    let whole = amount.unary(Function::Round);
    let error = amount
        .binary(Function::Subtract, &whole)
        .unary(Function::Abs);
    let allowed = CoreTerm::number(tolerance, amount.span()).binary(Function::Multiply, &whole);
    CoreTerm::choice(&allowed.compare(Relation::AtLeast, &error), &whole, &amount)
}
