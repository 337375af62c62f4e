//! The term that each name of an SBML model stands for.
//!
//! A name is worked out when it is first needed, so rules and initial assignments may come in any
//! order. A slot holds a species' amount, but in an expression its name is the concentration, unless
//! it has `hasOnlySubstanceUnits`.

use std::collections::HashMap;

use super::document::Document;
use super::element::Element;
use super::mathml::{Effort, Locals, Names, evaluate, number_of};
use super::operators::Value;
use crate::base::diagnostic::Result;
use crate::logic::{CoreTerm, Function};
use crate::stochastic::model::limits::past_limit;
use crate::stochastic::model::network::{Model, Parameter};

/// When an expression is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phase {
    /// At time 0, as a term over the parameters.
    Start,
    Run,
}

pub struct Symbols<'a> {
    pub document: &'a Document<'a>,
    pub model: Model,
    pub slots: HashMap<&'a str, usize>,
    phase: Phase,
    /// There is no term for a name while it is being worked out.
    known: HashMap<(&'a str, Phase), Option<CoreTerm>>,
    effort: Effort,
}

impl<'a> Symbols<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self {
            document,
            model: Model::default(),
            slots: HashMap::new(),
            phase: Phase::Run,
            known: HashMap::new(),
            effort: Effort::default(),
        }
    }

    pub fn expression(
        &mut self,
        math: Element<'a>,
        phase: Phase,
        locals: &Locals<'a>,
    ) -> Result<Value> {
        let outer = std::mem::replace(&mut self.phase, phase);
        let value = evaluate(self, math, locals);
        self.phase = outer;
        value
    }

    /// What the name of a declaration means in an expression.
    pub fn term(&mut self, declaration: Element<'a>, phase: Phase) -> Result<CoreTerm> {
        let name = declaration.required("id")?;
        match self.known.get(&(name, phase)) {
            Some(Some(term)) => return Ok(term.clone()),
            Some(None) => {
                return Err(declaration.error(format!("`{name}` is defined in terms of itself")));
            }
            None => self.known.insert((name, phase), None),
        };

        let term = self.work_out(name, declaration, phase)?;
        self.known.insert((name, phase), Some(term.clone()));
        Ok(term)
    }

    fn work_out(
        &mut self,
        name: &'a str,
        declaration: Element<'a>,
        phase: Phase,
    ) -> Result<CoreTerm> {
        if let Some(rule) = self.document.rules.get(name) {
            return Ok(self.expression(*rule, phase, &Locals::new())?.number());
        }

        let span = declaration.span();
        match (declaration.name(), phase, self.slots.get(name).copied()) {
            ("reaction", ..) => self.law(declaration, phase),
            ("speciesReference", ..) => Ok(CoreTerm::number(stoichiometry(declaration)?, span)),
            ("functionDefinition", ..) => {
                Err(declaration.error(format!("the function `{name}` is used as a value")))
            }

            ("species", Phase::Start, _) => match self.assigned_at_start(name)? {
                Some(term) => Ok(term),
                None => {
                    let amount = self.initial_amount(declaration)?;
                    self.by_size(declaration, &amount, Function::Divide, phase)
                }
            },
            ("species", Phase::Run, Some(slot)) => self.by_size(
                declaration,
                &CoreTerm::input(slot, span),
                Function::Divide,
                phase,
            ),
            (_, Phase::Run, Some(slot)) => Ok(CoreTerm::input(slot, span)),
            (_, Phase::Run, None) => self.term(declaration, Phase::Start),
            (_, Phase::Start, _) => {
                let assigned = self.assigned_at_start(name)?;
                self.parameter(name, declaration, assigned)
            }
        }
    }

    fn assigned_at_start(&mut self, name: &str) -> Result<Option<CoreTerm>> {
        let Some(math) = self.document.initial_assignments.get(name) else {
            return Ok(None);
        };
        Ok(Some(
            self.expression(*math, Phase::Start, &Locals::new())?
                .number(),
        ))
    }

    /// Adds a parameter. Its default is what has been `assigned` to it, or else its declared value.
    fn parameter(
        &mut self,
        name: &str,
        declaration: Element,
        assigned: Option<CoreTerm>,
    ) -> Result<CoreTerm> {
        let span = declaration.span();
        let value = declared_value(declaration)?.map(|value| CoreTerm::number(value, span));
        let default = assigned.or(value);

        // A parameter is finite, so this one cannot be set.
        if let Some(infinite) = default
            .as_ref()
            .filter(|it| it.literal().is_some_and(f64::is_infinite))
        {
            return Ok(infinite.clone());
        }

        let parameters = &mut self.model.parameters;
        if parameters.len() == Model::MAX_PARAMETERS {
            return Err(past_limit(span, Model::MAX_PARAMETERS, "parameters"));
        }
        parameters.push(Parameter {
            name: name.into(),
            default,
            whole: false,
            span,
        });
        Ok(CoreTerm::parameter(parameters.len() - 1, span))
    }

    pub fn initial_amount(&mut self, species: Element<'a>) -> Result<CoreTerm> {
        let name = species.required("id")?;
        let span = species.span();
        if self.document.initial_assignments.contains_key(name) {
            let assigned = self.term(species, Phase::Start)?;
            return self.by_size(species, &assigned, Function::Multiply, Phase::Start);
        }

        match (
            species.number("initialAmount")?,
            species.number("initialConcentration")?,
        ) {
            (Some(amount), None) | (None, Some(amount @ 0.0)) => Ok(CoreTerm::number(amount, span)),
            (None, Some(concentration)) => {
                let size = self.term(self.document.find(species, "compartment")?, Phase::Start)?;
                Ok(CoreTerm::number(concentration, span).binary(Function::Multiply, &size))
            }
            _ => Err(species.error(format!(
                "`{name}` needs either an initial amount or an initial concentration"
            ))),
        }
    }

    /// The compartment whose size the name of a species is divided by, if it is a concentration.
    pub fn divisor(&self, species: Element<'a>) -> Result<Option<Element<'a>>> {
        if species.name() != "species" || species.truth("hasOnlySubstanceUnits", false)? {
            return Ok(None);
        }
        let compartment = self.document.find(species, "compartment")?;
        Ok((compartment.number("spatialDimensions")? != Some(0.0)).then_some(compartment))
    }

    /// Divides an amount to give what a name means, or multiplies that to give the amount.
    pub fn by_size(
        &mut self,
        declaration: Element<'a>,
        term: &CoreTerm,
        function: Function,
        phase: Phase,
    ) -> Result<CoreTerm> {
        match self.divisor(declaration)? {
            Some(compartment) => Ok(term.binary(function, &self.term(compartment, phase)?)),
            None => Ok(term.clone()),
        }
    }

    /// The kinetic law of a reaction.
    fn law(&mut self, reaction: Element<'a>, phase: Phase) -> Result<CoreTerm> {
        let name = reaction.required("id")?;
        let law = reaction.child("kineticLaw");
        let math = law.map(Element::math).transpose()?.flatten();
        let Some((law, math)) = law.zip(math) else {
            return Err(reaction.error(format!("the reaction `{name}` has no kinetic law")));
        };
        law.allow_only(&["math", "listOfParameters", "listOfLocalParameters"])?;

        let mut declared = law.list("listOfParameters", "parameter")?;
        declared.extend(law.list("listOfLocalParameters", "localParameter")?);
        let mut locals = Locals::new();
        for local in declared {
            let term = self.local_parameter(name, local)?;
            locals.insert(local.required("id")?, Value::Number(term));
        }
        Ok(self.expression(math, phase, &locals)?.number())
    }

    /// It is a parameter of the model too, named as in `decay_k`, so that a script can set it.
    fn local_parameter(&mut self, reaction: &str, local: Element) -> Result<CoreTerm> {
        let parameters = &self.model.parameters;
        if let Some(index) = parameters.iter().position(|it| it.span == local.span()) {
            return Ok(CoreTerm::parameter(index, local.span()));
        }

        let mut name = format!("{reaction}_{}", local.required("id")?);
        while self.document.declarations.contains_key(&*name)
            || parameters.iter().any(|it| it.name == name)
        {
            name.push('_');
        }
        self.parameter(&name, local, None)
    }
}

