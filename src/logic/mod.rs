//! Terms and formulas, and what can be known of them without data.
//!
//! ```text
//! Term, Formula  --lowering-->  CoreTerm, CoreFormula, held by a Core
//! as written, with signals      a few operators, over numbered inputs
//! and sugar
//! ```
//!
//! All four are a `tree` over their own kinds of node, so a term never stands where a formula must,
//! and no engine meets sugar.

mod binding;
mod carries;
mod construct;
mod core;
mod dimension;
mod evaluate;
mod extent;
mod folds;
mod function;
mod grid;
mod guards;
mod joining;
mod known;
mod length;
mod linearity;
mod lines;
mod lowered;
mod lowering;
mod operands;
mod operators;
mod polarity;
mod print;
mod raising;
mod reading;
mod replace;
mod requirement;
mod resampling;
mod spatial;
mod spelling;
mod template;
#[cfg(test)]
mod tests;
mod threshold;
mod time;
mod translate;
mod tree;
mod unfolding;
mod unit;
mod weak;
mod written;

pub use binding::{Bindable, Binding};
pub use carries::Piecewise;
pub use core::Core;
pub use dimension::Dimension;
pub use evaluate::Samples;
pub use extent::Extent;
pub use folds::{Fold, Folds};
pub use function::Function;
pub use grid::Grid;
pub use joining::is_approached;
pub use length::{Length, Timescale};
pub use lines::{TICK_SCALE, interpolate};
pub use lowered::{CoreFormula, CoreFormulaKind, CorePart, CoreTerm, CoreTermKind, Leaf};
pub use lowering::Lowered;
pub use operators::{
    Choice, Direction, Interval, Literal, Openness, Quantifier, Relation, Until, Window,
};
pub use polarity::{Polarity, Use};
pub use print::Name;
pub use reading::Surroundings;
pub use requirement::Requirement;
pub use spatial::{Spatial, SpatialOperator};
pub use spelling::{one_line, spelled};
pub use template::{Argument, Kind, Order, Parameter, Range, Search, Sort, Template};
pub use threshold::Threshold;
pub use time::{
    FARTHEST, FINEST_SPAN_DIGITS, FLOAT_NOISE, INSTANT_EXPONENT, LOWPASS_PARTS, LOWPASS_TIMES,
    MEANS_PER_WIDTH, REGULAR_STEPS, SPAN_DIGITS, STALE_SLOPE_STEPS, Tick, are_alike, rows_through,
    ticks,
};
pub use translate::intern;
pub use tree::Part;
pub use unit::TimeUnit;
pub use weak::{Weak, WeakOperator};
pub use written::{
    Formula, FormulaKind, Interpolation, Signal, Statistic, Term, TermKind, WrittenPart,
};
