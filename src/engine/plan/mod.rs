//! A formula as a graph of operators on signals, for scripts, exports and streams alike.
//!
//! `lowering` says what each core operator is made of. Streams run that as it is. For whole traces
//! `demand` and `solving` then look for shapes that they can do with less work, and leave alone any
//! operator that they do not know.

mod answers;
mod demand;
mod graph;
mod listing;
mod lowering;
mod node;
mod passes;
mod solving;

pub use answers::{Answer, Plan};
pub use graph::Graph;
pub use lowering::{Goal, lower_for_stream};
pub use node::{Application, Gap, GapWidth, Id, Node, Shape, Solved, Trailing};
pub use passes::Pass;
