//! The operators and functions of both languages, written with the few that a term has.

use super::expression::{Expression, Form};
use super::language::Language;
use super::laws::{self, Participants};
use super::value::{Value, exceeds, negated};
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::logic::Function::{
    Abs, Add, Divide, Exp, Floor, Log, Max, Min, Multiply, Sqrt, Subtract,
};
use crate::logic::{CoreFormula, CoreTerm, Function, Relation};
use crate::stochastic::model::limits::too_large;
use crate::stochastic::model::reaction::indicator;

/// The value of an operator, given those of its operands. An operand of the wrong type is an error.
pub fn operate(form: Form, operands: &[Value]) -> Result<Value> {
    use Value::{Condition, Number};

    let first = &operands[0];
    let last = &operands[operands.len() - 1];
    Ok(match form {
        Form::Negate => Number(negated(first.number()?)),
        Form::Arithmetic(function) => Number(first.number()?.binary(function, last.number()?)),

        Form::Greater => Condition(exceeds(first.number()?, last.number()?)),
        Form::AtLeast => Condition(first.number()?.compare(Relation::AtLeast, last.number()?)),
        // The sides are checked as they are written, and only then swapped.
        Form::Less => Condition(swapped(first.number()?, Relation::Greater, last.number()?)),
        Form::AtMost => Condition(swapped(first.number()?, Relation::AtLeast, last.number()?)),
        Form::Equal => Condition(equal(first, last)?),
        Form::Unequal => Condition(equal(first, last)?.not()),

        Form::Not => Condition(first.condition()?.not()),
        Form::And => Condition(first.condition()?.and(last.condition()?)),
        Form::Or => Condition(first.condition()?.or(last.condition()?)),
        Form::Implies => Condition(first.condition()?.not().or(last.condition()?)),
        Form::Iff => Condition(equivalent(first.condition()?, last.condition()?)),
        Form::Conditional => conditional(first.condition()?, &operands[1], last)?,

        Form::Number | Form::Name | Form::Call => unreachable!("{form:?} is no operator"),
    })
}

fn swapped(left: &CoreTerm, relation: Relation, right: &CoreTerm) -> CoreFormula {
    right.compare(relation, left)
}

fn equal(left: &Value, right: &Value) -> Result<CoreFormula> {
    Ok(match right {
        Value::Number(right) => left.number()?.compare(Relation::Equal, right),
        Value::Condition(right) => equivalent(left.condition()?, right),
    })
}

fn equivalent(left: &CoreFormula, right: &CoreFormula) -> CoreFormula {
    // This mentions each side once, so a chain of `<=>` does not double at every link.
    indicator(left).compare(Relation::Equal, &indicator(right))
}

fn conditional(condition: &CoreFormula, then: &Value, otherwise: &Value) -> Result<Value> {
    Ok(match otherwise {
        Value::Number(otherwise) => {
            Value::Number(CoreTerm::choice(condition, then.number()?, otherwise))
        }
        Value::Condition(otherwise) => {
            // A term can choose between numbers, but a formula cannot between conditions.
            let if_true = condition.and(then.condition()?);
            Value::Condition(if_true.or(&condition.not().and(otherwise)))
        }
    })
}

/// A call of a function, with the values of its arguments.
pub struct Call<'a> {
    pub language: Language,
    /// After any renaming.
    pub function: &'a str,
    pub arguments: &'a [CoreTerm],
    pub written: &'a Expression<'a>,
    /// The Bio-PEPA reaction whose rate it stands in.
    pub reaction: Option<&'a Participants>,
}

impl Call<'_> {
    pub fn value(&self) -> Result<CoreTerm> {
        use Language::{BioPepa, Prism};

        let head = self.written.head;
        Ok(match (self.language, self.function, self.arguments) {
            (_, "min", [_, _, ..]) => self.fold(Min)?,
            (_, "max", [_, _, ..]) => self.fold(Max)?,
            (_, "floor", [x]) => x.unary(Floor),
            (_, "ceil", [x]) => negated(&negated(x).unary(Floor)),
            // A half rounds up, as in PRISM, and not away from zero.
            (_, "round", [x]) => x.binary(Add, &self.number(0.5)).unary(Floor),
            (_, "pow", [x, y]) => x.binary(Function::Power, y),

            // With a floor the result is never negative: `mod(-1, 5)` is 4.
            (Prism, "mod", [x, n]) => {
                let quotient = x.binary(Divide, n).unary(Floor);
                x.binary(Subtract, &n.binary(Multiply, &quotient))
            }
            (Prism, "log", [x, base]) => self.logarithm(x, base),

            (BioPepa, "log", [x]) => x.unary(Log),
            (BioPepa, "exp", [x]) => x.unary(Exp),
            (BioPepa, "sqrt", [x]) => x.unary(Sqrt),
            (BioPepa, "abs", [x]) => x.unary(Abs),
            (BioPepa, "H", [x]) => indicator(&exceeds(x, &self.number(0.0))),
            (BioPepa, "tanh", [x]) => self.tanh(x),
            (BioPepa, "fMA", [k]) => laws::mass_action(k, self.reaction, head)?,
            (BioPepa, "fMM", [v, k]) => laws::michaelis_menten(v, k, self.reaction, head)?,
            _ => return Err(self.unsupported()),
        })
    }

    fn number(&self, value: f64) -> CoreTerm {
        CoreTerm::number(value, self.written.span)
    }

    fn fold(&self, function: Function) -> Result<CoreTerm> {
        // Each argument adds a level, and the result must not be too deep to drop.
        if self.arguments.len() > CoreTerm::MAX_DEPTH as usize {
            return Err(too_large(self.written.span));
        }

        let mut result = self.arguments[0].clone();
        for next in &self.arguments[1..] {
            result = result.binary(function, next);
        }
        Ok(result)
    }

    /// NaN for a base that has no logarithms.
    fn logarithm(&self, number: &CoreTerm, base: &CoreTerm) -> CoreTerm {
        let quotient = number.unary(Log).binary(Divide, &base.unary(Log));
        let is_one = base.compare(Relation::Equal, &self.number(1.0));
        let is_valid = exceeds(base, &self.number(0.0)).and(&is_one.not());
        CoreTerm::choice(&is_valid, &quotient, &self.number(f64::NAN))
    }

    /// `1 - 2 / (exp(2 * x) + 1)`, which is right even where the exponential overflows.
    fn tanh(&self, x: &CoreTerm) -> CoreTerm {
        let one = self.number(1.0);
        let two = self.number(2.0);
        let denominator = two.binary(Multiply, x).unary(Exp).binary(Add, &one);
        one.binary(Subtract, &two.binary(Divide, &denominator))
    }

    fn unsupported(&self) -> Diagnostic {
        let arguments = counted(self.arguments.len(), "argument");
        let message = format!("`{}` of {arguments} is not supported", self.function);
        let own = match self.language {
            Language::Prism => "mod(i, n) and log(x, base)",
            _ => "log(x), exp(x), sqrt(x), abs(x), tanh(x), H(x), fMA(k) and fMM(v, K)",
        };
        Diagnostic::error(self.written.span, message).hint(format!(
            "the functions are min, max, floor(x), ceil(x), round(x), pow(x, y), {own}"
        ))
    }
}
