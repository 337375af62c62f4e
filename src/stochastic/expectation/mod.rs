//! The values of terms on a model's runs: at an instant, over a stretch of time, and in the long run.

mod drivers;
mod gauge;
mod quantity;
mod settling;
mod steady;
mod window;

pub use gauge::{Gauge, description};
pub use quantity::{Observable, Source, When};
pub use settling::Symptom;
pub use steady::{Doubt, Settler, WARM_UP};
