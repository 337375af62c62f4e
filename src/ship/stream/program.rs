//! The code for one formula: its own stream, and those that tell if its last verdict is pending.

use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::engine::export::{self, Cells, Loaded, Routine, Status};
use crate::engine::stream::{Graph, Wanted};
use crate::logic::{CoreFormula, CoreFormulaKind};
use crate::ship::export::Export;

/// With no stated rate, a formula gets the greatest that adds at most this many bytes to its state.
const STATE_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct StreamOptions {
    /// The time after which a value is too old to count. With `None` it is held for ever, but a
    /// regular signal that falls silent is an error.
    pub max_gap: Option<f64>,
    /// One over the shortest time between samples. With `None`, as many as fit in 64 MiB.
    pub rate: Option<f64>,
    /// The resolution of time, a power of ten up to 1. With `None`, eight digits below the first step.
    pub tick: Option<f64>,
}

impl StreamOptions {
    pub(in crate::ship) fn cells(self) -> Cells {
        Cells::Watched {
            max_gap: self.max_gap,
        }
    }
}

pub struct Program {
    own: Loaded,
    pub showings: Vec<Showing>,
}

/// A trace shows this verdict if it lasts for `min_duration`, and this code holds on it.
pub struct Showing {
    pub verdict: bool,
    pub min_duration: f64,
    loaded: Loaded,
}

/// The state of a program.
pub struct Running {
    pub own: export::Stream,
    /// One for each of the program's.
    pub showings: Vec<export::Stream>,
}

impl Program {
    /// The export must have a stream.
    pub fn new(context: &Context, export: &Export) -> Result<Self> {
        let mut showings = Vec::new();
        // Which verdict will be asked about is not known until the end, so both are followed.
        for verdict in [true, false] {
            if export.routine.formulas[0].may_be_pending(verdict) {
                showings.push(Showing::new(context, export, verdict)?);
            }
        }

        let own = compile(context, &export.routine, export.span)?;
        Ok(Self { own, showings })
    }

    /// `starts` are the parameters of `Cells::Watched`.
    pub fn start(&self, starts: &[f64], rate: Option<f64>, tick: f64) -> Result<Running, Status> {
        // A high rate costs only address space, since pages that no sample reaches are never
        // touched.
        let rate = rate
            .or_else(|| self.greatest_rate(starts, tick))
            .ok_or(Status::BadRate)?;

        let own = self.own.stream(starts, rate, tick)?;
        let showings = self.showings.iter();
        let showings = showings.map(|showing| showing.loaded.stream(starts, rate, tick));
        Ok(Running {
            own,
            showings: showings.collect::<Result<_, _>>()?,
        })
    }

    fn greatest_rate(&self, starts: &[f64], tick: f64) -> Option<f64> {
        let mut rates = (-100..100).map(|power| 2f64.powi(power));

        // The room to wait for a sample is there at any rate.
        let least = self.bytes(starts, rates.next()?, tick)?;
        rates.rfind(|rate| {
            let bytes = self.bytes(starts, *rate, tick);
            bytes.is_some_and(|bytes| bytes.saturating_sub(least) <= STATE_BYTES)
        })
    }

    /// `None` if no memory would do.
    fn bytes(&self, starts: &[f64], rate: f64, tick: f64) -> Option<usize> {
        let showings = self.showings.iter().map(|showing| &showing.loaded);
        let mut total: usize = 0;

        for loaded in showings.chain([&self.own]) {
            match loaded.state_size(starts, rate, tick) {
                0 => return None,
                size => total = total.saturating_add(size),
            }
        }
        Some(total)
    }
}

impl Showing {
    fn new(context: &Context, export: &Export, verdict: bool) -> Result<Self> {
        let own = &export.routine;
        let mut core = own.formulas[0].showing(verdict);
        let mut min_duration = 0.0;
        if export.quantifier().is_some() {
            core = core.with_formula(without_outer_cuts(core.formula(), &mut min_duration));
        }

        let routine = Routine {
            symbol: own.symbol.clone(),
            signals: own.signals.clone(),
            stream: Some(Graph::new(&core, &own.signals, own.cells, Wanted::Verdict)?),
            formulas: vec![core],
            search: None,
            ..*own
        };
        Ok(Self {
            verdict,
            min_duration,
            loaded: compile(context, &routine, export.span)?,
        })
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
