//! MathML as terms, with each call of a function written out.

use std::collections::HashMap;
use std::f64::consts::{E, PI};

use super::element::Element;
use super::operators::{self, Value};
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::logic::{CoreFormula, CoreTerm};
use crate::stochastic::model::limits::{past_limit, too_large};
use crate::stochastic::model::network::Model;

/// As SBML Level 3 fixes it.
const AVOGADRO: f64 = 6.022_141_79e23;

/// The local parameters of a law, or the arguments of a function. They hide the model's names.
pub type Locals<'a> = HashMap<&'a str, Value>;

/// What the names in an expression stand for.
pub trait Names<'a> {
    fn value(&mut self, name: &'a str, place: Element<'a>) -> Result<Value>;
    fn time(&mut self, place: Element<'a>) -> CoreTerm;
    fn function(&self, name: &str) -> Option<Element<'a>>;
    fn effort(&mut self) -> &mut Effort;
}

/// Functions and rules can call each other without end, or to no end.
#[derive(Default)]
pub struct Effort {
    depth: u32,
    elements: usize,
}

pub fn evaluate<'a>(
    names: &mut impl Names<'a>,
    element: Element<'a>,
    locals: &Locals<'a>,
) -> Result<Value> {
    let effort = names.effort();
    effort.depth += 1;
    effort.elements += 1;
    if effort.depth > CoreTerm::MAX_DEPTH {
        return Err(too_large(element.span()).hint("a function cannot call itself"));
    }
    if effort.elements > 2 * Model::MAX_OPERATORS {
        return Err(past_limit(
            element.span(),
            Model::MAX_OPERATORS,
            "operators",
        ));
    }

    let value = match element.name() {
        "ci" => {
            let name = name_of(element)?;
            locals
                .get(name)
                .cloned()
                .map_or_else(|| names.value(name, element), Ok)?
        }
        "csymbol" if symbol_of(element) == "time" => Value::Number(names.time(element)),
        "apply" => apply(names, element, locals)?,
        "piecewise" => Value::Number(piecewise(names, element, locals)?),
        "semantics" | "degree" | "logbase" => {
            let [inner] = parts(element)?;
            evaluate(names, inner, locals)?
        }
        _ => constant(element)?,
    };

    names.effort().depth -= 1;
    match value.is_too_large() {
        true => Err(too_large(element.span())),
        false => Ok(value),
    }
}

fn constant(element: Element) -> Result<Value> {
    let span = element.span();
    let number = match element.name() {
        name @ ("true" | "false") => {
            return Ok(Value::Truth(CoreFormula::truth(name == "true", span)));
        }
        "cn" => number_of(element)?,
        "pi" => PI,
        "exponentiale" => E,
        "infinity" => f64::INFINITY,
        "notanumber" => f64::NAN,
        "csymbol" if symbol_of(element) == "avogadro" => AVOGADRO,
        "csymbol" => return Err(unsupported_symbol(element)),
        name => return Err(element.error(format!("`<{name}>` is not supported as a value"))),
    };
    Ok(Value::Number(CoreTerm::number(number, span)))
}

pub fn number_of(element: Element) -> Result<f64> {
    if element.attribute("base").is_some_and(|base| base != "10") {
        return Err(element.unsupported("numbers in another base than 10"));
    }

    match (
        element.attribute("type").unwrap_or("real"),
        &element.texts()[..],
    ) {
        ("real" | "integer" | "double", [text]) => element.parse(text),
        ("rational", [above, below]) => Ok(element.parse(above)? / element.parse(below)?),
        // As one text it is rounded once. Some tools write an exponent in the mantissa too.
        ("e-notation", [mantissa, exponent]) => element
            .parse(&format!("{mantissa}e{exponent}"))
            .or_else(|_| Ok(element.parse(mantissa)? * 10f64.powf(element.parse(exponent)?))),
        (kind, _) => Err(element.error(format!("this `<cn>` of the type `{kind}` cannot be read"))),
    }
}

fn name_of<'a>(element: Element<'a>) -> Result<&'a str> {
    match element.texts()[..] {
        [name] => Ok(name),
        _ => Err(element.error("this `<ci>` must hold one name")),
    }
}

