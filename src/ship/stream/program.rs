//! The code for one formula: its own stream, and the probes that tell if its last verdict is pending
//! or vacuous. Any number of streams may share it.

use std::sync::Arc;

use super::lane::{Code, Timing};
use super::tail;
use super::timing::timing;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::traces::EpochUnit;
use crate::engine::campaign::triggers;
use crate::engine::export::{Cells, Loaded, Routine};
use crate::engine::stream::{Graph, Subject, Wanted};
use crate::logic::{Core, CoreFormula, CoreFormulaKind, Term};
use crate::ship::cells::{dense_operator, reads_value};
use crate::ship::export::Export;

#[derive(Clone, Copy, Debug, Default)]
pub struct StreamOptions {
    /// The time after which a value is too old to count. With `None` it is held for ever, but a
    /// regular signal that falls silent is an error.
    pub max_gap: Option<f64>,
    /// One over the shortest time between samples. With `None`, the state grows as it must.
    pub rate: Option<f64>,
    /// The resolution of time, a power of ten up to 1. With `None`, it is far below the first step.
    pub tick: Option<f64>,
}

impl StreamOptions {
    pub(in crate::ship) fn cells(self) -> Cells {
        Cells::Watched {
            max_gap: self.max_gap,
        }
    }
}

/// What `watch` knows of the rows that it passes. It has put them in order, and notices silences itself.
#[derive(Clone, Copy)]
pub struct RowFacts {
    /// The unit in which their times count from 1970, unless it was stated.
    pub epoch: Option<EpochUnit>,
    /// The length of one, if their times are dates.
    pub nanosecond: Option<f64>,
}

pub struct Program {
    pub export: Export,
    pub options: StreamOptions,
    pub rows: Option<RowFacts>,
    pub columns: Vec<Column>,
    pub own: Code,
    pub probes: Vec<Probe>,
}

/// What is known of one signal.
pub struct Column {
    /// As the script reads.
    pub name: String,
    /// The operator that needs a value in every sample, if one does.
    pub operator: Option<&'static str>,
    /// Whether anything but `age` reads it, which is the way to ask about silences.
    pub needs_value: bool,
}

/// Another formula on the same samples, of which only the last verdict is wanted.
pub struct Probe {
    pub purpose: Purpose,
    pub code: Code,
    /// Whether it can differ from the formula's own verdict only where a signal is unknown.
    pub rests_on_gaps: bool,
    /// The horizon of the last rows, if they are all that it needs while every signal is known.
    pub tail: Option<f64>,
}

pub enum Purpose {
    /// A trace shows this verdict if it lasts for `min_duration`, and the probe holds on it.
    Showing { verdict: bool, min_duration: f64 },
    /// The probe holds if a trigger ever does. This is what to say if not.
    Trigger(Arc<str>),
}

impl Program {
    /// The export must be of a formula, and have been made with the options' cells.
    pub fn new(
        context: &Context,
        export: Export,
        options: StreamOptions,
        rows: Option<RowFacts>,
    ) -> Result<Self> {
        if let Some(cause) = export.unstreamed {
            return Err(cause);
        }
        let core = &export.routine.formulas[0];

        let mut probes = Vec::new();
        // Which verdict will be asked about is not known until the end, so both are followed.
        for verdict in [true, false] {
            if core.may_be_pending(verdict) {
                probes.push(Probe::showing(context, &export, verdict)?);
            }
        }

        let columns = export.routine.signals.iter().map(|signal| Column {
            name: signal.reading(),
            operator: dense_operator(core, signal, options.cells()),
            needs_value: reads_value(core, signal),
        });
        // A watch is in a hurry only for what fails.
        let urgent: &[bool] = if rows.is_some() {
            &[false]
        } else {
            &[false, true]
        };
        let loaded = compile(context, &export.routine, export.span)?;
        Ok(Self {
            columns: columns.collect(),
            own: Code::new(loaded, timing(&export.routine, urgent), has_lines(core)),
            probes,
            export,
            options,
            rows,
        })
    }

