//! Reading and writing signals that lie whole in memory.
//!
//! A signal is a slice of pieces. Its first starts where the trace begins, and its last is an empty one
//! where the trace ends. Generated code lays one out in the same way.

use std::ops::Range;

use crate::base::buffer::Buffer;

/// A start, and the bits of a value.
pub type Piece = [i64; 2];

#[inline(always)]
pub fn piece(start: i64, level: f64) -> Piece {
    [start, level.to_bits() as i64]
}

#[inline(always)]
pub fn start([start, _]: Piece) -> i64 {
    start
}

#[inline(always)]
pub fn level([_, bits]: Piece) -> f64 {
    f64::from_bits(bits as u64)
}

/// The memory of one node's signal. It is kept from one trace to the next.
pub struct Pieces(Buffer<Piece>);

impl Default for Pieces {
    fn default() -> Self {
        Self(Vec::new().into())
    }
}

impl Pieces {
    /// Room for some pieces and a few more. What it held may be lost.
    #[inline]
    pub fn room(&mut self, count: usize) -> &mut [Piece] {
        let needed = count + 4;
        if self.0.len() < needed {
            self.grow(needed);
        }
        &mut self.0[..needed]
    }

    /// The signal of some pieces that have been written, made to span the positions of a trace exactly.
    #[inline]
    pub fn spanning(&mut self, written: Range<usize>, trace: Range<i64>) -> &mut [Piece] {
        let signal = &mut self.0[written.start..written.end + 1];
        signal[signal.len() - 1][0] = trace.end;
        // In a window of a longer trace, the first sample may have started earlier.
        signal[0][0] = trace.start;
        signal
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        let count = needed.max(self.0.len() * 3 / 2);
        // Freeing first keeps the old and the new from being held at once.
        *self = Self::default();
        self.0 = Buffer::zeroed(count);
    }
}

/// Writes pieces from the earliest on, and joins equal neighbours with no branch.
pub struct Writer<'p> {
    /// The first is a guard, which starts before every position and has a value like no other.
    pieces: &'p mut [Piece],
    /// The piece that was written last.
    top: usize,
    /// Its value, since reading that back would stall each write.
    pub last_level: f64,
}

impl<'p> Writer<'p> {
    #[inline]
    pub fn new(out: &'p mut Pieces, count: usize) -> Self {
        let pieces = out.room(count);
        pieces[0] = piece(i64::MIN, f64::NAN);
        Self {
            pieces,
            top: 0,
            last_level: f64::NAN,
        }
    }

    #[inline(always)]
    pub fn write(&mut self, start: i64, level: f64) {
        self.pieces[self.top + 1] = piece(start, level);
        self.top += usize::from(level != self.last_level);
        self.last_level = level;
    }

    #[inline(always)]
    pub fn last_start(&self) -> i64 {
        start(self.pieces[self.top])
    }

    #[inline(always)]
    pub fn retract_if(&mut self, is_retracted: bool) {
        self.top -= usize::from(is_retracted);
        self.last_level = level(self.pieces[self.top]);
    }

    /// Where its pieces lie.
    #[inline]
    pub fn finish(self) -> Range<usize> {
        1..self.top + 1
    }

    /// The same, less a first piece that is over before a position.
    #[inline]
    pub fn finish_from(self, begin: i64) -> Range<usize> {
        let is_over = self.top > 1 && start(self.pieces[2]) <= begin;
        1 + usize::from(is_over)..self.top + 1
    }
}

/// The same from the latest back.
pub struct BackwardWriter<'p> {
    pieces: &'p mut [Piece],
    top: usize,
    last_level: f64,
}

impl<'p> BackwardWriter<'p> {
    #[inline]
    pub fn new(out: &'p mut Pieces, count: usize) -> Self {
        let pieces = &mut out.room(count)[..count];
        Self {
            pieces,
            top: count,
            last_level: f64::NAN,
        }
    }

    /// A joined piece takes the new start.
    #[inline(always)]
    pub fn write(&mut self, start: i64, level: f64) {
        self.top -= usize::from(level != self.last_level);
        self.pieces[self.top] = piece(start, level);
        self.last_level = level;
    }

    #[inline]
    pub fn finish(self) -> Range<usize> {
        self.top..self.pieces.len()
    }
}

/// A range of positions in which two signals are both constant.
pub struct Span {
    pub start: i64,
    pub end: i64,
    pub levels: [f64; 2],
}

/// Walks two signals side by side, from the beginning of the trace.
#[inline(always)]
pub fn walk([left, right]: [&[Piece]; 2], mut visit: impl FnMut(Span)) {
    let mut reached = start(left[0]);
    let mut next_left = 1;
    let mut next_right = 1;

    while next_left < left.len() && next_right < right.len() {
        let left_end = start(left[next_left]);
        let right_end = start(right[next_right]);
        let end = left_end.min(right_end);
        visit(Span {
            start: reached,
            end,
            levels: [level(left[next_left - 1]), level(right[next_right - 1])],
        });

        // Each signal whose piece ends here moves on.
        next_left += usize::from(left_end <= right_end);
        next_right += usize::from(right_end <= left_end);
        reached = end;
    }
}

/// The same from the end.
#[inline(always)]
pub fn walk_backward([left, right]: [&[Piece]; 2], mut visit: impl FnMut(Span)) {
    let mut after_left = left.len() - 1;
    let mut after_right = right.len() - 1;
    let mut reached = start(left[after_left]);

    while after_left > 0 && after_right > 0 {
        let left_start = start(left[after_left - 1]);
        let right_start = start(right[after_right - 1]);
        let start = left_start.max(right_start);
        visit(Span {
            start,
            end: reached,
            levels: [level(left[after_left - 1]), level(right[after_right - 1])],
        });

        after_left -= usize::from(left_start >= right_start);
        after_right -= usize::from(right_start >= left_start);
        reached = start;
    }
}
