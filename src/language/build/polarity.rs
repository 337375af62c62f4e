//! The errors about polarity: a written sign that is wrong, and a template that cannot be searched.

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Polarity, Search, Sort, Template, Use};

/// Whether a sign may depend on a number that only the run will give.
fn is_undecided(template: &Template) -> bool {
    let mut ranges = template
        .parameters
        .iter()
        .filter_map(|parameter| parameter.range.ends);
    template.body().has_unknown() || ranges.any(|(low, high)| low.is_nan() || high.is_nan())
}

fn uses_of(template: &Template, parameter: usize) -> Vec<Use> {
    let mut uses = template.uses();
    uses.retain(|usage| usage.parameter == parameter);
    uses
}

/// Marks each use of a parameter with the way that it pulls.
fn label_uses(mut error: Diagnostic, name: &str, uses: &[Use]) -> Diagnostic {
    for usage in uses {
        let text = match usage.pull {
            Ok(Polarity::Positive) => {
                format!("raising `{name}` here makes the formula easier to satisfy (+)")
            }
            Ok(Polarity::Negative) => {
                format!("raising `{name}` here makes the formula harder to satisfy (-)")
            }
            Err(reason) => format!("`{name}` pulls both ways here: {reason}"),
        };
        error = error.label(usage.span, text);
    }
    error
}

fn advice_to_split(name: &str) -> String {
    format!("split `{name}` in two, such as `{name}1` and `{name}2`, or give it a value")
}

/// An error for each written `+` or `-` that the body does not bear out.
pub fn contradictions(template: &Template) -> Vec<Diagnostic> {
    if template.parameters.iter().all(|it| it.declared.is_none()) {
        return Vec::new();
    }

    let polarities = template.polarities().into_iter().enumerate();
    polarities
        .filter_map(|(index, inferred)| contradiction(template, index, inferred))
        .collect()
}

fn contradiction(
    template: &Template,
    index: usize,
    inferred: Option<Polarity>,
) -> Option<Diagnostic> {
    let parameter = &template.parameters[index];
    let name = &parameter.name;
    let declared = parameter.declared?;
    let claim = format!("`{name}` is declared `{}`", declared.symbol());

    let error = match inferred {
        Some(inferred) if inferred == declared => return None,
        Some(inferred) => {
            let sign = inferred.symbol();
            let message = format!("{claim}, but its polarity is `{sign}`");
            Diagnostic::error(parameter.span, message).hint(format!("write `{sign}{name}`"))
        }
        // The run builds this template again, and decides then.
        None if is_undecided(template) => return None,
        None => {
            let message =
                format!("{claim}, but its polarity is mixed: the template is not monotone in it");
            Diagnostic::error(parameter.span, message).hint(advice_to_split(name))
        }
    };
    Some(label_uses(error, name, &uses_of(template, index)))
}

/// Refuses a search over a parameter of mixed polarity.
fn check_monotone(template: &Template, span: Span) -> Result<()> {
    // Signals and formulas are given before any search, so only numbers count.
    let mixed = template
        .polarities()
        .into_iter()
        .zip(&template.parameters)
        .position(|(polarity, parameter)| polarity.is_none() && parameter.sort == Sort::Number);
    let Some(index) = mixed.filter(|_| !is_undecided(template)) else {
        return Ok(());
    };

    let name = &template.parameters[index].name;
    let uses = uses_of(template, index);
    let body = template.body();
    let precomputed = body.find_terms(|term| term.has_memory() && term.mentions(index));
    if !precomputed.is_empty() {
        return Err(immovable(name, &uses, span));
    }

    let message = format!(
        "`{}` is not monotone in `{name}`, so `{name}` has no tightest value",
        template.name
    );

    // Splitting by use cannot help a single use that pulls both ways.
    let hint = if uses.iter().any(|usage| usage.pull.is_err()) {
        format!("give `{name}` a value, or split it in two so that each part is used one way")
    } else {
        advice_to_split(name)
    };

    let error = Diagnostic::error(span, message).label(span, "searched here");
    Err(label_uses(error, name, &uses).hint(hint))
}

/// The template may well be monotone in such a parameter, so the error does not deny that.
fn immovable(name: &str, uses: &[Use], search: Span) -> Diagnostic {
    let message = format!("a search cannot move `{name}`: its term is computed once, beforehand");
    let mut error = Diagnostic::error(search, message).label(search, "searched here");
    for usage in uses {
        if let Err(reason) = usage.pull {
            error = error.label(usage.span, reason.to_string());
        }
    }
    error.hint(format!("give `{name}` a value"))
}

pub fn check_searchable(search: &Search) -> Result<()> {
    let template = &search.template;
    let callee = &template.name;

    for parameter in &template.parameters {
        let noun = match parameter.sort {
            Sort::Number => continue,
            Sort::Signal => "signal",
            Sort::Formula => "formula",
        };
        let name = &parameter.name;
        let message = format!("`{callee}` still needs the {noun} `{name}`");
        let hint = format!("only numbers are searched over; call `{callee}({name}: ...)`");
        return Err(Diagnostic::error(search.span, message).hint(hint));
    }

    if template.parameters.is_empty() {
        let message = format!("`{callee}` has no parameter to search over");
        return Err(Diagnostic::error(search.span, message));
    }
    check_monotone(template, search.span)
}
