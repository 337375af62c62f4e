//! The memory that a caller lends for one whole trace.
//!
//! ```text
//! | frame, header, other fixed fields | kernels' scratch | arrays | kernels' pieces ... |
//! ```
//!
//! An *array* has a word for each sample. The first are the trace's own, and each formula uses those
//! after them afresh. Defining a formula notes here what it needs, so the size is known only once all
//! have been defined.

use super::layout::{Doubles, Layout, clear, max_bytes, record};
use crate::engine::kernels::{Argument, FRAME, Frame, PIECE, PieceCount, SCRATCH, field};
use crate::ir::{Code, Int, WORD};
use crate::logic::Term;

record!(
    /// What follows the kernels' frame.
    Header {
        /// The first array, which holds the trace's ticks, and the bytes in each.
        arrays,
        array_bytes,
        /// The trace's instants.
        rows,
        /// A tick is `10^exponent`.
        exponent,
        ticks_per_unit,
        /// Whether some sample may be beyond `MAX_ORDINARY`.
        has_huge_samples,
        /// Rises with each change of an argument.
        stamp,
        /// The status of a point of a search at which something was NaN, or of a question that had
        /// no room.
        fault,
    }
);
pub const HEADER: Header = Header::new(&mut Layout(size_of::<Frame>() as i32));

/// The size up to which numbers are so ordinary that no sum or product of a few can overflow.
pub const MAX_ORDINARY: f64 = 1e30;

/// The trace's own arrays: its ticks, the sample that each instant keeps, a copy of each signal,
/// and a second of each that is linear.
pub const TICKS_ARRAY: i64 = 0;
pub const KEPT_ARRAY: i64 = 1;
pub const FIRST_SIGNAL_ARRAY: i64 = 2;

/// The rows that a mean may add in the least workspace, besides one for each sample.
const SPARE_ROWS: i64 = 1000;

const ALIGNMENT: i64 = 16;

pub struct Workspace {
    pub layout: Layout,
    /// The kernels' arguments, which all formulas share.
    pub arguments: i32,
    /// The address of each signal's samples.
    pub signals: i32,
    /// The address of what each signal approaches at its samples. Only a linear one's is set.
    pub befores: i32,
    /// There is room for as many again, since with its cuts apart a formula has each twice.
    pub parameters: Doubles,
    /// Whether a trace may need more than the least workspace, as a mean over uneven steps does.
    pub can_grow: bool,
    /// Whether the pieces may need more than was set aside, as those of lines may.
    pub may_overflow: bool,
    arrays_in_use: i64,
    trace_arrays: i64,
    /// The most that any question needs: in arrays, with the pieces that grow with the trace counted
    /// as such, and in further pieces.
    max_arrays: i64,
    max_pieces: i64,
}

impl Workspace {
    pub fn new(signals: &[Term], parameters: usize, max_arguments: usize) -> Self {
        let mut layout = Layout(size_of::<Frame>() as i32);
        Header::new(&mut layout);
        let arguments = layout.take_array::<Argument>(max_arguments);
        let addresses = layout.take(signals.len());
        let befores = layout.take(signals.len());
        let parameters = Doubles {
            offset: layout.take(2 * parameters),
            count: parameters,
        };

        let lines = signals.iter().filter(|signal| signal.is_linear()).count();
        let trace_arrays = FIRST_SIGNAL_ARRAY + (signals.len() + lines) as i64;
        Self {
            layout,
            arguments,
            signals: addresses,
            befores,
            parameters,
            can_grow: false,
            may_overflow: false,
            arrays_in_use: trace_arrays,
            trace_arrays,
            max_arrays: trace_arrays,
            max_pieces: 0,
        }
    }

