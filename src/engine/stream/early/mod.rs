//! Early verdicts: each truth at the first sample that shows it.
//!
//! Every part of a formula is true, false or unknown at each time so far, and unknown after the latest
//! sample, since the stream may end there. `and`, `or` and the temporal operators read those three
//! values as Kleene's logic does. A later sample can only make known what was unknown.
//!
//! So each node of the plan has two sets of positions that only grow: where it holds, and where it
//! fails. Each is made of its operands' sets by one of a few rules, and a sample passes on only what it
//! has added.
//!
//! ```text
//! a -> G[0, 60] b, where a holds from 2 to 3, and b fails at 4
//!
//!     b fails                  at 4
//!     G[0, 60] b fails         from 0 to 4       the positions that see one of those
//!     the whole fails          from 2 to 3       those at which `not a` fails too
//! ```
//!
//! `network` makes the sets and their rules, `rules` applies them, `intervals` keeps a set, and `call`
//! is the C function, which feeds the atoms' sets and reports what the subject's have gained.

mod call;
mod editing;
mod intervals;
mod network;
mod report;
mod rules;
mod sizes;

pub use call::call;
pub use network::Network;
