//! Reads rows until they end, and hands each to the track of its id.

use std::io::Write;
use std::time::{Duration, Instant};

use super::checks::Selection;
use super::event::{Event, Line};
use super::fleet::Fleet;
use super::follow::Succession;
use super::hints::with_flags;
use super::options::WatchOptions;
use super::output::Output;
use super::report::Report;
use super::source::{Arrival, Source};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::traces::stream::{Opened, Opening, RowParser};
use crate::logic::Timescale;
use crate::ship::script::Script;

/// Any shorter wait for rows could be the system's own doing.
const MIN_STALL: Duration = Duration::from_secs(1);
/// How long lines may be of no use before the reason is given.
const PATIENCE: Duration = Duration::from_secs(2);
/// Anticipating takes at most one part in so many of the time.
const ANTICIPATION_SHARE: u32 = 5;

/// Goes on until the rows end, and fails if they violate a formula. Cancelling `stop` ends the rows,
/// so the last verdicts are still given.
pub fn watch(
    context: &Context,
    stop: &Context,
    script: &Script,
    options: &WatchOptions,
    out: &mut dyn Write,
    warn: &mut dyn FnMut(&Diagnostic),
) -> Result<()> {
    // What can be refused is, before any row is waited for.
    let selection = Selection::new(script, options, warn)?;
    let columns = selection.sources.clone();
    let opening = Opening::new(context, &options.input_name(), &options.rows, columns);
    let opening = opening.map_err(with_flags)?;

    let mut output = Output::new(out, warn, options.style);
    let mut source = Source::open(options, stop)?;
    let mut vigil = Vigil::new(options, options.rows.time_unit.map(Timescale::from));
    let Opened { parser, rows } = open(opening, &mut source, &mut vigil, &mut output)?;

    let checks = selection.compile(context, options, parser.clock())?;
    vigil.hear(&mut output);
    let mut session = Session {
        options,
        source,
        parser,
        vigil: Vigil::new(options, checks.clock.timescale),
        fleet: Fleet::new(options, context.memory()),
        report: Report::new(&checks, options, output),
        next_anticipation: Instant::now(),
    };

    session.take_lines(&rows);
    session.run(&selection.left_out)
}

/// Reads lines until they show how the rows are written.
fn open(
    mut opening: Opening,
    source: &mut Source,
    vigil: &mut Vigil,
    output: &mut Output,
) -> Result<Opened> {
    let mut first_line = None;
    let mut has_warned = false;

    loop {
        match source.next()? {
            Arrival::Lines(lines) if lines.is_empty() => {}
            Arrival::Lines(lines) => match opening.take(&lines).map_err(with_flags)? {
                Some(opened) => return Ok(opened),
                None => _ = first_line.get_or_insert_with(Instant::now),
            },
            Arrival::Anew(_) => opening.clear(),
            Arrival::Pause => vigil.check(output),
            Arrival::End => return Err(with_flags(opening.obstacle().clone()).into()),
        }

        // A misspelt column must not look like a watch that has nothing to report.
        if !has_warned && first_line.is_some_and(|first| first.elapsed() > PATIENCE) {
            has_warned = true;
            let mut warning = Diagnostic::from(with_flags(opening.obstacle().clone()));
            warning.message += "; waiting for more lines";
            output.tell_warning(warning);
        }
        output.flush()?;
    }
}

struct Session<'a> {
    options: &'a WatchOptions,
    source: Source,
    parser: RowParser,
    vigil: Vigil,
    fleet: Fleet<'a>,
    report: Report<'a>,
    next_anticipation: Instant,
}

impl Session<'_> {
    fn run(mut self, left_out: &[String]) -> Result<()> {
        while self.report.output.flush()? && self.report.fatal.is_none() {
            let overflow = self.fleet.gauge.overflow.take();
            match overflow.map_or_else(|| self.source.next(), Err) {
                Ok(Arrival::Lines(lines)) => self.take_lines(&lines),
                Ok(Arrival::Anew(succession)) => self.start_file(succession),
                Ok(Arrival::Pause) => self.pause(),

                // The rows that did come have their answers, whatever has ended them.
                ending @ (Ok(Arrival::End) | Err(_)) => {
                    self.end_file();
                    self.fleet.finish(&mut self.report);
                    self.report.fatal = self.report.fatal.or(ending.err());
                    break;
                }
            }
        }
        self.report.conclude(left_out)
    }

    fn take_lines(&mut self, lines: &str) {
        let Self { fleet, report, .. } = self;
        let rows_before = fleet.rows;
        self.parser.read(lines, &mut |row| fleet.take(row, report));

        report.review();
        match fleet.rows > rows_before {
            true => self.vigil.hear(&mut report.output),
            false => self.vigil.check(&mut report.output),
        }
    }

    fn end_file(&mut self) {
        let Self { fleet, report, .. } = self;
        self.parser.end_file(&mut |row| fleet.take(row, report));
    }

    fn start_file(&mut self, succession: Succession) {
        self.end_file();
        let change = match succession {
            Succession::Truncated => "truncated",
            Succession::Rotated => "replaced",
        };
        let name = self.options.input_name();
        let message = format!("{name} has been {change}, and is read from its start");
        self.report
            .output
            .tell_warning(Diagnostic::unplaced(message));
    }

    fn pause(&mut self) {
        // Where rows are known to share their times, the next one is worth waiting for.
        let may_anticipate = self.options.rows.repeats.is_none() && !self.report.has_withdrawn;
        let start = Instant::now();
        if may_anticipate && start >= self.next_anticipation {
            self.fleet.anticipate(&mut self.report);
            self.next_anticipation = start + start.elapsed() * ANTICIPATION_SHARE;
        }
        self.vigil.check(&mut self.report.output);
    }
}

/// Says when no row has come for `max_gap`, by the wall clock. The rows may only be delayed, so that
/// changes no verdict.
struct Vigil {
    limit: Option<Duration>,
    last_row: Instant,
    has_spoken: bool,
}

impl Vigil {
    /// Times with no unit are taken for seconds.
    fn new(options: &WatchOptions, timescale: Option<Timescale>) -> Self {
        let unit = timescale.map_or(1.0, Timescale::seconds);
        let gap = options.finite_gap();
        let limit = gap.and_then(|gap| Duration::try_from_secs_f64(gap * unit).ok());
        Self {
            limit: limit.map(|limit| limit.max(MIN_STALL)),
            last_row: Instant::now(),
            has_spoken: false,
        }
    }

    fn check(&mut self, output: &mut Output) {
        if let Some(limit) = self.limit
            && !self.has_spoken
            && self.last_row.elapsed() > limit
        {
            self.has_spoken = true;
            let seconds = in_tenths(limit);
            output.print(&Line::of(Event::Stall { seconds }));
        }
    }

    fn hear(&mut self, output: &mut Output) {
        if std::mem::take(&mut self.has_spoken) {
            let seconds = in_tenths(self.last_row.elapsed());
            output.print(&Line::of(Event::Flow { seconds }));
        }
        self.last_row = Instant::now();
    }
}

/// Its seconds, rounded down.
fn in_tenths(duration: Duration) -> f64 {
    (duration.as_millis() / 100) as f64 / 10.0
}