    /// The address of some new arrays in a row.
    pub fn take_arrays<'a>(&mut self, base: Int<'a>, count: i64) -> Int<'a> {
        let address = self.after_arrays(base);
        self.arrays_in_use += count;
        address
    }

    /// Where the arrays in use end, and so the pieces may start.
    pub fn after_arrays<'a>(&self, base: Int<'a>) -> Int<'a> {
        array(base, base.code().int(self.arrays_in_use))
    }

    /// Leaves only the trace's own arrays in use.
    pub fn free_arrays(&mut self) {
        self.arrays_in_use = self.trace_arrays;
    }

    /// Notes that a question needs some pieces after the arrays in use.
    pub fn make_room(&mut self, pieces: PieceCount) {
        let arrays = pieces.per_sample.saturating_mul(PIECE / i64::from(WORD));
        let arrays = arrays.saturating_add(self.arrays_in_use);
        self.max_arrays = self.max_arrays.max(arrays);
        self.max_pieces = self.max_pieces.max(pieces.extra);
    }

    /// The least bytes that a trace needs, or 0 if they are more than any machine has.
    pub fn size<'a>(&self, samples: Int<'a>) -> Int<'a> {
        let code = samples.code();

        // The limit is worked out in doubles now, so that no product can overflow at run time.
        let room = max_bytes(code.machine()) - self.fixed_bytes() as f64;
        let max_samples = (room / (f64::from(WORD) * self.max_arrays as f64)) as i64 - 2;

        // A `size_t` beyond 2^63 is negative here.
        let size = self.bytes_with(self.least_array_bytes(samples));
        (samples.ge(0) & samples.le(max_samples)).choose(size, code.int(0))
    }

    /// Lays out memory of at least the least size for a trace, and gives the address that offsets
    /// are counted from.
    pub fn start<'a>(&self, memory: Int<'a>, size: Int<'a>, samples: Int<'a>) -> Int<'a> {
        let base = (memory + (ALIGNMENT - 1)) & -ALIGNMENT;
        let base = base.named("base").pointing_to(&FRAME);

        // That is the frame, the header and the arguments. All else is written before it is read.
        clear(base, self.signals.into());

        let array_bytes = self.array_bytes(samples, size);
        base.store(field!(Frame.scratch), base + self.scratch());
        let mut bytes = self.bytes_with(array_bytes);
        if self.may_overflow {
            bytes = bytes.max(size.min(max_bytes(base.code().machine()) as i64));
        }
        base.store(field!(Frame.limit), memory + bytes);
        base.store(HEADER.arrays, base + (self.scratch() + SCRATCH));
        base.store(HEADER.array_bytes, array_bytes);
        base.store(HEADER.stamp, base.code().int(1));
        base
    }

    /// The offset of the kernels' scratch.
    fn scratch(&self) -> i64 {
        (i64::from(self.layout.0) + ALIGNMENT - 1) & -ALIGNMENT
    }

    /// What does not grow with the trace, with what aligning the start may lose.
    fn fixed_bytes(&self) -> i64 {
        let pieces = self.max_pieces.saturating_mul(PIECE);
        pieces.saturating_add(self.scratch() + SCRATCH + ALIGNMENT - 1)
    }

    fn bytes_with<'a>(&self, array_bytes: Int<'a>) -> Int<'a> {
        array_bytes * self.max_arrays + self.fixed_bytes()
    }

    fn least_array_bytes<'a>(&self, samples: Int<'a>) -> Int<'a> {
        // An even number of words keeps every array aligned.
        let spare = if self.can_grow { SPARE_ROWS } else { 0 };
        ((samples + spare + 2) & -2) * i64::from(WORD)
    }

    /// A workspace that is larger than the least gives its arrays the rest, if they can use it.
    fn array_bytes<'a>(&self, samples: Int<'a>, size: Int<'a>) -> Int<'a> {
        let least = self.least_array_bytes(samples);
        if !self.can_grow {
            return least;
        }

        let share = (size.max(0) - self.fixed_bytes()) / self.max_arrays;
        least.max(share & -ALIGNMENT)
    }
}

/// The first argument of a function that is given the workspace.
pub fn base_of(code: &Code) -> Int<'_> {
    code.parameter(0).named("base").pointing_to(&FRAME)
}

/// The address of an array.
pub fn array<'a>(base: Int<'a>, index: Int<'a>) -> Int<'a> {
    base.load(HEADER.arrays) + base.load(HEADER.array_bytes) * index
}

/// The last tick of the trace.
pub fn last_tick(base: Int) -> Int {
    let last_row = base.load(HEADER.rows) - 1;
    base.load(HEADER.arrays).at(last_row).load(0)
}
