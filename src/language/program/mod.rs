//! The typed program: what checking gives, and running takes.
//!
//! Whatever needs no data has been computed already, and stands in it as a constant. What is left is
//! a straight line of steps, each of which fills one slot. No name of the script is left in a step.
//!
//! ```text
//! let runs = load("runs.csv")             0: traces  = call load("runs.csv")
//! let p = x > 0
//! monitor(runs, F[0, count(runs)] p)      1: number  = call count(slot 0)
//!                                         2: number  = convert slot 1 to a duration
//!                                         3: nothing = check the interval [0, slot 2]
//!                                         4: formula = F[0, slot 2] (x > 0)
//!                                         5: formula = convert slot 4 to a formula
//!                                         6: table   = call monitor(slot 0, slot 5)
//!                                         print slot 6
//! ```

mod builtin;
mod operand;
mod scope;
mod steps;

pub use builtin::{Argument, Arguments, Builtin, Returns, Section};
pub use operand::{Operand, Slot, Slots};
pub use scope::{Binding, Declared, Names, Scope};
pub use steps::{Action, Call, Export, FileUse, Output, Program, Statement, Step};
