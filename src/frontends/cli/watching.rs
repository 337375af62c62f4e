//! `stlc watch`, and the signals that end it.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::arguments::Source;
use crate::base::context::Context;
use crate::base::diagnostic::Severity;
use crate::frontends::terminal::Terminal;
use crate::language::{Reporter, Session};
use crate::ship::{self, WatchOptions};

/// How long a watch has for its last verdicts. Thousands of ids, or a slow reader, take a while.
const GRACE_PERIOD: Duration = Duration::from_secs(10);
/// What a shell reports for a program that Ctrl-C ended.
pub const INTERRUPTED_STATUS: i32 = 130;

/// What a signal cancels, from when there are verdicts to wait for.
#[derive(Clone, Default)]
pub struct Stop(Arc<OnceLock<Context>>);

impl Stop {
    /// No other thread may have been started, since each must leave the signal to the one that waits.
    #[cfg(unix)]
    pub fn on_termination(&self) {
        use nix::sys::signal::{SigSet, Signal};
        const TERMINATED_STATUS: i32 = 143;

        let signals = SigSet::from(Signal::SIGTERM);
        if signals.thread_block().is_ok() {
            let stop = self.clone();
            std::thread::spawn(move || signals.wait().map(|_| stop.end(TERMINATED_STATUS)));
        }
    }

    #[cfg(not(unix))]
    pub fn on_termination(&self) {}

    fn end(&self, status: i32) {
        if let Some(rows) = self.0.get() {
            rows.cancel();
            std::thread::sleep(GRACE_PERIOD);
        }
        std::process::exit(status);
    }
}

pub fn watch(
    session: &mut Session,
    terminal: &mut Terminal,
    source: &Source,
    options: &WatchOptions,
    stop: Stop,
) -> Result<(), Severity> {
    // Standard input is for the rows, and standard output for their verdicts.
    if options.follow.is_none() {
        session.context().reserve_standard_input();
    }
    terminal.mute();
    session.run_file(&source.file, &source.settings, terminal)?;

    let rows = stop.0.get_or_init(Context::default).clone();
    // With no handler Ctrl-C still ends the program, only at once.
    _ = ctrlc::set_handler(move || stop.end(INTERRUPTED_STATUS));

    let sources = session.sources();
    let outcome = ship::watch(
        session.context(),
        &rows,
        &session.script(),
        options,
        &mut io::stdout().lock(),
        &mut |warning| terminal.diagnostic(warning, sources),
    );
    terminal.report(outcome, sources)
}
