//! Binds the arguments of a built-in to the traces that it is given, so that no built-in need do so.

use crate::base::diagnostic::Result;
use crate::data::batch::Traces;
use crate::language::program::Argument;
use crate::language::value::Value;

pub fn bind_arguments(arguments: &mut [Argument<Value>]) -> Result<()> {
    let mut values = arguments.iter().flat_map(|argument| &argument.value);
    let Some(traces) = values.find_map(traces_of).cloned() else {
        return Ok(());
    };

    let mut values = arguments
        .iter_mut()
        .flat_map(|argument| &mut argument.value);
    values.try_for_each(|value| bind(value, &traces))
}

fn traces_of(value: &Value) -> Option<&Traces> {
    match value {
        Value::Traces(traces) => Some(traces),
        Value::Points(points) => Some(&points.traces),
        Value::Clusters(clusters) => clusters.traces(),
        _ => None,
    }
}

/// A requirement is left as it is, since a test binds it to each file by itself.
fn bind(value: &mut Value, traces: &Traces) -> Result<()> {
    match value {
        Value::Term(term) => *term = traces.bind(term)?,
        Value::Formula(formula) => *formula = traces.bind(formula)?,
        Value::Template(template) => *template = traces.bind(&**template)?.into(),
        Value::Search(search) => search.template = traces.bind(&*search.template)?.into(),
        Value::List(items) => {
            for item in items {
                bind(&mut item.value, traces)?;
            }
        }
        _ => {}
    }
    Ok(())
}
