//! A small portable language of loops, slices and lanes, and its back ends.
//!
//! Rust code writes a function through `Code`, with typed values and ordinary operators:
//!
//! ```text
//! module.add("sum", &[Type::Address, Type::Size], Type::Int, |code| {
//!     let total = code.var(code.int(0));
//!     code.each(code.int(0), code.parameter(1), |row| {
//!         total.advance(code.parameter(0).at(row).load(0));
//!     });
//!     total.get()
//! });
//! ```
//!
//! That leaves plain data in the `Module`: the statements of `function`, nested as the loops and
//! branches were. A back end is a walk over that data, and says in a `Machine` how many lanes and how
//! wide an address it wants. Nothing outside `cranelift` names Cranelift.

pub mod c;
mod code;
mod cranelift;
mod error;
mod function;
mod machine;
mod module;
mod operations;
mod sense;
#[cfg(test)]
mod tests;

pub use self::cranelift::{Executable, Format, Target, listing};
pub use code::{Bool, Code, Float, Int, Operand, Typed, Var};
pub use error::CompileError;
pub use function::{Field, FunctionId, Math, Record, Type, WORD};
pub use machine::Machine;
pub use module::Module;
pub use sense::Sense;
