//! What a C caller sees: statuses, the layout of results, and the checks on its pointers.

use std::mem::offset_of;

use super::layout::Doubles;
use crate::ir::{Bool, Code, Float, FunctionId, Int, Operand, WORD};

/// Rises only when a program compiled against an earlier header would stop working.
pub const ABI_VERSION: i64 = 1;

/// The bytes of a C `int`.
pub const C_INT: i32 = 4;

macro_rules! statuses {
    ($($variant:ident $name:literal $meaning:literal,)*) => {
        /// What a C function returns. The numbers are part of the interface.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Status { $($variant),* }

        impl Status {
            /// In the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in C.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),* }
            }
        }
    };
}
statuses!(
    Ok "STLC_OK" "the call worked",
    NullPointer "STLC_NULL_POINTER" "a pointer is null",
    NoSamples "STLC_NO_SAMPLES" "there are no samples",
    TimeOrder "STLC_TIME_ORDER" "time goes backwards or, in a stream, stands still",
    TimeRange "STLC_TIME_RANGE" "a time is too large, or the span too long or too short, to count in ticks",
    Nan "STLC_NAN" "a time, a sample or a parameter is NaN",
    Undefined "STLC_UNDEFINED" "a term or a bound of the formula computes to NaN",
    TooSmall "STLC_TOO_SMALL" "the workspace or the state is too small",
    TooMuchWork "STLC_TOO_MUCH_WORK" "the search is past its limit of steps",
    BadRate "STLC_BAD_RATE" "the rate or the tick is out of range, or the windows are too long to hold at that rate",
    TooFast "STLC_TOO_FAST" "samples come faster than the stated rate",
    NotOpen "STLC_NOT_OPEN" "the stream has not been started, or has ended",
    Unbounded "STLC_UNBOUNDED" "an upper bound is infinite, where the formula was compiled for a finite one",
    Overdue "STLC_OVERDUE" "the stream has waited for a signal's next sample for more rows than its state can hold",
    Skipped "STLC_SKIPPED" "early verdicts were not asked for after an earlier sample",
);

impl Status {
    /// For a function whose other results are not negative.
    pub fn negated(self) -> i64 {
        -(self as i64)
    }
}

impl<'a> Operand<'a> for Status {
    fn int(self, code: &'a Code) -> Int<'a> {
        code.symbol(self.name(), self as i64)
    }
}

/// A function of the interface.
#[derive(Clone, Copy)]
pub struct Exported {
    /// What follows the routine's symbol in its name.
    pub name: &'static str,
    pub id: FunctionId,
}

/// Returns from the function with a status, unless it is `Ok`.
pub fn pass_on(status: Int) {
    status.code().return_if(status.ne(Status::Ok), status);
}

pub fn refuse_null<'a>(code: &'a Code, pointers: impl IntoIterator<Item = Int<'a>>) {
    for pointer in pointers {
        code.return_if(pointer.eq(0), Status::NullPointer);
    }
}

/// Reads a caller's array of doubles, which may be null if it is empty, and refuses NaN.
pub fn read_doubles(array: Int, count: usize) -> Vec<Float> {
    let code = array.code();

    // C has no empty arrays, so a caller with nothing to pass may pass null.
    refuse_null(code, (count > 0).then_some(array));

    let values = Doubles { offset: 0, count }.values(array);
    for value in &values {
        code.return_if(value.is_nan(), Status::Nan);
    }
    values
}

/// `stlc_verdict` in the header.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CVerdict {
    pub from: f64,
    pub to: f64,
    pub robustness: f64,
    pub holds: i32,
    pub from_open: i32,
    pub to_open: i32,
}

/// The same in generated code.
pub struct VerdictFields<'a> {
    pub from: Float<'a>,
    pub to: Float<'a>,
    pub robustness: Float<'a>,
    pub holds: Bool<'a>,
    /// Each is 0 or 1.
    pub from_open: Int<'a>,
    pub to_open: Int<'a>,
}