/// `time` for `http://www.sbml.org/sbml/symbols/time`.
fn symbol_of<'a>(element: Element<'a>) -> &'a str {
    let address = element.attribute("definitionURL").unwrap_or("");
    address
        .strip_prefix("http://www.sbml.org/sbml/symbols/")
        .unwrap_or(address)
}

fn unsupported_symbol(element: Element) -> Diagnostic {
    element.error(format!(
        "the symbol `{}` is not supported",
        symbol_of(element)
    ))
}

fn parts<'a, const COUNT: usize>(element: Element<'a>) -> Result<[Element<'a>; COUNT]> {
    let children: Vec<Element> = element.children().collect();
    children.try_into().map_err(|_| {
        element.error(format!(
            "this `<{}>` must hold {}",
            element.name(),
            counted(COUNT, "expression")
        ))
    })
}

fn apply<'a>(
    names: &mut impl Names<'a>,
    element: Element<'a>,
    locals: &Locals<'a>,
) -> Result<Value> {
    let mut children: Vec<Element> = element.children().collect();
    if children.is_empty() {
        return Err(element.error("this `<apply>` has no operator"));
    }
    let operator = children.remove(0);
    if operator.name() == "csymbol" {
        return Err(unsupported_symbol(operator));
    }

    children.sort_by_key(|child| !matches!(child.name(), "degree" | "logbase"));
    let operands = children
        .into_iter()
        .map(|child| evaluate(names, child, locals));
    let operands = operands.collect::<Result<Vec<Value>>>()?;
    if operator.name() == "ci" {
        return call(names, operator, operands);
    }

    operators::apply(operator.name(), &operands, element.span()).ok_or_else(|| {
        let count = counted(operands.len(), "operand");
        operator.error(format!(
            "`<{}>` of {count} is not supported",
            operator.name()
        ))
    })
}

fn call<'a>(
    names: &mut impl Names<'a>,
    callee: Element<'a>,
    arguments: Vec<Value>,
) -> Result<Value> {
    let name = name_of(callee)?;
    let definition = names.function(name);
    let definition =
        definition.ok_or_else(|| callee.error(format!("there is no function `{name}`")))?;

    let lambda = definition.math()?.and_then(|math| match math.name() {
        "semantics" => math.children().next(),
        _ => Some(math),
    });
    let lambda = lambda.filter(|it| it.name() == "lambda");
    let children = lambda.into_iter().flat_map(Element::children);
    let (variables, body): (Vec<Element>, Vec<Element>) =
        children.partition(|it| it.name() == "bvar");
    let [body] = body[..] else {
        return Err(definition.error(format!("`{name}` must be a `<lambda>` with one expression")));
    };

    if variables.len() != arguments.len() {
        let count = counted(variables.len(), "argument");
        return Err(callee.error(format!("`{name}` takes {count}")));
    }
    let mut locals = Locals::new();
    for (variable, argument) in variables.into_iter().zip(arguments) {
        let [variable] = parts(variable)?;
        locals.insert(name_of(variable)?, argument);
    }
    evaluate(names, body, &locals)
}

/// Where no piece applies it is NaN, which stops the run that gets there.
fn piecewise<'a>(
    names: &mut impl Names<'a>,
    element: Element<'a>,
    locals: &Locals<'a>,
) -> Result<CoreTerm> {
    let mut pieces: Vec<Element> = element.children().collect();
    let mut term = match pieces.pop_if(|last| last.name() == "otherwise") {
        Some(otherwise) => {
            let [value] = parts(otherwise)?;
            evaluate(names, value, locals)?.number()
        }
        None => CoreTerm::number(f64::NAN, element.span()),
    };

    for piece in pieces.into_iter().rev() {
        if piece.name() != "piece" {
            return Err(element.misplaced(piece));
        }
        let [value, condition] = parts(piece)?;
        let value = evaluate(names, value, locals)?.number();
        term = CoreTerm::choice(&evaluate(names, condition, locals)?.truth(), &value, &term);
        if term.is_too_large() {
            return Err(too_large(element.span()));
        }
    }
    Ok(term)
}
