//! The thread that reads bytes, and sends them on as whole lines.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use encoding_rs::Encoding;

use super::follow::{Follower, Growth, Succession};
use crate::base::context::Context;
use crate::data::traces::stream::LineDecoder;

const CHUNK_BYTES: usize = 1 << 16;
/// How often a file is asked whether it has grown.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub enum Message {
    Lines {
        text: String,
        /// Whether more is surely on its way.
        is_cut_short: bool,
    },
    Anew(Succession),
    Failure(io::Error),
}

pub struct Reader {
    messages: SyncSender<Message>,
    encoding: Option<&'static Encoding>,
    decoder: LineDecoder,
    stop: Context,
}

impl Reader {
    pub fn new(
        messages: SyncSender<Message>,
        encoding: Option<&'static Encoding>,
        stop: &Context,
    ) -> Self {
        Self {
            messages,
            encoding,
            decoder: LineDecoder::new(encoding),
            stop: stop.clone(),
        }
    }

    pub fn read_all(mut self, input: impl Read) {
        let outcome = self.read_to_end(input);
        self.end(outcome);
    }

    pub fn follow(mut self, path: &Path) {
        let outcome = File::open(path).and_then(|file| match file.metadata()?.is_file() {
            true => self.read_for_ever(Follower::new(path, file)),
            // A named pipe has an end of its own.
            false => self.read_to_end(file),
        });
        self.end(outcome);
    }

    fn end(self, outcome: io::Result<()>) {
        if let Err(error) = outcome {
            _ = self.send(Message::Failure(error));
        }
    }

    fn read_to_end(&mut self, mut input: impl Read) -> io::Result<()> {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            match input.read(&mut buffer) {
                Ok(0) => break,
                Ok(length) => self.send_bytes(&buffer[..length])?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }

        // A writer that Ctrl-C has ended too may have left half a row. Its signal can be the quicker.
        if self.decoder.is_within_line() {
            std::thread::sleep(POLL_INTERVAL);
        }
        match self.stop.is_cancelled() {
            true => Ok(()),
            false => self.send_last_line(),
        }
    }

    fn read_for_ever(&mut self, mut follower: Follower) -> io::Result<()> {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            match follower.read(&mut buffer)? {
                Growth::Bytes(length) => self.send_bytes(&buffer[..length])?,
                Growth::Nothing => std::thread::sleep(POLL_INTERVAL),
                Growth::Anew(succession) => {
                    match succession {
                        Succession::Rotated => self.send_last_line()?,
                        Succession::Truncated => self.decoder = LineDecoder::new(self.encoding),
                    }
                    self.send(Message::Anew(succession))?;
                }
            }
        }
    }

    fn send_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        let text = self.decoder.take(bytes);
        let is_cut_short = bytes.len() == CHUNK_BYTES || self.decoder.is_within_line();
        self.send(Message::Lines { text, is_cut_short })
    }

    fn send_last_line(&mut self) -> io::Result<()> {
        let decoder = std::mem::replace(&mut self.decoder, LineDecoder::new(self.encoding));
        self.send(Message::Lines {
            text: decoder.finish(),
            is_cut_short: false,
        })
    }

    /// It fails once the watch has ended.
    fn send(&self, message: Message) -> io::Result<()> {
        let outcome = self.messages.send(message);
        outcome.or(Err(io::ErrorKind::BrokenPipe.into()))
    }
}
