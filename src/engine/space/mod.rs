//! Spatial formulas, on the places of a graph.
//!
//! A formula is cut at its spatial operators. What lies between the cuts has none, so either engine
//! runs it at each place, and the operators of time are defined nowhere else. Each spatial operator
//! takes the signals of its operands at all places, and gives a signal to the part above it:
//!
//! ```text
//! F[0, 5] (x > 0 and somewhere[0, 2] G[0, 1] y > 0)
//!
//! F[0, 5] (#0 and #1)          a stage, whose inputs are the signals below
//! ├ #0  x > 0                  local: it reads the samples of one place
//! └ #1  somewhere[0, 2]        spatial
//!       └ G[0, 1] y > 0        local
//! ```
//!
//! | Files | Their job |
//! |---|---|
//! | `plan`, `stage` | Cutting a formula, and feeding signals back to an engine |
//! | `program`, `evaluation`, `memo` | Answering for one place after another, without repeating work |
//! | `operation`, `limits` | One operator with its distances, and what is refused |
//! | `plain` | Each operator by its definition, for the reference engine |
//! | `fast`, `lattice`, `curve`, `solver`, `routes`, `layers`, `flood` | The same, over many moments at once |

mod curve;
mod evaluation;
mod fast;
mod flood;
mod lattice;
mod layers;
mod limits;
mod memo;
mod operation;
mod plain;
mod plan;
mod program;
mod routes;
mod solver;
mod stage;

pub use evaluation::Algorithms;
pub use limits::check_routes;
pub use operation::Distances;
pub use program::SpatialProgram;
