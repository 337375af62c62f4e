//! The command line.

use std::cell::RefCell;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use indicatif::ProgressBar;

use crate::diagnostic::{Diagnostic, Severity, Sources};
use crate::job::Engine;
use crate::report;
use crate::session::{Reporter, Script, manual};
use crate::syntax::one_line;
use crate::table::Table;

/// Finds logical structure in time series, with Signal Temporal Logic.
#[derive(Parser)]
#[command(
    version,
    after_help = "The exit status is 0, 1 for a failed `assert`, and 2 for any error."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check a script, run it, and print each query's result
    Run {
        #[command(flatten)]
        source: Source,
        /// Print each result as one line of JSON
        #[arg(long)]
        json: bool,
        /// The number of threads [default: one for each core]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
        threads: Option<u16>,
        #[arg(long, value_enum, default_value_t = Engine::Native)]
        engine: Engine,
    },
    /// Check a script without reading any data, and print each template's signature
    Check {
        #[command(flatten)]
        source: Source,
    },
    /// Print the reference for the built-ins and the standard library
    Doc {
        /// One built-in or template
        name: Option<String>,
    },
}

#[derive(Args)]
struct Source {
    /// The script
    file: PathBuf,
    /// Replace a `let` whose value is a literal; a relative path starts from the script's folder
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<String>,
}

#[derive(Default)]
struct Terminal {
    json: bool,
    printed: bool,
    bar: Option<ProgressBar>,
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
    })
}

/// A figure that fits standard output.
fn drawn(figure: &crate::plot::Figure) -> String {
    let width = console::Term::stdout().size_checked().map_or(80, |(_, columns)| columns.into());
    let colour = io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    crate::plot::draw(figure, width, colour)
}

impl Terminal {
    fn clear_progress(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn conclude(&mut self, text: Result<String, Diagnostic>) -> Result<(), Severity> {
        let written = text.and_then(|text| {
            print(|out| out.write_all(text.as_bytes()))
                .map_err(|error| Diagnostic::unplaced(error.to_string()))
        });
        written.map_err(|error| {
            self.diagnostic(&error, &Sources::default());
            error.severity
        })
    }
}

impl Reporter for Terminal {
    fn result(&mut self, title: &str, table: &Table, seconds: f64) -> io::Result<()> {
        self.clear_progress();
        if table.columns.is_empty() && table.drawing.is_none() && !self.json {
            return Ok(());
        }
        let gap = if std::mem::replace(&mut self.printed, true) { "\n" } else { "" };
        print(|out| match self.json {
            true => report::write_json(out, table, Some(seconds)),
            false => {
                writeln!(out, "{gap}> {}", one_line(title)).and_then(|()| match &table.drawing {
                    Some(figure) => out.write_all(drawn(figure).as_bytes()),
                    None => report::write_text(out, table),
                })
            }
        })
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        self.clear_progress();
        let colour = io::stderr().is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        // There is nowhere left to report a failure to write to standard error.
        let _ = report::write_diagnostic(
            &mut BufWriter::new(io::stderr()),
            diagnostic,
            sources,
            colour,
        );
    }

    fn progress(&mut self, done: usize, total: usize) {
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new(0));
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        if done >= total {
            self.clear_progress();
        }
    }
}

fn execute(command: Command) -> Result<(), Severity> {
    let mut terminal = Terminal::default();
    match command {
        Command::Run { source, json, engine, .. } => {
            let script = Script::check(&source.file, &source.settings, &mut terminal)?;
            script.run(engine, &RefCell::new(Terminal { json, ..terminal }))
        }
        Command::Check { source } => {
            let script = Script::check(&source.file, &source.settings, &mut terminal)?;
            terminal.conclude(Ok(script
                .signatures
                .iter()
                .map(|signature| format!("{signature}\n"))
                .collect()))
        }
        Command::Doc { name } => terminal.conclude(manual(name.as_deref())),
    }
}

pub fn main() -> ExitCode {
    // Enough for recursion over the deepest formula that the limits allow. Unused stack costs nothing.
    const STACK: usize = 64 << 20;
    let command = Cli::parse().command;
    let threads = if let Command::Run { threads, .. } = command { threads.unwrap_or(0) } else { 1 };
    // Working from inside the pool lets small jobs run at once, with no hand-over between threads.
    let outcome =
        match rayon::ThreadPoolBuilder::new().num_threads(threads.into()).stack_size(STACK).build()
        {
            Ok(pool) => pool.install(|| execute(command)),
            Err(error) => Terminal::default()
                .conclude(Err(Diagnostic::unplaced(format!("cannot start the threads: {error}")))),
        };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Severity::Failure) => ExitCode::from(1),
        Err(_) => ExitCode::from(2),
    }
}
