//! Turns a value into what its place expects, or says why it cannot stand there.

use super::models::{check_ranged, check_runnable, refuse_length};
use super::polarity::check_searchable;
use super::templates::{search_of, searchable, without_call};
use super::terms::check_is_length;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::language::signature::Expected;
use crate::language::value::{Type, Value};
use crate::logic::{Bindable, Dimension, Formula, FormulaKind, Sort, Template, Term};

/// A place in a script, and what it expects. A list is converted an item at a time.
struct Conversion<'a> {
    expected: Expected,
    /// Who asks, as in "`F`" or "the `k` of `gmm`".
    place: &'a str,
    span: Span,
}

pub fn convert(value: &Value, expected: Expected, place: &str, span: Span) -> Result<Value> {
    let conversion = Conversion {
        expected,
        place,
        span,
    };

    match (value, expected) {
        (Value::Term(term), _) => conversion.of_term(term, value.ty()),
        (Value::Formula(formula), _) => conversion.of_formula(formula),
        (Value::Text(text), _) => conversion.of_text(text),
        (Value::Template(template), Expected::Search) => {
            let search = search_of(template, span)?;
            check_searchable(&search)?;
            Ok(Value::Search(search))
        }
        (Value::Template(template), Expected::Property | Expected::Pool) => {
            let template = searchable(template, span)?;
            conversion.check_template(&template)?;
            Ok(Value::Template(template))
        }
        (Value::Template(template), _)
            if expected == Expected::Formula || template.term().is_some() =>
        {
            convert(&without_call(template, span)?, expected, place, span)
        }

        (Value::Search(search), Expected::Search) => {
            check_searchable(search)?;
            Ok(value.clone())
        }
        (
            Value::Model(instance),
            Expected::Model | Expected::RangedModel | Expected::ModelWithActions,
        ) => {
            check_runnable(instance, expected, place, span)?;
            Ok(value.clone())
        }
        (Value::Model(instance), Expected::OneOf(types)) if types.contains(&Type::Model) => {
            if instance.model.control.is_some() {
                return Ok(value.clone());
            }
            let error = conversion.refuse("one with no policy");
            Err(error.hint("`simulate(model, duration: ...)` gives its runs as traces"))
        }
        (Value::Model(instance), Expected::PartialModel) => {
            instance.check_decided(span)?;
            Ok(value.clone())
        }
        (Value::Model(_), Expected::AnyModel)
        | (Value::RowCondition(_), Expected::RowCondition) => Ok(value.clone()),
        (Value::Renamed { column, signal }, Expected::Columns) => Ok(Value::Renamed {
            column: Box::new(convert(column, Expected::Column, place, span)?),
            signal: signal.clone(),
        }),
        _ => Err(conversion.mismatch(value.ty())),
    }
}

/// The error of a value whose type cannot stand in some place.
pub fn mismatch(found: Type, expected: Expected, place: &str, span: Span) -> Diagnostic {
    let conversion = Conversion {
        expected,
        place,
        span,
    };
    conversion.mismatch(found)
}

