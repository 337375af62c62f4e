//! Where lines and errors go, and how a flood of errors is held back.

use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};

use super::event::{Line, Style};
use crate::base::diagnostic::{Diagnostic, Result, Severity, counted};

/// How many errors of one kind are all shown, and how often one more is after that.
const FIRST_ERRORS: usize = 10;
const ERROR_INTERVAL: Duration = Duration::from_secs(60);

/// Standard output and standard error.
pub struct Output<'a> {
    lines: BufWriter<Box<dyn Write + 'a>>,
    warn: Box<dyn FnMut(&Diagnostic) + 'a>,
    style: Style,
    /// The first failure to write.
    failure: Option<io::Error>,
}

impl<'a> Output<'a> {
    pub fn new(out: &'a mut dyn Write, warn: &'a mut dyn FnMut(&Diagnostic), style: Style) -> Self {
        Self {
            lines: BufWriter::with_capacity(1 << 16, Box::new(out)),
            warn: Box::new(warn),
            style,
            failure: None,
        }
    }

    pub fn print(&mut self, line: &Line) {
        if self.failure.is_none() {
            self.failure = writeln!(self.lines, "{}", line.written(self.style)).err();
        }
    }

    /// False if nobody reads any more, as when `head` has seen enough.
    pub fn flush(&mut self) -> Result<bool> {
        if self.failure.is_none() {
            self.failure = self.lines.flush().err();
        }
        match &self.failure {
            None => Ok(true),
            Some(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            Some(error) => Err(Diagnostic::unplaced(format!("cannot write: {error}"))),
        }
    }

    /// The lines so far come first, where both go to one place.
    pub fn tell(&mut self, diagnostic: &Diagnostic) {
        _ = self.flush();
        (self.warn)(diagnostic);
    }

    pub fn tell_warning(&mut self, warning: Diagnostic) {
        let severity = Severity::Warning;
        self.tell(&Diagnostic {
            severity,
            ..warning
        });
    }
}

/// Counts errors, and lets only a few of many be shown.
#[derive(Default)]
pub struct Throttle {
    pub count: usize,
    last_shown: Option<Instant>,
}

impl Throttle {
    pub fn admits_one(&mut self) -> bool {
        self.count += 1;
        let is_round = self.count == 10usize.pow(self.count.ilog10());
        let is_due = (self.last_shown).is_none_or(|last| last.elapsed() >= ERROR_INTERVAL);

        let is_admitted = self.count <= FIRST_ERRORS || is_round || is_due;
        if is_admitted {
            self.last_shown = Some(Instant::now());
        }
        is_admitted
    }

    pub fn remark(&self, noun: &str) -> String {
        match self.count {
            ..FIRST_ERRORS => String::new(),
            count => format!(" ({} so far; not all are shown)", counted(count, noun)),
        }
    }
}
