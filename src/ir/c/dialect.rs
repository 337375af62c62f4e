//! What the types of the IR are in C.

use crate::ir::machine::Machine;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// Just what the IR says.
    Exact,
    /// For small targets. The module's writer sees to it that an integer is an address or fits 32
    /// bits, that memory holds only `CInt`s and floats, and that each is aligned.
    Small(Precision),
}

/// The type of a float.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn bytes(self) -> i32 {
        match self {
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    pub fn c_type(self) -> &'static str {
        match self {
            Self::Single => "float",
            Self::Double => "double",
        }
    }

    /// What follows a literal, and the name of a function of libm.
    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Single => "f",
            Self::Double => "",
        }
    }
}

impl Dialect {
    pub(super) fn precision(self) -> Precision {
        match self {
            Self::Exact => Precision::Double,
            Self::Small(precision) => precision,
        }
    }

    /// The bits of a shift's count that matter.
    pub(super) fn shift_mask(self) -> i64 {
        match self {
            Self::Exact => 63,
            Self::Small(_) => 31,
        }
    }
}

impl Machine {
    /// A C file serves pointers of both widths, so its module is written once for each.
    pub const C: [Self; 2] = [Self::of_c(4), Self::of_c(8)];

    const fn of_c(address_bytes: usize) -> Self {
        Self {
            lanes: 1,
            address_bytes,
        }
    }
}
