//! The outcomes of formulas on a model's runs, at any parameters. No run is kept.

mod axes;
mod checker;
mod fields;
mod formula;
mod logs;
mod observation;
mod online;
mod point;
mod sampler;
mod trials;

pub use axes::Axis;
pub use formula::{Asked, depends_on_rows};
pub use logs::{Logs, Recording};
pub use observation::Observation;
pub use point::Point;
pub use sampler::Sampler;
