//! What can be asked of a model, as plain functions: one for each built-in.
//!
//! Each takes its settings in a struct whose `Default` has the built-in's defaults, and a [`Caller`],
//! who knows where each argument was written and hears warnings and progress as they arise.

mod caller;
mod columns;
mod correct;
mod distribution;
mod expected;
mod explorer;
mod followed;
mod hypothesis;
mod infer;
mod objective;
mod observed;
mod optimize;
mod options;
mod pending;
mod policy;
mod predict;
mod priors;
mod probability;
mod ranges;
mod rare;
mod reward;
mod runs;
mod simulate;
mod smooth;
mod steady;
#[cfg(test)]
mod tests;
mod thresholds;
mod tolerance;
mod verdict_table;

pub use caller::{Argument, Caller};
pub use correct::{CorrectOptions, Models, correct};
pub use distribution::{Frequencies, frequencies};
pub use expected::{ExpectedOptions, expected};
pub use hypothesis::{BayesOptions, WaldOptions, bayes_test, wald_test};
pub use infer::{InferOptions, Inference, infer};
pub use objective::{Objective, Quantity};
pub use observed::Observed;
pub use optimize::{Goal, OptimizeOptions, Optimum, optimize};
pub use options::{Property, RunOptions, Scales};
pub use policy::{PolicyMethod, PolicyOptions, policy};
pub use predict::{predict, predict_rows};
pub use priors::{NamedPrior, prior};
pub use probability::{ProbabilityOptions, histogram, probability, table_of_bins};
pub use rare::{RareOptions, rare_probability};
pub use reward::{Earning, reward};
pub use simulate::{SimulateOptions, simulate};
pub use smooth::{SmoothOptions, smooth};
pub use steady::{SteadyOptions, steady_state};
