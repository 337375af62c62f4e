//! One formula, checked in this process on samples as they come.
//!
//! Each sample settles the verdicts that no later one can change. They are about the formula's
//! subject: what its outer `G` or `F` applies to, or else the formula itself at every time.
//!
//! ```text
//! G F[0, 1] x > 0      t = 0, x = 1      settles  [0, 0] holds
//!                      t = 1, x = 0      settles  (0, 1) holds
//!                      t = 2, x = 0      settles  [1, 1] fails, which decides the whole formula
//! ```
//!
//! A script judges some things from a whole trace: the tick, whether a signal starts late, and the
//! step of a clock that counts from 1970. A stream judges them from its first samples, and holds
//! those back until it can.
//!
//! | File | Its job |
//! |---|---|
//! | `program` | The compiled code, which streams share |
//! | `timing` | Whether it needs early verdicts |
//! | `lane` | One state of that code, which grows |
//! | `probing`, `tail` | The state of a probe, and the rows that can stand in for it |
//! | `start` | What the first samples settle |
//! | `running`, `findings` | All the states of a stream that has started, and what they have found |
//! | `monitor` | The stream itself |

mod fault;
mod findings;
mod lane;
mod monitor;
mod probing;
mod program;
mod running;
mod sample;
mod silence;
mod start;
mod tail;
#[cfg(test)]
mod tests;
mod timing;

pub use fault::{Fault, StreamError};
pub use findings::Known;
pub use monitor::Stream;
pub use program::{Program, RowFacts, StreamOptions};
pub use running::Conclusion;
pub use sample::{Sample, Settled};
pub use silence::Pauses;
