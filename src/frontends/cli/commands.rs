//! Runs each command, and turns its outcome into an exit status.

use std::ffi::OsString;
use std::time::Duration;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use super::arguments::{Cli, Command, Options, Source};
use super::formatting::{Mode, format_all};
use super::testing;
use super::tips::with_tip;
use super::watching::{self, INTERRUPTED_STATUS, Stop};
use crate::base::context::Context;
use crate::base::diagnostic::{Severity, Sources};
use crate::engine::job::Runner;
use crate::frontends::explore::{self, ExploreOptions};
use crate::frontends::falsify::{self, FalsifyArguments};
use crate::frontends::terminal::Terminal;
use crate::frontends::{lsp, repl};
use crate::language::import::{Monitor, import};
use crate::language::{Reporter, Session, help, manual};
use crate::ship::{self, BuildOptions, Style};

/// How long work has to stop by itself after Ctrl-C.
const GRACE_PERIOD: Duration = Duration::from_secs(1);

/// Gives the exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let parsed = Cli::try_parse_from(arguments);
    let cli = parsed.unwrap_or_else(|error| with_tip(error).exit());
    let (command, options) = cli.into_parts();
    let context = Context::new(options.limits());
    let stop = Stop::default();
    if let Command::Watch { .. } = command {
        stop.on_termination();
    }

    // Working from inside the pool lets small jobs run at once, with no hand-over between threads.
    let outcome = match context.thread_pool() {
        Ok(pool) => pool.install(|| execute(&context, command, options, stop)),
        Err(error) => Terminal::new(&context, Style::Text).say(Err(error)),
    };

    match outcome {
        Ok(()) => 0,
        // As with `diff` and `grep`, 1 is an answer and 2 is trouble.
        Err(Severity::Failure) => 1,
        Err(_) => 2,
    }
}

fn execute(
    context: &Context,
    command: Command,
    options: Options,
    stop: Stop,
) -> Result<(), Severity> {
    let mut session = Session::new(context.clone(), options.engine.into());
    let mut terminal = Terminal::new(context, options.style());

    match command {
        Command::Explore { logs, .. } => {
            let runner = Runner::new(context, options.engine.into());
            explore(runner, &mut terminal, &logs.into())
        }
        Command::Run { source, .. } => {
            let outcome = run(&mut session, &mut terminal, &source);
            // The process ends here, and the system frees its memory far sooner.
            std::mem::forget(session);
            outcome
        }
        Command::Test {
            source, reports, ..
        } => testing::test(&mut session, &mut terminal, &source, &reports),
        Command::Check { source } => check(&mut session, &mut terminal, &source),
        Command::Falsify { source, search, .. } => {
            falsify(&mut session, &mut terminal, &source, &search)
        }
        Command::Build {
            source, library, ..
        } => build(&mut session, &mut terminal, &source, &library.into()),
        Command::Watch { source, rows, .. } => {
            watching::watch(&mut session, &mut terminal, &source, &(*rows).into(), stop)
        }
        Command::Import {
            file,
            period,
            dense,
        } => {
            let monitor = if dense {
                Monitor::Dense
            } else {
                Monitor::Discrete(period)
            };
            let script = import(&file, monitor, &mut terminal)?;
            terminal.say(Ok(script))
        }
        Command::Repl { file, .. } => repl::start(session, terminal, file.as_deref()),
        Command::Fmt { paths, check } => {
            let mode = if check { Mode::Check } else { Mode::Write };
            format_all(&mut terminal, &paths, mode)
        }
        Command::Lsp { .. } => terminal.report(lsp::serve(context), &Sources::default()),
        Command::Doc { name: Some(name) } => terminal.say(help(&name)),
        Command::Doc { name: None } => terminal.say(Ok(manual())),
        Command::Completions { shell } => terminal.say(Ok(completions(shell))),
    }
}

fn explore(
    runner: Runner,
    terminal: &mut Terminal,
    options: &ExploreOptions,
) -> Result<(), Severity> {
    // Stopping at a checkpoint leaves no progress bar on the screen, and no file half written.
    cancel_on_interrupt(runner.context.clone());
    let outcome = explore::explore(runner, terminal, options);
    if outcome.is_err() && runner.context.is_cancelled() {
        std::process::exit(INTERRUPTED_STATUS);
    }
    terminal.report(outcome, &Sources::default())
}

fn run(session: &mut Session, terminal: &mut Terminal, source: &Source) -> Result<(), Severity> {
    session.run_file(&source.file, &source.settings, terminal)?;
    Ok(())
}

fn check(session: &mut Session, terminal: &mut Terminal, source: &Source) -> Result<(), Severity> {
    let signatures = session.check_file(&source.file, &source.settings, terminal)?;
    let lines = signatures.into_iter().map(|signature| signature + "\n");
    terminal.say(Ok(lines.collect()))
}

fn falsify(
    session: &mut Session,
    terminal: &mut Terminal,
    source: &Source,
    arguments: &FalsifyArguments,
) -> Result<(), Severity> {
    run(session, terminal, source)?;

    // The simulator is in a process group of its own, which Ctrl-C does not reach.
    cancel_on_interrupt(session.context().clone());
    let outcome = falsify::falsify(session, terminal, arguments);
    if session.context().is_cancelled() {
        std::process::exit(INTERRUPTED_STATUS);
    }
    outcome
}

fn build(
    session: &mut Session,
    terminal: &mut Terminal,
    source: &Source,
    options: &BuildOptions,
) -> Result<(), Severity> {
    // A script can run for long, so a target that is misspelt is refused first.
    terminal.report(options.target(), session.sources())?;
    run(session, terminal, source)?;

    let sources = session.sources();
    let summary = ship::build(
        session.context(),
        &session.script(),
        &source.file,
        options,
        &mut |warning| terminal.diagnostic(warning, sources),
    );
    let summary = terminal.report(summary, sources)?;

    // The summary is prose, which would spoil the lines of JSON before it.
    match terminal.style() {
        Style::Text => terminal.say(Ok(summary)),
        Style::Json => Ok(()),
    }
}

/// Ctrl-C lets `explore` and `falsify` tidy up. Work that goes on is ended.
fn cancel_on_interrupt(context: Context) {
    // With no handler Ctrl-C still ends the program, only at once.
    _ = ctrlc::set_handler(move || {
        context.cancel();
        std::thread::sleep(GRACE_PERIOD);
        std::process::exit(INTERRUPTED_STATUS);
    });
}

fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "stlc", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
