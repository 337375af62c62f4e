//! `stlc watch`: exported formulas on rows as they come.

use std::io::{self, BufRead, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::Export;
use crate::codegen::standalone::{Loaded, Status, Stream, Verdict};
use crate::decimal::{Decimal, nearest_f64, shortest};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::logic::{Quantifier, SPAN_DIGITS, Signal};
use crate::session::{Reporter, Session};
use crate::traces::{ColumnRef, Feed, LoadOptions};

/// With no stated rate, each formula gets the greatest rate that fits in this many bytes.
const STATE_BYTES: usize = 64 << 20;

#[derive(Args)]
pub struct WatchOptions {
    /// The time column, by name or by number from 1 [default: `t` or `time`]
    #[arg(long, value_name = "COLUMN", conflicts_with = "dt")]
    time: Option<String>,
    /// What the time column is multiplied by
    #[arg(long, value_name = "FACTOR")]
    time_scale: Option<f64>,
    /// The time between rows, in place of a time column
    #[arg(long, value_name = "STEP")]
    dt: Option<f64>,
    /// One over the shortest time between rows [default: as many as fit in 64 MiB for each formula]
    #[arg(long)]
    rate: Option<f64>,
    /// The resolution of time, a power of ten up to 1 [default: eight digits below the first step]
    #[arg(long)]
    tick: Option<f64>,
    /// Print each event as one line of JSON
    #[arg(long)]
    json: bool,
}

enum Event {
    /// The first verdict of a stretch that fails.
    Violation(Verdict),
    /// The first verdict after such a stretch, and the least robustness in it.
    Recovery(Verdict, f64),
    Answer(bool, f64),
}

/// One formula's stream.
struct Watcher<'w> {
    export: &'w Export,
    loaded: &'w Loaded,
    /// Where its signals lie in a row's samples, and the latest value of each.
    columns: std::ops::Range<usize>,
    values: Vec<f64>,
    stream: Option<Stream<'w>>,
    /// The first sample, until the second shows what tick will do.
    first: Option<Vec<f64>>,
    start: f64,
    /// The exponent of its tick.
    resolution: i32,
    /// The least robustness of the violation that is going on.
    worst: Option<f64>,
    holds: bool,
}

impl<'w> Watcher<'w> {
    fn open(&mut self, options: &WatchOptions, step: f64) -> Result<Stream<'w>, Status> {
        let usual = nearest_f64(1, ((step * 1.000001).log10().floor() as i32 - 8).clamp(-30, 0));
        let tick = options.tick.unwrap_or(usual);
        self.resolution = tick.log10().round() as i32;
        if let Some(rate) = options.rate {
            return self.loaded.stream(&[], rate, tick);
        }
        let mut rates = (-100..100).rev().map(|power| 2f64.powi(power));
        let fits =
            |rate: &f64| (1..=STATE_BYTES).contains(&self.loaded.state_size(&[], *rate, tick));
        self.loaded.stream(&[], rates.find(fits).ok_or(Status::BadRate)?, tick)
    }

    /// Takes a row, or else the end of the rows.
    fn step(&mut self, time: Option<f64>, options: &WatchOptions) -> Result<Vec<Event>, Status> {
        match (time, self.first.take()) {
            (Some(time), _) if self.stream.is_none() => {
                self.stream = Some(self.open(options, 1.0)?);
                (self.start, self.first) = (time, Some(self.values.clone()));
            }
            (Some(time), Some(values)) if time > self.start => {
                let mut stream = self.open(options, time - self.start)?;
                stream.step(Some((self.start, &values)))?;
                self.stream = Some(stream);
            }
            _ => {}
        }
        let stream = self.stream.as_mut().ok_or(Status::NoSamples)?;
        let (update, verdicts) = stream.step(time.map(|time| (time, &self.values[..])))?;
        let (mut events, holds) = (Vec::new(), update.holds != 0);
        if self.export.quantifier() == Some(Quantifier::ForAll) {
            for verdict in verdicts {
                match (verdict.holds != 0, self.worst) {
                    (false, None) => events.push(Event::Violation(*verdict)),
                    (true, Some(worst)) => events.push(Event::Recovery(*verdict, worst)),
                    _ => {}
                }
                self.worst =
                    (verdict.holds == 0).then(|| verdict.robustness.min(self.worst.unwrap_or(0.0)));
            }
        } else if self.holds && update.decided != 0 && !holds {
            let (from, robustness) = (self.start, update.robustness);
            events.push(Event::Violation(Verdict {
                from,
                to: from,
                robustness,
                holds: 0,
                from_open: 0,
                to_open: 0,
            }));
        }
        self.holds = holds || update.decided == 0;
        events.extend(time.is_none().then_some(Event::Answer(holds, update.robustness)));
        Ok(events)
    }
}

