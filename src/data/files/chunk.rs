//! What is noted of each chunk of a file while it is in cache, to spare later passes over memory.

use memchr::{memchr, memchr_iter};

use crate::base::simd::vectorized;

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
        let oddities = vectorized(
            #[inline(always)]
            || Oddities::of(bytes),
        );
        Self {
            is_ascii: oddities.is_ascii,
            line_ends: match oddities.has_return {
                true => count_line_ends(bytes),
                false => memchr_iter(b'\n', bytes).count(),
            },
            has_quote: oddities.has_quote,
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

/// Which rare bytes some text has.
struct Oddities {
    is_ascii: bool,
    has_return: bool,
    has_quote: bool,
}

impl Oddities {
    /// One loop with no branch, which is done in vectors.
    #[inline(always)]
    fn of(bytes: &[u8]) -> Self {
        let mut all_bits = 0;
        let mut from_return = u8::MAX;
        let mut from_quote = u8::MAX;
        for byte in bytes {
            all_bits |= byte;
            from_return = from_return.min(byte ^ b'\r');
            from_quote = from_quote.min(byte ^ b'"');
        }

        Self {
            is_ascii: all_bits < 0x80,
            has_return: from_return == 0,
            has_quote: from_quote == 0,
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
