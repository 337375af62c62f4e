//! Reads rows, hands each to every formula, and prints what they find.

use std::io::{self, BufRead, Write};
use std::ops::ControlFlow;

use super::event::{Event, Style};
use super::hints::hint;
use super::watcher::Watcher;
use crate::base::context::Context;
use crate::base::decimal::Decimal;
use crate::base::diagnostic::{Diagnostic, Result, Severity, Span, listed};
use crate::data::traces::{LoadOptions, RowStream};
use crate::logic::{SPAN_DIGITS, Signal};
use crate::ship::export::Export;
use crate::ship::script::{Exported, Script};
use crate::ship::stream::{Sample, Stream, StreamError, StreamOptions};
use crate::ship::units::Unit;

pub struct WatchOptions {
    /// Where the rows have their time.
    pub rows: LoadOptions,
    pub stream: StreamOptions,
    pub style: Style,
}

/// A script's formulas, compiled, and an input whose header has been read.
pub struct Watch<R> {
    context: Context,
    options: WatchOptions,
    rows: RowStream<R>,
    /// The number of cells that all the formulas together read from a row.
    width: usize,
    watchers: Vec<Watcher>,
    has_warned_of_rounding: bool,
}

impl<R: BufRead> Watch<R> {
    pub fn open(
        context: &Context,
        script: &Script,
        options: WatchOptions,
        input: R,
        warn: &mut dyn FnMut(&Diagnostic),
    ) -> Result<Self> {
        // What can be refused is, before any row is waited for.
        let formulas = formulas(script, options.stream, warn)?;
        // A column that two formulas read is read twice, so that each gets a slice of its own.
        let signals = formulas.iter().flat_map(|(_, export)| export.signals());
        let columns: Vec<_> = signals.map(Signal::source).collect();
        let rows = RowStream::open(context, input, &options.rows, &columns)?;

        // Only the rows can say what a length such as `200 ms` comes to.
        let hint =
            "say what they count in, as in `--time-unit s`, or in a header such as `Time [ms]`";
        let unit = Unit::new(rows.timescale(), hint);
        let mut watchers = Vec::new();
        let mut first_cell = 0;
        for (exported, _) in formulas {
            let export = exported.export("watch", options.stream.cells(), unit)?;
            let stream = Stream::of_export(context, export, options.stream)?;
            let width = stream.signals().count();
            watchers.push(Watcher::new(stream, first_cell));
            first_cell += width;
        }

        Ok(Self {
            context: context.clone(),
            rows,
            options,
            width: columns.len(),
            watchers,
            has_warned_of_rounding: false,
        })
    }

    /// Goes on until the rows end, and fails if they violate a formula. Cancelling the context ends
    /// the rows, so the last verdicts are still given.
    pub fn run(mut self, mut out: impl Write, warn: &mut dyn FnMut(&Diagnostic)) -> Result<()> {
        let mut cells = vec![0.0; self.width];
        // The first row shows whether the clock counts from 1970.
        let mut time = self.read(&mut cells)?;

        // Whoever gives a scale or a unit knows what the times count.
        let LoadOptions {
            time_scale,
            time_unit,
            ..
        } = self.options.rows;
        if let (Some(unit), None, None) = (self.rows.epoch_unit(), time_scale, time_unit) {
            for watcher in &mut self.watchers {
                watcher.stream.set_epoch(unit);
            }
        }

        loop {
            let row = time.map(|time| Sample {
                time: time.to_f64(),
                values: &cells,
                number: self.rows.line(),
                last_place: last_place(time),
            });

            if self.step(row, &mut out, warn)?.is_break() || row.is_none() {
                return self.outcome();
            }
            time = self.read(&mut cells)?;
        }
    }

    /// Fills in the next row's cells, and gives its time since the first.
    fn read(&mut self, cells: &mut [f64]) -> Result<Option<Decimal>> {
        let time = self.rows.read(cells);

        // A writer that was interrupted too may have left half a row.
        if self.context.is_cancelled() {
            return Ok(None);
        }
        Ok(time?)
    }

