//! Finds every separator and line end in a block of text, 64 bytes at a time.
//!
//! Each kind of byte gives a mask with a bit for each place. A running XOR of the quotes marks
//! what lies within them (Langdale and Lemire, "Parsing Gigabytes of JSON per Second", 2019):
//!
//! ```text
//! text         1,"a,b",2
//! commas       010010010
//! quotes       001000100
//! within       001111000
//! delimiters   010000010
//! ```

#[cfg(target_arch = "x86_64")]
use pulp::bytemuck::cast;

/// The places of the set bits of each byte, counted from 1.
const PLACES: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut bits = byte as u8;
        let mut count = 0;
        while bits != 0 {
            table[byte][count] = bits.trailing_zeros() + 1;
            bits &= bits - 1;
            count += 1;
        }
        byte += 1;
    }
    table
};

/// Room for the places of one mask. It is more than they need, so that no index must be checked.
const ROOM: usize = 136;

/// The bytes of some vectors can be compared at once.
pub trait Comparer: Copy {
    /// A bit for each of the bytes, set where it is the one `wanted`.
    fn mask(self, bytes: &[u8; 64], wanted: u8) -> u64;

    #[inline(always)]
    fn add(self, places: [u32; 8], offset: u32) -> [u32; 8] {
        places.map(|place| place + offset)
    }
}

#[derive(Clone, Copy)]
pub struct Portable;

impl Comparer for Portable {
    #[inline(always)]
    fn mask(self, bytes: &[u8; 64], wanted: u8) -> u64 {
        let flags = bytes.map(|byte| u8::from(byte == wanted));
        // The product gathers the lowest bit of each byte in the highest byte.
        let packed = std::array::from_fn(|word| {
            let flags = u64::from_le_bytes(flags.as_chunks().0[word]);
            (flags.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
        });
        u64::from_le_bytes(packed)
    }
}

#[cfg(target_arch = "x86_64")]
impl Comparer for pulp::x86::V3 {
    #[inline(always)]
    fn mask(self, bytes: &[u8; 64], wanted: u8) -> u64 {
        let wanted = self.avx._mm256_set1_epi8(wanted as i8);
        let [low, high] = cast(*bytes);
        let low = self.avx2._mm256_cmpeq_epi8(low, wanted);
        let high = self.avx2._mm256_cmpeq_epi8(high, wanted);

        let low = self.avx2._mm256_movemask_epi8(low) as u32;
        let high = self.avx2._mm256_movemask_epi8(high) as u32;
        u64::from(low) | u64::from(high) << 32
    }

    #[inline(always)]
    fn add(self, places: [u32; 8], offset: u32) -> [u32; 8] {
        cast(self.wrapping_add_u32x8(cast(places), self.splat_u32x8(offset)))
    }
}

/// Those of one block. CR and LF each count as a line end, so CR LF has a blank line in it.
#[derive(Default)]
pub struct Delimiters {
    /// Only the first `count` are of this block.
    starts: Vec<u32>,
    count: usize,
    /// With the one that the block is taken to end in.
    pub line_ends: usize,
}

/// What one mask must know of the byte before it.
struct Carry {
    /// All ones if that is within quotes.
    within_quotes: u64,
    /// 1 if a quote may open after it.
    may_open: u64,
}

impl Delimiters {
    /// Where each cell starts, and last where one would start after the block.
    pub fn starts(&self) -> &[u32] {
        &self.starts[..self.count]
    }

    /// Adds the blank line that a block of CR LF lines lacks at its end.
    pub fn push_blank_line(&mut self) {
        self.starts[self.count] = self.starts[self.count - 1] + 1;
        self.count += 1;
        self.line_ends += 1;
    }

    /// Takes some lines, of which the last has no end.
    ///
    /// Fails on a quote within a cell that does not start with one, and on a line end in quotes.
    pub fn find(&mut self, text: &[u8], separator: u8) -> Option<()> {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            return super::lanes::with_avx2(
                simd,
                #[inline(always)]
                || self.find_with(simd, text, separator),
            );
        }
        self.find_with(Portable, text, separator)
    }

    #[inline(always)]
    pub fn find_with(&mut self, comparer: impl Comparer, text: &[u8], separator: u8) -> Option<()> {
        u32::try_from(text.len() + ROOM).ok()?;
        let (whole, rest) = text.as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        last[rest.len()] = b'\n';

        let mut carry = Carry {
            within_quotes: 0,
            may_open: 1,
        };
        let mut count = 1;
        let mut line_count = 0;
        for index in 0..=whole.len() {
            let bytes = whole.get(index).unwrap_or(&last);
            let line_ends = comparer.mask(bytes, b'\n') | comparer.mask(bytes, b'\r');
            let mut delimiters = comparer.mask(bytes, separator) | line_ends;

            let quotes = comparer.mask(bytes, b'"');
            if quotes | carry.within_quotes != 0 {
                delimiters &= !carry.quoted(quotes, delimiters, line_ends)?;
            }
            carry.may_open = (delimiters | quotes) >> 63;

            if self.starts.len() < count + ROOM {
                self.starts.resize(2 * (count + ROOM), 0);
            }
            let room = self.starts[count..].first_chunk_mut()?;
            write_places(comparer, delimiters, 64 * index as u32, room);
            count += delimiters.count_ones() as usize;
            line_count += line_ends.count_ones() as usize;
        }

        self.count = count;
        self.line_ends = line_count;
        Some(())
    }
}

impl Carry {
    /// The places within quotes.
    #[inline(always)]
    fn quoted(&mut self, quotes: u64, delimiters: u64, line_ends: u64) -> Option<u64> {
        let mut within = quotes;
        for shift in [1, 2, 4, 8, 16, 32] {
            within ^= within << shift;
        }
        within ^= self.within_quotes;
        self.within_quotes = (within as i64 >> 63) as u64;

        // Two quotes that stand for one close the cell and open it again.
        let may_open = (delimiters | quotes) << 1 | self.may_open;
        let faults = within & ((quotes & !may_open) | line_ends);
        (faults == 0).then_some(within)
    }
}

/// Writes the offset after each set bit. Eight are written for each byte of the mask, and the
/// spare ones are written over, so that no branch depends on the text.
#[inline(always)]
fn write_places(comparer: impl Comparer, mask: u64, offset: u32, room: &mut [u32; ROOM]) {
    let mut count = 0;
    for index in 0..8 {
        let byte = (mask >> (8 * index)) as u8;
        let places = comparer.add(comparer.add(PLACES[usize::from(byte)], 8 * index), offset);
        if let Some(slots) = room[count..].first_chunk_mut() {
            *slots = places;
        }
        count += byte.count_ones() as usize;
    }
}
