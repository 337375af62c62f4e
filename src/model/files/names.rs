//! The names of a model file, and what its expressions mean.

use std::collections::HashMap;

use super::Language;
use super::terms::Term;
use super::tokens::{Kind, Token};
use crate::diagnostic::{Diagnostic, Result, Span, counted, nearest};
use crate::logic::{Expr, Function, Op, Relation, Sort};
use crate::model::network::{number_of, past_limit, too_large};
use crate::model::{Model, Parameter};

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

/// The counts that Bio-PEPA's `fMA` and `fMM` are about.
#[derive(Clone, Default)]
pub struct Roles {
    pub reactants: Vec<(usize, u32)>,
    pub activators: Vec<(usize, u32)>,
    pub has_other_modifiers: bool,
}

pub struct Names<'a> {
    language: Language,
    declared: HashMap<&'a str, (Meaning<'a>, Span)>,
    /// `None` while a name is being worked out.
    constants: HashMap<&'a str, Option<Expr>>,
    formulas: HashMap<&'a str, Option<Expr>>,
    renaming: Renaming<'a>,
    pub roles: Option<Roles>,
    /// Each comes after those that its default reads.
    pub parameters: Vec<Parameter>,
    depth: u32,
    spent: usize,
}

fn is_condition(expr: &Expr) -> bool {
    use Op::*;
    matches!(expr.op(), Truth(_) | Flag | Compare(_) | Not | And | Or | Implies)
}

fn of_kind(expr: Expr, condition: bool, span: Span) -> Result<Expr> {
    match (condition, is_condition(&expr)) {
        (true, false) => {
            Err(Diagnostic::error(span, "a condition is needed here, but this is a number"))
        }
        (false, true) => {
            Err(Diagnostic::error(span, "a number is needed here, but this is a condition"))
        }
        _ => Ok(expr),
    }
}

