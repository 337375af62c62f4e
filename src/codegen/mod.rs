//! The native engine: a core formula becomes a plan of operators, and the plan becomes machine
//! code through Cranelift.
//!
//! The code calls nothing but libm and works in memory that its caller passes, so `link` can
//! fill an object file as well as it fills the JIT.

mod builder;
mod demand;
mod entry;
mod executable;
mod frame;
mod gillespie;
mod jit;
mod link;
mod listing;
mod lowering;
mod passes;
mod plan;
mod samples;
mod solving;
pub mod standalone;
mod stepper;
mod steps;
mod terms;
mod thinning;
mod workspace;

pub use jit::Native;
pub use stepper::Stepper;