impl<'a> VerdictFields<'a> {
    pub const BYTES: i64 = size_of::<CVerdict>() as i64;

    pub fn store(self, address: Int<'a>) {
        Self::store_start(address, self.from, self.from_open);
        Self::store_end(address, self.to, self.to_open);
        Self::store_value(address, self.robustness, self.holds);
    }

    pub fn store_start(address: Int<'a>, from: Float<'a>, from_open: Int<'a>) {
        address.store(offset_of!(CVerdict, from) as i32, from);
        address.store_c_int(offset_of!(CVerdict, from_open) as i32, from_open);
    }

    pub fn store_end(address: Int<'a>, to: Float<'a>, to_open: Int<'a>) {
        address.store(offset_of!(CVerdict, to) as i32, to);
        address.store_c_int(offset_of!(CVerdict, to_open) as i32, to_open);
    }

    pub fn store_value(address: Int<'a>, robustness: Float<'a>, holds: Bool<'a>) {
        address.store(offset_of!(CVerdict, robustness) as i32, robustness);
        address.store_c_int(offset_of!(CVerdict, holds) as i32, holds.bits());
    }
}

/// `stlc_update` in the header.
#[repr(C)]
pub struct CUpdate {
    pub verdicts: *const CVerdict,
    pub count: usize,
    pub robustness: f64,
    pub holds: i32,
    pub decided: i32,
}

/// The same in generated code.
pub struct UpdateFields<'a> {
    pub verdicts: Int<'a>,
    pub count: Int<'a>,
    pub robustness: Float<'a>,
    pub holds: Bool<'a>,
    pub decided: Bool<'a>,
}

impl<'a> UpdateFields<'a> {
    pub fn store(self, address: Int<'a>) {
        // The offsets are the target's, whose pointers need not be as wide as this machine's.
        let pointer = address.code().machine().address_bytes as i32;
        let robustness = 2 * pointer;
        let holds = robustness + WORD;

        address.store_address(0, self.verdicts);
        address.store_size(pointer, self.count);
        address.store(robustness, self.robustness);
        address.store_c_int(holds, self.holds.bits());
        address.store_c_int(holds + C_INT, self.decided.bits());
    }
}

/// `stlc_stretch` in the header.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CStretch {
    pub from: f64,
    pub to: f64,
    pub holds: i32,
    pub from_open: i32,
    pub to_open: i32,
}

/// The same in generated code.
pub struct StretchFields<'a> {
    pub from: Float<'a>,
    pub to: Float<'a>,
    pub holds: Bool<'a>,
    /// Each is 0 or 1.
    pub from_open: Int<'a>,
    pub to_open: Int<'a>,
}

impl<'a> StretchFields<'a> {
    pub const BYTES: i64 = size_of::<CStretch>() as i64;

    pub fn store(self, address: Int<'a>) {
        address.store(offset_of!(CStretch, from) as i32, self.from);
        address.store(offset_of!(CStretch, to) as i32, self.to);
        address.store_c_int(offset_of!(CStretch, holds) as i32, self.holds.bits());
        address.store_c_int(offset_of!(CStretch, from_open) as i32, self.from_open);
        address.store_c_int(offset_of!(CStretch, to_open) as i32, self.to_open);
    }
}

/// `stlc_early` in the header.
#[repr(C)]
pub struct CEarly {
    pub stretches: *const CStretch,
    pub count: usize,
    pub holds: i32,
    pub decided: i32,
}

/// The same in generated code.
pub struct EarlyFields<'a> {
    pub stretches: Int<'a>,
    pub count: Int<'a>,
    pub holds: Bool<'a>,
    pub decided: Bool<'a>,
}

impl<'a> EarlyFields<'a> {
    pub fn store(self, address: Int<'a>) {
        let pointer = address.code().machine().address_bytes as i32;
        address.store_address(0, self.stretches);
        address.store_size(pointer, self.count);
        address.store_c_int(2 * pointer, self.holds.bits());
        address.store_c_int(2 * pointer + C_INT, self.decided.bits());
    }
}
