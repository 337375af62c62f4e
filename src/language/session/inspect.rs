//! What a session can say about itself: types, names, and the code that it would generate.

use super::machine::Machine;
use super::{Reporter, Session, announce, builtins, showing};
use crate::base::diagnostic::{Diagnostic, Result, Severity, counted};
use crate::data::batch::Traces;
use crate::engine::codegen::Native;
use crate::engine::monitor::Question;
use crate::language::check::{self, Checker, PRIMITIVES, Signature, Type, Value};
use crate::language::syntax::ast::StatementKind;
use crate::language::syntax::{parse, quoted};
use crate::logic::{Core, Expr, Extent, Op, Search, Sort, Template, spelled};
use crate::stochastic::model::Instance;

fn signatures() -> impl Iterator<Item = &'static Signature> {
    PRIMITIVES
        .iter()
        .chain(builtins::all().map(|builtin| &builtin.signature))
}

fn type_name(value: &Value) -> String {
    match value {
        Value::Template(template) | Value::Search(Search { template, .. }) => {
            format!("template {}", check::signature(template))
        }
        Value::Term(term) if term.has_signal() => "signal".into(),
        other => other
            .noun()
            .trim_start_matches("a ")
            .trim_start_matches("an ")
            .into(),
    }
}

/// A value's type, and what it is or how large.
fn summary(value: &Value) -> String {
    let detail = match value {
        Value::Formula(flag) if matches!(flag.operands(), [signal] if matches!(signal.op(), Op::Signal(signal) if signal.word.is_none())) =>
        {
            return "bool signal".into();
        }
        Value::Term(term) if matches!(term.op(), Op::Signal(_)) => return "real signal".into(),
        Value::Term(expr) | Value::Formula(expr) => format!(" = {}", expr.definition()),
        Value::Text(text) => format!(" = {}", quoted(text)),
        Value::Object(_, object) if let Some(instance) = object.downcast_ref::<Instance>() => {
            format!(" {}", instance.summary())
        }
        Value::Object(_, object) => {
            match (object.downcast_ref::<Traces>(), showing::of_object(object)) {
                (Some(traces), _) => return counted(traces.len(), "trace"),
                (_, Some(table)) => format!(", {}", counted(table.len(), "row")),
                _ => String::new(),
            }
        }
        _ => String::new(),
    };
    type_name(value) + &detail
}

fn listing(template: &Template) -> Result<String, String> {
    if template
        .parameters
        .iter()
        .any(|parameter| parameter.sort != Sort::Number)
    {
        return Err("this template has no code until it is given its signals and formulas".into());
    }
    if template.body.has_unknown()
        || !template
            .body
            .find(|part| matches!(part.op(), Op::Input(_)))
            .is_empty()
    {
        return Err("this depends on data; name the part that does with `let` first".into());
    }
    let core = Core::new(&template.body, vec![Extent::ANY; template.parameters.len()]);
    let parameter = |op: &Op| match op {
        Op::Parameter(index, _) => template
            .parameters
            .get(*index)
            .map(|parameter| spelled(&parameter.name)),
        Op::Signal(signal) => Some(spelled(&signal.name)),
        _ => None,
    };
    let written = |expr: &Expr| expr.source(&|op| parameter(op).unwrap_or_default());
    let name = |op: &Op| match op {
        Op::Input(input) => written(&core.inputs[*input]),
        Op::Parameter(index, _) => parameter(op)
            .unwrap_or_else(|| written(&core.bounds[index - template.parameters.len()])),
        _ => String::new(),
    };
    let questions: Vec<Question> = match template.parameters.len() {
        0 => vec![Question::Robustness, Question::Verdict],
        count => Question::of_search(count),
    };
    let (plan, code) =
        Native::listing(&core, &questions, &name).map_err(|error| error.to_string())?;
    Ok(format!(
        "core formula:\n{}\n\nplan:\n{plan}\nCranelift IR:\n{code}",
        core.formula.source(&name)
    ))
}

impl Session {
    /// Checks one expression, with nothing run, and says something of its value.
    fn examine(
        &mut self,
        text: &str,
        reporter: &mut dyn Reporter,
        say: impl Fn(Value) -> Result<String, String>,
    ) -> Result<String, Severity> {
        let span = self.sources.add_text("input", text.into());
        let (statements, mut diagnostics) = parse(span.file, text);
        let mut machine = Machine::Checking;
        let mut checker = Checker::new(&mut self.sources, &mut machine, self.scope.clone());
        let said = match &statements[..] {
            [statement]
                if matches!(
                    statement.kind,
                    StatementKind::Query(_) | StatementKind::Broken(_)
                ) =>
            {
                checker.statement(statement).map(say)
            }
            _ => Some(Err("this command takes one expression".into())),
        };
        diagnostics.extend(checker.take_diagnostics());
        diagnostics.extend(
            said.clone()
                .and_then(Result::err)
                .map(|problem| Diagnostic::error(span, problem)),
        );
        let outcome = announce(&diagnostics, &self.sources, reporter);
        self.sources.truncate(span.file);
        outcome.map(|()| said.and_then(Result::ok).unwrap_or_default())
    }

