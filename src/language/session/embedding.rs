//! A session inside another program, which gives and takes values and not text.

use std::path::Path;

use super::state::Session;
use crate::base::diagnostic::{Diagnostic, Result, Severity, Sources};
use crate::language::build::{WELL_TYPED, define};
use crate::language::check::check_expression;
use crate::language::host::{Input, Reporter};
use crate::language::program::Operand;
use crate::language::signature::Expected;
#[cfg(feature = "python")]
use crate::language::value::Printed;
use crate::language::value::Value;
use crate::logic::{Formula, Requirement, Search, spelled};

impl Session {
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.scope.value(name)?.as_ref()?.as_constant()
    }

    /// Every requirement so far, in the order of their declarations.
    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        let declared = self.scope.requirements.iter();
        declared.filter_map(|each| match each.binding.as_ref()?.as_constant()? {
            Value::Requirement(requirement) => Some(&**requirement),
            _ => None,
        })
    }

    /// Gives a name to a value, as a `let` would. It counts as an input.
    ///
    /// A span in the value must point into this session's sources, or be `Span::default()`.
    pub fn bind(&mut self, name: &str, value: impl Into<Value>) {
        // No text could make the value again, so a transcript says where it came from.
        let note = format!("# {} is given by the program", spelled(name));
        let file = self.sources.add(self.input(&note, Path::new("")));
        self.transcript.inputs.push(file);

        let value = define(&value.into(), name);
        self.scope.own.define(name, Some(Operand::Constant(value)));
        self.previous_scope = None;
    }

    /// What a query would print.
    #[cfg(feature = "python")]
    pub fn printed(&self, value: &Value) -> Result<Printed> {
        Printed::of(value, &self.context, &self.sources)
    }

    /// The clusters in the text of a `.clusters` file, or what is wrong with it.
    #[cfg(feature = "python")]
    pub fn open_clusters(&mut self, text: &str) -> Result<crate::mining::Clusters, String> {
        crate::language::check::clusters_in(text, "<saved clusters>", &mut self.sources)
    }

    /// Has other processes make the runs of models from here on, or no longer.
    #[cfg(feature = "python")]
    pub fn set_crew(
        &mut self,
        crew: Option<std::sync::Arc<dyn crate::stochastic::simulation::Crew>>,
    ) {
        self.crew = crew;
    }

    /// Keeps the session from writing over files that the program has loaded for it.
    pub fn note_loaded(&mut self, folder: &Path, pattern: &str) {
        self.inputs.note_loaded(folder, pattern);
    }

    /// The value of one expression, which is not printed and does not become `_`.
    pub fn evaluate(&mut self, text: &str, reporter: &mut dyn Reporter) -> Result<Value, Severity> {
        self.evaluate_as(text, None, reporter)
    }

    pub fn formula(
        &mut self,
        text: &str,
        reporter: &mut dyn Reporter,
    ) -> Result<Formula, Severity> {
        match self.evaluate_as(text, Some((Expected::Formula, "`monitor`")), reporter)? {
            Value::Formula(formula) => Ok(formula),
            _ => unreachable!("{WELL_TYPED}"),
        }
    }

    /// The formula that some text stands for or, with no text, every requirement. There is at least one.
    pub fn formula_or_requirements(
        &mut self,
        text: Option<&str>,
        reporter: &mut dyn Reporter,
    ) -> Result<Vec<Requirement>, Severity> {
        if let Some(text) = text {
            let formula = self.formula(text, reporter)?;
            return Ok(vec![Requirement {
                name: text.trim().into(),
                text: String::new(),
                span: formula.span(),
                formula,
            }]);
        }

        let requirements: Vec<Requirement> = self.requirements().cloned().collect();
        if requirements.is_empty() {
            let error =
                Diagnostic::unplaced("the script has no requirement, and no formula is given");
            reporter.diagnostic(&error, &self.sources);
            return Err(error.severity);
        }
        Ok(requirements)
    }

    /// Takes what `project` does after its traces: a template, perhaps with an order, or a list of them.
    pub fn searches(
        &mut self,
        text: &str,
        reporter: &mut dyn Reporter,
    ) -> Result<Vec<Search>, Severity> {
        let place = (Expected::Searches, "the `template` of `project`");
        let Value::List(items) = self.evaluate_as(text, Some(place), reporter)? else {
            unreachable!("{WELL_TYPED}");
        };

        let searches = items.into_iter().map(|item| match item.value {
            Value::Search(search) => search,
            _ => unreachable!("{WELL_TYPED}"),
        });
        Ok(searches.collect())
    }

    fn evaluate_as(
        &mut self,
        text: &str,
        place: Option<(Expected, &str)>,
        reporter: &mut dyn Reporter,
    ) -> Result<Value, Severity> {
        // The text is kept, since the value's spans point into it.
        let file = self.sources.add(self.input(text, Path::new("")));
        let scope = self.scope.clone();
        let checked = check_expression(file, place, self.environment_with(scope));

        let outcome = self.execute(checked, Input::Text, &mut WithoutResults(reporter));
        let outcome = outcome.inspect_err(|_| self.sources.truncate(file))?;
        Ok(outcome.last.unwrap_or(Value::Nothing))
    }
}

struct WithoutResults<'a>(&'a mut dyn Reporter);

impl Reporter for WithoutResults<'_> {
    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        self.0.diagnostic(diagnostic, sources);
    }

    fn wants_results(&self) -> bool {
        false
    }

    fn busy(&mut self, is_busy: bool) {
        self.0.busy(is_busy);
    }

    fn progress(&mut self, done: usize, total: usize) {
        self.0.progress(done, total);
    }
}