impl Export {
    fn quantifier(&self) -> Option<Quantifier> {
        self.routine.stream.as_ref()?.quantifier()
    }
}

impl Event {
    /// `clock` gives a time on the rows' own clock, and `now` is that of the latest row.
    fn line(&self, name: &str, as_json: bool, clock: impl Fn(f64) -> f64, now: f64) -> String {
        let number =
            |value: f64| if value.is_finite() { json!(value) } else { json!(shortest(value)) };
        let rounded = |value: f64| shortest(format!("{value:.5e}").parse().unwrap_or(value));
        let (event, verdict, robustness) = match *self {
            Self::Answer(holds, robustness) if as_json => {
                return json!({ "formula": name, "event": "answer", "holds": holds, "robustness": number(robustness) }).to_string();
            }
            Self::Answer(holds, robustness) => {
                return format!(
                    "{name}: {}, with robustness {}",
                    if holds { "holds" } else { "fails" },
                    rounded(robustness)
                );
            }
            Self::Violation(verdict) => ("violation", verdict, verdict.robustness),
            Self::Recovery(verdict, worst) => ("recovery", verdict, worst),
        };
        let (time, after, now) = (clock(verdict.from), verdict.from_open != 0, clock(now));
        if as_json {
            return json!({ "formula": name, "event": event, "time": time, "just_after": after, "robustness": number(robustness), "certain_at": now }).to_string();
        }
        let when = format!("{} t = {}", if after { "just after" } else { "at" }, shortest(time));
        match self {
            Self::Violation(_) => format!(
                "{name}: violated {when}, with robustness {} (certain at t = {})",
                rounded(robustness),
                shortest(now)
            ),
            _ => format!(
                "{name}: holds again {when}, after a least robustness of {}",
                rounded(robustness)
            ),
        }
    }
}

/// The exports that can be watched. Each of the others gets a warning.
fn formulas(session: &Session, reporter: &mut dyn Reporter) -> Result<Vec<Export>> {
    let mut watched = Vec::new();
    for export in Export::all(session, "watch")? {
        let mut warn = |problem: &str, hint: &str| {
            reporter.diagnostic(
                &Diagnostic::warning(export.span, format!("`{}` {problem}", export.name))
                    .hint(hint),
                session.sources(),
            )
        };
        if export.routine.classifies || !export.parameters.is_empty() {
            warn(
                "is not a formula, so it is not watched",
                "give a template all its parameters, or take a cluster's `formula`, and export that",
            );
            continue;
        }
        export.unstreamed.clone().map_or(Ok(()), Err)?;
        if export.quantifier().is_none() {
            warn(
                "has no outer `G` or `F`, so it is only asked about the first row's time",
                "put `G` in front to check it at every time",
            );
        }
        watched.push(export);
    }
    if watched.is_empty() {
        Err(Diagnostic::unplaced("the script exports no formula to watch"))
    } else {
        Ok(watched)
    }
}

