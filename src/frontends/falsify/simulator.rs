//! Runs the user's command at one point, with no shell, and stops it if it hangs.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

#[cfg(unix)]
use super::group::Group;
use crate::base::context::Context;
use crate::base::decimal::{readable, shortest};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::Traces;
use crate::data::traces::{self, LoadOptions};
use crate::mining::falsification::Input;

/// What messages call the command's output.
const OUTPUT: &str = "output";
/// A loop that prints for ever must not fill the disk.
const MAX_OUTPUT_BYTES: u64 = 1 << 30;
/// The end of standard error is searched for the reason of a failure.
const TAIL_BYTES: u64 = 500;
const LONGEST_NAP: Duration = Duration::from_millis(20);

pub struct Simulator<'a> {
    words: &'a [String],
    inputs: &'a [Input],
    folder: TempDir,
}

/// A command that has started. To drop it is to end it, with whatever it has started.
pub struct Running {
    child: Child,
    #[cfg(unix)]
    _group: Group,
    /// Files and not pipes, which would block while any process that it left behind has them open.
    output: File,
    errors: File,
}

impl<'a> Simulator<'a> {
    pub fn new(words: &'a [String], inputs: &'a [Input]) -> Result<Self> {
        let folder = TempDir::new().map_err(|error| {
            Diagnostic::unplaced(format!("cannot make a temporary folder: {error}"))
        })?;
        Ok(Self {
            words,
            inputs,
            folder,
        })
    }

    /// The program and its arguments, at some values.
    pub fn command_line(&self, values: &[f64]) -> Vec<String> {
        let mut words = self.words.to_vec();
        let mut values = values.iter().map(|value| shortest(*value));

        for input in self.inputs {
            let own: Vec<String> = values.by_ref().take(input.pieces).collect();
            let own = own.join(",");
            let place = format!("{{{}}}", input.name);

            if self.words.iter().any(|word| word.contains(&place)) {
                words = words.iter().map(|it| it.replace(&place, &own)).collect();
            } else {
                words.push(format!("{}={own}", input.name));
            }
        }
        words
    }

    pub fn start(&self, values: &[f64]) -> Result<Running> {
        let words = self.command_line(values);
        self.spawn(&words)
            .map_err(|error| Diagnostic::unplaced(format!("cannot run `{}`: {error}", words[0])))
    }

    fn spawn(&self, words: &[String]) -> io::Result<Running> {
        let output = File::create(self.folder.path().join(OUTPUT))?;
        let errors = tempfile::tempfile()?;

        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::null());
        command.stdout(output.try_clone()?);
        command.stderr(errors.try_clone()?);
        #[cfg(unix)]
        let group = Group::around(&mut command)?;

        Ok(Running {
            child: command.spawn()?,
            #[cfg(unix)]
            _group: group,
            output,
            errors,
        })
    }

    /// What the last run printed.
    pub fn trace(&self, context: &Context, options: &LoadOptions) -> Result<Traces> {
        let dataset = traces::load(context, self.folder.path(), OUTPUT, options)?;
        Ok(Traces::new(dataset, Default::default()))
    }
}

impl Running {
    pub fn finish(mut self, context: &Context, limit: Duration) -> Result<()> {
        let status = self.wait(context, limit);
        let status = status.map_err(|error| Diagnostic::unplaced(error.to_string()))?;
        if status.success() {
            return Ok(());
        }

        let message = match self.last_words() {
            Some(line) => format!("{status}, after it said {line:?}"),
            None => status.to_string(),
        };
        Err(Diagnostic::unplaced(message))
    }

    fn wait(&mut self, context: &Context, limit: Duration) -> io::Result<ExitStatus> {
        let start = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait()? {
                return Ok(status);
            }

            let bytes = self.output.metadata()?.len() + self.errors.metadata()?.len();
            if bytes > MAX_OUTPUT_BYTES {
                return Err(io::Error::other("it printed more than the limit of 1 GiB"));
            }
            if start.elapsed() > limit || context.is_cancelled() {
                let seconds = readable(limit.as_secs_f64());
                let message = format!("it was stopped after {seconds} s; `--timeout` sets that");
                return Err(io::Error::other(message));
            }

            // A quick simulator is not kept waiting, and a slow one is not watched in a busy loop.
            std::thread::sleep((start.elapsed() / 8).min(LONGEST_NAP));
        }
    }

    /// The last line on standard error.
    fn last_words(&mut self) -> Option<String> {
        let length = self.errors.metadata().ok()?.len();
        let start = length.saturating_sub(TAIL_BYTES);
        self.errors.seek(SeekFrom::Start(start)).ok()?;

        let mut tail = Vec::new();
        (&self.errors)
            .take(TAIL_BYTES)
            .read_to_end(&mut tail)
            .ok()?;
        let tail = String::from_utf8_lossy(&tail);
        Some(tail.trim().lines().last()?.into())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // These fail only if all has ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
