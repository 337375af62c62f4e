//! Answers for a core formula.
//!
//! ```text
//! core formula -+-> plan -+-> kernels -+-> native ----+-> monitor -> search -> job -> explain -> campaign
//!               |         |            +-> export     |
//!               |         +-> stream ----> export     |
//!               +-> periodic                          |
//!               +-> reference ------------------------+
//! ```
//!
//! `kernels` and `stream` write IR for the same `operators` and `terms`. `reference` is their plain
//! twin, and shares none of that. `space` cuts a spatial formula into parts that either can run, and
//! `overlap` cuts windows into pieces that they share.

pub mod campaign;
pub mod explain;
pub mod export;
pub mod job;
pub mod kernels;
pub mod lanes;
pub mod long;
pub mod monitor;
pub mod native;
pub mod operators;
pub mod overlap;
pub mod periodic;
pub mod plan;
pub mod reference;
pub mod search;
pub mod space;
pub mod stream;
pub mod terms;
