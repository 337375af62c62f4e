//! Translates terms: names, arithmetic, functions, and Breach's `x[t]`.

use super::names::{Parameter, Reading};
use super::text::{Level, Sort, Text};
use super::translator::{Translator, refusal};
use super::tree::{Expr, Infix, Kind, Tool};
use crate::base::diagnostic::{Diagnostic, Result, Span, counted};
use crate::language::syntax::ast::Name;

/// MATLAB's functions that stlc has under the same name, and how many arguments each takes.
const MATLAB_FUNCTIONS: [(&str, usize); 14] = [
    ("abs", 1),
    ("sqrt", 1),
    ("exp", 1),
    ("log", 1),
    ("sin", 1),
    ("cos", 1),
    ("tan", 1),
    ("floor", 1),
    ("ceil", 1),
    ("round", 1),
    ("sign", 1),
    ("atan2", 2),
    ("min", 2),
    ("max", 2),
];

impl Translator {
    pub fn term(&mut self, expr: &Expr) -> Result<Text> {
        let text = match &*expr.kind {
            Kind::Number(number) => Text::number(*number),
            Kind::Name(name) => self.name(name, expr.span)?,
            Kind::Sample(signal, time) => self.sample(signal, time, Reading::Quantity)?,
            Kind::Call(function, arguments) => self.function(function, arguments)?,
            Kind::Group(inner) => self.term(inner)?,
            Kind::Negate(operand) => self.term(operand)?.negated(),

            Kind::Infix(operator, left, right)
                if let Some((level, mark)) = arithmetic(*operator) =>
            {
                self.warn_of_grouping(*operator, right, expr.span);
                self.term(left)?.infix(level, mark, &self.term(right)?)
            }
            _ => return Err(formula_as_number(expr.span)),
        };

        match text.sort {
            Sort::Term => Ok(text),
            Sort::Formula => Err(formula_as_number(expr.span)),
        }
    }

    /// Only RTAMT's grammar leaves such a right side with no brackets.
    fn warn_of_grouping(&mut self, operator: Infix, right: &Expr, span: Span) {
        let message = match (operator, right.infix()) {
            (Infix::Subtract, Some(Infix::Add)) => "RTAMT reads `a - b + c` as `a - (b + c)`",
            (Infix::Divide, Some(Infix::Multiply)) => "RTAMT reads `a / b * c` as `a / (b * c)`",
            _ => return,
        };
        self.warn(
            span,
            message,
            "the script does too; add brackets if that is not what was meant",
        );
    }

    /// A term, or else the name of a formula.
    pub fn name(&mut self, name: &str, span: Span) -> Result<Text> {
        if let Some(parameter) = self.names.parameters.get(name) {
            return Ok(Text::name(Sort::Term, &parameter.name));
        }
        if let Some(part) = self.names.parts.get(name) {
            return Ok(Text::name(part.sort, &part.name));
        }

        let own = match (self.tool, name) {
            (Tool::Rtamt, _) => return Ok(self.signal(name, Reading::Quantity)),
            (Tool::Breach, "t") => "time",
            (Tool::Breach, "inf" | "Inf") => "inf",
            (Tool::Breach, "pi") => "pi",
            (Tool::Breach, "eps") => return Ok(Text::number(f64::EPSILON)),
            (Tool::Breach, _) => return self.undeclared_parameter(name, span),
        };
        Ok(Text::name(Sort::Term, own))
    }

    fn undeclared_parameter(&mut self, name: &str, span: Span) -> Result<Text> {
        if self.names.has_signal(name) {
            let error = Diagnostic::error(span, format!("the signal `{name}` is given no time"));
            return Err(error.hint(format!("write `{name}[t]`")));
        }

        let message = format!("the parameter `{name}` is not declared, so it is 0, as in Breach");
        self.warn(span, &message, "give it its value in the script");

        let parameter = Parameter {
            name: self.names.fresh(name),
            source: "0".into(),
            value: Some(0.0),
        };
        let text = Text::name(Sort::Term, &parameter.name);
        self.undeclared.push(parameter.name.clone());
        self.names.parameters.insert(name.into(), parameter);
        Ok(text)
    }

    fn signal(&mut self, column: &str, reading: Reading) -> Text {
        let index = self.names.signal(column, reading);
        Text::name(Sort::Term, &self.names.signals[index].name)
    }

