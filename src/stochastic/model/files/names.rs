//! The names of a model file, and what its expressions mean.

use std::collections::HashMap;

use super::Language;
use super::domains::{self, Failure};
use super::laws::{self, Roles};
use super::terms::Term;
use super::tokens::{Kind, Token};
use crate::base::diagnostic::{Diagnostic, Result, Span, counted, nearest};
use crate::logic::{Expr, Function, Op, Relation, Sort};
use crate::stochastic::model::network::{number_of, past_limit, too_large};
use crate::stochastic::model::{Model, Parameter};

/// The old and new names of a copied module.
pub type Renaming<'a> = HashMap<&'a str, &'a str>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Whole,
    Real,
    Truth,
}

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Species(usize, Type),
    Constant(Type, Option<&'a Term<'a>>),
    /// Written out wherever it is used, before any renaming.
    Formula(&'a Term<'a>),
    /// Bio-PEPA's `name = ...`: a parameter, unless it reads a species.
    Variable(&'a Term<'a>),
}

/// What a name has been worked out to be.
#[derive(Clone)]
struct Known {
    value: Expr,
    is_integer: bool,
    /// The ways in which a formula can fail, wherever it is used.
    failures: Vec<Failure>,
}

pub struct Names<'a> {
    language: Language,
    declared: HashMap<&'a str, (Meaning<'a>, Span)>,
    /// `None` while a name is being worked out.
    constants: HashMap<&'a str, Option<Known>>,
    formulas: HashMap<&'a str, Option<Known>>,
    renaming: Renaming<'a>,
    pub roles: Option<Roles>,
    /// Each comes after those that its default reads.
    pub parameters: Vec<Parameter>,
    failures: Vec<Failure>,
    depth: u32,
    spent: usize,
}

fn is_condition(expr: &Expr) -> bool {
    use Op::*;
    matches!(
        expr.op(),
        Truth(_) | Flag | Compare(_) | Not | And | Or | Implies
    )
}

fn of_kind(expr: Expr, condition: bool, span: Span) -> Result<Expr> {
    match (condition, is_condition(&expr)) {
        (true, false) => Err(Diagnostic::error(
            span,
            "a condition is needed here, but this is a number",
        )),
        (false, true) => Err(Diagnostic::error(
            span,
            "a number is needed here, but this is a condition",
        )),
        _ => Ok(expr),
    }
}

