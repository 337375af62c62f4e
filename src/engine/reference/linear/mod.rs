//! What a formula means where its signals slope.
//!
//! Its verdict needs nothing new but the atoms, which now also turn between rows (`atom`). Its
//! robustness is no longer constant in a cell, but it is a line there (`profile`), if the cells are
//! also parted wherever two lines that it compares cross. `robustness` defines each operator so.
//!
//! Take a trace on which x rises from 0 to 4 by t = 2, and falls back to 0 by t = 4:
//!
//! ```text
//! cells of `x > 1`             0    (0,2)     2    (2,4)     4
//! its robustness              -1   -1 to 3    3   3 to -1   -1
//!
//! cells of `G[0, 1] x > 1`     0   (0,1.5)   1.5  (1.5,3)    3   (3,4)    4
//! its robustness              -1   -1 to 2    2   2 to -1   -1    -1     -1
//! ```
//!
//! At 1.5 the window's worst moment moves from its near end to its far one. No operand changes
//! there, so it is found only when the lines of the two ends are compared.

mod atom;
mod profile;
mod robustness;

pub use atom::Margin;
pub use profile::Profile;
pub use robustness::{Robustness, Sides};
