//! Many requirements on many traces: their outcomes, and where they are violated.
//!
//! | File | Its job |
//! |---|---|
//! | `outline` | The outer `G`s and the triggers of a formula |
//! | `shared` | Several formulas on one batch, in one program |
//! | `finding` | The five outcomes, and what else is known of one requirement on one trace |
//! | `judge` | Findings for traces in memory, with each error confined to what it touches |
//! | `run` | A campaign: files read a few at a time, and its table |
//! | `violations` | The stretches on which an outer `G` fails |
//! | `monitoring` | Plain verdicts of a list of formulas |

mod finding;
mod judge;
mod monitoring;
mod outline;
mod run;
mod shared;
mod violations;

pub use finding::{Finding, Outcome, Tally, Verdict};
pub use monitoring::monitor_all;
pub use outline::triggers;
pub use run::{Campaign, Subject, test};
#[cfg(feature = "python")]
pub use run::{TestedWave, test_wave};
pub use violations::{Violation, digest, violations, violations_table};
