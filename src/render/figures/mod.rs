//! Turns traces, projections, clusters and other results into figures, which `plot` then draws.

mod captions;
mod curve;
mod fronts;
mod grid;
mod histogram;
mod map;
mod moments;
mod pairs;
mod plane;
mod policy;
mod posterior;
mod regions;
mod request;
mod staircase;
mod surface;
mod timeline;
mod traces;

pub(super) use captions::{cluster_class, clusters_title};
pub(super) use curve::{Curve, with_unit};
pub use request::{Request, Subject};
pub use traces::Arrangement;
