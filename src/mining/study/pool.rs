//! A pool of templates, each tried on every way to give it signals.

use crate::base::diagnostic::{Diagnostic, Result, Sources, Span};
use crate::data::batch::Traces;
use crate::engine::job::{Context, Job};
use crate::engine::search::Space;
use crate::logic::{Expr, Sort, Template, one_line, spelled};

/// Each is compiled and projected, so more would take many minutes.
const MOST_TEMPLATES: usize = 2000;

/// Every template with distinct signals in its signal parameters, in every order.
pub fn instantiate(
    pool: &[Template],
    signals: &[(Expr, Span)],
    sources: &Sources,
    span: Span,
) -> Result<Vec<Template>> {
    let mut templates = Vec::new();
    for template in pool {
        let slots: Vec<usize> = (0..template.parameters.len())
            .filter(|index| template.parameters[*index].sort == Sort::Signal)
            .collect();
        let mut choices: Vec<Vec<usize>> = vec![Vec::new()];
        for _ in &slots {
            let extend = |chosen: &Vec<usize>| {
                (0..signals.len())
                    .filter(|signal| !chosen.contains(signal))
                    .map(|signal| [&chosen[..], &[signal]].concat())
                    .collect::<Vec<_>>()
            };
            choices = choices.iter().flat_map(extend).collect();
            if templates.len() + choices.len() > MOST_TEMPLATES {
                let error = Diagnostic::error(
                    span,
                    format!(
                        "these signals and this pool make more than the limit of {MOST_TEMPLATES} templates"
                    ),
                );
                return Err(error.hint("name fewer signals, or give a smaller `pool:`"));
            }
        }
        for choice in choices {
            let (mut arguments, mut named) =
                (vec![None; template.parameters.len()], template.clone());
            for (slot, (signal, written)) in slots
                .iter()
                .zip(choice.iter().map(|signal| &signals[*signal]))
            {
                arguments[*slot] = Some(signal.clone());
                named.bound.push(format!(
                    "{}: {}",
                    spelled(&template.parameters[*slot].name),
                    one_line(sources.text(*written))
                ));
            }
            let bound = named.bind(&arguments);
            if !bound.parameters.is_empty()
                && !bound.body.is_too_large()
                && bound.polarities().iter().all(Option::is_some)
            {
                templates.push(bound);
            }
        }
    }
    // Of templates that do equally well the first is taken, so the simplest go first.
    templates.sort_by_key(|template| template.parameters.len());
    Ok(templates)
}

/// Makes each template ready to search. One that cannot be, as when its terms are NaN on these
/// traces, is left out; if none can, the first one's reason is the error.
pub fn prepare(
    context: Context,
    traces: &Traces,
    templates: &[Template],
    span: Span,
    mut progress: impl FnMut(),
) -> Result<Vec<(Space, Job)>> {
    let (mut ready, mut refusal) = (Vec::new(), None);
    for template in templates {
        match context.search(traces, template) {
            Ok(search) => ready.push(search),
            Err(error) => drop(refusal.get_or_insert(error)),
        }
        progress();
    }
    match refusal {
        _ if !ready.is_empty() => Ok(ready),
        Some(error) => Err(error),
        None => Err(Diagnostic::error(
            span,
            "no template of the pool has a parameter to search on these signals",
        )),
    }
}
