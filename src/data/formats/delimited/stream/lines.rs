//! Turns bytes, as they come, into whole lines of text that each end in a line feed.

use encoding_rs::{Decoder, Encoding, UTF_8};

pub const MAX_LINE_BYTES: usize = 1 << 20;

pub struct LineDecoder {
    decoder: Decoder,
    /// The start of a line whose end has not come.
    partial: String,
    /// Whether the last character was a CR, whose LF may be still to come.
    is_after_return: bool,
}

impl LineDecoder {
    /// A byte-order mark overrules the `encoding`.
    pub fn new(encoding: Option<&'static Encoding>) -> Self {
        Self {
            decoder: encoding.unwrap_or(UTF_8).new_decoder(),
            partial: String::new(),
            is_after_return: false,
        }
    }

    /// The lines that some more bytes complete.
    pub fn take(&mut self, bytes: &[u8]) -> String {
        let room = self.decoder.max_utf8_buffer_length(bytes.len());
        let mut text = String::with_capacity(room.unwrap_or(0));
        // With that much room, every byte is decoded.
        _ = self.decoder.decode_to_string(bytes, &mut text, false);
        let text = self.with_line_feeds(text);

        let whole = text.rfind('\n').map_or(0, |end| end + 1);
        let mut lines = String::new();
        if whole > 0 {
            lines = std::mem::take(&mut self.partial) + &text[..whole];
        }

        // A line past the limit will be refused, so the rest of it need not be kept.
        if self.partial.len() <= MAX_LINE_BYTES {
            self.partial += &text[whole..];
        }
        lines
    }

    fn with_line_feeds(&mut self, mut text: String) -> String {
        // A file that is cut while its writer keeps its place is filled up to there with NULs.
        if self.partial.is_empty() && text.starts_with('\0') {
            text = text.trim_start_matches('\0').into();
        }
        if text.is_empty() {
            return text;
        }

        let was_after_return = std::mem::replace(&mut self.is_after_return, text.ends_with('\r'));
        if was_after_return && text.starts_with('\n') {
            text.remove(0);
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        text
    }

    pub fn is_within_line(&self) -> bool {
        !self.partial.is_empty()
    }

    /// The last line, if it has no end of its own.
    pub fn finish(self) -> String {
        match self.is_within_line() {
            true => self.partial + "\n",
            false => self.partial,
        }
    }
}
