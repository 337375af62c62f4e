//! What some traces hold, before any formula is asked of them.

mod channels;
mod moments;
mod progress;
mod samples;
mod snapshot;
mod step;
mod summary;
mod welford;

pub use moments::{Moments, moments};
pub use samples::{Sampler, samples};
pub use snapshot::snapshot;
pub use step::step_response;
pub use summary::summary;
