//! What an SBML file declares. All that bears on a run is either listed here or refused.

use std::collections::HashMap;

use super::element::{Element, package_of};
use crate::base::diagnostic::Result;

/// Units only label numbers, and types only label species and compartments.
const LISTS: [&str; 12] = [
    "listOfFunctionDefinitions",
    "listOfUnitDefinitions",
    "listOfCompartmentTypes",
    "listOfSpeciesTypes",
    "listOfCompartments",
    "listOfSpecies",
    "listOfParameters",
    "listOfInitialAssignments",
    "listOfRules",
    "listOfConstraints",
    "listOfReactions",
    "listOfEvents",
];

pub struct Document<'a> {
    /// The parameters, then the compartments. Both are only numbers with a name.
    pub quantities: Vec<Element<'a>>,
    pub species: Vec<Element<'a>>,
    pub reactions: Vec<Element<'a>>,
    pub events: Vec<Element<'a>>,
    /// Everything that an expression can name.
    pub declarations: HashMap<&'a str, Element<'a>>,
    /// The expression that a name always equals.
    pub rules: HashMap<&'a str, Element<'a>>,
    /// The expression that it starts as.
    pub initial_assignments: HashMap<&'a str, Element<'a>>,
}

impl<'a> Document<'a> {
    pub fn new(root: Element<'a>) -> Result<Self> {
        let model = model_of(root)?;
        let mut document = Self {
            quantities: model.list("listOfParameters", "parameter")?,
            species: model.list("listOfSpecies", "species")?,
            reactions: model.list("listOfReactions", "reaction")?,
            events: model.list("listOfEvents", "event")?,
            declarations: HashMap::new(),
            rules: HashMap::new(),
            initial_assignments: HashMap::new(),
        };
        document
            .quantities
            .extend(model.list("listOfCompartments", "compartment")?);

        document.declare_all(model)?;
        document.read_rules(model)?;
        for assignment in model.list("listOfInitialAssignments", "initialAssignment")? {
            let name = document.target(assignment, "symbol")?;
            if let Some(math) = assignment.math()?
                && document.initial_assignments.insert(name, math).is_some()
            {
                return Err(assignment.error(format!("`{name}` has two initial assignments")));
            }
        }
        Ok(document)
    }

    fn declare_all(&mut self, model: Element<'a>) -> Result<()> {
        let mut declared = [&self.quantities[..], &self.species].concat();
        for element in &declared {
            element.allow_only(&[])?;
            refuse_conversion(*element)?;
        }

        declared.extend(model.list("listOfFunctionDefinitions", "functionDefinition")?);
        for reaction in &self.reactions {
            declared.push(*reaction);
            for side in ["listOfReactants", "listOfProducts"] {
                let references = reaction.list(side, "speciesReference")?.into_iter();
                declared.extend(references.filter(|it| it.attribute("id").is_some()));
            }
        }

        for element in declared {
            let id = element.required("id")?;
            if let Some(first) = self.declarations.insert(id, element) {
                let error = element.error(format!("`{id}` is declared twice"));
                return Err(error.label(first.span(), "and here"));
            }
        }
        Ok(())
    }

    fn read_rules(&mut self, model: Element<'a>) -> Result<()> {
        let Some(list) = model.child("listOfRules") else {
            return Ok(());
        };

        for rule in list.children() {
            let hint = "only reactions, events and assignment rules can change a model's state";
            match rule.name() {
                "assignmentRule" => {}
                "rateRule" => return Err(rule.unsupported("rate rules (`rateRule`)").hint(hint)),
                "algebraicRule" => {
                    return Err(rule
                        .unsupported("algebraic rules (`algebraicRule`)")
                        .hint(hint));
                }
                _ => return Err(list.misplaced(rule)),
            }

            let name = self.target(rule, "variable")?;
            if let Some(math) = rule.math()? {
                self.rules.insert(name, math);
            }
        }
        Ok(())
    }

    /// The name that an attribute of a rule or an assignment gives a value to.
    pub fn target(&self, assignment: Element<'a>, attribute: &str) -> Result<&'a str> {
        assignment.allow_only(&["math"])?;
        let name = assignment.required(attribute)?;
        match self.declarations.get(name).map(|it| it.name()) {
            _ if self.rules.contains_key(name) => {
                Err(assignment.error(format!("`{name}` already has an assignment rule")))
            }
            Some("species" | "parameter" | "compartment") => Ok(name),
            Some("speciesReference") => {
                Err(assignment.unsupported("assignments to a stoichiometry"))
            }
            _ => Err(assignment.error(format!("`{name}` is no species, parameter or compartment"))),
        }
    }

    /// The declaration of a kind that an attribute names.
    pub fn find(&self, element: Element<'a>, kind: &str) -> Result<Element<'a>> {
        let name = element.required(kind)?;
        let found = self.declarations.get(name).filter(|it| it.name() == kind);
        found
            .copied()
            .ok_or_else(|| element.error(format!("there is no {kind} `{name}`")))
    }
}

fn model_of(root: Element) -> Result<Element> {
    if root.name() != "sbml" {
        let message = format!(
            "this is not SBML: it starts with `<{}>`, and not `<sbml>`",
            root.name()
        );
        return Err(root.error(message));
    }
    let level = root.required("level")?;
    if !matches!(level, "2" | "3") {
        let error = root.error(format!("SBML Level {level} is not supported"));
        return Err(error.hint("convert the file to Level 2 or 3"));
    }

    for attribute in root.node.attributes() {
        if let Some(namespace) = attribute.namespace()
            && attribute.name() == "required"
            && !matches!(attribute.value().trim(), "false" | "0")
        {
            let package = package_of(namespace).unwrap_or(namespace);
            return Err(root.error(format!(
                "this file requires the package `{package}`, which is not supported"
            )));
        }
    }

    root.allow_only(&["model"])?;
    let model = root
        .child("model")
        .ok_or_else(|| root.error("this file holds no model"))?;
    model.allow_only(&LISTS)?;
    refuse_conversion(model)?;
    match model.list("listOfConstraints", "constraint")?.first() {
        Some(constraint) => Err(constraint
            .unsupported("constraints")
            .hint("take it out, and check it with a formula")),
        None => Ok(model),
    }
}

fn refuse_conversion(element: Element) -> Result<()> {
    match element.attribute("conversionFactor") {
        Some(_) => Err(element.unsupported("conversion factors (`conversionFactor`)")),
        None => Ok(()),
    }
}