impl<'a> Names<'a> for Symbols<'a> {
    fn value(&mut self, name: &'a str, place: Element<'a>) -> Result<Value> {
        let declaration = self.document.declarations.get(name);
        let declaration =
            declaration.ok_or_else(|| place.error(format!("`{name}` is not declared")))?;
        Ok(Value::Number(self.term(*declaration, self.phase)?))
    }

    fn time(&mut self, place: Element<'a>) -> CoreTerm {
        match self.phase {
            Phase::Start => CoreTerm::number(0.0, place.span()),
            Phase::Run => self.model.time(place.span()),
        }
    }

    fn function(&self, name: &str) -> Option<Element<'a>> {
        let declaration = self.document.declarations.get(name).copied();
        declaration.filter(|it| it.name() == "functionDefinition")
    }

    fn effort(&mut self) -> &mut Effort {
        &mut self.effort
    }
}

/// Of a parameter or a compartment.
pub fn declared_value(declaration: Element) -> Result<Option<f64>> {
    match declaration.name() {
        "compartment" => declaration.number("size"),
        _ => declaration.number("value"),
    }
}

pub fn stoichiometry(reference: Element) -> Result<f64> {
    reference.allow_only(&["stoichiometryMath"])?;
    let Some(formula) = reference.child("stoichiometryMath") else {
        return Ok(reference.number("stoichiometry")?.unwrap_or(1.0));
    };

    match formula.math()? {
        Some(number) if number.name() == "cn" => number_of(number),
        _ => Err(formula.unsupported("stoichiometries that are computed (`stoichiometryMath`)")),
    }
}