    /// Gives every formula a row, or else the end. It breaks if nobody reads the output any more.
    fn step(
        &mut self,
        row: Option<Sample>,
        out: &mut impl Write,
        warn: &mut dyn FnMut(&Diagnostic),
    ) -> Result<ControlFlow<()>> {
        let mut flow = ControlFlow::Continue(());

        for index in 0..self.watchers.len() {
            let mut events = Vec::new();
            let outcome = match row {
                Some(row) => self.watchers[index].take(row, &mut events),
                None => self.watchers[index].finish(&mut events),
            };

            // What was settled before an error still stands, so it is printed first.
            let stream = &self.watchers[index].stream;
            match self.print(&stream.export().name, &events, out) {
                Ok(()) => {}
                // A reader that has seen enough, such as `head`, ends the watch.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                    flow = ControlFlow::Break(())
                }
                Err(error) => return Err(Diagnostic::unplaced(format!("cannot write: {error}"))),
            }
            outcome.map_err(|error| self.diagnosis(stream.export().span, &error))?;

            // The formulas share their rows, so one warning serves them all.
            if let Some(line) = stream
                .first_rounded()
                .filter(|_| !self.has_warned_of_rounding)
            {
                warn(&self.rounding_warning(line));
                self.has_warned_of_rounding = true;
            }
        }
        Ok(flow)
    }

    fn print(&self, formula: &str, events: &[Event], out: &mut impl Write) -> io::Result<()> {
        for event in events {
            let event = event.on_clock(|time| self.rows.on_own_clock(time));
            writeln!(out, "{}", event.line(formula, self.options.style))?;
        }
        Ok(())
    }

    fn diagnosis(&self, formula: Span, error: &StreamError) -> Diagnostic {
        let problem = error.fault.problem(|time| self.rows.on_own_clock(time));
        let message = self.rows.error_at(error.sample, problem).message;
        Diagnostic {
            hint: hint(&error.fault),
            ..Diagnostic::error(formula, message)
        }
    }

    fn rounding_warning(&self, line: usize) -> Diagnostic {
        let problem = "this time lies between two ticks, and is rounded to one";
        let warning = Diagnostic {
            severity: Severity::Warning,
            ..self.rows.error_at(line, problem).into()
        };
        warning.hint("give a finer `--tick`")
    }

    fn outcome(&self) -> Result<()> {
        let violated: Vec<&String> = self
            .watchers
            .iter()
            .filter(|watcher| watcher.is_violated())
            .map(|watcher| &watcher.stream.export().name)
            .collect();
        if violated.is_empty() {
            return Ok(());
        }

        Err(Diagnostic {
            severity: Severity::Failure,
            ..Diagnostic::unplaced(format!("the rows violate {}", listed(violated, "and")))
        })
    }
}

/// The place of a time's last digit. One with many digits was computed, and a script rounds those too.
fn last_place(time: Decimal) -> Option<i32> {
    let is_written = (1..10i128.pow(SPAN_DIGITS as u32)).contains(&time.mantissa().abs());
    is_written.then(|| time.exponent())
}

/// The exports that can be watched, with their lengths of time still in seconds. Each of the others
/// gets a warning.
fn formulas<'s>(
    script: &'s Script,
    options: StreamOptions,
    warn: &mut dyn FnMut(&Diagnostic),
) -> Result<Vec<(&'s Exported, Export)>> {
    let mut watched = Vec::new();

    for exported in script.exported()? {
        let Exported { name, span, .. } = exported;
        let export = exported.export("watch", options.cells(), Unit::Pending)?;
        if export.routine.classifies || !export.parameters.is_empty() {
            let message = format!("`{name}` is not a formula, so it is not watched");
            let hint = "give a template all its parameters, or take a cluster's `formula`, and export that";
            warn(&Diagnostic::warning(*span, message).hint(hint));
            continue;
        }

        if let Some(cause) = export.unstreamed {
            return Err(cause);
        }
        if export.quantifier().is_none() {
            let message = format!(
                "`{name}` has no outer `G` or `F`, so it is only asked about the first row's time"
            );
            let hint = "put `G` in front to check it at every time";
            warn(&Diagnostic::warning(*span, message).hint(hint));
        }
        watched.push((exported, export));
    }

    if watched.is_empty() {
        return Err(Diagnostic::unplaced(
            "the script exports no formula to watch",
        ));
    }
    Ok(watched)
}
