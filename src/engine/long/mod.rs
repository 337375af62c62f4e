//! Answers for a trace that is too long to hold, by asking an engine about one piece at a time.
//!
//! An outer `F`, `G` or `U` joins its answers for the pieces. Inside it, a window that is short only
//! needs some more rows. One that is long or unbounded holds whole pieces, whatever the moment that it
//! is seen from. Those are not read again: one number stands for them all, which is the answer of the
//! same operator for those pieces.
//!
//! ```text
//! pieces                       |  0  |  1  |  2  |  3  |  4  |  5  |
//! asked about                  [-----]
//! F[0, 4] q reads              [  q  | the best of q   |  q  ]
//! F q reads                    [  q  | the best of q               ]
//! ```
//!
//! So each piece is asked about a formula of its own, which either engine answers as it does any other.
//!
//! | File | Its job |
//! |---|---|
//! | `search` | `F`, `G`, `U` and their past forms, as one search for a witness |
//! | `draft` | The formula for one piece, and the rows that it needs |
//! | `asking` | Having an engine answer a draft |
//! | `skipping` | Rewriting a formula as a draft, with numbers for whole pieces |
//! | `pieces` | Joining the pieces' answers |
//! | `ranks` | The search along one axis of a grid |
//! | `piecewise` | All of that as a `Monitor` |

mod asking;
mod draft;
mod pieces;
mod piecewise;
mod ranks;
mod search;
mod skipping;

pub use piecewise::{Failure, Piecewise};
