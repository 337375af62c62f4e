//! Checks a value against the type that its place asks for.

use super::{Checker, Given, Object, Type, Value, model, polarity};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span, listed};
use crate::logic::{Expr, Op, Search, Sort, Template};

impl Checker<'_> {
    /// `place` names who asks, as in "`F`" or "the `k` of `gmm`".
    pub(super) fn coerce(
        &mut self,
        value: Value,
        span: Span,
        wanted: Type,
        place: &str,
    ) -> Option<Given> {
        let item = match wanted {
            Type::Terms => Type::Term,
            Type::Several(item) => *item,
            Type::Searches => Type::Search,
            Type::Properties => Type::Property,
            Type::Pool | Type::Columns => wanted,
            _ => return self.report(coerce(value, span, wanted, place)),
        };
        let items = value.items(span);
        if items.is_empty() {
            return self.fail(Diagnostic::error(
                span,
                format!("{place} needs {}, but this list is empty", wanted.noun()),
            ));
        }
        let given: Vec<_> = items
            .into_iter()
            .map(|(value, span)| Some((self.report(coerce(value, span, item, place))?, span)))
            .collect();
        let given: Vec<(Given, Span)> = given.into_iter().collect::<Option<_>>()?;
        self.report(distinct_names(&given))?;
        Some(Given::List(given))
    }

    pub(super) fn expression_of(
        &mut self,
        value: Value,
        span: Span,
        wanted: Type,
        place: &str,
    ) -> Option<Expr> {
        if let Given::Expr(expr) = self.coerce(value, span, wanted, place)? {
            Some(expr)
        } else {
            None
        }
    }
}

fn coerce(value: Value, span: Span, wanted: Type, place: &str) -> Result<Given> {
    let mismatch = |found: &str| {
        Diagnostic::error(
            span,
            format!("{place} needs {}, but this is {found}", wanted.noun()),
        )
    };
    let is_number = |term: &Expr| !term.has_signal() && !term.has_parameter();
    let search = |search: Search| polarity::searchable(&search).map(|()| Given::Search(search));
    match (wanted, value) {
        (Type::Term, Value::Term(term)) => Ok(Given::Expr(term)),
        (Type::Signal, Value::Term(term)) if term.has_signal() => Ok(Given::Expr(term)),
        (Type::Signal, Value::Formula(flag))
            if *flag.op() == Op::Flag
                && matches!(flag[0].op(), Op::Signal(signal) if signal.word.is_none()) =>
        {
            Ok(Given::Expr(flag[0].clone()))
        }
        (Type::Signal, found @ Value::Words(_)) => Err(mismatch(found.noun())
            .hint("`if(gear == \"D\", 1, 0)` is a number with the samples of the text signal `gear`")),
        (Type::Duration, Value::Term(term)) if !term.has_signal() => Ok(Given::Expr(term)),
        (Type::Formula, Value::Formula(formula)) => Ok(Given::Expr(formula)),
        (Type::Formula, Value::Template(template)) if template.parameters.is_empty() => {
            Ok(Given::Expr(template.body.clone()))
        }
        (Type::Formula, Value::Template(template)) => Err(unbound(&template, span)),
        (Type::Formula | Type::Property, found @ Value::Term(_)) => {
            Err(mismatch(found.noun()).hint("compare it with something, as in `x > 0`"))
        }
        (Type::Term, found @ Value::Formula(_)) => Err(mismatch(found.noun())
            .hint("a bool signal or a formula stands alone, as `p` or `not p`; `if(p, 1, 0)` makes it a number")),
        (Type::Term | Type::Formula, found @ Value::Words(_)) => {
            Err(mismatch(found.noun()).hint("compare it with a word, as in `gear == \"D\"`"))
        }
        (Type::Condition, Value::Formula(formula))
            if formula.has_signal() || formula.is_temporal() =>
        {
            Err(mismatch("a formula about signals")
                .hint("say which traces must satisfy it: `assert(traces, formula)`"))
        }
        (Type::Condition, Value::Formula(formula)) => Ok(Given::Expr(formula)),
        (Type::Text | Type::Column | Type::Name, Value::Text(text)) => Ok(Given::Text(text)),
        (Type::Choice(choices), Value::Text(text)) if choices.contains(&text.as_str()) => {
            Ok(Given::Text(text))
        }
        (Type::Choice(_), Value::Text(text)) => Err(mismatch(&format!("`\"{text}\"`"))),
        (Type::Columns, Value::Renamed(column, name)) => {
            Ok(Given::Renamed(name, Box::new(coerce(*column, span, Type::Column, place)?)))
        }
        (Type::Search, Value::Search(given)) => search(given),
        (Type::Search, Value::Template(template)) => {
            search(Search { template, order: Default::default(), alias: None, span })
        }
        (Type::Search, Value::Formula(_)) => {
            Err(mismatch("a formula")
                .hint("leave a parameter free to search over, or use `monitor`"))
        }
        (Type::Pool, Value::Template(template)) => {
            match template.parameters.iter().find(|p| p.sort == Sort::Formula) {
                Some(parameter) => Err(mismatch(&format!(
                    "a template that still needs the formula `{}`",
                    parameter.name
                ))),
                None => polarity::monotone(&template, span).map(|()| Given::Template(template)),
            }
        }
        (Type::Property, Value::Formula(formula)) => Ok(Given::Template(Template::of_formula(&formula).into())),
        (Type::Property, Value::Template(template)) => model::ranged(&template, span).map(|()| Given::Template(template)),
        (Type::Model | Type::RangedModel, Value::Object(_, ref data)) if let Some(instance) = data.downcast_ref() => {
            model::runnable(instance, span, wanted == Type::RangedModel, place)?;
            Ok(Given::Object(data.clone()))
        }
        (Type::Model | Type::RangedModel, found @ Value::Object(Object::Traces, _)) => {
            Err(mismatch(found.noun()).hint("`monitor` checks a formula on traces"))
        }
        (Type::Object([Object::Traces, ..]), found @ Value::Object(Object::Model, _)) => {
            Err(mismatch(found.noun()).hint("`simulate(model, duration: ...)` gives its runs as traces"))
        }
        (Type::Object(objects), Value::Object(object, data)) if objects.contains(&object) => {
            Ok(Given::Object(data))
        }
        (_, Value::Term(term))
            if is_number(&term)
                && let Some(allowed) = numeric(wanted) =>
        {
            let number = term.decimal_value(&[]);
            if term.has_unknown() || allowed(number) {
                Ok(Given::Number(number))
            } else {
                Err(mismatch(&shortest(number)))
            }
        }
        (Type::Text | Type::Column, found @ (Value::Term(_) | Value::Formula(_))) => {
            Err(mismatch(found.noun()).hint("the name of a file or a column goes in double quotes"))
        }
        (Type::Duration, found @ Value::Term(_)) => Err(mismatch(found.noun())
            .hint("it can be arithmetic over constants and parameters, but not over signals")),
        (Type::Object([Object::Traces]), Value::Text(_)) => {
            Err(mismatch("text").hint("read the file first, with `load(\"runs.csv\")`"))
        }
        (
            Type::Object([Object::Traces]),
            found @ (Value::Formula(_) | Value::Template(_) | Value::Search(_)),
        ) => {
            Err(mismatch(found.noun())
                .hint("the traces come first, and then the formula or template"))
        }
        (Type::Object([Object::Method]), found) => {
            Err(mismatch(found.noun()).hint("write one such as `gmm(k: 3)`"))
        }
        (_, found) => Err(mismatch(found.noun())),
    }
}

