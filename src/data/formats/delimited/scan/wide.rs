//! Reads four numerals at a time with AVX2, with no branch on any of them. `Numeral::of` is its twin.
//!
//! The last bytes of each cell are gathered into words of eight. Arithmetic on a word then checks
//! its digits, takes out its decimal mark, and joins them in pairs, fours and one eight:
//!
//! ```text
//! 7,-12.50     the word that ends a cell
//! 00012.50     without the sign, and what is before it
//! 00001250     without the mark, which leaves 2 decimals
//! 1250         by way of 00 00 12 50 and 0000 1250
//! ```
//!
//! Lengths are counted in bits, since they serve as shifts.

use pulp::x86::V3;

use super::cells::{BATCH, MARGIN, Spans};
use super::lanes::{Lanes, with_avx2};
use super::numerals::{Exponents, Numerals, UNREAD};

const GROUPS: usize = BATCH / 4;
/// Of digits, without a sign or an exponent.
const MAX_WORDS: usize = 3;
const EACH_BYTE: u64 = u64::MAX / 0xff;

/// The digits and the mark of each cell, in groups of four cells.
pub struct Gathered {
    /// From the last of each cell. One more is gathered to make up for an exponent.
    words: [[[u64; 4]; GROUPS]; MAX_WORDS + 1],
    lengths: [[u64; 4]; GROUPS],
}

impl Default for Gathered {
    fn default() -> Self {
        Self {
            words: [[[0; 4]; GROUPS]; MAX_WORDS + 1],
            lengths: [[0; 4]; GROUPS],
        }
    }
}

pub struct Reader<'a> {
    pub simd: V3,
    pub gathered: &'a mut Gathered,
    pub numerals: &'a mut Numerals,
    pub text: &'a [u8],
    pub spans: &'a Spans,
    pub mark: u8,
}

impl Reader<'_> {
    pub fn read(mut self, exponents: Exponents) {
        with_avx2(
            self.simd,
            #[inline(always)]
            move || {
                let longest = match (exponents, self.spans.longest()) {
                    (Exponents::Possible, 17..) => self.gather::<4>(Exponents::Possible),
                    (Exponents::Possible, _) => self.gather::<2>(Exponents::Possible),
                    (Exponents::Absent, 17..) => self.gather::<4>(Exponents::Absent),
                    (Exponents::Absent, _) => self.gather::<2>(Exponents::Absent),
                };
                match longest {
                    0..=64 => self.join::<1>(),
                    65..=128 => self.join::<2>(),
                    _ => self.join::<MAX_WORDS>(),
                }
                self.numerals.are_short = longest < 128 && exponents == Exponents::Absent;
            },
        );
    }

    #[inline(always)]
    fn groups(&self) -> usize {
        self.spans.count.div_ceil(4).min(GROUPS)
    }

    /// Takes off each cell's sign and exponent, and returns the greatest length that is left.
    #[inline(always)]
    fn gather<const WORDS: usize>(&mut self, exponents: Exponents) -> u64 {
        let text = self.text;
        let mut longest = Lanes::new(self.simd, [0u64; 4]);
        for group in 0..self.groups() {
            let spans = self.spans.all.as_chunks::<4>().0[group];
            let mut words = last_words::<WORDS>(self.simd, text, spans);
            let spans = Lanes::new(self.simd, spans);
            // Any longer cell is too long with this length too.
            let mut length = ((spans >> 32) - (spans & 0xffff_ffff)).min(spans.splat(40)) << 3;

            // A shift that is out of range gives 0, so only the word with the first byte counts.
            let mut first = length.splat(0);
            let mut bits = length.splat(0);
            for word in &words {
                bits = bits + 64;
                first = first | *word >> (bits - length);
            }
            let sign = Sign::of(first);
            length = length - sign.length;

            let mut exponent = length.splat(0);
            if exponents == Exponents::Possible {
                let written = Exponent::at_end_of(words[0], length);
                let rest = length.splat(64) - written.length;
                for index in 0..WORDS - 1 {
                    words[index] = words[index] << written.length | words[index + 1] >> rest;
                }
                words[WORDS - 1] = words[WORDS - 1] << written.length;
                length = (length - written.length) & written.is_valid;
                exponent = written.value;
            }

            for (index, word) in words.iter().enumerate() {
                self.gathered.words[index][group] = word.get();
            }
            self.gathered.lengths[group] = length.get();
            self.numerals.signs.as_chunks_mut().0[group] = (sign.is_minus << 63).get();
            self.numerals.exponents.as_chunks_mut().0[group] = exponent.get();
            longest = longest.max(length);
        }
        longest.get().into_iter().fold(0, u64::max)
    }

    #[inline(always)]
    fn join<const WORDS: usize>(&mut self) {
        // From this size on, eight more digits might not fit.
        const FULL: u64 = u64::MAX / 100_000_000;

        for group in 0..self.groups() {
            let length = Lanes::new(self.simd, self.gathered.lengths[group]);
            let zero = length.splat(0);
            let mut size = zero;
            let mut faults = zero;
            // These two count by the byte.
            let mut marks = zero;
            let mut decimals = zero;

            for index in (0..WORDS).rev() {
                let word = Lanes::new(self.simd, self.gathered.words[index][group]);
                let own_length = length.saturating_sub(zero.splat(64 * index as u64));
                let digits = digits_at_end(word, own_length);
                let mark = digits.bytes_equal(zero.splat(EACH_BYTE * u64::from(self.mark ^ b'0')));
                let digits = digits.without(mark);
                faults = faults | excess_over_nine(digits);

                // The digits before the mark move up to close its gap.
                let up_to_mark = ((mark & EACH_BYTE) - 1) | mark;
                let has_no_mark = mark.is(0);
                let closed = up_to_mark.without(has_no_mark).select(digits << 8, digits);

                let scale = (has_no_mark & 90_000_000) + 10_000_000;
                size = match WORDS - index {
                    1 => zero,
                    2 => size * scale,
                    _ => {
                        faults = faults | size.exceeds(zero.splat(FULL - 1));
                        size * scale + (((size >> 32) * scale) << 32)
                    }
                } + closed.joined_digits();

                decimals = decimals + zero.splat(EACH_BYTE).without(up_to_mark & marks.is(0));
                marks = marks + (mark & EACH_BYTE);
            }

            let marks = marks.sum_of_bytes();
            faults = faults | marks >> 1 | length.exceeds(zero.splat(64 * WORDS as u64));
            let is_valid = faults.is(0) & length.exceeds(marks << 3);

            let exponents = &mut self.numerals.exponents.as_chunks_mut::<4>().0[group];
            let exponent = Lanes::new(self.simd, *exponents) - decimals.sum_of_bytes();
            *exponents = is_valid.select(exponent, zero.splat(UNREAD as u64)).get();
            self.numerals.sizes.as_chunks_mut().0[group] = size.get();
        }
    }
}

