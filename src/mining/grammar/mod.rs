//! The formulas that are searched when no template is given, and their robustness on arrays.
//!
//! ```text
//! Series   moving_average(x - shift(x, -10), 5)
//! Atom     F[20, 40] G[0, 3] series > 0.5
//! Rule     atom and (atom or atom)
//! ```
//!
//! | File | Its one job |
//! |---|---|
//! | `panel` | Traces on one regular grid |
//! | `series`, `atom`, `rule` | The grammar: each level's STL, and its plain robustness on one trace |
//! | `scales` | The unit in which each signal's margins are measured |
//! | `batch` | The fast twin: robustness on many traces at once |
//! | `strip`, `extremes` | Its arithmetic on vectors |
//! | `catalogue` | The series and windows that a search starts from |
//! | `features` | The robustness of the whole catalogue, with subformulas shared |
//! | `spread` | The range, mean and deviation of a column of robustness |
//! | `round` | Numbers with few digits |
//!
//! Time is counted in steps of the grid everywhere but in a `Formula`.

mod atom;
mod batch;
mod catalogue;
mod extremes;
mod features;
mod panel;
mod round;
mod rule;
mod scales;
mod series;
mod spread;
mod strip;
#[cfg(test)]
mod tests;

pub use atom::{Atom, Comparison, Sequel, Side, Window};
pub use batch::Batch;
pub use catalogue::Catalogue;
pub use features::{Feature, features};
pub use panel::{Panel, PanelSignal, SignalKind};
pub use round::{roundest, roundings};
pub use rule::Rule;
pub use scales::Scales;
pub use series::{Baseline, Series, Source};
pub use spread::Spread;
pub use strip::{LANES, Strip};
