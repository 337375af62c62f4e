//! Monitors that stand alone: everything that a session does around the kernels, as generated
//! code behind a C interface. `docs/shipping.md` describes that interface.

mod arithmetic;
mod average;
mod calls;
mod clock;
mod formula;
mod layout;
mod loaded;
mod object;
mod project;
mod series;
mod stream;
mod values;

use cranelift::module::{FuncId, Module};
pub use loaded::{Loaded, Stream, Verdict};
pub use object::{Format, Target};
pub use project::GridSearch;
pub use stream::Graph;

use super::builder::{Code, Int, Operand};
use super::link::Linked;
use crate::logic::{Core, Expr};

/// Rises only when a program compiled against an earlier header would stop working.
pub const ABI_VERSION: i64 = 1;

macro_rules! statuses {
    ($($variant:ident $name:literal $meaning:literal,)*) => {
        /// What a C function returns. The numbers are part of the interface.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Status { $($variant),* }

        impl Status {
            /// Each status, with its name in C and what it means.
            pub const ALL: &[(Self, &str, &str)] = &[$((Self::$variant, $name, $meaning)),*];
        }
    };
}
statuses!(
    Ok "STLC_OK" "the call worked",
    NullPointer "STLC_NULL_POINTER" "a pointer is null",
    NoSamples "STLC_NO_SAMPLES" "there are no samples",
    TimeOrder "STLC_TIME_ORDER" "time goes backwards or, in a stream, stands still",
    TimeRange "STLC_TIME_RANGE" "a time is too large, or the span too long or too short, to count in ticks",
    Nan "STLC_NAN" "a time, a sample or a parameter is NaN",
    Undefined "STLC_UNDEFINED" "a term or a bound of the formula computes to NaN",
    TooSmall "STLC_TOO_SMALL" "the workspace or the state is too small",
    TooMuchWork "STLC_TOO_MUCH_WORK" "the search is past its limit of steps",
    BadRate "STLC_BAD_RATE" "the rate or the tick is out of range, or the windows are too long to hold at that rate",
    TooFast "STLC_TOO_FAST" "samples come faster than the stated rate",
    NotOpen "STLC_NOT_OPEN" "the stream has not been started, or has ended",
);

impl<'a> Operand<'a> for Status {
    fn int(self, code: &'a Code<'a>) -> Int<'a> {
        code.int(self as i64)
    }
}

/// Returns from the function with a status, unless it is `Ok`.
fn pass_on<'a>(status: Int<'a>) {
    status.code().return_if(status.ne(Status::Ok), status);
}

/// What the functions of one export compute.
pub struct Routine {
    /// The start of each function's name.
    pub symbol: String,
    /// In the order of the caller's arrays.
    pub signals: Vec<Expr>,
    pub parameters: usize,
    /// One formula, or one for each cluster.
    pub formulas: Vec<Core>,
    pub classifies: bool,
    pub search: Option<GridSearch>,
    pub stream: Option<Graph>,
}

impl Routine {
    /// Defines every function, and gives each with the end of its name.
    fn define(&self, module: &mut dyn Module) -> Linked<Vec<(&'static str, FuncId)>> {
        let mut functions = calls::define(module, self)?;
        if let Some(graph) = &self.stream {
            functions.extend(stream::define(module, self, graph)?);
        }
        Ok(functions)
    }

    fn name(&self, function: &str) -> String {
        format!("{}_{function}", self.symbol)
    }
}