impl Conversion<'_> {
    fn of_term(&self, term: &Term, ty: Type) -> Result<Value> {
        match (self.expected, ty) {
            (Expected::Term | Expected::Observable, _)
            | (Expected::Signal, Type::Signal)
            | (Expected::Duration, Type::Number | Type::Parameter) => Ok(Value::Term(term.clone())),
            (Expected::Measurable, _) => {
                refuse_length(term.first_length())?;
                Ok(Value::Term(term.clone()))
            }
            (_, Type::Number) => self.of_number(term),
            _ => Err(self.mismatch(ty)),
        }
    }

    fn of_number(&self, term: &Term) -> Result<Value> {
        let number = term.decimal_value(&[]);
        match self.expected.takes_number(number) {
            None => Err(self.mismatch(Type::Number)),
            Some(_) if term.has_length() && term.dimension() != Dimension::NUMBER => {
                self.of_length(term, number)
            }
            // The run converts it again, once it is known.
            Some(_) if term.has_unknown() => Ok(Value::Term(term.clone())),
            // A literal, so that a built-in gets `0.1 + 0.2` as the decimal 0.3.
            Some(true) => Ok(Value::Term(Term::number(number, self.span))),
            Some(false) => Err(self.refuse(&shortest(number))),
        }
    }

    /// It stays a length, since what it comes to depends on the traces.
    fn of_length(&self, term: &Term, seconds: f64) -> Result<Value> {
        if !matches!(self.expected, Expected::Time(_)) {
            let hint =
                "a unit stands where a length of time on traces does; a model's time has none";
            return Err(self.refuse("a length of time").hint(hint));
        }
        check_is_length(term)?;
        if term.dimension().with(Dimension::TIME) != Dimension::TIME {
            let error = self.refuse("neither a plain number nor a length of time");
            return Err(error.hint("give each part of a sum its unit, as in `1 s + 200 ms`"));
        }

        if term.has_unknown() || self.expected.takes_number(seconds) == Some(true) {
            Ok(Value::Term(term.clone()))
        } else {
            Err(self.refuse(&term.reading()))
        }
    }

    fn of_formula(&self, formula: &Formula) -> Result<Value> {
        match self.expected {
            Expected::Condition if formula.has_signal() || formula.is_temporal() => Err(self
                .refuse("a formula about signals")
                .hint("say which traces must satisfy it: `assert(traces, formula)`")),
            Expected::Condition if formula.has_mixed_comparison() => Err(self
                .refuse("a comparison of a length of time with a plain number")
                .hint(
                    "a result is a plain number in its traces' own unit, so compare it with one",
                )),
            Expected::Formula | Expected::Condition => Ok(Value::Formula(formula.clone())),
            // A formula is a template with no ranges, so that a query on a model has one case.
            Expected::Property => Ok(Template::of_formula(formula).into()),
            // `age(b)` asks when a `bool` signal was sampled, and not whether it holds.
            Expected::Signal if let Some(signal) = bool_signal(formula) => {
                Ok(Value::Term(signal.clone()))
            }
            Expected::Observable if let FormulaKind::Flag(signal) = formula.kind() => {
                Ok(Value::Term(signal.clone()))
            }
            Expected::Measurable if formula.is_temporal() => Err(self
                .refuse("a formula with a temporal operator")
                .hint("`probability` gives the share of the runs that satisfy it")),
            Expected::Measurable => {
                let [zero, one] = [0.0, 1.0].map(|value| Term::number(value, self.span));
                self.of_term(&Term::choice(formula, &one, &zero), Type::Signal)
            }
            _ => Err(self.mismatch(Type::Formula)),
        }
    }

    fn of_text(&self, text: &str) -> Result<Value> {
        match self.expected {
            Expected::Choice(words) if !words.contains(&text) => {
                Err(self.refuse(&format!("`\"{text}\"`")))
            }
            expected if expected.takes_text() => Ok(Value::Text(text.into())),
            _ => Err(self.mismatch(Type::Text)),
        }
    }

    fn check_template(&self, template: &Template) -> Result<()> {
        match self.expected {
            Expected::Property => check_ranged(template, self.span),
            Expected::Pool => {
                // A pool's templates are tried on each signal, but nothing supplies formulas.
                let mut parameters = template.parameters.iter();
                match parameters.find(|parameter| parameter.sort == Sort::Formula) {
                    Some(parameter) => Err(self.refuse(&format!(
                        "a template that still needs the formula `{}`",
                        parameter.name
                    ))),
                    None => Ok(()),
                }
            }
            _ => Err(self.mismatch(Type::Template)),
        }
    }

    fn refuse(&self, found: &str) -> Diagnostic {
        let expected = self.expected.noun();
        let message = format!("{} needs {expected}, but this is {found}", self.place);
        Diagnostic::error(self.span, message)
    }

    fn mismatch(&self, found: Type) -> Diagnostic {
        let error = self.refuse(found.noun());
        match hint_for(self.expected, found) {
            Some(hint) => error.hint(hint),
            None => error,
        }
    }
}

/// The signal that a formula is, if it is nothing more than a declared `bool` one.
pub fn bool_signal(formula: &Formula) -> Option<&Term> {
    let FormulaKind::Flag(term) = formula.kind() else {
        return None;
    };
    // `gear == "D"` is a flag too, but nobody declared it.
    term.as_signal()?.word.is_none().then_some(term)
}

/// What the writer of a likely mismatch probably meant.
fn hint_for(expected: Expected, found: Type) -> Option<&'static str> {
    const TRACES: Expected = Expected::OneOf(&[Type::Traces]);

    Some(match (expected, found) {
        (Expected::Signal, Type::Words) => {
            "`if(gear == \"D\", 1, 0)` is a number with the samples of the text signal `gear`"
        }
        (Expected::Formula | Expected::Property, _) if found.is_term() => {
            "compare it with something, as in `x > 0`"
        }
        (Expected::Term, Type::Formula) => {
            "a bool signal or a formula stands alone, as `p` or `not p`; `if(p, 1, 0)` makes it a number"
        }
        (Expected::Observable, Type::Formula) => "`if(p, 1, 0)` makes a condition a signal",
        (Expected::Term | Expected::Observable | Expected::Formula, Type::Words) => {
            "compare it with a word, as in `gear == \"D\"`"
        }
        (Expected::Search, Type::Formula) => {
            "leave a parameter free to search over, or use `monitor`"
        }
        (Expected::Text | Expected::Column, _) if found.is_term() || found == Type::Formula => {
            "the name of a file or a column goes in double quotes"
        }
        (Expected::Duration, Type::Signal) => {
            "it can be arithmetic over constants and parameters, but not over signals"
        }

        (Expected::Model | Expected::RangedModel, Type::Traces) => {
            "`monitor` checks a formula on traces"
        }
        // Only where traces come first among the types: elsewhere they are not the likely intent.
        (Expected::OneOf([Type::Traces, ..]), Type::Model) => {
            "`simulate(model, duration: ...)` gives its runs as traces"
        }
        (TRACES, Type::Text) => "read the file first, with `load(\"runs.csv\")`",
        (TRACES, Type::Formula | Type::Template | Type::Search) => {
            "the traces come first, and then the formula or template"
        }
        (Expected::OneOf([Type::Method]), _) => "write one such as `gmm(k: 3)`",
        _ => return None,
    })
}
