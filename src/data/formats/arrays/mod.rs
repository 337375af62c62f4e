//! Files of named arrays, which need not say which array is the time of which: MAT, HDF5 and TDMS.
//!
//! A format lists each `Array`, and gives a `Store` that reads them when asked. `pairing` finds each
//! one's times, and a matrix becomes a channel for each `Lane` along its axis of time:
//!
//! ```text
//! array          shape      channels          times
//! run.t          500
//! run.speed      500        speed             run.t
//! run.imu.acc    500 x 2    acc[0], acc[1]    run.t
//! run.mass       1          mass              none: it is a constant
//! ```
//!
//! | Part | Its job |
//! |---|---|
//! | `array` | What a format says of an array |
//! | `pairing` | Which times belong to which array |
//! | `clock` | Those times in one unit, and from one origin |
//! | `log` | The arrays and their times as a log of channels |
//! | `strided` | The numbers of a lane, from its bytes |

mod array;
mod clock;
mod log;
mod pairing;
mod strided;

pub use array::{Array, Content, Convention, Lane, Listing, Role, Spacing, Store, check_count};
pub use log::{load, names};
pub use strided::{Strided, written_times};