fn numeric(wanted: Type) -> Option<fn(f64) -> bool> {
    fn is_index(number: f64) -> bool {
        number.fract() == 0.0 && (0.0..=9e15).contains(&number)
    }
    Some(match wanted {
        Type::Number | Type::Name => f64::is_finite,
        Type::Positive => |number| number > 0.0 && number.is_finite(),
        Type::Limit => |number| number > 0.0,
        Type::NonNegative => |number| number >= 0.0 && number.is_finite(),
        Type::Share => |number| number > 0.0 && number <= 1.0,
        Type::Chance => |number| number > 0.0 && number < 1.0,
        Type::Count | Type::Column => |number| is_index(number) && number >= 1.0,
        Type::Index => is_index,
        Type::Whole => |number| is_index(number.abs()),
        _ => return None,
    })
}

pub fn unbound(template: &Template, span: Span) -> Diagnostic {
    let names = listed(
        template.parameters.iter().map(|parameter| &parameter.name),
        "and",
    );
    let example: Vec<String> = template
        .parameters
        .iter()
        .map(|parameter| format!("{}: ...", parameter.name))
        .collect();
    Diagnostic::error(
        span,
        format!(
            "`{}` is not a formula until it has a value for {names}",
            template.name
        ),
    )
    .hint(format!("add `{}` to the call", example.join(", ")))
}

/// Templates side by side prefix their columns with their names.
fn distinct_names(given: &[(Given, Span)]) -> Result<()> {
    let searches: Vec<&Search> = given
        .iter()
        .filter_map(|(each, _)| {
            if let Given::Search(search) = each {
                Some(search)
            } else {
                None
            }
        })
        .collect();
    let name = |search: &Search| {
        search
            .alias
            .clone()
            .unwrap_or_else(|| search.template.name.clone())
    };
    for (index, search) in searches.iter().enumerate() {
        if let Some(earlier) = searches[..index]
            .iter()
            .find(|earlier| name(earlier) == name(search))
        {
            return Err(Diagnostic::error(
                search.span,
                format!(
                    "two templates would both name their columns `{}`",
                    name(search)
                ),
            )
            .label(earlier.span, "the first is here")
            .hint(
                "tell them apart with `as`, as in `[dwell(L: 2) as two, dwell(L: 3) as three]`",
            ));
        }
    }
    Ok(())
}
