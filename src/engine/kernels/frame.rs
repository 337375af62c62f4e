//! The memory that generated code shares with its caller, seen from both sides.
//!
//! Every field is eight bytes wide, addresses too, so these records are the same on every machine.

use std::mem::offset_of;

use crate::engine::operators::View;
use crate::engine::plan::Id;
use crate::ir::{Code, Field, Float, Int, Record, WORD};

#[repr(C)]
#[derive(Default)]
pub struct Frame {
    /// The address of the rows' ticks.
    pub ticks: u64,
    /// The address of a table, with the address of each input's values.
    pub columns: u64,
    /// The rows of the trace, and how many of them lie within the formula's horizon.
    pub rows: i64,
    pub count: i64,
    /// The first position, and the one after the last.
    pub begin: i64,
    pub end: i64,
    pub ticks_per_unit: f64,
    /// When the trace last changed, on any clock that only rises.
    pub stamp: i64,
    /// The address of an `Argument` for each argument of the core.
    pub arguments: u64,
    /// The address of a `Slot` for each node of the plan.
    pub slots: u64,
    /// The address of `SCRATCH` bytes.
    pub scratch: u64,
    /// The unused part of the workspace. A call that leaves `free` past `limit` gave no answer.
    pub free: u64,
    pub limit: u64,
    /// The `View` that the next kernel looks through.
    pub view: [i64; 4],
    /// For a window that ends between two rows, the tick of its end and that of the later row. Only
    /// lines need them, and 0 will do for a trace that ends at a row.
    pub last_tick: i64,
    pub next_tick: i64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Argument {
    pub value: f64,
    /// When the value last changed.
    pub stamp: i64,
}

/// The result of one node. All zeros is a slot that holds nothing.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Slot {
    /// The latest stamp among the trace and the arguments that the result came from.
    pub stamp: i64,
    /// The result, if it is a number.
    pub value: f64,
    /// The addresses of a signal's first piece, which starts at `begin`, and of an empty one at `end`.
    pub first: u64,
    pub last: u64,
    /// The part of the workspace that is this node's own.
    pub region: u64,
    pub region_end: u64,
}

/// The bytes of a piece: its start, and then its value.
pub const PIECE: i64 = 2 * WORD as i64;
/// The most samples that a kernel holds in scratch memory, once as values and once as pieces.
pub const CHUNK: i64 = 1024;
pub const SCRATCH: i64 = CHUNK * (WORD as i64 + PIECE);

/// The offset of a field of one of the records here, as in `field!(Frame.rows)`.
macro_rules! field {
    ($owner:ident.$field:ident) => {
        std::mem::offset_of!($crate::engine::kernels::$owner, $field) as i32
    };
}
pub(crate) use field;

/// The names of some fields of a record, for those who read the code as C.
macro_rules! names {
    ($owner:ident: $($field:ident),*) => {
        Record {
            name: stringify!($owner),
            fields: &[$(Field::new(stringify!($field), field!($owner.$field))),*],
        }
    };
}

pub const FRAME: Record = names!(
    Frame: ticks, columns, rows, count, begin, end, ticks_per_unit, stamp, arguments, slots,
    scratch, free, limit, view, last_tick, next_tick
);
const SLOT: Record = names!(Slot: stamp, value, first, last, region, region_end);

/// The frame, in generated code. Every kernel takes it first.
#[derive(Clone, Copy)]
pub struct FrameRef<'a> {
    pub code: &'a Code,
    pub address: Int<'a>,
}

