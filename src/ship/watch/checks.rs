//! What a watch checks: the exported formulas of a script, and its requirements.

use std::sync::Arc;

use super::options::WatchOptions;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Severity};
use crate::data::traces::stream::RowClock;
use crate::data::traces::{ColumnRef, Reading};
use crate::logic::{Quantifier, Requirement, Signal};
use crate::ship::cells::dense_operator;
use crate::ship::export::{Export, Exportable};
use crate::ship::script::{Exported, Script};
use crate::ship::stream::{Program, RowFacts, StreamOptions};
use crate::ship::units::Unit;

/// What is to be watched, before any row has said what time counts in.
pub struct Selection {
    subjects: Vec<Subject>,
    /// Each column that is read, once for each way of reading it.
    pub sources: Vec<(ColumnRef, Reading)>,
    /// The requirements that cannot be streamed.
    pub left_out: Vec<String>,
}

struct Subject {
    exported: Exported,
    text: Option<String>,
    options: StreamOptions,
}

pub struct Checks {
    pub all: Vec<Check>,
    /// One for each of the selection's sources.
    pub columns: Vec<Column>,
    pub clock: RowClock,
    pub max_gap: Option<f64>,
}

pub struct Check {
    pub name: String,
    /// That of a requirement, which may be empty. `None` for a plain formula.
    pub text: Option<String>,
    pub program: Arc<Program>,
    /// Where each of its signals lies among the samples of a row.
    pub cells: Vec<usize>,
    pub has_outer_always: bool,
    pub has_linear_signal: bool,
}

#[derive(Clone, Default)]
pub struct Column {
    /// That of its signal. It is empty for each further reading of one signal.
    pub name: String,
    /// The checks that must not go on with an old value of it.
    pub readers: Vec<usize>,
}

impl Selection {
    /// All that cannot be watched gets a warning, or is refused.
    pub fn new(
        script: &Script,
        options: &WatchOptions,
        warn: &mut dyn FnMut(&Diagnostic),
    ) -> Result<Self> {
        let mut selection = Self {
            subjects: Vec::new(),
            sources: Vec::new(),
            left_out: Vec::new(),
        };
        for subject in subjects(script, options)? {
            selection.add(subject, warn)?;
        }

        if selection.subjects.is_empty() {
            let message =
                "the script exports no formula to watch, and has no requirement that can be";
            let hint = "add a line such as `requirement cool = G temperature < 90`";
            return Err(Diagnostic::unplaced(message).hint(hint));
        }
        Ok(selection)
    }

    fn add(&mut self, mut subject: Subject, warn: &mut dyn FnMut(&Diagnostic)) -> Result<()> {
        let Exported { name, span, .. } = &subject.exported;
        let mut export = subject.export(Unit::Pending);

        // Being ready for empty cells costs time, so only the terms that must be asked to be are.
        if subject.options.max_gap.is_none() && export.as_ref().is_ok_and(needs_every_sample) {
            subject.options.max_gap = Some(f64::INFINITY);
            export = subject.export(Unit::Pending);
        }

        if export.as_ref().is_ok_and(has_free_parts) {
            let message = format!("`{name}` is not a formula, so it is not watched");
            let hint = "give a template all its parameters, or take a cluster's `formula`, and export that";
            warn(&Diagnostic::warning(*span, message).hint(hint));
            return Ok(());
        }

        let export = match export.and_then(streamed) {
            // One requirement of many must not keep the others from being watched.
            Err(cause) if subject.text.is_some() => {
                self.left_out.push(name.clone());
                warn(&left_out(name, cause));
                return Ok(());
            }
            outcome => outcome?,
        };

        if export.quantifier().is_none() {
            let message = format!(
                "`{name}` has no outer `G` or `F`, so it is only asked about the first row's time"
            );
            let hint = "put `G` in front to check it at every time";
            warn(&Diagnostic::warning(*span, message).hint(hint));
        }

        for source in export.signals().map(Signal::source) {
            if !self.sources.contains(&source) {
                self.sources.push(source);
            }
        }
        self.subjects.push(subject);
        Ok(())
    }

