//! The operators of MathML that SBML allows, in terms of those that a model has.

use std::f64::consts::LN_10;

use crate::base::diagnostic::Span;
use crate::logic::Function::{self, *};
use crate::logic::{CoreFormula, CoreTerm, Relation};
use crate::stochastic::model::reaction::indicator;

/// The last whole number whose factorial is finite.
const MAX_FACTORIAL: u32 = 170;

/// Level 3 lets either kind stand for the other.
#[derive(Clone)]
pub enum Value {
    Number(CoreTerm),
    Truth(CoreFormula),
}

impl Value {
    pub fn number(&self) -> CoreTerm {
        match self {
            Self::Number(term) => term.clone(),
            Self::Truth(condition) => indicator(condition),
        }
    }

    pub fn truth(&self) -> CoreFormula {
        match self {
            Self::Number(term) => term.flag(),
            Self::Truth(condition) => condition.clone(),
        }
    }

    pub fn is_too_large(&self) -> bool {
        match self {
            Self::Number(term) => term.is_too_large(),
            Self::Truth(condition) => condition.is_too_large(),
        }
    }
}

/// There is none if no operator of this name takes so many operands. The degree of a root and the
/// base of a logarithm come first, as they do in the file.
pub fn apply(name: &str, operands: &[Value], span: Span) -> Option<Value> {
    let numbers: Vec<CoreTerm> = operands.iter().map(Value::number).collect();
    if let Some(term) = arithmetic(name, &numbers, span) {
        return Some(Value::Number(term.at(span)));
    }

    let truths: Vec<CoreFormula> = operands.iter().map(Value::truth).collect();
    let condition = logic(name, &truths, span).or_else(|| comparison(name, &numbers))?;
    Some(Value::Truth(condition.at(span)))
}

fn arithmetic(name: &str, operands: &[CoreTerm], span: Span) -> Option<CoreTerm> {
    Some(match (name, operands) {
        ("plus", []) => CoreTerm::number(0.0, span),
        ("times", []) => CoreTerm::number(1.0, span),
        ("plus", _) => fold(operands, &|a, b| a.binary(Add, b))?,
        ("times", _) => fold(operands, &|a, b| a.binary(Multiply, b))?,
        ("min", _) => fold(operands, &|a, b| a.binary(Min, b))?,
        ("max", _) => fold(operands, &|a, b| a.binary(Max, b))?,

        ("minus", [a, b]) => a.binary(Subtract, b),
        ("divide", [a, b]) => a.binary(Divide, b),
        ("power", [a, b]) => a.binary(Power, b),
        ("quotient", [a, b]) => quotient(a, b),
        ("rem", [a, b]) => a.binary(Subtract, &b.binary(Multiply, &quotient(a, b))),
        ("root", [degree, x]) => x.binary(Power, &reciprocal(degree)),
        ("log", [base, x]) => x.unary(Log).binary(Divide, &base.unary(Log)),
        (_, [x]) => function(name, x)?,
        _ => return None,
    })
}

fn function(name: &str, x: &CoreTerm) -> Option<CoreTerm> {
    let one = CoreTerm::number(1.0, x.span());
    let square = with(x, Power, 2.0);
    let decay = x.unary(Negate).unary(Exp);

    Some(match name {
        "minus" => x.unary(Negate),
        "abs" => x.unary(Abs),
        "floor" => x.unary(Floor),
        "ceiling" => x.unary(Ceil),
        "root" => x.unary(Sqrt),
        "exp" => x.unary(Exp),
        "ln" => x.unary(Log),
        "log" => with(&x.unary(Log), Divide, LN_10),
        "factorial" => {
            let is_whole = x.unary(Abs).unary(Floor).compare(Relation::Equal, x);
            let unknown = CoreTerm::number(f64::NAN, x.span());
            CoreTerm::choice(&is_whole, &factorial(x, 0, MAX_FACTORIAL + 1), &unknown)
        }

        "sin" => x.unary(Sin),
        "cos" => x.unary(Cos),
        "tan" => x.unary(Tan),
        "sinh" => with(&x.unary(Exp).binary(Subtract, &decay), Divide, 2.0),
        "cosh" => with(&x.unary(Exp).binary(Add, &decay), Divide, 2.0),
        // In this form it does not overflow to NaN.
        "tanh" => {
            let logistic = reciprocal(&with(&with(x, Multiply, -2.0).unary(Exp), Add, 1.0));
            with(&with(&logistic, Multiply, 2.0), Subtract, 1.0)
        }

        "arcsin" => x.binary(Atan2, &one.binary(Subtract, &square).unary(Sqrt)),
        "arccos" => one.binary(Subtract, &square).unary(Sqrt).binary(Atan2, x),
        "arctan" => x.binary(Atan2, &one),
        "arcsinh" => {
            let size = x
                .unary(Abs)
                .binary(Add, &with(&square, Add, 1.0).unary(Sqrt));
            x.unary(Sign).binary(Multiply, &size.unary(Log))
        }
        "arccosh" => x
            .binary(Add, &with(&square, Subtract, 1.0).unary(Sqrt))
            .unary(Log),
        "arctanh" => {
            let odds = one.binary(Add, x).binary(Divide, &one.binary(Subtract, x));
            with(&odds.unary(Log), Divide, 2.0)
        }

        _ => match name.strip_prefix("arc") {
            Some(name) => function(&format!("arc{}", reciprocal_of(name)?), &reciprocal(x))?,
            None => reciprocal(&function(reciprocal_of(name)?, x)?),
        },
    })
}