impl<'a> FrameRef<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self {
            code,
            address: code.parameter(0).named("frame").pointing_to(&FRAME),
        }
    }

    /// A field that this function does not change.
    pub fn get(self, field: i32) -> Int<'a> {
        self.address.load_fixed(field)
    }

    pub fn begin(self) -> Int<'a> {
        self.get(field!(Frame.begin))
    }

    pub fn end(self) -> Int<'a> {
        self.get(field!(Frame.end))
    }

    pub fn count(self) -> Int<'a> {
        self.get(field!(Frame.count))
    }

    pub fn scratch(self) -> Int<'a> {
        self.get(field!(Frame.scratch))
    }

    pub fn tick(self, row: Int<'a>) -> Int<'a> {
        self.get(field!(Frame.ticks)).at(row).load(0)
    }

    /// The position of a row. The first row's may lie before `begin`.
    pub fn position(self, row: Int<'a>) -> Int<'a> {
        self.tick(row) << 1
    }

    /// The address of an input's values.
    pub fn column(self, input: usize) -> Int<'a> {
        self.get(field!(Frame.columns))
            .load_fixed(WORD * input as i32)
    }

    pub fn argument(self, index: usize) -> Float<'a> {
        let offset = index * size_of::<Argument>() + offset_of!(Argument, value);
        self.get(field!(Frame.arguments)).load_float(offset as i32)
    }

    pub fn argument_stamp(self, index: usize) -> Int<'a> {
        let offset = index * size_of::<Argument>() + offset_of!(Argument, stamp);
        self.get(field!(Frame.arguments)).load(offset as i32)
    }

    pub fn slot(self, id: Id) -> SlotRef<'a> {
        SlotRef::at(self.get(field!(Frame.slots)) + (id * size_of::<Slot>()) as i64)
    }

    pub fn view(self) -> View<'a> {
        View::load(self.address, view_fields())
    }

    pub fn set_view(self, view: View<'a>) {
        view.store(self.address, view_fields());
    }

    /// Makes room in a slot for some bytes of pieces and three more, and gives its address. If the
    /// workspace is too small, it returns 0 from the kernel.
    pub fn reserve(self, slot: SlotRef<'a>, bytes: Int<'a>) -> Int<'a> {
        let SlotRef(slot) = slot;
        let needed = bytes + 3 * PIECE;
        let room = slot.load(field!(Slot.region_end)) - slot.load(field!(Slot.region));

        // A slot keeps its region from one trace to the next, so this is seldom taken.
        self.code.when(room.lt(needed), || {
            // Growing by half again keeps the abandoned regions to twice the live ones.
            let region = self.address.load(field!(Frame.free));
            let region_end = region + (needed.max(room + (room >> 1)) & -PIECE);

            // Even when it does not fit, this tells the caller how much was wanted.
            self.address.store(field!(Frame.free), region_end);
            let limit = self.get(field!(Frame.limit));
            self.code.return_if(region_end.gt(limit), 0);

            slot.store(field!(Slot.region), region);
            slot.store(field!(Slot.region_end), region_end);
        });
        slot.load(field!(Slot.region))
    }
}

fn view_fields() -> [i32; 4] {
    [0, 1, 2, 3].map(|index| field!(Frame.view) + index * WORD)
}

/// The address of a `Slot`, in generated code.
#[derive(Clone, Copy)]
pub struct SlotRef<'a>(pub Int<'a>);

impl<'a> SlotRef<'a> {
    pub fn at(address: Int<'a>) -> Self {
        Self(address.pointing_to(&SLOT))
    }

    pub fn first(self) -> Int<'a> {
        self.0.load(field!(Slot.first))
    }

    pub fn last(self) -> Int<'a> {
        self.0.load(field!(Slot.last))
    }

    /// The size of its signal.
    pub fn bytes(self) -> Int<'a> {
        self.last() - self.first()
    }

    pub fn value(self) -> Float<'a> {
        self.0.load_float(field!(Slot.value))
    }

    pub fn set_value(self, value: Float<'a>) {
        self.0.store(field!(Slot.value), value);
    }

    /// Leaves here the signal of the pieces `first..last`, made to span the trace exactly.
    pub fn publish(self, frame: FrameRef<'a>, first: Int<'a>, last: Int<'a>) {
        last.store(0, frame.end());
        // In a window of a longer trace, the first sample may have started earlier.
        first.store(0, frame.begin());
        self.0.store(field!(Slot.first), first);
        self.0.store(field!(Slot.last), last);
    }
}
