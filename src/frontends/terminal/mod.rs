//! Results on standard output; errors, warnings and progress on standard error.

mod progress;

use std::io::{self, BufWriter, IsTerminal, Write};

pub use progress::Indicator;

use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Severity, Sources};
use crate::base::table::Table;
use crate::language::{Printed, Reporter};
use crate::logic::one_line;
use crate::render::plot::{self, Figure};
use crate::render::{diagnostics, tables};
use crate::ship::Style;

/// The widths for output that goes to no terminal.
const TABLE_WIDTH: usize = 100;
const FIGURE_WIDTH: usize = 80;

/// Whether each result goes under its query, which a person who has just typed it need not see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Titles {
    Shown,
    Hidden,
}

pub struct Terminal {
    context: Context,
    style: Style,
    pub titles: Titles,
    /// Whether the last result had a title, so that a blank line must part it from the next.
    is_after_titled: bool,
    is_muted: bool,
    indicator: Option<Indicator>,
}

pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

fn width() -> Option<usize> {
    let (_, columns) = console::Term::stdout().size_checked()?;
    Some(columns.into())
}

impl Terminal {
    pub fn new(context: &Context, style: Style) -> Self {
        Self {
            context: context.clone(),
            style,
            titles: Titles::Shown,
            is_after_titled: false,
            is_muted: false,
            indicator: Indicator::on_terminal(context),
        }
    }

    pub fn style(&self) -> Style {
        self.style
    }

    /// Leaves standard output to something other than results.
    pub fn mute(&mut self) {
        self.is_muted = true;
    }

    /// Prints some text, or reports an error that points at no script.
    pub fn say(&mut self, text: Result<String, Diagnostic>) -> Result<(), Severity> {
        let outcome = text.and_then(|text| self.write(&text));
        self.report(outcome, &Sources::default())
    }

    pub fn write(&self, text: &str) -> Result<(), Diagnostic> {
        self.stream(|out| out.write_all(text.as_bytes()))
    }

    /// Prints something that may be too long to hold as one text.
    pub fn stream(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        self.print(write)
            .map_err(|error| Diagnostic::unplaced(error.to_string()))
    }

    /// Shows an error, and keeps only its severity.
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

    fn hide_progress(&self) {
        if let Some(indicator) = &self.indicator {
            indicator.hide();
        }
    }

    fn print(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        self.hide_progress();
        // Standard output alone would be flushed after every line.
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());

        match write(&mut out).and_then(|()| out.flush()) {
            // A reader that has seen enough, such as `head`, is no error.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome,
        }
    }

    /// What goes above the next result.
    fn heading(&mut self, title: &str) -> String {
        let gap = if self.is_after_titled { "\n" } else { "" };
        self.is_after_titled = self.titles == Titles::Shown;

        match self.titles {
            Titles::Shown => format!("{gap}> {}\n", one_line(title)),
            Titles::Hidden => String::new(),
        }
    }

    fn print_table(&mut self, title: &str, table: &Table) -> io::Result<()> {
        if table.columns.is_empty() {
            return Ok(());
        }

        let heading = self.heading(title);
        self.print(|out| {
            out.write_all(heading.as_bytes())?;
            tables::write_text(out, table, width().unwrap_or(TABLE_WIDTH))
        })
    }

    fn print_figure(&mut self, title: &str, figure: &Figure) -> io::Result<()> {
        let heading = self.heading(title);
        let width = width().unwrap_or(FIGURE_WIDTH);
        let drawing = plot::draw(figure, width, wants_colour(&io::stdout()));
        self.print(|out| write!(out, "{heading}{drawing}"))
    }

    fn print_json(&self, table: &Table, seconds: f64) -> io::Result<()> {
        self.print(|out| tables::write_json(&self.context, out, table, Some(seconds)))
    }
}

impl Reporter for Terminal {
    fn result(&mut self, title: &str, printed: &Printed, seconds: f64) -> io::Result<()> {
        // Printing a long table is no work to show a bar over.
        self.busy(false);
        if self.is_muted {
            return Ok(());
        }

        match (self.style, printed) {
            (Style::Text, Printed::Nothing) => Ok(()),
            (Style::Text, Printed::Figure(figure)) => self.print_figure(title, figure),
            (Style::Text, Printed::Single(table) | Printed::Table(table)) => {
                self.print_table(title, table)
            }
            (Style::Json, Printed::Single(table) | Printed::Table(table)) => {
                self.print_json(table, seconds)
            }
            // Every query gives a line, so that a program can pair the two.
            (Style::Json, Printed::Nothing | Printed::Figure(_)) => {
                self.print_json(&Table::default(), seconds)
            }
        }
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        self.hide_progress();
        let mut out = BufWriter::new(io::stderr());

        // There is nowhere left to report a failure to write to standard error.
        _ = diagnostics::write_diagnostic(
            &mut out,
            diagnostic,
            sources,
            wants_colour(&io::stderr()),
        );
    }

    fn busy(&mut self, busy: bool) {
        if let Some(indicator) = &self.indicator {
            indicator.set_busy(busy);
        }
    }

    fn progress(&mut self, done: usize, total: usize) {
        if let Some(indicator) = &self.indicator {
            indicator.report(done, total);
        }
    }
}