fn reciprocal_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "sec" => "cos",
        "csc" => "sin",
        "cot" => "tan",
        "sech" => "cosh",
        "csch" => "sinh",
        "coth" => "tanh",
        _ => return None,
    })
}

fn with(x: &CoreTerm, function: Function, number: f64) -> CoreTerm {
    x.binary(function, &CoreTerm::number(number, x.span()))
}

fn reciprocal(x: &CoreTerm) -> CoreTerm {
    CoreTerm::number(1.0, x.span()).binary(Divide, x)
}

/// Rounded towards 0.
fn quotient(a: &CoreTerm, b: &CoreTerm) -> CoreTerm {
    let ratio = a.binary(Divide, b);
    ratio
        .unary(Sign)
        .binary(Multiply, &ratio.unary(Abs).unary(Floor))
}

/// A search in the table of factorials from `low` to `high`, since a model has no such function.
fn factorial(x: &CoreTerm, low: u32, high: u32) -> CoreTerm {
    if low == high {
        return CoreTerm::number((1..=low).map(f64::from).product(), x.span());
    }

    let middle = low.midpoint(high);
    let is_above = x.compare(
        Relation::Greater,
        &CoreTerm::number(middle.into(), x.span()),
    );
    CoreTerm::choice(
        &is_above,
        &factorial(x, middle + 1, high),
        &factorial(x, low, middle),
    )
}

fn logic(name: &str, operands: &[CoreFormula], span: Span) -> Option<CoreFormula> {
    match (name, operands) {
        ("and", []) => Some(CoreFormula::truth(true, span)),
        ("or" | "xor", []) => Some(CoreFormula::truth(false, span)),
        ("and", _) => fold(operands, &CoreFormula::and),
        ("or", _) => fold(operands, &CoreFormula::or),
        ("xor", _) => fold(operands, &|p, q| {
            indicator(p).compare(Relation::Equal, &indicator(q)).not()
        }),
        ("not", [p]) => Some(p.not()),
        ("implies", [p, q]) => Some(p.not().or(q)),
        _ => None,
    }
}

/// Each operand is compared with the next.
fn comparison(name: &str, operands: &[CoreTerm]) -> Option<CoreFormula> {
    let links = operands.array_windows().map(|[a, b]| match name {
        "eq" => Some(a.compare(Relation::Equal, b)),
        "neq" => Some(a.compare(Relation::Equal, b).not()),
        "gt" => Some(a.compare(Relation::Greater, b)),
        "geq" => Some(a.compare(Relation::AtLeast, b)),
        "lt" => Some(b.compare(Relation::Greater, a)),
        "leq" => Some(b.compare(Relation::AtLeast, a)),
        _ => None,
    });
    fold(&links.collect::<Option<Vec<_>>>()?, &CoreFormula::and)
}

/// From the left, but a long list by halves, so that it does not nest too deep.
fn fold<T: Clone>(operands: &[T], join: &impl Fn(&T, &T) -> T) -> Option<T> {
    const MAX_CHAIN: usize = 16;

    if operands.len() <= MAX_CHAIN {
        return operands
            .iter()
            .cloned()
            .reduce(|all, next| join(&all, &next));
    }
    let (first, second) = operands.split_at(operands.len() / 2);
    Some(join(&fold(first, join)?, &fold(second, join)?))
}
