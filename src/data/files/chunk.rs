//! What is noted of each chunk of a file while it is in cache, to spare later passes over memory.

use memchr::{memchr, memchr_iter};

/// A chunk fits in the second level of cache.
pub const CHUNK_BYTES: usize = 128 << 10;

#[derive(Clone, Copy)]
pub struct Chunk {
    pub is_ascii: bool,
    /// As `count_line_ends` gives them for the chunk alone.
    pub line_ends: usize,
    has_quote: bool,
    has_comma: bool,
}

impl Chunk {
    pub fn of(bytes: &[u8]) -> Self {
        Self {
            is_ascii: bytes.is_ascii(),
            line_ends: count_line_ends(bytes),
            has_quote: memchr(b'"', bytes).is_some(),
            has_comma: memchr(b',', bytes).is_some(),
        }
    }

    pub fn may_hold(self, byte: u8) -> bool {
        match byte {
            b'"' => self.has_quote,
            b',' => self.has_comma,
            _ => true,
        }
    }
}

/// A line ends in LF, CR LF or CR.
pub fn count_line_ends(bytes: &[u8]) -> usize {
    let line_feeds = memchr_iter(b'\n', bytes).count();
    if memchr(b'\r', bytes).is_none() {
        return line_feeds;
    }

    // A sum that fits in a byte is taken for a whole vector at once.
    let mut lone_returns = usize::from(bytes.ends_with(b"\r"));
    for (own, next) in bytes.chunks(128).zip(bytes[1..].chunks(128)) {
        let pairs = own.iter().zip(next);
        let are_lone = pairs.map(|(own, next)| u8::from((*own == b'\r') & (*next != b'\n')));
        lone_returns += usize::from(are_lone.sum::<u8>());
    }
    line_feeds + lone_returns
}