    pub fn compile(
        &self,
        context: &Context,
        options: &WatchOptions,
        clock: RowClock,
    ) -> Result<Checks> {
        // Only the rows can say what a length such as `200 ms` comes to.
        let hint =
            "say what they count in, as in `--time-unit s`, or in a header such as `Time [ms]`";
        let unit = Unit::new(clock.timescale, hint);

        // Whoever gives a scale or a unit knows what the times count.
        let is_stated = options.rows.time_scale.is_some() || options.rows.time_unit.is_some();
        let facts = RowFacts {
            epoch: clock.epoch_unit().filter(|_| !is_stated),
            nanosecond: clock.nanosecond(),
        };

        let mut checks = Checks {
            all: Vec::new(),
            columns: vec![Column::default(); self.sources.len()],
            clock,
            max_gap: options.stream.max_gap,
        };
        for subject in &self.subjects {
            let export = subject.export(unit)?;
            let mut program = Program::new(context, export, subject.options, Some(facts))?;
            if subject.text.is_some() {
                program = program.with_triggers(context)?;
            }
            checks.add(subject, program, &self.sources);
        }
        Ok(checks)
    }
}

impl Subject {
    fn export(&self, unit: Unit) -> Result<Export> {
        self.exported.export("watch", self.options.cells(), unit)
    }
}

impl Checks {
    fn add(&mut self, subject: &Subject, program: Program, sources: &[(ColumnRef, Reading)]) {
        let mut cells = Vec::new();
        for (signal, own) in program.export.signals().zip(&program.columns) {
            let source = signal.source();
            cells.extend(sources.iter().position(|each| *each == source));

            // A column of words is silent for all of them at once, so the first stands for it.
            let first = sources.iter().position(|each| each.0 == source.0);
            if let Some(column) = first.map(|first| &mut self.columns[first]) {
                column.name.clone_from(&signal.name);
                column
                    .readers
                    .extend(own.needs_value.then_some(self.all.len()));
            }
        }

        self.all.push(Check {
            name: subject.exported.name.clone(),
            text: subject.text.clone(),
            cells,
            has_outer_always: program.export.quantifier() == Some(Quantifier::ForAll),
            has_linear_signal: program
                .export
                .routine
                .signals
                .iter()
                .any(|it| it.is_linear()),
            program: program.into(),
        });
    }
}

fn subjects(script: &Script, options: &WatchOptions) -> Result<Vec<Subject>> {
    let exports = script.exported.iter().filter(|export| {
        let mut requirements = script.requirements.iter();
        requirements.all(|requirement| requirement.name != export.name)
    });
    let exports = exports.map(|export| (export.clone(), None));
    let requirements = script.requirements.iter();
    let requirements = requirements.map(|it| (as_export(it), Some(it.text.clone())));

    let subjects = exports.chain(requirements).map(|(exported, text)| Subject {
        exported,
        text,
        options: options.stream,
    });
    let mut subjects: Vec<Subject> = subjects.collect();

    let names = subjects.iter().map(|it| it.exported.name.as_str());
    let mut only = options.only.iter();
    if let Some(wrong) = only.find(|wanted| names.clone().all(|name| name != *wanted)) {
        let message = format!("the script has no export or requirement `{wrong}`");
        return Err(Diagnostic::unplaced(message).choices(wrong, "it has", names));
    }

    subjects.retain(|it| options.only.is_empty() || options.only.contains(&it.exported.name));
    Ok(subjects)
}

fn as_export(requirement: &Requirement) -> Exported {
    Exported {
        name: requirement.name.clone(),
        span: requirement.span,
        value: Exportable::Formula(requirement.formula.clone()),
    }
}

fn has_free_parts(export: &Export) -> bool {
    export.routine.classifies || !export.parameters.is_empty()
}

fn streamed(export: Export) -> Result<Export> {
    match export.unstreamed {
        Some(cause) => Err(cause),
        None => Ok(export),
    }
}

fn needs_every_sample(export: &Export) -> bool {
    let routine = &export.routine;
    let mut signals = routine.signals.iter();
    signals.any(|signal| dense_operator(&routine.formulas[0], signal, routine.cells).is_some())
}

fn left_out(name: &str, mut cause: Diagnostic) -> Diagnostic {
    // The last label says where it is exported, which a requirement is not.
    cause.labels.truncate(1);
    Diagnostic {
        severity: Severity::Warning,
        message: format!("`{name}` is not watched: {}", cause.message),
        ..cause
    }
}
