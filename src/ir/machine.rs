//! What a back end tells those who write for it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Machine {
    /// The floats in a vector: 1, 2, 4, 8 or 16.
    pub lanes: usize,
    /// The size of a C pointer, and of a `size_t`.
    pub address_bytes: usize,
}
