//! Results on standard output; errors, warnings and progress on standard error.

mod busy;

use std::io::{self, BufWriter, IsTerminal, Write};

use busy::Indicator;

use crate::base::diagnostic::{Diagnostic, Severity, Sources};
use crate::base::table::Table;
use crate::language::session::Reporter;
use crate::logic::one_line;
use crate::render::plot;
use crate::render::report;

pub struct Terminal {
    json: bool,
    /// Whether each result goes under its query, which a person who has just typed it need not see.
    pub titled: bool,
    printed: bool,
    muted: bool,
    indicator: Option<Indicator>,
}

pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

impl Terminal {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            titled: true,
            printed: false,
            muted: false,
            indicator: io::stderr().is_terminal().then(Indicator::new),
        }
    }

    /// Leaves standard output to something other than results.
    pub fn mute(&mut self) {
        self.muted = true;
    }

    fn hide_progress(&self) {
        self.indicator.iter().for_each(Indicator::hide);
    }

    /// A reader that has seen enough, such as `head`, is no error.
    fn print(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        self.hide_progress();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        match write(&mut out).and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome,
        }
    }

    /// Prints some text, or reports an error that points at no script.
    pub fn say(&mut self, text: Result<String, Diagnostic>) -> Result<(), Severity> {
        let write = |text: String| {
            self.print(|out| out.write_all(text.as_bytes()))
                .map_err(|error| Diagnostic::unplaced(error.to_string()))
        };
        let outcome = text.and_then(write);
        self.report(outcome, &Sources::default())
    }

    pub fn report<T>(
        &mut self,
        outcome: Result<T, Diagnostic>,
        sources: &Sources,
    ) -> Result<T, Severity> {
        outcome.map_err(|error| {
            self.diagnostic(&error, sources);
            error.severity
        })
    }
}

impl Reporter for Terminal {
    fn result(&mut self, title: &str, table: &Table, seconds: f64) -> io::Result<()> {
        self.busy(false);
        if self.muted {
            return Ok(());
        }
        if self.json {
            return self.print(|out| report::write_json(out, table, Some(seconds)));
        }
        let figure = plot::Figure::of_table(table);
        if table.columns.is_empty() && figure.is_none() {
            return Ok(());
        }
        let gap = if std::mem::replace(&mut self.printed, self.titled) {
            "\n"
        } else {
            ""
        };
        self.print(|out| {
            if self.titled {
                writeln!(out, "{gap}> {}", one_line(title))?;
            }
            let width = console::Term::stdout()
                .size_checked()
                .map(|(_, columns)| columns.into());
            match figure {
                Some(figure) => out.write_all(
                    plot::draw(figure, width.unwrap_or(80), wants_colour(&io::stdout())).as_bytes(),
                ),
                None => report::write_text(out, table, width.unwrap_or(100)),
            }
        })
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        self.hide_progress();
        // There is nowhere left to report a failure to write to standard error.
        let _ = report::write_diagnostic(
            &mut BufWriter::new(io::stderr()),
            diagnostic,
            sources,
            wants_colour(&io::stderr()),
        );
    }

    fn busy(&mut self, busy: bool) {
        self.indicator
            .iter()
            .for_each(|indicator| indicator.set_busy(busy));
    }

    fn progress(&mut self, done: usize, total: usize) {
        self.indicator
            .iter()
            .for_each(|indicator| indicator.report(done, total));
    }
}