fn refusal<R: BufRead>(feed: &Feed<R>, export: &Export, status: Status) -> Diagnostic {
    let (problem, hint) = match status {
        Status::TimeOrder => (
            "this row's time is not a tick or more after the last row's",
            "verdicts that have been given cannot be taken back; if the rows are only very close, give a finer `--tick`",
        ),
        Status::TooFast => {
            ("the rows come too fast for the memory that was set aside", "raise `--rate`")
        }
        Status::BadRate => (
            "the formula's windows cannot be held at this rate and tick",
            "`--rate` is one over the shortest time between rows, and `--tick` a power of ten up to 1",
        ),
        Status::TimeRange => {
            ("this time is too many ticks after the first", "give a coarser `--tick`")
        }
        Status::Undefined => {
            ("a term of the formula is NaN", "`if(condition, term, other)` can guard a term")
        }
        _ => ("a signal of the formula has had no value", "all of its cells are empty"),
    };
    Diagnostic::error(export.span, feed.error(problem).message).hint(hint)
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Ctrl-C ends the rows, so that the last verdicts are given. If the input stays silent, it just stops.
fn end_on_interrupt() {
    let _ = ctrlc::set_handler(|| {
        INTERRUPTED.store(true, Relaxed);
        std::thread::sleep(Duration::from_secs(1));
        std::process::exit(130);
    });
}

pub fn watch(session: &Session, options: &WatchOptions, reporter: &mut dyn Reporter) -> Result<()> {
    let exports = formulas(session, reporter)?;
    let compile = |export: &Export| {
        Loaded::new(&export.routine).map_err(|error| {
            Diagnostic::error(
                export.span,
                format!("this formula cannot be compiled for this machine: {error}"),
            )
        })
    };
    let programs: Vec<Loaded> = exports.iter().map(compile).collect::<Result<_>>()?;
    let (mut columns, mut watchers) = (Vec::new(), Vec::new());
    for (export, loaded) in exports.iter().zip(&programs) {
        let start = columns.len();
        columns.extend(export.signals().map(Signal::source));
        let values = vec![f64::NAN; columns.len() - start];
        watchers.push(Watcher {
            export,
            loaded,
            columns: start..columns.len(),
            values,
            stream: None,
            first: None,
            start: 0.0,
            resolution: i32::MIN,
            worst: None,
            holds: true,
        });
    }
    let time = (options.time.iter())
        .map(|text| text.parse().map_or_else(|_| ColumnRef::Name(text.clone()), ColumnRef::Number))
        .collect();
    let layout =
        LoadOptions { time, time_scale: options.time_scale, dt: options.dt, ..Default::default() };
    let mut feed = Feed::new(io::stdin().lock(), &layout, &columns)?;

    let (mut samples, mut out, mut now) = (vec![0.0; columns.len()], io::stdout().lock(), 0.0);
    let (mut is_heard, mut has_warned) = (true, false);
    end_on_interrupt();
    loop {
        let row = feed.read(&mut samples);
        // A writer that was interrupted too may have left half a row.
        let exact = if INTERRUPTED.load(Relaxed) { None } else { row? };
        let time = exact.map(Decimal::to_f64);
        now = time.unwrap_or(now);
        for watcher in &mut watchers {
            let (export, own) = (watcher.export, &samples[watcher.columns.clone()]);
            if time.is_some() {
                if own.iter().any(|sample| sample.is_nan())
                    && export.routine.stream.as_ref().is_some_and(|graph| graph.resamples)
                {
                    let problem = feed.error("a cell is empty, and in a stream `shift`, `deriv` and `moving_average` need every sample");
                    return Err(Diagnostic::error(export.span, problem.message));
                }
                let news =
                    watcher.values.iter_mut().zip(own).filter(|(_, sample)| !sample.is_nan());
                news.for_each(|(value, sample)| *value = *sample);
                if watcher.values.iter().any(|value| value.is_nan()) {
                    continue;
                }
            }
            for event in
                watcher.step(time, options).map_err(|status| refusal(&feed, export, status))?
            {
                let line =
                    event.line(&export.name, options.json, |time| feed.on_own_clock(time), now);
                match writeln!(out, "{line}") {
                    // A reader that has seen enough, such as `head`, ends the watch.
                    Err(error) if error.kind() == io::ErrorKind::BrokenPipe => is_heard = false,
                    written => written
                        .map_err(|error| Diagnostic::unplaced(format!("cannot write: {error}")))?,
                }
            }
        }
        // Longer times are computed ones, which a script rounds too.
        let short = exact.filter(|time| time.mantissa().abs() < 10i128.pow(SPAN_DIGITS as u32));
        let is_rounded = |time: Decimal| {
            time.mantissa() != 0 && watchers.iter().any(|each| time.exponent() < each.resolution)
        };
        if short.is_some_and(is_rounded) && !std::mem::replace(&mut has_warned, true) {
            let rounded = Diagnostic::from(
                feed.error("this time lies between two ticks, and is rounded to one"),
            );
            let warning = Diagnostic { severity: Severity::Warning, ..rounded };
            reporter.diagnostic(&warning.hint("give a finer `--tick`"), session.sources());
        }
        if time.is_none() || !is_heard {
            return outcome(&watchers);
        }
    }
}

fn outcome(watchers: &[Watcher]) -> Result<()> {
    let failed: Vec<String> = watchers
        .iter()
        .filter(|watcher| !watcher.holds)
        .map(|watcher| watcher.export.name.clone())
        .collect();
    let failure = Diagnostic::unplaced(format!(
        "the rows violate {}",
        crate::diagnostic::listed(failed.iter().cloned(), "and")
    ));
    if failed.is_empty() {
        Ok(())
    } else {
        Err(Diagnostic { severity: Severity::Failure, ..failure })
    }
}
