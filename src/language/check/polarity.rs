//! What the checker says about polarity.

use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Kind, Polarity, Search, Sort, Template, Use, spelled};

/// A sign may hang on a number that only running the script will give. It is checked again then.
fn is_undecided(template: &Template) -> bool {
    let unknown_range = template
        .parameters
        .iter()
        .filter_map(|p| p.range.ends)
        .any(|(low, high)| low.is_nan() || high.is_nan());
    template.body.has_unknown() || unknown_range
}

fn explain(mut error: Diagnostic, name: &str, uses: &[Use]) -> Diagnostic {
    for each in uses {
        let text = match each.pull {
            Ok(Polarity::Positive) => {
                format!("raising `{name}` here makes the formula easier to satisfy (+)")
            }
            Ok(Polarity::Negative) => {
                format!("raising `{name}` here makes the formula harder to satisfy (-)")
            }
            Err(reason) => format!("`{name}` pulls both ways here: {reason}"),
        };
        error = error.label(each.span, text);
    }
    error
}

fn uses_of(template: &Template, parameter: usize) -> Vec<Use> {
    template
        .uses()
        .into_iter()
        .filter(|each| each.parameter == parameter)
        .collect()
}

/// An error for each written `+` or `-` that the body does not bear out.
pub fn contradictions(template: &Template) -> Vec<Diagnostic> {
    let contradiction = |(index, inferred): (usize, Option<Polarity>)| {
        let parameter = &template.parameters[index];
        let (name, declared) = (
            &parameter.name,
            parameter
                .declared
                .filter(|declared| Some(*declared) != inferred)?,
        );
        let (found, hint) = match inferred {
            Some(inferred) => (
                format!("its polarity is `{}`", inferred.symbol()),
                format!("write `{}{name}`", inferred.symbol()),
            ),
            None if is_undecided(template) => return None,
            None => (
                "its polarity is mixed: the template is not monotone in it".into(),
                split(name),
            ),
        };
        let error = Diagnostic::error(
            parameter.span,
            format!("`{name}` is declared `{}`, but {found}", declared.symbol()),
        );
        Some(explain(error, name, &uses_of(template, index)).hint(hint))
    };
    template
        .polarities()
        .into_iter()
        .enumerate()
        .filter_map(contradiction)
        .collect()
}

fn split(name: &str) -> String {
    format!("split `{name}` in two, such as `{name}1` and `{name}2`, or give it a value")
}

/// Refuses a search over a parameter of mixed polarity.
pub fn monotone(template: &Template, span: Span) -> Result<()> {
    let mut polarities = template.polarities().into_iter().zip(&template.parameters);
    let mixed = polarities
        .position(|(polarity, parameter)| polarity.is_none() && parameter.sort == Sort::Number);
    let Some(index) = mixed.filter(|_| !is_undecided(template)) else {
        return Ok(());
    };
    let (name, uses) = (&template.parameters[index].name, uses_of(template, index));
    let message = format!(
        "`{}` is not monotone in `{name}`, so `{name}` has no tightest value",
        template.name
    );
    let hint = match uses.iter().find(|each| each.pull.is_err()) {
        Some(_) => {
            format!("give `{name}` a value, or split it in two so that each part is used one way")
        }
        None => split(name),
    };
    Err(explain(
        Diagnostic::error(span, message).label(span, "searched here"),
        name,
        &uses,
    )
    .hint(hint))
}

pub fn searchable(search: &Search) -> Result<()> {
    let template = &search.template;
    if let Some(parameter) = template
        .parameters
        .iter()
        .find(|parameter| parameter.sort != Sort::Number)
    {
        let noun = if parameter.sort == Sort::Signal {
            "signal"
        } else {
            "formula"
        };
        return Err(Diagnostic::error(
            search.span,
            format!(
                "`{}` still needs the {noun} `{}`",
                template.name, parameter.name
            ),
        )
        .hint(format!(
            "only numbers are searched over; call `{}({}: ...)`",
            template.name, parameter.name
        )));
    }
    if template.parameters.is_empty() {
        return Err(Diagnostic::error(
            search.span,
            format!("`{}` has no parameter to search over", template.name),
        ));
    }
    monotone(template, search.span)
}

/// A template's name and parameters, with the kind and polarity of each.
pub fn signature(template: &Template) -> String {
    let number = |value: f64| {
        if value.is_nan() {
            "?".into()
        } else {
            shortest(value)
        }
    };
    let describe = |(index, polarity): (usize, Option<Polarity>)| {
        let parameter = &template.parameters[index];
        let name = spelled(&parameter.name);
        let kind = match (parameter.sort, template.kind(index)) {
            (Sort::Signal, _) => return format!("{name}: signal"),
            (Sort::Formula, _) => return format!("{name}: formula"),
            (_, Kind::Time) => "time",
            (_, Kind::Value) => "value",
        };
        let head = polarity.map_or_else(
            || format!("{name}: mixed {kind}"),
            |polarity| format!("{}{name}: {kind}", polarity.symbol()),
        );
        let ends = parameter
            .range
            .ends
            .map(|(low, high)| format!(" in [{}, {}]", number(low), number(high)));
        let step = parameter
            .range
            .step
            .map(|step| format!(" by {}", number(step)));
        head + &ends.unwrap_or_default() + &step.unwrap_or_default()
    };
    let parameters: Vec<String> = template
        .polarities()
        .into_iter()
        .enumerate()
        .map(describe)
        .collect();
    format!("{}({})", spelled(&template.name), parameters.join(", "))
}
