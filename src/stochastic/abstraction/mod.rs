//! A model with its fast reactions averaged away.
//!
//! Between two slow events the fast reactions come to an equilibrium, so a run needs only the slow
//! events, each at its mean rate over that equilibrium (Cao, Gillespie and Petzold, The Slow-Scale
//! Stochastic Simulation Algorithm, 2005; Bortolussi, Milios and Sanguinetti, Efficient Stochastic
//! Simulation of Systems with Multiple Time Scales via Statistical Abstraction, 2015).
//!
//! ```text
//! fast   2 M -> D @ 200 * M * (M - 1) / 2      D -> 2 M @ 200 * D
//! slow   M -> 0 @ M
//!
//! where M + 2 D = 2:   (M, D) is (2, 0) half of the time and (0, 1) the other half,
//!                      so `M -> 0` fires at the rate 1, and only ever from (2, 0)
//! ```
//!
//! `separation` finds the fast reactions, and `split` parts each slow rate into what they change and
//! what they do not. An equilibrium is learned when a run first needs it, so none is extrapolated:
//! `listing` solves for it, and `sampling` simulates one with too many states. `atlas` keeps them,
//! `slow` takes the slow events, and `trial` measures whether that can be trusted.

mod atlas;
mod banded;
mod equilibrium;
mod listing;
mod sampling;
mod separation;
mod slow;
mod split;
mod stepper;
#[cfg(test)]
mod tests;
mod trial;
mod walk;

pub use separation::abstracted;
pub use stepper::SlowStepper;
