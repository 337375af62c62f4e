//! What a session can say about its names, and about an expression that it does not run.

use super::listing::listing;
use super::state::Session;
use crate::base::diagnostic::{Diagnostic, Result, Severity, counted};
use crate::language::build::bool_signal;
use crate::language::check::{Known, check_expression};
use crate::language::host::Reporter;
use crate::language::manual::help;
use crate::language::syntax::quoted;
use crate::language::value::{Value, type_name};
use crate::logic::{Requirement, Template, spelled};

impl Session {
    pub fn type_of(&mut self, text: &str, reporter: &mut dyn Reporter) -> Result<String, Severity> {
        self.examine(text, reporter, |known| {
            Ok(type_name(known.ty, known.outline.as_ref()) + "\n")
        })
    }

    /// The core formula, the plan and the generated code of a formula or a template.
    pub fn listing(&mut self, text: &str, reporter: &mut dyn Reporter) -> Result<String, Severity> {
        self.examine(text, reporter, |known| match &known.outline {
            Some(Value::Formula(body)) => listing(&Template::of_formula(body)),
            Some(value) if let Some(template) = value.as_template() => listing(template),
            _ => Err(format!(
                "only a formula or a template has code, and this is {}",
                known.ty.noun()
            )),
        })
    }

    /// Checks one expression, with nothing run, and says something of its value.
    fn examine(
        &mut self,
        text: &str,
        reporter: &mut dyn Reporter,
        say: impl FnOnce(&Known) -> Result<String, String>,
    ) -> Result<String, Severity> {
        let span = self.sources.add_text("input", text.into());
        let scope = self.scope.clone();
        let checked = check_expression(span.file, None, self.environment_with(scope));

        let mut diagnostics = checked.diagnostics;
        let mut said = String::new();
        match checked.values.first().map(say) {
            Some(Ok(text)) => said = text,
            Some(Err(problem)) => diagnostics.push(Diagnostic::error(span, problem)),
            None => {}
        }

        // The diagnostics quote the text, so it is forgotten only after them.
        let outcome = self.announce(&diagnostics, reporter);
        self.sources.truncate(span.file);
        outcome.map(|()| said)
    }

    /// A line for each name that the session has defined, and one for all that it has imported.
    pub fn environment(&self) -> String {
        let mut text = String::new();
        let mut imported = Vec::new();
        for (name, value) in self.scope.constants() {
            if self.is_own(name) {
                text += &self.line_for(name, value);
            } else {
                imported.push(spelled(name));
            }
        }

        if !imported.is_empty() {
            text += &format!("imported: {}\n", imported.join(" "));
        }
        text
    }

    /// What a name is, if the session defined it, and then what else has that name.
    pub fn describe(&self, name: &str) -> Option<String> {
        let line = self.line_for(name, self.value(name)?);
        match help(name) {
            Ok(help) if self.is_own(name) => Some(format!("{line}\n{help}")),
            // It is the library's template, of which the help says more.
            Ok(_) => None,
            Err(_) => Some(line),
        }
    }

    fn is_own(&self, name: &str) -> bool {
        self.scope.own.values.contains_key(name)
    }

    fn line_for(&self, name: &str, value: &Value) -> String {
        let requirement = self.requirements().find(|each| {
            each.name == name
                && matches!(value, Value::Formula(formula) if *formula == each.formula)
        });

        let summary = match requirement {
            Some(requirement) => describe_requirement(requirement),
            None => self.summary(value),
        };
        format!("{}: {summary}\n", spelled(name))
    }

    /// A value's type, and what it is or how large.
    fn summary(&self, value: &Value) -> String {
        let ty = type_name(value.ty(), Some(value));
        match value {
            Value::Formula(formula) if bool_signal(formula).is_some() => "bool signal".into(),
            Value::Term(term) if term.as_signal().is_some() => "real signal".into(),
            Value::Traces(traces) => counted(traces.len(), "trace"),
            Value::Logs(logs) => format!("traces in {}", counted(logs.file_count(), "file")),

            Value::Formula(formula) => format!("{ty} = {}", formula.definition()),
            Value::Term(term) => format!("{ty} = {}", term.definition()),
            Value::Text(text) => format!("{ty} = {}", quoted(text)),
            Value::Model(instance) => format!("{ty} {}", instance.summary()),

            // Only a cancellation can keep a table from being made, and the type is then enough.
            _ => match value.table(&self.context) {
                Ok(Some(table)) => format!("{ty}, {}", counted(table.len(), "row")),
                Ok(None) | Err(_) => ty,
            },
        }
    }
}

fn describe_requirement(requirement: &Requirement) -> String {
    let definition = requirement.formula.definition();
    match requirement.text.as_str() {
        "" => format!("requirement = {definition}"),
        text => format!("requirement = {definition}  ## {text}"),
    }
}
