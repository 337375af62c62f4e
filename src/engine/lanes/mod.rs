//! Searches many short traces at once, one in each lane of a vector.
//!
//! On a trace of a hundred samples, a monitor spends most of its time on calls and on branches that no
//! processor can predict. Traces that share a clock can all take the same steps instead. Nothing is
//! compiled, since each step is a loop over a whole block.
//!
//! ```text
//! samples --> ranks --+-- levels ---> a threshold's least rank, in one pass
//!                     +-- circuit --> verdicts, and any least rank by bisection
//! ```
//!
//! Both start from a plan's verdict, so no operator is lowered again here. A `Probe` on one trace is the
//! twin, and takes whatever this does not: lines, long traces, and clocks that few traces share.
//!
//! | Files | Job |
//! |---|---|
//! | `prepared`, `turning`, `formula`, `windows` | a search's cores, and their windows on a clock |
//! | `terms`, `values`, `atoms`, `line`, `brackets`, `words` | from samples to ranks |
//! | `levels`, `listing` | a threshold in one pass |
//! | `algebra`, `pieces`, `circuit`, `arrays`, `loops`, `bisection`, `lookup` | verdicts, each trace at its own point |
//! | `gathering`, `members`, `block`, `ahead`, `row` | which traces go together, and their memory |

mod ahead;
mod algebra;
mod arrays;
mod atoms;
mod bisection;
mod block;
mod brackets;
mod circuit;
mod formula;
mod gathering;
mod levels;
mod line;
mod listing;
mod lookup;
mod loops;
mod members;
mod pieces;
mod prepared;
mod row;
mod terms;
mod turning;
mod values;
mod windows;
mod words;

pub use block::Block;
#[cfg(test)]
pub use block::on_clock_of;
pub use gathering::{AskBlock, Gathering, MIN_RUN, are_clocks_shared};
#[cfg(test)]
pub use members::Members;
pub use prepared::Lanes;
pub use row::{LANES, Row};
