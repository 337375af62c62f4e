//! A trace that is too long to hold, read a few stretches of time at once.
//!
//! An *excerpt* is the trace with rows left out. It keeps the first and the last row, so its clock is
//! that of the whole, and the code for traces in memory runs on it unchanged. It has all that some
//! terms need in order to be right at the wanted ticks, and elsewhere they may be wrong:
//!
//! ```text
//! wanted                                        [-----]
//! rows for shift(x, -9)     .       ..[-----]..                      .
//! rows for a sparse y       .    .    .         [-----]    .         .
//! ```
//!
//! `integral`, `lowpass`, `duration` and `latch` may remember all of the past. One pass notes their
//! *states* every so many rows, and in an excerpt they go on from the nearest.
//!
//! | File | Its job |
//! |---|---|
//! | `index` | What is kept of a long trace: its blocks of rows, which of them have samples, and states |
//! | `excerpt` | Which rows some terms need, and reading them |
//! | `survey` | The pass over a signal that has empty cells |
//! | `runs` | Its windows, a run of neighbours at a time |
//! | `stitched` | A formula's inputs on some stretches, as one trace for an engine |

pub(super) mod excerpt;
pub(super) mod index;
pub(super) mod runs;
pub(super) mod stitched;
mod survey;
