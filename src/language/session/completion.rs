//! The words that could come next, for whoever is typing into a session.

use super::state::Session;
use crate::language::builtins::SECTIONS;
use crate::language::check::callees;
use crate::language::program::Operand;
use crate::language::signature::{Expected, Signature};
use crate::language::value::Value;
use crate::logic::spelled;

fn signatures() -> impl Iterator<Item = &'static Signature> {
    callees(SECTIONS).map(|callee| callee.signature())
}

impl Session {
    /// The session's names, and those of the built-ins.
    pub fn names(&self) -> Vec<String> {
        let defined = self.scope.constants().into_keys().map(spelled);
        let builtins = signatures().map(|signature| signature.name.into());
        defined.chain(builtins).collect()
    }

    /// The arguments that a call can name.
    pub fn parameters(&self, callee: &str) -> Vec<String> {
        match self.scope.callable(callee) {
            Some(Some(Operand::Constant(Value::Model(instance)))) => {
                let parameters = instance.model.parameters.iter();
                parameters.map(|each| spelled(&each.name)).collect()
            }
            Some(Some(Operand::Constant(Value::Template(template)))) => {
                let parameters = template.parameters.iter();
                parameters.map(|each| spelled(&each.name)).collect()
            }
            _ => parameters_of_builtin(callee),
        }
    }

    /// The texts that an argument of a built-in may be, if they are few.
    pub fn choices(&self, callee: &str, argument: &str) -> Option<Vec<String>> {
        let forms = signatures().filter(|signature| signature.name == callee);
        let mut options = forms.flat_map(|signature| signature.optional);

        options.find_map(|option| match option.expected {
            Expected::Choice(words) if option.name == argument => {
                Some(words.iter().map(|word| word.to_string()).collect())
            }
            _ => None,
        })
    }

    pub fn trace_names(&self, name: &str) -> Vec<String> {
        match self.value(name) {
            Some(Value::Traces(traces)) => {
                (0..traces.len()).map(|trace| traces.name(trace)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The columns of the traces and tables that have names.
    pub fn columns(&self) -> Vec<String> {
        let mut columns = Vec::new();
        for value in self.scope.constants().into_values() {
            if let Value::Traces(traces) = value {
                columns.extend(traces.column_names());
            } else if let Ok(Some(table)) = value.table(&self.context) {
                columns.extend(table.columns.iter().map(|(name, _)| name.clone()));
            }
        }
        columns
    }
}

fn parameters_of_builtin(name: &str) -> Vec<String> {
    let mut names = Vec::new();
    for signature in signatures().filter(|signature| signature.name == name) {
        // A bare number reads better with its name, as in `kmeans(k: 3)`.
        let numbers = signature.required.iter().filter(|parameter| {
            matches!(
                parameter.expected,
                Expected::Count | Expected::Positive | Expected::Chance | Expected::Time(_)
            )
        });
        names.extend(
            numbers
                .chain(signature.optional)
                .map(|each| each.name.into()),
        );
    }
    names
}