impl<'a> Names<'a> {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            declared: HashMap::new(),
            constants: HashMap::new(),
            formulas: HashMap::new(),
            renaming: Renaming::new(),
            roles: None,
            parameters: Vec::new(),
            failures: Vec::new(),
            depth: 0,
            spent: 0,
        }
    }

    /// The ways in which the terms that were read since the last call can fail.
    pub fn take_failures(&mut self) -> Vec<Failure> {
        std::mem::take(&mut self.failures)
    }

    pub fn declare(&mut self, name: Token<'a>, meaning: Meaning<'a>) -> Result<()> {
        match self.declared.insert(name.text, (meaning, name.span)) {
            Some((_, first)) => Err(twice(name, first)),
            None => Ok(()),
        }
    }

    pub fn meaning(&self, name: &str) -> Option<Meaning<'a>> {
        self.declared.get(name).map(|(meaning, _)| *meaning)
    }

    /// From now on names are read as in a copied module.
    pub fn rename(&mut self, renaming: Renaming<'a>) {
        (self.renaming, self.formulas) = (renaming, HashMap::new());
    }

    pub fn renamed(&self, name: Token<'a>) -> Token<'a> {
        Token {
            text: self.renaming.get(name.text).unwrap_or(&name.text),
            ..name
        }
    }

    /// Counts work, since copied modules and their products can be far larger than the file.
    pub fn spend(&mut self, operators: usize, span: Span) -> Result<()> {
        self.spent += operators;
        match self.spent > Model::MOST_OPERATORS {
            true => Err(past_limit(span, Model::MOST_OPERATORS, "operators")),
            false => Ok(()),
        }
    }

    pub fn number(&mut self, term: &Term<'a>) -> Result<Expr> {
        of_kind(self.lower(term)?, false, term.span)
    }

    pub fn condition(&mut self, term: &Term<'a>) -> Result<Expr> {
        of_kind(self.lower(term)?, true, term.span)
    }

    /// A value as a species or a parameter holds it: a truth is 0 or 1.
    pub fn stored(&mut self, term: &Term<'a>, kind: Type) -> Result<Expr> {
        match kind {
            Type::Truth => Ok(number_of(&self.condition(term)?)),
            _ => self.number(term),
        }
    }

    pub fn constant(&mut self, term: &Term<'a>, kind: Type) -> Result<Expr> {
        match self.stored(term, kind)? {
            value if value.has_signal() => Err(Diagnostic::error(
                term.span,
                "this must be constant, but it reads the state",
            )),
            value => Ok(value),
        }
    }

    pub fn resolve(&mut self, written: Token<'a>) -> Result<Expr> {
        let is_formula = matches!(self.meaning(written.text), Some(Meaning::Formula(_)));
        let Token {
            text: name, span, ..
        } = if is_formula {
            written
        } else {
            self.renamed(written)
        };
        let Some(&(meaning, place)) = self.declared.get(name) else {
            let error = Diagnostic::error(span, format!("`{name}` is not defined"));
            return Err(match nearest(name, self.declared.keys().copied()) {
                _ if name == "time" => error.hint("rates that depend on time are not supported"),
                Some(similar) => error.hint(format!("did you mean `{similar}`?")),
                None => error,
            });
        };
        match self.memory(meaning).get(name).cloned() {
            Some(Some(known)) => {
                self.spend(known.failures.len(), span)?;
                self.failures.extend(known.failures);
                return Ok(known.value.at(span));
            }
            Some(None) => {
                return Err(Diagnostic::error(
                    span,
                    format!("`{name}` is defined by itself"),
                ));
            }
            None => drop(self.memory(meaning).insert(name, None)),
        }
        let read = |op, kind| match (Expr::leaf(op, span), kind) {
            (leaf, Type::Truth) => leaf.under(Op::Flag),
            (leaf, _) => leaf,
        };
        let roles = self.roles.take();
        let earlier = self.failures.len();
        let value = match meaning {
            Meaning::Species(index, kind) => read(Op::Input(index), kind),
            Meaning::Formula(term) => self.lower(term)?,
            Meaning::Constant(kind, term) => {
                let default = term.map(|term| self.constant(term, kind)).transpose()?;
                read(self.parameter(name, default, kind, place)?, kind)
            }
            Meaning::Variable(term) => match self.number(term)? {
                value if value.has_signal() => value,
                value => read(
                    self.parameter(name, Some(value), Type::Real, place)?,
                    Type::Real,
                ),
            },
        };
        self.roles = roles;

        let is_integer = match meaning {
            Meaning::Species(_, kind) | Meaning::Constant(kind, _) => kind == Type::Whole,
            Meaning::Formula(term) => self.is_integer(term),
            Meaning::Variable(_) => false,
        };
        let failures = if is_formula {
            self.failures[earlier..].to_vec()
        } else {
            Vec::new()
        };
        self.memory(meaning).insert(
            name,
            Some(Known {
                value: value.clone(),
                is_integer,
                failures,
            }),
        );
        Ok(value.at(span))
    }

    fn memory(&mut self, meaning: Meaning) -> &mut HashMap<&'a str, Option<Known>> {
        if matches!(meaning, Meaning::Formula(_)) {
            &mut self.formulas
        } else {
            &mut self.constants
        }
    }

    fn parameter(
        &mut self,
        name: &str,
        default: Option<Expr>,
        kind: Type,
        span: Span,
    ) -> Result<Op> {
        if self.parameters.len() == Model::MOST_PARAMETERS {
            return Err(past_limit(span, Model::MOST_PARAMETERS, "parameters"));
        }
        let whole = kind != Type::Real;
        self.parameters.push(Parameter {
            name: name.into(),
            default,
            whole,
            span,
        });
        Ok(Op::Parameter(self.parameters.len() - 1, Sort::Number))
    }

    pub fn lower(&mut self, term: &Term<'a>) -> Result<Expr> {
        self.spend(1, term.span)?;
        self.depth += 1;
        let Token { kind, text, span } = term.head;
        let value = match (kind, &term.operands[..]) {
            _ if self.depth > Expr::MOST_DEPTH => return Err(too_large(span)),
            (Kind::Number, _) => Expr::number(text.parse().unwrap_or(f64::NAN), span),
            (Kind::Name, []) if ["true", "false"].contains(&text) => {
                Expr::leaf(Op::Truth(text == "true"), span)
            }
            (Kind::Name, []) => self.resolve(term.head)?,
            (Kind::Name, _) => self.call(term)?,
            _ => self.operator(term)?,
        };
        self.depth -= 1;
        if value.is_too_large() {
            Err(too_large(term.span))
        } else {
            Ok(value.at(term.span))
        }
    }

    fn operator(&mut self, term: &Term<'a>) -> Result<Expr> {
        let (operator, written) = (term.head.text, &term.operands);
        let operands = self.operands(term)?;
        let (a, b) = (&operands[0], &operands[operands.len() - 1]);
        let is_logic = match operator {
            "=" | "!=" | "?" => is_condition(b),
            _ => ["!", "&", "|", "=>", "<=>"].contains(&operator),
        };
        for (index, (operand, written)) in operands.iter().zip(written).enumerate() {
            of_kind(
                operand.clone(),
                is_logic || (operator, index) == ("?", 0),
                written.span,
            )?;
        }
        let equal = || match is_logic {
            true => number_of(a).join(Op::Compare(Relation::Equal), &number_of(b)),
            false => a.join(Op::Compare(Relation::Equal), b),
        };
        Ok(match operator {
            "?" if is_logic => a
                .join(Op::And, &operands[1])
                .join(Op::Or, &a.under(Op::Not).join(Op::And, b)),
            "?" => Expr::new(Op::If, operands.clone(), term.span),
            "!" => a.under(Op::Not),
            "&" => a.join(Op::And, b),
            "|" => a.join(Op::Or, b),
            "=>" => a.join(Op::Implies, b),
            "=" | "<=>" => equal(),
            "!=" => equal().under(Op::Not),
            ">" => a.join(Op::Compare(Relation::Greater), b),
            ">=" => a.join(Op::Compare(Relation::AtLeast), b),
            "<" => b.join(Op::Compare(Relation::Greater), a),
            "<=" => b.join(Op::Compare(Relation::AtLeast), a),
            "-" if operands.len() == 1 => negated(a),
            "-" => apply(Function::Subtract, a, b),
            "+" => apply(Function::Add, a, b),
            "*" => apply(Function::Multiply, a, b),
            "/" => apply(Function::Divide, a, b),
            _ => self.power(term, a, b),
        })
    }

    fn call(&mut self, term: &Term<'a>) -> Result<Expr> {
        use Function::*;
        use Language::*;
        let operands: Vec<Expr> = term
            .operands
            .iter()
            .map(|it| self.number(it))
            .collect::<Result<_>>()?;
        // A copied module may rename a function as it does a variable.
        let name = self.renamed(term.head).text;
        if let (Prism, "floor" | "ceil" | "round", [x]) = (self.language, name, &operands[..]) {
            self.failures
                .extend(domains::of_rounding(name, x, term.span));
        }

        let number = |value| Expr::number(value, term.span);
        let of = |function, x: &Expr| x.under(Op::Function(function));
        Ok(match (self.language, name, &operands[..]) {
            (_, "min" | "max", [_, _, ..]) if operands.len() > Expr::MOST_DEPTH as usize => {
                return Err(too_large(term.span));
            }
            (_, "min" | "max", [first, rest @ ..]) if !rest.is_empty() => {
                let function = if name == "min" { Min } else { Max };
                rest.iter()
                    .fold(first.clone(), |best, next| apply(function, &best, next))
            }
            (_, "floor", [x]) => of(Floor, x),
            (_, "ceil", [x]) => negated(&of(Floor, &negated(x))),
            (_, "round", [x]) => of(Floor, &apply(Add, x, &number(0.5))),
            (_, "pow", [x, y]) => self.power(term, x, y),
            (Prism, "mod", [x, n]) => self.modulo(term, x, n)?,
            (Prism, "log", [x, base]) => logarithm(x, base),
            (BioPepa, "log", [x]) => of(Log, x),
            (BioPepa, "exp", [x]) => of(Exp, x),
            (BioPepa, "sqrt", [x]) => of(Sqrt, x),
            (BioPepa, "abs", [x]) => of(Abs, x),
            (BioPepa, "H", [x]) => number_of(&x.join(Op::Compare(Relation::Greater), &number(0.0))),
            (BioPepa, "tanh", [x]) => {
                let growth = of(Exp, &apply(Multiply, &number(2.0), x));
                let rest = apply(Divide, &number(2.0), &apply(Add, &growth, &number(1.0)));
                apply(Subtract, &number(1.0), &rest)
            }
            (BioPepa, "fMA", [k]) => laws::mass_action(k, self.roles.as_ref(), term.head)?,
            (BioPepa, "fMM", [v, k]) => {
                laws::michaelis_menten(v, k, self.roles.as_ref(), term.head)?
            }
            (language, ..) => {
                let message = format!(
                    "`{name}` of {} is not supported",
                    counted(operands.len(), "argument")
                );
                let own = match language {
                    Prism => "mod(i, n) and log(x, base)",
                    BioPepa => {
                        "log(x), exp(x), sqrt(x), abs(x), tanh(x), H(x), fMA(k) and fMM(v, K)"
                    }
                };
                return Err(Diagnostic::error(term.span, message).hint(format!(
                    "the functions are min, max, floor(x), ceil(x), round(x), pow(x, y), {own}"
                )));
            }
        })
    }

    /// Whether a term that has been lowered has PRISM's type `int`.
    fn is_integer(&self, term: &Term<'a>) -> bool {
        let all_are = |terms: &[Term<'a>]| terms.iter().all(|term| self.is_integer(term));
        match (term.head.kind, &term.operands[..]) {
            (Kind::Number, _) => term.head.text.bytes().all(|byte| byte.is_ascii_digit()),
            (Kind::Name, []) => {
                let formula = self.formulas.get(term.head.text);
                let known = formula.or_else(|| self.constants.get(self.renamed(term.head).text));
                matches!(
                    known,
                    Some(Some(Known {
                        is_integer: true,
                        ..
                    }))
                )
            }
            (_, operands) => match self.renamed(term.head).text {
                "floor" | "ceil" | "round" | "mod" => true,
                "+" | "-" | "*" | "^" | "pow" | "min" | "max" => all_are(operands),
                "?" => all_are(&operands[1..]),
                _ => false,
            },
        }
    }

    fn power(&mut self, term: &Term<'a>, base: &Expr, exponent: &Expr) -> Expr {
        let power = apply(Function::Power, base, exponent);
        if self.language == Language::Prism && self.is_integer(term) {
            self.failures
                .extend(domains::of_integer_power(&power, term.span));
        }
        power
    }

    fn modulo(&mut self, term: &Term<'a>, number: &Expr, divisor: &Expr) -> Result<Expr> {
        if let Some(real) = term
            .operands
            .iter()
            .find(|operand| !self.is_integer(operand))
        {
            let error =
                Diagnostic::error(real.span, "`mod` needs integers, but this is a `double`");
            return Err(error.hint("`floor` makes an integer of it"));
        }
        self.failures.extend(domains::of_modulo(divisor, term.span));

        let quotient =
            apply(Function::Divide, number, divisor).under(Op::Function(Function::Floor));
        Ok(apply(
            Function::Subtract,
            number,
            &apply(Function::Multiply, divisor, &quotient),
        ))
    }

    /// The operands of an operator. One that is not evaluated, as after `false &`, cannot fail.
    fn operands(&mut self, term: &Term<'a>) -> Result<Vec<Expr>> {
        let mut operands: Vec<Expr> = Vec::new();
        for written in &term.operands {
            let earlier = self.failures.len();
            let operand = self.lower(written)?;
            let evaluated_if = match (term.head.text, &operands[..]) {
                ("&" | "=>" | "?", [first]) => Some(first.clone()),
                ("|", [first]) | ("?", [first, _]) => Some(first.under(Op::Not)),
                _ => None,
            };
            if let Some(condition) = evaluated_if {
                self.spend(self.failures.len() - earlier, term.span)?;
                for failure in &mut self.failures[earlier..] {
                    *failure = failure.only_if(&condition);
                }
            }
            operands.push(operand);
        }
        Ok(operands)
    }
}