impl<'a> Names<'a> {
    pub fn new(language: Language) -> Self {
        let (declared, constants, formulas, renaming, roles, parameters) = Default::default();
        Self {
            language,
            declared,
            constants,
            formulas,
            renaming,
            roles,
            parameters,
            depth: 0,
            spent: 0,
        }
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
        Token { text: self.renaming.get(name.text).unwrap_or(&name.text), ..name }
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
            value if value.has_signal() => {
                Err(Diagnostic::error(term.span, "this must be constant, but it reads the state"))
            }
            value => Ok(value),
        }
    }

    pub fn resolve(&mut self, written: Token<'a>) -> Result<Expr> {
        let is_formula = matches!(self.meaning(written.text), Some(Meaning::Formula(_)));
        let Token { text: name, span, .. } =
            if is_formula { written } else { self.renamed(written) };
        let Some(&(meaning, place)) = self.declared.get(name) else {
            let error = Diagnostic::error(span, format!("`{name}` is not defined"));
            return Err(match nearest(name, self.declared.keys().copied()) {
                _ if name == "time" => error.hint("rates that depend on time are not supported"),
                Some(similar) => error.hint(format!("did you mean `{similar}`?")),
                None => error,
            });
        };
        match self.memory(meaning).get(name) {
            Some(Some(known)) => return Ok(known.at(span)),
            Some(None) => {
                return Err(Diagnostic::error(span, format!("`{name}` is defined by itself")));
            }
            None => drop(self.memory(meaning).insert(name, None)),
        }
        let read = |op, kind| match (Expr::leaf(op, span), kind) {
            (leaf, Type::Truth) => leaf.under(Op::Flag),
            (leaf, _) => leaf,
        };
        let roles = self.roles.take();
        let value = match meaning {
            Meaning::Species(index, kind) => read(Op::Input(index), kind),
            Meaning::Formula(term) => self.lower(term)?,
            Meaning::Constant(kind, term) => {
                let default = term.map(|term| self.constant(term, kind)).transpose()?;
                read(self.parameter(name, default, kind, place)?, kind)
            }
            Meaning::Variable(term) => match self.number(term)? {
                value if value.has_signal() => value,
                value => read(self.parameter(name, Some(value), Type::Real, place)?, Type::Real),
            },
        };
        self.roles = roles;
        self.memory(meaning).insert(name, Some(value.clone()));
        Ok(value.at(span))
    }

    fn memory(&mut self, meaning: Meaning) -> &mut HashMap<&'a str, Option<Expr>> {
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
        self.parameters.push(Parameter { name: name.into(), default, whole, span });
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
        if value.is_too_large() { Err(too_large(term.span)) } else { Ok(value.at(term.span)) }
    }

    fn operator(&mut self, term: &Term<'a>) -> Result<Expr> {
        let (operator, written) = (term.head.text, &term.operands);
        let operands: Vec<Expr> = written.iter().map(|it| self.lower(it)).collect::<Result<_>>()?;
        let (a, b) = (&operands[0], &operands[operands.len() - 1]);
        let is_logic = match operator {
            "=" | "!=" | "?" => is_condition(b),
            _ => ["!", "&", "|", "=>", "<=>"].contains(&operator),
        };
        for (index, (operand, written)) in operands.iter().zip(written).enumerate() {
            of_kind(operand.clone(), is_logic || (operator, index) == ("?", 0), written.span)?;
        }
        let equal = || match is_logic {
            true => number_of(a).join(Op::Compare(Relation::Equal), &number_of(b)),
            false => a.join(Op::Compare(Relation::Equal), b),
        };
        Ok(match operator {
            "?" if is_logic => {
                a.join(Op::And, &operands[1]).join(Op::Or, &a.under(Op::Not).join(Op::And, b))
            }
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
            _ => apply(Function::Power, a, b),
        })
    }

    fn call(&mut self, term: &Term<'a>) -> Result<Expr> {
        use Function::*;
        use Language::*;
        let operands: Vec<Expr> =
            term.operands.iter().map(|it| self.number(it)).collect::<Result<_>>()?;
        let (name, number) = (term.head.text, |value| Expr::number(value, term.span));
        let of = |function, x: &Expr| x.under(Op::Function(function));
        Ok(match (self.language, name, &operands[..]) {
            (_, "min" | "max", [_, _, ..]) if operands.len() > Expr::MOST_DEPTH as usize => {
                return Err(too_large(term.span));
            }
            (_, "min" | "max", [first, rest @ ..]) if !rest.is_empty() => {
                let function = if name == "min" { Min } else { Max };
                rest.iter().fold(first.clone(), |best, next| apply(function, &best, next))
            }
            (_, "floor", [x]) => of(Floor, x),
            (_, "ceil", [x]) => negated(&of(Floor, &negated(x))),
            (_, "round", [x]) => of(Floor, &apply(Add, x, &number(0.5))),
            (_, "pow", [x, y]) => apply(Power, x, y),
            (Prism, "mod", [x, n]) => {
                apply(Subtract, x, &apply(Multiply, n, &of(Floor, &apply(Divide, x, n))))
            }
            (Prism, "log", [x, base]) => apply(Divide, &of(Log, x), &of(Log, base)),
            (BioPepa, "log", [x]) => of(Log, x),
            (BioPepa, "exp", [x]) => of(Exp, x),
            (BioPepa, "sqrt", [x]) => of(Sqrt, x),
            (BioPepa, "abs", [x]) => of(Abs, x),
            (BioPepa, "H", [x]) => number_of(&x.join(Op::Compare(Relation::Greater), &number(0.0))),
            (BioPepa, "fMA", [_]) | (BioPepa, "fMM", [_, _]) => self.law(&operands, term.head)?,
            (language, ..) => {
                let message =
                    format!("`{name}` of {} is not supported", counted(operands.len(), "argument"));
                let own = match language {
                    Prism => "mod(i, n) and log(x, base)",
                    BioPepa => "log(x), exp(x), sqrt(x), abs(x), H(x), fMA(k) and fMM(v, K)",
                };
                return Err(Diagnostic::error(term.span, message).hint(format!(
                    "the functions are min, max, floor(x), ceil(x), round(x), pow(x, y), {own}"
                )));
            }
        })
    }

    /// Mass action, with a power for each reactant, or Michaelis and Menten's law.
    fn law(&self, constants: &[Expr], Token { text, span, .. }: Token) -> Result<Expr> {
        use Function::*;
        let count = |species: &usize| Expr::leaf(Op::Input(*species), span);
        let refusal = |needs: &str| {
            Diagnostic::error(
                span,
                format!("`{text}` stands only in the rate of a reaction with {needs}"),
            )
            .hint("write the rate out")
        };
        let roles = self.roles.as_ref().filter(|roles| !roles.has_other_modifiers);
        match (constants, roles.map(|roles| (&roles.reactants[..], &roles.activators[..]))) {
            ([k], Some((reactants, []))) if reactants.len() < Expr::MOST_DEPTH as usize => {
                let factors = reactants.iter().map(|(species, n)| match n {
                    1 => count(species),
                    _ => apply(Power, &count(species), &Expr::number((*n).into(), span)),
                });
                Ok(factors.fold(k.clone(), |rate, factor| apply(Multiply, &rate, &factor)))
            }
            ([v, k], Some(([(substrate, 1)], [(enzyme, 1)]))) => {
                let top = apply(Multiply, &apply(Multiply, v, &count(enzyme)), &count(substrate));
                Ok(apply(Divide, &top, &apply(Add, k, &count(substrate))))
            }
            ([_], _) => Err(refusal("only reactants and products")),
            _ => Err(refusal("one substrate `<<`, one enzyme `(+)` and its products")),
        }
    }
}

pub fn twice(name: Token, other: Span) -> Diagnostic {
    let (first, second) =
        if other.start < name.span.start { (other, name.span) } else { (name.span, other) };
    Diagnostic::error(second, format!("`{}` is defined twice", name.text))
        .label(first, "the first is here")
}

fn apply(function: Function, a: &Expr, b: &Expr) -> Expr {
    a.join(Op::Function(function), b)
}

/// By subtraction, so that no count is ever -0.
fn negated(x: &Expr) -> Expr {
    apply(Function::Subtract, &Expr::number(0.0, x.span()), x)
}