/// The last two or four words of four cells, from the very last.
#[inline(always)]
fn last_words<const WORDS: usize>(simd: V3, text: &[u8], spans: [[u32; 2]; 4]) -> [Lanes; WORDS] {
    let mut runs = [[[0; 16]; 4]; 2];
    for (cell, [_, end]) in spans.iter().enumerate() {
        let (tail, _) = text[*end as usize..*end as usize + MARGIN].as_chunks();
        runs[0][cell] = tail[1];
        runs[1][cell] = tail[0];
    }

    let [second, first] = Lanes::transposed(simd, runs[0]);
    let [fourth, third] = Lanes::transposed(simd, runs[1]);
    let words = [first, second, third, fourth];
    words.first_chunk().copied().unwrap_or([first; WORDS])
}

/// The values of a word's last characters as digits, with zeros before them.
#[inline(always)]
fn digits_at_end(word: Lanes, length: Lanes) -> Lanes {
    (word ^ (EACH_BYTE * u64::from(b'0'))).without(word.splat(u64::MAX) >> length)
}

#[inline(always)]
fn excess_over_nine(digits: Lanes) -> Lanes {
    digits.bytes_saturating_sub(digits.splat(EACH_BYTE * 9))
}

struct Sign {
    is_minus: Lanes,
    length: Lanes,
}

impl Sign {
    /// Goes by the lowest byte.
    #[inline(always)]
    fn of(first: Lanes) -> Self {
        let is_minus = (first & 0xff).is(b'-'.into());
        let is_plus = (first & 0xff).is(b'+'.into());
        Self {
            is_minus,
            length: (is_minus | is_plus) & 8,
        }
    }
}

/// The end of a cell such as `1.5e-07`. A cell with no `e` has a valid one of length 0.
struct Exponent {
    value: Lanes,
    length: Lanes,
    is_valid: Lanes,
}

impl Exponent {
    /// Takes the last word of a cell of some length.
    #[inline(always)]
    fn at_end_of(word: Lanes, cell_length: Lanes) -> Self {
        let lowercase = (word | EACH_BYTE << 5).without(word.splat(u64::MAX) >> cell_length);
        let letter = lowercase.bytes_equal(word.splat(EACH_BYTE * u64::from(b'e')));
        let has_none = letter.is(0);

        // A second `e` is among what follows the first, and is no digit.
        let lowest_bit = letter & (word.splat(0) - letter);
        let up_to_letter = (lowest_bit << 8) - 1;
        let following = word
            .splat(EACH_BYTE * 8)
            .without(up_to_letter)
            .sum_of_bytes();

        let sign = Sign::of(word >> (word.splat(64) - following));
        let length = following - sign.length;
        let digits = digits_at_end(word, length);
        Self {
            value: (digits.joined_digits() ^ sign.is_minus) - sign.is_minus,
            length: (following + 8).without(has_none),
            is_valid: excess_over_nine(digits).is(0).without(length.is(0)) | has_none,
        }
    }
}