/// NaN for a base that has no logarithms.
fn logarithm(number: &Expr, base: &Expr) -> Expr {
    let span = base.span();
    let of_base = base.under(Op::Function(Function::Log));
    let quotient = apply(
        Function::Divide,
        &number.under(Op::Function(Function::Log)),
        &of_base,
    );
    let is_positive = base.join(Op::Compare(Relation::Greater), &Expr::number(0.0, span));
    let is_one = base.join(Op::Compare(Relation::Equal), &Expr::number(1.0, span));
    let is_valid = is_positive.join(Op::And, &is_one.under(Op::Not));
    Expr::new(
        Op::If,
        vec![is_valid, quotient, Expr::number(f64::NAN, span)],
        span,
    )
}

pub fn twice(name: Token, other: Span) -> Diagnostic {
    let (first, second) = if other.start < name.span.start {
        (other, name.span)
    } else {
        (name.span, other)
    };
    Diagnostic::error(second, format!("`{}` is defined twice", name.text))
        .label(first, "the first is here")
}

pub fn apply(function: Function, a: &Expr, b: &Expr) -> Expr {
    a.join(Op::Function(function), b)
}

/// By subtraction, so that no count is ever -0.
fn negated(x: &Expr) -> Expr {
    apply(Function::Subtract, &Expr::number(0.0, x.span()), x)
}
