//! The ways in: a script, one expression, and a file of templates.

use std::path::PathBuf;
use std::sync::Arc;

use super::checker::{Checker, Environment};
use super::index::Index;
use crate::base::diagnostic::{Diagnostic, Result, Severity, SourceFile, Sources, Span};
use crate::language::host::Disk;
use crate::language::program::{Export, Operand, Output, Program, Scope, Statement};
use crate::language::signature::Expected;
use crate::language::syntax::ast::{self, StatementKind};
use crate::language::syntax::{Parsed, parse};
use crate::language::value::{Type, Value};
use crate::logic::Template;
use crate::mining::Clusters;

/// All that checking has found. There may be types and templates even if there are errors.
pub struct Checked {
    /// `None` if there is an error.
    pub program: Option<Program>,
    pub diagnostics: Vec<Diagnostic>,
    /// One for each statement that has a value and no error.
    pub values: Vec<Known>,
    pub index: Index,
}

/// What is known of a statement's value before the run.
pub struct Known {
    pub is_template_declaration: bool,
    pub ty: Type,
    /// A number that is measured is `TermKind::Unknown` in it. An opaque type has none.
    pub outline: Option<Value>,
}

impl Checked {
    /// The templates that `template` statements declare, in order.
    pub fn templates(&self) -> impl Iterator<Item = &Arc<Template>> {
        self.values.iter().filter_map(|known| match &known.outline {
            Some(Value::Template(template)) if known.is_template_declaration => Some(template),
            _ => None,
        })
    }
}

/// Checks one of the sources. Its diagnostics come in the order of their places, imports first.
///
/// `known_error` is one that the caller has found in it already.
pub fn check_script(
    file: usize,
    known_error: Option<Diagnostic>,
    environment: Environment,
) -> Checked {
    let mut parsed = parse(file, &environment.sources.file(file).text);
    parsed.errors.splice(0..0, known_error);
    check_parsed(file, &parsed, environment)
}

/// The same, for a caller that has parsed the file.
pub fn check_parsed(file: usize, parsed: &Parsed, environment: Environment) -> Checked {
    let mut script = Script::new(environment);
    for error in &parsed.errors {
        script.checker.note(error.clone());
    }
    for statement in &parsed.statements {
        script.statement(statement);
    }

    // The parser found its errors first, but a reader goes down the file.
    let mut checked = script.finish();
    checked.diagnostics.sort_by_key(|diagnostic| {
        let first = diagnostic.labels.first();
        first.map(|(span, _)| (span.file == file, span.file, span.start))
    });
    checked
}

/// Checks one of the sources as a single expression, whose program defines no name.
///
/// If it stands in some `place`, it is converted to what is expected there.
pub fn check_expression(
    file: usize,
    place: Option<(Expected, &str)>,
    environment: Environment,
) -> Checked {
    let mut script = Script::new(environment);
    let statements = script.checker.parse(file);
    let kinds: Vec<&StatementKind> = statements.iter().map(|each| &each.kind).collect();

    match kinds[..] {
        [StatementKind::Query(expr)] => {
            let value = match place {
                Some((expected, place)) => script.checker.typed(expr, expected, place),
                None => script.checker.expression(expr),
            };
            script.add(&statements[0], value);
        }
        // The parser has said what is wrong with it.
        [StatementKind::Broken(_)] => {}
        _ => {
            let span = Span {
                file,
                start: 0,
                end: script.checker.sources.file(file).text.len(),
            };
            let error = Diagnostic::error(span, "this command takes one expression");
            script.checker.note(error);
        }
    }
    script.finish()
}

/// The templates of some text that only declares signals and templates, as a saved file holds it.
fn templates_in(file: SourceFile, sources: &mut Sources) -> Result<Vec<Template>> {
    let file = sources.add(file);
    let mut disk = Disk;
    let mut script = Script::new(Environment {
        sources,
        reader: &mut disk,
        // Opening a file must never run anything.
        builtins: &[],
        scope: Scope::default(),
    });

    let statements = script.checker.parse(file);
    let (declarations, others): (Vec<_>, Vec<_>) = statements.iter().partition(|statement| {
        matches!(
            statement.kind,
            StatementKind::Signals { .. } | StatementKind::Template { .. }
        )
    });
    if let Some(other) = others.first() {
        let error = Diagnostic::error(other.span, "only signals and templates can stand here");
        script.checker.note(error);
    }
    for statement in declarations {
        script.statement(statement);
    }

    let checked = script.finish();
    let mut diagnostics = checked.diagnostics.iter();
    match diagnostics.find(|diagnostic| diagnostic.severity != Severity::Warning) {
        Some(error) => Err(error.clone()),
        None => Ok(checked.templates().map(|each| (**each).clone()).collect()),
    }
}

/// The outermost file, whose queries print and whose exports count.
struct Script<'a> {
    checker: Checker<'a>,
    statements: Vec<Statement>,
    exports: Vec<Export<Operand>>,
    values: Vec<Known>,
}

impl<'a> Script<'a> {
    fn new(environment: Environment<'a>) -> Self {
        Self {
            checker: Checker::new(environment),
            statements: Vec::new(),
            exports: Vec::new(),
            values: Vec::new(),
        }
    }

    fn statement(&mut self, statement: &ast::Statement) {
        let value = self.checker.statement(statement);
        self.add(statement, value);

        // What is exported is the value at this line, even if the name is defined again.
        if let StatementKind::Export(names) = &statement.kind {
            for name in names {
                if let Some(Some(value)) = self.checker.scope.value(&name.text) {
                    self.exports.push(Export {
                        name: name.clone(),
                        value: value.clone(),
                    });
                }
            }
        }
    }

    /// Ends a statement of the program, with the steps that have been added since the last.
    fn add(&mut self, statement: &ast::Statement, value: Option<Operand>) {
        if let Some(value) = &value {
            self.values.push(Known {
                is_template_declaration: matches!(statement.kind, StatementKind::Template { .. }),
                ty: value.ty(),
                outline: self.checker.outline(value),
            });
        }

        let title = match &statement.kind {
            StatementKind::Query(query) => Some(self.checker.sources.text(query.span).into()),
            StatementKind::Experiment { name, .. } => Some(name.text.clone()),
            _ => None,
        };
        let output = title
            .zip(value)
            .map(|(title, value)| Output { title, value });

        self.statements.push(Statement {
            steps: std::mem::take(&mut self.checker.steps),
            output,
        });
    }

    fn finish(self) -> Checked {
        let mut index = self.checker.index;
        index.in_reach = self.checker.scope.places().collect();

        let program = Program {
            statements: self.statements,
            scope: self.checker.scope,
            exports: self.exports,
            model_paths: self.checker.model_paths,
        };

        Checked {
            // After an error some steps lack their operands, so they must never run.
            program: (self.checker.error_count == 0).then_some(program),
            diagnostics: self.checker.diagnostics,
            values: self.values,
            index,
        }
    }
}

/// The clusters in the text of a `.clusters` file, or what is wrong with it.
pub fn clusters_in(text: &str, path: &str, sources: &mut Sources) -> Result<Clusters, String> {
    // The file holds each template as a script: its signals, and then its declaration.
    Clusters::from_json(text, |source| {
        let file = SourceFile {
            name: path.into(),
            folder: PathBuf::new(),
            text: source.into(),
        };
        let mut templates = templates_in(file, sources).map_err(|error| error.message)?;
        templates.pop().ok_or_else(|| "it is empty".into())
    })
}
