//! Windows that overlap share their work.
//!
//! Away from its two ends, a formula means the same in a window as in the trace around it. So a *run*
//! of overlapping windows is cut into blocks of rows, and those are paired up into a tree. A window is
//! then a few nodes of the tree, whose values are kept, and two short ends:
//!
//! ```text
//! rows     0       32      64      96      128     160     192
//! window        [-------------------------------------------------]
//! pieces        [--|-------|---------------|---------------|------]
//!               end  node        node            node         end
//! ```
//!
//! No operator is defined again here. `logic::Folds` finds the outer `F` and `G` that can be taken
//! piece by piece, `logic::Piecewise` writes the formula for a piece, and the native engine runs it.
//! What does not fit, or would gain nothing, goes to the program for whole windows.
//!
//! | File | Job |
//! |---|---|
//! | `program` | the formulas for pieces, compiled when they are first needed |
//! | `pieces` | where a run is cut |
//! | `evaluation` | the value of one piece |
//! | `settings` | what a thread keeps from one window to the next |
//! | `folding` | the value of a window, from those of its pieces |
//! | `tally` | the same for a count of violations or triggers |
//! | `monitor` | whether to share, and where a search starts |

mod evaluation;
mod folding;
mod monitor;
mod pieces;
mod program;
mod settings;
mod tally;

pub use monitor::Overlapping;
pub use program::Policy;