    /// `signal[time]`
    pub fn sample(&mut self, signal: &Name, time: &Expr, reading: Reading) -> Result<Text> {
        let now = self.signal(&signal.text, reading);

        let count = time.names().filter(|name| *name == "t").count();
        if count == 0 {
            let then = match self.term(time)? {
                time if time.source == "0" => now,
                time => Text::call(Sort::Term, "shift", &[&now, &time]),
            };
            return Ok(Text::call(Sort::Term, "initial", &[&then]));
        }

        Ok(match self.offset(time)? {
            Some(offset) => Text::call(Sort::Term, "shift", &[&now, &offset]),
            None => now,
        })
    }

    /// How long after `t` a time is. `None` is `t` itself.
    fn offset(&mut self, time: &Expr) -> Result<Option<Text>> {
        let (operator, base, added) = match &*time.ungrouped().kind {
            Kind::Name(name) if name == "t" => return Ok(None),
            Kind::Infix(operator @ (Infix::Add | Infix::Subtract), left, right)
                if !has_t(right) =>
            {
                (*operator, left, right)
            }
            Kind::Infix(Infix::Add, left, right) if !has_t(left) => (Infix::Add, right, left),
            _ => {
                let error = refusal(time.span, "a time that is not `t` plus or minus a number");
                return Err(error.hint("`shift(x, d)` is `x[t + d]`"));
            }
        };

        let added = self.term(added)?;
        Ok(Some(match (self.offset(base)?, operator) {
            (None, Infix::Add) => added,
            (None, _) => added.negated(),
            (Some(offset), Infix::Add) => offset.infix(Level::Sum, "+", &added),
            (Some(offset), _) => offset.infix(Level::Sum, "-", &added),
        }))
    }

    fn function(&mut self, function: &Name, arguments: &[Expr]) -> Result<Text> {
        let terms = arguments.iter().map(|argument| self.term(argument));
        let terms: Vec<Text> = terms.collect::<Result<_>>()?;
        let name = function.text.as_str();

        Ok(match (self.tool, name, &terms[..]) {
            (Tool::Rtamt, "pow", [x, y]) | (Tool::Breach, "power", [x, y]) => {
                x.infix(Level::Power, "^", y)
            }
            (Tool::Rtamt, "abs" | "sqrt" | "exp", [x]) => Text::call(Sort::Term, name, &[x]),
            (Tool::Rtamt, "ln", [x]) => Text::call(Sort::Term, "log", &[x]),
            (Tool::Rtamt, "log", [x, base]) => logarithm(x, base),
            (Tool::Breach, "log10", [x]) => logarithm(x, &Text::number(10.0)),
            (Tool::Breach, "log2", [x]) => logarithm(x, &Text::number(2.0)),
            (Tool::Breach, ..) if MATLAB_FUNCTIONS.contains(&(name, terms.len())) => {
                Text::call(Sort::Term, name, &Vec::from_iter(&terms))
            }
            _ => return Err(unknown_function(function, terms.len())),
        })
    }
}

pub fn arithmetic(operator: Infix) -> Option<(Level, &'static str)> {
    Some(match operator {
        Infix::Add => (Level::Sum, "+"),
        Infix::Subtract => (Level::Sum, "-"),
        Infix::Multiply => (Level::Product, "*"),
        Infix::Divide => (Level::Product, "/"),
        Infix::Power => (Level::Power, "^"),
        _ => return None,
    })
}

fn has_t(expr: &Expr) -> bool {
    expr.names().any(|name| name == "t")
}

fn logarithm(x: &Text, base: &Text) -> Text {
    let [x, base] = [x, base].map(|term| Text::call(Sort::Term, "log", &[term]));
    x.infix(Level::Product, "/", &base)
}

fn formula_as_number(span: Span) -> Diagnostic {
    refusal(span, "a formula that is used as a number")
        .hint("in a script, `if(p, 1, 0)` makes a condition a number")
}

fn unknown_function(function: &Name, arguments: usize) -> Diagnostic {
    let arguments = counted(arguments, "argument");
    let what = format!("the function `{}` of {arguments}", function.text);
    refusal(function.span, &what)
        .hint("log its value as a signal, or write it in the script by hand")
}