    pub fn type_of(&mut self, text: &str, reporter: &mut dyn Reporter) -> Result<String, Severity> {
        self.examine(text, reporter, |value| Ok(type_name(&value) + "\n"))
    }

    pub fn listing(&mut self, text: &str, reporter: &mut dyn Reporter) -> Result<String, Severity> {
        self.examine(text, reporter, |value| match value {
            Value::Formula(body) => listing(&Template::of_formula(&body)),
            Value::Template(template) | Value::Search(Search { template, .. }) => {
                listing(&template)
            }
            other => Err(format!(
                "only a formula or a template has code, and this is {}",
                other.noun()
            )),
        })
    }

    /// A line for each name that the session has defined.
    pub fn environment(&self) -> String {
        let names = self.scope.names();
        let own = names
            .iter()
            .filter(|(_, (_, own))| *own)
            .map(|(name, (value, _))| format!("{}: {}\n", spelled(name), summary(value)));
        let imported: Vec<String> = names
            .iter()
            .filter(|(_, (_, own))| !own)
            .map(|(name, _)| spelled(name))
            .collect();
        own.chain((!imported.is_empty()).then(|| format!("imported: {}\n", imported.join(" "))))
            .collect()
    }

    /// What a name is, if the session defined it, and then what else has that name.
    pub fn describe(&self, name: &str) -> Option<String> {
        let (value, own) = *self.scope.names().get(name)?;
        let documented = super::help(name).ok();
        (own || documented.is_none()).then(|| {
            format!(
                "{}: {}\n{}",
                spelled(name),
                summary(value),
                documented
                    .map(|help| format!("\n{help}"))
                    .unwrap_or_default()
            )
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.scope
            .names()
            .into_keys()
            .map(spelled)
            .chain(signatures().map(|signature| signature.name.into()))
            .collect()
    }

    /// The arguments that a call can name.
    pub fn parameters(&self, callee: &str) -> Vec<String> {
        if let Some(instance) = self.scope.model(callee) {
            return instance
                .model
                .parameters
                .iter()
                .map(|it| spelled(&it.name))
                .collect();
        }
        match self.scope.template(callee).flatten() {
            Some(template) => template
                .parameters
                .iter()
                .map(|parameter| spelled(&parameter.name))
                .collect(),
            None => {
                let overloads = signatures().filter(|signature| signature.name == callee);
                let by_name = overloads.flat_map(|signature| {
                    signature
                        .required
                        .iter()
                        .filter(|(_, kind)| {
                            matches!(kind, Type::Count | Type::Positive | Type::Chance)
                        })
                        .chain(signature.optional)
                });
                by_name.map(|(name, _)| name.to_string()).collect()
            }
        }
    }

    /// The texts that an argument of a built-in may be, if they are few.
    pub fn choices(&self, callee: &str, argument: &str) -> Option<Vec<String>> {
        signatures()
            .filter(|signature| signature.name == callee)
            .flat_map(|signature| signature.optional)
            .find_map(|(name, kind)| match kind {
                Type::Choice(choices) if *name == argument => {
                    Some(choices.iter().map(|choice| choice.to_string()).collect())
                }
                _ => None,
            })
    }

    pub fn trace_names(&self, name: &str) -> Vec<String> {
        let Some(Some(Value::Object(_, object))) = self.scope.value(name) else {
            return Vec::new();
        };
        object
            .downcast_ref::<Traces>()
            .iter()
            .flat_map(|traces| (0..traces.len()).map(|trace| traces.name(trace)))
            .collect()
    }

    /// The columns of the traces and tables that have names.
    pub fn columns(&self) -> Vec<String> {
        let columns = |(value, _): (&Value, bool)| match value {
            Value::Object(_, object) if let Some(traces) = object.downcast_ref::<Traces>() => {
                traces.column_names()
            }
            Value::Object(_, object) if let Some(table) = showing::of_object(object) => {
                table.columns.iter().map(|(name, _)| name.clone()).collect()
            }
            _ => Vec::new(),
        };
        self.scope.names().into_values().flat_map(columns).collect()
    }
}
