//! The commands and their options, as `--help` shows them.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};
use clap_complete::Shell;

use super::rows::Rows;
use crate::base::context::Limits;
use crate::engine::periodic;
use crate::engine::stream::Wanted;
use crate::frontends::engine::EngineName;
use crate::frontends::explore::ExploreOptions;
use crate::frontends::falsify::FalsifyArguments;
use crate::frontends::values::{column, max_gap, positive_ratio, style, time_unit};
use crate::ir::Target;
use crate::ir::c::Precision;
use crate::language::import::Period;
use crate::logic::TimeUnit;
use crate::mining::MAX_K;
use crate::ship::{BuildOptions, Emit, Style};

/// Finds logical structure in time series, with Signal Temporal Logic. With no command it starts the REPL.
#[derive(Parser)]
#[command(name = "stlc", version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "To start, try `stlc explore` on a file or a folder of logs. `stlc COMMAND --help` lists a command's options.\n\nThe exit status is 0 on success, 1 if an `assert` or a requirement fails, and 2 for any error."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find the behaviours in some logs, with no script, and write report.html and explore.stlc
    Explore {
        #[command(flatten)]
        logs: Logs,
        #[command(flatten)]
        options: Options,
    },
    /// Check a script, run it, and print each query's result
    Run {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        options: Options,
    },
    /// Test logs against a script's requirements, and say what failed, where, and what is new
    Test {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        reports: Reports,
        #[command(flatten)]
        options: Options,
    },
    /// Check a script without reading any data, and print each template's signature
    Check {
        #[command(flatten)]
        source: Source,
    },
    /// Search for inputs on which a simulator breaks a requirement
    Falsify {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        search: FalsifyArguments,
        #[command(flatten)]
        options: Options,
    },
    /// Run a script, and write what it exports as a library for C, Rust and Python, or as C source
    Build {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        library: Library,
        #[command(flatten)]
        options: Options,
    },
    /// Check rows of CSV or JSON against a script's requirements and exported formulas, as they come
    Watch {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        rows: Box<Rows>,
        /// The memory to stay within, such as 4GB; near it, the watch gives its answers and ends [default: all that is allowed]
        #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
        memory: Option<u64>,
    },
    /// Print a Breach or an RTAMT file as a script with the same meaning
    Import {
        /// The requirements, such as spec.stl
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
        /// For RTAMT: the time between samples, such as 0.1 or 100ms [default: 1, or less if a bound needs it]
        #[arg(long, value_name = "TIME")]
        period: Option<Period>,
        /// For RTAMT: take the meaning of its dense-time monitor, and not of its discrete-time one
        #[arg(long, conflicts_with = "period")]
        dense: bool,
    },
    /// Run statements as they are typed or piped in
    Repl {
        /// A script to start from
        #[arg(value_hint = ValueHint::FilePath)]
        file: Option<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
    /// Format scripts in place; only spacing and indentation change
    Fmt {
        /// Scripts, folders of them, or - for standard input
        #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
        paths: Vec<PathBuf>,
        /// Change nothing, but list the scripts that would change, and fail if there are any
        #[arg(long)]
        check: bool,
    },
    /// Serve an editor, with the Language Server Protocol on standard input and output
    Lsp {
        /// Some editors pass this, and there is no other way
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the reference for the built-ins and the standard library
    Doc {
        /// A built-in or a library template to describe, with examples [default: all of them]
        name: Option<String>,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell to write it for
        shell: Shell,
    },
}

#[derive(Args)]
pub struct Logs {
    /// Files, folders or globs
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<String>,
    /// The folder to write into [default: the working folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// The column that tells a file's traces apart, by name or by number from 1; repeat it for several [default: guessed]
    #[arg(long, value_name = "COLUMN")]
    id: Vec<String>,
    /// The time column; give it twice for a date and a time of day [default: guessed]
    #[arg(long, value_name = "COLUMN")]
    time: Vec<String>,
    /// A column to look at; repeat it for several [default: all but ids, counters, clocks, constants and labels]
    #[arg(long = "signal", value_name = "COLUMN")]
    signals: Vec<String>,
    /// The number of behaviours [default: guessed]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=MAX_K as i64))]
    k: Option<u16>,
}

#[derive(Args)]
pub struct Source {
    /// The script
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// Give another value to a `let` of a plain number, text or truth value; a relative path starts from the script's folder
    #[arg(long = "set", value_name = "NAME=VALUE")]
    pub settings: Vec<String>,
}

#[derive(Args, Clone, Copy)]
pub struct Options {
    /// Print JSON, with one line for each result or report
    #[arg(long)]
    json: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The memory to plan for, such as 4GB; larger sets of files are read batch by batch [default: all that is allowed]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    memory: Option<u64>,
    /// How formulas are evaluated; both engines give the same answers
    #[arg(long, value_enum, default_value_t = EngineName::Native)]
    pub engine: EngineName,
}

#[derive(Args)]
pub struct Reports {
    /// Also fail if a requirement's trigger never happened (vacuous) or a log is too incomplete to judge (inconclusive)
    #[arg(long)]
    pub strict: bool,
    /// Write a JUnit report, for a CI server
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub junit: Option<PathBuf>,
    /// Write a page with the matrix of outcomes, and a plot and an explanation of each failure
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub html: Option<PathBuf>,
    /// Write the results as JSON, for the --baseline of a later run
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub results: Option<PathBuf>,
    /// Say what has changed since the run that wrote this file with --results or --json
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub baseline: Option<PathBuf>,
}

#[derive(Args)]
pub struct Library {
    /// The folder to write into
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: PathBuf,
    /// Machine code, or one C99 file for any machine [default: object, but c if --period is given]
    #[arg(long, value_parser = ["object", "c"])]
    emit: Option<String>,
    /// The machine to build for: `x86_64`, `aarch64`, or a triple such as x86_64-pc-windows-msvc [default: this machine]
    #[arg(long)]
    target: Option<String>,
    /// The oldest kind of processor that the code must run on
    #[arg(long, default_value = "baseline", value_parser = Target::CPUS)]
    cpu: String,
    /// The C compiler that links the shared library [default: cc, or the target's gcc]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    linker: Option<PathBuf>,
    /// Fail if an exported formula or template cannot be checked one sample at a time
    #[arg(long)]
    stream: bool,
    /// Accept NaN for a missing sample; the last value stays valid for this long, or for ever with `inf`
    #[arg(long, value_name = "DURATION", value_parser = max_gap)]
    max_gap: Option<f64>,
    /// The unit of the times that your program will pass, needed for bounds such as `200 ms`
    #[arg(long, value_name = "UNIT", value_parser = time_unit())]
    time_unit: Option<TimeUnit>,
    /// The most samples in a unit of time; the header then has the sizes of memory as constants
    #[arg(long, value_parser = positive_ratio)]
    rate: Option<f64>,
    /// Write small C monitors for samples that come exactly this far apart, such as 0.01 or 1/30
    #[arg(long, value_name = "DURATION", value_parser = positive_ratio, conflicts_with_all = ["rate", "max_gap"])]
    period: Option<f64>,
    /// With --period: take and compute `float`s in place of `double`s
    #[arg(long, requires = "period", conflicts_with_all = ["rate", "max_gap"])]
    float: bool,
    /// With --period: give only true or false and no margin, which takes far less memory
    #[arg(long, requires = "period", conflicts_with_all = ["rate", "max_gap"])]
    no_robustness: bool,
}

impl Cli {
    /// The command, and the options that it runs with.
    pub fn into_parts(self) -> (Command, Options) {
        let command = self.command.unwrap_or(Command::Repl {
            file: None,
            options: self.options,
        });

        // Options before a command are refused, so one that takes none gets the defaults.
        let options = match command {
            Command::Explore { options, .. }
            | Command::Run { options, .. }
            | Command::Test { options, .. }
            | Command::Falsify { options, .. }
            | Command::Build { options, .. }
            | Command::Repl { options, .. } => options,
            Command::Watch { memory, .. } => Options {
                memory,
                ..self.options
            },
            _ => self.options,
        };
        (command, options)
    }
}

impl Options {
    pub fn limits(self) -> Limits {
        Limits {
            threads: self.threads.map(usize::from),
            memory: self.memory,
        }
    }

    pub fn style(self) -> Style {
        style(self.json)
    }
}

impl From<Logs> for ExploreOptions {
    fn from(logs: Logs) -> Self {
        Self {
            paths: logs.paths,
            out: logs.out.unwrap_or_default(),
            id: logs.id.into_iter().map(column).collect(),
            time: logs.time.into_iter().map(column).collect(),
            signals: logs.signals.into_iter().map(column).collect(),
            k: logs.k.map(usize::from),
        }
    }
}

impl From<Library> for BuildOptions {
    fn from(library: Library) -> Self {
        let emit = match (library.emit.as_deref(), library.period) {
            (Some("object"), _) | (None, None) => Emit::Object,
            _ => Emit::C,
        };
        let periodic = library.period.map(|period| periodic::Options {
            period,
            precision: if library.float {
                Precision::Single
            } else {
                Precision::Double
            },
            wanted: if library.no_robustness {
                Wanted::Verdict
            } else {
                Wanted::Robustness
            },
        });

        Self {
            out: library.out,
            emit,
            rate: library.rate,
            periodic,
            target: library.target,
            cpu: library.cpu,
            linker: library.linker,
            requires_streams: library.stream,
            max_gap: library.max_gap,
            time_unit: library.time_unit,
        }
    }
}
