//! Lines from standard input or from a file that grows, and the pauses between them.
//!
//! A thread of its own reads and decodes them, so that the watch can keep time while none come.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use super::follow::Succession;
use super::options::WatchOptions;
use super::reader::{Message, POLL_INTERVAL, Reader};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};

const QUEUED_CHUNKS: usize = 4;

/// How long a wait must be to count as a pause, and how long if the writer was cut short.
const PAUSE: Duration = Duration::from_millis(10);
const PAUSE_WITHIN_LINE: Duration = Duration::from_millis(250);
/// How long lines are still taken after a signal to stop, since some may be on their way.
const LAST_CALL: Duration = Duration::from_millis(100);

pub enum Arrival {
    Lines(String),
    /// The lines from here on are those of another file.
    Anew(Succession),
    /// The writer has nothing more for now.
    Pause,
    End,
}

pub struct Source {
    name: String,
    messages: Receiver<Message>,
    /// Cancelling it ends the lines.
    stop: Context,
    deadline: Option<Instant>,
    /// Whether the input is all there, so that a wait is only this program's own.
    is_complete: bool,
    /// The time spent in waiting since the last pause, and how much makes the next.
    waited: Duration,
    pause: Duration,
}

impl Source {
    pub fn open(options: &WatchOptions, stop: &Context) -> Result<Self> {
        let name = options.input_name();
        let (sender, messages) = sync_channel(QUEUED_CHUNKS);
        let reader = Reader::new(sender, options.rows.format.encoding, stop);

        let started = match options.follow.clone() {
            None => spawn(move || reader.read_all(io::stdin())),
            Some(path) => path
                .metadata()
                .and_then(|_| spawn(move || reader.follow(&path))),
        };
        started.map_err(|error| unreadable(&name, &error))?;

        Ok(Self {
            name,
            messages,
            stop: stop.clone(),
            deadline: None,
            is_complete: options.follow.is_none() && is_input_a_file(),
            waited: Duration::ZERO,
            pause: PAUSE,
        })
    }

    pub fn next(&mut self) -> Result<Arrival> {
        loop {
            if self.stop.is_cancelled() {
                let deadline = self.deadline.get_or_insert(Instant::now() + LAST_CALL);
                if Instant::now() > *deadline {
                    return Ok(Arrival::End);
                }
            }

            let message = match self.messages.try_recv() {
                Ok(message) => Ok(message),
                Err(_) if self.waited >= self.pause && !self.is_complete => {
                    self.waited = Duration::ZERO;
                    return Ok(Arrival::Pause);
                }
                Err(_) => self.wait(),
            };

            match message {
                Ok(Message::Lines { text, is_cut_short }) => {
                    self.pause = if is_cut_short {
                        PAUSE_WITHIN_LINE
                    } else {
                        PAUSE
                    };
                    return Ok(Arrival::Lines(text));
                }
                Ok(Message::Anew(succession)) => return Ok(Arrival::Anew(succession)),
                Ok(Message::Failure(error)) => return Err(unreadable(&self.name, &error)),
                Err(RecvTimeoutError::Disconnected) => return Ok(Arrival::End),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn wait(&mut self) -> Result<Message, RecvTimeoutError> {
        let start = Instant::now();
        let message = self.messages.recv_timeout(POLL_INTERVAL);
        self.waited += start.elapsed();
        message
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().spawn(work).map(drop)
}

fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::unplaced(format!("cannot read {name}: {error}"))
}

#[cfg(unix)]
fn is_input_a_file() -> bool {
    use std::os::fd::AsFd;
    let input = io::stdin().as_fd().try_clone_to_owned();
    let metadata = input.and_then(|input| std::fs::File::from(input).metadata());
    metadata.is_ok_and(|metadata| metadata.is_file())
}

#[cfg(not(unix))]
fn is_input_a_file() -> bool {
    false
}