    /// The same for a requirement, whose streams also tell if it is vacuous.
    pub fn with_triggers(mut self, context: &Context) -> Result<Self> {
        for trigger in triggers(self.core()) {
            let purpose = Purpose::Trigger(trigger.vacuity);
            let probe = Probe::new(context, &self.export, trigger.core, purpose)?;
            self.probes.push(probe);
        }
        Ok(self)
    }

    pub fn core(&self) -> &Core {
        &self.export.routine.formulas[0]
    }
}

fn has_lines(core: &Core) -> bool {
    core.formula().slopes() || core.inputs().iter().any(Term::has_line)
}

impl Probe {
    fn new(context: &Context, export: &Export, core: Core, purpose: Purpose) -> Result<Self> {
        let own = &export.routine;
        let has_lines = has_lines(&core);
        let routine = Routine {
            symbol: own.symbol.clone(),
            signals: own.signals.clone(),
            stream: Some(Graph::new(&core, &own.signals, own.cells, Wanted::Verdict)?),
            formulas: vec![core],
            search: None,
            ..*own
        };

        let loaded = compile(context, &routine, export.span)?;
        let code = Code::new(loaded, Timing::InOrder, has_lines);
        Ok(Self {
            purpose,
            code,
            rests_on_gaps: false,
            tail: None,
        })
    }

    fn showing(context: &Context, export: &Export, verdict: bool) -> Result<Self> {
        let mut core = export.routine.formulas[0].showing(verdict);
        let mut min_duration = 0.0;
        if export.quantifier().is_some() {
            core = core.with_formula(without_outer_cuts(core.formula(), &mut min_duration));
        }

        let purpose = Purpose::Showing {
            verdict,
            min_duration,
        };
        let subject = Subject::of(&core)?.body;
        let mut probe = Self::new(context, export, core, purpose)?;

        let known = Core::new(export.routine.formulas[0].source(), Vec::new());
        let reads_only_signals = known.inputs().iter().all(|it| it.as_signal().is_some());
        probe.rests_on_gaps = reads_only_signals && !known.may_be_pending(verdict);
        probe.tail = tail::horizon(&known, &subject).filter(|_| verdict);
        Ok(probe)
    }

    /// Whether it matters if the formula has some verdict.
    pub fn bears_on(&self, holds: bool) -> bool {
        match self.purpose {
            Purpose::Showing { verdict, .. } => verdict == holds,
            Purpose::Trigger(_) => holds,
        }
    }
}

fn compile(context: &Context, routine: &Routine, span: Span) -> Result<Loaded> {
    Loaded::new(context, routine).map_err(|error| {
        error.diagnostic(|reason| {
            let message = format!("this formula cannot be compiled for this machine: {reason}");
            Diagnostic::error(span, message)
        })
    })
}

/// An outer window is cut just if the samples end before it does. Telling that from their duration
/// leaves it the outer operator, which needs no memory however long it is.
fn without_outer_cuts(formula: &CoreFormula, min_duration: &mut f64) -> CoreFormula {
    use CoreFormulaKind::*;
    match formula.kind() {
        And(rest, cut) | Or(rest, cut) if let Some(length) = cut_length(cut) => {
            *min_duration = min_duration.max(length);
            without_outer_cuts(rest, min_duration)
        }
        // This is how `Formula::negation` ends.
        Or(rest, last) if *last.kind() == Truth(false) => without_outer_cuts(rest, min_duration),
        Not(_) | And(..) | Or(..) => {
            formula.map_formulas(|operand| without_outer_cuts(operand, min_duration))
        }
        _ => formula.clone(),
    }
}

fn cut_length(formula: &CoreFormula) -> Option<f64> {
    match formula.kind() {
        CoreFormulaKind::Not(operand) => cut_length(operand),
        CoreFormulaKind::Cut(length) => length.literal(),
        _ => None,
    }
}
