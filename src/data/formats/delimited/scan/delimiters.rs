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

/// Which cells of a line must be found.
pub trait Demand: Copy {
    /// Whether it needs any of so many delimiters, which follow those that a line has had.
    fn needs(self, passed: usize, count: usize) -> bool;

    /// Clears what was written after so many places, unless the next ones are sure to replace it.
    #[inline(always)]
    fn erase_spares(self, _room: &mut [u32; ROOM], _count: usize) {}
}

#[derive(Clone, Copy)]
pub struct AllCells;

impl Demand for AllCells {
    #[inline(always)]
    fn needs(self, _passed: usize, _count: usize) -> bool {
        true
    }
}

/// For each delimiter of a line, how many from it on are not needed.
#[derive(Clone, Copy)]
struct Gaps<'a>(&'a [usize]);

impl Demand for Gaps<'_> {
    #[inline(always)]
    fn needs(self, passed: usize, count: usize) -> bool {
        self.0.get(passed).is_none_or(|gap| *gap < count)
    }

    #[inline(always)]
    fn erase_spares(self, room: &mut [u32; ROOM], count: usize) {
        room[count..][..8].fill(1);
    }
}

/// A few columns of a wide table.
pub struct FewColumns {
    gaps: Vec<usize>,
}

impl FewColumns {
    /// They include the first. `None` if passing over the others would not pay.
    pub fn new(width: usize, columns: impl Iterator<Item = usize>) -> Option<Self> {
        // About so many delimiters are found at once.
        const MIN_GAP: usize = 8;

        // The delimiter at a column's index ends it, and the one before that starts it.
        let mut gaps = vec![1; width];
        for column in columns.chain([0, width - 1]) {
            gaps[column.saturating_sub(1)..=column].fill(0);
        }
        for index in (1..width).rev() {
            gaps[index - 1] *= gaps[index] + 1;
        }

        let in_long_gaps = gaps.iter().filter(|gap| **gap >= MIN_GAP).count();
        (2 * in_long_gaps > width).then_some(Self { gaps })
    }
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
        self.find_needed(text, separator, AllCells)
    }

    /// The same, but the start of a cell that bounds none of some columns may be given as 1. No line
    /// starts there, since the text starts with no line end.
    pub fn find_few(&mut self, text: &[u8], separator: u8, columns: &FewColumns) -> Option<()> {
        if let [_, later @ ..] = &mut self.starts[..] {
            later.fill(1);
        }
        self.find_needed(text, separator, Gaps(&columns.gaps))
    }

    fn find_needed(&mut self, text: &[u8], separator: u8, demand: impl Demand) -> Option<()> {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            return super::lanes::with_avx2(
                simd,
                #[inline(always)]
                || self.find_with(simd, text, separator, demand),
            );
        }
        self.find_with(Portable, text, separator, demand)
    }

    #[inline(always)]
    pub fn find_with(
        &mut self,
        comparer: impl Comparer,
        text: &[u8],
        separator: u8,
        demand: impl Demand,
    ) -> Option<()> {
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
        let mut in_line = 0;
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
                self.starts.resize(2 * (count + ROOM), 1);
                self.starts[0] = 0;
            }
            let found = delimiters.count_ones() as usize;
            if line_ends != 0 || demand.needs(in_line, found) {
                let room = self.starts[count..].first_chunk_mut()?;
                write_places(comparer, delimiters, 64 * index as u32, room);
                demand.erase_spares(room, found);
            }

            in_line = match line_ends.checked_ilog2() {
                Some(last) => (delimiters >> last).count_ones() as usize - 1,
                None => in_line + found,
            };
            count += found;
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
