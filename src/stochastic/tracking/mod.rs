//! How a run that is still under way stands with a formula: whether its verdict is settled, and if
//! not, how far it is from satisfying it. Splitting and the learning of policies steer by this, and
//! leave each verdict that they report to the monitors.
//!
//! ```text
//! Formula --lowering--> TrackedFormula     rows of a run --> Tracker --> Outlook
//!                       conditions, and                      where each   a verdict or a cost
//!                       one temporal operator                has held
//! ```

mod condition;
mod formula;
mod inputs;
mod lowering;
mod memory;
mod outlook;
mod routes;
mod stretches;
mod subject;
#[cfg(test)]
mod tests;
mod tracker;
mod verdicts;

pub use formula::TrackedFormula;
pub use outlook::Outlook;
pub use routes::Tangle;
pub use subject::Subject;
pub use tracker::Tracker;
