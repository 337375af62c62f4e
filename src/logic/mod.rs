//! The core formula, and what can be known of it without data. This part knows nothing of the
//! parser.

mod core;
mod expr;
mod extent;
mod function;
mod grid;
mod polarity;
mod print;
mod template;
mod term;
mod threshold;
mod time;

pub use core::{Core, Favoured};
pub use expr::{Direction, Expr, Op, Openness, Quantifier, Relation, Signal, Sort};
pub use extent::Extent;
pub use function::Function;
pub use grid::Grid;
pub use polarity::{Polarity, Use, uses};
pub use template::{Kind, Order, Parameter, Range, Template};
pub use term::Samples;
pub use threshold::threshold;
pub use time::{
    FARTHEST, FINEST_SPAN_DIGITS, FLOAT_NOISE, INSTANT_EXPONENT, SPAN_DIGITS, rows_through, ticks,
    ticks_per_unit,
};
